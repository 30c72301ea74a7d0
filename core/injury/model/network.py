"""A small feed-forward network with ReLU layers and dropout, which scikit-learn lacks."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from core.injury.model.inputs import Inputs
from core.injury.model.losses import Loss
from core.progress import SILENT, Progress


@dataclass(frozen=True)
class Layer:
    weights: np.ndarray
    bias: np.ndarray


@dataclass(frozen=True)
class Network:
    layers: tuple[Layer, ...]

    def scores(self, inputs: Inputs) -> np.ndarray:
        """The last layer's values, before any softmax or softplus."""
        return self._forward(inputs, [1.0] * (len(self.layers) - 1))[-1]

    def gradients(
        self, inputs: Inputs, targets: np.ndarray, loss: Loss, masks: Sequence[np.ndarray]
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

    def _forward(self, inputs: Inputs, masks: Sequence[np.ndarray | float]) -> list[np.ndarray]:
        values = [inputs @ self.layers[0].weights + self.layers[0].bias]
        for layer, mask in zip(self.layers[1:], masks, strict=True):
            values[-1] = np.maximum(values[-1], 0) * mask
            values.append(values[-1] @ layer.weights + layer.bias)
        return values


@dataclass(frozen=True)
class Recipe:
    """How to train a network. With `anneal`, the rate falls to zero over the second half."""

    hidden: tuple[int, ...]
    dropout: float
    learning_rate: float
    epochs: int
    batch: int = 128
    anneal: bool = False


def train_network(
    inputs: Inputs,
    targets: np.ndarray,
    outputs: int,
    loss: Loss,
    recipe: Recipe,
    seed: int,
    progress: Progress = SILENT,
) -> Network:
    """Fit by RMSprop. A step touches only the weights of the words in its batch."""
    rng = np.random.default_rng(seed)
    network = _untrained(inputs, [*recipe.hidden, outputs], rng)
    optimisers = [_RmsProp(layer) for layer in network.layers]
    first, *others = network.layers
    batches = math.ceil(len(inputs) / recipe.batch)
    for epoch in range(recipe.epochs):
        for step, rows in enumerate(np.array_split(rng.permutation(len(inputs)), batches)):
            done = (epoch + step / batches) / recipe.epochs
            if step % 64 == 0:
                progress.report(done)
            batch, columns = inputs[rows].compact()
            touched = Network((Layer(first.weights[columns], first.bias), *others))
            masks = [dropout_mask((len(rows), n), recipe.dropout, rng) for n in recipe.hidden]
            _, gradients = touched.gradients(batch, targets[rows], loss, masks)
            rate = recipe.learning_rate * (annealed(done) if recipe.anneal else 1)
            optimisers[0].step(gradients[0], rate, columns)
            for optimiser, gradient in zip(optimisers[1:], gradients[1:], strict=True):
                optimiser.step(gradient, rate, slice(None))
    return network


def annealed(done: float) -> float:
    """The share of the learning rate that is left once this share of the training is done."""
    return min(1, 2 * (1 - done))


def dropout_mask(shape: tuple[int, int], dropout: float, rng: np.random.Generator) -> np.ndarray:
    """Zero for dropped units; the others grow to make up for them, so predicting needs no mask."""
    return (rng.random(shape, dtype=np.float32) >= dropout) / np.float32(1 - dropout)


def _untrained(inputs: Inputs, sizes: list[int], rng: np.random.Generator) -> Network:
    layers: list[Layer] = []
    for below, above in pairwise([inputs.dense.shape[1], *sizes]):
        weights = rng.standard_normal((below, above), dtype=np.float32) * math.sqrt(2 / below)
        if not layers:
            # Words start at zero, so one that training never meets adds no noise.
            weights = np.pad(weights, ((0, inputs.rare.shape[1]), (0, 0)))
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
