"""Importing a file of incidents: new ones are added, known ones move forward, none is doubled."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.injury.register.deduplication import REWORDED, IncidentMatches, Origin, is_intact
from core.injury.register.fields import COLUMNS, DETAILS, Severity, outcome_name, severity
from core.injury.register.file_columns import INCIDENT_COLUMNS, outcome_wording
from core.injury.register.incident_files import incidents_in, read_incident_table
from core.injury.register.incidents import (
    ENDING,
    STORED,
    Incident,
    Stage,
    stage_of,
)
from core.injury.register.wordings import meaning_of, suggested_meaning
from core.injury.store.incident_rows import (
    count_own_classes,
    next_id,
    pages,
    write_incidents,
    write_keys,
)
from core.progress import SILENT, Progress
from core.study.study import Study, Topic
from core.survey.exchange.intake import importing, remember_values, remembered_values
from core.tables.parse.cells import fold
from core.tables.parse.columns import value_key
from core.tables.read.account import UnknownValue
from core.tables.read.matching import Matching
from core.tables.read.receipt import Receipt
from core.text import counted, listed

_BATCH = 5_000
_ENDING = (*ENDING, "own_class")
_DETAILS = [name for name in (*COLUMNS, *DETAILS) if name not in _ENDING]
_MOST_NAMED = 5


@dataclass
class ImportCounts:
    added: int = 0
    updated: int = 0
    skipped: int = 0
    disputed: list[Incident] = field(default_factory=list)
    """Closed cases whose ending in the study was kept over another in the file."""
    known: list[int] = field(default_factory=list)
    """The ids of the stored incidents that the file holds too."""
    reworded: set[int] = field(default_factory=set)
    """The positions of rows that were left out, as they may be edits of stored incidents."""
    copies: int = 0
    """How many rows list an incident that stands higher up in the file."""
    others: list[int] = field(default_factory=list)
    """The ids of the incidents whose accident a row was added to, as another person."""
    unproven: list[int] = field(default_factory=list)
    """The ids of those that a row was taken for, though it may be another person's."""


def import_incidents(
    study: Study, path: Path, matching: Matching | None = None, progress: Progress = SILENT
) -> Receipt:
    """All of the file's good rows reach the study, or, on an error or a cancel, none."""
    table = read_incident_table(study, path, matching, progress.part(0, 0.5))
    progress.report(0.5, "Backing up the study")
    with importing(study, "incidents", table) as entry:
        incidents = incidents_in(table, progress.part(0.55, 0.65))
        counts = add_incidents(study, incidents, progress.part(0.65, 1), table.origins())
        for position, row in enumerate(table.rows() if counts.reworded else ()):
            if position in counts.reworded:
                table.reject(row, REWORDED, "narrative")
        notes = _notes(counts)
        receipt = Receipt(
            counts.added, counts.skipped, table.rejected, counts.updated, [*notes, *table.notes]
        )
        entry.repeated["incidents"] = list(zip(counts.known))
        entry.summary = receipt.summary("incident")
    # Freeing a large file's rows in one go would keep the GIL, and with it the window.
    del table
    while incidents:
        del incidents[-_BATCH:]
    return receipt


def outcome_names(study: Study) -> list[UnknownValue]:
    """The register's own names of outcomes, each with the meaning that it has or might have."""
    said = remembered_values(study).get("outcome", {})
    counts: Counter[tuple[str, str]] = Counter()
    for row in count_own_classes(study):
        if not meaning_of(name := row["own_class"] or row["outcome"]) or value_key(name) in said:
            counts[name, row["outcome"]] += row["cases"]
    return [
        UnknownValue("outcome", "Outcome", name, count, outcome, answered=True)
        if meaning_of(outcome) or value_key(name) in said
        else UnknownValue("outcome", "Outcome", name, count, suggested_meaning(name))
        for (name, outcome), count in counts.most_common()
    ]


def awaiting_meaning(study: Study, outcomes: Iterable[str | None]) -> set[str]:
    """Those that are own names which the user has yet to explain. Any of them may mean a death."""
    answers = remembered_values(study).get("outcome", {}).values()
    own_classes = {outcome_wording(answer) for answer in answers if answer}
    return {each for each in outcomes if each and not meaning_of(each)} - own_classes


def set_outcome_meanings(study: Study, meanings: Mapping[str, str | None]) -> int:
    """Say what own names mean, for stored incidents and later files. Returns how many changed."""
    study.require_office()
    Matching(values={"outcome": meanings}).check_values(INCIDENT_COLUMNS)
    wanted = {value_key(name): text and outcome_wording(text) for name, text in meanings.items()}
    with study.transaction(Topic.INCIDENTS):
        remember_values(study, "outcome", dict(meanings))
        changed = []
        for row in (row for page in pages(study) for row in page if row["outcome"]):
            name = row["own_class"] or row["outcome"]
            if (outcome := wanted.get(value_key(name), row["outcome"])) != row["outcome"]:
                incident = dict(row) | {"outcome": outcome, "own_class": name}
                incident["stage"] = (
                    outcome and max(row["stage"], stage_of(incident))
                ) or Stage.AWAITING
                changed.append((row["id"], incident))
        write_incidents(study, changed)
        study.log("Said what outcomes mean", f"Incidents changed: {len(changed)}")
    return len(changed)


