"""One respondent's way through a questionnaire: what is skipped, what is next, what must agree."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from core.i18n import Message
from core.survey.form.answers import DECLINED, YOUNGEST_START, AnswerError, Answers
from core.survey.form.expressions import Value, evaluate, holds, references

if TYPE_CHECKING:
    from core.survey.form.questionnaire import Item, Question, Questionnaire
    from core.survey.records.interviews import Interview

Step = TypeVar("Step", bound="Item")


def details_of(interview: Interview) -> dict[str, str]:
    """What an expression can use beside the answers."""
    names = ("consent", "round", "mine", "interviewer", "date", "respondent_id")
    return {name: str(getattr(interview, name)) for name in names}


class Route:
    """As in ODK, a skipped question counts as unanswered, whatever was keyed for it before."""

    def __init__(self, form: Questionnaire, answers: Answers, details: Mapping[str, str]) -> None:
        self._form, self._given, self._details = form, answers, details
        self.skipped: set[str] = set()
        """The names of the items whose condition does not hold."""
        for item in form.items if form.has_expressions else ():
            if (item.shown or item.calculation) and not holds(item.relevant, self.values):
                self.skipped.add(item.name)
                self.values[item.name] = ""
            elif item.calculation:
                self.values[item.name] = evaluate(item.calculation, self.values)

    @cached_property
    def values(self) -> dict[str, Value]:
        """What each name stands for in an expression, as it would on a phone."""
        values: dict[str, Value] = dict(self._details)
        for question in self._form.questions:
            answer = self._given.get(question.key, "")
            blank = answer == DECLINED and not question.choices
            values[question.name] = (
                "" if blank else answer if isinstance(answer, str) else float(answer)
            )
        return values

    @property
    def answers(self) -> Answers:
        """Without those to skipped questions."""
        keys = {self._form[name].key for name in self.skipped if name in self._form}
        return {key: answer for key, answer in self._given.items() if key not in keys}

    @property
    def questions(self) -> list[Question]:
        return [question for question in self._form.questions if question.name not in self.skipped]

    @property
    def unanswered(self) -> list[Question]:
        return [q for q in self.questions if q.key not in self._given and not q.may_be_blank]

    def next_item(self, items: Sequence[Step], after: Item | None) -> Step | None:
        """What is asked next among `items`, which are reversed to go back. None at their end."""
        start = 0 if after is None else [item.name for item in items].index(after.name) + 1
        return next((i for i in items[start:] if i.shown and i.name not in self.skipped), None)

    def resumption(self) -> Item | None:
        """Where an interview goes on: after the last answer that comes before the first gap."""
        gaps = {question.name for question in self.unanswered}
        last = None
        for question in self.questions:
            if question.name in gaps:
                break
            last = question if question.key in self._given else last
        return self.next_item(self._form.items, last)

    def check(self) -> None:
        """Raise `AnswerError` for the first answer that cannot be right."""
        for question in self._form.questions:
            if question.key in self._given:
                question.check(self._given[question.key])
        self.check_together()

    def check_together(self, only: str = "") -> None:
        """Raise `AnswerError` if an answer, or the one named `only`, does not fit the others."""
        if only in ("", "experience"):
            self._check_experience()
        for question in self._form.questions if self._form.has_expressions else ():
            answer = self._given.get(question.key)
            if answer is None or only not in ("", question.name) or not question.has_value(answer):
                continue
            if question.name in self.skipped:
                self._check_skipped(question)
            elif not holds(question.constraint, self.values, self.values[question.name]):
                raise AnswerError(question, question.rule_in_words(), question.constraint_message)

    def _check_skipped(self, question: Question) -> None:
        """A file that leaves the deciding question blank contradicts nothing."""
        deciding = references(question.relevant)
        if all(self.values.get(name, "") != "" or name in self.skipped for name in deciding):
            rule = Message("This is asked only if {rule}.", rule=question.relevant)
            raise AnswerError(question, rule)

    def _check_experience(self) -> None:
        form = self._form
        if "age" not in form or "experience" not in form:
            return
        age, years = (self._given.get(form[name].key, "") for name in ("age", "experience"))
        if not (isinstance(age, str) or isinstance(years, str)) and age - years < YOUNGEST_START:
            message = Message(
                "{experience} years of work does not fit an age of {age}. Check both.",
                experience=f"{years:g}",
                age=f"{age:g}",
            )
            raise AnswerError(form["experience"], message)
