"""Where the officer types what happened, and says what else is known."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QResizeEvent, QTextDocument, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QSizePolicy,
    QTextEdit,
    QWidget,
)

from core.injury import (
    FIELDS,
    SUGGESTED,
    Driver,
    Prediction,
    Suggestion,
    format_field,
    offered,
    parse_fields,
    percent,
)
from gui.kit import theme
from gui.kit.layout import STRETCH, row
from gui.kit.widgets import Button, Card, Label, labelled

_PROMPT = (
    "In English: what the worker was doing, what went wrong, and what was hurt and how. "
    "Leave out names."
)
_FOLDED = [name for name in FIELDS if name not in SUGGESTED]
_NARROW = 480
_MORE, _FEWER = "More details", "Fewer details"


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
