"""Scoring each person with a model that never saw them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from core.errors import MineRiskError
from core.progress import SILENT, Progress
from core.risk.features import answered, fingerprints
from core.risk.learning.outputs import RiskPrediction
from core.risk.store import FINAL, ModelRecord, Trust, load_model, model_in_use, trained_on
from core.study.study import Study, Topic
from core.survey.form.questionnaire import RISK_CLASSES
from core.survey.records.cases import all_cases

NO_MODEL = "There is no risk model yet. Train one first."
FAILED = "The risk model is no better than guessing, so it gives no individual scores."
SEEN = "The model learned from this person, so its score would flatter it. Retrain with the check."
LOST_TRACK = "The model may have learned from this person, in a merge that was undone. Retrain it."

CHANCES = [f"p{number}" for number in RISK_CLASSES]
RESULTS = ["predicted_class", *CHANCES, "low_class", "high_class"]

_BATCH = 2000


def score_rows(prediction: RiskPrediction) -> np.ndarray:
    """A row for each respondent, with the columns of `RESULTS`."""
    parts = (prediction.predicted, prediction.probabilities, prediction.low, prediction.high)
    return np.column_stack(parts).astype("<f8")


@dataclass(frozen=True)
class ScoredRows:
    """One entry for each respondent."""

    scores: np.ndarray
    """With the columns of `RESULTS`; NaN for someone who was not scored."""
    folds: np.ndarray
    """Which model gave the score."""
    seen: np.ndarray
    """Whether that model learned from this person, or from these very answers."""
    reasons: np.ndarray
    """Why there is no score, or empty."""


class Scorer:
    """A model and its folds, and which of them may score whom."""

    def __init__(self, study: Study, record: ModelRecord) -> None:
        self.record = record
        self.model = lru_cache(maxsize=2)(partial(load_model, study, record.number))
        rows = trained_on(study, record.number)
        self._by_interview = {row.interview: row for row in rows}
        self._fold_of_answers = {row.fingerprint: row.fold for row in rows}
        self._folds_of_person: defaultdict[str, set[int]] = defaultdict(set)
        for row in rows:
            self._folds_of_person[row.person].add(row.fold)
        # A correction may since have given an interview another employee number.
        for case in all_cases(study) if rows else ():
            for interview in (revision.interview for revision in case.revisions):
                if known := self._by_interview.get(interview.id):
                    self._folds_of_person[interview.person].add(known.fold)
        self._folds_of_person.pop("", None)

    def score(
        self,
        answers: np.ndarray,
        interviews: Sequence[str],
        persons: Sequence[str],
        *,
        force: bool = False,
        progress: Progress = SILENT,
    ) -> ScoredRows:
        """Score rows whose columns are `record.factors`. An unknown interview or person is "".

        With `force`, someone whom every model has seen is scored all the same.
        """
        count = len(answers)
        scores = np.full((count, len(RESULTS)), np.nan)
        folds, seen = np.full(count, FINAL), np.zeros(count, bool)
        reasons = self._too_few(answers)
        marks = fingerprints(answers).tolist()
        for row in np.flatnonzero(reasons == "").tolist():
            known = self._by_interview.get(interviews[row])
            theirs = self._folds_of_person.get(persons[row]) or ({known.fold} if known else set())
            if len(theirs) > 1 or FINAL in theirs:
                seen[row], reasons[row] = True, "" if force else SEEN
            elif theirs:
                [folds[row]] = theirs
                if known and known.fingerprint == marks[row]:
                    scores[row] = np.frombuffer(known.score, "<f8")
            elif self.record.lost_track:
                seen[row], reasons[row] = True, "" if force else LOST_TRACK
            elif (fold := self._fold_of_answers.get(marks[row])) is not None:
                # Nothing says who this is, but it may well be the row that it learned from.
                folds[row], seen[row] = fold, fold == FINAL
        self._fill(scores, answers, folds, (reasons == "") & np.isnan(scores[:, 0]), progress)
        return ScoredRows(scores, folds, seen, reasons)

    def _too_few(self, answers: np.ndarray) -> np.ndarray:
        total, fewest = len(self.record.factors), self.record.fewest_answers
        reasons = [
            f"Only {count} of the model's {total} factors are answered, and it needs {fewest}."
            for count in range(fewest)
        ]
        return np.array([*reasons, ""], dtype=object)[np.minimum(answered(answers), fewest)]

    def _fill(
        self,
        scores: np.ndarray,
        answers: np.ndarray,
        folds: np.ndarray,
        wanted: np.ndarray,
        progress: Progress,
    ) -> None:
        done, total = 0, np.count_nonzero(wanted)
        for fold in np.unique(folds[wanted]).tolist():
            rows = np.flatnonzero(wanted & (folds == fold))
            for batch in np.split(rows, range(_BATCH, len(rows), _BATCH)):
                progress.report(done / total, "Scoring")
                scores[batch] = score_rows(self.model(fold).predict(answers[batch]))
                done += len(batch)


def scorer_of(study: Study, *, force: bool = False) -> Scorer:
    """The model in use. One that failed its check is refused, unless `force` says otherwise."""
    scorer = study.cached(_load_scorer, Topic.RISK, Topic.INTERVIEWS)
    if scorer.record.trust is Trust.FAILED and not force:
        raise MineRiskError(FAILED)
    return scorer


def _load_scorer(study: Study) -> Scorer:
    if record := model_in_use(study):
        return Scorer(study, record)
    raise MineRiskError(NO_MODEL)
