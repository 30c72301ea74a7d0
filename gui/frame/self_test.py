"""`minerisk --self-test`: shows that this installation can open every screen and guide."""

import sys
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QCoreApplication, QTimer

from gui.frame.help import show_guide
from gui.frame.screens import SCREENS
from gui.kit import dialogs, tasks
from gui.window import MainWindow


def self_test(window: MainWindow) -> None:
    """Walk through a demo, then exit with 0; or with 1 and one line, at the first error."""
    steps: list[Callable[[], object]] = [
        window.open_demo,
        *(partial(window.go, name) for name in SCREENS),
        lambda: show_guide(window, "interviewers").close(),
        lambda: show_guide(window, "officers").close(),
    ]

    def end(status: int) -> None:
        timer.stop()
        window.leave()
        QCoreApplication.exit(status)

    def fail(_parent: object, error: BaseException) -> None:
        if sys.stderr:  # A windowed program has none.
            print(" ".join(dialogs.message_of(error).split()), file=sys.stderr)
        end(1)

    def step() -> None:
        for screen in filter(None, map(window.screen_named, SCREENS)):
            screen.tasks.cancel()  # The demo starts to train by itself, which is slow to wait for.
        if not tasks.idle():
            return
        if steps:
            steps.pop(0)()
        else:
            end(0)

    dialogs.present_with(fail)
    timer = QTimer(window, interval=100)
    timer.timeout.connect(step)
    timer.start()
