"""Entering an incident by hand, correcting it, and adding its real outcome later."""

from collections.abc import Mapping
from typing import Any

from core.errors import MineRiskError
from core.injury.register.deduplication import IncidentKey
from core.injury.register.fields import (
    FIELDS,
    OUTCOMES,
    Severity,
    outcome_code,
    outcome_name,
    severity,
)
from core.injury.register.file_columns import MOST_DAYS, field_parser, outcome_wording
from core.injury.register.incidents import ENDING, STORED, Incident, Stage, stage_of
from core.injury.store import incident_rows
from core.study.study import Study, Topic
from core.tables.parse.cells import BadValue, is_missing

_RECENT_INCIDENTS = 2_000


class IncidentError(MineRiskError):
    """What was entered cannot be saved."""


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
    recent = incident_rows.latest_incidents(study, _RECENT_INCIDENTS)
    return {
        name: [*sorted({row[name] for row in recent} - {None, *codes}), *codes]
        for name, codes in known.items()
    }


def add_incident(study: Study, values: Mapping[str, Any]) -> int:
    """Save a new incident and return its number in the register.

    `values` has any of `COLUMNS`, and `still_open` while the worker is away or restricted.
    """
    with study.transaction():
        number = incident_rows.next_id(study)
        blank = dict.fromkeys(STORED) | {"stage": Stage.AWAITING}
        _save(study, number, _changed(blank, values), "Entered an incident")
    return number


def revise_incident(study: Study, number: int, changes: Mapping[str, Any]) -> None:
    """Change the given values, which are those of `add_incident`, and keep the others."""
    with study.transaction():
        incident = _changed(find_incident(study, number), changes)
        _save(study, number, incident, "Changed an incident")


def delete_incident(study: Study, number: int) -> None:
    with study.transaction(Topic.INCIDENTS):
        find_incident(study, number)
        incident_rows.remove_incident(study, number)
        study.log("Deleted an incident", f"Number {number}")


def find_incident(study: Study, number: int) -> Incident:
    if (incident := incident_rows.read_incident(study, number)) is None:
        raise IncidentError(f"The register has no incident number {number}.")
    return incident


def _save(study: Study, number: int, incident: Incident, action: str) -> None:
    with study.transaction(Topic.INCIDENTS):
        incident_rows.write_incidents(study, [(number, incident)])
        incident_rows.write_keys(study, [(number, IncidentKey.of(incident))])
        study.log(action, f"Number {number}")


def _changed(old: Incident, changes: Mapping[str, Any]) -> Incident:
    new = old | {name: changes[name] for name in STORED if name in changes}
    new["narrative"] = (new["narrative"] or "").strip()
    if not new["narrative"] and old["narrative"] != "":
        raise IncidentError("Say what happened: an incident needs a narrative.")
    new["outcome"] = _outcome(new["outcome"] or "")
    was_open = old["stage"] == Stage.OPEN
    still_open = changes.get("still_open", was_open)
    if still_open != was_open or any(new[name] != old[name] for name in ENDING):
        new["stage"] = _checked_stage(new, still_open)
    return new


def _checked_stage(incident: Incident, still_open: bool) -> Stage:
    outcome, days = incident["outcome"], (incident["days_lost"], incident["days_restricted"])
    if any(count is not None and not 0 <= count <= MOST_DAYS for count in days):
        raise IncidentError(f"Days must be between 0 and {MOST_DAYS:,}.")
    if outcome is None and any(days):
        raise IncidentError("Choose the outcome that these days belong to.")
    if outcome in ("05", "06") and days[0]:
        raise IncidentError(
            f"“{outcome_name(outcome)}” means that no days were lost. "
            "Choose an outcome with days away, or clear the days."
        )
    awaits_days = outcome and severity(outcome) == Severity.TIME_LOST and days[0] is None
    stage = stage_of(incident, closed=not (still_open or awaits_days))
    return Stage.CLOSED_BY_HAND if stage == Stage.CLOSED else stage


def _outcome(typed: str) -> str | None:
    try:
        wording = outcome_wording(typed.strip())
    except BadValue:
        raise IncidentError(
            f"“{typed}” is not an outcome. Give its name, or MSHA's two-digit code, 00 to 10."
        ) from None
    return outcome_code(wording or "")
