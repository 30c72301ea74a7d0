"""Days away, if time is lost: a censored regression on log days, with a range from its errors.

The days of an open case are still being counted, so they are a lower bound (right-censored).
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from core.injury.model.matrix import FeatureMatrix

QUANTILES = (0.1, 0.5, 0.9)
_CASES_A_BAND = 500
_MOST_BANDS = 5
_SIGMA = 1.5
"""The standard deviation of log days around the regression, as in MSHA's reports."""


def tobit_loss(scores: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """Half the squared error; for an open case, the like cost of missing its lower bound.

    `scores` is (rows, 1), and `targets` (rows, 2): log days, and 1 if the case is open.
    """
    from scipy.special import log_ndtr

    error, is_open = scores - targets[:, :1], targets[:, 1:] > 0
    z = error / _SIGMA
    log_above = log_ndtr(z)
    inverse_mills = np.exp(-z * z / 2 - log_above) / np.sqrt(2 * np.pi)
    loss = np.where(is_open, -(_SIGMA**2) * log_above, error * error / 2).sum()
    return float(loss), np.where(is_open, -_SIGMA * inverse_mills, error).astype(scores.dtype)


def censored_quantiles(values: np.ndarray, is_open: np.ndarray) -> np.ndarray:
    """QUANTILES by the Herd–Johnson form of Kaplan–Meier. The largest value counts as final.

    Without open cases these are Weibull's plotting positions, at which a new case falls inside a
    range as often as promised.
    """
    order = np.lexsort((is_open, values))
    final = np.append(~is_open[order][:-1], True)
    at_risk = np.arange(len(values), 0, -1)
    survival = np.cumprod(1 - final / (at_risk + 1))
    return np.interp(QUANTILES, 1 - survival[final], values[order][final])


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
    def of(cls, estimates: np.ndarray, days: np.ndarray, is_open: np.ndarray) -> ResidualQuantiles:
        count = int(np.clip(len(days) // _CASES_A_BAND, 1, _MOST_BANDS))
        bands = np.array_split(np.argsort(estimates, kind="stable"), count)
        errors = np.log(days) - estimates
        return cls(
            np.array([estimates[band].mean() for band in bands]),
            np.array([censored_quantiles(errors[band], is_open[band]) for band in bands]),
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
