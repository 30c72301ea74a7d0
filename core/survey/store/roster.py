"""The table `roster`."""

import json
from collections.abc import Iterable, Sequence

from core.study.connection import Row, insert_rows
from core.study.study import Study, Topic


def select(study: Study, columns: Sequence[str]) -> list[Row]:
    return study.rows(f"SELECT {', '.join(columns)} FROM roster")


def select_people(study: Study, columns: Sequence[str], people: list[str]) -> list[list[str]]:
    """As one JSON text, which is read in half the time of its rows."""
    sql = f"SELECT json_group_array(json_array({', '.join(columns)})) FROM roster "
    sql += "WHERE +person IN (SELECT value FROM json_each(?))"
    filled = study.value("SELECT 1 FROM roster LIMIT 1")
    return list(json.loads(study.value(sql, (json.dumps(people),)))) if filled else []


def find(study: Study, columns: Sequence[str], person: str) -> Row | None:
    return study.row(f"SELECT {', '.join(columns)} FROM roster WHERE person = ?", (person,))


def people(study: Study) -> set[str]:
    return set(study.column("SELECT person FROM roster"))


def put(study: Study, columns: Sequence[str], workers: Iterable[Sequence[str]]) -> None:
    """Add each worker, or replace the row of that person."""
    sql = f"INSERT OR REPLACE INTO roster ({', '.join(columns)}) VALUES {{}}"
    with study.transaction(Topic.FIELDWORK) as connection:
        insert_rows(connection, sql, list(workers))


def remove(study: Study, people: Iterable[str]) -> None:
    with study.transaction(Topic.FIELDWORK) as connection:
        connection.executemany("DELETE FROM roster WHERE person = ?", zip(people))


def respondents_names(study: Study) -> dict[str, str]:
    """By employee number as their interviews have it, for those who agreed to be known."""
    sql = "SELECT respondent_id, name FROM revisions JOIN roster USING (person)"
    return {row["respondent_id"]: row["name"] for row in study.rows(sql) if row["respondent_id"]}
