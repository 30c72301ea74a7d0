"""Which keys give which answer: the same on the screen, on the keypad and on the paper form."""

import re
from dataclasses import replace

from core.survey.entry.drafts import Draft
from core.survey.form.answers import DECLINED, Answer, AnswerError, check_answer
from core.survey.form.questionnaire import LABEL, Choice, Kind, Question
from core.survey.records.identity import western_digits

DECLINE_KEY = "-"
"""Declines any question, and lies on the numeric keypad."""


def keyed_choices(question: Question) -> dict[str, Choice]:
    """The choices by their keys: a scale's own numbers, or else 1, 2, 3 and so on."""
    if all(str(choice.value).isdecimal() for choice in question.choices):
        return {str(choice.value): choice for choice in question.choices}
    return {str(place): choice for place, choice in enumerate(question.choices, 1)}


def decline_key(question: Question) -> str:
    """0, which is nearer to hand, wherever that cannot be an answer."""
    return DECLINE_KEY if question.kind is Kind.NUMBER or "0" in keyed_choices(question) else "0"


def takes_one_key(question: Question) -> bool:
    """Whether a single key settles the answer, with no Enter after it."""
    return question.kind is not Kind.NUMBER and all(len(k) == 1 for k in keyed_choices(question))


def keyed_answer(question: Question, typed: str) -> Answer:
    """The answer that `typed` stands for, in digits of any script."""
    keys = western_digits(typed).strip()
    if keys in (DECLINE_KEY, decline_key(question)):
        return DECLINED
    if question.kind is Kind.NUMBER:
        answer: Answer = keys
        if re.fullmatch(r"-?\d{1,12}([.,]\d+)?", keys):
            number = float(keys.replace(",", "."))
            answer = int(number) if number.is_integer() else number
        check_answer(question, answer)
        return answer
    choices = keyed_choices(question)
    if keys not in choices:
        raise AnswerError(
            question, "The answer must be one of {choices}.", choices=", ".join(choices)
        )
    return choices[keys].value


def keys_of(question: Question, answer: Answer | None) -> str:
    """What was keyed to give `answer`; nothing for a question not asked."""
    if answer is None:
        return ""
    if answer == DECLINED:
        return decline_key(question)
    chosen = (key for key, choice in keyed_choices(question).items() if choice.value == answer)
    return next(chosen, str(answer))


def is_masked(draft: Draft, question: Question) -> bool:
    """Whether the respondent keyed this answer in private, so that it must not be shown."""
    return draft.interview.private and question.name == LABEL


def without_answer(draft: Draft, name: str) -> Draft:
    """The draft with this question left blank, as it can be on paper."""
    key = draft.form[name].key
    answers = {other: given for other, given in draft.interview.answers.items() if other != key}
    return replace(draft, interview=replace(draft.interview, answers=answers))
