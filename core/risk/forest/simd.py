"""A SIMD vector of sixteen floats: the four cuts of each of four candidate factors.

numba has no vector type and LLVM doesn't vectorise a loop this short, so this module adds one.
It emits only LLVM's portable vector operations, which become whatever the processor has:
AVX-512, AVX2, SSE2 or NEON. The arithmetic is plain IEEE, so all of them give the same answer.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from core.risk.forest import CUTS

FACTORS_AT_ONCE = 4
WIDTH = FACTORS_AT_ONCE * CUTS

I8, I32, I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
FLOATS = ir.VectorType(ir.FloatType(), WIDTH)


class LanesType(types.Type):
    """The numba type of sixteen float32 values held in registers."""


Lanes = LanesType("Lanes")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, FLOATS)


def call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    dtype = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, dtype, name), args)


def start_of(context: Any, builder: Any, dtype: Any, array: Any) -> Any:
    return context.make_array(dtype)(context, builder, array).data


def shuffle(builder: Any, vector: Any, lanes: Sequence[int], more: Any = None) -> Any:
    """These lanes of a vector, or of it and another of its length laid end to end."""
    order = ir.Constant(ir.VectorType(I32, len(lanes)), list(lanes))
    return builder.shuffle_vector(vector, vector if more is None else more, order)


def splat(builder: Any, value: Any, count: int = WIDTH) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, count)(None), value, I32(0))
    return shuffle(builder, vector, [0] * count)


def as_bits(builder: Any, flags: Any) -> Any:
    """A vector of truths as a number with a bit for each."""
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), I64)


@intrinsic
def broadcast(_typing: Any, value: Any) -> Any:
    """The same number in every lane."""
    return Lanes(types.float32), lambda _c, builder, _s, args: splat(builder, args[0])


@intrinsic
def at_least(_typing: Any, lanes: Any, floor: Any) -> Any:
    """One bit for each lane, set where it is no less than the same lane of `floor`."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return as_bits(builder, builder.fcmp_ordered(">=", *args))

    return types.int64(Lanes, Lanes), emit


@intrinsic
def minimum(_typing: Any, first: Any, second: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args), *args)

    return Lanes(Lanes, Lanes), emit


@intrinsic
def masked(_typing: Any, lanes: Any, allowed: Any) -> Any:
    """The lanes that have a bit in `allowed`, and 0 in the others."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        bits = builder.trunc(args[1], ir.IntType(WIDTH))
        flags = builder.bitcast(bits, ir.VectorType(ir.IntType(1), WIDTH))
        return builder.select(flags, args[0], FLOATS(None))

    return Lanes(Lanes, types.int64), emit


@intrinsic
def reduce_max(_typing: Any, lanes: Any) -> Any:
    """The highest lane. None may be below 0."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        # Floats that aren't negative order as their bit patterns do, and integers compare faster.
        patterns = builder.bitcast(args[0], ir.VectorType(I32, WIDTH))
        top = call(builder, f"llvm.vector.reduce.smax.v{WIDTH}i32", I32, patterns)
        return builder.bitcast(top, ir.FloatType())

    return types.float32(Lanes), emit


@intrinsic
def load(_typing: Any, row: Any) -> Any:
    """The lanes in an array of sixteen floats."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        start = start_of(context, builder, row, args[0])
        return builder.load(builder.bitcast(start, FLOATS.as_pointer()), align=4)

    return Lanes(row), emit


@intrinsic
def store(_typing: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        start = start_of(context, builder, row, args[0])
        builder.store(args[1], builder.bitcast(start, FLOATS.as_pointer()), align=4)

    return types.void(row, Lanes), emit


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
