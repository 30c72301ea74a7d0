"""The two ways to fit a risk model: the paper's PSO-RF, and the ensemble."""

from dataclasses import dataclass

import numpy as np

from core.progress import Progress
from core.risk.forest.growing import Workers, grow_forest, tree_seeds
from core.risk.forest.trees import Forest
from core.risk.learning.blending import Tuning, forest_alone, tune
from core.risk.learning.dataset import Dataset
from core.risk.learning.model import RiskModel
from core.risk.learning.outputs import Curves
from core.risk.learning.settings import Settings
from core.risk.learning.swarm import Swarm, search

BLEND_FOLDS = 8
SEARCH_ROWS = 800
"""In a larger study, each of the ensemble's swarms searches its own share of about this size."""
SEARCH_LEAF = 3


@dataclass(frozen=True)
class Fit:
    model: RiskModel
    curves: Curves
    subsets: np.ndarray
    """(swarms, factors): what each swarm kept."""


def random_streams(seed: int, count: int) -> list[np.random.Generator]:
    """Independent generators, so that one step's draws never shift another's."""
    return np.random.default_rng(seed % 2**64).spawn(count)


def fit(
    data: Dataset,
    settings: Settings,
    rng: np.random.Generator,
    workers: Workers,
    progress: Progress,
    live: bool = True,
) -> Fit:
    """Search for subsets of factors, and grow a forest on each. If `live`, report the curves."""
    method = {"paper": _pso_rf, "ensemble": _ensemble}[settings.method]
    subsets, curves, tuning = method(data, settings, rng, workers, progress, live)
    seeds = tree_seeds(rng, len(subsets), settings.trees)
    forests = [
        grow_forest(data.levels, data.classes, subset, own_seeds, workers, tuning.leaf_size)
        for subset, own_seeds in zip(subsets, seeds, strict=True)
    ]
    votes = subsets.mean(axis=0)
    selected = (votes > 0) & (votes >= min(0.5, votes.max()))
    model = RiskModel(
        data.medians,
        selected,
        Forest.join(forests),
        tuning.regression,
        tuning.blend,
        tuning.range_mass,
    )
    return Fit(model, curves, subsets)


def _pso_rf(
    data: Dataset,
    settings: Settings,
    rng: np.random.Generator,
    workers: Workers,
    progress: Progress,
    live: bool,
) -> tuple[np.ndarray, Curves, Tuning]:
    """The paper's figure 5: search the whole sample with fully grown forests."""
    swarms = [Swarm(data, settings, 1, rng, workers) for _ in range(settings.swarms)]
    subsets, curves = search(swarms, settings.iterations, workers, progress, live)
    held_out = np.mean([swarm.best_shares() for swarm in swarms], axis=0)
    return subsets, curves, forest_alone(data, held_out)


def _ensemble(
    data: Dataset,
    settings: Settings,
    rng: np.random.Generator,
    workers: Workers,
    progress: Progress,
    live: bool,
) -> tuple[np.ndarray, Curves, Tuning]:
    """Each swarm leaves out one fold, on which its choice is then weighed."""
    folds = data.folds(BLEND_FOLDS, rng)
    swarms = []
    for number in range(settings.swarms):
        progress.check()
        searched = data[folds != number % BLEND_FOLDS].at_most(SEARCH_ROWS, rng)
        swarms.append(Swarm(searched, settings, SEARCH_LEAF, rng, workers))
    subsets, curves = search(swarms, settings.iterations, workers, progress, live)
    return subsets, curves, tune(data, folds, subsets, 3 * settings.trees, rng, workers)
