"""The table of interviews, with counts by stratum and whatever awaits the officer."""

import re
from functools import partial
from typing import NamedTuple

import pandas as pd
from PySide6.QtWidgets import QStackedWidget

from core.fieldwork import failed_back_checks, list_set_aside, threads
from core.i18n import Message, phrases
from core.progress import Progress
from core.study import Study, Topic
from core.survey import (
    CONFLICT,
    FLAGGED,
    GROUP_ONLY,
    HEADERS,
    LABEL,
    STATUSES,
    STRATUM,
    Decision,
    current_round,
    load_listing,
    round_title,
    round_titles,
)
from gui.exchange.questionnaire_dialog import QuestionnaireDialog
from gui.exchange.survey_import import ExportDialog, import_survey_file
from gui.kit.language import tr
from gui.kit.layout import clear, page, row
from gui.kit.screen import Screen
from gui.kit.table import FrameTable
from gui.kit.widgets import Banner, Button, ElidedLabel, EmptyState, FilterBox, Label, MenuButton
from gui.responses.conflicts import open_interview, settle_conflicts
from gui.responses.decisions import ask_decision, ask_query, ask_round, ask_withdrawal
from gui.responses.set_aside import SetAsideDialog

_FILTERS = {
    "round": tr("All rounds"),
    STRATUM: tr("All designations"),
    "mine": tr("All mines"),
    "status": tr("Any status"),
}


def _in_language(words: str) -> str:
    """The listing's own words, one or several, in the window's language."""
    return "".join(map(tr, re.split("([,;] )", words)))


