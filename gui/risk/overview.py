"""The answer first: how many take risks, who, what to do, and how far to trust it."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from core.reporting import draw_breakdown, draw_check, draw_totals
from core.risk import EVERYONE, RoundResults, advice_table, evidence, round_results, why_no_advice
from core.study import Study
from gui.kit.layout import STRETCH, Columns, clear, column
from gui.kit.widgets import Button, Card, Label
from gui.risk.advice import priority_row
from gui.risk.page import TOO_FEW, ChartCard, RiskPage, View


class OverviewPage(RiskPage):
    by_basis = True

    def __init__(self, study: Study, go: Callable[[str], None]) -> None:
        super().__init__(study)
        self.headline, self.detail = Label(role="title"), Label(role="muted")
        self.totals = ChartCard("Risk classes", height=180)
        self.breakdown = ChartCard("By designation", height=180)
        self.advice = Card("Where to start")
        self._to_advice = Button("For each group", lambda: go("Advice"), "quiet")
        self.advice.header.addWidget(self._to_advice)
        self.trust = ChartCard("How far to trust the model", height=120)
        self._to_check = Button("The full check", lambda: go("Model"), "quiet")
        self.trust.header.addWidget(self._to_check)
        self.trust.body.addStretch()
        self.trust.body.setStretch(0, 1)
        self.fill(
            column(self.headline, self.detail, spacing=0),
            Columns(self.totals, self.breakdown),
            Columns(self.advice, self.trust),
        )

    def load(self, view: View) -> tuple[RoundResults, pd.DataFrame]:
        advice = advice_table(self.study, round_results(self.study, view.round), view.status.model)
        return round_results(self.study, view.round, predicted=view.predicted), advice

    def present(self, data: tuple[RoundResults, pd.DataFrame]) -> None:
        workforce, advice = data
        if not workforce.groups:
            self.say_empty(TOO_FEW, workforce.headline)
            return
        self.headline.setText(workforce.headline)
        self.detail.setText(f"{workforce.margin} {workforce.standing_out}")
        basis = "predicted" if workforce.predicted else "reported"
        self.totals.title.setText(f"Risk classes, as {basis}")
        self.totals.plot(partial(draw_totals, workforce), workforce.headline)
        dimension = next(iter(workforce.dimensions), EVERYONE)
        self.breakdown.title.setText(
            f"By {dimension.lower()}" if workforce.dimensions else EVERYONE
        )
        table = workforce.by(dimension)
        height = max(180, 50 + 22 * len(table))
        self.breakdown.plot(partial(draw_breakdown, table), workforce.standing_out, height)
        self._present_advice(advice[advice["By"] == EVERYONE])
        self._present_trust()

    def _present_advice(self, advice: pd.DataFrame) -> None:
        clear(self.advice.body)
        self._to_advice.setVisible(not advice.empty)
        rows = [priority_row(row) for _, row in advice.iterrows()]
        footnote = "These go with risk taking; they are not proven causes."
        closing = Label(footnote if rows else why_no_advice(self.view.status.model), "small")
        self.advice.body.addLayout(column(*rows, closing, STRETCH, spacing=6))

    def _present_trust(self) -> None:
        status = self.view.status
        check = status.model.check if status.model else None
        self.trust.note.setText(status.verdict)
        self.trust.chart.setVisible(check is not None)
        self._to_check.setVisible(check is not None)
        if check:
            self.trust.plot(partial(draw_check, check), evidence(check))
