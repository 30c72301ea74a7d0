"""Counting a mine's own incidents, their stored alerts, and the hours worked."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from core.injury.register.fields import AMPUTATION
from core.study.connection import Row
from core.study.study import Study, Topic

SEPARATOR = "\x1f"

_FROM_MSHA = f"""(event IS NULL AND iif(mine IS NULL,
    coalesce(document_no, '') GLOB '{"[0-9]" * 12}', mine GLOB '{"[0-9]" * 7}'
    AND mine COLLATE NOCASE NOT IN (SELECT mine FROM hours)))"""
"""A row that was imported to teach the model. Entering an MSHA mine's hours makes it one's own."""

_EVENT = "coalesce(event, date || ' ' || mine || ' ' || accident_time, '#' || id)"
_DAYS_UNCOUNTED = "julianday(date('now', 'localtime')) - julianday(date) - 1 - ifnull(days_lost, 0)"
_JOINED = "incidents LEFT JOIN incident_alerts ON incident = id"
_GROUPS = {
    "month": "substr(date, 1, 7)",
    "year": "substr(date, 1, 4)",
    "mine": "mine",
    "cause": "coalesce('classification ' || classification, 'cause_found ' || cause_found, "
    "iif(instr(suggested, 'accident_type'), NULL, 'accident_type ' || accident_type))",
    "place": "subunit",
    "trade": "occupation",
    "shift": "shift",
    "class": "outcome",
    "days_lost": "days_lost",
    "body_part": "body_part",
    "accident_type": "accident_type",
    "mine_month": f"coalesce(mine, '') || '{SEPARATOR}' || coalesce(substr(date, 1, 7), '')",
}


class Scope(NamedTuple):
    """Which incidents count. Months are written 2026-04, and None sets no limit."""

    first: str | None = None
    last: str | None = None
    mine: str | None = None
    trade: str | None = None
    reference: bool = False
    """MSHA's reference rows, in place of the study's own."""

    def where(self) -> str:
        tests = {
            "deleted = 0": True,
            "date >= :first": self.first,
            "date < :last || '-99'": self.last,
            "mine = :mine COLLATE NOCASE": self.mine,
            "occupation = :trade COLLATE NOCASE": self.trade,
            f"{_FROM_MSHA} = :reference": not self.mine,
        }
        return " AND ".join(test for test, wanted in tests.items() if wanted)


def count_by(study: Study, by: str, scope: Scope) -> list[Row]:
    """For each `key` of the grouping, the rows that ended alike, counted together."""
    return study.rows(
        f"""SELECT {_GROUPS[by]} AS key, outcome, stage, sign(days_lost) AS days_lost,
            coalesce(injured_name, body_part, nature) IS NOT NULL AS hurt, alert, level,
            returned IS NULL AS not_back, count(*) AS rows, total(days_lost) AS days,
            total(iif(stage = 1 AND event IS NOT NULL, max(0, {_DAYS_UNCOUNTED}), 0)) AS running,
            group_concat(id) AS numbers, group_concat({_EVENT}, '{SEPARATOR}') AS events
        FROM {_JOINED} WHERE {scope.where()} GROUP BY 1, 2, 3, 4, 5, 6, 7, 8""",
        scope._asdict(),
    )


def numbers_in(study: Study, scope: Scope) -> list[int]:
    sql = f"SELECT json_group_array(id) FROM incidents WHERE {scope.where()}"
    return list(json.loads(study.value(sql, scope._asdict())))


def count(study: Study, scope: Scope, blank: str = "NULL") -> int:
    """With `blank`, only the rows that have nothing in that column."""
    sql = f"SELECT count(*) FROM incidents WHERE {scope.where()} AND {blank} IS NULL"
    return int(study.value(sql, scope._asdict()))


def named_twice(study: Study, scope: Scope) -> list[str]:
    """The numbers, as "3, 7", of rows that name one person on one day, one of them logged."""
    return study.column(
        f"SELECT group_concat(id, ', ') FROM incidents WHERE {scope.where()} AND date IS NOT NULL "
        "AND injured_name IS NOT NULL GROUP BY date, lower(injured_name) "
        "HAVING count(*) > 1 AND count(event) > 0",
        scope._asdict(),
    )


def has_any(study: Study, scope: Scope) -> bool:
    sql = f"SELECT 1 FROM incidents WHERE {scope.where()} LIMIT 1"
    return bool(study.value(sql, scope._asdict()))


def first_date(study: Study, scope: Scope) -> str | None:
    sql = f"SELECT date FROM incidents WHERE {scope.where()} AND date > '' ORDER BY date LIMIT 1"
    return study.value(sql, scope._asdict())


def unfinished(study: Study) -> list[Row]:
    """The study's own cases that have not closed, oldest first."""
    return study.rows(
        "SELECT id, date, mine, stage, outcome, returned FROM incidents "
        f"WHERE stage < 2 AND {Scope().where()} ORDER BY date, id",
        Scope()._asdict(),
    )


