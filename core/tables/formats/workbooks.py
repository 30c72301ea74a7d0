"""Rows from xlsx, xls and ods files, as the text that a person sees in each cell."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from core.progress import Progress
from core.tables.errors import TableError
from core.tables.formats import limits
from core.tables.formats.formatting import (
    ODS_CONTENT,
    Formatting,
    ods_formatting,
    xls_formatting,
    xlsx_formatting,
)
from core.tables.parse.cells import Shown, Uncalculated, as_text

_DAMAGE = (CalamineError, OSError, ParseError, ValueError, KeyError, zipfile.BadZipFile, zlib.error)
_as_text = lru_cache(4096, typed=True)(as_text)
_FORMAT_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|E[+-]|.')


class Workbook:
    """A spreadsheet file. Only the sheet that was read last is held in memory."""

    def __init__(
        self, name: str, data: bytes, archive: zipfile.ZipFile | None, progress: Progress
    ) -> None:
        self._name, self._archive, self._progress = name, archive, progress
        self._formatting: dict[str, Formatting] = {}
        self._is_ods = bool(archive and ODS_CONTENT in archive.namelist())
        self._merged: set[str] = set()
        with self._reading():
            if archive and self._is_ods:
                self._formatting = ods_formatting(name, archive, progress)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            if archive is None:
                self._formatting = xls_formatting(data)
        self._loaded: CalamineSheet | None = None
        self._rows_read = 0
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        self.parts = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        """The sheets that are not hidden."""

    def fraction_read(self) -> float:
        return self._rows_read / (self._loaded.total_height + 1) if self._loaded else 0.0

    def rows(self, sheet_name: str) -> Iterator[list[str]]:
        """Every row from the first, blank ones included."""
        sheet = self._load(sheet_name)
        looks = self._formatting[sheet_name]
        (_, left), (bottom, right) = sheet.start or (0, 0), sheet.end or (-1, -1)
        width = max([right, *map(max, looks.uncalculated.values())]) + 1
        height = max([bottom, *looks.uncalculated]) + 1
        limits.check_shape(self._name, height, width - left)
        values: Iterator[Sequence[object]] = iter(())
        if sheet.end:
            values = sheet.iter_rows(preserve_errors=True)
        for number in range(height):
            self._rows_read, row = number, next(values, ())
            cells = [""] * left  # calamine leaves out the empty columns on the left.
            cells += [
                cell
                if type(cell) is str
                else cell.value
                if type(cell) is CellError
                else _as_text(cell)
                for cell in row
            ]
            cells += [""] * (width - len(cells))
            for at, code in looks.number_formats.get(number, {}).items():
                if 0 <= at - left < len(row) and type(row[at - left]) in (int, float):
                    cells[at] = _shown(cells[at], code)
            for at in looks.uncalculated.get(number, ()):
                cells[at] = cells[at] or Uncalculated("=…")
            yield cells

    def formatting(self, sheet_name: str) -> Formatting:
        if sheet_name not in self._merged:
            self._load(sheet_name)
        return self._formatting[sheet_name]

    def _load(self, name: str) -> CalamineSheet:
        if self._loaded is None or self._loaded.name != name:
            self._loaded = None
            with self._reading():
                if self._archive and name not in self._formatting:
                    self._formatting[name] = xlsx_formatting(
                        self._name, self._archive, name, self._progress
                    )
                merged = not self._is_ods
                self._loaded = self._book.get_sheet_by_name(name, load_merged_cells=merged)
            self._merged.add(name)
            if merged:
                self._formatting[name].merges = self._loaded.merged_cell_ranges
        return self._loaded

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except PasswordError as error:
            raise TableError(
                f"{self._name} is protected by a password. Save a copy without one."
            ) from error
        except _DAMAGE as error:
            raise TableError(
                f"{self._name} is damaged or is not a spreadsheet ({error}). Save it again."
            ) from error


def _shown(text: str, code: str) -> str:
    """A number with the zeros and words that its format adds. No digit is rounded away."""
    parts = _format_parts(code)
    if parts is None or not re.fullmatch(r"\d+(\.\d+)?", text):
        return text
    if "%" in parts:
        return Shown(f"{float(text) * 100:.12g}%", text)
    whole, _, fraction = text.partition(".")
    point = parts.index(".") if "." in parts else len(parts)
    digits, left = list(whole), []
    places = [at for at in range(point) if parts[at] in "0#?"]
    for at in reversed(range(point)):
        if parts[at] not in "0#?":
            left.append(parts[at].strip('"'))
        elif at == places[0]:
            left.append("".join(digits) or "0" * (parts[at] == "0"))
        else:
            left.append(digits.pop() if digits else "0" * (parts[at] == "0"))
    fraction = fraction.ljust(parts[point:].count("0"), "0")
    words = "".join(part.strip('"') for part in parts[point + 1 :] if part not in "0#?")
    if point == len(parts) and fraction:  # The fraction belongs before any closing words.
        return text
    shown = ("".join(reversed(left)) + f".{fraction}" * bool(fraction) + words).strip()
    return text if shown == text else Shown(shown, text)


@lru_cache(256)
def _format_parts(code: str) -> list[str] | None:
    """The placeholders and quoted literals of a format's first section, if it is a plain one."""
    parts = []
    for token in _FORMAT_TOKEN.findall(code):
        if token == ";":
            break
        if token in ("E+", "E-", "/"):
            return None
        if token in ("0", "#", "?", ".", "%"):
            parts.append(token)
        elif token[0] not in "[_*,":
            parts.append('"' + token.strip('"').removeprefix("\\") + '"')
    before_point = parts[: parts.index(".")] if "." in parts else parts
    return parts if {"0", "#"}.intersection(before_point) else None
