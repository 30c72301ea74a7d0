"""A convolutional network: slides over a narrative and keeps each filter's strongest match.

Words and pairs cannot tell "pain in his left knee" from "kneeling on his left knee"; this can.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from core.injury.model.network import Layer, annealed, cross_entropy, dropout_mask
from core.injury.text.vocabulary import Vocabulary
from core.progress import SILENT, Progress

WINDOW = 5
_DIMENSIONS = 48
_FILTERS = 128
_EPOCHS = 6
_BATCH = 128
_LEARNING_RATE = 0.003
_DROPOUT = 0.3
_WORD_DROPOUT = 0.1
# Narratives of like length are read together, in groups that fit the processor's cache.
_GROUP = 32
_LENGTH_JITTER = 12


@dataclass(frozen=True)
class Scanner:
    words: tuple[str, ...]
    vectors: np.ndarray
    """(1 + words, dimensions). Row 0 stands for no word, and is zero."""
    filters: Layer
    output: Layer

    def scores(self, narratives: Iterable[list[str]]) -> np.ndarray:
        """(narratives, codes), before any softmax."""
        numbered = self.numbered(narratives)
        order = np.argsort([len(numbers) for numbers in numbered])
        strongest = np.empty((len(order), len(self.filters.bias)), self.vectors.dtype)
        for start in range(0, len(order), _GROUP):
            rows = order[start : start + _GROUP]
            strongest[rows] = self._strongest(padded([numbered[row] for row in rows]))
        hidden = np.maximum(strongest + self.filters.bias, 0)
        return hidden @ self.output.weights + self.output.bias

    def numbered(self, narratives: Iterable[list[str]]) -> list[list[int]]:
        """Each narrative as rows of `vectors`, without the words that have none."""
        return [list(filter(None, map(self._rows.get, words))) for words in narratives]

    @property
    def parameters(self) -> list[np.ndarray]:
        filters, output = self.filters, self.output
        return [self.vectors, filters.weights, filters.bias, output.weights, output.bias]

    def gradients(
        self, numbers: np.ndarray, classes: np.ndarray, mask: np.ndarray
    ) -> tuple[float, list[np.ndarray]]:
        """The loss and its gradient for each of `parameters`, with the filters scaled by `mask`."""
        windows = sliding_window_view(numbers, WINDOW, axis=1)
        inputs = self.vectors.take(windows, axis=0).reshape(-1, len(self.filters.weights))
        matches = _by_place(inputs @ self.filters.weights, windows)
        places = matches.argmax(axis=1)
        hidden = np.maximum(matches.max(axis=1) + self.filters.bias, 0) * mask
        loss, by_score = cross_entropy(hidden @ self.output.weights + self.output.bias, classes)
        by_hidden = (by_score @ self.output.weights.T) * mask * (hidden > 0)
        # Only the window where a filter matched best has a part in the loss.
        rows, filters = np.nonzero(by_hidden)
        winners = (rows * windows.shape[1] + places[rows, filters], filters)
        by_match = sparse.csr_array((by_hidden[rows, filters], winners), (len(inputs), len(mask.T)))
        by_use = (by_match @ self.filters.weights.T).reshape(windows.size, -1)
        used = windows.ravel()
        uses = sparse.csc_array(
            (used > 0, used, np.arange(len(used) + 1)), (len(self.vectors), len(used))
        )
        by_filters = [(by_match.T @ inputs).T, by_hidden.sum(axis=0)]
        return loss, [uses @ by_use, *by_filters, hidden.T @ by_score, by_score.sum(axis=0)]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words, 1)}

    @cached_property
    def _shares(self) -> np.ndarray:
        """(WINDOW × vectors, filters): what each word adds to a match from each place."""
        return np.vstack([self.vectors @ part for part in np.split(self.filters.weights, WINDOW)])

    def _strongest(self, numbers: np.ndarray) -> np.ndarray:
        """Once the weights are fixed, adding up shares takes half the time of multiplying."""
        windows = sliding_window_view(numbers, WINDOW, axis=1)
        shares = (windows + np.arange(WINDOW) * len(self.vectors)).ravel()
        picks = (np.ones(len(shares), np.float32), shares, np.arange(0, len(shares) + 1, WINDOW))
        sums = sparse.csr_array(picks, (len(shares) // WINDOW, len(self._shares)))
        return _by_place(sums @ self._shares, windows).max(axis=1)


def _by_place(matches: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """(narratives, places, filters). A window that is centred on no word matches nothing."""
    matches = matches.reshape(*windows.shape[:2], -1)
    matches[windows[:, :, WINDOW // 2] == 0] = -np.inf
    return matches


def padded(numbered: Sequence[list[int]]) -> np.ndarray:
    """One row for each narrative, with room for a window around its first and last word."""
    numbers = np.zeros((len(numbered), max(1, *map(len, numbered)) + WINDOW - 1), np.intp)
    for row, words in zip(numbers, numbered, strict=True):
        row[WINDOW // 2 : WINDOW // 2 + len(words)] = words
    return numbers


def train_scanner(
    narratives: Sequence[list[str]],
    classes: np.ndarray,
    codes: int,
    vocabulary: Vocabulary,
    seed: int,
    progress: Progress = SILENT,
) -> Scanner:
    """Fit by Adam, starting from the main axes of the vocabulary's word vectors."""
    rng = np.random.default_rng(seed)
    scanner = _untrained(vocabulary, codes, rng)
    numbered = scanner.numbered(narratives)
    lengths = np.array([len(numbers) for numbers in numbered])
    optimisers = [_Adam(values) for values in scanner.parameters]
    count = max(1, len(numbered) // _BATCH)
    for epoch in range(_EPOCHS):
        order = np.argsort(lengths + rng.random(len(lengths)) * _LENGTH_JITTER)
        batches = np.array_split(order, count)
        for step, batch in enumerate(rng.permutation(count)):
            done = (epoch + step / count) / _EPOCHS
            progress.report(done)
            rows = batches[batch]
            numbers = padded([numbered[row] for row in rows])
            numbers *= rng.random(numbers.shape) > _WORD_DROPOUT
            mask = dropout_mask((len(rows), _FILTERS), _DROPOUT, rng)
            _, gradients = scanner.gradients(numbers, classes[rows], mask)
            for optimiser, gradient in zip(optimisers, gradients, strict=True):
                optimiser.step(gradient, _LEARNING_RATE * annealed(done))
    # Half precision predicts as well, and is stored in half the room.
    for values in scanner.parameters:
        values[:] = values.astype(np.float16)
    return scanner


def _untrained(vocabulary: Vocabulary, codes: int, rng: np.random.Generator) -> Scanner:
    def layer(below: int, above: int, scale: float) -> Layer:
        weights = rng.standard_normal((below, above), np.float32) * (scale * below**-0.5)
        return Layer(weights, np.zeros(above, np.float32))

    words = tuple(term for term in vocabulary.terms if " " not in term)
    vectors = vocabulary.vectors[[vocabulary.columns[word] for word in words], :_DIMENSIONS]
    filters = layer(WINDOW * vectors.shape[1], _FILTERS, 1)
    return Scanner(
        words, np.pad(3 * vectors, ((1, 0), (0, 0))), filters, layer(_FILTERS, codes, 0.3)
    )


class _Adam:
    def __init__(self, values: np.ndarray) -> None:
        self._values = values
        self._mean, self._square = np.zeros_like(values), np.zeros_like(values)
        self._steps = 0

    def step(self, gradient: np.ndarray, rate: float) -> None:
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.01 * (np.square(gradient) - self._square)
        self._values -= rate * self._mean / np.sqrt(self._square / (1 - 0.99**self._steps) + 1e-4)
