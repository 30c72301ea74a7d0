"""The trained model, and its predictions for one narrative or many."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from core.injury.model.cases import FieldValues
from core.injury.model.days import DaysModel
from core.injury.model.evaluation import ModelCard
from core.injury.model.features import FeatureExtractor
from core.injury.model.outcome import OutcomeModel, grave_weights, with_entered, with_grave
from core.injury.register.fields import OUTCOMES, Severity, severity
from core.injury.text.alerts import FILLERS, GRAVE, Alert, load_alert_model
from core.injury.text.hindi.translator import STANDARD, Reading, Translator
from core.injury.text.screening import reason_to_decline, screen
from core.injury.text.tokens import SMALL_WORDS, as_typed, words_of

NO_INJURY = "00"

_SUGGESTIONS = 3
_DRIVERS = 8
_FAINTEST_DRIVER = 0.01
_FAINTEST_ALERT_DRIVER = 1.0
_NO_REASONS = SMALL_WORDS | FILLERS
_WORDS_TRIED = 40
_WORDS_READ_FOR_DRIVERS = 4_000


@dataclass(frozen=True)
class DaysAway:
    """If time is lost: the median, and the range that holds eight cases in ten."""

    median: int
    low: int
    high: int


@dataclass(frozen=True)
class Suggestion:
    code: str
    probability: float


@dataclass(frozen=True)
class Driver:
    """A word, and how much graver (above zero) or lighter the outlook is for its being there."""

    word: str
    weight: float


@dataclass(frozen=True)
class Prediction:
    """Where nobody was hurt, all that follows the outcome is empty."""

    reading: Reading = field(compare=False)
    alert: Alert
    outcome: str | None
    """None for a grave case, if the model has learned no outcome that is grave enough."""
    probabilities: dict[str, float] = field(default_factory=dict)
    unfit: float | None = None
    """The chance of restricted duty or worse. None, like the next two, if the names don't tell."""
    lost_time: float | None = None
    severe: float | None = None
    days: DaysAway | None = None
    """None for a grave case, which no absence describes."""
    suggestions: dict[str, list[Suggestion]] = field(default_factory=dict)
    drivers: list[Driver] = field(default_factory=list)

    @property
    def has_outlook(self) -> bool:
        """Whether its figures are for showing: somebody was hurt, and not gravely."""
        return not self.alert.nobody_hurt and self.alert.level != GRAVE


@dataclass(frozen=True)
class Declined:
    """No outcome, though the narrative may still tell of a danger."""

    reason: str
    reading: Reading
    alert: Alert


@dataclass(frozen=True)
class BatchPrediction:
    """The parts of `Prediction` for many incidents, one row each; NaN where there is none."""

    readings: list[Reading]
    alerts: list[Alert]
    outcomes: list[str | None]
    probabilities: np.ndarray
    """(incidents, outcomes), even where `outcomes` has none of them."""
    chances: np.ndarray
    """(incidents, 3): unfit, lost time and severe."""
    days: np.ndarray
    """(incidents, 3): the low end, the median and the high end."""
    suggestions: np.ndarray
    reasons: list[str | None]
    """Why nothing but its alert should be shown of a row."""


