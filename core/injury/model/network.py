"""Loss functions, and a feed-forward network with ReLU and dropout, which scikit-learn lacks."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from core.injury.model.matrix import FeatureMatrix, TrainingBatch
from core.progress import SILENT, Progress
from core.stats import log_losses

Loss = Callable[[np.ndarray, np.ndarray], tuple[float, np.ndarray]]


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def softplus(scores: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, scores)


def cross_entropy(scores: np.ndarray, classes: np.ndarray) -> tuple[float, np.ndarray]:
    """The loss of softmax scores (rows, classes), against true classes or their probabilities."""
    gradient = softmax(scores)
    if classes.ndim == 2:
        return float(-(classes * np.log(gradient + 1e-15)).sum()), gradient - classes
    loss = log_losses(gradient, classes).sum(dtype=np.float64)
    gradient[np.arange(len(classes)), classes] -= 1
    return float(loss), gradient


def squared_error(scores: np.ndarray, values: np.ndarray) -> tuple[float, np.ndarray]:
    """Half the squared error, for scores of shape (rows, 1)."""
    error = scores - values[:, None].astype(scores.dtype)
    return float(np.square(error).sum(dtype=np.float64) / 2), error


def softplus_squared_error(scores: np.ndarray, values: np.ndarray) -> tuple[float, np.ndarray]:
    """The loss of a softplus output, which cannot go below zero."""
    output = softplus(scores)
    loss, error = squared_error(output, values)
    return loss, error * -np.expm1(-output)


@dataclass(frozen=True)
class Layer:
    weights: np.ndarray
    bias: np.ndarray


@dataclass(frozen=True)
class Network:
    layers: tuple[Layer, ...]

    def scores(self, inputs: FeatureMatrix) -> np.ndarray:
        """The last layer's values, before any softmax or softplus."""
        return self._forward(inputs, [1.0] * (len(self.layers) - 1))[-1]

    def gradients(
        self, inputs: TrainingBatch, targets: np.ndarray, loss: Loss, masks: Sequence[np.ndarray]
    ) -> tuple[float, list[Layer]]:
        """The loss and its gradient for each layer, with the hidden units scaled by `masks`."""
        *hidden, scores = self._forward(inputs, masks)
        value, gradient = loss(scores, targets)
        gradients = []
        for layer, below, mask in reversed(list(zip(self.layers[1:], hidden, masks, strict=True))):
            gradients.append(Layer(below.T @ gradient, gradient.sum(axis=0)))
            gradient = (gradient @ layer.weights.T) * mask * (below > 0)
        gradients.append(Layer(inputs.weight_gradient(gradient), gradient.sum(axis=0)))
        return value, gradients[::-1]

    def _forward(
        self, inputs: FeatureMatrix | TrainingBatch, masks: Sequence[np.ndarray | float]
    ) -> list[np.ndarray]:
        values = [inputs @ self.layers[0].weights + self.layers[0].bias]
        for layer, mask in zip(self.layers[1:], masks, strict=True):
            values[-1] = np.maximum(values[-1], 0) * mask
            values.append(values[-1] @ layer.weights + layer.bias)
        return values


@dataclass(frozen=True)
class NetworkSettings:
    """How to train a network. With `anneal`, the rate falls to zero over the second half."""

    hidden: tuple[int, ...]
    dropout: float
    learning_rate: float
    epochs: int
    batch: int = 128
    anneal: bool = False


def train_network(
    inputs: FeatureMatrix,
    targets: np.ndarray,
    outputs: int,
    loss: Loss,
    settings: NetworkSettings,
    seed: int,
    progress: Progress = SILENT,
) -> Network:
    """Fit by RMSprop. A step touches only the weights of the words in its batch."""
    rng = np.random.default_rng(seed)
    network = _untrained(inputs, [*settings.hidden, outputs], rng)
    optimisers = [_RmsProp(layer) for layer in network.layers]
    first, *others = network.layers
    batches = math.ceil(len(inputs) / settings.batch)
    for epoch in range(settings.epochs):
        for step, rows in enumerate(np.array_split(rng.permutation(len(inputs)), batches)):
            done = (epoch + step / batches) / settings.epochs
            if step % 64 == 0:
                progress.report(done)
            batch = TrainingBatch(inputs[rows])
            touched = Network((Layer(first.weights[batch.columns], first.bias), *others))
            masks = [dropout_mask((len(rows), n), settings.dropout, rng) for n in settings.hidden]
            _, gradients = touched.gradients(batch, targets[rows], loss, masks)
            rate = settings.learning_rate * (annealed(done) if settings.anneal else 1)
            optimisers[0].step(gradients[0], rate, batch.columns)
            for optimiser, gradient in zip(optimisers[1:], gradients[1:], strict=True):
                optimiser.step(gradient, rate, slice(None))
    return network


def annealed(done: float) -> float:
    """The share of the learning rate that is left once this share of the training is done."""
    return min(1, 2 * (1 - done))


def dropout_mask(shape: tuple[int, int], dropout: float, rng: np.random.Generator) -> np.ndarray:
    """Zero for dropped units; the others grow to make up for them, so predicting needs no mask."""
    return (rng.random(shape, dtype=np.float32) >= dropout) / np.float32(1 - dropout)


def _untrained(inputs: FeatureMatrix, sizes: list[int], rng: np.random.Generator) -> Network:
    layers: list[Layer] = []
    for below, above in pairwise([inputs.dense.shape[1], *sizes]):
        weights = rng.standard_normal((below, above), dtype=np.float32) * math.sqrt(2 / below)
        if not layers:
            # Words start at zero, so one that training never meets adds no noise.
            weights = np.pad(weights, ((0, inputs.sparse.width), (0, 0)))
        layers.append(Layer(weights, np.zeros(above, np.float32)))
    return Network(tuple(layers))


class _RmsProp:
    """Scales each input's step by the recent size of its gradient."""

    MEMORY = 0.99

    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self._weight_squares = np.zeros(len(layer.weights), np.float32)
        self._bias_square = np.zeros(1, np.float32)

    def step(self, gradient: Layer, rate: float, rows: np.ndarray | slice) -> None:
        weights, bias = gradient.weights, gradient.bias[None]
        self._layer.weights[rows] -= weights * self._scale(
            self._weight_squares, rows, weights, rate
        )
        self._layer.bias[:] -= (bias * self._scale(self._bias_square, slice(None), bias, rate))[0]

    def _scale(
        self, squares: np.ndarray, rows: np.ndarray | slice, gradient: np.ndarray, rate: float
    ) -> np.ndarray:
        latest = np.einsum("ij,ij->i", gradient, gradient) / gradient.shape[1]
        squares[rows] = self.MEMORY * squares[rows] + (1 - self.MEMORY) * latest
        # The floor stops a word whose rows are already right from taking a full step.
        return rate / np.sqrt(squares[rows, None] + 1e-3)
