"""The fixed fields as numbers, with target statistics for the coded ones (section 2.7.1)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from core.injury.model.cases import CODED, MEASURED, FieldValues
from core.injury.register.fields import FIELDS

SMOOTHING = 20
"""The paper's m, which it does not give: a code seen this often is trusted by half."""

PAPER_FIELDS = tuple(name for name in FIELDS if name != "mine")
TIMES = ("accident_time", "shift_start")
_FOLDS = 5


@dataclass(frozen=True)
class Encoded:
    """The same columns for the training rows and the test rows."""

    train: np.ndarray
    test: np.ndarray

    @classmethod
    def join(cls, parts: list[Encoded]) -> Encoded:
        train, test = np.hstack([p.train for p in parts]), np.hstack([p.test for p in parts])
        return cls(train.astype(np.float32), test.astype(np.float32))


def encode_fields(
    train: FieldValues, test: FieldValues, targets: np.ndarray, seed: int
) -> dict[str, Encoded]:
    """The columns of each field that the training rows record.

    `targets` is (training rows, columns): k − 1 outcome indicators, or the days away.
    """
    folds = np.random.default_rng(seed).permutation(len(train)) % _FOLDS
    encoded = {}
    for name in PAPER_FIELDS:
        if name in MEASURED:
            place = MEASURED.index(name)
            if not np.isnan(train.numbers[:, place]).all():
                encoded[name] = _measured(train.numbers[:, place], test.numbers[:, place])
        elif name in CODED and train.column(name).any():
            encoded[name] = _coded(name, train.column(name), test.column(name), targets, folds)
    return encoded


def hours_into_shift(train: FieldValues, test: FieldValues) -> Encoded | None:
    """The two times as one column (2.13.1, 2.14.1), if any training row has both."""
    # A night shift runs past midnight.
    known, wanted = (np.subtract(*rows.measured(TIMES).T) / 60 % 24 for rows in (train, test))
    return None if np.isnan(known).all() else _measured(known, wanted)


def outcome_indicators(classes: np.ndarray) -> np.ndarray:
    """k − 1 columns for k outcomes: their shares sum to one, so the last would add nothing."""
    return (classes[:, None] == np.unique(classes)[:-1]).astype(np.float64)


def target_statistics(
    known: np.ndarray, targets: np.ndarray, wanted: np.ndarray, smoothing: float = SMOOTHING
) -> np.ndarray:
    """Equations 4 and 5, for each code in `wanted`, from the rows `known` and their targets."""
    codes, places = np.unique(np.concatenate([known, wanted]).astype(str), return_inverse=True)
    known_places, wanted_places = np.split(places, [len(known)])
    n = np.bincount(known_places, minlength=len(codes))[:, None]
    sums = np.zeros((len(codes), targets.shape[1]))
    np.add.at(sums, known_places, targets)
    trust = n / (n + smoothing)
    return (trust * sums / np.maximum(n, 1) + (1 - trust) * targets.mean(axis=0))[wanted_places]


def _coded(
    name: str, train: np.ndarray, test: np.ndarray, targets: np.ndarray, folds: np.ndarray
) -> Encoded:
    if name == "mine_type" and {*train} <= {"C", "M", ""}:
        return Encoded((train == "M")[:, None], (test == "M")[:, None])
    # A training row takes its statistics from the other folds, so it never sees its own label.
    statistics = np.empty(targets.shape)
    for fold in range(_FOLDS):
        own = folds == fold
        statistics[own] = target_statistics(train[~own], targets[~own], train[own])
    return Encoded(statistics, target_statistics(train, targets, test))


def _measured(train: np.ndarray, test: np.ndarray) -> Encoded:
    """The paper drops rows with a gap; few would remain, so a gap takes the training median."""
    median = np.nanmedian(train)
    return Encoded(*(np.nan_to_num(values, nan=median)[:, None] for values in (train, test)))
