"""Going down a sheet: every filled row becomes a record, a header, or an entry in the `Account`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from core.tables.formats.formatting import Formatting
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
    FIGURE,
    LONGEST_LABEL,
    SIGNATURE,
    UNCLEAR_LINE,
    UNCLEAR_TOTAL,
    is_total,
    is_words,
    may_label_totals,
)

if TYPE_CHECKING:
    from core.tables.read.layout import FileLayout

_BATCH = 256
_GLANCE = 4
"""How many filled cells show that a row is neither a note nor the rest of another."""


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
        self._numbered = False
        """Whether the table's rows begin with a serial number or an id."""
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
        looks = self._layout.source.formatting(self._part)
        for (row, _), comment in looks.comments.items():
            self._note("Comments not stored", row + 1)
            self._account.texts[comment] = None
        marked = looks.struck_rows or looks.hidden_rows
        for batch in filter(
            None, self._aligned_records() if self._aligned else self._true_records()
        ):
            header = batch[-1].block.header
            if marked:
                batch = [record for record in batch if self._stands(record, looks)]
            for record in batch if CAUSE_HEADER in header.texts[1:2] else ():
                self._check_mended(record)
            yield [one for each in batch for one in self._people(each)] if header.ticks else batch

    def _stands(self, record: Record, looks: Formatting) -> bool:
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
        filled = [at for at, n in fields if row.text(at) and not self._finder.columns[n].in_titles]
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
        last, size, counted = 0, 1, False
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
            last = line.number
            if self._starts_table(line):
                fault, counted = None, False
            else:
                fault = self._classify(line, held[-1] if adjacent else None, counted)
                if fault is reasons.CONTINUATIONS:
                    continue
            yield held
            held = [] if fault is None else [Record(self._block, line.number, line.cells, fault)]
            if held and not counted:
                counted, self._numbered = True, self._starts_with_number(line)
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

    def _classify(self, line: SheetRow, above: Record | None, counted: bool) -> str | None:
        """A record's fault, which is usually empty; or None for a row that is no record."""
        own, header = line.own(), self._block.header
        matched = {at: text for at, text in own.items() if at in header.fields}
        if not self._wanted:
            self._note(reasons.OTHER_TABLE, line.number)
            return None
        if not own:  # All of it is merged with the row above.
            return reasons.CONTINUATIONS
        if counted and is_total(own):
            self._note(reasons.TOTALS, line.number)
            return None
        if len(header.found) > 1 and not line.from_left.intersection(header.fields):
            columns = {at: self._finder.columns[header.fields[at]] for at in matched}
            running = [at for at, column in columns.items() if column.wraps]
            if len(running) == len(matched) == 1:
                return self._second_line(line, above, running[0])
            only_text = all(c.reads_any_text and not c.values for c in columns.values())
            if running and above and only_text and own[running[0]][0].islower():
                lacks = any(
                    above.cells[n].strip() and not line.text(n)
                    for n in header.fields
                    if n < len(above.cells)
                )
                if lacks and not self._finder.holds_values(line, header):
                    return self._join(line, above)
        if self._is_note(line, own):
            self._take_note(line)
            self._block = self._titles.block_under(header)
            return None
        only_figures = all(map(FIGURE.fullmatch, list(own.values())[1:]))
        return UNCLEAR_TOTAL if only_figures and self._numbered and is_words(line.text(0)) else ""

    def _is_note(self, line: SheetRow, own: dict[int, str]) -> bool:
        header = self._block.header
        if len(own) == 2 and self._titles.labelled_in(line):
            return not self._finder.holds_values(line, header)
        if len(own) > 1 or line.from_above or self._finder.holds_values(line, header):
            return False
        [(at, text)] = own.items()
        if line.from_left.intersection(header.fields) or at not in header.fields:
            return True
        # An employee number alone is a record that lacks the rest.
        is_code = " " not in text and any(map(str.isdigit, text))
        return len(header.found) > 1 and not is_code

    def _second_line(self, line: SheetRow, above: Record | None, at: int) -> str | None:
        """A row with nothing but running text: more of the record above, a note, or a record."""
        text, header = line.text(at), self._block.header
        others = [n for n in range(len(header.parts)) if n != at and n not in line.from_above]
        if SIGNATURE.match(text):
            self._take_note(line)
            return None
        if above is None:
            was_first = self._block.header.lines[-1].number == line.number - 1
            if was_first or line.from_above or len(line.own()) > 1:
                return ""
            self._take_note(line)
            return None
        before = SheetRow(above.number, above.cells)
        if not before.text(at) or any(line.text(n).isdigit() for n in others):
            return ""
        sparse = not any(before.text(n) for n in header.fields if n != at)
        numbered = any(before.text(n).isdigit() for n in range(at) if n not in header.fields)
        unfinished = not before.text(at).endswith((".", "।", "!", "?"))
        if not sparse and (numbered or text[0].islower() or (unfinished and not text[0].isupper())):
            return self._join(line, above)
        return "" if sparse or line.from_above else UNCLEAR_LINE

    def _starts_with_number(self, line: SheetRow) -> bool:
        if name := self._block.header.fields.get(0):
            return self._finder.columns[name].is_id and line.text(0)[-1:].isdigit()
        return line.text(0).isdigit()

    def _join(self, line: SheetRow, above: Record) -> str:
        for at, text in line.own().items():
            if at < len(above.cells):
                above.cells[at] = f"{above.cells[at].strip()} {text}".strip()
        self._note(reasons.CONTINUATIONS, line.number)
        return reasons.CONTINUATIONS

    def _are_ordinary(self, lines: list[SheetRow]) -> bool:
        """A quick test of many rows at once, which spares most of them the slow ones.

        It looks at the columns from the left, until a few are filled in every row.
        """
        if not self._wanted or any(line.from_above or line.from_left for line in lines):
            return False
        wanted = min(_GLANCE, len(self._block.header.fields))
        texts: set[str] = set()
        full, has_numbers = 0, False
        for at, column in enumerate(zip(*(line.cells for line in lines), strict=False)):
            distinct = set(column)
            if all(cell[-1:].isdigit() for cell in distinct):
                full, has_numbers = full + 1, True
                if not self._header_texts.isdisjoint(distinct):
                    return False
            elif at == 0 and self._numbered and any(map(is_words, distinct)):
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
        layout, self._numbered = self._layout, False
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
        self._note(reasons.TITLES, line.number)
        self._account.texts[" ".join(" ".join(line.own().values()).split())] = None
        self._titles.take(line)

    def _note(self, reason: str, number: int) -> None:
        self._account.rows[reason, self._sheet].append(number)
