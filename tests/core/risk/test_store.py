from dataclasses import replace

import pytest

from core.errors import MineRiskError
from core.fieldwork.withdrawal import withdraw
from core.progress import Cancelled, Progress
from core.risk.person import result_at_interview
from core.risk.results.workforce import round_results
from core.risk.score_tables import OFFICE_ONLY, individual_scores
from core.risk.store import (
    all_models,
    delete_model,
    load_model,
    model_in_use,
    pass_on_model,
    restore_model,
    trained_on,
)
from core.risk.train import reason_to_retrain, retrain, training_set
from core.study.study import Role
from core.survey.form.questionnaire import LABEL
from core.survey.form.versions import start_round
from core.survey.new_study import create_study
from core.survey.records.interviews import add_interviews
from tests.risk_support import FACTORS, QUICK, consenting, factors_of, populate, trained
from tests.support import KEY, interview


@pytest.fixture
def other(tmp_path):
    with create_study(tmp_path / "Other.minerisk", KEY) as opened:
        yield opened


def test_an_earlier_model_comes_back_with_its_scores(study):
    trained(study)
    first = individual_scores(study)
    retrain(study, QUICK, seed=1)
    assert not individual_scores(study).equals(first)
    restore_model(study, 1)
    assert individual_scores(study).equals(first)
    with pytest.raises(MineRiskError, match="in use"):
        delete_model(study, 1)
    delete_model(study, 2)
    assert [(m.number, m.in_use, m.lost_respondents) for m in all_models(study)] == [
        (1, True, False)
    ]
    with pytest.raises(MineRiskError, match="no risk model 2"):
        restore_model(study, 2)


def test_a_cancel_keeps_the_old_model(study):
    trained(study)
    progress = Progress(lambda update: update.fraction > 0.5 and progress.cancel())
    with pytest.raises(Cancelled):
        retrain(study, QUICK, progress=progress)
    assert [model.number for model in all_models(study)] == [1]


def test_a_withdrawal_during_the_search_marks_the_new_model(study):
    waiting = [consenting(populate(study))[0].respondent_id]
    progress = Progress(
        lambda update: update.fraction > 0.5 and waiting and withdraw(study, waiting.pop())
    )
    assert retrain(study, QUICK, progress=progress).lost_respondents
    assert len(trained_on(study, 1)) == 149


def test_the_order_of_entry_does_not_change_the_model(study, other):
    add_interviews(other, reversed(populate(study)))
    assert retrain(study, QUICK).check == retrain(other, QUICK).check


def test_one_person_s_rounds_share_a_fold(study):
    populate(study, 60)
    start_round(study, "2")
    populate(study, 60, seed=1)
    rows = trained_on(study, retrain(study, QUICK).number)
    assert len(rows) == 120
    assert len({(row.person, row.fold) for row in rows}) == 60


def test_training_leaves_out_what_it_cannot_learn_from(study):
    few = dict.fromkeys(FACTORS[:10], 2)
    kept = [interview(study, answers=few | {LABEL: 2}) for _ in range(5)]
    left_out = [
        interview(study, answers=few),
        interview(study, answers=few | {LABEL: "declined"}),
        interview(study, answers=few | {LABEL: 2}, practice=True),
        interview(study, answers={"f01": 3, LABEL: 2}),
    ]
    add_interviews(study, kept + left_out)
    data = training_set(study)
    assert set(data.interviews) == {each.id for each in kept}
    assert data.factors == FACTORS[:10]
    with pytest.raises(MineRiskError, match="Interview 25 more"):
        retrain(study)


def test_an_empty_study_says_how_many_it_needs(study):
    with pytest.raises(MineRiskError, match="Interview 30 more"):
        retrain(study)


def test_new_interviews_call_for_retraining(study):
    person = trained(study)[0]
    assert reason_to_retrain(study, model_in_use(study)) == ""
    add_interviews(study, [interview(study, answers=person.answers)])
    assert reason_to_retrain(study, model_in_use(study)).startswith("1 interview has come in")


@pytest.mark.parametrize("damage", ["x''", "substr(arrays, 1, 200)", "CAST('cos' AS BLOB)"])
def test_a_damaged_model_is_named_as_such(study, damage):
    trained(study, check=False)
    with study.transaction() as connection:
        connection.execute(f"UPDATE risk_folds SET arrays = {damage}")
    with pytest.raises(MineRiskError, match="damaged"):
        load_model(study, 1)


def test_a_laptop_gets_only_a_model_that_passed_and_nothing_about_anyone(study, other):
    answers = factors_of(trained(study)[0]) | {"f02": 1, "f03": 5, "f04": 1, "experience": 12}
    other.set_setting("role", Role.LAPTOP)
    assert pass_on_model(study, other)
    assert other.column("SELECT fold FROM risk_folds") == [-1]
    assert not other.rows("SELECT * FROM risk_rows")

    worker = interview(other, "new", answers)
    assert result_at_interview(other, worker) == result_at_interview(study, worker) is not None
    # In a later round the laptop can't tell whether the model learned from this worker.
    assert result_at_interview(other, replace(worker, round="2")) is None
    assert result_at_interview(
        other, replace(worker, round="2", answers=answers | {"experience": 0})
    )

    add_interviews(other, [worker, interview(other, "shy", answers, private=True)])
    assert individual_scores(other)["reason"].tolist() == ["", OFFICE_ONLY]
    with pytest.raises(MineRiskError, match="not on a laptop"):
        round_results(other)

    retrain(study, QUICK, check=False)
    assert not pass_on_model(study, other)
    assert model_in_use(other) is None
