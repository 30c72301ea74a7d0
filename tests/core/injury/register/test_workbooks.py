"""Registers as mines keep them."""

import pytest
import xlsxwriter

from core.errors import MineRiskError
from core.injury.figures.hours import all_hours, import_hours
from core.injury.register.browsing import list_incidents
from core.injury.register.fields import is_injury, severity
from core.injury.register.incident_import import (
    import_incidents,
    outcome_names,
    set_outcome_meanings,
)
from core.injury.register.register_export import export_form_j, export_register
from core.study.imports import undo_import
from core.survey.mines import add_mine, merge_mines, rename_mine
from core.survey.new_study import create_study
from core.tables.read.matching import Matching
from tests.support import KEY


@pytest.fixture
def load(study, tmp_path):
    def load(*lines, importer=import_incidents, **matching):
        (tmp_path / "in.csv").write_text("\n".join(lines), encoding="utf-8")
        return importer(study, tmp_path / "in.csv", Matching(**matching))

    return load


def stored(study, columns):
    return [tuple(row) for row in study.rows(f"SELECT {columns} FROM incidents ORDER BY id")]


@pytest.mark.parametrize(
    ("name", "level", "hurt"),
    [
        ("Fatal accident", 4, True),
        ("Serious Bodily Injury (SBI)", 3, True),
        ("LTI", 2, True),
        ("Potential fatality", None, True),
        ("Non-fatal", None, True),
        ("Serious near miss", None, False),
        ("Major property damage", 0, False),
    ],
)
def test_an_outcome_s_name_counts_only_as_a_whole(name, level, hurt):
    assert (severity(name), is_injury(name)) == (level, hurt)


def test_own_names_are_kept_as_typed_asked_about_and_given_their_meaning(study, load):
    lines = ["Description,Severity", "Fell,II", "Cut,LTI", "Roof fell,Potential fatality", "Hit,3"]
    receipt = load(*lines)
    assert {each.text: each.suggestion for each in receipt.account.unanswered} == {
        "II": "II",
        "Potential fatality": "near miss",
        "3": None,
    }
    assert stored(study, "outcome, own_class")[:2] == [("ii", "II"), ("03", "LTI")]
    said = {"II": "minor", "Potential fatality": "near miss", "3": "serious"}
    assert not load(*lines, values={"outcome": said}).account.unanswered
    load("Description,Severity", "Slipped,ii")
    assert [outcome for (outcome,) in stored(study, "outcome")] == [
        "minor",
        "03",
        "near miss",
        "serious",
        "minor",
    ]


def test_a_row_that_reports_nothing_is_no_incident(study, load):
    nothing = ["March,NIL", "2026-04-30,No accident during the month", "May,कोई दुर्घटना नहीं हुई"]
    receipt = load("Date,Description", *nothing, "2026-05-14,No injury. The roof fell.")
    assert (receipt.added, len(receipt.rejected)) == (1, 0)
    assert "Left out, as nothing happened: row 2–4." in receipt.notes


def test_a_column_of_ticks_for_each_outcome_and_days_under_two_headers(study, load):
    load(
        "Description,Classify the case,,Number of days,",
        ",Death,Days away from work,Away from work (days),On job transfer or restriction (days)",
        "Fell,,1,30,4",
        "Run over,x,,,",
    )
    assert stored(study, "outcome, days_lost, days_restricted") == [
        ("03", 30, 4),
        ("01", None, None),
    ]


def test_numbers_are_msha_s_codes_only_under_its_headers_and_its_words_reach_them(study, load):
    load("Description,Part of body", "Fell,420")
    load(
        "Description,INJ_BODY_PART,NATURE_INJURY",
        'Cut,FINGER(S)/THUMB,"CUT,LACER,PUNCT-OPN WOUND"',
        "Hit,420,",
    )
    assert stored(study, "body_part, nature") == [("code 420", None), ("340", "180"), ("420", None)]


def test_an_optional_value_that_cannot_be_read_is_left_blank(study, load):
    receipt = load("Date,Description,Days lost,Date of return", "2026-03-14,Fell,a week,still off")
    assert receipt.added == 1 and stored(study, "days_lost, returned") == [(None, None)]
    assert sum("Left blank" in note for note in receipt.notes) == 2


