"""How well a model did on cases that it had not seen, beside a guess that needs no model."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from core.injury.model.losses import surprise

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
            log_loss=float(surprise(probabilities, classes).mean()),
            baseline_accuracy=float(shares.max()),
            baseline_log_loss=float(-np.log(shares[classes]).mean()),
        )


@dataclass(frozen=True)
class DaysScore:
    """The baseline always gives the median."""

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
class Card:
    origin: str
    """`starter` or `study`."""
    incidents: int
    seed: int
    scores: Scores
