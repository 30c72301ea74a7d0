"""Where the officer types what happened, and says what else is known."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QGridLayout, QPlainTextEdit, QSizePolicy, QTextEdit, QWidget

from core.injury import FIELDS, SUGGESTED, Driver, Prediction, Suggestion, offered, percent
from gui.injuries.fields import NOT_KNOWN, CodeBox, FieldInputs
from gui.kit import theme
from gui.kit.layout import STRETCH, row
from gui.kit.widgets import Button, Card, Label

_PROMPT = (
    "In English: what the worker was doing, what went wrong, and what was hurt and how. "
    "Leave out names."
)
_FOLDED = [name for name in FIELDS if name not in SUGGESTED]
_NARROW = 480
_MORE, _FEWER = "More details", "Fewer details"


class NarrativeEdit(QPlainTextEdit):
    def __init__(self, height: int) -> None:
        super().__init__(tabChangesFocus=True, placeholderText=_PROMPT)
        self.setAccessibleName("What happened")
        self.setFixedHeight(height)

    def mark(self, drivers: Sequence[Driver]) -> None:
        """Tint the words that drove the prediction."""
        marks = []
        for driver in drivers:
            find = partial(self.document().find, driver.word)
            cursor = find(0, QTextDocument.FindFlag.FindWholeWords)
            while not cursor.isNull():
                mark = QTextEdit.ExtraSelection()
                mark.cursor = cursor
                mark.format.setBackground(driver_tint(driver.weight > 0))
                marks.append(mark)
                cursor = find(cursor.position(), QTextDocument.FindFlag.FindWholeWords)
        self.setExtraSelections(marks)


def driver_tint(graver: bool) -> QColor:
    """See-through, so that it suits the light and the dark theme alike."""
    palette = theme.current()
    tint = QColor(palette.classes[3] if graver else palette.classes[1])
    tint.setAlphaF(0.35)
    return tint


class _Offer(QWidget):
    """What the narrative suggests for one field, to accept with a click."""

    def __init__(self, name: str, fields: FieldInputs) -> None:
        super().__init__()
        self._name, self._fields = name, fields
        self._suggestion: Suggestion | None = None
        self.button = Button("", self._accept, "quiet")
        self.setLayout(row(self.button, STRETCH))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumHeight(self.button.sizeHint().height())
        self.present(None)

    def present(self, suggestion: Suggestion | None) -> None:
        self._suggestion = suggestion
        taken = suggestion is None or suggestion.code == self._fields.inputs[self._name].text()
        self.button.setVisible(not taken)
        if suggestion:
            field, chance = FIELDS[self._name], percent(suggestion.probability)
            label, metrics = field.describe(suggestion.code), self.button.fontMetrics()
            room = self.width() - metrics.horizontalAdvance("Use “”") - 20
            short = metrics.elidedText(label, Qt.TextElideMode.ElideRight, room)
            self.button.setText(f"Use “{short}”")
            self.button.setAccessibleName(f"Accept the suggested {field.label.lower()}")
            self.button.set_tip(f"The narrative suggests “{label}”, with a chance of {chance}.")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.present(self._suggestion)

    def _accept(self) -> None:
        if self._suggestion:
            self._fields.inputs[self._name].setFocus()
            self._fields.set(self._name, self._suggestion.code)


class StoryCard(Card):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__("What happened?")
        self.narrative = NarrativeEdit(96)
        self.fields = FieldInputs(self, editable=False)
        self._offers = {name: _Offer(name, self.fields) for name in SUGGESTED}
        self._labels = {name: Label(FIELDS[name].label, "muted", False) for name in SUGGESTED}
        self._more = self.fields.grid(_FOLDED, 2)
        self._toggle = Button(_MORE, lambda: self._unfold(self._more.isHidden()), "quiet")
        self.footer = row(self._toggle, STRETCH, Button("Clear", self.clear))

        self.body.addWidget(self.narrative)
        self.body.addWidget(Label("Add what you know, or change it to ask “what if?”", "small"))
        self.body.addLayout(self._suggested_fields())
        self.body.addWidget(self._more)
        self.body.addLayout(self.footer)
        self._more.hide()
        self.narrative.textChanged.connect(self.changed)
        self.fields.changed.connect(self.changed)
        self.fields.changed.connect(self._name_toggle)

    def offer(self, choices: Mapping[str, Sequence[str]]) -> None:
        self.fields.offer(choices)
        for name, field in FIELDS.items():
            self.fields.inputs[name].setEnabled(field.kind != "code" or bool(choices[name]))

    def present(self, prediction: Prediction | None) -> None:
        self.narrative.mark(prediction.drivers if prediction else [])
        for name, offer in self._offers.items():
            offer.present(offered(prediction, name) if prediction else None)

    def fill(self, incident: dict[str, object]) -> None:
        self.narrative.setPlainText(str(incident.get("narrative", "")))
        self.fields.fill(incident)
        self._unfold(False)
        self.narrative.setFocus()

    def clear(self) -> None:
        self.fill({})

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow card the labels move into their fields, leaving room for suggestions."""
        narrow = self.width() < _NARROW
        for name, label in self._labels.items():
            label.setVisible(not narrow)
            if isinstance(box := self.fields.inputs[name], CodeBox):
                box.setItemText(0, f"{label.text()}?" if narrow else NOT_KNOWN)

    def _suggested_fields(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(6)
        grid.setHorizontalSpacing(8)
        for line, name in enumerate(SUGGESTED):
            grid.addWidget(self._labels[name], line, 0)
            grid.addWidget(self.fields.inputs[name], line, 1)
            grid.addWidget(self._offers[name], line, 2)
        grid.setColumnStretch(1, 4)
        grid.setColumnStretch(2, 5)
        return grid

    def _unfold(self, wanted: bool) -> None:
        self._more.setVisible(wanted)
        self._name_toggle()

    def _name_toggle(self) -> None:
        """No field may shape the prediction unnoticed from behind the fold."""
        filled = sum(bool(self.fields.inputs[name].text()) for name in _FOLDED)
        more = f"{_MORE} ({filled} set)" if filled else _MORE
        self._toggle.setText(more if self._more.isHidden() else _FEWER)
