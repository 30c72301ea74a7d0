"""What makes a questionnaire usable, and the pieces that an editor adds to one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from core.survey.exchange.headers import DETAIL_LABELS
from core.survey.form.answers import BANDED, DECLINED
from core.survey.form.expressions import ExpressionError, check_expression, references
from core.survey.form.question_types import TYPES, Number, PhoneRow, SingleChoice
from core.survey.form.questionnaire import (
    LABEL,
    RISK_CLASSES,
    STRATUM,
    Choice,
    Item,
    Question,
    Questionnaire,
    Text,
    in_language,
)
from core.tables.parse.cells import fold, is_missing
from core.text import listed

# The other columns of tables of interviews, of scores and of exports.
_RESERVED = frozenset(
    fold(name)
    for name in (
        "interview", "interview_uuid", "submission_uuid", "questionnaire_id", "person", "source",
        "station", "seconds", "practice", "private", "conflict", "excluded", "simulated",
        "age_band", "experience_band", "took_part", "row", "meta", "review_state",
        "withdrawal_code", *DETAIL_LABELS,
    )
)  # fmt: skip
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]{0,63}")


def problems(form: Questionnaire) -> list[tuple[Item | None, str]]:
    """What keeps the form from being used, each with its item, or None for the form as a whole."""
    known = {item.name for item in form.items} | DETAIL_LABELS.keys()
    found: list[tuple[Item | None, str]] = []
    names: set[str] = set()
    for item in form.items:
        if item.shown and fold(item.name) in names:
            found.append((item, "another question has the same name"))
        elif problem := next(_item_problems(item, known), ""):
            found.append((item, problem))
        names.add(fold(item.name))
    return found or [(None, f"The form needs {need}") for need in _lacking(form)]


def new_item(form: Questionnaire, kind: str, near: Item | None = None) -> Item:
    """An item of this kind with a free name and no wording. A factor joins the group of `near`."""
    item_type, names = TYPES[kind], {fold(item.name) for item in form.items}
    pattern = "f{:02}" if item_type.is_factor else f"{kind}_{{}}"
    start = len(form.factors) + 1 if item_type.is_factor else 1
    name = next(name for n in count(start) if fold(name := pattern.format(n)) not in names)
    if not issubclass(item_type, Question):
        return item_type(name=name)
    question = item_type(name=name, key=name)
    if item_type.is_factor:
        model = near if isinstance(near, Question) and near.is_factor else form.factors[-1]
        return replace(
            question, group=model.group, choices=model.choices, off_scale=model.off_scale
        )
    blanks = [Choice(f"choice_{n}", {}) for n in (1, 2)]
    return replace(question, choices=blanks) if question.has_choices else question


def is_essential(form: Questionnaire, item: Item) -> bool:
    """Whether a study cannot work without it."""
    return item.name in (STRATUM, LABEL) or (item.is_factor and len(form.factors) <= 2)


def remarks(form: Questionnaire) -> list[str]:
    """What a laptop does otherwise than the form's author may expect, one sentence each."""
    kept = [item for item in form.items if isinstance(item, PhoneRow) and not item.formula]
    unused = ("choice_filter", "default", "read_only", "media", "image", "audio", "video")
    lists = {
        "Not asked on laptops, but kept for the exported form": [i.name for i in kept if i.name],
        "Used on phones only": [
            f"the {column} of {item.name}"
            for item in form.items
            for column in item.extra
            if item.shown and column.startswith(unused)
        ],
        "Asked, but not counted as risk factors (see the XLSForm's column risk_factor)": [
            q.name
            for q in form.questions
            if is_five_point(q) and not is_essential(form, q) and not q.is_factor
        ],
    }
    lines = [f"{what}: {', '.join(names)}." for what, names in lists.items() if names]
    for code, language in form.languages.items():
        titles = {item.name: quoted(item) for item in form.items}
        if names := [titles.get(name, name) for name in untranslated(form, code)]:
            lines.append(f"Not yet in {language}, so asked in another language: {listed(names)}.")
    return lines


def untranslated(form: Questionnaire, language: str) -> list[str]:
    """The questions whose text, or in English one of whose choices, lacks this language."""

    def lacks(question: Question) -> bool:
        # A label such as "10" or "PPE" may well be the same in English and another language.
        labels = [choice.label for choice in question.choices if language == "en"]
        return any(language not in text for text in (question.text, *labels))

    return [question.name for question in form.questions if lacks(question)]


