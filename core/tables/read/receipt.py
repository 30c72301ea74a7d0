"""What came of an import: the counts, and the rows that the user has to mend."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from core.progress import SILENT, Progress
from core.tables.errors import TableError
from core.tables.parse.cells import DateCell
from core.tables.read.delimited import DelimitedText, unguarded
from core.tables.read.locating import Place, filled_rows
from core.tables.read.sources import open_source
from core.tables.write.writer import write_table
from core.text import counted, joined

if TYPE_CHECKING:
    import pandas as pd

ROW_HEADER, CAUSE_HEADER = "rejected_row", "rejected_because"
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

    @property
    def reason(self) -> str:
        return f"{self.column}: {self.cause}" if self.column else self.cause

    def __str__(self) -> str:
        name = f" ({self.name})" if self.name else ""
        column = f", column “{self.column}”" if self.column else ""
        return f"Row {self.row}{name}{column}: {self.cause}."


class Rejected:
    """The rejected rows of one file, in its order."""

    def __init__(self, place: Place) -> None:
        self._place = place
        self._stamp = _stamp(place.path)
        self.by_row: dict[int, Rejection] = {}

    def __len__(self) -> int:
        return len(self.by_row)

    def __iter__(self) -> Iterator[Rejection]:
        return (self.by_row[row] for row in sorted(self.by_row))

    def frame(self) -> pd.DataFrame:
        """For showing. "Known as" is there only if the rows have names."""
        import pandas as pd

        rows = [(each.row, each.name, each.column, each.cause) for each in self]
        frame = pd.DataFrame(rows, columns=["Row", "Known as", "Column", "Cause"])
        return frame if frame["Known as"].any() else frame.drop(columns="Known as")

    def save(self, path: Path, progress: Progress = SILENT) -> None:
        """Write the rows as they were, each with its cause, to be mended and imported again."""
        place = self._place
        check_apart(place.path, path)
        # The rows are read again because only the matched columns were kept.
        if _stamp(place.path) != self._stamp:
            raise TableError(f"{place.path.name} has changed since it was read. Import it again.")
        source = open_source(place.path, progress)
        restore = unguarded if isinstance(source, DelimitedText) else _as_stored
        # A mended file that is rejected again gets its two columns anew.
        own = 2 if place.headers[:2] == [ROW_HEADER, CAUSE_HEADER] else 0
        rows = []
        for number, cells in filled_rows(source, place.part, after=place.header_row):
            progress.check()
            if rejection := self.by_row.get(number):
                rows.append([number, rejection.reason, *map(restore, cells[own:])])
        headers = [ROW_HEADER, CAUSE_HEADER, *place.headers[own:]]
        write_table(path, headers, rows, progress, suffixes=REJECTED_SUFFIXES)


@dataclass(frozen=True)
class Receipt:
    """What an import did."""

    added: int
    skipped: int
    rejected: Rejected
    updated: int = 0
    notes: Sequence[str] = field(default_factory=tuple)

    def counts(self) -> dict[str, int]:
        return {
            "added": self.added,
            "updated": self.updated,
            "skipped": self.skipped,
            "rejected": len(self.rejected),
        }

    def summary(self, noun: str) -> str:
        """One sentence, such as "Added 3 interviews, skipped 2 and rejected 1 row."."""
        parts = [f"Added {counted(self.added, noun)}"]
        if self.updated:
            parts.append(f"updated {self.updated:,}")
        if self.skipped:
            parts.append(f"skipped {self.skipped:,}")
        if self.rejected:
            parts.append(f"rejected {counted(len(self.rejected), 'row')}")
        return f"{joined(parts)}."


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
