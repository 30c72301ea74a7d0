import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import MineRiskError
from core.progress import Cancelled, Progress
from core.risk.learning.dataset import Dataset
from core.risk.learning.outputs import Check
from core.risk.learning.ranges import coverage
from core.risk.learning.settings import PAPER, TooLittleData
from core.risk.learning.training import train_model


def same_model(one, other):
    ours, theirs = one.to_arrays()[0], other.to_arrays()[0]
    return all(np.array_equal(ours[name], theirs[name]) for name in ours)


def test_a_planted_signal_is_found_and_the_check_foretells_new_people(simulate, quick):
    training = train_model(*simulate(300), settings=quick)
    answers, classes = simulate(2000, seed=1)
    prediction, check = training.model.predict(answers), training.check
    assert check.beats_guessing
    assert check.accuracy_low > check.baseline_accuracy
    assert check.accuracy == pytest.approx(np.mean(prediction.predicted == classes), abs=0.1)
    assert coverage(prediction, classes - 1) >= 0.8
    assert check.range_width < 3
    up, down, *noise = training.factors
    assert (up.direction, down.direction, up.selected, down.selected) == (1, -1, True, True)
    assert min(up.importance, down.importance) > 2 * max(each.importance for each in noise)
    assert up.steadiness > np.mean([each.steadiness for each in noise])
    assert Check(**json.loads(json.dumps(asdict(check)))) == check


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_classes_do_not_beat_guessing(simulate, quick, seed):
    answers, classes = simulate(120, seed=seed)
    shuffled = np.random.default_rng(seed).permutation(classes)
    assert not train_model(answers, shuffled, settings=quick).check.beats_guessing


def test_ruling_out_absent_classes_is_not_beating_guessing(simulate, quick):
    answers, _ = simulate(40)
    assert not train_model(answers, np.arange(40) % 2 + 1, settings=quick).check.beats_guessing


def test_a_second_round_does_not_give_away_the_first(simulate, quick):
    answers, classes = simulate(80)
    twice = np.tile(answers, (2, 1)), np.tile(np.random.default_rng(0).permutation(classes), 2)
    people = np.tile([f"E{number}" for number in range(80)], 2)
    assert train_model(*twice, settings=quick).check.beats_guessing
    training = train_model(*twice, people, settings=quick)
    assert not training.check.beats_guessing
    assert training.curves.accuracy[-1] < 0.5
    assert np.array_equal(training.fold_of_row[:80], training.fold_of_row[80:])


def test_a_held_out_prediction_owes_nothing_to_its_fold(simulate, quick):
    answers, classes = simulate(60)
    training = train_model(answers, classes, settings=quick)
    unseen = training.fold_of_row == 2
    again = training.fold_models[2].predict(answers[unseen])
    assert np.array_equal(again.probabilities, training.held_out.probabilities[unseen])
    assert np.array_equal(again.low, training.held_out.low[unseen])
    answers[unseen] = 5
    assert same_model(
        train_model(answers, classes, settings=quick).fold_models[2], training.fold_models[2]
    )


def test_only_the_seed_decides_the_model(simulate, quick):
    data = simulate(80)
    model = train_model(*data, settings=quick, seed=7, threads=1).model
    assert same_model(
        model, train_model(*data, settings=quick, seed=7, threads=3, check=False).model
    )
    assert not same_model(model, train_model(*data, settings=quick, seed=8, check=False).model)


def test_gaps_unasked_factors_and_a_class_of_one(simulate, quick):
    answers, classes = simulate(90, factors=70)
    answers[::3, 0] = answers[:, 5] = answers[7] = np.nan
    classes = classes.clip(2, 4)
    classes[0] = 5
    training = train_model(answers, classes, settings=quick)
    assert not training.factors[5].selected
    assert training.factors[5].importance == training.factors[5].steadiness == 0
    assert np.isfinite(training.check.log_loss)
    before = training.model.predict(answers)
    assert 1 not in before.predicted
    answers[:, 5] = 4
    assert np.array_equal(training.model.predict(answers).probabilities, before.probabilities)


@pytest.mark.parametrize("seed", range(4))
def test_an_empty_subset_is_never_chosen(simulate, seed):
    answers, classes = simulate(40)
    lone = replace(PAPER, particles=1, iterations=1, trees=5)
    assert train_model(
        answers[:, :1], classes, settings=lone, seed=seed, check=False
    ).model.selected.all()


def test_too_little_data_says_how_much_more_is_needed(simulate):
    answers, classes = simulate(40)
    with pytest.raises(TooLittleData, match=r"has 20\. Interview 10 more") as refusal:
        train_model(answers, classes, np.arange(40) // 2)
    assert refusal.value.missing == 10
    with pytest.raises(TooLittleData, match="Interview 30 more"):
        train_model(answers[:0], classes[:0])
    with pytest.raises(TooLittleData, match="same risk class"):
        train_model(answers, np.full(40, 2))
    with pytest.raises(TooLittleData, match="No factor"):
        train_model(answers * np.nan, classes)


def test_values_off_the_scale_are_refused(simulate):
    answers, classes = simulate(40)
    with pytest.raises(MineRiskError, match="risk class"):
        train_model(answers, classes - 1)
    answers[3, 3] = 6
    with pytest.raises(MineRiskError, match="not 6"):
        train_model(answers, classes)


def test_progress_only_advances_and_carries_the_growing_curves(simulate, quick):
    updates = []
    training = train_model(*simulate(60), settings=quick, progress=Progress(updates.append))
    fractions = [round(update.fraction, 9) for update in updates]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1
    live = [update.partial for update in updates if update.partial]
    assert [len(curves.f1) for curves in live] == list(range(1, quick.iterations + 1))
    assert live[-1] == training.curves
    assert training.curves.accuracy == sorted(training.curves.accuracy)
    assert training.curves.precision != training.curves.recall


def test_a_cancel_stops_the_search_at_once(simulate):
    updates = []

    def cancel_at_first_curve(update):
        updates.append(update)
        if update.partial:
            progress.cancel()

    progress = Progress(cancel_at_first_curve)
    with pytest.raises(Cancelled):
        train_model(*simulate(60), settings=PAPER, progress=progress)
    assert len(updates[-1].partial.f1) == 1


@settings(derandomize=True, deadline=None, max_examples=50)
@given(rows=st.lists(st.tuples(st.integers(0, 30), st.integers(1, 5)), min_size=1))
def test_folds_and_shares_keep_people_whole_and_even(rows):
    people, classes = np.array(rows).T
    sample, rng = Dataset.of(np.ones((len(rows), 1)), classes, people), np.random.default_rng(0)
    folds, quarter = sample.folds(5, rng), sample.stratified_mask(0.25, rng)
    assert len(set(zip(people, folds, quarter, strict=True))) == sample.headcount
    assert np.ptp([sample[folds == fold].headcount for fold in range(5)]) <= 1
    assert abs(sample[quarter].headcount - sample.headcount / 4) < 1


def test_the_blend_leans_on_whichever_part_suits_the_study(simulate, quick_ensemble):
    answers, by_sum = simulate(300)
    by_rule = 1 + np.abs(answers[:, 0] - answers[:, 1]).astype(int)
    linear, ruled = (
        train_model(answers, classes, settings=quick_ensemble, check=False).model.blend
        for classes in (by_sum, by_rule)
    )
    assert linear.forest_weight < 0.4
    assert ruled.forest_weight > 0.7
    assert ruled.inverse_temperature > 1
