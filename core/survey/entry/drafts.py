"""Interviews under way. Each answer is on disk before the next question shows."""

import datetime
import json
import uuid
from dataclasses import asdict, dataclass, replace

from core.errors import MineRiskError
from core.i18n import Message
from core.study.erasure import withdrawn_people
from core.study.study import Study, Topic
from core.survey.form.answers import Answer, check_answer, check_answers, check_experience
from core.survey.form.questionnaire import Questionnaire
from core.survey.form.versions import all_forms, current_form, current_round
from core.survey.records.identity import person_of, tidy_number, withdrawal_code
from core.survey.records.interviews import (
    Consent,
    Interview,
    Source,
    add_interviews,
    replaced_revisions,
)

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

    @property
    def position(self) -> int:
        """The index of the first question not asked yet; past the last when all have been."""
        asked = [question.key in self.interview.answers for question in self.form.questions]
        return [*asked, False].index(False)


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
    replacing: Draft | None = None,
) -> Draft:
    """Begin an interview, dated today unless `date` says otherwise, once consent is given."""
    form = current_form(study)
    interview = Interview(
        id=str(uuid.uuid4()),
        form=form.id,
        round=current_round(study),
        consent=consent,
        person="" if practice else person_of(study, respondent_id),
        respondent_id=tidy_number(respondent_id) if consent == Consent.INDIVIDUAL else "",
        interviewer=interviewer.strip(),
        mine=mine.strip(),
        date=datetime.date.today().isoformat() if date is None else date,
        source=source,
        station=study.station,
        practice=practice,
    )
    draft = Draft(interview, form, f"{datetime.datetime.now():%Y-%m-%d %H:%M}")
    with study.transaction(Topic.DRAFTS) as connection:
        if interview.person in withdrawn_people(study):
            raise Withdrawn
        if replacing:
            discard_draft(study, replacing.interview.id)
        connection.execute(
            "INSERT INTO drafts VALUES (?, ?, ?)",
            (interview.id, interview.person, _state(draft)),
        )
    return draft


def change_consent(study: Study, draft: Draft, consent: Consent, respondent_id: str = "") -> Draft:
    """Store a change of mind. Widening takes the number that the interview was begun with."""
    interview = replace(draft.interview, consent=consent, respondent_id="")
    if consent is Consent.INDIVIDUAL and not interview.practice:
        person = person_of(study, respondent_id)
        if not person:
            raise MineRiskError("Individual advice needs the employee number.")
        if interview.person not in ("", person):
            raise MineRiskError("This interview was begun with another employee number.")
        if person in withdrawn_people(study):
            raise Withdrawn
        interview = replace(interview, person=person, respondent_id=tidy_number(respondent_id))
    draft = replace(draft, interview=interview)
    save_draft(study, draft)
    return draft


def with_answer(
    draft: Draft, name: str, answer: Answer, *, seconds: float | None = None, private: bool = False
) -> Draft:
    """The draft with one more answer, checked but not stored. `seconds` is how long it took."""
    interview, question = draft.interview, draft.form[name]
    answers = interview.answers | {question.key: answer}
    check_answer(question, answer)
    # Not on age: going back to mend it must not be blocked by the experience typed after it.
    if name == "experience":
        check_experience(draft.form, answers)
    if seconds is not None:
        total = (interview.seconds or 0) + min(seconds, LONGEST_ANSWER_SECONDS)
        interview = replace(interview, seconds=round(total, 2))
    interview = replace(interview, answers=answers, private=interview.private or private)
    return replace(draft, interview=interview)


def save_draft(study: Study, draft: Draft) -> None:
    with study.transaction(Topic.DRAFTS) as connection:
        connection.execute(
            "UPDATE drafts SET person = ?, state = ? WHERE id = ?",
            (draft.interview.person, _state(draft), draft.interview.id),
        )
        if not study.value("SELECT changes()"):
            raise MineRiskError(
                Message("This interview is no longer open: it was finished or erased.")
            )


def finish_draft(study: Study, draft: Draft) -> str:
    """Make the draft an interview, and return the withdrawal code to give the respondent."""
    check_answers(draft.form, draft.interview.answers)
    with study.transaction():
        save_draft(study, draft)
        discard_draft(study, draft.interview.id)
        add_interviews(study, [draft.interview])
    return withdrawal_code(study, draft.interview.id)


def discard_draft(study: Study, draft_id: str) -> None:
    with study.transaction(Topic.DRAFTS) as connection:
        connection.execute("DELETE FROM drafts WHERE id = ?", (draft_id,))


def open_drafts(study: Study) -> list[Draft | DamagedDraft]:
    """Oldest first."""
    forms = all_forms(study)
    stored = study.rows("SELECT id, CAST(state AS BLOB) FROM drafts ORDER BY rowid")
    return [_parse(draft_id, state, forms) for draft_id, state in stored]


def draft_of(study: Study, respondent_id: str) -> Draft | None:
    """The newest unfinished interview of the worker with this employee number."""
    person = person_of(study, respondent_id)
    drafts = (draft for draft in reversed(open_drafts(study)) if isinstance(draft, Draft))
    return next((draft for draft in drafts if person and draft.interview.person == person), None)


def already_interviewed(study: Study, respondent_id: str) -> bool:
    """Whether this round has a finished interview with this employee number."""
    if not (person := person_of(study, respondent_id)):
        return False
    sql = "SELECT id FROM revisions WHERE person = ? AND round = ?"
    revisions = set(study.column(sql, (person, current_round(study))))
    return bool(revisions - replaced_revisions(study))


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
