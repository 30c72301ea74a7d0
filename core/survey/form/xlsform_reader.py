"""Reading an XLSForm as a questionnaire. Rows that a laptop cannot ask are kept for export."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from core.i18n import Message, in_every_language
from core.survey.exchange.headers import DETAIL_LABELS
from core.survey.form.answers import BANDED, DECLINED, DONT_KNOW
from core.survey.form.definitions import standard_questionnaire
from core.survey.form.editing import is_five_point, problems
from core.survey.form.expressions import references
from core.survey.form.question_types import (
    TYPES,
    Factor,
    FreeText,
    Number,
    PhoneRow,
    PracticeItem,
)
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
    FormRow,
    FormSheets,
    IncompleteForm,
    XLSFormError,
)
from core.tables.parse.cells import fold

_UNDERSTOOD = {
    "type", "name", "label", "hint", "relevant", "constraint", "constraint_message", "list_name",
    TITLE, ALIASES, RISK_FACTOR, OFF_SCALE, KEY,
}  # fmt: skip
_BY_XLSFORM_TYPE = {
    name: kind for kind in TYPES.values() if not kind.is_factor for name in kind.xlsform_types
}
_YES = ("yes", "y", "true", "true()", "1")
_MISSING_CODE = re.compile(r"7+|8+|9+[5-9]?")
_MOST_LISTED = 15


class _Broken(Exception):
    """What is wrong with one row."""


def read_xlsform(
    path: Path, fallback: Questionnaire | None = None, *, adding: bool = False
) -> Questionnaire:
    """The questionnaire in the file, with each question's name as its key.

    `fallback`, by default the standard one, supplies the consent notice and the prompt for the
    factors if the file has none, and says which names are factors if the file does not. With
    `adding`, the result is `fallback` followed by the file's items that it lacks.
    """
    fallback = fallback or standard_questionnaire()
    reader = _Reader(FormSheets(path))
    form = reader.questionnaire(fallback, adding)
    if adding:
        known = {item.name for item in fallback.items} - {""}
        form = replace(
            fallback,
            languages=fallback.languages | form.languages,
            groups=fallback.groups | form.groups,
            items=[*fallback.items, *(item for item in form.items if item.name not in known)],
        )
    faults = problems(form)
    found = reader.problems or [
        f"{reader.rows[item.name]}: {problem}." if item else f"{problem}."
        for item, problem in faults
    ]
    if len(found) > _MOST_LISTED:
        found[_MOST_LISTED:] = [f"And {len(found) - _MOST_LISTED} more."]
    incomplete = bool(faults) and not reader.problems and faults[0][0] is None
    if incomplete:
        found.append("To add its questions to a study's own, use `survey import-form --add`.")
    if found:
        error = IncompleteForm if incomplete else XLSFormError
        raise error("\n".join([f"{path.name} cannot be used as it is.", *found]))
    return form


class _Reader:
    """Builds the items from the survey sheet, row by row."""

    def __init__(self, sheets: FormSheets) -> None:
        self.problems: list[str] = []
        self.rows: dict[str, FormRow] = {}
        """Where each name was last given."""
        self._languages = sheets.languages
        self._items: list[Item] = []
        self._notice: Text = {}
        self._open_groups: list[FormRow] = []
        self._open_repeats = 0
        self._groups: dict[str, tuple[str, Text]] = {}
        """By an item's name, the name and label of the innermost labelled group around it."""
        self._lists: defaultdict[str, list[FormRow]] = defaultdict(list)
        for row in sheets.choices:
            self._lists[row["list_name"]].append(row)
        for row in sheets.survey:
            try:
                self._take(row)
            except _Broken as error:
                self.problems.append(f"{row}: {error}.")
        if self._open_groups or self._open_repeats:
            self.problems.append("The form needs an end for each begin_group and begin_repeat.")

    def questionnaire(self, fallback: Questionnaire, adding: bool) -> Questionnaire:
        factors = self._factors(fallback, adding)
        prompt = _shared_hint(list(factors.values())) or fallback.prompt
        other = "other", in_every_language(Message("Other"))
        groups = {name: self._groups.get(name, other) for name in factors}
        items = [
            Factor(**_attributes(factors[item.name], prompt), group=groups[item.name][0])
            if item.name in factors
            else item
            for item in _with_needed_formulas(self._items)
        ]
        notice = self._notice or fallback.consent
        return Questionnaire(1, self._languages, notice, prompt, dict(groups.values()), items)

    def _take(self, row: FormRow) -> None:
        written = re.sub(r"^(begin|end|select) (?=\w)", r"\1_", " ".join(row["type"].split()))
        kind, *rest = written.split() or [""]
        kind, list_name = kind.lower(), "".join(rest[:1])
        if self._open_repeats or kind == "begin_repeat":
            self._open_repeats += (kind == "begin_repeat") - (kind == "end_repeat")
            self._keep(row, list_name)
        elif kind == "begin_group":
            self._open_groups.append(row)
        elif kind == "end_group":
            if not self._open_groups:
                raise _Broken("this end_group has no begin_group")
            self._open_groups.pop()
        elif row["name"] == NOTICE:
            self._notice = row.text("label")
        elif not kind and row["name"]:
            raise _Broken("it has no type")
        elif (
            not kind or row["name"] in (*DETAIL_LABELS, *WITHDRAWAL_ROWS) or row["disabled"] in _YES
        ):
            return
        elif kind in _BY_XLSFORM_TYPE and not row["calculation"]:
            self._add_asked(row, kind, list_name, or_other="other" in "".join(rest[1:]))
        else:
            self._keep(row, list_name)

    def _add(self, row: FormRow, item: Item) -> None:
        self._items.append(item)
        self.rows[item.name] = row
        if labelled := [group for group in self._open_groups if group.text("label")]:
            self._groups[item.name] = (
                labelled[-1]["name"].split("__")[0],
                labelled[-1].text("label"),
            )

    def _keep(self, row: FormRow, list_name: str) -> None:
        """An `end` row has no condition, and a repeat's own rows are under its first row's."""
        inner = self._open_repeats > ("repeat" in row["type"]) or row["type"].startswith("end_")
        cells = {column: row.text(column) for column in row.cells if column != "relevant"}
        relevant = row["relevant"] if inner or "end " in row["type"] else self._relevant(row)
        choices = [choice.cells for choice in self._lists.get(list_name, ())]
        self._add(
            row, PhoneRow(name=row["name"], relevant=relevant, extra=cells, choice_rows=choices)
        )

    def _add_asked(self, row: FormRow, kind: str, list_name: str, or_other: bool) -> None:
        item_type, text = _BY_XLSFORM_TYPE[kind], row.text("label")
        common: dict[str, Any] = {
            "name": row["name"],
            "title": {code: row.text(TITLE).get(code, words) for code, words in text.items()},
            "text": text,
            "hint": row.text("hint"),
            "relevant": self._relevant(row),
            "extra": _extra(row),
        }
        if not issubclass(item_type, Question):
            common["name"] = row["name"] or f"note_{row.number}"
            self._add(row, (PracticeItem if row[RISK_FACTOR] == PRACTICE else item_type)(**common))
            return
        name, other = row["name"], in_every_language(Message("Other"))
        if item_type.has_choices:
            common["extra"].pop("required", None)
            common["choices"], common["off_scale"] = self._choices(list_name, or_other and other)
        question = item_type.from_xlsform(
            {"type": kind},
            **common,
            key=name,
            constraint=_without(row["constraint"], FITS_AGE),
            constraint_message=row.text("constraint_message"),
        )
        self._add(row, _with_usual_range(question))
        if or_other:
            chosen = f"selected(${{{name}}}, 'other')"
            name = f"{name}_other"
            self._add(row, FreeText(name=name, key=name, title=other, text=other, relevant=chosen))

    def _relevant(self, row: FormRow) -> str:
        """The row's condition with those of its groups. After a refusal nothing is asked anyway."""
        conditions = [each["relevant"] for each in (*self._open_groups, row)]
        conditions = [each for each in conditions if _without(each, TOOK_PART)]
        if len(conditions) == 1:
            return conditions[0]
        return " and ".join(f"({each})" for each in conditions)

    def _choices(self, list_name: str, other: Text | bool) -> tuple[list[Choice], list[Choice]]:
        """Those on the scale, and those off it."""
        rows = [row for row in self._lists[list_name] if row["name"] != DECLINED]
        if not rows:
            raise _Broken(f"the sheet choices has no list “{list_name}”")
        names = {row["name"] for row in rows}
        off = [row for row in rows if _is_off_scale(row, names)]
        on = [row for row in rows if row not in off]
        numbered = not other and all(re.fullmatch(r"0|[1-9][0-9]{0,8}", row["name"]) for row in on)
        choices = [_choice(row, int(row["name"]) if numbered else row["name"]) for row in on]
        choices += [Choice("other", other)] if isinstance(other, dict) else []
        return choices, [_choice(row, row["name"]) for row in off]

    def _factors(self, fallback: Questionnaire, adding: bool) -> dict[str, Question]:
        """Those marked, those that are factors already, and those asked with the factors' prompt.

        A whole form with none of these has its factors on its commonest scale.
        """
        marks = {name: row[RISK_FACTOR].lower() for name, row in self.rows.items()}
        questions = [
            i for i in self._items if isinstance(i, Question) and i.name not in (LABEL, STRATUM)
        ]
        chosen = [q for q in questions if marks[q.name] in _YES]
        self.problems += [
            f"{self.rows[q.name]}: a risk factor is a select_one with choices named 1 to 5."
            for q in chosen
            if not is_five_point(q)
        ]
        unmarked = [q for q in questions if is_five_point(q) and not marks[q.name]]
        chosen += [q for q in unmarked if q.name in fallback and fallback[q.name].is_factor]
        prompts = {in_language(_shared_hint(chosen)), in_language(fallback.prompt)} - {""}
        chosen += [q for q in unmarked if in_language(q.hint) in prompts]
        if unmarked and not (chosen or adding):
            scale = Counter(self.rows[q.name]["type"] for q in unmarked).most_common(1)[0][0]
            chosen = [q for q in unmarked if self.rows[q.name]["type"] == scale]
        return {q.name: q for q in questions if q in chosen}


