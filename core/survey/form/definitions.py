"""A questionnaire as a study stores it, and the two editions of the standard one."""

import json
import tomllib
from dataclasses import asdict, fields, replace
from functools import cache
from typing import Any

import resources
from core.survey.form.question_types import TYPES
from core.survey.form.questionnaire import LABEL, RISK_TYPE, Choice, Item, Question, Questionnaire

FIRST_EDITION_ID = "0eb60ee094378536"
"""What release 1.0.0's studies and exports call the standard questionnaire."""


def to_json(form: Questionnaire) -> str:
    """Empty attributes are left out, so a new one changes no definition that does not use it."""
    definition = asdict(replace(form, items=[]))
    del definition["id"], definition["items"]
    definition["questions"] = [
        {"kind": item.kind, **asdict(item, dict_factory=_filled)} for item in form.items
    ]
    return json.dumps(definition, ensure_ascii=False)


def from_json(text: str, form_id: str = "") -> Questionnaire:
    data = json.loads(text)
    items = [_item(entry) for entry in data.pop("questions")]
    return Questionnaire(**data, items=items, id=form_id)


@cache
def standard_questionnaire() -> Questionnaire:
    """The 42 questions that a new study starts with."""
    return _bundled("questionnaire")


@cache
def first_edition() -> Questionnaire:
    """The standard questionnaire as release 1.0.0 worded it. Studies and files still use that."""
    return _bundled("questionnaire-first-edition")


@cache
def new_meanings() -> set[str]:
    """The names of the standard questions that ask something else than in the first edition."""
    entries = _toml("questionnaire")["questions"]
    return {entry["name"] for entry in entries if entry.get("new_meaning")}


def earlier_wording(question: Question) -> Question | None:
    """The first edition's form of a question that is worded as today's standard one."""
    standard = standard_questionnaire()
    same = (
        question.name in standard and question.text.get("en") == standard[question.name].text["en"]
    )
    return first_edition()[question.name] if same else None


def _toml(name: str) -> dict[str, Any]:
    return tomllib.loads((resources.FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def _bundled(name: str) -> Questionnaire:
    data = _toml(name)
    scale, off_scale = data.pop("scale"), data.pop("off_scale", [])
    for entry in data["questions"]:
        entry["key"] = entry["name"]
        if entry["kind"] == "factor":
            entry["choices"] = scale
        if entry["kind"] == "factor" or entry["name"] in (RISK_TYPE, LABEL):
            entry["off_scale"] = off_scale
    items = [_item(entry) for entry in data.pop("questions")]
    return Questionnaire(version=1, items=items, **data)


def _item(entry: dict[str, Any]) -> Item:
    """Format 1 stored every attribute for every type, so those that this type lacks are dropped."""
    kind = TYPES[entry["kind"]]
    for name in entry.keys() & {"choices", "off_scale"}:
        entry[name] = [Choice(**choice) for choice in entry[name]]
    return kind(**{each.name: entry[each.name] for each in fields(kind) if each.name in entry})


def _filled(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    needed = ("name", "label")
    return {name: v for name, v in pairs if name in needed or v not in ("", [], {}, None)}
