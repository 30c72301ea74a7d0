from dataclasses import asdict

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from core.risk.learning.estimators import PSORandomForest, SwarmEnsemble
from core.risk.learning.training import train_model

SMALL = {"swarms": 1, "particles": 4, "iterations": 2, "trees": 10, "n_jobs": 1}


@parametrize_with_checks([PSORandomForest(**SMALL), SwarmEnsemble(**SMALL)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_an_estimator_fits_the_model_that_the_app_trains(simulate, quick):
    answers, classes = simulate(80)
    answers[::4, 2] = np.nan
    parameters = asdict(quick)
    kind = {"paper": PSORandomForest, "ensemble": SwarmEnsemble}[parameters.pop("method")]
    estimator = kind(**parameters, random_state=3).fit(answers, classes, np.arange(80) // 2)
    model = train_model(
        answers, classes, np.arange(80) // 2, settings=quick, seed=3, check=False
    ).model
    assert np.allclose(estimator.predict_proba(answers), model.predict(answers).probabilities)
    assert np.array_equal(estimator.support_, model.selected)


def test_a_sixth_class_is_refused(simulate):
    with pytest.raises(ValueError, match="up to 5 classes, not 6"):
        PSORandomForest(**SMALL).fit(simulate(60)[0], np.arange(60) % 6)
