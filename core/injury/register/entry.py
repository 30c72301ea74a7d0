"""Logging an incident, correcting it and deleting it. Every step is kept in its history."""

import uuid
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from core.errors import MineRiskError
from core.i18n import Message
from core.injury.register.fields import (
    ALERTS,
    ALL_FIELDS,
    CLASSES,
    FIELDS,
    LABELS,
    Severity,
    outcome_code,
    outcome_name,
    severity,
)
from core.injury.register.file_columns import MOST_DAYS, field_parser, outcome_wording
from core.injury.register.history import save_revision, uid_of, versions_in_conflict
from core.injury.register.incidents import (
    CLASSES_SETTING,
    ENDING,
    REVISED,
    STORED,
    Incident,
    Stage,
    days_between,
    hurts_nobody,
    study_classes,
)
from core.injury.store import count_rows, incident_rows, revision_rows
from core.study.study import Study, Topic
from core.survey.mines import all_mines, listed_mine, tidy_mines
from core.survey.records.identity import person_of
from core.survey.sampling.roster import roster_details, roster_worker
from core.tables.parse import cells
from core.tables.parse.dates import DATE

OF_THE_ACCIDENT = (
    *("date", "accident_time", "mine", "mine_type", "shift", "shift_start", "subunit"),
    *("classification", "cause_found", "alert"),
)
"""What is the same for everyone hurt in one accident."""

_RECENT_INCIDENTS = 2_000
_ALIASES = {cells.fold(label): name for name, label in LABELS.items()} | {"text": "narrative"}


class IncidentError(MineRiskError):
    """What was entered cannot be saved."""


def choose_classes(study: Study, classes: str) -> None:
    """Incidents that are logged already keep the class that they were given."""
    study.require_office()
    with study.transaction(Topic.INJURY_MODEL):
        study.set_setting(CLASSES_SETTING, classes, Topic.INCIDENTS)
        study.log("Chose the classes of injury", classes)


def roster_choices(study: Study) -> Mapping[str, Mapping[str, str]]:
    """By "name · number", the values that choosing a worker of the roster fills in."""
    return study.cached(_RosterChoices, Topic.FIELDWORK)


def parse_fields(typed: Mapping[str, str]) -> dict[str, Any]:
    """`parse_values` for a prediction: only `FIELDS`, and without the blank ones."""
    values = parse_values(typed)
    if others := values.keys() - FIELDS.keys():
        raise IncidentError(f"A prediction does not use {min(others)}, only {', '.join(FIELDS)}.")
    return {name: value for name, value in values.items() if value is not None}


def parse_values(typed: Mapping[str, str]) -> dict[str, Any]:
    """Values as a person types them, under their names or labels. A blank one becomes None."""
    values = {}
    for given, text in typed.items():
        name = given if given in LABELS else _ALIASES.get(cells.fold(given))
        if name is None:
            raise IncidentError(f"There is no field “{given}”. The fields are {', '.join(LABELS)}.")
        try:
            values[name] = None if cells.is_missing(text.strip()) else _parse(name, text.strip())
        except cells.BadValue as error:
            fault = Message(
                "{field}: “{text}” {why}.", field=LABELS[name], text=text, why=Message(str(error))
            )
            raise IncidentError(fault) from None
    return values


def entry_choices(study: Study | None) -> dict[str, list[str]]:
    """For the outcome and each field with a list: the study's own values, then the standard."""
    recent = incident_rows.latest_incidents(study, _RECENT_INCIDENTS) if study else []
    standard = {name: f.labels for name, f in ALL_FIELDS.items() if f.kind in ("code", "label")}
    standard["shift"] = dict.fromkeys(("First", "Second", "Night", "General"), "")
    return {
        name: [*sorted({row[name] for row in recent} - {None, *codes}), *codes]
        for name, codes in standard.items()
    } | {
        "outcome": list(CLASSES[study_classes(study)]),
        "mine": all_mines(study) if study else [],
    }


def add_incident(study: Study, values: Mapping[str, Any], same_as: int | None = None) -> int:
    """Log an incident and return its number in the register.

    `values` has any of `STORED`, and `still_open` while the worker is away or restricted.
    With `same_as`, this is another person hurt in that accident.
    """
    with study.transaction():
        start = dict.fromkeys(STORED) | {"stage": Stage.AWAITING, "deleted": 0}
        if same_as is not None:
            other = find_incident(study, same_as)
            start |= {name: other[name] for name in (*OF_THE_ACCIDENT, "narrative")}
        given = {name: value for name, value in values.items() if value is not None}
        if same_as is not None and not given.keys() & {"injured_name", "injured_number", "outcome"}:
            raise IncidentError(Message("Say who else was hurt, or choose their outcome."))
        incident = _changed(study, start, given | {"entered": date.today().isoformat()})
        if same_as is not None:
            others = [same_as, *count_rows.hurt_together(study, same_as)]
            incident["event"] = count_rows.event_of(study, same_as)
            _share(study, others, start, incident, "Given with another injured person")
        uid = _new_uid(study, incident)
        number = save_revision(study, uid, None, incident | {"event": incident["event"] or uid}, "")
        study.log("Logged an incident", f"Number {number}")
    return number


