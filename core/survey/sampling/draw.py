"""Planning a round: a stratified random sample of the roster, or quotas without one."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from core.errors import MineRiskError
from core.i18n import Message, phrases
from core.progress import SILENT, Progress
from core.study.backups import back_up
from core.study.erasure import withdrawn_people
from core.study.study import Study
from core.survey.form.questionnaire import STRATUM
from core.survey.sampling.allocation import Allocation, allocate, margin_of_error, suggest_size
from core.survey.sampling.assignment import assign, planned_mines
from core.survey.sampling.calls import Outcome, State, last_visits, respondent_states
from core.survey.sampling.plan import (
    STRATIFIERS,
    UNASSIGNED,
    Cell,
    Draw,
    Plan,
    Stratum,
    Worker,
    describe,
    designations,
    head_counts,
    in_order,
    label_of,
    load_draws,
    load_plan,
    mine_key,
    store_plan,
)
from core.survey.sampling.roster import (
    LARGEST_ROSTER,
    check_titles_answered,
    load_roster,
    read_roster,
    store_roster,
)
from core.survey.store import samples as store
from core.tables.parse.cells import fold
from core.tables.read.matching import Matching
from core.tables.read.receipt import Receipt

USUAL_MARGIN = 0.05
FEWEST_RESERVES = 10


@dataclass(frozen=True)
class Design:
    """What the officer asks for."""

    size: int | None = None
    """None takes the size that `margin` calls for."""
    margin: float = USUAL_MARGIN
    allocation: Allocation = Allocation.PROPORTIONAL
    by: tuple[str, ...] = ()
    """Those of `STRATIFIERS` that split the designations."""
    seed: int = 0
    reserves: int = 100
    """For every hundred workers drawn."""
    sizes: Mapping[Cell, int] = field(default_factory=dict)
    """For a hand-set allocation."""
    panel: str = ""
    """An earlier round, whose respondents are drawn before anybody else."""


@dataclass(frozen=True)
class SamplingFrame:
    """The roster's strata, on which to try designs without drawing anybody."""

    populations: dict[Cell, int]
    available: dict[Cell, int]
    """Without those who have withdrawn, or whom a panel's earlier round found to have left."""
    labels: dict[Cell, str]

    def suggested_size(self, margin: float) -> int:
        wanted = suggest_size(margin, sum(self.populations.values()))
        return min(max(wanted, len(self.populations)), sum(self.available.values()))

    def sizes(self, design: Design) -> dict[Cell, int]:
        if design.allocation is not Allocation.MANUAL:
            size = design.size or self.suggested_size(design.margin)
            sizes = allocate(size, list(self.available.values()), design.allocation)
            return dict(zip(self.available, sizes, strict=True))
        for cell, size in design.sizes.items():
            if not 0 <= size <= (most := self.available.get(cell, 0)):
                name = self.labels.get(cell) or label_of(cell, {})
                raise MineRiskError(f"{name} has {most:,} workers to draw from, not {size:,}.")
        if not any(design.sizes.values()):
            raise MineRiskError("Give at least one stratum a size.")
        return {cell: design.sizes.get(cell, 0) for cell in self.available}

    def margin(self, sizes: Mapping[Cell, int]) -> float:
        return margin_of_error([self.populations[cell] for cell in sizes], list(sizes.values()))

    def promise(self, sizes: Mapping[Cell, int]) -> str:
        """What a sample of these sizes is good for."""
        if all(size == self.populations[cell] for cell, size in sizes.items()):
            return Message("Everyone is interviewed, so nothing is left to chance.")
        words = Message(
            "With {count:,} interviews, a share of the workforce is known to within ±{points:.1f} "
            "points, 19 times in 20.",
            count=sum(sizes.values()),
            points=100 * self.margin(sizes),
        )
        left_out = "" if all(sizes.values()) else Message("Groups set to 0 are left out of it.")
        return phrases(words, left_out)


