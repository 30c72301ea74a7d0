"""What a reader can work out from the files that are made for sharing."""

import csv
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from core.fieldwork.merging import undo_merge
from core.fieldwork.withdrawal import withdraw
from core.reporting.contents import write_report
from core.risk.results.tables import result_tables, save_tables
from core.risk.results.workforce import CLASS_NAMES, HIGH_SHARE
from core.survey.exchange.survey_export import export_survey
from core.survey.exchange.survey_import import import_survey
from core.survey.form.question_types import MultipleChoice
from core.survey.form.questionnaire import LABEL
from core.survey.form.versions import add_form, current_form
from core.survey.new_study import create_study
from core.survey.records.cases import all_cases
from core.survey.records.interviews import Consent, add_interviews
from core.survey.records.listing import load_listing
from core.survey.records.transcript import transcript
from tests.fieldwork import Field
from tests.risk_support import add_crew, write_rows
from tests.support import KEY, interview

TRAITS = ["mine", "designation", "gender", "age_band", "experience_band"]


@pytest.fixture
def people(study, tmp_path):
    """200 group-only respondents, whose first four factors spell their place in the file."""
    random = np.random.default_rng(0)
    rows = [
        {
            "respondent_id": f"E{n}",
            "mine": random.choice(["North", "South", "East"]),
            "designation": random.choice(["executive", "supervisor", "non_executive"]),
            "gender": random.choice(["male", "female", "declined"], p=[0.9, 0.08, 0.02]),
            "age": random.integers(40, 60),
            "experience": random.integers(25),
            LABEL: random.integers(1, 6),
            **{f"f0{place + 1}": n // 5**place % 5 + 1 for place in range(4)},
        }
        for n in range(200)
    ]
    import_survey(study, write_rows(tmp_path / "in.csv", rows))
    return rows


def test_five_exported_rows_share_their_traits_and_none_keeps_its_place(study, people, tmp_path):
    export_survey(study, tmp_path / "out.csv", identities=True)
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    alike = Counter(tuple(row[name] for name in [*TRAITS, "age", "experience"]) for row in rows)
    assert min(alike.values()) == 5
    assert all(row["mine"] and row["designation"] for row in rows)
    places = [sum((int(row[f"f0{p + 1}"]) - 1) * 5**p for p in range(4)) for row in rows]
    assert sorted(places) == list(range(200))
    assert abs(np.corrcoef(places, range(200))[0, 1]) < 0.35


def test_the_screen_shows_no_more_than_the_export(study, people):
    listing = load_listing(study)
    table = listing.table.set_index("interview")
    assert table.value_counts(["mine", "designation", "age", "experience"]).min() >= 5
    assert sum(listing.counts_by_stratum().values()) == 200
    blanked = next(c for c in all_cases(study) if not table["experience"][c.interview.id])
    assert {line.name: line.text for line in transcript(study, blanked)}["experience"] == "Hidden"


def test_subtracting_workbooks_across_a_withdrawal_does_not_find_the_person(
    study, people, tmp_path
):
    def workbook():
        save_tables(study, result_tables(study), tmp_path / "results.xlsx")
        sheet = pd.read_excel(tmp_path / "results.xlsx", "Groups", engine="openpyxl")
        return sheet.set_index(["By", "Group"])[["People", *CLASS_NAMES]]

    before, theirs, others, classes_found = workbook(), [], [], 0
    for person in people[:20]:
        withdraw(study, person["respondent_id"])
        lost, before = before - (after := workbook()), after
        fell = lost.loc["Mine", "People"] > 0
        theirs.append(fell[person["mine"]])
        others += fell.drop(person["mine"]).tolist()
        classes_found += lost[CLASS_NAMES].sum().idxmax() == CLASS_NAMES[person[LABEL] - 1]
        assert (lost[CLASS_NAMES].abs() > 0.5).any(axis=None)
    # With exact counts, the first would be 1, the second 0 and the third 20.
    assert np.mean(theirs) <= 0.5
    assert np.mean(others) >= 0.1
    assert classes_found <= 10


def test_five_who_all_say_the_same_are_not_given_away(study, tmp_path):
    add_crew(study, 5, risk=5, designation="executive")
    for risk in (1, 2, 3):
        add_crew(study, 20, risk=risk, designation="non_executive")
    tables = result_tables(study)
    executives = tables["Groups"].set_index("Group").loc["Executive"]
    assert np.isnan(executives[HIGH_SHARE]) and executives["From"] < 0.5
    # Nor can their classes be found by taking the others' from everyone's.
    assert tables["Groups"][CLASS_NAMES].isna().all(axis=None)
    assert tables["Totals"]["Share"].isna().all()
    write_report(study, tmp_path / "report.pdf")
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages)
    assert "stands out" not in text.split("Appendix")[0]
    assert "100%" not in text


