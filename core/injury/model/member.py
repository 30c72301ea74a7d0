"""One fit of the logistic regression, the forest and the days regression, on some of the cases."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from core.injury.model.cases import Cases
from core.injury.model.chunks import chunks
from core.injury.model.facts import CODED, MEASURED
from core.injury.model.forest import Forest, grow_forest
from core.injury.model.held_out import Opinions
from core.injury.model.inputs import Inputs
from core.injury.model.linear import fit_linear
from core.injury.model.losses import cross_entropy, softmax, squared_error
from core.injury.model.predictor import InjuryModel
from core.injury.model.preparation import ReadCases
from core.injury.model.reader import Reader
from core.injury.register.fields import Severity, severity
from core.progress import Progress

OUTCOME_PENALTY = 1.2
DAYS_PENALTY = 10.0
TREE_VECTOR_COLUMNS = 24
TREE_RARE_COLUMNS = 300

# The starter's outcome that a register's own name starts from.
_STARTS_FROM = {
    Severity.DEATH: "01",
    Severity.PERMANENT: "02",
    Severity.TIME_LOST: "03",
    Severity.RESTRICTED: "05",
    Severity.NO_TIME_LOST: "06",
    None: "03",
}


@dataclass(frozen=True)
class Member:
    outcome_weights: np.ndarray
    forest: Forest
    days_weights: np.ndarray

    def opinions(self, inputs: Inputs, progress: Progress) -> Opinions:
        trees = [self.forest.probabilities(inputs[rows]) for rows in chunks(len(inputs), progress)]
        linear = softmax(inputs @ self.outcome_weights)
        return Opinions(linear, np.vstack(trees), (inputs @ self.days_weights)[:, 0])


class Lessons:
    """The training rows. Fields are hidden at random, so that any subset of them will do later."""

    def __init__(
        self,
        cases: Cases,
        read: ReadCases,
        teacher: InjuryModel | None,
        copies: int,
        seed: int,
        progress: Progress,
    ) -> None:
        self._cases, self._copies = cases, copies
        self._case_of_row = np.repeat(np.arange(len(cases)), copies)
        known = _fields_known(len(self._case_of_row), np.random.default_rng(seed))
        facts = cases.facts[self._case_of_row].keeping(known)
        self._inputs = read.inputs(self._case_of_row, facts, progress)
        self._tree_columns = _tree_columns(read.reader, self._inputs)
        self._outcome_prior = np.zeros((self._inputs.width, len(cases.outcomes)), np.float32)
        self._days_prior = np.zeros((self._inputs.width, 1), np.float32)
        if teacher is not None:
            weights = teacher.outcome_model.weights[:, _counterparts(cases.outcomes, teacher)]
            self._outcome_prior = read.reader.carry_over(weights, teacher.reader)
            self._days_prior = read.reader.carry_over(teacher.days_model.weights, teacher.reader)

    def fit(self, chosen: np.ndarray, trees: int, seed: int, progress: Progress) -> Member:
        """Learn from the cases marked in `chosen`."""
        rows = np.flatnonzero(chosen[self._case_of_row])
        inputs, cases = self._inputs[rows], self._cases[self._case_of_row[rows]]
        absent = np.flatnonzero(np.isfinite(cases.days))
        # A case shown twice is no more evidence than one shown once, so the penalties grow too.
        outcome_weights = fit_linear(
            inputs,
            cases.classes,
            cross_entropy,
            self._outcome_prior,
            OUTCOME_PENALTY * self._copies,
            progress.part(0, 0.45),
        )
        days_weights = fit_linear(
            inputs[absent],
            np.log(cases.days[absent]),
            squared_error,
            self._days_prior,
            DAYS_PENALTY * self._copies,
            progress.part(0.45, 0.5),
        )
        forest = grow_forest(
            inputs,
            cases.classes,
            len(cases.outcomes),
            self._tree_columns,
            trees,
            seed,
            progress.part(0.5, 1),
        )
        return Member(outcome_weights, forest, days_weights)


def _fields_known(rows: int, rng: np.random.Generator) -> np.ndarray:
    """Every other row knows no field; of the rest, most know nearly all."""
    share = np.where(rng.random(rows) < 0.7, 0.9, rng.random(rows)) * (np.arange(rows) % 2)
    return rng.random((rows, len(CODED) + len(MEASURED)), np.float32) < share[:, None]


def _tree_columns(reader: Reader, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
    """Trees drown in many weak columns: they get the word vector's main axes and common codes."""
    dimensions = reader.vocabulary.vectors.shape[1]
    used = np.flatnonzero(inputs.dense.max(axis=0) > 0.05)
    dense = used[(used < TREE_VECTOR_COLUMNS) | (used >= dimensions)]
    uses = np.bincount(inputs.rare.indices, minlength=inputs.rare.shape[1])
    return dense, np.sort(np.argsort(-uses, kind="stable")[:TREE_RARE_COLUMNS])


def _counterparts(outcomes: tuple[str, ...], teacher: InjuryModel) -> list[int]:
    """The place among the teacher's outcomes of the one most like each of these."""
    codes = (
        code if code in teacher.outcomes else _STARTS_FROM[severity(code)] for code in outcomes
    )
    return [teacher.outcomes.index(code) for code in codes]
