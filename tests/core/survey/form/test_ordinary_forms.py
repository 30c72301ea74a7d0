"""Notes, text, multiple choice, dates, skips and constraints, from XLSForm to export."""

import csv
import random
from dataclasses import replace

import openpyxl
import pytest
from pyxform.xls2xform import convert

from core.errors import MineRiskError
from core.fieldwork.withdrawal import withdraw
from core.survey.exchange.survey_export import export_survey
from core.survey.exchange.survey_import import import_survey
from core.survey.form.editing import remarks
from core.survey.form.expressions import evaluate
from core.survey.form.revising import propose_version
from core.survey.form.xlsform_reader import read_xlsform
from core.survey.form.xlsform_writer import export_xlsform
from core.survey.new_study import create_study
from core.survey.records.cases import all_cases
from core.survey.records.corrections import correct
from core.survey.records.identity import CODE_SYMBOLS, parse_code
from core.survey.records.interviews import Consent
from core.survey.records.responses import load_responses
from core.survey.records.transcript import transcript
from core.tables.write.writer import Sheet, write_workbook
from tests.support import KEY
from tests.xlsforms import ENGLISH, ORDINARY, adopt_edits, edited_form

HEADER = "respondent_id,consent,f01,children,youngest,seen,seen_what\n"
FIRST = "1,individual,dont_know,2,31/01/2020,other skip_ppe,Ram's trolley\n"


@pytest.fixture
def form(study, tmp_path):
    return adopt_edits(study, tmp_path, ORDINARY)


@pytest.fixture
def load(study, form, tmp_path):
    def load(*rows):
        (tmp_path / "in.csv").write_text(HEADER + "".join(rows))
        return import_survey(study, tmp_path / "in.csv")

    return load


def exported(study, path):
    export_survey(study, path, identities=True)
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_the_form_exports_as_it_came_with_what_a_laptop_cannot_ask(study, form, tmp_path):
    assert (len(form.questions), len(form.factors)) == (46, 36)
    assert remarks(form) == [
        "Not asked on laptops, but kept for the exported form: where.",
        "Not yet in हिन्दी, so asked in another language: “How many children?”, “Born when?”, "
        "“Which have you seen?”, “What else?”.",
    ]
    export_xlsform(study, tmp_path / "again.xlsx")
    assert replace(read_xlsform(tmp_path / "again.xlsx"), version=2) == form
    xform = convert(tmp_path / "again.xlsx").xform
    assert 'type="geopoint"' in xform and 'appearance="maps"' in xform


def test_a_repeat_and_a_groups_condition_survive(study, tmp_path):
    rows = {
        "later": {"type": "begin_group", "relevant": "${age} > 50"},
        "plans": {"type": "text", ENGLISH: "Plans?", "relevant": "${gender} = 'male'"},
        "kids": {"type": "begin_repeat", ENGLISH: "Children"},
        "sex": {"type": "select_one gender_choices", ENGLISH: "Sex?"},
        "a": {"type": "end_repeat", "name": None},
        "b": {"type": "end_group", "name": None},
    }
    form = adopt_edits(study, tmp_path, rows)
    assert "sex" not in form
    assert "plans" in form.route({"age": 50, "gender": "male"}).skipped
    assert not form.route({"age": 51, "gender": "male"}).skipped
    export_xlsform(study, tmp_path / "again.xlsx")
    assert "<repeat" in convert(tmp_path / "again.xlsx").xform


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".sav", ".dta"])
def test_answers_of_every_type_go_in_and_out(study, load, tmp_path, suffix):
    assert load(FIRST, "2,individual,declined,0,,Other; Skipping a check or a step,\n").added == 2
    first, second = exported(study, tmp_path / "out.csv")
    assert [first[name] for name in ("f01", "youngest", "seen", "seen_what")] == [
        "dont_know",
        "2020-01-31",
        "skip_ppe other",
        "Ram's trolley",
    ]
    assert (second["f01"], second["seen"]) == ("declined", "skip_checks other")
    responses = load_responses(study)
    assert responses.frame["f01"].isna().all()
    assert responses.declined["f01"].tolist() == [False, True]
    export_survey(study, tmp_path / f"own{suffix}")
    if suffix in (".csv", ".xlsx"):
        assert import_survey(study, tmp_path / f"own{suffix}").skipped == 2


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("3,,1,0,31/01/2020,,\n", r"asked only if ${children} > 0"),
        ("3,,1,1,31/01/2099,,\n", "must not be above today's date"),
        ("3,,1,,,none other,\n", "None goes alone"),
        ("3,,1,,,rain,\n", "is not a list of"),
        ("3,,1,1.5,,,\n", "whole number"),
    ],
)
def test_a_row_that_breaks_the_forms_rules_is_rejected(load, row, cause):
    receipt = load(row)
    assert receipt.added == 0
    assert cause in next(iter(receipt.rejected.by_position.values())).reason