@dataclass(frozen=True)
class InjuryModel:
    outcomes: tuple[str, ...]
    extractor: FeatureExtractor
    outcome_model: OutcomeModel
    days_model: DaysModel
    seen: np.ndarray
    """The fingerprints of the narratives whose outcomes it learned from."""
    card: ModelCard
    translator: Translator = field(default=STANDARD, compare=False)
    """Reads Hindi and shorthand. It is the study's, and is not stored with the model."""

    @property
    def has_msha_outcomes(self) -> bool:
        return self.outcomes[0] in OUTCOMES

    def choices(self, name: str) -> tuple[str, ...]:
        """The codes of a field that change a prediction."""
        suggested = [
            c for each in self.extractor.classifiers if each.field == name for c in each.codes
        ]
        return tuple(sorted({*suggested, *self.extractor.columns_by_field.get(name, ())}))

    def predict(
        self, narrative: str, fields: Mapping[str, Any] | None = None
    ) -> Prediction | Declined:
        """The outlook for one incident, from its narrative and whichever fields are known."""
        known = FieldValues.of_one(fields or {})
        batch = self.predict_batch([narrative], known)
        reading, alert = batch.readings[0], batch.alerts[0]
        if reason := batch.reasons[0]:
            return Declined(reason, reading, replace(alert, nobody_hurt=False))
        outcome, probabilities = batch.outcomes[0], batch.probabilities[0]
        if alert.nobody_hurt:
            return Prediction(reading, alert, outcome)
        low, median, high = batch.days[0]
        unfit, lost_time, severe = (None if np.isnan(p) else p for p in batch.chances[0].tolist())
        return Prediction(
            reading,
            alert,
            outcome,
            dict(zip(self.outcomes, probabilities.tolist(), strict=True)) if outcome else {},
            unfit,
            lost_time,
            severe,
            None if np.isnan(median) else DaysAway(int(median), int(low), int(high)),
            {
                classifier.field: [
                    Suggestion(classifier.codes[place], float(chances[0, place]))
                    for place in np.argsort(-chances[0])[:_SUGGESTIONS]
                ]
                for classifier, chances in self.extractor.by_field(batch.suggestions)
            },
            self._drivers(reading.english, known, alert.level == GRAVE),
        )

    def predict_batch(
        self, narratives: Sequence[str] | np.ndarray, fields: FieldValues
    ) -> BatchPrediction:
        """Answers for every row, even those to decline. Give it some thousands at a time."""
        readings, tokenised, scores = screen(self.translator, narratives)
        scores = with_entered(scores, fields)
        alerts = scores.alerts()
        bag = self.extractor.vocabulary.bag(tokenised)
        suggestions = self.extractor.suggest(bag)
        inputs = self.extractor.inputs(bag, suggestions, fields)
        probabilities, named = with_grave(
            self.outcome_model.probabilities(inputs), scores, self.outcomes
        )
        outcomes = np.array(self.outcomes, object)[probabilities.argmax(axis=1)]
        chances, days = self._chances(probabilities), self.days_model.days(inputs)

        grave, unhurt = scores.grave > 0, np.array([alert.nobody_hurt for alert in alerts])
        # A grave case is severe even if none of the outcomes is.
        chances[grave] = np.fmax(chances[grave], grave_weights(scores)[grave, None])
        outcomes[~named], outcomes[unhurt] = None, NO_INJURY
        chances[unhurt] = days[grave | unhurt] = np.nan
        known = self.extractor.vocabulary.columns
        reasons = [
            reason_to_decline(narrative, reading, words, known, alert)
            for narrative, reading, words, alert in zip(
                narratives, readings, tokenised, alerts, strict=True
            )
        ]
        return BatchPrediction(
            readings, alerts, outcomes.tolist(), probabilities, chances, days, suggestions, reasons
        )

    def _chances(self, probabilities: np.ndarray) -> np.ndarray:
        levels = np.array([severity(code) for code in self.outcomes], float)
        counted = levels[:, None] >= [Severity.RESTRICTED, Severity.TIME_LOST, Severity.PERMANENT]
        told = counted.any(axis=0) & ~np.isnan(levels).any()
        return np.where(told, np.minimum(probabilities @ counted, 1), np.nan)

    def _drivers(self, narrative: str, fields: FieldValues, grave: bool) -> list[Driver]:
        """Predict again without each word in turn, and see how far the outlook moves."""
        words, spellings = words_of(narrative), as_typed(narrative)
        telling = [
            w for w, typed in spellings.items() if len(typed) > 1 and typed not in _NO_REASONS
        ]
        # Long words tend to be the rare ones, which tell the most.
        telling.sort(key=len, reverse=True)
        tried = telling[: min(_WORDS_TRIED, _WORDS_READ_FOR_DRIVERS // max(len(words), 1))]
        variants = [words, *([other for other in words if other != word] for word in tried)]
        if grave:
            whole, *without = load_alert_model().scores(variants).grave.clip(-20).tolist()
        else:
            whole, *without = self._gravity(variants, fields[np.zeros(len(variants), int)]).tolist()
        drivers = [
            Driver(spellings[w], whole - rest) for w, rest in zip(tried, without, strict=True)
        ]
        if grave:
            drivers = [driver for driver in drivers if driver.weight >= _FAINTEST_ALERT_DRIVER]
        drivers.sort(key=lambda driver: -abs(driver.weight))
        return [driver for driver in drivers[:_DRIVERS] if abs(driver.weight) >= _FAINTEST_DRIVER]

    def _gravity(self, tokenised: list[list[str]], fields: FieldValues) -> np.ndarray:
        """The expected severity; for names that don't tell, the chance of the first's outcome."""
        bag = self.extractor.vocabulary.bag(tokenised)
        inputs = self.extractor.inputs(bag, self.extractor.suggest(bag), fields)
        probabilities = self.outcome_model.probabilities(inputs)
        levels = np.array([severity(code) or 0 for code in self.outcomes], float)
        return probabilities @ (
            levels if levels.any() else probabilities[0] == probabilities[0].max()
        )
