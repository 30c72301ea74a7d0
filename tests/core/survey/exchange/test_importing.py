import csv
import re
import uuid
from dataclasses import replace

import pytest
import xlsxwriter

from core.errors import MineRiskError
from core.fieldwork.withdrawal import withdraw
from core.progress import Cancelled, Progress
from core.survey.exchange.answer_files import read_answers
from core.survey.exchange.survey_import import import_survey
from core.survey.form.definitions import standard_questionnaire
from core.survey.form.versions import all_rounds
from core.survey.records.cases import all_cases, conflicts
from core.survey.records.corrections import revise
from core.survey.records.identity import withdrawal_code
from core.survey.records.interviews import Consent
from core.survey.records.quality import Decision, decide
from core.survey.records.responses import load_responses
from core.survey.sampling.roster import import_roster
from core.tables.read.matching import Matching

FORM = standard_questionnaire()
ANSWERS = {
    "designation": "supervisor",
    "age": 41,
    "gender": "male",
    "experience": 12.5,
    "risk_type": "none",
    "risk_frequency": 2,
    **{factor.name: place % 5 + 1 for place, factor in enumerate(FORM.factors)},
}
FIRST, SECOND = (str(uuid.UUID(int=n, version=4)) for n in (1, 2))


@pytest.fixture
def load(study, tmp_path):
    def load(text, **options):
        (tmp_path / "in.csv").write_text(text, encoding="utf-8")
        return import_survey(study, tmp_path / "in.csv", **options)

    return load


def stored(study):
    return [case.interview for case in all_cases(study)]


def counts(receipt):
    return receipt.added, receipt.skipped, len(receipt.rejected)


def in_a_grid(question):
    if not question.group:
        return question.text["en"]
    return f"{FORM.prompt['en']} [{question.title['en'].removesuffix(' as an influence')}]"


@pytest.mark.parametrize(
    ("header", "language"),
    [
        (lambda q: q.name.upper(), None),
        (lambda q: f"Q{FORM.questions.index(q) + 1}", None),
        (lambda q: q.title["en"], "en"),
        (lambda q: q.text["hi"], "hi"),
        (lambda q: f"took_part/{q.group}/{q.name}", None),
        (lambda q: f"took_part-{q.group}-{q.name}", None),
        (lambda q: f"{FORM.groups.get(q.group, {'en': 'You'})['en']}/{q.text['en']}", "en"),
        (in_a_grid, "en"),
        (lambda q: f"{FORM.questions.index(q) + 1}. {q.text['en']}\xa0", "en"),
    ],
    ids=["names", "q", "titles", "hindi", "kobo", "odk", "kobo labels", "google", "microsoft"],
)
def test_every_tools_headers_and_labels_give_the_same_answers(study, tmp_path, header, language):
    cells = [
        q.labels(language).get(ANSWERS[q.name], ANSWERS[q.name]) if language else ANSWERS[q.name]
        for q in FORM.questions
    ]
    with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [["ID", "_status", *map(header, FORM.questions)], [1, "submitted", *cells]]
        )
    import_survey(study, tmp_path / "in.csv")
    [interview] = stored(study)
    assert interview.answers == ANSWERS
    assert interview.person == ""


def test_peoples_spellings(study, load):
    load("Designation;Age;f01;f02;f03;f04;f05\nOverman;४१ साल;4,0;5 - High;NA;-;Declined\n")
    assert stored(study)[0].answers == {
        "designation": "supervisor",
        "age": 41,
        "f01": 4,
        "f02": 5,
        "f05": "declined",
    }


def test_bad_rows_are_listed_and_good_ones_load(study, load):
    receipt = load("age,experience,f01,remark\n30,5,3,\n30,5,6,\n20,15,3,\n,,,seen\n,,,7\n")
    assert counts(receipt) == (1, 0, 2)
    assert [(each.row, each.column) for each in receipt.rejected] == [(3, "f01"), (4, "experience")]
    assert "Left out, as empty in every column that is read: row 6." in receipt.notes


def test_another_survey_that_asks_age_and_gender_is_refused(study, load):
    with pytest.raises(MineRiskError, match="any factor"):
        load("Age,Gender,Q7. Shoe size\n30,Male,4\n")
    assert not stored(study)


def test_a_file_twice_adds_nothing_while_twins_stay_two(load):
    assert counts(load("f01,f02\n1,2\n1,2\n3,3\n")) == (3, 0, 0)
    assert counts(load("F02;F01\n3;3\n2;1\n2;1\n")) == (0, 3, 0)
    assert counts(load("f01,f02\n1,2\n1,2\n1,2\n")) == (1, 2, 0)


