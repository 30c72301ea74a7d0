"""Out-of-fold predictions, and the calibration and scores that come from them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.injury.model.cases import Cases, FieldValues
from core.injury.model.days import ResidualQuantiles
from core.injury.model.outcome import Calibration, calibrate, with_entered, with_grave
from core.injury.text.alerts import AlertScores
from core.injury.text.cues import mentions_aftermath
from core.stats import log_losses

LEAST_SCORED = 20


@dataclass(frozen=True)
class Accuracy:
    """The baseline always gives the outcomes' overall shares, and so names the commonest."""

    rows: int
    accuracy: float
    log_loss: float
    baseline_accuracy: float
    baseline_log_loss: float

    @classmethod
    def of(cls, probabilities: np.ndarray, classes: np.ndarray) -> Accuracy | None:
        if len(classes) < LEAST_SCORED:
            return None
        shares = np.bincount(classes) / len(classes)
        return cls(
            rows=len(classes),
            accuracy=float((probabilities.argmax(axis=1) == classes).mean()),
            log_loss=float(log_losses(probabilities, classes).mean()),
            baseline_accuracy=float(shares.max()),
            baseline_log_loss=float(-np.log(shares[classes]).mean()),
        )


@dataclass(frozen=True)
class DaysScore:
    """On closed cases. The baseline always gives the median."""

    rows: int
    coverage: float
    """The share of cases inside the 80% range."""
    mae: float
    baseline_mae: float

    @classmethod
    def of(cls, forecasts: np.ndarray, days: np.ndarray) -> DaysScore | None:
        """`forecasts` holds each case's low end, median and high end."""
        if len(days) < LEAST_SCORED:
            return None
        low, median, high = forecasts.T
        return cls(
            rows=len(days),
            coverage=float(((low <= days) & (days <= high)).mean()),
            mae=float(np.abs(days - median).mean()),
            baseline_mae=float(np.abs(days - np.median(days)).mean()),
        )


@dataclass(frozen=True)
class Scores:
    """Each is None where too few cases could be held out."""

    on_the_day: Accuracy | None
    """From the narrative alone, where it mentions no aftermath: the figure to quote."""
    narrative: Accuracy | None
    with_fields: Accuracy | None
    """With every recorded field but the mine, which only helps at mines the model knows."""
    days: DaysScore | None


@dataclass(frozen=True)
class ModelCard:
    origin: str
    """`starter` or `study`."""
    incidents: int
    seed: int
    scores: Scores


NARRATIVE_ALONE, WITH_FIELDS, WITH_MINE = range(3)
_PARTS = 3


def views_of(fields: FieldValues) -> list[FieldValues]:
    """The fields as known in NARRATIVE_ALONE, WITH_FIELDS and WITH_MINE."""
    return [FieldValues.of({}, len(fields)), fields.hiding("mine"), fields]


@dataclass(frozen=True)
class FoldPredictions:
    linear: np.ndarray
    forest: np.ndarray
    log_days: np.ndarray

    @classmethod
    def stack(cls, parts: list[FoldPredictions]) -> FoldPredictions:
        return cls(
            np.concatenate([part.linear for part in parts]),
            np.concatenate([part.forest for part in parts]),
            np.concatenate([part.log_days for part in parts]),
        )

    def __getitem__(self, rows: np.ndarray) -> FoldPredictions:
        return FoldPredictions(self.linear[rows], self.forest[rows], self.log_days[rows])


@dataclass(frozen=True)
class OutOfFold:
    """No case is scored with a calibration or a range that it helped to set."""

    cases: Cases
    predictions: list[FoldPredictions]
    """For each view."""
    alert_scores: AlertScores
    """From the narratives alone."""

    def calibration(self, rows: np.ndarray | None = None) -> Calibration:
        predictions, cases = self._pooled(rows)
        return calibrate(predictions.linear, predictions.forest, cases.classes)

    def residuals(self, rows: np.ndarray | None = None) -> ResidualQuantiles:
        predictions, cases = self._pooled(rows)
        absent = np.isfinite(cases.days)
        return ResidualQuantiles.of(
            predictions.log_days[absent], cases.days[absent], cases.is_open[absent]
        )

    def probabilities(self, view: int) -> np.ndarray:
        predictions = self.predictions[view]
        blended = np.empty(predictions.linear.shape)
        for part, calibration in self._calibrated_parts:
            blended[part] = calibration.apply(predictions.linear[part], predictions.forest[part])
        scores = with_entered(self.alert_scores, views_of(self.cases.fields)[view])
        return with_grave(blended, scores, self.cases.outcomes)[0]

    def scores(self, with_days: bool) -> Scores:
        classes, alone = self.cases.classes, self.probabilities(NARRATIVE_ALONE)
        on_the_day = ~np.array([mentions_aftermath(text) for text in self.cases.narratives])
        return Scores(
            on_the_day=Accuracy.of(alone[on_the_day], classes[on_the_day]),
            narrative=Accuracy.of(alone, classes),
            with_fields=Accuracy.of(self.probabilities(WITH_FIELDS), classes),
            days=self._days_score() if with_days else None,
        )

    def _days_score(self) -> DaysScore | None:
        absent = np.flatnonzero(np.isfinite(self.cases.days))
        log_days = self.predictions[NARRATIVE_ALONE].log_days
        parts = _cross_split(absent)
        forecasts = np.vstack([self.residuals(rest).days(log_days[part]) for part, rest in parts])
        days = self.cases.final_days[np.concatenate([part for part, _ in parts])]
        return DaysScore.of(forecasts[np.isfinite(days)], days[np.isfinite(days)])

    @cached_property
    def _calibrated_parts(self) -> list[tuple[np.ndarray, Calibration]]:
        parts = _cross_split(np.arange(len(self.cases)))
        return [(part, self.calibration(rest)) for part, rest in parts]

    def _pooled(self, rows: np.ndarray | None) -> tuple[FoldPredictions, Cases]:
        """Each case twice, without and with its fields, since one calibration serves both."""
        rows = np.arange(len(self.cases)) if rows is None else rows
        both = [self.predictions[view][rows] for view in (NARRATIVE_ALONE, WITH_FIELDS)]
        return FoldPredictions.stack(both), self.cases[np.tile(rows, 2)]


def _cross_split(rows: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    parts = np.arange(len(rows)) % _PARTS
    return [(rows[parts == part], rows[parts != part]) for part in range(_PARTS)]
