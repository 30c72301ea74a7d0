"""A simulated roster and sample, made to fit simulated interviews."""

import itertools
import random
from collections import Counter, defaultdict

from core.demo.respondents import MINES, simulated_number
from core.study.study import Study
from core.survey.form.questionnaire import STRATUM
from core.survey.form.versions import current_form, current_round
from core.survey.records.cases import all_cases
from core.survey.records.identity import person_of
from core.survey.sampling.allocation import Allocation
from core.survey.sampling.calls import Outcome
from core.survey.sampling.plan import (
    UNASSIGNED,
    Cell,
    Draw,
    Plan,
    Stratum,
    Worker,
    head_counts,
    store_plan,
)
from core.survey.sampling.roster import add_workers
from core.survey.store import samples as store

_WORKERS_PER_INTERVIEW = {"non_executive": 7, "supervisor": 4, "executive": 3}
"""The smaller strata are sampled more heavily, so that weighting shows."""
_SHIFTS = ("Morning", "Afternoon", "Night")
_ON_THE_WAY = ((Outcome.REFUSED, 0.07), (Outcome.ABSENT, 0.05), (None, 0.11))
"""For each interview: the chance of a refusal, of an absence, and of a worker still to be seen."""


def simulate_fieldwork(study: Study, count: int, seed: int = 0) -> None:
    """Add a roster, and a nearly finished sample that the `count` stored interviews came from.

    Each interview's station becomes its laptop.
    """
    chance = random.Random(seed)
    numbers = {person_of(study, number): number for number in map(simulated_number, range(count))}
    unused = map(simulated_number, itertools.count(count))
    stratum_key = current_form(study)[STRATUM].key
    roster: list[Worker] = []
    called: list[Draw] = []
    waiting: list[Draw] = []
    visits = []
    shares: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def hire(designation: str, mine: str, number: str = "") -> Worker:
        number = number or next(unused)
        name = f"Simulated worker {int(number.removeprefix('SIM'))}"
        worker = Worker(person_of(study, number), number, name, designation, mine)
        roster.append(worker._replace(shift=_SHIFTS[len(roster) % len(_SHIFTS)]))
        return roster[-1]

    for interview in (case.interview for case in all_cases(study)):
        if interview.person not in numbers:
            continue
        designation, mine = str(interview.answers[stratum_key]), interview.mine
        laptop = UNASSIGNED if interview.station == study.station else interview.station
        called.append(Draw(hire(designation, mine, numbers.pop(interview.person)), laptop=laptop))
        shares[designation][laptop] += 1
        for outcome, odds in _ON_THE_WAY:
            if chance.random() < odds:
                called.insert(-1, Draw(hire(designation, mine), laptop=laptop))
                if outcome:
                    visits.append(
                        {
                            "person": roster[-1].person,
                            "outcome": str(outcome),
                            "station": interview.station,
                            "interviewer": interview.interviewer,
                            "date": interview.date,
                        }
                    )
                else:
                    shares[designation][laptop] += 1
        others = [
            hire(designation, chance.choice(MINES))
            for _ in range(_WORKERS_PER_INTERVIEW[designation] - 1)
        ]
        waiting.append(Draw(others[0], laptop=laptop))

    with study.transaction():
        add_workers(study, roster)
        strata = [
            Stratum(Cell(cell.designation), workers, dict(shares[cell.designation]))
            for cell, workers in head_counts(study).items()
        ]
        postings = {laptop: "" for laptop in sorted({draw.laptop for draw in called}) if laptop}
        plan = Plan(strata, (), Allocation.MANUAL, seed, 100, postings)
        store_plan(study, plan, called + waiting)
        for visit in visits:
            store.add_visit(study, visit | {"round": current_round(study)})
