"""Growing Gini trees on bit sets, laid out as bench.py describes.

Counting a split is an AND and a popcount for each of a node's entries, and dividing the node is
an AND and an XOR. Emptied words are dropped, so a node never costs more than its rows, however
large the study. A branch that no asked row takes can't affect a vote, and isn't grown.
"""

from typing import Any

import numpy as np
from numba import njit

from core.risk.forest import CLASSES, CUTS, LEAF
from core.risk.forest.bench import ASKED, WORD, Bench, Rows
from core.risk.forest.lanes import (
    FACTORS_AT_ONCE,
    WIDTH,
    at_least,
    count_left,
    highest,
    lowest_bit,
    popcount,
    spread,
)

VOTE = 720_720
"""One tree's vote. Whole numbers add up alike in any order, and 1 to 16 all divide this one."""

# Of a factor's tied cuts, given as four bits, the middle one: scikit-learn puts its threshold
# halfway between the two answers that it separates.
_TIED = [[cut for cut in range(CUTS) if bits >> cut & 1] or [0] for bits in range(1 << CUTS)]
MIDDLE_CUT = np.array([cuts[len(cuts) // 2] for cuts in _TIED], np.uint8)

# The kernel allocates nothing, so it can do without reference counts, which would dominate it.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
step = njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
i64: Any = np.int64
u64: Any = np.uint64  # as an index, it spares numba's test for a negative one

Tally = tuple[int, int, int]
"""How much of the bench's `nodes`, `mixed` and `pure` is in use."""


@step
def random_bits(seed: int, draw: int) -> int:
    """The `draw`-th number of the SplitMix64 sequence that starts from `seed`."""
    bits = seed + u64(draw + 1) * u64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> u64(27))) * u64(0x94D049BB133111EB)
    return bits ^ (bits >> u64(31))


@step
def bootstrap_row(known: np.ndarray, seed: int, draw: int) -> int:
    fraction = random_bits(seed, draw) >> u64(32)
    return known[fraction * u64(len(known)) >> u64(32)]


@step
def fill_masks(masks: np.ndarray, goes_left: np.ndarray, members: np.ndarray) -> None:
    """Set a word's masks, four rows to a pass. Bits past the last row repeat it, and go unread."""
    for split in range(len(masks)):
        masks[split] = 0
    last = len(members) - 1
    for bit in range(0, len(members), 4):
        a, b = goes_left[members[bit]], goes_left[members[min(bit + 1, last)]]
        c, d = goes_left[members[min(bit + 2, last)]], goes_left[members[min(bit + 3, last)]]
        for split in range(len(masks)):
            four = np.uint8(a[split] | b[split] << 1 | c[split] << 2 | d[split] << 3)
            masks[split] |= u64(four) << u64(bit)


@step
def pack(bench: Bench, rows: Rows, members: np.ndarray, kind: int, words: int) -> int:
    """Add rows of one class as new words; return how many words there now are."""
    for start in range(0, len(members), WORD):
        word, in_word = bench.words[words], members[start : start + WORD]
        word.bits, word.word, word.kind = ~u64(0) >> u64(WORD - len(in_word)), words, kind
        fill_masks(bench.masks[words], rows.goes_left, in_word)
        words += 1
    return words


@step
def pack_bootstrap(bench: Bench, rows: Rows, seed: int, words: int) -> int:
    """Draw as many known rows as there are, with replacement, and pack them."""
    for kind in range(CLASSES):
        bench.sampled_count[kind] = 0
    for draw in range(len(rows.known)):
        row = bootstrap_row(rows.known, seed, draw)
        kind = rows.classes[row]
        bench.sampled[kind, bench.sampled_count[kind]] = row
        bench.sampled_count[kind] += 1
    for kind in range(CLASSES):
        words = pack(bench, rows, bench.sampled[kind, : bench.sampled_count[kind]], kind, words)
    return words


@step
def draw_candidates(factors: np.ndarray, first: int, count: int, kept: int, bits: int) -> Any:
    """Shuffle `count` untried factors to the places from `first` on; return four from there."""
    for place in range(first, first + count):
        fraction = i64(bits & u64(0xFFFF))
        here, there = u64(place), u64(place + (fraction * (kept - place) >> 16))
        factors[here], factors[there] = factors[there], factors[here]
        bits >>= u64(16)
    drawn = factors[u64(first) :]
    return drawn[0], drawn[1], drawn[2], drawn[3]


@step
def gini_purity(bench: Bench, node: Any, factors: Any) -> tuple[Any, Any, Any]:
    """The purity and the two children's sizes, for each cut of four factors.

    Lowering the children's weighted Gini impurity is the same as raising their purity: the sum,
    over both, of the squared class counts divided by the child's size.
    """
    left_size = right_size = left_squares = right_squares = spread(0)
    place = u64(node.start)
    while bench.entries[place].kind != ASKED:
        kind, left, size = bench.entries[place].kind, spread(0), 0
        while bench.entries[place].kind == kind:
            entry = bench.entries[place]
            left = left + count_left(bench.masks, entry.word, factors, entry.bits)
            size += popcount(entry.bits)
            place += u64(1)
        right = spread(size) - left
        left_size, left_squares = left_size + left, left_squares + left * left
        right_size, right_squares = right_size + right, right_squares + right * right
    return left_squares / left_size + right_squares / right_size, left_size, right_size


@step
def choose_split(bench: Bench, number: int, kept: int, draws: int, leaf: int, seed: int) -> int:
    """The purest split among random candidates, or `LEAF` if none leaves `leaf` rows a side.

    As in scikit-learn, drawing goes on past `draws` while no candidate varies within the node.
    """
    best, split, tried, varying = np.float32(0), LEAF, 0, 0
    while tried < draws or (not varying and tried < kept):
        count = max(1, min(FACTORS_AT_ONCE, draws - tried))
        bits = random_bits(seed, number * kept + tried)
        factors = draw_candidates(bench.factors, tried, count, kept, bits)
        purity, left, right = gini_purity(bench, bench.nodes[number], factors)
        in_use = (1 << count * CUTS) - 1
        varying |= in_use & at_least(left, spread(1)) & at_least(right, spread(1))
        allowed = in_use & at_least(left, spread(leaf)) & at_least(right, spread(leaf))
        top = highest(purity, allowed)
        tied = allowed & at_least(purity, spread(top))
        winner = lowest_bit(tied) % WIDTH // CUTS
        cut = MIDDLE_CUT[tied >> winner * CUTS & (1 << CUTS) - 1]
        if top > best:
            best, split = top, i64(bench.factors[u64(tried + winner)]) * CUTS + cut
        tried += count
    return split


@step
def add_node(bench: Bench, tally: Tally, start: int, asked: int, end: int) -> Tally:
    """Queue a node as mixed or pure, unless no asked row reaches it.

    Here and in `deal`, all is written and only what is wanted is counted: tests of such random
    conditions would be mispredicted.
    """
    nodes, mixed, pure = tally
    node = bench.nodes[u64(nodes)]
    node.start, node.asked, node.end, node.split = start, asked, end, LEAF
    bench.mixed[u64(mixed)] = bench.pure[u64(pure)] = nodes
    reached = end > asked
    one_class = bench.entries[u64(start)].kind == bench.entries[u64(asked - 1)].kind
    return nodes + reached, mixed + (reached & (not one_class)), pure + (reached & one_class)


@step
def deal(bench: Bench, entry: Any, split: int, left_end: int, right_end: int) -> tuple[int, int]:
    """Share an entry's rows between two children; return where each one's entries now end."""
    bits, word, kind = entry.bits, entry.word, entry.kind
    goes_left = bits & bench.masks[word, u64(split)]
    left, right = bench.entries[u64(left_end)], bench.entries[u64(right_end)]
    left.bits, left.word, left.kind = goes_left, word, kind
    right.bits, right.word, right.kind = bits ^ goes_left, word, kind
    return left_end + (goes_left != 0), right_end + (goes_left != bits)


@step
def divide(bench: Bench, node: Any, free: int, tally: Tally) -> tuple[int, Tally]:
    """Write a node's children from entry `free` on; return the next free entry and the tally."""
    place, end, split = u64(node.start), node.end, node.split
    left = left_start = free
    right = right_start = free + i64(end - place)
    while bench.entries[place].kind != ASKED:
        left, right = deal(bench, bench.entries[place], split, left, right)
        place += u64(1)
    left_asked, right_asked = left, right
    while place < end:
        left, right = deal(bench, bench.entries[place], split, left, right)
        place += u64(1)
    tally = add_node(bench, tally, left_start, left_asked, left)
    return right, add_node(bench, tally, right_start, right_asked, right)


@step
def vote(bench: Bench, number: int, votes: np.ndarray) -> None:
    """Count a leaf's classes, and share one vote among them for each asked row in it."""
    node, counts, size = bench.nodes[number], bench.leaf_counts[number], 0
    for kind in range(CLASSES):
        counts[kind] = 0
    place = u64(node.start)
    while bench.entries[place].kind != ASKED:
        entry = bench.entries[place]
        counts[entry.kind] += popcount(entry.bits)
        size += popcount(entry.bits)
        place += u64(1)
    for kind in range(CLASSES):
        bench.leaf_vote[kind] = counts[kind] * (VOTE / size) + 0.5
    for asked in range(node.asked, node.end):
        word, bits = bench.entries[asked].word, bench.entries[asked].bits
        while bits:
            row = u64(word * WORD + lowest_bit(bits))
            for kind in range(CLASSES):
                votes[row, kind] += bench.leaf_vote[kind]
            bits &= bits - u64(1)


@step
def plant(bench: Bench, asked_words: int, words: int) -> Tally:
    """Make the root, which holds every word. The asked ones were packed first, and go last."""
    sampled = words - asked_words
    for word in range(sampled):
        bench.entries[word] = bench.words[asked_words + word]
    for word in range(asked_words):
        bench.entries[sampled + word] = bench.words[word]
    return add_node(bench, (0, 0, 0), 0, sampled, words)


@step
def grow(
    bench: Bench, tally: Tally, kept: int, draws: int, leaf: int, seed: int, votes: np.ndarray
) -> int:
    """Grow a tree from its root, a level at a time; return how many nodes it has."""
    half, base, done = len(bench.entries) // 2, 0, 0
    while True:
        nodes, mixed, pure = tally
        for number in bench.pure[:pure]:
            vote(bench, number, votes)
        if done == mixed:
            return nodes
        # Choosing a level's splits before using any lets the processor overlap the nodes.
        level = bench.mixed[done:mixed]
        for number in level:
            bench.nodes[number].split = choose_split(bench, number, kept, draws, leaf, seed)
        done, tally = mixed, (nodes, mixed, 0)
        free = base = half - base
        for number in level:
            if bench.nodes[number].split == LEAF:
                vote(bench, number, votes)
            else:
                free, tally = divide(bench, bench.nodes[number], free, tally)


@njit(nogil=True, cache=True, **_OPTIONS)
def grow_trees(
    bench: Bench,
    rows: Rows,
    seeds: np.ndarray,
    subsets: np.ndarray,
    draws: np.ndarray,
    leaf: int,
    votes: np.ndarray,
) -> int:
    """Grow a tree for each seed and subset of factors; return the last tree's number of nodes.

    A node tries `draws[subset]` candidates, and no leaf is smaller than `leaf`. Votes are added to
    `votes[subset, asked row, class]`. The subsets share a seed's sample, so it is packed only once.
    """
    nodes, asked_words = 0, pack(bench, rows, rows.asked, ASKED, 0)
    for seed in seeds:
        words = pack_bootstrap(bench, rows, seed, asked_words)
        for subset in range(len(subsets)):
            kept = 0
            for factor in range(subsets.shape[1]):
                bench.factors[kept] = factor
                kept += subsets[subset, factor]
            root = plant(bench, asked_words, words)
            nodes = grow(bench, root, kept, draws[subset], leaf, ~seed, votes[subset])
    return nodes
