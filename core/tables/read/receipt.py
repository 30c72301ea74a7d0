"""What came of an import: the counts, and the rows that the user has to mend."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.i18n import Message
from core.progress import SILENT, Progress
from core.tables.errors import TableError
from core.tables.formats.delimited import unguarded
from core.tables.formats.sources import open_source
from core.tables.parse.cells import DateCell
from core.tables.read.account import Account
from core.tables.read.blocks import Block
from core.tables.read.layout import FileLayout
from core.tables.read.matching import CAUSE_HEADER, NOT_USED, ROW_HEADER
from core.tables.write.writer import write_table
from core.text import joined

if TYPE_CHECKING:
    import pandas as pd

REJECTED_SUFFIXES = (".xlsx", ".csv")


@dataclass(frozen=True)
class Rejection:
    """Why one row was left out."""

    row: int
    column: str
    """The header as the file has it, or blank if the fault is the whole row's."""
    cause: str
    name: str = ""
    """What the row is known by, such as its document number."""
    sheet: str = ""
    """Blank unless several sheets are read."""

    @property
    def reason(self) -> str:
        return f"{self.column}: {self.cause}" if self.column else self.cause

    def __str__(self) -> str:
        row = f"Sheet “{self.sheet}”, row" if self.sheet else "Row"
        name = f" ({self.name})" if self.name else ""
        column = f", column “{self.column}”" if self.column else ""
        return f"{row} {self.row}{name}{column}: {self.cause}."


class Rejected:
    """The rejected rows of one file, in its order."""

    def __init__(self, layout: FileLayout, account: Account) -> None:
        self._path, self._columns, self._matching = layout.path, layout.columns, layout.matching
        self._stamp = _stamp(layout.path)
        self.account = account
        self.by_position: dict[int, Rejection] = {}
        self.dittos: dict[tuple[int, str], str] = {}
        """What a ditto mark stood for, by its record's position and its field."""
        self.day_first: dict[str, bool] = {}
        """The order in which each field of dates was read, where that mattered."""

    def __len__(self) -> int:
        return len(self.by_position)

    def __iter__(self) -> Iterator[Rejection]:
        return (self.by_position[position] for position in sorted(self.by_position))

    def frame(self) -> pd.DataFrame:
        """For showing. "Sheet" and "Known as" are there only if they say anything."""
        import pandas as pd

        rows = [(each.sheet, each.row, each.name, each.column, each.cause) for each in self]
        frame = pd.DataFrame(rows, columns=["Sheet", "Row", "Known as", "Column", "Cause"])
        return frame.drop(columns=[n for n in ("Sheet", "Known as") if not frame[n].any()])

    def save(self, path: Path, progress: Progress = SILENT) -> None:
        """Write the rows as one plain table, each with its cause, to be mended and imported again.

        The headers carry the matching, so that file needs no corrections of its own.
        """
        check_apart(self._path, path)
        # The rows are read again because only the matched columns were kept.
        if _stamp(self._path) != self._stamp:
            raise TableError(f"{self._path.name} has changed since it was read. Import it again.")
        source = open_source(self._path, progress)
        layout = FileLayout(self._path, source, self._columns, self._matching)
        restore = _as_stored if source.sheets else unguarded
        headers: dict[int, list[str]] = {}
        rows: list[dict[str, Any]] = []
        for position, record in enumerate(layout.records(Account())):
            progress.check()
            if not (rejection := self.by_position.get(position)):
                continue
            block = record.block
            cells = record.cells + [""] * (len(block.header.parts) - len(record.cells))
            for at, name in block.header.fields.items():
                if (position, name) in self.dittos:
                    cells[at] = self.dittos[position, name]
            names = headers[id(block)] = headers.get(id(block)) or self._headers(layout, block)
            names = names + [f"(column {n + 1})" for n in range(len(names), len(cells))]
            row: dict[str, Any] = {ROW_HEADER: None, CAUSE_HEADER: None}
            row |= {n: restore(c) for n, c in zip(names, cells, strict=False) if c or n[:1] != "("}
            row |= {name: text for name, (_, text) in block.constants.items()}
            number = f"{rejection.sheet} {record.number}" if rejection.sheet else record.number
            rows.append(row | {ROW_HEADER: number, CAUSE_HEADER: rejection.reason})
        columns = list(dict.fromkeys(name for row in rows for name in row))
        table = [[row.get(name) for name in columns] for row in rows]
        write_table(path, columns, table, progress, suffixes=REJECTED_SUFFIXES)

    def _headers(self, layout: FileLayout, block: Block) -> list[str]:
        """The block's headers, each with its field in brackets unless it would be found anyway."""
        header = block.header
        names = [header.ticks.get(at, name) for at, name in enumerate(header.names)]
        found = layout.finder.matcher.match([[name] for name in names], {})
        for at, name in enumerate(names):
            wanted = header.fields.get(at)
            if at in header.ticks or name.endswith((f"[{wanted}]", f"[{NOT_USED}]")):
                continue
            if wanted in self.day_first:
                name += " (dd/mm/yyyy)" if self.day_first[wanted] else " (mm/dd/yyyy)"
            if wanted != found.get(at) or at in header.dismissed or wanted in self.day_first:
                names[at] = f"{name} [{wanted or NOT_USED}]"
        return names


@dataclass(frozen=True)
class Receipt:
    """What an import did."""

    added: int
    skipped: int
    rejected: Rejected
    updated: int = 0
    notes: Sequence[str] = field(default_factory=tuple)

    @property
    def account(self) -> Account:
        return self.rejected.account

    def counts(self) -> dict[str, int]:
        return {
            "added": self.added,
            "updated": self.updated,
            "skipped": self.skipped,
            "rejected": len(self.rejected),
        }

    def summary(self, noun: str) -> str:
        """One sentence, such as "Added 3 interviews, skipped 2 and rejected 1 row."."""
        parts = [
            Message(
                "Added {count:,} {noun}",
                "Added {count:,} {noun}s",
                count=self.added,
                noun=Message(noun),
            )
        ]
        if self.updated:
            parts.append(Message("updated {count:,}", count=self.updated))
        if self.skipped:
            parts.append(Message("skipped {count:,}", count=self.skipped))
        if count := len(self.rejected):
            parts.append(Message("rejected {count:,} row", "rejected {count:,} rows", count=count))
        return Message("{sentence}.", sentence=joined(parts))


def check_apart(source: Path, output: Path) -> None:
    """Refuse an output that would take the place of the file it is made from."""
    if output.exists() and source.exists() and output.samefile(source):
        raise TableError(f"{output.name} is the file being read. Choose another name.")


def _as_stored(cell: str) -> str | datetime:
    """As text, a number that a spreadsheet turned into a date would pass for a good one."""
    return datetime.fromisoformat(cell) if isinstance(cell, DateCell) else str(cell)


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
