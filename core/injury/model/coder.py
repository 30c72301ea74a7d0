"""Reads one coded field, such as the body part, from the narrative."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from core.injury.model.inputs import Inputs
from core.injury.model.losses import cross_entropy, softmax
from core.injury.model.network import Layer, Network, Recipe, train_network
from core.injury.model.scanner import Scanner
from core.injury.register.fields import FIELDS
from core.injury.text.vocabulary import Vocabulary, unit_rows, with_values
from core.progress import SILENT, Progress

SUGGESTED_FIELDS = ("body_part", "nature", "accident_type")
_PRIOR_ROWS = 30
_WEIGHT_STEPS = 256
# A word stands in two pairs, which would otherwise drown it.
_PAIR_SALIENCE = 0.4
# The network is surer than it is right; this brings the two together on held-out narratives.
_TEMPERATURE = 1.25
_SCANNER_SHARE = 0.4


@dataclass(frozen=True)
class Coder:
    field: str
    codes: tuple[str, ...]
    rows: int
    """How many coded narratives it learned from."""
    salience: np.ndarray
    """(terms,): how much each term tells about this field."""
    network: Network
    scanner: Scanner | None = None
    """A second opinion, from the order of the words. Too slow to train inside a study."""

    def probabilities(
        self, bag: sparse.csr_array, worded: Iterable[list[str]], vocabulary: Vocabulary
    ) -> np.ndarray:
        """(narratives, codes). Only a scanner reads `worded`."""
        scores = self.network.scores(_inputs(bag, self.salience, vocabulary)) / _TEMPERATURE
        if self.scanner is not None:
            scores += _SCANNER_SHARE * (self.scanner.scores(worded) - scores)
        return softmax(scores)

    def positions(self, values: np.ndarray) -> np.ndarray:
        return code_positions(self.codes, values)

    def widened(self, terms: int) -> Coder:
        """The same coder for a vocabulary that has grown to this many terms."""
        added = terms - len(self.salience)
        first, *others = self.network.layers
        first = Layer(np.pad(first.weights, ((0, added), (0, 0))), first.bias)
        salience = np.pad(self.salience, (0, added))
        return replace(self, salience=salience, network=Network((first, *others)))


def code_positions(codes: Iterable[str], values: np.ndarray) -> np.ndarray:
    """Each value's place among `codes`, or -1."""
    positions = {code: position for position, code in enumerate(codes)}
    return np.array([positions.get(value, -1) for value in values], np.int64)


def train_coder(
    field: str,
    bag: sparse.csr_array,
    positions: np.ndarray,
    vocabulary: Vocabulary,
    seed: int,
    progress: Progress = SILENT,
) -> Coder:
    codes = tuple(FIELDS[field].labels)
    rows = len(positions)
    salience = _divergence(bag, positions, len(codes))
    salience[[" " in term for term in vocabulary.terms]] *= _PAIR_SALIENCE
    salience /= max(salience[bag.indices].mean(), 1e-3)
    recipe = Recipe(
        hidden=(128 if rows > 15_000 else 64,),
        dropout=0.5,
        learning_rate=0.003,
        epochs=int(np.clip(300_000 // rows, 2, 12)),
        anneal=True,
    )
    inputs = _inputs(bag, salience, vocabulary)
    network = train_network(inputs, positions, len(codes), cross_entropy, recipe, seed, progress)
    # Weights on a coarse grid predict as well and compress to a third of the size.
    layers = (
        Layer(np.round(layer.weights * _WEIGHT_STEPS) / _WEIGHT_STEPS, layer.bias)
        for layer in network.layers
    )
    return Coder(field, codes, rows, salience, Network(tuple(layers)))


def _divergence(bag: sparse.csr_array, positions: np.ndarray, codes: int) -> np.ndarray:
    """How far each term moves the codes' shares (Kullback–Leibler)."""
    counts = with_values(bag, np.ones_like(bag.data)).T @ np.eye(codes, dtype=np.float32)[positions]
    overall = (counts.sum(axis=0) + 1) / (counts.sum() + codes)
    shares = (counts + _PRIOR_ROWS * overall) / (counts.sum(axis=1, keepdims=True) + _PRIOR_ROWS)
    return np.maximum((shares * np.log(shares / overall)).sum(axis=1), 0)


def _inputs(bag: sparse.csr_array, salience: np.ndarray, vocabulary: Vocabulary) -> Inputs:
    weighted = with_values(bag, bag.data * salience[bag.indices] / 4)
    return Inputs(unit_rows(weighted @ vocabulary.vectors), weighted)
