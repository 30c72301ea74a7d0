"""Predicts one coded field, such as the body part, from the narrative."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from core.injury.model.matrix import FeatureMatrix
from core.injury.model.network import (
    Layer,
    Network,
    NetworkSettings,
    cross_entropy,
    softmax,
    train_network,
)
from core.injury.model.scanner import Scanner
from core.injury.text.tokens import words_of
from core.injury.text.vocabulary import Vocabulary, unit_rows, with_values
from core.progress import SILENT, Progress

SUGGESTED_FIELDS = ("body_part", "nature", "accident_type")
_PRIOR_ROWS = 30
_WEIGHT_STEPS = 256
# A word stands in two pairs, which would otherwise drown it.
_PAIR_WEIGHT = 0.4
# The network is surer than it is right; this brings the two together on held-out narratives.
_TEMPERATURE = 1.25
_SCANNER_SHARE = 0.4


@dataclass(frozen=True)
class FieldClassifier:
    field: str
    codes: tuple[str, ...]
    rows: int
    """How many coded narratives it learned from."""
    term_weights: np.ndarray
    """(terms,): the information that each term carries about this field."""
    network: Network
    scanner: Scanner | None = None
    """A second opinion, from the order of the words. Too slow to train inside a study."""

    def probabilities(
        self, bag: sparse.csr_array, tokenised: Iterable[list[str]], vocabulary: Vocabulary
    ) -> np.ndarray:
        """(narratives, codes). Only a scanner reads `tokenised`."""
        scores = self.network.scores(_inputs(bag, self.term_weights, vocabulary)) / _TEMPERATURE
        if self.scanner is not None:
            scores += _SCANNER_SHARE * (self.scanner.scores(tokenised) - scores)
        return softmax(scores)

    def in_chunks(
        self, bag: sparse.csr_array, narratives: np.ndarray, vocabulary: Vocabulary, step: Progress
    ) -> np.ndarray:
        return np.vstack(
            [
                self.probabilities(bag[rows], map(words_of, narratives[rows]), vocabulary)
                for rows in step.chunks(len(narratives))
            ]
        )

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
    bag: sparse.csr_array,
    positions: np.ndarray,
    vocabulary: Vocabulary,
    seed: int,
    progress: Progress = SILENT,
) -> FieldClassifier:
    rows = len(positions)
    term_weights = _divergence(bag, positions, len(codes))
    term_weights[[" " in term for term in vocabulary.terms]] *= _PAIR_WEIGHT
    term_weights /= max(term_weights[bag.indices].mean(), 1e-3)
    settings = NetworkSettings(
        hidden=(128 if rows > 15_000 else 64,),
        dropout=0.5,
        learning_rate=0.003,
        epochs=int(np.clip(300_000 // rows, 2, 12)),
        anneal=True,
    )
    inputs = _inputs(bag, term_weights, vocabulary)
    network = train_network(inputs, positions, len(codes), cross_entropy, settings, seed, progress)
    # Weights on a coarse grid predict as well and compress to a third of the size.
    layers = (
        Layer(np.round(layer.weights * _WEIGHT_STEPS) / _WEIGHT_STEPS, layer.bias)
        for layer in network.layers
    )
    return FieldClassifier(field, codes, rows, term_weights, Network(tuple(layers)))


def _divergence(bag: sparse.csr_array, positions: np.ndarray, codes: int) -> np.ndarray:
    """How far each term moves the codes' shares (Kullback–Leibler)."""
    counts = with_values(bag, np.ones_like(bag.data)).T @ np.eye(codes, dtype=np.float32)[positions]
    overall = (counts.sum(axis=0) + 1) / (counts.sum() + codes)
    shares = (counts + _PRIOR_ROWS * overall) / (counts.sum(axis=1, keepdims=True) + _PRIOR_ROWS)
    return np.maximum((shares * np.log(shares / overall)).sum(axis=1), 0)


def _inputs(
    bag: sparse.csr_array, term_weights: np.ndarray, vocabulary: Vocabulary
) -> FeatureMatrix:
    weighted = with_values(bag, bag.data * term_weights[bag.indices] / 4)
    return FeatureMatrix(unit_rows(weighted @ vocabulary.vectors), weighted)


def cross_fit(
    field: str,
    codes: tuple[str, ...],
    bag: sparse.csr_array,
    narratives: np.ndarray,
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
    count = int(folds.max()) + 1
    steps = progress.parts(count + 1)

    def train(rows: np.ndarray, step: Progress) -> FieldClassifier:
        coded = np.flatnonzero(rows & (positions >= 0))
        return train_classifier(field, codes, bag[coded], positions[coded], vocabulary, seed, step)

    chances = np.empty((len(folds), len(codes)), np.float32)
    for fold in range(count):
        classifier = train(folds != fold, steps[fold].part(0, 0.9))
        held = np.flatnonzero(folds == fold)
        step = steps[fold].part(0.9, 1)
        chances[held] = classifier.in_chunks(bag[held], narratives[held], vocabulary, step)
    return train(folds >= 0, steps[-1]), chances
