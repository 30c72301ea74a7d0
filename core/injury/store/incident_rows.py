"""The register's rows, and the keys by which an import finds them again."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import repeat

from core.injury.register.incidents import STORED, Incident
from core.study.connection import Row, insert_rows
from core.study.study import Study

_PAGE = 5_000
_IN = "IN (SELECT value FROM json_each(?))"
_SELECT = f"SELECT id, {', '.join(STORED)} FROM incidents"


def count_incidents(study: Study) -> int:
    return int(study.value("SELECT count(*) FROM incidents WHERE deleted = 0"))


def pages(study: Study, with_deleted: bool = True) -> Iterator[list[Row]]:
    """Every incident's `id` and `STORED`, a page at a time so that other threads get a turn."""
    last = 0
    sql = f"{_SELECT} NOT INDEXED WHERE id > ? AND deleted <= ? ORDER BY id LIMIT {_PAGE}"
    while page := study.rows(sql, (last, with_deleted)):
        yield page
        last = page[-1]["id"]


def count_own_classes(study: Study) -> list[Row]:
    """The number of `cases` of each `outcome` and `own_class`."""
    return study.rows(
        "SELECT outcome, own_class, count(*) AS cases FROM incidents "
        "WHERE deleted = 0 AND outcome > '' GROUP BY outcome, own_class"
    )


def distinct_outcomes(study: Study) -> list[str]:
    return study.column("SELECT DISTINCT outcome FROM incidents WHERE deleted = 0 AND outcome > ''")


def latest_incidents(study: Study, count: int) -> list[Row]:
    return study.rows(f"{_SELECT} ORDER BY id DESC LIMIT ?", (count,))


def deleted_incidents(study: Study) -> list[Row]:
    return study.rows(f"{_SELECT} WHERE deleted = 1")


def read_incident(study: Study, number: int) -> Incident | None:
    row = study.row("SELECT * FROM incidents WHERE id = ?", (number,))
    return dict(row) if row else None


def next_id(study: Study) -> int:
    return int(study.value("SELECT seq FROM sqlite_sequence WHERE name = 'incidents'") or 0) + 1


def write_incidents(study: Study, incidents: Sequence[tuple[int, Incident]]) -> None:
    """Add each incident under its id, or replace the one that has it."""
    # Most files lack many columns, whose nulls need no binding.
    rows = [incident for _, incident in incidents]
    columns = {name: list(map(dict.get, rows, repeat(name))) for name in STORED}
    used = {name: cells for name, cells in columns.items() if cells != [None] * len(cells)}
    values = list(zip((number for number, _ in incidents), *used.values(), strict=True))
    # OR FAIL spares each statement a journal of its own. The transaction rolls back as a whole.
    sql = f"INSERT OR FAIL INTO incidents ({', '.join(['id', *used])}) VALUES {{}} "
    sql += f"ON CONFLICT (id) DO UPDATE SET {', '.join(f'{n} = excluded.{n}' for n in STORED)}"
    with study.transaction() as connection:
        insert_rows(connection, sql, values)


def incidents_with(study: Study, column: str, values: Collection[object]) -> dict[int, Incident]:
    """By id, the `STORED` and `uid` of the incidents that have one of these values."""
    sql = f"SELECT json_group_array(id) FROM incidents WHERE {column} {_IN}"
    numbers = json.loads(study.value(sql, (json.dumps(list(values)),))) if values else []
    names = (*STORED, "uid")
    found: dict[int, Incident] = {}
    for start in range(0, len(numbers), _PAGE):
        page = study.rows(
            f"SELECT {', '.join(names)}, id FROM incidents WHERE id {_IN}",
            (json.dumps(numbers[start : start + _PAGE]),),
        )
        found |= {row["id"]: dict(zip(names, row, strict=False)) for row in page}
    return found


def report_numbers(study: Study) -> list[str]:
    return study.column("SELECT DISTINCT document_no FROM incidents WHERE document_no > ''")


def read_keys(study: Study, digests: Collection[bytes]) -> list[Row]:
    """The `incident`, `digest`, `mine` and `minute` of the keys that have one of these digests."""
    sql = f"SELECT incident, story AS digest, mine, minute FROM tellings WHERE hex(story) {_IN}"
    return (
        study.rows(sql, (json.dumps([each.hex().upper() for each in digests]),)) if digests else []
    )


def digests_of(study: Study, number: int) -> list[bytes]:
    return study.column("SELECT story FROM tellings WHERE incident = ?", (number,))


def write_keys(study: Study, keys: Iterable[tuple[int, tuple[bytes, str, int]]]) -> None:
    """Remember each incident's number under an `IncidentKey`."""
    with study.transaction() as connection:
        insert_rows(
            connection,
            "INSERT OR IGNORE INTO tellings VALUES {}",
            [(number, *key) for number, key in keys],
        )
