"""The base of dialogs whose change is recorded with who made it and why."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from core.study import Study
from gui.kit.dialogs import Dialog
from gui.kit.layout import row
from gui.kit.progress import submit
from gui.kit.widgets import labelled


class ReasonedDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study, title: str, text: str = "") -> None:
        super().__init__(parent, title, text)
        self.study = study
        self.reason, self.author = QLineEdit(), QLineEdit(study.operator)

    def add_reason(self, example: str) -> None:
        self.reason.setPlaceholderText(example)
        fields = row(labelled("Reason", self.reason), labelled("Your name", self.author))
        fields.setStretch(0, 3)
        fields.setStretch(1, 1)
        self.body.addLayout(fields)

    def carry_out(self, change: Callable[[str], object]) -> None:
        """Make `change(reason)` in the name that was typed."""
        self.study.operator = self.author.text().strip() or self.study.operator
        reason = self.reason.text()
        self.reason.setFocus()  # If this is refused, it is most likely for want of a reason.
        submit(self, "Saving", lambda _: change(reason))
