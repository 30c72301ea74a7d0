"""Finding a table's header, which may take several rows, and the field of each column."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from core.tables.formats import limits
from core.tables.formats.sources import Source
from core.tables.parse.cells import fold, is_ditto, is_missing
from core.tables.parse.columns import Column
from core.tables.read.matching import Matcher, Matching, distinct_headers, layout_key

HEADER_WITHIN = 50
"""The header is looked for among this many rows that are not blank."""
MOST_HEADER_ROWS = 6
SAMPLE_ROWS = 30

_INDEX = re.compile(r"\(?(\d{1,3}|[A-Za-z])\)?\.?")
_UNIT = re.compile(r"\([^\W\d][^()]{,20}\)")
_AFTER_LABEL = r"\s*(?::-?|\s{3})\s*|^([^-–]*[^-–\s]) [-–] "
_TICKS = frozenset({"1", "x", "y", "yes", "true", "✓", "✔", "√", "☑", "ü", "हाँ"})
_NO_TICKS = frozenset({"0", "n", "no", "false", "☐", "नहीं", "nil", "✗", "✘"})


class SheetRow(NamedTuple):
    """One row of a sheet, with its merged ranges filled."""

    number: int
    cells: list[str]
    from_above: frozenset[int] = frozenset()
    """The positions that a merged range fills from an earlier row."""
    from_left: frozenset[int] = frozenset()

    def own(self) -> dict[int, str]:
        """The cells that were typed in this row, by position."""
        merged = self.from_above | self.from_left
        return {at: t for at, c in enumerate(self.cells) if (t := c.strip()) and at not in merged}

    def text(self, position: int) -> str:
        return self.cells[position].strip() if position < len(self.cells) else ""


@dataclass(frozen=True)
class Header:
    lines: list[SheetRow]
    parts: list[list[str]]
    """For each column its texts, from the top down."""
    fields: dict[int, str]
    """The field at each matched position."""
    dismissed: frozenset[int] = frozenset()
    """The positions that the user has said to leave out."""
    ticks: dict[int, str] = field(default_factory=dict)
    """Columns that are ticked to mean the value which heads them."""

    @cached_property
    def texts(self) -> list[str]:
        return [" / ".join(parts) for parts in self.parts]

    @cached_property
    def names(self) -> list[str]:
        return distinct_headers(self.texts)

    @cached_property
    def found(self) -> set[str]:
        return set(self.fields.values())

    @property
    def merit(self) -> tuple[int, int]:
        """Most fields matched, then most columns. With no match, the row most like a header."""
        if self.fields:
            return len(self.found), len(self.parts)
        return 0, sum(1 for text in self.texts if text and not fold(text[:20]).isdigit())


def lines_of(source: Source, part: str, *, blank: bool = False) -> Iterator[SheetRow]:
    """The filled rows of a sheet, or with `blank` all of them."""
    rows = source.rows(part)
    waiting = sorted(source.formatting(part).merges, reverse=True)
    open_ranges: list[tuple[int, range, str]] = []
    for index, cells in enumerate(rows):
        if not (open_ranges or (waiting and waiting[-1][0][0] <= index)):
            if blank or any(map(str.strip, cells)):
                yield SheetRow(index + 1, cells)
            continue
        above = frozenset(at for _, columns, _ in open_ranges for at in columns)
        while waiting and waiting[-1][0][0] <= index:
            (_, left), (bottom, right) = waiting.pop()
            if left < len(cells) and left not in above and cells[left].strip():
                open_ranges.append((bottom, range(left, min(right + 1, len(cells))), cells[left]))
        for _, columns, text in open_ranges:
            cells[columns.start : columns.stop] = [text] * len(columns)
        beside = frozenset(at for _, columns, _ in open_ranges for at in columns[1:])
        open_ranges = [each for each in open_ranges if each[0] > index]
        if blank or any(map(str.strip, cells)):
            yield SheetRow(index + 1, cells, above, beside)


def is_tick(cell: str) -> bool | None:
    """None for a cell that is neither a tick nor the lack of one."""
    text = cell.strip().casefold()
    return True if text in _TICKS else False if text in _NO_TICKS or is_missing(text) else None


def is_count(cell: str) -> bool:
    return len(cell) < 3 and cell.isdecimal()


class HeaderFinder:
    """Tells the rows of a header from those of data, for one importer's columns."""

    def __init__(self, name: str, columns: Sequence[Column], matching: Matching) -> None:
        self.matcher = Matcher(columns)
        self.columns = {column.name: column for column in columns}
        self._name, self._matching = name, matching

    def first(self, lines: Iterator[SheetRow]) -> Header | None:
        """The header of a sheet's first table."""
        stated = self._matching.header_row
        lines = (line for line in lines if line.number >= (stated or 0))
        top: list[SheetRow] = []
        singles: list[Header] = []
        for line in islice(lines, 1 if stated else HEADER_WITHIN):
            limits.check_shape(self._name, 1, len(line.cells))
            top.append(line)
            singles.append(self.of([line]))
            if 2 * len(singles[-1].fields) > max(len(line.cells), 8):
                break
        if not singles:
            return None
        best = max(range(len(singles)), key=lambda at: singles[at].merit)
        top += islice(lines, MOST_HEADER_ROWS + SAMPLE_ROWS)
        header = self.around(top, best)
        # The best may head a second table.
        earlier = (self.around(top, at) for at in range(best) if len(singles[at].found) > 1)
        return next((each for each in earlier if self.alike(each, header)), header)

    def around(self, lines: Sequence[SheetRow], at: int) -> Header:
        """The header that `lines[at]` is a row of."""
        start, end = at, at + 1
        header = self.of(lines[start:end])
        while start and end - start < MOST_HEADER_ROWS and self._tops(lines[start - 1], header):
            start -= 1
            header = self.of(lines[start:end])
        while end < min(len(lines), start + MOST_HEADER_ROWS) and self._ends(lines[end], header):
            end += 1
            header = self.of(lines[start:end])
        return self._with_ticks(header, lines[end : end + SAMPLE_ROWS])

    def of(self, lines: Sequence[SheetRow]) -> Header:
        worded = [line for line in lines if not _only_labels_columns(line)] or list(lines)
        parts: list[list[str]] = [[] for _ in range(max(len(line.cells) for line in lines))]
        spanned: set[int] = set()
        for line in worded:
            for at, cell in enumerate(line.cells):
                if not (text := cell.strip()) or text in parts[at]:
                    continue
                if parts[at] and text.startswith("("):  # A unit belongs to the words above it.
                    parts[at][-1] += f" {text}"
                    continue
                if not parts[at] and at in line.from_left:
                    spanned.add(at)
                parts[at].append(text)
        places = [texts for texts in parts if len(texts) == 1 and texts[0].isdigit()]
        if self._are_all_places([texts[0] for texts in places]):
            for texts in places:
                texts[0] = f"Q{texts[0]}"
        key = layout_key([" / ".join(each) for each in parts]) if self._matching.remembered else ""
        remembered = self.matcher.still_valid(self._matching.remembered.get(key, {}))
        matched = self.matcher.match(parts, {**remembered, **self._matching.columns}, spanned)
        fields = {at: name for at, name in matched.items() if name}
        dismissed = frozenset(matched.keys() - fields.keys())
        for column in (c for c in self.columns.values() if c.stand_in):
            if column.name not in fields.values():
                fields = {
                    at: column.name if n == column.stand_in else n for at, n in fields.items()
                }
        return Header(list(lines), parts, fields, dismissed)

    def _are_all_places(self, numbers: list[str]) -> bool:
        """Whether these are the numbers of all the form's questions, in order, as on paper."""
        last = len(numbers)
        in_order = last > 9 and numbers == list(map(str, range(1, last + 1)))
        return (
            in_order and self.matcher.knows(f"Q{last}") and not self.matcher.knows(f"Q{last + 1}")
        )

    def lacking(self, header: Header) -> list[str]:
        """The titles of what an import needs and the header does not have."""
        columns, found = self.columns.values(), header.found
        sets = {c.one_of for c in columns} - {"", *(c.one_of for c in columns if c.name in found)}
        return [c.title for c in columns if c.required and c.name not in found] + sorted(sets)

    def alike(self, header: Header, best: Header) -> bool:
        """Whether a header is of the same kind of table as the file's best.

        One matching word, as in a codebook, does not make a table of data.
        """
        shared = len(header.found & best.found)
        if self.lacking(header) or not shared:
            return False
        same = layout_key(header.texts) == layout_key(best.texts)
        return same or (shared >= 2 and shared >= min(3, len(best.found) / 2))

    def holds_values(self, line: SheetRow, header: Header) -> bool:
        """Whether a cell reads as a value of its column, which a header's or note's would not."""
        own = line.own()
        cells = ((self.columns[name], own[at]) for at, name in header.fields.items() if at in own)
        return any(map(str.isdigit, own.values())) or any(
            not column.reads_any_text and column.reads(text) for column, text in cells
        )

    def labelled_in(self, line: SheetRow) -> dict[str, str]:
        """What a title such as "Name of mine: North" says, by field."""
        pieces = [p for text in line.own().values() for p in re.split(_AFTER_LABEL, text)]
        pieces = [piece for piece in pieces if fold(piece or "")]
        named = [self.matcher.field_of(piece) for piece in pieces]
        return {
            name: value
            for name, value, is_label in zip(named, pieces[1:], named[1:], strict=False)
            if name and not is_label and self.columns[name].in_titles
        }

    def _tops(self, line: SheetRow, header: Header) -> bool:
        """Whether the line above a header is part of it, rather than a title."""
        below, own = header.lines[0], line.own()
        if below.number != line.number + 1:
            return False
        if below.from_above or _only_labels_columns(line):
            return True
        if len(own) < 2 or any(text.isdigit() for text in own.values()):
            return False
        joined = self.of([line, *header.lines])
        gained = [own.get(at, "") for at, name in joined.fields.items() if name not in header.found]
        # One short word that names a field may be the label of a title, as in "Mine | North".
        if len(gained) >= 2 or any(len(text.split()) > 3 for text in gained):
            return True
        if gained and not any(map(self.matcher.field_of, gained)):
            return True  # Neither row names the field by itself, as in "No. of days" over "Lost".
        named = [at for at, texts in enumerate(header.parts) if texts] or [0]
        over_gaps = (at for at in own if not below.text(at))
        return any(at in joined.fields or named[0] < at < named[-1] for at in over_gaps)

    def _ends(self, line: SheetRow, header: Header) -> bool:
        """Whether the line below a header is still part of it, rather than its first record."""
        if line.from_above:
            return True
        own = line.own()
        if _only_labels_columns(line):
            # 1, 2, 3 may also be somebody's answers.
            cells = [(self.columns[name], line.text(at)) for at, name in header.fields.items()]
            return not all(map(str.isdigit, own.values())) or any(
                text and not column.reads(text) for column, text in cells
            )
        if own and all(_UNIT.fullmatch(text) for text in own.values()):
            return True
        # Words under a merged header and nowhere else are its parts, even "Given" and "Refused".
        spanned = header.lines[-1].from_left
        under = all(at in spanned or at + 1 in spanned for at in own)
        worded = not any(text.isdigit() or is_tick(text) for text in own.values())
        if (
            under
            and worded
            and 1 < len(own) < len(header.parts) - 1
            and len(set(own.values())) == len(own)
        ):
            return True
        if line.number != header.lines[-1].number + 1 or self.holds_values(line, header):
            return False
        naming = sum(1 for text in own.values() if self.matcher.field_of(text))
        if naming >= 2 and 2 * naming >= len(own):
            return True
        fills_gaps = any(at < len(header.parts) and not header.parts[at] for at in own)
        under_spans = not header.lines[-1].from_left.isdisjoint(own)
        needed = (at for at, name in header.fields.items() if self.columns[name].required)
        lacks_needed = own.keys().isdisjoint(needed) and any(
            column.required for column in self.columns.values()
        )
        if (fills_gaps or under_spans) and lacks_needed and len(own) > 1:
            return True
        return bool(naming) and bool(self.of([*header.lines, line]).found - header.found)

    def _with_ticks(self, header: Header, sample: Sequence[SheetRow]) -> Header:
        """A field may have a column for each of its values, or stand under a misleading header."""
        fields = dict(header.fields)
        sample = [line for line in sample if len(line.own()) > 1]  # Not titles.
        ticks: dict[int, str] = {}
        said = self._matching.columns
        filled = {
            at: [text for line in sample if not is_missing(text := line.text(at))]
            for at, parts in enumerate(header.parts)
            if parts and at not in header.dismissed
        }
        for column in self.columns.values():
            if (is_value := column.ticked) is None:
                continue
            own = {at for at, name in header.fields.items() if name == column.name}
            ticked = {
                at: header.parts[at][-1]
                for at, texts in filled.items()
                if (is_value(header.parts[at][-1]) or (at in own and header.names[at] in said))
                and self._holds_ticks(header, at, texts, column)
            }
            if len(ticked) >= 2 and own <= ticked.keys():
                ticks |= ticked
                fields |= dict.fromkeys(ticked, column.name)
        for column in self.columns.values():
            if column.fits and column.name not in fields.values():
                shares = {
                    at: column.fits(header.texts[at], texts)
                    for at, cells in filled.items()
                    for texts in [[cell for cell in cells if not is_ditto(cell)]]
                    if texts
                    and not (at in fields and self.columns[fields[at]].required)
                    and at not in ticks
                    and header.names[at] not in self._matching.columns
                }
                if shares and max(shares.values()) >= 0.5:
                    fields[max(shares, key=lambda at: (shares[at], at not in fields))] = column.name
        return Header(header.lines, header.parts, fields, header.dismissed, ticks)

    def _holds_ticks(self, header: Header, at: int, texts: list[str], column: Column) -> bool:
        """A column that is also known as another field, such as days away, must hold only ticks."""
        odd = [text for text in texts if is_tick(text) is None]
        if header.fields.get(at, column.name) != column.name:
            return not odd
        if column.counts_people and not re.search("(?i)day|hour|shift", header.texts[at]):
            odd = [text for text in odd if not is_count(text)]
        return 4 * len(odd) <= len(texts) + 1


def _only_labels_columns(line: SheetRow) -> bool:
    """Whether a row just numbers or letters the columns, or holds a survey tool's ids for them."""
    texts = list(line.own().values())
    if len(texts) > 1 and all(text.startswith('{"') for text in texts):
        return True
    marks = [mark[1] for text in texts if (mark := _INDEX.fullmatch(text))]
    if len(marks) < max(3, len(texts)):
        return False
    places = [int(mark) if mark.isdigit() else ord(mark.lower()) for mark in marks]
    return places == list(range(places[0], places[0] + len(places)))


def filled_rows(source: Source, part: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, as they are stored, numbered as a spreadsheet shows them."""
    rows = enumerate(source.rows(part), start=1)
    return ((number, cells) for number, cells in rows if any(map(str.strip, cells)))