@dataclass(frozen=True)
class SampleReceipt(Receipt):
    """Of a roster's import, and of the sample that was drawn from it."""

    figures: dict[str, Any] = field(default_factory=dict)
    words: str = "No sample was drawn."

    def counts(self) -> dict[str, Any]:
        return super().counts() | self.figures

    def summary(self, noun: str) -> str:
        return phrases(super().summary(noun), self.words, separator="\n")


def sampling_frame(study: Study, by: Sequence[str] = (), panel: str = "") -> SamplingFrame:
    if not (populations := head_counts(study, by)):
        raise MineRiskError(Message("There is no roster to draw from. Import one, or set quotas."))
    available, names = Counter(populations), designations(study)
    for row in store.on_roster(study, _ineligible(study, panel)):
        available[Cell(row["designation"], **{name: row[name] for name in by})] -= 1
    labels = {cell: label_of(cell, names) for cell in populations}
    return SamplingFrame(populations, dict(available), labels)


def roster_stratifiers(study: Study) -> list[str]:
    """Those of `STRATIFIERS` that the roster has values for."""
    cells = head_counts(study, STRATIFIERS)
    return [name for name in STRATIFIERS if any(getattr(cell, name) for cell in cells)]


def draw_sample(study: Study, design: Design) -> Plan:
    """Draw the current round's sample, in the place of any earlier one."""
    study.require_office()
    check_titles_answered(study)
    with study.transaction():
        frame = sampling_frame(study, design.by, design.panel)
        for name in design.by:
            if not any(getattr(cell, name) for cell in frame.populations):
                raise MineRiskError(
                    f"The roster names no {name}s, so the sample cannot be split by {name}."
                )
        sizes = frame.sizes(design)
        strata = [Stratum(c, frame.populations[c], {UNASSIGNED: sizes[c]}) for c in sizes]
        plan = Plan(
            strata, design.by, design.allocation, design.seed, design.reserves, panel=design.panel
        )
        ranks, queues = panel_ranks(study, design.panel), defaultdict(list)
        workers = eligible_workers(study, design.panel)
        for worker in sorted(workers, key=lambda w: (ranks.get(w.person, 0), lot(w, design.seed))):
            queues[plan.cell(worker)].append(worker)
        draws = [
            Draw(worker)
            for cell, size in sizes.items()
            for worker in queues[cell][: size + _reserves(size, design.reserves)]
        ]
        return _adopt(study, plan, draws)


def eligible_workers(study: Study, panel: str) -> list[Worker]:
    ineligible = _ineligible(study, panel)
    return [worker for worker in load_roster(study) if worker.person not in ineligible]


def panel_ranks(study: Study, panel: str) -> dict[str, int]:
    """By person: -1 for that round's respondents, who go first, and 1 for its refusers."""
    if not panel:
        return {}
    ranks = {v.person: 1 for v in last_visits(study, panel) if v.outcome is Outcome.REFUSED}
    states = respondent_states(study, panel)
    return ranks | {person: -1 for person in states if states[person] is State.INTERVIEWED}


def _ineligible(study: Study, panel: str) -> set[str]:
    visits = last_visits(study, panel) if panel else []
    return withdrawn_people(study) | {v.person for v in visits if v.outcome is Outcome.LEFT}


def sample_roster(
    study: Study,
    path: Path,
    design: Design,
    matching: Matching | None = None,
    progress: Progress = SILENT,
) -> SampleReceipt:
    """Make a file the roster and draw from it: both, or neither."""
    table = read_roster(study, path, matching, progress)
    doubts = {value.field for value in table.account.unanswered if value.suggestion != value.text}
    if doubts & {STRATUM, *design.by}:
        # With workers missing, or one mine as two, the sample would stand for another workforce.
        return SampleReceipt(0, 0, table.rejected, notes=table.notes)
    back_up(study, "before an import")
    with study.transaction():
        receipt = store_roster(study, table, replace=True)
        if receipt.rejected and len(receipt.rejected) == len(table):
            return SampleReceipt(**vars(receipt))
        figures, words = describe(study, draw_sample(study, design))
    return SampleReceipt(**vars(receipt), figures=figures, words=words)


