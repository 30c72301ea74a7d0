"""The table `mines`, and the column `mine` of every table that has one."""

from collections.abc import Iterable

from core.study.imports import follow_mine
from core.study.study import Study, Topic

_TOPICS = {
    "roster": (Topic.FIELDWORK,),
    "revisions": (Topic.INTERVIEWS,),
    "incidents": (Topic.INCIDENTS,),
    "hours": (Topic.INCIDENTS,),
    "draws": (Topic.FIELDWORK,),
}
"""The tables whose mines are on the list, in the order in which their spelling is trusted."""

_SUMMED = {"hours": ("hours", "workers")}
"""Figures that add up when two mines become one."""


def spellings(study: Study) -> dict[str, str]:
    return {row["spelling"]: row["name"] for row in study.rows("SELECT * FROM mines")}


def set_spellings(study: Study, names: Iterable[tuple[str, str]]) -> None:
    with study.transaction(Topic.FIELDWORK, Topic.INTERVIEWS, Topic.INCIDENTS) as connection:
        connection.executemany("INSERT OR REPLACE INTO mines VALUES (?, ?)", names)


def forget(study: Study, name: str) -> None:
    with study.transaction(Topic.FIELDWORK, Topic.INTERVIEWS, Topic.INCIDENTS) as connection:
        connection.execute("DELETE FROM mines WHERE name = ?", (name,))


def tables(study: Study) -> list[str]:
    return study.column(
        "SELECT s.name FROM sqlite_schema s, pragma_table_info(s.name) c "
        "WHERE s.type = 'table' AND c.name = 'mine'"
    )


def uses(study: Study) -> dict[str, dict[str, int]]:
    """By table: how many records name each mine."""
    present = tables(study)
    return {t: study.cached_for(count_in, t, *_TOPICS[t]) for t in _TOPICS if t in present}


def count_in(study: Study, table: str) -> dict[str, int]:
    counted = "DISTINCT interview" if table == "revisions" else "*"
    sql = f"SELECT mine, count({counted}) AS uses FROM {table} WHERE mine <> ''"
    sql += " GROUP BY mine COLLATE BINARY ORDER BY uses DESC"
    return {row["mine"]: row["uses"] for row in study.rows(sql)}


def respell(study: Study, table: str, old: str, new: str) -> None:
    """Rows that then clash are added up if they hold figures, and otherwise were duplicates."""
    names = {"old": old, "new": new}
    with study.transaction(*Topic) as connection:
        if columns := _SUMMED.get(table):
            sums = (f"{c} = coalesce({table}.{c} + o.{c}, {table}.{c}, o.{c})" for c in columns)
            connection.execute(
                f"UPDATE {table} SET {', '.join(sums)} FROM {table} o "
                f"WHERE {table}.mine = :new AND o.mine = :old COLLATE BINARY "
                f"AND o.month = {table}.month AND o.rowid <> {table}.rowid",
                names,
            )
        connection.execute(
            f"UPDATE OR IGNORE {table} SET mine = :new WHERE mine = :old COLLATE BINARY", names
        )
        connection.execute(f"DELETE FROM {table} WHERE mine = :old COLLATE BINARY", names)
        follow_mine(study, table, old, new)


def respell_drafts(study: Study, old: str, new: str) -> None:
    with study.transaction(Topic.DRAFTS) as connection:
        connection.execute(
            "UPDATE drafts SET state = json_set(state, '$.mine', ?2) "
            "WHERE iif(json_valid(state), state ->> 'mine', NULL) = ?1",
            (old, new),
        )


def planned_rounds(study: Study) -> list[str]:
    return study.column("SELECT round FROM plans")


def set_plan(study: Study, round_name: str, definition: str) -> None:
    with study.transaction(Topic.FIELDWORK) as connection:
        connection.execute(
            "UPDATE plans SET definition = ? WHERE round = ?", (definition, round_name)
        )
