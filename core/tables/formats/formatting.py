"""What calamine does not report of a sheet: its size before loading, and how it looks.

xlsx and ods are streamed through ElementTree, at a fraction of openpyxl's cost. xls goes to xlrd.
"""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from string import ascii_uppercase, digits
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser, iterparse, parse

from core.progress import Progress
from core.tables.formats import limits

ODS_CONTENT = "content.xml"

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_XML_CHUNK = 16_000
_TRUE = ("1", "true")
_BUILT_IN = {"2": "0.00", "4": "#,##0.00", "9": "0%", "10": "0.00%"}
# A formula's tag, and an address past BZ99999, up to which no sheet can break a limit of size.
_FORMULA = re.compile(rb"f(?<=[<:]f)[\s/>]")
_FAR_CELL = re.compile(rb"""r(?<=\sr)\s*=(?!"[AB]?[A-Z]?\d{1,5}")""")
_SUMMARY = re.compile(
    r"(ROUND\()?(SUM|SUBTOTAL|AVERAGE|MEDIAN|COUNTA?|COUNTIF|MIN|MAX|(_xlfn\.)?(STDEV|MODE)[.\w]*)"
    r"\((\d+,)?\$?(?P<column>[A-Z]+)\$?\d+:\$?(?P=column)\$?\d+(,[^()]*)?\)(,\d\))?"
)
_SHOWN_NUMBER = re.compile(r'([^\d"]*)(\d+)(?:[.,](\d+))?([^\d"]*)')


Cell = tuple[int, int]


