"""Sixteen numbers worked on at once: the four cuts of each of four candidate factors.

numba has no vector type and LLVM doesn't vectorise a loop this short, so this module adds one.
It emits only LLVM's portable vector operations, which become whatever the processor has:
AVX-512, AVX2, SSE2 or NEON. The arithmetic is plain IEEE, so all of them give the same answer.

numba's cache notices edits to kernel.py only: delete __pycache__ after changing this file.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from core.risk.forest import CUTS

FACTORS_AT_ONCE = 4
WIDTH = FACTORS_AT_ONCE * CUTS

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)


class LanesType(types.Type):
    """The numba type of sixteen float32 values held in registers."""


Lanes = LanesType("Lanes")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _shuffle(builder: Any, first: Any, second: Any, picks: Any) -> Any:
    order = ir.Constant(ir.VectorType(_I32, len(picks)), list(picks))
    return builder.shuffle_vector(first, second, order)


def _repeat(builder: Any, value: Any) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, WIDTH)(None), value, _I32(0))
    return _shuffle(builder, vector, vector, [0] * WIDTH)


@intrinsic
def popcount(_typing: Any, bits: Any) -> Any:
    """How many bits are set."""
    return types.int64(types.uint64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(_typing: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.uint64), emit


@intrinsic
def spread(_typing: Any, value: Any) -> Any:
    """The same number in every lane."""
    return Lanes(types.float32), lambda _c, builder, _s, args: _repeat(builder, args[0])


@intrinsic
def count_left(_typing: Any, masks: Any, word: Any, factors: Any, bits: Any) -> Any:
    """`popcount(masks[word, split] & bits)` for each split of four factors."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        array = context.make_array(masks)(context, builder, args[0])
        row = builder.gep(array.data, [builder.mul(args[1], builder.extract_value(array.shape, 1))])
        cuts = builder.bitcast(row, ir.VectorType(_I64, CUTS).as_pointer())
        parts = [
            builder.load(builder.gep(cuts, [factor]), align=8)
            for factor in cgutils.unpack_tuple(builder, args[2])
        ]
        halves = [_shuffle(builder, parts[i], parts[i + 1], range(WIDTH // 2)) for i in (0, 2)]
        left = builder.and_(
            _shuffle(builder, halves[0], halves[1], range(WIDTH)), _repeat(builder, args[3])
        )
        counts = _call(builder, f"llvm.ctpop.v{WIDTH}i64", left.type, left)
        return builder.sitofp(builder.trunc(counts, ir.VectorType(_I32, WIDTH)), _FLOATS)

    return Lanes(
        masks, types.int64, types.UniTuple(types.int64, FACTORS_AT_ONCE), types.uint64
    ), emit


@intrinsic
def at_least(_typing: Any, lanes: Any, floor: Any) -> Any:
    """One bit for each lane, set where it is no less than the same lane of `floor`."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        flags = builder.fcmp_ordered(">=", *args)
        return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), _I64)

    return types.int64(Lanes, Lanes), emit


@intrinsic
def highest(_typing: Any, lanes: Any, allowed: Any) -> Any:
    """The highest of the lanes with a bit in `allowed`, or 0. None of those may be below 0."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        bits = builder.trunc(args[1], ir.IntType(WIDTH))
        flags = builder.bitcast(bits, ir.VectorType(ir.IntType(1), WIDTH))
        # Floats that aren't negative order as their bit patterns do, and integers compare faster.
        kept = builder.select(flags, args[0], _FLOATS(None))
        patterns = builder.bitcast(kept, ir.VectorType(_I32, WIDTH))
        top = _call(builder, f"llvm.vector.reduce.smax.v{WIDTH}i32", _I32, patterns)
        return builder.bitcast(top, ir.FloatType())

    return types.float32(Lanes, types.int64), emit


def _define(function: Callable[..., Any], instruction: str) -> None:
    """Make an operator work lane by lane."""

    @type_callable(function)
    def result_type(_context: Any) -> Any:
        return lambda first, second: Lanes if first == second == Lanes else None

    @lower_builtin(function, Lanes, Lanes)
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
