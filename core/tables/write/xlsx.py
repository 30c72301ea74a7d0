"""Writing workbooks."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any

import xlsxwriter

from core.tables.errors import TableError
from core.tables.write.writer import Sheet

_MAX_ROWS = 1_048_576
_MAX_CELL_CHARACTERS = 32_767
_MAX_SHEET_NAME = 31
_NARROWEST, _WIDEST = 6, 60
_ROWS_MEASURED = 200


def write_xlsx(path: Path, sheets: Sequence[Sheet]) -> None:
    packed = io.BytesIO()
    # XlsxWriter would otherwise leave the answers in temporary files.
    book = xlsxwriter.Workbook(packed, {"in_memory": True, "remove_timezone": True})
    formats = {
        "header": book.add_format({"bold": True, "bottom": 1}),
        # As text, 00123 keeps its zeros even when the user edits the cell.
        str: book.add_format({"num_format": "@"}),
        date: book.add_format({"num_format": "yyyy-mm-dd"}),
        datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
    }
    try:
        for sheet in sheets:
            name = re.sub(r"[\[\]:*?/\\']", " ", sheet.name)[:_MAX_SHEET_NAME]
            _fill(book.add_worksheet(name), sheet, formats)
        book.close()
    finally:
        # A workbook refers to itself, so its cells would wait for the collector, and stall it.
        for page in book.worksheets():
            while page.table:
                page.table.popitem()
    path.write_bytes(packed.getbuffer())


def _fill(page: Any, sheet: Sheet, formats: dict[Any, Any]) -> None:
    widths = {}
    for column, variable in enumerate(sheet.variables):
        page.write_string(0, column, variable.name, formats["header"])
        widths[column] = len(variable.name)
    for row, values in enumerate(sheet.rows, start=1):
        if row >= _MAX_ROWS:
            raise TableError(f"A workbook holds at most {_MAX_ROWS:,} rows. Save as CSV instead.")
        for column, value in enumerate(values):
            if value is None or value == "":
                continue
            if isinstance(value, bool):
                page.write_boolean(row, column, value)
            elif isinstance(value, int | float):
                page.write_number(row, column, value)
            elif isinstance(value, date):
                kind = datetime if isinstance(value, datetime) else date
                page.write_datetime(row, column, value, formats[kind])
            else:
                _write_text(page, row, column, str(value), formats[str])
            if row <= _ROWS_MEASURED:
                widths[column] = max(widths.get(column, 0), len(str(value)))
    for column, width in widths.items():
        page.set_column(column, column, min(max(width, _NARROWEST), _WIDEST) + 2)
    page.freeze_panes(1, 0)


def _write_text(page: Any, row: int, column: int, text: str, as_text: Any) -> None:
    if len(text) > _MAX_CELL_CHARACTERS:
        raise TableError(
            f"Row {row + 1} has a text longer than a workbook's cell holds "
            f"({_MAX_CELL_CHARACTERS:,} characters). Save as CSV instead."
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup and would not escape it.
        page.write_rich_string(row, column, text[:1], text[1:2], text[2:], as_text)
    else:
        page.write_string(row, column, text, as_text)
