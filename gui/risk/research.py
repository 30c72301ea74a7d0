"""For researchers: the swarm's search, Cronbach's alpha, and the paper's comparison."""

from collections.abc import Callable
from functools import partial

import pandas as pd
from PySide6.QtWidgets import QSpinBox

from core.reporting import PAPER_FIGURES, draw_curves, paper_figures
from core.risk import (
    COMPARISON_FORMATS,
    SEARCH_CAVEAT,
    StudyComparison,
    check_table,
    compare_methods,
    factor_table,
    last_comparison,
    reliability_table,
    round_results,
    with_search,
)
from core.study import Study
from gui.kit.layout import Columns, column, page, row
from gui.kit.progress import TaskBar
from gui.kit.table import TableCard
from gui.kit.widgets import Button, Label
from gui.risk.page import PERCENT, TOO_FEW, ChartCard, RiskPage, View

_ABOUT = (
    "Each algorithm learns from three quarters of the people and is tested on the rest, once for "
    "each split. It can take a few minutes, and leaves your model as it is."
)
_ALPHA = (
    "Cronbach's alpha is near 1 when people rate a group's factors alike. A low value means only "
    "that the factors should be read one by one, as they are here."
)
_STEADINESS = "Steadiness is the share of swarms that kept a factor: about half, for a useless one."
_NOTES = {"7": SEARCH_CAVEAT, "8": "Bars are means, and each dot is one split."}


class ResearchPage(RiskPage):
    by_round = False

    def __init__(self, study: Study, tasks: TaskBar, retrain: Callable[[], None]) -> None:
        super().__init__(study)
        self._tasks = tasks
        self.headline, self.detail = Label(role="heading"), Label(role="muted")
        self.splits = QSpinBox(minimum=1, maximum=100, value=5, prefix="Splits: ")
        self.splits.setAccessibleName("Splits")
        start = Button("Run the comparison", self.compare, icon="play")
        top = row(column(self.headline, self.detail, spacing=0), self.splits, start, spacing=12)
        top.setStretch(0, 1)

        self.cards = {number: ChartCard(title) for number, title in PAPER_FIGURES.items()}
        for number, card in self.cards.items():
            card.note.setText(f"The paper's figure {number}. {_NOTES.get(number, '')}")
        self.figures = TableCard("Algorithms compared", "Means over the splits.")
        self.notes = Label(role="muted")
        self.figures.body.addWidget(self.notes)
        cards = self.cards
        cards["9a"].chart.setMinimumHeight(260)
        pair = Columns(cards["9b"], cards["7"], min_width=480)
        self._results = page(cards["8"], cards["9a"], pair, self.figures)

        self.curves = ChartCard("How the search went", SEARCH_CAVEAT, height=210)
        settings = Button("Retrain with other settings…", retrain)
        self.curves.header.addWidget(settings)
        self.alphas = TableCard("How each group of factors holds together", _ALPHA)
        self.factors = TableCard("The factors in the search", _STEADINESS)
        self.check = TableCard("The model's check")
        self.fill(top, self._results, self.check, self.curves, self.alphas, self.factors)
        for button in (start, settings):
            button.setDisabled(tasks.busy)
            tasks.busy_changed.connect(button.setDisabled)

    def load(self, view: View) -> tuple[StudyComparison | None, pd.DataFrame, pd.DataFrame]:
        results = round_results(self.study, view.round)
        factors = with_search(factor_table(self.study, results), view.status.model)
        return last_comparison(self.study), reliability_table(results), factors

    def present(self, data: tuple[StudyComparison | None, pd.DataFrame, pd.DataFrame]) -> None:
        (kept, alphas, factors), model = data, self.view.status.model
        self.curves.chart.setVisible(model is not None)
        if model:
            self.curves.plot(partial(draw_curves, model.curves), SEARCH_CAVEAT)
        self.check.setVisible(bool(model and model.check))
        if model and model.check:
            self.check.table.set_frame(check_table(model.check))
        self.alphas.table.set_frame(alphas, formats={"Cronbach's alpha": "{:z.2f}"})
        self.factors.setVisible("Kept" in factors)
        shown = factors.filter(["Factor", "Kept", "Steadiness", "Goes with"])
        self.factors.table.set_frame(shown, formats={"Steadiness": PERCENT})
        self._present_comparison(kept)

    def _present_comparison(self, kept: StudyComparison | None) -> None:
        self._results.setVisible(kept is not None)
        if kept is None and self.view.status.shortfall:
            self.say_empty(TOO_FEW, self.view.status.shortfall)
        elif kept is None:
            self.headline.setText("Would another algorithm do better on your interviews?")
            self.detail.setText(_ABOUT)
        else:
            comparison, headline = kept.comparison, kept.headline
            self.headline.setText(headline)
            self.detail.setText(kept.basis)
            for number, drawing in paper_figures(comparison).items():
                self.cards[number].plot(drawing, headline)
            self.figures.table.set_frame(kept.table, formats=COMPARISON_FORMATS)
            self.notes.setText("\n".join(f"{a.name}: {a.note}" for a in comparison.algorithms))

    def compare(self) -> None:
        splits = self.splits.value()
        self._tasks.run(
            "Comparing", lambda progress: compare_methods(self.study, splits, progress=progress)
        )
