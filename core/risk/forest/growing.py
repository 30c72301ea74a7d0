"""Running the kernel on all cores, in pieces short enough for a prompt cancel."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import product
from typing import Self, TypeVar

import numpy as np

from core.progress import SILENT, Progress
from core.risk.forest import CLASSES, LEAF
from core.risk.forest.kernel import grow_trees
from core.risk.forest.trees import Forest, goes_left
from core.risk.forest.voting import VOTE
from core.risk.forest.workspace import Data, Workspace, new_workspace, padded

Task = TypeVar("Task")
Result = TypeVar("Result")

_PIECE = 2_000_000
"""The most rows × trees in one call to the kernel: about a tenth of a second."""


class Workers:
    """A pool of threads that stops when the user cancels. Use it in a `with` block."""

    def __init__(self, threads: int | None = None, progress: Progress = SILENT) -> None:
        self.threads = threads or os.cpu_count() or 1
        self.progress = progress
        self._pool = ThreadPoolExecutor(self.threads, "forest")
        self._own = threading.local()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # On a first launch a thread may be compiling the kernel, and a cancel mustn't wait for it.
        self._pool.shutdown(wait=False, cancel_futures=True)

    def map(self, work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
        """The tasks' results, in order."""
        if self.threads == 1:
            for task in tasks:
                self.progress.check()
                yield work(task)
            return
        futures = deque(self._pool.submit(work, task) for task in tasks)
        while futures:
            self.progress.check()
            if futures[0].done() or wait([futures[0]], timeout=0.1).done:
                yield futures.popleft().result()

    def workspace(self, shape: tuple[int, ...]) -> Workspace:
        """The calling thread's working memory for answers of this shape. It keeps the last one."""
        if getattr(self._own, "shape", None) != shape:
            self._own.shape, self._own.workspace = shape, new_workspace(*shape)
        return self._own.workspace

    def slices(self, count: int, rows_each: int) -> list[slice]:
        """Cut `count` items into a piece for each thread, or more if those would be too long."""
        size = max(1, min(-(-count // self.threads), _PIECE // rows_each))
        return [slice(start, start + size) for start in range(0, count, size)]


def tree_seeds(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return rng.integers(2**64, size=shape, dtype=np.uint64)


def square_root(subsets: np.ndarray) -> np.ndarray:
    """How many candidates a node draws from each subset: scikit-learn's `max_features="sqrt"`."""
    return np.sqrt(subsets.sum(axis=1)).astype(np.int64)


def _all_rows(levels: np.ndarray, classes: np.ndarray) -> Data:
    # The kernel doesn't check its indices.
    if len(classes) != len(levels) or not np.isin(classes, range(CLASSES)).all():
        raise ValueError(f"Each row needs a class from 0 to {CLASSES - 1}.")
    everyone = np.arange(len(levels), dtype=np.uint32)
    levels = np.pad(levels, ((0, 0), (0, padded(levels.shape[1]) - levels.shape[1])))
    return Data(goes_left(levels).view(np.uint8), classes.astype(np.uint8), everyone, everyone)


def grow_forest(
    levels: np.ndarray,
    classes: np.ndarray,
    subset: np.ndarray,
    seeds: np.ndarray,
    workers: Workers,
    min_samples_leaf: int = 1,
    max_features: Callable[[np.ndarray], np.ndarray] = square_root,
) -> Forest:
    """A tree for each seed on the factors in `subset`. Levels and classes run from 0 to 4."""
    rows, subsets = _all_rows(levels, classes), np.array([subset], bool)
    tried = max_features(subsets)

    def grow(trees: slice) -> Forest:
        work, grown = workers.workspace(levels.shape), []
        # Predicting every row makes the kernel grow every branch; the votes go unread.
        votes = np.zeros((1, len(levels), CLASSES), np.int64)
        for seed in seeds[trees, None]:
            nodes = grow_trees(work, rows, seed, subsets, tried, min_samples_leaf, votes)
            splits = work.nodes["split"][:nodes].copy()
            counts = work.leaf_counts[:nodes][splits == LEAF]
            grown.append(Forest(np.array([nodes]), splits, counts))
        return Forest.join(grown)

    return Forest.join(list(workers.map(grow, workers.slices(len(seeds), len(levels)))))


class CrossValidation:
    """Forests for subsets of factors, each row predicted by the trees of the other folds.

    `seeds` has a row for each fold and a column for each tree. They fix every bootstrap sample, so
    a subset's result is the same whenever, and on whichever thread, it is asked for. Rows of
    fold -1 are only ever learned from, and get no votes.
    """

    def __init__(
        self,
        levels: np.ndarray,
        classes: np.ndarray,
        fold_of_row: np.ndarray,
        seeds: np.ndarray,
        workers: Workers,
        min_samples_leaf: int = 1,
    ) -> None:
        rows = _all_rows(levels, classes)
        self._folds = [
            rows._replace(
                training=rows.training[fold_of_row != k], validation=rows.training[fold_of_row == k]
            )
            for k in range(len(seeds))
        ]
        if not all(len(fold.training) and len(fold.validation) for fold in self._folds):
            raise ValueError("Each fold needs rows both in it and outside it.")
        self._shape, self._seeds, self._workers, self._min_samples_leaf = (
            levels.shape,
            seeds,
            workers,
            min_samples_leaf,
        )

    def shares(self, subsets: np.ndarray) -> np.ndarray:
        """Each row's mean class shares, of shape (subsets, rows, CLASSES)."""
        return np.concatenate(list(self._votes(subsets))) / (VOTE * self._seeds.shape[1])

    def predict(self, subsets: np.ndarray) -> np.ndarray:
        """Each row's class, of shape (subsets, rows). As in scikit-learn, the lowest wins a tie."""
        return np.concatenate([votes.argmax(axis=2) for votes in self._votes(subsets)])

    def _votes(self, subsets: np.ndarray) -> Iterator[np.ndarray]:
        batch = max(1, _PIECE // 4 // self._shape[0])
        for start in range(0, len(subsets), batch):
            yield self._batch_votes(np.ascontiguousarray(subsets[start : start + batch], bool))

    def _batch_votes(self, subsets: np.ndarray) -> np.ndarray:
        rows, tried = self._shape[0], square_root(subsets)

        def run(task: tuple[int, slice]) -> np.ndarray:
            fold, seeds = self._folds[task[0]], self._seeds[task]
            votes = np.zeros((len(subsets), len(fold.validation), CLASSES), np.int64)
            work = self._workers.workspace(self._shape)
            grow_trees(work, fold, seeds, subsets, tried, self._min_samples_leaf, votes)
            return votes

        pieces = self._workers.slices(self._seeds.shape[1], rows * len(subsets))
        tasks = list(product(range(len(self._folds)), pieces))
        total = np.zeros((len(subsets), rows, CLASSES), np.int64)
        for (fold, _), votes in zip(tasks, self._workers.map(run, tasks), strict=True):
            total[:, self._folds[fold].validation] += votes
        return total
