"""What training minimises. Each loss returns its sum over the rows and its gradient."""

from collections.abc import Callable

import numpy as np

Loss = Callable[[np.ndarray, np.ndarray], tuple[float, np.ndarray]]


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def softplus(scores: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, scores)


def surprise(probabilities: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each row's log loss. The floor keeps one confident miss from making the mean infinite."""
    return -np.log(np.maximum(probabilities[np.arange(len(classes)), classes], 1e-15))


def cross_entropy(scores: np.ndarray, classes: np.ndarray) -> tuple[float, np.ndarray]:
    """The loss of a softmax output, for scores of shape (rows, classes)."""
    gradient = softmax(scores)
    loss = surprise(gradient, classes).sum(dtype=np.float64)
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
