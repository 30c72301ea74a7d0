"""The questionnaire as an XLSForm, to run on phones through Kobo or ODK, or to edit."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from core.i18n import Message, in_every_language
from core.study.study import Study
from core.survey.exchange.consent_cells import CONSENT_LABELS
from core.survey.exchange.headers import DECLINED_LABEL, DETAIL_LABELS
from core.survey.form.answers import DECLINED
from core.survey.form.editing import is_five_point
from core.survey.form.question_types import PhoneRow, PracticeItem
from core.survey.form.questionnaire import Choice, Item, Question, Questionnaire, in_language
from core.survey.form.versions import current_form
from core.survey.form.xlsform import (
    ALIASES,
    FITS_AGE,
    KEY,
    NOTICE,
    OFF_SCALE,
    PRACTICE,
    RISK_FACTOR,
    TITLE,
    TOOK_PART,
    WITHDRAWAL_ROWS,
)
from core.survey.records.identity import CODE_LENGTH, CODE_SYMBOLS
from core.tables.write.writer import Sheet, write_workbook

_Row = dict[str, Any]
"""One row of a sheet. A value that is a `Text` fills one column for each language."""

_SURVEY_COLUMNS = (
    "type", "name", "label", TITLE, "hint", "required", "relevant", "constraint",
    "constraint_message", "calculation", RISK_FACTOR,
)  # fmt: skip
_CHOICE_COLUMNS = ("list_name", "name", "label", ALIASES, OFF_SCALE)
_TRANSLATED = {"label", TITLE, "hint", "constraint_message"}
_SCALE = "scale"


def export_xlsform(study: Study, path: Path) -> Questionnaire:
    """Write the study's current questionnaire, and return it."""
    form = current_form(study)
    write_xlsform(form, path, study.name, f"minerisk_{study.digest('form id').hex()[:12]}")
    return form


def write_xlsform(
    form: Questionnaire, path: Path, title: str = "MineRisk", form_id: str = "minerisk"
) -> None:
    """A Kobo or ODK server takes forms with one `form_id` for versions of each other."""
    first_language = "en" if "en" in form.languages else next(iter(form.languages))
    settings = {
        "form_title": title,
        "form_id": form_id,
        "version": str(form.version),
        "default_language": _language(form, first_language),
    }
    sheets = [
        _sheet("survey", _SURVEY_COLUMNS, list(_survey(form)), form),
        _sheet("choices", _CHOICE_COLUMNS, list(_choices(form)), form),
        Sheet("settings", list(settings), [list(settings.values())]),
    ]
    write_workbook(path, sheets)


def _survey(form: Questionnaire) -> Iterator[_Row]:
    yield {"type": "today", "name": "date"}
    yield {"type": "note", "name": NOTICE, "label": form.consent}
    yield _detail("consent", "select_one consent") | {"required": "yes"}
    yield {"type": "begin_group", "name": "took_part", "relevant": TOOK_PART}
    for name in ("respondent_id", "mine", "interviewer"):
        yield _detail(name, "text")
    taken = {*DETAIL_LABELS, "took_part", *(item.name for item in form.items)}
    for group, items in groupby(form.items, key=lambda item: item.group):
        rows = [_item(form, item) for item in items]
        if group:
            # Names must be unique, and a group may be resumed after another question.
            taken.add(name := f"{group}__{len(taken)}" if group in taken else group)
            begin = {"type": "begin_group", "name": name, "label": form.groups[group]}
            rows = [begin, *rows, {"type": "end_group"}]
        yield from rows
    yield from _withdrawal_code()
    yield {"type": "end_group"}


