"""All the answers of one interview at a glance, and the last look at them before it ends."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from gui.interview.page import InterviewPage, OpenInterview
from gui.interview.wording import answer_text, filled_in
from gui.kit import theme
from gui.kit.language import say, tr
from gui.kit.layout import column, row
from gui.kit.widgets import Banner, Button, Label, plain_tip

_SHORTEST_ROW = 22
_NARROWEST_COLUMN = 190


class AnswerCell(NamedTuple):
    title: str
    value: str
    flagged: bool = False


class AnswerSheet(QListWidget):
    """Numbered cells that run down as many columns as it takes to need no scrolling."""

    def __init__(self) -> None:
        super().__init__()
        self.cells: Sequence[AnswerCell] = []
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_CellPainter(self))
        say(self.setAccessibleName, tr("Answers"))

    def fill(self, cells: Sequence[AnswerCell]) -> None:
        self.cells = cells
        if self.count() != len(cells):
            self.clear()
            self.addItems([""] * len(cells))
            self._fit()
        for place, cell in enumerate(cells):
            self.item(place).setText(f"{place + 1}. {cell.title}: {cell.value}")
            self.item(place).setToolTip(plain_tip(f"{cell.title}: {cell.value}"))
        self.viewport().update()

    def keyboardSearch(self, search: str) -> None:
        """Digits typed here are a stray answer, and no wish to jump."""

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second click on the last question's answer must not open another question."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _fit(self) -> None:
        # Qt keeps room for the scroll bar whether or not it shows.
        spare = QSize(4, self.horizontalScrollBar().sizeHint().height() + 4)
        count, room = max(1, self.count()), self.maximumViewportSize() - spare
        columns = max(3, -(-count // max(1, room.height() // _SHORTEST_ROW)))
        rows = -(-count // columns)
        width = max(_NARROWEST_COLUMN, room.width() // columns)
        self.setGridSize(QSize(width, max(room.height() // rows, _SHORTEST_ROW)))


class _CellPainter(QStyledItemDelegate):
    def __init__(self, sheet: AnswerSheet) -> None:
        super().__init__(sheet)
        self._sheet = sheet

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return self._sheet.gridSize()

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        cell, shades = self._sheet.cells[index.row()], theme.colours()
        box = option.rect.adjusted(3, 1, -3, -1)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(shades["accent"]))
            painter.setBrush(QColor(shades["selection"]))
            painter.drawRoundedRect(box, 5, 5)
        else:
            painter.setPen(QColor(shades["hover"]))
            painter.drawLine(box.bottomLeft(), box.bottomRight())
        box.adjust(6, 0, -box.width() // 16, 0)
        plain, bold = QFont(option.font), QFont(option.font)
        bold.setBold(True)

        def write(text: str, font: QFont, ink: str, side: Qt.AlignmentFlag, room: int) -> int:
            painter.setFont(font)
            painter.setPen(QColor(shades[ink]))
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
            painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter, text)
            return painter.fontMetrics().horizontalAdvance(text)

        left, right = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight
        write(str(index.row() + 1), plain, "muted", left, 30)
        box.adjust(24, 0, 0, 0)
        ink = "warning" if cell.flagged else "text"
        taken = write(cell.value, bold, ink, right, max(box.width() - 110, box.width() * 2 // 5))
        write(cell.title, plain, "text", left, box.width() - taken - 8)
        painter.restore()


class ReviewPage(InterviewPage):
    chose = Signal(int)
    """The position of a question to ask again."""
    went_back = Signal()
    confirmed = Signal()

    def __init__(self, session: OpenInterview) -> None:
        super().__init__()
        self._session = session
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
        draft = self._session.draft
        gaps = {question.name for question in draft.route.unanswered}
        self.sheet.fill(
            [
                AnswerCell(
                    filled_in(q.title, draft, self.spoken),
                    answer_text(draft, q, self.spoken),
                    q.name in gaps,
                )
                for q in draft.form.questions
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
