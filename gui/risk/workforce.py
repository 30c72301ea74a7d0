"""Risk classes by designation, mine, age and experience."""

from functools import partial

import pandas as pd

from core import privacy
from core.i18n import Message, phrases
from core.reporting import draw_breakdown
from core.risk import (
    CLASS_NAMES,
    DIMENSIONS,
    HIGH_SHARE,
    KINDS_NOTE,
    MINE,
    RoundResults,
    kinds_of_risk,
    own_answers,
)
from core.study import Study
from gui.kit.language import tr
from gui.kit.layout import Columns, clear, column
from gui.kit.table import TableCard
from gui.kit.widgets import Label
from gui.risk.page import PERCENT, WORDS, ChartCard, RiskPage, View, by_title


class WorkforcePage(RiskPage):
    by_basis = True

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.headline, self.note = Label(role="heading"), Label(role="muted")
        self.cards: dict[str, ChartCard] = {}
        self._charts = column()
        self.kinds = TableCard(tr("Kinds of risk by group"), KINDS_NOTE)
        note = tr("The true share of high or very high likely lies between From and To.")
        self.figures = TableCard(tr("Risk classes by group"), note)
        self.own = TableCard(tr("Your own questions"), tr("The share of those who answered."))
        heading = column(self.headline, self.note, spacing=0)
        self.fill(heading, self._charts, self.kinds, self.figures, self.own)

    def load(self, view: View) -> tuple[RoundResults, pd.DataFrame, pd.DataFrame]:
        results, kinds = self.results(view), kinds_of_risk(self.study, view.round, view.mine)
        _ = results.table, results.standing_out  # Worked out here, and not on the UI thread.
        return results, kinds.by_group, own_answers(kinds.results)

    def present(self, data: tuple[RoundResults, pd.DataFrame, pd.DataFrame]) -> None:
        results, kinds, own = data
        self.kinds.setVisible(not kinds.empty)
        self.kinds.table.set_frame(kinds)
        self.own.setVisible(not own.empty)
        self.own.table.set_frame(
            own, {"Question": tr("Question asked"), "Answer": tr("Answer given")}
        )
        self.headline.setText(results.standing_out or tr("There are no groups to compare."))
        absent = [
            Message(title.lower())
            for title in DIMENSIONS.values()
            if title not in results.dimensions and not (results.mine and title == MINE)
        ]
        missing = tr(
            "Not recorded, or too few to show: {names}.", names=phrases(*absent, separator=", ")
        )
        basis = tr("Predicted classes.") if results.predicted else tr("Reported classes.")
        self.note.setText(phrases(basis, privacy.NOTE, missing if absent else ""))
        if list(self.cards) != results.dimensions:
            clear(self._charts)
            self.cards = {title: ChartCard(by_title(title)) for title in results.dimensions}
            self._charts.addWidget(Columns(*self.cards.values(), min_width=480))
        for title, card in self.cards.items():
            table = results.by(title)
            description = tr("The table below has these figures.")
            card.plot(partial(draw_breakdown, table), description, 60 + 30 * max(2, len(table)))
        formats = WORDS | dict.fromkeys((*CLASS_NAMES, HIGH_SHARE, "From", "To"), PERCENT)
        table = results.table.assign(**results.table[CLASS_NAMES].div(results.table["People"], 0))
        columns = [name for name in table if name != "Capped" or table[name].astype(bool).any()]
        titles = {"People": tr("People, about"), "Capped": tr("Read it as")}
        self.figures.table.set_frame(table, titles, formats, columns)
