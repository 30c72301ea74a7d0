"""Back-checks: a second person finds a respondent, and asks again what cannot have changed.

The checker gets a name and no answers. The officer gets a finding and no name.
"""

import json
import math
import secrets
from collections import Counter, defaultdict
from collections.abc import Mapping
from enum import StrEnum, auto
from typing import NamedTuple

from core.errors import MineRiskError
from core.fieldwork import store
from core.fieldwork.supervision.queries import Purpose, post
from core.i18n import Message
from core.study.study import Study
from core.survey.form.answers import Answer
from core.survey.form.questionnaire import STRATUM, Question
from core.survey.form.versions import all_forms, current_form, current_round
from core.survey.records.cases import all_cases
from core.survey.records.interviews import Consent, Interview
from core.survey.sampling.assignment import laptop_names
from core.survey.sampling.plan import load_plan
from core.survey.store import revisions, samples

USUAL_PERCENT = 10
_ASKED_AGAIN = (STRATUM, "age", "experience")
_YEARS_OF_LEEWAY = 3
"""Many workers know their age only roughly."""


class CheckFinding(StrEnum):
    WAITING = auto()
    AGREES = auto()
    DIFFERS = auto()
    DENIED = auto()
    """The worker says that there was no interview."""
    NOT_FOUND = auto()


class BackCheck(NamedTuple):
    """As its checker sees it."""

    id: str
    worker: str


class BackCheckResult(NamedTuple):
    """As the officer sees it. Show `interviewer` only in totals."""

    interview: str
    respondent_id: str
    interviewer: str
    finding: CheckFinding


def order_back_checks(study: Study, percent: float = USUAL_PERCENT) -> int:
    """Bring each interviewer's back-checks in this round up to `percent`. Returns how many more.

    They are drawn with no seed, so that no interviewer can foresee them, from the interviews that
    count and whose respondent is on the roster.
    """
    study.require_office()
    round_name, plan = current_round(study), load_plan(study)
    postings = (plan and plan.postings) or dict.fromkeys(laptop_names(study), "")
    posts = samples.respondents_as_listed(study, round_name, or_roster=True)
    listed = {row["person"]: row["mine"] for row in posts}
    ordered = {row["interview"] for row in store.messages(study, Purpose.BACK_CHECK)}
    excluded, by_interviewer = revisions.excluded(study), defaultdict(list)
    for interview in (case.interview for case in all_cases(study)):
        counts = interview.round == round_name and interview.id not in excluded
        if counts and interview.person in listed:
            by_interviewer[interview.interviewer.casefold()].append(interview)
    if not by_interviewer:
        raise MineRiskError("This round has no interview with a worker whom the roster lists.")
    load: Counter[str] = Counter()
    with study.transaction():
        for interviews in by_interviewer.values():
            wanted = math.ceil(len(interviews) * percent / 100)
            wanted -= sum(each.id in ordered for each in interviews)
            secrets.SystemRandom().shuffle(interviews)
            for each in interviews:
                checkers = _checkers(study, each, listed[each.person], postings)
                if wanted > 0 and checkers and each.id not in ordered:
                    checker = min(checkers, key=load.__getitem__)
                    post(study, each, Purpose.BACK_CHECK, "", station=checker)
                    load[checker] += 1
                    wanted -= 1
        study.log("Ordered back-checks", str(load.total()))
    return load.total()


def _checkers(
    study: Study, interview: Interview, mine: str, postings: Mapping[str, str]
) -> list[str]:
    """Another laptop that can reach the mine; else the office, unless that would name a
    group-only respondent there; else any laptop, for a supervisor to use."""
    others = [n for n, post in postings.items() if n != interview.station and post in ("", mine)]
    if others or interview.consent == Consent.INDIVIDUAL:
        return others or [study.station]
    return [interview.station] if interview.station in postings else list(postings)


def back_checks_due(study: Study) -> list[BackCheck]:
    """Those that this computer is to make."""
    rows = store.open_messages(study, study.station)
    return [BackCheck(row["id"], row["text"]) for row in rows if row["kind"] == Purpose.BACK_CHECK]


def back_check_questions(study: Study) -> list[Question]:
    form = current_form(study)
    return [form[name] for name in _ASKED_AGAIN if name in form]


def record_back_check(
    study: Study, check_id: str, answers: Mapping[str, str] | CheckFinding
) -> None:
    """Record the worker's answers, as typed and by field name; or `DENIED` or `NOT_FOUND`."""
    rows = store.open_messages(study, study.station)
    if not (check := next((row for row in rows if row["id"] == check_id), None)):
        raise MineRiskError(Message("That back-check is not on this computer's list."))
    found: dict[str, Answer] | CheckFinding
    if isinstance(answers, CheckFinding):
        found = answers
    else:
        questions = {question.name: question for question in back_check_questions(study)}
        typed = {name: text.strip() for name, text in answers.items() if text.strip()}
        if not typed or typed.keys() - questions.keys():
            raise MineRiskError(
                Message("Give the answer to any of these: {names}.", names=", ".join(questions))
            )
        found = {name: questions[name].from_text(text) for name, text in typed.items()}
    about = {"interview": check["interview"], "person": check["person"], "reply_to": check_id}
    store.add_message(study, about | {"kind": Purpose.REPLY, "text": json.dumps(found)})


def back_check_results(study: Study, round_name: str) -> list[BackCheckResult]:
    if not (checks := store.messages(study, Purpose.BACK_CHECK)):
        return []
    replies = {row["reply_to"]: row["text"] for row in store.messages(study, Purpose.REPLY)}
    held = {case.interview.id: case.interview for case in all_cases(study)}
    return [
        BackCheckResult(
            interview.id,
            interview.respondent_id,
            interview.interviewer,
            _finding(study, interview, replies.get(check["id"])),
        )
        for check in checks
        if (interview := held.get(check["interview"])) and interview.round == round_name
    ]


def failed_back_checks(study: Study) -> list[str]:
    """This round's interviews that failed one, and that the officer has not kept or excluded."""
    decided = revisions.reviews(study)
    return [
        each.interview
        for each in back_check_results(study, current_round(study))
        if each.finding in (CheckFinding.DIFFERS, CheckFinding.DENIED)
        and each.interview not in decided
    ]


def _finding(study: Study, interview: Interview, reply: str | None) -> CheckFinding:
    found = json.loads(reply) if reply else CheckFinding.WAITING
    if isinstance(found, str):
        return CheckFinding(found)
    form = all_forms(study)[interview.form]
    for name, again in found.items():
        first = interview.answers.get(form[name].key) if name in form else None
        if name == STRATUM:
            differs = first in form[name].labels() and first != again
        else:
            numbers = isinstance(first, int | float) and isinstance(again, int | float)
            differs = numbers and abs(first - again) > _YEARS_OF_LEEWAY
        if differs:
            return CheckFinding.DIFFERS
    return CheckFinding.AGREES
