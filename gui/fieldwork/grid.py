"""A small form in rows and columns, for a dialog."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSpinBox, QWidget

from gui.kit.layout import STRETCH, clear, page, scrolling
from gui.kit.widgets import Label

_MOST = 9_999_999


class Grid(QWidget):
    def __init__(self, *headers: str) -> None:
        super().__init__()
        self._headers = headers
        self._rows = 0
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 6, 0)
        self._grid.setVerticalSpacing(4)
        self._grid.setHorizontalSpacing(12)
        self._grid.setColumnStretch(0, 1)
        self.area = scrolling(page(self, STRETCH))
        """What goes into the dialog."""
        self.empty()

    def empty(self) -> None:
        clear(self._grid)
        self._rows = 0
        self._last_field: QWidget = self.area
        self.add_row([Label(header, "muted", wrap=False) for header in self._headers])

    def add_row(self, cells: Sequence[QWidget]) -> None:
        for place, cell in enumerate(cells):
            self._grid.addWidget(cell, self._rows, place)
            # Or rows that are added later would come after the dialog's buttons.
            if cell.focusPolicy() & Qt.FocusPolicy.TabFocus:
                QWidget.setTabOrder(self._last_field, cell)
                self._last_field = cell
        self._rows += 1


def count_box(name: str, value: int = 0, least: int = 0, most: int = _MOST) -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=most)
    box.setValue(value)
    box.setAccessibleName(name)
    box.setMinimumWidth(100)
    return box
