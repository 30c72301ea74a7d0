"""Packing rows into blocks: a tree's bootstrap sample, and nodes whose rows have scattered."""

from typing import Any

import numpy as np

from core.risk.forest import CUTS
from core.risk.forest.bitsets import fill_masks
from core.risk.forest.jit import lowest_bit, popcount, random_below, step, u64
from core.risk.forest.workspace import FACTORS_TO_FILL, LABELS, VALIDATION, WORD, Data, Workspace

# Packing costs as much as several levels of splits, so it pays only for a node that takes up so
# many times the blocks it needs, and has at least so many rows. Neither changes any tree.
SCATTERED = 8
WORTH_PACKING = 40


@step
def stage(work: Workspace, label: int, row: int) -> None:
    work.staged[label, work.staged_counts[label]] = row
    work.staged_counts[label] += 1


@step
def blocks_needed(work: Workspace, labels: int) -> int:
    """How many blocks the staged rows of the first so many labels fill."""
    blocks = 0
    for label in range(labels):
        blocks = max(blocks, (work.staged_counts[label] + WORD - 1) // WORD)
    return blocks


@step
def pack(work: Workspace, rows: Data, entries: np.ndarray, free: int) -> int:
    """Pack the staged rows into blocks from `free` on, with an entry for each; return how many."""
    blocks = blocks_needed(work, LABELS)
    for place in range(blocks):
        entries[place].block = block = free + place
        for label in range(LABELS):
            members = work.staged[
                label, place * WORD : min((place + 1) * WORD, work.staged_counts[label])
            ]
            size = len(members)
            entries[place].bits[label] = ~u64(0) >> u64(WORD - size) if size else u64(0)
            for bit in range(size):
                work.members[block, label, bit] = members[bit]
            for factor in range(0, rows.goes_left.shape[1] // CUTS, FACTORS_TO_FILL):
                masks = work.masks[block, (factor * LABELS + label) * CUTS :]
                fill_masks(masks, rows.goes_left[:, factor * CUTS :], members, size)
    return blocks


@step
def pack_bootstrap(work: Workspace, rows: Data, fold: int, seed: int, free: int) -> int:
    """Draw as many training rows as there are, with replacement; return the next free block."""
    size = rows.training_sizes[fold]
    training, validation = rows.folds[fold, :size], rows.folds[fold, size:]
    for label in range(LABELS):
        work.staged_counts[label] = 0
    for draw in range(len(training)):
        row = training[random_below(size, seed, draw)]
        stage(work, rows.classes[row], row)
    for place in range(len(validation)):
        work.staged[VALIDATION, place] = validation[place]
    work.staged_counts[VALIDATION] = len(validation)
    return free + pack(work, rows, work.roots[free:], free)


@step
def count_rows(work: Workspace, node: Any, label: int) -> int:
    size = 0
    for place in range(u64(node.start), u64(node.end)):
        size += popcount(work.entries[place].bits[u64(label)])
    return size


@step
def repack(work: Workspace, rows: Data, node: Any, free: int) -> int:
    """Gather a node that is spread thinly over blocks into free ones; return the next free."""
    spread_over = node.end - node.start
    if spread_over < SCATTERED:
        return free
    size = needed = 0
    for label in range(LABELS):
        of_label = count_rows(work, node, label)
        size, needed = size + of_label, max(needed, (of_label + WORD - 1) // WORD)
    if spread_over < SCATTERED * needed or size < WORTH_PACKING or free + needed > len(work.masks):
        return free
    for label in range(LABELS):
        length = u64(0)
        for place in range(u64(node.start), u64(node.end)):
            entry = work.entries[place]
            members, bits = work.members[entry.block, label], entry.bits[label]
            while bits:
                work.staged[label, length] = members[lowest_bit(bits)]
                length, bits = length + u64(1), bits & bits - u64(1)
        work.staged_counts[label] = length
    node.training_end = node.start + blocks_needed(work, VALIDATION)
    node.end = node.start + pack(work, rows, work.entries[node.start :], free)
    return free + needed
