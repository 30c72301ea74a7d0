"""What to address first in each group of workers."""

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout

from core.risk.advice import CAVEAT, advice_table, why_no_advice
from core.risk.groups import group_labels
from core.risk.workforce import workforce_of
from core.study.study import Study
from gui.kit.layout import STRETCH, clear, column, row
from gui.kit.widgets import Button, Card, Label, choice
from gui.risk.measures import edit_measures
from gui.risk.page import PERCENT, Page, View


class AdvicePage(Page):
    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self._advice = pd.DataFrame()
        self.group = choice([], "Group of workers")
        self.group.activated.connect(self._show_group)
        self.priorities = Card(note=CAVEAT)
        edit = Button("Edit the measures…", lambda: edit_measures(self, study), "quiet")
        heading = Label("What to address first for", "heading", wrap=False)
        self.figures = self.table("Advice for each group")
        every_group = Card("Every group")
        every_group.body.addWidget(self.figures)
        self.fill(row(heading, self.group, STRETCH, edit), self.priorities, every_group)

    def load(self, view: View) -> pd.DataFrame:
        return advice_table(self.study, workforce_of(self.study, view.round), view.standing.model)

    def present(self, advice: pd.DataFrame) -> None:
        if advice.empty:
            standing = self.view.standing
            why = why_no_advice(standing.model) if standing.model else standing.next_step
            self.say_empty("No advice yet", why)
            return
        self._advice = advice.assign(Group=group_labels(advice)).drop(columns="By")
        chosen = self.group.currentText()
        self.group.clear()
        self.group.addItems(list(self._advice["Group"].unique()))
        self.group.setCurrentText(chosen)
        self._show_group()
        self.figures.set_frame(self._advice, formats={"Rated strong": PERCENT}, stretch="Measure")

    def _show_group(self) -> None:
        clear(self.priorities.body)
        rows = self._advice[self._advice["Group"] == self.group.currentText()]
        priorities = [priority_row(priority, kind=True) for _, priority in rows.iterrows()]
        self.priorities.body.addLayout(column(*priorities))


def priority_row(priority: pd.Series, kind: bool = False) -> QHBoxLayout:
    """One row of `advice_table`: its rank, factor and measure."""
    aside = f"a strong influence for {priority['Rated strong']:.0%}"
    aside += f"  ·  {priority['Kind'].lower()} measure" * kind
    title = row(Label(priority["Factor"], "strong", wrap=False), Label(aside, "small"))
    title.setStretch(1, 1)
    rank = Label(str(priority["Rank"]), "title", wrap=False)
    rank.setAlignment(Qt.AlignmentFlag.AlignTop)
    layout = row(
        rank, column(title, Label(priority["Measure"], selectable=True), spacing=0), spacing=12
    )
    layout.setStretch(1, 1)
    return layout
