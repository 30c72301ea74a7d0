"""A trained risk model: scoring, explaining, and the plain arrays in which it is stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from core.errors import MineRiskError
from core.risk.forest import CLASSES, LEVELS
from core.risk.forest.trees import Forest
from core.risk.learning.linear import Discriminant, Ordinal
from core.risk.learning.results import Prediction
from core.risk.learning.sample import checked_answers, to_levels
from core.risk.learning.settings import BadInput

FORMAT = 1
RANGE_MASS = 0.8

_RANGES = np.array([(low, low + more) for more in range(CLASSES) for low in range(CLASSES - more)])
_IN_RANGE = (_RANGES[:, :1] <= np.arange(CLASSES)) & (np.arange(CLASSES) <= _RANGES[:, 1:])


def prediction_from(probabilities: np.ndarray) -> Prediction:
    """The likeliest class, and the narrowest range around it that holds `RANGE_MASS`."""
    likeliest = probabilities.argmax(axis=1)
    mass = probabilities @ _IN_RANGE.T
    will_do = (mass >= RANGE_MASS) & _IN_RANGE.T[likeliest]
    low, high = _RANGES[np.where(will_do, _IN_RANGE.sum(axis=1) - mass, np.inf).argmin(axis=1)].T
    score = probabilities @ np.arange(1, CLASSES + 1)
    return Prediction(probabilities, likeliest + 1, low + 1, high + 1, score)


@dataclass(frozen=True)
class RiskModel:
    """A weighted mean of a forest and two linear models. The paper's is the forest alone."""

    typical: np.ndarray
    """Each factor's median answer, which stands in for a missing one."""
    selected: np.ndarray
    forest: Forest
    ordinal: Ordinal
    discriminant: Discriminant
    weights: np.ndarray

    def predict(self, answers: np.ndarray) -> Prediction:
        """Score answers of shape (respondents, factors): 1 to 5, or NaN where missing."""
        return prediction_from(self._probabilities(self._levels(answers)))

    def explain(self, answers: np.ndarray) -> np.ndarray:
        """How much higher each score is than had that one answer been the typical one."""
        levels, typical = self._levels(answers), self.typical - 1
        pushes, score = np.zeros(levels.shape), self._score(levels)
        rows, factors = np.nonzero(levels != typical)
        for start in range(0, len(rows), 10_000):
            row, factor = rows[start : start + 10_000], factors[start : start + 10_000]
            changed = levels[row]
            changed[np.arange(len(row)), factor] = typical[factor]
            pushes[row, factor] = score[row] - self._score(changed)
        return pushes.round(9)  # an answer that the model ignores pushes by exactly nothing

    def to_arrays(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """The model as arrays of numbers, and metadata fit for JSON."""
        arrays = {
            "typical": _narrow(self.typical),
            "selected": self.selected,
            "tree_sizes": _narrow(self.forest.sizes),
            "splits": self.forest.splits.astype(np.min_scalar_type(-self.forest.splits.max() - 2)),
            "leaf_counts": _narrow(self.forest.counts),
            "ordinal_slopes": self.ordinal.slopes,
            "ordinal_cuts": self.ordinal.cuts,
            "discriminant_slopes": self.discriminant.slopes,
            "discriminant_offsets": self.discriminant.offsets,
            "weights": self.weights,
        }
        return arrays, {"format": FORMAT, "factors": len(self.typical)}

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
            Ordinal(take("ordinal_slopes", "f", factors), take("ordinal_cuts", "f", CLASSES - 1)),
            Discriminant(
                take("discriminant_slopes", "f", factors, CLASSES),
                take("discriminant_offsets", "f", CLASSES),
            ),
            take("weights", "f", 3),
        )
        _require(np.isin(model.typical, range(1, LEVELS + 1)).all())
        _require(model.forest.is_sound(factors))
        _require((np.diff(model.ordinal.cuts) >= 0).all())
        _require(model.weights.min() >= 0 and np.isclose(model.weights.sum(), 1))
        return model

    def _levels(self, answers: np.ndarray) -> np.ndarray:
        answers = checked_answers(answers)
        if answers.shape[1] != len(self.typical):
            raise BadInput(f"The model has {len(self.typical)} factors, not {answers.shape[1]}.")
        return to_levels(answers, self.typical)

    def _probabilities(self, levels: np.ndarray) -> np.ndarray:
        parts = (self.forest, self.ordinal, self.discriminant)
        return np.tensordot(self.weights, [part.predict(levels) for part in parts], axes=1)

    def _score(self, levels: np.ndarray) -> np.ndarray:
        return self._probabilities(levels) @ np.arange(1, CLASSES + 1)


def _narrow(counts: np.ndarray) -> np.ndarray:
    return counts.astype(np.min_scalar_type(counts.max()))


def _require(sound: Any) -> None:
    if not sound:
        raise MineRiskError("The risk model is damaged. Retrain, or restore an earlier model.")
