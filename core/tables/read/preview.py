"""A look at a file before it is imported, which follows the user's corrections at once."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from core.progress import SILENT, Progress
from core.tables.errors import AmbiguousDates, TableError
from core.tables.parse.columns import Column
from core.tables.read.locating import check_place, filled_rows, locate, rival_sheets
from core.tables.read.matching import Matching, distinct_headers, layout
from core.tables.read.reader import parse_rows
from core.tables.read.receipt import Rejection
from core.tables.read.sources import Source, open_source
from core.tables.read.workbooks import Workbook
from core.text import counted

SAMPLE_ROWS = 200
_EXAMPLES = 4


@dataclass(frozen=True)
class FileColumn:
    """One column of the file."""

    header: str
    field: str | None
    examples: list[str]


@dataclass(frozen=True)
class Preview:
    """How the first rows of a file would be read."""

    sheets: list[str]
    sheet: str | None
    other_data_sheets: list[str]
    header_row: int
    layout: str
    columns: list[FileColumn]
    rows_checked: int
    rejections: list[Rejection]
    refusal: str | None
    """Why the file cannot be imported as it is matched now."""
    dates_unclear: bool
    """The rows checked leave open whether the day or the month comes first."""

    def summary(self) -> str:
        used = sum(column.field is not None for column in self.columns)
        text = f"{used} of {counted(len(self.columns), 'column')} will be read."
        return f"{text} To read one as something else, click it."

    def warnings(self) -> list[str]:
        found = []
        if self.rejections:
            found.append(
                f"{len(self.rejections)} of the first {counted(self.rows_checked, 'row')} would be "
                f"rejected. {self.rejections[0]}"
            )
        if self.other_data_sheets:
            others = ", ".join(self.other_data_sheets)
            found.append(f"Only the sheet {self.sheet} is read. There is more data on: {others}.")
        return found


class Previewer:
    """Holds a file open, so that each correction is previewed without reading it again."""

    def __init__(self, path: Path, columns: Sequence[Column]) -> None:
        self._path, self._columns = path, columns
        self._source: Source | None = None
        self._turn = threading.Lock()

    def preview(self, matching: Matching, progress: Progress = SILENT) -> Preview:
        with self._turn:
            self._source = self._source or open_source(self._path, progress)
            return self._preview(self._source, matching)

    def _preview(self, source: Source, matching: Matching) -> Preview:
        places = locate(self._path, source, self._columns, matching)
        place = places[0]
        rows = list(islice(filled_rows(source, place.part, place.header_row), SAMPLE_ROWS))
        refusal, rejections, dates_unclear = None, [], False
        try:
            check_place(place, self._columns)
            try:
                table = parse_rows(source, place, rows, self._columns, matching.day_first)
            except AmbiguousDates:
                # Later rows may yet settle the order, so this is no reason to refuse the file.
                dates_unclear = True
                table = parse_rows(source, place, rows, self._columns, day_first=True)
            rejections = list(table.rejected)
        except TableError as error:
            refusal = str(error)
        columns = [
            FileColumn(header, place.fields.get(position), _examples(rows, position))
            for position, header in enumerate(distinct_headers(place.headers))
        ]
        return Preview(
            sheets=source.sheets if isinstance(source, Workbook) else [],
            sheet=place.part if isinstance(source, Workbook) else None,
            other_data_sheets=rival_sheets(source, places),
            header_row=place.header_row,
            layout=layout(place.headers),
            columns=[
                column
                for column, header in zip(columns, place.headers, strict=True)
                if header or column.examples
            ],
            rows_checked=len(rows),
            rejections=rejections,
            refusal=refusal,
            dates_unclear=dates_unclear,
        )


def _examples(rows: Sequence[tuple[int, list[str]]], position: int) -> list[str]:
    cells = (" ".join(row[position].split()) for _, row in rows if position < len(row))
    return list(islice(dict.fromkeys(filter(None, cells)), _EXAMPLES))
