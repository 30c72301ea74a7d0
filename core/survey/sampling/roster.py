"""The staff roster that samples are drawn from: importing, viewing and correcting it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.errors import MineRiskError
from core.progress import SILENT, Progress
from core.study.imports import note_edited, past_imports
from core.study.study import Study
from core.survey.exchange.headers import choice_list, choice_parser, respondent_column
from core.survey.exchange.intake import importing, read_for, remembered_values
from core.survey.form.questionnaire import STRATUM
from core.survey.form.versions import current_form
from core.survey.mines import all_mines, listed_mine, similar_mine
from core.survey.records.identity import person_of, tidy_number
from core.survey.sampling.plan import Worker, designations
from core.survey.store import roster as store
from core.tables.parse import cells
from core.tables.parse.columns import OUT_OF_SCOPE, Column, value_key
from core.tables.read.matching import Matching
from core.tables.read.receipt import Receipt
from core.tables.read.table import Table

if TYPE_CHECKING:
    import pandas as pd

LARGEST_ROSTER = 500_000


_HEADERS = {
    "respondent_id": "PIS, EIS, NEIS, token, id",
    "name": "employee name, worker name, full name, name of employee, emp name, name of the "
    "employee, name of workman, name of the workman, name of worker, name of the worker, "
    "name of workmen, name of person, name of the person, name and surname, नाम, "
    "कर्मचारी का नाम, कामगार का नाम",
    STRATUM: "post, job title, cadre, category, desig, desgn, पद, पदनाम",
    "mine": "mine name, name of mine, colliery, unit, place of posting, खदान, खदान का नाम",
    "father": "father's name, father's or husband's name, father's/husband's name, father/husband "
    "name, father name, husband's name, name of father, name of father/husband, guardian's name, "
    "S/o, S/o or W/o, S/o W/o, S/o D/o W/o, पिता का नाम, पिता/पति का नाम",
    "trade": "occupation, job, nature of employment, nature of work, काम",
    "shift": "relay, पाली",
    "section": "department, dept, district, विभाग, अनुभाग",
    "contractor": "contractor name, name of contractor, agency, agency name, employer, ठेकेदार",
}
ROSTER_LABELS = {
    "number": "Employee number",
    "name": "Name",
    "father": "Father's or husband's name",
    STRATUM: "Designation",
    "trade": "Trade",
    "mine": "Mine",
    "section": "Section",
    "shift": "Shift",
    "contractor": "Contractor",
}
_NUMBER_TAKEN = (
    "the roster has this number for {name} at {mine}. If mines share numbers, put a letter for the "
    "mine before them. If it is one worker, correct the roster"
)
_FEWEST_WAITING, _WAITING_SHARE = 3, 0.05
_LEFT = re.compile(
    r"(?i)(list of )?(retire[de]|left(\W*$| (the )?(job|service|workers|staff))|separat(ed|ions)"
    r"|resigned|terminated|dismissed|superannuated|deceased|expired|inactive|ex-(emp|worker|staff))"
)
_HAVE_LEFT = "Left out, as they have left the mine"
_GROUPS = ("trade", "shift", "section", "contractor")
_TEXTS = [name for name in ROSTER_LABELS if name not in ("number", STRATUM)]
_WRITTEN_ONCE: dict[str, Any] = {"repeats": True, "in_titles": True, "titled": lambda _: False}


def roster_columns(study: Study) -> list[Column]:
    form = current_form(study)
    if STRATUM not in form:
        raise MineRiskError(f"The questionnaire has no question named {STRATUM} to stratify by.")
    headers = {name: tuple(texts.split(", ")) for name, texts in _HEADERS.items()}
    number = respondent_column(lambda cell: tidy_number(cells.identifier(cell)))
    aliases = (*number.aliases, *headers[number.name])
    strata = replace(choice_list(form[STRATUM]), nothing="Out of scope", scopes_rows=True)
    texts = (Column(name, ROSTER_LABELS[name], headers[name], _single_spaced) for name in _TEXTS)
    titles = Column(STRATUM, parse=choice_parser(form[STRATUM]))

    def is_title(text: str) -> bool:
        return not text.isdigit() and titles.reads(text)

    return [
        replace(number, aliases=aliases, required=True, names_row=True),
        Column(
            STRATUM,
            ROSTER_LABELS[STRATUM],
            headers[STRATUM],
            choice_parser(form[STRATUM]),
            required=True,
            stand_in="trade",
            values=strata,
            keeps_texts=True,
            repeats=True,
            then=_leave_out_leavers,
            fits=lambda _, texts: sum(map(is_title, texts)) / len(texts),
        ),
        *(
            replace(column, **_WRITTEN_ONCE) if column.name in ("section", "shift") else column
            for column in texts
        ),
        Column("first_name", "First name", ("given name",), _single_spaced, then=_join_names),
        Column("last_name", "Last name", ("surname", "family name"), _single_spaced),
        Column("has_left", "Status, such as Retired", parse=_has_left, fits=_fits_status),
    ]


def _has_left(text: str) -> bool:
    return bool(_LEFT.match(text.strip()))


def _fits_status(header: str, texts: list[str]) -> float:
    return "status" in header.lower() and any(map(_has_left, texts))


def _leave_out_leavers(table: Table) -> None:
    """Those whose status says so, or their sheet or title where others' does not."""
    blocks = table.blocks()
    gone = [block for block in blocks if _has_left(block.sheet) or _has_left(block.title)]
    if len(gone) == len(blocks):  # The user chose this very list.
        gone = []
    if not gone and "has_left" not in table.present:
        return
    for position, has_left in enumerate(table.values["has_left"]):
        if has_left or (gone and table.block_at(position) in gone):
            table.leave_out(position, _HAVE_LEFT)


