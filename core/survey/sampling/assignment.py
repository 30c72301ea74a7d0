"""Sharing a round's sample or quotas among laptops."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from core.errors import MineRiskError
from core.study.study import Study
from core.survey.sampling.calls import Call, State, all_calls, find_call
from core.survey.sampling.plan import (
    UNASSIGNED,
    Cell,
    Draw,
    Plan,
    load_draws,
    load_plan,
    mine_key,
    store_plan,
)
from core.survey.store import samples as store

LONGEST_NAME = 40

Postings = Iterable[tuple[str, str]]
"""Laptops, each with the mine where it stays, or "" for one that goes to the other mines."""


def assign(study: Study, postings: Postings, *, even_out: bool = True) -> Plan:
    """Share the workers not yet seen evenly among these laptops, moving as few as possible.

    Without `even_out`, nobody leaves the list of a laptop that can still see them.
    """
    study.require_office()
    with study.transaction():
        if not (plan := load_plan(study)):
            raise MineRiskError("There is nothing to share yet. Draw a sample or set quotas first.")
        plan = replace(plan, postings=checked_postings(study, postings))
        if plan.drawn:
            plan, draws = _share_sample(plan, all_calls(study), even_out)
            store_plan(study, plan, draws)
        else:
            store_plan(study, plan := _share_quotas(plan))
        study.log("Shared the work among laptops", ", ".join(plan.postings))
    return plan


def move_worker(study: Study, number: str, laptop: str) -> str:
    """Put one worker who is due on another laptop's list, and return that laptop's name.

    Their place in the sample goes with them, so neither laptop's reserves are disturbed.
    """
    study.require_office()
    with study.transaction():
        plan, call, name = load_plan(study), find_call(study, number), laptop_name(study, laptop)
        if not (plan and call and call.state is State.DUE):
            raise MineRiskError(f"{number} is not among those who are still to be interviewed.")
        if name not in (known := laptop_names(study)):
            raise MineRiskError(
                f"No laptop is named {name}. There are: {', '.join(known) or 'none'}."
            )
        strata = []
        for stratum in plan.strata:
            shares = Counter(stratum.shares)
            if stratum.cell == plan.cell(call.worker):
                shares[call.draw.laptop] -= 1
                shares[name] += 1
            strata.append(replace(stratum, shares=dict(+shares)))
        others = (draw for draw in load_draws(study) if draw.worker.person != call.worker.person)
        moved = replace(
            plan, strata=strata, postings=plan.postings | {name: plan.postings.get(name, "")}
        )
        store_plan(study, moved, [call.draw._replace(laptop=name), *others])
        study.log("Moved a worker to another laptop", name)
    return name


def laptop_name(study: Study, typed: str) -> str:
    """The study's spelling of a laptop's name, in whatever letter case it is typed."""
    name = " ".join(unicodedata.normalize("NFC", typed).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise MineRiskError(f"A laptop needs a name of up to {LONGEST_NAME} characters.")
    if name.casefold() == study.station.casefold():
        raise MineRiskError(f"{study.station} is the office's own name. Choose another.")
    return {known.casefold(): known for known in laptop_names(study)}.get(name.casefold(), name)


def laptop_names(study: Study) -> list[str]:
    """Those that have had a pack, and those that have a share of this round."""
    plan = load_plan(study)
    with_keys = store.laptops_with_keys(study)
    return list(dict.fromkeys([*with_keys, *(plan.postings if plan else ())]))


def planned_mines(study: Study) -> list[str]:
    """The mines at which this round has somebody to interview."""
    plan = load_plan(study)
    mines = {draw.worker.mine for draw in load_draws(study)}
    mines |= {stratum.cell.mine for stratum in plan.strata} if plan else set()
    return sorted(mines - {""})


def checked_postings(study: Study, postings: Postings) -> dict[str, str]:
    mines = {mine_key(mine): mine for mine in ("", *planned_mines(study))}
    checked: dict[str, str] = {}
    for typed, mine in postings:
        if mine_key(mine) not in mines:
            raise MineRiskError(f"This round has nobody to interview at a mine named {mine}.")
        if (name := laptop_name(study, typed)).casefold() in map(str.casefold, checked):
            raise MineRiskError(f"Two laptops are named {name}. Give each its own name.")
        checked[name] = mines[mine_key(mine)]
    return checked


def _eligible(plan: Plan, mine: str) -> tuple[str, ...]:
    there = tuple(laptop for laptop, post in plan.postings.items() if post == mine)
    roaming = tuple(laptop for laptop, post in plan.postings.items() if not post)
    return there or roaming or (UNASSIGNED,)


def _share_quotas(plan: Plan) -> Plan:
    load: Counter[str] = Counter()
    strata = []
    for stratum in plan.strata:
        laptops = _eligible(plan, stratum.cell.mine)
        dealt = _deal([UNASSIGNED] * stratum.target, laptops, load)
        strata.append(replace(stratum, shares=dict(Counter(dealt))))
    return replace(plan, strata=strata)


def _share_sample(plan: Plan, calls: Sequence[Call], even_out: bool) -> tuple[Plan, list[Draw]]:
    """Those already seen stay with their laptop, and nobody's turn changes."""
    # Queues are at different depths, so the called go first lest a reserve overtake one.
    calls = sorted(calls, key=lambda call: not call.called)
    draws = [call.draw for call in calls]
    cells = [plan.cell(call.worker) for call in calls]
    shares: defaultdict[Cell, Counter[str]] = defaultdict(Counter)

    def deal(state: State) -> None:
        groups = defaultdict(list)
        for place, call in enumerate(calls):
            stays = not even_out and call.draw.laptop in _eligible(plan, call.mine)
            if call.state is state and not stays:
                groups[cells[place], call.mine if any(plan.postings.values()) else ""].append(place)
        load: Counter[str] = Counter()
        for (cell, mine), places in groups.items():
            laptops = _eligible(plan, mine)
            if state is State.WAITING:  # A laptop with no share of a stratum calls no reserves.
                laptops = tuple(each for each in laptops if shares[cell][each]) or laptops
            dealt = _deal([draws[place].laptop for place in places], laptops, load)
            for place, laptop in zip(places, dealt, strict=True):
                draws[place] = draws[place]._replace(laptop=laptop)

    deal(State.DUE)
    unfilled = {stratum.cell: Counter(stratum.shares) for stratum in plan.strata}
    for call, draw, cell in zip(calls, draws, cells, strict=True):
        if call.called and call.state in (State.DUE, State.INTERVIEWED):
            shares[cell][draw.laptop] += 1
            unfilled[cell][call.draw.laptop] -= 1
    for cell, places in unfilled.items():  # Where the reserves have run out, the target stays.
        for laptop in places.elements():
            shares[cell][laptop if laptop in plan.postings else _eligible(plan, cell.mine)[0]] += 1
    deal(State.WAITING)
    strata = [replace(stratum, shares=dict(shares[stratum.cell])) for stratum in plan.strata]
    return replace(plan, strata=strata), draws


def _deal(holders: Sequence[str], laptops: Sequence[str], load: Counter[str]) -> list[str]:
    """A laptop for each worker: their present holder, as long as that leaves the counts even."""
    each, odd = divmod(len(holders), len(laptops))
    held = Counter(holders)
    # The odd ones stay where they are, or else go to the laptops with the least to do.
    by_claim = sorted(laptops, key=lambda laptop: (held[laptop] <= each, load[laptop]))
    room = Counter({laptop: each + (rank < odd) for rank, laptop in enumerate(by_claim)})
    load.update(room)
    dealt: list[str | None] = []
    for holder in holders:
        stays = room[holder] > 0
        room[holder] -= stays
        dealt.append(holder if stays else None)
    free = (laptop for turn in range(each + 1) for laptop in by_claim if room[laptop] > turn)
    return [next(free) if laptop is None else laptop for laptop in dealt]
