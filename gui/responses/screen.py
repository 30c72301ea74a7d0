"""The table of interviews, with counts by stratum and whatever awaits the officer."""

from functools import partial
from typing import NamedTuple

import pandas as pd
from PySide6.QtWidgets import QStackedWidget

from core.fieldwork import failed_back_checks, list_set_aside, threads
from core.progress import Progress
from core.study import Study, Topic
from core.survey import (
    CONFLICT,
    FLAGGED,
    HEADERS,
    STATUSES,
    STRATUM,
    Decision,
    current_round,
    load_listing,
    round_title,
    round_titles,
)
from core.text import counted
from gui.exchange.questionnaire_dialog import QuestionnaireDialog
from gui.exchange.survey_import import ExportDialog, import_survey_file
from gui.kit.layout import STRETCH, clear, page, row
from gui.kit.screen import Screen
from gui.kit.table import FrameTable
from gui.kit.widgets import Banner, Button, EmptyState, FilterBox, Label, MenuButton
from gui.responses.conflicts import open_interview, settle_conflicts
from gui.responses.decisions import ask_decision, ask_query, ask_round, ask_withdrawal
from gui.responses.set_aside import SetAsideDialog

_FILTERS = {
    "round": "All rounds",
    STRATUM: "All designations",
    "mine": "All mines",
    "status": "Any status",
}


class _View(NamedTuple):
    empty: bool
    rows: pd.DataFrame
    columns: list[str]
    counts: dict[str, int]
    options: dict[str, list[str]]
    conflicts: int
    flagged: int
    failed: int
    set_aside: int


