"""The types of question. Each parses, checks, shows and exports its own answers."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core.i18n import Message, in_every_language
from core.survey.form.answers import Answer, AnswerError, tidy
from core.survey.form.questionnaire import Question
from core.tables.parse import cells


@dataclass(frozen=True, kw_only=True)
class SingleChoice(Question):
    kind = "choice"

    @property
    def takes_one_key(self) -> bool:
        return all(len(key) == 1 for key in self.keyed_choices)

    def cell_parser(self) -> Callable[[str], Answer]:
        spellings = {c.value: [*c.aliases, *c.label.values()] for c in self.choices}
        return cells.choice(spellings, {} if self.numeric else self.labels())

    def xlsform_cells(self, list_name: str) -> dict[str, Any]:
        return {"type": f"select_one {list_name}", "required": "yes"}

    def _from_keys(self, keys: str) -> Answer:
        if keys not in (choices := self.keyed_choices):
            raise self._not_among(list(choices))
        return choices[keys].value

    def _check(self, answer: Answer) -> None:
        if all(answer != choice.value for choice in self.choices):
            raise self._not_among([str(choice.value) for choice in self.choices])

    def _not_among(self, allowed: list[str]) -> AnswerError:
        return AnswerError(
            self, Message("The answer must be one of {choices}.", choices=", ".join(allowed))
        )


@dataclass(frozen=True, kw_only=True)
class Factor(SingleChoice):
    """A choice on the 1 to 5 scale of influence. Only these are a model's features."""

    kind = "factor"
    is_factor = True


@dataclass(frozen=True, kw_only=True)
class Number(Question):
    kind = "number"

    minimum: float
    maximum: float

    def cell_parser(self) -> Callable[[str], Answer]:
        number = cells.number(self.minimum, self.maximum)
        years = re.compile(r"(?i)(?<=\d)\s*(years?|yrs?\.?|साल|वर्ष)$")
        return lambda cell: tidy(number(years.sub("", cell)))

    def xlsform_cells(self, list_name: str) -> dict[str, Any]:
        # Not required: a number has no choice for declining, so it may be left blank.
        return {
            "type": "decimal",
            "constraint": f". >= {self.minimum:.15g} and . <= {self.maximum:.15g}",
            "constraint_message": in_every_language(self.rule),
        }

    @property
    def rule(self) -> Message:
        low, high = f"{self.minimum:g}", f"{self.maximum:g}"
        return Message("Give a number from {low} to {high}.", low=low, high=high)

    def _check(self, answer: Answer) -> None:
        if isinstance(answer, str) or not self.minimum <= answer <= self.maximum:
            raise AnswerError(self, self.rule)


TYPES: dict[str, type[Question]] = {each.kind: each for each in (SingleChoice, Factor, Number)}
