"""The columns of a file beside the fields that they are read as."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from gui.kit import theme
from gui.kit.theme import themed_icon
from gui.kit.widgets import choice, is_enter, plain_tip

_ROW_HEIGHT = 30


class Pairing(NamedTuple):
    """One row: a text of the file, what it is read as, and what else it could be."""

    text: str
    chosen: str | None
    options: Mapping[str | None, str]
    remark: str


class MatchingTable(QTableWidget):
    """A click, Enter or the space bar opens a row's list of options."""

    picked = Signal(int, object)
    """A row, and its new option."""

    def __init__(self, name: str, headers: Sequence[str]) -> None:
        super().__init__(0, 3)
        self._shown: Sequence[Pairing] = ()
        self.setAccessibleName(name)
        self.setHorizontalHeaderLabels(headers)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.cellClicked.connect(lambda row, _: self._open(row))
        # Only its list is ever seen.
        self._box = choice([], name)
        self._box.setParent(self.viewport())
        self._box.setMaxVisibleItems(14)
        self._box.hide()
        self._box.activated.connect(self._pick)

    def present(self, rows: Sequence[Pairing]) -> None:
        self._shown = rows
        self.setRowCount(len(rows))
        muted, arrow = QColor(theme.current().muted), themed_icon("down", "muted")
        for row, pairing in enumerate(rows):
            reading = pairing.options.get(pairing.chosen, pairing.chosen or "")
            for place, text in enumerate((pairing.text, reading, pairing.remark)):
                item = QTableWidgetItem(text[:300])
                item.setToolTip(plain_tip(text[:300]))
                if pairing.chosen is None or place == 2:
                    item.setForeground(muted)
                if place == 1:
                    item.setIcon(arrow)
                self.setItem(row, place, item)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (is_enter(event) or event.key() == Qt.Key.Key_Space) and self.currentRow() >= 0:
            self._open(self.currentRow())
        else:
            super().keyPressEvent(event)

    def _open(self, row: int) -> None:
        pairing, box = self._shown[row], self._box
        self.setCurrentCell(row, 1)
        box.clear()
        for option, label in pairing.options.items():
            box.addItem(label, option)
            if option == pairing.chosen:
                box.setCurrentIndex(box.count() - 1)
        box.setAccessibleName(pairing.text)
        box.setFixedWidth(self.columnWidth(1))
        box.setGeometry(self.visualRect(self.currentIndex()))
        box.showPopup()

    def _pick(self) -> None:
        # Even the same choice says something: "Not used" dismisses a doubt about a column.
        self.picked.emit(self.currentRow(), self._box.currentData())
