"""The forest kernel and the paper's search, beside scikit-learn and scikit-learn-intelex.

python -m benchmarks.search [--data DIR]

Without DIR, and in the studies of 3,600 rows and more, the answers are simulated.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from benchmarks.risk_quality import read_survey
from core.risk.forest.growing import CrossValidation, Workers, tree_seeds
from core.risk.learning.settings import PAPER
from core.risk.learning.training import train

FACTORS = 36
KEPT = 18
"""A particle starts with half of the factors, and the search stays near that."""


def simulate(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Answers that share a weak trait with the class. Weak signals grow the deepest trees."""
    rng = np.random.default_rng(0)
    leanings = 3 + 0.4 * rng.normal(size=(rows, 1)) + 1.2 * rng.normal(size=(rows, FACTORS + 1))
    table = leanings.round().clip(1, 5)
    return table[:, 1:], table[:, 0].astype(int)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time that the work takes."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def our_evaluation(answers: np.ndarray, classes: np.ndarray) -> None:
    """One subset's cross-validation from nothing, on one core."""
    levels, folds = (answers - 1).astype(np.uint8), np.arange(len(classes)) % PAPER.folds
    seeds = tree_seeds(np.random.default_rng(), PAPER.folds, PAPER.trees)
    with Workers(1) as workers:
        validation = CrossValidation(levels, classes - 1, folds, seeds, workers)
        validation.predict(np.ones((1, levels.shape[1]), bool))


def their_evaluation(forest: Any, answers: np.ndarray, classes: np.ndarray) -> None:
    folds = np.arange(len(classes)) % PAPER.folds
    for fold in range(PAPER.folds):
        fitted = forest(PAPER.trees, n_jobs=1).fit(answers[folds != fold], classes[folds != fold])
        fitted.predict(answers[folds == fold])


def evaluation_times(answers: np.ndarray, classes: np.ndarray) -> dict[str, float]:
    evaluations = {
        "MineRisk": (our_evaluation, 21),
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


def whole_search(answers: np.ndarray, classes: np.ndarray) -> tuple[float, float]:
    """The seconds and peak megabytes of the paper's search, run as a command."""
    program = Path(sys.executable).with_name("minerisk-cli")
    quiet: dict[str, Any] = {
        "env": os.environ | {"MINERISK_PASSPHRASE": "only a benchmark's study"},
        "stdout": subprocess.DEVNULL,
    }
    with tempfile.TemporaryDirectory() as folder:
        study, survey = Path(folder, "search.minerisk"), Path(folder, "survey.csv")
        header = ",".join(["risk_frequency", *(f"f{n:02}" for n in range(1, FACTORS + 1))])
        np.savetxt(
            survey, np.column_stack([classes, answers]), "%d", ",", header=header, comments=""
        )
        subprocess.run([program, "new", study], check=True, **quiet)
        subprocess.run([program, "survey", "import", study, survey], check=True, **quiet)
        command = [program, "risk", "train", study, "--method", "paper", "--no-check"]
        started, peak = time.perf_counter(), 0
        with psutil.Popen(command, **quiet) as process:
            while process.poll() is None:
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.02)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return time.perf_counter() - started, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds surveys/")
    data = parser.parse_args().data
    answers, classes = read_survey(data, "young_people") if data else simulate(270)
    small, large = (answers[:270], classes[:270]), simulate(3600)

    print("| Work | Time | Compared |\n|---|---:|---|")
    times = {}
    for answers, classes in (small, large):
        times[len(classes)] = each = evaluation_times(answers[:, :KEPT], classes)
        for name, taken in each.items():
            slower = f"{taken / each['MineRisk']:.0f}× MineRisk's" if name != "MineRisk" else ""
            work = f"One subset, {len(classes):,} rows, one core: {name}"
            print(f"| {work} | {taken * 1000:,.1f} ms | {slower} |", flush=True)

    taken, megabytes = whole_search(*small)
    print(
        f"| The paper's whole search as a process, 270 rows | {taken:.1f} s "
        f"| {taken / times[270]['scikit-learn']:.1f} of its 20,000 evaluations by scikit-learn; "
        f"{megabytes:.0f} MB |"
    )
    for rows in (360, 3600, 36_000):
        taken = seconds(partial(train, *simulate(rows)))
        print(
            f"| The default retrain with its check, {rows:,} rows | {taken:.1f} s | |", flush=True
        )


if __name__ == "__main__":
    main()
