"""The window's language, which can change while everything stays where it is."""

from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Any, cast
from weakref import WeakKeyDictionary

from PySide6.QtCore import QCoreApplication, QObject, Signal
from shiboken6 import isValid

from core.i18n import SOURCE_LANGUAGE, Message, translate


class _Language(QObject):
    changed = Signal()
    code = SOURCE_LANGUAGE


_said: WeakKeyDictionary[QObject, dict[str, Message]] = WeakKeyDictionary()


@cache
def language() -> _Language:
    return _Language(QCoreApplication.instance())


def tr(text: str, plural: str | None = None, /, **values: object) -> Message:
    """A template, or a `Message` from the core, in the window's language."""
    message = text if isinstance(text, Message) else Message(text, plural, **values)
    return message.in_language(language().code)


def shown(text: str) -> str:
    """A `Message` in the window's language, and a user's own words as they are."""
    return cast(str, translate(text, language().code))


def say(setter: Callable[[str], Any], text: str) -> None:
    """Call a widget's `setter` with `text`, and again whenever the language changes."""
    setter(shown(text))
    follow(setter.__self__, setter.__name__, text)  # type: ignore[attr-defined]


def follow(widget: QObject, setter_name: str, text: str) -> None:
    """The second half of `say`, for a setter that wants this for all of its callers."""
    if isinstance(text, Message):
        _said.setdefault(widget, {})[setter_name] = text
    elif widget in _said:
        _said[widget].pop(setter_name, None)


def set_language(code: str) -> None:
    if code == language().code:
        return
    language().code = code
    for widget, messages in list(_said.items()):
        if isValid(widget):
            for setter_name, message in list(messages.items()):
                getattr(widget, setter_name)(message.in_language(code))
    language().changed.emit()


def to_the_minute(time: datetime) -> str:
    """A time as the window shows it, in every language."""
    return f"{time:%Y-%m-%d %H:%M}"


def round_label(title: str) -> str:
    """Such as "Round 2", but "Winter 2027"."""
    return tr("Round {name}", name=title) if title[:1].isdigit() else title