@pytest.mark.parametrize(
    ("export", "kept"), [(export_register, ", outcome, own_class, shift"), (export_form_j, "")]
)
def test_the_register_s_exports_come_back(study, load, tmp_path, export, kept):
    load(
        "Name of mine: North OCP-II",
        "Date,Time,Description,Severity,Name,Emp no,Place,Cause,Date of return,Shift",
        "14.03.2026,10.30 AM,Fell,LTI,Ram,007,1.5,4.1,02.04.2026,B",
    )
    columns = "date, accident_time, mine, injured_name, injured_number, subunit, "
    columns += f"classification, returned, days_lost{kept}"
    assert stored(study, columns)[0][:9] == (
        "2026-03-14",
        630,
        "North OCP-II",
        "Ram",
        "007",
        "1.5",
        "4.1",
        "2026-04-02",
        18,
    )
    export(study, list_incidents(study), tmp_path / "out.xlsx")
    with create_study(tmp_path / "Other.minerisk", KEY) as other:
        import_incidents(other, tmp_path / "out.xlsx")
        assert stored(other, columns) == stored(study, columns)


def test_hours_follow_their_mine_and_can_be_undone(study, load):
    load("mine,month,hours", "North,2026-04,100", "South,2026-04,50", importer=import_hours)
    load("mine,month,hours", "NORTH,2026-04,999", "North,2026-05,1", importer=import_hours)
    rename_mine(study, "North", "NORTH")
    undo_import(study)
    merge_mines(study, "South", "north")
    assert [each[:3] for each in all_hours(study)] == [("NORTH", "2026-04", 150)]


def test_stored_names_can_be_given_a_meaning_later(study, load):
    load("Description,Severity", "Fell,IV", "Hit,IV", "Cut,LTI")
    assert sorted(list_incidents(study)["outcome"]) == ["IV", "IV", "LTI"]
    assert [(each.text, each.count, each.answered) for each in outcome_names(study)] == [
        ("IV", 2, False)
    ]
    assert set_outcome_meanings(study, {"iv": "Fatal"}) == 2
    assert stored(study, "outcome, own_class")[0] == ("fatal", "IV")
    assert outcome_names(study)[0].answered


def test_the_command_gives_a_name_its_meaning(run, tmp_path):
    path = tmp_path / "A.minerisk"
    (tmp_path / "in.csv").write_text("Description,Severity\nFell,IV\n")
    run("new", path)
    run("injury", "import", path, tmp_path / "in.csv")
    assert "IV (1): no meaning yet" in run("injury", "meanings", path).stdout
    assert run("injury", "meanings", path, "IV=fatal", "--json").json["changed"] == 1
    assert "one of" in run("injury", "meanings", path, "IV=fatl", status=1).stderr


def test_a_row_that_counts_people_gives_a_record_for_each(study, load):
    load("Description,Killed,Seriously injured,Days lost", "Roof fall,2,1,30", "Slipped,NIL,1,9")
    assert stored(study, "outcome, days_lost") == [
        ("fatal", None),
        ("fatal", None),
        ("serious", 30),
        ("serious", 9),
    ]


def test_days_are_not_taken_for_counts_of_people(study, load):
    load("Description,Days away,Light duty", "Fell,0,0", "Hit,0,0", "Cut,0,1", "Slipped,9,3")
    assert stored(study, "outcome, days_lost")[-1] == (None, 9) and len(stored(study, "id")) == 4


def test_outcomes_are_found_under_another_header_and_a_signature_is_no_narrative(study, load):
    load("Sl,Description,Classification", "1,Fell.,Fatal", "2,Cut.,Minor", ",Sd/- Safety Officer,")
    assert stored(study, "narrative, outcome") == [("Fell.", "fatal"), ("Cut.", "minor")]


