"""Who is to be interviewed next, and the refusals and absences that call up reserves.

Each laptop has its own queue in each stratum, so two laptops never call up the same reserve.
Who is due is worked out afresh from the queues and is not stored, so merging cannot upset it.
"""

from collections import defaultdict
from enum import StrEnum, auto
from functools import cache
from typing import NamedTuple

from core.errors import MineRiskError
from core.i18n import Message
from core.study.erasure import withdrawn_people
from core.study.study import Role, Study, Topic
from core.survey.form.versions import current_round
from core.survey.records.identity import person_of
from core.survey.sampling.plan import UNASSIGNED, Draw, load_draws, load_plan
from core.survey.store import revisions, samples


class Outcome(StrEnum):
    """Of a visit. Between two laptops' visits of the same turn, the earlier one here holds."""

    REFUSED = auto()
    ABSENT = auto()
    AGAIN = auto()
    """Takes back a refusal or an absence."""


class State(StrEnum):
    DUE = auto()
    WAITING = auto()
    """A reserve who is not needed yet."""
    INTERVIEWED = auto()
    REFUSED = auto()
    ABSENT = auto()
    WITHDRAWN = auto()


class Call(NamedTuple):
    """A drawn worker, and where the fieldwork stands with them."""

    draw: Draw
    state: State
    reserve: bool
    called: bool
    """Whether the queue has reached them."""

    @property
    def number(self) -> str:
        return self.draw.number

    @property
    def name(self) -> str:
        return self.draw.name

    @property
    def designation(self) -> str:
        return self.draw.designation

    @property
    def mine(self) -> str:
        return self.draw.mine


class Visit(NamedTuple):
    person: str
    outcome: Outcome
    station: str


def all_calls(study: Study, round_name: str | None = None) -> list[Call]:
    """Everyone drawn for the round, in order."""
    if round_name in (None, current_round(study)):
        return study.cached(_work_out_calls, Topic.FIELDWORK, Topic.VISITS, Topic.INTERVIEWS)
    return _work_out_calls(study, round_name)


def _work_out_calls(study: Study, round_name: str | None = None) -> list[Call]:
    round_name = round_name or current_round(study)
    with study.reading():
        plan, draws = load_plan(study, round_name), load_draws(study, round_name)
        if not (plan and draws):
            return []
        settled = {v.person: State(v.outcome) for v in standing_visits(study, round_name)}
        settled |= dict.fromkeys(interviewed_people(study, round_name), State.INTERVIEWED)
        settled |= {draw.person: State.INTERVIEWED for draw in draws if draw.seen}
        settled |= dict.fromkeys(withdrawn_people(study), State.WITHDRAWN)
    shares = {(s.cell, laptop): n for s in plan.strata for laptop, n in s.shares.items()}
    passed: defaultdict[object, int] = defaultdict(int)
    filled: defaultdict[object, int] = defaultdict(int)
    cell_of, calls = cache(plan.cell), []
    due, waiting, interviewed = State.DUE, State.WAITING, State.INTERVIEWED  # Slow to look up.
    for draw in draws:
        queue = cell_of(draw.designation, draw.mine), draw.laptop
        share = shares.get(queue, 0)
        called = filled[queue] < share
        state = settled.get(draw.person, due if called else waiting)
        calls.append(Call(draw, state, passed[queue] >= share, called))
        passed[queue] += 1
        filled[queue] += state is due or state is interviewed
    return calls


def calls_due(study: Study) -> list[Call]:
    """Whom this computer should interview. The office has those whom no laptop has been given."""
    own = UNASSIGNED if study.role is Role.OFFICE else study.station
    return [c for c in all_calls(study) if c.state is State.DUE and c.draw.laptop == own]


def find_call(study: Study, number: str) -> Call | None:
    person = person_of(study, number)
    return next((call for call in all_calls(study) if call.draw.person == person), None)


def record_outcome(study: Study, number: str, outcome: Outcome) -> Call | None:
    """Note a refusal or an absence, or take one back, and return the reserve that it calls up.

    Someone who gives no number is only counted.
    """
    person, round_name = person_of(study, number), current_round(study)
    if not person and outcome is not Outcome.REFUSED:
        raise MineRiskError(Message("Give the worker's employee number."))
    waiting = {call.draw.person for call in all_calls(study) if call.state is State.WAITING}
    if outcome is Outcome.AGAIN and person in withdrawn_people(study):
        raise MineRiskError(
            Message("This worker has withdrawn from the study, and is not to be asked.")
        )
    visit = {"round": round_name, "person": person, "outcome": outcome, "station": study.station}
    samples.add_visit(study, visit)
    due = (call for call in all_calls(study) if call.state is State.DUE)
    return next((call for call in due if call.draw.person in waiting), None)


def standing_visits(study: Study, round_name: str) -> list[Visit]:
    """Each worker's last refusal or absence, unless taken back. Turns decide, never clocks."""
    ranks = {str(outcome): rank for rank, outcome in enumerate(Outcome)}
    rows = samples.visits(study, round_name)
    rows.sort(key=lambda row: (row["turn"], -ranks[row["outcome"]], row["id"]))
    last = {
        row["person"] or row["id"]: Visit(row["person"], Outcome(row["outcome"]), row["station"])
        for row in rows
    }
    return [visit for visit in last.values() if visit.outcome is not Outcome.AGAIN]


def interviewed_people(study: Study, round_name: str) -> set[str]:
    return study.cached_for(_load_interviewed, round_name, Topic.INTERVIEWS)


def _load_interviewed(study: Study, round_name: str) -> set[str]:
    """A group-only interview never gives a name back to the list, which would say whose it is."""
    replaced = revisions.replaced(study)
    return {
        row["person"]
        for row in revisions.summaries(study)
        if row["round"].casefold() == round_name.casefold()
        and (row["id"] not in replaced or row["consent"] == "group")
    } - {""}
