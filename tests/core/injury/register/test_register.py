from datetime import date

import openpyxl
import pytest
from pandas.testing import assert_frame_equal
from pypdf import PdfReader

from core.demo.injuries import simulate_incidents
from core.injury.figures.summary import summarise
from core.injury.register.browsing import RegisterFilter, list_incidents
from core.injury.register.entry import (
    IncidentError,
    add_incident,
    choose_classes,
    entry_choices,
    find_incident,
    parse_fields,
    parse_values,
    revise_incident,
)
from core.injury.register.fields import FIELDS
from core.injury.register.frames import load_frame, read_frame, training_frame
from core.injury.register.incident_import import add_incidents, import_incidents
from core.injury.register.incidents import Stage
from core.injury.register.precedents import Precedents
from core.injury.register.register_export import export_form_j, export_register
from core.reporting.pdf.document import Document
from core.reporting.pdf.injury_section import add_injury_section
from core.survey import create_study
from tests.fieldwork import hire
from tests.incidents import ending, ending_of, log
from tests.support import KEY


@pytest.fixture
def three(study):
    log(study, "Cut his thumb with a knife.", date(2024, 1, 5), {}, ending("Minor"))
    log(study, "A rock broke his foot.", date(2024, 3, 1), {}, ending("serious", 40))
    log(study, "A rock hit his helmet.", date(2024, 2, 1), {"body_part": "100"})
    return study


def test_the_real_outcome_can_follow_later(three):
    assert find_incident(three, 3)["stage"] == Stage.AWAITING
    revise_incident(three, 3, ending("Days away"))
    assert ending_of(find_incident(three, 3)) == ending("03", still_open=True)
    revise_incident(three, 3, ending("03", 6))
    assert find_incident(three, 3)["stage"] == Stage.CLOSED_BY_HAND


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        (ending("near miss", 4), "no days were lost"),
        ({"returned": "2024-01-31"}, "must follow"),
        (ending("06", 4), "no days were lost"),
        (ending("03", -1), "between 0 and"),
        (ending("1"), "not an outcome"),
    ],
)
def test_an_impossible_ending_is_refused(three, ending, cause):
    with pytest.raises(IncidentError, match=cause):
        revise_incident(three, 3, ending)
    assert find_incident(three, 3)["outcome"] is None


def test_fields_are_read_as_typed():
    typed = {"body_part": "KNEE", "accident_time": "2:30 pm", "job_experience": "1,5", "mine": " "}
    assert parse_fields(typed) == {
        "body_part": "512",
        "accident_time": 870,
        "job_experience": 1.5,
    }
    with pytest.raises(IncidentError, match="Time of accident: “noonish”"):
        parse_fields({"accident_time": "noonish"})
    with pytest.raises(IncidentError, match="does not use days_lost"):
        parse_fields({"days_lost": "3"})


def test_days_are_counted_from_the_return_date_unless_they_are_given(three):
    revise_incident(three, 3, ending("reportable", still_open=True))
    revise_incident(three, 3, parse_values({"returned": "11/02/2024"}))
    assert ending_of(find_incident(three, 3)) == ending("reportable", 9)
    revise_incident(three, 3, {"date": "2024-02-02"}, "Wrong day")
    assert find_incident(three, 3)["days_lost"] == 8
    revise_incident(three, 3, {"returned": "2024-02-20", "days_lost": 12}, "Sundays do not count")
    assert find_incident(three, 3)["days_lost"] == 12


def test_an_employee_number_brings_the_workers_name_and_mine(study):
    hire(study)
    incident = find_incident(study, log(study, "Hurt.", None, {"injured_number": "e0003"}))
    assert (incident["injured_name"], incident["mine"]) == ("Worker 3", "East")


def test_people_hurt_together_share_the_accident_but_not_their_injuries(three):
    second = add_incident(three, {"injured_name": "B", "outcome": "minor"}, same_as=2)
    revise_incident(three, 2, {"date": "2024-03-02", "cause_found": "Roof", "days_lost": 5}, "Slip")
    other = find_incident(three, second)
    assert (other["date"], other["cause_found"], other["days_lost"]) == ("2024-03-02", "Roof", None)
    assert find_incident(three, 1)["cause_found"] is None
    third = add_incident(three, {"injured_name": "C", "date": "2024-03-05"}, same_as=second)
    together = list_incidents(three).loc[[2, second, third], ["date", "accident"]]
    assert together.to_numpy().tolist() == [["2024-03-05", 2]] * 3


def test_a_suggestion_is_no_fact_until_someone_confirms_it(study, tmp_path):
    guesses = {"nature": "180", "body_part": "340", "suggested": "nature body_part"}
    log(study, "His finger was cut off.", date(2024, 1, 5), guesses)
    revise_incident(study, 1, {"nature": "100"})
    assert training_frame(study).loc[1, ["nature", "body_part"]].isna().tolist() == [False, True]
    export_form_j(study, list_incidents(study), tmp_path / "J.csv")
    assert (tmp_path / "J.csv").read_text("utf-8").count("(suggested, not confirmed)") == 1


