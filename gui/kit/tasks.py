"""The one way that work leaves the UI thread. Every callback runs back on it."""

from __future__ import annotations

import ctypes
import gc
import os
import platform
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from core.progress import Cancelled, Progress, Update
from gui.kit.dialogs import show_error

T = TypeVar("T")
Work = Callable[[Progress], T]

_UNNOTICED_SECONDS = 0.05
_KEYING_SECONDS = 1.0
_MOST_WALKED_BLOCKS = 200_000
_TURNS_BETWEEN_FULL = 5
_LONG_SECONDS = 1.0
_GLIBC = (
    ctypes.CDLL(None) if sys.platform == "linux" and platform.libc_ver()[0] == "glibc" else None
)
_M_ARENA_MAX = -8
_frozen_blocks = 0
_running: set[Task] = set()
_last_wait = 0.0


class Task:
    """One run of `work(progress)` on a thread of its own.

    `done(result)` or `failed(error)` follows, unless the task was cancelled or its owner is gone.
    `watch(update)` gets the newest report whenever the UI thread has time for it. `ended()` comes
    first, once the worker has stopped for whatever reason.
    """

    def __init__(
        self,
        owner: QObject,
        work: Work[T],
        done: Callable[[T], object] | None = None,
        *,
        failed: Callable[[Exception], object] | None = None,
        watch: Callable[[Update], object] | None = None,
        ended: Callable[[], object] | None = None,
    ) -> None:
        self.owner = owner
        self.progress = Progress(self._report if watch else None, isolating=True)
        self._work, self._done, self._failed = work, done, failed
        self._watch, self._ended = watch, ended
        self._wanted = True
        self._update: Update | None = None
        self._update_posted = False
        self._outcome: Future[T] = Future()

    @property
    def running(self) -> bool:
        return self in _running

    def start(self) -> Task:
        _running.add(self)
        self._on_owner_destroyed = self.owner.destroyed.connect(self.cancel)
        threading.Thread(target=self._run, daemon=True).start()
        return self

    def cancel(self) -> None:
        """Ask the work to stop, and drop whatever it may still return."""
        self._wanted = False
        self.progress.cancel()

    def _run(self) -> None:
        started = time.monotonic()
        _fulfil(self._outcome, lambda: self._work(self.progress))
        if _GLIBC and time.monotonic() - started > _LONG_SECONDS:
            _GLIBC.malloc_trim(0)  # It would keep what a large job freed.
        on_ui_thread(self._land)

    def _report(self, update: Update) -> None:
        if update.partial is None and self._update and self._update_posted:
            # A plain report must not push out a partial result that has yet to be drawn.
            update = Update(
                update.fraction, update.message, update.seconds_left, self._update.partial
            )
        self._update = update
        if not self._update_posted:
            self._update_posted = True
            on_ui_thread(self._show_update)

    def _show_update(self) -> None:
        self._update_posted = False
        if self.running and self._wanted and self._watch and self._update:
            self._watch(self._update)

    def _land(self) -> None:
        _running.discard(self)
        owner, done, failed, ended = self.owner, self._done, self._failed, self._ended
        outcome = self._outcome
        # These may hold the last reference to a widget, which the worker must not be left with.
        del self.owner, self._work, self._done, self._failed, self._watch, self._ended
        del self._outcome
        if not isValid(owner):
            return
        QObject.disconnect(self._on_owner_destroyed)
        if ended:
            ended()
        error = outcome.exception()
        if not self._wanted or isinstance(error, Cancelled):
            return
        if error is None:
            if done:
                done(outcome.result())
        elif failed and isinstance(error, Exception):
            failed(error)
        else:
            show_error(owner if isinstance(owner, QWidget) else None, error)


def run(
    owner: QObject, work: Work[T], done: Callable[[T], object] | None = None, **callbacks: Any
) -> Task:
    """Start a `Task`, which describes the callbacks."""
    return Task(owner, work, done, **callbacks).start()


class Latest:
    """Runs of which only the newest matters, such as a search while the user types."""

    def __init__(self, owner: QObject) -> None:
        self._owner = owner
        self._task: Task | None = None

    def run(
        self, work: Work[T], done: Callable[[T], object] | None = None, **callbacks: Any
    ) -> Task:
        self.cancel()
        self._task = run(self._owner, work, done, **callbacks)
        return self._task

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()


def wait_for(call: Callable[[], T]) -> T:
    """The result of a short read or write, which may have to queue behind a long one.

    The window goes on painting. Keys and clicks are held back and arrive afterwards, in order.
    """
    global _last_wait
    _last_wait = time.monotonic()
    outcome: Future[T] = Future()
    threading.Thread(target=_fulfil, args=(outcome, call), daemon=True).start()
    if not wait([outcome], _UNNOTICED_SECONDS).done:
        outcome.add_done_callback(lambda _: on_ui_thread(lambda: None))
        _paint_until(outcome.done)
    return outcome.result()


def idle() -> bool:
    return not _running


def keying() -> bool:
    """Whether the user has only just waited for a write, and so may be about to again."""
    return time.monotonic() - _last_wait < _KEYING_SECONDS


def stop_all() -> None:
    """Cancel every task and wait until its worker has let go of the study."""
    while _running:
        stopping = set(_running)
        for task in stopping:
            task.cancel()
        _paint_until(lambda: _running.isdisjoint(stopping))  # noqa: B023


def _paint_until(finished: Callable[[], bool]) -> None:
    flag = QEventLoop.ProcessEventsFlag
    while not finished():
        QCoreApplication.processEvents(flag.ExcludeUserInputEvents | flag.WaitForMoreEvents)


def _fulfil(outcome: Future[T], call: Callable[[], T]) -> None:
    try:
        outcome.set_result(call())
    except BaseException as error:
        outcome.set_exception(error)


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


def prepare_threads() -> None:
    """Call once, on the UI thread, before any worker starts."""
    # Qt enters Python many times for one repaint, and waits out this interval each time that a
    # worker is busy. The default of 5 ms adds up to a visible stall.
    sys.setswitchinterval(0.0005)

    # Our products of matrices are small, and OpenBLAS's threads would spin on the window's core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # glibc gives each thread a heap of its own, and what one worker frees no other could reuse.
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)

    # The collector runs on whichever thread happens to allocate, and destroying a widget on a
    # worker crashes Qt. So the UI thread does all the collecting, but not between two answers.
    gc.disable()
    timer = QTimer(_courier(), interval=250)
    timer.timeout.connect(lambda: None if keying() else _collect())
    timer.start()


def _collect() -> None:
    global _frozen_blocks
    young, middle, old = gc.get_count()
    blocks = sys.getallocatedblocks()
    _frozen_blocks = min(_frozen_blocks, blocks)
    # The older generations would take long while a worker has its data in them.
    if not (idle() and middle):
        if young > 2000:
            gc.collect(0)
    elif blocks - _frozen_blocks > _MOST_WALKED_BLOCKS:
        # So much is a library or a large study, which has few cycles and would be slow to walk.
        gc.collect(0)
        gc.freeze()
        _frozen_blocks = sys.getallocatedblocks()
    else:
        gc.collect(2 if old >= _TURNS_BETWEEN_FULL else 1)


def catch_uncaught_errors() -> None:
    """Route here whatever escapes from a slot or a thread."""

    def caught(error: BaseException | None) -> None:
        if error is not None:
            on_ui_thread(lambda: show_error(None, error))

    sys.excepthook = lambda _kind, error, _traceback: caught(error)
    threading.excepthook = lambda hook: caught(hook.exc_value)
