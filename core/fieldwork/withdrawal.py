"""A respondent's withdrawal from the study."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from core.errors import MineRiskError
from core.fieldwork import store
from core.i18n import Message
from core.study.backups import enforce_withdrawals
from core.study.erasure import reach_of
from core.study.study import Study
from core.survey.entry.lookup import find_workers
from core.survey.form.versions import all_forms, round_title
from core.survey.records.cases import all_cases
from core.survey.records.identity import (
    behind_pseudonym,
    looks_like_code,
    parse_code,
    person_of,
    tidy_number,
)
from core.survey.records.interviews import Consent, Interview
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

    @property
    def doubtful(self) -> bool:
        """Whether one round has several interviews, as when a number was mistyped."""
        return any(n > 1 for n in Counter(each.round for each in self.interviews).values())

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
        if self.doubtful:
            lines.append(
                Message(
                    "One round has more than one interview under this number. If one is another "
                    "worker's, mend its number first."
                )
            )
        return lines


def preview_withdrawal(study: Study, number_or_code: str) -> WithdrawalPreview:
    """Whose interviews `withdraw` would erase, and which. Nothing is changed."""
    reach = reach_of(study, _tokens(study, number_or_code))
    found = {
        revision.interview.id: (revision.interview, case.interview.consent)
        for case in all_cases(study)
        for revision in case.revisions
        if revision.interview.id in reach.interviews
    }.values()
    typed = (each.respondent_id for each, consent in found if consent != Consent.GROUP)
    number, name = store.listed_as(study, reach.people) or (next(typed, ""), "")
    interviews = [_described(study, each, consent) for each, consent in found]
    drafts = sum(person in reach.people for person in store.drafts(study).values())
    return WithdrawalPreview(number, name, sorted(interviews), drafts)


def _described(study: Study, interview: Interview, consent: Consent) -> ErasedInterview:
    title, form = round_title(study, interview.round), all_forms(study)[interview.form]
    if consent == Consent.GROUP:
        return ErasedInterview(title, consent, "", "", "", "")
    age = interview.answers.get(form["age"].key, "") if "age" in form else ""
    years = "" if isinstance(age, str) else f"{age:g}"
    return ErasedInterview(
        title, consent, interview.mine, interview.date, interview.interviewer, years
    )


def withdraw(study: Study, number_or_code: str) -> int:
    """Erase a respondent for good, and return how many interviews of theirs the study held.

    It also applies to interviews that arrive later, so a number that is not here is accepted.
    """
    with study.transaction():
        store.add_withdrawals(study, _tokens(study, number_or_code))
        erased = enforce_withdrawals(study)
        study.log("Withdrew a respondent", f"Interviews erased: {erased}")
    return erased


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


def withdrawal_receipt(erased: int) -> str:
    """What to tell the person who recorded the withdrawal."""
    if not erased:
        return Message(
            "No interview here has that number or code, so check it, leading zeros "
            "included. The withdrawal is recorded, and erases any such interview that "
            "arrives later."
        )
    return Message(
        "Interviews erased: {count}, from the backups too. Other computers erase theirs "
        "with the next field pack or merge. Files that were already exported cannot be "
        "recalled.",
        count=erased,
    )
