"""The paper's comparison of algorithms, run on a study's own interviews and kept with it."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from core.isolation import isolated
from core.progress import SILENT, Progress
from core.risk.learning.outputs import AlgorithmComparison, AlgorithmResult, Curves
from core.risk.learning.settings import ENSEMBLE, PAPER, Settings
from core.risk.train import training_set
from core.study.study import Study, Topic
from core.text import counted

SCORES = ("Precision", "Recall", "F1", "Accuracy")
COMPARISON_FORMATS = dict.fromkeys(SCORES, "{:.1%}") | {
    "Learning area": "{:.3f}",
    "Median AUC": "{:.3f}",
}

_SETTING = "risk_comparison"


@dataclass(frozen=True)
class StudyComparison:
    comparison: AlgorithmComparison
    up_to_date: bool
    """Whether the study's interviews are still those that it was run on."""

    @property
    def table(self) -> pd.DataFrame:
        """Means over the splits, and guessing beside them."""
        rows = [
            {
                "Algorithm": result.name,
                **{score: np.mean(getattr(result, score.lower())) for score in SCORES},
                "Learning area": result.learning_area,
                "Median AUC": np.median(result.auc) if result.auc else np.nan,
            }
            for result in self.comparison.algorithms
        ]
        guessed = {"Accuracy": self.comparison.baseline_accuracy, "Median AUC": 0.5}
        return pd.DataFrame([*rows, {"Algorithm": "Always the commonest class", **guessed}])

    @property
    def headline(self) -> str:
        best = max(self.comparison.algorithms, key=lambda result: np.mean(result.accuracy))
        accuracy, guessing = np.mean(best.accuracy), self.comparison.baseline_accuracy
        if accuracy <= guessing + 1e-9:
            return (
                "No algorithm named the right class more often than guessing, which got "
                f"{guessing:.0%} of unseen respondents."
            )
        return (
            f"{best.name} named the right class most often: {accuracy:.0%} of unseen "
            f"respondents, against {guessing:.0%} by guessing."
        )

    @property
    def basis(self) -> str:
        if not self.up_to_date:
            return "The interviews have changed since. Run it again."
        splits = counted(len(self.comparison.algorithms[0].accuracy), "split")
        return (
            f"The mean of {splits} of {self.comparison.respondents:,} interviews, 75 to 25. "
            "A lead of a few points may be luck."
        )


def compare_methods(
    study: Study,
    splits: int = 5,
    seed: int = 0,
    *,
    paper: Settings = PAPER,
    ensemble: Settings = ENSEMBLE,
    progress: Progress = SILENT,
) -> StudyComparison:
    """Train on 75% of the people and test on the rest, so many times. No model is changed."""
    progress.report(0, "Getting ready")
    data = training_set(study)
    data.require_enough()

    comparison = isolated("core.risk:compare_algorithms", progress)(
        data.answers,
        data.classes,
        data.people,
        splits=splits,
        paper=paper,
        ensemble=ensemble,
        seed=seed,
    )
    study.set_setting(_SETTING, [data.fingerprint, asdict(comparison)], Topic.RISK)
    return StudyComparison(comparison, up_to_date=True)


def last_comparison(study: Study) -> StudyComparison | None:
    if study.setting(_SETTING) is None:
        return None
    fingerprint, data = study.setting(_SETTING)
    parts = {
        "curves": Curves(**data["curves"]),
        "algorithms": [AlgorithmResult(**entry) for entry in data["algorithms"]],
    }
    return StudyComparison(
        AlgorithmComparison(**data | parts), fingerprint == training_set(study).fingerprint
    )