def test_a_form_s_own_question_cannot_single_out_a_group_only_row(study, tmp_path):
    form = current_form(study)
    village = replace(form["gender"], name="home_village", key="home_village")
    add_form(study, replace(form, items=[*form.items, village]))
    answers = [{"home_village": each} for each in ["male"] * 11 + ["female"]]
    add_interviews(study, [interview(study, answers=a, consent=Consent.GROUP) for a in answers])
    export_survey(study, tmp_path / "out.csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert Counter(row["home_village"] for row in rows) == {"male": 7, "": 5}


def export(study, tmp_path):
    exported = export_survey(study, tmp_path / "out.csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    return exported, {row["interview_uuid"]: row for row in rows}


def key_in(study, *designations, **details):
    answers = [
        {"designation": each, LABEL: 5, "risk_type": "declined", "f01": 4} for each in designations
    ]
    new = [interview(study, answers=a, consent=Consent.GROUP, **details) for a in answers]
    add_interviews(study, new)


def test_new_group_only_rows_are_placeholders_until_they_are_five(study, tmp_path):
    key_in(study, *["executive"] * 6, *["supervisor"] * 6)
    _, first = export(study, tmp_path)
    key_in(study, "executive")
    exported, second = export(study, tmp_path)
    (lone,) = (row for uuid, row in second.items() if uuid not in first)
    shown = {name for name, cell in lone.items() if cell}
    assert shown == {"round", "consent", "questionnaire_id", "weight", "stratum"}
    assert "Rows without answers: 1 new group-only interview." in exported.summary()
    key_in(study, *["supervisor"] * 4)
    exported, third = export(study, tmp_path)
    new = [row for uuid, row in third.items() if uuid not in first]
    assert [(row["designation"], row[LABEL]) for row in new] == [("", "5")] * 5
    assert (exported.waiting, export(study, tmp_path)[1]) == (0, third)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".sav"])
@pytest.mark.parametrize("released", [0, 6])
def test_placeholders_are_skipped_when_an_export_is_imported(study, tmp_path, suffix, released):
    key_in(study, *["executive"] * released)
    export(study, tmp_path)
    key_in(study, "executive", "supervisor")
    path = tmp_path / f"again{suffix}"
    assert export_survey(study, path).interviews == released + 2
    with create_study(tmp_path / "Other.minerisk", KEY) as other:
        for target, added in ((study, 0), (other, released)):
            receipt = import_survey(target, path)
            assert (receipt.added, len(receipt.rejected)) == (added, 0)


def test_undoing_a_merge_of_one_row_takes_the_answers_of_five(study, tmp_path):
    key_in(study, *["executive"] * 6)
    with Field(study) as field:
        key_in(laptop := field.laptop("A"), "executive")
        field.merge(laptop)
        _, whole = export(study, tmp_path)
        undo_merge(study)
        exported, rows = export(study, tmp_path)
        assert (exported.interviews, len(whole.keys() - rows.keys())) == (6, 5)
        field.merge(laptop)
    assert export(study, tmp_path)[1] == whole


def test_imported_rows_never_wait_and_are_no_cover_for_keyed_ones(study, tmp_path):
    key_in(study, "executive")
    for count in (4, 1):
        key_in(study, *["executive"] * count, source="import")
        exported, rows = export(study, tmp_path)
    assert (sorted(row[LABEL] for row in rows.values()), exported.waiting) == (["", *"55555"], 1)


def test_the_officers_screen_has_no_answer_of_a_keyed_group_only_row(study):
    key_in(study, *["executive"] * 5)
    lines = {line.name: line.text for line in transcript(study, all_cases(study)[0])}
    assert (lines["f01"], lines[LABEL], lines["designation"]) == ("Hidden", "Hidden", "Executive")


def test_a_private_answer_shows_on_no_screen_of_the_office(study, tmp_path):
    answers = {LABEL: 5, "risk_type": "none"}
    add_interviews(study, [interview(study, "7", answers, private=True, station="Laptop")])
    row = load_listing(study).table.iloc[0]
    assert row[LABEL] == "Private" and "contradict" not in row["flags"]
    lines = {line.name: line.text for line in transcript(study, all_cases(study)[0])}
    assert lines[LABEL] == "Given in private"
    assert [row[LABEL] for row in export(study, tmp_path)[1].values()] == ["5"]


def test_a_rare_combination_of_choices_is_blanked(study, tmp_path):
    form = current_form(study)
    both = MultipleChoice(
        name="crew", key="crew", text={"en": "Crew"}, choices=form["gender"].choices
    )
    add_form(study, replace(form, items=[*form.items, both]))
    answers = [{"crew": each} for each in ["male"] * 11 + ["male female"]]
    add_interviews(study, [interview(study, answers=a, consent=Consent.GROUP) for a in answers])
    assert Counter(row["crew"] for row in export(study, tmp_path)[1].values()) == {"male": 7, "": 5}
