"""The window's language, which can change while everything stays where it is."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

from PySide6.QtCore import QCoreApplication, QObject, Signal
from shiboken6 import isValid

from core.translation import translate


class _Language(QObject):
    changed = Signal()
    code = "en"


class Phrase(str):
    """Translated text that remembers its source, so that it can be translated again."""

    source: str
    values: dict[str, object]

    def again(self) -> Phrase:
        values = {k: v.again() if isinstance(v, Phrase) else v for k, v in self.values.items()}
        return tr(self.source, **values)


_said: WeakKeyDictionary[QObject, dict[str, Phrase]] = WeakKeyDictionary()


@cache
def language() -> _Language:
    return _Language(QCoreApplication.instance())


def tr(text: str, /, **values: object) -> Phrase:
    phrase = Phrase(translate(text, language().code, **values))
    phrase.source, phrase.values = text, values
    return phrase


def say(setter: Callable[[str], Any], text: str) -> None:
    """Call a widget's `setter` with `text`, and again whenever the language changes."""
    setter(text)
    follow(setter.__self__, setter.__name__, text)  # type: ignore[attr-defined]


def follow(widget: QObject, setter_name: str, text: str) -> None:
    """The second half of `say`, for a setter that wants this for all of its callers."""
    if isinstance(text, Phrase):
        _said.setdefault(widget, {})[setter_name] = text
    elif widget in _said:
        _said[widget].pop(setter_name, None)


def set_language(code: str) -> None:
    if code == language().code:
        return
    language().code = code
    for widget, phrases in list(_said.items()):
        if isValid(widget):
            for setter_name, phrase in list(phrases.items()):
                getattr(widget, setter_name)(phrase.again())
    language().changed.emit()


def to_the_minute(time: datetime) -> str:
    """A time as the window shows it, in either language."""
    return f"{time:%Y-%m-%d %H:%M}"
