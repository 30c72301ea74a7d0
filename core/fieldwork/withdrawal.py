"""A respondent's withdrawal from the study."""

from dataclasses import dataclass
from typing import NamedTuple

from core.errors import MineRiskError
from core.fieldwork import store
from core.i18n import Message
from core.study.backups import enforce_withdrawals
from core.study.erasure import doubtful_interviews, reach_of
from core.study.study import Study
from core.survey.entry.lookup import find_workers
from core.survey.form.versions import all_forms, round_title
from core.survey.records.identity import (
    behind_pseudonym,
    looks_like_code,
    parse_code,
    person_of,
    tidy_number,
)
from core.survey.records.interviews import Consent, Interview, read_revisions
from core.survey.store import revisions as stored


class ErasedInterview(NamedTuple):
    """An interview that a withdrawal would erase. Nothing here leads to a group-only row."""

    round: str
    consent: Consent
    mine: str
    date: str
    interviewer: str
    age: str


@dataclass(frozen=True)
class WithdrawalPreview:
    number: str
    name: str
    """As the roster or the laptop's list has them; empty where nothing says."""
    interviews: list[ErasedInterview]
    drafts: int
    set_aside: int
    """Interviews that may be another worker's, and wait for the officer."""

    @property
    def question(self) -> Message:
        if who := f"{self.number} {self.name}".strip():
            return Message("Withdraw {worker}?", worker=who)
        return Message("Withdraw this respondent?")

    def lines(self) -> list[Message]:
        lines = [
            Message(
                "Interviews to erase: {count}. Unfinished: {drafts}.",
                count=len(self.interviews),
                drafts=self.drafts,
            )
        ]
        for each in self.interviews:
            details = ", ".join(filter(None, (each.round, each.mine, each.date, each.interviewer)))
            details = (
                Message("{details}, age {age}", details=details, age=each.age)
                if each.age
                else details
            )
            lines.append(Message("Round {name}", name=details))
        return [*lines, *_set_aside_lines(self.set_aside)]


class Withdrawal(NamedTuple):
    erased: int
    set_aside: int

    def lines(self) -> list[Message]:
        """What to tell the person who recorded it."""
        if not any(self):
            return [
                Message(
                    "No interview here has that number or code, so check it, leading zeros "
                    "included. The withdrawal is recorded, and erases any such interview that "
                    "arrives later."
                )
            ]
        erased = Message(
            "Interviews erased: {count}, from the backups too. Other computers erase theirs "
            "with the next field pack or merge. Files that were already exported cannot be "
            "recalled.",
            count=self.erased,
        )
        return [*[erased] * bool(self.erased), *_set_aside_lines(self.set_aside)]


def _set_aside_lines(count: int) -> list[Message]:
    line = Message(
        "Set aside: {count}. One round has more than one interview under this number, so one may "
        "be another worker's. They count nowhere. The safety officer says whose each is, under "
        "Responses, and the withdrawn worker's is then erased.",
        count=count,
    )
    return [line] * bool(count)


def preview_withdrawal(study: Study, number_or_code: str) -> WithdrawalPreview:
    """Whose interviews `withdraw` would erase, and which. Nothing is changed."""
    reach = reach_of(study, _tokens(study, number_or_code))
    found = latest_versions(study, reach.interviews)
    typed = (each.respondent_id for each in found if each.respondent_id)
    number, name = store.listed_as(study, reach.people) or (next(typed, ""), "")
    erased = sorted(_described(study, each) for each in found if each.id not in reach.doubtful)
    drafts = sum(person in reach.people for person in store.drafts(study).values())
    return WithdrawalPreview(number, name, erased, drafts, len(found) - len(erased))


def latest_versions(study: Study, interviews: set[str]) -> list[Interview]:
    """Of those that are still here, set aside or not, in the order of entry."""
    revisions = read_revisions(study, stored.revisions_of(study, interviews))
    replaced = {parent for revision in revisions for parent in revision.parents}
    revisions.sort(key=lambda revision: revision.id not in replaced)
    return list({revision.interview.id: revision.interview for revision in revisions}.values())


def _described(study: Study, interview: Interview) -> ErasedInterview:
    title, form = round_title(study, interview.round), all_forms(study)[interview.form]
    if (consent := interview.consent) == Consent.GROUP:
        return ErasedInterview(title, consent, "", "", "", "")
    age = interview.answers.get(form["age"].key, "") if "age" in form else ""
    years = "" if isinstance(age, str) else f"{age:g}"
    return ErasedInterview(
        title, consent, interview.mine, interview.date, interview.interviewer, years
    )


def withdraw(study: Study, number_or_code: str) -> Withdrawal:
    """Erase a respondent for good.

    It also applies to interviews that arrive later, so a number that is not here is accepted.
    """
    with study.transaction():
        store.add_withdrawals(study, tokens := _tokens(study, number_or_code))
        erased = enforce_withdrawals(study)
        study.log("Withdrew a respondent", f"Interviews erased: {erased}")
        set_aside = doubtful_interviews(study) & reach_of(study, tokens).interviews
    return Withdrawal(erased, len(set_aside))


def _tokens(study: Study, number_or_code: str) -> list[str]:
    person = behind_pseudonym(study, number_or_code) or person_of(study, number_or_code)
    code = parse_code(number_or_code)
    if not person:
        raise MineRiskError(Message("Give the worker's employee number or withdrawal code."))
    known = person in stored.people(study)
    if not (code or known) and looks_like_code(number_or_code):
        raise MineRiskError(
            Message("That withdrawal code has a slip in it. Check it and try again.")
        )
    similar = [] if code else find_workers(study, number_or_code)
    if similar and similar[0].number != tidy_number(number_or_code):
        raise MineRiskError(
            Message(
                "Nobody here has that number. If you mean {worker}, type it with those zeros.",
                worker=" ".join(similar[0]).strip(),
            )
        )
    # An employee number may pass for a code by chance, so it is withdrawn as both.
    return [token for token in (person, code) if token]
