"""From a file of incidents to the values that the study and the models take."""

from pathlib import Path
from typing import Any

from core.injury.register.deduplication import is_intact
from core.injury.register.fields import COLUMNS, OUTCOMES, outcome_code
from core.injury.register.file_columns import CODE_SUFFIX, INCIDENT_COLUMNS
from core.injury.register.incidents import Incident, stage_of
from core.progress import SILENT, Progress
from core.tables.parse.cells import fold
from core.tables.read.matching import Matching
from core.tables.read.reader import read_table
from core.tables.read.table import Table

_REPORT_EVERY = 5_000

# As MSHA's data and its definition file word them, for extracts that lack the column of codes.
_MSHA_WORDINGS = {
    fold(wording): code
    for code, wordings in {
        "00": ["accident only"],
        "01": ["fatality", "death"],
        "02": [
            "perm tot or perm prtl disablty",
            "permanent total or permanent partial disability",
        ],
        "03": ["days away from work only"],
        "04": ["dys awy frm wrk & restrctd act", "days away from work and restricted activity"],
        "05": ["days restricted activity only"],
        "06": ["no dys awy frm wrk,no rstr act", "no days away from work, no restrictions"],
        "07": ["occupatnal illness not deg 1-6", "occupational illness not degree 1-6"],
        "08": ["injuries due to natural causes"],
        "09": ["injuries involvng nonemployees", "injuries involving non-employees"],
        "10": ["all other cases (incl 1st aid)", "all other cases (incl. 1st aid)"],
    }.items()
    for wording in wordings
}


def read_incidents(
    path: Path,
    matching: Matching | None = None,
    progress: Progress = SILENT,
    take_simulated: bool = True,
) -> tuple[list[Incident], Table]:
    """The file's good rows in order, and the table that tells of the rejected ones."""
    table = read_table(path, INCIDENT_COLUMNS, matching, progress.part(0, 0.85))
    table.refuse_simulated(take_simulated)
    table.values["outcome"] = _outcomes(table.values["outcome"])
    values = canonical_values(table)
    values["date"] = [day and day.isoformat() for day in values["date"]]
    closures = _closures(table)
    incidents = []
    for index, row in enumerate(zip(*values.values(), strict=True)):
        if index % _REPORT_EVERY == 0:
            progress.report(0.85 + 0.15 * index / len(table), "Checking incidents")
        incident = dict(zip(values, row, strict=True))
        if not incident["narrative"] and not is_intact(incident["document_no"]):
            table.reject(table.row_at(index), "it does not say what happened", "narrative")
        if table.numbers[index] not in table.rejected.by_row:
            incident["stage"] = stage_of(incident, closures[index])
            incidents.append(incident)
    return incidents, table


def canonical_values(table: Table) -> dict[str, list[Any]]:
    """Each of `COLUMNS` that was asked for, over all rows, with MSHA's code before any wording."""
    values = {name: table.values[name] for name in COLUMNS if name in table.values}
    for name, wordings in values.items():
        if name + CODE_SUFFIX in table.present:
            codes = table.values[name + CODE_SUFFIX]
            values[name] = [code or wording for code, wording in zip(codes, wordings, strict=True)]
    values["narrative"] = [text or "" for text in values["narrative"]]
    return values


def _outcomes(wordings: list[str | None]) -> list[str | None]:
    """Codes if the column is MSHA's. Beside "minor", "fatality" is a register's own name."""
    distinct = set(filter(None, wordings))
    codes = {text: _MSHA_WORDINGS.get(fold(text)) or outcome_code(text) for text in distinct}
    if any(code not in OUTCOMES for code in codes.values()):
        codes = {text: outcome_code(text) for text in distinct}
    return [codes[text] if text else None for text in wordings]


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
