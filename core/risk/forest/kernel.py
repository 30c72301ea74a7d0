"""Growing Gini trees on bit sets.

A tree's bootstrap sample is packed 64 rows to a *word*, each word holding rows of one class. For
every word and split, a mask says which of its rows go left. A node is a list of *entries*: the
words that still have rows in it, each with the bits of those rows. Counting a split is then an
AND and a popcount for each entry, and dividing a node is two ANDs. Emptied words are dropped, so
a node never costs more than its rows, however large the study.

Rows to be predicted travel down with the sample, in words of the extra class `ASKED`. A branch
that none of them takes can't affect their votes, and isn't grown.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from core.risk.forest import CLASSES, CUTS, LEAF
from core.risk.forest.lanes import (
    FACTORS_AT_ONCE,
    WIDTH,
    at_least,
    count_left,
    highest,
    load,
    lowest_bit,
    popcount,
    spread,
    store,
)

WORD = 64
ASKED = CLASSES
VOTE = 720_720
"""One tree's vote. Whole numbers add up alike in any order, and 1 to 16 all divide this one."""

# Of a factor's tied cuts, given as four bits, the middle one: scikit-learn puts its threshold
# halfway between the two answers that it separates.
_TIED = [[cut for cut in range(CUTS) if bits >> cut & 1] or [0] for bits in range(1 << CUTS)]
MIDDLE_CUT = np.array([cuts[len(cuts) // 2] for cuts in _TIED], np.uint8)

# The kernel allocates nothing, so it can do without reference counts, which would dominate it.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
step = njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
entry_point = njit(nogil=True, cache=True, **_OPTIONS)
index = np.uint64  # an unsigned index spares numba's test for a negative one


class Rows(NamedTuple):
    """The study as the kernel reads it."""

    goes_left: np.ndarray
    """(rows, splits): 1 where the split sends the row left."""
    classes: np.ndarray
    known: np.ndarray
    """The rows to learn from."""
    asked: np.ndarray
    """The rows to vote on. With none, the whole tree is grown."""


class Bench(NamedTuple):
    """One thread's working memory. After a call it holds the last tree grown."""

    masks: np.ndarray
    word_class: np.ndarray
    word_rows: np.ndarray
    open_word: np.ndarray
    entry_word: np.ndarray
    entry_bits: np.ndarray
    node_start: np.ndarray
    node_end: np.ndarray
    node_classes: np.ndarray
    """A bit for each class that has rows in the node."""
    node_split: np.ndarray
    leaf_counts: np.ndarray
    factors: np.ndarray
    left: np.ndarray
    right: np.ndarray


def new_bench(rows: int, factors: int) -> Bench:
    """Working memory for trees whose known and asked rows come to at most `rows`."""
    words = rows // WORD + ASKED + 2
    entries, nodes = 4 * (rows + words), 2 * rows + 2
    return Bench(
        masks=np.empty((words, factors * CUTS), np.uint64),
        word_class=np.empty(words, np.uint8),
        word_rows=np.empty(words, np.uint64),
        open_word=np.empty(ASKED + 1, np.uint32),
        entry_word=np.empty(entries, np.uint32),
        entry_bits=np.empty(entries, np.uint64),
        node_start=np.empty(nodes, np.uint32),
        node_end=np.empty(nodes, np.uint32),
        node_classes=np.empty(nodes, np.uint32),
        node_split=np.empty(nodes, np.int32),
        leaf_counts=np.empty((nodes, CLASSES), np.uint32),
        factors=np.zeros(factors + FACTORS_AT_ONCE, np.uint32),
        left=np.zeros((ASKED + 1, WIDTH), np.float32),
        right=np.zeros((ASKED + 1, WIDTH), np.float32),
    )


@step
def random_bits(seed: np.uint64, draw: int) -> np.uint64:
    """The `draw`-th number of the SplitMix64 sequence that starts from `seed`."""
    bits = seed + np.uint64(draw + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@step
def bootstrap_row(known: np.ndarray, seed: np.uint64, draw: int) -> int:
    fraction = random_bits(seed, draw) >> np.uint64(32)
    return known[fraction * np.uint64(len(known)) >> np.uint64(32)]


@step
def pack(bench: Bench, rows: Rows, row: int, kind: int, words: int) -> int:
    """Add a row to the open word of its class; return how many words there now are."""
    word = index(bench.open_word[kind])
    if word == len(bench.word_rows) or popcount(bench.word_rows[word]) == WORD:
        word = index(words)
        words += 1
        bench.open_word[kind], bench.word_class[word], bench.word_rows[word] = word, kind, 0
        for split in range(bench.masks.shape[1]):
            bench.masks[word, split] = 0
    bit = np.uint64(popcount(bench.word_rows[word]))
    bench.word_rows[word] |= np.uint64(1) << bit
    masks, goes_left = bench.masks[word], rows.goes_left[row]
    for split in range(len(masks)):
        masks[split] |= np.uint64(goes_left[split]) << bit
    return words


@step
def draw_candidates(
    factors: np.ndarray, first: int, count: int, kept: int, bits: np.uint64
) -> None:
    """Shuffle `count` factors not yet tried at this node to the places from `first` on."""
    for place in range(first, first + count):
        fraction = np.int64(bits & np.uint64(0xFFFF))
        here, there = index(place), index(place + (fraction * (kept - place) >> 16))
        factors[here], factors[there] = factors[there], factors[here]
        bits >>= np.uint64(16)


@step
def best_of_four(bench: Bench, node: int, first: int, count: int, leaf: int) -> tuple[float, int]:
    """The purest split among `count` candidates, and its purity, which is 0 if none is allowed.

    Lowering the children's weighted Gini impurity is the same as raising their purity: the sum,
    over both, of the squared class counts divided by the child's size.
    """
    drawn = bench.factors
    factors = (
        drawn[index(first)],
        drawn[index(first + 1)],
        drawn[index(first + 2)],
        drawn[index(first + 3)],
    )
    zero = spread(0)
    for kind in range(ASKED + 1):
        store(bench.left, kind, zero)
        store(bench.right, kind, zero)
    for entry in range(bench.node_start[node], bench.node_end[node]):
        word, bits = bench.entry_word[entry], bench.entry_bits[entry]
        kind = bench.word_class[word]
        left = count_left(bench.masks, word, factors, bits)
        store(bench.left, kind, load(bench.left, kind) + left)
        store(bench.right, kind, load(bench.right, kind) + (spread(popcount(bits)) - left))

    left_size = right_size = left_squares = right_squares = zero
    for kind in range(CLASSES):
        left, right = load(bench.left, kind), load(bench.right, kind)
        left_size, left_squares = left_size + left, left_squares + left * left
        right_size, right_squares = right_size + right, right_squares + right * right
    purity = left_squares / left_size + right_squares / right_size

    allowed = at_least(left_size, spread(leaf)) & at_least(right_size, spread(leaf))
    allowed &= (1 << count * CUTS) - 1
    best = highest(purity, allowed)
    tied = at_least(purity, spread(best)) & allowed
    winner = (lowest_bit(tied) & (WIDTH - 1)) // CUTS
    cut = MIDDLE_CUT[tied >> winner * CUTS & (1 << CUTS) - 1]
    return best, np.int64(drawn[index(first + winner)]) * CUTS + cut


@step
def choose_split(
    bench: Bench, node: int, kept: int, candidates: int, leaf: int, seed: np.uint64
) -> int:
    """The best split among random candidates. Like scikit-learn, draw on until one can split."""
    best, split, tried = np.float32(0), LEAF, 0
    while tried < candidates or (split == LEAF and tried < kept):
        count = max(1, min(FACTORS_AT_ONCE, candidates - tried))
        draw_candidates(bench.factors, tried, count, kept, random_bits(seed, node * kept + tried))
        purity, contender = best_of_four(bench, node, tried, count, leaf)
        if purity > best:
            best, split = purity, contender
        tried += count
    return split


@step
def add_node(bench: Bench, nodes: int, start: int, end: int, classes: int, needed: int) -> int:
    """Queue a node if it holds the `needed` classes; return how many nodes there now are."""
    node = index(nodes)
    bench.node_start[node], bench.node_end[node], bench.node_classes[node] = start, end, classes
    return nodes + (classes & needed == needed)


@step
def divide(
    bench: Bench, node: int, split: int, free: int, nodes: int, needed: int
) -> tuple[int, int]:
    """Write a node's children from entry `free` on; return the new `free` and number of nodes."""
    start, end = bench.node_start[node], bench.node_end[node]
    middle = free + np.int64(end - start)
    left_end, right_end, left_classes, right_classes = free, middle, 0, 0
    for entry in range(start, end):
        word, bits = bench.entry_word[entry], bench.entry_bits[entry]
        left = bits & bench.masks[word, index(split)]
        right = bits ^ left
        # An empty entry is written too, and then overwritten: a test would be mispredicted.
        bench.entry_word[index(left_end)], bench.entry_bits[index(left_end)] = word, left
        bench.entry_word[index(right_end)], bench.entry_bits[index(right_end)] = word, right
        left_end += left != 0
        right_end += right != 0
        left_classes |= np.int64(left != 0) << bench.word_class[word]
        right_classes |= np.int64(right != 0) << bench.word_class[word]
    nodes = add_node(bench, nodes, free, left_end, left_classes, needed)
    return right_end, add_node(bench, nodes, middle, right_end, right_classes, needed)


@step
def vote(bench: Bench, node: int, first_asked: int, votes: np.ndarray) -> None:
    """Count a leaf's classes, and share one vote among them for each asked row in it."""
    counts, size = bench.leaf_counts[node], 0
    for kind in range(CLASSES):
        counts[kind] = 0
    for entry in range(bench.node_start[node], bench.node_end[node]):
        word, bits = bench.entry_word[entry], bench.entry_bits[entry]
        if word < first_asked:
            counts[bench.word_class[word]] += popcount(bits)
            size += popcount(bits)
            continue
        while bits:
            row = index((word - first_asked) * WORD + lowest_bit(bits))
            for kind in range(CLASSES):
                votes[row, kind] += np.int32(counts[kind] * (VOTE / size) + 0.5)
            bits &= bits - np.uint64(1)


@step
def grow(
    bench: Bench,
    words: int,
    first_asked: int,
    kept: int,
    candidates: int,
    leaf: int,
    seed: np.uint64,
    votes: np.ndarray,
) -> int:
    """Grow one tree, level by level; return how many nodes it has."""
    classes = 0
    for word in range(words):
        bench.entry_word[word], bench.entry_bits[word] = word, bench.word_rows[word]
        classes |= 1 << bench.word_class[word]
    needed = classes & 1 << ASKED
    done, nodes = 0, add_node(bench, 0, 0, words, classes, needed)
    half, base = len(bench.entry_word) // 2, 0
    while done < nodes:
        # Levels take turns at the two halves of the entries.
        free = base = half - base
        level, done = range(index(done), index(nodes)), nodes
        for node in level:
            split = LEAF
            if popcount(bench.node_classes[node] & ~needed) > 1:
                split = choose_split(bench, node, kept, candidates, leaf, seed)
            bench.node_split[node] = split
            if split == LEAF:
                vote(bench, node, first_asked, votes)
            else:
                free, nodes = divide(bench, node, split, free, nodes, needed)
    return nodes


@entry_point
def grow_trees(
    bench: Bench,
    rows: Rows,
    seeds: np.ndarray,
    subsets: np.ndarray,
    candidates: np.ndarray,
    leaf: int,
    votes: np.ndarray,
) -> int:
    """Grow a tree for each seed and subset of factors; return the last tree's number of nodes.

    Votes are added to `votes[subset, asked row, class]`. All subsets share a seed's bootstrap sample,
    so it is packed once. No leaf is smaller than `leaf`.
    """
    nodes = 0
    for seed in seeds:
        words = 0
        for kind in range(ASKED + 1):
            bench.open_word[kind] = len(bench.word_rows)
        for draw in range(len(rows.known)):
            row = bootstrap_row(rows.known, seed, draw)
            words = pack(bench, rows, row, rows.classes[row], words)
        first_asked = words
        for row in rows.asked:
            words = pack(bench, rows, row, ASKED, words)

        for subset in range(len(subsets)):
            kept = 0
            for factor in range(subsets.shape[1]):
                bench.factors[kept] = factor
                kept += subsets[subset, factor]
            nodes = grow(
                bench, words, first_asked, kept, candidates[subset], leaf, ~seed, votes[subset]
            )
    return nodes
