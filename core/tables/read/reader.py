"""The one reader, for surveys, rosters, incidents, hours and files to score."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from core.progress import SILENT, Progress
from core.tables.errors import TableError, UnknownValues
from core.tables.formats.sources import open_source
from core.tables.parse.columns import Column
from core.tables.read.account import Account
from core.tables.read.blocks import Record
from core.tables.read.gathering import Gathered
from core.tables.read.layout import FileLayout
from core.tables.read.locating import is_tick
from core.tables.read.matching import (
    Matching,
)
from core.tables.read.parsing import TableParser
from core.tables.read.table import Table
from core.tables.write.writer import SIMULATED


def read_table(
    path: Path,
    columns: Sequence[Column],
    matching: Matching | None = None,
    progress: Progress = SILENT,
    *,
    aligned: bool = False,
) -> Table:
    """Read the wanted columns of a file. Bad rows are rejected; a bad file raises `TableError`.

    `aligned` reads one sheet and keeps every row's place, so that results pasted beside it line up.
    """
    matching = matching or Matching()
    progress.report(0, f"Opening {path.name}")
    layout = FileLayout(path, open_source(path, progress), columns, matching)
    layout.check()
    if aligned and len(layout.parts) > 1:
        raise TableError(
            f"{path.name} has data on several sheets: {', '.join(layout.parts)}. "
            "Take them one at a time, choosing the sheet (on the command line, --sheet)."
        )
    account = Account()
    table = parse_records(
        layout, account, layout.records(account, aligned=aligned), progress.part(0.1, 1)
    )
    if not table:
        raise TableError(f"{path.name} has a header but no rows below it.")
    if matching.ask and account.unanswered:
        raise UnknownValues(account.values)
    return table


def parse_records(
    layout: FileLayout, account: Account, records: Iterable[Record], progress: Progress = SILENT
) -> Table:
    gathered = Gathered(layout, account)
    gathered.take(records, progress.part(0, 0.75, "Reading rows"))
    gathered.check_columns()
    table = Table(layout, account, gathered.numbers, gathered.blocks)
    marks = gathered.texts.pop((SIMULATED, 0), ())
    table.simulated = [at for at, cell in enumerate(marks) if cell and is_tick(cell)]
    reading, slots = TableParser(layout, table, gathered.faults), list(gathered.texts)
    for done, slot in enumerate(slots):
        progress.report(0.75 + 0.25 * done / len(slots), "Checking values")
        reading.parse(slot, gathered.texts.pop(slot))
    reading.finish()
    return table
