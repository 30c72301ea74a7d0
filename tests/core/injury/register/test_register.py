from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from pypdf import PdfReader

from core.demo.injuries import simulate_incidents
from core.injury.register.browsing import HEADERS, Showing, list_incidents
from core.injury.register.entry import (
    IncidentError,
    delete_incident,
    entry_choices,
    find_incident,
    parse_fields,
    revise_incident,
)
from core.injury.register.fields import FIELDS
from core.injury.register.frames import load_frame, read_frame
from core.injury.register.incident_import import add_incidents, import_incidents
from core.injury.register.incidents import Stage
from core.injury.register.precedents import Precedents
from core.injury.register.summary import summarise
from core.reporting.pdf.document import Document
from core.reporting.pdf.injury_section import add_injury_section
from core.study.study import Topic
from core.tables.write.writer import write_frame
from tests.incidents import ending, ending_of, log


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
        (ending(None, 4), "Choose the outcome"),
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
    assert parse_fields(typed) == {"body_part": "512", "accident_time": 870, "job_experience": 1.5}
    with pytest.raises(IncidentError, match="Time of accident: “noonish”"):
        parse_fields({"accident_time": "noonish"})


def test_a_deleted_number_is_not_used_again(three):
    delete_incident(three, 3)
    assert log(three, "Another.", None, {}) == 4
    with pytest.raises(IncidentError, match="no incident number 3"):
        find_incident(three, 3)


def test_the_register_lists_newest_first_and_filters(three):
    assert list(list_incidents(three).index) == [2, 3, 1]
    assert list(list_incidents(three, Showing.UNFINISHED)["status"]) == ["Awaiting outcome"]
    assert list(list_incidents(three, Showing.SEVERE)["outcome"]) == ["Serious"]
    for code in ("01", "02", "04", "05"):
        log(three, "Hurt.", date(2020, 1, int(code)), {}, ending(code))
    assert list(list_incidents(three, Showing.SEVERE).index) == [2, 5, 4]
    assert list(list_incidents(three, Showing.LOST_TIME).index) == [2, 6, 5, 4]
    assert entry_choices(three)["outcome"][:2] == ["minor", "serious"]


def test_an_exported_register_imports_as_it_was(study, tmp_path):
    add_incidents(study, simulate_incidents(20))
    log(study, "The roof fell on him.", date(2024, 1, 5), {}, ending("01"))
    log(study, "He broke an arm.", date(2024, 1, 6), {}, ending("03", 5, still_open=True))
    write_frame(tmp_path / "register.xlsx", list_incidents(study).rename(columns=HEADERS))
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


@given(st.integers(0, 60), st.integers(0, 1000))
def test_no_small_group_shows_or_follows_by_subtraction(study, count, seed):
    with study.transaction() as connection:
        connection.execute("DELETE FROM incidents")
        study.touch(Topic.INCIDENTS)
        add_incidents(study, simulate_incidents(count, seed))
        summary = summarise(study)
    for groups in (summary.outcomes, summary.body_parts, summary.accident_types, summary.years):
        sizes = [group.injuries for group in groups]
        assert all(size >= 5 for size in sizes)
        assert sum(sizes) in (0, summary.injuries)
    if summary.lost_time:
        running = [sum(g.injuries for g in summary.outcomes[:end]) for end in range(9)]
        assert summary.lost_time in running


def test_the_report_has_counts_but_no_narratives(study, tmp_path):
    add_incidents(study, simulate_incidents(100))
    document = Document("Report")
    add_injury_section(document, study)
    document.save(tmp_path / "report.pdf")
    text = "".join(page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages)
    assert "97 injuries are on record" in text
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
