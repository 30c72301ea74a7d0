"""Growing Gini trees on bit sets, laid out as workspace.py describes.

Counting a split is an AND and a popcount for each of a node's entries, and dividing the node is
two ANDs. A branch that no validation row takes can't affect a vote, and isn't grown. One small
tree's levels are too short to keep the processor busy, so a batch of trees grows side by side.
"""

from typing import Any, NamedTuple

import numpy as np

from core.risk.forest import CUTS, LEAF
from core.risk.forest.bitsets import partition
from core.risk.forest.candidates import keep_subset, shuffle_factors
from core.risk.forest.jit import entry_point, i64, popcount, random_bits, step, u64
from core.risk.forest.packing import pack_bootstrap, repack
from core.risk.forest.splitting import best_split, search_splits
from core.risk.forest.voting import vote_mixed, vote_pure
from core.risk.forest.workspace import CHILDREN, LABELS, VALIDATION, Data, Workspace


class Run(NamedTuple):
    """A node's entries while they are written, under the names that `workspace.NODE` gives."""

    start: int
    training_end: int
    end: int
    labels: int


@step
def extended(run: Run, labels: int) -> Run:
    """The run with the entry that was written at its end, unless that has no rows."""
    end = run.end + (labels != 0)
    training_end = end if labels & ~(1 << VALIDATION) else run.training_end
    return Run(run.start, training_end, end, run.labels | labels)


@step
def write_node(node: Any, tree: int, seed: int, run: Run) -> None:
    node.tree, node.seed, node.split = tree, seed, LEAF
    node.start, node.training_end, node.end, node.labels = run


@step
def split_node(work: Workspace, node: Any, free: int, child: int) -> int:
    """Write a node's children at `child`, and their entries from `free`; return the next free.

    Each child gets room for all of the node's entries, so the next node needn't wait for a count.
    """
    place, middle = u64(node.start), free + i64(node.end - node.start)
    left, right = Run(free, free, free, 0), Run(middle, middle, middle, 0)
    factor, cut = divmod(u64(node.split), u64(CUTS))
    first_mask = i64(factor) * LABELS * CUTS + i64(cut)
    while place < node.end:
        entry = work.entries[place]
        to_left, to_right = work.entries[u64(left.end)], work.entries[u64(right.end)]
        in_left, in_right = partition(work.masks[entry.block], entry, first_mask, to_left, to_right)
        left, right = extended(left, in_left), extended(right, in_right)
        place += u64(1)
    write_node(work.nodes[u64(child)], node.tree, random_bits(node.seed, 0), left)
    write_node(work.nodes[u64(child + 1)], node.tree, random_bits(node.seed, 1), right)
    return 2 * middle - free


@step
def add_root(
    work: Workspace, number: int, sample: int, seed: int, support: np.ndarray, free: int
) -> int:
    """Add a tree's root, of a packed sample; return the next free entry."""
    tree, run = work.trees[number], Run(free, free, free, 0)
    tree.sample, tree.n_features = sample, keep_subset(work, number, sample, support)
    for block in range(work.root_starts[sample], work.root_starts[sample + 1]):
        work.entries[run.end] = work.roots[block]
        labels = 0
        for label in range(LABELS):
            labels |= (work.roots[block].bits[label] != 0) << label
        run = extended(run, labels)
    write_node(work.nodes[number], number, seed, run)
    return run.end


@step
def queue_level(work: Workspace, first: int, last: int) -> tuple[int, int]:
    """List a level's mixed nodes and its pure ones, but none that no validation row reaches."""
    mixed = pure = 0
    for number in range(u64(first), u64(last)):
        labels = u64(work.nodes[number].labels)
        work.mixed[u64(mixed)] = work.pure[u64(pure)] = number
        reached = i64(labels >> u64(VALIDATION))
        is_pure = reached & (popcount(labels) == 2)
        mixed, pure = mixed + reached - is_pure, pure + is_pure
    return mixed, pure


@step
def grow_batch(
    work: Workspace, rows: Data, nodes: int, blocks: int, min_samples_leaf: int, votes: np.ndarray
) -> int:
    """Grow a batch of trees from its roots, a level at a time; return how many nodes it has.

    Each step is taken for the whole level before the next, so the processor can overlap the nodes.
    """
    half, base, done = len(work.entries) // 2, 0, 0
    while done < nodes:
        mixed, pure = queue_level(work, done, nodes)
        vote_pure(work, pure, votes)
        level = work.mixed[:mixed]
        for slot in range(u64(mixed)):
            blocks = repack(work, rows, work.nodes[level[slot]], blocks)
        for slot in range(u64(mixed)):
            search_splits(work, work.nodes[level[slot]], slot, min_samples_leaf)
        for slot in range(u64(mixed)):
            work.nodes[level[slot]].split = best_split(work, slot)
        done = nodes
        free = base = half - base
        for slot in range(u64(mixed)):
            if work.nodes[level[slot]].split == LEAF:
                vote_mixed(work, level[slot], votes)
            else:
                free, nodes = (
                    split_node(work, work.nodes[level[slot]], free, nodes),
                    nodes + CHILDREN,
                )
    return nodes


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

    The folds take the seeds in turn. `subsets` is (subsets, factors) of bool, and `max_features`
    (subsets,). Votes are added to `votes`, of shape (subsets, CLASSES, rows), in units of
    `voting.VOTE` a tree. The subsets share a seed's bootstrap sample, so it is packed only once.
    """
    nodes, batch = 0, len(work.trees)
    samples = max(1, batch // len(subsets))
    for first_seed in range(0, len(seeds), samples):
        own_seeds, blocks = seeds[first_seed : first_seed + samples], 0
        for sample, seed in enumerate(own_seeds):
            fold = (first_seed + sample) % len(rows.folds)
            work.root_starts[sample + 1] = blocks = pack_bootstrap(work, rows, fold, seed, blocks)
            shuffle_factors(work.shuffled[sample], ~seed)
        for first in range(0, len(subsets), batch):
            free = trees = 0
            for sample, seed in enumerate(own_seeds):
                for subset in range(first, min(first + batch, len(subsets))):
                    tree = work.trees[trees]
                    tree.subset, tree.max_features = subset, max_features[subset]
                    free = add_root(work, trees, sample, ~seed, subsets[subset], free)
                    trees += 1
            nodes = grow_batch(work, rows, trees, blocks, min_samples_leaf, votes)
    return nodes
