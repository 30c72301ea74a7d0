"""The forest kernel and the risk commands, beside scikit-learn and scikit-learn-intelex.

python -m benchmarks.search [--data DIR]

Without DIR, all answers are simulated.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from benchmarks.measuring import Timing, cli, seconds
from benchmarks.risk_quality import read_survey
from core.risk.forest.growing import CrossValidation, Workers, tree_seeds
from core.risk.learning.settings import PAPER

SIMULATED = "simulated"
FACTORS = 36
KEPT = 18
"""A particle starts with half of the factors, and the search stays near that."""
SEEDS = range(5)
"""The seed decides how many different subsets a search meets, and so how long it takes."""


def simulate(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Answers that share a weak trait with the class. Weak signals grow the deepest trees."""
    rng = np.random.default_rng(0)
    leanings = 3 + 0.4 * rng.normal(size=(rows, 1)) + 1.2 * rng.normal(size=(rows, FACTORS + 1))
    table = leanings.round().clip(1, 5)
    return table[:, 1:], table[:, 0].astype(int)


def our_evaluation(workers: Workers, answers: np.ndarray, classes: np.ndarray) -> None:
    """One subset's cross-validation from nothing, on one core."""
    levels, folds = (answers - 1).astype(np.uint8), np.arange(len(classes)) % PAPER.folds
    seeds = tree_seeds(np.random.default_rng(), PAPER.folds, PAPER.trees)
    validation = CrossValidation(levels, classes - 1, folds, seeds, workers)
    validation.shares(np.ones(levels.shape[1], bool))


def their_evaluation(forest: Any, answers: np.ndarray, classes: np.ndarray) -> None:
    folds = np.arange(len(classes)) % PAPER.folds
    for fold in range(PAPER.folds):
        fitted = forest(PAPER.trees, n_jobs=1).fit(answers[folds != fold], classes[folds != fold])
        fitted.predict(answers[folds == fold])


def evaluation_times(answers: np.ndarray, classes: np.ndarray) -> dict[str, float]:
    evaluations: dict[str, tuple[Callable[..., None], int]] = {
        "MineRisk": (partial(our_evaluation, Workers(1)), 21),
        "scikit-learn": (partial(their_evaluation, RandomForestClassifier), 3),
    }
    try:
        from sklearnex.ensemble import RandomForestClassifier as IntelForest

        evaluations["scikit-learn-intelex"] = (partial(their_evaluation, IntelForest), 5)
    except ImportError:
        print("scikit-learn-intelex is not installed, and is left out.", file=sys.stderr)
    times = {}
    with threadpool_limits(1):
        for name, (evaluate, repeats) in evaluations.items():
            evaluate(answers[:100], classes[:100])  # loads the compiled code
            times[name] = seconds(partial(evaluate, answers, classes), repeats)
    return times


def whole_commands(
    small: tuple[np.ndarray, np.ndarray], large: tuple[np.ndarray, np.ndarray]
) -> Iterator[tuple[str, Timing]]:
    """What an officer waits for, as processes with warm caches. `small` has 360 rows."""
    with tempfile.TemporaryDirectory() as folder:

        def study_of(answers: np.ndarray, classes: np.ndarray, rows: int) -> Path:
            study, survey = Path(folder, f"{rows}.minerisk"), Path(folder, "survey.csv")
            header = ",".join(["risk_frequency", *(f"f{n:02}" for n in range(1, FACTORS + 1))])
            table = np.column_stack([classes, answers])[:rows]
            np.savetxt(survey, table, "%d", ",", header=header, comments="")
            cli("new", study)
            cli("survey", "import", study, survey)
            return study

        search = partial(cli, "risk", "train", study_of(*small, 270), "--method", "paper")
        search("--iterations", 1)
        timings = [search("--no-check", "--seed", seed) for seed in SEEDS]
        yield "The paper's whole search, slowest of five seeds", max(timings)
        study = study_of(*small, 360)
        yield "Retrain with its check, 360 people", cli("risk", "train", study)
        yield "The same, 3,000 people", cli("risk", "train", study_of(*large, 3000))
        yield "`risk compare`, 360 people", cli("risk", "compare", study)
        demo, report = Path(folder, "demo.minerisk"), Path(folder, "report.pdf")
        cli("demo", demo)
        cli("risk", "train", demo)
        cli("report", demo, report)
        yield "`report` of the demo", cli("report", demo, report)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds surveys/")
    data = parser.parse_args().data
    # An installed app has its bytecode. Without it, each process would compile its libraries anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

    def study(name: str, rows: int) -> tuple[np.ndarray, np.ndarray]:
        answers, classes = simulate(rows) if name == SIMULATED else read_survey(data, name)
        return answers[:rows], classes[:rows]

    small = ("young_people" if data else SIMULATED, 270)
    large = [(name, 3600) for name in (["turkiye", SIMULATED] if data else [SIMULATED])]

    print("| Work | Time | Compared |\n|---|--:|---|")
    times = {}
    for name, rows in (small, *large):
        answers, classes = study(name, rows)
        times[name, rows] = each = evaluation_times(answers[:, :KEPT], classes)
        for library, taken in each.items():
            slower = f"{taken / each['MineRisk']:.0f}× MineRisk's" if library != "MineRisk" else ""
            work = f"One subset on one core, {rows:,} rows, {name}: {library}"
            print(f"| {work} | {taken * 1000:,.1f} ms | {slower} |", flush=True)

    for work, timing in whole_commands(study(small[0], 360), simulate(3000)):
        units = (timing.seconds or 0) / times[small]["scikit-learn"]
        print(f"| {work} | {timing} | {units:.1f} evaluations by scikit-learn |", flush=True)


if __name__ == "__main__":
    main()
