"""XLSForm's expressions, for skips, constraints and calculations.

elementpath parses them. They are evaluated here, from a table of what is allowed: its own
comparisons raise an error where XPath 1.0 and ODK take an unanswered question for NaN.
"""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Mapping
from datetime import date
from functools import cache
from typing import TYPE_CHECKING, Any

from core.errors import MineRiskError

if TYPE_CHECKING:
    from elementpath import XPath1Parser, XPathToken

Value = str | float | bool
"""A question with no answer is the empty string. A date is its ISO text."""

REFERENCE = re.compile(r"\$\{\s*([\w.-]+)\s*\}")
_ILL_FORMED = "it is not well formed. Write it as in ${designation} = 'supervisor'"
LONGEST_EXPRESSION = 2_000

_EPOCH = date(1970, 1, 1)
_NUMBER = re.compile(r"\s*-?(\d+\.?\d*|\.\d+)\s*")
_LITERALS = {"(string)", "(integer)", "(decimal)", "(float)"}


class ExpressionError(MineRiskError):
    """An expression that is malformed, or uses what a laptop cannot work out."""


def references(expression: str) -> list[str]:
    """The names that it uses, as in `${age}`."""
    return REFERENCE.findall(expression)


def check_expression(expression: str) -> None:
    _parsed(expression)


def evaluate(expression: str, values: Mapping[str, Value], current: Value = "") -> Value:
    """`values` are by name, and `current` is what `.` stands for."""

    def value_of(token: XPathToken) -> Value:
        if token.symbol in _LITERALS:
            return token.value if isinstance(token.value, str) else float(str(token.value))
        if token.symbol == "$":
            return values.get(str(token[0].value)[1:], "")
        if token.symbol == ".":
            return current
        return _OPERATIONS[token.symbol](*map(value_of, token))

    return value_of(_parsed(expression))


def holds(expression: str, values: Mapping[str, Value], current: Value = "") -> bool:
    """An empty expression always holds."""
    return not expression or _truth(evaluate(expression, values, current))


