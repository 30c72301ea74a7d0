"""Which factors go with risk taking, and in which direction."""

from functools import partial

import pandas as pd

from core.reporting import chart_rows, draw_factors, factor_caption, has_factor_figures
from core.risk import advice_for, factor_table
from core.study import Study
from gui.kit.language import tr
from gui.kit.table import TableCard
from gui.kit.widgets import Label
from gui.risk.page import PERCENT, TOO_FEW, WORDS, ChartCard, RiskPage, View


class FactorsPage(RiskPage):
    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.headline = Label(role="heading")
        self.card = ChartCard(tr("The factors in their groups"))
        note = tr(
            "Ratings are of the round and mine in view. A higher weight means a closer tie to "
            "risk taking, over all rounds."
        )
        self.figures = TableCard(tr("The factors in figures"), note)
        self.fill(self.headline, self.card, self.figures)

    def load(self, view: View) -> tuple[pd.DataFrame, str]:
        table = factor_table(self.study, self.results(view, reported=True))
        return table, advice_for(self.study, view.round).headline

    def present(self, data: tuple[pd.DataFrame, str]) -> None:
        factors, headline = data
        if not has_factor_figures(factors):
            self.say_empty(TOO_FEW, tr("The factors appear once more people have rated them."))
            return
        self.headline.setText(headline)
        self.card.note.setText(factor_caption(factors))
        self.card.plot(partial(draw_factors, factors), headline, 18 * chart_rows(factors) + 20)
        formats = WORDS | {"Rated strong": PERCENT, "Weight": "{:.2f}"}
        self.figures.table.set_frame(factors, formats=formats)
