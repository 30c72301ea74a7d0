"""Choosing a node's split: the lowest Gini impurity among factors drawn at random."""

from typing import Any

import numpy as np

from core.risk.forest import CLASSES, CUTS, LEAF
from core.risk.forest.bitsets import count
from core.risk.forest.candidates import draw_candidates, first_cursor
from core.risk.forest.jit import i64, lowest_bit, popcount, step, u64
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
        for place in range(u64(node.start + 1), u64(node.training_end)):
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
    work: Workspace,
    node: Any,
    slot: int,
    factors: Any,
    drawn: int,
    first: bool,
    min_samples_leaf: int,
) -> bool:
    """Score `drawn` of four factors, and note them in `slot` if they hold the best split yet.

    Returns whether any of them varies within the node.
    """
    proxy, left, right = gini_proxy(work, node, factors)
    smaller, in_use = minimum(left, right), (1 << drawn * CUTS) - 1
    proxy = masked(proxy, in_use & at_least(smaller, broadcast(min_samples_leaf)))
    if first or reduce_max(proxy) > reduce_max(load(work.proxies[slot])):
        store(work.proxies[slot], proxy)
        for place in range(FACTORS_AT_ONCE):
            work.candidates[slot, place] = factors[place]
    return in_use & at_least(smaller, broadcast(1)) != 0


@step
def search_splits(work: Workspace, node: Any, slot: int, min_samples_leaf: int) -> None:
    """Try `max_features` factors and, as scikit-learn does, more while all are constant."""
    tree = work.trees[node.tree]
    tried = min(FACTORS_AT_ONCE, i64(tree.max_features))
    factors, cursor = draw_candidates(work, node, first_cursor(work, node), tried)
    varying = score_candidates(work, node, slot, factors, tried, True, min_samples_leaf)
    while tried < tree.max_features or (not varying and tried < tree.n_features):
        drawn = max(1, min(FACTORS_AT_ONCE, i64(tree.max_features) - tried))
        factors, cursor = draw_candidates(work, node, cursor, drawn)
        varying |= score_candidates(work, node, slot, factors, drawn, False, min_samples_leaf)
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
