"""What the fieldwork pages share: a small form in rows and columns, and progress against target."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QGridLayout, QProgressBar, QSpinBox, QWidget

from core import reporting
from gui.kit.chart import Chart
from gui.kit.language import tr
from gui.kit.layout import STRETCH, Columns, clear, page, row, scrolling
from gui.kit.widgets import Card, ElidedLabel, Label

if TYPE_CHECKING:
    import pandas as pd

_BAR_PIXELS = 30
_FEWEST_BARS = 4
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
        self.add_row([Label(header, "muted", wrap=False) for header in self._headers])

    def add_row(self, cells: Sequence[QWidget]) -> None:
        for place, cell in enumerate(cells):
            self._grid.addWidget(cell, self._rows, place)
        self._rows += 1


def count_box(name: str, value: int = 0, least: int = 0, most: int = _MOST) -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=most)
    box.setValue(value)
    box.setAccessibleName(name)
    box.setMinimumWidth(100)
    return box


class ProgressCard(Card):
    def __init__(self, title: str, by: str) -> None:
        super().__init__(title, tr("Interviews done, against the target"))
        self._by = by
        self.chart = Chart(title, height=_BAR_PIXELS * _FEWEST_BARS)
        self.body.addWidget(self.chart)
        self.body.addStretch(1)

    def show_rows(self, table: pd.DataFrame) -> None:
        table = table[(table["target"] > 0) | (table["interviewed"] > 0)]
        self.setVisible(not table.empty)
        self.chart.setFixedHeight(_BAR_PIXELS * max(len(table), _FEWEST_BARS) + 10)
        rows = zip(table[self._by], table["interviewed"], table["target"], strict=True)
        described = "; ".join(f"{name}: {done} / {target}" for name, done, target in rows)
        # Looked up on the chart's worker, as that imports the chart library.
        self.chart.plot(lambda *on: reporting.draw_progress(table, self._by, *on), described)


class ProgressBars(Card):
    """`ProgressCard` for a laptop, in plain widgets: the chart library would cost it 40 MB."""

    def __init__(self, title: str, by: str) -> None:
        super().__init__(title)
        self._by = by

    def show_rows(self, groups: Sequence[dict[str, Any]]) -> None:
        clear(self.body)
        bars = [self._bar(group) for group in groups if group["target"] or group["interviewed"]]
        self.body.addWidget(Columns(*bars, min_width=230))

    def _bar(self, group: dict[str, Any]) -> QWidget:
        name, done, target = group[self._by], group["interviewed"], group["target"]
        bar = QProgressBar(maximum=int(max(target, done)), value=int(done), textVisible=False)
        bar.setAccessibleName(name)
        count = Label(f"{done:,} / {target:,}" if target else f"{done:,}", "strong", wrap=False)
        words = row(ElidedLabel(name), count)
        words.setStretch(0, 1)
        return page(words, bar, spacing=2)
