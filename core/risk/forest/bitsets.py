"""SIMD operations on a block's bit sets, which are laid out as workspace.py describes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from core.risk.forest import CUTS
from core.risk.forest.simd import (
    FACTORS_AT_ONCE,
    FLOATS,
    I8,
    I32,
    I64,
    WIDTH,
    Lanes,
    as_bits,
    call,
    shuffle,
    splat,
    start_of,
)
from core.risk.forest.workspace import ENTRY, FACTORS_TO_FILL, LABELS, ORDERS, WORD

_ENTRY_WORDS = ENTRY.itemsize // 8


def _at(builder: Any, start: Any, offset: Any, count: int, element: Any = I64) -> Any:
    """A pointer to a vector of `count` elements, `offset` elements on from `start`."""
    first = builder.gep(builder.bitcast(start, element.as_pointer()), [offset])
    return builder.bitcast(first, ir.VectorType(element, count).as_pointer())


def _load(builder: Any, *place: Any) -> Any:
    return builder.load(_at(builder, *place), align=1)


def _joined(builder: Any, parts: Sequence[Any]) -> Any:
    """One vector whose every lane has the bits of that lane in all the parts, the first lowest."""
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    low, high = _joined(builder, parts[:half]), _joined(builder, parts[half:])
    lanes = low.type.count
    zipped = shuffle(builder, low, [at // 2 + at % 2 * lanes for at in range(2 * lanes)], high)
    return builder.bitcast(zipped, ir.VectorType(ir.IntType(2 * low.type.element.width), lanes))


@intrinsic
def fill_masks(_typing: Any, masks: Any, goes_left: Any, members: Any, size: Any) -> Any:
    """Set one word's masks for `FACTORS_TO_FILL` factors. The arrays start at the first of these.

    Rows are read eight at a time, so up to seven valid ones must follow the `size` members. Their
    bits go unread.
    """
    splits = FACTORS_TO_FILL * CUTS

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        target = start_of(context, builder, masks, args[0])
        table = context.make_array(goes_left)(context, builder, args[1])
        rows = start_of(context, builder, members, args[2])
        row_length = builder.extract_value(table.strides, 0)
        octets = ir.VectorType(I8, splits)
        filled = cgutils.alloca_once_value(builder, ir.ArrayType(octets, WORD // 8)(None))
        with cgutils.for_range_slice(builder, I64(0), args[3], I64(8)) as (first, group):
            eight = octets(None)
            for bit in reversed(range(8)):
                row = builder.load(builder.gep(rows, [builder.add(first, I64(bit))]))
                start = builder.mul(builder.zext(row, I64), row_length)
                left = _load(builder, table.data, start, splits, I8)
                eight = builder.add(builder.add(eight, eight), left)
            builder.store(eight, builder.gep(filled, [I64(0), group]))
        whole = _joined(builder, cgutils.unpack_tuple(builder, builder.load(filled)))
        for factor in range(FACTORS_TO_FILL):
            cuts = shuffle(builder, whole, range(factor * CUTS, (factor + 1) * CUTS))
            builder.store(cuts, _at(builder, target, I64(factor * LABELS * CUTS), CUTS), align=8)

    return types.void(masks, goes_left, members, types.int64), emit


@intrinsic
def union(_typing: Any, target: Any, table: Any, rows: Any, _count: Any) -> Any:
    """Set `target` to the OR of the first so many `rows` of a table with `ORDERS` words a row."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        to, source, numbers = map(partial(start_of, context, builder), signature.args[:3], args)
        total = cgutils.alloca_once_value(builder, ir.VectorType(I64, ORDERS)(None))
        with cgutils.for_range(builder, args[3]) as loop:
            row = builder.zext(builder.load(builder.gep(numbers, [loop.index])), I64)
            words = _load(builder, source, builder.mul(row, I64(ORDERS)), ORDERS)
            builder.store(builder.or_(builder.load(total), words), total)
        builder.store(builder.load(total), _at(builder, to, I64(0), ORDERS), align=8)

    return types.void(target, table, rows, types.int64), emit


@intrinsic
def count(_typing: Any, masks: Any, _bits: Any, _label: Any, _factors: Any) -> Any:
    """How many of a word's rows each cut of four factors sends left."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        bits, label, four = args[1:]
        block = start_of(context, builder, masks, args[0])
        word = builder.gep(block, [builder.mul(label, I64(CUTS))])
        cuts = [
            _load(builder, word, builder.mul(factor, I64(LABELS * CUTS)), CUTS)
            for factor in cgutils.unpack_tuple(builder, four)
        ]
        counts = []
        for first, second in (cuts[:2], cuts[2:]):
            pair = shuffle(builder, first, range(2 * CUTS), second)
            left = builder.and_(pair, splat(builder, bits, 2 * CUTS))
            ones = call(builder, f"llvm.ctpop.v{2 * CUTS}i64", left.type, left)
            counts.append(builder.bitcast(ones, ir.VectorType(I32, WIDTH)))
        # As one shuffle of two vectors this is one instruction; as two truncations, three.
        return builder.sitofp(
            shuffle(builder, counts[0], range(0, 2 * WIDTH, 2), counts[1]), FLOATS
        )

    factors = types.UniTuple(types.int64, FACTORS_AT_ONCE)
    return Lanes(masks, types.uint64, types.uint64, factors), emit


@intrinsic
def partition(_typing: Any, masks: Any, entry: Any, place: Any, left: Any, right: Any) -> Any:
    """Divide an entry's rows between `left` and `right`; return the labels of each, as bits.

    `place` is where in the block's masks the split's first one lies.
    """

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        whole = _load(builder, args[1], I64(0), _ENTRY_WORDS)
        span = _load(builder, start_of(context, builder, masks, args[0]), args[2], LABELS * CUTS)
        mask = shuffle(builder, span, [lane % LABELS * CUTS for lane in range(_ENTRY_WORDS)])
        # Both sides keep what follows the bits: the block's number.
        copied = whole.type([0] * LABELS + [-1] * (_ENTRY_WORDS - LABELS))
        labels = []
        for side, target in zip((mask, builder.not_(mask)), args[3:], strict=True):
            part = builder.and_(whole, builder.or_(side, copied))
            builder.store(part, _at(builder, target, I64(0), _ENTRY_WORDS), align=8)
            present = as_bits(builder, builder.icmp_unsigned("!=", part, whole.type(None)))
            labels.append(builder.and_(present, I64((1 << LABELS) - 1)))
        return cgutils.pack_array(builder, labels)

    return types.UniTuple(types.int64, 2)(masks, entry, types.int64, left, right), emit
