"""Fits a model by cross-validation.

One model is fitted for each fold, and the result is their average. So the folds that calibrate
and score it cost no extra training.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from core.injury.model.cases import CODED, MEASURED, Cases
from core.injury.model.days import DaysModel, tobit_loss
from core.injury.model.evaluation import FoldPredictions, ModelCard, OutOfFold, views_of
from core.injury.model.features import EncodedCases, FeatureExtractor, encode_cases
from core.injury.model.forest import ExtraTrees, grow_forest, join
from core.injury.model.matrix import FeatureMatrix, TrainingBatch
from core.injury.model.network import Loss, cross_entropy, softmax
from core.injury.model.outcome import OutcomeModel
from core.injury.model.predictor import InjuryModel
from core.injury.register.fields import Severity, severity
from core.injury.text.alerts import load_alert_model
from core.injury.text.tokens import words_of
from core.progress import Progress

_MOST_STEPS = 80
OUTCOME_PENALTY = 1.2
DAYS_PENALTY = 10.0
_MOST_TREE_ROWS = 60_000
TREE_VECTOR_COLUMNS = 24
TREE_SPARSE_COLUMNS = 300

# The starter's outcome that a register's own name starts from.
_STARTS_FROM = {
    Severity.DEATH: "01",
    Severity.PERMANENT: "02",
    Severity.TIME_LOST: "03",
    Severity.RESTRICTED: "05",
    Severity.NO_TIME_LOST: "06",
    None: "03",
}
MANY_CASES = 30_000
"""Above this, one member is fitted instead of five, with a tenth of the cases held out."""
LEAST_ABSENCES = 40
"""With fewer closed absences to check a range on, the starter's days model is kept."""


class _FoldPlan(NamedTuple):
    folds: int
    members: int
    """How many of the folds get a model of their own."""
    trees: int
    """In each member."""
    copies: int
    """How often each case is shown, with different fields hidden."""


_PLAN = _FoldPlan(folds=5, members=5, trees=32, copies=2)
_PLAN_FOR_MANY = _FoldPlan(folds=10, members=1, trees=64, copies=1)


def fit_model(
    cases: Cases, base: FeatureExtractor, starter: InjuryModel | None, seed: int, progress: Progress
) -> tuple[InjuryModel, OutOfFold]:
    """A model that builds on `base` and the starter, and its out-of-fold predictions."""
    encoded = encode_cases(cases, base, seed, progress.part(0, 0.3, "Reading the narratives"))
    progress = progress.part(0.3, 1, "Learning outcomes and days away")
    plan = _PLAN_FOR_MANY if len(cases) > MANY_CASES else _PLAN
    folds = cases.folds(plan.folds, seed)

    # Starting from the starter's weights would flatter the score of any case that it has seen.
    familiar = np.isin(cases.fingerprints, starter.seen if starter else np.empty(0, np.uint64))
    prior = starter if familiar.mean() < 0.5 else None
    held = (folds < plan.members) & ~(familiar & (prior is not None))

    numbers = range(plan.members)
    learned = np.flatnonzero(np.any([folds != fold for fold in numbers], axis=0))
    case_of_row = np.repeat(learned, plan.copies)
    matrix = TrainingMatrix(cases, case_of_row, encoded, prior, seed, progress.part(0, 0.08))
    fitted = progress.part(0.08, 0.85).map(
        *(partial(matrix.regressions, folds != fold) for fold in numbers),
        *(partial(matrix.forest, folds != fold, plan.trees, seed + fold) for fold in numbers),
    )
    members = [
        FoldModel(outcome, days, forest)
        for (outcome, days), forest in zip(
            fitted[: plan.members], fitted[plan.members :], strict=True
        )
    ]

    progress = progress.part(0.85, 1, "Checking on incidents held out")
    rows, predictions = _out_of_fold(
        cases, encoded, members, np.where(held, folds, -1), progress.part(0, 0.3)
    )
    tokenised = map(words_of, progress.part(0.3, 1).track(cases.narratives[rows]))
    out_of_fold = OutOfFold(cases[rows], predictions, load_alert_model().scores(list(tokenised)))

    outcome_model = OutcomeModel(
        np.mean([member.outcome_weights for member in members], axis=0),
        join([member.forest for member in members]),
        out_of_fold.calibration(),
    )
    learns_days = bool(np.isfinite(out_of_fold.cases.final_days).sum() >= LEAST_ABSENCES)
    if learns_days or starter is None:
        weights = np.mean([member.days_weights for member in members], axis=0)
        days_model = DaysModel(weights, out_of_fold.residuals())
    else:
        weights = encoded.extractor.carry_over(starter.days_model.weights, starter.extractor)
        days_model = DaysModel(weights, starter.days_model.residuals)
    progress.check()
    seen = np.union1d(cases.fingerprints, prior.seen if prior else cases.fingerprints)
    card = ModelCard(
        "study" if starter else "starter", len(cases), seed, out_of_fold.scores(learns_days)
    )
    model = InjuryModel(cases.outcomes, encoded.extractor, outcome_model, days_model, seen, card)
    return model, out_of_fold


