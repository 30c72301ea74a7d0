"""A questionnaire as a study stores it, and the standard one."""

import json
import tomllib
from dataclasses import asdict, fields
from functools import cache
from typing import Any

import resources
from core.survey.form.question_types import TYPES
from core.survey.form.questionnaire import Choice, Question, Questionnaire


def to_json(form: Questionnaire) -> str:
    questions = [{"kind": question.kind, **asdict(question)} for question in form.questions]
    definition = asdict(form) | {"questions": questions}
    del definition["id"]
    return json.dumps(definition, ensure_ascii=False)


def from_json(text: str, form_id: str = "") -> Questionnaire:
    data = json.loads(text)
    questions = [_question(entry) for entry in data.pop("questions")]
    return Questionnaire(**data, questions=questions, id=form_id)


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
    """Format 1 stored every attribute for every type, so those that this type lacks are dropped."""
    kind = TYPES[entry["kind"]]
    entry["choices"] = [Choice(**choice) for choice in entry["choices"]]
    return kind(**{each.name: entry[each.name] for each in fields(kind) if each.name in entry})