def with_telling_names(form: Questionnaire, stored: Questionnaire) -> Questionnaire:
    """New questions and choices that are still named as text_1 is get a name from their text."""
    texts = (
        t for i in form.items for t in (i.relevant, getattr(i, "constraint", ""), *i.text.values())
    )
    in_use = " ".join(texts)
    taken = {fold(item.name) for item in form.items} | _RESERVED

    def named(name: str, wording: Text, taken: set[str]) -> str:
        words = re.findall("[a-z]+", wording.get("en", "").lower())
        slug = "_".join(words[:4])[:28].strip("_")
        automatic = name.rpartition("_")[0] in TYPES and name not in in_use
        if not (automatic and slug) or fold(slug) in taken or is_missing(slug) or slug == DECLINED:
            return name
        taken.add(fold(slug))
        return slug

    def renamed(question: Question) -> Question:
        values = {fold(str(choice.value)) for choice in question.choices}
        choices = [
            replace(c, value=named(c.value, c.label, values)) if isinstance(c.value, str) else c
            for c in question.choices
        ]
        return replace(question, name=named(question.name, question.title, taken), choices=choices)

    items = [
        renamed(i) if isinstance(i, Question) and i.name not in stored else i for i in form.items
    ]
    return replace(form, items=items)


def described(item: Item) -> str:
    """Such as f01 (“Production pressure”)."""
    return f"{item.name} ({quoted(item)})"


def quoted(item: Item) -> str:
    return f"“{in_language(item.title or item.text)}”"


def is_five_point(item: Item) -> bool:
    return isinstance(item, SingleChoice) and set(item.labels()) == set(RISK_CLASSES)


def _item_problems(item: Item, known: set[str]) -> Iterator[str]:
    expressions = [item.calculation, item.relevant if item.shown or item.calculation else ""]
    if item.shown:
        if not _NAME.fullmatch(item.name):
            yield "a name is a letter and up to 63 letters, digits or underscores"
        if fold(item.name) in _RESERVED or re.search(r"_v\d+$", item.name):
            yield "MineRisk keeps that name for a column of its own"
        if not item.text:
            yield "it has no label"
    if isinstance(item, Question):
        expressions.append(item.constraint)
        yield from _question_problems(item)
    for expression in filter(None, expressions):
        try:
            check_expression(expression)
        except ExpressionError as error:
            yield str(error)
    for text in (*expressions, *item.text.values(), *item.hint.values()):
        for name in sorted(set(references(text)) - known):
            yield f"it refers to ${{{name}}}, which the form does not have"


def _question_problems(question: Question) -> Iterator[str]:
    offered = [*question.choices, *question.off_scale]
    if question.has_choices and len(question.choices) < 2:
        yield "it needs two or more choices"
    names = [str(choice.value) for choice in offered]
    if len({(name.startswith("-"), fold(name)) for name in names}) < len(names):
        yield "two of its choices have the same name"
    keys = question.keyed_choices
    if len(keys) < len(question.choices) or not all(k.isascii() and k.isdecimal() for k in keys):
        yield "the keys of its choices must be different numbers"
    for choice in question.choices:
        # A file could not tell a choice named "na" from no answer.
        name = str(choice.value)
        if name == DECLINED or is_missing(name) or not re.fullmatch(r"-?\w[\w.-]*", name):
            yield f"its choice “{name}” needs another name"
    for choice in offered:
        if not choice.label:
            yield f"its choice “{choice.value}” has no label"
    if question.is_factor and not is_five_point(question):
        yield "a risk factor needs choices named 1 to 5"
    low, high = (question.minimum, question.maximum) if isinstance(question, Number) else (0, 0)
    if low is not None and high is not None and low > high:
        yield "its lowest number is above its highest"


def _lacking(form: Questionnaire) -> list[str]:
    items = {item.name: item for item in form.items}
    needs = {
        f"a select_one question named {STRATUM}": isinstance(items.get(STRATUM), SingleChoice),
        f"a select_one question named {LABEL}, with choices named 1 to 5": (
            LABEL in items and is_five_point(items[LABEL])
        ),
        "at least two factors: select_one questions with choices named 1 to 5, and yes in the "
        "column risk_factor": len(form.factors) >= 2,
        "age and experience, if it asks them, as integer or decimal": all(
            isinstance(form[name], Number) for name in BANDED if name in form
        ),
    }
    return [need for need, met in needs.items() if not met]
