"""Who is to be interviewed next, the attempts to find them, and what calls up a reserve.

Each laptop has its own queue in each stratum, so two laptops never call up the same reserve.
Who is due is worked out afresh from the queues and is not stored, so merging cannot upset it.
"""

import datetime
from collections import defaultdict
from enum import StrEnum, auto
from typing import NamedTuple

from core.errors import MineRiskError
from core.i18n import Message
from core.study.erasure import withdrawn_people
from core.study.study import Study, Topic
from core.survey.form.versions import current_round
from core.survey.records.identity import person_of
from core.survey.sampling.plan import UNASSIGNED, Draw, Seen, Worker, load_draws, load_plan
from core.survey.store import revisions, samples

MOST_ATTEMPTS = 3
"""After so many absences a reserve steps in. Fewer would swap night workers for day workers."""

ABSENCE_REASONS = (
    Message("On another shift"),
    Message("Underground or busy"),
    Message("On leave or sick"),
    Message("Could not be found"),
)
RETURN_TIMES = (
    Message("Morning shift"),
    Message("Afternoon shift"),
    Message("Night shift"),
    Message("Tomorrow"),
    Message("Next week"),
)
_TRANSLATABLE = {str(phrase): phrase for phrase in (*ABSENCE_REASONS, *RETURN_TIMES)}


class Outcome(StrEnum):
    """Of a visit. Between two laptops' visits of the same turn, the earlier one here holds."""

    REFUSED = auto()
    LEFT = auto()
    """No longer works there, and so counts on neither side of the response rate."""
    ABSENT = auto()
    LATER = auto()
    """A call-back: the worker stays on the list."""
    AGAIN = auto()
    """Takes back what was recorded, and starts the count of attempts afresh."""


class State(StrEnum):
    DUE = auto()
    WAITING = auto()
    """A reserve who is not needed yet."""
    INTERVIEWED = auto()
    REFUSED = auto()
    LEFT = auto()
    ABSENT = auto()
    WITHDRAWN = auto()
    EXCLUDED = auto()
    """Their group-only interview no longer counts. A reserve takes the place, since a name that
    came back to the list would say whose interview it was."""


class Visit(NamedTuple):
    """The last attempt to find a worker."""

    person: str
    outcome: Outcome
    attempts: int
    station: str
    reason: str
    come_back: str
    interviewer: str
    date: str


class Call(NamedTuple):
    """A drawn worker, and where the fieldwork stands with them."""

    draw: Draw
    state: State
    reserve: bool
    called: bool
    """Whether the queue has reached them."""
    visit: Visit | None

    @property
    def worker(self) -> Worker:
        return self.draw.worker

    @property
    def number(self) -> str:
        return self.worker.number

    @property
    def name(self) -> str:
        return self.worker.name

    @property
    def designation(self) -> str:
        return self.worker.designation

    @property
    def mine(self) -> str:
        return self.worker.mine

    @property
    def attempts(self) -> int:
        return self.visit.attempts if self.visit else 0

    @property
    def after_absence(self) -> Outcome:
        """What one more absence comes to."""
        return Outcome.ABSENT if self.attempts + 1 >= MOST_ATTEMPTS else Outcome.LATER

    def remarks(self) -> list[Message]:
        """What the attempts so far have found."""
        if not (visit := self.visit):
            return []
        remarks = [Message("Tried {count} time", "Tried {count} times", count=visit.attempts)]
        if visit.come_back and visit.outcome is Outcome.LATER:
            remarks.insert(0, Message("Come back: {when}", when=_phrase(visit.come_back)))
        if visit.reason:
            remarks.append(Message("Reason: {reason}", reason=_phrase(visit.reason)))
        return remarks


def all_calls(study: Study, round_name: str | None = None) -> list[Call]:
    """Everyone drawn for the round, in order."""
    topics = Topic.FIELDWORK, Topic.VISITS, Topic.INTERVIEWS
    return study.cached_for(_work_out_calls, round_name or current_round(study), *topics)


