"""A regression that knows the classes are ordered, and learns from the data how far to trust that.

It is a multinomial logistic model written in terms of four *contrasts* between the classes: a
straight trend from class 1 to class 5, and three ever more wavy shapes. With trends alone it is
the adjacent-categories model of ordinal regression; with all four, order plays no part. Each kind
of coefficient has a Gaussian prior whose variance is fitted too, so there is nothing to tune.
"""

from dataclasses import dataclass

import numpy as np

from core.progress import Progress
from core.risk.forest import CLASSES
from core.risk.learning.dataset import Dataset
from core.stats import log_losses

_polynomials = np.linalg.qr(np.vander(np.arange(CLASSES), increasing=True))[0]
CONTRASTS = (_polynomials * np.sign(_polynomials[-1]))[:, 1:]
"""(5, 4): orthonormal polynomials of degree 1 to 4. They serve for the five answers as well."""
SHAPES = CONTRASTS.shape[1]

# The kinds of coefficient. A person's *style* is how often they give each answer, whatever the
# question: someone who favours the middle or the ends of one scale does so on the others.
OFFSET, TREND, WAVE, LIKE_STYLE, OTHER_STYLE = range(5)
FIRST_VARIANCES = np.array([10, 0.05, 0.01, 0.5, 0.2])
FIRST_VARIANCES_WEIGHT = 0.3
"""How many well-measured coefficients the first guess at each variance is worth."""


@dataclass(frozen=True)
class OrdinalRegression:
    """A fitted regression. The coefficients of a row's answers add up to its classes' log odds."""

    coefficients: np.ndarray
    """(factors, levels, classes)"""
    intercepts: np.ndarray

    def predict(self, levels: np.ndarray) -> np.ndarray:
        sums = np.tile(self.intercepts, (len(levels), 1))
        for by_level, level in zip(self.coefficients, levels.T, strict=True):
            sums += by_level.take(level, axis=0)
        return _softmax(sums)


def fit_regression(
    data: Dataset, folds: np.ndarray, progress: Progress
) -> tuple[OrdinalRegression, np.ndarray]:
    """The regression, and each row's probabilities from coefficients fitted to the other folds."""
    levels = data.levels[:, data.varying]
    style = CONTRASTS * CLASSES / max(1, levels.shape[1])
    terms = np.hstack([levels, style[levels].sum(axis=1)])
    means = terms.mean(axis=0)
    terms = np.hstack([np.ones((len(terms), 1)), terms - means])
    kinds = np.vstack(
        [
            np.full(SHAPES, OFFSET),
            np.tile([TREND] + [WAVE] * (SHAPES - 1), (levels.shape[1], 1)),
            np.where(np.eye(SHAPES), LIKE_STYLE, OTHER_STYLE),
        ]
    )

    coefficients, variances = np.zeros(kinds.shape), FIRST_VARIANCES
    for _ in range(12):
        progress.check()
        coefficients, posterior_variance = _newton_step(
            terms, data.classes, coefficients, variances[kinds]
        )
        variances = _evidence_step(coefficients, posterior_variance, variances, kinds)

    def settled(rows: np.ndarray | slice) -> np.ndarray:
        result, x, classes = coefficients, terms[rows], data.classes[rows]
        for _ in range(3):
            progress.check()
            result, _ = _newton_step(x, classes, result, variances[kinds])
        return result

    held_out = np.empty((len(data), CLASSES))
    for fold in range(folds.max() + 1):
        held_out[folds == fold] = _probabilities(terms[folds == fold], settled(folds != fold))

    by_class = settled(slice(None)) @ CONTRASTS.T
    slopes, style_points = by_class[1:-SHAPES], style @ by_class[-SHAPES:]
    table = np.zeros((len(data.varying), len(style), CLASSES))
    table[data.varying] = np.arange(len(style))[:, None] * slopes[:, None] + style_points
    return OrdinalRegression(table, by_class[0] - means @ by_class[1:]), held_out


def _newton_step(
    terms: np.ndarray, classes: np.ndarray, coefficients: np.ndarray, variances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients nearer the posterior's peak, and the posterior variance of each."""

    def loss(trial: np.ndarray) -> float:
        misfit = log_losses(_probabilities(terms, trial), classes).sum()
        return misfit + (trial**2 / variances).sum() / 2

    probabilities = _probabilities(terms, coefficients)
    expected = probabilities @ CONTRASTS
    gradient = terms.T @ (expected - CONTRASTS[classes]) + coefficients / variances
    hessian = np.empty(coefficients.shape * 2)
    for a, b in zip(*np.tril_indices(SHAPES), strict=True):
        product = probabilities @ (CONTRASTS[:, a] * CONTRASTS[:, b])
        covariance = product - expected[:, a] * expected[:, b]
        hessian[:, a, :, b] = hessian[:, b, :, a] = terms.T * covariance @ terms
    inverse = np.linalg.inv(hessian.reshape(gradient.size, -1) + np.diag(1 / variances.ravel()))
    step, before = (inverse @ gradient.ravel()).reshape(gradient.shape), loss(coefficients)
    while loss(coefficients - step) > before * (1 + 1e-9):
        step /= 2
    return coefficients - step, inverse.diagonal().reshape(gradient.shape)


def _evidence_step(
    coefficients: np.ndarray,
    posterior_variance: np.ndarray,
    variances: np.ndarray,
    kinds: np.ndarray,
) -> np.ndarray:
    """MacKay's update: a kind's sum of squares, over how many of them the data pins down."""
    squares = np.bincount(kinds.ravel(), coefficients.ravel() ** 2)
    measured = np.bincount(kinds.ravel(), (1 - posterior_variance / variances[kinds]).ravel())
    weight = FIRST_VARIANCES_WEIGHT
    variances = (squares + weight * FIRST_VARIANCES) / (measured + weight)
    variances[OFFSET] = FIRST_VARIANCES[OFFSET]
    return variances


def _probabilities(terms: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    return _softmax(terms @ coefficients @ CONTRASTS.T)


def _softmax(log_odds: np.ndarray) -> np.ndarray:
    odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
