"""From records to columns of text, with a check that nothing vital is passed over."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from operator import attrgetter, itemgetter

from core.progress import Progress
from core.tables.errors import TableError
from core.tables.formats import limits
from core.tables.parse.cells import (
    fold,
    is_missing,
)
from core.tables.parse.columns import Column
from core.tables.read.account import Account
from core.tables.read.blocks import PERIOD, Block, Record
from core.tables.read.layout import FileLayout
from core.tables.read.locating import Header, is_tick
from core.tables.read.matching import (
    CAUSE_HEADER,
    NOTES,
    ROW_HEADER,
    SHEET_NAME,
    TITLE_ABOVE,
)
from core.tables.write.writer import SIMULATED
from core.text import counted, listed

_BATCH = 200  # Small, so that rows are freed before the garbage collector has to visit them.

Faults = defaultdict[int, list[tuple[str, str]]]
"""For each faulty record, by its position: the field (blank for the whole row) and the cause."""
Slot = tuple[str, int]
"""A field, and which of its columns: forms with branches repeat a question."""


class Gathered:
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
        self._dismissed_before: set[str] = set()
        self._short: dict[int, tuple[int, int]] = {}
        self._writes_blank_ends = False

    def take(self, records: Iterable[Record], progress: Progress) -> None:
        for _, run in groupby(records, attrgetter("block")):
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
        regular = set(map(len, rows)) == {width} and not any(map(attrgetter("fault"), batch))
        self._writes_blank_ends |= regular and not all(map(itemgetter(-1), rows))
        for position, record in enumerate(() if regular else batch, start):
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
                if self._guarded and not (at in header.dismissed and self._is_said(header, at)):
                    self._unmatched[name].update(columns[at])
                    self._dismissed_before.update([name] * (at in header.dismissed))
        for name, (_, text) in block.constants.items():
            self._extend((name, 0), start, [text] * len(rows))

    def _is_said(self, header: Header, at: int) -> bool:
        """Whether this very import, or a file of rejected rows, says what a column is."""
        said = set(map(fold, self._layout.matching.columns))
        texts = (header.names[at], *header.parts[at])
        return ROW_HEADER in header.texts or not said.isdisjoint(map(fold, texts))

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
            if (
                name
                and text in (SHEET_NAME, TITLE_ABOVE)
                and not layout.finder.columns[name].in_titles
            ):
                titled = ", ".join(c.title for c in layout.columns if c.in_titles) or "nothing"
                raise TableError(f"“{text}” can give {titled}. Give {name} a column of its own.")
        for column in self._guarded:
            self._guard(column)
        self._remark(blocks)
        if self._account.several_sheets:
            rows = Counter[str]()
            ends = [start for start, _ in self.blocks[1:]] + [len(self.numbers)]
            for (start, block), end in zip(self.blocks, ends, strict=False):
                rows[block.sheet] += end - start
            sheets = listed((f"“{name}” ({count:,})" for name, count in rows.items()), 24)
            self._account.remarks[f"Rows read from each sheet: {sheets}."] = None

    def _guard(self, column: Column) -> None:
        """Refuse the file if a column, a note or a sheet that is not stored may hold this field."""
        assert column.guard
        layout, title = self._layout, column.title.lower()
        given = self.texts.get((column.name, 0), [""])
        always = not any(is_missing(cell.strip()) for cell in set(given))
        for name, cells in self._unmatched.items():
            filled = {cell.strip() for cell in cells if not is_missing(cell.strip())}
            # What was said of another file clears the header, but not what these cells say.
            header = "" if name in self._dismissed_before else name
            if filled and column.guard(header, filled, always):
                cells = {f"“{text[:80]}”" for text in filled if column.guard("", {text}, always)}
                quoted = f", as it says {listed(sorted(cells), 3)}" * bool(cells)
                raise TableError(
                    f"The column “{name}” may hold {title}{quoted}. Match it to {column.title}, or "
                    f'choose Not used for it (in a matching file, "{name}": "{column.name}" or '
                    "null)."
                )
        sheets = [
            s for s in layout.source.parts if layout.source.sheets and layout.matching.sheet is None
        ]
        sheets = [sheet for sheet in sheets if sheet not in layout.matching.without_sheets]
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
        for column in (column for column in layout.columns if column.repeats and column.shared):
            lacking = [b for b in blocks if column.name not in (*b.header.found, *b.constants)]
            if self._account.several_sheets and 0 < len(lacking) < len(blocks):
                sheets = listed(dict.fromkeys(f"“{block.sheet}”" for block in lacking))
                warning = f"Unlike the others, sheet {sheets} has no column for {column.title}."
                self._account.warnings[f"{warning} If it has, match it."] = None
        for column in (column for column in layout.columns if column.in_titles):
            without = [b for b in blocks if column.name not in (*b.header.found, *b.constants)]
            title = column.title.lower()
            for place, text in filter(None, (block.constants.get(column.name) for block in blocks)):
                remarks[f"The {title} “{text}” is taken from the {place.strip('()')}."] = None
            if column.titled:
                continue
            taken = {text for block in blocks for _, text in block.constants.values()}
            for place, texts in (
                (SHEET_NAME, {b.sheet for b in without}),
                (TITLE_ABOVE, {b.title for b in without}),
            ):
                texts = {text for text in texts if text and not PERIOD.search(text)} - taken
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
