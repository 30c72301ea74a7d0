"""Writing SPSS and Stata files, with variable labels, value labels and declared missing values."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

from core.tables.errors import TableError
from core.tables.write.writer import Sheet, Variable

_LONGEST_NAME = 32
_LONGEST_LABEL = {".sav": 255, ".dta": 80}
_LONGEST_VALUE_LABEL = 120
_FIRST_MISSING_CODE = -99
_RESERVED = frozenset(
    {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
    | {"byte", "double", "float", "if", "in", "int", "long", "using"}
)


def write_labelled(path: Path, sheet: Sheet) -> None:
    suffix = path.suffix.lower()
    variables = sheet.variables
    by_column = list(zip(*sheet.rows, strict=True)) or [()] * len(variables)
    data, labels, value_labels, missing = {}, {}, {}, {}
    for name, variable, values in zip(_legal_names(variables), variables, by_column, strict=True):
        # Stata's missing values are letters (.a); SPSS declares ordinary numbers to be missing.
        marks = {
            word: chr(ord("a") + n) if suffix == ".dta" else _FIRST_MISSING_CODE + n
            for n, word in enumerate(variable.missing)
        }
        codes = _codes(variable, values)
        labels[name] = _cut(variable.label, _LONGEST_LABEL[suffix])
        if codes is None:
            data[name] = pd.Series(["" if v is None else str(v) for v in values], dtype=object)
            continue
        recode = codes | marks
        # Beside a letter, pyreadstat writes a blank among whole numbers as a huge number.
        numbers = [_as_float(recode.get(value, value)) for value in values]
        has_letters = suffix == ".dta" and not marks.keys().isdisjoint(values)
        data[name] = pd.Series(numbers, dtype=object if has_letters else float)
        meanings = {**variable.value_labels, **variable.missing}
        if meanings:
            value_labels[name] = {
                recode[value]: _cut(meaning, _LONGEST_VALUE_LABEL)
                for value, meaning in meanings.items()
                if has_letters or not isinstance(recode[value], str)
            }
        if marks and (has_letters or suffix == ".sav"):
            missing[name] = list(marks.values())
    frame = pd.DataFrame(data)
    common = {"column_labels": labels, "variable_value_labels": value_labels}
    try:
        if suffix == ".sav":
            pyreadstat.write_sav(frame, path, missing_ranges=missing, row_compress=True, **common)
        else:
            pyreadstat.write_dta(frame, path, missing_user_values=missing, **common)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise TableError(f"The {suffix} file could not be written: {error}.") from error


def _as_float(value: float | str | None) -> float | str:
    return value if isinstance(value, str) else math.nan if value is None else float(value)


def _codes(variable: Variable, values: Sequence[Any]) -> dict[Any, int] | None:
    """The number for each labelled value, or None for a column of text.

    Stata labels only numbers, so named choices are numbered in their order.
    """
    plain = set(values) - {None, *variable.value_labels, *variable.missing}
    if all(isinstance(value, int) for value in variable.value_labels):
        numeric = all(isinstance(value, int | float) for value in plain)
        return {value: value for value in variable.value_labels} if numeric else None
    return None if plain else {value: n for n, value in enumerate(variable.value_labels, start=1)}


def _legal_names(variables: Sequence[Variable]) -> list[str]:
    names: dict[str, str] = {}
    for position, variable in enumerate(variables, start=1):
        name = re.sub(r"[^A-Za-z0-9_]", "_", variable.name)
        name = (name if name[:1].isalpha() else f"v{name}")[:_LONGEST_NAME]
        if name.lower() in names or name.lower() in _RESERVED:
            name = f"{name[: _LONGEST_NAME - 5]}_{position}"
        names[name.lower()] = name
    return list(names.values())


def _cut(label: str, most_bytes: int) -> str:
    """The label within a limit that the formats count in bytes, never cut inside a letter."""
    return label.encode()[:most_bytes].decode(errors="ignore")
