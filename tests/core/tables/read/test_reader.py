import csv
import gzip
import io
import zipfile
from datetime import date
from functools import partial

import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from core.errors import MineRiskError
from core.progress import Cancelled, Progress
from core.tables.errors import TableError
from core.tables.formats.delimited import DelimitedText
from core.tables.parse import cells
from core.tables.parse.columns import Column
from core.tables.parse.dates import DATE
from core.tables.read.matching import Matching
from core.tables.read.reader import read_table

COLUMNS = [
    Column("worker", "Employee number", parse=cells.identifier, names_row=True),
    Column("day", "Date", parse=DATE),
    Column("score", parse=cells.number(1, 5), required=True),
    Column("remark"),
]
HEADER = ["worker", "day", "score", "remark"]
ROWS = [["00123", "2024-03-14", "4", 'café, 6" pipe'], ["3-4", "2024-01-02", "1", ""]]
EXPECTED = [
    {"worker": "00123", "day": date(2024, 3, 14), "score": 4, "remark": 'café, 6" pipe'},
    {"worker": "3-4", "day": date(2024, 1, 2), "score": 1, "remark": None},
]
quick = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def as_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def values(table):
    return [row.values for row in table.rows()]


@pytest.fixture
def read(tmp_path):
    def read(content, matching=None, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, COLUMNS, matching)

    return read


@quick
@given(
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    titles=st.lists(st.sampled_from([[], ["Survey; March, 2024"], ["Date", "today"]]), max_size=3),
    order=st.permutations(range(5)),
    respell=st.sampled_from([str, str.upper, " {} ".format]),
)
def test_however_a_file_is_saved_it_reads_the_same(
    tmp_path_factory, separator, encoding, line_end, quoting, titles, order, respell
):
    grid = [list(map(respell, HEADER)), ROWS[0], [""] * 4, ROWS[1]]
    grid = [[[*row, ""][at] for at in order] for row in grid]
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    text = as_text(titles + grid, delimiter=separator, lineterminator=line_end, quoting=quoting)
    path.write_bytes(text.encode(encoding))
    table = read_table(path, COLUMNS)
    assert values(table) == EXPECTED
    assert table.numbers == [len(titles) + 2, len(titles) + 4]


@quick
@given(
    st.binary(max_size=60) | st.text('a1,;|"\r\n\0', max_size=60).map(str.encode),
    st.sampled_from([b"", b"score,remark\n", b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"]),
)
def test_any_bytes_give_a_table_or_a_message(tmp_path_factory, noise, start):
    path = tmp_path_factory.getbasetemp() / "noise.csv"
    path.write_bytes(start + noise)
    try:
        table = read_table(path, COLUMNS)
    except MineRiskError as error:
        assert "noise.csv" in str(error)
    else:
        assert len(values(table)) + len(table.rejected) == len(table) > 0


@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_the_data_may_be_on_any_sheet(tmp_path, suffix):
    path = tmp_path / f"book{suffix}"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["score"]}).to_excel(book, sheet_name="Notes", index=False)
        pd.DataFrame(EXPECTED).to_excel(
            book, sheet_name="Data", index=False, startrow=2, startcol=1
        )
    table = read_table(path, COLUMNS)
    assert values(table) == EXPECTED
    assert table.numbers == [4, 5]


def test_an_old_workbook_under_a_wrong_suffix(read):
    book, saved = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Sheet1")
    for row, line in enumerate([HEADER, *ROWS]):
        for column, cell in enumerate(line):
            sheet.write(row, column, cell)
    book.save(saved)
    assert values(read(saved.getvalue())) == EXPECTED


def test_all_sheets_of_data_are_read_unless_one_is_chosen(tmp_path):
    path = tmp_path / "mines.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(EXPECTED[:1]).to_excel(book, sheet_name="North", index=False)
        pd.DataFrame(EXPECTED[1:]).to_excel(book, sheet_name="South", index=False)
    assert values(read_table(path, COLUMNS)) == EXPECTED
    assert values(read_table(path, COLUMNS, Matching(sheet="South"))) == EXPECTED[1:]
    with pytest.raises(TableError, match="North, South"):
        read_table(path, COLUMNS, aligned=True)


def test_identifiers_that_a_workbook_holds_as_numbers(tmp_path):
    book = openpyxl.Workbook()
    for row in (["worker", "score"], [123, 1], [123456789012345678, 1], [date(2026, 4, 3), 1]):
        book.active.append(row)
    book.save(tmp_path / "ids.xlsx")
    table = read_table(tmp_path / "ids.xlsx", COLUMNS)
    assert [row.values["worker"] for row in table.rows()] == ["123"]
    assert [rejection.row for rejection in table.rejected] == [3, 4]


