"""Going down a sheet: every filled row becomes a record, a header, or an entry in the `Account`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from core.tables.read import account as reasons
from core.tables.read.account import Account
from core.tables.read.blocks import Block, Record, Titles
from core.tables.read.locating import (
    MOST_HEADER_ROWS,
    SAMPLE_ROWS,
    Header,
    SheetRow,
    is_count,
    lines_of,
)
from core.tables.read.matching import CAUSE_HEADER
from core.tables.read.row_kinds import (
    LONGEST_LABEL,
    SERIAL,
    UNCLEAR_LINE,
    UNCLEAR_TOTAL,
    RowJudge,
    RowKind,
    is_words,
    may_label_totals,
)

if TYPE_CHECKING:
    from core.tables.read.layout import FileLayout

_BATCH = 256
_GLANCE = 4
"""How many filled cells show that a row is neither a note nor the rest of another."""
_REASONS = {
    RowKind.TOTAL: reasons.TOTALS,
    RowKind.UNUSED: "Left out, as empty in every column that is read",
    RowKind.COMPANION: "Read as another person of the row above",
}
_FAULTS = {
    RowKind.RECORD: "",
    RowKind.COMPANION: "",
    RowKind.UNCLEAR_LINE: UNCLEAR_LINE,
    RowKind.UNCLEAR_TOTAL: UNCLEAR_TOTAL,
}
"""The kinds that are records, and what is wrong with each."""


class SheetWalk:
    """Goes down one sheet, and says of each row what it is."""

    def __init__(self, layout: FileLayout, part: str, account: Account, aligned: bool) -> None:
        self._layout, self._finder, self._account = layout, layout.finder, account
        self._part, self._aligned = part, aligned
        self._sheet = part if layout.source.sheets else ""
        self._lines = lines_of(layout.source, part, blank=aligned)
        self._ahead: list[SheetRow] = []
        self._titles = Titles(layout, self._sheet)
        self._block = Block(self._sheet, layout.headers[part])
        self._wanted = True
        self._judge = RowJudge(self._finder, self._block.header)
        self._looks = layout.source.formatting(part)
        self._header_texts: set[str] = set()
        self._knows = lru_cache(4096)(self._finder.matcher.knows)

    def records(self) -> Iterator[list[Record]]:
        """In batches."""
        header = self._block.header
        for line in self._lines:
            if line.number == header.lines[-1].number:
                break
            if line.number < header.lines[0].number and line.own():
                self._take_note(line)
        self._start_table(header)
        looks = self._looks
        for (row, _), comment in looks.comments.items():
            self._note("Comments not stored", row + 1)
            self._account.texts[comment] = None
        marked = looks.struck_rows or looks.hidden_rows
        batches = self._aligned_records() if self._aligned else self._true_records()
        for batch in filter(None, batches):
            header = batch[-1].block.header
            if marked:
                batch = [record for record in batch if self._stands(record)]
            for record in batch if CAUSE_HEADER in header.texts[1:2] else ():
                self._check_mended(record)
            yield [one for each in batch for one in self._people(each)] if header.ticks else batch

    def _stands(self, record: Record) -> bool:
        looks = self._looks
        if record.number - 1 in looks.struck_rows and not self._aligned:
            self._note("Left out, as struck through", record.number)
            return False
        if record.number - 1 in looks.hidden_rows:
            self._note("Read, though hidden in the file", record.number)
        return True

    def _check_mended(self, record: Record) -> None:
        """In a file of rejected rows, one that was in doubt stays so until it has been changed."""
        row = SheetRow(record.number, record.cells)
        cause = row.text(1)
        fields = record.block.header.fields.items()
        filled = [at for at, n in fields if row.text(at) and not self._finder.columns[n].repeats]
        if cause == UNCLEAR_LINE:
            record.fault = cause * (len(filled) < 2)
        elif cause == UNCLEAR_TOTAL and is_words(row.text(2)):
            record.fault = cause

    def _people(self, record: Record) -> list[Record]:
        """A row that counts two killed and one injured becomes three records."""
        header, columns = record.block.header, self._finder.columns
        row = SheetRow(record.number, record.cells)
        counts = {at: int(row.text(at)) for at in header.ticks if is_count(row.text(at))}
        if sum(counts.values()) < 2 or not columns[header.fields[min(counts)]].counts_people:
            return [record]
        self._note("Read as one record for each person counted", record.number)
        shared = [at for at, name in header.fields.items() if columns[name].summed]
        blank = [
            "" if at in counts or at in shared else cell for at, cell in enumerate(record.cells)
        ]
        people = [
            [*blank[:at], "x", *blank[at + 1 :]]
            for at, count in counts.items()
            for _ in range(count)
        ]
        for at in (at for at in shared if at < len(blank)):
            people[-1][at] = record.cells[at]
        return [replace(record, cells=cells) for cells in people]

    def _peek(self, count: int) -> list[SheetRow]:
        """The next rows, which stay ahead."""
        self._ahead += islice(self._lines, max(0, count - len(self._ahead)))
        return self._ahead[:count]

    def _true_records(self) -> Iterator[list[Record]]:
        """In batches, which grow while the rows are ordinary."""
        held: list[Record] = []  # The next row may yet continue the last of them.
        last, size, kind = 0, 1, RowKind.NOTE
        while lines := self._peek(size):
            adjacent = bool(held) and lines[-1].number == last + len(lines)
            if adjacent and self._are_ordinary(lines):
                yield held
                held = [Record(self._block, line.number, line.cells) for line in lines]
                del self._ahead[: len(lines)]
                last, size = lines[-1].number, min(4 * size, _BATCH)
                continue
            if size > 1:
                size = 1
                continue
            line = self._ahead.pop(0)
            last, above = line.number, held[-1] if adjacent else None
            if not line.own():  # All of it is merged with the row above.
                continue
            records = []
            if self._starts_table(line):
                kind = RowKind.NOTE
            elif not self._wanted:
                self._note(reasons.OTHER_TABLE, line.number)
            elif (kind := self._kind_of(line, above, kind)) is RowKind.CONTINUATION and above:
                self._join(line, above)
                continue
            else:
                records = self._record(line, kind, above)
            yield held
            held = records
        yield held

    def _aligned_records(self) -> Iterator[list[Record]]:
        held: list[Record] = []
        while self._peek(1):
            line, width = self._ahead.pop(0), len(self._block.header.parts)
            if not any(map(str.strip, line.cells)):
                # A line without even separators is only spacing.
                if len(line.cells) > 1 or width == 1:
                    held.append(Record(self._block, line.number, [""] * width))
            elif not (self._may_head(line) and self._starts_table(line)):
                yield [*held, Record(self._block, line.number, line.cells)]
                held = []

    def _may_head(self, line: SheetRow) -> bool:
        texts = [cell.strip() for cell in line.cells[:_GLANCE] if len(cell) <= LONGEST_LABEL]
        return any(text in self._header_texts or self._knows(text) for text in texts)

    def _kind_of(self, line: SheetRow, above: Record | None, before: RowKind) -> RowKind:
        if line.number - 1 in self._looks.total_rows and not line.from_above:
            return RowKind.TOTAL
        row = SheetRow(above.number, above.cells) if above else None
        return self._judge.kind_of(line, row, after_total=before is RowKind.TOTAL)

    def _record(self, line: SheetRow, kind: RowKind, above: Record | None) -> list[Record]:
        """The line's record, if it is one. Otherwise it goes into the account."""
        if kind is RowKind.NOTE:
            self._take_note(line)
            self._block = self._titles.block_under(self._block.header)
        if kind in _REASONS:
            self._note(_REASONS[kind], line.number)
        if kind not in _FAULTS:
            return []
        if above and kind is RowKind.COMPANION:
            for at, name in self._block.header.fields.items():
                if self._finder.columns[name].shared and at < len(line.cells) and not line.text(at):
                    line.cells[at] = above.cells[at]
        self._judge.learn(line)
        return [Record(self._block, line.number, line.cells, _FAULTS[kind])]

    def _join(self, line: SheetRow, above: Record) -> None:
        for at, text in line.own().items():
            if at < len(above.cells):
                above.cells[at] = (
                    f"{above.cells[at].strip()} {text}" if above.cells[at] else line.cells[at]
                )
        self._note(reasons.CONTINUATIONS, line.number)

    def _are_ordinary(self, lines: list[SheetRow]) -> bool:
        """A quick test of many rows at once, which spares most of them the slow ones.

        It looks at the columns from the left, until a few are filled in every row.
        """
        if not self._wanted or any(line.from_above or line.from_left for line in lines):
            return False
        if not self._looks.total_rows.isdisjoint(range(lines[0].number - 1, lines[-1].number)):
            return False
        judge, wanted = self._judge, min(_GLANCE, len(self._block.header.fields))
        texts: set[str] = set()
        full, has_numbers = 0, False
        for at, column in enumerate(zip(*(line.cells for line in lines), strict=False)):
            distinct = set(column)
            if all(cell[-1:].isdigit() for cell in distinct):
                full, has_numbers = full + 1, True
                if not self._header_texts.isdisjoint(distinct):
                    return False
            elif (
                at == judge.first
                and judge.numbered
                and (
                    not all(map(SERIAL.fullmatch, distinct))
                    if judge.wraps
                    else any(map(is_words, distinct))
                )
            ):
                return False
            else:
                full += all(map(str.strip, distinct))
                texts |= distinct
            if full == _GLANCE:
                break
        may_be_header = not has_numbers and any(
            self._knows(text) for text in texts if len(text) <= LONGEST_LABEL
        )
        return full >= wanted and not (
            may_be_header
            or may_label_totals(texts)
            or not self._header_texts.isdisjoint(map(str.strip, texts))
        )

    def _starts_table(self, line: SheetRow) -> bool:
        """Take the header that begins in this line, if one does."""
        header = self._block.header
        own = line.own()
        if not any(own == each.own() for each in header.lines):
            if len(own) < 2 or self._finder.holds_values(line, header):
                return False
            if len(self._finder.of([line]).found) < 2:
                return False
        elif own != header.lines[0].own() and self._finder.holds_values(line, header):
            return False
        found = self._finder.around([line, *self._peek(MOST_HEADER_ROWS + SAMPLE_ROWS)], 0)
        header = replace(header, lines=found.lines) if found.parts == header.parts else found
        del self._ahead[: len(header.lines) - 1]
        self._start_table(header)
        return True

    def _start_table(self, header: Header) -> None:
        layout, self._judge = self._layout, RowJudge(self._finder, header)
        self._wanted = header is layout.headers[self._part] or self._finder.alike(
            header, layout.best
        )
        for line in () if self._wanted else header.lines:
            self._note(reasons.OTHER_TABLE, line.number)
        self._block = self._titles.block_under(header)
        self._header_texts |= {
            text for line in header.lines for text in line.own().values() if not text.isdigit()
        }

    def _take_note(self, line: SheetRow) -> None:
        is_used = self._titles.take(line, self._block.header)
        self._note(
            "Read as a heading of the rows below" if is_used else reasons.TITLES, line.number
        )
        self._account.texts[" ".join(" ".join(line.own().values()).split())] = None

    def _note(self, reason: str, number: int) -> None:
        self._account.rows[reason, self._sheet].append(number)