@dataclass
class Formatting:
    """One sheet's. Rows and columns count from 0."""

    number_formats: defaultdict[int, dict[int, str]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    """Excel's format code, by row and column."""
    merges: list[tuple[Cell, Cell]] = field(default_factory=list)
    """The first and the last cell of each merged range."""
    struck_rows: set[int] = field(default_factory=set)
    """Rows in which most cells are struck through."""
    total_rows: set[int] = field(default_factory=set)
    """Rows with a formula that sums up its own column."""
    comments: dict[Cell, str] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    uncalculated: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """By row, the columns whose formula has no saved value."""


def xlsx_formatting(
    name: str, archive: zipfile.ZipFile, sheet: str, progress: Progress
) -> Formatting:
    """Also refuses a sheet that is too large: calamine would reserve its whole rectangle."""
    member, (styles, struck) = _xlsx_member(archive, sheet), _xlsx_styles(archive)
    found = Formatting(comments=_xlsx_comments(archive, member))
    if not (styles or struck) and _is_plain(archive, member):
        return found
    letters: set[str] = set()
    height = filled = 0
    with archive.open(member) as xml:
        for columns, rows in _xlsx_batches(xml):
            progress.check()
            cells = [cell for row in rows for cell in row if len(cell)]
            addresses = [cell.get("r", "A1") for cell in cells]
            letters.update([address.rstrip(digits) for address in addresses])
            numbers = {address.lstrip(ascii_uppercase) for address in addresses}
            height, filled = max([height, *map(int, numbers)]), filled + len(cells)
            for column in (each for each in columns if each.get("hidden") in _TRUE):
                last = min(int(column.get("max", 0)), limits.MAX_COLUMNS)
                found.hidden_columns.update(range(int(column.get("min", 1)) - 1, last))
            found.hidden_rows.update(
                int(r.get("r", 0)) - 1 for r in rows if r.get("hidden") in _TRUE
            )
            for cell, address in zip(cells, addresses, strict=True) if styles else ():
                if code := styles.get(cell.get("s", "0")):
                    at_row, at_column = _position(address)
                    found.number_formats[at_row][at_column] = code
            for row in rows if struck else ():
                marks = [cell.get("s") in struck for cell in row if len(cell)]
                if 2 * sum(marks) > len(marks):
                    found.struck_rows.add(int(row.get("r", 0)) - 1)
            for cell in [cell for cell in cells if cell[0].tag[-2:] == "}f"]:
                address, summary = cell.get("r", "A1"), _SUMMARY.fullmatch(cell[0].text or "")
                if summary and summary["column"] == address.rstrip(digits):
                    found.total_rows.add(_position(address)[0])
                # A formula whose value is the empty text says that its type is text.
                if not (cell.findtext("{*}v") or cell.get("t") == "str"):
                    at_row, at_column = _position(cell.get("r", "A1"))
                    found.uncalculated[at_row].append(at_column)
    limits.check_sheet(name, height, max(map(_column_number, letters), default=0), filled)
    return found


def ods_formatting(
    name: str, archive: zipfile.ZipFile, progress: Progress
) -> dict[str, Formatting]:
    """Every sheet's, by its name. ods has no addresses: a row or cell says how often it repeats."""
    sheets: dict[str, Formatting] = {}
    found, top, width, filled = Formatting(), 0, 0, 0
    struck: set[str | None] = set()
    with archive.open(ODS_CONTENT) as xml:
        for _, element in iterparse(xml):
            if element.tag == f"{_STYLE}style":
                lines = {part.get(f"{_STYLE}text-line-through-style", "none") for part in element}
                struck.update([element.get(f"{_STYLE}name")] if lines - {"none"} else [])
            elif element.tag == f"{_TABLE}table":
                sheets[element.get(f"{_TABLE}name", "")] = found
                found, top, width, filled = Formatting(), 0, 0, 0
            elif element.tag == f"{_TABLE}table-row":
                progress.check()
                rows, columns = _ods_span(element, top, "rows"), range(0)
                hidden = element.get(f"{_TABLE}visibility", "visible") != "visible"
                for cell in element:
                    columns = _ods_span(cell, columns.stop, "columns")
                    for note in cell.findall(f"{_OFFICE}annotation"):
                        said = ("".join(line.itertext()) for line in note.iterfind("{*}p"))
                        found.comments[rows.start, columns.start] = " ".join(said)
                        cell.remove(note)
                    if cell.get(f"{_OFFICE}value-type") is None:
                        continue
                    width, filled = max(width, columns.stop), filled + 1
                    limits.check_sheet(name, rows.stop, width, filled)
                    found.hidden_rows.update(rows if hidden else ())
                    down, across = (
                        int(cell.get(f"{_TABLE}number-{n}-spanned", 1)) for n in ("rows", "columns")
                    )
                    if down > 1 or across > 1:
                        first = rows.start, columns.start
                        found.merges.append((first, (first[0] + down - 1, first[1] + across - 1)))
                    for row in rows if (code := _ods_format(cell)) else ():
                        found.number_formats[row].update(dict.fromkeys(columns, code))
                valued = [c for c in element if c.get(f"{_OFFICE}value-type")] if struck else []
                if 2 * sum(c.get(f"{_TABLE}style-name") in struck for c in valued) > len(valued):
                    found.struck_rows.update(rows)
                top = rows.stop
                element.clear()
    return sheets


def xls_formatting(data: bytes) -> dict[str, Formatting]:
    """Every sheet's, by its name. An xls grid is small by design, so it needs no measuring."""
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except Exception as error:  # xlrd raises whatever its parsing of a damaged file runs into.
        raise ValueError(error) from error
    sheets = {}
    for sheet in book.sheets():
        found = sheets[sheet.name] = Formatting()
        found.hidden_rows = {row for row, info in sheet.rowinfo_map.items() if info.hidden}
        found.comments = {
            at: " ".join(note.text.split()) for at, note in sheet.cell_note_map.items()
        }
        found.hidden_columns = {at for at, info in sheet.colinfo_map.items() if info.hidden}
        for row in range(sheet.nrows):
            fonts = [book.xf_list[c.xf_index].font_index for c in sheet.row(row) if c.value != ""]
            if 2 * sum(book.font_list[font].struck_out for font in fonts) > len(fonts):
                found.struck_rows.add(row)
            for column, cell in enumerate(sheet.row(row)):
                if cell.ctype == xlrd.XL_CELL_NUMBER:
                    style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
                    if style and "0" in (style.format_str or ""):
                        found.number_formats[row][column] = style.format_str
    return sheets


def _is_plain(archive: zipfile.ZipFile, member: str) -> bool:
    """Whether a search, at a tenth of the cost of parsing, shows that there is nothing to find."""
    if archive.getinfo(member).file_size > limits.ALWAYS_UNPACKED:
        return False
    xml = archive.read(member)
    return not (b"hidden" in xml or _FORMULA.search(xml) or _FAR_CELL.search(xml))


def _xlsx_batches(xml: IO[bytes]) -> Iterator[tuple[list[Element], list[Element]]]:
    """A sheet's column settings, and its rows a batch at a time.

    The tree is built in C and pruned between batches, which takes half the time of `iterparse`.
    """
    builder = TreeBuilder()
    file, parser = builder.start("file", {}), XMLParser(target=builder)
    while True:
        parser.feed(chunk := xml.read(_XML_CHUNK))
        for data in file.findall("*/{*}sheetData"):
            whole = slice(-1 if chunk else None)  # The last row may be unfinished.
            yield file.findall("*/{*}cols/*"), data[whole]
            del data[whole]
        if not chunk:
            return


def _part(archive: zipfile.ZipFile, member: str) -> Element:
    if member not in archive.namelist():
        return Element("missing")
    with archive.open(member) as xml:
        return parse(xml).getroot()


def _xlsx_styles(archive: zipfile.ZipFile) -> tuple[dict[str, str], set[str]]:
    """By their numbers: the cell styles that have a number format, and those that strike out."""
    styles = _part(archive, "xl/styles.xml")
    codes = _BUILT_IN | {
        each.get("numFmtId", ""): each.get("formatCode", "")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    strikes = (font.find("{*}strike") for font in styles.iterfind("{*}fonts/{*}font"))
    fonts = {
        str(n)
        for n, mark in enumerate(strikes)
        if mark is not None and mark.get("val", "1") in _TRUE
    }
    cells = {str(n): style for n, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))}
    used = {number: codes.get(style.get("numFmtId", ""), "") for number, style in cells.items()}
    struck = {number for number, style in cells.items() if style.get("fontId") in fonts}
    return {number: code for number, code in used.items() if "0" in code}, struck


