"""What an answer can be, and the checks that every way of entering one shares."""

from typing import Final

from core.errors import MineRiskError
from core.survey.form.questionnaire import Kind, Question, Questionnaire

Answer = int | float | str
Answers = dict[str, Answer]
"""By `Question.key`. A question that has not been asked has no entry."""

DECLINED: Final = "declined"

YOUNGEST_START = 14
"""Nobody's experience can have begun before this age."""

AGE_BANDS = {"Under 30": 0, "30–39": 30, "40–49": 40, "50 or over": 50}
EXPERIENCE_BANDS = {"Under 5": 0, "5–9": 5, "10–19": 10, "20 or more": 20}
"""Each band's name and the years at which it begins."""
BANDED = {"age": AGE_BANDS, "experience": EXPERIENCE_BANDS}
"""An interview imported with only the band holds its name among the answers, as `age_band`."""


class AnswerError(MineRiskError):
    """An answer that cannot be right. `template` and `values` let the window translate it."""

    def __init__(self, question: Question, template: str, **values: object) -> None:
        super().__init__(template.format(**values))
        self.question, self.template, self.values = question, template, values


def check_answer(question: Question, answer: Answer) -> None:
    if answer == DECLINED:
        return
    if question.kind is Kind.NUMBER:
        if isinstance(answer, str) or not question.minimum <= answer <= question.maximum:
            low, high = f"{question.minimum:g}", f"{question.maximum:g}"
            raise AnswerError(question, "Give a number from {low} to {high}.", low=low, high=high)
    elif all(answer != choice.value for choice in question.choices):
        choices = ", ".join(str(choice.value) for choice in question.choices)
        raise AnswerError(question, "The answer must be one of {choices}.", choices=choices)


def check_experience(form: Questionnaire, answers: Answers) -> None:
    if "age" not in form or "experience" not in form:
        return
    age, experience = answers.get(form["age"].key), answers.get(form["experience"].key)
    if (
        isinstance(age, int | float)
        and isinstance(experience, int | float)
        and age - experience < YOUNGEST_START
    ):
        raise AnswerError(
            form["experience"],
            "{experience} years of work does not fit an age of {age}. Check both.",
            experience=f"{experience:g}",
            age=f"{age:g}",
        )


def check_answers(form: Questionnaire, answers: Answers) -> None:
    """Raise `AnswerError` for the first answer that cannot be right."""
    for question in form.questions:
        if question.key in answers:
            check_answer(question, answers[question.key])
    check_experience(form, answers)
