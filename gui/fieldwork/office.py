"""The officer's view: progress, the lists, the laptops and the merges."""

import math
from functools import partial
from pathlib import Path

import pandas as pd
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from core.fieldwork import OfficeView, headline, office_view
from core.study import Study
from core.survey import Tally
from core.text import counted
from gui.fieldwork.merging import MergeHistory, merge_returns
from gui.fieldwork.packs import LaptopTable, PacksDialog
from gui.fieldwork.planning import ask_quotas, ask_roster, ask_sample
from gui.fieldwork.shared import ProgressCard
from gui.fieldwork.supervising import FieldChecksTab, QueriesTab
from gui.fieldwork.workers import WorkerList
from gui.kit.layout import STRETCH, Columns, column, page, row, scrolling
from gui.kit.table import FrameTable
from gui.kit.widgets import (
    Banner,
    Button,
    Card,
    EmptyState,
    Label,
    MenuButton,
    MenuEntry,
    StatTile,
    Tabs,
    choice,
)
from gui.responses.conflicts import settle_conflicts
from gui.responses.decisions import ask_round

_STRATUM_HEADERS = {
    "stratum": "Group",
    "population": "Workers",
    "target": "Target",
    "interviewed": "Interviewed",
    "refused": "Refused",
    "absent": "Absent",
    "left": "Left",
    "withdrawn": "Withdrew",
    "excluded": "Replaced",
    "call_backs": "Call-backs",
    "response_rate": "Response rate",
}
_ROUND_HEADERS = ["Round", "Target", "Interviewed", "Refused", "Absent", "Response rate"]
_IF_ANY = ("left", "withdrawn", "excluded", "call_backs")
_WORKERS_TAB = 1


