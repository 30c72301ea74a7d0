"""The search's curves, drawn while it runs."""

from functools import partial

from PySide6.QtCore import QTimer

from core.reporting import draw_curves, marked
from core.risk import SEARCH_CAVEAT, Curves
from core.study import Study
from gui.kit.chart import Chart
from gui.kit.layout import STRETCH, column, row
from gui.kit.widgets import Card, Label

_REDRAW_MS = 500
"""Drawing more often would take a core away from the search."""


class LiveSearch(Card):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._simulated = study.simulated
        self._waiting: Curves | None = None
        self._pause = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._pause.timeout.connect(self._draw)
        self.chart = Chart("The search so far", height=116)
        words = column(
            Label("The search, by iteration", "heading"),
            Label(SEARCH_CAVEAT, "muted"),
            STRETCH,
            spacing=2,
        )
        layout = row(words, self.chart, spacing=20)
        layout.setStretch(0, 1)
        layout.setStretch(1, 2)
        self.body.addLayout(layout)
        self.hide()

    def follow(self, curves: Curves) -> None:
        self._waiting = curves
        if not self._pause.isActive():
            self._draw()

    def end(self) -> None:
        self._waiting = None
        self.chart.clear()
        self.hide()

    def _draw(self) -> None:
        if curves := self._waiting:
            self._waiting = None
            self.show()
            description = f"Iteration {len(curves.f1)} of {curves.iterations}."
            self.chart.plot(marked(partial(draw_curves, curves), self._simulated), description)
            self._pause.start()
