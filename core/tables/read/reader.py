"""The one reader, for surveys, rosters, incidents, hours and files to score."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path
from typing import Any

from core.progress import SILENT, Progress
from core.tables.errors import TableError, UnknownValues
from core.tables.parse.cells import (
    BadValue,
    ByColumn,
    Parser,
    Shown,
    Uncalculated,
    fold,
    is_missing,
)
from core.tables.parse.columns import OUT_OF_SCOPE, Column, value_key
from core.tables.parse.dates import Dates, date_order
from core.tables.read import limits
from core.tables.read.account import Account, UnknownValue
from core.tables.read.delimited import DelimitedText, unguarded
from core.tables.read.layout import Block, FileLayout, Record
from core.tables.read.locating import is_tick
from core.tables.read.matching import (
    CAUSE_HEADER,
    NOTES,
    ROW_HEADER,
    SHEET_NAME,
    TITLE_ABOVE,
    Matching,
)
from core.tables.read.sources import open_source
from core.tables.read.table import Table
from core.tables.write.writer import SIMULATED
from core.text import counted

_BATCH = 200  # Small, so that rows are freed before the garbage collector has to visit them.
_LONGEST_QUOTE = 60
_MOST_FURTHER_FAULTS = 3
_DITTO = re.compile(r"""(?i)[-–—\s]*(do\.?|ditto|वही|तदैव|["”〃]|''|,,|same as above)[-–—\s]*""")
_NUMBER = re.compile(r"[-\d.,]+")
_PERIOD = re.compile(
    r"(?i)^sheet ?\d+$|\b(19|20)\d\d\b|^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
)

Faults = defaultdict[int, list[tuple[str, str]]]
"""For each faulty record, by its position: the field (blank for the whole row) and the cause."""
Slot = tuple[str, int]
"""A field, and which of its columns: forms with branches repeat a question."""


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
    gathered = _Gathered(layout, account)
    gathered.take(records, progress.part(0, 0.75, "Reading rows"))
    gathered.check_columns()
    table = Table(layout, account, gathered.numbers, gathered.blocks)
    marks = gathered.texts.pop((SIMULATED, 0), ())
    table.simulated = [at for at, cell in enumerate(marks) if cell and is_tick(cell)]
    reading, slots = _Reading(layout, table, gathered.faults), list(gathered.texts)
    for done, slot in enumerate(slots):
        progress.report(0.75 + 0.25 * done / len(slots), "Checking values")
        reading.parse(slot, gathered.texts.pop(slot))
    reading.finish()
    for column in layout.columns:
        if column.then:
            column.then(table)
    return table


class _Gathered:
    """The cells of all records, by field, and what is known of the columns that match none."""

    def __init__(self, layout: FileLayout, account: Account) -> None:
        self._layout, self._account = layout, account
        self.numbers: list[int] = []
        self.blocks: list[tuple[int, Block]] = []
        self.texts: defaultdict[Slot, list[str]] = defaultdict(list)
        self.faults: Faults = defaultdict(list)
        # Equal cells share one string, so a column of codes costs a pointer a row.
        self._shared: defaultdict[Slot, dict[str, str]] = defaultdict(dict)
        self._guarded = [column for column in layout.columns if column.guard]
        self._unmatched: defaultdict[str, set[str]] = defaultdict(set)
        self._short: dict[int, tuple[int, int]] = {}
        self._writes_blank_ends = False

    def take(self, records: Iterable[Record], progress: Progress) -> None:
        for _, run in groupby(records, lambda record: id(record.block)):
            first = True
            while batch := list(islice(run, _BATCH)):
                progress.report(self._layout.source.fraction_read())
                if first:
                    self.blocks.append((len(self.numbers), batch[0].block))
                self._take_batch(batch)
                first = False
        for cells in self.texts.values():
            cells += [""] * (len(self.numbers) - len(cells))
        # Some programs leave out the blank cells that end a row. Otherwise a short row has lost a
        # cell somewhere, and what follows it stands under the wrong headers.
        if self._writes_blank_ends or len(self._short) == 1:
            for position, lengths in self._short.items():
                self.faults[position].append(("", _wrong_length(*lengths)))

    def _take_batch(self, batch: list[Record]) -> None:
        block, start = batch[0].block, len(self.numbers)
        header, rows = block.header, [record.cells for record in batch]
        width = len(header.parts)
        named = max(at for at, texts in enumerate(header.parts) if texts or at in header.fields) + 1
        for position, record in enumerate(batch, start):
            cells, length = record.cells, len(record.cells)
            if record.fault:
                self.faults[position].append(("", record.fault))
            if length < width:
                cells += [""] * (width - length)
            if length < named:
                self._short[position] = length, named
            elif length > width and any(map(str.strip, cells[width:])):
                self.faults[position].append(("", _wrong_length(length, width)))
            elif not cells[length - 1]:
                self._writes_blank_ends = True
        self.numbers += map(attrgetter("number"), batch)
        limits.check_shape(self._layout.path.name, len(self.numbers), width)
        slots, columns = _slots_of(block), list(zip(*rows, strict=False))
        for at, name in enumerate(header.names):
            if at in header.ticks:
                tick = header.ticks[at]
                marks = [(is_tick(cell), cell) for cell in columns[at]]
                self._extend(
                    slots[at], start, [tick if t else "" if t is False else c for t, c in marks]
                )
            elif at in slots:
                self._extend(slots[at], start, columns[at])
            elif name not in (ROW_HEADER, CAUSE_HEADER):
                if header.parts[at] or any(map(str.strip, columns[at])):
                    self._account.columns[name] = None
                if self._guarded and at not in header.dismissed:
                    self._unmatched[name].update(columns[at])
        for name, (_, text) in block.constants.items():
            self._extend((name, 0), start, [text] * len(rows))

    def _extend(self, slot: Slot, start: int, cells: Sequence[str]) -> None:
        column = self.texts[slot]
        column += [""] * (start - len(column))
        column += map(self._shared[slot].setdefault, cells, cells)

    def check_columns(self) -> None:
        """Refuse a matching that does not fit the file, or passes over a vital column."""
        layout, blocks = self._layout, [block for _, block in self.blocks]
        headers = [*layout.headers.values(), *{id(b.header): b.header for b in blocks}.values()]
        known = {fold(t) for h in headers for texts in (h.names, *h.parts) for t in texts}
        known |= {fold(SHEET_NAME), fold(TITLE_ABOVE)}
        for text, name in layout.matching.columns.items():
            if name and fold(text) not in known and (ROW_HEADER not in layout.best.texts):
                raise TableError(
                    f"The matching names a column “{text}”, but {layout.path.name} has none."
                )
        for column in self._guarded:
            self._guard(column)
        self._remark(blocks)

    def _guard(self, column: Column) -> None:
        """Refuse the file if a column, a note or a sheet that is not stored may hold this field."""
        assert column.guard
        layout, title = self._layout, column.title.lower()
        given = self.texts.get((column.name, 0), [""])
        always = not any(is_missing(cell.strip()) for cell in set(given))
        for name, cells in self._unmatched.items():
            filled = {cell.strip() for cell in cells if not is_missing(cell.strip())}
            if filled and column.guard(name, filled, always):
                raise TableError(
                    f"The column “{name}” may hold {title}. Match it to {column.title}, or choose "
                    f'Not used for it (in a matching file, "{name}": "{column.name}" or '
                    "null)."
                )
        sheets = [
            s for s in layout.source.parts if layout.source.sheets and layout.matching.sheet is None
        ]
        doubts = [(NOTES, text) for text in self._account.texts if column.guard("", {text}, always)]
        doubts += [
            (SHEET_NAME, sheet)
            for sheet in sheets
            if column.guard("", {sheet}, always)
            or (
                not always
                and sheet in self._account.sheets
                and column.name in layout.headers[sheet].found
            )
        ]
        for place, text in doubts:
            if place not in layout.matching.columns:  # What was said of other files does not count.
                what = "note" if place == NOTES else "sheet"
                raise TableError(
                    f"The {what} “{text[:200]}” may be about {title}. Give each row its {title} in "
                    f"a column. If it does not matter, choose Not used for “{place}” "
                    f'(in a matching file, "{place}": null).'
                )

    def _remark(self, blocks: list[Block]) -> None:
        layout, remarks = self._layout, self._account.remarks
        for block in {id(block.header): block for block in blocks}.values():
            hidden = layout.source.formatting(block.sheet).hidden_columns
            for at in hidden.intersection(block.header.fields):
                remarks[f"Read, though hidden: column “{block.header.names[at]}”."] = None
        for column in (column for column in layout.columns if column.in_titles):
            without = [b for b in blocks if column.name not in (*b.header.found, *b.constants)]
            title = column.title.lower()
            for place, text in {
                b.constants[column.name] for b in blocks if column.name in b.constants
            }:
                remarks[f"The {title} “{text}” is taken from the {place.strip('()')}."] = None
            for place, texts in (
                (SHEET_NAME, {b.sheet for b in without}),
                (TITLE_ABOVE, {b.title for b in without}),
            ):
                texts = {text for text in texts if not _PERIOD.search(text)}
                some_have = (
                    place == SHEET_NAME
                    and len(without) < len(blocks)
                    and not any(column.name in b.header.found for b in blocks)
                )
                if len(texts) + some_have > 1 and place not in layout.matching.corrections_for(
                    layout.key
                ):
                    remarks[
                        f"No {title} is given. If that is the {place.strip('()')}, match “{place}” "
                        f"to {column.title}."
                    ] = None


def _slots_of(block: Block) -> dict[int, Slot]:
    """The mark of simulated rows is read whatever the matching says."""
    seen: Counter[str] = Counter()
    slots = {}
    for at, name in sorted(block.header.fields.items()):
        slots[at] = name, seen[name]
        seen[name] += 1
    marks = (at for at, text in enumerate(block.header.texts) if fold(text[:20]) == SIMULATED)
    return slots | dict.fromkeys(islice(marks, 1), (SIMULATED, 0))


def _wrong_length(length: int, width: int) -> str:
    return (
        f"it has {counted(length, 'value')} where the header has {width}. "
        "Look for a stray or missing separator or quote"
    )


class _Reading:
    """Turns each column's cells into values. Each distinct cell is parsed once."""

    def __init__(self, layout: FileLayout, table: Table, faults: Faults) -> None:
        self._table, self._faults, self._matching = table, faults, layout.matching
        self._columns = layout.finder.columns
        self._from_text = isinstance(layout.source, DelimitedText)
        self._unknown: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._asking: dict[str, Column] = {}
        self._seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._filled: set[str] = set()
        self._matching.check_values(layout.columns)

    def parse(self, slot: Slot, cells: list[str]) -> None:
        table, column = self._table, self._columns[slot[0]]
        cleaned = self._cleaned(cells)
        if marks := {text for text in filter(_DITTO.fullmatch, cleaned.values()) if len(text) < 20}:
            self._repeat(slot, cells, {cell for cell, text in cleaned.items() if text in marks})
            cleaned = self._cleaned(cells)
        parse = column.parse
        if isinstance(parse, Dates):
            header = table.header_of(column.name)
            order = date_order(cleaned.values(), header, self._matching.day_first)
            parse = parse.parser(cleaned.values(), header, order)
            if order is not None:
                table.rejected.day_first[column.name] = order
        elif isinstance(parse, ByColumn):
            parse = parse.parser(cleaned.values(), table.header_of(column.name))
        parsed: dict[str, Any] = dict.fromkeys(cleaned)
        causes: dict[str, str] = {}
        answers = self._matching.answers(column)
        dropped = set()
        for cell, text in cleaned.items():
            try:
                if answers and (key := value_key(text)) in answers:
                    if (answer := answers[key]) not in (None, OUT_OF_SCOPE):
                        parsed[cell] = column.parse(answer or "")
                    elif column.values and column.values.scopes_rows:
                        dropped.add(cell)
                elif not is_missing(text):
                    parsed[cell] = parse(text) if type(text) is str else _parse_typed(parse, text)
            except BadValue as error:
                quoted = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
                causes[cell] = f"“{quoted}” {error}"
        if column.values:
            self._count_values(column, cells, cleaned, causes)
        for position, cell in enumerate(cells) if causes or dropped else ():
            if cell in dropped:
                table.leave_out(position, "Left out as out of scope")
            elif cell in causes:
                self._fault(position, column, causes[cell])
        self._store(column, list(map(parsed.__getitem__, cells)))

    def finish(self) -> None:
        table = self._table
        for position, ((name, cause), *others) in self._faults.items():
            for other, why in others[:_MOST_FURTHER_FAULTS] if name else ():
                cause += f"; column “{table.header_of(other, position)}”: {why}"
            table.reject(table.row_at(position), cause, name)
        for name, column in self._asking.items():
            assert column.values
            answers, unknown, seen = (
                self._matching.answers(column),
                self._unknown[name],
                self._seen[name],
            )
            doubts = column.values.doubts(
                Counter({t: n for t, n in seen.items() if t not in unknown})
            )
            is_scale = sum(map(str.isdigit, column.values.options)) > 4 and not column.values.open
            label = column.values.label or column.title
            for text, count in seen.most_common():
                if (key := value_key(text)) in answers:
                    value = UnknownValue(name, label, text, count, answers[key], answered=True)
                elif is_scale and _NUMBER.fullmatch(text):
                    continue  # A 6 on a scale of 1 to 5 is a slip, not a wording.
                elif text in doubts or text in unknown:
                    suggestion = doubts[text] if text in doubts else column.values.suggest(text)
                    value = UnknownValue(name, label, text, count, suggestion)
                else:
                    continue
                table.account.values.append(value)

    def _cleaned(self, cells: list[str]) -> dict[str, str]:
        """The text of each distinct cell."""
        distinct = dict.fromkeys(cells)
        if self._from_text:
            return dict(zip(distinct, map(unguarded, map(str.strip, distinct)), strict=True))
        # Stripping a typed cell would lose what kind it is.
        return {cell: cell.strip() if type(cell) is str else cell for cell in distinct}

    def _repeat(self, slot: Slot, cells: list[str], dittos: set[str]) -> None:
        """A ditto mark stands for the cell above it."""
        table = self._table
        for position in [at for at, cell in enumerate(cells) if cell in dittos]:
            same_sheet = (
                position and table.block_at(position).sheet == table.block_at(position - 1).sheet
            )
            if same_sheet and cells[position - 1].strip():
                cells[position] = table.rejected.dittos[position, slot[0]] = cells[position - 1]
            else:
                cause = f"“{cells[position].strip()}” repeats the cell above, which is empty"
                self._fault(position, self._columns[slot[0]], cause)
                cells[position] = ""

    def _count_values(
        self,
        column: Column,
        cells: list[str],
        cleaned: dict[str, str],
        causes: dict[str, str],
    ) -> None:
        assert column.values
        name = column.values.name or column.name
        self._asking.setdefault(name, column)
        if column.values.keeps_texts:
            texts = self._table.texts.setdefault(column.name, [""] * len(cells))
            texts[:] = [
                cleaned[cell] or earlier for cell, earlier in zip(cells, texts, strict=True)
            ]
        spelled = {value_key(text): text for text in self._seen[name]}
        for cell, count in Counter(cells).items():
            if is_missing(text := cleaned[cell]) or isinstance(text, Uncalculated):
                continue
            text = spelled.setdefault(value_key(text), " ".join(text.split()))
            self._seen[name][text] += count
            if cell in causes:
                self._unknown[name][text] += count

    def _fault(self, position: int, column: Column, cause: str) -> None:
        if column.optional:
            self._table.leave_blank(position, column.name, cause)
        else:
            self._faults[position].append((column.name, cause))

    def _store(self, column: Column, values: list[Any]) -> None:
        """Where two columns hold one field and both are filled, they must agree."""
        if column.name not in self._filled:
            self._filled.add(column.name)
            self._table.values[column.name] = values
            return
        earlier = self._table.values[column.name]
        for position, (first, second) in enumerate(zip(earlier, values, strict=True)):
            if first is None:
                earlier[position] = second
            elif second is not None and second != first:
                cause = f"the two columns disagree: {first} and {second}"
                self._faults[position].append((column.name, cause))


def _parse_typed(parse: Parser, cell: str) -> Any:
    if isinstance(cell, Uncalculated):
        raise BadValue(
            "is a formula with no saved value. Open the file in Excel, save it, and import it again"
        )
    try:
        return parse(cell)
    except BadValue:
        if isinstance(cell, Shown):
            return parse(cell.stored)
        raise
