import contextlib
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import core
from core.errors import MineRiskError
from core.risk.learning.model import RiskModel
from core.risk.learning.ranges import mass_to_cover, prediction_from
from core.risk.learning.training import train_model


@pytest.fixture(scope="module")
def model(simulate, quick_ensemble):
    return train_model(*simulate(), settings=quick_ensemble, check=False).model


def test_a_stored_model_scores_exactly_as_before(model, simulate):
    (arrays, metadata), file = model.to_arrays(), io.BytesIO()
    np.savez_compressed(file, **arrays)
    file.seek(0)
    restored = RiskModel.from_arrays(np.load(file), json.loads(json.dumps(metadata)))
    answers, _ = simulate(seed=1)
    before, after = model.predict(answers), restored.predict(answers)
    assert all(np.array_equal(vars(before)[name], vars(after)[name]) for name in vars(before))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(data=st.data())
def test_a_model_with_one_number_changed_is_refused_or_still_gives_probabilities(model, data):
    arrays, metadata = model.to_arrays()
    name = data.draw(st.sampled_from(sorted(arrays)))
    array = arrays[name] = arrays[name].astype("i8" if arrays[name].dtype.kind in "iu" else "f8")
    extremes = [np.nan, np.inf] if array.dtype == float else [2**62, -(2**63)]
    value = data.draw(st.sampled_from([-2, -1, 0, 3, 31, 32, *extremes]))
    array.flat[data.draw(st.integers(0, array.size - 1))] = value
    with contextlib.suppress(MineRiskError):
        prediction = RiskModel.from_arrays(arrays, metadata).predict(np.full((2, 8), [[1], [5]]))
        assert prediction.probabilities.min() >= 0
        assert np.allclose(prediction.probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("damage", [lambda a: a[:-1], lambda a: a.astype(str), lambda a: None])
def test_a_cut_mistyped_or_missing_array_is_refused(model, damage):
    arrays, metadata = model.to_arrays()
    for name, array in arrays.items():
        with pytest.raises(MineRiskError, match="damaged"):
            RiskModel.from_arrays(arrays | {name: damage(array)}, metadata)


def test_a_tree_that_loops_or_another_format_is_refused(model):
    arrays, metadata = model.to_arrays()
    loop = {"tree_sizes": [3], "splits": [-1, 0, -1], "leaf_counts": np.ones((2, 5), int)}
    with pytest.raises(MineRiskError, match="damaged"):
        RiskModel.from_arrays(arrays | loop, metadata)
    with pytest.raises(MineRiskError, match="another release"):
        RiskModel.from_arrays(arrays, metadata | {"format": 2})


def test_a_push_is_what_the_score_loses_with_the_typical_answer(model):
    person = np.array([[5, 5, np.nan, 1, 2, 3, 4, 5]])
    pushes = model.explain(person)[0]
    others = np.where(np.eye(8), model.medians, person)
    assert pushes == pytest.approx(
        model.predict(person).score - model.predict(others).score, abs=1e-8
    )
    assert pushes[0] > 0.5
    assert pushes[1] < -0.5
    assert pushes[2] == 0


def test_nobody_and_the_wrong_width(model):
    assert model.predict(np.empty((0, 8))).probabilities.shape == (0, 5)
    assert model.explain(np.empty((0, 8))).shape == (0, 8)
    with pytest.raises(MineRiskError, match="8 factors, not 7"):
        model.predict(np.ones((1, 7)))


def test_a_range_is_the_narrowest_that_holds_the_mass_and_the_likeliest_class():
    probabilities = np.array(
        [[0.9, 0.1, 0, 0, 0], [0.05, 0.1, 0.4, 0.3, 0.15], [0.45, 0, 0.1, 0.05, 0.4]]
    )
    prediction = prediction_from(probabilities, 0.8)
    assert prediction.predicted.tolist() == [1, 3, 1]
    assert (prediction.low.tolist(), prediction.high.tolist()) == ([1, 3, 1], [1, 5, 5])


def test_ranges_widen_for_a_model_that_is_too_sure():
    sure = np.tile([0.82, 0.1, 0.08, 0, 0], (10, 1))
    assert mass_to_cover(sure, np.array([0] * 9 + [1])) == 0.8
    assert mass_to_cover(sure, np.array([0] * 6 + [2] * 4)) == 0.95


def test_scoring_imports_no_compiler_and_no_scikit_learn():
    script = "import sys, core.risk.learning.model; print(*sys.modules)"
    root = Path(core.__file__).parents[1]
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True)
    assert not {"numba", "scipy", "sklearn", "pandas"} & set(modules.split())
