"""What to address first in each group of workers."""

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout

from core.risk import (
    CAVEAT,
    SUMMARY_NOTE,
    advice_summary,
    advice_table,
    group_labels,
    round_results,
    why_no_advice,
)
from core.study import Study
from gui.kit.layout import clear, column, row
from gui.kit.widgets import Button, Card, Label, choice
from gui.risk.measures import edit_measures
from gui.risk.page import RiskPage, TableCard, View


class AdvicePage(RiskPage):
    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self._advice = pd.DataFrame()
        self.group = choice([], "Group of workers")
        self.group.activated.connect(self._show_group)
        self.priorities = Card("What to address first")
        self.priorities.header.addWidget(self.group)
        edit = Button("Edit the measures…", lambda: edit_measures(self, study), "quiet")
        self.priorities.header.addWidget(edit)
        self.figures = TableCard("Priorities of every group", SUMMARY_NOTE)
        self.figures.table.selection_changed.connect(self._follow_table)
        self.fill(self.priorities, self.figures)

    def load(self, view: View) -> pd.DataFrame:
        return advice_table(self.study, round_results(self.study, view.round), view.status.model)

    def present(self, advice: pd.DataFrame) -> None:
        if advice.empty:
            status = self.view.status
            why = why_no_advice(status.model) if status.model else status.next_step
            self.say_empty("No advice yet", why)
            return
        self._advice = advice.assign(Group=group_labels(advice)).drop(columns="By")
        chosen = self.group.currentText()
        self.group.clear()
        self.group.addItems(list(self._advice["Group"].unique()))
        self.group.setCurrentText(chosen)
        self._show_group()
        self.figures.table.set_frame(advice_summary(advice))

    def _follow_table(self) -> None:
        for name in self.figures.table.selected()["Group"]:
            self.group.setCurrentText(name)
            self._show_group()

    def _show_group(self) -> None:
        clear(self.priorities.body)
        rows = self._advice[self._advice["Group"] == self.group.currentText()]
        priorities = [priority_row(priority, kind=True) for _, priority in rows.iterrows()]
        self.priorities.body.addLayout(column(*priorities, Label(CAVEAT, "muted")))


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