def as_text(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else f"{value:.15g}"


def _truth(value: Value) -> bool:
    return bool(value) and value == value


def _number(value: Value) -> float:
    """A date counts as its days since 1970, as in ODK."""
    if not isinstance(value, str) or _NUMBER.fullmatch(value):
        return float(value)
    try:
        return (date.fromisoformat(value) - _EPOCH).days
    except ValueError:
        return math.nan


def _equal(left: Value, right: Value) -> bool:
    if isinstance(left, bool) or isinstance(right, bool):
        return _truth(left) == _truth(right)
    if isinstance(left, str) and isinstance(right, str):
        return left == right
    return _number(left) == _number(right)


def _numeric(function: Callable[..., Any]) -> Callable[..., Value]:
    def apply(*values: Value) -> Value:
        try:
            result = function(*map(_number, values))
        except (ArithmeticError, ValueError):
            return math.nan
        return result if isinstance(result, bool | str) else float(result)

    return apply


def _textual(function: Callable[..., Value]) -> Callable[..., Value]:
    return lambda *values: function(*map(as_text, values))


def _substring(text: Value, start: Value, end: Value = LONGEST_EXPRESSION) -> Value:
    return _numeric(lambda i, j: as_text(text)[int(i) : int(j)])(start, end)


def _matches(text: str, pattern: str) -> bool:
    try:
        return re.search(pattern, text) is not None
    except re.error:
        return True  # A pattern that only a phone understands must not block an interview.


_OPERATORS: dict[str, Callable[..., Value]] = {
    "(": lambda value: value,
    "or": lambda left, right: _truth(left) or _truth(right),
    "and": lambda left, right: _truth(left) and _truth(right),
    "=": _equal,
    "!=": lambda left, right: not _equal(left, right),
    "<": _numeric(operator.lt),
    "<=": _numeric(operator.le),
    ">": _numeric(operator.gt),
    ">=": _numeric(operator.ge),
    "+": _numeric(lambda *terms: sum(terms)),
    "-": _numeric(lambda left, right=None: -left if right is None else left - right),
    "*": _numeric(operator.mul),
    "div": _numeric(operator.truediv),
    "mod": _numeric(math.fmod),
}
_XPATH_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "true": lambda: True,
    "false": lambda: False,
    "not": lambda value: not _truth(value),
    "boolean": _truth,
    "number": _number,
    "string": as_text,
    "floor": _numeric(math.floor),
    "ceiling": _numeric(math.ceil),
    "concat": _textual(lambda *parts: "".join(parts)),
    "contains": _textual(operator.contains),
    "starts-with": _textual(str.startswith),
    "string-length": _textual(lambda text: float(len(text))),
    "normalize-space": _textual(lambda text: " ".join(text.split())),
    "substring-before": _textual(lambda text, mark: text[: max(0, text.find(mark))]),
}
_ODK_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "selected": _textual(lambda chosen, name: name.strip() in chosen.split()),
    "count-selected": _textual(lambda chosen: float(len(chosen.split()))),
    "if": lambda test, then, otherwise: then if _truth(test) else otherwise,
    "coalesce": lambda first, second: second if first == "" else first,
    "regex": _textual(_matches),
    "ends-with": _textual(str.endswith),
    "substr": _substring,
    "int": _numeric(math.trunc),
    "abs": _numeric(abs),
    "round": _numeric(lambda value, places=0: math.floor(value * 10**places + 0.5) / 10**places),
    "min": _numeric(lambda *values: min(values)),
    "max": _numeric(lambda *values: max(values)),
    "today": lambda: date.today().isoformat(),
    "now": lambda: date.today().isoformat(),
    "date": _numeric(lambda days: date.fromordinal(_EPOCH.toordinal() + int(days)).isoformat()),
    "decimal-date-time": _number,
    "once": lambda value: value,
}
_OPERATIONS = _OPERATORS | _XPATH_FUNCTIONS | _ODK_FUNCTIONS


@cache
def _parser_class() -> type[XPath1Parser]:
    from elementpath import XPath1Parser

    class XFormParser(XPath1Parser):
        pass

    for name in _ODK_FUNCTIONS:
        XFormParser.symbol_table.pop(name, None)
        XFormParser.function(name, nargs=(0, None))
    return XFormParser


@cache
def _parsed(expression: str) -> XPathToken:
    from elementpath import ElementPathError
    from elementpath.tdop import Parser

    if len(expression) > LONGEST_EXPRESSION:
        raise ExpressionError(f"an expression may have up to {LONGEST_EXPRESSION:,} characters")
    # Spreadsheets and phones type curly quotes, and pyxform reads them as straight ones.
    source = expression.translate(str.maketrans("‘’“”", "''\"\""))
    source = REFERENCE.sub(r"$_\1 ", source)  # The underscore keeps ${mod} from being a keyword.
    try:
        # The base class only parses; XPath's own `parse` would evaluate as well.
        root: XPathToken = Parser.parse(_parser_class()(), source)
        _check(root)
    except (ElementPathError, RecursionError, TypeError) as error:
        unknown = set(re.findall(r"([\w:-]+)\(", source)) - _OPERATIONS.keys()
        cause = f"{min(unknown)}() is not supported" if unknown else _ILL_FORMED
        raise ExpressionError(f"“{expression}” cannot be worked out: {cause}") from error
    return root


def _check(token: XPathToken) -> None:
    """Raise `TypeError` for what the tables lack, or a call with the wrong number of values."""
    if token.symbol in _LITERALS or token.symbol in ("$", "."):
        return
    if token.symbol not in _OPERATIONS:
        raise TypeError(token.symbol)
    _OPERATIONS[token.symbol](*[""] * len(token))
    for operand in token:
        _check(operand)
