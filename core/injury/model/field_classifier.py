"""Predicts one coded field, such as the body part, from the narrative."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core.injury.model.matrix import FeatureMatrix
from core.injury.model.network import (
    Layer,
    Network,
    NetworkSettings,
    cross_entropy,
    softmax,
    train_network,
)
from core.injury.text.sparse import SparseRows
from core.injury.text.vocabulary import Vocabulary, unit_rows
from core.progress import SILENT, Progress

SUGGESTED_FIELDS = ("body_part", "nature", "accident_type")
_PRIOR_ROWS = 30
_WEIGHT_STEPS = 256
# A word stands in two pairs, which would otherwise drown it.
_PAIR_WEIGHT = 0.4
# The network is surer than it is right; this brings the two together on held-out narratives.
TEMPERATURE = 1.25


@dataclass(frozen=True)
class FieldClassifier:
    field: str
    codes: tuple[str, ...]
    rows: int
    """How many coded narratives it learned from."""
    term_weights: np.ndarray
    """(terms,): the information that each term carries about this field."""
    network: Network

    def probabilities(self, bag: SparseRows, vocabulary: Vocabulary) -> np.ndarray:
        """(narratives, codes)"""
        inputs = _inputs(bag, self.term_weights, vocabulary)
        return softmax(self.network.scores(inputs) / TEMPERATURE)

    def positions(self, values: np.ndarray) -> np.ndarray:
        return code_positions(self.codes, values)

    def widened(self, terms: int) -> FieldClassifier:
        """The same classifier for a vocabulary that has grown to this many terms."""
        added = terms - len(self.term_weights)
        first, *others = self.network.layers
        first = Layer(np.pad(first.weights, ((0, added), (0, 0))), first.bias)
        term_weights = np.pad(self.term_weights, (0, added))
        return replace(self, term_weights=term_weights, network=Network((first, *others)))


def code_positions(codes: Iterable[str], values: np.ndarray) -> np.ndarray:
    """Each value's place among `codes`, or -1."""
    positions = {code: position for position, code in enumerate(codes)}
    return np.array([positions.get(value, -1) for value in values], np.int64)


def train_classifier(
    field: str,
    codes: tuple[str, ...],
    bag: SparseRows,
    targets: np.ndarray,
    vocabulary: Vocabulary,
    seed: int,
    progress: Progress = SILENT,
    epochs: int | None = None,
) -> FieldClassifier:
    """`targets` is (rows, codes): each row's probabilities, which are one-hot for a known code."""
    rows = len(targets)
    term_weights = _divergence(bag, targets)
    term_weights[[" " in term for term in vocabulary.terms]] *= _PAIR_WEIGHT
    term_weights /= max(term_weights[bag.indices].mean(), 1e-3)
    settings = NetworkSettings(
        hidden=(128 if rows > 15_000 else 64,),
        dropout=0.5,
        learning_rate=0.003,
        epochs=epochs or int(np.clip(300_000 // rows, 2, 12)),
        anneal=True,
    )
    inputs = _inputs(bag, term_weights, vocabulary)
    network = train_network(inputs, targets, len(codes), cross_entropy, settings, seed, progress)
    # Weights on a coarse grid predict as well and compress to a third of the size.
    layers = (
        Layer(np.round(layer.weights * _WEIGHT_STEPS) / _WEIGHT_STEPS, layer.bias)
        for layer in network.layers
    )
    return FieldClassifier(field, codes, rows, term_weights, Network(tuple(layers)))


def _divergence(bag: SparseRows, targets: np.ndarray) -> np.ndarray:
    """How far each term moves the codes' shares (Kullback–Leibler)."""
    counts = bag.with_data(np.ones_like(bag.data)).to_scipy().T @ targets
    overall = (counts.sum(axis=0) + 1) / (counts.sum() + targets.shape[1])
    shares = (counts + _PRIOR_ROWS * overall) / (counts.sum(axis=1, keepdims=True) + _PRIOR_ROWS)
    return np.maximum((shares * np.log(shares / overall)).sum(axis=1), 0)


def _inputs(bag: SparseRows, term_weights: np.ndarray, vocabulary: Vocabulary) -> FeatureMatrix:
    weighted = bag.with_data(bag.data * term_weights[bag.indices] / 4)
    return FeatureMatrix(unit_rows(weighted @ vocabulary.vectors), weighted)


def cross_fit(
    field: str,
    codes: tuple[str, ...],
    bag: SparseRows,
    positions: np.ndarray,
    folds: np.ndarray,
    vocabulary: Vocabulary,
    seed: int,
    progress: Progress,
) -> tuple[FieldClassifier, np.ndarray]:
    """A classifier, and each case's suggestions from a classifier that has not seen that case.

    On its own training rows a classifier is nearly always right, and the outcome model would
    learn to trust it more than it deserves.
    """

    def train(rows: np.ndarray, step: Progress) -> FieldClassifier:
        coded = np.flatnonzero(rows & (positions >= 0))
        targets = np.eye(len(codes), dtype=np.float32)[positions[coded]]
        return train_classifier(field, codes, bag[coded], targets, vocabulary, seed, step)

    learned_from = [folds != fold for fold in range(folds.max() + 1)]
    whole, *partials = progress.map(*(partial(train, rows) for rows in [folds >= 0, *learned_from]))
    chances = np.empty((len(folds), len(codes)), np.float32)
    for classifier, rows in zip(partials, learned_from, strict=True):
        chances[~rows] = classifier.probabilities(bag[~rows], vocabulary)
    return whole, chances
