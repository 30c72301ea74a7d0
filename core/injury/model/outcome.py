"""Outcome probabilities: a logistic regression blended with a forest, then calibrated.

Grave cases are too rare among the training rows to be learned here, so the alert overrules them.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np

from core.injury.model.cases import FieldValues
from core.injury.model.forest import ExtraTrees
from core.injury.model.matrix import FeatureMatrix
from core.injury.model.network import softmax
from core.injury.register.fields import AMPUTATION, FIELDS, Severity, severity
from core.injury.text.alerts import AlertScores
from core.stats import log_losses

_ENOUGH_TO_CALIBRATE = 10_000
# A convention and not a measurement: few reports tell how a danger to life ended.
_SHARE_OF_DEATHS = {"death": 1.0, "life_in_danger": 0.7, "loss": 0.0}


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

    def probabilities(self, inputs: FeatureMatrix) -> np.ndarray:
        """(rows, outcomes), before `with_grave`."""
        linear = softmax(inputs @ self.weights)
        return self.calibration.apply(linear, self.forest.probabilities(inputs))


def calibrate(linear: np.ndarray, forest: np.ndarray, classes: np.ndarray) -> Calibration:
    """The blend with the least log loss on held-out rows, kept near the usual one on few."""
    rows = slice(None, None, 1 + len(classes) // _ENOUGH_TO_CALIBRATE)
    linear, forest, classes = linear[rows], forest[rows], classes[rows]

    def cost(calibration: Calibration) -> float:
        penalty = (calibration.forest_share - 0.3) ** 2 + (calibration.inverse_temperature - 1) ** 2
        return float(log_losses(calibration.apply(linear, forest), classes).sum()) + 20 * penalty

    tenths = product(range(8), range(6, 16))
    return min((Calibration(share / 10, scale / 10) for share, scale in tenths), key=cost)


def with_entered(scores: AlertScores, fields: FieldValues) -> AlertScores:
    """The readings, given the nature of injury that the officer has entered."""
    nature = fields.column("nature")
    return scores.given(np.isin(nature, list(FIELDS["nature"].labels)), nature == AMPUTATION)


def grave_weights(scores: AlertScores) -> np.ndarray:
    """(rows,): how much of a prediction rests on the alert; the rest allows for a misreading."""
    # MSHA codes many a lost fingertip as a lighter case.
    most = np.where(scores.kinds == "death", 0.95, 0.8)
    return np.where(scores.grave > 0, np.minimum(0.6 + 0.06 * scores.grave.astype(float), most), 0)


def with_grave(
    probabilities: np.ndarray, scores: AlertScores, outcomes: tuple[str, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Move each grave row's probability to death or to a permanent injury.

    Also returns which rows have an outcome that is grave enough. The others stay as they were.
    """
    levels = [severity(code) for code in outcomes]

    def outcome_of(*wanted: Severity) -> np.ndarray:
        place = next((levels.index(level) for level in wanted if level in levels), -1)
        return (np.arange(len(outcomes)) == place).astype(float)

    loss = outcome_of(Severity.PERMANENT)
    death = outcome_of(Severity.DEATH, Severity.PERMANENT)
    deaths = np.array([_SHARE_OF_DEATHS[kind] for kind in scores.kinds.tolist()])[:, None]
    targets = deaths * death + (1 - deaths) * loss
    totals = targets.sum(axis=1, keepdims=True)
    weights = grave_weights(scores)[:, None] * (totals > 0)
    moved = (1 - weights) * probabilities + weights * targets / np.maximum(totals, 1e-9)
    return moved, (scores.grave <= 0) | (totals[:, 0] > 0)
