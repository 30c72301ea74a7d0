"""From a file of incidents to the values that the study and the models take."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from core.injury.register.deduplication import is_intact
from core.injury.register.fields import COLUMNS, DETAILS, OUTCOMES, outcome_name
from core.injury.register.file_columns import CODE_SUFFIX, INCIDENT_COLUMNS
from core.injury.register.incidents import Incident, days_between, stage_of
from core.injury.register.wordings import meaning_of
from core.progress import SILENT, Progress
from core.study.study import Study
from core.survey.exchange.intake import read_for
from core.tables.errors import AmbiguousDates
from core.tables.parse.cells import BadValue, fold
from core.tables.parse.columns import value_key
from core.tables.parse.dates import DATE
from core.tables.read.matching import Matching
from core.tables.read.table import Table

_REPORT_EVERY = 5_000
_AS_MSHA = {"fatal": "01", "first aid": "10"}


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
    if "counts_as" in table.present:  # Our own export says what its names mean.
        names = zip(table.texts.get("outcome", ()), table.values["counts_as"], strict=False)
        meant = {value_key(name) for name, meaning in names if meaning}
        table.account.values = [v for v in table.account.values if value_key(v.text) not in meant]
    if (typed := table.texts.get("outcome")) and "fatal" not in map(fold, set(typed)):
        table.values["outcome"] = _in_one_scheme(table.values["outcome"])
    return table


def incidents_in(table: Table, progress: Progress = SILENT) -> list[Incident]:
    """The rows of a table that are neither rejected nor left out, in its order."""
    values = canonical_values(table) | {name: table.values[name] for name in DETAILS}
    values["date"] = [day and day.isoformat() for day in values["date"]]
    values |= {
        n: _later_dates(table, n, values["date"]) for n, f in DETAILS.items() if f.kind == "date"
    }
    values["own_class"] = _own_classes(table, values["outcome"])
    closures = _closures(table)
    # Most files lack most columns, and copying a blank incident is quicker than filling one.
    given = {name: cells for name, cells in values.items() if cells != [None] * len(cells)}
    blank, good, incidents = dict.fromkeys([*values, "stage"]), set(table.good_positions()), []
    for position, row in enumerate(zip(*given.values(), strict=True)):
        if position % _REPORT_EVERY == 0:
            progress.report(position / len(table), "Checking incidents")
        if position in good:
            incident: Incident = blank.copy()
            incident.update(zip(given, row, strict=False))
            back = incident["days_lost"] is None and incident["returned"] and incident["date"]
            if back and not is_intact(incident["document_no"]):
                incident["days_lost"] = days_between(incident["date"], incident["returned"])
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
    """Among MSHA's classes a death is its code 01. Beside "minor", or so named, it is "fatal"."""
    others = set(outcomes) - {None, *_AS_MSHA}
    is_mshas = others and others <= OUTCOMES.keys()
    return [_AS_MSHA.get(each or "", each) for each in outcomes] if is_mshas else outcomes


def _own_classes(table: Table, outcomes: list[str | None]) -> list[str | None]:
    """Each outcome as the register words it, where we would word it otherwise."""
    if "outcome" not in table.texts or table.header_of("outcome").upper() == "DEGREE_INJURY":
        return table.values["own_class"]

    @cache
    def own(text: str, outcome: str) -> str | None:
        ours = outcome_name(outcome)
        same = fold(text) == fold(ours) if meaning_of(outcome) else text == ours
        return None if same or text == outcome else " ".join(text.split()) or None

    rows = zip(table.values["own_class"], table.texts["outcome"], outcomes, strict=True)
    return [given or (outcome and own(text, outcome)) for given, text, outcome in rows]


def _later_dates(table: Table, name: str, days: list[str | None]) -> list[str | None]:
    """A column of dates that follow the incident's. One that does not is left blank."""
    texts = table.values[name]
    distinct = set(texts) - {None}
    read = {}
    try:
        parse = DATE.parser(
            distinct,
            table.header_of(name),
            table.rejected.day_first.get("date", table.matching.day_first),
        )
        for text in distinct:
            with suppress(BadValue):
                read[text] = parse(text).isoformat()
    except AmbiguousDates:
        pass
    dates = list(map(read.get, texts))
    for position, (text, later, day) in enumerate(zip(texts, dates, days, strict=True)):
        if text and (not later or later < (day or "")):
            dates[position] = None
            table.leave_blank(position, name, f"“{text}” is not a clear date after the incident")
    return dates


def _closures(table: Table) -> list[bool | None]:
    """Whether each row says that its case is closed; None where its table has no way to say so."""
    values, signs = table.values, {"returned", "closing_document"}
    if not signs & table.present:
        return values["status"]
    # Even a date that a spreadsheet has spoilt shows that the worker is back.
    back = {
        text: text and (any(map(str.isdigit, text)) or fold(text) in ("yes", "y"))
        for text in set(values["returned"])
    }
    rows = zip(
        values["status"],
        values["returned"],
        values["closing_document"],
        table.having(signs),
        strict=True,
    )
    return [
        bool(back[returned] or closed) if stated is None and can_tell else stated
        for stated, returned, closed, can_tell in rows
    ]
