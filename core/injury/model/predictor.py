"""The trained model, and its predictions for one narrative or many."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.errors import MineRiskError
from core.injury.model.cases import FieldValues
from core.injury.model.days import DaysModel
from core.injury.model.evaluation import ModelCard
from core.injury.model.features import FeatureExtractor
from core.injury.model.outcome import STATEMENT_WEIGHT, OutcomeModel
from core.injury.register.fields import FIELDS, OUTCOMES, is_severe, loses_time, severity
from core.injury.text.screening import MOST_CHARACTERS, reason_to_decline
from core.injury.text.statements import Statement, find_statement, statements_of, with_entered
from core.injury.text.tokens import SMALL_WORDS, as_typed, words_of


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
    outcome: str
    probabilities: dict[str, float]
    lost_time: float | None
    """None where a register's outcome names do not tell; so too for `severe`."""
    severe: float | None
    days: DaysAway | None
    """None where the narrative states something that no absence describes, such as a death."""
    suggestions: dict[str, list[Suggestion]]
    drivers: list[Driver]
    statement: str | None


@dataclass(frozen=True)
class Declined:
    reason: str


_SUGGESTIONS = 3
_DRIVERS = 8
_FAINTEST_DRIVER = 0.01
_WORDS_TRIED = 40
_WORDS_READ_FOR_DRIVERS = 4_000

_STATEMENTS = {
    Statement.DIGIT_LOST: "This is an amputation, which counts as a permanent injury.",
    Statement.LIFE_AT_RISK: "The narrative describes a danger to life.",
    Statement.DISABLED: "This is an amputation or another permanent disability.",
    Statement.NATURAL_DEATH: "The narrative states a death, perhaps from natural causes.",
    Statement.DEATH: "The narrative states a death.",
}


@dataclass(frozen=True)
class BatchPrediction:
    """The model's answers for many incidents, one row each; NaN where it has none."""

    probabilities: np.ndarray
    lost_time: np.ndarray
    severe: np.ndarray
    days: np.ndarray
    """The low end, the median and the high end."""
    suggestions: np.ndarray
    statements: np.ndarray
    reasons: list[str | None]
    """Why a row should not be shown to a user."""


