"""The alerts of the register's incidents. Each narrative is read once, when first needed."""

from collections.abc import Sequence
from typing import NamedTuple

from core.i18n import Message
from core.injury.register.fields import ALERTS, format_value
from core.injury.register.incidents import Incident, alert_level
from core.injury.store import count_rows
from core.injury.store.count_rows import Scope
from core.progress import SILENT, Progress
from core.study.study import Study, Topic

_BATCH = 2_000


class AlertedIncident(NamedTuple):
    key: str
    """The same for everyone hurt in one accident, and in every copy of the study."""
    number: int
    date: str | None
    mine: str | None
    alert: str
    hazard: str


class ListedIncident(NamedTuple):
    """In words."""

    number: int
    date: str | None
    narrative: str
    outcome: str
    alert: str
    injured_name: str | None
    deleted: bool


def own_incidents(study: Study) -> list[ListedIncident]:
    """Those that were logged by hand, the latest first: a laptop's whole register."""
    read_alerts(study)
    return [
        ListedIncident(
            row["id"],
            row["date"],
            row["narrative"],
            Message("Deleted") if row["deleted"] else format_value("outcome", row["outcome"]),
            ALERTS.get(alert_level(row["outcome"], row["alert"], row["level"]), ""),
            row["injured_name"],
            bool(row["deleted"]),
        )
        for row in reversed(count_rows.logged_rows(study))
    ]


def read_alerts(study: Study, most: int | None = None, progress: Progress = SILENT) -> bool:
    """Read the study's own unread narratives, or the `most` latest. False if there were none."""
    if numbers := count_rows.unread(study, Scope())[:most]:
        store_alerts(study, numbers, progress)
    return bool(numbers)


def store_alerts(study: Study, numbers: Sequence[int], progress: Progress = SILENT) -> None:
    from core.injury.predict import alerts_of  # Imports NumPy.

    for start in range(0, len(numbers), _BATCH):
        progress.report(start / len(numbers), "Reading the narratives")
        rows = count_rows.read_narratives(study, numbers[start : start + _BATCH])
        alerts = alerts_of(study, [row["narrative"] for row in rows])
        count_rows.put_alerts(
            study,
            [
                (
                    "grave" if row["amputated"] else alert.level,
                    alert.hazard,
                    row["id"],
                    row["narrative"],
                )
                for alert, row in zip(alerts, rows, strict=True)
            ],
        )
    with study.transaction(Topic.ALERTS):
        pass  # Once, as it makes the register's table again.


def with_alert(study: Study, number: int) -> Incident:
    """Its whole row, with its `alert_level` as `alert`, and any `hazard` that was read."""
    from core.injury.register.entry import find_incident  # Slow to import, for the roster.

    if count_rows.read_alert(study, number) is None:
        store_alerts(study, [number])
    incident, read = find_incident(study, number), count_rows.read_alert(study, number)
    level = alert_level(incident["outcome"], incident["alert"], read and read["level"])
    return incident | {"alert": level, "hazard": read and read["hazard"]}


def alerted_incidents(study: Study) -> list[AlertedIncident]:
    """The grave and high-potential accidents that were logged here or on a laptop.

    Those from a file are history, and are listed only once the officer has set their alert.
    """
    rows = count_rows.logged_rows(study)
    if unread := [row["id"] for row in rows if row["event"] and row["level"] is None]:
        store_alerts(study, unread)
        rows = count_rows.logged_rows(study)
    found: dict[str, AlertedIncident] = {}
    for row in rows:
        level = alert_level(row["outcome"], row["alert"], row["level"])
        if level and not row["deleted"] and (row["event"] or row["alert"]):
            hazard = row["hazard"] or ""
            incident = AlertedIncident(
                row["key"], row["id"], row["date"], row["mine"], level, hazard
            )
            if row["key"] not in found or level < found[row["key"]].alert:  # Grave sorts first.
                found[row["key"]] = incident
    return list(found.values())