def _attributes(question: Question, prompt: Text) -> dict[str, Any]:
    """What a question takes along when it becomes a factor."""
    kept = ("name", "key", "title", "text", "relevant", "extra", "off_scale", "constraint")
    return {name: getattr(question, name) for name in (*kept, "constraint_message")} | {
        "hint": {} if in_language(question.hint) == in_language(prompt) else question.hint,
        "choices": sorted(question.choices, key=lambda choice: str(choice.value)),
    }


def _with_needed_formulas(items: list[Item]) -> list[Item]:
    """A laptop works out only the calculations that something on it uses."""
    texts = [
        text
        for item in items
        if item.shown
        for text in (
            item.relevant,
            getattr(item, "constraint", ""),
            *item.text.values(),
            *item.hint.values(),
        )
    ]
    phone_rows = {item.name: item for item in items if isinstance(item, PhoneRow)}
    formulas: dict[str, str] = {}
    while texts:
        for name in phone_rows.keys() & set(references(texts.pop())) - formulas.keys():
            formulas[name] = in_language(phone_rows[name].extra.get("calculation", {}))
            texts += [formulas[name], phone_rows[name].relevant]
    return [
        replace(item, formula=formulas[item.name])
        if isinstance(item, PhoneRow) and item.name in formulas
        else item
        for item in items
    ]


