"""The answer first: how many take risks, who, what to do, and how far to trust it."""

from collections.abc import Callable
from functools import partial

from core.i18n import phrases
from core.reporting import draw_breakdown, draw_kinds, draw_totals
from core.risk import (
    EVERYONE,
    Advice,
    KindsOfRisk,
    RoundResults,
    advice_for,
    kinds_of_risk,
    movement_since,
)
from core.study import Study
from gui.kit.language import tr
from gui.kit.layout import STRETCH, Columns, clear, column, row
from gui.kit.widgets import Button, Card, Label
from gui.risk.advice import priority_row
from gui.risk.page import ChartCard, RiskPage, View, by_title


class OverviewPage(RiskPage):
    by_basis = True

    def __init__(self, study: Study, go: Callable[[str], None]) -> None:
        super().__init__(study)
        self.headline, self.detail = Label(role="title"), Label(role="muted")
        self.totals = ChartCard(tr("Risk classes"), height=170)
        self.breakdown = ChartCard(tr("By group"), height=170)
        self.advice = Card(tr("Where to start"))
        self.advice.header.addWidget(Button(tr("All advice"), lambda: go("Advice"), "quiet"))
        self.kinds = ChartCard(tr("Kinds of risk taken"), height=150)
        self.trust = Label(role="muted")
        trust = row(self.trust, Button(tr("The model"), lambda: go("Model"), "quiet"))
        trust.setStretch(0, 1)
        self.fill(
            column(self.headline, self.detail, spacing=0),
            Columns(self.totals, self.breakdown),
            Columns(self.advice, self.kinds),
            trust,
        )

    def load(self, view: View) -> tuple[RoundResults, Advice, KindsOfRisk, str]:
        results, kinds = self.results(view), kinds_of_risk(self.study, view.round, view.mine)
        movement = movement_since(self.study, view.round, view.mine)
        change = movement.brief if movement and not view.predicted else ""
        advice = advice_for(self.study, view.round, view.mine)
        _ = results.table, kinds.headline  # Worked out here, and not on the UI thread.
        return results, advice, kinds, phrases(results.margin, change, results.standing_out)

    def present(self, data: tuple[RoundResults, Advice, KindsOfRisk, str]) -> None:
        results, advice, kinds, detail = data
        self.headline.setText(results.headline)
        self.detail.setText(detail)
        self.totals.title.setText(
            tr("Risk classes, as predicted")
            if results.predicted
            else tr("Risk classes, as reported")
        )
        self.totals.plot(partial(draw_totals, results), results.headline)
        dimension = results.first_dimension
        self.breakdown.title.setText(by_title(dimension) if dimension else tr(EVERYONE))
        table = results.by(dimension or EVERYONE)
        height = max(170, 50 + 22 * len(table))
        self.breakdown.plot(partial(draw_breakdown, table), results.standing_out, height)
        clear(self.advice.body)
        rows = [priority_row(each) for _, each in advice.for_everyone.iterrows()]
        footnote = phrases(
            tr("These go with risk taking; they are not proven causes."), advice.keep_up
        )
        closing = Label(footnote, "small") if rows else Label(advice.headline, "muted")
        own = [Label(advice.elsewhere, "strong")] if advice.elsewhere else []
        self.advice.body.addLayout(column(*rows, *own, closing, STRETCH, spacing=6))
        self.kinds.setVisible(bool(kinds.topics))
        if kinds.topics:
            self.kinds.note.setText(kinds.headline)
            self.kinds.plot(partial(draw_kinds, kinds), kinds.headline)
        self.trust.setText(self.view.status.verdict)