def event_of(study: Study, number: int) -> str:
    return str(study.value(f"SELECT {_EVENT} FROM incidents WHERE id = ?", (number,)))


def hurt_together(study: Study, number: int) -> list[int]:
    """The other rows of its accident. Between rows from files, the time alone is no proof."""
    return study.column(
        f"""SELECT id FROM incidents, (SELECT date AS day, narrative AS story, event AS logged
            FROM incidents WHERE id = :id)
        WHERE deleted = 0 AND id <> :id AND date IS day AND {_EVENT} = :event
            AND (narrative = story OR coalesce(event, logged) IS NOT NULL)""",
        {"id": number, "event": event_of(study, number)},
    )


def read_narratives(study: Study, numbers: Iterable[int]) -> list[Row]:
    return study.rows(
        "SELECT id, narrative, nature = ? AND NOT instr(ifnull(suggested, ''), 'nature') "
        "AS amputated FROM incidents WHERE id IN (SELECT value FROM json_each(?))",
        (AMPUTATION, json.dumps(list(numbers))),
    )


def settled(study: Study, most: int) -> list[Row]:
    """Incidents with an outcome: the study's own before MSHA's, and the latest first."""
    return study.rows(
        f"""SELECT id, date, narrative, outcome, days_lost, stage FROM incidents WHERE id IN (
            SELECT id FROM incidents WHERE deleted = 0 AND outcome > ''
            ORDER BY {_FROM_MSHA}, date DESC LIMIT ?) ORDER BY date DESC""",
        (most,),
    )


def unread(study: Study, scope: Scope) -> list[int]:
    """The incidents that have no stored alert, newest first."""
    sql = f"SELECT id FROM {_JOINED} WHERE level IS NULL AND {scope.where()} ORDER BY date DESC"
    return study.column(sql, scope._asdict())


def put_alerts(study: Study, alerts: Iterable[tuple[str, str, int, str]]) -> None:
    """Each is a level, a hazard, and the id and narrative that it was read from."""
    with study.transaction() as connection:
        connection.executemany(
            "INSERT OR REPLACE INTO incident_alerts "
            "SELECT id, ?, ? FROM incidents WHERE id = ? AND narrative = ?",
            alerts,
        )


def raised_alerts(study: Study) -> list[Row]:
    return study.rows("SELECT incident, level, hazard FROM incident_alerts WHERE level <> ''")


def read_alert(study: Study, number: int) -> Row | None:
    return study.row("SELECT level, hazard FROM incident_alerts WHERE incident = ?", (number,))


def outcomes_in_use(study: Study) -> list[str]:
    return study.column("SELECT DISTINCT outcome FROM incidents WHERE deleted = 0 AND outcome > ''")


def first_of_accidents(study: Study) -> list[Row]:
    """The `id` of each logged row that shares its accident, and that accident's `first` row."""
    return study.rows(
        f"""SELECT id, first FROM (
            SELECT id, min(id) OVER accident AS first, count(*) OVER accident AS people
            FROM incidents WHERE deleted = 0 AND date IN (SELECT date FROM incidents
                WHERE uid IS NOT NULL AND event <> uid)
            WINDOW accident AS (PARTITION BY {_EVENT})) WHERE people > 1"""
    )


def logged_rows(study: Study) -> list[Row]:
    """The incidents that were entered or changed by hand, each with its stored alert."""
    return study.rows(
        f"SELECT id, {_EVENT} AS key, event, date, mine, narrative, injured_name, outcome, alert, "
        f"level, hazard, deleted FROM {_JOINED} WHERE uid IS NOT NULL ORDER BY +id"
    )


def read_hours(study: Study) -> list[Row]:
    return study.rows("SELECT mine, month, hours, workers FROM hours ORDER BY month, mine")


def put_hours(study: Study, rows: Iterable[tuple[str, str, float, float | None]]) -> None:
    with study.transaction(Topic.INCIDENTS) as connection:
        connection.executemany(
            "INSERT INTO hours VALUES (?, ?, ?, ?) ON CONFLICT "
            "DO UPDATE SET hours = excluded.hours, workers = excluded.workers",
            rows,
        )


def remove_hours(study: Study, mine: str, month: str) -> None:
    with study.transaction(Topic.INCIDENTS) as connection:
        connection.execute("DELETE FROM hours WHERE mine = ? AND month = ?", (mine, month))


def forget_alerts(study: Study) -> None:
    with study.transaction(Topic.ALERTS) as connection:
        connection.execute("DELETE FROM incident_alerts")