def test_the_same_answers_from_another_mine_are_another_person(load):
    assert counts(load("mine,f01\nNorth,3\n")) == (1, 0, 0)
    assert counts(load("mine,f01\nSouth,3\n")) == (1, 0, 0)
    assert counts(load("mine,f01\nSouth,3\nNorth,3\n")) == (0, 2, 0)


def test_another_matching_does_not_count_a_file_twice(study, load):
    load("f01,Dabav\n1,2\n")
    with pytest.raises(MineRiskError, match="counted twice"):
        load("f01,Dabav\n1,2\n", matching=Matching({"Dabav": "f02"}))
    assert len(stored(study)) == 1


def test_a_mine_keeps_one_spelling(study, load):
    load("mine,f01\nNorth Pit,1\n")
    load("mine,f01\nnorth\xa0pit,2\n")
    assert {interview.mine for interview in stored(study)} == {"North Pit"}


def test_an_employee_number_counts_once_a_round(study, load):
    assert counts(load("emp no,f01\n007,1\n7,1\n007,1\n007,2\n")) == (2, 1, 1)
    assert counts(load("emp no,f01\n007,2\n", round_name="Round 2")) == (1, 0, 0)
    assert counts(load("emp no,round,f01\n007,2,2\n")) == (0, 1, 0)
    assert all_rounds(study) == ["1", "2"]


def test_a_file_stays_known_after_a_correction(study, load):
    load("emp no,f01\n007,1\n")
    [case] = all_cases(study)
    revise(study, list(case.revisions), replace(case.interview, answers={"f01": 2}), "Slip")
    assert counts(load("emp no,f01\n007,1\n")) == (0, 1, 0)


def test_kobo_and_odk_know_a_submission_by_the_same_uuid(study, load):
    load(f"_uuid,f01\n{FIRST},3\n{SECOND},3\n")
    assert counts(load(f"KEY,f01\nuuid:{SECOND.upper()},3\n")) == (0, 1, 0)
    assert [interview.id for interview in stored(study)] == [FIRST, SECOND]


def test_two_submissions_for_one_worker_become_a_conflict(study, load):
    receipt = load(f"_uuid,respondent_id,f01\n{FIRST},9,3\n{SECOND},9,4\n")
    assert len(conflicts(study)) == len(all_cases(study)) == 1
    assert any("conflict" in note for note in receipt.notes)


@pytest.mark.parametrize(
    ("in_file", "asked", "consent"),
    [
        ("", None, "group"),
        ("yes", None, "group"),
        ("Agree", None, "group"),
        ("Individual advice", None, "individual"),
        ("Group only", Consent.INDIVIDUAL, "group"),
        ("", Consent.INDIVIDUAL, "individual"),
        ("individual", None, "individual"),
        ("individual", Consent.GROUP, "group"),
        ("Group statistics only", Consent.INDIVIDUAL, "group"),
    ],
)
def test_consent_is_never_wider_than_either_side_says(study, load, in_file, asked, consent):
    load(f"respondent_id,consent,f01\n007,{in_file},3\n", consent=asked)
    [interview] = stored(study)
    assert interview.consent == consent
    assert interview.respondent_id == ("007" if consent == "individual" else "")


def test_a_refusal_stores_no_answers(study, load):
    assert counts(load("consent,f01\nrefused,3\nNo,9\n")) == (0, 2, 0)
    assert not stored(study)


def test_the_withdrawn_never_come_back(study, load):
    text = "respondent_id,f01\n007,1\n,2\n008,3\n"
    load(text)
    withdraw(study, "007")
    withdraw(study, withdrawal_code(study, stored(study)[0].id))
    assert counts(load(text)) == (0, 3, 0)
    load(text, round_name="2")
    assert {interview.answers["f01"] for interview in stored(study)} == {3}


def test_a_late_cancel_leaves_the_study_as_it_was(study, load):
    progress = Progress(lambda update: update.fraction >= 0.65 and progress.cancel())
    with pytest.raises(Cancelled):
        load("round,f01\n5,1\n", progress=progress)
    assert (stored(study), all_rounds(study)) == ([], ["1"])