def test_mshas_layout_with_its_unescaped_quotes_in_a_zip(read):
    text = (
        "WORKER|DAY|SCORE|REMARK\r\n"
        '"24""|"07/17/2023"|3|"a 6" pipe and an "A" frame"\r\n'
        '|"07/01/2023"|3|"ends in a quote""\r\n'
        '"9"|"07/02/2023"|3|"12½ feet | 200°\x9d"\r\n'
    )
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Accidents.txt", text.encode("latin-1"))
    table = read(packed.getvalue(), name="Accidents.zip")
    assert table.values["worker"] == ['24"', None, "9"]
    assert table.values["remark"] == [
        'a 6" pipe and an "A" frame',
        'ends in a quote"',
        "12½ feet | 200°\x9d",
    ]
    assert not table.rejected


@pytest.mark.parametrize("name", ["铲甘狡汞铲甘狡汞铲 José", "ᱥᱟᱱᱛᱟᱲᱤ", "é№§¶", "राम–José"])
def test_utf_8_is_never_taken_for_another_encoding(read, name):
    assert read(f"score,remark\n1,{name}\n").values["remark"] == [name]


def test_one_column_of_text_keeps_its_commas_and_if_aligned_its_gaps(tmp_path):
    path, columns = tmp_path / "one.csv", [Column("narrative")]
    path.write_text('narrative\nslipped, fell\n\n"cut, bled"\n\n')
    assert read_table(path, columns).values["narrative"] == ["slipped, fell", "cut, bled"]
    aligned = read_table(path, columns, aligned=True)
    assert aligned.values["narrative"] == ["slipped, fell", None, "cut, bled"]
    path.write_text("narrative;;\nslipped, fell;;\n")
    assert read_table(path, columns).values["narrative"] == ["slipped, fell"]


def test_gzip(read):
    assert values(read(gzip.compress(as_text([HEADER, *ROWS]).encode()))) == EXPECTED


def test_an_open_quote_swallows_no_other_row(read):
    table = read('score,remark\n1,"open\n2,b\n3,"two\nlines"\n')
    assert table.values["score"] == [1, 2, 3]
    assert table.values["remark"][2] == "two\nlines"


def test_a_rejection_names_row_column_value_and_cause(read):
    table = read("Title\n\nEmployee number,SCORE\nA1,6\nA2,NA\nA3,0\n")
    assert [str(rejection) for rejection in table.rejected] == [
        "Row 4 (A1), column “SCORE”: “6” is not between 1 and 5.",
        "Row 6 (A3), column “SCORE”: “0” is not between 1 and 5.",
    ]
    assert [row.problem is None for row in table.all_rows()] == [False, True, False]


def test_rows_that_gained_or_lost_a_cell_are_rejected(read):
    table = read("worker,score,remark\na,1,x\n2,3\nc,1,2,x\nd,1,x,,\n")
    assert [rejection.row for rejection in table.rejected] == [3, 4]


def test_rows_saved_without_their_blank_ends_and_repeated_headers(read):
    table = read("worker,score,remark\na,1,x\nb,2\nworker,score,remark\nc,3\n")
    assert table.values["score"] == [1, 2, 3]
    assert not table.rejected


@pytest.mark.parametrize(
    ("suffix", "load"),
    [(".csv", pd.read_csv), (".xlsx", partial(pd.read_excel, engine="openpyxl"))],
)
def test_rejected_rows_are_saved_whole_and_import_once_mended(read, tmp_path, suffix, load):
    table = read("worker,shift,score\n007,night,9\n008,day,2\n")
    saved = tmp_path / f"mend{suffix}"
    table.rejected.save(saved)
    frame = load(saved, dtype=str)
    assert frame.to_numpy().tolist() == [
        ["2", "score: “9” is not between 1 and 5", "007", "night", "9"]
    ]
    assert read(frame.assign(score="5").to_csv(index=False)).values["worker"] == ["007"]


