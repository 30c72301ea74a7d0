"""The paper's comparison of algorithms, run on a study's own interviews and kept with it."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from core.progress import SILENT, Progress
from core.risk.learning.outputs import AlgorithmComparison, AlgorithmResult, Curves
from core.risk.learning.settings import ENSEMBLE, PAPER, Settings
from core.risk.train import training_set
from core.study.study import Study, Topic
from core.tables.read.receipt import counted

SCORES = ("Precision", "Recall", "F1", "Accuracy")
GUESSING = "Always the commonest class"
COMPARISON_FORMATS = dict.fromkeys(SCORES, "{:.1%}") | {
    "Learning area": "{:.3f}",
    "Median AUC": "{:.3f}",
}

_SETTING = "risk_comparison"


@dataclass(frozen=True)
class KeptComparison:
    comparison: AlgorithmComparison
    up_to_date: bool
    """Whether the study's interviews are still those that it was run on."""


def compare_methods(
    study: Study,
    splits: int = 5,
    seed: int = 0,
    *,
    paper: Settings = PAPER,
    ensemble: Settings = ENSEMBLE,
    progress: Progress = SILENT,
) -> AlgorithmComparison:
    """Train on 75% of the people and test on the rest, so many times. No model is changed."""
    progress.report(0, "Getting ready")
    data = training_set(study)
    data.require_enough()

    from core.risk.learning.comparison import (
        compare_algorithms,  # Loads scikit-learn and the kernel.
    )

    comparison = compare_algorithms(
        data.answers,
        data.classes,
        data.people,
        splits=splits,
        paper=paper,
        ensemble=ensemble,
        seed=seed,
        progress=progress,
    )
    study.set_setting(_SETTING, [data.fingerprint, asdict(comparison)], Topic.RISK)
    return comparison


def last_comparison(study: Study) -> KeptComparison | None:
    if study.setting(_SETTING) is None:
        return None
    fingerprint, data = study.setting(_SETTING)
    parts = {
        "curves": Curves(**data["curves"]),
        "algorithms": [AlgorithmResult(**entry) for entry in data["algorithms"]],
    }
    return KeptComparison(
        AlgorithmComparison(**data | parts), fingerprint == training_set(study).fingerprint
    )


def comparison_table(comparison: AlgorithmComparison) -> pd.DataFrame:
    """Means over the splits, and guessing beside them."""
    rows = [
        {
            "Algorithm": result.name,
            **{score: np.mean(getattr(result, score.lower())) for score in SCORES},
            "Learning area": result.learning_area,
            "Median AUC": np.median(result.auc) if result.auc else np.nan,
        }
        for result in comparison.algorithms
    ]
    guessing = {"Algorithm": GUESSING, "Accuracy": comparison.baseline_accuracy, "Median AUC": 0.5}
    return pd.DataFrame([*rows, guessing])


def comparison_headline(comparison: AlgorithmComparison) -> str:
    best = max(comparison.algorithms, key=lambda result: np.mean(result.accuracy))
    if np.mean(best.accuracy) <= comparison.baseline_accuracy + 1e-9:
        return (
            "No algorithm named the right class more often than guessing, which got "
            f"{comparison.baseline_accuracy:.0%} of unseen respondents."
        )
    return (
        f"{best.name} named the right class most often: {np.mean(best.accuracy):.0%} of unseen "
        f"respondents, against {comparison.baseline_accuracy:.0%} by guessing."
    )


def comparison_basis(comparison: AlgorithmComparison) -> str:
    splits = counted(len(comparison.algorithms[0].accuracy), "split")
    return (
        f"The mean of {splits} of {comparison.respondents:,} interviews, 75 to 25. "
        "A lead of a few points may be luck."
    )
