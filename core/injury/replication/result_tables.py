"""The paper's experiments, each as a table of results."""

from __future__ import annotations

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix, f1_score

from core.injury.register.fields import FIELDS, outcome_name
from core.injury.replication import published
from core.injury.replication.fixed_fields import Encoded
from core.injury.replication.learners import neural_network
from core.injury.replication.narrative_vectors import augment, stems_of
from core.injury.replication.on_study import ResultTable
from core.injury.replication.split import Answers, Split
from core.progress import Progress
from core.stats import log_losses

COMMON_SHARE = 0.01
_LEAST_ABSENCES = 10
_NO_INPUT = "Nothing"
_NETWORK = "Neural network"
_UNREPORTED = (np.nan, np.nan)


def outcome_tables(split: Split, answers: Answers, progress: Progress) -> dict[str, ResultTable]:
    """The paper's tables 2 and 3: with every outcome, and without those under 1% of the cases."""
    tables = {
        "outcome": ResultTable(
            "Outcome of the injury",
            f"{_sizes(split)} The paper's figures come from its own, larger data.",
            _outcome_frame(split, answers, published.ALL_OUTCOMES),
        )
    }
    counts = np.bincount(np.concatenate([split.train.classes, split.test.classes]))
    is_common = counts >= COMMON_SHARE * counts.sum()
    if is_common.sum() >= 2:
        common = split.keeping(is_common[split.train.classes], is_common[split.test.classes])
        if len(common.train) < len(split.train) or len(common.test) < len(split.test):
            answers = common.outcomes(progress)
        tables["outcome_common"] = ResultTable(
            "Outcome, without the outcomes under 1%",
            f"{is_common.sum()} outcomes remain; the paper was left with three. {_sizes(common)}",
            _outcome_frame(common, answers, published.COMMON_OUTCOMES),
        )
    return tables


def days_table(split: Split, progress: Progress) -> ResultTable | None:
    """The paper's table 4."""
    split = split.keeping(np.isfinite(split.train.final_days), np.isfinite(split.test.final_days))
    if min(len(split.train), len(split.test)) < _LEAST_ABSENCES:
        return None
    answers = split.days(progress) | {(_NO_INPUT, "Always the mean"): split.train.days.mean()}
    rows = []
    for key, answer in answers.items():
        errors = answer - split.test.days
        mse = np.square(errors).mean()
        reported = published.DAYS.get(key, _UNREPORTED)
        rows.append((*key, mse, np.sqrt(mse), np.abs(errors).mean(), *reported))
    columns = ["Input", "Model", "MSE", "RMSE", "MAE", "Paper's MSE", "Paper's RMSE"]
    note = f"Only closed cases that lost days. {_sizes(split)}"
    return ResultTable("Days away from work", note, pd.DataFrame(rows, columns=columns))


def augmentation_table(split: Split, answers: Answers, progress: Progress) -> ResultTable:
    """The paper's table 1 and figure 7."""
    stems = [stems_of(narrative) for narrative in split.train.narratives]
    made, made_classes = augment(stems, split.train.classes, split.seed, progress.part(0, 0.3))
    classes = np.concatenate([split.train.classes, made_classes])
    before = after = answers[published.NARRATIVES, _NETWORK]
    if made:
        vectors = np.vstack([split.vectors.train, split.encoder.transform(made)])
        inputs = Encoded(vectors, split.vectors.test)
        after = neural_network(inputs, classes, split.seed, progress.part(0.3, 1))
        after = split.over_all_outcomes(after)
    shown = _outcomes_present(split)

    def f1_of_each(answer: np.ndarray) -> np.ndarray:
        predicted = answer.argmax(axis=1)
        return f1_score(split.test.classes, predicted, labels=shown, average=None, zero_division=0)

    frame = pd.DataFrame(
        {
            "Outcome": _names(split, shown),
            "Rows before": np.bincount(split.train.classes, minlength=shown[-1] + 1)[shown],
            "Rows after": np.bincount(classes, minlength=shown[-1] + 1)[shown],
            "F1 before": f1_of_each(before),
            "F1 after": f1_of_each(after),
        }
    )
    note = (
        "The neural network on narratives, with synthetic narratives added to its training rows"
        f" only. Weighted F1 goes from {weighted_f1(before, split.test.classes):.2f} to"
        f" {weighted_f1(after, split.test.classes):.2f}; in the paper, from 0.60 to 0.58."
    )
    return ResultTable("Augmenting the rare outcomes", note, frame)


