"""Choosing a node's split: the lowest Gini impurity among factors drawn at random."""

from typing import Any

import numpy as np

from core.risk.forest import CLASSES, CUTS, LEAF
from core.risk.forest.bitsets import count
from core.risk.forest.jit import i64, lowest_bit, popcount, random_bits, step, u64
from core.risk.forest.simd import (
    FACTORS_AT_ONCE,
    at_least,
    broadcast,
    load,
    masked,
    minimum,
    reduce_max,
    store,
)
from core.risk.forest.workspace import Workspace

# Of a factor's tied cuts, given as four bits, the middle one: scikit-learn puts its threshold
# halfway between the two answers that it separates.
_TIED = [[cut for cut in range(CUTS) if bits >> cut & 1] or [0] for bits in range(1 << CUTS)]
MIDDLE_CUT = np.array([cuts[len(cuts) // 2] for cuts in _TIED], np.uint8)


@step
def draw_candidates(factors: np.ndarray, first: int, count: int, n_features: int, bits: int) -> Any:
    """Fisher-Yates steps: draw `count` factors into the places from `first`; return four."""
    for turn in range(FACTORS_AT_ONCE):
        if turn < count:
            place, fraction = first + turn, i64(bits >> u64(16 * turn) & u64(0xFFFF))
            here, there = u64(place), u64(place + (fraction * (n_features - place) >> 16))
            factors[here], factors[there] = factors[there], factors[here]
    return (
        factors[u64(first)],
        factors[u64(first + 1)],
        factors[u64(first + 2)],
        factors[u64(first + 3)],
    )


@step
def gini_proxy(work: Workspace, node: Any, factors: Any) -> tuple[Any, Any, Any]:
    """The proxy impurity improvement and the children's sizes, for each cut of four factors.

    The children's weighted Gini impurity is lowest where the proxy is highest: the sum, over both,
    of the squared class counts divided by the child's size.
    """
    left_size = left_squares = right_squares = broadcast(0)
    present, size = u64(node.labels) & u64((1 << CLASSES) - 1), 0
    while present:
        label, present = lowest_bit(present), present & present - u64(1)
        entry = work.entries[node.start]
        left = count(work.masks[entry.block], entry.bits[label], label, factors)
        whole = popcount(entry.bits[label])
        for place in range(u64(node.start + 1), u64(node.end)):
            entry = work.entries[place]
            left = left + count(work.masks[entry.block], entry.bits[label], label, factors)
            whole += popcount(entry.bits[label])
        right = broadcast(whole) - left
        left_size, left_squares = left_size + left, left_squares + left * left
        size, right_squares = size + whole, right_squares + right * right
    right_size = broadcast(size) - left_size
    return left_squares / left_size + right_squares / right_size, left_size, right_size


@step
def score_candidates(
    work: Workspace, node: Any, slot: int, tried: int, drawn: int, min_samples_leaf: int
) -> bool:
    """Score up to four new candidates, and note them in `slot` if they hold the best split yet.

    Returns whether any of them varies within the node.
    """
    tree, best = work.trees[node.tree], work.proxies[slot]
    bits = random_bits(tree.seed, i64(node.number) * i64(tree.n_features) + tried)
    factors = draw_candidates(work.factors[node.tree], tried, drawn, i64(tree.n_features), bits)
    proxy, left, right = gini_proxy(work, node, factors)
    smaller, in_use = minimum(left, right), (1 << drawn * CUTS) - 1
    proxy = masked(proxy, in_use & at_least(smaller, broadcast(min_samples_leaf)))
    if not tried or reduce_max(proxy) > reduce_max(load(best)):
        store(best, proxy)
        for place in range(FACTORS_AT_ONCE):
            work.candidates[slot, place] = factors[place]
    return in_use & at_least(smaller, broadcast(1)) != 0


@step
def search_splits(work: Workspace, node: Any, slot: int, min_samples_leaf: int) -> None:
    """Try `max_features` factors and, as scikit-learn does, more while all are constant."""
    tree = work.trees[node.tree]
    tried = min(FACTORS_AT_ONCE, i64(tree.max_features))
    varying = score_candidates(work, node, slot, 0, tried, min_samples_leaf)
    while tried < tree.max_features or (not varying and tried < tree.n_features):
        drawn = max(1, min(FACTORS_AT_ONCE, i64(tree.max_features) - tried))
        varying |= score_candidates(work, node, slot, tried, drawn, min_samples_leaf)
        tried += drawn


@step
def best_split(work: Workspace, slot: int) -> int:
    """The best of the splits noted in `slot`, or `LEAF` if none was allowed."""
    proxy = load(work.proxies[slot])
    top = reduce_max(proxy)
    tied = u64(at_least(proxy, broadcast(top)))
    winner = lowest_bit(tied) // u64(CUTS)
    cut = MIDDLE_CUT[tied >> winner * u64(CUTS) & u64((1 << CUTS) - 1)]
    return i64(work.candidates[slot, winner]) * CUTS + cut if top else LEAF
