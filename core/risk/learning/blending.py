"""Learning how a forest is best grown and blended with the ordinal regression."""

from dataclasses import dataclass
from itertools import product

import numpy as np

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
INVERSE_TEMPERATURES = (1.0, 1.5, 2.0, 3.0, 4.0)
WEIGHTS = np.linspace(0.02, 0.98, 25)


@dataclass(frozen=True)
class Tuning:
    """What cross-validation settles: all of a model but its forest, and that forest's leaf size."""

    leaf_size: int
    regression: OrdinalRegression
    blend: Blend
    range_mass: float


def forest_alone(data: Dataset, held_out: np.ndarray) -> Tuning:
    """The paper's fully grown forest, given its cross-validated class shares.

    A hundredth of the probability is spread evenly over the reported classes. That changes no
    prediction, but keeps a class that got no vote from being called impossible.
    """
    zeros = np.zeros((len(data.medians), LEVELS, CLASSES))
    even = OrdinalRegression(zeros, np.where(data.class_counts, 0, -50.0))
    return Tuning(1, even, Blend(0.99, 1.0), mass_to_cover(held_out, data.classes))


def tune(
    data: Dataset,
    folds: np.ndarray,
    subsets: np.ndarray,
    trees: int,
    rng: np.random.Generator,
    workers: Workers,
) -> Tuning:
    """The leaf size, inverse temperature and weight that best predict each fold from the others.

    `subsets[k]` must have been chosen without fold k. Judged on the people that they were chosen
    for, the swarms' forests would seem to deserve all of the weight.
    """
    regression, held_out_regression = fit_regression(data, folds, workers.progress)
    step = -(-len(data) // ROWS_PER_LEAF_STEP)
    forests = {
        leaf_size: _held_out_shares(data, folds, subsets, trees, leaf_size, rng, workers)
        for leaf_size in (size * step for size in LEAVES)
    }
    options = []
    for leaf_size, inverse_temperature in product(forests, INVERSE_TEMPERATURES):
        workers.progress.check()
        support, weight = _best_weight(
            data.classes, forests[leaf_size], held_out_regression, inverse_temperature
        )
        options.append((support, leaf_size, Blend(weight, inverse_temperature)))
    _, leaf_size, blend = max(options, key=lambda option: option[0])
    held_out = blend.mix(forests[leaf_size], held_out_regression)
    return Tuning(leaf_size, regression, blend, mass_to_cover(held_out, data.classes))


def _held_out_shares(
    data: Dataset,
    folds: np.ndarray,
    subsets: np.ndarray,
    trees: int,
    leaf_size: int,
    rng: np.random.Generator,
    workers: Workers,
) -> np.ndarray:
    """Each fold's class shares from a forest on its subset, or on all factors if it has none."""
    shares = np.zeros((len(data), CLASSES))
    for fold in range(folds.max() + 1):
        subset = subsets[fold] if fold < len(subsets) else data.varying
        only_this, seeds = np.where(folds == fold, 0, -1), tree_seeds(rng, 1, trees)
        forest = CrossValidation(data.levels, data.classes, only_this, seeds, workers, leaf_size)
        shares += forest.shares(subset)
    return shares


def _best_weight(
    classes: np.ndarray, forest: np.ndarray, regression: np.ndarray, inverse_temperature: float
) -> tuple[float, float]:
    """The log posterior at the best weight, and the weight's posterior mean.

    The priors, on which a small study leans, favour an even blend of an unsharpened forest.
    """
    true = np.arange(len(classes)), classes
    sharpened = Blend(1.0, inverse_temperature).mix(forest, regression)
    chances = np.outer(WEIGHTS, sharpened[true]) + np.outer(1 - WEIGHTS, regression[true])
    prior = 2 * np.log(WEIGHTS * (1 - WEIGHTS)) - 2 * np.log(inverse_temperature) ** 2
    support = np.log(chances + 1e-300).sum(axis=1) + prior
    return support.max(), float(np.average(WEIGHTS, weights=np.exp(support - support.max())))
