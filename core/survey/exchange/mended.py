"""Recognising a file without ids or numbers that was mended and imported again.

Its rows are the same people with a column more or a few other answers. Many people do answer
alike, so one like row proves nothing. The file as a whole must have far more rows that are
mutual nearest neighbours of an earlier import's than two samples of different people have.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from core.survey.form.answers import Answers

MOST_CHANGED = 0.25
"""The share of their common answers in which a row and its earlier self may differ."""
FEWEST_COMMON = 12
_MOST_UNIFORM = 0.6
"""Someone who gives one answer to more of the questions than this is like too many others."""
_BY_CHANCE = 0.2
"""Between two files of different people, fewer rows than this are each other's nearest."""
_MOST_CANDIDATES = 200
_FEWEST_IN_ORDER = 12
_CELLS_AT_ONCE = 4_000_000


def pair_mended(
    rows: Sequence[Answers],
    stored: Sequence[Answers],
    files: Sequence[int],
    known: Mapping[int, int],
) -> dict[int, int]:
    """For each row that is a stored interview, mended: that interview's position.

    `files` says which import each stored interview came with. `known` has the rows that were
    already recognised exactly, each with its interview's position.
    """
    by_file = defaultdict(list)
    for position, file in enumerate(files):
        by_file[file].append(position)
    for positions in by_file.values() if not known else ():
        if _same_in_order(rows, [stored[at] for at in positions]):
            return dict(enumerate(positions))
    waiting = [at for at in range(len(rows)) if at not in known]
    free = np.ones(len(stored), bool)
    free[list(known.values())] = False
    if not waiting or not free.any():
        return {}
    distances, offset = _Distances([*stored, *rows]), len(stored)
    near: list[tuple[float, int, int, int]] = []
    nearest: dict[int, int] = {}
    unmistakable: set[int] = set()
    for at, line in distances.each([offset + at for at in waiting]):
        at -= offset
        close = np.flatnonzero((line[:offset] <= MOST_CHANGED) & free)
        close = close[np.argsort(line[close], kind="stable")[:_MOST_CANDIDATES]]
        near += [(line[other], abs(other - at), at, other) for other in close.tolist()]
        if close.size and (second := np.partition(line, 1)[1]) > line[close[0]]:
            nearest[int(close[0])] = at
            if second > 2 * line[close[0]] + 0.1 and not _is_uniform(rows[at]):
                unmistakable.add(at)
    mutual = {
        nearest[other]: other
        for other, line in distances.each(list(nearest))
        if line.argmin() == offset + nearest[other]
    }
    pairs: dict[int, int] = {}
    copied, varied = set(), _varied(rows)
    for file, positions in by_file.items():
        ours = {at: other for at, other in mutual.items() if files[other] == file}
        sure = {at: other for at, other in ours.items() if at in unmistakable}
        exact = sum(files[other] == file for other in known.values())
        # People who give one answer throughout have many equals, so they prove nothing.
        size = min(varied, _varied(stored[at] for at in positions))
        telling = _varied(rows[at] for at in ours) + exact
        mostly_sure = 2 * (len(sure) + exact) > min(len(rows), len(positions))
        if mostly_sure or telling > _BY_CHANCE * size + 2 * size**0.5 + 1:
            copied.add(file)
            pairs |= ours
        elif len(sure) >= max(5, size / 20):
            pairs |= sure
    free[list(pairs.values())] = False
    for *_, at, other in sorted(near):
        if at not in pairs and free[other] and files[other] in copied:
            pairs[at], free[other] = other, False
    return pairs


def _same_in_order(rows: Sequence[Answers], stored: Sequence[Answers]) -> bool:
    """Whether two files agree row by row in the columns that both have, however few those are."""
    if len(rows) != len(stored):
        return False
    shared = [
        [(row[k], old[k]) for k in row.keys() & old.keys()]
        for row, old in zip(rows, stored, strict=True)
    ]
    cells = [pair for line in shared for pair in line]
    varied = len({tuple(map(str, line)) for line in shared}) > 2
    return varied and len(cells) >= _FEWEST_IN_ORDER and all(new == old for new, old in cells)


def _is_uniform(answers: Answers) -> bool:
    return max(Counter(answers.values()).values(), default=1) > _MOST_UNIFORM * len(answers)


def _varied(rows: Iterable[Answers]) -> int:
    return sum(not _is_uniform(row) for row in rows)


class _Distances:
    """The share of differing answers among the questions that two rows both answer."""

    def __init__(self, rows: Sequence[Answers]) -> None:
        counts = Counter(item for row in rows for item in row.items())
        keys = {key: at for at, key in enumerate(dict.fromkeys(key for key, _ in counts))}
        # An answer that only one row gives can match nothing, so free text needs no columns.
        items = {item: at for at, item in enumerate(i for i, n in counts.items() if n > 1)}
        self._asked = np.zeros((len(rows), len(keys)), np.float32)
        self._given = np.zeros((len(rows), len(items)), np.float32)
        for at, row in enumerate(rows):
            self._asked[at, [keys[key] for key in row]] = 1
            self._given[at, [items[item] for item in row.items() if item in items]] = 1

    def each(self, positions: list[int]) -> Iterator[tuple[int, np.ndarray]]:
        """Each row's distance to all rows; infinite to itself, and with too few common answers."""
        step = max(1, _CELLS_AT_ONCE // len(self._asked))
        for start in range(0, len(positions), step):
            batch = positions[start : start + step]
            common = self._asked[batch] @ self._asked.T
            differing = common - self._given[batch] @ self._given.T
            lines = np.where(common >= FEWEST_COMMON, differing / np.maximum(common, 1), np.inf)
            lines[range(len(batch)), batch] = np.inf
            yield from zip(batch, lines, strict=True)
