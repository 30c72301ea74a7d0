"""Predicting for one incident, and the alerts of many."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from core.injury.register.fields import FIELDS
from core.injury.study_glossary import translator_of
from core.injury.text.alerts import GRAVE, Alert, load_alert_model
from core.injury.text.hindi.translator import Reading
from core.injury.text.screening import MOST_CHARACTERS
from core.injury.text.tokens import words_of
from core.progress import SILENT, Progress

if TYPE_CHECKING:
    from core.injury.model.predictor import InjuryModel, Prediction
    from core.study.study import Study

SUGGESTED = ("body_part", "nature", "accident_type")
"""The fields that the model reads out of a narrative."""

_WORTH_OFFERING = 0.4


@dataclass(frozen=True)
class Assessment:
    prediction: Prediction | None
    alone: Prediction | None = None
    """From the narrative alone, if fields were given too: the other side of a "what if?"."""
    reason: str = ""
    """Why there is no prediction."""
    reading: Reading | None = None
    """The narrative as the model read it."""

    @property
    def alert(self) -> Alert:
        return self.prediction.alert if self.prediction else Alert()

    @property
    def suggested(self) -> dict[str, str]:
        """The code to fill in for each field, unless the narrative leaves it wide open."""
        ranked = dict(self.prediction.suggestions) if self.prediction else {}
        if self.alert.level == GRAVE:
            # Learned from ordinary injuries, it would call a lost finger a cut.
            del ranked["nature"]
        return {
            name: s[0].code for name, s in ranked.items() if s[0].probability >= _WORTH_OFFERING
        }


def assess(model: InjuryModel, narrative: str, fields: Mapping[str, Any]) -> Assessment:
    from core.injury.model.predictor import Declined, Prediction  # Alerts need no SciPy.

    result = model.predict(narrative, dict(fields))
    if isinstance(result, Declined):
        return Assessment(None, reason=result.reason, reading=result.reading)
    alone = model.predict(narrative) if fields else None
    return Assessment(
        result, alone if isinstance(alone, Prediction) else None, reading=result.reading
    )


def alerts_of(
    study: Study | None, narratives: Sequence[str | None], progress: Progress = SILENT
) -> list[Alert]:
    """The readings of each narrative. They do not depend on which model the study uses."""
    read, alerts = translator_of(study).read, []
    for rows in progress.chunks(len(narratives)):
        readings = [read((text or "")[:MOST_CHARACTERS]) for text in narratives[rows]]
        found = load_alert_model().scores([words_of(each.english) for each in readings]).alerts()
        alerts += [
            alert if reading.readable or alert.level == GRAVE else Alert()
            for alert, reading in zip(found, readings, strict=True)
        ]
    return alerts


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
        "alert": assessment.alert.level or None,
        "hazard": assessment.alert.hazard or None,
        "outcome_code": prediction and prediction.outcome,
        **{f"p_{code}": chances.get(code) for code in model.outcomes},
        "p_unfit": prediction and prediction.unfit,
        "p_lost_time": prediction and prediction.lost_time,
        "p_severe": prediction and prediction.severe,
        **{f"days_{end}": days and getattr(days, end) for end in ("median", "low", "high")},
        **{
            f"{name}_code": next((best.code for best in suggestions.get(name, ())), None)
            for name in SUGGESTED
        },
        "read_as": (assessment.reading and assessment.reading.marked) or None,
        "reason": assessment.reason or None,
    }
