"""Interviews and their revisions: the records, and how they are stored and read back."""

from __future__ import annotations

import json
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

from core.study.backups import enforce_withdrawals
from core.study.study import Study, Topic, now
from core.survey.form.answers import Answers
from core.survey.records.identity import withdrawal_code


class Consent(StrEnum):
    GROUP = auto()
    INDIVIDUAL = auto()


CONSENT_NAMES = {
    Consent.GROUP: "Group statistics only",
    Consent.INDIVIDUAL: "Also individual advice",
}


class Source(StrEnum):
    SPOKEN = auto()
    PAPER = auto()
    IMPORT = auto()
    SIMULATED = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Interview:
    """One person's answers in one round."""

    id: str
    form: str
    round: str
    consent: Consent
    person: str = ""
    """`person_of` the employee number, which is all it takes to catch duplicates and withdraw."""
    respondent_id: str = ""
    """The employee number. It is stored only with consent to individual advice."""
    interviewer: str = ""
    mine: str = ""
    date: str = ""
    """YYYY-MM-DD, or empty."""
    source: Source = Source.SPOKEN
    station: str = ""
    """The laptop on which it was entered."""
    seconds: float | None = None
    """How long the questions took, where that is known."""
    practice: bool = False
    private: bool = False
    """The respondent keyed in how often they take risks, out of the interviewer's sight."""
    answers: Answers = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Revision:
    """An interview as it stood at one time. Revisions are added, never changed."""

    id: str
    parents: tuple[str, ...]
    author: str
    reason: str
    saved_at: str
    interview: Interview


def new_revision(
    study: Study, interview: Interview, parents: Iterable[str] = (), reason: str = ""
) -> Revision:
    return Revision(uuid.uuid4().hex, tuple(parents), study.operator, reason, now(), interview)


def add_interviews(study: Study, interviews: Iterable[Interview]) -> int:
    """Store new interviews, and return how many remain once the withdrawn are left out."""
    return add_revisions(study, [new_revision(study, interview) for interview in interviews])


def add_revisions(study: Study, revisions: Sequence[Revision]) -> int:
    """Store the revisions that are new and not withdrawn, and return how many that was.

    Every revision comes in this way, so no import, merge or correction escapes a withdrawal.
    """
    interview_ids = dict.fromkeys(revision.interview.id for revision in revisions)
    with study.transaction(Topic.INTERVIEWS) as connection:
        last_row = study.value("SELECT coalesce(max(rowid), 0) FROM revisions")
        connection.executemany(
            "INSERT OR IGNORE INTO interviews VALUES (?, ?)",
            ((each, withdrawal_code(study, each)) for each in interview_ids),
        )
        connection.executemany(
            f"INSERT INTO revisions VALUES ({', '.join('?' * 20)}) ON CONFLICT (id) DO NOTHING",
            map(_to_row, revisions),
        )
        enforce_withdrawals(study)
        return int(study.value("SELECT count(*) FROM revisions WHERE rowid > ?", (last_row,)))


def read_revisions(study: Study, ids: Sequence[str] | None = None) -> list[Revision]:
    """The revisions with these ids that still exist, or all of them, in the order of storing."""
    if ids is None:
        return _from_rows(study.rows("SELECT * FROM revisions ORDER BY rowid"))
    sql = "SELECT * FROM revisions WHERE id IN (SELECT value FROM json_each(?)) ORDER BY rowid"
    return _from_rows(study.rows(sql, (json.dumps(list(ids)),)))


def replaced_revisions(study: Study) -> set[str]:
    """The ids of all revisions that a later one names as its parent."""
    return set(" ".join(study.column("SELECT parents FROM revisions WHERE parents <> ''")).split())


def _to_row(revision: Revision) -> tuple[object, ...]:
    interview = revision.interview
    return (
        revision.id,
        " ".join(revision.parents),
        revision.author,
        revision.reason,
        revision.saved_at,
        interview.id,
        interview.form,
        interview.round,
        str(interview.consent),
        interview.person,
        interview.respondent_id if interview.consent == Consent.INDIVIDUAL else "",
        interview.interviewer,
        interview.mine,
        interview.date,
        str(interview.source),
        interview.station,
        interview.seconds,
        interview.practice,
        interview.private,
        json.dumps(interview.answers, separators=(",", ":"), allow_nan=False),
    )


def _from_rows(rows: list[tuple[Any, ...]]) -> list[Revision]:
    revisions: list[Revision] = []
    # Parsing many at a time shares the keys' strings; parsing all at once would stall the window.
    for start in range(0, len(rows), 1000):
        batch = rows[start : start + 1000]
        answers = json.loads(f"[{','.join(row[-1] for row in batch)}]")
        revisions.extend(map(_from_row, batch, answers))
    return revisions


def _from_row(row: tuple[Any, ...], answers: Answers) -> Revision:
    interview = Interview(
        id=row[5],
        form=row[6],
        round=row[7],
        consent=Consent(row[8]),
        person=row[9],
        respondent_id=row[10],
        interviewer=row[11],
        mine=row[12],
        date=row[13],
        source=Source(row[14]),
        station=row[15],
        seconds=row[16],
        practice=bool(row[17]),
        private=bool(row[18]),
        answers=answers,
    )
    return Revision(row[0], tuple(row[1].split()), row[2], row[3], row[4], interview)
