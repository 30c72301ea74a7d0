"""Predicting for one incident."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from core.injury.model.predictor import Declined, Prediction, Suggestion
from core.injury.register.fields import FIELDS

if TYPE_CHECKING:
    from core.injury.model.predictor import InjuryModel

SUGGESTED = ("body_part", "nature", "accident_type")
"""The fields that the model reads out of a narrative."""

_WORTH_OFFERING = 0.3


@dataclass(frozen=True)
class Assessment:
    prediction: Prediction | None
    alone: Prediction | None = None
    """From the narrative alone, if fields were given too: the other side of a "what if?"."""
    reason: str = ""
    """Why there is no prediction."""


def assess(model: InjuryModel, narrative: str, fields: Mapping[str, Any]) -> Assessment:
    result = model.predict(narrative, dict(fields))
    if isinstance(result, Declined):
        return Assessment(None, reason=result.reason)
    alone = model.predict(narrative) if fields else None
    return Assessment(result, alone if isinstance(alone, Prediction) else None)


def offered(prediction: Prediction, field: str) -> Suggestion | None:
    """The value to suggest for a field, unless the narrative leaves it wide open."""
    best = next(iter(prediction.suggestions.get(field, ())), None)
    return best if best and best.probability >= _WORTH_OFFERING else None


def unlearned(model: InjuryModel, fields: Mapping[str, Any]) -> list[str]:
    """The labels of the fields whose value the model has never met."""
    return [
        FIELDS[name].label
        for name, value in fields.items()
        if FIELDS[name].kind == "code" and value not in model.choices(name)
    ]


def as_row(model: InjuryModel, assessment: Assessment) -> dict[str, Any]:
    """The result under the column names of a scored file."""
    prediction = assessment.prediction
    chances = prediction.probabilities if prediction else {}
    suggestions = prediction.suggestions if prediction else {}
    days = prediction.days if prediction else None
    return {
        "outcome_code": prediction and prediction.outcome,
        **{f"p_{code}": chances.get(code) for code in model.outcomes},
        "p_lost_time": prediction and prediction.lost_time,
        "p_severe": prediction and prediction.severe,
        **{f"days_{end}": days and getattr(days, end) for end in ("median", "low", "high")},
        **{
            f"{name}_code": next((best.code for best in suggestions.get(name, ())), None)
            for name in SUGGESTED
        },
        "reason": assessment.reason or None,
    }
