"""The honest check: what predictions for unseen people say about a model."""

from statistics import NormalDist

import numpy as np

from core.risk.learning import metrics
from core.risk.learning.dataset import Dataset
from core.risk.learning.ranges import coverage
from core.risk.learning.results import Check, RiskPrediction

SIGNIFICANCE = 0.05


def evaluate(sample: Dataset, held_out: RiskPrediction) -> Check:
    """Score held-out predictions beside guessing.

    Guessing is told the whole study's class frequencies, which makes it the best guess that
    ignores the answers: no model can beat it through some accident of the folds.
    """
    guesses = np.tile(sample.class_counts / len(sample), (len(sample), 1))
    losses = metrics.log_losses(sample.classes, held_out.probabilities)
    guess_losses = metrics.log_losses(sample.classes, guesses)
    p_value = paired_p_value(guess_losses - losses, sample.people)

    matrix = metrics.confusion(sample.classes, held_out.predicted - 1)
    guess_matrix = metrics.confusion(sample.classes, guesses.argmax(axis=1))
    low, high = wilson_interval(metrics.accuracy(matrix), sample.headcount)
    return Check(
        respondents=len(sample),
        accuracy=metrics.accuracy(matrix),
        accuracy_low=low,
        accuracy_high=high,
        within_one=metrics.accuracy(matrix, within=1),
        kappa=metrics.weighted_kappa(matrix),
        log_loss=float(losses.mean()),
        baseline_accuracy=metrics.accuracy(guess_matrix),
        baseline_within_one=metrics.accuracy(guess_matrix, within=1),
        baseline_log_loss=float(guess_losses.mean()),
        p_value=p_value,
        beats_guessing=p_value < SIGNIFICANCE,
        range_coverage=coverage(held_out, sample.classes),
        range_width=float(np.mean(held_out.high - held_out.low + 1)),
        confusion=matrix.tolist(),
    )


def paired_p_value(gains: np.ndarray, people: np.ndarray) -> float:
    """A one-sided t-test that the mean gain is above 0. A person's rounds count as one."""
    from scipy.special import stdtr  # slow to import, and not needed without the check

    _, person = np.unique(people, return_inverse=True)
    each = np.bincount(person, gains)
    error = each.std(ddof=1) / np.sqrt(len(each))
    return float(stdtr(len(each) - 1, -each.mean() / max(error, 1e-12)))


def wilson_interval(share: float, people: int) -> tuple[float, float]:
    """The 95% interval of a share seen among so many people."""
    z2 = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2) ** 2
    centre = (share * people + z2 / 2) / (people + z2)
    reach = (z2 * (share * (1 - share) * people + z2 / 4)) ** 0.5 / (people + z2)
    return max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach))
