"""Linear models to blend with the forests. With a few hundred respondents they are the steadier."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.risk.forest import CLASSES
from core.risk.learning.metrics import frequencies


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(x / 2)


@dataclass(frozen=True)
class Ordinal:
    """Proportional-odds regression: one weighted sum of answers, cut into the ordered classes."""

    slopes: np.ndarray
    cuts: np.ndarray

    def predict(self, x: np.ndarray) -> np.ndarray:
        up_to = _sigmoid(self.cuts - (x @ self.slopes)[:, None])
        return np.diff(up_to, axis=1, prepend=0, append=1)

    @classmethod
    def fit(cls, x: np.ndarray, classes: np.ndarray, penalty: np.ndarray) -> Self:
        """Maximise the likelihood less `slopes @ penalty @ slopes / 2`, by Newton's method."""
        mean, width = x.mean(axis=0), x.shape[1]
        # A made-up average respondent of slight weight in each class keeps absent classes' cuts apart.
        x = np.vstack([x - mean, np.zeros((CLASSES, width))])
        weight = np.append(np.ones(len(classes)), np.full(CLASSES, 0.1))
        classes = np.append(classes, np.arange(CLASSES))
        # Each row's class lies between two cuts: `upper @ theta` and `lower @ theta` above its sum.
        upper = np.hstack([-x, np.eye(CLASSES, CLASSES - 1)[classes]])
        lower = np.hstack([-x, np.eye(CLASSES, CLASSES - 1, -1)[classes]])
        ridge = np.pad(penalty, (0, CLASSES - 1))

        def bounds(theta: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
            high = np.where(classes == CLASSES - 1, 1, _sigmoid(upper @ theta))
            low = np.where(classes == 0, 0, _sigmoid(lower @ theta))
            if (high <= low).any():
                return high, low, np.inf
            return high, low, theta @ ridge @ theta / 2 - weight @ np.log(high - low)

        up_to = np.cumsum(np.bincount(classes, weight))[:-1] / weight.sum()
        theta = np.append(np.zeros(width), np.log(up_to / (1 - up_to)))
        high, low, loss = bounds(theta)
        for _ in range(50):
            a, b = high * (1 - high) / (high - low), low * (1 - low) / (high - low)
            slope = upper * a[:, None] - lower * b[:, None]
            gradient = ridge @ theta - weight @ slope
            curvature = (
                ridge
                + slope.T * weight @ slope
                - upper.T * (weight * a * (1 - 2 * high)) @ upper
                + lower.T * (weight * b * (1 - 2 * low)) @ lower
            )
            step = np.linalg.solve(curvature, gradient)
            if gradient @ step < 1e-4:
                break
            while (trial := bounds(theta - step))[2] > loss:
                step /= 2
            theta, (high, low, loss) = theta - step, trial
        return cls(theta[:width], theta[width:] + mean @ theta[:width])


@dataclass(frozen=True)
class Discriminant:
    """Linear discriminant analysis, for classes that differ in kind more than in degree."""

    slopes: np.ndarray
    offsets: np.ndarray

    def predict(self, x: np.ndarray) -> np.ndarray:
        evidence = x @ self.slopes + self.offsets
        odds = np.exp(evidence - evidence.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    @classmethod
    def fit(cls, x: np.ndarray, classes: np.ndarray, penalty: np.ndarray) -> Self:
        """Fit with `penalty` added to the scatter within classes."""
        member = np.eye(CLASSES)[classes]
        counts, mean = member.sum(axis=0), x.mean(axis=0)
        centres = member.T @ (x - mean) / (counts[:, None] + 1)
        within = x - mean - centres[classes]
        slopes = np.linalg.solve(within.T @ within + penalty, centres.T) * len(x)
        offsets = np.log(frequencies(counts)) - ((mean + centres / 2) * slopes.T).sum(axis=1)
        return cls(slopes, offsets)
