"""A look at a file before it is imported, which follows the user's corrections at once."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from core.i18n import Message
from core.progress import SILENT, Progress
from core.tables.errors import AmbiguousDates, TableError
from core.tables.formats.sources import Source, open_source
from core.tables.parse.cells import is_ditto
from core.tables.parse.columns import Column
from core.tables.read.account import Account
from core.tables.read.blocks import Record
from core.tables.read.layout import FileLayout
from core.tables.read.matching import NOTES, SHEET_NAME, TITLE_ABOVE, Matching
from core.tables.read.reader import parse_records
from core.tables.read.receipt import Rejection

PREVIEWED_ROWS = 3_000
_EXAMPLES = 4


@dataclass(frozen=True)
class FileColumn:
    """One column of the file, or the sheet's name or the titles that can be read as one."""

    header: str
    field: str | None
    examples: list[str]


@dataclass(frozen=True)
class Preview:
    """How a file would be read, going by its first `PREVIEWED_ROWS` records."""

    sheets: list[str]
    sheets_read: list[str]
    header_row: int
    layout_key: str
    columns: list[FileColumn]
    rows_checked: int
    rejections: list[Rejection]
    account: Account
    refusal: str | None
    """Why the file cannot be imported as it is matched now."""
    dates_unclear: bool
    """The rows checked leave open whether the day or the month comes first."""

    @property
    def _rows(self) -> str:
        if self.rows_checked == PREVIEWED_ROWS:
            return Message("the first {count:,} rows", count=self.rows_checked)
        return Message("{count:,} row", "{count:,} rows", count=self.rows_checked)

    def summary(self) -> str:
        real = [
            each for each in self.columns if each.header not in (SHEET_NAME, TITLE_ABOVE, NOTES)
        ]
        used = sum(column.field is not None for column in real)
        rows, sheets = self._rows, len(self.sheets_read)
        return Message(
            "{used} of {count:,} column will be read, in {rows}. To read one as something else, "
            "click it.",
            "{used} of {count:,} columns will be read, in {rows}. To read one as something else, "
            "click it.",
            used=used,
            count=len(real),
            rows=Message("{rows} on {count} sheets", rows=rows, count=sheets)
            if sheets > 1
            else rows,
        )

    def warnings(self) -> list[str]:
        found = list(self.account.warnings)
        found += [f"Sheet “{name}” will not be read." for name in self.account.doubtful_sheets]
        if asked := len(self.account.unanswered):
            found.append(
                Message(
                    "You will be asked about {count:,} value that the study lacks.",
                    "You will be asked about {count:,} values that the study lacks.",
                    count=asked,
                )
            )
        elif self.rejections:
            found.append(
                Message(
                    "{count} of {rows} would be rejected. {first}",
                    count=len(self.rejections),
                    rows=self._rows,
                    first=self.rejections[0],
                )
            )
        if blanks := sum(map(len, self.account.cells.values())):
            found.append(
                Message(
                    "{count:,} cell cannot be read, and would be left blank.",
                    "{count:,} cells cannot be read, and would be left blank.",
                    count=blanks,
                )
            )
        return found


class Previewer:
    """Holds a file open, so that each correction is previewed without reading it again."""

    def __init__(self, path: Path, columns: Sequence[Column]) -> None:
        self._path, self._columns = path, columns
        self._source: Source | None = None
        self._turn = threading.Lock()

    def preview(self, matching: Matching, progress: Progress = SILENT) -> Preview:
        with self._turn:
            self._source = self._source or open_source(self._path)
            progress.check()
            return self._preview(self._source, matching)

    def _preview(self, source: Source, matching: Matching) -> Preview:
        layout, account = FileLayout(self._path, source, self._columns, matching), Account()
        records = list(islice(layout.records(account), PREVIEWED_ROWS))
        columns = _file_columns(layout, records)
        if account.texts and any(column.guard for column in self._columns):
            columns.append(FileColumn(NOTES, None, list(account.texts)[:_EXAMPLES]))
        refusal, rejections, dates_unclear = None, [], False
        try:
            layout.check()
            rejections = list(parse_records(layout, account, records).rejected)
        except AmbiguousDates:
            # Later rows may yet settle the order, so this is no reason to refuse the file.
            return replace(
                self._preview(source, replace(matching, day_first=True)), dates_unclear=True
            )
        except TableError as error:
            refusal = str(error)
        return Preview(
            sheets=source.sheets,
            sheets_read=layout.parts if source.sheets else [],
            header_row=layout.best.lines[0].number,
            layout_key=layout.key,
            columns=columns,
            rows_checked=len(records),
            rejections=rejections,
            account=account,
            refusal=refusal,
            dates_unclear=dates_unclear,
        )


def _file_columns(layout: FileLayout, records: Sequence[Record]) -> list[FileColumn]:
    """The columns of all tables, each header once."""
    header = layout.best
    found = {
        name: FileColumn(name, header.fields.get(at), [])
        for at, name in enumerate(header.names)
        if header.parts[at]
    }
    takes_titles = any(column.in_titles for column in layout.columns)
    block, seen = None, 0
    for record in records:
        block, seen = record.block, seen + 1 if record.block is block else 0
        if seen > 50:
            continue
        cells = zip(block.header.names, record.cells, strict=False)
        shown = [(name, block.header.fields.get(at), cell) for at, (name, cell) in enumerate(cells)]
        matched = {place: (name, text) for name, (place, text) in block.constants.items()}
        for place, text in ((SHEET_NAME, block.sheet), (TITLE_ABOVE, block.title)):
            field, text = matched.get(place, (None, text))
            shown += [(place, field, text)] * takes_titles
        for name, field, cell in shown:
            if (text := " ".join(cell.split())) and not is_ditto(text):
                examples = found.setdefault(name, FileColumn(name, field, [])).examples
                if len(examples) < _EXAMPLES and text not in examples:
                    examples.append(text)
    return list(found.values())
