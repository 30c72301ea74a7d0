"""Both methods as scikit-learn classifiers, for researchers' own pipelines."""

from dataclasses import fields
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from core.progress import SILENT
from core.risk.forest import CLASSES, CUTS, LEVELS
from core.risk.forest.growing import Workers
from core.risk.learning.dataset import Dataset
from core.risk.learning.methods import fit, random_streams
from core.risk.learning.settings import ENSEMBLE, PAPER, BadInput, Method, Settings, TooLittleData


class PSORandomForest(ClassifierMixin, BaseEstimator):
    """The paper's PSO-RF: a swarm chooses the factors on which a random forest is grown.

    The parameters are those of `Settings`. `X` may hold NaN. A column of whole numbers from 1 to 5
    is used as it is; any other is first cut into five levels. There may be up to five classes.

    After `fit`, `support_` marks the chosen factors, `curves_` holds the convergence curves and
    `model_` the `RiskModel`. A whole-number `random_state` gives the model that `train` gives
    with that seed, whatever `n_jobs` is; by default all cores are used.
    """

    method: ClassVar[Method] = "paper"

    def __init__(
        self,
        *,
        swarms: int = PAPER.swarms,
        particles: int = PAPER.particles,
        iterations: int = PAPER.iterations,
        trees: int = PAPER.trees,
        folds: int = PAPER.folds,
        inertia: float = PAPER.inertia,
        cognitive: float = PAPER.cognitive,
        social: float = PAPER.social,
        limit: float = PAPER.limit,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.swarms = swarms
        self.particles = particles
        self.iterations = iterations
        self.trees = trees
        self.folds = folds
        self.inertia = inertia
        self.cognitive = cognitive
        self.social = social
        self.limit = limit
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from `X` (rows, factors) and `y` (rows,). Rows of equal `groups` share a fold."""
        settings = Settings(**{each.name: getattr(self, each.name) for each in fields(Settings)})
        X, y = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        check_classification_targets(y)
        self.classes_, ranks = np.unique(y, return_inverse=True)
        if len(self.classes_) > CLASSES:
            raise BadInput(f"y may have up to {CLASSES} classes, not {len(self.classes_)}.")
        # Classes that already run from 1 to 5 keep their places, even if one of them is absent.
        on_scale = set(self.classes_.tolist()) <= set(range(1, CLASSES + 1))
        self.places_ = self.classes_.astype(int) - 1 if on_scale else np.arange(len(self.classes_))
        self.edges_ = np.array([_level_edges(column) for column in X.T])
        data = Dataset.of(self._answers(X), self.places_[ranks] + 1, groups)
        if (missing := self.folds - data.headcount) > 0:
            raise TooLittleData(
                f"{self.folds} folds need {missing} more people than n_samples={len(X)} holds.",
                missing,
            )

        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        with Workers(max(0, self.n_jobs or 0)) as workers:
            fitted = fit(data, settings, random_streams(int(seed), 1)[0], workers, SILENT)
        self.model_, self.curves_ = fitted.model, fitted.curves
        self.support_ = fitted.model.selected
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities of shape (rows, classes), in the order of `classes_`."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
        probabilities = self.model_.predict(self._answers(X)).probabilities[:, self.places_]
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _answers(self, X: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(X), np.nan, 1 + (X[:, :, None] > self.edges_).sum(axis=2))


class SwarmEnsemble(PSORandomForest):
    """MineRisk's default: several short swarms' forests, blended with an ordinal regression."""

    method = "ensemble"

    def __init__(
        self,
        *,
        swarms: int = ENSEMBLE.swarms,
        particles: int = ENSEMBLE.particles,
        iterations: int = ENSEMBLE.iterations,
        trees: int = ENSEMBLE.trees,
        folds: int = ENSEMBLE.folds,
        inertia: float = ENSEMBLE.inertia,
        cognitive: float = ENSEMBLE.cognitive,
        social: float = ENSEMBLE.social,
        limit: float = ENSEMBLE.limit,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        # scikit-learn reads the defaults from the signature, so it has to be spelled out again.
        given = locals()
        super().__init__(**{name: given[name] for name in self._get_param_names()})


def _level_edges(column: np.ndarray) -> np.ndarray:
    """The four values that part a column's five levels."""
    values = column[~np.isnan(column)]
    distinct = np.unique(values)
    if np.isin(distinct, range(1, LEVELS + 1)).all():
        return np.arange(1, LEVELS) + 0.5
    if len(distinct) > LEVELS:
        return np.quantile(values, np.arange(1, LEVELS) / LEVELS)
    between = (distinct[:-1] + distinct[1:]) / 2
    return np.append(between, np.full(CUTS - len(between), np.inf))