def revise_incident(
    study: Study, number: int, changes: Mapping[str, Any], reason: str = ""
) -> None:
    """Change the given values, which are those of `add_incident`.

    Filling in blanks and counting on an open case's days need no reason. What belongs to the
    accident changes for everyone hurt in it.
    """
    with study.transaction():
        old = _editable(study, number)
        new = _changed(study, old, changes)
        if not (changed := [name for name in REVISED if new[name] != old[name]]):
            return
        unsettled = ["stage", "suggested", *(old["suggested"] or "").split()]
        unsettled += ENDING[2:] if old["stage"] < Stage.CLOSED else ()
        if any(old[name] is not None for name in changed if name not in unsettled):
            reason = _required(reason)
        _share(study, count_rows.hurt_together(study, number), old, new, reason)
        save_revision(study, uid_of(old), old, new, reason.strip())
        study.log("Changed an incident", f"Number {number}")


def delete_incident(study: Study, number: int, reason: str, *, undo: bool = False) -> None:
    """Take it out of every list and count, or with `undo` bring it back."""
    with study.transaction():
        old = _editable(study, number, deleted=undo)
        save_revision(study, uid_of(old), old, old | {"deleted": int(not undo)}, _required(reason))
        study.log("Brought back an incident" if undo else "Deleted an incident", f"Number {number}")


def settle_incident(study: Study, number: int, keep: int | None, reason: str) -> None:
    """Keep the version at this index of `versions_in_conflict`; with None, each as an incident."""
    with study.transaction():
        old = find_incident(study, number)
        versions = [version.incident for version in versions_in_conflict(study, old)]
        if not versions:
            raise IncidentError(f"Incident {number} has no conflict.")
        if keep is not None and not 0 <= keep < len(versions):
            raise IncidentError(f"Incident {number} has versions 1 to {len(versions)}.")
        save_revision(study, uid_of(old), old, versions[keep or 0], _required(reason))
        for version in versions[1:] if keep is None else ():
            uid = uuid.uuid4().hex
            save_revision(study, uid, None, version | {"event": uid}, reason)
        tidy_mines(study)
        study.log("Settled an incident's conflict", f"Number {number}")


def find_incident(study: Study, number: int) -> Incident:
    """Its whole row, even if it is deleted."""
    if (incident := incident_rows.read_incident(study, number)) is None:
        raise IncidentError(f"The register has no incident number {number}.")
    return incident


class _RosterChoices(Mapping[str, Mapping[str, str]]):
    """A worker's values are made only when asked for, as a roster may be very long."""

    def __init__(self, study: Study) -> None:
        posts: dict[tuple[str, ...], tuple[str, ...]] = {}  # Many share each.
        self._workers = {
            f"{row[0]} · {row[1]}": posts.setdefault(row[2:], row[2:])
            for row in roster_details(study, _FROM_ROSTER)
        }

    def __getitem__(self, label: str) -> dict[str, str]:
        post, (name, _, number) = self._workers[label], label.rpartition(" · ")
        return _from_roster(name, number, *post)

    def __iter__(self) -> Iterator[str]:
        return iter(self._workers)

    def __len__(self) -> int:
        return len(self._workers)


_FROM_ROSTER = ("name", "number", "trade", "contractor", "mine")


def _from_roster(name: str, number: str, trade: str, contractor: str, mine: str) -> dict[str, str]:
    return {
        "injured_name": name,
        "injured_number": number,
        "occupation": field_parser(FIELDS["occupation"])(trade) or "",
        "contractor": contractor,
        "mine": mine,
    }


def _share(study: Study, numbers: list[int], old: Incident, new: Incident, reason: str) -> None:
    """Make one person's changes to the accident for the others hurt in it."""
    shared = {name: new[name] for name in OF_THE_ACCIDENT if new[name] != old[name]}
    for number in numbers:
        other = find_incident(study, number)
        changed = _changed(study, other, shared) | {"event": new["event"] or other["event"]}
        if changed != other:
            save_revision(study, uid_of(other), _editable(study, number), changed, reason)


def _editable(study: Study, number: int, deleted: bool = False) -> Incident:
    incident = find_incident(study, number)
    if incident["conflict"]:
        raise IncidentError(
            Message("Incident {number} has versions in conflict. Settle that first.", number=number)
        )
    if incident["deleted"] != deleted:
        raise IncidentError(f"Incident {number} is {'not ' * deleted}deleted.")
    return incident


