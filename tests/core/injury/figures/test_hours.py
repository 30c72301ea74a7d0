import pytest

from core.errors import MineRiskError
from core.injury.figures.hours import (
    all_hours,
    import_hours,
    month_name,
    months_between,
    parse_month,
)
from core.study.imports import undo_import
from core.tables.parse.cells import BadValue


@pytest.mark.parametrize(
    "text",
    [
        "2026-04",
        "2026/4",
        "04/2026",
        "Apr-26",
        "April 2026",
        "APR'26",
        "202604",
        "2026-04-01 00:00:00",
        "01-04-2026",
        "4/1/2026",
        "30.04.2026",
        "01-04-26",
        "46113",
    ],
)
def test_a_month_is_read_as_people_and_spreadsheets_write_it(text):
    assert parse_month(text) == "2026-04"


@pytest.mark.parametrize("text", ["April", "2026", "2026-13", "05/04/2026", "Q1 2026"])
def test_what_may_be_another_month_is_refused(text):
    with pytest.raises(BadValue, match="2026-04"):
        parse_month(text)


def test_a_later_file_corrects_a_month_and_can_be_undone(study, tmp_path):
    file = tmp_path / "hours.csv"
    file.write_text("Mine;Month;Manshifts\nNorth;Apr-26;1000\nEast;Apr-26;50\nEast;2026-04;60\n")
    receipt = import_hours(study, file)
    assert (receipt.added, len(receipt.rejected)) == (2, 1)
    before = all_hours(study)
    assert before == [("East", "2026-04", 400, None), ("North", "2026-04", 8000, None)]
    file.write_text('mine,month,hours\nNORTH,2026-04,"1,20,000"\neast,2026-04,400\n')
    receipt = import_hours(study, file)
    assert (receipt.added, receipt.updated, receipt.skipped) == (0, 1, 1)
    assert "North 2026-04 from 8,000 to 120,000" in receipt.notes[0]
    assert all_hours(study)[1] == ("North", "2026-04", 120_000, None)
    undo_import(study)
    assert all_hours(study) == before


def test_a_month_takes_its_year_from_another_column_and_a_split_figure_its_total(study, tmp_path):
    file = tmp_path / "hours.csv"
    file.write_text("Year,Month,Hours,\n,,UG,Total\n2026,April,7,9\n2025-26,May,1,2\n")
    assert [each.row for each in import_hours(study, file).rejected] == [4]
    assert [each[1:3] for each in all_hours(study)] == [("2026-04", 9)]
    file.write_text("Month,Hours,\n,UG,Surface\n2026-05,7,2\n")
    with pytest.raises(MineRiskError, match="split over several"):
        import_hours(study, file)


def test_a_month_is_read_as_the_hindi_window_prints_it():
    months = months_between("2026-01", "2026-12")
    assert [parse_month(month_name(month).in_language("hi")) for month in months] == months