def test_a_file_to_score_gives_one_entry_for_each_row(study, tmp_path):
    (tmp_path / "in.csv").write_text("emp no,Age,f01\n007,old,3\n008,30,9\n009,30,\n")
    rows = read_answers(study, tmp_path / "in.csv")
    assert [(row.respondent_id, row.answers) for row in rows] == [
        ("007", {"f01": 3}),
        ("008", {}),
        ("009", {}),
    ]
    assert [bool(row.problem) for row in rows] == [False, True, False]


def test_the_same_answers_in_a_stated_later_round_are_another_person(study, load):
    load("f01\n1\n2\n")
    assert counts(load("f01\n1\n2\n", round_name="2")) == (0, 2, 0)
    assert counts(load("f01\n2\n3\n", round_name="2")) == (2, 0, 0)
    assert counts(load("f01\n2\n3\n", round_name="2")) == (0, 2, 0)
    assert counts(load("F01\n3\n2\n", round_name="2")) == (0, 2, 0)
    assert [interview.round for interview in stored(study)] == ["1", "1", "2", "2"]


def test_a_running_export_adds_only_its_later_rows_to_a_later_round(load):
    first = "timestamp,f01\n2026-03-04,1\n"
    load(first)
    assert counts(load(f"{first}2027-03-04,1\n", round_name="2")) == (1, 1, 0)


@pytest.mark.parametrize(("last", "rejected"), [("3", [5]), ("5", [])])
def test_an_unlabelled_row_of_averages_is_no_interview(load, last, rejected):
    header = ",".join(["emp no", *(f"f{n:02}" for n in range(1, 9))])
    rows = [f"{number}" + f",{rating}" * 8 for number, rating in ((7, 1), (8, 4), (9, 5))]
    receipt = load("\n".join([header, *rows, ",3" * 7 + f",{last}"]))
    assert [each.row for each in receipt.rejected] == rejected
    assert receipt.added == 4 - len(rejected)


def test_a_preview_in_qualtrics_is_no_interview(load):
    receipt = load("DistributionChannel,emp no,f01\nanonymous,7,1\npreview,8,2\n")
    assert counts(receipt) == (1, 0, 0)
    assert "Left out, as previews or tests of the form: row 3." in receipt.notes


def test_a_row_of_totals_is_no_interview(load):
    receipt = load("emp no,f01\n7,1\n8,2\nTotal:,3\n\nMean,1.5\n")
    assert counts(receipt) == (2, 0, 0)
    assert "Left out as totals: row 4, 6." in receipt.notes
    assert counts(load("mine,f01\nTotal,4\nNorth,5\n")) == (2, 0, 0)


@pytest.mark.parametrize("shown", ["00000", "00000;@", "00000_ "])
def test_an_employee_number_keeps_the_zeros_that_its_format_shows(study, tmp_path, shown):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        book.add_worksheet("Notes")
        sheet, padded = book.add_worksheet("R&D"), book.add_format({"num_format": shown})
        sheet.write_row("C3", ["emp no", "f01"], book.add_format({"bold": True}))
        sheet.write_row("C4", [123, 4], padded)
        sheet.write_row("C5", [124, 5])
        sheet.write_row("C6", ["125", 1], padded)
    import_survey(study, tmp_path / "in.xlsx", consent=Consent.INDIVIDUAL)
    assert [(each.respondent_id, each.answers["f01"]) for each in stored(study)] == [
        ("00123", 4),
        ("124", 5),
        ("125", 1),
    ]


def test_importing_again_with_another_consent_says_that_it_changes_nothing(study, load):
    load("f01\n1\n")
    assert "another consent" in " ".join(load("f01\n1\n", consent=Consent.INDIVIDUAL).notes)
    assert "another consent" not in " ".join(load("f01\n1\n", consent=Consent.GROUP).notes)
    assert stored(study)[0].consent == Consent.GROUP


def test_an_export_of_another_questionnaire_is_not_pooled_by_field_name(study, load):
    with pytest.raises(MineRiskError, match="another questionnaire"):
        load("f01,questionnaire_id\n1,abc\n")
    assert stored(study) == []


def test_in_a_file_to_score_a_line_of_spaces_is_no_row_but_one_of_commas_is(study, tmp_path):
    (tmp_path / "in.csv").write_text("f01,f02\n1,2\n  \n,\n3,4\n")
    assert [row.number for row in read_answers(study, tmp_path / "in.csv")] == [2, 4, 5]


def test_an_odk_submission_keeps_its_date(study, load):
    load("SubmissionDate,g-f01\n2026-03-04T10:00:00.123Z,4\n")
    assert stored(study)[0].date == "2026-03-04"