@dataclass(frozen=True)
class InjuryModel:
    outcomes: tuple[str, ...]
    extractor: FeatureExtractor
    outcome_model: OutcomeModel
    days_model: DaysModel
    seen: np.ndarray
    """The fingerprints of the narratives whose outcomes it learned from."""
    card: ModelCard

    @property
    def severe_label(self) -> str:
        if self.outcomes[0] in OUTCOMES:
            return "death or permanent disability"
        return "a fatal or serious outcome"

    def choices(self, field: str) -> tuple[str, ...]:
        """The codes of a field that change a prediction."""
        suggested = [
            code for c in self.extractor.classifiers if c.field == field for code in c.codes
        ]
        return tuple(sorted({*suggested, *self.extractor.columns_by_field.get(field, ())}))

    def predict(
        self, narrative: str, fields: Mapping[str, Any] | None = None
    ) -> Prediction | Declined:
        """The outlook for one incident, from its narrative and whichever fields are known."""
        if strangers := set(fields or ()) - set(FIELDS):
            raise MineRiskError(f"No such field: {', '.join(sorted(strangers))}.")
        known = FieldValues.of({name: [value] for name, value in (fields or {}).items()}, 1)
        forecast = self.predict_batch([narrative], known)
        if reason := forecast.reasons[0]:
            return Declined(reason)
        probabilities = forecast.probabilities[0]
        low, median, high = forecast.days[0]
        return Prediction(
            outcome=self.outcomes[probabilities.argmax()],
            probabilities=dict(zip(self.outcomes, probabilities.tolist(), strict=True)),
            lost_time=_number_or_none(forecast.lost_time[0]),
            severe=_number_or_none(forecast.severe[0]),
            days=None if np.isnan(median) else DaysAway(int(median), int(low), int(high)),
            suggestions={
                classifier.field: [
                    Suggestion(classifier.codes[place], float(chances[0, place]))
                    for place in np.argsort(-chances[0])[:_SUGGESTIONS]
                ]
                for classifier, chances in self.extractor.by_field(forecast.suggestions)
            },
            drivers=self._drivers(narrative, known, probabilities),
            statement=_STATEMENTS.get(forecast.statements[0]),
        )

    def predict_batch(
        self, narratives: Sequence[str] | np.ndarray, fields: FieldValues
    ) -> BatchPrediction:
        """Answers for every row, even those to decline. Give it some thousands at a time."""
        tokenised = [words_of(narrative[:MOST_CHARACTERS]) for narrative in narratives]
        statements = with_entered(statements_of(narratives), fields)
        bag = self.extractor.vocabulary.bag(tokenised)
        suggestions = self.extractor.suggest(bag, tokenised)
        inputs = self.extractor.inputs(bag, suggestions, fields)
        probabilities = self.outcome_model.probabilities(inputs, statements)
        days = self.days_model.days(inputs)
        days[statements > Statement.DIGIT_LOST] = np.nan
        # A death from natural causes has an outcome of its own, and is still a death.
        least = np.where(statements >= Statement.NATURAL_DEATH, STATEMENT_WEIGHT, np.nan)
        return BatchPrediction(
            probabilities,
            np.fmax(self._chance(loses_time, probabilities), least),
            np.fmax(self._chance(is_severe, probabilities), least),
            days,
            suggestions,
            statements,
            list(map(self._reason_to_decline, narratives, tokenised, statements)),
        )

    def _chance(self, kind: Callable[[str], bool], probabilities: np.ndarray) -> np.ndarray:
        counted = [kind(code) for code in self.outcomes]
        if not any(counted) or any(severity(code) is None for code in self.outcomes):
            return np.full(len(probabilities), np.nan)
        return np.minimum(probabilities[:, counted].sum(axis=1), 1)

    def _reason_to_decline(self, narrative: str, words: list[str], statement: int) -> str | None:
        reason = reason_to_decline(
            narrative, words, self.extractor.vocabulary.columns, statement > 0
        )
        if not reason and statement and not self.outcome_model.stated[statement].any():
            said = _STATEMENTS[Statement(statement)]
            return f"{said} None of the outcomes that this model has learned stands for that."
        return reason

    def _drivers(
        self, narrative: str, fields: FieldValues, probabilities: np.ndarray
    ) -> list[Driver]:
        """Predict again without each word in turn, and see how far the outlook moves."""
        vocabulary = self.extractor.vocabulary
        words = words_of(narrative)
        spellings = as_typed(narrative)
        known = [w for w in spellings if w in vocabulary.columns and w not in SMALL_WORDS]
        known.sort(key=lambda word: -vocabulary.idf[vocabulary.columns[word]])
        tried = known[: min(_WORDS_TRIED, _WORDS_READ_FOR_DRIVERS // len(words))]
        variants = [words, *([other for other in words if other != word] for word in tried)]
        bag = vocabulary.bag(variants)
        inputs = self.extractor.inputs(
            bag, self.extractor.suggest(bag, variants), fields[np.zeros(len(variants), int)]
        )
        unstated = self.outcome_model.probabilities(inputs, np.zeros(len(variants), int))

        levels = np.array([severity(code) or 0 for code in self.outcomes], float)
        # Where the names do not say which is graver, "graver" is the likeliest outcome.
        gravity = levels if levels.any() else (probabilities == probabilities.max()).astype(float)
        whole, *without = (unstated @ gravity).tolist()
        weights = {spellings[w]: whole - rest for w, rest in zip(tried, without, strict=True)}
        if phrase := find_statement(narrative)[1]:
            weights = {word: w * (1 - STATEMENT_WEIGHT) for word, w in weights.items()}
            weights[phrase] = max(float(probabilities @ gravity) - whole, _FAINTEST_DRIVER)
        strongest = sorted(weights.items(), key=lambda item: -abs(item[1]))[:_DRIVERS]
        return [Driver(word, w) for word, w in strongest if abs(w) >= _FAINTEST_DRIVER]


def _number_or_none(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
