"""A file laid out as a person sees it: which of its sheets hold the table, under which header."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from core.tables.errors import TableError
from core.tables.formats.sources import Source
from core.tables.parse.cells import fold
from core.tables.parse.columns import Column
from core.tables.read.account import Account
from core.tables.read.blocks import Record
from core.tables.read.locating import (
    HEADER_WITHIN,
    Header,
    HeaderFinder,
    SheetRow,
    lines_of,
)
from core.tables.read.matching import Matching, layout_key
from core.tables.read.walk import SheetWalk


class FileLayout:
    """The tables of one file that hold what an importer wants."""

    def __init__(
        self, path: Path, source: Source, columns: Sequence[Column], matching: Matching
    ) -> None:
        self.path, self.source, self.columns, self.matching = path, source, columns, matching
        self.finder = HeaderFinder(path.name, columns, matching)
        found = {part: self.finder.first(lines_of(source, part)) for part in self._parts()}
        self.headers = {part: header for part, header in found.items() if header}
        if not self.headers:
            below = f" in row {matching.header_row}" if matching.header_row else ""
            raise TableError(f"{path.name} is empty{below}.")
        self.best_part = max(self.headers, key=self._merit)
        self.best = self.headers[self.best_part]
        self.parts = [
            part
            for part, header in self.headers.items()
            if part == self.best_part or (source.sheets and self._belongs(part, header))
        ]
        """The sheets that are read, or the separator of a text file."""

    @property
    def key(self) -> str:
        return layout_key(self.best.texts)

    def check(self) -> None:
        """Refuse a file that lacks the columns to import from."""
        if not self.best.fields:
            headers = ", ".join(f"“{text[:40]}”" for text in self.best.texts[:4] if text)
            wanted = ", ".join(f"“{column.title}”" for column in self.columns[:6])
            raise TableError(
                f"No column of {self.path.name} was recognised. Its headers begin {headers}; "
                f"expected are headers such as {wanted}. Rename the columns, or match them by hand."
            )
        repeats = Counter(
            name for at, name in self.best.fields.items() if at not in self.best.ticks
        )
        keys = [repeats[c.name] for c in self.columns if c.required or c.is_id]
        if keys and min(keys) > 1 and sum(count > 1 for count in repeats.values()) > 1:
            raise TableError(
                f"{self.path.name} has tables side by side. Move one below the other, or to a "
                "sheet of its own."
            )
        lacking = self.finder.lacking(self.best)
        if (lacking or len(self.best.found) == 1) and self._runs_across():
            raise TableError(
                f"{self.path.name} has its headers down the first column. Turn the table, "
                "with Paste Special and Transpose, so that each record is a row."
            )
        if lacking:
            raise TableError(
                f"{self.path.name} has no column for: {', '.join(lacking)}. "
                "Add or rename the column, or match it by hand (on the command line, --matching)."
            )

    def records(self, account: Account, *, aligned: bool = False) -> Iterator[Record]:
        """All records in the file's order. `aligned` also keeps blank rows, totals and notes."""
        account.several_sheets = len(self.parts) > 1
        for sheet in self.source.sheets:
            if reason := sheet not in self.parts and self._why_not_read(sheet):
                account.sheets[sheet] = reason
                if sheet in self.headers and len(self.headers[sheet].found) > 1:
                    account.doubtful_sheets.append(sheet)
        walks = (SheetWalk(self, part, account, aligned).records() for part in self.parts)
        return chain.from_iterable(chain.from_iterable(walks))

    def _belongs(self, sheet: str, header: Header) -> bool:
        """A list of actions shares a register's date and text, but has no class of injury."""
        unclassed = any(
            column.counts_people and not column.is_title(sheet)
            for column in self.columns
            if column.name in self.best.found - header.found
        )
        others = {fold(t) for t in header.texts} - {fold(t) for t in self.best.texts}
        own = [at for at, t in enumerate(header.texts) if fold(t) in others - {""}]
        foreign = any(header.fields.get(at) not in self.best.found for at in own)
        only_events = all(self.finder.columns[n].shared for n in header.found & self.best.found)
        return self.finder.alike(header, self.best) and not (unclassed and foreign and only_events)

    def _merit(self, part: str) -> tuple[object, ...]:
        header = self.headers[part]
        return bool(header.fields) and not self.finder.lacking(header), header.merit

    def _runs_across(self) -> bool:
        """Whether the first column holds the headers."""
        lines = islice(lines_of(self.source, self.best_part), HEADER_WITHIN)
        firsts = [next(iter(line.own().values()), "") for line in lines]
        found = self.finder.of([SheetRow(0, firsts or [""])])
        return len(found.found) > max(1, len(self.best.found)) and not self.finder.lacking(found)

    def _parts(self) -> Sequence[str]:
        source, sheet, without = self.source, self.matching.sheet, self.matching.without_sheets
        for name in (sheet, *without) if source.sheets else ():
            if name is not None and name not in source.sheets:
                only = ", ".join(source.sheets)
                raise TableError(f"{self.path.name} has no sheet “{name}”, only {only}.")
        if sheet is None or not source.sheets:
            return [part for part in source.parts if part not in without]
        return [sheet]

    def _why_not_read(self, sheet: str) -> str:
        if self.matching.sheet is not None:
            return "another was chosen"
        if sheet in self.matching.without_sheets:
            return "you left it out"
        if sheet not in self.source.parts:
            return "it is hidden"
        if header := self.headers.get(sheet):
            lacking = ", ".join(self.finder.lacking(header))
            return (
                f"it has no column for {lacking}"
                if lacking
                else "it is another kind of table. If it is not, import it by itself"
            )
        return ""
