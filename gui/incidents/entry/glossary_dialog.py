"""The English that a narrative was read as, and the dialog that adds words to the glossary."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from core.errors import MineRiskError
from core.injury import Reading, change_terms, own_terms
from core.study import Study
from gui.kit.dialogs import Dialog
from gui.kit.language import tr
from gui.kit.layout import row
from gui.kit.tasks import wait_for
from gui.kit.widgets import Button, Label, labelled

_LONGEST_SHOWN = 600


class GlossaryDialog(Dialog):
    """Each change is stored at once. It offers the `unknown` words one after another."""

    def __init__(self, parent: QWidget | None, study: Study, unknown: Sequence[str] = ()) -> None:
        about = tr(
            "MineRisk reads Hindi and shorthand through a glossary. Add your mines' own words, "
            "in any script. They come before the built-in ones, in every narrative of this "
            "study."
        )
        super().__init__(parent, tr("Glossary"), about)
        self.resize(560, 420)
        self._study, self._unknown = study, iter(unknown)
        self.term, self.english = QLineEdit(), QLineEdit()
        self.terms = QListWidget()
        self.terms.ensurePolished()  # Or the rows are laid out without the theme's padding.
        self.body.addLayout(
            row(labelled(tr("Word"), self.term), labelled(tr("In English"), self.english))
        )
        self.body.addLayout(labelled(tr("This study's words"), self.terms), 1)
        self.add_buttons(
            tr("Add"), lambda: self._change({self.term.text(): self.english.text()}), False
        )
        self._remove = Button(tr("Remove"), self._remove_chosen)
        self.add_extra(self._remove)
        self.add_extra(Button(tr("Close"), self.accept))
        self.terms.currentRowChanged.connect(lambda place: self._remove.setEnabled(place >= 0))
        self._list()
        self._offer_next()

    def _list(self) -> None:
        self.terms.clear()
        self.terms.addItems([f"{term} = {text}" for term, text in own_terms(self._study).items()])
        self._remove.setEnabled(False)

    def _offer_next(self) -> None:
        self.term.setText(next(self._unknown, ""))
        self.english.clear()
        (self.english if self.term.text() else self.term).setFocus()

    def _remove_chosen(self) -> None:
        self._change({}, [list(own_terms(self._study))[self.terms.currentRow()]])

    def _change(self, added: Mapping[str, str], removed: Sequence[str] = ()) -> None:
        try:
            wait_for(lambda: change_terms(self._study, added, removed))
        except MineRiskError as error:
            self.fail(error)
            return
        self.complain("")
        self._list()
        if added:
            self._offer_next()


class ReadAs(QWidget):
    """Shows the English that the model read, unless that is just what was typed."""

    def __init__(self, study: Study | None) -> None:
        super().__init__()
        self._unknown: Sequence[str] = ()
        self.text = Label(role="muted", selectable=True)
        self.text.setMinimumWidth(1)  # One long word must not widen the page.
        layout = row(self.text)
        layout.setStretch(0, 1)
        if study and study.at_office:
            layout.addWidget(
                Button(
                    tr("Glossary…"),
                    lambda: GlossaryDialog(self, study, self._unknown).ask(),
                    "quiet",
                )
            )
        self.setLayout(layout)
        self.hide()

    def show_reading(self, reading: Reading | None) -> None:
        marked, self._unknown = (reading.marked, reading.unknown) if reading else ("", ())
        english = marked[:_LONGEST_SHOWN] + "…" * (len(marked) > _LONGEST_SHOWN)
        self.text.setText(tr("Read as: {english}", english=english))
        self.setVisible(bool(marked))
