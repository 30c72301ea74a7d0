"""A round's plan: its strata, their targets, and each laptop's share of them."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from enum import IntEnum
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from core.i18n import Message
from core.study.study import Study, Topic
from core.survey.form.questionnaire import STRATUM
from core.survey.form.versions import current_form, current_round
from core.survey.sampling.allocation import Allocation
from core.survey.store import samples as store
from core.text import joined

UNASSIGNED = ""
"""In the place of a laptop's name."""


class Cell(NamedTuple):
    """What tells strata apart. What the plan is not stratified by is empty."""

    designation: str
    mine: str = ""
    shift: str = ""
    section: str = ""
    trade: str = ""


STRATIFIERS = Cell._fields[1:]
"""What a sample can be stratified by, beside the designation."""


@dataclass(frozen=True)
class Stratum:
    cell: Cell
    population: int | None
    shares: dict[str, int]
    """How many interviews each laptop is to bring."""

    @property
    def target(self) -> int:
        return sum(self.shares.values())


@dataclass(frozen=True)
class Plan:
    strata: list[Stratum]
    by: tuple[str, ...] = ()
    """Those of `STRATIFIERS` that split its designations."""
    allocation: Allocation = Allocation.MANUAL
    seed: int | None = None
    """None for quotas, which draw nobody."""
    reserves: int = 0
    """How many reserves were drawn for every hundred workers."""
    postings: dict[str, str] = field(default_factory=dict)
    """The laptops that share the work, each with the mine where it stays, or "" for any."""
    panel: str = ""
    """The earlier round whose respondents were drawn first, if any."""

    @property
    def drawn(self) -> bool:
        return self.seed is not None

    @property
    def target(self) -> int:
        return sum(stratum.target for stratum in self.strata)

    def share_of(self, laptop: str) -> int:
        return sum(stratum.shares.get(laptop, 0) for stratum in self.strata)

    @cached_property
    def cell(self) -> Callable[[Any], Cell]:
        """Gives the stratum of a worker, or of anything else with `Cell`'s attributes."""
        names = ("designation", *self.by)
        key_of, cells = attrgetter(*names), {}

        def cell(worker: Any) -> Cell:
            if (key := key_of(worker)) not in cells:
                cells[key] = Cell(**{name: getattr(worker, name) for name in names})
            return cells[key]

        return cell

    def parts(self, cell: Cell) -> dict[str, str]:
        """A stratum's columns in a table."""
        return {name: getattr(cell, name) for name in ("designation", "mine", *self.by)}

    @property
    def method(self) -> str:
        by = joined([Message(name) for name in ("designation", *self.by)])
        workers = sum(stratum.population or 0 for stratum in self.strata)
        if not self.drawn:
            return Message(
                "Quotas by {by}, for {count:,} interviews. They are not a random sample.",
                by=by,
                count=self.target,
            )
        if self.panel:
            return Message(
                "The same people as in round {name}, topped up at random to {count:,} from "
                "{workers:,} workers, within each {by}.",
                name=self.panel,
                count=self.target,
                workers=workers,
                by=by,
            )
        return Message(
            "A random sample of {count:,} from {workers:,} workers, drawn within each {by}.",
            count=self.target,
            workers=workers,
            by=by,
        )

    @property
    def full_method(self) -> str:
        """With what it takes to draw the same sample again."""
        if not self.drawn:
            return self.method
        return f"{self.method} Allocation: {self.allocation}. Seed: {self.seed}."


class Seen(IntEnum):
    """In a pack or on a laptop: what the office already has of a drawn worker."""

    NOTHING = 0
    INTERVIEWED = 1
    EXCLUDED = 2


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


class Draw(NamedTuple):
    """A worker who is in the sample or is one of its reserves."""

    worker: Worker
    """As the roster had them at the time."""
    laptop: str = UNASSIGNED
    seen: int = Seen.NOTHING


_DRAW_COLUMNS = (*Worker._fields, "laptop", "seen")


def load_plan(study: Study, round_name: str | None = None) -> Plan | None:
    if not (stored := store.plan(study, round_name or current_round(study))):
        return None
    data = json.loads(stored)
    strata = [Stratum(**each | {"cell": Cell(*each["cell"])}) for each in data["strata"]]
    by = ("mine",) if data.pop("by_mine", False) else tuple(data.get("by", ()))  # Format 1.
    return Plan(**data | {"strata": strata, "by": by, "allocation": Allocation(data["allocation"])})


def load_draws(study: Study, round_name: str | None = None) -> list[Draw]:
    """In the order of calling. The list is shared: do not alter it."""
    return study.cached_for(_read_draws, round_name or current_round(study), Topic.FIELDWORK)


def _read_draws(study: Study, round_name: str) -> list[Draw]:
    rows = map(tuple, store.draws(study, round_name, _DRAW_COLUMNS))
    return [Draw(Worker._make(worker), laptop, seen) for *worker, laptop, seen in rows]


def store_plan(study: Study, plan: Plan, draws: Iterable[Draw] = ()) -> None:
    """Make this the current round's plan, with `draws` in the order of calling."""
    rows = ((*draw.worker, draw.laptop, draw.seen) for draw in draws)
    store.replace_plan(study, current_round(study), json.dumps(asdict(plan)), _DRAW_COLUMNS, rows)


def head_counts(study: Study, by: Sequence[str] = ()) -> dict[Cell, int]:
    """The roster's strata and their sizes, in the questionnaire's order of designations."""
    columns = ("designation", *by)
    rows = store.head_counts(study, columns)
    counts = {Cell(**{name: row[name] for name in columns}): row["workers"] for row in rows}
    return {cell: counts[cell] for cell in in_order(study, counts)}


def in_order(study: Study, cells: Iterable[Cell]) -> list[Cell]:
    ranks = {designation: rank for rank, designation in enumerate(designations(study))}
    return sorted(cells, key=lambda cell: (ranks.get(cell.designation, len(ranks)), cell))


def designations(study: Study, language: str = "en") -> dict[str, str]:
    """Each designation's label, by its value."""
    form = current_form(study)
    labels = form[STRATUM].labels(language) if STRATUM in form else {}
    return {str(value): label for value, label in labels.items()}


def label_of(cell: Cell, labels: dict[str, str]) -> str:
    return ", ".join(filter(None, (labels.get(cell.designation, cell.designation), *cell[1:])))


@lru_cache(2**15)
def mine_key(mine: str) -> str:
    """What spellings of one mine share. Inner punctuation counts: Pit 1/2 is not Pit 12."""
    return " ".join(unicodedata.normalize("NFKC", mine).casefold().split()).strip(" .")


def describe(study: Study, plan: Plan) -> tuple[dict[str, Any], str]:
    """A plan's figures for scripts, and the same in words."""
    labels = designations(study)
    strata = [plan.parts(s.cell) | {"workers": s.population, "size": s.target} for s in plan.strata]
    lines = [f"{label_of(stratum.cell, labels)}: {stratum.target:,}" for stratum in plan.strata]
    figures = {"size": plan.target, "seed": plan.seed, "strata": strata}
    return figures, "\n".join([plan.full_method, *lines])
