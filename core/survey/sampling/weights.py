"""From respondents to the workforce: stratum weights, and shares with their intervals."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.study.study import Study
from core.survey.form.versions import current_round
from core.survey.sampling.allocation import Z_95
from core.survey.sampling.plan import Cell, designations, label_of
from core.survey.sampling.strata import cells_of, plan_or_roster

_UNPLACED = Cell("")


class Share(NamedTuple):
    """A share of the workforce and its 95% interval."""

    share: float
    low: float
    high: float
    respondents: int


@dataclass(frozen=True)
class Weighting:
    weights: pd.Series
    """How many workers each respondent stands for; 1 when the workforce is unknown."""
    strata: pd.Series
    """Each respondent's stratum, numbered from 0."""
    unsampled: np.ndarray
    """By stratum, the share of it that was not interviewed: the finite population correction."""
    population: int | None = None
    note: str = ""

    @property
    def weighted(self) -> bool:
        return self.population is not None

    def share(self, flags: pd.Series) -> Share:
        """The share for which `flags` holds, among the respondents whom it has a value for."""
        flags = flags.dropna()
        if flags.empty:
            return Share(math.nan, math.nan, math.nan, 0)
        share, spread = self.estimate(flags)
        return Share(share, *wilson(share, spread), len(flags))

    def estimate(self, flags: pd.Series) -> tuple[float, float]:
        """The weighted share, and one over its effective sample size."""
        places = self.weights.index.get_indexer(flags.index)
        weights, strata = self.weights.to_numpy()[places], self.strata.to_numpy()[places]
        values = flags.to_numpy(float)
        share = float(weights @ values / weights.sum())
        weights = weights / weights.sum()
        # Kish's size, from the weights alone, bounds the size that the variance implies:
        # a small group in which all happen to agree would otherwise look certain.
        spread = float(weights**2 @ self.unsampled[strata])
        if 0 < share < 1:
            variance = self._variance(weights * (values - share), strata)
            spread = max(spread, variance / (share * (1 - share)))
        return share, spread

    def shares(self, values: pd.Series, categories: Iterable[Hashable]) -> pd.DataFrame:
        """Columns `share`, `low`, `high`, `respondents` and `workers`, for each category."""
        known, categories = values.dropna(), list(categories)
        table = pd.DataFrame(
            [self.share(known == each) for each in categories], categories, list(Share._fields)
        )
        table["respondents"] = [int((known == each).sum()) for each in categories]
        workers = self.weights[values.index].sum() if self.weighted else math.nan
        return table.assign(workers=table["share"] * workers)

    def _variance(self, residuals: np.ndarray, strata: np.ndarray) -> float:
        """Taylor's linearization of a ratio. Respondents outside the group have residual 0."""
        sizes = np.bincount(self.strata)
        sums = np.bincount(strata, residuals, len(sizes))
        squares = np.bincount(strata, residuals**2, len(sizes))
        # A stratum with one respondent has no spread of its own, and is set against the mean.
        within = np.where(
            sizes > 1, (sizes * squares - sums**2) / np.maximum(sizes - 1, 1), squares
        )
        return float(self.unsampled @ within)


def wilson(share: float, spread: float) -> tuple[float, float]:
    """Wilson's 95% interval, where `spread` is one over the effective sample size."""
    pull = Z_95**2 * spread
    middle = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * max(0, share * (1 - share)) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(share, middle - half)), min(1.0, max(share, middle + half))


def weigh(study: Study, rows: pd.DataFrame) -> Weighting:
    """The weighting of one round's counted rows of `Responses.frame`."""
    plan = plan_or_roster(study, rows["round"].iloc[0] if len(rows) else current_round(study))
    populations = {s.cell: s.population for s in plan.strata if s.population}
    cells, covered = _pooled(cells_of(study, plan, rows), populations)
    if not covered or cells.count(_UNPLACED) > len(cells) / 2:
        note = "Not weighted: these figures describe those who were interviewed. " + (
            "Most of them are in none of the workforce's strata."
            if populations and cells
            else "A roster, or the workforce's size in each stratum, would extend them to everyone."
        )
        ones = pd.Series(1.0, index=rows.index)
        return Weighting(ones, pd.Series(0, index=rows.index), np.ones(1), note=note)
    note = f"Weighted by stratum to {sum(covered.values()):,} workers, with 95% intervals."
    reached = {cell.designation for cell in covered}
    if missed := dict.fromkeys(c.designation for c in populations if c.designation not in reached):
        names = ", ".join(label_of(Cell(each), designations(study)) for each in missed)
        note += f" Left out, as none were interviewed: {names}."
    if not plan.drawn:
        note += " The sample was not random, so the intervals may be too narrow."
    return stratified(pd.Series(cells, index=rows.index, dtype=object), covered, note)


def stratified(cells: pd.Series, populations: Mapping[Cell, int], note: str = "") -> Weighting:
    """Respondents in none of the strata get the average weight, and the others make room."""
    strata, found = pd.factorize(cells)
    sizes, total = np.bincount(strata), sum(populations.values())
    workers = np.array([populations.get(cell, 0) for cell in found], dtype=float)
    placed = sizes[workers > 0].sum() / len(cells)
    weights = np.where(workers > 0, placed * workers / sizes, total / len(cells))
    # More interviews than workers means that the head count is wrong, not that doubt is gone.
    unsampled = np.where(sizes <= workers, 1 - sizes / np.maximum(workers, 1), 1)
    index = cells.index
    return Weighting(
        pd.Series(weights[strata], index), pd.Series(strata, index), unsampled, total, note
    )


def _pooled(
    cells: Sequence[Cell], populations: Mapping[Cell, int]
) -> tuple[list[Cell], dict[Cell, int]]:
    """The respondents' strata and those strata's sizes, once every stratum has a respondent.

    A designation's mines are pooled if one has no respondent, or a respondent has no such mine.
    """
    present = set(cells)
    pooled = {cell.designation for cell in present.symmetric_difference(populations)}

    def pool(cell: Cell) -> Cell:
        return Cell(cell.designation) if cell.designation in pooled else cell

    sizes: Counter[Cell] = Counter()
    for cell, workers in populations.items():
        sizes[pool(cell)] += workers
    moved = {cell: pool(cell) if pool(cell) in sizes else _UNPLACED for cell in present}
    covered = {cell: sizes[cell] for cell in sizes if cell in moved.values()}
    return [moved[cell] for cell in cells], covered