def test_rejected_rows_never_replace_their_file(read, tmp_path):
    table = read("score\n9\n2\n")
    with pytest.raises(TableError, match="the file being read"):
        table.rejected.save(tmp_path / "table.csv")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("a,b\n1,2\n", "No column of table.csv was recognised"),
        ("worker\n1\n", "no column for: score"),
        ("score\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a table"),
        (b"PK\x03\x04cut short", "damaged"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(TableError, match=cause):
        read(content)


def test_a_cancel_stops_the_reading(tmp_path):
    path = tmp_path / "long.csv"
    path.write_text("score\n" + "1\n" * 5000)
    progress = Progress(lambda update: update.fraction > 0.2 and progress.cancel())
    with pytest.raises(Cancelled):
        read_table(path, COLUMNS, progress=progress)


def test_ods_keeps_the_zeros_that_a_number_shows(read):
    def cell(value, shown, **more):
        made = TableCell(valuetype="float", value=value, **more)
        made.addElement(P(text=shown))
        return made

    def title(text):
        made = TableCell(valuetype="string")
        made.addElement(P(text=text))
        return made

    sheets = {
        "Notes": [(6, [cell(9, "0000009", numbercolumnsrepeated=4)])],
        "R&D": [
            (2, []),
            (1, [title("score"), title("worker")]),
            (1, [cell(4, "4"), cell(123, "00123")]),
            (1, [cell(4, "4"), cell(124, "124")]),
            (2, [cell(5, "005", numbercolumnsrepeated=2)]),
        ],
    }
    book, saved = OpenDocumentSpreadsheet(), io.BytesIO()
    for name, rows in sheets.items():
        book.spreadsheet.addElement(sheet := Table(name=name))
        for repeats, filled in rows:
            sheet.addElement(row := TableRow(numberrowsrepeated=repeats))
            for each in (TableCell(numbercolumnsrepeated=2), *filled):
                row.addElement(each)
    book.write(saved)
    found = [(row["worker"], row["score"]) for row in values(read(saved.getvalue()))]
    assert found == [("00123", 4), ("124", 4), ("005", 5), ("005", 5)]


@pytest.mark.parametrize(("shown", "first"), [("00000", "00003"), ("General", "3")])
def test_xls_keeps_the_zeros_that_a_number_shows(read, shown, first):
    book, saved = xlwt.Workbook(), io.BytesIO()
    sheet, style = book.add_sheet("A"), xlwt.easyxf(num_format_str=shown)
    for at, worker in enumerate(["worker", 3, 12345, "124"]):
        sheet.write(at, 0, worker, style)
        sheet.write(at, 1, 4 if at else "score")
    book.save(saved)
    assert read(saved.getvalue()).values["worker"] == [first, "12345", "124"]


def as_workbook(rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("serials", [False, True])
def test_dates_that_a_spreadsheet_read_in_the_other_order_are_rejected(read, serials):
    def rejected(*days):
        if serials:
            days = [(d - date(1899, 12, 30)).days if isinstance(d, date) else d for d in days]
        table = read(as_workbook([["day", "score"], *([day, 1] for day in days)]))
        return [each.row for each in table.rejected if "swapped" in each.cause]

    misread = [date(2026, day, 3) for day in (3, 9, 10, 11, 12)]
    assert rejected(*misread, "13/03/2026") == [3, 4, 5, 6]
    assert rejected(*misread) == []
    assert rejected(*misread, "13/03/2026", "02/03/2026") == []
    assert rejected(*misread, "13/03/2026", date(2026, 3, 20)) == []
    monthly = [date(2026, month, 1) for month in range(2, 7)]
    assert rejected(*monthly, "15/06/2026") == []
    one_month = [date(2026, 6, day) for day in range(1, 13)]
    assert rejected(*one_month, "13/06/2026", "20/06/2026") == []
    over_years = [date(year, year - 2015, 2) for year in range(2020, 2025)]
    assert rejected(*over_years, "13/01/2020", "20/12/2024") == [2, 3, 4, 5, 6]


def test_a_number_turned_into_a_date_is_still_rejected_from_the_file_to_mend(read, tmp_path):
    read(as_workbook([["worker", "score"], [date(2026, 4, 3), 1]])).rejected.save(
        tmp_path / "r.xlsx"
    )
    assert "turned into a date" in str(*read_table(tmp_path / "r.xlsx", COLUMNS).rejected)


def test_a_workbook_whose_directory_is_damaged_gets_a_message(read):
    damaged = bytearray(as_workbook([HEADER, *ROWS]))
    damaged[-4] += 1  # Where the archive says that its directory starts.
    with pytest.raises(TableError, match="damaged"):
        read(bytes(damaged))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("padding", range(16_380, 16_386))
def test_one_accent_deep_in_a_file_decides_its_encoding(encoding, padding):
    rows = [["x" * (padding - 1)], ["é’"], ["y" * 40_000]]
    data = "\n".join(row[0] for row in rows).encode(encoding)
    assert list(DelimitedText("a.csv", data).rows(",")) == rows
