"""Rows from xlsx, xls and ods files, as the text that a CSV file would hold."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, time, timedelta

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
from core.tables import limits
from core.tables.cells import DateCell
from core.tables.errors import TableError

# Spreadsheets keep 15 digits, so a longer whole number has already lost its end.
_EXACT_BELOW = 1e15
_CHUNK = 4 * limits.MEGABYTE
_CELL_COLUMN = re.compile(rb""" r=["']([A-Z]+)\d""")
_CELL_ROW = re.compile(rb""" r=["'][A-Z]+(\d{1,12})""")


class Workbook:
    """A spreadsheet file. Only the sheet that was read last is held in memory."""

    def __init__(self, name: str, data: bytes) -> None:
        self._name = name
        with self._reading():
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        self._loaded: CalamineSheet | None = None
        self._rows_read = 0
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        self.hidden = {s.name for s in sheets if s.visible != SheetVisibleEnum.Visible}

    def fraction_read(self) -> float:
        return self._rows_read / (self._loaded.total_height + 1) if self._loaded else 0.0

    def rows(self, sheet_name: str) -> Iterator[list[str]]:
        """Every row from the first, blank ones included."""
        if self._loaded is None or self._loaded.name != sheet_name:
            self._loaded = None
            with self._reading():
                self._loaded = self._book.get_sheet_by_name(sheet_name, load_merged_cells=False)
        sheet = self._loaded
        if sheet.end is None:
            return
        limits.check_shape(self._name, sheet.end[0] + 1, sheet.width)
        rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
        for number, row in enumerate(rows):
            self._rows_read = number
            yield [cell if type(cell) is str else _as_text(cell) for cell in row]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except PasswordError as error:
            raise TableError(
                f"{self._name} is protected by a password. Save a copy without one."
            ) from error
        except (CalamineError, OSError) as error:
            raise TableError(
                f"{self._name} is damaged or is not a spreadsheet ({error}). Save it again."
            ) from error


def check_extent(name: str, archive: zipfile.ZipFile, progress: Progress) -> None:
    """Refuse an xlsx with a stray far-off cell: calamine would reserve memory for all between."""
    for member in archive.infolist():
        rows = columns = 0
        with archive.open(member) as xml:
            while chunk := xml.read(_CHUNK):
                progress.check()
                chunk += xml.readline(200)
                rows = max([rows, *map(int, set(_CELL_ROW.findall(chunk)))])
                columns = max([columns, *map(_column_number, set(_CELL_COLUMN.findall(chunk)))])
                # Formatting alone can run along a whole row, so the width is checked on loading.
                limits.check_shape(name, rows, 1)
                limits.check_cells(name, rows * columns)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:5]:
        number = number * 26 + letter - ord("A") + 1
    return number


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
