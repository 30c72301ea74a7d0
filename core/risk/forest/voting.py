"""A leaf's votes for the validation rows that reach it."""

import numpy as np

from core.risk.forest import CLASSES
from core.risk.forest.jit import i64, lowest_bit, popcount, step, u64
from core.risk.forest.packing import count_rows
from core.risk.forest.workspace import VALIDATION, Workspace

VOTE = 720_720
"""One tree's vote. Whole numbers add up alike in any order, and 1 to 16 all divide this one."""


@step
def first_row(work: Workspace, block: int, bits: int) -> int:
    """The number of the first of these validation rows."""
    return work.members[block, VALIDATION, lowest_bit(bits)]


@step
def vote_mixed(work: Workspace, number: int, votes: np.ndarray) -> None:
    """Count a leaf's classes, and share one vote among them for each validation row in it."""
    node, counts, size = work.nodes[number], work.leaf_counts[number], 0
    for label in range(CLASSES):
        counts[label] = count_rows(work, node, label)
        size += counts[label]
    own_votes, each = votes[work.trees[node.tree].subset], VOTE / size
    for place in range(u64(node.start), u64(node.end)):
        block, bits = work.entries[place].block, work.entries[place].bits[VALIDATION]
        while bits:
            row = first_row(work, block, bits)
            for label in range(CLASSES):
                own_votes[label, row] += i64(counts[label] * each + 0.5)
            bits &= bits - u64(1)


@step
def vote_pure(work: Workspace, leaves: int, votes: np.ndarray) -> None:
    """Count the level's pure leaves, and give a whole vote to each validation row in them."""
    waiting = 0
    for number in work.pure[:leaves]:
        node, counts = work.nodes[number], work.leaf_counts[number]
        label, subset, place = (
            lowest_bit(node.labels),
            work.trees[node.tree].subset,
            u64(node.start),
        )
        for other in range(CLASSES):
            counts[other] = 0
        while place < node.end:
            entry, vote = work.entries[place], work.pending[u64(waiting)]
            counts[label] += popcount(entry.bits[label])
            vote.bits, vote.block = entry.bits[VALIDATION], entry.block
            vote.subset, vote.label = subset, label
            waiting, place = waiting + (entry.bits[VALIDATION] != 0), place + u64(1)
    # One row of each pending word at a time: a loop over a word's few rows would be mispredicted.
    while waiting:
        words, waiting = waiting, 0
        for place in range(u64(words)):
            vote = work.pending[place]
            votes[vote.subset, vote.label, first_row(work, vote.block, vote.bits)] += VOTE
            rest = vote.bits & vote.bits - u64(1)
            work.pending[u64(waiting)] = vote
            work.pending[u64(waiting)].bits = rest
            waiting += rest != 0
