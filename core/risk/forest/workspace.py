"""The kernel's memory: what it reads, and what it works in.

A tree's bootstrap sample is packed 64 rows to a *word*, each word holding rows of one *label*: a
class, or `VALIDATION` for the rows to predict, which travel down the tree too. A *block* is a word
of each label. For every word and split, a *mask* says which of its rows go left.

A node is a run of *entries*: the blocks that still have rows in it, each with the bits of those
rows. Most nodes are a single entry, and hold only some of the classes.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from core.risk.forest import CLASSES, CUTS
from core.risk.forest.simd import FACTORS_AT_ONCE, WIDTH

WORD = 64
VALIDATION = CLASSES
LABELS = CLASSES + 1
FACTORS_TO_FILL = 8
"""How many factors' masks are filled at once."""
ORDERS = 128
"""How many orders of the factors a tree's nodes choose among."""

_BATCH = 16
_BATCH_ROWS = 6000
"""The most trees in a batch, and about the most rows in all of them that fit the CPU's cache."""

ENTRY = np.dtype([("bits", "u8", LABELS), ("block", "u8"), ("padding", "u8")], align=True)
TREE = np.dtype(
    [(name, "u4") for name in ("sample", "subset", "n_features", "max_features")], align=True
)
"""A node tries `max_features` of the tree's `n_features` factors."""
NODE = np.dtype(
    [
        ("seed", "u8"),
        ("split", "i4"),
        *((name, "u4") for name in ("tree", "start", "training_end", "end", "labels")),
    ],
    align=True,
)
"""Entries from `training_end` on hold only validation rows. `labels` has a bit for each present."""
CHILDREN = 2
"""A node's first random numbers are its children's seeds."""
PENDING_VOTE = np.dtype(
    [("bits", "u8"), ("block", "u4"), ("subset", "u4"), ("label", "u4")], align=True
)
"""Validation rows that are owed a tree's whole vote for one class."""


class Data(NamedTuple):
    """The study as the kernel reads it."""

    goes_left: np.ndarray
    """(rows, padded factors * CUTS): 1 where the split sends the row left."""
    classes: np.ndarray
    folds: np.ndarray
    """For each fold, the numbers of the rows to learn from, then of those to predict."""
    training_sizes: np.ndarray
    """How many rows each fold learns from."""


class Workspace(NamedTuple):
    """One thread's working memory. After a call to the kernel it holds the last batch of trees."""

    staged: np.ndarray
    """(LABELS, rows): the rows about to be packed."""
    staged_counts: np.ndarray
    members: np.ndarray
    """(blocks, LABELS, WORD): the row that each bit stands for."""
    masks: np.ndarray
    """A row for each block, in the order of factor, label and cut."""
    roots: np.ndarray
    """An entry for each block of the packed bootstrap samples."""
    root_starts: np.ndarray
    """Where each sample's blocks start, and the last one's end."""
    trees: np.ndarray
    shuffled: np.ndarray
    """For each bootstrap sample, the factor that stands in each *slot*."""
    orders: np.ndarray
    """(ORDERS, places): the slots in so many random orders."""
    places: np.ndarray
    """(words, slots, ORDERS): a bit for the slot's place in each order."""
    slots: np.ndarray
    """The slots of one tree's factors."""
    kept: np.ndarray
    """(trees, words, ORDERS): the `places` of all of a tree's factors together."""
    entries: np.ndarray
    """A double buffer: a level reads its entries from one half and writes the next to the other."""
    nodes: np.ndarray
    mixed: np.ndarray
    """The current level's nodes that hold more than one class."""
    pure: np.ndarray
    """Its nodes that hold only one."""
    candidates: np.ndarray
    """For each mixed node of the current level, the four factors that hold its best split."""
    proxies: np.ndarray
    """`splitting.gini_proxy` of each cut of those factors; 0 where it isn't allowed."""
    leaf_counts: np.ndarray
    """(nodes, CLASSES), filled in for leaves only."""
    pending: np.ndarray


def padded(factors: int) -> int:
    """So many factors, and the spare ones that are filled along with them."""
    return max(FACTORS_TO_FILL, factors + -factors % FACTORS_TO_FILL)


def new_workspace(rows: int, factors: int) -> Workspace:
    """Working memory for trees with at most so many training and as many validation rows."""
    trees = min(_BATCH, _BATCH_ROWS // rows + 1)
    blocks = 2 * trees * (rows // WORD + 1)  # half or more is left for repacking
    masks = padded(factors) * LABELS * CUTS
    nodes = trees * (2 * rows + 1)
    # A level has at most an entry for each row of either sort, and as many gaps between them.
    level = trees * (4 * rows + 1)
    orders, places = _random_orders(factors)
    return Workspace(
        staged=np.zeros((LABELS, rows + WORD), np.uint32),
        staged_counts=np.empty(LABELS, np.uint32),
        members=np.empty((blocks, LABELS, WORD), np.uint32),
        masks=_on_cache_lines(np.uint64, blocks, masks),
        roots=np.empty(blocks, ENTRY),
        root_starts=np.zeros(trees + 1, np.int64),
        trees=np.empty(trees, TREE),
        shuffled=np.zeros((trees, factors), np.uint32),
        orders=orders,
        places=places,
        slots=np.empty(factors, np.uint32),
        kept=_on_cache_lines(np.uint64, trees, len(places), ORDERS),
        entries=_on_cache_lines(ENTRY, 2 * level),
        nodes=np.empty(nodes, NODE),
        mixed=np.empty(level, np.uint32),
        pure=np.empty(level, np.uint32),
        candidates=np.zeros((trees * rows, FACTORS_AT_ONCE), np.uint32),
        proxies=_on_cache_lines(np.float32, trees * rows, WIDTH),
        leaf_counts=np.empty((nodes, CLASSES), np.uint32),
        pending=np.empty(trees * rows + 1, PENDING_VOTE),
    )


@cache
def _random_orders(factors: int) -> tuple[np.ndarray, np.ndarray]:
    """`Workspace.orders`, with spare places to the end of a word and one more, and `places`."""
    words, every = -(-factors // WORD), np.arange(ORDERS)[:, None]
    place = np.arange(factors)
    slots = np.random.default_rng(0).permuted(np.tile(place, (ORDERS, 1)), axis=1)
    orders = np.zeros((ORDERS, words * WORD + 1), np.uint16)
    orders[:, :factors] = slots
    places = _on_cache_lines(np.uint64, words, factors, ORDERS)
    places[:] = 0
    places[place // WORD, slots, every] = np.uint64(1) << (place % WORD).astype(np.uint64)
    return orders, places


def _on_cache_lines(dtype: np.dtype | type, *shape: int) -> np.ndarray:
    """An array that starts on a 64-byte boundary, with a spare line for reads past its end."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    spare = np.empty(size + 128, np.uint8)
    start = -spare.ctypes.data % 64
    return spare[start : start + size].view(dtype).reshape(shape)
