from dataclasses import replace

import pytest

from core.errors import MineRiskError
from core.survey.form.versions import add_form, current_form
from core.survey.records.cases import all_cases, conflicts
from core.survey.records.corrections import correct, separate, settle
from core.survey.records.identity import withdrawal_code
from core.survey.records.interviews import Consent, add_interviews, add_revisions, new_revision
from core.survey.records.listing import load_listing
from core.survey.records.quality import Decision, decide
from core.survey.records.responses import load_responses
from core.survey.records.transcript import changes, side_by_side, transcript
from tests.support import interview

DETAILS = {"date": "2026-11-05", "interviewer": "Interviewer A"}
ANSWERS = {"age": 43, "experience": 17, "risk_frequency": 4, "f01": 3}


def only_case(study):
    (case,) = all_cases(study)
    return case


def test_a_correction_keeps_the_earlier_revision_who_and_why(study):
    add_interviews(study, [interview(study, "1", ANSWERS)])
    study.operator = "Officer"
    correct(study, only_case(study), {"f01": "५", "experience": ""}, "Checked against the paper")
    entered, corrected = changes(study, only_case(study))
    assert (entered.what, corrected.who) == ("Entered", "Officer")
    assert corrected.why == "Checked against the paper"
    assert corrected.what == (
        "Experience: 17 → Not asked; Production pressure: 3 Somewhat → 5 Very much"
    )
    assert load_responses(study).frame["f01"].tolist() == [5]


@pytest.mark.parametrize(
    ("change", "reason", "message"),
    [
        ({"f01": "4"}, " ", "Say why"),
        ({"round": "1"}, "slip", "Nothing has been changed"),
        ({"f01": "6"}, "slip", "Production pressure: The answer must be one of"),
        ({"age": "20"}, "slip", "does not fit"),
        ({"date": "5/11/26"}, "slip", "year-month-day"),
        ({"height": "2"}, "slip", "no field named height"),
        ({"consent": "individual"}, "asked for advice", "Only the worker"),
        ({"consent": "individual", "respondent_id": "1"}, "asked", "Only the worker"),
        ({"experience": "40"}, "slip", "^The experience does not fit the age"),
    ],
)
def test_a_bad_correction_changes_nothing(study, change, reason, message):
    add_interviews(study, [interview(study, "1", ANSWERS, consent=Consent.GROUP)])
    with pytest.raises(MineRiskError, match=message):
        correct(study, only_case(study), change, reason)
    assert study.value("SELECT count(*) FROM revisions") == 1


def test_a_correction_of_an_outdated_view_is_refused(study):
    add_interviews(study, [interview(study, "1")])
    case = only_case(study)
    correct(study, case, {"f01": "4"}, "first")
    with pytest.raises(MineRiskError, match="has changed since"):
        correct(study, case, {"f01": "5"}, "second")


def test_narrowing_consent_hides_identity_everywhere_history_included(study):
    add_interviews(study, [interview(study, "E-9911", ANSWERS, **DETAILS)])
    correct(study, only_case(study), {"age": "44"}, "slip")
    correct(study, only_case(study), {"consent": "group"}, "asked to")
    case = only_case(study)
    shown = str(
        [
            load_listing(study).table.drop(columns="interview").to_dict(),
            [line.text for line in transcript(study, case)],
            [change.what for change in changes(study, case)],
            load_responses(study).disclosed().drop(columns="interview").to_dict(),
        ]
    )
    assert "40–49" not in shown
    for detail in ("9911", "43", "44", "17", *DETAILS.values()):
        assert detail not in shown.replace("f17", "")


def test_a_private_answer_is_masked_wherever_it_was_keyed(study):
    here = interview(study, "1", ANSWERS, private=True)
    add_interviews(study, [here, interview(study, "2", ANSWERS, private=True, station="Pit 1")])
    assert load_listing(study).table["risk_frequency"].tolist() == ["Private", "Private"]
    assert "Given in private" in [line.text for line in transcript(study, all_cases(study)[0])]
    assert load_responses(study).counted["risk_frequency"].tolist() == [4, 4]


