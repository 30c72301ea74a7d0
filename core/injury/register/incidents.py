"""An incident, how far its case has come, and how it is kept in the study."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Any

from core.injury.register.fields import COLUMNS, Severity, severity
from core.study.connection import Connection
from core.study.study import Study

Incident = dict[str, Any]
"""A value, or None, for each name in `STORED`."""

STORED = ("stage", *COLUMNS)
ENDING = ("stage", "outcome", "days_lost", "days_restricted")
"""How the case ended, as against what was known on the day."""

_PAGE = 5_000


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


def count_incidents(study: Study) -> int:
    return int(study.value("SELECT count(*) FROM incidents"))


def pages(study: Study) -> Iterator[list[tuple[Any, ...]]]:
    """Every incident as its id and then `STORED`, a page at a time so that others get a turn."""
    query = f"SELECT id, {', '.join(STORED)} FROM incidents WHERE id > ? ORDER BY id LIMIT {_PAGE}"
    last = 0
    while page := study.rows(query, (last,)):
        yield page
        last = page[-1][0]


def read_incident(study: Study, incident_id: int) -> Incident | None:
    rows = study.rows(f"SELECT {', '.join(STORED)} FROM incidents WHERE id = ?", (incident_id,))
    return dict(zip(STORED, rows[0], strict=True)) if rows else None


def next_id(study: Study) -> int:
    return int(study.value("SELECT seq FROM sqlite_sequence WHERE name = 'incidents'") or 0) + 1


def write_incidents(connection: Connection, incidents: Sequence[tuple[int, Incident]]) -> None:
    """Add each incident under its id, or replace the one that has it."""
    connection.executemany(
        f"INSERT INTO incidents (id, {', '.join(STORED)}) VALUES (?{', ?' * len(STORED)}) "
        f"ON CONFLICT (id) DO UPDATE SET {', '.join(f'{n} = excluded.{n}' for n in STORED)}",
        [(key, *map(incident.__getitem__, STORED)) for key, incident in incidents],
    )