_WORDINGS = dict.fromkeys(("status", "flags", STRATUM, LABEL), _in_language) | {
    "respondent_id": lambda number: tr(number) if number == GROUP_ONLY else number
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
        super().__init__(study, tr("Responses"))
        self._wanted: dict[str, str | None] = dict.fromkeys(_FILTERS)
        self._add_actions()
        self._counts = row(spacing=6)
        self._attention = Banner(tone="warning")
        self._settle = Button(tr("Settle conflicts…"), lambda: settle_conflicts(self, study))
        self._review = Button(tr("Review flagged"), self._show_flagged)
        self._whose = Button(tr("Say whose…"), lambda: SetAsideDialog(self, study).ask())
        self._attention.add_action(self._whose)
        self._attention.add_action(self._settle)
        self._attention.add_action(self._review)

        # Saving goes through Export, which leaves out identities unless asked, and logs it.
        self.table = FrameTable(tr("Interviews"), saveable=False, multiple=True)
        self.table.activated.connect(lambda _row: self._open())
        self.table.selection_changed.connect(self._selection_changed)
        self.filters = {
            name: FilterBox(any_value, self._filter, fewest=1 if name == "status" else 2)
            for name, any_value in _FILTERS.items()
        }
        for box in self.filters.values():
            self.table.add_filter(box)
        self._opening = Button(tr("Open…"), self._open)
        self._deciding = [
            Button(tr("Keep…"), lambda: self._decide(Decision.KEPT)),
            Button(tr("Exclude…"), lambda: self._decide(Decision.EXCLUDED)),
            Button(tr("Query…"), lambda: ask_query(self, study, self._chosen(), send_back=False)),
            Button(
                tr("Send back…"), lambda: ask_query(self, study, self._chosen(), send_back=True)
            ),
        ]
        self._hint = ElidedLabel(role="muted")
        footer = row(self._opening, *self._deciding, self._hint)
        footer.setStretchFactor(self._hint, 1)

        self._empty = EmptyState(
            tr("No interviews yet"),
            tr(
                "Interview someone on this computer, merge the laptops’ files on the Fieldwork "
                "screen, or import a spreadsheet of answers."
            ),
            Button(tr("Start an interview"), lambda: self.navigate.emit("interview"), "primary"),
            Button(tr("Import a file…"), partial(import_survey_file, self, study)),
            icon="responses",
        )
        self._full = page(self._counts, self._attention, self.table, footer, spacing=8)
        self._pages = QStackedWidget()
        for each in (Label(tr("Reading the interviews…"), "muted"), self._empty, self._full):
            self._pages.addWidget(each)
        self.body.addWidget(self._pages)
        self._selection_changed()

    def load(self, progress: Progress) -> _View:
        listing, wanted = load_listing(self.study), dict(self._wanted)
        options = {name: listing.values(name) for name in _FILTERS}
        options["round"] = [t for t in round_titles(self.study).values() if t in options["round"]]
        options[STRATUM] = list(map(Message, options[STRATUM]))
        options["status"] = [Message(each) for each in STATUSES if each in options["status"]]
        # A filter on something that has gone, such as the last flag, would show nothing for ever.
        wanted = {name: value for name, value in wanted.items() if value in options[name]}
        rows = listing.where(**wanted).set_index("interview")
        queried = [t.interview for t in threads(self.study) if t.waiting and t.purpose == "query"]
        failed = failed_back_checks(self.study)
        for remark, interviews in (
            (Message("Queried"), queried),
            (Message("Failed a back-check"), failed),
        ):
            which = rows.index.isin(interviews)
            rows.loc[which, "status"] = (rows.loc[which, "status"] + f", {remark}").str.lstrip(", ")
        counts = listing.counts_by_stratum(wanted.get("round"), wanted.get("mine"))
        aside = len(list_set_aside(self.study))
        waiting = listing.count(CONFLICT), listing.count(FLAGGED), len(failed), aside
        empty = listing.table.empty and not aside
        return _View(empty, rows, listing.columns(rows), counts, options, *waiting)

    def present(self, view: _View) -> None:
        current = round_title(self.study, current_round(self.study))
        self.subtitle.setText(tr("Now in round {name}", name=current))
        self._pages.setCurrentWidget(self._empty if view.empty else self._full)
        self._export.setEnabled(not view.empty)
        self._show_attention(view)
        for name, options in view.options.items():
            self.filters[name].offer(options)
            self._wanted[name] = self.filters[name].currentData()
        mixed = not self._wanted["round"] and view.options["round"] != [current]
        self._show_counts(
            tr("Interviews in all rounds") if mixed else tr("Interviews"), view.counts
        )
        self.table.set_frame(view.rows, HEADERS, _WORDINGS, view.columns)

    def _add_actions(self) -> None:
        study = self.study
        self._export = Button(tr("Export…"), lambda: ExportDialog(self, study).open())
        more = [
            (tr("Withdraw a respondent…"), lambda: ask_withdrawal(self, study)),
            (tr("Start a survey round…"), lambda: ask_round(self, study)),
            (tr("Questionnaire…"), lambda: QuestionnaireDialog(self, study).open()),
        ]
        for action in (
            Button(tr("Import…"), partial(import_survey_file, self, study)),
            self._export,
            MenuButton(tr("More"), more),
        ):
            self.add_action(action)

    def _filter(self) -> None:
        self._wanted = {name: box.currentData() for name, box in self.filters.items()}
        self.refresh()

    def _show_counts(self, total: str, counts: dict[str, int]) -> None:
        clear(self._counts)
        for caption, count in {total: sum(counts.values()), **counts}.items():
            self._counts.addWidget(Label(tr(caption), "muted", wrap=False))
            self._counts.addWidget(Label(f"{count:,}", "heading", wrap=False))
            self._counts.addSpacing(18)
        self._counts.addStretch(1)

    def _show_attention(self, view: _View) -> None:
        waiting = (
            tr(
                "{count:,} interview set aside by a withdrawal.",
                "{count:,} interviews set aside by a withdrawal.",
                count=view.set_aside,
            ),
            tr(
                "{count:,} conflict to settle.",
                "{count:,} conflicts to settle.",
                count=view.conflicts,
            ),
            tr(
                "{count:,} interview flagged as doubtful, and still counted.",
                "{count:,} interviews flagged as doubtful, and still counted.",
                count=view.flagged,
            ),
            tr(
                "{count:,} interview failed a back-check.",
                "{count:,} interviews failed a back-check.",
                count=view.failed,
            ),
        )
        self._attention.say(phrases(*(each for each in waiting if each.values["count"])))
        self._whose.setVisible(bool(view.set_aside))
        self._settle.setVisible(bool(view.conflicts))
        self._review.setVisible(bool(view.flagged) and self._wanted["status"] != FLAGGED)

    def _show_flagged(self) -> None:
        self.filters["status"].setCurrentIndex(self.filters["status"].findData(FLAGGED))
        self.table.view.setFocus()

    def _selection_changed(self) -> None:
        count = len(self.table.selected())
        self._opening.setEnabled(count == 1)
        for button in self._deciding:
            button.setEnabled(count > 0)
        self._hint.setText(
            tr("{count:,} selected", count=count)
            if count
            else tr("Select a row, or all with Ctrl+A")
        )

    def _open(self) -> None:
        for interview in self.table.selected().index[:1]:
            open_interview(self, self.study, interview)

    def _decide(self, decision: Decision) -> None:
        ask_decision(self, self.study, self._chosen(), decision)

    def _chosen(self) -> list[str]:
        return list(self.table.selected().index)
