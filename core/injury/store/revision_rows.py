"""The revisions of incidents that were entered or changed by hand."""

import json
import uuid
from collections.abc import Iterable

from core.injury.register.fields import Severity, severity
from core.injury.register.incidents import REVISED, Incident
from core.study.connection import Row
from core.study.study import Study, now


def add_revision(
    study: Study, uid: str, parents: Iterable[str], incident: Incident, reason: str, who: str
) -> str:
    """Returns its id. `apply_incident_revisions` then updates the row."""
    revision, state = uuid.uuid4().hex, json.dumps({name: incident[name] for name in REVISED})
    level = severity(incident["outcome"] or "") or Severity.NO_TIME_LOST
    gravity = -1 if incident["deleted"] else level * 100_000 + int(incident["days_lost"] or 0)
    with study.transaction() as connection:
        connection.execute(
            "INSERT INTO incident_revisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (revision, uid, " ".join(parents), state, gravity, now(), who, study.station, reason),
        )
    return revision


def put_revisions(study: Study, uid: str, rows: Iterable[Row]) -> None:
    """Add those of another file's revisions that are new, as revisions of incident `uid`."""
    with study.transaction() as connection:
        connection.executemany(
            "INSERT OR IGNORE INTO incident_revisions VALUES "
            "(:id, :incident, :parents, :state, :gravity, :at, :who, :station, :reason)",
            [dict(row) | {"incident": uid} for row in rows],
        )


def incidents_on(study: Study, day: str | None) -> list[Row]:
    """That day's incidents, whole."""
    return study.rows("SELECT * FROM incidents WHERE deleted = 0 AND date = ? ORDER BY id", (day,))


def read_revisions(study: Study, uid: str) -> list[Row]:
    """Each after those that it replaces."""
    return study.rows("SELECT * FROM incident_revisions WHERE incident = ? ORDER BY rowid", (uid,))


def lineage(study: Study) -> list[Row]:
    """Every revision's `id`, `incident` and `parents`."""
    return study.rows("SELECT id, incident, parents FROM incident_revisions")


def revised_rows(study: Study) -> list[Row]:
    """Each incident that has revisions, with the `state` of the one in force."""
    return study.rows(
        "SELECT incidents.*, state FROM incidents JOIN incident_revisions AS revision "
        "ON revision.id = substr(heads, 1, instr(heads || ' ', ' ') - 1) WHERE uid IS NOT NULL"
    )


def conflicted(study: Study) -> list[int]:
    return study.column("SELECT id FROM incidents WHERE uid IS NOT NULL AND conflict")
