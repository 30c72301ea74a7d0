"""Outcome probabilities: a logistic regression blended with a forest, then calibrated."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np

from core.injury.model.forest import ExtraTrees
from core.injury.model.matrix import FeatureMatrix
from core.injury.model.network import softmax
from core.injury.register.fields import OUTCOMES, Severity, severity
from core.injury.text.statements import Statement
from core.stats import log_losses

STATEMENT_WEIGHT = 0.95
"""How much of a prediction rests on a plain statement; the rest allows for a misreading."""

_ENOUGH_TO_CALIBRATE = 10_000
# What each statement is expected to mean before any data is seen, counted as this many cases.
_PRIOR_CASES = 30
_EXPECTED = {
    Statement.DIGIT_LOST: {"02": 1.0},
    Statement.LIFE_AT_RISK: {"01": 0.5, "02": 0.1, "03": 0.4},
    Statement.DISABLED: {"02": 1.0},
    Statement.NATURAL_DEATH: {"01": 0.6, "08": 0.4},
    Statement.DEATH: {"01": 1.0},
}


@dataclass(frozen=True)
class Calibration:
    forest_share: float
    inverse_temperature: float
    """Multiplies the log probabilities: above 1 it makes the blend surer."""

    def apply(self, linear: np.ndarray, forest: np.ndarray) -> np.ndarray:
        blend = (1 - self.forest_share) * linear + self.forest_share * forest
        return softmax(self.inverse_temperature * np.log(np.maximum(blend, 1e-9, dtype=np.float64)))


@dataclass(frozen=True)
class OutcomeModel:
    weights: np.ndarray
    """(inputs, outcomes)"""
    forest: ExtraTrees
    calibration: Calibration
    stated: np.ndarray
    """(statements, outcomes): how the cases that make each statement end."""

    def probabilities(self, inputs: FeatureMatrix, statements: np.ndarray) -> np.ndarray:
        predictions = softmax(inputs @ self.weights), self.forest.probabilities(inputs)
        return heed(self.calibration.apply(*predictions), self.stated[statements])


def heed(probabilities: np.ndarray, stated: np.ndarray) -> np.ndarray:
    """Let a statement take over the rows that make one; `stated` is zero for the others."""
    weight = STATEMENT_WEIGHT * stated.sum(axis=-1, keepdims=True)
    return (1 - weight) * probabilities + STATEMENT_WEIGHT * stated


def calibrate(linear: np.ndarray, forest: np.ndarray, classes: np.ndarray) -> Calibration:
    """The blend with the least log loss on held-out rows, kept near the usual one on few."""
    rows = slice(None, None, 1 + len(classes) // _ENOUGH_TO_CALIBRATE)
    linear, forest, classes = linear[rows], forest[rows], classes[rows]

    def cost(calibration: Calibration) -> float:
        penalty = (calibration.forest_share - 0.3) ** 2 + (calibration.inverse_temperature - 1) ** 2
        return float(log_losses(calibration.apply(linear, forest), classes).sum()) + 20 * penalty

    tenths = product(range(8), range(6, 16))
    return min((Calibration(share / 10, scale / 10) for share, scale in tenths), key=cost)


def stated_outcomes(
    statements: np.ndarray, classes: np.ndarray, outcomes: tuple[str, ...]
) -> np.ndarray:
    """(statements, outcomes). A row is zero where no outcome is grave enough to stand for it."""
    stated = np.zeros((len(Statement), len(outcomes)))
    for statement, expected in _EXPECTED.items():
        places = [_nearest(code, outcomes) for code in expected]
        if None not in places:
            counts = np.bincount(classes[statements == statement], minlength=len(outcomes))
            prior = np.bincount(np.array(places), list(expected.values()), len(outcomes))
            stated[statement] = (counts + _PRIOR_CASES * prior) / (counts.sum() + _PRIOR_CASES)
    return stated


def _nearest(code: str, outcomes: tuple[str, ...]) -> int | None:
    """The place of the outcome that stands for one of MSHA's; it must at least be lost time."""
    if outcomes[0] in OUTCOMES:
        return outcomes.index(code)
    wanted = Severity.DEATH if code == "08" else severity(code) or 0
    levels = {place: severity(name) or 0 for place, name in enumerate(outcomes)}
    # Nothing short of a death may be counted as one.
    highest = Severity.DEATH if wanted == Severity.DEATH else Severity.PERMANENT
    fitting = [place for place, level in levels.items() if Severity.TIME_LOST <= level <= highest]
    return min(fitting, key=lambda place: abs(levels[place] - wanted), default=None)
