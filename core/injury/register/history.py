"""An incident's history, its conflicting versions, and its part in merges."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from core.i18n import Message, phrases
from core.injury.register.deduplication import IncidentKey
from core.injury.register.fields import LABELS, format_value
from core.injury.register.incidents import REVISED, Incident, Stage
from core.injury.store import incident_rows, revision_rows
from core.study.connection import Row
from core.study.incident_revisions import FROM_FILE, apply_incident_revisions
from core.study.study import Study
from core.tables.parse.cells import fold

_OUTSIDE = "Changed by an import, or by undoing one"


class IncidentVersion(NamedTuple):
    at: str
    who: str
    station: str
    reason: str
    changes: list[str]
    """Such as "Days lost: 4 → 9"."""
    incident: Incident

    def text(self) -> str:
        heading = ", ".join(filter(None, [self.at, self.who, self.station]))
        said = self.reason or (Message("Changed") if self.changes else Message("Logged"))
        return phrases(phrases(heading, said, separator=": "), *self.changes, separator="\n    ")


def save_revision(study: Study, uid: str, old: Incident | None, new: Incident, reason: str) -> int:
    """Replace `old`, a stored row, with `new`, and return the incident's number."""
    with study.transaction():
        parents = [] if old is None else _checkpoint(study, uid, old)
        revision_rows.add_revision(study, uid, parents, new, reason, study.operator)
        (number,) = _apply(study, uid)
    return number


def uid_of(incident: Incident) -> str:
    return str(incident["uid"] or f"{FROM_FILE}{incident['id']}")


def incident_history(study: Study, incident: Incident) -> list[IncidentVersion]:
    """Oldest first."""
    revisions = revision_rows.read_revisions(study, uid_of(incident))
    states = {row["id"]: json.loads(row["state"]) for row in revisions}
    history = [
        _version(row, states.get(row["parents"].partition(" ")[0]), states[row["id"]])
        for row in revisions
    ]
    if states and (changes := _outside_changes(states[incident["heads"].split()[0]], incident)):
        history.append(IncidentVersion("", "", "", _OUTSIDE, changes, incident))
    return history


def versions_in_conflict(study: Study, incident: Incident) -> list[IncidentVersion]:
    """The version that counts meanwhile comes first. `changes` are the values that differ."""
    rows = {row["id"]: row for row in revision_rows.read_revisions(study, uid_of(incident))}
    heads = [rows[head] for head in incident["heads"].split()] if incident["conflict"] else []
    versions = [_version(row, None, json.loads(row["state"])) for row in heads]
    shown = [_in_words(version.incident) for version in versions]
    differing = [
        label for each in shown[:1] for label in each if len({s[label] for s in shown}) > 1
    ]
    return [
        version._replace(changes=[f"{label}: {words[label] or '–'}" for label in differing])
        for version, words in zip(versions, shown, strict=True)
    ]


def prepare_merge(study: Study) -> None:
    """Give what imports changed a revision, so that a laptop's later edit cannot overwrite it."""
    for row in revision_rows.revised_rows(study):
        if _outside_changes(json.loads(row["state"]), dict(row)):
            _checkpoint(study, row["uid"], dict(row))


def take_in_revisions(study: Study, rows: Sequence[Row]) -> None:
    """Add a laptop's revisions. Where the study has that person's injury of that day already,
    they become a version of it, so that it counts once and the officer chooses."""
    held = {row["id"]: row["incident"] for row in revision_rows.lineage(study)}
    by_incident = defaultdict(list)
    for row in rows:
        by_incident[row["incident"]].append(row)
    homes = {
        uid: next((held[row["id"]] for row in revisions if row["id"] in held), None)
        for uid, revisions in by_incident.items()
    }
    # What one laptop keeps as two incidents stays two.
    taken = {*by_incident, *homes.values()}
    for uid, revisions in by_incident.items():
        home = homes[uid] or _twin(study, json.loads(revisions[-1]["state"]), uid, taken) or uid
        taken.add(home)
        revision_rows.put_revisions(study, home, revisions)
    _apply(study)


def finish_merge(study: Study, brought: Collection[str]) -> int:
    """Update the register. Returns how many incidents the revisions that came are about."""
    _apply(study)
    return len({row["incident"] for row in revision_rows.lineage(study) if row["id"] in brought})


def not_built_on(study: Study, brought: Collection[str]) -> list[str]:
    """Those of a merge's revisions that an undo may take out: no later one descends from them."""
    parents = {row["id"]: row["parents"].split() for row in revision_rows.lineage(study)}
    spare, unvisited = set(brought), list(parents.keys() - set(brought))
    while unvisited:
        needed = spare.intersection(parents.get(unvisited.pop(), ()))
        spare -= needed
        unvisited += needed
    return sorted(spare)


def _twin(study: Study, state: Incident, uid: str, taken: Collection[str | None]) -> str | None:
    """The uid of the incident of that day that names the same person, by number or else name."""
    if state["deleted"] or revision_rows.read_revisions(study, uid):
        return None
    for row in map(dict, revision_rows.incidents_on(study, state["date"])):
        known = [n for n in ("injured_number", "injured_name") if state[n] and row[n]]
        if not known or uid_of(row) in taken:
            continue
        ours, theirs = (fold(each[known[0]]).lstrip("0") for each in (row, state))
        if ours == theirs:
            _checkpoint(study, uid_of(row), row)
            return uid_of(row)
    return None


def _apply(study: Study, uid: str | None = None) -> list[int]:
    numbers = apply_incident_revisions(study, uid)
    written = {number: incident_rows.read_incident(study, number) for number in numbers}
    incident_rows.write_keys(study, [(n, IncidentKey.of(row)) for n, row in written.items() if row])
    return numbers


def _checkpoint(study: Study, uid: str, row: Incident) -> list[str]:
    """The latest revisions' ids, once one of them holds the row as it stands."""
    heads: list[str] = (row["heads"] or "").split()
    states = {each["id"]: each["state"] for each in revision_rows.read_revisions(study, uid)}
    if heads and not _outside_changes(json.loads(states[heads[0]]), row):
        return heads
    reason = _OUTSIDE if heads else "As it was first stored"
    return [revision_rows.add_revision(study, uid, heads[:1], row, reason, ""), *heads[1:]]


def _version(row: Row, before: Incident | None, state: Incident) -> IncidentVersion:
    changes = _changes(before, state) if before else []
    incident = dict.fromkeys(REVISED) | state
    return IncidentVersion(row["at"], row["who"], row["station"], row["reason"], changes, incident)


def _outside_changes(state: Incident, row: Incident) -> list[str]:
    """How a row differs from its latest revision. A mine's new name is no change."""
    return _changes(state | {"mine": state["mine"] and row["mine"]}, row)


def _changes(before: Incident, after: Incident) -> list[str]:
    old, new = _in_words(before), _in_words(after)
    return [
        Message("{field}: {old} → {new}", field=field, old=old[field] or "–", new=new[field] or "–")
        for field in old
        if old[field] != new[field]
    ]


def _in_words(incident: Incident) -> dict[str, str]:
    words = {label: format_value(name, incident.get(name)) for name, label in LABELS.items()}
    status = Message("Deleted") if incident["deleted"] else Stage(incident["stage"]).label
    return words | {Message("Status"): status}