def _withdrawal_code() -> Iterator[_Row]:
    """The phone draws a code and its check symbol, and the import stores the interview under it."""
    seed, code, note = WITHDRAWAL_ROWS
    symbols, base, half = f"'{CODE_SYMBOLS}'", len(CODE_SYMBOLS), (CODE_LENGTH + 1) // 2
    draw = f"substr(substr({symbols}, int(random() * {base})), 0, 1)"
    total = " + ".join(
        f"{n} * string-length(substring-before({symbols}, substr(${{{seed}}}, {n - 1}, {n})))"
        for n in range(1, CODE_LENGTH + 1)
    )
    check = f"substr(substr({symbols}, ({total}) mod {base}), 0, 1)"
    parts = f"substr(${{{seed}}}, 0, {half}), '-', substr(${{{seed}}}, {half}), {check}"
    draws = ", ".join([draw] * CODE_LENGTH)
    yield {"type": "calculate", "name": seed, "calculation": f"once(concat({draws}))"}
    yield {"type": "calculate", "name": code, "calculation": f"concat({parts})"}
    text = Message("Write this withdrawal code down for the worker: {code}", code=f"${{{code}}}")
    yield {"type": "note", "name": note, "label": in_every_language(text)}


def _detail(name: str, kind: str) -> _Row:
    return {"type": kind, "name": name, "label": in_every_language(DETAIL_LABELS[name])}


def _item(form: Questionnaire, item: Item) -> _Row:
    row: _Row = {"name": item.name, "label": item.text, TITLE: item.title, "hint": item.hint}
    row["relevant"] = item.relevant
    if isinstance(item, Question):
        row |= {"constraint": item.constraint, "constraint_message": item.constraint_message}
    row |= item.extra | item.xlsform_cells(_list_name(form, item))
    if item.is_factor:
        row |= {"hint": item.hint or form.prompt, RISK_FACTOR: "yes"}
    elif isinstance(item, PracticeItem):
        row[RISK_FACTOR] = PRACTICE
    elif is_five_point(item):
        row[RISK_FACTOR] = "no"
    elif (
        item.name == "experience"
        and "age" in form
        and row["constraint"]
        and " or " not in row["constraint"]
    ):
        row["constraint"] += FITS_AGE
        fits = in_every_language(Message("Give years of work that fit the age."))
        row["constraint_message"] = form[item.name].constraint_message or fits
    return row


def _list_name(form: Questionnaire, item: Item) -> str:
    first = form.factors[0]
    on_scale = item.is_factor and (form[item.name].choices, form[item.name].off_scale) == (
        first.choices,
        first.off_scale,
    )
    return _SCALE if on_scale else f"{item.name}_choices"


def _choices(form: Questionnaire) -> Iterator[_Row]:
    consents = [Choice(str(c), in_every_language(label)) for c, label in CONSENT_LABELS.items()]
    lists = {"consent": [_choice("consent", choice) for choice in consents]}
    for question in form.questions:
        if question.choices:
            name = _list_name(form, question)
            lists[name] = [
                *(_choice(name, choice) for choice in question.choices),
                *(_choice(name, choice) | {OFF_SCALE: "yes"} for choice in question.off_scale),
                _choice(name, Choice(DECLINED, in_every_language(DECLINED_LABEL))),
            ]
    for item in form.items:
        if isinstance(item, PhoneRow) and item.choice_rows:
            lists.setdefault(in_language(item.choice_rows[0]["list_name"]), list(item.choice_rows))
    for rows in lists.values():
        yield from rows


def _choice(list_name: str, choice: Choice) -> _Row:
    row: _Row = {"list_name": list_name, "name": choice.value, "label": choice.label}
    return row | {ALIASES: "; ".join(choice.aliases), KEY: choice.key} | choice.extra


def _sheet(name: str, usual: tuple[str, ...], rows: list[_Row], form: Questionnaire) -> Sheet:
    columns = dict.fromkeys([*usual, *(column for row in rows for column in row)])
    translated = _TRANSLATED | {
        column for row in rows for column, v in row.items() if isinstance(v, dict) and any(v)
    }
    layout = [
        (column, code)
        for column in columns
        for code in (form.languages if column in translated else [""])
    ]
    headers = [f"{column}::{_language(form, code)}" if code else column for column, code in layout]
    return Sheet(name, headers, [[_cell(row.get(c), code) for c, code in layout] for row in rows])


def _cell(value: Any, language: str) -> Any:
    # A phone shows a dash where a translation is missing; English serves the interviewer better.
    return in_language(value, language) if isinstance(value, dict) else value


def _language(form: Questionnaire, code: str) -> str:
    return f"{form.languages[code]} ({code})"
