"""The two ways to fit a risk model: the paper's PSO-RF, and the ensemble."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from core.progress import Progress
from core.risk.forest import CLASSES, LEVELS
from core.risk.forest.growing import Workers, grow_forest, tree_seeds
from core.risk.forest.trees import Forest
from core.risk.learning.model import RiskModel
from core.risk.learning.ordinal import Points, fit_points
from core.risk.learning.ranges import mass_to_cover
from core.risk.learning.results import Curves
from core.risk.learning.sample import Sample
from core.risk.learning.settings import Settings
from core.risk.learning.swarm import Swarm, cross_validation, search

SEARCH_ROWS = 800
"""In a larger study, each of the ensemble's swarms searches its own share of about this size."""
SEARCH_LEAF = 3
LEAVES = (1, 3, 6)
"""The smallest leaves that the ensemble tries, for every `ROWS_PER_LEAF_STEP` rows."""
ROWS_PER_LEAF_STEP = 500
"""Leaves grow with the study, so that the model's size and scoring time don't."""


@dataclass(frozen=True)
class Fit:
    model: RiskModel
    curves: Curves
    subsets: np.ndarray
    """(swarms, factors): what each swarm kept."""


@dataclass(frozen=True)
class Blend:
    """How the forests are grown and what they are blended with."""

    leaf: int
    forest_weight: float
    points: Points
    held_out: np.ndarray
    """The blend's cross-validated probabilities for the training rows."""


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
    """Search for subsets of factors, grow a forest on each, and settle how they are blended."""
    paper = settings.method == "paper"
    swarms = [
        Swarm(sample, settings, 1, rng, workers)
        if paper
        else Swarm(sample.at_most(SEARCH_ROWS, rng), settings, SEARCH_LEAF, rng, workers)
        for _ in range(settings.swarms)
    ]
    curves = search(swarms, settings.iterations, progress, live)
    subsets = np.array([swarm.subset for swarm in swarms])
    if paper:
        blend = _forest_alone(sample, np.mean([swarm.best_shares() for swarm in swarms], axis=0))
    else:
        blend = _learned_blend(sample, settings, rng, workers)
    seeds = tree_seeds(rng, len(subsets), settings.trees)
    forests = [
        grow_forest(sample.levels, sample.classes, subset, own_seeds, workers, blend.leaf)
        for subset, own_seeds in zip(subsets, seeds, strict=True)
    ]
    votes = subsets.mean(axis=0)
    model = RiskModel(
        typical=sample.typical,
        selected=(votes > 0) & (votes >= min(0.5, votes.max())),
        forest=Forest.join(forests),
        points=blend.points,
        forest_weight=blend.forest_weight,
        range_mass=mass_to_cover(blend.held_out, sample.classes),
    )
    return Fit(model, curves, subsets)


def _forest_alone(sample: Sample, held_out: np.ndarray) -> Blend:
    """The paper's fully grown forest.

    A hundredth of the probability is spread evenly over the reported classes. That changes no
    prediction, but keeps a class that got no vote from being called impossible.
    """
    no_points = np.zeros((len(sample.typical), LEVELS, CLASSES))
    return Blend(1, 0.99, Points(no_points, np.where(sample.class_counts, 0, -50.0)), held_out)


def _learned_blend(
    sample: Sample, settings: Settings, rng: np.random.Generator, workers: Workers
) -> Blend:
    """The leaf size and weight with which a forest best complements the ordinal regression.

    A forest on all factors stands in for the swarms' forests here: they were chosen for their
    scores on these very people, and would seem to deserve all of the weight.
    """
    folds = sample.folds(10, rng)
    with threadpool_limits(1):  # so that no sum depends on the number of cores
        points, regression = fit_points(sample, folds, workers.progress)
    weights, true = np.linspace(0.02, 0.98, 49), (np.arange(len(sample)), sample.classes)
    every_factor = np.ones((1, sample.varying.sum()), bool)
    options = []
    for size in LEAVES:
        leaf = size * -(-len(sample) // ROWS_PER_LEAF_STEP)
        forests = cross_validation(sample, folds, 3 * settings.trees, leaf, rng, workers)
        forest = forests.shares(every_factor)[0]
        # The posterior of the weight, under a Beta(3, 3) prior that small studies lean on.
        chances = np.outer(weights, forest[true]) + np.outer(1 - weights, regression[true])
        log_posterior = np.log(chances + 1e-300).sum(axis=1) + 2 * np.log(weights * (1 - weights))
        weight = np.average(weights, weights=np.exp(log_posterior - log_posterior.max()))
        held_out = weight * forest + (1 - weight) * regression
        options.append((log_posterior.max(), Blend(leaf, float(weight), points, held_out)))
    return max(options, key=lambda option: option[0])[1]
