"""How people and groups have moved since the round before."""

from functools import partial

from core.reporting import draw_moves, draw_shift
from core.risk import SHARE_FORMATS, Movement, movement_since
from core.study import Study
from gui.kit.layout import Columns, column
from gui.kit.widgets import Card, Label
from gui.risk.page import TOO_FEW, ChartCard, PeopleTable, RiskPage, TableCard, View


class RoundsPage(RiskPage):
    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.headline, self.note = Label(role="heading"), Label(role="muted")
        self.shift = ChartCard("Groups, round against round")
        self.moves = ChartCard("Those who answered in both")
        self.people = PeopleTable(study, "People in both rounds")
        self.people.setMinimumHeight(320)
        self._people_card = Card("Each person", "Those who agreed to individual advice both times.")
        self._people_card.body.addWidget(self.people)
        self.shares = TableCard("The two highest classes, by round")
        self.counts = TableCard("Moves by group")
        self.fill(
            column(self.headline, self.note, spacing=0),
            Columns(self.shift, self.moves, min_width=480),
            self._people_card,
            self.shares,
            self.counts,
        )

    def load(self, view: View) -> Movement | None:
        rounds = view.status.rounds
        # The first round has none before it, so it is set against the second.
        return movement_since(
            self.study, view.round if view.round in rounds[1:] else rounds[:2][-1]
        )

    def present(self, movement: Movement | None) -> None:
        if movement is None:
            self.say_empty(
                "There is one round so far",
                "Start a second round in Responses and survey the same people again. "
                "This page then shows who has moved.",
            )
            return
        if movement.groups.empty:
            self.say_empty(TOO_FEW, movement.headline)
            return
        self.headline.setText(movement.headline)
        self.note.setText(
            f"From round {movement.earlier} to round {movement.later}, as respondents reported. "
            "Some who were at either end will drift towards the middle by chance alone."
        )
        height = 70 + 21 * max(len(movement.groups), len(movement.moves), 4)
        self.shift.plot(partial(draw_shift, movement), movement.headline, height)
        matched = not movement.moves.empty
        self.moves.chart.setVisible(matched)
        self.counts.setVisible(matched)
        self.moves.note.setText("" if matched else "Under five gave an employee number both times.")
        if matched:
            self.moves.plot(partial(draw_moves, movement.moves), "The table has these.", height)
        self._people_card.setVisible(not movement.people.empty)
        self.people.set_frame(movement.people, formats={"Change": "{:+d}"})
        self.shares.table.set_frame(movement.groups, formats=SHARE_FORMATS)
        self.counts.table.set_frame(movement.moves.round())
