"""Learning how a forest is best grown and blended with the ordinal regression."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

from core.risk.forest import CLASSES, LEVELS
from core.risk.forest.growing import CrossValidation, Workers, tree_seeds
from core.risk.learning.dataset import Dataset
from core.risk.learning.model import Blend
from core.risk.learning.ordinal import OrdinalRegression, fit_regression
from core.risk.learning.ranges import mass_to_cover

LEAVES = (1, 3, 6)
"""The smallest leaves to try, for every `ROWS_PER_LEAF_STEP` rows."""
ROWS_PER_LEAF_STEP = 500
"""Leaves grow with the study, so that the model's size and scoring time don't."""
SHARPNESSES = (1.0, 1.5, 2.0, 3.0, 4.0)
WEIGHTS = np.linspace(0.02, 0.98, 25)


@dataclass(frozen=True)
class Recipe:
    """All of a model but its forest, and how to grow that."""

    leaf: int
    points: OrdinalRegression
    blend: Blend
    range_mass: float


def forest_alone(sample: Dataset, held_out: np.ndarray) -> Recipe:
    """The paper's fully grown forest, given its cross-validated class shares.

    A hundredth of the probability is spread evenly over the reported classes. That changes no
    prediction, but keeps a class that got no vote from being called impossible.
    """
    no_points = np.zeros((len(sample.typical), LEVELS, CLASSES))
    even = OrdinalRegression(no_points, np.where(sample.class_counts, 0, -50.0))
    return Recipe(1, even, Blend(0.99, 1.0), mass_to_cover(held_out, sample.classes))


def learn_recipe(
    sample: Dataset,
    folds: np.ndarray,
    subsets: np.ndarray,
    trees: int,
    rng: np.random.Generator,
    workers: Workers,
) -> Recipe:
    """The leaf size, sharpness and weight that best predict each fold from the others.

    `subsets[k]` must have been chosen without fold k. Judged on the people that they were chosen
    for, the swarms' forests would seem to deserve all of the weight.
    """
    with threadpool_limits(1):  # so that no sum depends on the number of cores
        points, regression = fit_regression(sample, folds, workers.progress)
    step = -(-len(sample) // ROWS_PER_LEAF_STEP)
    forests = {
        leaf: _held_out_shares(sample, folds, subsets, trees, leaf, rng, workers)
        for leaf in (size * step for size in LEAVES)
    }
    options = []
    for leaf, sharpness in product(forests, SHARPNESSES):
        workers.progress.check()
        support, weight = _weigh(sample.classes, forests[leaf], regression, sharpness)
        options.append((support, leaf, Blend(weight, sharpness)))
    _, leaf, blend = max(options, key=lambda option: option[0])
    held_out = blend.mix(forests[leaf], regression)
    return Recipe(leaf, points, blend, mass_to_cover(held_out, sample.classes))


def _held_out_shares(
    sample: Dataset,
    folds: np.ndarray,
    subsets: np.ndarray,
    trees: int,
    leaf: int,
    rng: np.random.Generator,
    workers: Workers,
) -> np.ndarray:
    """Each fold's class shares from a forest on its subset, or on all factors if it has none."""
    shares = np.zeros((len(sample), CLASSES))
    for fold in range(folds.max() + 1):
        subset = subsets[fold] if fold < len(subsets) else sample.varying
        only_this, seeds = np.where(folds == fold, 0, -1), tree_seeds(rng, 1, trees)
        forest = CrossValidation(sample.levels, sample.classes, only_this, seeds, workers, leaf)
        shares += forest.shares(subset[None])[0]
    return shares


def _weigh(
    classes: np.ndarray, forest: np.ndarray, regression: np.ndarray, sharpness: float
) -> tuple[float, float]:
    """The log posterior of a sharpness at its best weight, and the weight's posterior mean.

    The priors, on which a small study leans, favour an even blend of an unsharpened forest.
    """
    true = np.arange(len(classes)), classes
    sharpened = Blend(1.0, sharpness).mix(forest, regression)
    chances = np.outer(WEIGHTS, sharpened[true]) + np.outer(1 - WEIGHTS, regression[true])
    prior = 2 * np.log(WEIGHTS * (1 - WEIGHTS)) - 2 * np.log(sharpness) ** 2
    support = np.log(chances + 1e-300).sum(axis=1) + prior
    return support.max(), float(np.average(WEIGHTS, weights=np.exp(support - support.max())))
