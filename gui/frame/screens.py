"""The screens, and importing them without holding up the window."""

import gc
import pkgutil
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject

from core.i18n import Message
from core.progress import Progress
from gui.kit.language import tr
from gui.kit.preferences import preference
from gui.kit.screen import Screen
from gui.kit.tasks import run

MakeScreen = Callable[[Any], Screen]

importing = threading.RLock()
"""Two threads that import one tangled package at once can each be handed half of it."""


@dataclass(frozen=True)
class ScreenEntry:
    title: Message
    path: str
    """The module and what makes the screen, set apart by a colon."""
    on_laptops: str = ""
    """The same, of the screen that a laptop shows instead. Empty if it shows none."""

    def load(self, _: Progress, on_laptop: bool = False) -> MakeScreen:
        with importing:
            known = len(sys.modules)
            make: MakeScreen = pkgutil.resolve_name(self.on_laptops if on_laptop else self.path)
            if len(sys.modules) > known:
                gc.freeze()  # Libraries stay for good, and walking them makes a collection slow.
            return make


SCREENS = {
    "home": ScreenEntry(tr("Home"), "gui.home.screen:HomeScreen"),
    "fieldwork": ScreenEntry(
        tr("Fieldwork"),
        "gui.fieldwork.office:office_screen",
        "gui.fieldwork.laptop:laptop_screen",
    ),
    "interview": ScreenEntry(
        tr("Interview"),
        "gui.interview.screen:InterviewScreen",
        "gui.interview.screen:InterviewScreen",
    ),
    "responses": ScreenEntry(tr("Responses"), "gui.responses.screen:ResponsesScreen"),
    "risk": ScreenEntry(tr("Risk"), "gui.risk.screen:RiskScreen"),
    "incidents": ScreenEntry(
        tr("Incidents"),
        "gui.incidents.screen:IncidentsScreen",
        "gui.incidents.laptop:LaptopIncidentsScreen",
    ),
    "actions": ScreenEntry(tr("Actions"), "gui.actions.screen:ActionsScreen"),
}


def import_screens(owner: QObject, names: list[str] | None = None) -> None:
    """Import ahead of need, one screen after another, so that one that is asked for can cut in."""
    # An interviewer's laptop has little memory, and may never need the other screens' libraries.
    first, *rest = names or ["interview", *(SCREENS if preference("at_office") else ())]

    def go_on(_: object) -> None:
        if rest:
            import_screens(owner, rest)

    # A failure is reported if and when that screen is opened.
    run(owner, SCREENS[first].load, go_on, failed=go_on)
