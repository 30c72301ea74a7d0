"""The paper's evaluation, figures 7 to 9: six algorithms over repeated 75/25 splits."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from core.progress import SILENT, Progress
from core.risk.forest import CLASSES
from core.risk.forest.growing import Workers, grow_forest, tree_seeds
from core.risk.learning import metrics
from core.risk.learning.dataset import Dataset, to_levels
from core.risk.learning.methods import fit, random_streams
from core.risk.learning.outputs import AlgorithmComparison, AlgorithmResult, Curves
from core.risk.learning.settings import ENSEMBLE, PAPER, BadInput, Settings

TEST_SHARE = 0.25
LEARNING_SHARES = (0.25, 0.5, 0.75, 1.0)
MOST_ROWS = 1000
"""Each split runs the paper's search four times, so a larger study is sampled down to this."""
MOST_SPLITS = 100

NOTES = {
    "PSO-RF": "The paper's method: one long swarm picks the factors for a random forest.",
    "Ensemble": "The default: several short swarms' forests, blended with an ordinal regression.",
    "SVM": "A support vector machine with an RBF kernel.",
    "5-nearest neighbours": "The vote of the five respondents with the closest answers.",
    "Decision tree": (
        "One CART tree, split by information gain, with at least two people in a leaf. The "
        "paper's J48 splits by gain ratio and then prunes the tree; this one is not pruned."
    ),
    "Random forest": "The paper's forest on all factors, with no search.",
}


def learning_area(sizes: np.ndarray, accuracies: np.ndarray) -> float:
    """The area between a learning curve and its best accuracy, as a share of all below it."""
    best, span = accuracies.max(), sizes[-1] - sizes[0]
    return float(np.trapezoid(best - accuracies, sizes) / (best * span)) if best * span else 0.0


@dataclass
class _SplitScores:
    """Every algorithm's class scores for the test rows, after learning from the same people."""

    scores: dict[str, np.ndarray] = field(default_factory=dict)
    curves: dict[str, Curves] = field(default_factory=dict)


def _score_split(
    training: Dataset,
    answers: np.ndarray,
    methods: dict[str, Settings],
    rng: np.random.Generator,
    workers: Workers,
    progress: Progress,
) -> _SplitScores:
    trial, levels = _SplitScores(), to_levels(answers, training.medians)
    effort = np.cumsum([0] + [s.swarms * s.particles * s.iterations for s in methods.values()])
    for (name, settings), start, end in zip(methods.items(), effort, effort[1:], strict=False):
        step = progress.part(start / effort[-1], end / effort[-1])
        fitted = fit(training, settings, rng, workers, step, live=False)
        trial.scores[name] = fitted.model.predict(answers).probabilities
        trial.curves[name] = fitted.curves

    seed = rng.integers(2**32)
    classifiers = {
        "SVM": SVC(kernel="rbf"),
        "5-nearest neighbours": KNeighborsClassifier(min(5, len(training))),
        "Decision tree": DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=2, random_state=seed
        ),
    }
    for name, classifier in classifiers.items():
        trial.scores[name] = _class_scores(classifier, training, levels)
    seeds = tree_seeds(rng, methods["PSO-RF"].trees)
    forest = grow_forest(training.levels, training.classes, training.varying, seeds, workers)
    trial.scores["Random forest"] = forest.predict(levels)
    return trial


def _class_scores(classifier: Any, training: Dataset, levels: np.ndarray) -> np.ndarray:
    """A score for each of the five classes, highest for the predicted one."""
    present = training.class_counts > 0
    if present.sum() == 1:
        classifier = DummyClassifier()
    classifier.fit(training.levels.astype(float), training.classes)
    rate = getattr(classifier, "decision_function", None) or classifier.predict_proba
    rates = rate(levels.astype(float))
    if rates.ndim == 1:  # two classes share one decision value
        rates = np.column_stack([-rates, rates])
    scores = np.full((len(levels), CLASSES), rates.min() - 1)
    scores[:, present] = rates
    return scores


def compare_algorithms(
    answers: np.ndarray,
    classes: np.ndarray,
    groups: np.ndarray | None = None,
    *,
    splits: int = 5,
    paper: Settings = PAPER,
    ensemble: Settings = ENSEMBLE,
    seed: int = 0,
    progress: Progress = SILENT,
) -> AlgorithmComparison:
    """Compare the algorithms. The arrays are as for `train`; a person is never on both sides."""
    if not 1 <= splits <= MOST_SPLITS:
        raise BadInput(f"Set splits to a whole number from 1 to {MOST_SPLITS}, not {splits}.")
    data = Dataset.of(answers, classes, groups)
    data.require_enough()
    data_rng, *split_rngs = random_streams(seed, 1 + splits)
    data = data.at_most(MOST_ROWS, data_rng)
    methods = {"PSO-RF": paper, "Ensemble": ensemble}
    tests, sizes, baselines, jobs = [], [], [], []
    for rng in split_rngs:
        unseen = data.stratified_mask(TEST_SHARE, rng)
        training, test = data[~unseen], data[unseen]
        parts = [training[training.stratified_mask(share, rng)] for share in LEARNING_SHARES]
        jobs += [(part, test.answers, rng.spawn(1)[0]) for part in parts]
        tests.append(test.classes)
        sizes.append([len(part) for part in parts])
        baselines.append(np.mean(test.classes == training.class_counts.argmax()))
    steps = progress.part(0, 1, "Comparing the algorithms").concurrent(np.ravel(sizes).tolist())
    with Workers(None, progress) as workers:

        def run(job: int) -> _SplitScores:
            training, answers, rng = jobs[job]
            return _score_split(training, answers, methods, rng, workers, steps[job])

        largest_first = np.argsort(-np.ravel(sizes), kind="stable").tolist()
        done = dict(zip(largest_first, workers.map(run, largest_first, nested=True), strict=True))
    trials = [[done[job] for job in split] for split in np.arange(len(jobs)).reshape(splits, -1)]

    train_sizes = np.mean(sizes, axis=0).round().astype(int)
    return AlgorithmComparison(
        respondents=len(data),
        train_sizes=train_sizes.tolist(),
        baseline_accuracy=float(np.mean(baselines)),
        curves=trials[0][-1].curves["PSO-RF"],
        algorithms=[_summarise(name, tests, trials, train_sizes) for name in NOTES],
    )


def _summarise(
    name: str, tests: list[np.ndarray], trials: list[list[_SplitScores]], sizes: np.ndarray
) -> AlgorithmResult:
    scores, auc = [], []
    for classes, by_size in zip(tests, trials, strict=True):
        matrices = [metrics.confusion(classes, t.scores[name].argmax(axis=1)) for t in by_size]
        scores.append([metrics.paper_scores(matrix) for matrix in matrices])
        auc += [
            float(roc_auc_score(classes == kind, by_size[-1].scores[name][:, kind]))
            for kind in np.unique(classes)
            if (classes != kind).any()
        ]
    table = np.array(scores)  # (splits, sizes, the paper's four scores)
    precision, recall, f1, accuracy = table[:, -1].T.tolist()
    curve = table[:, :, -1].mean(axis=0)
    area = learning_area(sizes, curve)
    return AlgorithmResult(
        name, NOTES[name], precision, recall, f1, accuracy, curve.tolist(), area, auc
    )
