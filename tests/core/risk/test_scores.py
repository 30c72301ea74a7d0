from dataclasses import replace

import numpy as np
import pytest

from core.errors import MineRiskError
from core.fieldwork.withdrawal import withdraw
from core.risk.features import from_answers
from core.risk.person import GROUP_ONLY, person_result, result_at_interview
from core.risk.predict import CHANCES, LOST_TRACK, SEEN
from core.risk.score_tables import WITHDRAWN, file_scores, individual_scores, write_scores
from core.risk.store import FINAL, load_model, model_in_use, trained_on
from core.risk.train import reason_to_retrain, retrain, training_set
from core.study.study import Topic
from core.survey.form.questionnaire import LABEL
from core.survey.form.versions import add_form, current_form, start_round
from core.survey.records.cases import case_of
from core.survey.records.corrections import correct
from core.survey.records.interviews import Consent, add_interviews
from tests.risk_support import FACTORS, QUICK, consenting, factors_of, populate, trained, write_rows
from tests.support import interview

STRANGER = {name: 1 + place % 5 for place, name in enumerate(FACTORS)}


def chances_by(study, fold, answers):
    record = model_in_use(study)
    model = load_model(study, record.number, fold)
    return pytest.approx(
        model.predict(from_answers([answers], record.factors)).probabilities[0], abs=1e-6
    )


def fold_of(study, person):
    rows = trained_on(study, model_in_use(study).number)
    return next(row.fold for row in rows if row.interview == person.id)


def listed_chances(study, interview_id):
    return individual_scores(study).set_index("interview").loc[interview_id, CHANCES].tolist()


def test_only_individual_consent_gets_a_score(study):
    people = trained(study)
    assert set(individual_scores(study)["interview"]) == {p.id for p in consenting(people)}
    private_person = consenting(people, Consent.GROUP)[0]
    with pytest.raises(MineRiskError, match="group statistics only"):
        person_result(study, private_person.id)
    assert result_at_interview(study, private_person) is None


def test_the_fold_that_never_saw_someone_scores_them_wherever_they_turn_up(study, tmp_path):
    person = consenting(trained(study))[0]
    fold = fold_of(study, person)
    assert listed_chances(study, person.id) == chances_by(study, fold, person.answers)
    assert listed_chances(study, person.id) != chances_by(study, FINAL, person.answers)

    changed = {"f01": 6 - person.answers["f01"] if person.answers["f01"] != 3 else 1}
    correct(study, case_of(study, person.id), {"f01": str(changed["f01"])}, "Misheard")
    expected = chances_by(study, fold, person.answers | changed)
    assert listed_chances(study, person.id) == expected
    assert person_result(study, person.id).probabilities == expected

    correct(study, case_of(study, person.id), {"respondent_id": "E77"}, "Mistyped")
    start_round(study, "2")
    add_interviews(study, [again := interview(study, "E77", STRANGER)])
    assert listed_chances(study, again.id) == chances_by(study, fold, STRANGER)

    rows = [
        {"respondent_id": "e77", **STRANGER},
        {"interview_uuid": person.id, **STRANGER},
        factors_of(person),
        {"respondent_id": "E9001", **STRANGER},
    ]
    scores = file_scores(study, write_rows(tmp_path / "in.csv", rows))[CHANCES].to_numpy().tolist()
    assert scores[0] == scores[1] == chances_by(study, fold, STRANGER)
    assert scores[2] == chances_by(study, fold, person.answers)
    assert scores[3] == chances_by(study, FINAL, STRANGER)


def test_two_interviews_found_to_be_one_person_get_no_score_from_either_fold(study):
    first, *others = consenting(trained(study))
    second = next(p for p in others if fold_of(study, p) != fold_of(study, first))
    changes = {"respondent_id": first.respondent_id, "round": "2"}
    correct(study, case_of(study, second.id), changes, "The same worker")
    reasons = individual_scores(study).set_index("interview")["reason"]
    assert reasons[first.id] == reasons[second.id] == SEEN


def test_a_file_gets_a_row_for_each_row_with_a_reason_where_there_is_no_score(study, tmp_path):
    people = trained(study)
    gone = consenting(people)[0]
    withdraw(study, gone.respondent_id)
    rows = [
        STRANGER,
        {"f01": 2, "f02": 4},
        STRANGER | {"f03": 9},
        {"respondent_id": consenting(people, Consent.GROUP)[0].respondent_id, **STRANGER},
        {"consent": "group", **STRANGER},
        {"respondent_id": gone.respondent_id, **STRANGER},
        STRANGER | {"f05": "declined"},
    ]
    scores = file_scores(study, write_rows(tmp_path / "in.csv", rows), force=True)
    assert scores["predicted_class"].notna().tolist() == [True, *[False] * 5, True]
    assert scores[CHANCES].iloc[1:6].isna().all(axis=None)
    reasons = scores["reason"].tolist()
    assert "Only 2 of the model's 36 factors" in reasons[1]
    assert "f03" in reasons[2]
    assert reasons[3:] == [GROUP_ONLY, GROUP_ONLY, WITHDRAWN, ""]


