"""Rows from xlsx, xls and ods files, as the text that a CSV file would hold."""

from __future__ import annotations

import io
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

from core.tables.errors import TableError
from core.tables.parse.cells import DateCell, ShortNumber
from core.tables.read import limits
from core.tables.read.padding import Padded, padded_cells, widest_padding

# Spreadsheets keep 15 digits, so a longer whole number has already lost its end.
_EXACT_BELOW = 1e15


class Workbook:
    """A spreadsheet file. Only the sheet that was read last is held in memory."""

    def __init__(self, name: str, data: bytes, archive: zipfile.ZipFile | None = None) -> None:
        self._name, self._archive = name, archive
        self._padded: Padded = {}
        self._xls_padding = 0 if archive else widest_padding(data)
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
            if self._archive and (end := self._loaded.end):
                self._padded = padded_cells(self._archive, sheet_name, end)
        sheet = self._loaded
        if sheet.start is None or sheet.end is None:
            return
        limits.check_shape(self._name, sheet.end[0] + 1, sheet.width)
        rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
        for number, row in enumerate(rows):
            self._rows_read = number
            cells = [cell if type(cell) is str else _as_text(cell) for cell in row]
            for column, width in self._padded.get(number, {}).items():
                # calamine leaves out the empty columns on the left.
                at = column - sheet.start[1]
                if 0 <= at < len(row) and type(row[at]) is not str and cells[at].isdigit():
                    cells[at] = cells[at].zfill(width)
            for at, cell in enumerate(cells if self._xls_padding else ()):
                if type(row[at]) is not str and cell.isdigit() and len(cell) < self._xls_padding:
                    cells[at] = ShortNumber(cell)
            yield cells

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
