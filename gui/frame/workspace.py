"""An open study: the sidebar, and its screens, each built when asked for or when idle."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent, QShortcut
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget
from shiboken6 import isValid

from core.study import Study
from gui.frame.backups import AutomaticBackups
from gui.frame.help import help_menu
from gui.frame.screens import SCREENS, MakeScreen
from gui.frame.sidebar import (
    RailButton,
    Sidebar,
    other_language,
    switch_language,
)
from gui.frame.study_menu import study_menu
from gui.kit import tasks
from gui.kit.language import tr
from gui.kit.layout import column, row
from gui.kit.preferences import set_preference
from gui.kit.screen import SCREEN_AREA, Screen
from gui.kit.tasks import Latest, on_ui_thread
from gui.kit.widgets import Label

_WIDE_ENOUGH = 1120


class StudyWorkspace(QWidget):
    def __init__(self, study: Study | None, lasting: bool, leave: Callable[[], object]) -> None:
        """`lasting` is false for the demo, which has no passphrase and needs no backups."""
        super().__init__()
        self.study, self.lasting = study, lasting
        self.on_laptop = study is not None and not study.at_office
        self.screens: dict[str, Screen] = {}
        self.current = ""
        self._opening = Latest(self)
        self.backups = AutomaticBackups(self, study, self._quiet) if study and lasting else None
        self._unprepared = ["interview"] if self.on_laptop else self._names()
        if study and lasting:
            set_preference("at_office", "yes" * study.at_office)
        self._preparing = QTimer(self, interval=700)
        self._preparing.timeout.connect(self._prepare_a_screen)
        self._preparing.start()

        self._buttons = {name: self._button(name, n) for n, name in enumerate(self._names(), 1)}
        self.sidebar = Sidebar(
            study.name if study else tr("No study is open"),
            tr("Office") if study and not self.on_laptop else study.station if study else "",
            list(self._buttons.values()),
            [
                RailButton(other_language(), "language", switch_language, "F2"),
                RailButton(tr("Study"), "folder", study_menu(self, study, lasting, leave))
                if study
                else RailButton(tr("Start screen"), "back", leave, "Ctrl+W"),
                RailButton(tr("Help"), "help", help_menu(self, self.on_laptop), "F1"),
            ],
        )
        self._waiting = Label(tr("Opening…"), "muted")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedWidget()
        self._pages.setObjectName(SCREEN_AREA)
        self._pages.addWidget(self._waiting)
        content = column(self._pages, spacing=0)
        if study and study.simulated:
            mark = tr("Simulated data. Nothing here describes real workers or a real mine.")
            if not lasting:
                mark = tr("{simulated} The demo keeps nothing once it is closed.", simulated=mark)
            content.insertWidget(0, Label(mark, "simulated", wrap=False))
        self.setLayout(row(self.sidebar, content, spacing=0))

    @property
    def home(self) -> str:
        if self.study is None:
            return "incidents"
        if self.on_laptop:
            return "interview"
        return "home"

    @property
    def busy(self) -> bool:
        return any(screen.tasks.busy for screen in self.screens.values())

    @property
    def preparing(self) -> bool:
        return self._preparing.isActive()

    def go(self, name: str, then: Callable[[Any], object] | None = None) -> None:
        """Show a screen, and hand it to `then` once it is there."""
        if name not in self._buttons:
            return
        self.current = name
        for other, button in self._buttons.items():
            button.setChecked(other == name)
        if name in self.screens:
            self._opening.cancel()
            self._show(name, then)
        else:
            self._pages.setCurrentWidget(self._waiting)
            self._waiting.setFocus()  # Or the sidebar's first button would take the keyboard.
            self._opening.run(
                partial(SCREENS[name].load, on_laptop=self.on_laptop),
                partial(self._build, name, then),
            )

    def stop(self) -> None:
        """Start nothing more: the study is about to close."""
        self.hide()
        self._preparing.stop()
        if self.backups:
            self.backups.stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.sidebar.set_compact(self.width() < _WIDE_ENOUGH)

    def _build(self, name: str, then: Callable[[Any], object] | None, make: MakeScreen) -> None:
        self._screen(name, make)
        # In a later turn: building a screen and first painting it each take half of a stall.
        self._opening.run(lambda _: None, lambda _: self._show(name, then))

    def _screen(self, name: str, make: MakeScreen) -> Screen:
        if name not in self.screens:
            screen = self.screens[name] = make(self.study)
            screen.navigate.connect(self.go)
            screen.hand_over.connect(self.go)
            if name == "fieldwork":
                screen.interview_requested.connect(self._interview)  # type: ignore[attr-defined]
            self._pages.addWidget(screen)
        return self.screens[name]

    def _interview(self, call: object) -> None:
        self.go("interview", lambda screen: screen.start(call))

    def _prepare_a_screen(self) -> None:
        """Read a large study before its screens are asked for, so that they open at once."""
        if not self._unprepared:
            self._preparing.stop()
        elif self._quiet():
            name = self._unprepared.pop(0)
            tasks.run(
                self,
                partial(SCREENS[name].load, on_laptop=self.on_laptop),
                partial(self._prepare, name),
                failed=lambda _: None,  # It is reported if and when that screen is opened.
            )

    def _prepare(self, name: str, make: MakeScreen) -> None:
        if self._quiet():
            screen = self._screen(name, make)
            # After what the screen has put off to the next turn, which a worker would slow down.
            on_ui_thread(lambda: screen.catch_up() if isValid(self) and self.preparing else None)

    def _show(self, name: str, then: Callable[[Any], object] | None) -> None:
        screen = self.screens[name]
        self._pages.setCurrentWidget(screen)
        screen.take_focus()
        if then:
            then(screen)

    def _names(self) -> list[str]:
        if self.study is None:
            return ["incidents"]
        return [name for name, entry in SCREENS.items() if entry.on_laptops or not self.on_laptop]

    def _button(self, name: str, number: int) -> RailButton:
        keys, go = f"Ctrl+{number}", partial(self.go, name)
        button = RailButton(SCREENS[name].title, name, go, keys)
        button.setCheckable(True)
        QShortcut(keys, self).activated.connect(go)
        return button

    def _quiet(self) -> bool:
        """Whether a chore can hold the study now without keeping anyone waiting."""
        entering = any(screen.entering for screen in self.screens.values())
        return tasks.idle() and not entering and QApplication.activeModalWidget() is None
