"""What to address first, for everyone and where a group differs, and making an action of it."""

from functools import partial

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QWidget

from core.i18n import phrases
from core.review import Action, ActionState, all_actions
from core.risk import CAVEAT, EVERYONE, MINE, Advice, advice_for
from core.study import Study
from gui.actions.dialog import make_action
from gui.kit.language import tr
from gui.kit.layout import clear, column, row
from gui.kit.widgets import Button, Card, Label
from gui.risk.measures import edit_measures
from gui.risk.page import RiskPage, View


class AdvicePage(RiskPage):
    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.everyone, self.groups = Card(tr("For everyone")), Card(tr("Where a group differs"))
        edit = Button(tr("Edit the measures…"), lambda: edit_measures(self, study), "quiet")
        self.everyone.header.addWidget(edit)
        self.fill(self.everyone, self.groups, Label(CAVEAT, "muted"))

    def load(self, view: View) -> tuple[Advice, dict[tuple[str, str, str], Action]]:
        self.results(view)
        kept = (each for each in all_actions(self.study) if each.state is not ActionState.DROPPED)
        made = {(action.source, action.mine, action.trade): action for action in kept}
        return advice_for(self.study, view.round, view.mine), made

    def present(self, data: tuple[Advice, dict[tuple[str, str, str], Action]]) -> None:
        advice, made = data
        steps = advice.steps
        general = steps["By"] == EVERYONE
        self.everyone.note.setText(advice.headline)
        alike = tr("No group clearly needs other advice.")
        self.groups.note.setText(alike if general.all() else "")
        for card, rows in ((self.everyone, steps[general]), (self.groups, steps[~general])):
            clear(card.body)
            for _, step in rows.iterrows():
                button = Button(tr("Make an action…"), partial(self._make_action, step))
                button.setAccessibleDescription(step["Address"])
                title = (
                    step["Address"]
                    if card is self.everyone
                    else phrases(step["Label"], step["Address"], separator=": ")
                )
                why = step["Why"]
                if action := made.get(self._aim(step)):
                    why = phrases(why, _stage_of(action), separator="  ·  ")
                card.body.addLayout(_step_row(title, why, step["Measure"], after=button))

    def _aim(self, step: pd.Series) -> tuple[str, str, str]:
        """The source, mine and trade of an action that is made of this step."""
        mine = step["Group"] if step["By"] == MINE else self.view.mine
        return f"advice {step['Address']}", mine, step["Trade"]

    def _make_action(self, step: pd.Series) -> None:
        source, mine, trade = self._aim(step)
        aimed = "" if step["By"] in (EVERYONE, MINE) else f" ({tr(step['Label'])})"
        text = f"{tr(step['Address'])}{aimed}: {tr(step['Measure'])}"
        make_action(self, self.study, text, mine, trade, source)


def _stage_of(action: Action) -> str:
    if action.state is ActionState.DONE:
        return tr("Action {number} is done.", number=action.number)
    return tr("Action {number} is open.", number=action.number)


def priority_row(priority: pd.Series) -> QHBoxLayout:
    """One row of `Advice.factors`: its rank, factor and measure."""
    rank = Label(str(priority["Rank"]), "title", wrap=False)
    return _step_row(priority["Factor"], priority["Why"], priority["Measure"], before=rank)


def _step_row(
    title: str, why: str, measure: str, before: QWidget | None = None, after: QWidget | None = None
) -> QHBoxLayout:
    top = row(Label(title, "strong", wrap=False), Label(why, "small"))
    top.setStretch(1, 1)
    layout = row(spacing=12)
    layout.addLayout(column(top, Label(tr(measure), selectable=True), spacing=0), 1)
    for place, widget in ((1, after), (0, before)):
        if widget:
            layout.insertWidget(place, widget, 0, Qt.AlignmentFlag.AlignTop)
    return layout
