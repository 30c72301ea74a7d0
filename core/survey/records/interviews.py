"""Interviews and their revisions: the records, and how they are stored and read back."""

from __future__ import annotations

import json
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto

from core.i18n import Message
from core.study.backups import enforce_withdrawals
from core.study.connection import Row
from core.study.erasure import withdrawn_people
from core.study.study import Study, now
from core.survey.form.answers import Answers
from core.survey.form.questionnaire import LABEL, RISK_TYPE, STRATUM
from core.survey.records.identity import withdrawal_code
from core.survey.store import revisions as store


class Consent(StrEnum):
    GROUP = auto()
    INDIVIDUAL = auto()


CONSENT_NAMES = {
    Consent.GROUP: Message("Group statistics only"),
    Consent.INDIVIDUAL: Message("Also individual advice"),
}
IDENTIFYING = ["respondent_id", "interviewer", "date", "station"]
"""Beside exact age and experience, what "group statistics only" keeps out of sight."""
TRAITS = {
    STRATUM: STRATUM,
    "mine": "mine",
    "age": "age_band",
    "experience": "experience_band",
    "gender": "gender",
}
"""What a colleague could recognise someone by, and its column. The last are blanked first."""
STANDARD_QUESTIONS = (*TRAITS, LABEL, RISK_TYPE)
"""By name. Beside these and the factors, a form's questions are the study's own."""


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
    withdrawn = withdrawn_people(study)
    new = [new_revision(study, each) for each in interviews if each.person not in withdrawn]
    return add_revisions(study, new)


def add_revisions(study: Study, revisions: Sequence[Revision]) -> int:
    """Store the revisions that are new and not withdrawn, and return how many that was.

    Every revision comes in this way, so no import, merge or correction escapes a withdrawal.
    """
    codes = {each.interview.id: withdrawal_code(study, each.interview.id) for each in revisions}
    with study.transaction():
        last_before = store.insert(study, codes, map(_to_row, revisions))
        enforce_withdrawals(study)
        return store.count_after(study, last_before)


def read_revisions(study: Study, ids: Sequence[str] | None = None) -> list[Revision]:
    """The revisions with these ids that still exist, or all of them, in the order of storing."""
    rows = store.select(study, ids)
    revisions: list[Revision] = []
    # Parsing many at a time shares the keys' strings; parsing all at once would stall the window.
    for start in range(0, len(rows), 1000):
        batch = rows[start : start + 1000]
        answers = json.loads(f"[{','.join(row['answers'] for row in batch)}]")
        revisions.extend(map(_from_row, batch, answers))
    return revisions


def _to_row(revision: Revision) -> dict[str, object]:
    interview = revision.interview
    return {
        **{name: getattr(revision, name) for name in store.REVISION_COLUMNS},
        **{name: getattr(interview, name) for name in store.INTERVIEW_COLUMNS},
        "parents": " ".join(revision.parents),
        "interview": interview.id,
        "respondent_id": interview.respondent_id if interview.consent == Consent.INDIVIDUAL else "",
        "answers": json.dumps(interview.answers, separators=(",", ":"), allow_nan=False),
    }


def _from_row(row: Row, answers: Answers) -> Revision:
    cells = dict(zip(row.keys(), row, strict=True))
    own = {name: cells.pop(name) for name in store.REVISION_COLUMNS}
    cells.update(
        id=cells.pop("interview"),
        consent=Consent(cells["consent"]),
        source=Source(cells["source"]),
        practice=bool(cells["practice"]),
        private=bool(cells["private"]),
        answers=answers,
    )
    own["parents"] = tuple(own["parents"].split())
    return Revision(**own, interview=Interview(**cells))
