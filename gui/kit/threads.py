"""What it takes for Qt and Python's threads to get along."""

import gc
import sys
from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal


class _Courier(QObject):
    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, call: Callable[[], object]) -> None:
        call()


_courier = cache(_Courier)


def on_ui_thread(call: Callable[[], object]) -> None:
    """Have the event loop make `call`. Any thread may ask."""
    _courier().posted.emit(call)


def prepare_threads(idle: Callable[[], bool], keying: Callable[[], bool]) -> None:
    """Call once, on the UI thread, before any worker starts."""
    # Qt enters Python many times for one repaint, and waits out this interval each time that a
    # worker is busy. The default of 5 ms adds up to a visible stall.
    sys.setswitchinterval(0.0005)

    # The collector runs on whichever thread happens to allocate, and destroying a widget on a
    # worker crashes Qt. So the UI thread does all the collecting, but not between two answers.
    gc.disable()
    timer = QTimer(_courier(), interval=250)
    timer.timeout.connect(lambda: None if keying() else _collect(idle()))
    timer.start()


def _collect(idle: bool) -> None:
    young, middle, _ = gc.get_count()
    # The middle generation would take long while a worker has its data in it. The oldest holds
    # the whole study, so the window collects that one only once the study is closed.
    if idle and middle:
        gc.collect(1)
    elif young > 2000:
        gc.collect(0)
