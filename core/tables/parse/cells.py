"""Parsers for the text of one cell. Each returns a value or raises `BadValue`."""

from __future__ import annotations

import math
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date, time, timedelta
from typing import Any, TypeVar

Value = TypeVar("Value")
Parser = Callable[[str], Any]

_MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "#n/a", "nan", "null", "-", "--", "–", "—", "?", "no value found"}
)
# Spreadsheets keep 15 digits, so a longer whole number has already lost its end.
_EXACT_BELOW = 1e15
_NOT_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u200c\u200d]+")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,3})?")
# Western (1,234,567) and Indian (12,34,567) grouping.
_GROUPED_NUMBER = re.compile(
    r"(?P<whole>[+-]?[1-9]\d{0,2}(?P<mark>[,. '])(\d{2,3}(?P=mark))*\d{3})"
    r"((?!(?P=mark))[.,](?P<fraction>\d+))?"
)
_DITTO = re.compile(
    r"(?i)[-–—\s]*+(do\.?|ditto|(same )?as above|same|वही|तदैव|तथैव|उपरोक्त"
    r"""|["”〃][\s"”〃]*+|''|,,)[-–—\s]*"""
)
_ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+\d+")
_DAY_AND_MONTH = re.compile(r"\d\d?-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)")
_NUMBERED_LABEL = re.compile(r"(\d+)\s*[-–—:.)=(\s]\s*(\D.*)", re.DOTALL)
_LABEL_THEN_NUMBER = re.compile(r"(\D.*?)\s*[(\[](\d+)[)\]]", re.DOTALL)


class BadValue(ValueError):
    """Why a cell cannot be used, worded to follow its text: "is not a number"."""


class ByColumn(ABC):
    """A parser whose reading of a cell depends on its column. Called by itself, it reads a value
    as a person types it."""

    @abstractmethod
    def __call__(self, cell: str) -> Any: ...

    @abstractmethod
    def parser(self, cells: Iterable[str], header: str) -> Parser: ...


class DateCell(str):
    """The ISO text of a cell that a spreadsheet holds as a date."""

    __slots__ = ()


class Shown(str):
    """A cell as its format or label shows it. `stored` is tried if that cannot be read."""

    stored: str

    def __new__(cls, text: str, stored: str) -> Shown:
        cell = super().__new__(cls, text)
        cell.stored = stored
        return cell


class Uncalculated(str):
    """A formula that was saved without its value."""

    __slots__ = ()


def as_text(value: object) -> str:
    """A workbook's value as the text that a CSV file would hold."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return f"{value:.15g}" if abs(value) < _EXACT_BELOW else f"{value:.14E}"
    if isinstance(value, date):
        return DateCell(value.isoformat())
    if isinstance(value, time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return "{}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    return str(value)


def by_script(text: str) -> list[str]:
    """The two halves of a text such as "High / ज़्यादा", or nothing if it is in one script."""
    if text.isascii() or not (other := _OTHER_SCRIPT.findall(text)):
        return []
    latin = re.sub(r"\([\W\d]*\)", "", _OTHER_SCRIPT.sub("", text)).strip(" /|,-–\n")
    return [latin, " ".join(other)] if any(map(str.isalpha, latin)) else []


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def is_ditto(text: str) -> bool:
    return bool(dittos_among([text]))


def dittos_among(texts: Iterable[str]) -> set[str]:
    return set(filter(_DITTO.fullmatch, texts))


def fold(text: str) -> str:
    """Letters and digits only, so that case, spacing, punctuation and digit script don't count."""
    if text.isascii():  # The same as below, at a tenth of the cost.
        return text.lower().encode().translate(None, _NOT_ALPHANUMERIC).decode()
    return "".join(
        str(int(character)) if character.isdecimal() else character
        for character in unicodedata.normalize("NFKC", text).casefold()
        # Hindi vowel signs are marks, not letters.
        if unicodedata.category(character)[0] in "LMN"
    )


def text(cell: str) -> str:
    return str(cell)


def is_rounded(cell: str) -> bool:
    """Whether a spreadsheet has shortened a long number to something like 2.20121E+11."""
    return _ROUNDED.fullmatch(cell) is not None


def identifier(cell: str) -> str:
    """An employee number or the like, kept exactly. One that a spreadsheet ruined is refused."""
    if type(cell) is str and cell.isalnum():
        return cell
    remedy = "Format the column as text and type it again"
    if is_rounded(cell):
        raise BadValue(f"was rounded by a spreadsheet and has lost digits. {remedy}")
    if isinstance(cell, DateCell) or _DAY_AND_MONTH.fullmatch(cell):
        raise BadValue(f"was turned into a date by a spreadsheet. {remedy}")
    # pandas writes 123 as 123.0 in a column that has gaps.
    return whole[1] if (whole := re.fullmatch(r"([1-9]\d*)\.0+", cell)) else str(cell)


