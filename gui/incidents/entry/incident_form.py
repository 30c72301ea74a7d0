"""The one form for an incident, to log a new one or to change one."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from typing import Any

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QTextDocument, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QCompleter,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QSizePolicy,
    QTextEdit,
    QWidget,
)

from core import injury
from core.i18n import Message
from core.injury import ALL_FIELDS, FIELDS, LABELS, SUGGESTED_FIELDS, Driver, IncidentError
from gui.kit import theme
from gui.kit.dates import written
from gui.kit.language import say, shown, tr
from gui.kit.layout import STRETCH, column, row
from gui.kit.widgets import Button, ElidedLabel, Label, labelled, restyle, set_tip
from gui.lists.mine_picker import MinePicker

_COLUMNS = 4
_WIDE = "accident_type"
"""Its labels are long, so it takes the rest of its line."""
_ACCIDENT = ("date", "accident_time", "shift", "mine", "outcome", "subunit", "classification")
_PERSON = ("injured_name", "injured_number", "contractor", "occupation", *SUGGESTED_FIELDS)
_ABSENCE = ("returned", "days_lost")
_UNTYPED = ("narrative", "entered", "own_class", "suggested")
_HIDDEN = (*_UNTYPED, *_ACCIDENT, "cause_found", *_PERSON, *_ABSENCE)
_MORE = tuple(name for name in LABELS if name not in _HIDDEN)
_DATES = ("date", "returned")


def driver_tint(graver: bool) -> QColor:
    """See-through, so that it suits the light and the dark theme alike."""
    palette = theme.current()
    tint = QColor(palette.classes[3] if graver else palette.classes[1])
    tint.setAlphaF(0.35)
    return tint


class NarrativeEdit(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        prompt = tr("In English or Hindi: the work, what went wrong, and what was hurt. No names.")
        say(self.setPlaceholderText, prompt)
        self.setFixedHeight(76)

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


class CodeBox(QComboBox):
    """A field's codes by their labels. An editable one also takes a register's own wording."""

    textChanged = Signal()

    def __init__(self, name: str, editable: bool) -> None:
        super().__init__(editable=editable, maxVisibleItems=14)
        self._name = name
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        if completer := self.completer():
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
        self.currentTextChanged.connect(self.textChanged)
        self.currentTextChanged.connect(lambda text: set_tip(self, text))  # It may be cut short.
        self.offer([])

    def offer(self, codes: Iterable[str]) -> None:
        """Replace the codes on offer, keeping what is chosen or typed."""
        chosen, blocked = self.text(), self.blockSignals(True)
        labels = {code: self._label(code) for code in codes}
        self.clear()
        self.addItem("" if self.isEditable() else tr("Not known"), "")
        for code in sorted(labels, key=labels.__getitem__) if self.isEditable() else labels:
            self.addItem(labels[code], code)
        self.setText(chosen)
        self.blockSignals(blocked)

    def setText(self, code: str) -> None:
        if self.findData(code) < 0:
            self.addItem(self._label(code), code)
        self.setCurrentIndex(self.findData(code))
        if line := self.lineEdit():
            line.setText(self.itemText(self.currentIndex()))
            line.setCursorPosition(0)  # Or a long label would show only its end.

    def text(self) -> str:
        """The code that is chosen, or the wording that was typed."""
        listed = self.currentText() == self.itemText(self.currentIndex())
        return str(self.currentData() or "") if listed else self.currentText()

    def _label(self, code: str) -> str:
        label = injury.format_value(self._name, code)
        return tr(label) if self._name == "shift" else shown(label)  # The usual shifts are words.

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(420, self.view().sizeHintForColumn(0) + 24))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the page past a field must not change it.


Input = CodeBox | MinePicker | QLineEdit


class IncidentForm(QWidget):
    changed = Signal()

    def __init__(self, for_register: bool = True) -> None:
        """Without a register, it has only what a prediction uses."""
        super().__init__()
        self.narrative = NarrativeEdit()
        self.inputs: dict[str, Input] = {}
        self.still_open = QCheckBox()
        say(self.still_open.setText, tr("Still off work or restricted"))
        self._filled: dict[str, str] = {}
        self._suggested: dict[str, str] = {}
        self._workers: Mapping[str, Mapping[str, str]] = {}
        self._roster = QStringListModel(self)
        self._mark = Label(role="small", wrap=False)

        parts: list[Any] = [labelled(tr("What happened"), self.narrative)]
        if for_register:
            parts.append(self._grid([*_ACCIDENT, "cause_found"]))
            self._person = self._grid([*_PERSON, *_ABSENCE, self.still_open])
            self._wire_register_fields()
        else:
            self._person = self._grid(SUGGESTED_FIELDS)
        self._toggle = Button("", lambda: self._unfold(self._more.isHidden()), "quiet")
        predictive = [name for name in FIELDS if name not in (*SUGGESTED_FIELDS, "mine")]
        self._folded = _MORE if for_register else predictive
        self._more = self._grid(self._folded)
        parts += [self._person, self._more, row(self._toggle, STRETCH, self._mark), STRETCH]
        self.setLayout(column(*parts, spacing=10))
        self.narrative.textChanged.connect(self.changed)
        self.fill({})

    def offer(self, choices: Mapping[str, Sequence[str]]) -> None:
        for name, box in self.inputs.items():
            if not isinstance(box, QLineEdit):
                box.offer(injury.ALERTS if name == "alert" else choices[name])
        if not self._filled and "mine" in self.inputs and len(choices["mine"]) == 1:
            self.inputs["mine"].setText(self.inputs["mine"].text() or choices["mine"][0])

    def offer_workers(self, workers: Mapping[str, Mapping[str, str]]) -> None:
        """By how each is listed, the values that choosing that worker fills in."""
        if workers is not self._workers:
            self._workers = workers
            self._roster.setStringList(list(workers))

    def fill(self, incident: Mapping[str, Any], new: bool = True) -> None:
        """Show an incident. Unless it is `new`, `values` then gives only what is changed."""
        guessed = (incident.get("suggested") or "").split()
        self._suggested = {
            name: incident[name] or "" for name in guessed if name in SUGGESTED_FIELDS
        }
        self.narrative.setPlainText(incident.get("narrative") or "")
        for name, box in self.inputs.items():
            value = incident.get(name)
            if value and name in _DATES:
                box.setText(_day(value))
            else:
                listed = isinstance(box, CodeBox)
                box.setText((value or "") if listed else injury.format_value(name, value))
        self.still_open.setChecked(incident.get("stage") == injury.Stage.OPEN)
        self._filled = {} if new else self._texts()
        self._unfold(False)
        self._follow()

    def values(self) -> dict[str, Any]:
        """Raises `IncidentError` for what cannot be read."""
        typed = {n: text for n, text in self._texts().items() if text != self._filled.get(n, "")}
        values = injury.parse_values(typed)
        if any((values.get(name) or "") > date.today().isoformat() for name in _DATES):
            raise IncidentError(Message("A date is still to come. Check it."))
        values["suggested"] = " ".join(self._guessed()) or None
        away = self.still_open.isChecked() and not self._person.isHidden()
        return values | {"narrative": self.narrative.toPlainText(), "still_open": away}

    def known_on_the_day(self) -> dict[str, Any]:
        """What a person has given that a prediction may use."""
        texts = {
            n: t for n, t in self._texts().items() if n in FIELDS and self._suggested.get(n) != t
        }
        return injury.parse_fields(texts)

    def suggest(self, codes: Mapping[str, str]) -> None:
        """Fill in what the narrative suggests, but leave alone what a person has set."""
        for name in SUGGESTED_FIELDS:
            box = self.inputs[name]
            if box.text() == self._suggested.get(name, "") and not box.hasFocus():
                self._suggested[name] = codes.get(name, "")
                box.blockSignals(True)
                box.setText(self._suggested[name])
                box.blockSignals(False)
        self._follow()

    def _guessed(self) -> list[str]:
        texts = self._texts()
        return [name for name in SUGGESTED_FIELDS if texts[name] == self._suggested.get(name) != ""]

    def _confirm(self, name: str, *_: object) -> None:
        """Choosing a suggestion from its list makes it the person's own."""
        self._suggested.pop(name, None)
        self._follow()

    def _texts(self) -> dict[str, str]:
        """Of a near miss, nothing that belongs to an injured person is kept."""
        unused = (*_PERSON, *_ABSENCE) if self._person.isHidden() else ()
        return {name: "" if name in unused else box.text() for name, box in self.inputs.items()}

    def _grid(self, names: Sequence[str | QWidget]) -> QWidget:
        widget = QWidget()
        grid = QGridLayout(widget)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(8)
        for at in range(_COLUMNS):
            grid.setColumnStretch(at, 1)
        place = 0
        for name in names:
            line, at = divmod(place, _COLUMNS)
            span = _COLUMNS - at if isinstance(name, QWidget) or name == _WIDE else 1
            place += span
            if isinstance(name, QWidget):
                grid.addWidget(name, line, at, 1, span, Qt.AlignmentFlag.AlignBottom)
            else:
                label, box = ElidedLabel(LABELS[name], "muted"), self._input(name)
                for part in (label, box):
                    part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                grid.addLayout(column(label, box, spacing=2), line, at, 1, span)
        return widget

    def _input(self, name: str) -> Input:
        field = ALL_FIELDS.get(name)
        box: Input
        if name == "mine":
            box = MinePicker()
        elif name in ("outcome", "alert") or (field and field.kind in ("code", "label")):
            box = CodeBox(name, editable=name not in ("outcome", "alert"))
        else:
            box = QLineEdit()
        if isinstance(box, CodeBox) and name == "cause_found" and (line := box.lineEdit()):
            say(line.setPlaceholderText, tr("By the inquiry"))
        if isinstance(box, CodeBox) and name in SUGGESTED_FIELDS:
            box.activated.connect(partial(self._confirm, name))
        if isinstance(box, QLineEdit) and field and field.kind == "time":
            box.setPlaceholderText("14:30")
        if isinstance(box, QLineEdit) and name in _DATES:
            say(box.setPlaceholderText, tr("day/month/year"))
            box.editingFinished.connect(self._read_dates)
        say(box.setAccessibleName, LABELS[name])
        changed = box.changed if isinstance(box, MinePicker) else box.textChanged
        changed.connect(self._follow)
        changed.connect(self.changed)
        self.inputs[name] = box
        return box

    def _wire_register_fields(self) -> None:
        for name in ("injured_name", "injured_number"):
            line = self.inputs[name]
            assert isinstance(line, QLineEdit)
            completer = QCompleter(self._roster, self)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            line.setCompleter(completer)
            line.textChanged.connect(partial(self._take_worker, name))
            line.editingFinished.connect(self._find_worker)

    def _take_worker(self, name: str, *_: object) -> None:
        for other, value in self._workers.get(self.inputs[name].text(), {}).items():
            if other != "mine" or not self.inputs[other].text():
                self.inputs[other].setText(value)

    def _find_worker(self) -> None:
        """A number that is typed in full brings its name at once, so that a wrong digit shows."""
        box = self.inputs["injured_number"]
        if box.text() and not self.inputs["injured_name"].text():
            ending = f" · {box.text().strip()}"
            box.setText(next((w for w in self._workers if w.endswith(ending)), box.text()))

    def _read_dates(self) -> None:
        """Show how the dates were understood, and count the days between them."""
        with suppress(IncidentError):
            days = injury.parse_values({name: self.inputs[name].text() for name in _DATES})
            edited = [name for name in _DATES if self.inputs[name].isModified()]  # type: ignore[union-attr]
            for name in edited:
                self.inputs[name].setText(_day(days[name]) if days[name] else "")
            if edited and all(days.values()):
                self.inputs["days_lost"].setText(f"{injury.days_between(*days.values()):g}")
                self.still_open.setChecked(False)

    def _follow(self) -> None:
        outcome = self.inputs["outcome"].text() if "outcome" in self.inputs else ""
        if (nobody := injury.hurts_nobody(outcome)) != self._person.isHidden():
            self._person.setHidden(nobody)
        guessed, hint = self._guessed(), tr("Shaded: suggested. Check them.")
        for name in SUGGESTED_FIELDS:
            restyle(self.inputs[name], suggested=name in guessed)
            self.inputs[name].setAccessibleDescription(hint if name in guessed else "")
        self._mark.setText(hint if guessed else "")
        # No field may shape the prediction unnoticed from behind the fold.
        count = sum(bool(self.inputs[name].text()) for name in self._folded)
        more = tr("More details ({count} set)", count=count) if count else tr("More details")
        self._toggle.setText(more if self._more.isHidden() else tr("Fewer details"))

    def _unfold(self, wanted: bool) -> None:
        self._more.setHidden(not wanted)
        self._follow()


def _day(iso: str) -> str:
    return written(date.fromisoformat(iso))
