"""Runs every experiment of the injury paper on one stratified 70/30 split."""

from __future__ import annotations

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from core.errors import MineRiskError
from core.injury.model.cases import Cases, select_cases
from core.injury.replication.on_study import PaperResults
from core.injury.replication.result_tables import (
    augmentation_table,
    confusion_matrices,
    days_table,
    importance_table,
    outcome_tables,
)
from core.injury.replication.split import Split
from core.injury.text.hindi.translator import STANDARD, Translator
from core.progress import SILENT, Progress

LEAST_CASES = 100
MOST_CASES = 20_000
"""Larger studies are sampled down to this, which keeps the run to a few minutes."""


def run_paper(
    incidents: pd.DataFrame,
    seed: int = 0,
    translator: Translator = STANDARD,
    progress: Progress = SILENT,
) -> PaperResults:
    """A table is absent where the incidents lack what it needs, such as fields or days away."""
    step = progress.part(0, 0.03, "Reading incidents")
    usable, _ = select_cases(incidents, LEAST_CASES, step, translator)
    cases = usable[np.sort(np.random.default_rng(seed).permutation(len(usable))[:MOST_CASES])]
    with threadpool_limits(1, "blas"):
        split = Split.of(*split_70_30(cases, seed), seed, progress.part(0.03, 0.1, "Word2Vec"))
        answers = split.outcomes(progress.part(0.1, 0.35, "Predicting the outcome"))
        step = progress.part(0.35, 0.55, "Predicting the common outcomes")
        tables = {
            **outcome_tables(split, answers, step),
            "days": days_table(split, progress.part(0.55, 0.85, "Predicting days away")),
            "augmentation": augmentation_table(
                split, answers, progress.part(0.85, 0.9, "Augmenting rare outcomes")
            ),
            "importance": importance_table(
                split, answers, progress.part(0.9, 1, "Dropping each field in turn")
            ),
        }
    progress.report(1)
    made = {name: table for name, table in tables.items() if table is not None}
    return PaperResults(made, confusion_matrices(split, answers), len(cases), len(usable))


def split_70_30(cases: Cases, seed: int) -> tuple[Cases, Cases]:
    """Training and test cases, stratified by outcome; equal narratives stay on one side."""
    tested = np.isin(cases.folds(10, seed), (2, 5, 8))
    train = cases[np.flatnonzero(~tested)]
    if len(np.unique(train.classes)) < 2:
        raise MineRiskError(
            "Nearly every injury has the same outcome, so there is nothing to learn."
        )
    return train, cases[np.flatnonzero(tested)]