def number(low: float = -math.inf, high: float = math.inf) -> Callable[[str], float]:
    """A number with a decimal point or comma, in any script's digits."""
    return lambda cell: _number(cell, low, high)


def code(width: int) -> Callable[[str], str]:
    """A numeric code, with the leading zeros that spreadsheets drop put back."""

    def parse(cell: str) -> str:
        digits = re.fullmatch(r"(\d{1,18})([.,]0+)?", cell)
        if digits is None:
            raise BadValue("is not a numeric code. The row's columns may have shifted")
        return str(int(digits[1])).zfill(width)

    return parse


def choice(
    spellings: Mapping[Value, Iterable[str]], labels: Mapping[Value, str] | None = None
) -> Callable[[str], Value]:
    """One of a list, given as its value, one of its spellings, or both as in "4 - High".

    `labels` are what messages call the values.
    """
    known = {fold(name): value for value, names in spellings.items() for name in names}
    known |= {fold(str(value)): value for value in spellings}
    known.pop("", None)
    allowed = ", ".join((labels or {}).get(value, str(value)) for value in spellings)

    def look_up(part: str) -> Value | None:
        # Folding drops signs and points, so numbers are read as numbers: -1 and <1 are not 1.
        if readings := _readings(part):
            return known.get(str(int(readings[0]))) if readings[0].is_integer() else None
        folded = fold(part)
        return None if folded.isdigit() else known.get(folded)

    def agree(by_number: Value, by_label: Value) -> bool:
        # Many forms call the ends of a scale "1 - Low" and "5 - High" where we add "very".
        order = list(spellings)
        at_an_end = len(order) >= 5 and [by_number, by_label] in (order[:2], order[:-3:-1])
        return by_number == by_label or at_an_end

    def parse(cell: str) -> Value:
        if (value := look_up(cell)) is not None:
            return value
        if halves := by_script(cell):
            return _agreed(parse, halves, allowed)
        if both := _NUMBERED_LABEL.fullmatch(cell):
            by_number, by_label = look_up(both[1]), look_up(both[2])
            # "3 or 4" is no answer, whereas "3 - Medium" is 3 even if our label differs.
            if by_label is None and re.search(r"\d", both[2]):
                by_number = None
        elif both := _LABEL_THEN_NUMBER.fullmatch(cell):
            by_number, by_label = look_up(both[2]), look_up(both[1])
        else:
            by_number = by_label = None
        if by_number is not None and by_label is not None and not agree(by_number, by_label):
            raise BadValue(f"has the number of {by_number} but the label of {by_label}")
        if by_number is not None:
            return by_number
        if by_label is not None and not isinstance(by_label, int):
            return by_label
        raise BadValue(f"is not one of {allowed}")

    return parse


def _agreed(parse: Callable[[str], Value], halves: list[str], allowed: str) -> Value:
    """One half will do, as the other may be a translation of the file's own."""
    values = []
    for half in halves:
        with suppress(BadValue):
            values.append(parse(half))
    if len(set(values)) != 1:
        raise BadValue(
            f"says both {values[0]} and {values[1]}" if values else f"is not one of {allowed}"
        )
    return values[0]


def _readings(cell: str) -> list[float]:
    """Every number that the text may mean, decimal reading first: 1,234 has two."""
    written = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("’", "'")
    readings = []
    if _PLAIN_NUMBER.fullmatch(written):
        readings.append(float(written.replace(",", ".")))
    if grouped := _GROUPED_NUMBER.fullmatch(written):
        digits = grouped["whole"].replace(grouped["mark"], "")
        readings.append(float(f"{digits}.{grouped['fraction'] or 0}"))
    return [reading for reading in readings if math.isfinite(reading)]


def _number(cell: str, low: float, high: float) -> float:
    readings = _readings(cell)
    if not readings:
        raise BadValue("is not a number")
    if len(readings) == 2 and "." in cell:
        # Spreadsheets hand over every fraction with a point, so 1.234 is never taken for 1234.
        del readings[1]
    fitting = [reading for reading in readings if low <= reading <= high]
    if len(fitting) == 2:
        raise BadValue(f"may mean {fitting[0]:g} or {fitting[1]:g}. Write it without a separator")
    if not fitting:
        if math.isfinite(low) and math.isfinite(high):
            raise BadValue(f"is not between {low:g} and {high:g}")
        raise BadValue(f"is below {low:g}" if readings[0] < low else f"is above {high:g}")
    return fitting[0]
