"""The five screens, and importing them without holding up the window."""

import gc
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject

from core.i18n import Message
from core.progress import Progress
from gui.kit.language import tr
from gui.kit.screen import Screen
from gui.kit.tasks import run

MakeScreen = Callable[[Any], Screen]

importing = threading.RLock()
"""Two threads that import one tangled package at once can each be handed half of it."""


@dataclass(frozen=True)
class ScreenEntry:
    title: Message
    _import: Callable[[], MakeScreen]
    on_laptops: bool = False

    def load(self, _: Progress) -> MakeScreen:
        with importing:
            known = len(sys.modules)
            make = self._import()
            if len(sys.modules) > known:
                gc.freeze()  # Libraries stay for good, and walking them makes a collection slow.
            return make


# The imports are written out so that PyInstaller finds them.


def _fieldwork() -> MakeScreen:
    from gui.fieldwork.screen import FieldworkScreen

    return FieldworkScreen


def _interview() -> MakeScreen:
    from gui.interview.screen import InterviewScreen

    return InterviewScreen


def _responses() -> MakeScreen:
    from gui.responses.screen import ResponsesScreen

    return ResponsesScreen


def _risk() -> MakeScreen:
    from gui.risk.screen import RiskScreen

    return RiskScreen


def _injuries() -> MakeScreen:
    from gui.injuries.screen import InjuriesScreen

    return InjuriesScreen


SCREENS = {
    "fieldwork": ScreenEntry(tr("Fieldwork"), _fieldwork, on_laptops=True),
    "interview": ScreenEntry(tr("Interview"), _interview, on_laptops=True),
    "responses": ScreenEntry(tr("Responses"), _responses),
    "risk": ScreenEntry(tr("Risk"), _risk),
    "injuries": ScreenEntry(tr("Injuries"), _injuries),
}


def import_screens(owner: QObject, names: list[str] | None = None) -> None:
    """Import ahead of need, one screen after another, so that one that is asked for can cut in."""
    first, *rest = names or ["interview", *SCREENS]

    def go_on(_: object) -> None:
        if rest:
            import_screens(owner, rest)

    # A failure is reported if and when that screen is opened.
    run(owner, SCREENS[first].load, go_on, failed=go_on)