def _work_out_calls(study: Study, round_name: str) -> list[Call]:
    with study.reading():
        plan, draws = load_plan(study, round_name), load_draws(study, round_name)
        if not (plan and draws):
            return []
        visits = {visit.person: visit for visit in last_visits(study, round_name)}
        settled = {p: State(v.outcome) for p, v in visits.items() if v.outcome is not Outcome.LATER}
        settled |= {d.worker.person: State[Seen(d.seen).name] for d in draws if d.seen}
        settled |= respondent_states(study, round_name)
        settled |= dict.fromkeys(withdrawn_people(study), State.WITHDRAWN)
    shares = {(s.cell, laptop): n for s in plan.strata for laptop, n in s.shares.items()}
    passed: defaultdict[object, int] = defaultdict(int)
    filled: defaultdict[object, int] = defaultdict(int)
    calls = []
    due, waiting, interviewed = State.DUE, State.WAITING, State.INTERVIEWED  # Slow to look up.
    for draw in draws:
        queue = plan.cell(draw.worker), draw.laptop
        share = shares.get(queue, 0)
        called = filled[queue] < share
        state = settled.get(draw.worker.person, due if called else waiting)
        calls.append(
            Call(draw, state, passed[queue] >= share, called, visits.get(draw.worker.person))
        )
        passed[queue] += 1
        filled[queue] += state is due or state is interviewed
    return calls


def calls_due(study: Study) -> list[Call]:
    """Whom this computer should interview. The office has those whom no laptop has been given."""
    own = UNASSIGNED if study.at_office else study.station
    return [c for c in all_calls(study) if c.state is State.DUE and c.draw.laptop == own]


def find_call(study: Study, number: str) -> Call | None:
    person = person_of(study, number)
    return next((call for call in all_calls(study) if call.worker.person == person), None)


def record_outcome(
    study: Study,
    number: str,
    outcome: Outcome,
    reason: str = "",
    come_back: str = "",
    interviewer: str = "",
) -> Call | None:
    """Note what came of an attempt, and return the reserve that it calls up, if any.

    Someone who refuses without giving a number is only counted.
    """
    person = person_of(study, number)
    if not person and outcome is not Outcome.REFUSED:
        raise MineRiskError(Message("Give the worker's employee number."))
    if outcome in (Outcome.AGAIN, Outcome.LATER) and person in withdrawn_people(study):
        raise MineRiskError(
            Message("This worker has withdrawn from the study, and is not to be asked.")
        )
    waiting = {call.worker.person for call in all_calls(study) if call.state is State.WAITING}
    visit = {
        "round": current_round(study),
        "person": person,
        "outcome": outcome,
        "station": study.station,
        "reason": reason.strip(),
        "come_back": come_back.strip(),
        "interviewer": interviewer.strip(),
        "date": datetime.date.today().isoformat(),
    }
    samples.add_visit(study, visit)
    due = (call for call in all_calls(study) if call.state is State.DUE)
    return next((call for call in due if call.worker.person in waiting), None)


def last_visits(study: Study, round_name: str) -> list[Visit]:
    """Each worker's last visit, unless it was taken back. Turns decide, never clocks."""
    ranks = {str(outcome): rank for rank, outcome in enumerate(Outcome)}
    rows = samples.visits(study, round_name)
    rows.sort(key=lambda row: (row["turn"], -ranks[row["outcome"]], row["id"]))
    last: dict[str, Visit] = {}
    for row in rows:
        earlier = last.pop(key := row["person"] or row["id"], None)
        if row["outcome"] != Outcome.AGAIN:
            details = {name: row[name] for name in Visit._fields[3:]}
            attempts = 1 + (earlier.attempts if earlier else 0)
            last[key] = Visit(row["person"], Outcome(row["outcome"]), attempts, **details)
    return list(last.values())


def respondent_states(study: Study, round_name: str) -> dict[str, State]:
    """`INTERVIEWED` or `EXCLUDED`, by person. One who agreed to be named is simply due again."""
    return study.cached_for(_load_respondent_states, round_name, Topic.INTERVIEWS)


def _load_respondent_states(study: Study, round_name: str) -> dict[str, State]:
    with study.reading():
        replaced, excluded = revisions.replaced(study), revisions.excluded(study)
        rows = revisions.summaries(study)
    states: dict[str, State] = {}
    for row in rows:
        if row["person"] and row["round"].casefold() == round_name.casefold():
            if row["id"] not in replaced and row["interview"] not in excluded:
                states[row["person"]] = State.INTERVIEWED
            elif row["consent"] == "group":
                states.setdefault(row["person"], State.EXCLUDED)
    return states


def _phrase(text: str) -> str:
    return _TRANSLATABLE.get(text, text)
