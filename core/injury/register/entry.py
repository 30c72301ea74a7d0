"""Entering an incident by hand, correcting it, and adding its real outcome later."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from core.errors import MineRiskError
from core.injury.register.deduplication import Telling, write_tellings
from core.injury.register.fields import (
    COLUMNS,
    FIELDS,
    OUTCOMES,
    Severity,
    outcome_code,
    outcome_name,
    severity,
)
from core.injury.register.file_columns import MOST_DAYS, field_parser, outcome_wording
from core.injury.register.incidents import (
    ENDING,
    Incident,
    Stage,
    next_id,
    read_incident,
    stage_of,
    write_incidents,
)
from core.study.study import Study, Topic
from core.tables.parse.cells import BadValue, is_missing

_RECENT_INCIDENTS = 2_000


class IncidentError(MineRiskError):
    """What was entered cannot be saved."""


@dataclass(frozen=True)
class Ending:
    """What really came of an incident."""

    outcome: str | None = None
    days_lost: float | None = None
    days_restricted: float | None = None
    final: bool = True
    """False while the worker is still away or on restricted duty."""

    @classmethod
    def of(cls, incident: Incident) -> "Ending":
        days = incident["days_lost"], incident["days_restricted"]
        return cls(incident["outcome"], *days, final=incident["stage"] != Stage.OPEN)


def parse_fields(typed: Mapping[str, str]) -> dict[str, Any]:
    """The values of fields as a person types them. Blank ones are left out."""
    values = {}
    for name, text in typed.items():
        if name not in FIELDS:
            raise IncidentError(f"There is no field “{name}”. The fields are {', '.join(FIELDS)}.")
        try:
            if not is_missing(text.strip()):
                values[name] = field_parser(FIELDS[name])(text.strip())
        except BadValue as error:
            raise IncidentError(f"{FIELDS[name].label}: “{text}” {error}.") from None
    return {name: value for name, value in values.items() if value is not None}


def format_field(name: str, value: Any) -> str:
    """A field's value as `parse_fields` reads it back."""
    field = FIELDS[name]
    if value is None:
        return ""
    if field.kind == "time":
        return "{:02d}:{:02d}".format(*divmod(int(value), 60))
    return f"{value:g}" if field.kind == "years" else field.describe(value)


def entry_choices(study: Study) -> dict[str, list[str]]:
    """For the outcome and each coded field: the wordings in recent use, then MSHA's codes."""
    known = {"outcome": OUTCOMES} | {n: f.labels for n, f in FIELDS.items() if f.kind == "code"}
    recent = study.rows(
        f"SELECT {', '.join(known)} FROM incidents ORDER BY id DESC LIMIT {_RECENT_INCIDENTS}"
    )
    return {
        name: [*sorted({row[place] for row in recent} - {None, *codes}), *codes]
        for place, (name, codes) in enumerate(known.items())
    }


def add_incident(
    study: Study,
    narrative: str,
    day: date | None,
    fields: Mapping[str, Any],
    ending: Ending = Ending(),
) -> int:
    """Save a new incident and return its number in the register."""
    incident = dict.fromkeys(COLUMNS) | _details(narrative, day, fields) | _ending(ending)
    with study.transaction():
        number = next_id(study)
        _save(study, number, incident, "Entered an incident")
    return number


def revise_incident(
    study: Study,
    number: int,
    narrative: str,
    day: date | None,
    fields: Mapping[str, Any],
    ending: Ending,
) -> None:
    """Replace what the register says of an incident."""
    with study.transaction():
        incident = find_incident(study, number)
        if ending != Ending.of(incident):
            incident |= _ending(ending)
        _save(study, number, incident | _details(narrative, day, fields), "Corrected an incident")


def record_outcome(study: Study, number: int, ending: Ending) -> None:
    with study.transaction():
        incident = find_incident(study, number) | _ending(ending)
        _save(study, number, incident, "Recorded an outcome")


def delete_incident(study: Study, number: int) -> None:
    with study.transaction(Topic.INCIDENTS) as connection:
        find_incident(study, number)
        connection.execute("DELETE FROM incidents WHERE id = ?", (number,))
        study.log("Deleted an incident", f"Number {number}")


def find_incident(study: Study, number: int) -> Incident:
    if (incident := read_incident(study, number)) is None:
        raise IncidentError(f"The register has no incident number {number}.")
    return incident


def _save(study: Study, number: int, incident: Incident, action: str) -> None:
    with study.transaction(Topic.INCIDENTS) as connection:
        write_incidents(connection, [(number, incident)])
        write_tellings(connection, [(number, Telling.of(incident))])
        study.log(action, f"Number {number}")


def _details(narrative: str, day: date | None, fields: Mapping[str, Any]) -> Incident:
    if not narrative.strip():
        raise IncidentError("Say what happened: an incident needs a narrative.")
    known = {name: fields.get(name) for name in FIELDS}
    return {"narrative": narrative.strip(), "date": day and day.isoformat(), **known}


def _ending(ending: Ending) -> Incident:
    outcome = _outcome(ending.outcome or "")
    days = (ending.days_lost, ending.days_restricted)
    if any(count is not None and not 0 <= count <= MOST_DAYS for count in days):
        raise IncidentError(f"Days must be between 0 and {MOST_DAYS:,}.")
    if outcome is None and any(days):
        raise IncidentError("Choose the outcome that these days belong to.")
    if outcome in ("05", "06") and ending.days_lost:
        raise IncidentError(
            f"“{outcome_name(outcome)}” means that no days were lost. "
            "Choose an outcome with days away, or clear the days."
        )
    values = dict(zip(ENDING, (Stage.AWAITING, outcome, *days), strict=True))
    awaits_days = (
        outcome is not None and severity(outcome) == Severity.TIME_LOST and days[0] is None
    )
    stage = stage_of(values, closed=ending.final and not awaits_days)
    return values | {"stage": Stage.CLOSED_BY_HAND if stage == Stage.CLOSED else stage}


def _outcome(typed: str) -> str | None:
    try:
        wording = outcome_wording(typed.strip())
    except BadValue:
        raise IncidentError(
            f"“{typed}” is not an outcome. Give its name, or MSHA's two-digit code, 00 to 10."
        ) from None
    return outcome_code(wording or "")
