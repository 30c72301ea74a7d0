"""Driving the real window, and timing what a user would wait for."""

import os
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.timing import PASSPHRASE, Timing
from core.study.lifecycle import open_study
from core.study.study import Study
from gui.app import prepare_application
from gui.kit import tasks
from gui.kit.chart import Chart
from gui.kit.dialogs import present_with
from gui.window import MainWindow

_ENTER = Qt.Key.Key_Return
ANSWERS = [*"135", _ENTER, *"19", _ENTER, _ENTER, *"12", _ENTER, *"3", *"12345" * 7, *"1"]
"""The keys that answer the whole of the standard form."""

_TURN_MS = 2
_TURNS_TO_PAINT = 3
"""What one turn of the event loop presents, the next ones lay out and paint."""


def application(folder: Path) -> QApplication:
    """It keeps its preferences in `folder`, and ends at the first error that it would show."""

    def give_up(_: object, error: BaseException) -> None:
        traceback.print_exception(error)
        os._exit(1)

    app = QApplication(["minerisk", "-platform", "offscreen"])
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    prepare_application()
    present_with(give_up)
    return app


def watch(action: Callable[[], object], until: Callable[[], object] = lambda: True) -> Timing:
    """How long until `action` and all its tasks are done and painted, and the longest stall."""
    heartbeat = QTimer(interval=_TURN_MS)
    heartbeat.start()
    start = last = time.perf_counter()
    action()
    stall, quiet_turns, turns_since_reading, shown, charted = 0.0, 0, 0, start, False
    flag = QEventLoop.ProcessEventsFlag
    while quiet_turns < _TURNS_TO_PAINT:
        QApplication.processEvents(flag.AllEvents if quiet_turns else flag.WaitForMoreEvents)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # As `exec` would.
        now = time.perf_counter()
        stall, last = max(stall, now - last), now
        drawing = [isinstance(task.owner, Chart) for task in tasks._running]
        reading = not (all(drawing) and until())
        charted |= any(drawing)
        quiet_turns = 0 if reading or drawing else quiet_turns + 1
        turns_since_reading = 0 if reading else turns_since_reading + 1
        if turns_since_reading <= _TURNS_TO_PAINT:
            shown = now
    heartbeat.stop()
    return Timing(shown - start, stall=stall, charts=last - start if charted else None)


def narrating(log: Any, narrative: str) -> Timing:
    """Type into the incidents' Log tab, which assesses it once the typing has paused."""
    timers = log.findChildren(QTimer)
    return watch(
        lambda: log.form.narrative.setPlainText(narrative),
        lambda: not any(timer.isActive() for timer in timers),
    )


def slowest(timings: list[Timing]) -> Timing:
    return Timing(
        max(timing.seconds or 0 for timing in timings),
        stall=max(timing.stall or 0 for timing in timings),
    )


def entered(path: Path, screen: str) -> AbstractContextManager[tuple[MainWindow, Timing]]:
    return showing(open_study(path, PASSPHRASE), screen)


@contextmanager
def showing(study: Study, screen: str = "") -> Iterator[tuple[MainWindow, Timing]]:
    """A window on this study, once it has read ahead for every screen; and how that went."""
    window = MainWindow()
    window.resize(1366, 720)
    watch(window.show)
    opening = watch(
        lambda: window.enter(study, screen),
        until=lambda: window.workspace and not window.workspace.preparing,
    )
    try:
        yield window, opening
    finally:
        tasks.stop_all()
        window.close()
