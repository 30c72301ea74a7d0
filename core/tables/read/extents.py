"""Measuring a workbook's sheets before they are loaded.

calamine reserves memory for the whole rectangle that a sheet spans, and running out of it ends the
process. An xls file needs no measuring: its grid is small by design.
"""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator

from core.progress import Progress
from core.tables.read import limits

ODS_CONTENT = "content.xml"

_XLSX_FILLED_CELL = re.compile(rb""" r=["']([A-Z]{1,5})(\d{1,12})["'][^<>/]*>""")
_ODS_ROW_OR_CELL = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^<>]*)?>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d{1,12})""")
_LONGEST_TAG = 1_000

Extent = tuple[int, int, int]
"""Rows, columns, and how many filled cells the file spells out."""


def check_extents(name: str, archive: zipfile.ZipFile, progress: Progress) -> None:
    for member in archive.infolist():
        measure = _ods_extents if member.filename == ODS_CONTENT else _xlsx_extents
        for extent in measure(whole_tags(archive, member, progress)):
            limits.check_sheet(name, *extent)


def whole_tags(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, progress: Progress
) -> Iterator[bytes]:
    """The member in pieces that never end inside a tag."""
    unfinished = b""
    with archive.open(member) as xml:
        while chunk := xml.read(limits.CHUNK):
            progress.check()
            tags, _, rest = (unfinished + chunk).rpartition(b"<")
            unfinished = b"<" + rest[:_LONGEST_TAG]
            yield tags


def _xlsx_extents(pieces: Iterator[bytes]) -> Iterator[Extent]:
    rows = columns = filled = 0
    for piece in pieces:
        if cells := _XLSX_FILLED_CELL.findall(piece):
            rows = max(rows, *map(int, {number for _, number in cells}))
            columns = max(columns, *map(column_number, {letters for letters, _ in cells}))
            filled += len(cells)
    yield rows, columns, filled


def column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number


def ods_repeats(attributes: bytes) -> int:
    return int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1


def _ods_extents(pieces: Iterator[bytes]) -> Iterator[Extent]:
    """ods gives no addresses: a row or cell says how many times it is repeated."""
    rows = columns = filled = row = column = 0
    for piece in pieces:
        for tag, attributes in _ODS_ROW_OR_CELL.findall(piece):
            repeats = ods_repeats(attributes)
            if tag == b"table":
                yield rows, columns, filled
                rows = columns = filled = row = 0
            elif tag == b"table-row":
                row, column = row + repeats, 0
            else:
                column += repeats
                if b"value" in attributes:
                    rows, columns, filled = row, max(columns, column), filled + 1
    yield rows, columns, filled
