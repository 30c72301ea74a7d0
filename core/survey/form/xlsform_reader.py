"""Reading an XLSForm as a questionnaire. What MineRisk cannot ask is refused by name."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from core.i18n import Message, in_every_language
from core.survey.exchange.headers import DETAIL_LABELS
from core.survey.form.answers import DECLINED
from core.survey.form.definitions import standard_questionnaire
from core.survey.form.question_types import Factor, Number, SingleChoice
from core.survey.form.questionnaire import (
    LABEL,
    RISK_CLASSES,
    STRATUM,
    Choice,
    Question,
    Questionnaire,
    Text,
    in_language,
)
from core.survey.form.xlsform import (
    ALIASES,
    FITS_AGE,
    NOTICE,
    TITLE,
    TOOK_PART,
    FormRow,
    FormSheets,
    XLSFormError,
)
from core.tables.parse.cells import fold, is_missing

_METADATA = {
    "start", "end", "today", "deviceid", "username", "phonenumber", "subscriberid", "simserial",
    "email", "audit",
}  # fmt: skip
_UNSUPPORTED_COLUMNS = {
    "relevant", "relevance", "calculation", "choice_filter", "default", "repeat_count", "trigger",
    "read_only", "readonly", "parameters", "disabled", "image", "audio", "video", "big-image",
}  # fmt: skip
# The other columns of tables of interviews, of scores and of exports.
_RESERVED = {
    "interview", "interview_uuid", "submission_uuid", "questionnaire_id", "person", "source",
    "station", "seconds", "practice", "private", "conflict", "excluded", "simulated", "age_band",
    "experience_band", "took_part", "row", "meta", "review_state",
}  # fmt: skip
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,27}")
_BOUND = re.compile(r"\.\s*([<>]=?)\s*(-?\d+(?:\.\d+)?)")
_MOST_LISTED = 15


class _Unsupported(Exception):
    """What is wrong with one row."""


def read_xlsform(path: Path, fallback: Questionnaire | None = None) -> Questionnaire:
    """The questionnaire in the file, with each question's name as its key.

    `fallback`, by default the standard one, supplies the consent notice and the prompt for the
    factors if the file has none.
    """
    fallback = fallback or standard_questionnaire()
    sheets = FormSheets(path)
    reader = _Reader(sheets)
    problems = []
    for row in sheets.survey:
        try:
            reader.take(row)
        except _Unsupported as error:
            problems.append(f"{row}: {error}.")
    if problems := problems or reader.lacking():
        if len(problems) > _MOST_LISTED:
            problems[_MOST_LISTED:] = [f"And {len(problems) - _MOST_LISTED} more."]
        raise XLSFormError("\n".join([f"{path.name} cannot be used as it is.", *problems]))
    prompt = _shared_hint([q for q in reader.questions if q.is_factor]) or fallback.prompt
    return Questionnaire(
        version=1,
        languages=sheets.languages,
        consent=reader.notice or fallback.consent,
        prompt=prompt,
        groups=reader.groups,
        questions=[replace(q, hint={}) if q.hint == prompt else q for q in reader.questions],
    )


class _Reader:
    """Builds the questions from the survey sheet, row by row."""

    def __init__(self, sheets: FormSheets) -> None:
        self.questions: list[Question] = []
        self.groups: dict[str, Text] = {}
        self.notice: Text = {}
        self._open_groups: list[FormRow] = []
        self._names: set[str] = set()
        self._lists: defaultdict[str, list[FormRow]] = defaultdict(list)
        for row in sheets.choices:
            self._lists[row["list_name"]].append(row)

    def take(self, row: FormRow) -> None:
        written = re.sub(r"^(begin|end|select) (?=\w)", r"\1_", " ".join(row["type"].split()))
        kind, _, list_name = written.partition(" ")
        if kind == "begin_group":
            self._open_groups.append(row)
            _check_columns(row)
        elif kind == "end_group":
            if not self._open_groups:
                raise _Unsupported("this end_group has no begin_group")
            self._open_groups.pop()
        elif row["name"] == NOTICE:
            self.notice = row.text("label")
        elif kind and kind not in _METADATA and row["name"] not in DETAIL_LABELS:
            self.questions.append(self._question(row, kind, list_name))
        elif not kind and row["name"]:
            raise _Unsupported("it has no type")

    def lacking(self) -> list[str]:
        """What the form as a whole needs for a study to work."""
        kinds = {question.name: type(question) for question in self.questions}
        classes = [set(q.labels()) for q in self.questions if q.name == LABEL]
        needs = {
            f"a select_one question named {STRATUM}": kinds.get(STRATUM) is SingleChoice,
            f"a select_one question named {LABEL}, with choices named 1 to 5": (
                classes == [set(RISK_CLASSES)]
            ),
            "at least two factors: select_one questions with choices named 1 to 5": (
                list(kinds.values()).count(Factor) >= 2
            ),
            "age and experience, if it asks them, as integer or decimal": all(
                kinds.get(name, Number) is Number for name in ("age", "experience")
            ),
            "an end_group for each begin_group": not self._open_groups,
        }
        return [f"The form needs {need}." for need, met in needs.items() if not met]

    def _question(self, row: FormRow, kind: str, list_name: str) -> Question:
        if kind not in ("select_one", "integer", "decimal") or " " in list_name:
            raise _Unsupported(
                f"the type “{row['type']}” is not supported, only select_one, integer and decimal"
            )
        _check_columns(row)
        name, text = self._name(row), _wording(row, "label")
        if not text:
            raise _Unsupported("it has no label")
        title = {code: row.text(TITLE).get(code, words) for code, words in text.items()}
        common: dict[str, Any] = {"name": name, "key": name, "title": title, "text": text}
        common["hint"] = _wording(row, "hint")
        if kind != "select_one":
            low, high = _bounds(row, whole=kind == "integer")
            return Number(**common, minimum=low, maximum=high)
        if row["constraint"]:
            raise _Unsupported("a constraint on a select_one question is not supported")
        choices = self._choices(list_name)
        if {choice.value for choice in choices} != set(RISK_CLASSES) or name in (LABEL, STRATUM):
            return SingleChoice(**common, choices=choices)
        choices.sort(key=lambda choice: choice.value)
        return Factor(**common, choices=choices, group=self._group())

    def _name(self, row: FormRow) -> str:
        name = row["name"]
        if not _NAME.fullmatch(name):
            raise _Unsupported("a name is a letter and up to 27 letters, digits or underscores")
        if fold(name) in map(fold, {*_RESERVED, *DETAIL_LABELS}) or re.search(r"_v\d+$", name):
            raise _Unsupported("MineRisk keeps that name for a column of its own")
        if fold(name) in self._names:
            raise _Unsupported("another question has the same name")
        self._names.add(fold(name))
        return name

    def _choices(self, list_name: str) -> list[Choice]:
        rows = [row for row in self._lists[list_name] if row["name"] != DECLINED]
        if len(rows) < 2:
            raise _Unsupported(f"the sheet choices needs two or more in the list “{list_name}”")
        if len({fold(row["name"]) for row in rows}) < len(rows):
            raise _Unsupported(f"the list “{list_name}” has two choices of the same name")
        numbered = all(re.fullmatch(r"0|[1-9][0-9]{0,8}", row["name"]) for row in rows)
        choices = []
        for row in rows:
            # A file could not tell a choice named "na" from no answer.
            if is_missing(row["name"]) or not re.fullmatch(r"\w[\w.-]*", row["name"]):
                raise _Unsupported(f"the choice in row {row.number} needs another name")
            if not (label := _wording(row, "label")):
                raise _Unsupported(f"the choice in row {row.number} has no label")
            _check_columns(row)
            aliases = [alias.strip() for alias in row[ALIASES].split(";") if alias.strip()]
            choices.append(Choice(int(row["name"]) if numbered else row["name"], label, aliases))
        return choices

    def _group(self) -> str:
        """The innermost group with a label, which the factor is shown under."""
        labelled = [row for row in self._open_groups if row.text("label")]
        name, label = (
            (labelled[-1]["name"].split("__")[0], labelled[-1].text("label"))
            if labelled
            else ("other", in_every_language(Message("Other")))
        )
        self.groups.setdefault(name, label)
        return name


def _check_columns(row: FormRow) -> None:
    for column in row.cells:
        unsupported = column in _UNSUPPORTED_COLUMNS or ":" in column
        if unsupported and (column, _squeezed(row[column])) != ("relevant", _squeezed(TOOK_PART)):
            raise _Unsupported(f"the column “{column}” is not supported")


def _wording(row: FormRow, column: str) -> Text:
    text = row.text(column)
    if any("${" in words for words in text.values()):
        raise _Unsupported(f"a ${{reference}} in a {column} is not supported")
    return text


def _bounds(row: FormRow, *, whole: bool) -> tuple[float, float]:
    usual = {q.name: q for q in standard_questionnaire().questions}.get(row["name"])
    if not row["constraint"] and isinstance(usual, Number):
        return usual.minimum, usual.maximum
    bounds: dict[str, float] = {}
    terms = _squeezed(row["constraint"]).removesuffix(_squeezed(FITS_AGE)).split("and")
    for term in terms:
        if (bound := _BOUND.fullmatch(term.strip("()"))) and (whole or "=" in bound[1]):
            value = float(bound[2]) + {">": 1, "<": -1}.get(bound[1], 0)
            bounds[bound[1][0]] = int(value) if value.is_integer() else value
    if len(terms) != 2 or len(bounds) != 2 or bounds[">"] > bounds["<"]:
        raise _Unsupported("a number needs a constraint of the form “. >= 0 and . <= 60”")
    return bounds[">"], bounds["<"]


def _squeezed(expression: str) -> str:
    return "".join(expression.split())


def _shared_hint(factors: list[Question]) -> Text:
    """The hint that most factors have, which is what is asked about all of them."""
    hint, count = Counter(in_language(factor.hint) for factor in factors).most_common(1)[0]
    if 2 * count <= len(factors):
        return {}
    return next(factor.hint for factor in factors if in_language(factor.hint) == hint)
