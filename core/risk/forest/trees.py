"""A grown forest. It needs only numpy, so scoring never waits for a compiler."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from core.risk.forest import CLASSES, CUTS, LEAF, LEVELS

_WALKERS = 1 << 16
"""How many pairs of row and tree walk at once: few enough to stay in the processor's cache."""
_FEW_WALKERS = 1 << 14


def goes_left(levels: np.ndarray) -> np.ndarray:
    """Whether each split sends each row left, of shape (rows, factors * CUTS)."""
    rows, factors = levels.shape
    by_level = np.arange(LEVELS)[:, None] <= np.arange(CUTS)
    return by_level.take(levels, axis=0).reshape(rows, factors * CUTS)


@dataclass(frozen=True)
class Forest:
    """Trees laid end to end, each in level order, so that no links need storing.

    The children of a tree's k-th split are its nodes 2k + 1 and 2k + 2.
    """

    sizes: np.ndarray
    """The number of nodes in each tree."""
    splits: np.ndarray
    """Each node's split, or `LEAF`."""
    counts: np.ndarray
    """(leaves, CLASSES): the sampled rows of each class that ended in each leaf."""

    @classmethod
    def join(cls, forests: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([forest.sizes for forest in forests]),
            np.concatenate([forest.splits for forest in forests]),
            np.concatenate([forest.counts for forest in forests]),
        )

    def __reduce__(self) -> tuple[type, tuple[np.ndarray, ...]]:
        """For pickle, without the tables that predicting keeps, which are far larger."""
        return Forest, (self.sizes, self.splits, self.counts)

    def predict(self, levels: np.ndarray) -> np.ndarray:
        """The trees' mean class shares, of shape (rows, CLASSES), for levels from 0 to 4."""
        shares = np.empty((len(levels), CLASSES))
        block = max(1, _WALKERS // len(self.sizes))
        for start in range(0, len(levels), block):
            leaves = self._walk(levels[start : start + block])
            shares[start : start + block] = self._shares_at(leaves).mean(axis=0)
        return shares

    def is_sound(self, factors: int) -> bool:
        """Whether these whole-number arrays are trees over so many factors, with no loop."""
        if self.sizes.ndim != 1 or self.splits.ndim != 1 or not len(self.sizes):
            return False
        nodes, inner = len(self.splits), self.splits != LEAF
        return bool(
            ((self.sizes > 0) & (self.sizes <= nodes)).all()
            and self.sizes.sum() == nodes
            and ((self.splits >= LEAF) & (self.splits < factors * CUTS)).all()
            and (2 * np.add.reduceat(inner, self._roots, dtype=np.intp) + 1 == self.sizes).all()
            and (self._left_child > np.arange(nodes))[inner].all()
            and self.counts.shape == (nodes - inner.sum(), CLASSES)
            and (self.counts >= 0).all()
            and self.counts.any(axis=1).all()
        )

    def _walk(self, levels: np.ndarray) -> np.ndarray:
        """The leaf that each row reaches in each tree, of shape (trees, rows)."""
        # A spare first column never sends a row right, so rows that have reached a leaf stay.
        goes_right = np.pad(~goes_left(levels), ((0, 0), (-LEAF, 0)))
        row_starts = np.arange(len(levels)) * goes_right.shape[1] - LEAF
        nodes = np.repeat(self._roots[:, None], len(levels), axis=1)
        while (splits := self.splits.take(nodes)).max() != LEAF:
            nodes = self._left_child.take(nodes) + goes_right.take(row_starts + splits)
        return nodes

    def _shares_at(self, nodes: np.ndarray) -> np.ndarray:
        """The class shares of these leaves. A laptop scores too few rows to need them all."""
        if nodes.size > _FEW_WALKERS:
            return self._shares.take(nodes, axis=0)
        counts = self.counts.take(self._leaves_before.take(nodes), axis=0)
        return counts / counts.sum(-1, keepdims=True, dtype=float)

    @cached_property
    def _leaves_before(self) -> np.ndarray:
        return np.cumsum(self.splits == LEAF, dtype=np.int32) - 1

    @cached_property
    def _roots(self) -> np.ndarray:
        sizes = self.sizes.astype(np.intp)
        return np.cumsum(sizes) - sizes

    @cached_property
    def _left_child(self) -> np.ndarray:
        """Each node's left child; a leaf is its own."""
        inner = self.splits != LEAF
        earlier_splits = np.cumsum(inner) - inner
        root = np.repeat(self._roots, self.sizes.astype(np.intp))
        child = root + 2 * (earlier_splits - earlier_splits[root]) + 1
        return np.where(inner, child, np.arange(len(inner)))

    @cached_property
    def _shares(self) -> np.ndarray:
        shares = np.zeros((len(self.splits), CLASSES))
        shares[self.splits == LEAF] = self.counts / self.counts.sum(1, keepdims=True, dtype=float)
        return shares
