"""Questions and answers in the language in which they are asked."""

from core.survey import REFERENCE, STRATUM, AnswerError, Draft, Question, Text, as_text, in_language
from gui.kit.dialogs import message_of
from gui.kit.language import language, tr


def answer_text(draft: Draft, question: Question, code: str) -> str:
    answer = draft.answer(question.name)
    if question.name in draft.route.skipped:
        return tr("Skipped")
    if answer is None:
        return tr("Blank") if question.may_be_blank else tr("Not asked")
    return tr("Private") if draft.hides(question) else question.show(answer, code)


def filled_in(text: Text, draft: Draft, code: str) -> str:
    """The wording, with earlier answers in the place of references such as ${age}."""

    def value(name: str) -> str:
        if name in draft.form:
            return answer_text(draft, draft.form[name], code)
        return as_text(draft.route.values.get(name, ""))

    return REFERENCE.sub(lambda reference: value(reference[1]), in_language(text, code))


def problem_text(error: Exception, code: str) -> str:
    own = in_language(error.wording, code) if isinstance(error, AnswerError) else ""
    return own or message_of(error)


def respondent_text(draft: Draft) -> str:
    interview = draft.interview
    if interview.practice:
        return tr("Practice")
    if interview.respondent_id:
        return tr("Employee {number}", number=interview.respondent_id)
    return tr("Group statistics only")


def draft_traits(draft: Draft) -> str:
    """When an interview began, and what anyone can see of its worker."""
    seen = [draft.form[name] for name in (STRATUM, "age", "gender") if name in draft.form]
    answers = ((question, draft.answer(question.name)) for question in seen)
    known = [q.show(a, language().code) for q, a in answers if a is not None and q.has_value(a)]
    return ", ".join([draft.started or draft.interview.date, *known])
