"""Drawing a node's candidate factors, with common random numbers.

A node's seed puts *all* of the factors in a random order, and its candidates are the first that
its tree's subset keeps. Two subsets that differ by a factor thus grow much the same trees. Their
scores differ more by that factor and less by luck, so a swarm settles after fewer of them.

An order is one of the workspace's fixed `orders`, over factors that each seed shuffles anew.
"""

from typing import Any

import numpy as np

from core.risk.forest.bitsets import union
from core.risk.forest.jit import lowest_bit, random_below, step, u64
from core.risk.forest.simd import FACTORS_AT_ONCE
from core.risk.forest.workspace import CHILDREN, ORDERS, WORD, Workspace

Cursor = tuple[int, int]
"""How far a node has read its order: a word of `Workspace.kept`, and the bits left in it."""


@step
def shuffle_factors(shuffled: np.ndarray, seed: int) -> None:
    """Fill the array with its own indices, by the inside-out Fisher-Yates shuffle."""
    for factor in range(len(shuffled)):
        place = random_below(factor + 1, seed, CHILDREN + factor)
        shuffled[factor] = shuffled[place]
        shuffled[place] = factor


@step
def keep_subset(work: Workspace, tree: int, sample: int, support: np.ndarray) -> int:
    """Mark, in every order, the places of a tree's factors; return how many it has."""
    count = 0
    for slot, factor in enumerate(work.shuffled[sample]):
        work.slots[u64(count)] = slot
        count += support[factor]
    for word in range(len(work.places)):
        union(work.kept[tree, word], work.places[word], work.slots, count)
    return count


@step
def first_cursor(work: Workspace, node: Any) -> Cursor:
    return u64(0), work.kept[node.tree, 0, node.seed % u64(ORDERS)]


@step
def draw_candidates(work: Workspace, node: Any, cursor: Cursor, count: int) -> tuple[Any, Cursor]:
    """Four factors, of which the first `count` are the node's next candidates."""
    first, cursor = draw_candidate(work, node, cursor, count > 0)
    second, cursor = draw_candidate(work, node, cursor, count > 1)
    third, cursor = draw_candidate(work, node, cursor, count > 2)
    fourth, cursor = draw_candidate(work, node, cursor, count == FACTORS_AT_ONCE)
    return (first, second, third, fourth), cursor


@step
def draw_candidate(work: Workspace, node: Any, cursor: Cursor, wanted: bool) -> tuple[int, Cursor]:
    """The next candidate or, unless one is `wanted`, any factor."""
    (word, bits), order = cursor, node.seed % u64(ORDERS)
    while wanted & (bits == 0):
        word += u64(1)
        bits = work.kept[node.tree, word, order]
    slot = work.orders[order, word * u64(WORD) + lowest_bit(bits)]
    return work.shuffled[work.trees[node.tree].sample, slot], (word, bits & bits - u64(wanted))
