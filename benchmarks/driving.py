"""Driving the real window, and timing what a user would wait for."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.measuring import PASSPHRASE, Timing
from core.study.lifecycle import open_study
from gui.kit import tasks
from gui.kit.chart import Chart
from gui.window import MainWindow

_TURN_MS = 2
_TURNS_TO_PAINT = 3
"""What one turn of the event loop presents, the next ones lay out and paint."""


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


def slowest(timings: list[Timing]) -> Timing:
    return Timing(
        max(timing.seconds or 0 for timing in timings),
        stall=max(timing.stall or 0 for timing in timings),
    )


@contextmanager
def entered(path: Path, screen: str) -> Iterator[tuple[MainWindow, Timing]]:
    """A window on this study, once it has read ahead for every screen; and how that went."""
    study, window = open_study(path, PASSPHRASE), MainWindow()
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
