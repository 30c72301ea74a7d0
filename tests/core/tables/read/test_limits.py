import gzip
import zipfile

import openpyxl
import pytest

from core.tables.errors import TooLarge
from core.tables.formats import limits
from core.tables.parse.columns import Column
from core.tables.read.reader import read_table

COLUMNS = [Column("score")]
FILLER = b"score\n" + b"1" * (limits.ALWAYS_UNPACKED + 1)


@pytest.mark.parametrize("members", [["big.csv"], ["xl/sheet1.xml", "[Content_Types].xml"]])
def test_a_small_archive_that_unpacks_to_a_great_deal(tmp_path, members):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in zip(members, [FILLER, b""], strict=False):
            archive.writestr(member, content)
    with pytest.raises(TooLarge, match="MB"):
        read_table(tmp_path / "a.zip", COLUMNS)


def test_a_gzip_that_does(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(FILLER))
    with pytest.raises(TooLarge, match="MB"):
        read_table(tmp_path / "a.gz", COLUMNS)


def test_a_stray_cell_in_the_far_corner_of_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "score", 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(TooLarge, match="cells"):
        read_table(tmp_path / "a.xlsx", COLUMNS)


def test_the_same_in_ods_where_blank_rows_are_only_counted(tmp_path):
    far = (
        '<table:table xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0" '
        'xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" table:name="A">'
        '<table:table-row table:number-rows-repeated="1000000"/>'
        '<table:table-row><table:table-cell table:number-columns-repeated="90"/>'
        '<table:table-cell office:value-type="float" office:value="1"/></table:table-row>'
        "</table:table>"
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("content.xml", far)
    with pytest.raises(TooLarge, match="row 1,000,001 and column 91"):
        read_table(tmp_path / "a.ods", COLUMNS)


@pytest.mark.parametrize(
    ("filler", "count", "unit"),
    [
        ("\n", limits.MAX_ROWS, "rows"),
        (",", limits.MAX_COLUMNS, "columns"),
        ("x", limits.MAX_LINE_CHARACTERS, "characters"),
    ],
)
def test_text_past_a_limit(tmp_path, filler, count, unit):
    (tmp_path / "a.csv").write_text("score" + filler * (count + 1))
    with pytest.raises(TooLarge, match=unit):
        read_table(tmp_path / "a.csv", COLUMNS)