def test_another_name_or_number_is_another_person_and_a_slip_is_not(study, load):
    header = "Date,Description,Name,Token no,Severity"
    load(header, "2026-03-14,Roof fall,Ram Lal,1,Minor")
    assert load(header, "2026-03-14,Roof fall,Shyam Lal,2,Fatal").added == 1
    assert load(header, "2026-03-14,Roof fall,Mohan,,Fatal").added == 1
    assert (
        load(
            header, "2026-03-14,Roof fall,Ram Lall,,Minor", "2026-03-14,Roof fall,S. Lal,002,Fatal"
        ).added
        == 0
    )
    assert stored(study, "injured_name, outcome")[:2] == [
        ("Ram Lal", "minor"),
        ("Shyam Lal", "fatal"),
    ]


def test_our_form_j_changes_nothing_in_its_own_study(study, load, tmp_path):
    load(
        "Date,Description,Severity",
        "2026-03-14,Fell,Non-fatal",
        "2026-03-15,Hit,Fatal",
        "2026-03-16,Cut,",
    )
    export_form_j(study, list_incidents(study), tmp_path / "j.xlsx")
    assert import_incidents(study, tmp_path / "j.xlsx").skipped == 3


def test_an_accident_may_take_several_rows_for_its_story_and_its_people(study, load):
    receipt = load(
        "Sl,Date & time,Particulars of the occurrence,Name of the injured,Category",
        "1,14.03.2026 at 2.30 PM,THE ROOF FELL ON TWO MEN,Ram,",
        ",,AT THE FACE.,,Serious",
        ",,,Shyam,Fatal",
        "2,15.03.26 (2nd shift),He cut his left thumb on a rope,Gopal,Minor",
        ",,Total number of accidents: 2,,",
    )
    story = "THE ROOF FELL ON TWO MEN AT THE FACE."
    assert not receipt.rejected
    assert stored(study, "date, accident_time, narrative, injured_name, outcome") == [
        ("2026-03-14", 870, story, "Ram", "serious"),
        ("2026-03-14", 870, story, "Shyam", "fatal"),
        ("2026-03-15", None, "He cut his left thumb on a rope", "Gopal", "minor"),
    ]


def test_a_header_alone_is_refused(load):
    with pytest.raises(MineRiskError, match="no rows below"):
        load("Date,Description")


def test_a_heading_may_give_the_class_of_the_rows_below(study, load):
    rows = ["A. FATAL ACCIDENTS,", "March 2026,", "2026-03-14,He fell.", "Others of 2026,"]
    load("Date,Description", *rows, "2026-03-15,He slipped.")
    assert stored(study, "outcome") == [("fatal",), (None,)]


@pytest.mark.parametrize(
    "nothing", ["N I L", "Zero accidents", "There was none in May", "-", "Total for the month"]
)
def test_a_nil_report_is_no_incident_and_does_not_count_for_its_mine(study, load, nothing):
    add_mine(study, "North")
    rows = [f"2026-05-31,East,{nothing}", "2026-06-01,East,No guard on the belt caught his hand"]
    receipt = load("Date,Mine,Description", *rows)
    assert (receipt.added, len(receipt.rejected)) == (1, 0)
    assert [(value.text, value.count) for value in receipt.account.values] == [("East", 1)]


def test_blanks_that_may_repeat_are_pointed_out_and_filled_on_request(study, load):
    lines = ["Date,Mine,Description,Trade", "2026-03-14,North,He fell.,LHD man", ",,He slipped.,x"]
    assert "If a blank means the same" in " ".join(load(*lines).notes)
    undo_import(study)
    load(*lines, blanks_repeat=True)
    assert stored(study, "date, mine") == [("2026-03-14", "North")] * 2
    assert stored(study, "occupation")[0] == ("LHD man",)


def test_a_sheet_of_actions_beside_the_register_is_not_read(study, tmp_path):
    row = ["2026-03-14", "North", "He fell."]
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        for name, last in {"2026": "Severity", "Actions": "Owner", "Near miss": "Seen by"}.items():
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["Date", "Mine", "Description", last])
            sheet.write_row(1, 0, [*row, "Minor" if name == "2026" else "AK"])
    assert list(import_incidents(study, tmp_path / "in.xlsx").account.sheets) == ["Actions"]
    assert stored(study, "outcome") == [("minor",), ("near miss",)]


