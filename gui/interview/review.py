"""A last look at every answer before the interview is finished."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent

from gui.interview.page import Page
from gui.interview.sheet import AnswerSheet, Cell
from gui.interview.sitting import Sitting
from gui.interview.wording import answer_text, said
from gui.kit.language import tr
from gui.kit.layout import column, row
from gui.kit.widgets import Banner, Button, Label


class ReviewPage(Page):
    chose = Signal(int)
    """The position of a question to ask again."""
    went_back = Signal()
    confirmed = Signal()

    def __init__(self, sitting: Sitting) -> None:
        super().__init__()
        self._sitting = sitting
        self.problem = Banner(tone="warning")
        self.sheet = AnswerSheet()
        self.sheet.itemClicked.connect(lambda item: self.chose.emit(self.sheet.row(item)))
        advice = Label(tr("To change an answer, choose it with the arrows and Enter."), "muted")
        keys = row(
            Button(tr("Back (Backspace)"), self.back, icon="back"),
            advice,
            Button(tr("Finish (Enter)"), self.confirmed.emit, "primary"),
            spacing=14,
        )
        keys.setStretch(1, 1)
        heading = Label(tr("Check the answers"), "eyebrow")
        self.setLayout(column(heading, self.problem, self.sheet, keys, spacing=6))

    def redraw(self) -> None:
        draft = self._sitting.draft
        self.sheet.fill(
            [
                Cell(said(each.title), answer_text(draft, each), draft.answer(each.name) is None)
                for each in self._sitting.questions
            ]
        )

    def take_focus(self) -> None:
        self.problem.say("")
        self.redraw()
        self.sheet.clearSelection()
        self.setFocus()

    def point_at(self, position: int) -> None:
        self.sheet.setCurrentRow(position)
        self.sheet.setFocus()

    def enter(self) -> None:
        if self.sheet.hasFocus():
            self.chose.emit(max(0, self.sheet.currentRow()))
        else:
            self.confirmed.emit()

    def back(self) -> None:
        self.went_back.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        arrows = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Right)
        if event.key() in arrows:
            self.point_at(max(0, self.sheet.currentRow()))
        else:
            super().keyPressEvent(event)