class OfficePage(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._view: OfficeView | None = None
        draw, set_quotas = partial(ask_sample, self, study), partial(ask_quotas, self, study)
        plan: list[MenuEntry] = [
            ("Import a roster…", self._import_roster),
            ("Draw a sample…", draw),
            ("Set quotas…", set_quotas),
            ("Start a survey round…", partial(ask_round, self, study)),
        ]
        self.actions_on_top = [
            MenuButton("Plan", plan),
            Button("Make field packs…", self._make_packs, icon="stick"),
            Button("Merge returns…", lambda: merge_returns(self, study), "primary"),
        ]
        self.conflicts = Banner(tone="warning")
        self.conflicts.add_action(
            Button("Settle conflicts…", lambda: settle_conflicts(self, study))
        )
        self.advice = Banner()
        self.progress = ProgressTab()
        self._no_roster = EmptyState(
            "Plan whom to interview",
            "Import a staff roster, with each worker's employee number and designation, and "
            "MineRisk draws a fair sample from it. Without a roster, set quotas.",
            Button("Import a roster…", self._import_roster, "primary"),
            Button("Set quotas…", set_quotas),
            icon="fieldwork",
        )
        self._no_sample = EmptyState(
            "",
            "Draw this round's sample. MineRisk suggests how many interviews you need.",
            Button("Draw a sample…", draw, "primary"),
            icon="fieldwork",
        )
        self.workers = WorkerList(study)
        self.laptops = LaptopTable(study, self._make_packs)
        self.merges = MergeHistory(study)
        self.checks, self.queries = FieldChecksTab(study), QueriesTab(study)
        self.tabs = Tabs()
        self._charts = scrolling(self.progress)
        first = page(self._no_roster, self._no_sample, self._charts)
        self.tabs.addTab(first, "Progress")
        self.tabs.addTab(self.workers, "Workers")
        self.tabs.addTab(self.checks, "Field checks")
        self.tabs.addTab(self.queries, "Queries")
        self.tabs.addTab(self.laptops, "Laptops")
        self.tabs.addTab(self.merges, "Merges")
        self.setLayout(column(self.conflicts, self.advice, self.tabs, spacing=8))
        self.tabs.hide()

    def load(self) -> OfficeView:
        return office_view(self._study)

    def present(self, view: OfficeView) -> None:
        self._view, counts = view, view.tally
        begun = bool(counts.target or counts.interviewed)
        self._charts.setVisible(begun or len(view.rounds) > 1)
        self._no_roster.setVisible(not begun and not view.roster_size)
        self._no_sample.setVisible(not begun and bool(view.roster_size))
        self._no_sample.title.setText(f"The roster lists {counted(view.roster_size, 'worker')}")
        waiting = (
            f"{counted(view.conflicts, 'conflict')} to settle. Until then, one version counts."
        )
        self.conflicts.say(waiting if view.conflicts else "")
        self.advice.say(view.advice)
        self.progress.show_rounds(view.rounds, view.round)
        self.workers.show_rows(view.workers, list(view.postings))
        self.checks.present(view.supervision)
        self.queries.show_rows(view.supervision.queries)
        self.tabs.setTabVisible(_WORKERS_TAB, counts.plan.drawn)
        self.laptops.show_rows(view.laptops)
        self.merges.show_rows(view.merges)
        self.tabs.show()

    def receive(self, paths: list[Path]) -> None:
        merge_returns(self, self._study, paths)

    def _import_roster(self) -> None:
        ask_roster(self, self._study, has_roster=bool(self._view and self._view.roster_size))

    def _make_packs(self) -> None:
        if self._view:
            PacksDialog(self, self._study, self._view).run()


class ProgressTab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.headline, self._method = Label(role="heading"), Label(role="muted")
        self._interviewed, self._remaining = StatTile("Interviewed"), StatTile("Still to do")
        self._rate = StatTile("Response rate")
        self.strata = ProgressCard("By group", "stratum")
        self.laptops = ProgressCard("By laptop", "laptop")
        self.table = FrameTable("Progress by group", searchable=False, fit_rows=True)
        figures = Card("The figures")
        figures.body.addWidget(self._method)
        figures.body.addWidget(self.table)
        tiles = Columns(self._interviewed, self._remaining, self._rate, min_width=200)
        charts = Columns(self.strata, self.laptops)
        self._tallies: dict[str, Tally] = {}
        self._current = ""
        self.round = choice([], "Round", lambda name: self._show_tally(self._tallies[name]))
        self.rounds = FrameTable("Progress by round", searchable=False, fit_rows=True)
        self._all_rounds = Card("Round by round")
        self._all_rounds.body.addWidget(self.rounds)
        top = row(self.headline, self.round)
        top.setStretch(0, 1)
        self.setLayout(column(top, tiles, charts, figures, self._all_rounds, STRETCH))

    def show_rounds(self, tallies: dict[str, Tally], current: str) -> None:
        """Shows the current round, unless the officer has chosen an earlier one since it began."""
        chosen = self.round.currentData() if current == self._current else current
        self._tallies, self._current = tallies, current
        with QSignalBlocker(self.round):
            self.round.clear()
            for name in tallies:
                self.round.addItem(f"Round {name}", name)
            self.round.setCurrentIndex(
                self.round.findData(chosen if chosen in tallies else current)
            )
        rows = [
            (name, t.target, t.interviewed, t.refused, t.absent, t.response_rate or math.nan)
            for name, t in tallies.items()
        ]
        self.rounds.set_frame(
            pd.DataFrame(rows, columns=_ROUND_HEADERS), None, {"Response rate": "{:.0%}"}
        )
        for part in (self.round, self._all_rounds):
            part.setVisible(len(tallies) > 1)
        self._show_tally(tallies[self.round.currentData()])

    def _show_tally(self, counts: Tally) -> None:
        self.headline.setText(headline(counts))
        self._method.setText(counts.method)
        self._interviewed.set(f"{counts.interviewed:,}", "Not counting practice or excluded ones")
        if counts.target:
            self._remaining.set(f"{counts.remaining:,}", f"Of a target of {counts.target:,}")
        else:
            self._remaining.set("–", "Set a target under Plan")
        losses = f"{counts.refused:,} refused, {counts.absent:,} absent"
        losses += f", {counts.withdrawn:,} withdrew" if counts.withdrawn else ""
        if excluded := int(counts.strata["excluded"].sum()):
            losses += f", {excluded:,} replaced after an exclusion"
        self._rate.set(
            "–" if counts.response_rate is None else f"{counts.response_rate:.0%}", losses
        )
        self.strata.show_rows(counts.strata)
        self.laptops.show_rows(counts.laptops)
        formats = {"population": "{:,.0f}", "response_rate": "{:.0%}"}
        rare = [name for name in _IF_ANY if not counts.strata[name].any()]
        shown = [name for name in _STRATUM_HEADERS if name not in rare]
        self.table.set_frame(counts.strata, _STRATUM_HEADERS, formats, shown)
