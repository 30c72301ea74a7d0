from datetime import date

import pytest

from core.tables.errors import AmbiguousDates
from core.tables.parse import cells
from core.tables.parse.cells import BadValue
from core.tables.parse.dates import DATE, clock_time

SCALE = cells.choice({1: ["Very low"], 2: ["Low"], 3: ["Some"], 4: ["High", "ज़्यादा"], 5: ["Top"]})


@pytest.mark.parametrize(
    "cell",
    ["4", "4.0", "4,0", "४", "04", "4 - High", "4. high", "HIGH", "ज़्यादा", "High (4)", "4 = Lots"],
)
def test_an_answer_in_any_spelling(cell):
    assert SCALE(cell) == 4


@pytest.mark.parametrize(
    "cell",
    ["0", "6", "-1", "0.4", "4.5", "3 or 4", "3-4", "2 - High", "6 - High", "yes", "<4", "4%"],
)
def test_an_answer_off_the_scale_is_never_bent_onto_it(cell):
    with pytest.raises(BadValue):
        SCALE(cell)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("2,5", 2.5),
        ("१२.५", 12.5),
        ("1.234", 1.234),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("12,34,567", 1234567),
    ],
)
def test_numbers(cell, value):
    assert cells.number()(cell) == value


def test_a_separator_is_settled_by_the_range_or_refused():
    assert cells.number(10, 9000)("1,234") == 1234
    assert cells.number(0, 60)("1,234") == 1.234
    with pytest.raises(BadValue, match="may mean 1 or 1000"):
        cells.number(0, 9000)("1,000")


@pytest.mark.parametrize("cell", ["inf", "1e999", "1_0", "twelve"])
def test_what_is_not_a_number(cell):
    with pytest.raises(BadValue):
        cells.number()(cell)


@pytest.mark.parametrize("cell", ["00123", "3-4", "123456789012345678", "E1", "12E3", "a/b 7"])
def test_identifiers_are_kept_exactly(cell):
    assert cells.identifier(cell) == cell


@pytest.mark.parametrize("cell", ["1.23457E+17", "03-Apr", cells.DateCell("2026-03-04")])
def test_an_identifier_that_a_spreadsheet_ruined_is_refused(cell):
    with pytest.raises(BadValue, match="spreadsheet"):
        cells.identifier(cell)


def test_codes_get_their_zeros_back():
    assert [cells.code(2)(cell) for cell in ("3", "3.0", "03", "0")] == ["03", "03", "03", "00"]


def read_dates(*column, day_first=None):
    return list(map(DATE.parser(column, "date", day_first), column))


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-14",
        "2024/3/14",
        "14/03/2024",
        "3/14/24",
        "14.03.2024",
        "14-Mar-24",
        "March 14, 2024",
        "14th March 2024",
        "45365",
        "20240314",
        "१४/०३/२०२४",
        "2024-03-14T23:10:00.000+05:30",
        "2024/03/14 9:05:10 PM GMT+5:30",
    ],
)
def test_one_day_in_many_spellings(cell):
    assert read_dates(cell) == [date(2024, 3, 14)]


def test_one_telling_date_decides_the_whole_column():
    assert read_dates("01/02/2024", "13/02/2024")[0] == date(2024, 2, 1)
    assert read_dates("01/02/2024", "02/13/2024")[0] == date(2024, 1, 2)
    assert read_dates("01/02/2024", "02/13/2024", day_first=True)[0] == date(2024, 1, 2)


@pytest.mark.parametrize("column", [["01/02/2024"], ["13/02/2024", "02/13/2024"]])
def test_an_order_that_the_column_leaves_open_is_never_guessed(column):
    with pytest.raises(AmbiguousDates, match=column[0]):
        read_dates(*column)


def test_the_user_settles_an_open_order():
    assert read_dates("01/02/2024", day_first=True) == [date(2024, 2, 1)]
    assert read_dates("02/02/2024") == [date(2024, 2, 2)]


@pytest.mark.parametrize("cell", ["31/02/2024", "2024", "soon", "2024-13-01", "1/1/0202"])
def test_what_is_not_a_date(cell):
    with pytest.raises(BadValue):
        read_dates(cell)


@pytest.mark.parametrize(
    ("cell", "minutes"),
    [
        ("0945", 585),
        ("15.0", 15),
        ("2400", 0),
        ("9999", None),
        ("9:45 pm", 1305),
        ("12 am", 0),
        ("0.40625", 585),
    ],
)
def test_times_of_day(cell, minutes):
    assert clock_time(cell) == minutes
