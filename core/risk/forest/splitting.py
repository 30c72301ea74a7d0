"""Choosing a node's split: the purest, by Gini impurity, among factors drawn at random."""

from typing import Any

import numpy as np

from core.risk.forest import CLASSES, CUTS, LEAF
from core.risk.forest.bench import Bench
from core.risk.forest.blocks import count
from core.risk.forest.lanes import (
    FACTORS_AT_ONCE,
    at_least,
    highest,
    load,
    lower,
    only,
    spread,
    store,
)
from core.risk.forest.steps import i64, lowest_bit, popcount, random_bits, step, u64

# Of a factor's tied cuts, given as four bits, the middle one: scikit-learn puts its threshold
# halfway between the two answers that it separates.
_TIED = [[cut for cut in range(CUTS) if bits >> cut & 1] or [0] for bits in range(1 << CUTS)]
MIDDLE_CUT = np.array([cuts[len(cuts) // 2] for cuts in _TIED], np.uint8)


@step
def draw_candidates(factors: np.ndarray, first: int, count: int, kept: int, bits: int) -> Any:
    """Shuffle `count` untried factors to the places from `first` on; return four from there."""
    for turn in range(FACTORS_AT_ONCE):
        if turn < count:
            place, fraction = first + turn, i64(bits >> u64(16 * turn) & u64(0xFFFF))
            here, there = u64(place), u64(place + (fraction * (kept - place) >> 16))
            factors[here], factors[there] = factors[there], factors[here]
    return (
        factors[u64(first)],
        factors[u64(first + 1)],
        factors[u64(first + 2)],
        factors[u64(first + 3)],
    )


@step
def gini_purity(bench: Bench, node: Any, factors: Any) -> tuple[Any, Any, Any]:
    """The purity and the two children's sizes, for each cut of four factors.

    Lowering the children's weighted Gini impurity is the same as raising their purity: the sum,
    over both, of the squared class counts divided by the child's size. Only the classes that the
    node holds are counted.
    """
    left_size = left_squares = right_squares = spread(0)
    present, size = u64(node.kinds) & u64((1 << CLASSES) - 1), 0
    while present:
        kind, present = lowest_bit(present), present & present - u64(1)
        entry = bench.entries[node.start]
        left = count(bench.masks[entry.block], entry.bits[kind], kind, factors)
        whole = popcount(entry.bits[kind])
        for place in range(u64(node.start + 1), u64(node.end)):
            entry = bench.entries[place]
            left = left + count(bench.masks[entry.block], entry.bits[kind], kind, factors)
            whole += popcount(entry.bits[kind])
        right = spread(whole) - left
        left_size, left_squares = left_size + left, left_squares + left * left
        size, right_squares = size + whole, right_squares + right * right
    right_size = spread(size) - left_size
    return left_squares / left_size + right_squares / right_size, left_size, right_size


@step
def try_four(bench: Bench, node: Any, slot: int, tried: int, drawn: int, leaf: int) -> bool:
    """Score up to four new candidates, and note them in `slot` if they hold the best split yet.

    Returns whether any of them varies within the node.
    """
    tree, best = bench.trees[node.tree], bench.purities[slot]
    bits = random_bits(tree.seed, i64(node.number) * i64(tree.kept) + tried)
    factors = draw_candidates(bench.factors[node.tree], tried, drawn, i64(tree.kept), bits)
    purity, left, right = gini_purity(bench, node, factors)
    smaller, in_use = lower(left, right), (1 << drawn * CUTS) - 1
    purity = only(purity, in_use & at_least(smaller, spread(leaf)))
    if not tried or highest(purity) > highest(load(best)):
        store(best, purity)
        for place in range(FACTORS_AT_ONCE):
            bench.candidates[slot, place] = factors[place]
    return in_use & at_least(smaller, spread(1)) != 0


@step
def try_candidates(bench: Bench, node: Any, slot: int, leaf: int) -> None:
    """As in scikit-learn, drawing goes on past `draws` while no candidate varies in the node."""
    tree = bench.trees[node.tree]
    tried = min(FACTORS_AT_ONCE, i64(tree.draws))
    varying = try_four(bench, node, slot, 0, tried, leaf)
    while tried < tree.draws or (not varying and tried < tree.kept):
        drawn = max(1, min(FACTORS_AT_ONCE, i64(tree.draws) - tried))
        varying |= try_four(bench, node, slot, tried, drawn, leaf)
        tried += drawn


@step
def best_split(bench: Bench, slot: int) -> int:
    """The purest of the splits noted in `slot`, or `LEAF` if none was allowed."""
    purity = load(bench.purities[slot])
    top = highest(purity)
    tied = u64(at_least(purity, spread(top)))
    winner = lowest_bit(tied) // u64(CUTS)
    cut = MIDDLE_CUT[tied >> winner * u64(CUTS) & u64((1 << CUTS) - 1)]
    return i64(bench.candidates[slot, winner]) * CUTS + cut if top else LEAF
