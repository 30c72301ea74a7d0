"""Retraining on a study's incidents, and whether the result should replace the model in use."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from core.errors import MineRiskError
from core.i18n import Message, phrases
from core.injury.model.cases import Cases, select_cases
from core.injury.model.evaluation import LEAST_SCORED, WITH_MINE, Accuracy, OutOfFold
from core.injury.model.fitting import fit_model
from core.injury.model.predictor import InjuryModel
from core.injury.model.storage import from_bytes, load_starter, to_bytes
from core.injury.register.fields import loses_time, severity
from core.injury.text.hindi.translator import Translator
from core.progress import SILENT, Progress

if TYPE_CHECKING:
    import pandas as pd

_NARRATIVES_FOR_NEW_WORDS = 10_000
_UNLEARNED_OUTCOME = 0.01
_GUESSING = "On incidents that it had not seen, the new model did worse than guessing."
_OWN_NAMES = Message("Only the new model answers in the outcome names that this study uses.")


@dataclass(frozen=True)
class ModelComparison:
    adopt: bool
    """Whether the new model may replace the old one without asking."""
    summary: str
    rows: int
    """The incidents that neither model had seen."""
    old: Accuracy | None
    new: Accuracy | None


@dataclass(frozen=True)
class Retraining:
    model: InjuryModel
    comparison: ModelComparison
    left_out: dict[str, int]
    """How many incidents could not be learned from, for each reason."""


def retrain(
    incidents: pd.DataFrame,
    starter: InjuryModel,
    current: InjuryModel | None = None,
    seed: int = 0,
    progress: Progress = SILENT,
) -> Retraining:
    """Build on the starter, and compare the result with `current` (by default, the starter)."""
    step = progress.part(0, 0.05, "Reading incidents")
    cases, left_out = select_cases(incidents, progress=step, translator=starter.translator)
    # The products are small, so threads only slow them, and would let the result vary.
    with threadpool_limits(1, "blas"):
        sample = np.random.default_rng(seed).permutation(cases.narratives)
        step = progress.part(0.05, 0.07, "Learning new words")
        vocabulary = starter.extractor.vocabulary.extended(
            step.track(sample[:_NARRATIVES_FOR_NEW_WORDS])
        )
        base = replace(starter.extractor, vocabulary=vocabulary)
        model, out_of_fold = fit_model(cases, base, starter, seed, progress.part(0.07, 0.97))
        step = progress.part(0.97, 1, "Comparing with the model in use")
        comparison = compare(current or starter, model, out_of_fold, step)
    progress.report(1)
    return Retraining(replace(model, translator=starter.translator), comparison, left_out)


def retrain_stored(
    incidents: pd.DataFrame,
    translator: Translator,
    in_use: bytes | None,
    seed: int,
    progress: Progress,
) -> tuple[bytes, ModelComparison, dict[str, int]]:
    """`retrain` from and to models as a study stores them, which a child process can be sent."""
    current = None
    with suppress(MineRiskError):  # Retraining is the remedy for a model that no longer loads.
        current = replace(from_bytes(in_use), translator=translator) if in_use else None
    starter = replace(load_starter(), translator=translator)
    result = retrain(incidents, starter, current, seed, progress)
    return to_bytes(result.model), result.comparison, result.left_out


def compare(
    old: InjuryModel, new: InjuryModel, out_of_fold: OutOfFold, progress: Progress = SILENT
) -> ModelComparison:
    """The new model must do no worse than guessing, nor than the old one."""
    comparison = _against_old(old, new, out_of_fold, progress)
    score = Accuracy.of(out_of_fold.probabilities(WITH_MINE), out_of_fold.cases.classes)
    if score and score.log_loss <= score.baseline_log_loss:
        return comparison
    verdict = "Too few incidents could be held out to check it." if score is None else _GUESSING
    return replace(comparison, adopt=False, summary=f"{comparison.summary} {verdict}")


def _against_old(
    old: InjuryModel, new: InjuryModel, out_of_fold: OutOfFold, progress: Progress
) -> ModelComparison:
    """Judge both by log loss on the held-out cases that the old one has not seen either."""
    fresh = np.flatnonzero(~np.isin(out_of_fold.cases.fingerprints, old.seen))
    cases = out_of_fold.cases[fresh]
    same_names = not set(old.outcomes).isdisjoint(new.outcomes)
    placed = all(severity(code) is not None for code in (*old.outcomes, *new.outcomes))
    if not same_names and (len(fresh) < LEAST_SCORED or not placed):
        return ModelComparison(True, _OWN_NAMES, len(fresh), None, None)
    if len(fresh) < LEAST_SCORED:
        return _without_evidence(old, new, len(fresh))

    before = np.vstack(
        [
            old.predict_batch(cases.narratives[rows], cases.fields[rows]).probabilities
            for rows in progress.chunks(len(cases))
        ]
    )
    after = out_of_fold.probabilities(WITH_MINE)[fresh]
    if not same_names:
        return _across_names(old, before, after, cases)

    old_score = Accuracy.of(_as_outcomes(before, old.outcomes, new.outcomes), cases.classes)
    new_score = Accuracy.of(after, cases.classes)
    assert old_score and new_score
    adopt = new_score.log_loss <= old_score.log_loss
    summary = Message(
        "On {count:,} incidents that neither had seen, the new model named the outcome in "
        "{new:.0%} and the old one in {old:.0%}. The {closer} model's probabilities were closer to "
        "what happened.",
        count=len(cases),
        new=new_score.accuracy,
        old=old_score.accuracy,
        closer=Message("new") if adopt else Message("old"),
    )
    return ModelComparison(adopt, summary, len(cases), old_score, new_score)


def _without_evidence(old: InjuryModel, new: InjuryModel, rows: int) -> ModelComparison:
    knows_as_much = bool(np.isin(old.seen, new.seen).all())
    summary = phrases(
        Message("Too few incidents are new to the model in use to compare the two."),
        Message("The new model learned from all that the old one did.")
        if knows_as_much
        else Message("The old model learned from incidents that the new one lacks."),
    )
    return ModelComparison(knows_as_much, summary, rows, None, None)


def _across_names(
    old: InjuryModel, before: np.ndarray, after: np.ndarray, cases: Cases
) -> ModelComparison:
    """Models with different outcomes have one question in common: whether time is lost."""
    lost = np.array([loses_time(code) for code in cases.outcomes], int)[cases.classes]
    old_score = Accuracy.of(_as_lost_time(before, old.outcomes), lost)
    new_score = Accuracy.of(_as_lost_time(after, cases.outcomes), lost)
    assert old_score and new_score
    figures = Message(
        "On {count:,} incidents that neither had seen, it told whether time would be lost in "
        "{new:.0%}, and the old one in {old:.0%}.",
        count=len(cases),
        new=new_score.accuracy,
        old=old_score.accuracy,
    )
    # Answers in the mine's own names are worth a little accuracy, but not all of it.
    adopt = new_score.log_loss <= max(old_score.log_loss, new_score.baseline_log_loss)
    verdict = "" if adopt else Message("On that, the old model's probabilities were closer.")
    summary = phrases(_OWN_NAMES, figures, verdict)
    return ModelComparison(adopt, summary, len(cases), old_score, new_score)


def _as_outcomes(
    probabilities: np.ndarray, known: tuple[str, ...], wanted: tuple[str, ...]
) -> np.ndarray:
    aligned = np.full((len(probabilities), len(wanted)), _UNLEARNED_OUTCOME)
    for place, code in enumerate(wanted):
        if code in known:
            aligned[:, place] = probabilities[:, known.index(code)]
    return aligned / aligned.sum(axis=1, keepdims=True)


def _as_lost_time(probabilities: np.ndarray, outcomes: tuple[str, ...]) -> np.ndarray:
    lost = probabilities[:, [loses_time(code) for code in outcomes]].sum(axis=1)
    return np.column_stack([1 - lost, lost])
