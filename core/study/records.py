"""Carrying people's work from one copy of a study to another, even out of a damaged file."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path

from sqlcipher3 import dbapi2 as sqlcipher

from core.study.connection import Connection, Row, connect
from core.study.erasure import PERMANENT_TABLES, erase_withdrawn
from core.study.errors import StudyError
from core.study.incident_revisions import apply_incident_revisions
from core.study.keys import Key
from core.study.study import Study

RECORDS = (
    "forms",
    "rounds",
    "interviews",
    "revisions",
    "reviews",
    "drafts",
    "visits",
    "posts",
    "messages",
    "incidents",
    "tellings",
    "incident_revisions",
    "hours",
    "actions",
    "laptops",
    "merges",
    "sent",
    "export_batches",
    *PERMANENT_TABLES,
)
"""The tables of which no restore drops a row, each after those that it refers to."""

_ACTION = "turn, kind, text, owner, due, mine, trade, state, closed, result, attended"
_CONFLICT = {
    "actions": f"""ON CONFLICT DO UPDATE SET ({_ACTION}) =
        (excluded.{_ACTION.replace(", ", ", excluded.")}) WHERE excluded.turn > turn""",
    "drafts": "ON CONFLICT DO UPDATE SET person = excluded.person, state = excluded.state",
    "openings": "ON CONFLICT DO UPDATE SET generation = max(generation, excluded.generation)",
}

_TIDY = (
    "DELETE FROM interviews WHERE id NOT IN (SELECT interview FROM revisions)",
    "DELETE FROM drafts WHERE id IN (SELECT id FROM interviews)",
    # A newer form or round would become the current one, so it comes only if something needs it.
    """DELETE FROM forms WHERE rowid > :forms AND id NOT IN (SELECT form FROM revisions)
        AND NOT EXISTS (SELECT 1 FROM drafts WHERE instr(state, forms.id))""",
    """DELETE FROM rounds WHERE rowid > :rounds
        AND name NOT IN (SELECT round FROM revisions UNION SELECT round FROM visits)
        AND NOT EXISTS (SELECT 1 FROM drafts WHERE instr(state, json_quote(rounds.name)))""",
)

_UNREADABLE_IN_A_ROW = 400
"""Rows after which the rest of a table is taken to be lost: several pages' worth."""

Reader = Callable[[str], Iterable[Row]]
"""Gives the rows of the table with that name."""


def reader_of(study: Study) -> Reader:
    return lambda table: study.rows(f"SELECT * FROM {table}")


def carry_over(
    read: Reader, target: Study, without: Mapping[str, Collection[object]] | None = None
) -> int:
    """Add the records that `target` lacks, and return how many interviews it gains.

    `without` has, by table, the keys of rows to leave behind. What refers to them stays too.
    """
    with target.transaction() as connection:
        held = set(target.column("SELECT id FROM interviews"))
        last = {
            t: target.value(f"SELECT coalesce(max(rowid), 0) FROM {t}") for t in ("forms", "rounds")
        }
        for table in (*RECORDS, "openings"):
            unwanted = (without or {}).get(table)
            rows = (row for row in read(table) if not unwanted or row[0] not in unwanted)
            _insert(connection, table, rows)
        logged = Counter(map(tuple, target.rows("SELECT * FROM log")))
        for entry in map(tuple, read("log")):
            logged[entry] -= 1
            if logged[entry] < 0:
                connection.execute("INSERT INTO log VALUES (?, ?, ?, ?)", entry)
        # The log cites numbers, so none may be used twice.
        numbers = [
            *map(tuple, read("sqlite_sequence")),
            *map(tuple, reader_of(target)("sqlite_sequence")),
        ]
        connection.execute("DELETE FROM sqlite_sequence")
        connection.executemany(
            "INSERT INTO sqlite_sequence VALUES (?, ?)", dict(sorted(numbers)).items()
        )
        for statement in _TIDY:
            connection.execute(statement, last)
        erase_withdrawn(target)
        apply_incident_revisions(target)
        return len(set(target.column("SELECT id FROM interviews")) - held)


def _insert(connection: Connection, table: str, rows: Iterable[Row]) -> None:
    sql = ""
    for row in rows:
        sql = sql or (
            f"INSERT INTO {table} ({', '.join(row.keys())}) VALUES ({', '.join('?' * len(row))}) "
            + _CONFLICT.get(table, "ON CONFLICT DO NOTHING")
        )
        with suppress(sqlcipher.IntegrityError):  # What it refers to was left behind, or lost.
            connection.execute(sql, row)


def salvager(path: Path, key: Key) -> Reader:
    """Reads whatever can still be read of a damaged file, from its tables and not its indexes."""

    def attempt(sql: str) -> tuple[list[Row], bool]:
        """The rows before the first damage, and whether that was all."""
        rows: list[Row] = []
        # SQLCipher trusts no page after a bad one, so each attempt has its own connection.
        with suppress(StudyError, sqlcipher.Error), closing(connect(path, key, lax=True)) as file:
            rows.extend(file.execute(sql))
            return rows, True
        return rows, False

    def read(table: str) -> Iterator[Row]:
        source = f"FROM {table} NOT INDEXED"
        rows, whole = attempt(f"SELECT * {source}")
        yield from rows
        if whole or table not in RECORDS or not attempt(f"SELECT rowid {source} LIMIT 0")[1]:
            return
        # Step over the damage row by row, for what lies beyond it. Rows may come twice.
        rowid, misses = 0, 0
        while misses < _UNREADABLE_IN_A_ROW:
            ids, whole = attempt(f"SELECT rowid {source} WHERE rowid > {rowid}")
            last = ids[-1][0] if ids else rowid + 1
            which = f"rowid BETWEEN {rowid + 1} AND {last}" if ids else f"rowid = {last}"
            yield from attempt(f"SELECT * {source} WHERE {which}")[0]
            if whole:
                return
            rowid, misses = last, 0 if ids else misses + 1

    return read
