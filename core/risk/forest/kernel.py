"""Growing Gini trees on bit sets, laid out as bench.py describes.

Counting a split is an AND and a popcount for each of a node's entries, and dividing the node is
two ANDs. A branch that no asked row takes can't affect a vote, and isn't grown. One small tree's
levels are too short to keep the processor busy, so several grow side by side, as a *grove*.
"""

from typing import Any

import numpy as np

from core.risk.forest import CUTS, LEAF
from core.risk.forest.bench import ASKED, KINDS, Bench, Rows
from core.risk.forest.blocks import deal
from core.risk.forest.packing import pack_bootstrap, repack
from core.risk.forest.splitting import best_split, try_candidates
from core.risk.forest.steps import entry_point, i64, popcount, step, u64
from core.risk.forest.voting import vote_mixed, vote_pure

Tally = tuple[int, int, int]
"""How much of the bench's `nodes`, `mixed` and `pure` is in use."""


@step
def add_node(bench: Bench, tally: Tally, tree: int, start: int, end: int, kinds: int) -> Tally:
    """Queue a node as mixed or pure, unless no asked row reaches it.

    Here and in `divide`, all is written and only what is wanted is counted: tests of such random
    conditions would be mispredicted.
    """
    nodes, mixed, pure = tally
    node, number = bench.nodes[u64(nodes)], bench.trees[tree].nodes
    node.tree, node.number, node.start, node.end = tree, number, start, end
    node.kinds, node.split = kinds, LEAF
    bench.mixed[u64(mixed)] = bench.pure[u64(pure)] = nodes
    reached = kinds >> ASKED
    is_pure = reached & (popcount(u64(kinds)) == 2)
    bench.trees[tree].nodes = number + reached
    return nodes + reached, mixed + reached - is_pure, pure + is_pure


@step
def divide(bench: Bench, node: Any, free: int, tally: Tally) -> tuple[int, Tally]:
    """Write a node's children from entry `free` on; return the next free entry and the tally."""
    tree, place = node.tree, u64(node.start)
    left_end = left_start = free
    right_end = right_start = free + i64(node.end - place)
    left_kinds = right_kinds = 0
    factor, cut = divmod(u64(node.split), u64(CUTS))
    first_mask = i64(factor) * KINDS * CUTS + i64(cut)
    while place < node.end:
        entry = bench.entries[place]
        left, right = bench.entries[u64(left_end)], bench.entries[u64(right_end)]
        in_left, in_right = deal(bench.masks[entry.block], entry, first_mask, left, right)
        left_end, left_kinds = left_end + (in_left != 0), left_kinds | in_left
        right_end, right_kinds = right_end + (in_right != 0), right_kinds | in_right
        place += u64(1)
    tally = add_node(bench, tally, tree, left_start, left_end, left_kinds)
    return right_end, add_node(bench, tally, tree, right_start, right_end, right_kinds)


@step
def plant(
    bench: Bench, tally: Tally, sample: int, kept: np.ndarray, free: int
) -> tuple[int, Tally]:
    """Add the next tree's root, of a packed sample; return the next free entry and the tally."""
    number, start, kinds = tally[0], free, 0
    tree = bench.trees[number]
    tree.kept = tree.nodes = 0
    for factor in range(len(kept)):
        bench.factors[number, tree.kept] = factor
        tree.kept += kept[factor]
    for block in range(bench.root_starts[sample], bench.root_starts[sample + 1]):
        bench.entries[free] = bench.roots[block]
        free += 1
    for kind in range(KINDS):
        kinds |= (bench.entries[start].bits[kind] != 0) << kind
    return free, add_node(bench, tally, u64(number), start, free, kinds)


@step
def grow(bench: Bench, rows: Rows, tally: Tally, blocks: int, leaf: int, votes: np.ndarray) -> int:
    """Grow a grove from its roots, a level at a time; return how many nodes it has.

    Each step is taken for the whole level before the next, so the processor can overlap the nodes.
    """
    half, base, done = len(bench.entries) // 2, 0, 0
    while True:
        nodes, mixed, pure = tally
        vote_pure(bench, pure, votes)
        if done == mixed:
            return nodes
        level = bench.mixed[done:mixed]
        for slot in range(u64(len(level))):
            blocks = repack(bench, rows, bench.nodes[level[slot]], blocks)
        for slot in range(u64(len(level))):
            try_candidates(bench, bench.nodes[level[slot]], slot, leaf)
        for slot in range(u64(len(level))):
            bench.nodes[level[slot]].split = best_split(bench, slot)
        done, tally = mixed, (nodes, mixed, 0)
        free = base = half - base
        for slot in range(u64(len(level))):
            if bench.nodes[level[slot]].split == LEAF:
                vote_mixed(bench, level[slot], votes)
            else:
                free, tally = divide(bench, bench.nodes[level[slot]], free, tally)


@entry_point
def grow_trees(
    bench: Bench,
    rows: Rows,
    seeds: np.ndarray,
    subsets: np.ndarray,
    draws: np.ndarray,
    leaf: int,
    votes: np.ndarray,
) -> int:
    """Grow a tree for each seed and subset of factors; return the last grove's number of nodes.

    A node tries `draws[subset]` candidates, and no leaf is smaller than `leaf`. Votes are added to
    `votes[subset, asked row, class]`. The subsets share a seed's sample, so it is packed only once.
    """
    for seat, row in enumerate(rows.asked):
        bench.seats[row] = seat
    nodes, grove = 0, len(bench.trees)
    samples = max(1, grove // len(subsets))
    for first_seed in range(0, len(seeds), samples):
        own_seeds, blocks = seeds[first_seed : first_seed + samples], 0
        for sample, seed in enumerate(own_seeds):
            bench.root_starts[sample + 1] = blocks = pack_bootstrap(bench, rows, seed, blocks)
        for first in range(0, len(subsets), grove):
            free, tally = 0, (0, 0, 0)
            for sample, seed in enumerate(own_seeds):
                for subset in range(first, min(first + grove, len(subsets))):
                    tree = bench.trees[tally[0]]
                    tree.seed, tree.subset, tree.draws = ~seed, subset, draws[subset]
                    free, tally = plant(bench, tally, sample, subsets[subset], free)
            nodes = grow(bench, rows, tally, blocks, leaf, votes)
    return nodes
