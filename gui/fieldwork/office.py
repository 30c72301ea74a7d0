"""The officer's view: progress, the lists, the laptops and the merges."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from core.fieldwork import OfficeView, headline, office_view
from core.study import Study
from core.survey import Tally
from core.text import counted
from gui.fieldwork.merging import MergeHistory, merge_returns
from gui.fieldwork.packs import LaptopTable, PacksDialog
from gui.fieldwork.planning import ask_quotas, ask_roster, ask_sample
from gui.fieldwork.shared import ProgressCard
from gui.fieldwork.workers import WorkerList
from gui.kit.layout import STRETCH, Columns, column, page, scrolling
from gui.kit.table import FrameTable
from gui.kit.widgets import Banner, Button, Card, EmptyState, Label, MenuButton, StatTile, Tabs
from gui.responses.conflicts import settle_conflicts

_STRATUM_HEADERS = {
    "stratum": "Group",
    "population": "Workers",
    "target": "Target",
    "interviewed": "Interviewed",
    "refused": "Refused",
    "absent": "Absent",
    "withdrawn": "Withdrew",
    "response_rate": "Response rate",
}
_WORKERS_TAB = 1


class OfficePage(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._view: OfficeView | None = None
        draw, set_quotas = partial(ask_sample, self, study), partial(ask_quotas, self, study)
        plan = [
            ("Import a roster…", self._import_roster),
            ("Draw a sample…", draw),
            ("Set quotas…", set_quotas),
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
        self.tabs = Tabs()
        self._charts = scrolling(self.progress)
        first = page(self._charts, self._no_roster, self._no_sample)
        self.tabs.addTab(first, "Progress")
        self.tabs.addTab(self.workers, "Workers")
        self.tabs.addTab(self.laptops, "Laptops")
        self.tabs.addTab(self.merges, "Merges")
        self.setLayout(column(self.conflicts, self.advice, self.tabs, spacing=8))
        self.tabs.hide()

    def load(self) -> OfficeView:
        return office_view(self._study)

    def present(self, view: OfficeView) -> None:
        self._view, counts = view, view.tally
        begun = bool(counts.target or counts.interviewed)
        self._charts.setVisible(begun)
        self._no_roster.setVisible(not begun and not view.roster_size)
        self._no_sample.setVisible(not begun and bool(view.roster_size))
        self._no_sample.title.setText(f"The roster lists {counted(view.roster_size, 'worker')}")
        waiting = (
            f"{counted(view.conflicts, 'conflict')} to settle. Until then, one version counts."
        )
        self.conflicts.say(waiting if view.conflicts else "")
        self.advice.say(view.advice)
        self.progress.show_tally(counts)
        self.workers.show_rows(view.workers)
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
        self.setLayout(column(self.headline, tiles, charts, figures, STRETCH))

    def show_tally(self, counts: Tally) -> None:
        self.headline.setText(headline(counts))
        self._method.setText(counts.method)
        self._interviewed.set(f"{counts.interviewed:,}", "Not counting practice or excluded ones")
        if counts.target:
            self._remaining.set(f"{counts.remaining:,}", f"Of a target of {counts.target:,}")
        else:
            self._remaining.set("–", "Set a target under Plan")
        losses = f"{counts.refused:,} refused, {counts.absent:,} absent"
        losses += f", {counts.withdrawn:,} withdrew" if counts.withdrawn else ""
        self._rate.set(
            "–" if counts.response_rate is None else f"{counts.response_rate:.0%}", losses
        )
        self.strata.show_rows(counts.strata)
        self.laptops.show_rows(counts.laptops)
        formats = {"population": "{:,.0f}", "response_rate": "{:.0%}"}
        self.table.set_frame(counts.strata, _STRATUM_HEADERS, formats, list(_STRATUM_HEADERS))