@pytest.mark.parametrize(
    ("key", "column", "good", "queried", "bad"),
    [
        ("KEY", "ReviewState", "approved", "hasIssues", "rejected"),
        ("_uuid", "_validation_status", "", "On Hold", "Not Approved"),
        ("_uuid", "_validation_status", "Approved", "on_hold", "validation_status_not_approved"),
    ],
)
def test_a_submission_that_its_reviewer_rejected_is_not_loaded(
    study, load, key, column, good, queried, bad
):
    header = f"{key},{column},emp no,f01\n"
    receipt = load(f"{header}{FIRST},{bad},7,1\n{SECOND},{good},7,2\n,{queried},8,3\n")
    assert counts(receipt) == (2, 0, 1) and not conflicts(study)
    assert sorted(each.answers["f01"] for each in stored(study)) == [2, 3]
    assert f"Row 2, column “{column}”: a reviewer" in str(*receipt.rejected)
    assert "with issues in Kobo or ODK: 1 interview" in " ".join(receipt.notes)
    later = load(f"{header}{SECOND},{bad},7,2\n")
    assert "it is excluded" in str(*later.rejected)
    assert load_responses(study).counted["f01"].tolist() == [3]
    decide(study, [SECOND], Decision.KEPT, "Checked with the worker")
    load(f"{header}{SECOND},{bad},7,2\n")
    assert len(load_responses(study).counted) == 2


def test_messages_name_columns_and_choices_as_the_user_knows_them(load):
    receipt = load("Production pressure,Q8,Post,Q9,Q9\n7,8,pilot,,\n1,1,,1,2\n")
    said = " ".join([*map(str, receipt.rejected), *receipt.notes])
    assert "column “Q8”: “8”" in said and "Non-executive" in said and "Kind of risk" in said
    assert not re.search(r"f0\d|[a-z]_[a-z]", said)


def test_a_file_that_lost_its_zeros_brings_nobody_back_and_counts_nobody_twice(study, load):
    assert counts(load("emp no,f01\n00123,1\n00124,2\n00125,3\n007,4\n7,4\n")) == (5, 0, 0)
    withdraw(study, "00124")
    receipt = load("emp no,f01\n123,1\n124,2\n125,5\n7,4\n")
    assert counts(receipt) == (1, 1, 2)
    assert [each.row for each in receipt.rejected if "zeros" in each.cause] == [2, 3]


def test_a_refusal_that_comes_after_the_interview_was_stored_is_pointed_out(load):
    load(f"_uuid,consent,f01\n{FIRST},group,1\n")
    receipt = load(f"_uuid,consent,f01\n{FIRST},refused,\n{SECOND},refused,\n")
    assert counts(receipt) == (0, 1, 1) and "withdraw the respondent" in str(*receipt.rejected)


def test_a_later_round_that_lost_its_zeros_makes_no_new_workers(load):
    load("emp no,mine,f01\n001,North,1\n002,North,2\n003,North,3\n")
    stripped = "emp no,mine,f01\n1,North,2\n2,north,3\n3,South,4\n4,North,4\n"
    assert [each.row for each in load(stripped, round_name="2").rejected] == [2, 3]
    assert counts(load("emp no,f01\n1,5\n", round_name="3")) == (1, 0, 0)


def test_numbers_that_one_list_has_both_ways_are_two_workers(study, load, tmp_path):
    withdraw(study, "00123")
    withdraw(study, "00124")
    assert counts(load("emp no,f01\n00123,1\n123,1\n124,2\n")) == (1, 1, 1)
    (roster := tmp_path / "roster.csv").write_text("emp no,post\n124,overman\n00124,overman\n")
    import_roster(study, roster)
    assert counts(load("emp no,f01\n124,2\n")) == (1, 0, 0)


def test_a_later_refusal_is_also_known_by_employee_number_and_round(load):
    changed_mind = "emp no,consent,f01\n7,refused,\n7,group,1\n8,group,2\n"
    assert counts(load(changed_mind)) == (2, 1, 0)
    assert counts(load(changed_mind)) == (0, 3, 0)
    assert counts(load("emp no,consent,f01\n8,refused,\n", round_name="2")) == (0, 1, 0)
    assert "withdraw the respondent" in str(*load("emp no,consent,f01\n8,refused,\n").rejected)


def test_a_round_s_number_may_be_written_in_several_ways(study, load):
    load('round,f01\n2,1\n2.0,2\n"2,00",3\n२,4\n')
    assert all_rounds(study) == ["1", "2"]
