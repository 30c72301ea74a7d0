"""Growing Gini trees on bit sets, laid out as workspace.py describes.

Counting a split is an AND and a popcount for each of a node's entries, and dividing the node is
two ANDs. A branch that no validation row takes can't affect a vote, and isn't grown. One small
tree's levels are too short to keep the processor busy, so a batch of trees grows side by side.
"""

from typing import Any

import numpy as np

from core.risk.forest import CUTS, LEAF
from core.risk.forest.bitsets import partition
from core.risk.forest.jit import entry_point, i64, popcount, step, u64
from core.risk.forest.packing import pack_bootstrap, repack
from core.risk.forest.splitting import best_split, search_splits
from core.risk.forest.voting import vote_mixed, vote_pure
from core.risk.forest.workspace import LABELS, VALIDATION, Data, Workspace

Used = tuple[int, int, int]
"""How much of the workspace's `nodes`, `mixed` and `pure` is in use."""


@step
def add_node(work: Workspace, used: Used, tree: int, start: int, end: int, labels: int) -> Used:
    """Queue a node as mixed or pure, unless no validation row reaches it.

    Branchless, like `split_node`: it always writes, and advances only the counter that applies.
    """
    nodes, mixed, pure = used
    node, number = work.nodes[u64(nodes)], work.trees[tree].nodes
    node.tree, node.number, node.start, node.end = tree, number, start, end
    node.labels, node.split = labels, LEAF
    work.mixed[u64(mixed)] = work.pure[u64(pure)] = nodes
    reached = labels >> VALIDATION
    is_pure = reached & (popcount(u64(labels)) == 2)
    work.trees[tree].nodes = number + reached
    return nodes + reached, mixed + reached - is_pure, pure + is_pure


@step
def split_node(work: Workspace, node: Any, free: int, used: Used) -> tuple[int, Used]:
    """Write a node's children from entry `free` on; return the next free entry and `Used`."""
    tree, place = node.tree, u64(node.start)
    left_end = left_start = free
    right_end = right_start = free + i64(node.end - place)
    left_labels = right_labels = 0
    factor, cut = divmod(u64(node.split), u64(CUTS))
    first_mask = i64(factor) * LABELS * CUTS + i64(cut)
    while place < node.end:
        entry = work.entries[place]
        left, right = work.entries[u64(left_end)], work.entries[u64(right_end)]
        in_left, in_right = partition(work.masks[entry.block], entry, first_mask, left, right)
        left_end, left_labels = left_end + (in_left != 0), left_labels | in_left
        right_end, right_labels = right_end + (in_right != 0), right_labels | in_right
        place += u64(1)
    used = add_node(work, used, tree, left_start, left_end, left_labels)
    return right_end, add_node(work, used, tree, right_start, right_end, right_labels)


@step
def add_root(
    work: Workspace, used: Used, sample: int, support: np.ndarray, free: int
) -> tuple[int, Used]:
    """Add the next tree's root, of a packed sample; return the next free entry and `Used`."""
    number, start, labels = used[0], free, 0
    tree = work.trees[number]
    tree.n_features = tree.nodes = 0
    for factor in range(len(support)):
        work.factors[number, tree.n_features] = factor
        tree.n_features += support[factor]
    for block in range(work.root_starts[sample], work.root_starts[sample + 1]):
        work.entries[free] = work.roots[block]
        free += 1
    for label in range(LABELS):
        labels |= (work.entries[start].bits[label] != 0) << label
    return free, add_node(work, used, u64(number), start, free, labels)


@step
def grow_batch(
    work: Workspace, rows: Data, used: Used, blocks: int, min_samples_leaf: int, votes: np.ndarray
) -> int:
    """Grow a batch of trees from its roots, a level at a time; return how many nodes it has.

    Each step is taken for the whole level before the next, so the processor can overlap the nodes.
    """
    half, base, done = len(work.entries) // 2, 0, 0
    while True:
        nodes, mixed, pure = used
        vote_pure(work, pure, votes)
        if done == mixed:
            return nodes
        level = work.mixed[done:mixed]
        for slot in range(u64(len(level))):
            blocks = repack(work, rows, work.nodes[level[slot]], blocks)
        for slot in range(u64(len(level))):
            search_splits(work, work.nodes[level[slot]], slot, min_samples_leaf)
        for slot in range(u64(len(level))):
            work.nodes[level[slot]].split = best_split(work, slot)
        done, used = mixed, (nodes, mixed, 0)
        free = base = half - base
        for slot in range(u64(len(level))):
            if work.nodes[level[slot]].split == LEAF:
                vote_mixed(work, level[slot], votes)
            else:
                free, used = split_node(work, work.nodes[level[slot]], free, used)


@entry_point
def grow_trees(
    work: Workspace,
    rows: Data,
    seeds: np.ndarray,
    subsets: np.ndarray,
    max_features: np.ndarray,
    min_samples_leaf: int,
    votes: np.ndarray,
) -> int:
    """Grow a tree for each seed and subset of factors; return the last batch's node count.

    `subsets` is (subsets, factors) of bool, and `max_features` (subsets,). Votes are added to
    `votes`, of shape (subsets, validation rows, CLASSES), in units of `voting.VOTE` a tree. The
    subsets share a seed's bootstrap sample, so it is packed only once.
    """
    for position, row in enumerate(rows.validation):
        work.vote_rows[row] = position
    nodes, batch = 0, len(work.trees)
    samples = max(1, batch // len(subsets))
    for first_seed in range(0, len(seeds), samples):
        own_seeds, blocks = seeds[first_seed : first_seed + samples], 0
        for sample, seed in enumerate(own_seeds):
            work.root_starts[sample + 1] = blocks = pack_bootstrap(work, rows, seed, blocks)
        for first in range(0, len(subsets), batch):
            free, used = 0, (0, 0, 0)
            for sample, seed in enumerate(own_seeds):
                for subset in range(first, min(first + batch, len(subsets))):
                    tree = work.trees[used[0]]
                    tree.seed, tree.subset, tree.max_features = ~seed, subset, max_features[subset]
                    free, used = add_root(work, used, sample, subsets[subset], free)
            nodes = grow_batch(work, rows, used, blocks, min_samples_leaf, votes)
    return nodes
