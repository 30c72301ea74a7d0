"""The trained model, and its answers for one narrative or many."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.errors import MineRiskError
from core.injury.model.days import DaysModel
from core.injury.model.facts import Facts
from core.injury.model.metrics import Card
from core.injury.model.outcome import STATEMENT_WEIGHT, OutcomeModel
from core.injury.model.prediction import DaysAway, Declined, Driver, Prediction, Suggestion
from core.injury.model.reader import Reader
from core.injury.register.fields import FIELDS, OUTCOMES, is_severe, loses_time, severity
from core.injury.text.screening import MOST_CHARACTERS, reason_to_decline
from core.injury.text.statements import Statement, find_statement, statements_of, with_entered
from core.injury.text.tokens import SMALL_WORDS, as_typed, words_of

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
class Forecast:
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
    reader: Reader
    outcome_model: OutcomeModel
    days_model: DaysModel
    seen: np.ndarray
    """The fingerprints of the narratives whose outcomes it learned from."""
    card: Card

    @property
    def severe_label(self) -> str:
        if self.outcomes[0] in OUTCOMES:
            return "death or permanent disability"
        return "a fatal or serious outcome"

    def choices(self, field: str) -> tuple[str, ...]:
        """The codes of a field that change a prediction."""
        suggested = [code for c in self.reader.coders if c.field == field for code in c.codes]
        return tuple(sorted({*suggested, *self.reader.columns_by_field.get(field, ())}))

    def predict(
        self, narrative: str, fields: Mapping[str, Any] | None = None
    ) -> Prediction | Declined:
        """The outlook for one incident, from its narrative and whichever fields are known."""
        if strangers := set(fields or ()) - set(FIELDS):
            raise MineRiskError(f"No such field: {', '.join(sorted(strangers))}.")
        facts = Facts.of({name: [value] for name, value in (fields or {}).items()}, 1)
        forecast = self.forecast([narrative], facts)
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
                coder.field: [
                    Suggestion(coder.codes[place], float(chances[0, place]))
                    for place in np.argsort(-chances[0])[:_SUGGESTIONS]
                ]
                for coder, chances in self.reader.by_coder(forecast.suggestions)
            },
            drivers=self._drivers(narrative, facts, probabilities),
            statement=_STATEMENTS.get(forecast.statements[0]),
        )

    def forecast(self, narratives: Sequence[str] | np.ndarray, facts: Facts) -> Forecast:
        """Answers for every row, even those to decline. Give it some thousands at a time."""
        worded = [words_of(narrative[:MOST_CHARACTERS]) for narrative in narratives]
        statements = with_entered(statements_of(narratives), facts)
        bag = self.reader.vocabulary.bag(worded)
        suggestions = self.reader.suggest(bag, worded)
        inputs = self.reader.inputs(bag, suggestions, facts)
        probabilities = self.outcome_model.probabilities(inputs, statements)
        days = self.days_model.days(inputs)
        days[statements > Statement.DIGIT_LOST] = np.nan
        # A death from natural causes has an outcome of its own, and is still a death.
        least = np.where(statements >= Statement.NATURAL_DEATH, STATEMENT_WEIGHT, np.nan)
        return Forecast(
            probabilities,
            np.fmax(self._chance(loses_time, probabilities), least),
            np.fmax(self._chance(is_severe, probabilities), least),
            days,
            suggestions,
            statements,
            list(map(self._reason_to_decline, narratives, worded, statements)),
        )

    def _chance(self, kind: Callable[[str], bool], probabilities: np.ndarray) -> np.ndarray:
        counted = [kind(code) for code in self.outcomes]
        if not any(counted) or any(severity(code) is None for code in self.outcomes):
            return np.full(len(probabilities), np.nan)
        return np.minimum(probabilities[:, counted].sum(axis=1), 1)

    def _reason_to_decline(self, narrative: str, words: list[str], statement: int) -> str | None:
        reason = reason_to_decline(narrative, words, self.reader.vocabulary.columns, statement > 0)
        if not reason and statement and not self.outcome_model.stated[statement].any():
            said = _STATEMENTS[Statement(statement)]
            return f"{said} None of the outcomes that this model has learned stands for that."
        return reason

    def _drivers(self, narrative: str, facts: Facts, probabilities: np.ndarray) -> list[Driver]:
        """Predict again without each word in turn, and see how far the outlook moves."""
        vocabulary = self.reader.vocabulary
        words = words_of(narrative)
        spellings = as_typed(narrative)
        known = [w for w in spellings if w in vocabulary.columns and w not in SMALL_WORDS]
        known.sort(key=lambda word: -vocabulary.idf[vocabulary.columns[word]])
        tried = known[: min(_WORDS_TRIED, _WORDS_READ_FOR_DRIVERS // len(words))]
        variants = [words, *([other for other in words if other != word] for word in tried)]
        bag = vocabulary.bag(variants)
        inputs = self.reader.inputs(
            bag, self.reader.suggest(bag, variants), facts[np.zeros(len(variants), int)]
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
