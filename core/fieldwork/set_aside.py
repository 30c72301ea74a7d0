"""Interviews that a withdrawal has set aside, and the officer's word on whose each is."""

from contextlib import suppress
from typing import NamedTuple

from core.errors import MineRiskError
from core.fieldwork import store
from core.fieldwork.withdrawal import latest_versions, withdraw
from core.study.backups import enforce_withdrawals
from core.study.erasure import amend, coded_interviews, doubtful_interviews, withdrawn_people
from core.study.study import Study, Topic
from core.survey.entry.lookup import known_number
from core.survey.form.questionnaire import STRATUM
from core.survey.form.versions import all_forms, round_title
from core.survey.records.cases import case_of
from core.survey.records.corrections import correct, mine_once_mended
from core.survey.records.identity import person_of, withdrawal_code
from core.survey.records.interviews import Consent, Interview
from core.survey.store.revisions import interview_ids


class SetAside(NamedTuple):
    """What tells one worker from another. No answer is shown, and nothing leads to one."""

    label: str
    """What the officer names it by."""
    entered_as: str
    round: str
    date: str
    interviewer: str
    mine: str
    designation: str
    age: str
    experience: str


def list_set_aside(study: Study) -> list[SetAside]:
    """By the number that they were entered under."""
    found = [_described(study, label, each) for label, each in _by_label(study).items()]
    return sorted(found, key=lambda each: (each.entered_as, each.round, each.date))


def erase_set_aside(study: Study, label: str) -> None:
    """It is the withdrawn worker's."""
    withdraw(study, withdrawal_code(study, _find(study, label).id))


def keep_set_aside(study: Study, label: str, number: str) -> None:
    """It is the interview of the worker with this number, or of an unknown one, and counts again.

    A rival that is then alone under the withdrawn number is erased.
    """
    interview, number = _find(study, label), known_number(study, number)
    person = person_of(study, number)
    with study.transaction(Topic.INTERVIEWS, Topic.FIELDWORK, Topic.RISK):
        if person and person == interview.person:  # So a code was given under a wrong number.
            for mistyped in coded_interviews(study, person):
                amend(study, mistyped, "person", "")
        if person in withdrawn_people(study):
            raise MineRiskError(f"{number} has withdrawn. If the interview is theirs, erase it.")
        named = interview.consent == Consent.INDIVIDUAL
        amend(study, interview.id, "person", person, number if named else "")
        erased = enforce_withdrawals(study)
        mine = mine_once_mended(study, interview, person)
        if mine != interview.mine and not (case := case_of(study, interview.id)).conflict:
            correct(study, case, {"mine": mine}, "It came with a mistyped employee number")
        study.log("Kept an interview that was set aside", f"Interviews erased: {erased}")


class _Rehearsal(Exception):
    """Rolls a decision back once it has shown what it would do."""


def erased_by_keeping(study: Study, label: str, number: str) -> list[SetAside]:
    """Those that `keep_set_aside` would erase. Nothing is changed."""
    with suppress(_Rehearsal), study.transaction():
        before = _by_label(study)
        described = {each.label: each for each in list_set_aside(study)}
        keep_set_aside(study, label, number)
        left = interview_ids(study)
        raise _Rehearsal
    return [described[name] for name, each in before.items() if each.id not in left]


def _by_label(study: Study) -> dict[str, Interview]:
    """Not by UUID, which would find a group-only interview's row in an export."""
    found = latest_versions(study, doubtful_interviews(study))
    return {study.digest(f"set aside {each.id}").hex()[:8]: each for each in found}


def _find(study: Study, label: str) -> Interview:
    study.require_office()
    if not (interview := _by_label(study).get(label.strip().lower())):
        raise MineRiskError(f"No interview is set aside as {label}.")
    return interview


def _described(study: Study, label: str, interview: Interview) -> SetAside:
    form = all_forms(study)[interview.form]
    traits = (
        form[name].show(interview.answers[form[name].key], "en")
        if name in form and form[name].key in interview.answers
        else ""
        for name in (STRATUM, "age", "experience")
    )
    worker = " ".join(store.listed_as(study, [interview.person]) or [interview.respondent_id])
    title = round_title(study, interview.round)
    return SetAside(
        label, worker, title, interview.date, interview.interviewer, interview.mine, *traits
    )
