"""Questions and answers in the window's language."""

from core.survey import DECLINED, STRATUM, Draft, Question, Text, in_language
from gui.kit.language import language, tr


def said(text: Text) -> str:
    return in_language(text, language().code)


def answer_text(draft: Draft, question: Question) -> str:
    answer = draft.answer(question.name)
    if answer is None:
        return tr("Not asked")
    if draft.hides(question):
        return tr("Private")
    return tr("Declined") if answer == DECLINED else question.show(answer, language().code)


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
    known = [q for q in seen if draft.answer(q.name) not in (None, DECLINED)]
    return ", ".join(
        [draft.started or draft.interview.date, *(answer_text(draft, q) for q in known)]
    )