def test_text_and_dates_of_a_group_only_respondent_stay_hidden(study, load, tmp_path):
    load(FIRST.replace("individual", "group"))
    (row,) = exported(study, tmp_path / "out.csv")
    assert (row["seen_what"], row["youngest"], row["seen"]) == ("", "", "skip_ppe other")
    assert "Ram" not in str(transcript(study, all_cases(study)[0]))


def test_a_correction_keeps_to_skips_and_constraints(study, load):
    load(FIRST)
    with pytest.raises(MineRiskError, match="None goes alone"):
        correct(study, all_cases(study)[0], {"seen": "none other"}, "Slip")
    correct(study, all_cases(study)[0], {"children": "0", "f02": "dont_know"}, "Slip")
    answers = all_cases(study)[0].interview.answers
    assert ("youngest" in answers, answers["f02"]) == (False, "dont_know")
    with pytest.raises(MineRiskError, match="asked only if"):
        correct(study, all_cases(study)[0], {"youngest": "1-2-2020"}, "Slip")


@pytest.mark.parametrize(
    ("cells", "is_factor"),
    [
        ({}, False),
        ({"risk_factor": "yes"}, True),
        ({"hint::English (en)": "How much does this push you to take a risk?"}, True),
    ],
)
def test_five_choices_make_a_factor_only_when_asked_for(study, tmp_path, cells, is_factor):
    form = adopt_edits(
        study, tmp_path, {"food": {"type": "select_one scale", ENGLISH: "Food?"} | cells}
    )
    assert form["food"].is_factor is is_factor
    assert ("risk_factor): food" in "".join(remarks(form))) is not is_factor


@pytest.mark.parametrize("name", ["dk", "99", "-1"])
def test_a_sixth_choice_leaves_the_factors_factors(study, tmp_path, name):
    edits = {"dont_know": {"name": name, "off_scale": None}}
    form = read_xlsform(edited_form(study, tmp_path / "f.xlsx", edits, "choices"))
    assert len(form.factors) == 36
    assert form["f01"].from_keys("9") == name


def test_a_phone_makes_a_code_that_withdraws_its_interview(study, tmp_path):
    export_xlsform(study, tmp_path / "form.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "form.xlsx")["survey"].values
    formula = next(r[header.index("calculation")] for r in rows if r[1] == "withdrawal_code")
    seeds = ["".join(random.Random(n).choices(CODE_SYMBOLS, k=9)) for n in range(20)]
    codes = [evaluate(formula, {"withdrawal_seed": seed}) for seed in seeds]
    assert [parse_code(code) for code in codes] == codes

    withdraw(study, codes[0])
    lines = (f"{code},{n % 5 + 1}\n" for n, code in enumerate(codes))
    (tmp_path / "kobo.csv").write_text("took_part/withdrawal_code,took_part/f01\n" + "".join(lines))
    assert import_survey(study, tmp_path / "kobo.csv", consent=Consent.GROUP).added == 19
    withdraw(study, codes[1].lower())
    import_survey(study, tmp_path / "kobo.csv")
    assert len(all_cases(study)) == 18


def test_each_study_exports_a_form_id_of_its_own(study, tmp_path):
    def form_id(of):
        export_xlsform(of, tmp_path / "form.xlsx")
        return openpyxl.load_workbook(tmp_path / "form.xlsx")["settings"]["B2"].value

    with create_study(tmp_path / "Other.minerisk", KEY) as other:
        assert form_id(study) == form_id(study) != form_id(other)


def test_a_form_on_another_subject_can_be_added_to_the_studys_own(study, run, tmp_path):
    rows = [["text", "remarks", "Remarks?"], ["integer", "age", "Age?"]]
    write_workbook(
        path := tmp_path / "kobo.xlsx", [Sheet("survey", ["type", "name", "label"], rows)]
    )
    study.close()
    assert "--add" in run("survey", "import-form", study.path, path, status=1).stderr
    assert run("survey", "import-form", study.path, path, "--add", "--json").json["questions"] == 43


def test_a_translation_left_in_the_old_wording_is_named(study, tmp_path):
    proposal = propose_version(
        study, edited_form(study, tmp_path / "f.xlsx", {"f02": {ENGLISH: "Bosses."}})
    )
    assert (
        "Reworded, but still in the old wording in हिन्दी: “Management not caring about safety”."
        in proposal.summary()
    )


def test_the_column_of_a_row_that_laptops_cannot_ask_is_named_as_unused(study, form, tmp_path):
    (path := tmp_path / "kobo.csv").write_text("f01,took_part/where,twice\n3,23.7 86.4 0 5,70\n")
    notes = " ".join(import_survey(study, path).notes)
    assert "took_part/where" in notes and "twice" in notes
