"""The leading zeros that a workbook shows but does not store.

Offices keep employee number 00123 as 123 with the format 00000, and calamine reads no formats.
"""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from html import unescape
from pathlib import PurePosixPath

from core.progress import SILENT
from core.tables.read.extents import ODS_CONTENT, column_number, ods_repeats, whole_tags

_ATTRIBUTE = re.compile(rb"""([\w:]+)=(["'])(.*?)\2""")
_ZEROS = re.compile(rb"(0{2,20})(_.)?(;.*)?")
# An empty cell closes its own tag, and a sheet may hold any number of them.
_FILLED_CELL = rb"c(?=\s[^<>/]{0,1000}>)"
_STYLES = "xl/styles.xml"
_ODS_PADDED = rb"<text:p>(0\d{1,19})(?=<|\Z)"
_ODS_STEP = re.compile(
    rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^<>]*)?>|" + _ODS_PADDED
)
# A FORMAT record: its type, length and number, then a counted text in 8 or 16 bits.
_XLS_ZEROS = re.compile(rb"\x1e\x04.\0..(.)\0[\0\1]((?:0\0?){2,20})", re.DOTALL)

Padded = dict[int, dict[int, int]]
"""By row and column, both from 0: how many digits a cell shows."""


def padded_cells(archive: zipfile.ZipFile, sheet: str, end: tuple[int, int]) -> Padded:
    """Those of an xlsx or ods sheet, whose last filled row and column are `end`."""
    if ODS_CONTENT in archive.namelist():
        return _ods_cells(archive, sheet, end)
    return _xlsx_cells(archive, sheet)


def widest_padding(xls: bytes) -> int:
    """The most digits that a format of an xls file pads to. Which cells have it is out of reach."""
    counts = (count[0] for count, zeros in _XLS_ZEROS.findall(xls) if zeros.count(b"0") >= count[0])
    return max(counts, default=0)


def _ods_cells(archive: zipfile.ZipFile, sheet: str, end: tuple[int, int]) -> Padded:
    """ods stores the text that a cell shows beside its value."""
    content = archive.getinfo(ODS_CONTENT)
    cells: Padded = {}
    if not any(re.search(_ODS_PADDED, piece) for piece in whole_tags(archive, content, SILENT)):
        return cells
    wanted, rows, columns = False, range(0), range(0)
    for piece in whole_tags(archive, content, SILENT):
        for tag, attributes, shown in _ODS_STEP.findall(piece):
            if tag == b"table":
                name = _attributes(attributes).get(b"table:name", b"")
                wanted, rows = unescape(name.decode(errors="replace")) == sheet, range(0)
            elif tag == b"table-row":
                rows, columns = range(rows.stop, rows.stop + ods_repeats(attributes)), range(0)
            elif tag:
                columns = range(columns.stop, columns.stop + ods_repeats(attributes))
            elif wanted and rows.stop <= end[0] + 1 and columns.stop <= end[1] + 1:
                for row in rows:
                    cells.setdefault(row, {}).update(dict.fromkeys(columns, len(shown)))
    return cells


def _xlsx_cells(archive: zipfile.ZipFile, sheet: str) -> Padded:
    widths = _style_widths(archive)
    cells: Padded = {}
    for _, cell in _tags(archive, _sheet_member(archive, sheet), _FILLED_CELL) if widths else ():
        width = widths.get(cell.get(b"s", b"0"))
        if width and (at := re.fullmatch(rb"([A-Z]{1,3})(\d{1,7})", cell.get(b"r", b""))):
            cells.setdefault(int(at[2]) - 1, {})[column_number(at[1]) - 1] = width
    return cells


def _style_widths(archive: zipfile.ZipFile) -> dict[bytes, int]:
    formats: dict[bytes | None, int] = {}
    widths = {}
    style = None
    for name, tag in _tags(archive, _STYLES, b"numFmt|cellXfs|xf"):
        if name == b"cellXfs":
            style = 0
        elif name == b"xf" and style is not None:
            if width := formats.get(tag.get(b"numFmtId")):
                widths[b"%d" % style] = width
            style += 1
        elif style is None and (code := _ZEROS.fullmatch(tag.get(b"formatCode", b""))):
            formats[tag.get(b"numFmtId")] = len(code[1])
    return widths


def _sheet_member(archive: zipfile.ZipFile, sheet: str) -> str:
    sheets = (tag for _, tag in _tags(archive, "xl/workbook.xml", b"sheet"))
    ids = {
        unescape(tag.get(b"name", b"").decode(errors="replace")): tag.get(b"r:id") for tag in sheets
    }
    for _, link in _tags(archive, "xl/_rels/workbook.xml.rels", b"Relationship"):
        if link.get(b"Id") == ids.get(sheet):
            target = link.get(b"Target", b"").decode(errors="replace")
            return str(PurePosixPath("xl", target)).lstrip("/")
    return ""


def _tags(
    archive: zipfile.ZipFile, member: str, names: bytes
) -> Iterator[tuple[bytes, dict[bytes, bytes]]]:
    """The name and attributes of each such tag, if the archive has that member."""
    if member in archive.namelist():
        for piece in whole_tags(archive, archive.getinfo(member), SILENT):
            for name, text in re.findall(rb"<(%s)\b([^<]{0,1000})" % names, piece):
                yield name, _attributes(text)


def _attributes(text: bytes) -> dict[bytes, bytes]:
    return {key: value for key, _, value in _ATTRIBUTE.findall(text)}
