"""Inputs for what is known of an incident besides its narrative."""

from collections.abc import Iterable, Mapping
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QSizePolicy, QWidget

from core.injury import FIELDS, format_field, parse_fields
from gui.kit.widgets import labelled

NOT_KNOWN = "Not known"


class CodeBox(QComboBox):
    """A list of codes by their labels. An editable one also takes a register's own wording."""

    def __init__(self, editable: bool, blank: str = NOT_KNOWN) -> None:
        super().__init__(editable=editable, maxVisibleItems=14)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        if (line := self.lineEdit()) and (completer := self.completer()):
            line.setPlaceholderText(blank)
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
        self.addItem("" if editable else blank, "")

    def offer(self, options: Iterable[tuple[str, str]]) -> None:
        """Replace the labels and codes on offer, keeping the choice if it is among them."""
        chosen = self.currentData()
        options = [(self.itemText(0), ""), *options]
        self.clear()
        for label, code in options:
            self.addItem(label, code)
        self.setCurrentIndex(max(0, self.findData(chosen)))

    def choose(self, code: str | None, label: str) -> None:
        if self.findData(code or "") < 0:
            self.addItem(label, code)
        self.setCurrentIndex(self.findData(code or ""))
        if line := self.lineEdit():
            line.setCursorPosition(0)  # Or a long label would show only its end.

    def text(self) -> str:
        """The code that is chosen, or the wording that was typed."""
        listed = self.currentText() == self.itemText(self.currentIndex())
        return str(self.currentData()) if listed else self.currentText()

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(420, self.view().sizeHintForColumn(0) + 24))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the page past a field must not change it.


class FieldInputs(QObject):
    """One input for each field. Where they stand is for the owner to say."""

    changed = Signal()

    def __init__(self, parent: QWidget, editable: bool) -> None:
        super().__init__(parent)
        self.inputs: dict[str, CodeBox | QLineEdit] = {}
        for name, field in FIELDS.items():
            if field.kind == "code":
                box = self.inputs[name] = CodeBox(editable)
                box.currentTextChanged.connect(self.changed)
            else:
                line = self.inputs[name] = QLineEdit()
                line.setPlaceholderText("Such as 14:30" if field.kind == "time" else NOT_KNOWN)
                line.textChanged.connect(self.changed)
            self.inputs[name].setAccessibleName(field.label)

    def offer(self, codes: Mapping[str, Iterable[str]]) -> None:
        for name, box in self.inputs.items():
            if isinstance(box, CodeBox):
                box.offer(sorted((format_field(name, code), code) for code in codes[name]))

    def values(self) -> dict[str, Any]:
        """Raises `IncidentError` for what cannot be read."""
        return parse_fields({name: box.text() for name, box in self.inputs.items()})

    def set(self, name: str, value: Any) -> None:
        box = self.inputs[name]
        if isinstance(box, CodeBox):
            box.choose(value, format_field(name, value))
        else:
            box.setText(format_field(name, value))

    def fill(self, values: Mapping[str, Any]) -> None:
        for name in self.inputs:
            self.set(name, values.get(name))

    def grid(self, names: Iterable[str], columns: int) -> QWidget:
        """These fields under their labels, row by row."""
        widget = QWidget()
        grid = QGridLayout(widget)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(8)
        for place, name in enumerate(names):
            grid.addLayout(labelled(FIELDS[name].label, self.inputs[name]), *divmod(place, columns))
            grid.setColumnStretch(place % columns, 1)
        return widget
