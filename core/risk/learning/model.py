"""A trained risk model: scoring, explaining, and the plain arrays in which it is stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from core.errors import MineRiskError
from core.risk.forest import CLASSES, LEVELS
from core.risk.forest.trees import Forest
from core.risk.learning.dataset import checked_answers, to_levels
from core.risk.learning.ordinal import OrdinalRegression
from core.risk.learning.outputs import Check, Curves, FactorEffect, RiskPrediction
from core.risk.learning.ranges import MASSES, prediction_from
from core.risk.learning.settings import BadInput

FORMAT = 1
_TRIALS = 10_000
"""How many changed answers `explain` scores at once."""


class Blend(NamedTuple):
    """How a forest's class shares and a regression's probabilities become one answer."""

    forest_weight: float
    inverse_temperature: float
    """The power to which the shares are raised: where the signal is clear, votes understate it."""

    def mix(self, forest: np.ndarray, regression: np.ndarray) -> np.ndarray:
        forest = forest**self.inverse_temperature
        forest /= forest.sum(axis=1, keepdims=True)
        return self.forest_weight * forest + (1 - self.forest_weight) * regression


@dataclass(frozen=True)
class RiskModel:
    """A weighted mean of a forest's and a regression's class probabilities."""

    medians: np.ndarray
    """Each factor's median answer, which stands in for a missing one."""
    selected: np.ndarray
    """(factors,) of bool: those that half or more of the swarms kept."""
    forest: Forest
    regression: OrdinalRegression
    blend: Blend
    range_mass: float
    """How much of the probability a likely range must hold."""

    def predict(self, answers: np.ndarray) -> RiskPrediction:
        """Score answers of shape (respondents, factors): 1 to 5, or NaN where missing."""
        return prediction_from(self._probabilities(self._levels(answers)), self.range_mass)

    def explain(self, answers: np.ndarray) -> np.ndarray:
        """Contributions, (respondents, factors), in classes: the score less that at the median."""
        levels, medians = self._levels(answers), self.medians - 1
        contributions, score = np.zeros(levels.shape), self._score(levels)
        rows, factors = np.nonzero(levels != medians)
        for start in range(0, len(rows), _TRIALS):
            row, factor = rows[start : start + _TRIALS], factors[start : start + _TRIALS]
            changed = levels[row]
            changed[np.arange(len(row)), factor] = medians[factor]
            contributions[row, factor] = score[row] - self._score(changed)
        return contributions.round(
            9
        )  # an answer that the model ignores contributes exactly nothing

    def to_arrays(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """The model as arrays of numbers, and metadata fit for JSON."""
        arrays = {
            "typical": _narrow(self.medians),
            "selected": self.selected,
            "tree_sizes": _narrow(self.forest.sizes),
            "splits": self.forest.splits.astype(np.min_scalar_type(-self.forest.splits.max() - 2)),
            "leaf_counts": _narrow(self.forest.counts),
            "points": self.regression.coefficients,
            "offsets": self.regression.intercepts,
            "blend": np.array(self.blend),
            "range_mass": np.array([self.range_mass]),
        }
        return arrays, {"format": FORMAT, "factors": len(self.medians)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], metadata: Mapping[str, Any]) -> Self:
        """Restore what `to_arrays` gave, refusing anything that isn't a whole, sound model."""
        if metadata.get("format") != FORMAT:
            raise MineRiskError(
                "This risk model was made by another release of MineRisk. Retrain to replace it."
            )
        factors: Any = metadata.get("factors")

        def take(name: str, kinds: str, *shape: int) -> np.ndarray:
            array = np.asarray(arrays.get(name))
            _require(array.dtype.kind in kinds and (not shape or array.shape == shape))
            _require((np.abs(array) < 1e9).all())
            return array

        model = cls(
            take("typical", "iu", factors),
            take("selected", "b", factors),
            Forest(take("tree_sizes", "iu"), take("splits", "i"), take("leaf_counts", "iu")),
            OrdinalRegression(
                take("points", "f", factors, LEVELS, CLASSES), take("offsets", "f", CLASSES)
            ),
            Blend(*take("blend", "f", 2).tolist()),
            take("range_mass", "f", 1).item(),
        )
        _require(np.isin(model.medians, range(1, LEVELS + 1)).all())
        _require(model.forest.is_sound(factors))
        _require(0 <= model.blend.forest_weight <= 1 and 1 <= model.blend.inverse_temperature <= 10)
        _require(0 < model.range_mass <= max(MASSES))
        return model

    def _levels(self, answers: np.ndarray) -> np.ndarray:
        answers = checked_answers(answers)
        if answers.shape[1] != len(self.medians):
            raise BadInput(f"The model has {len(self.medians)} factors, not {answers.shape[1]}.")
        return to_levels(answers, self.medians)

    def _probabilities(self, levels: np.ndarray) -> np.ndarray:
        return self.blend.mix(self.forest.predict(levels), self.regression.predict(levels))

    def _score(self, levels: np.ndarray) -> np.ndarray:
        return self._probabilities(levels) @ np.arange(CLASSES)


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


def _narrow(counts: np.ndarray) -> np.ndarray:
    return counts.astype(np.min_scalar_type(counts.max()))


def _require(sound: Any) -> None:
    if not sound:
        raise MineRiskError("The risk model is damaged. Retrain, or restore an earlier model.")
