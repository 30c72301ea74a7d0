"""Rows from xlsx, xls and ods files, as the text that a person sees in each cell."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time, timedelta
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
from core.tables.parse.cells import DateCell
from core.tables.read import formatting, limits

# Spreadsheets keep 15 digits, so a longer whole number has already lost its end.
_EXACT_BELOW = 1e15
_DAMAGE = (CalamineError, OSError, ParseError, ValueError, KeyError, zipfile.BadZipFile, zlib.error)
_ZEROS = re.compile(r"(0{2,20})(_.)?(;.*)?")


class Workbook:
    """A spreadsheet file. Only the sheet that was read last is held in memory."""

    def __init__(
        self, name: str, data: bytes, archive: zipfile.ZipFile | None, progress: Progress
    ) -> None:
        self._name, self._archive, self._progress = name, archive, progress
        self._formatting: dict[str, formatting.Formatting] = {}
        with self._reading():
            if archive and formatting.ODS_CONTENT in archive.namelist():
                self._formatting = formatting.ods_formatting(name, archive, progress)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            if archive is None:
                self._formatting = formatting.xls_formatting(data)
        self._loaded: CalamineSheet | None = None
        self._rows_read = 0
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        self.hidden = {s.name for s in sheets if s.visible != SheetVisibleEnum.Visible}

    def fraction_read(self) -> float:
        return self._rows_read / (self._loaded.total_height + 1) if self._loaded else 0.0

    def rows(self, sheet_name: str) -> Iterator[list[str]]:
        """Every row from the first, blank ones included."""
        sheet = self._load(sheet_name)
        if sheet.start is None or sheet.end is None:
            return
        limits.check_shape(self._name, sheet.end[0] + 1, sheet.width)
        formats = self._formatting[sheet_name].number_formats
        rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
        for number, row in enumerate(rows):
            self._rows_read = number
            cells = [cell if type(cell) is str else _as_text(cell) for cell in row]
            for column, code in formats.get(number, {}).items():
                at = column - sheet.start[1]  # calamine leaves out the empty columns on the left.
                if 0 <= at < len(row) and type(row[at]) is not str and cells[at].isdigit():
                    zeros = _ZEROS.fullmatch(code)
                    cells[at] = cells[at].zfill(len(zeros[1]) if zeros else 0)
            yield cells

    def _load(self, name: str) -> CalamineSheet:
        if self._loaded is None or self._loaded.name != name:
            self._loaded = None
            with self._reading():
                if self._archive and name not in self._formatting:
                    self._formatting[name] = formatting.xlsx_formatting(
                        self._name, self._archive, name, self._progress
                    )
                self._loaded = self._book.get_sheet_by_name(name, load_merged_cells=False)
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


def _as_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        return f"{cell:.15g}" if abs(cell) < _EXACT_BELOW else f"{cell:.14E}"
    if isinstance(cell, date):
        return DateCell(cell.isoformat())
    if isinstance(cell, time):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        return "{}:{:02}".format(*divmod(round(cell.total_seconds() / 60), 60))
    return cell.value if isinstance(cell, CellError) else str(cell)