def importance_table(split: Split, answers: Answers, progress: Progress) -> ResultTable | None:
    """The paper's table 5: the F1 that the network loses when it is trained without a field."""
    fields = split.outcome_fields()
    if len(fields) < 2:
        return None
    whole = weighted_f1(answers[published.FIELDS, _NETWORK], split.test.classes)
    rows = []
    for dropped, step in zip(fields, progress.parts(len(fields)), strict=True):
        inputs = Encoded.join([columns for name, columns in fields.items() if name != dropped])
        answer = neural_network(inputs, split.train.classes, split.seed, step)
        f1 = weighted_f1(split.over_all_outcomes(answer), split.test.classes)
        rows.append((FIELDS[dropped].label, f1, whole - f1, published.IMPORTANCE_RANKS[dropped]))
    frame = pd.DataFrame(rows, columns=["Field", "F1 without it", "Importance", "Paper's rank"])
    note = (
        f"With every field, the neural network's weighted F1 is {whole:.3f}. On a few thousand"
        " injuries, a difference of 0.02 can be chance."
    )
    frame = frame.sort_values("Importance", ascending=False, kind="stable", ignore_index=True)
    return ResultTable("Importance of each field", note, frame)


def confusion_matrices(split: Split, answers: Answers) -> dict[str, pd.DataFrame]:
    """The paper's figure 6, for every model."""
    shown = _outcomes_present(split)
    names = _names(split, shown)
    return {
        f"{model} on {source.lower()}": pd.DataFrame(
            confusion_matrix(split.test.classes, answer.argmax(axis=1), labels=shown), names, names
        )
        for (source, model), answer in answers.items()
    }


def weighted_f1(probabilities: np.ndarray, classes: np.ndarray) -> float:
    predicted = probabilities.argmax(axis=1)
    return float(f1_score(classes, predicted, average="weighted", zero_division=0))


def outcome_scores(probabilities: np.ndarray, classes: np.ndarray) -> tuple[float, float, float]:
    """Accuracy, weighted F1 and log loss.

    Trees give many outcomes no chance at all. For the log loss, a hundredth of each prediction is
    spread over all outcomes, or a single such miss would swamp the figure.
    """
    hedged = 0.99 * probabilities + 0.01 / probabilities.shape[1]
    return (
        float((probabilities.argmax(axis=1) == classes).mean()),
        weighted_f1(probabilities, classes),
        float(log_losses(hedged, classes).mean()),
    )


def _outcome_frame(
    split: Split, answers: Answers, reported: dict[tuple[str, str], tuple[float, float]]
) -> pd.DataFrame:
    shares = np.bincount(split.train.classes, minlength=len(split.train.outcomes)) / len(
        split.train
    )
    guess = {(_NO_INPUT, "Always the commonest"): np.tile(shares, (len(split.test), 1))}
    rows = [
        (*key, *outcome_scores(answer, split.test.classes), *reported.get(key, _UNREPORTED))
        for key, answer in (answers | guess).items()
    ]
    ours, theirs = ["Accuracy", "Weighted F1", "Log loss"], ["Paper's accuracy", "Paper's F1"]
    return pd.DataFrame(rows, columns=["Input", "Model", *ours, *theirs])


def _outcomes_present(split: Split) -> np.ndarray:
    return np.union1d(split.train.classes, split.test.classes)


def _names(split: Split, classes: np.ndarray) -> list[str]:
    return [outcome_name(split.train.outcomes[place]) for place in classes]


def _sizes(split: Split) -> str:
    return f"Trained on {len(split.train):,} injuries and tested on {len(split.test):,} others."
