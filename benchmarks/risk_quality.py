"""How well each risk method predicts unseen respondents of four public surveys.

python -m benchmarks.risk_quality --data DIR [--splits N] [--first-seed N] [--shuffles N]
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from core.progress import SILENT
from core.risk.learning import metrics
from core.risk.learning.dataset import Dataset, to_levels
from core.risk.learning.ordinal import fit_regression
from core.risk.learning.outputs import RiskPrediction
from core.risk.learning.ranges import coverage, prediction_from
from core.risk.learning.settings import ENSEMBLE, PAPER
from core.risk.learning.training import train_model
from core.stats import log_losses

ORDERED = ("young_people", "prevent_safety", "turkiye")
SURVEYS = (*ORDERED, "dermatology")
GUESSING = "Best fixed guess"
TRAINING_ROWS = 270
COLUMNS = ("Accuracy", "Within one class", "Log loss", "In range", "Classes in range")


def read_survey(data: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    """A survey's answers and classes."""
    table = np.loadtxt(data / "surveys" / f"{name}.csv", delimiter=",", skiprows=1)
    return table[:, 1:], table[:, 0].astype(int)


def predictions(
    answers: np.ndarray, classes: np.ndarray, unseen: np.ndarray, seed: int
) -> dict[str, RiskPrediction]:
    shares = np.bincount(classes - 1, minlength=5) / len(classes)
    forest = RandomForestClassifier(random_state=seed).fit(answers, classes)
    votes = np.zeros((len(unseen), 5))
    votes[:, forest.classes_ - 1] = forest.predict_proba(unseen)
    # The same hundredth that PSO-RF spreads, or one class without a vote would decide the loss.
    votes = 0.99 * votes + 0.01 * (shares > 0) / np.count_nonzero(shares)
    ours = {
        name: train_model(
            answers, classes, settings=settings, seed=seed, check=False
        ).model.predict(unseen)
        for name, settings in {"PSO-RF": PAPER, "Ensemble": ENSEMBLE}.items()
    }
    data = Dataset.of(answers, classes, None)
    regression = fit_regression(data, data.folds(8, np.random.default_rng(seed)), SILENT)[0]
    levels = to_levels(unseen, data.medians)
    return {
        GUESSING: prediction_from(np.tile(shares, (len(unseen), 1)), 0.8),
        "Ordinal regression": prediction_from(regression.predict(levels), 0.8),
        "Plain forest": prediction_from(votes, 0.8),
        **ours,
    }


def measure(prediction: RiskPrediction, classes: np.ndarray) -> list[float]:
    matrix = metrics.confusion(classes, prediction.predicted - 1)
    return [
        metrics.accuracy(matrix),
        metrics.accuracy(matrix, within=1),
        log_losses(prediction.probabilities, classes).mean(),
        coverage(prediction, classes),
        np.mean(prediction.high - prediction.low + 1),
    ]


def scores_by_split(
    answers: np.ndarray, classes: np.ndarray, seeds: range
) -> dict[str, np.ndarray]:
    """For each method, a row of `COLUMNS` for each split."""
    scores = defaultdict(list)
    for seed in seeds:
        order = np.random.default_rng(seed).permutation(len(classes))
        known, unseen = np.split(order, [min(TRAINING_ROWS, len(classes) * 3 // 4)])
        made = predictions(answers[known], classes[known], answers[unseen], seed)
        for method, prediction in made.items():
            scores[method].append(measure(prediction, classes[unseen] - 1))
        # For "within one class", the best fixed guess need not be the commonest class.
        middle = (
            1 + np.convolve(np.bincount(classes[known] - 1, minlength=5), [1] * 3, "same").argmax()
        )
        scores[GUESSING][-1][1] = np.mean(np.abs(classes[unseen] - middle) <= 1)
    return {method: np.array(rows) for method, rows in scores.items()}


def print_rows(survey: str, scores: dict[str, np.ndarray]) -> None:
    for method, rows in scores.items():
        accuracy, within_one, loss, covered, width = rows.mean(axis=0)
        error = rows[:, 0].std(ddof=1) / np.sqrt(len(rows))
        print(
            f"| {survey} | {method} | {accuracy:.1%} ± {100 * error:.1f} | {within_one:.1%} "
            f"| {loss:.3f} | {covered:.1%} | {width:.1f} |",
            flush=True,
        )
        survey = ""


def false_alarms(answers: np.ndarray, classes: np.ndarray, seeds: range) -> int:
    """How often the default is said to beat guessing once the classes are shuffled."""
    alarms = 0
    for seed in seeds:
        rng = np.random.default_rng(seed)
        rows = rng.permutation(len(classes))[:TRAINING_ROWS]
        check = train_model(answers[rows], rng.permutation(classes[rows]), seed=seed).check
        alarms += bool(check and check.beats_guessing)
    return alarms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds surveys/")
    parser.add_argument("--splits", type=int, default=10, choices=range(2, 101), metavar="N")
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--shuffles", type=int, default=10, help="of each survey's classes")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.splits)

    print("| Survey | Method |", " | ".join(COLUMNS), "|")
    print("|---|---|" + "---:|" * len(COLUMNS))
    scores = {}
    for name in SURVEYS:
        scores[name] = scores_by_split(*read_survey(options.data, name), seeds)
        print_rows(f"`{name}`", scores[name])
    methods = scores[ORDERED[0]]
    means = {each: np.mean([scores[name][each] for name in ORDERED], axis=0) for each in methods}
    print_rows("Mean of the first three", means)

    seeds = range(options.first_seed, options.first_seed + options.shuffles)
    alarms = sum(false_alarms(*read_survey(options.data, name), seeds) for name in SURVEYS)
    print(f"\nWith shuffled classes, {alarms} of {len(seeds) * len(SURVEYS)} checks beat guessing.")


if __name__ == "__main__":
    main()
