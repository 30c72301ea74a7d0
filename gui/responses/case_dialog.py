"""One interview: its answers, ready to correct, and its history."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QTabWidget, QWidget

from core.fieldwork import Thread, threads
from core.study import Study
from core.survey import (
    PRIVATE,
    Case,
    Consent,
    Line,
    Question,
    changes,
    correct,
    in_language,
    transcript,
)
from gui.interview.identify import confirmed_number
from gui.kit.dialogs import inform
from gui.kit.language import language, shown, tr
from gui.kit.layout import STRETCH, page, scrolling
from gui.kit.table import FrameTable
from gui.kit.tasks import wait_for
from gui.kit.widgets import Label, labelled, no_mnemonic
from gui.responses.decisions import ReasonedDialog

_TITLE_WIDTH = 270
_HISTORY_HEADERS = {
    "when": tr("When"),
    "who": tr("Who"),
    "why": tr("Why"),
    "what": tr("What changed"),
}


class _Choices(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling down the form must not change the answers that it passes.


def _thread(thread: Thread) -> Label:
    reply = tr("Reply: {reply}", reply=thread.reply) if thread.reply else ""
    parts = (f"{thread.at} {thread.author}".strip(), shown(thread.text), reply)
    return Label("\n".join(filter(None, parts)), selectable=True)


class CaseDialog(ReasonedDialog):
    def __init__(self, parent: QWidget, study: Study, case: Case) -> None:
        number = case.interview.respondent_id
        title = tr("Interview with {number}", number=number) if number else tr("Interview")
        super().__init__(parent, study, title)
        self._case = case
        self._edits: dict[str, str] = {}
        code = language().code
        lines, past, notes = wait_for(
            lambda: (transcript(study, case, None, code), changes(study, case), threads(study))
        )

        tabs, holder = QTabWidget(), QWidget()
        form = QFormLayout(holder, horizontalSpacing=16)
        tabs.setAccessibleName(tr("Answers"))
        tabs.addTab(scrolling(holder), tr("Answers"))
        if study.at_office:
            history = FrameTable(tr("History"), searchable=False, saveable=False)
            history.set_rows(past, _HISTORY_HEADERS, stretch="what")
            tabs.addTab(history, tr("History ({count})", count=len(past)))
        if said := [_thread(each) for each in notes if each.interview == case.interview.id]:
            heading = tr("Notes and queries ({count})", count=len(said))
            tabs.addTab(scrolling(page(*said, STRETCH)), heading)
        self.body.addWidget(tabs, 1)
        self._fill(form, lines)  # Last, as Qt styles a widget anew whenever it is moved.
        self.code = QLineEdit(placeholderText=tr("Only the worker can widen their consent"))
        self._code_field = page(labelled(tr("Withdrawal code"), self.code))
        self.body.addWidget(self._code_field)
        self._code_field.hide()
        self.add_reason(tr("Such as: checked against the paper form"))
        self._save = self.add_buttons(tr("Save correction"), self._correct)
        self._save.setEnabled(False)
        self.resize(800, 660)

    def _fill(self, form: QFormLayout, lines: list[Line]) -> None:
        form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        for line in lines:
            make = (
                self._ticks if line.several else self._choices if line.options else self._text_box
            )
            editor = make(line)
            editor.setAccessibleName(shown(line.title))
            editor.setObjectName(line.name)
            editor.setEnabled(
                line.name != "station" and (line.text != PRIVATE or self.study.at_office)
            )
            title = Label(shown(line.title))
            title.setFixedWidth(_TITLE_WIDTH)
            form.addRow(title, editor)

    def _choices(self, line: Line) -> QWidget:
        box = _Choices(placeholderText=shown(line.text))
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for text, value in line.options:
            box.addItem(shown(text), value)
        box.setCurrentIndex(-1 if line.hidden else box.findData(line.value))
        box.currentIndexChanged.connect(lambda: self._edited(line, box.currentData()))
        return box

    def _ticks(self, line: Line) -> QWidget:
        boxes = {
            value: QCheckBox(no_mnemonic(shown(text))) for text, value in line.options if value
        }

        def ticked() -> None:
            self._edited(line, " ".join(value for value, box in boxes.items() if box.isChecked()))

        for value, box in boxes.items():
            box.setChecked(value in line.value.split())
            box.toggled.connect(ticked)
        return page(*boxes.values(), spacing=0)

    def _text_box(self, line: Line) -> QWidget:
        box = QLineEdit(line.value, placeholderText=shown(line.text))
        box.textEdited.connect(partial(self._edited, line))
        return box

    def _edited(self, line: Line, value: str) -> None:
        self._edits[line.name] = value
        if value == line.value:
            del self._edits[line.name]
        self._code_field.setVisible(self._edits.get("consent") == Consent.INDIVIDUAL)
        self._save.setEnabled(bool(self._edits))

    def _correct(self) -> None:
        edits = dict(self._edits)
        if "respondent_id" in edits:
            if (number := confirmed_number(self, self.study, edits["respondent_id"])) is None:
                return
            edits["respondent_id"] = number
        self.carry_out(
            partial(correct, self.study, self._case, edits, code=self.code.text()), self._saved
        )

    def _saved(self, skipped: list[Question]) -> None:
        if titles := "; ".join(in_language(each.title, language().code) for each in skipped):
            text = tr(
                "Saved. These no longer apply, so their answers were removed: {questions}.",
                questions=titles,
            )
            inform(self, self.windowTitle(), text)
