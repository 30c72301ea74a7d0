"""Scores of predictions. Classes count from 0; a confusion matrix is [reported, predicted]."""

import numpy as np

from core.risk.forest import CLASSES

_DISTANCE = np.abs(np.subtract.outer(np.arange(CLASSES), np.arange(CLASSES)))


def confusion(classes: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    cells = np.bincount(classes * CLASSES + predicted, minlength=CLASSES * CLASSES)
    return cells.reshape(CLASSES, CLASSES)


def micro_f1(classes: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Equation 14, along the last axis of `predicted`.

    A miss is one class's false positive and another's false negative, so this equals accuracy.
    """
    hits = (predicted == classes).sum(axis=-1)
    misses = len(classes) - hits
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


def log_losses(classes: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Each row's surprise at its true class, in nats."""
    return -np.log(np.maximum(probabilities[np.arange(len(classes)), classes], 1e-15))
