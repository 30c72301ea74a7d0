"""The one object through which long work reports progress and learns of a cancel."""

from __future__ import annotations

import operator
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

_MOST_THREADS = 4
"""Each step holds its own copy of the data."""


class Cancelled(Exception):
    """The user stopped the work. Raised inside it, so that its transaction rolls back."""


@dataclass(frozen=True)
class Update:
    """How far the whole job has come."""

    fraction: float
    message: str
    seconds_left: float | None
    partial: Any = None
    """A result so far that a view may draw, such as a convergence curve."""


class Progress:
    """Progress and cancel for one job. Safe to use from any thread."""

    def __init__(
        self, listener: Callable[[Update], None] | None = None, isolating: bool = False
    ) -> None:
        self.isolating = isolating
        """Whether the caller lives long, and so wants heavy libraries kept to a child process."""
        self._listener = listener
        self._cancelled = threading.Event()
        self._started = time.monotonic()
        self._start, self._width = 0.0, 1.0
        self._message = ""

    def part(self, start: float, end: float, message: str = "") -> Progress:
        """The progress of a step whose 0 to 1 spans `start` to `end` of this one."""
        step = copy(self)
        step._start = self._start + start * self._width
        step._width = (end - start) * self._width
        step._message = message or self._message
        return step

    def parts(self, count: int) -> list[Progress]:
        """The progress of each of `count` equal steps."""
        return [self.part(step / count, (step + 1) / count) for step in range(count)]

    def chunks(self, rows: int, size: int = 2_000) -> Iterator[slice]:
        """Slices that cover `rows`, with a report before each."""
        for start in range(0, rows, size):
            self.report(start / rows)
            yield slice(start, start + size)

    def track(self, items: Any) -> Iterator[Any]:
        """The items of a list or array, with a report now and then."""
        for rows in self.chunks(len(items)):
            yield from items[rows]

    def concurrent(self, weights: Sequence[float]) -> list[Progress]:
        """The progress of steps that run side by side, each worth its weight of this one."""
        done, lock = [0.0] * len(weights), threading.Lock()

        def step(number: int) -> Progress:
            def add_up(update: Update) -> None:
                with lock:
                    done[number] = update.fraction * weights[number]
                    self.report(sum(done) / sum(weights), partial=update.partial)

            each = Progress(add_up, self.isolating)
            each._cancelled = self._cancelled
            return each

        return [step(number) for number in range(len(weights))]

    def map(self, *steps: Callable[[Progress], Any]) -> list[Any]:
        """The results of equal steps, which run side by side: for work that frees the GIL."""
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            return list(pool.map(operator.call, steps, self.concurrent([1] * len(steps))))

    def report(self, fraction: float, message: str = "", partial: Any = None) -> None:
        """Tell the listener how far this step is; raise `Cancelled` if the user has stopped it."""
        self.check()
        if self._listener is None:
            return
        done = self._start + fraction * self._width
        elapsed = time.monotonic() - self._started
        left = elapsed * (1 - done) / done if done > 0.02 and elapsed > 1 else None
        self._listener(Update(done, message or self._message, left, partial))

    def check(self) -> None:
        """Raise `Cancelled` if the user has stopped the work."""
        if self._cancelled.is_set():
            raise Cancelled

    def cancel(self) -> None:
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()


SILENT = Progress()
"""The default for callers that neither watch nor cancel."""
