"""From a file of incidents to the values that the study and the models take."""

import re
from pathlib import Path
from typing import Any

from core.injury.register.deduplication import is_intact
from core.injury.register.fields import COLUMNS, OUTCOMES
from core.injury.register.file_columns import CODE_SUFFIX, INCIDENT_COLUMNS
from core.injury.register.incidents import Incident, stage_of
from core.injury.register.wordings import MEANINGS
from core.progress import SILENT, Progress
from core.study.study import Study
from core.survey.exchange.intake import read_for
from core.tables.read.matching import Matching
from core.tables.read.table import Table

_REPORT_EVERY = 5_000

_NOTHING_HAPPENED = re.compile(
    r"(?i)\W*((nil|none|nothing|शून्य|निरंक)"
    r"|no( \w+){0,2} (accidents?|incidents?|injur(y|ies)|occurrences?)"
    r"|कोई (दुर्घटना|घटना) नहीं)"
    r"(\W+(accidents?|incidents?|injur(y|ies)|reports?|return|was|were|has|have|been|occurred|happened"
    r"|reported|recorded|took|place|to|or|during|in|for|on|this|the|month|week|shift|day|today|year"
    r"|period|quarter|of|हुई|\d+|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}))*\W*"
)


def read_incidents(
    path: Path, matching: Matching | None = None, progress: Progress = SILENT
) -> tuple[list[Incident], Table]:
    """Without a study: the file's good rows in order, and the table that tells of the others."""
    table = read_incident_table(None, path, matching, progress)
    return incidents_in(table), table


def read_incident_table(
    study: Study | None, path: Path, matching: Matching | None = None, progress: Progress = SILENT
) -> Table:
    table = read_for(study, path, INCIDENT_COLUMNS, matching, progress)
    values = table.values
    values["outcome"] = _in_one_scheme(values["outcome"])
    for position, narrative in enumerate(values["narrative"]):
        if not narrative:
            if not is_intact(values["document_no"][position]):
                table.reject(table.row_at(position), "it does not say what happened", "narrative")
        elif len(narrative) < 80 and _NOTHING_HAPPENED.fullmatch(narrative):
            outcome = values["outcome"][position] or values["outcome_cd"][position]
            if outcome not in MEANINGS and not values["days_lost"][position]:
                table.leave_out(position, "Left out, as nothing happened")
    return table


def incidents_in(table: Table, progress: Progress = SILENT) -> list[Incident]:
    """The rows of a table that are neither rejected nor left out, in its order."""
    values = canonical_values(table)
    values["date"] = [day and day.isoformat() for day in values["date"]]
    closures = _closures(table)
    incidents = []
    for position, row in enumerate(zip(*values.values(), strict=True)):
        if position % _REPORT_EVERY == 0:
            progress.report(position / len(table), "Checking incidents")
        if table.is_good(position):
            incident = dict(zip(values, row, strict=True))
            incident["stage"] = stage_of(incident, closures[position])
            incidents.append(incident)
    return incidents


def canonical_values(table: Table) -> dict[str, list[Any]]:
    """Each of `COLUMNS` that was asked for, over all rows, with MSHA's code before any wording."""
    values = {name: table.values[name] for name in COLUMNS if name in table.values}
    for name, wordings in values.items():
        if name + CODE_SUFFIX in table.present:
            codes = table.values[name + CODE_SUFFIX]
            values[name] = [code or wording for code, wording in zip(codes, wordings, strict=True)]
    values["narrative"] = [text or "" for text in values["narrative"]]
    return values


def _in_one_scheme(outcomes: list[str | None]) -> list[str | None]:
    """Among MSHA's classes a death is its code 01. Beside "minor", it is "fatal"."""
    others = set(outcomes) - {None, "fatal"}
    is_mshas = others and others <= OUTCOMES.keys()
    return ["01" if each == "fatal" else each for each in outcomes] if is_mshas else outcomes


def _closures(table: Table) -> list[bool | None]:
    """Whether each row says that its case is closed; None where the file has no way to say so."""
    signs = [
        table.values[name] for name in ("returned", "closing_document") if name in table.present
    ]
    if not signs:
        return table.values["status"]
    return [
        any(seen) if stated is None else stated
        for stated, *seen in zip(table.values["status"], *signs, strict=True)
    ]
