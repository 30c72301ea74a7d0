"""The staff roster that samples are drawn from."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from core.errors import MineRiskError
from core.progress import SILENT, Progress
from core.study.backups import back_up
from core.study.imports import recording
from core.study.study import Study
from core.survey.exchange.headers import choice_parser, respondent_column
from core.survey.form.questionnaire import STRATUM
from core.survey.form.versions import current_form
from core.survey.mines import MineNames
from core.survey.records.identity import person_of, tidy_number
from core.survey.store import roster as store
from core.tables.parse import cells
from core.tables.parse.columns import Column
from core.tables.read.matching import Matching
from core.tables.read.reader import read_table
from core.tables.read.receipt import Receipt
from core.tables.read.table import Table

LARGEST_ROSTER = 500_000


class Worker(NamedTuple):
    person: str
    number: str
    name: str
    designation: str
    mine: str
    father: str = ""
    """The father's or husband's name, by which namesakes are told apart."""
    trade: str = ""
    shift: str = ""
    section: str = ""
    contractor: str = ""


def roster_columns(study: Study) -> list[Column]:
    form = current_form(study)
    if STRATUM not in form:
        raise MineRiskError(f"The questionnaire has no question named {STRATUM} to stratify by.")
    number = respondent_column(lambda cell: tidy_number(cells.identifier(cell)))
    numbers = ("PIS no", "EIS no", "NEIS no", "token no", "personnel no", "staff no", "id")
    names = ("employee name", "worker name", "full name", "name of employee", "emp name", "नाम")
    posts = ("post", "job title", "cadre", "category", "पद")
    mines = ("mine name", "name of mine", "colliery", "unit", "खदान")
    return [
        Column(
            number.name,
            number.label,
            (*number.aliases, *numbers),
            number.parse,
            required=True,
            names_row=True,
        ),
        Column("name", "Name", names, _single_spaced),
        Column(STRATUM, "Designation", posts, choice_parser(form[STRATUM]), required=True),
        Column("mine", "Mine", mines, _single_spaced),
    ]


def import_roster(
    study: Study,
    path: Path,
    *,
    replace: bool = False,
    matching: Matching | None = None,
    progress: Progress = SILENT,
) -> Receipt:
    """Add a file's workers and update those already there. `replace` drops all others."""
    table = read_roster(study, path, matching, progress)
    back_up(study, "before a roster import")
    return store_roster(study, table, replace=replace)


def read_roster(study: Study, path: Path, matching: Matching | None, progress: Progress) -> Table:
    study.require_office()
    table = read_table(path, roster_columns(study), matching=matching, progress=progress)
    table.refuse_simulated(study.simulated)
    if len(table) > LARGEST_ROSTER:
        raise MineRiskError(f"A roster may list up to {LARGEST_ROSTER:,} workers. Split the study.")
    return table


def store_roster(study: Study, table: Table, *, replace: bool) -> Receipt:
    with recording(study, "roster", table.place.path.name) as entry:
        before = {worker.person: worker for worker in load_roster(study)}
        workers = _listed_workers(study, table, {} if replace else before)
        notes = list(table.notes)
        # A file of which no row can be used must not empty the roster.
        if replace and workers and (gone := before.keys() - {each.person for each in workers}):
            store.remove(study, gone)
            notes.append(f"Workers taken off the roster, as the file lacks them: {len(gone):,}.")
        add_workers(study, workers)
        added = sum(worker.person not in before for worker in workers)
        updated = sum(worker != before.get(worker.person, worker) for worker in workers)
        skipped = len(table) - len(table.rejected) - added - updated
        receipt = Receipt(added, skipped, table.rejected, updated, notes)
        entry.summary = receipt.summary("worker")
        study.log("Imported a roster", entry.summary)
    return receipt


def add_workers(study: Study, workers: Iterable[Worker]) -> None:
    store.put(study, Worker._fields, workers)


def load_roster(study: Study) -> list[Worker]:
    return list(map(Worker._make, store.select(study, Worker._fields)))


def _listed_workers(study: Study, table: Table, known: dict[str, Worker]) -> list[Worker]:
    """Each worker once. What the file leaves blank stays as `known` has it."""
    mine_named = cache(MineNames(study))
    for mine, _ in Counter(table.values["mine"]).most_common():
        mine_named(mine)  # The commonest spelling of a new mine becomes its name.
    first: dict[str, tuple[int, Worker]] = {}
    for row in table.rows():
        number, name, designation, mine = row.values.values()
        if not number:
            table.reject(row, "the employee number is missing", "respondent_id")
        elif designation is None:
            table.reject(row, "the designation is missing", STRATUM)
        else:
            person = person_of(study, number)
            worker = Worker(person, number, name or "", str(designation), mine_named(mine))
            if old := known.get(person):
                worker = worker._replace(name=worker.name or old.name, mine=worker.mine or old.mine)
            at, earlier = first.setdefault(person, (row.number, worker))
            if _details(earlier) != _details(worker):
                table.reject(row, f"row {at} has this number with other details", "respondent_id")
    return [worker for _, worker in first.values()]


def _details(worker: Worker) -> tuple[str, ...]:
    return worker.name.casefold(), worker.designation, worker.mine


def _single_spaced(cell: str) -> str:
    return " ".join(cell.split())
