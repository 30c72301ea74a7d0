"""Which factors matter to a model, in which direction, and how steadily the swarms keep them."""

import numpy as np

from core.risk.learning.dataset import Dataset
from core.risk.learning.model import RiskModel
from core.risk.learning.results import FactorEffect

EXPLAINED_ROWS = 200
"""Enough respondents for a steady mean push."""


def factor_effects(
    model: RiskModel, sample: Dataset, subsets: np.ndarray, rng: np.random.Generator
) -> list[FactorEffect]:
    """Sum up the pushes that each factor gives to people's scores."""
    answers = sample.at_most(EXPLAINED_ROWS, rng).answers
    pushes = model.explain(answers)
    importance = np.abs(pushes).mean(axis=0)
    rising = (pushes * np.sign(np.nan_to_num(answers - model.typical))).mean(axis=0)
    # Advice follows from a direction, so it takes two witnesses: three quarters of the model's
    # pushing must go that way, and the answers themselves must go with the classes that way.
    agreed = (np.abs(rising) > importance / 2) & (np.sign(rising) == _association(sample))
    direction = np.sign(rising) * agreed
    return [
        FactorEffect(float(size), int(way), float(steadiness), bool(selected))
        for size, way, steadiness, selected in zip(
            importance, direction, subsets.mean(axis=0), model.selected, strict=True
        )
    ]


def _association(sample: Dataset) -> np.ndarray:
    """The sign of each factor's correlation with the class; 0 within two standard errors of 0."""
    levels = sample.levels - sample.levels.mean(axis=0)
    classes = sample.classes - sample.classes.mean()
    covariance = classes @ levels / len(sample)
    error = levels.std(axis=0) * classes.std() / np.sqrt(sample.headcount)
    return np.sign(covariance) * (np.abs(covariance) > 2 * error)
