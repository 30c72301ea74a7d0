"""Packing rows into blocks: a tree's bootstrap sample, and nodes whose rows have scattered."""

from typing import Any

import numpy as np

from core.risk.forest import CUTS
from core.risk.forest.bench import ASKED, FACTORS_TO_FILL, KINDS, WORD, Bench, Rows
from core.risk.forest.blocks import fill_masks
from core.risk.forest.steps import lowest_bit, popcount, random_bits, step, u64

# Packing costs as much as several levels of splits, so it pays only for a node that takes up so
# many times the blocks it needs, and has at least so many rows. Neither changes any tree.
SCATTERED = 6
WORTH_PACKING = 40


@step
def bootstrap_row(known: np.ndarray, seed: int, draw: int) -> int:
    fraction = random_bits(seed, draw) >> u64(32)
    return known[fraction * u64(len(known)) >> u64(32)]


@step
def line_up(bench: Bench, kind: int, row: int) -> None:
    bench.lines[kind, bench.line_lengths[kind]] = row
    bench.line_lengths[kind] += 1


@step
def pack(bench: Bench, rows: Rows, entries: np.ndarray, free: int) -> int:
    """Pack the lines into blocks from `free` on, with an entry for each; return how many."""
    blocks = 0
    for kind in range(KINDS):
        blocks = max(blocks, (bench.line_lengths[kind] + WORD - 1) // WORD)
    for place in range(blocks):
        entries[place].block = block = free + place
        for kind in range(KINDS):
            members = bench.lines[
                kind, place * WORD : min((place + 1) * WORD, bench.line_lengths[kind])
            ]
            size = len(members)
            entries[place].bits[kind] = ~u64(0) >> u64(WORD - size) if size else u64(0)
            for bit in range(size):
                bench.members[block, kind, bit] = members[bit]
            for factor in range(0, rows.goes_left.shape[1] // CUTS, FACTORS_TO_FILL):
                masks = bench.masks[block, (factor * KINDS + kind) * CUTS :]
                fill_masks(masks, rows.goes_left[:, factor * CUTS :], members, size)
    return blocks


@step
def pack_bootstrap(bench: Bench, rows: Rows, seed: int, free: int) -> int:
    """Draw as many known rows as there are, with replacement; return the next free block."""
    for kind in range(KINDS):
        bench.line_lengths[kind] = 0
    for draw in range(len(rows.known)):
        row = bootstrap_row(rows.known, seed, draw)
        line_up(bench, rows.classes[row], row)
    for place in range(len(rows.asked)):
        bench.lines[ASKED, place] = rows.asked[place]
    bench.line_lengths[ASKED] = len(rows.asked)
    return free + pack(bench, rows, bench.roots[free:], free)


@step
def count_rows(bench: Bench, node: Any, kind: int) -> int:
    size = 0
    for place in range(u64(node.start), u64(node.end)):
        size += popcount(bench.entries[place].bits[u64(kind)])
    return size


@step
def repack(bench: Bench, rows: Rows, node: Any, free: int) -> int:
    """Gather a node that is spread thinly over blocks into free ones; return the next free."""
    spread_over = node.end - node.start
    if spread_over < SCATTERED:
        return free
    size = needed = 0
    for kind in range(KINDS):
        of_kind = count_rows(bench, node, kind)
        size, needed = size + of_kind, max(needed, (of_kind + WORD - 1) // WORD)
    if spread_over < SCATTERED * needed or size < WORTH_PACKING or free + needed > len(bench.masks):
        return free
    for kind in range(KINDS):
        length = u64(0)
        for place in range(u64(node.start), u64(node.end)):
            entry = bench.entries[place]
            members, bits = bench.members[entry.block, kind], entry.bits[kind]
            while bits:
                bench.lines[kind, length] = members[lowest_bit(bits)]
                length, bits = length + u64(1), bits & bits - u64(1)
        bench.line_lengths[kind] = length
    node.end = node.start + pack(bench, rows, bench.entries[node.start :], free)
    return free + needed