def _join_names(table: Table) -> None:
    values = table.values
    if table.present & {"first_name", "last_name"}:
        rows = zip(values["name"], values["first_name"], values["last_name"], strict=True)
        values["name"] = [_full_name(name or first, last) for name, first, last in rows]


def _full_name(name: str | None, last: str | None) -> str | None:
    return name if name and name.endswith(last or "") else " ".join(filter(None, (name, last)))


def import_roster(
    study: Study,
    path: Path,
    *,
    replace: bool = False,
    matching: Matching | None = None,
    progress: Progress = SILENT,
) -> Receipt:
    """Add a file's workers and update those already there. `replace` drops all others."""
    return store_roster(study, read_roster(study, path, matching, progress), replace=replace)


def read_roster(study: Study, path: Path, matching: Matching | None, progress: Progress) -> Table:
    study.require_office()
    table = read_for(study, path, roster_columns(study), matching, progress)
    if len(table) > LARGEST_ROSTER:
        raise MineRiskError(f"A roster may list up to {LARGEST_ROSTER:,} workers. Split the study.")
    return table


def store_roster(study: Study, table: Table, *, replace: bool) -> Receipt:
    with importing(study, "roster", table) as entry:
        # A worker whose row is rejected is still in the file.
        people = [person_of(study, number or "") for number in table.values["respondent_id"]]
        stored = store.select_people(study, Worker._fields, people)
        before = {worker[0]: Worker._make(worker) for worker in stored}
        workers = _listed_workers(study, table, people, {} if replace else before)
        notes = table.notes
        # A file of which no row can be used must not empty the roster.
        listed = (person for at, person in enumerate(people) if at not in table.left_out)
        if replace and workers and (gone := store.people(study).difference(listed)):
            store.remove(study, gone)
            notes.append(f"Workers taken off the roster, as the file lacks them: {len(gone):,}.")
        # In the table's own order, which is the quickest to write.
        same = {w.person for w in workers if w == before.get(w.person)} if before else set()
        changed = sorted(
            [w for w in workers if w.person not in same] if same else workers, key=itemgetter(0)
        )
        add_workers(study, changed)
        entry.repeated["roster"] = list(zip(same))
        added = len(workers) - len(before.keys() & map(itemgetter(0), workers))
        if updated := len(changed) - added:
            notes.insert(
                0, _changes([(before[w.person], w) for w in changed if w.person in before])
            )
        skipped = len(table) - len(table.rejected) - added - updated
        entry.detail |= {"replaces": replace, "untitled": _untitled(table, people)}
        receipt = Receipt(added, skipped, table.rejected, updated, notes)
        entry.summary = receipt.summary("worker")
    return receipt


