"""How people and groups have moved since the round before."""

from functools import partial

from core.i18n import phrases
from core.reporting import draw_moves, draw_shift
from core.risk import SHARE_FORMATS, Movement, movement_since
from core.study import Study
from gui.kit.language import tr
from gui.kit.layout import Columns, column, row
from gui.kit.table import TableCard
from gui.kit.widgets import Button, Card, Label
from gui.risk.page import TOO_FEW, WORDS, ChartCard, PeopleTable, RiskPage, View
from gui.risk.round_order import RoundsDialog

_DRIFT = tr("Some who were at either end drift towards the middle by chance alone.")


class RoundsPage(RiskPage):
    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.headline, self.note = Label(role="heading"), Label(role="muted")
        self.shift = ChartCard(tr("Groups, round against round"))
        self.moves = ChartCard(tr("Those who answered in both"))
        self.people = PeopleTable(study, tr("People in both rounds"))
        self.people.setMinimumHeight(320)
        self._people_card = Card(
            tr("Each person"), tr("Those who agreed to individual advice both times.")
        )
        self._people_card.body.addWidget(self.people)
        self.shares = TableCard(tr("The two highest classes, by round"))
        self.counts = TableCard(tr("Moves by group"))
        self.factors = TableCard(
            tr("The factors, by round"), tr("The share who call each a strong influence.")
        )
        order = Button(
            tr("Rename or reorder rounds…"), lambda: RoundsDialog(self, study).ask(), "quiet"
        )
        top = row(column(self.headline, self.note, spacing=0), order)
        top.setStretch(0, 1)
        self.fill(
            top,
            Columns(self.shift, self.moves, min_width=480),
            self._people_card,
            self.shares,
            self.factors,
            self.counts,
        )

    def load(self, view: View) -> Movement | None:
        rounds = list(view.status.rounds)
        # The first round has none before it, so it is set against the second.
        later = view.round if view.round in rounds[1:] else rounds[:2][-1]
        if movement := movement_since(self.study, later, view.mine):
            _ = movement.detail, movement.moves, movement.people  # Not on the UI thread.
        return movement

    def present(self, movement: Movement | None) -> None:
        if movement is None:
            self.say_empty(
                tr("There is one round so far"),
                tr(
                    "Start a second round in Responses and survey the same people again. This page "
                    "then shows who has moved."
                ),
            )
            return
        if movement.groups.empty:
            self.say_empty(TOO_FEW, movement.headline)
            return
        self.headline.setText(movement.headline)
        first, last = movement.before.name, movement.after.name
        span = tr("From {first} to {last}, as respondents reported.", first=first, last=last)
        self.note.setText(phrases(span, movement.detail))
        height = 70 + 21 * max(len(movement.groups), len(movement.moves), 4)
        self.shift.plot(partial(draw_shift, movement), movement.headline, height)
        matched = not movement.moves.empty
        self.moves.chart.setVisible(matched)
        self.counts.setVisible(matched)
        self.moves.note.setText(
            _DRIFT if matched else tr("Too few gave an employee number both times.")
        )
        if matched:
            self.moves.plot(partial(draw_moves, movement.moves), tr("The table has these."), height)
        self._people_card.setVisible(not movement.people.empty)
        self.people.set_frame(
            movement.people, formats={"Before": tr, "After": tr, "Change": "{:+d}"}
        )
        self.shares.table.set_frame(movement.groups, formats=WORDS | SHARE_FORMATS)
        self.factors.setVisible(not movement.factors.empty)
        self.factors.table.set_frame(movement.factors, formats=WORDS | SHARE_FORMATS)
        self.counts.table.set_frame(movement.moves.round(), formats=WORDS)
