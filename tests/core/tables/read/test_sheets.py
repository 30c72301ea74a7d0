"""Cells, headers and rows that only make sense as a person sees the sheet."""

import openpyxl
import pytest
import xlsxwriter
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P

from core.tables.errors import TableError
from core.tables.parse import cells
from core.tables.parse.columns import Column
from core.tables.parse.dates import DATE, TIME
from core.tables.read.matching import Matching
from core.tables.read.reader import read_table

COLUMNS = [
    Column("worker", parse=cells.identifier, required=True, is_id=True),
    Column("day", parse=DATE),
    Column("time", parse=TIME, optional=True),
    Column("score", parse=cells.number(0, 5)),
    Column("story", wraps=True),
    Column("site", in_titles=True),
]


@pytest.fixture
def read(tmp_path):
    def read(text, matching=None):
        (tmp_path / "in.csv").write_text(text, encoding="utf-8")
        return read_table(tmp_path / "in.csv", COLUMNS, matching)

    return read


@pytest.fixture
def read_sheets(tmp_path):
    def read(sheets, dress=lambda sheet: None, matching=None):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            dress(sheet)
        book.save(tmp_path / "in.xlsx")
        return read_table(tmp_path / "in.xlsx", COLUMNS, matching)

    return read


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ('"E"0000', 12, "E0012"),
        (r"\E\-000", 12, "E-012"),
        ("00-000", 1234, "01-234"),
        ('0000"/A"', 12, "0012/A"),
        ("[Blue]000;-0", 123456, "123456"),
        ("#,##0", 12345, "12345"),
        ("0.00", 101, "101"),
        ("0", 12.5, "12.5"),
    ],
)
def test_a_number_is_read_as_its_format_shows_it(read_sheets, code, value, shown):
    def dress(sheet):
        sheet["A2"].number_format, sheet["B2"].number_format = code, '0" points"'

    table = read_sheets({"A": [["worker", "score"], [value, 4]]}, dress)
    assert (table.values["worker"], table.values["score"]) == ([shown], [4])


@pytest.mark.parametrize(
    ("typed", "minutes"),
    [
        (["14.30 hrs", "at 4 PM", "9", "night"], [870, 960, 540, None]),
        (["14.3", "10.45", "22"], [870, 645, 1320]),
        (["14.5", "10.75"], [None, None]),
        (["1430", "15", "45", "14 Hrs", "2 बजे"], [870, None, 45, 840, 120]),
        (
            ["5.30 eve", "12 noon", "12.15 night", "शाम 5:30", "2-30 PM", "5.30 abc"],
            [1050, 720, 15, 1050, 870, None],
        ),
    ],
)
def test_times_are_read_by_their_column_and_never_cost_the_row(read, typed, minutes):
    table = read("worker,time\n" + "".join(f"a,{each}\n" for each in typed))
    assert table.values["time"] == minutes and not table.rejected
    assert sum(map(len, table.account.cells.values())) == minutes.count(None)


def test_hidden_things_and_uncalculated_formulas_are_named(read_sheets):
    def dress(sheet):
        sheet.row_dimensions[2].hidden = sheet.column_dimensions["B"].hidden = True
        sheet.sheet_state = "hidden" if sheet.title == "Old" else "visible"

    rows = [["worker", "score"], ["a", 1], ["b", "=1+1"]]
    table = read_sheets({"Now": rows, "Old": rows}, dress)
    assert "no saved value" in str(*table.rejected)
    assert table.notes == [
        "Sheet “Old” was not read: it is hidden.",
        "Read, though hidden in the file: row 2.",
        "Read, though hidden: column “score”.",
    ]


def test_one_hidden_row_or_formula_is_found_in_an_otherwise_plain_sheet(read_sheets):
    def hide(sheet):
        sheet.row_dimensions[2].hidden = True

    rows = [["worker", "score"], ["a", 1]]
    assert read_sheets({"A": rows}, hide).notes == ["Read, though hidden in the file: row 2."]
    assert "no saved value" in str(*read_sheets({"A": [*rows, ["b", "=1+1"]]}).rejected)


