"""The table `drafts`, and what is looked up before an interview begins."""

import json

from core.study.connection import Row
from core.study.study import Study, Topic


def select(study: Study) -> list[Row]:
    """Each draft's `id` and `state`, oldest first. The state is bytes, as it may be damaged."""
    return study.rows("SELECT id, CAST(state AS BLOB) AS state FROM drafts ORDER BY rowid")


def insert(study: Study, draft_id: str, person: str, state: str) -> None:
    with study.transaction(Topic.DRAFTS) as connection:
        connection.execute("INSERT INTO drafts VALUES (?, ?, ?)", (draft_id, person, state))


def update(study: Study, draft_id: str, person: str, state: str) -> bool:
    """False if the draft is gone."""
    with study.transaction(Topic.DRAFTS) as connection:
        sql = "UPDATE drafts SET person = ?, state = ? WHERE id = ?"
        return bool(connection.execute(sql, (person, state, draft_id)).rowcount)


def delete(study: Study, draft_id: str) -> None:
    with study.transaction(Topic.DRAFTS) as connection:
        connection.execute("DELETE FROM drafts WHERE id = ?", (draft_id,))


def revisions_of(study: Study, person: str, round_name: str) -> set[str]:
    """Without those of excluded interviews."""
    sql = (
        "SELECT id FROM revisions WHERE person = ? AND round = ? "
        "AND interview NOT IN (SELECT interview FROM reviews WHERE decision = 'excluded')"
    )
    return set(study.column(sql, (person, round_name)))


def names_of(study: Study, people: list[str]) -> dict[str, str]:
    """Those of these keyed hashes that any table has, each with its name where that is known."""
    listed = "person IN (SELECT value FROM json_each(?1))"
    found = study.rows(
        f"SELECT person, '' AS name FROM revisions WHERE {listed} "
        f"UNION SELECT person, '' FROM drafts WHERE {listed} "
        f"UNION SELECT person, name FROM draws WHERE {listed} "
        f"UNION SELECT person, name FROM roster WHERE {listed} ORDER BY name",
        (json.dumps(people),),
    )
    return {row["person"]: row["name"] for row in found}
