"""Writing workbooks."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from datetime import date, datetime
from functools import lru_cache, partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from core.tables.errors import TableError
from core.tables.write.writer import Sheet

_MAX_ROWS = 1_048_576
_MAX_CELL_CHARACTERS = 32_767
_MAX_SHEET_NAME = 31
_NARROWEST, _WIDEST = 6, 60
_ROWS_MEASURED = 200
_WIDEST_HEADER = 16
_MOST_ON_A_PAGE = 20
_A4 = 9


class _Page(Worksheet):
    """A worksheet that makes the XML of each distinct value once, and its rows from those.

    XlsxWriter keeps and formats every cell by itself, which for a large survey, with its two
    million cells and few values, takes ten seconds and 300 MB. This uses a few of its internals.
    """

    def fill(self, sheet: Sheet, formats: dict[Any, Any]) -> None:
        names = [variable.name for variable in sheet.variables]
        cell = lru_cache(maxsize=None, typed=True)(partial(self._cell, formats))
        self.lines: list[str] = []
        self.lines.append("".join(self._text(name, formats["header"]) for name in names))
        widths = [min(len(name), _WIDEST_HEADER) for name in names]
        for row, values in enumerate(sheet.rows, start=1):
            if row >= _MAX_ROWS:
                raise TableError(
                    f"A workbook holds at most {_MAX_ROWS:,} rows. Save as CSV instead."
                )
            self.lines.append("".join(map(cell, values)))
            if row <= _ROWS_MEASURED:
                lengths = (len(str(value or "")) for value in values)
                widths = list(map(max, zip_longest(widths, lengths, fillvalue=0)))
        for column, width in enumerate(widths):
            self.set_column(column, column, min(max(width, _NARROWEST), _WIDEST) + 2)
        self.freeze_panes(1, 0)
        self.set_landscape()
        self.set_paper(_A4)
        self.repeat_rows(0)
        if len(widths) <= _MOST_ON_A_PAGE:
            self.fit_to_pages(1, 0)
        self._check_dimensions(0, 0)
        self._check_dimensions(len(self.lines) - 1, len(widths) - 1)

    def _cell(self, formats: dict[Any, Any], value: Any) -> str:
        """Cells give no position, so an empty one must hold its place."""
        if value is None or value == "":
            return "<c/>"
        if isinstance(value, bool):
            return f'<c t="b"><v>{value:d}</v></c>'
        if isinstance(value, int | float):
            return f"<c><v>{value:.16G}</v></c>"
        if isinstance(value, date):
            style = formats[datetime if isinstance(value, datetime) else date]._get_xf_index()
            return f'<c s="{style}"><v>{self._convert_date_time(value):.16G}</v></c>'
        return self._text(str(value), formats["long" if len(str(value)) > _WIDEST else str])

    def _text(self, text: str, style: Any) -> str:
        if len(text) > _MAX_CELL_CHARACTERS:
            raise TableError(
                f"Row {len(self.lines) + 1} has a text longer than a workbook's cell holds "
                f"({_MAX_CELL_CHARACTERS:,} characters). Save as CSV instead."
            )
        index = self.str_table._get_shared_string_index(text)
        return f'<c s="{style._get_xf_index()}" t="s"><v>{index}</v></c>'

    def _write_rows(self) -> None:
        self.lines.reverse()  # Each is let go as it is written.
        for number in range(1, len(self.lines) + 1):
            self.fh.write(f'<row r="{number}">{self.lines.pop()}</row>')


def write_xlsx(path: Path, sheets: Sequence[Sheet]) -> None:
    packed = io.BytesIO()
    # XlsxWriter would otherwise leave the answers in temporary files.
    book = xlsxwriter.Workbook(packed, {"in_memory": True, "remove_timezone": True})
    formats = {
        "header": book.add_format({"bold": True, "bottom": 1, "text_wrap": True}),
        # As text, 00123 keeps its zeros even when the user edits the cell.
        str: book.add_format({"num_format": "@"}),
        "long": book.add_format({"num_format": "@", "text_wrap": True}),
        date: book.add_format({"num_format": "yyyy-mm-dd"}),
        datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
    }
    for sheet in sheets:
        name = re.sub(r"[\[\]:*?/\\']", " ", sheet.name)[:_MAX_SHEET_NAME]
        book.add_worksheet(name, _Page).fill(sheet, formats)
    book.close()
    for page in book.worksheets():
        page.fh.close()  # Its XML would stay until the workbook's cycles are collected.
    path.write_bytes(packed.getbuffer())
