"""How quickly the window starts, takes an answer, opens a screen, and sorts or searches a table."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.study.keys import Key
from core.survey.interviews import add_interviews
from core.survey.simulation import simulate_interviews
from core.survey.studies import create_study
from gui.frame.screens import SCREENS
from gui.kit import tasks
from gui.kit.setup import prepare_application
from gui.kit.table import FrameTable
from gui.window import MainWindow

INTERVIEWS = (360, 3_600, 36_000)
TABLE_ROWS = (36_000, 275_000)

_START = """
from gui.app import *
app = QApplication([])
prepare_application()
window = MainWindow()
window.show_fitted()
window.grab()
print(flush=True)
"""


def start_screen() -> float:
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", _START], stdout=subprocess.PIPE) as app:
        assert app.stdout and app.stdout.readline()
        return time.perf_counter() - start


def watch(action: Callable[[], object]) -> tuple[float, float]:
    """The seconds until `action` and its tasks are done and painted, and the longest stall."""
    start = last = time.perf_counter()
    action()
    stall, quiet_turns = 0.0, 0
    while quiet_turns < 2:
        QApplication.processEvents()
        now = time.perf_counter()
        stall, last = max(stall, now - last), now
        quiet_turns = quiet_turns + 1 if tasks.idle() else 0
        if not quiet_turns:
            time.sleep(0.001)
    return last - start, stall


def report(what: str, size: int | None, seconds: float, stall: float | None = None) -> None:
    stalled = "" if stall is None else f"{stall * 1000:,.0f}"
    print(f"| {what} | {f'{size:,}' if size else ''} | {seconds * 1000:,.0f} | {stalled} |")


def time_study(folder: Path, count: int) -> None:
    study = create_study(folder / f"{count}.minerisk", Key.new("for the benchmark"))
    add_interviews(study, simulate_interviews(study, count))
    window = MainWindow()
    window.resize(1366, 720)
    window.show()
    report("Open the study", count, *watch(lambda: window.enter(study, "interview")))
    stall = 0.0
    while window.workspace and window.workspace.preparing:
        stall = max(stall, watch(lambda: time.sleep(0.005))[1])
    watch(lambda: None)
    report("Longest stall while the other screens load", count, stall)
    for name, entry in SCREENS.items():
        report(f"Open {entry.title}", count, *watch(partial(window.go, name)))

    watch(lambda: window.go("interview"))
    window.screen_named("interview").start(practice=True)
    keys = [
        "1",
        "1",
        "3",
        "5",
        Qt.Key.Key_Return,
        "1",
        "9",
        Qt.Key.Key_Return,
        *"12345" * 7,
        *"123",
    ]
    times = [watch(lambda k=key: QTest.keyClick(window.focusWidget(), k))[0] for key in keys][1:]
    report("A keyed answer, median", count, statistics.median(times))
    report("A keyed answer, slowest", count, max(times))
    window.close()


def time_table(rows: int) -> None:
    chance = np.random.default_rng(0)
    stories = [f"Worker {n} slipped on a wet step. " * 6 for n in chance.integers(0, 10**9, rows)]
    days = pd.to_timedelta(chance.integers(0, 9000, rows), "D")
    frame = pd.DataFrame({"date": pd.Timestamp("2000") + days, "days": days.days % 90})
    table = FrameTable("Incidents")
    table.resize(1100, 600)
    table.show()
    report("Show a table", rows, *watch(partial(table.set_frame, frame.assign(story=stories))))
    for column, kind in ((0, "date"), (2, "text")):
        sort = partial(table.view.sortByColumn, column, Qt.SortOrder.AscendingOrder)
        report(f"Sort it by {kind}", rows, *watch(sort))
    report("Search it", rows, *watch(lambda: table.search.setText("777 wet")))
    table.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="not needed: all of its data is simulated")
    parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["QT_LOGGING_RULES"] = "default.warning=false"  # Offscreen windows chatter.
    print("| What | Rows | Time (ms) | Longest stall (ms) |\n|---|--:|--:|--:|")
    report("The start screen, from launch", None, min(start_screen() for _ in range(3)))
    with tempfile.TemporaryDirectory() as folder:
        app = QApplication([])
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        prepare_application()
        for count in INTERVIEWS:
            time_study(Path(folder), count)
        for rows in TABLE_ROWS:
            time_table(rows)
        tasks.stop_all()
        app.quit()


if __name__ == "__main__":
    main()
