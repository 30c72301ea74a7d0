"""Entering an incident, correcting it, or adding its real outcome."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QDate, Qt
from PySide6.QtWidgets import QCheckBox, QDateEdit, QDoubleSpinBox, QWidget

from core.errors import MineRiskError
from core.injury import (
    FIELDS,
    MOST_DAYS,
    Stage,
    add_incident,
    entry_choices,
    outcome_name,
    revise_incident,
)
from core.study import Study
from gui.injuries.fields import NOT_KNOWN, CodeBox, FieldInputs
from gui.injuries.story import NarrativeEdit
from gui.kit.dialogs import Dialog
from gui.kit.layout import STRETCH, page, row, scrolling
from gui.kit.tasks import wait_for
from gui.kit.widgets import Label, labelled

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
