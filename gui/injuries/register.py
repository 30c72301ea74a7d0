"""The study's incidents: the register, to search and correct, and the patterns in it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QDate, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDateEdit, QDoubleSpinBox, QSizePolicy, QWidget

from core.errors import MineRiskError
from core.injury import (
    FIELDS,
    HEADERS,
    MOST_DAYS,
    InjurySummary,
    Showing,
    Stage,
    add_incident,
    delete_incident,
    entry_choices,
    find_incident,
    list_incidents,
    outcome_name,
    revise_incident,
)
from core.reporting import draw_groups, draw_years
from core.study import Study
from gui.injuries.story import NOT_KNOWN, CodeBox, FieldInputs, NarrativeEdit
from gui.kit.cells import Cells
from gui.kit.chart import Chart
from gui.kit.dialogs import Dialog, confirm
from gui.kit.layout import STRETCH, Columns, clear, column, page, row, scrolling
from gui.kit.screen import toast
from gui.kit.table import FrameTable
from gui.kit.tasks import Latest, wait_for
from gui.kit.widgets import Button, Card, EmptyState, Label, choice, labelled

_HINT = "Choose an incident to read it here. Press Enter to record how it ended."
_LONGEST_STORY = 600
_SHOWN = ("number", "date", "narrative", "outcome", "days_lost", "status")
_SHOWN_IF_USED = ("mine", "document_no")


_CAVEAT = "Counts of recorded injuries, not rates. Groups of under five are joined to others."


class PatternsTab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._layout = column()
        self.setLayout(self._layout)

    def present(self, summary: InjurySummary) -> None:
        clear(self._layout)
        if not summary.outcomes:
            advice = "Import incidents, or record the real outcomes of those in the register."
            self._layout.addWidget(EmptyState(summary.headline.rstrip("."), advice, icon="risk"))
            return
        cards = []
        for title, draw, groups in (
            ("Outcome", draw_groups, summary.outcomes),
            ("Body part", draw_groups, summary.body_parts),
            ("How it happened", draw_groups, summary.accident_types),
            ("By year", draw_years, summary.years),
        ):
            if groups:
                chart, card = Chart(f"Injuries: {title.lower()}", height=216), Card(title)
                told = "; ".join(f"{group.label}: {group.injuries:,}" for group in groups)
                chart.plot(partial(draw, groups), told)
                card.body.addWidget(chart)
                cards.append(card)
        heading = column(Label(summary.headline, "heading"), Label(_CAVEAT, "small"), spacing=2)
        self._layout.addWidget(scrolling(page(heading, Columns(*cards, min_width=400), STRETCH)))


_NO_DATE = QDate(1900, 1, 1)
_NO_DAYS = -1


class IncidentDialog(Dialog):
    """`number` is that of the incident to change, or None for a new one."""

    def __init__(
        self, parent: QWidget, study: Study, incident: Mapping[str, Any], number: int | None = None
    ) -> None:
        super().__init__(parent, "New incident" if number is None else f"Incident {number}")
        self.resize(760, 660)
        self._study, self.number = study, number
        choices = wait_for(lambda: entry_choices(study))

        self.narrative = NarrativeEdit(84)
        self.date = QDateEdit()
        self.date.setCalendarPopup(True)
        self.date.setDisplayFormat("d MMM yyyy")
        self.date.setMinimumDate(_NO_DATE)
        self.date.setSpecialValueText(NOT_KNOWN)
        self.outcome = CodeBox(editable=True, blank="Not known yet")
        self.outcome.offer((outcome_name(code), code) for code in choices["outcome"])
        self.days = {"days_lost": _DaysBox(), "days_restricted": _DaysBox()}
        self.still_open = QCheckBox("Still away or on restricted duty, so the days are not final")
        self.fields = FieldInputs(self, editable=True)
        self.fields.offer(choices)

        ending = row(
            labelled("Date", self.date),
            labelled("Real outcome", self.outcome),
            labelled("Days lost", self.days["days_lost"]),
            labelled("Days restricted", self.days["days_restricted"]),
        )
        ending.setStretch(1, 1)
        form = page(
            labelled("What happened", self.narrative),
            ending,
            self.still_open,
            Label("Details, where known", "strong"),
            self.fields.grid(FIELDS, 3),
            STRETCH,
            spacing=10,
        )
        form.setContentsMargins(0, 0, 4, 0)
        self.body.addWidget(scrolling(form))
        self.add_buttons("Save", self._save)
        self._fill(incident)

    def _fill(self, incident: Mapping[str, Any]) -> None:
        self.narrative.setPlainText(incident.get("narrative", ""))
        self.fields.fill(incident)
        if self.number is None:
            self.date.setDate(QDate.currentDate())
            (self.date if incident.get("narrative") else self.narrative).setFocus()
            return
        day, outcome = incident["date"], incident["outcome"]
        self.date.setDate(QDate.fromString(day, Qt.DateFormat.ISODate) if day else _NO_DATE)
        self.outcome.choose(outcome, outcome_name(outcome or ""))
        for name, box in self.days.items():
            box.setValue(_NO_DAYS if incident[name] is None else incident[name])
        self.still_open.setChecked(incident["stage"] == Stage.OPEN)
        self.outcome.setFocus()

    def _save(self) -> None:
        study, number, day = self._study, self.number, self.date.date()
        try:
            values = dict.fromkeys(FIELDS) | self.fields.values()
            values |= {
                "narrative": self.narrative.toPlainText(),
                "date": None if day == _NO_DATE else day.toString(Qt.DateFormat.ISODate),
                "outcome": self.outcome.text(),
                "still_open": self.still_open.isChecked(),
                **{n: None if box.value() < 0 else box.value() for n, box in self.days.items()},
            }
            if number is None:
                self.number = wait_for(lambda: add_incident(study, values))
            else:
                wait_for(lambda: revise_incident(study, number, values))
        except MineRiskError as error:
            self.fail(error)
        else:
            self.accept()


class _DaysBox(QDoubleSpinBox):
    """A register may count half days, which a correction must not round away."""

    def __init__(self) -> None:
        super().__init__(minimum=_NO_DAYS, maximum=MOST_DAYS, value=_NO_DAYS)
        self.setSpecialValueText(NOT_KNOWN)

    def textFromValue(self, value: float) -> str:
        return self.locale().toString(value, "g", 6)


class _RegisterTable(FrameTable):
    def for_saving(self, cells: Cells, rows: np.ndarray) -> pd.DataFrame:
        """Every field, where the screen has room for a few."""
        return cells.frame.iloc[rows].rename(columns=HEADERS)


class RegisterTab(QWidget):
    predict = Signal(object)
    """Asks for a prediction for this incident."""

    def __init__(self, study: Study, import_file: Callable[[], object]) -> None:
        super().__init__()
        self._study = study
        self._listing = Latest(self)
        self.table = _RegisterTable("Incidents")
        options = [(showing.value, showing.value) for showing in Showing]
        self.showing = choice(options, "Show", lambda _: self.reload())
        self.table.add_filter(self.showing)
        self._on_selection = [
            Button("Record outcome or correct…", self._edit),
            Button("Predict for it", self._predict),
            Button("Delete…", self._delete, "danger"),
        ]
        self._story = Label(role="muted", selectable=True)
        self._story.setFixedHeight(2 * self._story.fontMetrics().lineSpacing() + 2)
        self._story.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._story.setAlignment(Qt.AlignmentFlag.AlignTop)
        add = Button("New incident…", self.enter, "primary", "plus")
        self._full = page(
            self.table, self._story, row(add, STRETCH, *self._on_selection), spacing=8
        )
        self._empty = EmptyState(
            "No incidents yet",
            "Import your mine's register or MSHA's accident file, or enter incidents as they "
            "happen. They become the similar cases beside a prediction, and teach the model.",
            Button("Import a file…", import_file, "primary"),
            Button("Enter one by hand…", self.enter),
            icon="injuries",
        )
        self.setLayout(column(self._full, self._empty))
        self._full.hide()
        self._empty.hide()
        self.table.selection_changed.connect(self._selection_changed)
        self.table.activated.connect(lambda _: self._edit())
        self._selection_changed()

    def present(self, incidents: int) -> None:
        self._full.setVisible(incidents > 0)
        self._empty.setVisible(incidents == 0)

    def enter(self, incident: dict[str, object] | None = None) -> bool:
        dialog = IncidentDialog(self, self._study, incident or {})
        if saved := dialog.ask():
            toast(self, f"Added incident {dialog.number}.")
        return saved

    def reload(self) -> None:
        study, showing = self._study, Showing(self.showing.currentData())
        self._listing.run(lambda _: list_incidents(study, showing), self._show)

    def _show(self, register: pd.DataFrame) -> None:
        shown = [*_SHOWN, *(name for name in _SHOWN_IF_USED if register[name].count())]
        self.table.set_frame(register, HEADERS, columns=shown, stretch="narrative")
        self._selection_changed()

    def _selected(self) -> int | None:
        return next(map(int, self.table.selected().index), None)

    def _selection_changed(self) -> None:
        chosen = self.table.selected()
        self._story.setText(next(iter(chosen.get("narrative", ())), _HINT)[:_LONGEST_STORY])
        for button in self._on_selection:
            button.setEnabled(not chosen.empty)

    def _edit(self) -> None:
        if (number := self._selected()) is not None:
            incident = wait_for(lambda: find_incident(self._study, number))
            if IncidentDialog(self, self._study, incident, number).ask():
                toast(self, f"Saved incident {number}.")

    def _predict(self) -> None:
        if (number := self._selected()) is not None:
            self.predict.emit(wait_for(lambda: find_incident(self._study, number)))

    def _delete(self) -> None:
        number = self._selected()
        text = "It leaves the register. A file that holds it would bring it back if imported again."
        if number is not None and confirm(self, f"Delete incident {number}?", text, "Delete", True):
            wait_for(lambda: delete_incident(self._study, number))
