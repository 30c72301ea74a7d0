"""Importing a file of incidents: new ones are added, known ones move forward, none is doubled."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.injury.register.deduplication import (
    Telling,
    corrects_date,
    is_intact,
    read_tellings,
    recognise,
    write_tellings,
)
from core.injury.register.fields import COLUMNS, severity
from core.injury.register.incident_files import read_incidents
from core.injury.register.incidents import (
    ENDING,
    STORED,
    Incident,
    Stage,
    next_id,
    pages,
    write_incidents,
)
from core.injury.register.rewording import REWORDED, reworded
from core.progress import SILENT, Progress
from core.study.backups import back_up
from core.study.imports import note_repeated, recording
from core.study.study import Study, Topic
from core.tables.read.matching import Matching
from core.tables.read.receipt import Receipt, counted

_BATCH = 5_000
_DETAILS = [name for name in COLUMNS if name not in ENDING]
_MOST_NAMED = 5


@dataclass
class Tally:
    added: int = 0
    updated: int = 0
    skipped: int = 0
    disputed: list[Incident] = field(default_factory=list)
    """Closed cases whose ending in the study was kept over another in the file."""
    known: list[int] = field(default_factory=list)
    """The ids of the stored incidents that the file holds too."""
    reworded: set[int] = field(default_factory=set)
    """The positions of rows that were left out, as they may be edits of stored incidents."""


def import_incidents(
    study: Study, path: Path, matching: Matching | None = None, progress: Progress = SILENT
) -> Receipt:
    """All of the file's good rows reach the study, or, on an error or a cancel, none."""
    incidents, table = read_incidents(path, matching, progress.part(0, 0.6), study.simulated)
    progress.report(0.6, "Backing up the study")
    back_up(study, "before an import")
    with recording(study, "incidents", path.name) as entry:
        tally = add_incidents(study, incidents, progress.part(0.65, 1))
        for position, row in enumerate(table.rows() if tally.reworded else ()):
            if position in tally.reworded:
                table.reject(row, REWORDED, "narrative")
        notes = _notes(tally, has_outcomes=bool(table.present & {"outcome", "outcome_cd"}))
        receipt = Receipt(
            tally.added, tally.skipped, table.rejected, tally.updated, [*notes, *table.notes]
        )
        note_repeated(study, "incidents", tally.known)
        entry.summary = receipt.summary("incident")
        study.log("Imported incidents", f"{path.name}: {entry.summary}")
    # Freeing a large file's rows in one go would keep the GIL, and with it the window.
    del table
    while incidents:
        del incidents[-_BATCH:]
    return receipt


def add_incidents(
    study: Study, incidents: Sequence[Incident], progress: Progress = SILENT
) -> Tally:
    """Take in the rows of one file."""
    progress.report(0, "Looking for incidents that the study has")
    rows = [(incident, Telling.of(incident)) for incident in incidents]
    with study.transaction() as connection:
        stored: dict[int, Incident] = {}
        for page in pages(study):
            progress.report(0.15)
            stored |= {key: dict(zip(STORED, values, strict=True)) for key, *values in page}
        tellings = read_tellings(connection)
        known = recognise(rows, stored, tellings, progress)
        stories = {(key, telling.story) for key, telling in tellings}
        tally, first_new = Tally(reworded=reworded(incidents, stored, known)), next_id(study)
        tally.known = list(known.values())
        numbered: dict[str, int] = {}
        for start in range(0, len(rows), _BATCH):
            progress.report(0.3 + 0.7 * start / len(rows), "Saving incidents")
            changed, told = [], []
            for position, (incident, telling) in enumerate(rows[start : start + _BATCH], start):
                if position in tally.reworded:
                    continue
                number = incident["document_no"]
                key = known.get(position) or numbered.get(number) or first_new + tally.added
                if is_intact(number):
                    numbered[number] = key
                old = stored.get(key)
                redated = position in known and corrects_date(incident, key, stored[key], stories)
                if (kept := _take_in(old, incident, redated, tally)) is not None:
                    stored[key] = kept
                    changed.append((key, kept))
                told.append((key, telling))
            write_incidents(connection, changed)
            write_tellings(connection, told)
        progress.check()
        if tally.added or tally.updated:
            study.touch(Topic.INCIDENTS)
    return tally


def _take_in(old: Incident | None, new: Incident, redated: bool, tally: Tally) -> Incident | None:
    """The incident as it should now stand, or None if the row adds nothing to it."""
    if old is None:
        tally.added += 1
        return new
    kept = dict(old)
    if _advance(new) > _advance(old):
        kept |= {name: new[name] for name in ENDING if new[name] is not None}
    elif _contradicts(new, old):
        tally.disputed.append(old)
    kept |= {name: new[name] for name in _DETAILS if old[name] in (None, "")}
    if redated:
        kept["date"] = new["date"]
    if is_intact(new["document_no"]):
        kept["document_no"] = new["document_no"]
    if kept == old:
        tally.skipped += 1
        return None
    tally.updated += 1
    return kept


def _advance(incident: Incident) -> tuple[float, ...]:
    """Files carry no date of their own, but a case only closes, worsens and gathers days."""
    days = (incident["days_lost"] or 0, incident["days_restricted"] or 0)
    return (incident["stage"], _gravity(incident), *days)


def _gravity(incident: Incident) -> int:
    return (incident["outcome"] and severity(incident["outcome"])) or 0


def _contradicts(new: Incident, old: Incident) -> bool:
    if old["stage"] < Stage.CLOSED:
        return False
    if new["stage"] < Stage.CLOSED:
        # An earlier state of the same case is no contradiction, but a graver outcome is.
        return _gravity(new) > _gravity(old)
    days = new["days_lost"]
    return new["outcome"] != old["outcome"] or days not in (None, old["days_lost"] or 0)


def _notes(tally: Tally, has_outcomes: bool) -> list[str]:
    notes = []
    if not has_outcomes:
        notes.append(
            "No column of outcomes was recognised, so these incidents cannot teach the model. "
            "If the file has one, import it again and match that column to Outcome."
        )
    if tally.disputed:
        names = [
            incident["document_no"] or incident["date"] or "undated"
            for incident in tally.disputed[:_MOST_NAMED]
        ]
        notes.append(
            f"The file ends {counted(len(tally.disputed), 'closed case')} differently "
            f"({', '.join(names)}{', …' * (len(tally.disputed) > _MOST_NAMED)}). The study's "
            "outcome and days were kept; if the file is right, correct them in the register."
        )
    return notes
