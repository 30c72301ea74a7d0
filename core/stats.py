"""Intervals, losses and tests that several parts of the app share. Arrays in, numbers out."""

import math

import numpy as np

ALPHA = 0.05
Z_95 = 1.959963984540054

_STEP = 1 / 20
_log_gamma = np.vectorize(math.lgamma, otypes=[float])


def wilson_interval(share: float, size: float) -> tuple[float, float]:
    """Wilson's 95% interval for a share, given the (effective) size of the sample."""
    pull = Z_95**2 / size
    middle = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * max(0, share * (1 - share)) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(share, middle - half)), min(1.0, max(share, middle + half))


def log_losses(probabilities: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each row's log loss in nats, for probabilities (rows, classes) and true classes from 0."""
    return -np.log(np.maximum(probabilities[np.arange(len(classes)), classes], 1e-15))


def stratum_variances(totals: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Each stratum's part in the variance of a sum of `totals`, one for each unit sampled.

    A stratum with one unit has no spread of its own, so that unit is set against 0.
    """
    sizes, sums, squares = (np.bincount(strata, each) for each in (None, totals, totals**2))
    return np.where(sizes > 1, (sizes * squares - sums**2) / np.maximum(sizes - 1, 1), squares)


def t_tail(t: np.ndarray | float, degrees: np.ndarray | float) -> np.ndarray:
    """The chance that Student's t is this large or larger.

    It is the density's integral by exp-sinh quadrature. Importing SciPy for it would add a tenth
    of a second to every retrain and report.
    """
    size, degrees = np.minimum(np.abs(t), 1e100)[..., None], np.asarray(degrees, float)[..., None]
    steps = np.arange(-4, 4, _STEP)
    # The density falls over a distance of about 1 / t, until its heavy tail takes over.
    beyond = np.exp(np.pi / 2 * np.sinh(steps)) * (degrees + size**2) / (degrees + 1) / (1 + size)
    scale = _log_gamma((degrees + 1) / 2) - _log_gamma(degrees / 2) - np.log(np.pi * degrees) / 2
    density = np.exp(scale - (degrees + 1) / 2 * np.log1p((size + beyond) ** 2 / degrees))
    tail = (density * beyond) @ (np.pi / 2 * np.cosh(steps) * _STEP)
    return np.where(np.asarray(t) < 0, 1 - tail, tail)


def poisson_interval(count: int) -> tuple[float, float]:
    """Garwood's exact 95% interval for the mean of a Poisson count."""
    from scipy.special import gammaincinv  # Slow to import.

    low = gammaincinv(count, ALPHA / 2) if count else 0.0
    return float(low), float(gammaincinv(count + 1, 1 - ALPHA / 2))


def rate_ratio_p_value(count: int, exposure: float, other: int, other_exposure: float) -> float:
    """The exact test that two Poisson rates are equal: twice the smaller binomial tail."""
    from scipy.special import bdtr

    total, share = count + other, exposure / (exposure + other_exposure)
    return float(min(1, 2 * bdtr(count, total, share), 2 * bdtr(other, total, 1 - share)))
