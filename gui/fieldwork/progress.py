"""A card that charts interviews against their targets."""

from functools import partial

import pandas as pd

from core.reporting import draw_progress
from gui.kit.chart import Chart
from gui.kit.language import tr
from gui.kit.widgets import Card

_BAR_PIXELS = 30
_FEWEST_BARS = 4


class ProgressCard(Card):
    def __init__(self, title: str, by: str) -> None:
        super().__init__(title, tr("Interviews done, against the target"))
        self._by = by
        self.chart = Chart(title, height=_BAR_PIXELS * _FEWEST_BARS)
        self.body.addWidget(self.chart)
        self.body.addStretch(1)

    def show_rows(self, table: pd.DataFrame) -> None:
        table = table[(table["target"] > 0) | (table["interviewed"] > 0)]
        self.chart.setFixedHeight(_BAR_PIXELS * max(len(table), _FEWEST_BARS) + 10)
        rows = zip(table[self._by], table["interviewed"], table["target"], strict=True)
        described = "; ".join(f"{name}: {done} / {target}" for name, done, target in rows)
        self.chart.plot(partial(draw_progress, table, self._by), described)
