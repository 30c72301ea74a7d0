"""Long passes over rows, in pieces between which they report and can be cancelled."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from core.progress import Progress

ROWS_AT_A_TIME = 2_000


def chunks(rows: int, progress: Progress) -> Iterator[slice]:
    for start in range(0, rows, ROWS_AT_A_TIME):
        progress.report(start / rows)
        yield slice(start, start + ROWS_AT_A_TIME)


def tracked(items: Sequence[Any] | np.ndarray, progress: Progress) -> Iterator[Any]:
    for rows in chunks(len(items), progress):
        yield from items[rows]


def equal_parts(progress: Progress, count: int) -> list[Progress]:
    return [progress.part(step / count, (step + 1) / count) for step in range(count)]
