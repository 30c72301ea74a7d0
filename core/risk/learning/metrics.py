"""Scores of predictions, and the check that they beat guessing.

Classes count from 0; a confusion matrix is [reported, predicted].
"""

import numpy as np

from core.risk.forest import CLASSES
from core.risk.learning.dataset import Dataset
from core.risk.learning.outputs import Check, RiskPrediction
from core.risk.learning.ranges import coverage
from core.stats import ALPHA, log_losses, t_tail, wilson_interval

_DISTANCE = np.abs(np.subtract.outer(np.arange(CLASSES), np.arange(CLASSES)))


def confusion(classes: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    cells = np.bincount(classes * CLASSES + predicted, minlength=CLASSES * CLASSES)
    return cells.reshape(CLASSES, CLASSES)


def micro_f1(hits: np.ndarray, rows: int) -> np.ndarray:
    """Equation 14, for so many right predictions among so many rows.

    A miss is one class's false positive and another's false negative, so this equals accuracy.
    """
    misses = rows - hits
    return 2 * hits / (2 * hits + misses + misses)


def paper_scores(matrix: np.ndarray) -> np.ndarray:
    """Precision, recall and F1, each averaged over classes, and accuracy: equations 5 to 13."""
    hits, reported, predicted = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    divisors = np.stack([predicted, reported, (predicted + reported) / 2])
    by_class = (hits / np.maximum(divisors, 0.5))[:, predicted + reported > 0]
    return np.append(by_class.mean(axis=1), accuracy(matrix))


def accuracy(matrix: np.ndarray, within: int = 0) -> float:
    """The share of predictions that are at most `within` classes out."""
    return float(matrix[within >= _DISTANCE].sum() / matrix.sum())


def weighted_kappa(matrix: np.ndarray) -> float:
    """Cohen's kappa with quadratic weights."""
    by_chance = np.outer(matrix.sum(axis=1), matrix.sum(axis=0)) / matrix.sum()
    expected = (by_chance * _DISTANCE**2).sum()
    return float(1 - (matrix * _DISTANCE**2).sum() / expected) if expected else 0.0


def best_fixed_range(counts: np.ndarray, width: float) -> float:
    """The largest share of people, counted by class, that one run of `width` classes holds.

    A width of 1 is the best constant guess for accuracy, and 3 for being within one class.
    """
    best = [np.convolve(counts, np.ones(each)).max() for each in range(1, CLASSES + 1)]
    return float(np.interp(width, range(1, CLASSES + 1), best) / counts.sum())


def evaluate(data: Dataset, held_out: RiskPrediction) -> Check:
    """Score held-out predictions beside guessing.

    Guessing is told the whole study's class frequencies, which makes it the best guess that
    ignores the answers: no model can beat it through some accident of the folds.
    """
    guesses = np.tile(data.class_counts / len(data), (len(data), 1))
    losses = log_losses(held_out.probabilities, data.classes)
    guess_losses = log_losses(guesses, data.classes)
    p_value = paired_p_value(guess_losses - losses, data.people)

    matrix = confusion(data.classes, held_out.predicted - 1)
    low, high = wilson_interval(accuracy(matrix), data.headcount)
    return Check(
        respondents=len(data),
        accuracy=accuracy(matrix),
        accuracy_low=low,
        accuracy_high=high,
        within_one=accuracy(matrix, within=1),
        kappa=weighted_kappa(matrix),
        log_loss=float(losses.mean()),
        baseline_accuracy=best_fixed_range(data.class_counts, 1),
        baseline_within_one=best_fixed_range(data.class_counts, 3),
        baseline_log_loss=float(guess_losses.mean()),
        p_value=p_value,
        beats_guessing=p_value < ALPHA,
        range_coverage=coverage(held_out, data.classes),
        range_width=float(np.mean(held_out.high - held_out.low + 1)),
        confusion=matrix.tolist(),
    )


def paired_p_value(gains: np.ndarray, people: np.ndarray) -> float:
    """A one-sided t-test that the mean gain is above 0. A person's rounds count as one."""
    _, person = np.unique(people, return_inverse=True)
    each = np.bincount(person, gains)
    error = each.std(ddof=1) / np.sqrt(len(each))
    return float(t_tail(each.mean() / max(error, 1e-12), len(each) - 1))
