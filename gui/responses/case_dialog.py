"""One interview: its answers, ready to correct, and its history."""

from dataclasses import asdict
from functools import partial

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QTabWidget, QWidget

from core.study import Study
from core.survey import Case, Consent, Line, changes, correct, transcript
from gui.kit.layout import page, scrolling
from gui.kit.table import FrameTable
from gui.kit.tasks import wait_for
from gui.kit.widgets import Label, labelled
from gui.responses.decisions import ReasonedDialog

_HISTORY_HEADERS = {"when": "When", "who": "Who", "why": "Why", "what": "What changed"}


class _Choices(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling down the form must not change the answers that it passes.


class CaseDialog(ReasonedDialog):
    def __init__(self, parent: QWidget, study: Study, case: Case) -> None:
        number = case.interview.respondent_id
        super().__init__(parent, study, f"Interview with {number}" if number else "Interview")
        self._case = case
        self._edits: dict[str, str] = {}
        lines, past = wait_for(lambda: (transcript(study, case), changes(study, case)))

        history = FrameTable("History", searchable=False, saveable=False)
        history.set_frame(pd.DataFrame(map(asdict, past)), _HISTORY_HEADERS, stretch="what")
        tabs = QTabWidget()
        tabs.setAccessibleName("Answers and history")
        tabs.addTab(scrolling(self._form(lines)), "Answers")
        tabs.addTab(history, f"History ({len(past)})")
        self.body.addWidget(tabs, 1)
        self.code = QLineEdit(placeholderText="Only the worker can widen their consent")
        self._code_field = page(labelled("The worker’s withdrawal code", self.code))
        self.body.addWidget(self._code_field)
        self._code_field.hide()
        self.add_reason("Such as: checked against the paper form")
        self._save = self.add_buttons("Save correction", self._correct)
        self._save.setEnabled(False)
        self.resize(720, 660)

    def _form(self, lines: list[Line]) -> QWidget:
        holder = QWidget()
        form = QFormLayout(holder, horizontalSpacing=16)
        form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        for line in lines:
            editor = self._choices(line) if line.options else self._text_box(line)
            editor.setAccessibleName(line.title)
            editor.setObjectName(line.name)
            editor.setEnabled(line.name != "station")
            form.addRow(Label(line.title, wrap=False), editor)
        return holder

    def _choices(self, line: Line) -> QWidget:
        box = _Choices(placeholderText=line.text)
        box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for text, value in line.options:
            box.addItem(text, value)
        box.setCurrentIndex(-1 if line.hidden else box.findData(line.value))
        box.currentIndexChanged.connect(lambda: self._edited(line, box.currentData()))
        return box

    def _text_box(self, line: Line) -> QWidget:
        box = QLineEdit(line.value, placeholderText=line.text)
        box.textEdited.connect(partial(self._edited, line))
        return box

    def _edited(self, line: Line, value: str) -> None:
        self._edits[line.name] = value
        if value == line.value:
            del self._edits[line.name]
        self._code_field.setVisible(self._edits.get("consent") == Consent.INDIVIDUAL)
        self._save.setEnabled(bool(self._edits))

    def _correct(self) -> None:
        self.carry_out(
            partial(correct, self.study, self._case, dict(self._edits), code=self.code.text())
        )
