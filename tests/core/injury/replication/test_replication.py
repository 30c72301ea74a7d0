import numpy as np
import pandas as pd
import pytest

from core.demo.injuries import simulate_incidents
from core.errors import MineRiskError
from core.injury.model.cases import FieldValues, select_cases
from core.injury.register.frames import as_frame
from core.injury.register.incidents import STORED
from core.injury.replication import experiments
from core.injury.replication.experiments import run_paper, split_70_30
from core.injury.replication.fixed_fields import (
    Encoded,
    encode_fields,
    hours_into_shift,
    outcome_indicators,
    target_statistics,
)
from core.injury.replication.learners import network_for_days
from core.injury.replication.narrative_vectors import NarrativeVectors, augment, stems_of
from core.progress import SILENT, Cancelled, Progress


@pytest.fixture(scope="module")
def incidents():
    """Simulated, with one death so that an outcome falls under 1%."""
    frame = as_frame(simulate_incidents(260), STORED)
    frame.loc[frame.index[0], "outcome"] = "01"
    return frame


@pytest.fixture(scope="module")
def results(incidents):
    return run_paper(incidents)


def test_stop_words_go_and_the_rest_is_stemmed():
    assert stems_of("He was LIFTING the cloths, and hurt his back") == [
        "lift",
        "cloth",
        "hurt",
        "back",
    ]


def test_a_narrative_is_the_tf_idf_weighted_mean_of_its_words():
    encoder = NarrativeVectors([["rock", "fell"], ["rock", "hit"], ["rock", "fell"], ["hit"]], 0)
    rock, fell = 1 / 3 * np.log(4 / 3), 2 / 3 * np.log(4 / 2)
    expected = (rock * encoder.words["rock"] + fell * encoder.words["fell"]) / (rock + fell)
    vector, unknown = encoder.transform([["fell", "rock", "fell"], ["ladder"]])
    assert vector.shape == (300,)
    assert vector == pytest.approx(expected, abs=1e-6)
    assert not unknown.any()


def test_target_statistics_follow_equations_4_and_5():
    targets = outcome_indicators(np.array([0, 0, 1, 2, 2]))
    statistics = target_statistics(np.array(list("aaabb")), targets, np.array(["a", "new"]), 2)
    trust, overall = 3 / (3 + 2), np.array([2 / 5, 1 / 5])
    assert statistics[0] == pytest.approx(trust * np.array([2 / 3, 1 / 3]) + (1 - trust) * overall)
    assert statistics[1] == pytest.approx(overall)


def test_no_row_sees_its_own_label():
    facts = FieldValues.of({"occupation": [f"job {row % 4}" for row in range(40)]}, 40)
    targets = np.random.default_rng(0).random((40, 2))
    before = encode_fields(facts, facts, targets, 0)["occupation"].train
    targets[7] += 100
    after = encode_fields(facts, facts, targets, 0)["occupation"].train
    assert np.array_equal(before[7], after[7])
    assert not np.array_equal(before, after)


def test_the_split_is_stratified_and_keeps_equal_narratives_together(incidents):
    cases, _ = select_cases(incidents.drop_duplicates("narrative"))
    _, test = split_70_30(cases, 0)
    counts = np.bincount(cases.classes)
    assert np.bincount(test.classes, minlength=len(counts)) == pytest.approx(0.3 * counts, abs=1)
    train, test = split_70_30(select_cases(pd.concat([incidents, incidents]))[0], 0)
    assert set(train.narratives).isdisjoint(test.narratives)


def test_a_rare_narrative_gives_eighteen_that_differ_by_one_word():
    rare = ["roof", "fell", "miner", "buri", "rock", "crew", "dug"]
    narratives = [rare, rare[::-1], ["roof", "fell"]] + [["cut", "finger"] * 4] * 97
    made, classes = augment(narratives, np.array([0] * 3 + [1] * 97), 0)
    assert list(classes) == [0] * 36
    assert {sum(a != b for a, b in zip(new, rare, strict=True)) for new in made[:18]} == {1}
    assert {word for new in made for word in new} <= set(rare)


def test_the_network_never_gives_negative_days():
    inputs = np.linspace(0, 1, 200, dtype=np.float32)[:, None]
    far = np.array([[0.1], [0.9], [-50]], np.float32)
    days = network_for_days(Encoded(inputs, far), 1 + 100 * inputs[:, 0], 0, SILENT)
    assert days[1] > 2 * days[0]
    assert days[2] >= 0


def test_every_table_of_the_paper_is_made(results):
    tables = {name: table.frame for name, table in results.tables.items()}
    assert list(tables) == ["outcome", "outcome_common", "days", "augmentation", "importance"]
    assert [len(tables[name]) for name in ("outcome", "outcome_common", "days")] == [9, 9, 5]
    accuracy = tables["outcome"].set_index(["Input", "Model"])["Accuracy"]
    assert accuracy["Narratives", "Neural network"] > accuracy.iloc[-1]
    assert tables["days"]["RMSE"].tolist() == pytest.approx(np.sqrt(tables["days"]["MSE"]).tolist())
    rows = tables["augmentation"].set_index("Outcome")
    assert rows["Rows after"]["Permanent disability"] > rows["Rows before"]["Permanent disability"]
    assert rows["Rows after"]["Days away"] == rows["Rows before"]["Days away"]
    assert tables["importance"]["Importance"].is_monotonic_decreasing

    confusion = results.confusions["Random forest on narratives"].to_numpy()
    assert confusion.trace() / confusion.sum() == pytest.approx(
        accuracy["Narratives", "Random forest"]
    )


def test_a_large_register_without_fields_is_sampled_and_repeats_exactly(incidents, monkeypatch):
    monkeypatch.setattr(experiments, "MOST_CASES", 110)
    names = np.where(incidents["outcome"] == "06", "minor", "reportable")
    register = pd.DataFrame({"narrative": incidents["narrative"], "outcome": names})
    first, second = run_paper(register), run_paper(register)
    assert (first.rows, first.sampled_from) == (110, 260)
    assert list(first.tables) == ["outcome", "outcome_common", "augmentation"]
    pd.testing.assert_frame_equal(first.tables["outcome"].frame, second.tables["outcome"].frame)


def test_too_few_injuries_are_refused(incidents):
    with pytest.raises(MineRiskError, match="at least 100"):
        run_paper(incidents[:50])


def test_a_cancel_during_word2vec_stops_the_run(incidents):
    progress = Progress(lambda update: update.message == "Word2Vec" and progress.cancel())
    with pytest.raises(Cancelled):
        run_paper(incidents, progress=progress)


def test_the_two_times_become_hours_into_the_shift_across_midnight():
    times = {"accident_time": [570, 90, None], "shift_start": [360, 1320, 360]}
    fields = FieldValues.of(times, 3)
    assert hours_into_shift(fields, fields).test[:, 0].tolist() == [3.5, 3.5, 3.5]
    assert hours_into_shift(fields[2:], fields) is None
