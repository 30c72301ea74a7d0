"""The officer's view: progress, the lists, the laptops and the merges."""

from functools import partial
from pathlib import Path

import pandas as pd
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from core.fieldwork import OfficeView, headline, office_view
from core.i18n import phrases
from core.study import Study
from core.survey import Tally
from gui.fieldwork.merging import MergeHistory, merge_returns
from gui.fieldwork.packs import LaptopTable, PacksDialog
from gui.fieldwork.planning import ask_quotas, ask_roster, ask_sample
from gui.fieldwork.screen import FieldworkScreen
from gui.fieldwork.shared import ProgressCard
from gui.fieldwork.supervising import FieldChecksTab, QueriesTab
from gui.fieldwork.workers import WorkerList
from gui.kit.language import language, round_label, tr
from gui.kit.layout import STRETCH, Columns, column, page, row, scrolling
from gui.kit.table import TableCard
from gui.kit.tasks import on_ui_thread
from gui.kit.widgets import (
    Banner,
    Button,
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

_HEADERS = {
    "round": tr("Round"),
    "stratum": tr("Group"),
    "population": tr("Workers"),
    "target": tr("Target"),
    "interviewed": tr("Interviewed"),
    "refused": tr("Refused"),
    "absent": tr("Absent"),
    "left": tr("Left"),
    "withdrawn": tr("Withdrew"),
    "excluded": tr("Replaced"),
    "call_backs": tr("Call-backs"),
    "response_rate": tr("Response rate"),
}
_BY_ROUND = ("target", "interviewed", "refused", "absent", "response_rate")
_FORMATS = {"population": "{:,.0f}", "response_rate": "{:.0%}"}
_IF_ANY = ("left", "withdrawn", "excluded", "call_backs")
_WORKERS_TAB = 1


def office_screen(study: Study) -> FieldworkScreen:
    return FieldworkScreen(study, OfficePage(study))


class OfficePage(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._view: OfficeView | None = None
        draw, set_quotas = partial(ask_sample, self, study), partial(ask_quotas, self, study)
        plan: list[MenuEntry] = [
            (tr("Import a roster…"), self._import_roster),
            (tr("Draw a sample…"), draw),
            (tr("Set quotas…"), set_quotas),
            (tr("Start a survey round…"), partial(ask_round, self, study)),
        ]
        self.actions_on_top = [
            MenuButton(tr("Plan"), plan),
            Button(tr("Make field packs…"), self._make_packs, icon="stick"),
            Button(tr("Merge returns…"), lambda: merge_returns(self, study), "primary"),
        ]
        self.conflicts = Banner(tone="warning")
        self.conflicts.add_action(
            Button(tr("Settle conflicts…"), lambda: settle_conflicts(self, study))
        )
        self.advice = Banner()
        self.progress = ProgressTab()
        self._no_roster = EmptyState(
            tr("Plan whom to interview"),
            tr(
                "Import a staff roster, with each worker's employee number and designation, and "
                "MineRisk draws a fair sample from it. Without a roster, set quotas."
            ),
            Button(tr("Import a roster…"), self._import_roster, "primary"),
            Button(tr("Set quotas…"), set_quotas),
            icon="fieldwork",
        )
        self._no_sample = EmptyState(
            "",
            tr("Draw this round's sample. MineRisk suggests how many interviews you need."),
            Button(tr("Draw a sample…"), draw, "primary"),
            icon="fieldwork",
        )
        self.workers = WorkerList(study)
        self.tabs = Tabs()
        self._charts = scrolling(self.progress)
        first = page(self._no_roster, self._no_sample, self._charts)
        self.tabs.addTab(first, tr("Progress"))
        self.tabs.addTab(self.workers, tr("Workers"))
        self.setLayout(column(self.conflicts, self.advice, self.tabs, spacing=8))
        self.tabs.hide()
        # Building every tab in one turn would stall the window. This still precedes `present`.
        on_ui_thread(lambda: self._add_tabs(study) if isValid(self) else None)

    def _add_tabs(self, study: Study) -> None:
        self.laptops = LaptopTable(study, self._make_packs)
        self.merges = MergeHistory(study)
        self.checks, self.queries = FieldChecksTab(study), QueriesTab(study)
        self.tabs.addTab(self.checks, tr("Field checks"))
        self.tabs.addTab(self.queries, tr("Queries"))
        self.tabs.addTab(self.laptops, tr("Laptops"))
        self.tabs.addTab(self.merges, tr("Merges"))

    def load(self) -> OfficeView:
        return office_view(self._study, language().code)

    def present(self, view: OfficeView) -> None:
        self._view, counts = view, view.tally
        begun = bool(counts.target or counts.interviewed)
        self._charts.setVisible(begun or len(view.rounds) > 1)
        self._no_roster.setVisible(not begun and not view.roster_size)
        self._no_sample.setVisible(not begun and bool(view.roster_size))
        self._no_sample.title.setText(
            tr(
                "The roster lists {count:,} worker",
                "The roster lists {count:,} workers",
                count=view.roster_size,
            )
        )
        waiting = tr(
            "{count:,} conflict to settle. Until then, one version counts.",
            "{count:,} conflicts to settle. Until then, one version counts.",
            count=view.conflicts,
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
        self.headline = Label(role="heading")
        self._interviewed, self._remaining = (
            StatTile(tr("Interviewed")),
            StatTile(tr("Still to do")),
        )
        self._rate = StatTile(tr("Response rate"))
        self.strata = ProgressCard(tr("By group"), "stratum")
        self.laptops = ProgressCard(tr("By laptop"), "laptop")
        self._figures = TableCard(tr("Progress by group"))
        self.table = self._figures.table
        tiles = Columns(self._interviewed, self._remaining, self._rate, min_width=200)
        charts = Columns(self.strata, self.laptops)
        self._tallies: dict[str, Tally] = {}
        self._current = ""
        self.round = choice([], tr("Round"), lambda name: self._show_tally(self._tallies[name]))
        self._all_rounds = TableCard(tr("Progress by round"))
        self.rounds = self._all_rounds.table
        top = row(self.headline, self.round)
        top.setStretch(0, 1)
        self.setLayout(column(top, tiles, charts, self._figures, self._all_rounds, STRETCH))

    def show_rounds(self, tallies: dict[str, Tally], current: str) -> None:
        """Shows the current round, unless the officer has chosen an earlier one since it began."""
        chosen = self.round.currentData() if current == self._current else current
        self._tallies, self._current = tallies, current
        with QSignalBlocker(self.round):
            self.round.clear()
            for name in tallies:
                self.round.addItem(round_label(name), name)
            self.round.setCurrentIndex(
                self.round.findData(chosen if chosen in tallies else current)
            )
        rows = [[getattr(each, name) for name in _BY_ROUND] for each in tallies.values()]
        frame = pd.DataFrame(rows, list(tallies), _BY_ROUND, float).reset_index(names="round")
        self.rounds.set_frame(frame, _HEADERS, _FORMATS)
        for part in (self.round, self._all_rounds):
            part.setVisible(len(tallies) > 1)
        self._show_tally(tallies[self.round.currentData()])

    def _show_tally(self, counts: Tally) -> None:
        self.headline.setText(headline(counts))
        self._figures.note.setText(counts.method)
        self._interviewed.set(
            f"{counts.interviewed:,}", tr("Not counting practice or excluded ones")
        )
        if counts.target:
            self._remaining.set(
                f"{counts.remaining:,}", tr("Of a target of {target:,}", target=counts.target)
            )
        else:
            self._remaining.set("–", tr("Set a target under Plan"))
        replaced = int(counts.strata["excluded"].sum())
        losses = phrases(
            tr("{count:,} refused", count=counts.refused),
            tr("{count:,} absent", count=counts.absent),
            tr("{count:,} withdrew", count=counts.withdrawn) if counts.withdrawn else "",
            tr("{count:,} replaced after an exclusion", count=replaced) if replaced else "",
            separator=", ",
        )
        self._rate.set(
            "–" if counts.response_rate is None else f"{counts.response_rate:.0%}", losses
        )
        self.strata.show_rows(counts.strata)
        self.laptops.show_rows(counts.laptops)
        rare = [name for name in _IF_ANY if not counts.strata[name].any()]
        columns = [name for name in _HEADERS if name not in (*rare, "round")]
        self.table.set_frame(counts.strata, _HEADERS, _FORMATS, columns)
