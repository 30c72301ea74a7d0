"""The kernel's memory: what it reads, and what it works in.

A tree's bootstrap sample is packed 64 rows to a *word*, each word holding rows of one *kind*: a
class, or `ASKED` for the rows to be voted on, which travel down the tree too. A *block* is a word
of each kind. For every word and split, a *mask* says which of its rows go left.

A node is a run of *entries*: the blocks that still have rows in it, each with the bits of those
rows. Most nodes are a single entry, and hold only some of the classes.
"""

import math
from typing import NamedTuple

import numpy as np

from core.risk.forest import CLASSES, CUTS
from core.risk.forest.lanes import FACTORS_AT_ONCE, WIDTH

WORD = 64
ASKED = CLASSES
KINDS = CLASSES + 1
FACTORS_TO_FILL = 8
"""How many factors' masks are filled at once."""

_GROVE = 16
_GROVE_ROWS = 6000
"""The most trees that grow together, and about the most rows in them all that the cache holds."""

ENTRY = np.dtype([("bits", "u8", KINDS), ("block", "u8"), ("padding", "u8")], align=True)
TREE = np.dtype(
    [("seed", "u8"), ("subset", "u4"), ("kept", "u4"), ("draws", "u4"), ("nodes", "u4")], align=True
)
"""A tree has `kept` factors, of which a node tries `draws`, and so far has `nodes` nodes."""
NODE = np.dtype(
    [(name, "u4") for name in ("tree", "number", "start", "end", "kinds")] + [("split", "i4")],
    align=True,
)
"""`number` counts a tree's nodes in level order. `kinds` has a bit for each kind of row present."""
BALLOT = np.dtype([("bits", "u8"), ("block", "u4"), ("subset", "u4"), ("kind", "u4")], align=True)
"""Asked rows that are owed a tree's whole vote for one class."""


class Rows(NamedTuple):
    """The study as the kernel reads it."""

    goes_left: np.ndarray
    """(rows, padded factors * CUTS): 1 where the split sends the row left."""
    classes: np.ndarray
    known: np.ndarray
    """The rows to learn from."""
    asked: np.ndarray
    """The rows to vote on."""


class Bench(NamedTuple):
    """One thread's working memory. After a call to the kernel it holds the last grove grown."""

    lines: np.ndarray
    """(KINDS, rows): the rows about to be packed."""
    line_lengths: np.ndarray
    members: np.ndarray
    """(blocks, KINDS, WORD): the row that each bit stands for."""
    masks: np.ndarray
    """A row for each block, in the order of factor, kind and cut."""
    roots: np.ndarray
    """An entry for each block of the packed bootstrap samples."""
    root_starts: np.ndarray
    """Where each sample's blocks start, and the last one's end."""
    trees: np.ndarray
    factors: np.ndarray
    """Each tree's factors, shuffled as candidates are drawn from them."""
    entries: np.ndarray
    """Two halves, at which the levels take turns."""
    nodes: np.ndarray
    mixed: np.ndarray
    """The queue of nodes that hold more than one class."""
    pure: np.ndarray
    """The other nodes of the current level."""
    candidates: np.ndarray
    """For each mixed node of the current level, the four factors that hold its best split."""
    purities: np.ndarray
    """The purity of each cut of those factors; 0 where it isn't allowed."""
    leaf_counts: np.ndarray
    """(nodes, CLASSES), filled in for leaves only."""
    ballots: np.ndarray
    seats: np.ndarray
    """Each asked row's place among the votes."""


def padded(factors: int) -> int:
    """So many factors, and the spare ones that are filled along with them."""
    return max(FACTORS_TO_FILL, factors + -factors % FACTORS_TO_FILL)


def new_bench(rows: int, factors: int) -> Bench:
    """Working memory for trees with at most so many known rows, and as many asked."""
    trees = min(_GROVE, _GROVE_ROWS // rows + 1)
    blocks = 2 * trees * (rows // WORD + 1)  # half or more is left for repacking
    masks = padded(factors) * KINDS * CUTS
    nodes = trees * (2 * rows + 1)
    # A level has at most an entry for each known and asked row, and as many gaps between them.
    level = trees * (4 * rows + 1)
    return Bench(
        lines=np.zeros((KINDS, rows + WORD), np.uint32),
        line_lengths=np.empty(KINDS, np.uint32),
        members=np.empty((blocks, KINDS, WORD), np.uint32),
        masks=_on_cache_lines(np.uint64, blocks, masks),
        roots=np.empty(blocks, ENTRY),
        root_starts=np.zeros(trees + 1, np.int64),
        trees=np.empty(trees, TREE),
        factors=np.zeros((trees, factors + FACTORS_AT_ONCE), np.uint32),
        entries=_on_cache_lines(ENTRY, 2 * level),
        nodes=np.empty(nodes, NODE),
        mixed=np.empty(nodes, np.uint32),
        pure=np.empty(nodes, np.uint32),
        candidates=np.zeros((trees * rows, FACTORS_AT_ONCE), np.uint32),
        purities=_on_cache_lines(np.float32, trees * rows, WIDTH),
        leaf_counts=np.empty((nodes, CLASSES), np.uint32),
        ballots=np.empty(trees * rows + 1, BALLOT),
        seats=np.empty(rows, np.uint32),
    )


def _on_cache_lines(kind: np.dtype | type, *shape: int) -> np.ndarray:
    """An array that starts on a 64-byte boundary, with a spare line for reads past its end."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    spare = np.empty(size + 128, np.uint8)
    start = -spare.ctypes.data % 64
    return spare[start : start + size].view(kind).reshape(shape)