def lot(worker: Worker, seed: int) -> bytes:
    """A worker's random place in their stratum.

    It rests on the seed and their number alone, so the roster's order does not matter, and a
    larger sample with the same seed keeps everyone who was drawn before.
    """
    return hashlib.sha256(f"{seed} {worker.number.casefold()}".encode()).digest()


def set_quotas(
    study: Study, quotas: Mapping[Cell, int], populations: Mapping[Cell, int] | None = None
) -> Plan:
    """Plan the current round without a roster. With the strata's sizes, totals are weighted."""
    study.require_office()
    populations, names = populations or {}, designations(study)
    cells = in_order(study, (cell for cell in quotas if quotas[cell] or populations.get(cell)))
    if not 0 < sum(quotas.values()) <= LARGEST_ROSTER:
        raise MineRiskError(f"The quotas must add up to between 1 and {LARGEST_ROSTER:,}.")
    if len({bool(cell.mine) for cell in cells}) > 1:
        raise MineRiskError("Give a mine with every quota, or with none.")
    if len({bool(populations.get(cell)) for cell in cells}) > 1:
        raise MineRiskError("Give the number of workers for every stratum, or for none.")
    if len({(cell.designation, mine_key(cell.mine)) for cell in cells}) < len(cells):
        raise MineRiskError("A mine is named twice, in two spellings.")
    for cell in cells:
        if quotas[cell] > (populations.get(cell) or math.inf):
            raise MineRiskError(f"The quota of {label_of(cell, names)} is above its workforce.")
    strata = [Stratum(c, populations.get(c) or None, {UNASSIGNED: quotas[c]}) for c in cells]
    with study.transaction():
        return _adopt(study, Plan(strata, ("mine",) if cells[0].mine else ()), [])


def cell_named(study: Study, text: str, by: Sequence[str] = ()) -> Cell:
    """The stratum written as DESIGNATION, and after an @ each, its values of `by` or its mine."""
    names = by or ["mine"]
    designation, *typed = (part.strip() for part in text.split("@", len(names)))
    known = {
        fold(name): value for value, label in designations(study).items() for name in (value, label)
    }
    if fold(designation) not in known:
        choices = ", ".join(designations(study))
        raise MineRiskError(f"{designation} is not a designation. Choose from {choices}.")
    spellings = {mine_key(part): part for cell in head_counts(study, names) for part in cell[1:]}
    parts = (spellings.get(mine_key(part), part) for part in typed)
    return Cell(known[fold(designation)], **dict(zip(names, parts, strict=False)))


def _reserves(size: int, percent: int) -> int:
    return max(FEWEST_RESERVES, math.ceil(size * percent / 100)) if size and percent else 0


def _adopt(study: Study, plan: Plan, draws: list[Draw]) -> Plan:
    """Store a plan. Laptops that shared the last one share this, and keep whom they can."""
    last = None if load_plan(study) else plan.panel
    earlier = load_plan(study, last)
    holders = {draw.worker.person: draw.laptop for draw in load_draws(study, last)}
    draws = [draw._replace(laptop=holders.get(draw.worker.person, UNASSIGNED)) for draw in draws]
    if draws:
        plan = _with_shares_as_held(plan, draws)
    store_plan(study, plan, draws)
    study.log("Drew a sample" if plan.drawn else "Set quotas", plan.full_method)
    if not (earlier and earlier.postings):
        return plan
    mines = set(planned_mines(study))
    postings = [(name, mine if mine in mines else "") for name, mine in earlier.postings.items()]
    return assign(study, postings, even_out=False)


def _with_shares_as_held(plan: Plan, draws: list[Draw]) -> Plan:
    holders = defaultdict(list)
    for draw in draws:
        holders[plan.cell(draw.worker)].append(draw.laptop)
    strata = [replace(s, shares=dict(Counter(holders[s.cell][: s.target]))) for s in plan.strata]
    return replace(plan, strata=strata)
