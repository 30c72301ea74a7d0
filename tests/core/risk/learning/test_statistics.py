"""Our few lines of statistics give what scipy and scikit-learn give."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as theirs
from sklearn.linear_model import LogisticRegression

from core.progress import SILENT
from core.risk.learning import metrics
from core.risk.learning.dataset import Dataset
from core.risk.learning.metrics import evaluate, paired_p_value
from core.risk.learning.ordinal import fit_regression
from core.risk.learning.outputs import RiskPrediction
from core.stats import log_losses, wilson_interval


@pytest.mark.parametrize("present", [[0, 1, 2, 3, 4], [0, 1, 4]])
def test_scores(present):
    rng = np.random.default_rng(0)
    classes, predicted = rng.choice(present, 50), rng.choice(present[:-1], 50)
    matrix = metrics.confusion(classes, predicted)
    macro = theirs.precision_recall_fscore_support(
        classes, predicted, average="macro", zero_division=0
    )
    accuracy = theirs.accuracy_score(classes, predicted)
    kappa = theirs.cohen_kappa_score(classes, predicted, labels=range(5), weights="quadratic")
    assert metrics.paper_scores(matrix) == pytest.approx([*macro[:3], accuracy])
    assert metrics.micro_f1((classes == predicted).sum(), len(classes)) == theirs.f1_score(
        classes, predicted, average="micro"
    )
    assert metrics.weighted_kappa(matrix) == pytest.approx(kappa)
    assert metrics.accuracy(matrix, within=1) == np.mean(abs(classes - predicted) <= 1)


def test_the_interval_and_the_paired_test():
    assert wilson_interval(0.3, 90) == pytest.approx(
        stats.binomtest(27, 90).proportion_ci(method="wilson")
    )
    gains = np.random.default_rng(0).normal(0.1, 1, 60)
    expected = stats.ttest_1samp(gains, 0, alternative="greater").pvalue
    assert paired_p_value(gains, np.arange(60)) == pytest.approx(expected)
    assert paired_p_value(np.tile(gains, 2), np.tile(np.arange(60), 2)) == pytest.approx(expected)


def regression_and_plain_logistic_losses(answers, classes, known):
    sample = Dataset.of(answers, classes, None)
    learning, unseen = sample[np.arange(known)], sample[np.arange(known, len(sample))]
    points, _ = fit_regression(learning, np.arange(known) % 5, SILENT)
    plain = LogisticRegression(max_iter=500).fit(learning.levels - 2.0, learning.classes)
    return [
        log_losses(probabilities, unseen.classes).mean()
        for probabilities in (
            points.predict(unseen.levels),
            plain.predict_proba(unseen.levels - 2.0),
        )
    ]


def test_the_regression_gains_from_ordered_classes(simulate):
    ours, plain = regression_and_plain_logistic_losses(*simulate(2100, factors=20), known=100)
    assert ours < 0.85 * plain


def test_the_regression_loses_nothing_to_unordered_classes(simulate):
    answers, classes = simulate(2600)
    jumbled = np.array([3, 1, 5, 2, 4])[classes - 1]
    ours, plain = regression_and_plain_logistic_losses(answers, jumbled, known=600)
    assert ours < 1.03 * plain


@pytest.mark.parametrize(("p_value", "passes"), [(0.045, True), (0.055, False), (0.3, False)])
def test_a_model_beats_guessing_only_under_five_in_a_hundred(p_value, passes):
    classes = np.arange(100) % 5
    spread = 0.1 * stats.zscore(np.random.default_rng(0).normal(size=100), ddof=1)
    right = 0.2 * np.exp(spread + 0.01 * stats.t.isf(p_value, 99))
    chances = np.where(np.arange(5) == classes[:, None], right[:, None], (1 - right[:, None]) / 4)
    guess = chances.argmax(axis=1) + 1
    sample = Dataset.of(np.ones((100, 2)), classes + 1, None)
    check = evaluate(sample, RiskPrediction(chances, guess, guess, guess, guess))
    assert check.p_value == pytest.approx(p_value)
    assert check.beats_guessing is passes
