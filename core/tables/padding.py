"""The leading zeros that an xlsx file shows but does not store.

Offices keep employee number 00123 as 123 with the format 00000, and calamine reads no formats.
"""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from html import unescape
from pathlib import PurePosixPath

from core.progress import SILENT
from core.tables.extents import column_number, whole_tags

_ATTRIBUTE = re.compile(rb"""([\w:]+)=(["'])(.*?)\2""")
_ZEROS = re.compile(rb"0{2,20}")
# An empty cell closes its own tag, and a sheet may hold any number of them.
_FILLED_CELL = rb"c(?=\s[^<>/]{0,1000}>)"
_STYLES = "xl/styles.xml"


def padded_cells(archive: zipfile.ZipFile, sheet: str) -> dict[int, dict[int, int]]:
    """By row and column, both from 0: how many digits a cell shows."""
    widths = _style_widths(archive)
    cells: dict[int, dict[int, int]] = {}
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
        elif style is None and _ZEROS.fullmatch(code := tag.get(b"formatCode", b"")):
            formats[tag.get(b"numFmtId")] = len(code)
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
                yield name, {key: value for key, _, value in _ATTRIBUTE.findall(text)}
