"""A retrain: fit the model, then check the whole method on people it hasn't seen."""

import numpy as np

from core.progress import SILENT, Progress
from core.risk.forest import CLASSES
from core.risk.forest.growing import Workers
from core.risk.learning.dataset import Dataset
from core.risk.learning.methods import fit, random_streams
from core.risk.learning.metrics import evaluate
from core.risk.learning.model import RiskModel, Training
from core.risk.learning.outputs import FactorEffect
from core.risk.learning.ranges import prediction_from
from core.risk.learning.settings import ENSEMBLE, Settings

OUTER_FOLDS = 5


def train_model(
    answers: np.ndarray,
    classes: np.ndarray,
    groups: np.ndarray | None = None,
    *,
    settings: Settings = ENSEMBLE,
    seed: int = 0,
    check: bool = True,
    threads: int | None = None,
    progress: Progress = SILENT,
) -> Training:
    """Train on answers (rows, factors) and classes (rows,), both 1 to 5; NaN is a missing answer.

    Rows with equal `groups` are one person's, and are never parted by a fold. The seed alone
    fixes the model: neither the check nor the number of threads changes it.
    """
    data = Dataset.of(answers, classes, groups)
    data.require_enough()
    model_rng, effects_rng, folds_rng, *fold_rngs = random_streams(seed, 3 + OUTER_FOLDS)
    parts, fold_of_row = [data], None
    if check:
        fold_of_row = data.folds(OUTER_FOLDS, folds_rng)
        parts += [data[fold_of_row != fold] for fold in range(OUTER_FOLDS)]
    rngs = [model_rng, *fold_rngs]
    message = "Searching, and checking on unseen people" if check else "Searching for factors"
    steps = progress.part(0, 0.98, message).concurrent([len(part) for part in parts])
    steps[0].report(0)
    with Workers(threads, progress) as workers:
        fits = workers.map(
            lambda n: fit(parts[n], settings, rngs[n], workers, steps[n], live=n == 0),
            range(len(parts)),
            nested=True,
        )
    verdict = held_out = None
    if fold_of_row is not None:
        probabilities = np.empty((len(data), CLASSES))
        for fold, each in enumerate(fits[1:]):
            unseen = fold_of_row == fold
            probabilities[unseen] = each.model.predict(data.answers[unseen]).probabilities
        masses = np.array([each.model.range_mass for each in fits[1:]])
        held_out = prediction_from(probabilities, masses[fold_of_row])
        verdict = evaluate(data, held_out)

    progress.report(0.98, "Weighing the factors")
    final, subsets = fits[0], np.concatenate([each.subsets for each in fits])
    factors = factor_effects(final.model, data, subsets, effects_rng)
    progress.report(1, "Weighing the factors")
    fold_models = [each.model for each in fits[1:]]
    return Training(final.model, final.curves, factors, verdict, held_out, fold_of_row, fold_models)


EXPLAINED_ROWS = 200
"""Enough respondents for a steady mean contribution."""


def factor_effects(
    model: RiskModel, data: Dataset, subsets: np.ndarray, rng: np.random.Generator
) -> list[FactorEffect]:
    """Each factor's mean absolute contribution to people's scores, and its direction."""
    answers = data.at_most(EXPLAINED_ROWS, rng).answers
    contributions = model.explain(answers)
    importance = np.abs(contributions).mean(axis=0)
    rising = (contributions * np.sign(np.nan_to_num(answers - model.medians))).mean(axis=0)
    # Advice follows from a direction, so it needs both three quarters of the contributions
    # and the plain correlation with the class to point the same way.
    agreed = (np.abs(rising) > importance / 2) & (np.sign(rising) == _association(data))
    direction = np.sign(rising) * agreed
    return [
        FactorEffect(float(size), int(way), float(steadiness), bool(selected))
        for size, way, steadiness, selected in zip(
            importance, direction, subsets.mean(axis=0), model.selected, strict=True
        )
    ]


def _association(data: Dataset) -> np.ndarray:
    """The sign of each factor's correlation with the class; 0 within two standard errors of 0."""
    levels = data.levels - data.levels.mean(axis=0)
    classes = data.classes - data.classes.mean()
    covariance = classes @ levels / len(data)
    error = levels.std(axis=0) * classes.std() / np.sqrt(data.headcount)
    return np.sign(covariance) * (np.abs(covariance) > 2 * error)
