"""The learners, against numerical gradients and against scikit-learn."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.tree import ExtraTreeClassifier

from core.injury.model.days import ResidualQuantiles, censored_quantiles, tobit_loss
from core.injury.model.evaluation import DaysScore
from core.injury.model.fitting import fit_linear
from core.injury.model.forest import _as_forest, join
from core.injury.model.matrix import FeatureMatrix, TrainingBatch
from core.injury.model.network import (
    Layer,
    Network,
    NetworkSettings,
    cross_entropy,
    dropout_mask,
    softmax,
    softplus_squared_error,
    squared_error,
    train_network,
)
from core.injury.model.outcome import calibrate
from core.injury.text.sparse import SparseRows
from core.progress import SILENT


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def mixed_inputs(rng, rows, dtype=np.float32):
    words = sparse.random_array((rows, 6), density=0.3, rng=rng, format="csr", dtype=dtype)
    return FeatureMatrix(
        rng.normal(size=(rows, 3)).astype(dtype),
        SparseRows(words.data, words.indices, words.indptr, 6),
    )


def as_table(inputs):
    return np.hstack([inputs.dense, inputs.sparse.to_scipy().toarray()])


@pytest.mark.parametrize(
    ("loss", "outputs"), [(cross_entropy, 3), (softplus_squared_error, 1), (squared_error, 1)]
)
def test_gradients_match_finite_differences(rng, loss, outputs):
    inputs, targets = TrainingBatch(mixed_inputs(rng, 8, np.float64)), rng.integers(3, size=8)
    shapes = [(len(inputs.columns), 5), (5, 4), (4, outputs)]
    network = Network(tuple(Layer(rng.normal(size=s), rng.normal(size=s[1])) for s in shapes))
    masks = [dropout_mask((8, width), 0.3, rng) for width in (5, 4)]
    _, gradients = network.gradients(inputs, targets, loss, masks)
    for layer, gradient in zip(network.layers, gradients, strict=True):
        for values, slopes in ((layer.weights, gradient.weights), (layer.bias, gradient.bias)):
            for place in np.ndindex(values.shape):
                losses = []
                for step in (1e-6, -2e-6):
                    values[place] += step
                    losses.append(network.gradients(inputs, targets, loss, masks)[0])
                values[place] += 1e-6
                assert slopes[place] == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-4)


@pytest.mark.parametrize("seed", range(12))
def test_sparse_rows_agree_with_scipys(seed):
    rng = np.random.default_rng(seed)
    count, density = rng.choice([1, 7, 900]), rng.choice([0, 0.02, 0.6])
    theirs = sparse.random_array((count, 40), density=density, rng=rng, format="csr", dtype="f")
    ours, table = SparseRows(theirs.data, theirs.indices, theirs.indptr, 40), theirs.toarray()
    weights, rows = rng.normal(size=(40, 5)).astype(np.float16), rng.integers(count, size=9)
    norms = np.linalg.norm(table, axis=1, keepdims=True).clip(1e-9)
    for found, expected in [
        (ours @ weights, table @ weights.astype("f")),
        (ours.dense(np.array([7, 2, 30])), table[:, [7, 2, 30]]),
        (ours.normalised().to_scipy().toarray(), table / norms),
        (ours.beside(ours[::-1]).to_scipy().toarray(), np.hstack([table, table[::-1]])),
        (SparseRows.stack([ours[rows], ours]).to_scipy().toarray(), [*table[rows], *table]),
    ]:
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_known_classes_and_their_probabilities_give_the_same_loss(rng):
    scores, classes = rng.normal(size=(9, 4)), rng.integers(4, size=9)
    hard, soft = cross_entropy(scores, classes), cross_entropy(scores, np.eye(4)[classes])
    assert (soft[0], soft[1]) == (pytest.approx(hard[0]), pytest.approx(hard[1]))


def test_dropout_drops_its_share_and_keeps_the_mean(rng):
    mask = dropout_mask((200, 200), 0.3, rng)
    assert (mask == 0).mean() == pytest.approx(0.3, abs=0.01)
    assert mask.mean() == pytest.approx(1, abs=0.02)


def test_the_network_learns_what_no_line_can(rng):
    points = rng.normal(size=(1200, 2)).astype(np.float32)
    classes = (points[:, 0] * points[:, 1] > 0).astype(int)
    settings = NetworkSettings(hidden=(32, 16), dropout=0.3, learning_rate=0.01, epochs=20)
    network = train_network(
        FeatureMatrix.of(points[:900]), classes[:900], 2, cross_entropy, settings, 0
    )
    assert (
        network.scores(FeatureMatrix.of(points[900:])).argmax(axis=1) == classes[900:]
    ).mean() > 0.9


def test_a_linear_fit_is_ridge_around_its_prior(rng):
    inputs, values = mixed_inputs(rng, 60), rng.normal(size=60)
    prior = rng.normal(size=(inputs.width, 1)).astype(np.float32)
    weights = fit_linear(inputs, values, squared_error, prior, 2.0, SILENT)
    ridge = Ridge(2.0, fit_intercept=False).fit(as_table(inputs), values - (inputs @ prior)[:, 0])
    assert (weights - prior)[:, 0] == pytest.approx(ridge.coef_, abs=0.02)


def test_trees_as_arrays_answer_as_scikit_learn_does(rng):
    inputs, unseen, classes = (
        mixed_inputs(rng, 200),
        mixed_inputs(rng, 50),
        rng.integers(3, size=200),
    )
    # The last tree is a single leaf.
    trees = [
        ExtraTreeClassifier(min_samples_leaf=leaf, random_state=0).fit(as_table(inputs), classes)
        for leaf in (1, 5, 200)
    ]
    columns = np.arange(3), np.arange(6)
    forest = join([_as_forest(tree.tree_, np.eye(3), columns) for tree in trees])
    expected = np.mean([tree.predict_proba(as_table(unseen)) for tree in trees], axis=0)
    assert forest.probabilities(unseen) == pytest.approx(expected, abs=1e-3)


def test_calibration_softens_a_model_that_is_too_sure(rng):
    scores = rng.normal(size=(4000, 3))
    classes = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    too_sure = softmax(scores / 0.7)
    assert calibrate(too_sure, too_sure, classes).inverse_temperature == pytest.approx(
        0.7, abs=0.05
    )


def test_the_range_holds_eight_new_cases_in_ten(rng):
    estimates = rng.uniform(1, 4, 6000)
    days = np.ceil(np.exp(estimates + rng.normal(size=6000) * estimates / 3))
    forecasts = ResidualQuantiles.of(estimates[:3000], days[:3000], np.zeros(3000, bool)).days(
        estimates[3000:]
    )
    score = DaysScore.of(forecasts, days[3000:])
    assert score.coverage == pytest.approx(0.8, abs=0.03)
    assert score.mae < score.baseline_mae


def test_open_cases_count_as_at_least_their_days(rng):
    """Cut short at random, absences still give their true mean and quantiles."""
    real, so_far = rng.normal(3, 1.5, 4000), rng.uniform(0, 7, 4000)
    is_open, seen = so_far < real, np.minimum(real, so_far)
    assert seen.mean() < 2.4
    inputs, targets = FeatureMatrix.of(np.ones((4000, 1), "f")), np.column_stack([seen, is_open])
    mean = fit_linear(inputs, targets, tobit_loss, np.zeros((1, 1), "f"), 0.01, SILENT)
    assert mean.item() == pytest.approx(3, abs=0.1)
    assert censored_quantiles(seen, is_open) == pytest.approx([1.08, 3, 4.92], abs=0.15)


def test_without_open_cases_the_quantiles_are_weibulls(rng):
    values = rng.normal(size=45)
    expected = np.quantile(values, [0.1, 0.5, 0.9], method="weibull")
    assert censored_quantiles(values, np.zeros(45, bool)) == pytest.approx(expected)
