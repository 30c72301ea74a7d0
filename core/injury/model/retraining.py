"""Retraining on a study's incidents."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from core.injury.model.cases import select_cases
from core.injury.model.chunks import tracked
from core.injury.model.contest import Comparison, compare
from core.injury.model.fitting import fit_model
from core.injury.model.predictor import InjuryModel
from core.progress import SILENT, Progress

_NARRATIVES_FOR_NEW_WORDS = 10_000


@dataclass(frozen=True)
class Retraining:
    model: InjuryModel
    comparison: Comparison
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
    cases, left_out = select_cases(incidents, progress=progress.part(0, 0.05, "Reading incidents"))
    # The products are small, so threads only slow them, and would let the result vary.
    with threadpool_limits(1, "blas"):
        sample = np.random.default_rng(seed).permutation(cases.narratives)
        step = progress.part(0.05, 0.07, "Learning new words")
        vocabulary = starter.reader.vocabulary.extended(
            tracked(sample[:_NARRATIVES_FOR_NEW_WORDS], step)
        )
        base = replace(starter.reader, vocabulary=vocabulary)
        model, held_out = fit_model(cases, base, starter, seed, progress.part(0.07, 0.97))
        step = progress.part(0.97, 1, "Comparing with the model in use")
        comparison = compare(current or starter, model, held_out, step)
    progress.report(1)
    return Retraining(model, comparison, left_out)