def test_merged_cells_in_xls_and_ods(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("A")
    for row, text in enumerate(["worker", "a", "b"]):
        sheet.write(row, 0, text)
    sheet.write(0, 1, "site")
    sheet.write_merge(1, 2, 1, 1, "North")
    book.save(tmp_path / "a.xls")

    document, table = OpenDocumentSpreadsheet(), Table(name="A")
    for texts in (["worker", "site"], ["a", "North"], ["b", ""]):
        table.addElement(row := TableRow())
        for text in texts:
            spans = {"numberrowsspanned": 2} if text == "North" else {}
            row.addElement(
                cell := TableCell(valuetype="string", **spans) if text else CoveredTableCell()
            )
            cell.addElement(P(text=text))
    document.spreadsheet.addElement(table)
    document.save(tmp_path / "a.ods")
    for name in ("a.xls", "a.ods"):
        assert read_table(tmp_path / name, COLUMNS).values["site"] == ["North", "North"]


def test_a_field_may_stand_in_a_title_or_in_the_name_of_the_sheet(read, read_sheets):
    assert read("Site: North\nworker,score\na,1\nSite,South\nb,2\n").values["site"] == [
        "North",
        "South",
    ]
    sheets = {name: [["worker", "score"], [name.lower(), 1]] for name in ("East", "West")}
    unasked = read_sheets(sheets)
    assert unasked.values["site"] == [None, None] and "(sheet name)" in unasked.notes[0]
    assert read_sheets(sheets, matching=Matching({"(sheet name)": "site"})).values["site"] == list(
        sheets
    )
    titled = read("East\nworker,score\na,1\nWest\nb,2\n", Matching({"(title above)": "site"}))
    assert titled.values["site"] == ["East", "West"]


def test_a_line_that_may_be_a_record_or_a_continuation_is_asked_about(read, tmp_path):
    table = read("worker,story\na,He fell.\n,He was taken up.\nb,Hit by\n,a tub.\n")
    assert [each.row for each in table.rejected if "may continue" in each.cause] == [3]
    assert table.values["story"][-1] == "Hit by a tub."
    table.rejected.save(tmp_path / "mend.csv")
    assert len(read((tmp_path / "mend.csv").read_text("utf-8-sig")).rejected) == 1


def test_a_ditto_mark_with_nothing_above_rejects_its_row(read):
    assert "repeats the cell above" in str(*read("worker,site\na,-do-\nb,North\n").rejected)


def test_a_table_of_another_kind_below_is_left_out_whole(read):
    table = read("worker,day,score\na,2026-01-31,1\n\nsite,score\nNorth,4\n")
    assert len(table) == 1 and table.notes == ["Left out, as another kind of table: row 4–5."]


def test_the_rejected_rows_carry_their_matching_dates_and_dittos(read, tmp_path):
    text = "Token,When,score,time,site\na,13/02/2026,1,x,North\nb,01/02/2026,9,x,-do-\n"
    matching = Matching({"Token": "worker", "When": "day", "time": None})
    read(text, matching).rejected.save(tmp_path / "mend.csv")
    table = read((tmp_path / "mend.csv").read_text("utf-8-sig").replace(",9,", ",2,"))
    [row] = table.rows()
    assert (row.values["worker"], str(row.values["day"]), row.values["site"]) == (
        "b",
        "2026-02-01",
        "North",
    )
    assert not table.account.cells


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<html><table><tr><td>worker</td></tr></table></html>", "save it as xlsx"),
        (b'<?xml version="1.0"?><Workbook/>', "save it as xlsx"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "protected by a password"),
        (b"$FL2 cut short", "damaged"),
    ],
)
def test_a_file_that_is_not_what_it_seems_gets_the_remedy(tmp_path, content, cause):
    (tmp_path / "in.xls").write_bytes(content)
    with pytest.raises(TableError, match=cause):
        read_table(tmp_path / "in.xls", COLUMNS)


def test_a_summary_is_left_out_by_its_word_or_else_rejected_by_its_shape(read):
    table = read("worker,score\nE1,1\nE2,3\nBest,3\nMean (n=2),2\nCarried forward,4\nTop,3\n")
    assert table.notes == ["Left out as totals: row 5–7."]
    assert [each.row for each in table.rejected if "may be a summary" in each.cause] == [4]


def test_several_cells_may_wrap_into_the_next_row(read):
    table = read(
        "day,site,story,worker\n2026-01-31,No 5 level,He was hit by a,a\n,east side,tub.,\n"
    )
    assert (table.values["site"], table.values["story"]) == (
        ["No 5 level east side"],
        ["He was hit by a tub."],
    )


def test_a_formula_that_sums_up_its_column_marks_a_total_without_a_label(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        for row, texts in enumerate([["worker", "score"], [1, 2], [2, 4], [3]]):
            sheet.write_row(row, 0, texts)
        sheet.write_formula("A3", "=MAX(A2:A2)+1", value=2)
        sheet.write_formula("B4", "=ROUND(AVERAGE(B2:B3),0)", value=3)
    table = read_table(tmp_path / "in.xlsx", COLUMNS)
    assert (table.values["score"], table.notes) == ([2, 4], ["Left out as totals: row 4."])


def test_rows_that_do_not_begin_as_records_do_are_totals_notes_or_empty(read):
    table = read(
        "no,worker,score\n1.,E1,2\n2.,,\nProgressive,,2\n,,2\nSigned by,Clerk,\nSingh,,Head\n"
    )
    assert (table.values["worker"], list(table.rejected)) == (["E1"], [])
    assert list(table.account.rows.values()) == [[3], [4, 5], [6, 7]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("day,2026-01-31\nworker,E1\nscore,3\n", "down the first column"),
        ("site,worker,score,worker,score\nNorth,E1,1,E2,2\n", "side by side"),
    ],
)
def test_a_table_that_lies_otherwise_is_refused_with_the_cause(read, text, cause):
    with pytest.raises(TableError, match=cause):
        read(text)