def _with_usual_range(question: Question) -> Question:
    """Age and experience are put into bands, so they never go without a range."""
    if not (isinstance(question, Number) and question.name in BANDED):
        return question
    usual = standard_questionnaire()[question.name]
    if isinstance(usual, Number) and not question.constraint and question.minimum is None:
        return replace(question, minimum=usual.minimum, maximum=question.maximum or usual.maximum)
    return question


def _is_off_scale(row: FormRow, names: set[str]) -> bool:
    """Marked so, called as "don't know" is, or standing apart from a scale of 1 to 5."""
    if row[OFF_SCALE]:
        return row[OFF_SCALE].lower() in _YES
    if row["name"] == DONT_KNOW:
        return True
    if not names >= set(map(str, RISK_CLASSES)) or row["name"] in map(str, RISK_CLASSES):
        return False
    usual = standard_questionnaire()[LABEL].off_scale[0]
    spellings = map(fold, [*usual.aliases, *usual.label.values()])
    apart = not row["name"].isdecimal() or (
        "6" not in names and _MISSING_CODE.fullmatch(row["name"])
    )
    return bool(apart) or not set(map(fold, row.text("label").values())).isdisjoint(spellings)


def _choice(row: FormRow, value: int | str) -> Choice:
    aliases = [alias.strip() for alias in row[ALIASES].split(";") if alias.strip()]
    return Choice(value, row.text("label"), aliases, _extra(row), row[KEY])


def _extra(row: FormRow) -> dict[str, Text]:
    return {column: row.text(column) for column in row.cells if column not in _UNDERSTOOD}


def _without(expression: str, ending: str) -> str:
    """The expression less an ending that MineRisk's own export gave it, however it is spaced."""
    pattern = r"\s*".join(map(re.escape, "".join(ending.split())))
    return re.sub(rf"\s*{pattern}\s*$", "", expression)


def _shared_hint(factors: list[Question]) -> Text:
    """The hint that most factors have, which is what is asked about all of them."""
    for hint, count in Counter(in_language(factor.hint) for factor in factors).most_common(1):
        if 2 * count > len(factors):
            hints = [factor.hint for factor in factors if in_language(factor.hint) == hint]
            return {code: words for each in hints for code, words in each.items()}
    return {}
