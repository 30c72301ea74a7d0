import json
from dataclasses import asdict

import numpy as np
import pytest

from core.errors import MineRiskError
from core.progress import Progress
from core.risk.learning.comparison import NOTES, compare_algorithms, learning_area


@pytest.fixture
def options(quick_paper, quick_ensemble):
    return {"splits": 2, "paper": quick_paper, "ensemble": quick_ensemble}


def test_all_six_algorithms_get_every_measure_of_the_paper(simulate, options):
    updates = []
    comparison = compare_algorithms(
        *simulate(160, factors=4), **options, progress=Progress(updates.append)
    )
    assert comparison.train_sizes == [30, 60, 90, 120]
    assert len(comparison.curves.f1) == options["paper"].iterations
    assert [result.name for result in comparison.algorithms] == list(NOTES)
    for result in comparison.algorithms:
        assert len(result.precision) == len(result.recall) == len(result.f1) == 2
        assert np.mean(result.accuracy) > comparison.baseline_accuracy
        assert result.learning_curve[-1] == pytest.approx(np.mean(result.accuracy))
        assert 0 <= result.learning_area < 0.5
        assert len(result.auc) == 2 * 5
        assert np.mean(result.auc) > 0.6
    fractions = [round(update.fraction, 9) for update in updates]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_the_smallest_and_most_lopsided_study_can_be_compared(simulate, options):
    classes = np.array([2] * 28 + [4] * 2)
    comparison = compare_algorithms(simulate(30)[0], classes, **options)
    assert json.dumps(asdict(comparison), allow_nan=False)
    assert comparison == compare_algorithms(simulate(30)[0], classes, **options)


def test_the_learning_area_is_the_gap_below_the_best_accuracy():
    sizes = np.array([10, 20, 30])
    assert learning_area(sizes, np.array([0.4, 0.4, 0.4])) == 0
    assert learning_area(sizes, np.array([0.0, 0.4, 0.8])) == pytest.approx(0.5)


def test_no_splits_is_refused(simulate):
    with pytest.raises(MineRiskError, match="splits"):
        compare_algorithms(*simulate(), splits=0)