def fit_linear(
    inputs: FeatureMatrix,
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
    from scipy.optimize import minimize

    offset = inputs @ prior
    used = TrainingBatch(inputs)
    shape = (len(used.columns), prior.shape[1])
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
    weights[used.columns] += best.x.reshape(shape) * unit
    return weights


@dataclass(frozen=True)
class FoldModel:
    outcome_weights: np.ndarray
    days_weights: np.ndarray
    forest: ExtraTrees

    def predictions(self, inputs: FeatureMatrix, progress: Progress) -> FoldPredictions:
        trees = [self.forest.probabilities(inputs[rows]) for rows in progress.chunks(len(inputs))]
        linear = softmax(inputs @ self.outcome_weights)
        return FoldPredictions(linear, np.vstack(trees), (inputs @ self.days_weights)[:, 0])


class TrainingMatrix:
    """The training rows. Fields are hidden at random, so that any subset of them will do later."""

    def __init__(
        self,
        cases: Cases,
        case_of_row: np.ndarray,
        encoded: EncodedCases,
        prior: InjuryModel | None,
        seed: int,
        progress: Progress,
    ) -> None:
        self._cases, self._case_of_row = cases, case_of_row
        self._copies = int(np.bincount(case_of_row).max())
        known = _fields_known(len(self._case_of_row), np.random.default_rng(seed))
        fields = cases.fields[self._case_of_row].keeping(known)
        self._inputs = encoded.inputs(self._case_of_row, fields, progress)
        self._tree_columns = _tree_columns(encoded.extractor, self._inputs)
        self._outcome_prior = np.zeros((self._inputs.width, len(cases.outcomes)), np.float32)
        self._days_prior = np.zeros((self._inputs.width, 1), np.float32)
        if prior is not None:
            weights = prior.outcome_model.weights[:, _counterparts(cases.outcomes, prior)]
            self._outcome_prior = encoded.extractor.carry_over(weights, prior.extractor)
            self._days_prior = encoded.extractor.carry_over(
                prior.days_model.weights, prior.extractor
            )

    def regressions(self, chosen: np.ndarray, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        """The weights of the outcome and of the days, from the cases marked in `chosen`."""
        rows = np.flatnonzero(chosen[self._case_of_row])
        inputs = self._inputs if len(rows) == len(self._inputs) else self._inputs[rows]
        cases = self._cases[self._case_of_row[rows]]
        absent = np.flatnonzero(np.isfinite(cases.days))
        # A case shown twice is no more evidence than one shown once, so the penalties grow too.
        outcome_weights = fit_linear(
            inputs,
            cases.classes,
            cross_entropy,
            self._outcome_prior,
            OUTCOME_PENALTY * self._copies,
            progress.part(0, 0.9),
        )
        days_weights = fit_linear(
            inputs[absent],
            np.column_stack([np.log(cases.days), cases.is_open])[absent],
            tobit_loss,
            self._days_prior,
            DAYS_PENALTY * self._copies,
            progress.part(0.9, 1),
        )
        return outcome_weights, days_weights

    def forest(self, chosen: np.ndarray, trees: int, seed: int, progress: Progress) -> ExtraTrees:
        rows = np.flatnonzero(chosen[self._case_of_row])
        rows = np.random.default_rng(seed).permutation(rows)[:_MOST_TREE_ROWS]
        cases = self._cases[self._case_of_row[rows]]
        return grow_forest(self._inputs[rows], cases, self._tree_columns, trees, seed, progress)


def _fields_known(rows: int, rng: np.random.Generator) -> np.ndarray:
    """Every other row knows no field; of the rest, most know nearly all."""
    share = np.where(rng.random(rows) < 0.7, 0.9, rng.random(rows)) * (np.arange(rows) % 2)
    return rng.random((rows, len(CODED) + len(MEASURED)), np.float32) < share[:, None]


def _tree_columns(
    extractor: FeatureExtractor, inputs: FeatureMatrix
) -> tuple[np.ndarray, np.ndarray]:
    """Trees drown in many weak columns: they get the word vector's main axes and common codes."""
    dimensions = extractor.vocabulary.vectors.shape[1]
    used = np.flatnonzero(inputs.dense.max(axis=0) > 0.05)
    dense = used[(used < TREE_VECTOR_COLUMNS) | (used >= dimensions)]
    uses = np.bincount(inputs.sparse.indices, minlength=inputs.sparse.width)
    return dense, np.sort(np.argsort(-uses, kind="stable")[:TREE_SPARSE_COLUMNS])


def _counterparts(outcomes: tuple[str, ...], prior: InjuryModel) -> list[int]:
    """The place among the prior's outcomes of the one most like each of these."""
    codes = (code if code in prior.outcomes else _STARTS_FROM[severity(code)] for code in outcomes)
    return [prior.outcomes.index(code) for code in codes]


def _out_of_fold(
    cases: Cases,
    encoded: EncodedCases,
    members: list[FoldModel],
    fold_ids: np.ndarray,
    progress: Progress,
) -> tuple[np.ndarray, list[FoldPredictions]]:
    """The cases that `fold_ids` gives to a member, and that member's predictions in each view."""
    shares = [(member, np.flatnonzero(fold_ids == fold)) for fold, member in enumerate(members)]
    views = views_of(cases.fields)
    predictions = [
        FoldPredictions.stack(
            [
                member.predictions(
                    encoded.inputs(rows, fields[rows], step.part(0, 0)), step.part(0, 0)
                )
                for member, rows in shares
                if len(rows)
            ]
        )
        for fields, step in zip(views, progress.parts(len(views)), strict=True)
    ]
    return np.concatenate([rows for _, rows in shares]), predictions