def _required(reason: str) -> str:
    if not reason.strip():
        raise IncidentError(Message("Say why. The reason stays in the incident's history."))
    return reason.strip()


def _new_uid(study: Study, incident: Incident) -> str:
    """Two computers that log one person's injury of one day arrive at the same, and so conflict."""
    who = person_of(study, incident["injured_number"] or "")
    if not who:
        known_by = ("mine", "injured_name") if incident["injured_name"] else ("mine", "narrative")
        who = " ".join(cells.fold(incident[name] or "") for name in known_by)
    uid = study.digest(f"incident {incident['date']} {who}").hex()[:32]
    return uuid.uuid4().hex if revision_rows.read_revisions(study, uid) else uid


def _parse(name: str, text: str) -> Any:
    field = ALL_FIELDS.get(name)
    if name == "date" or (field and field.kind == "date"):
        return DATE.parser([text], LABELS[name], True)(text).isoformat()
    if name == "alert":
        return cells.choice({key: [label] for key, label in ALERTS.items()})(text)
    if name.startswith("days_"):
        return cells.number(0, MOST_DAYS)(text)
    if field is None or field.kind in ("text", "label"):
        return text
    return field_parser(field)(text)


def _changed(study: Study, old: Incident, changes: Mapping[str, Any]) -> Incident:
    new = old | {name: changes[name] for name in LABELS if name in changes}
    if "suggested" not in changes:
        kept = [name for name in (old["suggested"] or "").split() if name not in changes]
        new["suggested"] = " ".join(kept) or None
    new["narrative"] = (new["narrative"] or "").strip()
    if not new["narrative"] and old["narrative"] != "":
        raise IncidentError(Message("Say what happened: an incident needs a narrative."))
    if new["outcome"] != old["outcome"]:
        new["outcome"], new["own_class"] = _outcome(new["outcome"] or ""), changes.get("own_class")
    if new["mine"] != old["mine"]:
        new["mine"] = listed_mine(study, new["mine"] or "") or None
    if new["injured_number"] != old["injured_number"]:
        _fill_from_roster(study, new)
    was_open = old["stage"] == Stage.OPEN
    still_open = changes.get("still_open", was_open)
    if new["returned"] and (new["returned"], new["date"]) != (old["returned"], old["date"]):
        if not new["date"] or new["returned"] < new["date"]:
            raise IncidentError(Message("The return to work must follow the incident's date."))
        if new["days_lost"] in (old["days_lost"], None):
            new["days_lost"] = days_between(new["date"], new["returned"])
        still_open = changes.get("still_open", False)
    elif new["returned"] and new["date"] and new["days_lost"] is None:
        new["days_lost"] = days_between(new["date"], new["returned"])
    if still_open != was_open or any(new[name] != old[name] for name in ENDING):
        new["stage"] = _checked_stage(new, still_open)
    return new


def _fill_from_roster(study: Study, incident: Incident) -> None:
    if worker := roster_worker(study, incident["injured_number"] or ""):
        details = _from_roster(*(getattr(worker, name) for name in _FROM_ROSTER))
        incident |= {name: incident[name] or value or None for name, value in details.items()}


def _checked_stage(incident: Incident, still_open: bool) -> Stage:
    outcome, lost = incident["outcome"], incident["days_lost"]
    days = (lost or 0, incident["days_restricted"] or 0)
    if not all(0 <= count <= MOST_DAYS for count in days):
        raise IncidentError(Message("Days must be between 0 and {most:,}.", most=MOST_DAYS))
    nobody_hurt = hurts_nobody(outcome)
    if lost and (nobody_hurt or outcome in ("05", "06")):
        raise IncidentError(
            Message(
                "“{outcome}” means that no days were lost. Clear them, or choose another class.",
                outcome=outcome_name(outcome),
            )
        )
    level = severity(outcome or "")
    if nobody_hurt or level == Severity.DEATH:
        return Stage.CLOSED_BY_HAND
    # India's "serious" always takes time off. MSHA's permanent disability need not.
    takes_time = level == Severity.TIME_LOST or (level == Severity.PERMANENT and outcome != "02")
    if still_open or (takes_time and lost is None):
        return Stage.OPEN
    return Stage.CLOSED_BY_HAND if outcome else Stage.AWAITING


def _outcome(typed: str) -> str | None:
    try:
        wording = outcome_wording(typed.strip())
    except cells.BadValue:
        raise IncidentError(
            f"“{typed}” is not an outcome. Give its name, or MSHA's two-digit code, 00 to 10."
        ) from None
    return outcome_code(wording or "")
