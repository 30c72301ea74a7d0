"""Vector operations on a block's words, laid out as bench.py describes: fill, count and divide."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from core.risk.forest import CLASSES, CUTS
from core.risk.forest.bench import ENTRY, FACTORS_TO_FILL, KINDS
from core.risk.forest.lanes import (
    FACTORS_AT_ONCE,
    FLOATS,
    I8,
    I32,
    I64,
    WIDTH,
    ClassLanes,
    as_bits,
    call,
    pick,
    repeat,
    start_of,
)

_ENTRY_WORDS = ENTRY.itemsize // 8


def _at(builder: Any, start: Any, offset: Any, count: int, element: Any = I64) -> Any:
    """A pointer to a vector of `count` elements, `offset` elements on from `start`."""
    first = builder.gep(builder.bitcast(start, element.as_pointer()), [offset])
    return builder.bitcast(first, ir.VectorType(element, count).as_pointer())


def _load(builder: Any, *place: Any) -> Any:
    return builder.load(_at(builder, *place), align=1)


def _popcounts(builder: Any, first: Any, second: Any) -> Any:
    """Sixteen lanes from twice eight words."""
    # As one shuffle of two vectors this is one instruction; as two truncations, three.
    name, halves = f"llvm.ctpop.v{WIDTH // 2}i64", ir.VectorType(I32, WIDTH)
    a, b = (builder.bitcast(call(builder, name, v.type, v), halves) for v in (first, second))
    return builder.sitofp(pick(builder, a, range(0, 2 * WIDTH, 2), b), FLOATS)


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
        words = ir.VectorType(I64, splits)
        filled = cgutils.alloca_once_value(builder, words(None))
        with cgutils.for_range_slice(builder, I64(0), args[3], I64(8)) as (first, _):
            eight = ir.VectorType(I8, splits)(None)
            for bit in reversed(range(8)):
                row = builder.load(builder.gep(rows, [builder.add(first, I64(bit))]))
                start = builder.mul(builder.zext(row, I64), row_length)
                left = _load(builder, table.data, start, splits, I8)
                eight = builder.add(builder.add(eight, eight), left)
            shifted = builder.shl(builder.zext(eight, words), repeat(builder, first, splits))
            builder.store(builder.or_(builder.load(filled), shifted), filled)
        whole = builder.load(filled)
        for factor in range(FACTORS_TO_FILL):
            cuts = pick(builder, whole, range(factor * CUTS, (factor + 1) * CUTS))
            builder.store(cuts, _at(builder, target, I64(factor * KINDS * CUTS), CUTS), align=8)

    return types.void(masks, goes_left, members, types.int64), emit


@intrinsic
def count(_typing: Any, masks: Any, entry: Any, factors: Any) -> Any:
    """By class: how many of an entry's rows each cut of four factors sends left, and how many
    there are in all.
    """

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        block = start_of(context, builder, masks, args[0])
        starts = [
            builder.gep(block, [builder.mul(factor, I64(KINDS * CUTS))])
            for factor in cgutils.unpack_tuple(builder, args[2])
        ]
        left = []
        for kind in range(CLASSES):
            bits = pick(builder, _load(builder, args[1], I64(kind), 1), [0] * 2 * CUTS)
            cuts = [_load(builder, start, I64(kind * CUTS), CUTS) for start in starts]
            pairs = [pick(builder, cuts[i], range(2 * CUTS), cuts[i + 1]) for i in (0, 2)]
            left.append(_popcounts(builder, *(builder.and_(pair, bits) for pair in pairs)))
        words = _load(builder, args[1], I64(0), _ENTRY_WORDS)
        sizes = _popcounts(builder, words, words)
        whole = [pick(builder, sizes, [kind] * WIDTH) for kind in range(CLASSES)]
        return cgutils.pack_array(builder, [cgutils.pack_array(builder, v) for v in (left, whole)])

    four = types.UniTuple(types.int64, FACTORS_AT_ONCE)
    return types.UniTuple(ClassLanes, 2)(masks, entry, four), emit


@intrinsic
def deal(_typing: Any, masks: Any, entry: Any, place: Any, left: Any, right: Any) -> Any:
    """Share an entry's rows between two others; return a bit for each kind that each of them got.

    `place` is where in the block's masks the split's first one lies.
    """

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        whole = _load(builder, args[1], I64(0), _ENTRY_WORDS)
        span = _load(builder, start_of(context, builder, masks, args[0]), args[2], KINDS * CUTS)
        mask = pick(builder, span, [lane % KINDS * CUTS for lane in range(_ENTRY_WORDS)])
        # Both sides keep what follows the bits: the block's number.
        copied = whole.type([0] * KINDS + [-1] * (_ENTRY_WORDS - KINDS))
        kinds = []
        for side, target in zip((mask, builder.not_(mask)), args[3:], strict=True):
            part = builder.and_(whole, builder.or_(side, copied))
            builder.store(part, _at(builder, target, I64(0), _ENTRY_WORDS), align=8)
            present = as_bits(builder, builder.icmp_unsigned("!=", part, whole.type(None)))
            kinds.append(builder.and_(present, I64((1 << KINDS) - 1)))
        return cgutils.pack_array(builder, kinds)

    return types.UniTuple(types.int64, 2)(masks, entry, types.int64, left, right), emit