def test_one_worker_twice_is_one_case_with_the_narrower_consent(study):
    first = interview(study, "7", {"f01": 1})
    add_interviews(study, [first, interview(study, "7", {"f01": 2}, consent=Consent.GROUP)])
    (case,) = conflicts(study)
    assert load_responses(study).counted["consent"].tolist() == ["group"]
    rows = {title: sorted(texts) for title, *texts in side_by_side(study, case)}
    assert rows.keys() == {"Consent"}
    kept = next(revision for revision in case.revisions if revision.interview == first)
    settle(study, case, kept, "The first was complete")
    settled = only_case(study)
    assert not settled.conflict
    assert (settled.interview.answers, settled.interview.consent) == ({"f01": 1}, Consent.GROUP)
    assert len(changes(study, settled)) == 3


def test_a_mistyped_number_is_settled_as_two_workers(study):
    add_interviews(study, [interview(study, "7"), interview(study, "7")])
    separate(study, only_case(study).revisions[0], "8", "Mistyped")
    assert sorted(load_responses(study).frame["respondent_id"]) == ["7", "8"]


def test_two_edits_conflict_only_if_they_differ(study):
    add_interviews(study, [original := interview(study, "7")])
    parents = [only_case(study).revisions[0].id]
    for level, expected in ((4, False), (4, False), (5, True)):
        edit = replace(original, answers={"f01": level})
        add_revisions(study, [new_revision(study, edit, parents, "slip")])
        assert only_case(study).conflict is expected


def test_answers_to_different_questions_are_never_pooled(study):
    add_interviews(study, [interview(study, "1", {"f01": 2})])
    form = current_form(study)
    questions = [replace(q, key="other") if q.name == "f01" else q for q in form.questions]
    add_form(study, replace(form, items=questions))
    add_interviews(study, [interview(study, "2", {"other": 5})])
    frame = load_responses(study).frame.fillna({"f01": 0, "f01_v1": 0})
    assert frame[["f01", "f01_v1"]].to_numpy().tolist() == [[0, 2], [5, 0]]
    assert load_listing(study).table["answered"].tolist() == [1, 1]


def test_a_group_only_row_is_not_given_away_by_its_neighbours(surveyed):
    table = load_listing(surveyed).table
    hidden = table["respondent_id"] == "(group only)"
    assert hidden.is_monotonic_increasing
    assert table.index[~hidden].is_monotonic_increasing
    assert not table.index[hidden].is_monotonic_increasing


def test_only_the_code_of_that_interview_widens_its_consent(study):
    own, other = (interview(study, number, consent=Consent.GROUP) for number in "12")
    add_interviews(study, [own, other])
    wider = {"consent": "individual", "respondent_id": "1"}
    with pytest.raises(MineRiskError, match="Only the worker"):
        correct(study, all_cases(study)[0], wider, "asked", withdrawal_code(study, other.id))
    correct(study, all_cases(study)[0], wider, "asked", withdrawal_code(study, own.id).lower())
    assert [case.interview.respondent_id for case in all_cases(study)] == ["1", ""]


def test_a_right_guess_at_a_hidden_value_is_not_confirmed(study):
    add_interviews(study, [interview(study, "1", ANSWERS, consent=Consent.GROUP)])
    for guess in ({"age": "43"}, {"age": "44"}, {"respondent_id": "1"}, {"respondent_id": "2"}):
        correct(study, only_case(study), guess, "guess")
    assert {change.what for change in changes(study, only_case(study))[1:]} == {"A hidden detail"}


def test_every_new_interview_of_an_excluded_worker_counts(study):
    add_interviews(study, first := [interview(study, str(n), {"f01": 1}) for n in range(20)])
    decide(study, [each.id for each in first], Decision.EXCLUDED, "Made up")
    add_interviews(study, [interview(study, str(n), {"f01": 4}) for n in range(20)])
    assert load_responses(study).counted["f01"].tolist() == [4] * 20
    assert conflicts(study) == []


def test_the_officer_s_screen_never_shows_a_group_only_respondent_s_risk_taking(study):
    add_interviews(study, [interview(study, "1", ANSWERS, consent=Consent.GROUP)])
    assert load_listing(study).table["risk_frequency"].tolist() == ["Hidden"]
    lines = {line.name: line.text for line in transcript(study, only_case(study))}
    assert lines["risk_frequency"] == lines["risk_type"] == "Hidden"