def add_incidents(
    study: Study,
    incidents: Sequence[Incident],
    progress: Progress = SILENT,
    origins: Sequence[Origin] = (),
) -> ImportCounts:
    """Take in the rows of one file."""
    progress.report(0, "Looking for incidents that the study has")
    with study.transaction():
        matches, first_new = IncidentMatches(study, incidents, origins, progress), next_id(study)
        stored, known, have = matches.stored, matches.known, set(matches.stored_keys)
        counts = ImportCounts(
            known=list(known.values()),
            reworded=matches.reworded,
            others=list(matches.others.values()),
            unproven=[known[position] for position in matches.unproven],
        )
        counts.copies = len(copies := matches.copies)
        counts.reworded |= {at for at, first in copies.items() if first in counts.reworded}
        numbered: dict[str, int] = {}
        ids: dict[int, int] = {}
        for start in range(0, len(incidents), _BATCH):
            progress.report(0.3 + 0.7 * start / len(incidents), "Saving incidents")
            changed, keys = [], []
            for position, incident in enumerate(incidents[start : start + _BATCH], start):
                if position in counts.reworded:
                    continue
                number = incident["document_no"]
                id_ = ids[copies[position]] if position in copies else known.get(position)
                id_ = ids[position] = id_ or numbered.get(number) or first_new + counts.added
                if is_intact(number):
                    numbered[number] = id_
                if (old := stored.get(id_)) is None:
                    counts.added += 1
                    kept: Incident | None = incident
                elif incident.items() <= old.items():
                    counts.skipped += 1
                    continue
                else:
                    kept = _take_in(old, incident, matches.corrects_date(position), counts)
                if kept is not None:
                    stored[id_] = kept
                    changed.append((id_, kept))
                keys.append((id_, matches.keys(position)))
            write_incidents(study, changed)
            write_keys(study, (pair for pair in keys if pair not in have))
        progress.check()
        if counts.added or counts.updated:
            study.touch(Topic.INCIDENTS)
    return counts


def _take_in(old: Incident, new: Incident, redated: bool, counts: ImportCounts) -> Incident | None:
    """The incident as it should now stand, or None if the row adds nothing to it."""
    old = dict.fromkeys(STORED) | old
    kept = dict(old)
    if _advance(new) > _advance(old):
        kept |= {name: new[name] for name in ENDING if new[name] is not None}
        kept["own_class"] = new.get("own_class") if new["outcome"] else old["own_class"]
    elif _gives_meaning(new, old):
        kept |= {name: new[name] for name in ("outcome", "own_class")}
    elif _contradicts(new, old):
        counts.disputed.append(old)
    kept |= {name: new.get(name) for name in _DETAILS if old[name] in (None, "")}
    shown = outcome_name(old["outcome"] or "")
    if (kept["remarks"] or "").partition(". ")[0] in (
        shown,
        old["own_class"],
        Stage(old["stage"]).label,
    ):
        kept["remarks"] = old["remarks"]  # Our Form J has no other place for the class.
    if redated:
        kept["date"] = new["date"]
    if is_intact(new["document_no"]):
        kept["document_no"] = new["document_no"]
    if kept == old:
        counts.skipped += 1
        return None
    counts.updated += 1
    return kept


def _advance(incident: Incident) -> tuple[float, ...]:
    """Files carry no date of their own, but a case only closes, worsens and gathers days."""
    days = (incident["days_lost"] or 0, incident["days_restricted"] or 0)
    return (incident["stage"], _gravity(incident), *days)


def _gravity(incident: Incident) -> int:
    return (incident["outcome"] and severity(incident["outcome"])) or 0


def _gives_meaning(new: Incident, old: Incident) -> bool:
    """Whether the row has the stored outcome's name, which the user has given another meaning."""
    names = {fold(row.get("own_class") or row["outcome"] or "") for row in (new, old)}
    by_hand = old["stage"] == Stage.CLOSED_BY_HAND
    return bool(new.get("own_class")) and len(names) == 1 and not by_hand


def _contradicts(new: Incident, old: Incident) -> bool:
    if old["stage"] < Stage.CLOSED:
        return False
    if new["stage"] < Stage.CLOSED:
        # An earlier state of the same case is no contradiction, but a graver outcome is.
        return _gravity(new) > _gravity(old)
    days = new["days_lost"]
    both_deaths = _gravity(new) == _gravity(old) == Severity.DEATH
    meanings = {meaning_of(row["outcome"] or "") or row["outcome"] for row in (new, old)}
    return not (len(meanings) == 1 or both_deaths) or days not in (None, old["days_lost"] or 0)


def _numbers(ids: list[int]) -> str:
    return listed(map(str, ids), _MOST_NAMED)


def _notes(counts: ImportCounts) -> list[str]:
    notes = []
    if counts.copies:
        notes.append(
            "Taken for an incident higher up in the file, as it names the same person or stands "
            f"on another sheet: {counted(counts.copies, 'row')}."
        )
    if counts.others:
        notes.append(
            f"Added as another person hurt in the accident of incident {_numbers(counts.others)}: "
            f"{counted(len(counts.others), 'row')} with no name, and another injury or trade. If "
            "it is the same person, undo this import and correct that incident in the register."
        )
    if counts.unproven:
        notes.append(
            f"Taken for incident {_numbers(counts.unproven)}: "
            f"{counted(len(counts.unproven), 'row')} with no name, and other details. If a second "
            "person was hurt, undo this import and list both people in one file."
        )
    if counts.disputed:
        names = [
            incident["document_no"] or incident["date"] or "undated"
            for incident in counts.disputed[:_MOST_NAMED]
        ]
        notes.append(
            f"The file ends {counted(len(counts.disputed), 'closed case')} differently "
            f"({', '.join(names)}{', …' * (len(counts.disputed) > _MOST_NAMED)}). The study's "
            "outcome and days were kept; if the file is right, correct them in the register."
        )
    return notes
