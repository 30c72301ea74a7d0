"""Retraining from a study, and knowing when it is due."""

import hashlib
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.i18n import Message
from core.isolation import isolated
from core.progress import SILENT, Progress
from core.risk.features import answered, fingerprints, from_responses
from core.risk.learning.dataset import Dataset
from core.risk.learning.model import Training
from core.risk.learning.settings import ENSEMBLE, Settings, TooLittleData
from core.risk.predict import score_rows
from core.risk.store import FINAL, ModelRecord, TrainedOn, save_model
from core.study.study import Study, Topic, now
from core.survey.form.questionnaire import LABEL
from core.survey.records.copies import independent_people
from core.survey.records.responses import load_responses


@dataclass(frozen=True)
class TrainingRows:
    """The interviews to learn from, in an order that entry and merging have no say in."""

    factors: list[str]
    fewest_answers: int
    answers: np.ndarray
    classes: np.ndarray
    interviews: np.ndarray
    persons: np.ndarray
    rounds: np.ndarray

    @cached_property
    def people(self) -> np.ndarray:
        """Equal for one person's rounds, and for copies of an interview, so no fold parts them."""
        names = np.where(self.persons == "", self.interviews, self.persons)
        return independent_people(names, self.answers)

    @property
    def fingerprint(self) -> int:
        content = fingerprints(self.answers).tobytes() + self.classes.astype(np.uint8).tobytes()
        return int.from_bytes(
            hashlib.sha256(content + " ".join(self.factors).encode()).digest()[:6]
        )

    @property
    def shortfall(self) -> str:
        """What is lacking before a model can be trained, or nothing."""
        try:
            self.require_enough()
        except TooLittleData as error:
            return error.message
        return ""

    def require_enough(self) -> None:
        Dataset.of(self.answers, self.classes, self.people).require_enough()


def training_set(study: Study) -> TrainingRows:
    return study.cached(_load_training_set, Topic.INTERVIEWS, Topic.FORM)


def retrain(
    study: Study,
    settings: Settings = ENSEMBLE,
    seed: int = 0,
    check: bool = True,
    progress: Progress = SILENT,
) -> ModelRecord:
    """Train on all rounds and put the model in use. A cancel or failure keeps the old one."""
    study.require_office("Models are trained in the safety officer's study, not on a laptop.")
    progress.report(0, "Getting ready")
    data = training_set(study)
    data.require_enough()

    result: Training = isolated("core.risk:train_model", progress.part(0, 0.98))(
        data.answers, data.classes, data.people, settings=settings, seed=seed, check=check
    )
    count = len(data.classes)
    record = ModelRecord(
        trained_at=now(),
        author=study.operator,
        settings=settings,
        seed=seed,
        factors=data.factors,
        fewest_answers=data.fewest_answers,
        interviews=count,
        numbered_rounds=sorted(set(data.rounds[data.persons != ""])),
        fingerprint=data.fingerprint,
        check=result.check,
        curves=result.curves,
        effects=result.factors,
    )
    folds = np.full(count, FINAL) if result.fold_of_row is None else result.fold_of_row
    scores = np.empty((count, 0)) if result.held_out is None else score_rows(result.held_out)
    rows = map(
        TrainedOn,
        data.interviews,
        data.persons,
        fingerprints(data.answers).tolist(),
        folds.tolist(),
        map(np.ndarray.tobytes, scores),
    )
    progress.report(0.98, "Saving the model")
    return save_model(
        study, record, dict(enumerate([result.model, *result.fold_models], FINAL)), rows
    )


def reason_to_retrain(study: Study, record: ModelRecord) -> str:
    """Why the model no longer matches the study, or nothing."""
    if not study.at_office:
        return ""
    if record.lost_respondents:
        return Message(
            "This model learned from someone who has since withdrawn or been removed. Retrain it."
        )
    data = training_set(study)
    if data.fingerprint == record.fingerprint:
        return ""
    if data.factors != record.factors:
        return Message(
            "The factors that are asked have changed since this model was trained. Retrain it."
        )
    if (more := len(data.classes) - record.interviews) > 0:
        return Message(
            "{count:,} interview has come in since this model was trained. Retrain it.",
            "{count:,} interviews have come in since this model was trained. Retrain it.",
            count=more,
        )
    return Message(
        "Interviews have been corrected or excluded since this model was trained. Retrain it."
    )


def _load_training_set(study: Study) -> TrainingRows:
    responses = load_responses(study)
    rows = responses.counted[responses.counted[LABEL].notna()]
    keys = np.array([factor.key for factor in responses.form.factors])
    answers = from_responses(responses, rows, keys.tolist())
    asked = ~np.isnan(answers).all(axis=0)
    # Half of what is usual, not half of the form: an imported survey may have had fewer factors.
    counts = answered(answers)
    fewest = math.ceil(np.median(counts[counts > 0]) / 2) if counts.any() else 0
    rows, answers = rows[counts >= fewest], answers[counts >= fewest][:, asked]
    classes = rows[LABEL].to_numpy(int)
    details = [rows[name].to_numpy(object) for name in ("interview", "person", "round")]
    order = np.lexsort((details[0].astype(str), classes, fingerprints(answers)))
    return TrainingRows(
        keys[asked].tolist(), fewest, answers[order], classes[order], *(d[order] for d in details)
    )
