"""A round's sample: `plans`, `draws`, `posts`, `visits`, and what it asks of `roster`."""

import uuid
from collections.abc import Iterable, Mapping, Sequence

from core.study.connection import Row
from core.study.study import Study, Topic


def plan(study: Study, round_name: str) -> str | None:
    """Its definition, in JSON."""
    row = study.row("SELECT definition FROM plans WHERE round = ?", (round_name,))
    return row and str(row["definition"])


def draws(study: Study, round_name: str, columns: Sequence[str]) -> list[Row]:
    sql = f"SELECT {', '.join(columns)} FROM draws WHERE round = ? ORDER BY place"
    return study.rows(sql, (round_name,))


def replace_plan(
    study: Study,
    round_name: str,
    definition: str,
    columns: Sequence[str],
    drawn: Iterable[Sequence[object]],
) -> None:
    with study.transaction(Topic.FIELDWORK) as connection:
        connection.execute("INSERT OR REPLACE INTO plans VALUES (?, ?)", (round_name, definition))
        connection.execute("DELETE FROM draws WHERE round = ?", (round_name,))
        connection.executemany(
            f"INSERT INTO draws (round, place, {', '.join(columns)}) "
            f"VALUES (?, ?{', ?' * len(columns)})",
            ((round_name, place, *draw) for place, draw in enumerate(drawn)),
        )
        connection.execute("DELETE FROM posts WHERE round = ?", (round_name,))
        note_posts(study)


def head_counts(study: Study, columns: Sequence[str]) -> list[Row]:
    """For each combination of the roster's `columns`: its `workers`."""
    listed = ", ".join(columns)
    return study.rows(f"SELECT {listed}, count(*) AS workers FROM roster GROUP BY {listed}")


def on_roster(study: Study, people: Iterable[str]) -> list[Row]:
    found = (study.row("SELECT * FROM roster WHERE person = ?", (each,)) for each in people)
    return [row for row in found if row]


def note_posts(study: Study, after: int = 0) -> None:
    """Note the roster's posts of drawn rounds' respondents, for the revisions past that rowid."""
    with study.transaction() as connection:
        connection.execute(
            "INSERT OR IGNORE INTO posts "
            "SELECT round, person, designation, roster.mine, shift, section, trade "
            "FROM revisions CROSS JOIN roster USING (person) WHERE revisions.rowid > ? "
            "AND EXISTS (SELECT 1 FROM draws WHERE draws.round = revisions.round)",
            (after,),
        )


def respondents_as_listed(study: Study, round_name: str, *, or_roster: bool = False) -> list[Row]:
    """The posts of those who have an interview: as they were noted, then as they were drawn.

    A round without a draw has none but, with `or_roster`, those of the roster as it stands.
    """
    sql = "SELECT * FROM {} person IN (SELECT person FROM revisions)"
    if study.value("SELECT 1 FROM draws WHERE round = ? LIMIT 1", (round_name,)):
        tables = (sql.format(f"{table} WHERE round = ? AND") for table in ("posts", "draws"))
        return [row for each in tables for row in study.rows(each, (round_name,))]
    return study.rows(sql.format("roster WHERE")) if or_roster else []


def visits(study: Study, round_name: str) -> list[Row]:
    return study.rows("SELECT * FROM visits WHERE round = ?", (round_name,))


def add_visit(study: Study, visit: Mapping[str, str]) -> None:
    """Store it as the next turn of its `person` in its `round`."""
    with study.transaction(Topic.VISITS) as connection:
        connection.execute(
            f"INSERT INTO visits (id, turn, {', '.join(visit)}) "
            f"SELECT :id, coalesce(max(turn), 0) + 1, :{', :'.join(visit)} "
            "FROM visits WHERE round = :round AND person = :person",
            {"id": uuid.uuid4().hex, **visit},
        )


def laptops_with_keys(study: Study) -> list[str]:
    return study.column("SELECT name FROM laptops ORDER BY rowid")
