"""The questionnaire as an XLSForm, to run on phones through Kobo or ODK, or to edit."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from core.i18n import Message, in_every_language
from core.study.study import Study
from core.survey.exchange.headers import CONSENT_LABELS, DECLINED_LABEL, DETAIL_LABELS
from core.survey.form.answers import DECLINED
from core.survey.form.questionnaire import Choice, Question, Questionnaire, Text, in_language
from core.survey.form.versions import current_form
from core.survey.form.xlsform import ALIAS_SEPARATOR, ALIASES, FITS_AGE, NOTICE, TITLE, TOOK_PART
from core.tables.write.writer import Sheet, write_workbook

Entry = dict[str, Any]
"""One row of a sheet. A value that is a `Text` fills one column for each language."""

_SURVEY_COLUMNS = (
    "type", "name", "label", TITLE, "hint", "required", "relevant", "constraint",
    "constraint_message",
)  # fmt: skip
_CHOICE_COLUMNS = ("list_name", "name", "label", ALIASES)
_TRANSLATED = {"label", TITLE, "hint", "constraint_message"}
_SCALE = "scale"


def export_xlsform(study: Study, path: Path) -> Questionnaire:
    """Write the study's current questionnaire, and return it."""
    form = current_form(study)
    write_xlsform(form, path, study.name)
    return form


def write_xlsform(form: Questionnaire, path: Path, title: str = "MineRisk") -> None:
    first_language = "en" if "en" in form.languages else next(iter(form.languages))
    settings = {
        "form_title": title,
        "form_id": "minerisk",
        "version": str(form.version),
        "default_language": _language(form, first_language),
    }
    sheets = [
        _sheet("survey", _SURVEY_COLUMNS, list(_survey(form)), form),
        _sheet("choices", _CHOICE_COLUMNS, list(_choices(form)), form),
        Sheet("settings", list(settings), [list(settings.values())]),
    ]
    write_workbook(path, sheets)


def _survey(form: Questionnaire) -> Iterator[Entry]:
    yield {"type": "today", "name": "date"}
    yield {"type": "note", "name": NOTICE, "label": form.consent}
    yield _detail("consent", "select_one consent") | {"required": "yes"}
    yield {"type": "begin_group", "name": "took_part", "relevant": TOOK_PART}
    for name in ("respondent_id", "mine", "interviewer"):
        yield _detail(name, "text")
    opened: set[str] = set()
    for group, questions in groupby(form.questions, key=lambda question: question.group):
        entries = [_question(form, question) for question in questions]
        if group:
            # Names must be unique, and a group may be resumed after another question.
            name = f"{group}__{len(opened)}" if group in opened or group in form else group
            opened.add(name)
            begin = {"type": "begin_group", "name": name, "label": form.groups[group]}
            entries = [begin, *entries, {"type": "end_group"}]
        yield from entries
    yield {"type": "end_group"}


def _detail(name: str, kind: str) -> Entry:
    return {"type": kind, "name": name, "label": DETAIL_LABELS[name]}


def _question(form: Questionnaire, question: Question) -> Entry:
    entry: Entry = {"name": question.name, "label": question.text, TITLE: question.title}
    entry["hint"] = question.hint or (form.prompt if question.is_factor else {})
    entry |= question.xlsform_cells(_list_name(form, question))
    if question.name == "experience" and "age" in form:
        entry["constraint"] += FITS_AGE
        entry["constraint_message"] = in_every_language(
            Message("Give years of work that fit the age.")
        )
    return entry


def _list_name(form: Questionnaire, question: Question) -> str:
    shares_scale = question.is_factor and question.choices == form.factors[0].choices
    return _SCALE if shares_scale else f"{question.name}_choices"


def _choices(form: Questionnaire) -> Iterator[Entry]:
    lists = {"consent": [Choice(str(value), label) for value, label in CONSENT_LABELS.items()]}
    for question in form.questions:
        if question.choices:
            lists[_list_name(form, question)] = [
                *question.choices,
                Choice(DECLINED, DECLINED_LABEL),
            ]
    for name, choices in lists.items():
        for choice in choices:
            aliases = ALIAS_SEPARATOR.join(choice.aliases)
            yield {"list_name": name, "name": choice.value, "label": choice.label, ALIASES: aliases}


def _sheet(name: str, columns: tuple[str, ...], entries: list[Entry], form: Questionnaire) -> Sheet:
    layout = [
        (column, code)
        for column in columns
        for code in (form.languages if column in _TRANSLATED else [""])
    ]
    headers = [f"{column}::{_language(form, code)}" if code else column for column, code in layout]
    rows = [[_cell(entry.get(column), code) for column, code in layout] for entry in entries]
    return Sheet(name, headers, rows)


def _cell(value: Text | Any, language: str) -> Any:
    # A phone shows a dash where a translation is missing; English serves the interviewer better.
    return in_language(value, language) if isinstance(value, dict) else value


def _language(form: Questionnaire, code: str) -> str:
    return f"{form.languages[code]} ({code})"
