"""One split into training and test cases, and the paper's models run on it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from core.injury.model.cases import Cases
from core.injury.replication import published
from core.injury.replication.fixed_fields import (
    TIMES,
    Encoded,
    encode_fields,
    hours_into_shift,
    outcome_indicators,
)
from core.injury.replication.learners import CLASSIFIERS, REGRESSORS, Learner
from core.injury.replication.narrative_vectors import NarrativeVectors, stems_of
from core.progress import SILENT, Progress

Answers = dict[tuple[str, str], np.ndarray]
"""What each (input, model) says of the test cases."""


@dataclass(frozen=True)
class Split:
    train: Cases
    test: Cases
    encoder: NarrativeVectors
    vectors: Encoded
    seed: int

    @classmethod
    def of(cls, train: Cases, test: Cases, seed: int, progress: Progress = SILENT) -> Split:
        """Word2Vec and the inverse document frequencies see the training narratives only."""
        stems = [stems_of(narrative) for narrative in train.narratives]
        encoder = NarrativeVectors(stems, seed, progress)
        test_vectors = encoder.transform([stems_of(narrative) for narrative in test.narratives])
        return cls(train, test, encoder, Encoded(encoder.transform(stems), test_vectors), seed)

    def keeping(self, train_rows: np.ndarray, test_rows: np.ndarray) -> Split:
        vectors = Encoded(self.vectors.train[train_rows], self.vectors.test[test_rows])
        return Split(self.train[train_rows], self.test[test_rows], self.encoder, vectors, self.seed)

    def outcome_fields(self) -> dict[str, Encoded]:
        return self._fields(outcome_indicators(self.train.classes))

    def outcomes(self, progress: Progress = SILENT) -> Answers:
        """Each classifier's probabilities, (test cases, outcomes), on each input."""
        answers = self._run(CLASSIFIERS, self.outcome_fields(), self.train.classes, progress)
        return {key: self.over_all_outcomes(answer) for key, answer in answers.items()}

    def days(self, progress: Progress = SILENT) -> Answers:
        """Each regressor's days on each input. Every case must have days on record."""
        fields = self._fields(self.train.days[:, None])
        return self._run(REGRESSORS, fields, self.train.days, progress)

    def over_all_outcomes(self, probabilities: np.ndarray) -> np.ndarray:
        """With a column of zeros for each outcome that training never saw."""
        return probabilities @ np.eye(len(self.train.outcomes))[np.unique(self.train.classes)]

    def _fields(self, targets: np.ndarray) -> dict[str, Encoded]:
        return encode_fields(self.train.fields, self.test.fields, targets, self.seed)

    def _run(
        self,
        learners: dict[str, Learner],
        fields: dict[str, Encoded],
        targets: np.ndarray,
        progress: Progress,
    ) -> Answers:
        inputs = {published.NARRATIVES: self.vectors}
        if fields:
            inputs[published.FIELDS] = Encoded.join(list(fields.values()))
        if hours := hours_into_shift(self.train.fields, self.test.fields):
            others = [columns for name, columns in fields.items() if name not in TIMES]
            inputs[published.HOURS] = Encoded.join([*others, hours])
        runs = [(source, model) for source in inputs for model in learners]
        answers = {}
        for (source, model), step in zip(runs, progress.parts(len(runs)), strict=True):
            step.report(0)
            answers[source, model] = learners[model](inputs[source], targets, self.seed, step)
        return answers
