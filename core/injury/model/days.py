"""Days away, if time is lost: a ridge regression on log days, with a range from its errors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from core.injury.model.matrix import FeatureMatrix

QUANTILES = (0.1, 0.5, 0.9)
_CASES_A_BAND = 500
_MOST_BANDS = 5


@dataclass(frozen=True)
class ResidualQuantiles:
    """Where real log days fell, for held-out cases in a few bands of the regression's estimate.

    Short and long absences do not err alike, so one margin would not do for both.
    """

    centres: np.ndarray
    """(bands,): the mean estimate in each band, ascending."""
    errors: np.ndarray
    """(bands, QUANTILES)"""

    @classmethod
    def of(cls, estimates: np.ndarray, days: np.ndarray) -> ResidualQuantiles:
        count = int(np.clip(len(days) // _CASES_A_BAND, 1, _MOST_BANDS))
        bands = np.array_split(np.argsort(estimates, kind="stable"), count)
        errors = np.log(days) - estimates
        # Weibull's positions are the ones at which a new case falls inside as often as promised.
        return cls(
            np.array([estimates[band].mean() for band in bands]),
            np.array([np.quantile(errors[band], QUANTILES, method="weibull") for band in bands]),
        )

    def days(self, estimates: np.ndarray) -> np.ndarray:
        """(cases, 3): the low end, the median and the high end, in whole days."""
        margins = np.column_stack([np.interp(estimates, self.centres, e) for e in self.errors.T])
        low, median, high = np.exp(estimates[:, None] + margins).T
        median = np.maximum(np.round(median), 1)
        # Real days are whole, so rounding the ends outwards would hold more cases than promised.
        low, high = np.clip(np.ceil(low), 1, median), np.maximum(np.floor(high), median)
        return np.column_stack([low, median, high])


@dataclass(frozen=True)
class DaysModel:
    weights: np.ndarray
    """(inputs, 1)"""
    residuals: ResidualQuantiles

    def days(self, inputs: FeatureMatrix) -> np.ndarray:
        return self.residuals.days((inputs @ self.weights)[:, 0])
