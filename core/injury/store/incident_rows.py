"""The register's rows, and the keys by which an import finds them again."""

from collections.abc import Iterable, Iterator, Sequence

from core.injury.register.incidents import STORED, Incident
from core.study.connection import Row, insert_rows
from core.study.study import Study

_PAGE = 5_000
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
    used = [name for name in STORED if any(row.get(name) is not None for _, row in incidents)]
    with study.transaction() as connection:
        insert_rows(
            connection,
            f"INSERT INTO incidents ({', '.join(['id', *used])}) VALUES {{}} "
            f"ON CONFLICT (id) DO UPDATE SET {', '.join(f'{n} = excluded.{n}' for n in STORED)}",
            [(number, *map(incident.get, used)) for number, incident in incidents],
        )


def read_keys(study: Study) -> list[Row]:
    return study.rows("SELECT incident, story AS digest, mine, minute FROM tellings")


def write_keys(study: Study, keys: Iterable[tuple[int, tuple[bytes, str, int]]]) -> None:
    """Remember each incident's number under an `IncidentKey`."""
    with study.transaction() as connection:
        insert_rows(
            connection,
            "INSERT OR IGNORE INTO tellings VALUES {}",
            [(number, *key) for number, key in keys],
        )
