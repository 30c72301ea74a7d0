"""Progress against target, and response rates, by stratum and by laptop."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from core.i18n import Message
from core.study.erasure import withdrawn_people
from core.study.study import Study
from core.survey.form.versions import current_round
from core.survey.records.cases import counted_interviews
from core.survey.sampling.calls import (
    Call,
    Outcome,
    State,
    Visit,
    all_calls,
    last_visits,
    respondent_states,
)
from core.survey.sampling.plan import Cell, Plan, Seen, designations, in_order, label_of
from core.survey.sampling.strata import cells_of_interviews, plan_or_roster

if TYPE_CHECKING:
    import pandas as pd

ELSEWHERE = Message("Group not known")
NOT_ASSIGNED = Message("Not assigned")

_OTHER = Cell("")
_LAPTOP_COUNTS = ("target", "interviewed", "refused", "absent")
_LOSSES = ("refused", "absent", "withdrawn", "excluded")
"""What counts against the response rate."""


@dataclass(frozen=True)
class Tally:
    plan: Plan
    """Without targets if the round has no sample or quotas."""
    calls: list[Call]
    stratum_rows: list[dict[str, Any]]
    """`stratum` and its parts, `population`, `target`, `interviewed`, `refused`, `absent`,
    `withdrawn`, `excluded`, `left`, `call_backs`, `response_rate` (`responded` over `approached`),
    `remaining`, `short` (how many reserves are lacking) and `undrawn`."""
    laptop_rows: list[list[Any]]
    interviewed: int
    refused: int
    absent: int
    withdrawn: int
    response_rate: float | None
    """Interviews among those approached. None if nothing says how many were."""

    @cached_property
    def strata(self) -> pd.DataFrame:
        import pandas as pd  # A laptop does without.

        return pd.DataFrame(self.stratum_rows)

    @cached_property
    def laptops(self) -> pd.DataFrame:
        """`laptop`, `target`, `interviewed`, `refused` and `absent`."""
        import pandas as pd

        return pd.DataFrame(self.laptop_rows, columns=["laptop", *_LAPTOP_COUNTS])

    @property
    def target(self) -> int:
        return self.plan.target

    @property
    def remaining(self) -> int:
        """Interviews beyond one stratum's target do not make up for another's."""
        return sum(row["remaining"] for row in self.stratum_rows)

    @property
    def surplus(self) -> int:
        """The interviews that fill no planned place."""
        return self.interviewed - (self.target - self.remaining)

    @property
    def short(self) -> int:
        """How many places stay empty because the reserves have run out."""
        return sum(row["short"] for row in self.stratum_rows)

    @property
    def method(self) -> str:
        unplanned = Message("No sample was drawn and no quotas were set.")
        return self.plan.method if self.target else unplanned


def tally(study: Study, round_name: str | None = None, language: str = "en") -> Tally:
    round_name = round_name or current_round(study)
    interviews = counted_interviews(study, round_name)
    plan, calls = plan_or_roster(study, round_name), all_calls(study, round_name)
    labels = designations(study, language)
    targets = {stratum.cell: stratum.target for stratum in plan.strata}
    targets = targets or dict.fromkeys(map(Cell, labels), 0)
    by_cell: defaultdict[Cell, Counter[str]] = defaultdict(Counter)
    by_laptop: defaultdict[str, Counter[str]] = defaultdict(Counter)

    for stratum in plan.strata:
        for laptop, share in stratum.shares.items():
            by_laptop[laptop or NOT_ASSIGNED]["target"] += share
    for cell, count in Counter(cells_of_interviews(study, plan, interviews)).items():
        by_cell[cell if cell in targets or cell.designation else _OTHER]["interviewed"] += count
    # A listed worker fills their laptop's place, wherever the interview was keyed in.
    holders = {call.worker.person: call.draw.laptop for call in calls}
    for each in interviews:
        by_laptop[holders.get(each.person) or each.station or study.station]["interviewed"] += 1
    held = respondent_states(study, round_name)
    for draw, state, _, called, visit in calls:
        if state is State.WAITING:
            continue
        counts = by_cell[plan.cell(draw.worker)]
        # A laptop's list also shrinks by those who were interviewed elsewhere.
        counts["interviewed"] += draw.seen == Seen.INTERVIEWED and draw.worker.person not in held
        counts["call_backs"] += state is State.DUE and visit is not None
        if state is State.INTERVIEWED:
            counts["responded"] += called
        elif called or state in (State.REFUSED, State.ABSENT, State.LEFT):
            counts[state] += 1
    drawn = {call.worker.person for call in calls}
    for loss in losses(study, round_name):
        by_laptop[loss.station][loss.outcome] += 1
        if loss.person not in drawn:
            by_cell[_OTHER][loss.outcome] += 1

    total = sum(by_cell.values(), Counter())
    listed = Counter(plan.cell(call.worker) for call in calls)
    populations = {stratum.cell: stratum.population for stratum in plan.strata}
    strata = [
        {
            "stratum": label_of(cell, labels) or ELSEWHERE.in_language(language),
            **plan.parts(cell),
            "population": populations.get(cell) or math.nan,
            "undrawn": (populations.get(cell) or 0) - listed[cell],
            **_stratum_counts(by_cell[cell], targets.get(cell, 0), plan.drawn),
        }
        for cell in in_order(study, targets.keys() | by_cell.keys() or {_OTHER})
    ]
    laptops = [
        [laptop, *(by_laptop[laptop][column] for column in _LAPTOP_COUNTS)]
        for laptop in sorted(by_laptop)
        if by_laptop[laptop].total()
    ]
    return Tally(
        plan,
        calls,
        strata,
        laptops,
        total["interviewed"],
        total["refused"],
        total["absent"],
        total["withdrawn"],
        _overall_rate(by_cell, total, plan),
    )


def losses(study: Study, round_name: str) -> list[Visit]:
    """The refusals, absences and departures that no interview or withdrawal has overtaken."""
    done = respondent_states(study, round_name).keys() | withdrawn_people(study)
    visits = last_visits(study, round_name)
    return [v for v in visits if v.outcome is not Outcome.LATER and v.person not in done]


def _stratum_counts(counts: Counter[str], target: int, drawn: bool) -> dict[str, float]:
    rate = _rate(counts["responded"], counts) if drawn and target else None
    return {
        "target": target,
        "interviewed": counts["interviewed"],
        **{name: counts[name] for name in (*_LOSSES, "left", "call_backs", "responded")},
        "approached": _approached(counts["responded"], counts),
        "response_rate": math.nan if rate is None else rate,
        "remaining": max(0, target - counts["interviewed"]),
        "short": max(0, target - counts["responded"] - counts["due"]) if drawn else 0,
    }


def _overall_rate(
    by_cell: dict[Cell, Counter[str]], total: Counter[str], plan: Plan
) -> float | None:
    if plan.drawn:  # Those who were not drawn count on neither side.
        return _rate(total["responded"], total - by_cell.get(_OTHER, Counter()))
    return _rate(total["interviewed"], total) if total["refused"] or total["absent"] else None


def _rate(responded: int, counts: Counter[str]) -> float | None:
    return responded / approached if (approached := _approached(responded, counts)) else None


def _approached(responded: int, counts: Counter[str]) -> int:
    return responded + sum(counts[loss] for loss in _LOSSES)
