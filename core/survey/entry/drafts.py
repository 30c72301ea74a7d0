"""Interviews under way. Each answer is on disk before the next question shows."""

import datetime
import json
import uuid
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Self

from core.errors import MineRiskError
from core.i18n import Message
from core.study.erasure import withdrawn_people
from core.study.study import Study
from core.survey.form.answers import Answer
from core.survey.form.questionnaire import Question, Questionnaire
from core.survey.form.routing import Route, details_of
from core.survey.form.versions import all_forms, current_form, current_round
from core.survey.records.identity import person_of, tidy_number, withdrawal_code
from core.survey.records.interviews import (
    Consent,
    Interview,
    Source,
    add_interviews,
)
from core.survey.store import drafts as store
from core.survey.store import revisions

LONGEST_ANSWER_SECONDS = 300
"""A longer pause is an interruption, and counts as this much."""


class Withdrawn(MineRiskError):
    def __init__(self) -> None:
        super().__init__(
            Message("This worker has withdrawn from the study, so no answers can be stored.")
        )


@dataclass(frozen=True)
class Draft:
    interview: Interview
    form: Questionnaire
    """The version that it began with, and ends with."""
    started: str = ""
    """Local time, as YYYY-MM-DD HH:MM, which tells unnamed drafts apart."""

    def answer(self, name: str) -> Answer | None:
        return self.interview.answers.get(self.form[name].key)

    @cached_property
    def route(self) -> Route:
        return self.form.route(self.interview.answers, details_of(self.interview))

    def hides(self, question: Question) -> bool:
        """Whether the respondent keyed this answer in private, so that it must not be shown."""
        return self.interview.private and question.sensitive

    def with_answer(
        self, name: str, answer: Answer | None, seconds: float | None = None, private: bool = False
    ) -> Self:
        """With this answer checked but not stored, or None for a blank. It took `seconds`."""
        interview, question = self.interview, self.form[name]
        answers = {key: given for key, given in interview.answers.items() if key != question.key}
        if answer is not None:
            question.check(answer)
            answers[question.key] = answer
        if seconds is not None:
            total = (interview.seconds or 0) + min(seconds, LONGEST_ANSWER_SECONDS)
            interview = replace(interview, seconds=round(total, 2))
        interview = replace(interview, answers=answers, private=interview.private or private)
        draft = replace(self, interview=interview)
        # This one only: going back to mend the age must not be blocked by the experience.
        draft.route.check_together(only=name)
        return draft


@dataclass(frozen=True)
class DamagedDraft:
    """A draft that cannot be read. It can only be discarded, and blocks nothing else."""

    id: str


def start_draft(
    study: Study,
    consent: Consent,
    respondent_id: str = "",
    *,
    interviewer: str = "",
    mine: str = "",
    date: str | None = None,
    source: Source = Source.SPOKEN,
    practice: bool = False,
    form: Questionnaire | None = None,
    round_name: str | None = None,
) -> Draft:
    """Begin an interview, once consent is given. A paper form brings its date, form and round."""
    form = form or current_form(study)
    interview = Interview(
        id=str(uuid.uuid4()),
        form=form.id,
        round=round_name or current_round(study),
        consent=consent,
        interviewer=interviewer.strip(),
        mine=mine.strip(),
        date=datetime.date.today().isoformat() if date is None else date,
        source=source,
        station=study.station,
        practice=practice,
    )
    with study.transaction():
        interview = _consenting(study, interview, consent, respondent_id)
        draft = Draft(interview, form, f"{datetime.datetime.now():%Y-%m-%d %H:%M}")
        store.insert(study, interview.id, interview.person, _state(draft))
    return draft


def change_consent(study: Study, draft: Draft, consent: Consent, respondent_id: str = "") -> Draft:
    """Store a change of mind. Widening takes the number that the interview was begun with."""
    draft = replace(draft, interview=_consenting(study, draft.interview, consent, respondent_id))
    save_draft(study, draft)
    return draft


def check_consent(consent: Consent, respondent_id: str) -> None:
    if consent is Consent.INDIVIDUAL and not tidy_number(respondent_id):
        raise MineRiskError(Message("Individual advice needs the employee number."))


def _consenting(study: Study, interview: Interview, consent: Consent, number: str) -> Interview:
    """The interview with this consent, and as much of the number as that allows."""
    if interview.practice:
        return replace(interview, consent=consent)
    check_consent(consent, number)
    person = person_of(study, number) or interview.person
    if interview.person not in ("", person):
        raise MineRiskError(Message("This interview was begun with another employee number."))
    if person in withdrawn_people(study):
        raise Withdrawn
    kept = tidy_number(number) if consent is Consent.INDIVIDUAL else ""
    return replace(interview, consent=consent, person=person, respondent_id=kept)


def save_draft(study: Study, draft: Draft) -> None:
    if not store.update(study, draft.interview.id, draft.interview.person, _state(draft)):
        raise MineRiskError(Message("This interview is no longer open: it was finished or erased."))


def finish_draft(study: Study, draft: Draft) -> str:
    """Make the draft an interview, and return the withdrawal code to give the respondent."""
    # A skipped question keeps its answer until now, in case the deciding one was a slip.
    draft = replace(draft, interview=replace(draft.interview, answers=draft.route.answers))
    draft.route.check()
    with study.transaction():
        save_draft(study, draft)
        discard_draft(study, draft.interview.id)
        add_interviews(study, [draft.interview])
    return withdrawal_code(study, draft.interview.id)


def discard_draft(study: Study, draft_id: str) -> None:
    store.delete(study, draft_id)


def open_drafts(study: Study) -> list[Draft | DamagedDraft]:
    """Oldest first."""
    forms = all_forms(study)
    return [_parse(row["id"], row["state"], forms) for row in store.select(study)]


def draft_of(study: Study, respondent_id: str) -> Draft | None:
    """The newest unfinished interview of the worker with this employee number."""
    person = person_of(study, respondent_id)
    drafts = (draft for draft in reversed(open_drafts(study)) if isinstance(draft, Draft))
    return next((draft for draft in drafts if person and draft.interview.person == person), None)


def already_interviewed(study: Study, respondent_id: str, round_name: str | None = None) -> bool:
    """Whether the round has a finished interview with this employee number."""
    person = person_of(study, respondent_id)
    stored = (
        store.revisions_of(study, person, round_name or current_round(study)) if person else set()
    )
    return bool(stored - revisions.replaced(study))


def _state(draft: Draft) -> str:
    return json.dumps(asdict(draft.interview) | {"started": draft.started})


def _parse(draft_id: str, state: bytes, forms: dict[str, Questionnaire]) -> Draft | DamagedDraft:
    try:
        data = json.loads(state)
        typed = {"consent": Consent(data["consent"]), "source": Source(data["source"])}
        started = data.pop("started", "")
        interview = Interview(**data | typed | {"answers": dict(data["answers"])})
        return Draft(interview, forms[interview.form], started)
    except (ValueError, TypeError, KeyError):
        return DamagedDraft(draft_id)