def test_a_model_that_failed_its_check_scores_nobody_unless_forced(study, tmp_path):
    person = consenting(trained(study, shuffled=True))[0]
    with pytest.raises(MineRiskError, match="no better than guessing"):
        write_scores(study, tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()
    assert result_at_interview(study, person) is None
    assert set(individual_scores(study, force=True)["note"]) == {
        "The model is no better than guessing."
    }


def test_an_unchecked_model_scores_only_strangers_and_says_what_it_is(study, tmp_path):
    trained(study, check=False)
    assert set(individual_scores(study)["reason"]) == {SEEN}
    assert individual_scores(study, force=True)["note"].str.contains("flatters").all()
    [row] = file_scores(study, write_rows(tmp_path / "in.csv", [STRANGER])).to_dict("records")
    assert row["low_class"] <= row["predicted_class"] <= row["high_class"]
    assert "not checked" in row["note"]
    assert result_at_interview(study, interview(study, "new", STRANGER)) is None


def test_a_withdrawal_erases_scores_and_marks_every_model(study):
    person = consenting(trained(study))[0]
    retrain(study, QUICK, seed=1)
    withdraw(study, person.respondent_id)
    assert not study.rows("SELECT * FROM risk_rows WHERE person = ?", (person.person,))
    assert study.column("SELECT lost_respondents FROM risk_models") == [1, 1]
    assert "withdrawn" in reason_to_retrain(study, model_in_use(study))
    assert person.id not in set(individual_scores(study)["interview"])
    assert reason_to_retrain(study, retrain(study, QUICK)) == ""


def test_someone_who_left_with_an_undone_merge_is_not_taken_for_a_stranger(study):
    person = consenting(trained(study))[0]
    with study.transaction(Topic.INTERVIEWS) as connection:
        connection.execute("DELETE FROM interviews WHERE id = ?", (person.id,))
    add_interviews(study, [person])
    assert individual_scores(study).set_index("interview")["reason"][person.id] == LOST_TRACK


def test_a_replaced_question_never_feeds_the_old_one_s_column(study, tmp_path):
    trained(study)
    form = current_form(study)
    other = {"key": "f01-2", "title": {"en": "Weather"}, "text": {"en": "The weather."}}
    questions = [replace(q, **other) if q.name == "f01" else q for q in form.questions]
    add_form(study, replace(form, items=questions))
    source = write_rows(tmp_path / "in.csv", [STRANGER | {"f01": 1}, STRANGER | {"f01": 5}])

    new, old = (file_scores(study, source, version=n)[CHANCES].to_numpy() for n in (2, 1))
    assert np.array_equal(*new)
    assert not np.array_equal(*old)
    with pytest.raises(MineRiskError, match="version"):
        file_scores(study, source)
    assert "factors that are asked have changed" in reason_to_retrain(study, model_in_use(study))


def test_a_recruit_s_result_is_explained_and_a_private_answer_gets_none(study):
    trained(study)
    recruit = interview(study, "new", STRANGER | {"f01": 5})
    result = result_at_interview(study, recruit)
    assert result.low <= result.predicted == 5
    assert (result.contributions[0].factor.name, result.contributions[0].answer) == ("f01", 5)
    assert result.contributions[0].classes > 0
    assert result_at_interview(study, replace(recruit, private=True)) is None
    assert result_at_interview(study, replace(recruit, answers={"f01": 5})) is None


def test_saving_scores_is_logged_and_never_replaces_the_file_being_scored(study, tmp_path):
    trained(study)
    source = write_rows(tmp_path / "in.csv", [STRANGER])
    with pytest.raises(MineRiskError, match="being read"):
        write_scores(study, source, source)
    write_scores(study, tmp_path / "out.xlsx")
    assert "identities" in study.log_entries()[0][2]


def test_a_file_that_lost_its_zeros_scores_nobody_against_their_wish(study, tmp_path):
    trained(study)
    withdraw(study, "00123")
    add_interviews(study, [replace(interview(study, "00124"), consent=Consent.GROUP)])
    rows = [{"respondent_id": number, **STRANGER} for number in ("123", "124", "125")]
    scores = file_scores(study, write_rows(tmp_path / "in.csv", rows))
    assert scores["predicted_class"].notna().tolist() == [False, False, True]
    assert WITHDRAWN in scores["reason"][0] and GROUP_ONLY in scores["reason"][1]
    assert "zeros" in scores["reason"][0]


def test_copied_interviews_do_not_let_a_model_pass_its_check_by_rote(study):
    people = populate(study, 60, shuffled=True)
    copies = [interview(study, answers=person.answers) for person in people * 3]
    alike = [interview(study, answers=dict.fromkeys([*FACTORS, LABEL], 3)) for _ in range(2)]
    add_interviews(study, copies + alike)
    assert len(set(training_set(study).people)) == 62
    assert not retrain(study, QUICK).check.beats_guessing
