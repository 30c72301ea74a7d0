"""One person's result, and the answers behind it."""

from dataclasses import dataclass

from core.errors import MineRiskError
from core.i18n import Message
from core.risk.features import factor_questions, from_answers
from core.risk.predict import scorer_of
from core.risk.store import ModelRecord, trusted_model
from core.study.study import Study
from core.survey.form.questionnaire import RISK_CLASSES, Question
from core.survey.form.versions import all_forms
from core.survey.records.cases import case_of
from core.survey.records.interviews import Consent, Interview

GROUP_ONLY = "This person agreed to group statistics only, so there is no individual score."


@dataclass(frozen=True)
class Contribution:
    factor: Question
    answer: int
    classes: float
    """How much higher the score is than had this answer been the typical one."""


@dataclass(frozen=True)
class PersonResult:
    probabilities: list[float]
    predicted: int
    low: int
    high: int
    contributions: list[Contribution]
    """Strongest first, whichever way."""


def range_name(low: int, high: int) -> str:
    """Such as "Low to high"."""
    first, last = Message(RISK_CLASSES[low]), Message(RISK_CLASSES[high].lower())
    return Message("{low} to {high}", low=first, high=last) if high > low else first


def chance_text(chance: float) -> str:
    """A percentage that never rounds to a certainty."""
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"


def person_result(study: Study, interview_id: str) -> PersonResult:
    """Score and explain a stored interview, or raise the reason why that may not be."""
    return _result(study, case_of(study, interview_id).interview)


def result_at_interview(study: Study, interview: Interview) -> PersonResult | None:
    """What may be shown as an interview ends, if anything.

    After a private answer nothing is: the estimate is a guess at that very answer.
    """
    record = trusted_model(study)
    if record is None or interview.practice or interview.private:
        return None
    if not study.at_office and may_have_been_seen(study, record, interview):
        return None
    try:
        return _result(study, interview)
    except MineRiskError:
        return None


def may_have_been_seen(study: Study, record: ModelRecord, interview: Interview) -> bool:
    """A laptop is not told whom the model learned from. In a later round it may be anyone but
    a new recruit."""
    form = all_forms(study)[interview.form]
    years = interview.answers.get(form["experience"].key) if "experience" in form else None
    recruit = isinstance(years, int | float) and years < 1
    return not recruit and any(name != interview.round for name in record.numbered_rounds)


def _result(study: Study, interview: Interview) -> PersonResult:
    if interview.consent != Consent.INDIVIDUAL:
        raise MineRiskError(GROUP_ONLY)
    scorer = scorer_of(study)
    answers = from_answers([interview.answers], scorer.record.factors)
    scored = scorer.score(answers, [interview.id], [interview.person])
    if scored.reasons[0]:
        raise MineRiskError(scored.reasons[0])
    [shifts] = scorer.model(int(scored.folds[0])).explain(answers)
    questions = factor_questions(study, scorer.record.factors)
    contributions = [
        Contribution(question, int(answer), float(shift))
        for question, answer, shift in zip(questions, answers[0], shifts, strict=True)
        if shift
    ]
    contributions.sort(key=lambda contribution: -abs(contribution.classes))
    predicted, *chances, low, high = scored.scores[0].tolist()
    return PersonResult(chances, int(predicted), int(low), int(high), contributions)
