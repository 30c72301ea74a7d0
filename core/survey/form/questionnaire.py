"""The questionnaire as data: its questions, their choices and their wording in each language."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from core.i18n import Message
from core.survey.form.answers import (
    DECLINE_KEY,
    DECLINED,
    YOUNGEST_START,
    Answer,
    AnswerError,
    Answers,
    as_number,
)
from core.survey.records.identity import western_digits

Text = dict[str, str]
"""The same words by language code."""

STRATUM = "designation"
LABEL = "risk_frequency"
RISK_CLASSES = {1: "Very low", 2: "Low", 3: "Moderate", 4: "High", 5: "Very high"}
"""The name of each value of `LABEL`, as a level of risk tolerance."""


def in_language(text: Text, language: str = "en") -> str:
    """The wording in `language`, else in English, else in whichever language there is."""
    return text.get(language) or text.get("en") or next(iter(text.values()), "")


@dataclass(frozen=True)
class Choice:
    value: int | str
    label: Text
    aliases: list[str] = field(default_factory=list)
    """Other names that files use for it."""


@dataclass(frozen=True, kw_only=True)
class Question(ABC):
    """An answer's keys are the same on the screen, on the keypad and on the paper form."""

    kind: ClassVar[str]
    """The type's name in a stored questionnaire."""
    is_factor: ClassVar[bool] = False

    name: str
    """The field name in tables and files."""
    key: str
    """What answers are stored under. Rewording keeps it; another question gets another key."""
    title: Text
    text: Text
    hint: Text = field(default_factory=dict)
    group: str = ""
    choices: list[Choice] = field(default_factory=list)

    @property
    def numeric(self) -> bool:
        return all(isinstance(choice.value, int) for choice in self.choices)

    @property
    def keyed_choices(self) -> dict[str, Choice]:
        """The choices by their keys: a scale's own numbers, or else 1, 2, 3 and so on."""
        return {str(c.value if self.numeric else n): c for n, c in enumerate(self.choices, 1)}

    @property
    def takes_one_key(self) -> bool:
        """Whether a single key settles the answer, with no Enter after it."""
        return False

    @property
    def decline_key(self) -> str:
        """0, which is nearer to hand, wherever that cannot be an answer."""
        return "0" if self.choices and "0" not in self.keyed_choices else DECLINE_KEY

    def labels(self, language: str = "en") -> dict[int | str, str]:
        return {choice.value: in_language(choice.label, language) for choice in self.choices}

    def from_keys(self, typed: str) -> Answer:
        """The answer that an interviewer's keys stand for, in digits of any script."""
        keys = western_digits(typed).strip()
        return DECLINED if keys in (DECLINE_KEY, self.decline_key) else self._from_keys(keys)

    def to_keys(self, answer: Answer | None) -> str:
        if answer is None:
            return ""
        if answer == DECLINED:
            return self.decline_key
        return next((k for k, c in self.keyed_choices.items() if c.value == answer), str(answer))

    def from_text(self, text: str) -> Answer:
        """The answer that a correction gives by its stored value."""
        answer = as_number(text) if self.numeric else text
        self.check(answer)
        return answer

    def show(self, answer: Answer, language: str = "en") -> str:
        return next((t for v, t in self.labels(language).items() if v == answer), str(answer))

    def check(self, answer: Answer) -> None:
        """Raise `AnswerError` unless the answer is possible."""
        if answer != DECLINED:
            self._check(answer)

    @abstractmethod
    def cell_parser(self) -> Callable[[str], Answer]:
        """Reads an answer from a user's file, or raises `cells.BadValue`."""

    @abstractmethod
    def xlsform_cells(self, list_name: str) -> dict[str, Any]:
        """The type and constraint of its row in an XLSForm."""

    @abstractmethod
    def _check(self, answer: Answer) -> None: ...

    def _from_keys(self, keys: str) -> Answer:
        return self.from_text(keys)


@dataclass(frozen=True)
class Questionnaire:
    version: int
    languages: dict[str, str]
    """Each language's own name, by code."""
    consent: Text
    prompt: Text
    """What is asked about every factor."""
    groups: dict[str, Text]
    questions: list[Question]
    id: str = field(default="", compare=False)
    """Given once, when a study stores this version, and read back with it ever after."""

    def __getitem__(self, name: str) -> Question:
        return self._by_name[name]

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    @property
    def factors(self) -> list[Question]:
        return [question for question in self.questions if question.is_factor]

    @cached_property
    def _by_name(self) -> dict[str, Question]:
        return {question.name: question for question in self.questions}

    def next_position(self, answers: Answers, after: int | None = None) -> int:
        """The index of the question that follows `after`, or else of the first with no answer.

        It is past the last question when none is left.
        """
        if after is not None:
            return after + 1
        return [*(question.key in answers for question in self.questions), False].index(False)

    def check(self, answers: Answers) -> None:
        """Raise `AnswerError` for the first answer that cannot be right."""
        for question in self.questions:
            if question.key in answers:
                question.check(answers[question.key])
        self.check_together(answers)

    def check_together(self, answers: Answers, only: str = "") -> None:
        """Raise `AnswerError` if an answer, or the one named `only`, does not fit the others."""
        if "age" not in self or "experience" not in self or only not in ("", "experience"):
            return
        age, years = (answers.get(self[name].key, "") for name in ("age", "experience"))
        if not (isinstance(age, str) or isinstance(years, str)) and age - years < YOUNGEST_START:
            message = Message(
                "{experience} years of work does not fit an age of {age}. Check both.",
                experience=f"{years:g}",
                age=f"{age:g}",
            )
            raise AnswerError(self["experience"], message)
