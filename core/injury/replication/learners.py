"""The paper's four classifiers and two regressors (sections 2.13 and 2.14).

Each learns from `inputs.train` and answers for `inputs.test`.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from core.injury.model.matrix import FeatureMatrix
from core.injury.model.network import (
    Loss,
    NetworkSettings,
    cross_entropy,
    softmax,
    softplus,
    softplus_squared_error,
    train_network,
)
from core.injury.replication.fixed_fields import Encoded
from core.progress import Progress

TREES = 30
DROPOUT = 0.3
LEARNING_RATE = 0.001
# The paper gives neither the layers' sizes nor the length of training.
HIDDEN = (128, 64)
EPOCHS = 12
LEAST_STEPS = 200
_BATCH = 128

Learner = Callable[[Encoded, np.ndarray, int, Progress], np.ndarray]
"""(inputs, training targets, seed, progress) to days, or to probabilities of the classes seen."""


def logistic_regression(
    inputs: Encoded, classes: np.ndarray, seed: int, progress: Progress
) -> np.ndarray:
    inputs = _standardised(inputs)
    with warnings.catch_warnings():
        # The limit on steps bounds the time; what is left to gain by then is in the fourth decimal.
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = LogisticRegression(max_iter=200, tol=1e-3).fit(inputs.train, classes)
    return model.predict_proba(inputs.test)


def decision_tree(
    inputs: Encoded, classes: np.ndarray, seed: int, progress: Progress
) -> np.ndarray:
    model = DecisionTreeClassifier(criterion="gini", random_state=seed)
    return model.fit(inputs.train, classes).predict_proba(inputs.test)


def random_forest(
    inputs: Encoded, classes: np.ndarray, seed: int, progress: Progress
) -> np.ndarray:
    model = RandomForestClassifier(criterion="gini", random_state=seed)
    return _grown(model, inputs.train, classes, progress).predict_proba(inputs.test)


def neural_network(
    inputs: Encoded, classes: np.ndarray, seed: int, progress: Progress
) -> np.ndarray:
    seen, places = np.unique(classes, return_inverse=True)
    return softmax(_network_scores(inputs, places, len(seen), cross_entropy, seed, progress))


def forest_for_days(inputs: Encoded, days: np.ndarray, seed: int, progress: Progress) -> np.ndarray:
    model = RandomForestRegressor(criterion="squared_error", random_state=seed)
    return _grown(model, inputs.train, days, progress).predict(inputs.test)


def network_for_days(
    inputs: Encoded, days: np.ndarray, seed: int, progress: Progress
) -> np.ndarray:
    # In units of the mean absence, since steps of 0.001 would take an age to reach 50 days.
    unit = days.mean()
    scores = _network_scores(inputs, days / unit, 1, softplus_squared_error, seed, progress)
    return softplus(scores[:, 0]) * unit


CLASSIFIERS: dict[str, Learner] = {
    "Logistic regression": logistic_regression,
    "Decision tree": decision_tree,
    "Random forest": random_forest,
    "Neural network": neural_network,
}
REGRESSORS: dict[str, Learner] = {
    "Random forest": forest_for_days,
    "Neural network": network_for_days,
}


def _standardised(inputs: Encoded) -> Encoded:
    scaler = StandardScaler().fit(inputs.train)
    return Encoded(scaler.transform(inputs.train), scaler.transform(inputs.test))


def _grown(forest: Any, inputs: np.ndarray, targets: np.ndarray, progress: Progress) -> Any:
    """One tree at a time, so that the work can be stopped between them."""
    for grown in range(TREES):
        progress.report(grown / TREES)
        forest.set_params(n_estimators=grown + 1, warm_start=True).fit(inputs, targets)
    return forest


def _network_scores(
    inputs: Encoded, targets: np.ndarray, outputs: int, loss: Loss, seed: int, progress: Progress
) -> np.ndarray:
    inputs = _standardised(inputs)
    epochs = max(EPOCHS, LEAST_STEPS * _BATCH // max(len(targets), _BATCH))
    settings = NetworkSettings(HIDDEN, DROPOUT, LEARNING_RATE, epochs, _BATCH)
    network = train_network(
        FeatureMatrix.of(inputs.train), targets, outputs, loss, settings, seed, progress
    )
    return network.scores(FeatureMatrix.of(inputs.test))