class ResponsesScreen(Screen):
    topics = frozenset({Topic.INTERVIEWS, Topic.FORM, Topic.FIELDWORK})

    def __init__(self, study: Study) -> None:
        super().__init__(study, "Responses")
        self._wanted: dict[str, str | None] = dict.fromkeys(_FILTERS)
        self._add_actions()
        self._counts = row(spacing=6)
        self._attention = Banner(tone="warning")
        self._settle = Button("Settle conflicts…", lambda: settle_conflicts(self, study))
        self._review = Button("Review flagged", self._show_flagged)
        self._whose = Button("Say whose…", lambda: SetAsideDialog(self, study).ask())
        self._attention.add_action(self._whose)
        self._attention.add_action(self._settle)
        self._attention.add_action(self._review)

        # Saving goes through Export, which leaves out identities unless asked, and logs it.
        self.table = FrameTable("Interviews", saveable=False, multiple=True)
        self.table.activated.connect(lambda _row: self._open())
        self.table.selection_changed.connect(self._selection_changed)
        self.filters = {
            name: FilterBox(any_value, self._filter, fewest=1 if name == "status" else 2)
            for name, any_value in _FILTERS.items()
        }
        for box in self.filters.values():
            self.table.add_filter(box)
        self._opening = Button("Open…", self._open)
        self._deciding = [
            Button("Keep…", lambda: self._decide(Decision.KEPT)),
            Button("Exclude…", lambda: self._decide(Decision.EXCLUDED)),
            Button("Query…", lambda: ask_query(self, study, self._chosen(), send_back=False)),
            Button("Send back…", lambda: ask_query(self, study, self._chosen(), send_back=True)),
        ]
        self._hint = Label(role="muted", wrap=False)
        footer = row(self._opening, *self._deciding, self._hint, STRETCH)

        self._empty = EmptyState(
            "No interviews yet",
            "Interview someone on this computer, merge the laptops’ files on the Fieldwork "
            "screen, or import a spreadsheet of answers.",
            Button("Start an interview", lambda: self.navigate.emit("interview"), "primary"),
            Button("Import a file…", partial(import_survey_file, self, study)),
            icon="responses",
        )
        self._full = page(self._counts, self._attention, self.table, footer, spacing=8)
        self._pages = QStackedWidget()
        for each in (Label("Reading the interviews…", "muted"), self._empty, self._full):
            self._pages.addWidget(each)
        self.body.addWidget(self._pages)
        self._selection_changed()

    def load(self, progress: Progress) -> _View:
        listing, wanted = load_listing(self.study), dict(self._wanted)
        options = {name: listing.values(name) for name in _FILTERS}
        options["round"] = [t for t in round_titles(self.study).values() if t in options["round"]]
        options["status"] = [status for status in STATUSES if status in options["status"]]
        # A filter on something that has gone, such as the last flag, would show nothing for ever.
        wanted = {name: value for name, value in wanted.items() if value in options[name]}
        rows = listing.where(**wanted).set_index("interview")
        queried = [t.interview for t in threads(self.study) if t.waiting and t.purpose == "query"]
        failed = failed_back_checks(self.study)
        for remark, interviews in (("Queried", queried), ("Failed a back-check", failed)):
            which = rows.index.isin(interviews)
            rows.loc[which, "status"] = (rows.loc[which, "status"] + f", {remark}").str.lstrip(", ")
        counts = listing.counts_by_stratum(wanted.get("round"), wanted.get("mine"))
        aside = len(list_set_aside(self.study))
        waiting = listing.count(CONFLICT), listing.count(FLAGGED), len(failed), aside
        empty = listing.table.empty and not aside
        return _View(empty, rows, listing.columns(rows), counts, options, *waiting)

    def present(self, view: _View) -> None:
        self.subtitle.setText(f"Now in round {round_title(self.study, current_round(self.study))}")
        self._pages.setCurrentWidget(self._empty if view.empty else self._full)
        self._export.setEnabled(not view.empty)
        self._show_attention(view)
        for name, options in view.options.items():
            self.filters[name].offer(options)
            self._wanted[name] = self.filters[name].currentData()
        current = round_title(self.study, current_round(self.study))
        mixed = not self._wanted["round"] and view.options["round"] != [current]
        self._show_counts("Interviews in all rounds" if mixed else "Interviews", view.counts)
        self.table.set_frame(view.rows, HEADERS, columns=view.columns)

    def _add_actions(self) -> None:
        study = self.study
        self._export = Button("Export…", lambda: ExportDialog(self, study).open())
        more = [
            ("Withdraw a respondent…", lambda: ask_withdrawal(self, study)),
            ("Start a survey round…", lambda: ask_round(self, study)),
            ("Questionnaire…", lambda: QuestionnaireDialog(self, study).open()),
        ]
        for action in (
            Button("Import…", partial(import_survey_file, self, study)),
            self._export,
            MenuButton("More", more),
        ):
            self.add_action(action)

    def _filter(self) -> None:
        self._wanted = {name: box.currentData() for name, box in self.filters.items()}
        self.refresh()

    def _show_counts(self, total: str, counts: dict[str, int]) -> None:
        clear(self._counts)
        for caption, count in {total: sum(counts.values()), **counts}.items():
            self._counts.addWidget(Label(caption, "muted", wrap=False))
            self._counts.addWidget(Label(f"{count:,}", "heading", wrap=False))
            self._counts.addSpacing(18)
        self._counts.addStretch(1)

    def _show_attention(self, view: _View) -> None:
        conflicts, flagged, failed, parts = view.conflicts, view.flagged, view.failed, []
        if view.set_aside:
            parts.append(f"{counted(view.set_aside, 'interview')} set aside by a withdrawal.")
        if conflicts:
            parts.append(f"{counted(conflicts, 'conflict')} to settle.")
        if flagged:
            parts.append(f"{counted(flagged, 'interview')} flagged as doubtful, and still counted.")
        if failed:
            parts.append(f"{counted(failed, 'interview')} failed a back-check.")
        self._attention.say(" ".join(parts))
        self._whose.setVisible(bool(view.set_aside))
        self._settle.setVisible(bool(conflicts))
        self._review.setVisible(bool(flagged) and self._wanted["status"] != FLAGGED)

    def _show_flagged(self) -> None:
        self.filters["status"].setCurrentText(FLAGGED)
        self.table.view.setFocus()

    def _selection_changed(self) -> None:
        count = len(self.table.selected())
        self._opening.setEnabled(count == 1)
        for button in self._deciding:
            button.setEnabled(count > 0)
        self._hint.setText(f"{count:,} selected" if count else "Select a row, or all with Ctrl+A")

    def _open(self) -> None:
        for interview in self.table.selected().index[:1]:
            open_interview(self, self.study, interview)

    def _decide(self, decision: Decision) -> None:
        ask_decision(self, self.study, self._chosen(), decision)

    def _chosen(self) -> list[str]:
        return list(self.table.selected().index)
