"""The questionnaire as data: its items, their choices and their wording in each language."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, ClassVar

from core.i18n import Message
from core.survey.form.answers import DECLINE_KEY, DECLINED, Answer, Answers, as_number
from core.survey.form.routing import Route
from core.survey.records.identity import western_digits

if TYPE_CHECKING:
    from core.tables.parse.cells import Parser
    from core.tables.parse.dates import Dates

Text = dict[str, str]
"""The same words by language code."""

STRATUM = "designation"
RISK_TYPE = "risk_type"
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
    extra: dict[str, Text] = field(default_factory=dict)
    """As `Item.extra`."""
    key: str = ""
    """What is pressed or ticked for it, where that is not to follow from its place."""


@dataclass(frozen=True, kw_only=True)
class Item:
    """One row of a questionnaire: a question, a note, or something that only a phone can do."""

    kind: ClassVar[str]
    """The type's name in a stored questionnaire."""
    type_name: ClassVar[str] = ""
    """What the editor calls the type. It offers only those that have a name."""
    xlsform_types: ClassVar[tuple[str, ...]] = ()
    shown: ClassVar[bool] = True
    """Whether it has a page in an interview."""
    is_factor: ClassVar[bool] = False

    name: str
    """The field name in tables and files."""
    title: Text = field(default_factory=dict)
    text: Text = field(default_factory=dict)
    hint: Text = field(default_factory=dict)
    group: str = ""
    relevant: str = ""
    """An XLSForm expression. Unless it holds, the item is skipped."""
    extra: dict[str, Text] = field(default_factory=dict)
    """Its XLSForm cells that a laptop has no use for, by column. They are kept for export."""

    @property
    def calculation(self) -> str:
        """The expression that gives it a value, where no answer does."""
        return ""

    def xlsform_cells(self, list_name: str) -> dict[str, Any]:
        """The cells of its row in an XLSForm that depend on its type."""
        return {"type": self.xlsform_types[0]}


