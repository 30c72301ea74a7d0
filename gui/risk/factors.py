"""Which factors matter, in which direction and how steadily, and how their groups hold together."""

from functools import partial

import pandas as pd

from core.reporting import chart_rows, draw_factors, factor_caption
from core.risk import factor_headline, factor_table, reliability_table, round_results
from core.study import Study
from gui.kit.widgets import Label
from gui.risk.page import PERCENT, TOO_FEW, ChartCard, RiskPage, TableCard, View


class FactorsPage(RiskPage):
    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.headline = Label(role="heading")
        self.card = ChartCard("The factors in their groups")
        self.alphas = TableCard(
            "How each group holds together",
            "Cronbach's alpha is near 1 when people rate a group's factors alike. A low value "
            "means only that the factors should be read one by one, as they are here.",
        )
        self.figures = TableCard("The factors in figures")
        self.fill(self.headline, self.card, self.alphas, self.figures)

    def load(self, view: View) -> tuple[pd.DataFrame, pd.DataFrame]:
        workforce = round_results(self.study, view.round)
        return factor_table(workforce, view.status.model), reliability_table(workforce)

    def present(self, data: tuple[pd.DataFrame, pd.DataFrame]) -> None:
        factors, alphas = data
        if factors.empty:
            self.say_empty(TOO_FEW, "The factors appear once five people have answered in full.")
            return
        headline = factor_headline(factors)
        self.headline.setText(headline)
        self.card.note.setText(factor_caption(factors))
        self.card.plot(partial(draw_factors, factors), headline, 18 * chart_rows(factors) + 20)
        self.alphas.table.set_frame(alphas, formats={"Cronbach's alpha": "{:.2f}"})
        formats = {"Rated strong": PERCENT, "Steadiness": PERCENT, "Weight": "{:.3f}"}
        self.figures.table.set_frame(factors, formats=formats)
