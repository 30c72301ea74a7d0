"""An incident as the study stores it, and the status of its case."""

from enum import IntEnum
from typing import Any

from core.injury.register.fields import COLUMNS, Severity, severity

Incident = dict[str, Any]
"""A value, or None, for each name in `STORED`."""

STORED = ("stage", *COLUMNS)
ENDING = ("stage", "outcome", "days_lost", "days_restricted")
"""How the case ended, as against what was known on the day."""


class Stage(IntEnum):
    """How far a case has come. An import only ever moves it forward."""

    AWAITING = 0
    OPEN = 1
    """The outcome is known, but the days are still being counted."""
    CLOSED = 2
    CLOSED_BY_HAND = 3
    """The officer's own word, which no file overrules."""

    @property
    def label(self) -> str:
        return {Stage.AWAITING: "Awaiting outcome", Stage.OPEN: "Days not final"}.get(
            self, "Closed"
        )


def stage_of(incident: Incident, closed: bool | None = None) -> Stage:
    """`closed` is what the source says of the case, if it says anything."""
    outcome = incident["outcome"]
    if outcome is None:
        return Stage.AWAITING
    has_days_to_count = severity(outcome) not in (Severity.NO_TIME_LOST, Severity.DEATH)
    if closed is None:
        closed = bool(incident["days_lost"] or incident["days_restricted"])
    return Stage.CLOSED if closed or not has_days_to_count else Stage.OPEN
