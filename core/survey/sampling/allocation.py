"""How large a sample should be, and how it is shared among the strata."""

import heapq
import math
from collections.abc import Sequence
from enum import StrEnum, auto

from core.errors import MineRiskError

_WORST_VARIANCE = 0.25  # Of a yes-or-no answer that splits the workforce in half.


class Allocation(StrEnum):
    PROPORTIONAL = auto()
    EQUAL = auto()
    MANUAL = auto()


def suggest_size(margin: float, population: int | None = None) -> int:
    """Cochran's size for a 95% margin of error such as 0.05, corrected for a finite workforce."""
    from core.stats import Z_95  # The interviewer's list needs this module, but not numpy.

    if not 0 < margin < 1:
        raise MineRiskError("The margin of error must lie between 0% and 100%.")
    size = Z_95**2 * _WORST_VARIANCE / margin**2
    if population:
        size = min(size / (1 + (size - 1) / population), population)
    return math.ceil(size)


def margin_of_error(populations: Sequence[int], sizes: Sequence[int]) -> float:
    """The widest 95% margin of a share of the strata that are sampled at all."""
    from core.stats import Z_95

    sampled = [(workers, size) for workers, size in zip(populations, sizes, strict=True) if size]
    variance = sum(
        workers**2 * _WORST_VARIANCE / size * (workers - size) / (workers - 1)
        for workers, size in sampled
        if size < workers
    )
    return Z_95 * math.sqrt(variance) / max(1, sum(workers for workers, _ in sampled))


def allocate(size: int, populations: Sequence[int], allocation: Allocation) -> list[int]:
    """Whole numbers that add up to `size`, none above its stratum's population.

    Each stratum gets two where it can, as a variance needs that many. The other places go one
    at a time to the stratum that is furthest behind (Sainte-Laguë's rule).
    """
    if size > sum(populations):
        raise MineRiskError(
            f"A sample of {size:,} is more than the {sum(populations):,} workers who can be drawn."
        )
    if size < (strata := sum(map(bool, populations))):
        raise MineRiskError(f"A sample of {size:,} cannot cover {strata:,} strata. Make it larger.")
    sizes = [0] * len(populations)

    def claim(stratum: int) -> tuple[int, float, int, int]:
        workers, has = populations[stratum], sizes[stratum]
        weight = workers if allocation is Allocation.PROPORTIONAL else 1
        return min(has, 2), (has + 0.5) / weight, -workers, stratum

    claims = sorted(claim(stratum) for stratum, workers in enumerate(populations) if workers)
    for _ in range(size):
        stratum = heapq.heappop(claims)[-1]
        sizes[stratum] += 1
        if sizes[stratum] < populations[stratum]:
            heapq.heappush(claims, claim(stratum))
    return sizes
