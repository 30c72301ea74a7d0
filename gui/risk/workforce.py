"""Risk classes by designation, mine, age and experience."""

from functools import partial
from itertools import pairwise

from core import privacy
from core.reporting import draw_breakdown
from core.risk import CLASS_NAMES, DIMENSIONS, HIGH_SHARE, RoundResults, round_results
from core.study import Study
from gui.kit.layout import Columns, clear, column
from gui.kit.widgets import Button, Label
from gui.risk.page import PERCENT, TOO_FEW, ChartCard, RiskPage, TableCard, View


class WorkforcePage(RiskPage):
    by_basis = True

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.headline, self.note = Label(role="heading"), Label(role="muted")
        self.cards: dict[str, ChartCard] = {}
        self._charts = column()
        note = "From and To are the 95% interval of the share before them."
        self.figures = TableCard("Risk classes by group", note)
        self.fill(column(self.headline, self.note, spacing=0), self._charts, self.figures)

    def load(self, view: View) -> RoundResults:
        return round_results(self.study, view.round, predicted=view.predicted)

    def present(self, workforce: RoundResults) -> None:
        if not workforce.groups:
            self.say_empty(TOO_FEW, workforce.headline)
            return
        self.headline.setText(workforce.standing_out or "There are no groups to compare.")
        absent = [
            title.lower() for title in DIMENSIONS.values() if title not in workforce.dimensions
        ]
        missing = f" Not recorded, or too few to show: {', '.join(absent)}." if absent else ""
        basis = "Predicted" if workforce.predicted else "Reported"
        self.note.setText(f"{basis} classes of the respondents. {privacy.NOTE}{missing}")
        if list(self.cards) != workforce.dimensions:
            clear(self._charts)
            self.cards = {title: ChartCard(f"By {title.lower()}") for title in workforce.dimensions}
            self._charts.addWidget(Columns(*self.cards.values(), min_width=480))
            # The table was made before these charts, and Tab would reach it first.
            cards = [*self.cards.values(), self.figures]
            buttons = [button for card in cards for button in card.findChildren(Button)]
            for earlier, later in pairwise([*buttons, self.figures.table.view]):
                self.setTabOrder(earlier, later)
        for title, card in self.cards.items():
            table = workforce.by(title)
            description = "The table below has these figures."
            card.plot(partial(draw_breakdown, table), description, 60 + 30 * max(2, len(table)))
        formats = dict.fromkeys((HIGH_SHARE, "From", "To"), PERCENT)
        self.figures.table.set_frame(
            workforce.table.round(dict.fromkeys(CLASS_NAMES, 0)), formats=formats
        )
