"""A leaf's votes for the asked rows that reach it."""

import numpy as np

from core.risk.forest import CLASSES
from core.risk.forest.bench import ASKED, Bench
from core.risk.forest.packing import count_rows
from core.risk.forest.steps import i64, lowest_bit, popcount, step, u64

VOTE = 720_720
"""One tree's vote. Whole numbers add up alike in any order, and 1 to 16 all divide this one."""


@step
def seat_of(bench: Bench, block: int, bits: int) -> int:
    """Where among the votes the first of these asked rows is."""
    return bench.seats[bench.members[block, ASKED, lowest_bit(bits)]]


@step
def vote_mixed(bench: Bench, leaf: int, votes: np.ndarray) -> None:
    """Count a leaf's classes, and share one vote among them for each asked row in it."""
    node, counts, size = bench.nodes[leaf], bench.leaf_counts[leaf], 0
    for kind in range(CLASSES):
        counts[kind] = count_rows(bench, node, kind)
        size += counts[kind]
    own_votes, each = votes[bench.trees[node.tree].subset], VOTE / size
    for place in range(u64(node.start), u64(node.end)):
        block, bits = bench.entries[place].block, bench.entries[place].bits[ASKED]
        while bits:
            row_votes = own_votes[seat_of(bench, block, bits)]
            for kind in range(CLASSES):
                row_votes[kind] += i64(counts[kind] * each + 0.5)
            bits &= bits - u64(1)


@step
def vote_pure(bench: Bench, leaves: int, votes: np.ndarray) -> None:
    """Count the level's pure leaves, and give a whole vote to each asked row in them."""
    waiting = 0
    for leaf in bench.pure[:leaves]:
        node, counts = bench.nodes[leaf], bench.leaf_counts[leaf]
        kind, subset, place = lowest_bit(node.kinds), bench.trees[node.tree].subset, u64(node.start)
        for other in range(CLASSES):
            counts[other] = 0
        while place < node.end:
            entry, ballot = bench.entries[place], bench.ballots[u64(waiting)]
            counts[kind] += popcount(entry.bits[kind])
            ballot.bits, ballot.block = entry.bits[ASKED], entry.block
            ballot.subset, ballot.kind = subset, kind
            waiting, place = waiting + (entry.bits[ASKED] != 0), place + u64(1)
    # One row of each ballot at a time: a loop over a ballot's few rows would be mispredicted.
    while waiting:
        ballots, waiting = waiting, 0
        for place in range(u64(ballots)):
            ballot = bench.ballots[place]
            votes[ballot.subset, seat_of(bench, ballot.block, ballot.bits), ballot.kind] += VOTE
            rest = ballot.bits & ballot.bits - u64(1)
            bench.ballots[u64(waiting)] = ballot
            bench.ballots[u64(waiting)].bits = rest
            waiting += rest != 0
