"""Questions and answers in the window's language."""

from core.survey.answers import DECLINED
from core.survey.drafts import Draft
from core.survey.keying import is_masked
from core.survey.questionnaire import Question, Text, in_language
from gui.kit.language import language, tr


def said(text: Text) -> str:
    return in_language(text, language().code)


def answer_text(draft: Draft, question: Question) -> str:
    answer = draft.answer(question.name)
    if answer is None:
        return tr("Not asked")
    if is_masked(draft, question):
        return tr("Private")
    if answer == DECLINED:
        return tr("Declined")
    labels = (said(choice.label) for choice in question.choices if choice.value == answer)
    return next(labels, str(answer))


def respondent_text(draft: Draft) -> str:
    interview = draft.interview
    if interview.practice:
        return tr("Practice")
    if interview.respondent_id:
        return tr("Employee {number}", number=interview.respondent_id)
    return tr("Group statistics only")
