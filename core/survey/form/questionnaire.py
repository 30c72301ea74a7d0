"""The questionnaire as data: its questions, their choices and their wording in each language."""

from __future__ import annotations

import json
import tomllib
from dataclasses import asdict, dataclass, field
from enum import StrEnum, auto
from functools import cache, cached_property
from typing import Any

import resources

Text = dict[str, str]
"""The same words by language code."""

STRATUM = "designation"
LABEL = "risk_frequency"
RISK_CLASSES = {1: "Very low", 2: "Low", 3: "Moderate", 4: "High", 5: "Very high"}
"""The name of each value of `LABEL`, as a level of risk tolerance."""


def in_language(text: Text, language: str = "en") -> str:
    """The wording in `language`, else in English, else in whichever language there is."""
    return text.get(language) or text.get("en") or next(iter(text.values()), "")


class Kind(StrEnum):
    CHOICE = auto()
    NUMBER = auto()
    FACTOR = auto()
    """A choice on the 1 to 5 scale of influence. Only these are a model's features."""


@dataclass(frozen=True)
class Choice:
    value: int | str
    label: Text
    aliases: list[str] = field(default_factory=list)
    """Other names that files use for it."""


@dataclass(frozen=True)
class Question:
    name: str
    """The field name in tables and files."""
    key: str
    """What answers are stored under. Rewording keeps it; another question gets another key."""
    kind: Kind
    title: Text
    text: Text
    hint: Text = field(default_factory=dict)
    group: str = ""
    choices: list[Choice] = field(default_factory=list)
    minimum: float = 0
    maximum: float = 0

    @property
    def numeric(self) -> bool:
        return all(isinstance(choice.value, int) for choice in self.choices)

    def labels(self, language: str = "en") -> dict[int | str, str]:
        return {choice.value: in_language(choice.label, language) for choice in self.choices}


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
        return [question for question in self.questions if question.kind is Kind.FACTOR]

    @cached_property
    def _by_name(self) -> dict[str, Question]:
        return {question.name: question for question in self.questions}

    def to_json(self) -> str:
        definition = {name: value for name, value in asdict(self).items() if name != "id"}
        return json.dumps(definition, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str, form_id: str = "") -> Questionnaire:
        data = json.loads(text)
        questions = [_question(entry) for entry in data.pop("questions")]
        return cls(**data, questions=questions, id=form_id)


@cache
def standard_questionnaire() -> Questionnaire:
    """The 42 questions that ship with the app."""
    data = tomllib.loads((resources.FOLDER / "questionnaire.toml").read_text(encoding="utf-8"))
    scale = data.pop("scale")
    questions = [
        _question({"key": entry["name"], "choices": scale if "group" in entry else []} | entry)
        for entry in data.pop("questions")
    ]
    return Questionnaire(version=1, questions=questions, **data)


def _question(entry: dict[str, Any]) -> Question:
    choices = [Choice(**choice) for choice in entry["choices"]]
    typed: dict[str, Any] = {"kind": Kind(entry["kind"]), "choices": choices}
    return Question(**entry | typed)