def _xlsx_comments(archive: zipfile.ZipFile, member: str) -> dict[Cell, str]:
    folder, name = posixpath.split(member)
    return {
        _position(comment.get("ref", "A1")): " ".join("".join(comment.itertext()).split())
        for link in _part(archive, f"{folder}/_rels/{name}.rels")
        if link.get("Type", "").endswith("/comments")
        for path in [posixpath.normpath(posixpath.join(folder, link.get("Target", "")))]
        for comment in _part(archive, path.lstrip("/")).iterfind("*/{*}comment")
    }


def _xlsx_member(archive: zipfile.ZipFile, sheet: str) -> str:
    links = _part(archive, "xl/_rels/workbook.xml.rels")
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for entry in _part(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        for key, link in entry.items():
            if key.endswith("}id") and entry.get("name") == sheet:
                return str(PurePosixPath("xl", targets[link])).lstrip("/")
    raise ValueError(f"sheet {sheet} is missing")


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[:6][::-1]))


def _position(address: str) -> tuple[int, int]:
    """The row and column of an address such as B7."""
    return int(address.lstrip(ascii_uppercase)) - 1, _column_number(address.rstrip(digits)) - 1


def _ods_span(element: Element, start: int, unit: str) -> range:
    return range(start, start + int(element.get(f"{_TABLE}number-{unit}-repeated", 1)))


def _ods_format(cell: Element) -> str:
    """A format code that gives the text which ods stores beside a number."""
    text = "".join(cell.itertext()).strip()
    if cell.get(f"{_OFFICE}value") in (None, text) or not (shown := _SHOWN_NUMBER.fullmatch(text)):
        return ""
    before, whole, decimals, after = shown.groups("")
    return (
        f'"{before}"' * bool(before)
        + "0" * len(whole)
        + f".{'0' * len(decimals)}" * bool(decimals)
        + f'"{after}"' * bool(after)
    )
