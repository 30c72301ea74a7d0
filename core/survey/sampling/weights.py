"""From respondents to the workforce: stratum weights, and shares with their intervals."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.stats import stratum_variances
from core.study.study import Study
from core.survey.form.versions import current_round
from core.survey.sampling.plan import Cell, designations, label_of
from core.survey.sampling.strata import cells_of, plan_or_roster

_UNPLACED = Cell("")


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
    names: Sequence[str] = ("Everyone",)
    """By stratum."""

    @property
    def weighted(self) -> bool:
        return self.population is not None

    def estimate(self, flags: pd.Series) -> tuple[float, float]:
        """The share for which `flags` holds among its respondents, and its effective sample size.

        The variance is Taylor's linearization of a ratio, with a residual of 0 for everyone else.
        """
        places = self.weights.index.get_indexer(flags.index)
        weights, strata = self.weights.to_numpy()[places], self.strata.to_numpy()
        weights, residuals = weights / weights.sum(), np.zeros(len(strata))
        share = float(weights @ flags.to_numpy(float))
        residuals[places] = weights * (flags.to_numpy(float) - share)
        # Kish's size, from the weights alone, bounds the size that the variance implies:
        # a small group in which all happen to agree would otherwise look certain.
        spread = float(weights**2 @ self.unsampled[strata[places]])
        if flags.nunique() > 1:
            variance = self.unsampled @ stratum_variances(residuals, strata)
            spread = max(spread, variance / (share * (1 - share)))
        return share, 1 / spread if spread else math.inf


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
    labels = designations(study)
    return replace(
        stratified(pd.Series(cells, index=rows.index, dtype=object), covered, note),
        names=[label_of(cell, labels) or "Not known" for cell in dict.fromkeys(cells)],
    )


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
