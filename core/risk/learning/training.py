"""A retrain: fit the model, then check the whole method on people it hasn't seen."""

from dataclasses import dataclass

import numpy as np

from core.progress import SILENT, Progress
from core.risk.forest import CLASSES
from core.risk.forest.growing import Workers
from core.risk.learning.dataset import Dataset
from core.risk.learning.methods import fit, random_streams
from core.risk.learning.metrics import evaluate
from core.risk.learning.model import RiskModel
from core.risk.learning.outputs import Check, Curves, FactorEffect, RiskPrediction
from core.risk.learning.ranges import prediction_from
from core.risk.learning.settings import ENSEMBLE, Settings

OUTER_FOLDS = 5


@dataclass(frozen=True)
class Training:
    """A model and what is known of it. Without the check, the last four are None or empty."""

    model: RiskModel
    curves: Curves
    factors: list[FactorEffect]
    check: Check | None
    held_out: RiskPrediction | None
    """Each training row's prediction by `fold_models[fold_of_row[row]]`."""
    fold_of_row: np.ndarray | None
    fold_models: list[RiskModel]
    """For each fold, the model that never saw its people."""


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
    # An outer fold has four fifths of the rows, and takes four fifths of the final model's time.
    marks = np.linspace(1 / OUTER_FOLDS if check else 1, 1, OUTER_FOLDS + 1) * 0.98
    verdict = held_out = fold_of_row = None
    with Workers(threads, progress) as workers:
        searching = progress.part(0, marks[0], "Searching for the factors that matter")
        searching.report(0)
        fits = [fit(data, settings, model_rng, workers, searching)]
        if check:
            fold_of_row = data.folds(OUTER_FOLDS, folds_rng)
            probabilities = np.empty((len(data), CLASSES))
            for fold, rng in enumerate(fold_rngs):
                message = f"Checking on unseen respondents, part {fold + 1} of {OUTER_FOLDS}"
                checking = progress.part(marks[fold], marks[fold + 1], message)
                unseen = fold_of_row == fold
                fits.append(fit(data[~unseen], settings, rng, workers, checking, live=False))
                probabilities[unseen] = fits[-1].model.predict(data.answers[unseen]).probabilities
            masses = np.array([each.model.range_mass for each in fits[1:]])
            held_out = prediction_from(probabilities, masses[fold_of_row])
            verdict = evaluate(data, held_out)

    progress.report(marks[-1], "Weighing the factors")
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
