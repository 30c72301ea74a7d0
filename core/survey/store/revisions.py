"""The tables of finished interviews: `interviews`, `revisions` and `reviews`."""

import json
from collections.abc import Iterable, Mapping, Sequence

from core.study.connection import Row
from core.study.erasure import doubtful_interviews
from core.study.study import Study, Topic
from core.survey.store.samples import note_posts

REVISION_COLUMNS = ("id", "parents", "author", "reason", "saved_at")
INTERVIEW_COLUMNS = (
    "form", "round", "consent", "person", "respondent_id", "interviewer", "mine", "date", "source",
    "station", "seconds", "practice", "private", "answers",
)  # fmt: skip
_COPIED = "copied_revisions"
_COLUMNS = (*REVISION_COLUMNS, "interview", *INTERVIEW_COLUMNS)


def insert(study: Study, codes: Mapping[str, str], rows: Iterable[Mapping[str, object]]) -> int:
    """Add the revisions that are new, and return the last rowid before them.

    `codes` has the withdrawal code of each of their interviews.
    """
    with study.transaction(Topic.INTERVIEWS) as connection:
        last = int(study.value("SELECT coalesce(max(rowid), 0) FROM revisions"))
        connection.executemany("INSERT OR IGNORE INTO interviews VALUES (?, ?)", codes.items())
        connection.executemany(
            f"INSERT INTO revisions ({', '.join(_COLUMNS)}) VALUES (:{', :'.join(_COLUMNS)}) "
            "ON CONFLICT (id) DO NOTHING",
            rows,
        )
        note_posts(study, last)
    return last


def count_after(study: Study, rowid: int) -> int:
    return int(study.value("SELECT count(*) FROM revisions WHERE rowid > ?", (rowid,)))


def select(study: Study, ids: Sequence[str] | None) -> list[Row]:
    if ids is None:
        return study.rows("SELECT * FROM revisions ORDER BY rowid")
    sql = "SELECT * FROM revisions WHERE id IN (SELECT value FROM json_each(?)) ORDER BY rowid"
    return study.rows(sql, (json.dumps(list(ids)),))


def summaries(study: Study) -> list[Row]:
    """Each revision's `id`, `interview`, `round`, `person` and `consent`, in order of entry.

    Without the interviews that a withdrawal has set aside.
    """
    return study.rows(
        "SELECT revisions.id, interview, round, person, consent FROM interviews "
        "CROSS JOIN revisions ON interview = interviews.id "
        "WHERE interview NOT IN (SELECT value FROM json_each(?)) ORDER BY interviews.rowid",
        (json.dumps(list(doubtful_interviews(study))),),
    )


def revisions_of(study: Study, interviews: Iterable[str]) -> list[str]:
    sql = "SELECT id FROM revisions WHERE interview IN (SELECT value FROM json_each(?))"
    return study.column(sql, (json.dumps(list(interviews)),))


def replaced(study: Study) -> set[str]:
    """The ids of all revisions that a later one names as its parent."""
    return set(" ".join(study.column("SELECT parents FROM revisions WHERE parents <> ''")).split())


def interview_ids(study: Study) -> set[str]:
    return set(study.column("SELECT id FROM interviews"))


def people(study: Study) -> set[str]:
    """The keyed hash of everyone whom a revision names."""
    return set(study.column("SELECT DISTINCT person FROM revisions WHERE person <> ''"))


def reviews(study: Study) -> dict[str, Row]:
    """The officer's `decision` and `reason`, by interview."""
    return {row["interview"]: row for row in study.rows("SELECT * FROM reviews")}


def excluded(study: Study) -> set[str]:
    return set(study.column("SELECT interview FROM reviews WHERE decision = 'excluded'"))


def review(study: Study, ids: Iterable[str], decision: str, reason: str, at: str) -> None:
    with study.transaction(Topic.INTERVIEWS) as connection:
        connection.executemany(
            "INSERT OR REPLACE INTO reviews VALUES (?, ?, ?, ?, ?)",
            ((each, decision, reason, study.operator, at) for each in ids),
        )


def mark_as_copied(study: Study) -> None:
    """Note, before a return is written and so in it too, how far the revisions go."""
    study.set_setting(_COPIED, study.value("SELECT coalesce(max(rowid), 0) FROM revisions"))


def has_left_laptop(study: Study, interview: str) -> bool:
    """Whether it has been in a return, which the officer can open."""
    sql = "SELECT 1 FROM revisions WHERE interview = ? AND (rowid <= ? OR id IN sent)"
    return bool(study.value(sql, (interview, study.setting(_COPIED, 0))))


def export_batches(study: Study) -> list[list[str]]:
    """The interviews of each batch, earliest first."""
    stored = study.column("SELECT interviews FROM export_batches ORDER BY rowid")
    return list(map(json.loads, stored))


def add_export_batch(study: Study, interviews: list[str]) -> None:
    with study.transaction() as connection:
        connection.execute(
            "INSERT INTO export_batches VALUES (hex(randomblob(8)), ?)", (json.dumps(interviews),)
        )