@dataclass(frozen=True, kw_only=True)
class Question(Item, ABC):
    """An item with an answer, whose keys are the same on the screen, the keypad and paper."""

    has_choices: ClassVar[bool] = False
    identifying: ClassVar[bool] = False
    """Whether an answer may give its respondent away, so that group-only consent hides it."""
    may_be_blank: ClassVar[bool] = False
    instruction: ClassVar[str] = ""
    """How to type an answer."""
    paper_instruction: ClassVar[str] = ""

    key: str
    """What answers are stored under. Rewording keeps it; another question gets another key."""
    choices: list[Choice] = field(default_factory=list)
    off_scale: list[Choice] = field(default_factory=list)
    """Such as "don't know". Their values are text, and count as no value in any result."""
    constraint: str = ""
    """An XLSForm expression that an answer must satisfy."""
    constraint_message: Text = field(default_factory=dict)

    @classmethod
    def from_xlsform(cls, cells: Mapping[str, str], **attributes: Any) -> Question:
        """`attributes` are those that every question has, and `cells` its whole row."""
        return cls(**attributes)

    @property
    def numeric(self) -> bool:
        return False

    @property
    def sensitive(self) -> bool:
        """Whether the respondent may key the answer in private."""
        return self.name in (RISK_TYPE, LABEL) and self.takes_one_key

    @cached_property
    def keyed_choices(self) -> dict[str, Choice]:
        """The choices by their keys: a scale's own numbers, or else the free ones from 1 on."""
        if all(isinstance(choice.value, int) for choice in self.choices):
            return {str(choice.value): choice for choice in self.choices}
        taken = {choice.key for choice in self.choices}
        free = (key for key in map(str, count(1)) if key not in taken)
        return {choice.key or next(free): choice for choice in self.choices}

    @cached_property
    def keyed_off_scale(self) -> dict[str, Choice]:
        """By their keys: 9, 8 and so on, or from 99 down where the choices need those."""
        top = 9
        while any(str(top - n) in self.keyed_choices for n in range(len(self.off_scale))):
            top = 10 * top + 9
        return {str(top - n): choice for n, choice in enumerate(self.off_scale)}

    @property
    def takes_one_key(self) -> bool:
        """Whether a single key settles the answer, with no Enter after it."""
        return False

    @property
    def decline_key(self) -> str:
        """0, which is nearer to hand, wherever that cannot be an answer."""
        return "0" if self.choices and "0" not in self.keyed_choices else DECLINE_KEY

    def settled_by(self, first_key: str) -> bool:
        """Whether this key is the whole answer."""
        return self.takes_one_key or first_key in (DECLINE_KEY, self.decline_key)

    def labels(self, language: str = "en") -> dict[int | str, str]:
        return {choice.value: in_language(choice.label, language) for choice in self.choices}

    def non_answers(self, language: str = "en") -> dict[str, str]:
        """The label of everything that can be stored in the place of a value."""
        labels = {str(c.value): in_language(c.label, language) for c in self.off_scale}
        return {DECLINED: Message("Declined").in_language(language), **labels}

    def has_value(self, answer: Answer) -> bool:
        return answer != DECLINED and all(answer != choice.value for choice in self.off_scale)

    def rule_in_words(self) -> Message:
        """What to say of the constraint where the form has no message for it."""
        if bound := re.fullmatch(r"\.\s*([<>]=?)\s*(-?[\d.]+|today\(\))", self.constraint):
            limit = Message("today's date") if bound[2] == "today()" else bound[2]
            return {
                "<": Message("The answer must be below {limit}.", limit=limit),
                "<=": Message("The answer must not be above {limit}.", limit=limit),
                ">": Message("The answer must be above {limit}.", limit=limit),
                ">=": Message("The answer must not be below {limit}.", limit=limit),
            }[bound[1]]
        return Message("The form does not allow this answer. Check it.")

    def picture(self, choice: Choice) -> str:
        """The name of a file in resources/pictures that stands for the choice, or else empty."""
        return ""

    def from_keys(self, typed: str) -> Answer:
        """The answer that an interviewer's keys stand for, in digits of any script."""
        keys = western_digits(typed).strip()
        if keys in self.keyed_off_scale:
            return self.keyed_off_scale[keys].value
        return DECLINED if keys in (DECLINE_KEY, self.decline_key) else self._from_keys(keys)

    def to_keys(self, answer: Answer | None) -> str:
        if answer is None:
            return ""
        if answer == DECLINED:
            return self.decline_key
        keyed = (self.keyed_choices | self.keyed_off_scale).items()
        return next((key for key, c in keyed if c.value == answer), "") or self._to_keys(answer)

    def from_text(self, text: str) -> Answer:
        """The answer that a correction gives by its stored value."""
        if not self.has_value(text):
            return text
        self._check(answer := self._from_text(text))
        return answer

    def show(self, answer: Answer, language: str = "en") -> str:
        if self.has_value(answer):
            return self._show(answer, language)
        return self.non_answers(language)[str(answer)]

    def check(self, answer: Answer) -> None:
        """Raise `AnswerError` unless the answer is possible, whatever the other answers are."""
        if self.has_value(answer):
            self._check(answer)

    @abstractmethod
    def cell_parser(self) -> Parser | Dates:
        """Reads a value from a user's file, or raises `BadValue`."""

    @abstractmethod
    def _check(self, answer: Answer) -> None: ...

    def _from_keys(self, keys: str) -> Answer:
        return self.from_text(keys)

    def _to_keys(self, answer: Answer) -> str:
        return str(answer)

    def _from_text(self, text: str) -> Answer:
        return as_number(text) if self.numeric else text

    def _show(self, answer: Answer, language: str) -> str:
        return next((t for v, t in self.labels(language).items() if v == answer), str(answer))


@dataclass(frozen=True)
class Questionnaire:
    version: int
    languages: dict[str, str]
    """Each language's own name, by code."""
    consent: Text
    prompt: Text
    """What is asked about every factor."""
    groups: dict[str, Text]
    items: list[Item]
    id: str = field(default="", compare=False)
    """Given once, when a study stores this version, and read back with it ever after."""

    def __getitem__(self, name: str) -> Question:
        return self._by_name[name]

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    @cached_property
    def questions(self) -> list[Question]:
        return [item for item in self.items if isinstance(item, Question)]

    @property
    def factors(self) -> list[Question]:
        return [question for question in self.questions if question.is_factor]

    @cached_property
    def has_expressions(self) -> bool:
        skips = any((item.shown and item.relevant) or item.calculation for item in self.items)
        return skips or any(question.constraint for question in self.questions)

    @cached_property
    def _by_name(self) -> dict[str, Question]:
        return {question.name: question for question in self.questions}

    def route(self, answers: Answers, details: Mapping[str, str] | None = None) -> Route:
        """`details` are the consent, mine and so on, which expressions may use too."""
        return Route(self, answers, details or {})
