"""What training, scoring and comparing hand back.

All but `Prediction` hold plain numbers and lists, so `dataclasses.asdict` makes JSON of them.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class RiskPrediction:
    """One row for each respondent. Classes run from 1 to 5."""

    probabilities: np.ndarray
    predicted: np.ndarray
    low: np.ndarray
    high: np.ndarray
    """`low` to `high` is the likely range, which always holds `predicted`."""
    score: np.ndarray
    """The expected class."""


@dataclass(frozen=True)
class Check:
    """How the whole method did on people whom no step of it saw."""

    respondents: int
    accuracy: float
    accuracy_low: float
    accuracy_high: float
    within_one: float
    kappa: float
    """Cohen's kappa with quadratic weights; 0 for any fixed guess."""
    log_loss: float
    baseline_accuracy: float
    baseline_within_one: float
    baseline_log_loss: float
    p_value: float
    beats_guessing: bool
    range_coverage: float
    range_width: float
    confusion: list[list[int]]
    """Counts by reported class, then by predicted class."""


@dataclass(frozen=True)
class Curves:
    """The best subset's scores after each iteration: the paper's figure 7.

    The search chose that subset for these very scores, so they overstate its accuracy.
    """

    precision: list[float]
    recall: list[float]
    f1: list[float]
    accuracy: list[float]
    iterations: int
    """How long the lists will be when the search ends."""


@dataclass(frozen=True)
class FactorEffect:
    """What the model makes of one factor: an association, not a cause."""

    importance: float
    """How far the answer moves a respondent's score on average, in classes."""
    direction: int
    """1 if higher answers go with higher classes, -1 if with lower ones, 0 if unclear."""
    steadiness: float
    """The share of swarms that kept the factor."""
    selected: bool


@dataclass(frozen=True)
class AlgorithmResult:
    """One algorithm's part of the paper's figures 8 and 9."""

    name: str
    note: str
    precision: list[float]
    """One value for each split, as are `recall`, `f1` and `accuracy`."""
    recall: list[float]
    f1: list[float]
    accuracy: list[float]
    learning_curve: list[float]
    learning_area: float
    auc: list[float]
    """One class against the rest: a value for each split and class."""


@dataclass(frozen=True)
class AlgorithmComparison:
    """The paper's evaluation, on a study's own data."""

    respondents: int
    train_sizes: list[int]
    baseline_accuracy: float
    curves: Curves
    algorithms: list[AlgorithmResult]
