"""Predicting for one incident, and the alerts of many."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from core.injury.model.cases import FieldValues
from core.injury.model.field_classifier import SUGGESTED_FIELDS
from core.injury.model.outcome import with_entered
from core.injury.model.predictor import Declined, InjuryModel, Prediction
from core.injury.register.fields import FIELDS
from core.injury.study_glossary import translator_of
from core.injury.text.alerts import GRAVE, Alert
from core.injury.text.hindi.translator import Reading
from core.injury.text.screening import batches, screen
from core.progress import SILENT, Progress
from core.study.study import Study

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
    alert: Alert = field(default_factory=Alert)
    """It stands even without a prediction."""

    @property
    def suggested(self) -> dict[str, str]:
        """The code to fill in for each field, unless the narrative leaves it wide open."""
        ranked = dict(self.prediction.suggestions) if self.prediction else {}
        if ranked and self.alert.level == GRAVE:
            # Learned from ordinary injuries, it would call a lost finger a cut.
            del ranked["nature"]
        return {
            name: s[0].code for name, s in ranked.items() if s[0].probability >= _WORTH_OFFERING
        }


def assess(model: InjuryModel, narrative: str, fields: Mapping[str, Any]) -> Assessment:
    result = model.predict(narrative, fields)
    if isinstance(result, Declined):
        return Assessment(None, None, result.reason, result.reading, result.alert)
    alone = model.predict(narrative) if fields else None
    alone = alone if isinstance(alone, Prediction) else None
    return Assessment(result, alone, "", result.reading, result.alert)


def assess_danger(study: Study, narrative: str, fields: Mapping[str, Any]) -> Assessment:
    """The alert and no prediction, for a laptop, which need not load the outcome model."""
    readings, _, scores = screen(translator_of(study), [narrative])
    alert = with_entered(scores, FieldValues.of_one(fields)).alerts()[0]
    return Assessment(None, reading=readings[0], alert=alert)


def alerts_of(
    study: Study | None, narratives: Sequence[str | None], progress: Progress = SILENT
) -> list[Alert]:
    """The readings of each narrative. They do not depend on which model the study uses."""
    translator = translator_of(study)
    return [
        alert
        for rows in batches(len(narratives), progress)
        for alert in screen(translator, narratives[rows]).scores.alerts()
    ]


def unlearned(model: InjuryModel, fields: Mapping[str, Any]) -> list[str]:
    """The labels of the fields whose value the model has never met."""
    return [
        FIELDS[name].label
        for name, value in fields.items()
        if FIELDS[name].kind == "code"
        and FIELDS[name].code_for(str(value)) not in model.choices(name)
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
            for name in SUGGESTED_FIELDS
        },
        "read_as": (assessment.reading and assessment.reading.marked) or None,
        "reason": assessment.reason or None,
    }