def check_titles_answered(study: Study) -> None:
    """Refuse to go on with a roster that lacks a real share of its files' workers."""
    waiting: dict[str, str] = {}
    for entry in past_imports(study, "roster"):
        waiting |= entry.detail.get("untitled", {})
        if entry.detail.get("replaces"):
            break
    if len(waiting) < _FEWEST_WAITING:
        return
    people, answers = store.people(study), remembered_values(study).get(STRATUM, {})
    dismissed = {title for title, answer in answers.items() if answer in (None, OUT_OF_SCOPE)}
    titles = [t for p, t in waiting.items() if p not in people and value_key(t) not in dismissed]
    if len(titles) >= max(_FEWEST_WAITING, _WAITING_SHARE * len(people)):
        raise MineRiskError(
            f"The roster lacks {len(titles):,} workers whose titles have no stratum yet, such as "
            f"“{titles[0]}”, so a sample would miss them. Import it again, and say what each is."
        )


def _untitled(table: Table, people: list[str]) -> dict[str, str]:
    """The title of each person who was rejected for it."""
    unknown = {value_key(each.text) for each in table.account.unanswered if each.field == STRATUM}
    titles = {people[at]: table.texts[STRATUM][at] for at in table.rejected.by_position}
    return {person: t for person, t in titles.items() if person and value_key(t) in unknown}


def _changes(pairs: list[tuple[Worker, Worker]]) -> str:
    counts = {
        label.lower(): sum(getattr(old, name) != getattr(new, name) for old, new in pairs)
        for name, label in ROSTER_LABELS.items()
    }
    return f"Changed: {', '.join(f'{label} ({n:,})' for label, n in counts.items() if n)}."


def add_workers(study: Study, workers: Iterable[Worker]) -> None:
    store.put(study, Worker._fields, workers)


def load_roster(study: Study) -> list[Worker]:
    return list(map(Worker._make, store.select(study, Worker._fields)))


