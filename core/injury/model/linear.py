"""Penalised linear fits: logistic regression for the outcome and ridge for the days."""

import numpy as np
from scipy.optimize import minimize

from core.injury.model.inputs import Inputs
from core.injury.model.losses import Loss
from core.progress import Progress

_MOST_STEPS = 80


def fit_linear(
    inputs: Inputs,
    targets: np.ndarray,
    loss: Loss,
    prior: np.ndarray,
    penalty: float,
    progress: Progress,
) -> np.ndarray:
    """Weights (inputs.width, outputs) that minimise the loss plus the distance from `prior`.

    With the starter's weights as the prior, a few rows adjust it and many rows replace it.
    scikit-learn can only pull weights towards zero, and cannot be cancelled.
    """
    offset = inputs @ prior
    used, columns = inputs.compact()
    shape = (len(columns), prior.shape[1])
    # Steps are taken in units of each column's rough curvature, so that none holds up the rest.
    unit = (penalty + 0.01 * used.column_squares()[:, None]) ** -0.5
    steps = 0

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal steps
        steps += 1
        progress.report(min(steps / _MOST_STEPS, 1))
        change = flat.reshape(shape).astype(np.float32) * unit
        value, gradient = loss(offset + used @ change, targets)
        value += penalty * float(np.square(change).sum(dtype=np.float64)) / 2
        return value, ((used.weight_gradient(gradient) + penalty * change) * unit).ravel()

    options = {"maxfun": _MOST_STEPS, "ftol": 2e-5, "maxcor": 6}
    best = minimize(
        objective, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options
    )
    weights = prior.copy()
    weights[columns] += best.x.reshape(shape) * unit
    return weights