def test_the_register_lists_newest_first_and_filters(three):
    def listed(**wanted):
        return list(list_incidents(three, RegisterFilter(**wanted)).index)

    assert (listed(), listed(showing="open"), listed(showing="serious")) == ([2, 3, 1], [3], [2])
    assert listed(first="2024-02", last="2024-02") == [3]
    for day, (code, days) in enumerate([("01", None), ("minor", 1), ("05", 0)], 1):
        log(three, "Hurt.", date(2020, 1, day), {"mine": "North"}, ending(code, days))
    assert (listed(showing="lost_time"), listed(showing="fatal")) == ([2, 5, 4], [4])
    assert (listed(mine="north"), listed(alert="grave")) == ([6, 5, 4], [2, 4])
    assert listed(mine="North", first="2024-01") == []


def test_a_study_chooses_its_classes(study):
    assert entry_choices(study)["outcome"][:4] == ["fatal", "serious", "reportable", "minor"]
    choose_classes(study, "msha")
    assert {"01", "06", "near miss"} <= set(entry_choices(study)["outcome"])


def test_no_model_sees_an_injured_persons_name(study):
    log(
        study,
        "budhan slipped while Ram held the ram.",
        None,
        {"injured_name": "Budhan Soren"},
    )
    log(study, "Hurt.", None, {"injured_name": "Ram Lal", "injured_number": "4471"})
    frame = training_frame(study)
    assert frame["narrative"][1].split() == ["slipped", "while", "held", "the", "ram."]
    assert "4471" not in frame.to_csv()


def test_form_j_lists_every_injury_and_no_near_miss(three, tmp_path):
    log(three, "A tub ran away.", date(2024, 2, 2), ending("near miss"))
    person = {"injured_name": "=Asha", "contractor": "Apex", "returned": "2024-04-11"}
    revise_incident(three, 2, person, "Completed")
    out = tmp_path / "J.xlsx"
    assert export_form_j(three, list_incidents(three), out) == 3
    header, *rows = openpyxl.load_workbook(out).active.iter_rows(values_only=True)
    assert (header[7], header[13][:8]) == ("Name of injured worker", "Duration")
    assert [f"{row[2]:%Y-%m-%d}" for row in rows] == ["2024-01-05", "2024-02-01", "2024-03-01"]
    assert rows[2][7::3] == ("=Asha", None, 40, None)
    assert (rows[1][15], rows[2][15]) == ("Awaiting outcome", "Serious. Contractor: Apex")


def test_an_exported_register_imports_as_it_was(study, tmp_path):
    add_incidents(study, simulate_incidents(20))
    log(study, "The roof fell on him.", date(2024, 1, 5), {}, ending("01"))
    log(study, "He broke an arm.", date(2024, 1, 6), {}, ending("03", 5, still_open=True))
    export_register(study, list_incidents(study), tmp_path / "register.xlsx")
    receipt = import_incidents(study, tmp_path / "register.xlsx")
    assert (receipt.added, receipt.updated, receipt.skipped) == (0, 0, 22)
    assert not any("differently" in note for note in receipt.notes)


def test_similar_incidents_are_those_with_a_real_outcome(three):
    closest, *others = Precedents(three).like("A falling rock hit his foot.")
    assert (closest.number, closest.ending) == (2, "Serious: 40 days lost")
    assert 3 not in [other.number for other in others]


def test_an_empty_study_has_an_empty_register(study):
    assert list_incidents(study).empty
    assert Precedents(study).like("He cut his hand.") == []
    assert summarise(study).headline.startswith("No injury")


def test_the_report_has_counts_but_no_narratives(study, tmp_path):
    add_incidents(study, simulate_incidents(100))
    document = Document("Report")
    add_injury_section(document, summarise(study))
    document.save(tmp_path / "report.pdf")
    text = "".join(page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages)
    assert "No deaths among 100 injuries on record" in text
    assert "fitter" not in text


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_the_export_holds_every_field(study, tmp_path, run, suffix):
    incidents = simulate_incidents(20)
    for place, incident in enumerate(incidents):
        for name, field in FIELDS.items():
            if field.labels:
                incident[name] = list(field.labels)[place % len(field.labels)]
        incident |= {"shift_start": 360, "job_experience": 1.5, "document_no": f"R/{place}"}
    add_incidents(study, incidents)
    stored = load_frame(study)
    study.close()
    run("injury", "list", study.path, "--out", out := tmp_path / f"register{suffix}")
    exported = read_frame(out).set_index("document_no").sort_index()
    assert_frame_equal(exported, stored.set_index("document_no").sort_index())


def test_own_names_are_listed_as_written_and_both_exports_import_again(study, tmp_path):
    file = tmp_path / "own.csv"
    file.write_text(
        "Date,Time,Mine,Description,Severity,Name,Place,Root cause,Shift,Date of return\n"
        "14/03/2026,10:30,North,He fell.,LTI,Asha,Haul road,Wet ground,Night,24/03/2026\n"
        "15/03/2026,11:00,North,The roof fell on him.,Fatal,Budhan,Face,,First,\n"
    )
    import_incidents(study, file)
    listed = list_incidents(study)
    assert list(listed["outcome"].sort_values()) == ["LTI", "Fatal"]
    for export in (export_register, export_form_j):
        export(study, listed, out := tmp_path / f"{export.__name__}.xlsx")
        receipt = import_incidents(study, out)
        assert (receipt.added, len(receipt.rejected)) == (0, 0)
    assert read_frame(out)["outcome"].iloc[-1] == "fatal"
    with create_study(tmp_path / "Other.minerisk", KEY) as other:
        import_incidents(other, tmp_path / "export_register.xlsx")
        again = list_incidents(other).drop(columns="number").astype(object).reset_index(drop=True)
    assert_frame_equal(again, listed.drop(columns="number").astype(object).reset_index(drop=True))
