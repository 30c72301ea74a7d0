"""Running the kernel on all cores, in pieces short enough for a prompt cancel."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import reduce
from typing import Self, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from core.progress import SILENT, Cancelled, Progress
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
    """A pool of threads that stops when the user cancels. Use it in a `with` block.

    Calls may nest. The outermost one that has a task for every thread is spread over the pool, and
    those inside it run where they are, so threads seldom wait for each other.
    """

    def __init__(self, threads: int | None = None, progress: Progress = SILENT) -> None:
        self.threads = threads or os.cpu_count() or 1
        self.progress = progress
        self._own = threading.local()
        self._pool = ThreadPoolExecutor(self.threads, "forest", setattr, (self._own, "busy", True))
        self._closed = False

    def __enter__(self) -> Self:
        self._blas = threadpool_limits(1)  # so that no sum depends on the number of cores
        return self

    def __exit__(self, *_: object) -> None:
        # On a first launch a thread may be compiling the kernel, and a cancel mustn't wait for it.
        self._closed = True
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._blas.restore_original_limits()

    @property
    def available(self) -> int:
        """How many threads the caller can use: only its own, if that is one of the pool's."""
        return 1 if hasattr(self._own, "busy") else self.threads

    def map(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], nested: bool = False
    ) -> list[Result]:
        """The tasks' results, in order. `nested` says that `work` can use the pool itself."""
        if self.available == 1 or (nested and len(tasks) < self.available):
            return [work(task) for task in self._until_cancelled(tasks)]
        futures = [self._pool.submit(work, task) for task in tasks]
        results = []
        for future in self._until_cancelled(futures):
            while not wait([future], timeout=0.1).done:
                self.progress.check()
            results.append(future.result())
        return results

    def _until_cancelled(self, items: Sequence[Task]) -> Iterator[Task]:
        for item in items:
            self.progress.check()
            if self._closed:  # Another task failed, and nobody waits for this one.
                raise Cancelled
            yield item

    def workspace(self, shape: tuple[int, ...]) -> Workspace:
        """The calling thread's working memory for answers of this shape. It keeps the last one."""
        if getattr(self._own, "shape", None) != shape:
            self._own.shape, self._own.workspace = shape, new_workspace(*shape)
        return self._own.workspace

    def slices(self, count: int, rows_each: int) -> list[slice]:
        """Cut `count` items into a piece for each thread, or more if those would be too long."""
        size = max(1, min(-(-count // self.available), _PIECE // rows_each))
        return [slice(start, start + size) for start in range(0, count, size)]


def tree_seeds(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return rng.integers(2**64, size=shape, dtype=np.uint64)


def square_root(subsets: np.ndarray) -> np.ndarray:
    """How many candidates a node draws from each subset: scikit-learn's `max_features="sqrt"`."""
    return np.sqrt(subsets.sum(axis=1)).astype(np.int64)


def _kernel_data(
    levels: np.ndarray, classes: np.ndarray, folds: np.ndarray, training_sizes: np.ndarray
) -> Data:
    # The kernel doesn't check its indices.
    if len(classes) != len(levels) or not np.isin(classes, range(CLASSES)).all():
        raise ValueError(f"Each row needs a class from 0 to {CLASSES - 1}.")
    levels = np.pad(levels, ((0, 0), (0, padded(levels.shape[1]) - levels.shape[1])))
    return Data(
        goes_left(levels).view(np.uint8),
        classes.astype(np.uint8),
        folds.astype(np.uint32),
        training_sizes.astype(np.int64),
    )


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
    # Predicting every row makes the kernel grow every branch; the votes go unread.
    everyone_twice = np.tile(np.arange(len(levels)), (1, 2))
    rows = _kernel_data(levels, classes, everyone_twice, np.array([len(levels)]))
    subsets = np.array([subset], bool)
    tried = max_features(subsets)

    def grow(trees: slice) -> Forest:
        work, grown = workers.workspace(levels.shape), []
        votes = np.zeros((1, CLASSES, len(levels)), np.int64)
        for seed in seeds[trees, None]:
            nodes = grow_trees(work, rows, seed, subsets, tried, min_samples_leaf, votes)
            splits = work.nodes["split"][:nodes].copy()
            counts = work.leaf_counts[:nodes][splits == LEAF]
            grown.append(Forest(np.array([nodes]), splits, counts))
        return Forest.join(grown)

    return Forest.join(workers.map(grow, workers.slices(len(seeds), len(levels))))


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
        held_out = fold_of_row == np.arange(len(seeds))[:, None]
        if not (held_out.any(axis=1) & ~held_out.all(axis=1)).all():
            raise ValueError("Each fold needs rows both in it and outside it.")
        order = held_out.argsort(axis=1, kind="stable")
        self._rows = _kernel_data(levels, classes, order, (~held_out).sum(axis=1))
        self._shape, self._seeds = levels.shape, np.ascontiguousarray(seeds.T)
        self._workers, self._min_samples_leaf = workers, min_samples_leaf
        self.folds, self.trees = seeds.shape

    def shares(self, subset: np.ndarray) -> np.ndarray:
        """Each row's mean class shares under one subset of factors, of shape (rows, CLASSES)."""
        return self.votes(subset[None])[0].T / (VOTE * self.trees)

    def votes(self, subsets: np.ndarray, trees: slice = slice(None)) -> np.ndarray:
        """The votes of these trees of each fold: (subsets, CLASSES, rows), `VOTE` to a tree."""
        rows, seeds = self._shape[0], self._seeds[trees]
        subsets, tried = np.ascontiguousarray(subsets, bool), square_root(subsets)

        def run(piece: slice) -> np.ndarray:
            votes = np.zeros((len(subsets), CLASSES, rows), np.int64)
            work, own_seeds = self._workers.workspace(self._shape), seeds[piece].ravel()
            grow_trees(work, self._rows, own_seeds, subsets, tried, self._min_samples_leaf, votes)
            return votes

        pieces = self._workers.slices(len(seeds), rows * len(subsets) * self.folds)
        return reduce(np.add, self._workers.map(run, pieces))
