"""From class probabilities to a prediction with a likely range of classes."""

import numpy as np

from core.risk.forest import CLASSES
from core.risk.learning.outputs import RiskPrediction

MASSES = (0.8, 0.85, 0.9, 0.95, 0.99)
WANTED_COVERAGE = 0.85
"""Above the 80% that is promised, as the folds that measure it also helped to choose the model."""

_RANGES = np.array([(low, low + more) for more in range(CLASSES) for low in range(CLASSES - more)])
_HOLDS = np.array([[low <= kind <= high for low, high in _RANGES] for kind in range(CLASSES)])


def prediction_from(probabilities: np.ndarray, mass: float | np.ndarray) -> RiskPrediction:
    """The likeliest class, and the narrowest range around it with so much of the probability."""
    likeliest, held = probabilities.argmax(axis=1), probabilities @ _HOLDS
    will_do = (held >= np.reshape(mass, (-1, 1))) & _HOLDS[likeliest]
    low, high = _RANGES[np.where(will_do, _HOLDS.sum(axis=0) - held, np.inf).argmin(axis=1)].T
    score = probabilities @ np.arange(1, CLASSES + 1)
    return RiskPrediction(probabilities, likeliest + 1, low + 1, high + 1, score)


def coverage(prediction: RiskPrediction, classes: np.ndarray) -> float:
    """The share of rows whose class, counted from 0, is in their range."""
    return float(np.mean((prediction.low <= classes + 1) & (classes + 1 <= prediction.high)))


def mass_to_cover(probabilities: np.ndarray, classes: np.ndarray) -> float:
    """How much probability a range needs, given cross-validated ones: more if they are too sure."""
    for mass in MASSES:
        if coverage(prediction_from(probabilities, mass), classes) >= WANTED_COVERAGE:
            break
    return mass
