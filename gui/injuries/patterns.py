"""The Patterns tab: what the study's injuries have been, as the report shows it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from core.injury import InjurySummary
from core.reporting import draw_groups, draw_years
from gui.kit.chart import Chart
from gui.kit.layout import STRETCH, Columns, clear, column, page, scrolling
from gui.kit.widgets import Card, EmptyState, Label

_CAVEAT = "Counts of recorded injuries, not rates. Groups of under five are joined to others."


class PatternsTab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._layout = column()
        self.setLayout(self._layout)

    def present(self, summary: InjurySummary) -> None:
        clear(self._layout)
        if not summary.outcomes:
            advice = "Import incidents, or record the real outcomes of those in the register."
            self._layout.addWidget(EmptyState(summary.headline.rstrip("."), advice, icon="risk"))
            return
        cards = []
        for title, draw, groups in (
            ("Outcome", draw_groups, summary.outcomes),
            ("Body part", draw_groups, summary.body_parts),
            ("How it happened", draw_groups, summary.accident_types),
            ("By year", draw_years, summary.years),
        ):
            if groups:
                chart, card = Chart(f"Injuries: {title.lower()}", height=216), Card(title)
                told = "; ".join(f"{group.label}: {group.injuries:,}" for group in groups)
                chart.plot(partial(draw, groups), told)
                card.body.addWidget(chart)
                cards.append(card)
        heading = column(Label(summary.headline, "heading"), Label(_CAVEAT, "small"), spacing=2)
        self._layout.addWidget(scrolling(page(heading, Columns(*cards, min_width=400), STRETCH)))
