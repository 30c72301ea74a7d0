"""The tables of a round's sample: `plans`, `draws` and `visits`, and what it asks of `roster`."""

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


def head_counts(study: Study, columns: Sequence[str]) -> list[Row]:
    """For each combination of the roster's `columns`: its `workers`."""
    listed = ", ".join(columns)
    return study.rows(f"SELECT {listed}, count(*) AS workers FROM roster GROUP BY {listed}")


def on_roster(study: Study, people: Iterable[str]) -> list[Row]:
    found = (study.row("SELECT * FROM roster WHERE person = ?", (each,)) for each in people)
    return [row for row in found if row]


def respondents_as_listed(study: Study, round_name: str) -> list[Row]:
    """The rows of those who have an interview: the roster's, then those of the round's draw."""
    sql = "SELECT * FROM {} person IN (SELECT person FROM revisions)"
    return study.rows(sql.format("roster WHERE")) + study.rows(
        sql.format("draws WHERE round = ? AND"), (round_name,)
    )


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
