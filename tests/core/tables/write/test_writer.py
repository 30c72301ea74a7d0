from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from core.errors import MineRiskError
from core.tables.parse import cells
from core.tables.parse.columns import Column
from core.tables.parse.dates import DATE
from core.tables.read.reader import read_table
from core.tables.write.writer import Variable, write_frame, write_table

COLUMNS = [Column("text"), Column("count", parse=cells.number()), Column("day", parse=DATE)]
TEXTS = st.text("ab 0=+-@'\"\n,;|<>&_xजोखिम", min_size=1, max_size=12).filter(
    lambda text: text == text.strip() and not cells.is_missing(text)
)
ROWS = st.lists(
    st.tuples(
        st.none() | TEXTS,
        st.integers(-(10**9), 10**9),
        st.none() | st.dates(date(1950, 1, 1), date(2100, 1, 1)),
    ),
    min_size=1,
    max_size=5,
)
DECLINED = {"declined": "Declined"}
LABELLED = [
    "worker",
    Variable("f01", "उत्पादन का दबाव", {1: "कम", 5: "High"}, DECLINED),
    Variable("gender", "Gender", {"male": "Male", "female": "Female"}),
]
ANSWERS = [["00123", 5, "female"], [None, "declined", None], ["3-4", None, "male"]]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(rows=ROWS)
@example(rows=[(text, 1, None) for text in ("<r>x</r>", "'=1", '="1"', "_x0041_", "00123")])
def test_what_is_written_reads_back(tmp_path_factory, suffix, rows):
    path = tmp_path_factory.getbasetemp() / f"table{suffix}"
    write_table(path, [column.name for column in COLUMNS], rows)
    assert [tuple(row.values.values()) for row in read_table(path, COLUMNS).rows()] == rows


def test_csv_opens_in_excel_with_hindi_and_without_formulas(tmp_path):
    write_table(tmp_path / "a.csv", ["a", "b", "c"], [["जोखिम", "=1+1", -2]])
    assert (tmp_path / "a.csv").read_bytes() == "\ufeffa,b,c\r\nजोखिम,'=1+1,-2\r\n".encode()


def test_a_workbook_keeps_text_as_text_and_has_a_codebook(tmp_path):
    write_table(tmp_path / "a.xlsx", LABELLED, [["=1+1", np.int8(5), "@male"]])
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert [(cell.value, cell.data_type) for cell in book["Data"][2]] == [
        ("=1+1", "s"),
        (5, "n"),
        ("@male", "s"),
    ]
    assert ("f01", "उत्पादन का दबाव", 1, "कम") in book["Codebook"].values


@pytest.mark.parametrize(("suffix", "declined"), [(".sav", -99), (".dta", "a")])
def test_spss_and_stata_get_labels_and_declared_missing_values(tmp_path, suffix, declined):
    path = tmp_path / f"a{suffix}"
    write_table(path, LABELLED, ANSWERS)
    read = pyreadstat.read_sav if suffix == ".sav" else pyreadstat.read_dta
    frame, about = read(path)
    assert frame["worker"].tolist() == ["00123", "", "3-4"]
    assert frame["f01"].dropna().tolist() == [5]
    assert about.column_names_to_labels["f01"] == "उत्पादन का दबाव"
    assert about.variable_value_labels["gender"][frame["gender"][0]] == "Female"
    frame, about = read(path, user_missing=True)
    assert frame["f01"][1] == declined
    assert about.variable_value_labels["f01"] == {1: "कम", 5: "High", declined: "Declined"}


def test_a_frame_with_gaps(tmp_path):
    frame = pd.DataFrame({"a": pd.array([1, None], dtype="Int8"), "b": [np.nan, 0.5]})
    write_frame(tmp_path / "a.csv", frame)
    assert (tmp_path / "a.csv").read_text("utf-8-sig") == "a,b\n1,\n,0.5\n"


def test_a_failed_write_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "a.xlsx"
    path.write_text("earlier")
    with pytest.raises(MineRiskError, match="longer than"):
        write_table(path, ["a"], [["x" * 40_000]])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(MineRiskError, match=r"\.xlsx, \.csv"):
        write_table(tmp_path / "a.pdf", ["a"], [])
