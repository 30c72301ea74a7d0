"""Plurals and lists in sentences. Only the lists can be translated."""

import re
from collections.abc import Iterable
from typing import Literal

from core.i18n import Message, phrases

_LATIN = re.compile("[\0-\u024f–—‘’“”…−]*")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 row" or "1,200 rows". Give the `plural` where it is more than an added s."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], most: int = 6) -> str:
    """Such as "a, b, c", or past `most` names, "a, b and 4 more"."""
    names = list(names)
    shown, more = ", ".join(names[:most]), len(names) - most
    return Message("{names} and {count} more", names=shown, count=more) if more > 0 else shown


def joined(parts: Iterable[str], conjunction: Literal["and", "or"] = "and") -> str:
    """Such as "a", "a and b" or "a, b and c"."""
    *first, last = list(parts) or [""]
    if not first:
        return last
    sides = {"one": phrases(*first, separator=", "), "other": last}
    if conjunction == "or":
        return Message("{one} or {other}", **sides)
    return Message("{one} and {other}", **sides)


def is_latin(text: str) -> bool:
    """Whether the main font can set it with neither a fallback nor shaping, which are slow."""
    return bool(_LATIN.fullmatch(text))
