"""The officer's tabs for supervising: field checks with back-checks, and queries and notes."""

from functools import partial

import pandas as pd
from PySide6.QtWidgets import QWidget

from core.fieldwork import USUAL_PERCENT, Supervision, order_back_checks
from core.i18n import phrases
from core.study import Study
from gui.fieldwork.shared import count_box
from gui.kit.dialogs import Dialog, inform
from gui.kit.language import tr
from gui.kit.layout import STRETCH, column, page, row
from gui.kit.progress import submit
from gui.kit.table import FrameTable
from gui.kit.widgets import Button, EmptyState, Label, choice
from gui.responses.conflicts import open_interview

_CHECK_HEADERS = {
    "round": tr("Round"),
    "interviewer": tr("Interviewer"),
    "date": tr("Day"),
    "completes": tr("Interviews"),
    "excluded": tr("Excluded"),
    "refusals": tr("Refusals"),
    "minutes": tr("Usual minutes"),
    "declined": tr("Answers declined"),
    "flagged": tr("Flagged"),
    "back_checked": tr("Back-checked"),
    "failed": tr("Failed"),
}
_CHECK_FORMATS = {"minutes": "{:.1f}", "declined": "{:.1%}", "flagged": "{:.0f}"}
_QUERY_HEADERS = {
    "respondent": tr("Employee number"),
    "interviewer": tr("Interviewer"),
    "kind": tr("What"),
    "text": tr("Text"),
    "reply": tr("Reply"),
    "at": tr("When"),
}


class FieldChecksTab(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._tables = (pd.DataFrame(), pd.DataFrame())
        self.table = FrameTable(tr("Field checks"))
        rows = [(tr("By interviewer"), 0), (tr("By interviewer and day"), 1)]
        self.level = choice(rows, tr("Rows"), lambda _: self._show())
        self.table.add_filter(self.level)
        self._waiting = Label(role="muted")
        footer = row(Button(tr("Order a back-check…"), self._order), self._waiting)
        footer.setStretch(1, 1)
        self._full = page(self.table, footer, spacing=8)
        self._empty = EmptyState(
            tr("No interviews to check yet"),
            tr("Once returns are merged, each interviewer's work is compared here, day by day."),
            icon="fieldwork",
        )
        self.setLayout(column(self._full, self._empty))

    def present(self, supervision: Supervision) -> None:
        self._tables = supervision.by_interviewer, supervision.by_day
        self._full.setVisible(len(supervision.by_interviewer) > 0)
        self._empty.setVisible(not len(supervision.by_interviewer))
        waiting = supervision.back_checks_waiting
        due = tr(
            "{count:,} back-check not back yet.",
            "{count:,} back-checks not back yet.",
            count=waiting,
        )
        hidden = tr(
            "A row of under five interviews, any of them group-only, shows only its counts."
        )
        self._waiting.setText(phrases(due if waiting else "", hidden))
        self._show()

    def _show(self) -> None:
        self.table.set_frame(self._tables[self.level.currentData()], _CHECK_HEADERS, _CHECK_FORMATS)

    def _order(self) -> None:
        dialog = Dialog(
            self,
            tr("Order a back-check"),
            tr(
                "Respondents are drawn at random. Another laptop gets their names in its next "
                "pack, and asks whether they were interviewed, and their designation, age and "
                "experience. You see what agrees, and no group-only respondent's name."
            ),
        )
        percent, ordered = count_box(tr("Share"), USUAL_PERCENT, 1, 100), list[int]()
        percent.setSuffix("%")
        dialog.add_field(tr("Share of each interviewer's interviews"), percent)

        def order() -> None:
            ordering = partial(order_back_checks, self._study, percent.value())
            submit(dialog, tr("Drawing"), lambda _: ordering(), ordered.append)

        dialog.add_buttons(tr("Order"), order)
        if dialog.ask():
            text = tr("Make new field packs to pass them on.")
            if not ordered[0]:
                text = tr(
                    "That share is ordered already, or it takes a laptop to keep them unnamed."
                )
            inform(
                self,
                tr(
                    "{count:,} back-check ordered",
                    "{count:,} back-checks ordered",
                    count=ordered[0],
                ),
                text,
            )


class QueriesTab(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self.table = FrameTable(tr("Queries and notes"), saveable=False)
        self.table.activated.connect(self._open)
        self._full = page(self.table, row(Button(tr("Open the interview…"), self._open), STRETCH))
        self._empty = EmptyState(
            tr("No queries or notes"),
            tr(
                "To ask an interviewer about an interview, or send it back, choose it under "
                "Responses. Replies, interviewers' notes and failed back-checks arrive here."
            ),
            icon="interview",
        )
        self.setLayout(column(self._full, self._empty))

    def show_rows(self, queries: pd.DataFrame) -> None:
        stock = dict.fromkeys(("respondent", "kind", "text", "reply"), tr)  # Stored in English.
        self.table.set_frame(queries, _QUERY_HEADERS, stock, list(_QUERY_HEADERS), "text")
        self._full.setVisible(len(queries) > 0)
        self._empty.setVisible(not len(queries))

    def _open(self) -> None:
        for interview in self.table.selected()["interview"]:
            open_interview(self, self._study, interview)