def roster_details(study: Study, names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """These fields of each `Worker`."""
    return map(tuple, store.select(study, names))


def roster_table(study: Study) -> pd.DataFrame:
    """The columns of `ROSTER_LABELS`, in words, by mine and number."""
    import pandas as pd

    names = list(ROSTER_LABELS)
    table = pd.DataFrame(map(tuple, store.select(study, names)), columns=names, dtype="str")
    table[STRATUM] = table[STRATUM].replace(designations(study))
    return table.sort_values(["mine", "number"]).set_index("number", drop=False).rename_axis(None)


def correct_worker(study: Study, number: str, changes: Mapping[str, str]) -> None:
    """Change a worker's details, given by the names of `ROSTER_LABELS`, or add a worker.

    Samples that were already drawn keep the worker as they were then.
    """
    study.require_office()
    columns = {column.name: column for column in roster_columns(study)}
    columns["number"] = columns["respondent_id"]
    details = {}
    for name, text in changes.items():
        if name not in ROSTER_LABELS:
            raise MineRiskError(f"A worker has no “{name}”, only {', '.join(ROSTER_LABELS)}.")
        try:
            details[name] = str(columns[name].parse(text.strip()))
        except cells.BadValue as error:
            raise MineRiskError(f"{ROSTER_LABELS[name]}: “{text}” {error}.") from None
    with study.transaction():
        old = roster_worker(study, number)
        if not old and number and STRATUM not in details:
            raise MineRiskError(
                f"The roster has no worker {number}; zeros in front count. To add one, give a "
                "designation too."
            )
        worker = (old or Worker("", tidy_number(number), "", "", ""))._replace(**details)
        worker = worker._replace(
            person=person_of(study, worker.number), mine=listed_mine(study, worker.mine)
        )
        if not (worker.number and worker.designation):
            raise MineRiskError("A worker needs an employee number and a designation.")
        if worker.mine not in (mines := all_mines(study)) and (
            like := similar_mine(worker.mine, mines)
        ):
            raise MineRiskError(
                f"Is {worker.mine} {like}? If it is another mine, add it to the list first."
            )
        if roster_worker(study, worker.number) not in (None, old):
            raise MineRiskError(f"Another worker already has the number {worker.number}.")
        store.remove(study, [old.person] if old else [])
        add_workers(study, [worker])
        note_edited(study, "roster", worker.person)
        study.log("Corrected the roster" if old else "Added a worker to the roster")


def remove_workers(study: Study, numbers: Sequence[str]) -> None:
    """Take workers off the roster. Their interviews stay: erasing those is a withdrawal."""
    study.require_office()
    with study.transaction():
        if missing := [number for number in numbers if not roster_worker(study, number)]:
            raise MineRiskError(f"The roster has no worker {missing[0]}.")
        store.remove(study, [person_of(study, number) for number in numbers])
        study.log("Took workers off the roster", str(len(numbers)))


def roster_worker(study: Study, number: str) -> Worker | None:
    row = store.find(study, Worker._fields, person_of(study, number))
    return Worker._make(row) if row else None


def _listed_workers(
    study: Study, table: Table, people: list[str], known: dict[str, Worker]
) -> list[Worker]:
    """Each worker once. What the file leaves blank stays as `known` has it."""
    question, values = current_form(study)[STRATUM], table.values
    # A designation that is more than the name of its stratum is the worker's trade.
    strata = {cells.fold(n) for c in question.choices for n in (str(c.value), *c.label.values())}
    titles = {
        t: _single_spaced(t) for t in set(table.texts[STRATUM]) if cells.fold(t) not in strata
    }
    trades = (
        t or titles.get(title)
        for t, title in zip(values["trade"], table.texts[STRATUM], strict=True)
    )
    columns = values | {"number": values["respondent_id"], "trade": list(trades)}
    columns |= {name: _one_spelling(columns[name]) for name in _GROUPS}
    columns[STRATUM] = [value and str(value) for value in values[STRATUM]]
    texts = [[value or "" for value in columns[name]] for name in Worker._fields[1:]]
    workers = list(map(Worker._make, zip(people, *texts, strict=True)))
    first: dict[str, int] = {}
    for position in table.good_positions():
        worker = workers[position]
        if not worker.number:
            table.reject(table.row_at(position), "the employee number is missing", "respondent_id")
        elif not worker.designation:
            table.reject(table.row_at(position), "the designation is missing", STRATUM)
        else:
            if known and (old := known.get(worker.person, worker)) != worker:
                if _is_another(worker, old):
                    cause = _NUMBER_TAKEN.format(name=old.name, mine=old.mine)
                    table.reject(table.row_at(position), cause, "respondent_id")
                    continue
                details = (new or kept for new, kept in zip(worker, old, strict=True))
                worker = workers[position] = Worker._make(details)
            at = first.setdefault(worker.person, position)
            if at != position and _details(workers[at]) != _details(worker):
                cause = f"{table.place_of(at)} has this number with other details"
                table.reject(table.row_at(position), cause, "respondent_id")
    return [workers[position] for position in first.values()]


def _is_another(new: Worker, old: Worker) -> bool:
    """Mines number their tokens by themselves, so another name at another mine is no correction."""
    if not (new.name and old.name and new.mine and old.mine) or new.mine == old.mine:
        return False
    return not get_close_matches(new.name.casefold(), [old.name.casefold()], 1, 0.7)


def _one_spelling(texts: list[str | None]) -> list[str | None]:
    """The commonest letter case of each, as shifts "A" and "a" would be two strata."""
    if not any(texts):
        return texts
    spellings = {(text or "").casefold(): text for text, _ in Counter(texts).most_common()[::-1]}
    return [spellings[(text or "").casefold()] for text in texts]


def _details(worker: Worker) -> tuple[str, ...]:
    return tuple(text.casefold() for text in worker[2:])


def _single_spaced(cell: str) -> str:
    return "" if cell in ("NIL", "nil", "None", "none") else " ".join(cell.split())
