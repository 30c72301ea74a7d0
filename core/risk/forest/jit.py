"""How the kernel is compiled and cached, and its scalar primitives. Every `step` is inlined."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit, types
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

# The kernel allocates nothing, so it can do without reference counts, which would dominate it.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
step = njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS)
i64: Any = np.int64
u64: Any = np.uint64  # as an index, it spares numba's test for a negative one


class _KernelCache(FunctionCache):
    """numba's cache, outdated by an edit to any file of this package.

    Its own watches only the function's file or, in a frozen app, the running program, so that the
    window and the command line would each discard what the other had compiled.
    """

    def __init__(self, function: Callable[..., int]) -> None:
        super().__init__(function)
        files = sorted(Path(__file__).parent.glob("*.py"))
        sources = b"".join(file.read_bytes() for file in files)
        self._cache_file._source_stamp = hashlib.sha256(sources).digest()

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Without first importing all of numba's library, which compiled code doesn't call."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def entry_point(function: Callable[..., int]) -> Any:
    """Compile `function`, to run without the GIL, or load it from the cache."""
    compiled = njit(nogil=True, **OPTIONS)(function)
    compiled._cache = _KernelCache(function)
    return compiled


@intrinsic
def popcount(_typing: Any, bits: Any) -> Any:
    """How many bits are set."""
    return types.int64(types.uint64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(_typing: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.uint64(types.uint64), emit


@step
def random_bits(seed: int, draw: int) -> int:
    """The `draw`-th number of the SplitMix64 sequence that starts from `seed`."""
    bits = seed + u64(draw + 1) * u64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> u64(27))) * u64(0x94D049BB133111EB)
    return bits ^ (bits >> u64(31))


@step
def random_below(limit: int, seed: int, draw: int) -> int:
    """That number, scaled to a whole one from 0 to `limit` - 1."""
    return (random_bits(seed, draw) >> u64(32)) * u64(limit) >> u64(32)