@pytest.mark.parametrize("name", ["Ram", ""])
def test_a_case_that_a_later_sheet_carries_forward_is_one_incident(study, tmp_path, name):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        for month, days in {"Jan": 16, "Feb": 44}.items():
            sheet = book.add_worksheet(month)
            sheet.write_row(0, 0, ["Date", "Name", "Description", "Class", "Days lost"])
            for row, who in enumerate([name, ""], start=1):
                sheet.write_row(
                    row, 0, ["2026-01-15", who, "The roof fell on two.", "Serious", days]
                )
    assert [import_incidents(study, tmp_path / "in.xlsx").added for _ in range(2)] == [2, 0]
    assert stored(study, "days_lost") == [(44,), (44,)]


def test_each_of_stacked_tables_has_the_mine_of_its_own_title(study, load):
    titles = ["Name of mine: North", "Mine,South,Owner,ECL", "Mine - East", "WEST COLLIERY"]
    rows = "{}\nDate,Description,Class,Name\n2026-01-15,He fell.,Minor,Ram\n* Died later"
    assert not load(*map(rows.format, titles)).rejected
    assert stored(study, "mine") == [("North",), ("South",), ("East",), ("WEST COLLIERY",)]


def test_a_merged_heading_is_no_column_of_outcomes(study, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["Date", "Description", "Days lost"])
        sheet.merge_range("A2:C2", "Serious accidents")
        sheet.write_row("A3", ["2026-01-15", "He fell.", 35])
    import_incidents(study, tmp_path / "in.xlsx")
    assert stored(study, "outcome, days_lost") == [("serious", 35)]


def test_a_record_merged_down_beside_an_unused_list_is_one(study, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["Description", "Class", "Witness"])
        sheet.merge_range("A2:A3", "He fell.")
        sheet.merge_range("B2:B3", "Fatal")
        sheet.write_column("C2", ["Ram", "Shyam"])
    assert import_incidents(study, tmp_path / "in.xlsx").added == 1


@pytest.mark.parametrize("export", [export_register, export_form_j])
def test_what_own_names_mean_comes_back_from_an_export(study, load, tmp_path, export):
    load(
        "Description,Class",
        "He fell.,IV",
        "Hit by a tub.,Killed",
        "Cut his hand.,SBI",
        values={"outcome": {"IV": "fatal"}},
    )
    export(study, list_incidents(study), tmp_path / "out.xlsx")
    with create_study(tmp_path / "Other.minerisk", KEY) as other:
        assert not import_incidents(other, tmp_path / "out.xlsx").account.unanswered
        assert sorted(stored(other, "outcome")) == [("fatal",), ("fatal",), ("serious",)]
    assert import_incidents(study, tmp_path / "out.xlsx").skipped == 3


def test_statuses_split_days_and_a_sign_off_under_the_narrative(study, load):
    receipt = load(
        ",Accident,,No. of days,,",
        "Sl,Date,Description,Lost,Severity,Status",
        "1,2026-01-15,He fell.,40,Serious,Still under treatment",
        "2,2026-01-16,He slipped.,6,Serious,Joined duty",
        "3,2026-01-17,He tripped.,9,Serious,At home",
        "Safety Officer,,Manager,,,",
        values={"status": {"At home": "open"}},
    )
    assert not receipt.rejected
    assert stored(study, "days_lost, stage") == [(40, 1), (6, 2), (9, 1)]


def test_pm_may_have_a_column_and_a_list_of_copies_is_no_incident(study, load):
    rows = ["1,2026-01-15,2.30,PM,He fell.", "Copy to:,,,,", "1,,,,The Director of Mines Safety"]
    assert not load("Sl,Date,Time,AM/PM,Description", *rows).rejected
    assert stored(study, "accident_time") == [(870,)]


def test_a_closed_mine_is_an_incident_only_with_a_class(study, load):
    receipt = load(
        "Date,Description,Class",
        "2026-03-01,Mine closed due to strike,",
        "2026-04-01,Mine closed after an inrush of water,Dangerous occurrence",
    )
    assert [each.row for each in receipt.rejected] == [2]
    assert stored(study, "date") == [("2026-04-01",)]
