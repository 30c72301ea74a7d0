"""The kernel's memory: what it reads, and what it works in.

A tree's bootstrap sample is packed 64 rows to a *word*, each word holding rows of one class. For
every word and split, a *mask* says which of its rows go left. A node is a run of *entries*: the
words that still have rows in it, class by class, each with the bits of those rows.

Rows to be voted on travel down the tree too, in words of the extra class `ASKED`, which come last.
"""

from typing import NamedTuple

import numpy as np

from core.risk.forest import CLASSES, CUTS
from core.risk.forest.lanes import FACTORS_AT_ONCE

WORD = 64
ASKED = CLASSES

ENTRY = np.dtype([("bits", "u8"), ("word", "u4"), ("kind", "u4")], align=True)
NODE = np.dtype([("start", "u4"), ("asked", "u4"), ("end", "u4"), ("split", "i4")], align=True)
"""A node's sample is in the entries from `start`, and its asked rows in those from `asked`."""


class Rows(NamedTuple):
    """The study as the kernel reads it."""

    goes_left: np.ndarray
    """(rows, splits): 1 where the split sends the row left."""
    classes: np.ndarray
    known: np.ndarray
    """The rows to learn from."""
    asked: np.ndarray
    """The rows to vote on."""


class Bench(NamedTuple):
    """One thread's working memory. After a call to the kernel it holds the last tree grown."""

    sampled: np.ndarray
    """(CLASSES, rows): the bootstrap sample, class by class."""
    sampled_count: np.ndarray
    masks: np.ndarray
    words: np.ndarray
    """An entry for each whole word."""
    entries: np.ndarray
    """Two halves, at which the tree's levels take turns."""
    nodes: np.ndarray
    mixed: np.ndarray
    """The queue of nodes that hold more than one class."""
    pure: np.ndarray
    """The other nodes of the current level."""
    leaf_counts: np.ndarray
    """(nodes, CLASSES), filled in for leaves only."""
    leaf_vote: np.ndarray
    factors: np.ndarray
    """The subset's factors, shuffled as candidates are drawn from them."""


def new_bench(rows: int, factors: int) -> Bench:
    """Working memory for trees with at most so many known rows, and as many asked."""
    words = 2 * rows // WORD + CLASSES + 1
    nodes = 2 * rows + 1
    # A level has at most an entry for each known and asked row, and as many gaps between them.
    level = 4 * rows + 1
    return Bench(
        sampled=np.empty((CLASSES, rows), np.uint32),
        sampled_count=np.empty(CLASSES, np.uint32),
        masks=_on_cache_line(words * factors * CUTS).reshape(words, factors * CUTS),
        words=np.empty(words, ENTRY),
        entries=np.empty(2 * level, ENTRY),
        nodes=np.empty(nodes, NODE),
        mixed=np.empty(nodes, np.uint32),
        pure=np.empty(nodes, np.uint32),
        leaf_counts=np.empty((nodes, CLASSES), np.uint32),
        leaf_vote=np.empty(CLASSES, np.int64),
        factors=np.zeros(factors + FACTORS_AT_ONCE, np.uint32),
    )


def _on_cache_line(count: int) -> np.ndarray:
    """64-bit words that start on a 64-byte boundary, so that no vector straddles two lines."""
    spare = np.empty(count + 8, np.uint64)
    start = -spare.ctypes.data % 64 // 8
    return spare[start : start + count]
