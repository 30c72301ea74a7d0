"""The two ways to fit a risk model: the paper's PSO-RF, and the ensemble."""

from dataclasses import dataclass

import numpy as np

from core.progress import Progress
from core.risk.forest.growing import Workers, grow_forest, tree_seeds
from core.risk.forest.trees import Forest
from core.risk.learning.linear import Discriminant, Ordinal
from core.risk.learning.model import RiskModel
from core.risk.learning.results import Curves
from core.risk.learning.sample import Sample
from core.risk.learning.settings import Settings
from core.risk.learning.swarm import Swarm, search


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
    sample: Sample,
    settings: Settings,
    rng: np.random.Generator,
    workers: Workers,
    progress: Progress,
    live: bool = True,
) -> Fit:
    paper = settings.method == "paper"
    leaf = 1 if paper else max(3, len(sample) // 100)
    swarms = [
        Swarm(
            sample if paper else sample.at_most(1000, rng),
            settings,
            1 if paper else 3,
            rng,
            workers,
        )
        for _ in range(settings.swarms)
    ]
    curves = search(swarms, settings.iterations, progress, live)
    subsets = np.array([swarm.subset for swarm in swarms])
    forest = Forest.join(
        [
            grow_forest(
                sample.levels,
                sample.classes,
                subset,
                tree_seeds(rng, settings.trees),
                workers,
                leaf,
            )
            for subset in subsets
        ]
    )
    x, penalty = sample.levels.astype(float), 100 * np.eye(subsets.shape[1])
    model = RiskModel(
        sample.typical,
        subsets.mean(axis=0) >= 0.5,
        forest,
        Ordinal.fit(x, sample.classes, penalty),
        Discriminant.fit(x, sample.classes, penalty),
        np.array([1.0, 0, 0] if paper else [0.6, 0.4, 0]),
    )
    return Fit(model, curves, subsets)
