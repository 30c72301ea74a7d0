"""A file laid out as a person sees it: its tables, and what each of their rows is.

Every filled row becomes a record, a row of a header, or an entry in the `Account`.
"""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

from core.tables.errors import TableError
from core.tables.parse.cells import fold, is_missing
from core.tables.parse.columns import Column
from core.tables.read import account as reasons
from core.tables.read.account import Account
from core.tables.read.locating import (
    MOST_HEADER_ROWS,
    SAMPLE_ROWS,
    Header,
    HeaderFinder,
    SheetRow,
    is_count,
    lines_of,
)
from core.tables.read.matching import SHEET_NAME, TITLE_ABOVE, Matching, layout_key
from core.tables.read.sources import Source

_TOTAL_WORD = (
    r"((grand|sub|net)[ -]?)?totals?|(carried|brought) (forward|over)|[bc]/f|कुल|योग|महायोग"
)
_TOTAL = re.compile(
    rf"(?i)({_TOTAL_WORD})([\s:.(-]+((for|of|in|up ?to)\b.{{1,30}}|(\S+ ?){{0,3}}))?"
    rf"|(\S+ ){{1,3}}({_TOTAL_WORD})[\s:.-]*"
)
_STATISTIC = re.compile(
    r"(?i)(overall |group )?(sum|count|n|mean|average|avg|median|mode|max(imum)?|min(imum)?|s\.?d"
    r"|st(an)?d(ard)?\.? ?dev\w*|variance|highest|lowest|range|औसत)( scores?)?( \(.*\))?[\s:.]*"
)
_FIGURE = re.compile(r"[-+]?[\d\s.,]*%?|\d+ [^\W\d]+\.?|#DIV/0!")
_SIGNATURE = re.compile(r"(?i)\W*(sd/|signature\b|(signed|prepared|checked|verified) by\b|note ?:)")
_LONGEST_LABEL = 60
_GLANCE = 4
"""How many of a row's filled cells are looked at to see that it is an ordinary record."""

UNCLEAR_LINE = (
    "it may continue the row above or be a record of its own. "
    "Join it to that row, or fill in its other cells"
)
UNCLEAR_TOTAL = (
    "it has words where the row above has a number, and otherwise only figures, so it may be a "
    "summary. Delete it if so; if not, give it a number or clear that cell"
)


@dataclass(frozen=True)
class Block:
    """A run of records under one header and one title."""

    sheet: str
    header: Header
    title: str = ""
    constants: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For a field that has no column: where its value stands instead, and the value."""


@dataclass(slots=True)
class Record:
    block: Block
    number: int
    cells: list[str]
    fault: str = ""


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
        self.best_part = max(self.headers, key=lambda part: self.headers[part].merit)
        self.best = self.headers[self.best_part]
        self.parts = [
            part
            for part, header in self.headers.items()
            if part == self.best_part or (source.sheets and self.finder.alike(header, self.best))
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
        if len(repeats) > 1 and min(repeats.values()) > 1 and any(c.required for c in self.columns):
            raise TableError(
                f"{self.path.name} has tables side by side. Move one below the other, or to a "
                "sheet of its own."
            )
        if lacking := self.finder.lacking(self.best):
            raise TableError(
                f"{self.path.name} has no column for: {', '.join(lacking)}. "
                "Add or rename the column, or match it by hand."
            )

    def records(self, account: Account, *, aligned: bool = False) -> Iterator[Record]:
        """All records in the file's order. `aligned` also keeps blank rows, totals and notes."""
        account.several_sheets = len(self.parts) > 1
        for sheet in self.source.sheets:
            if reason := sheet not in self.parts and self._why_not_read(sheet):
                account.sheets[sheet] = reason
        for part in self.parts:
            yield from _SheetWalk(self, part, account, aligned).records()

    def _parts(self) -> Sequence[str]:
        source, sheet = self.source, self.matching.sheet
        if sheet is None or not source.sheets:
            return source.parts
        if sheet not in source.sheets:
            only = ", ".join(source.sheets)
            raise TableError(f"{self.path.name} has no sheet “{sheet}”, only {only}.")
        return [sheet]

    def _why_not_read(self, sheet: str) -> str:
        if self.matching.sheet is not None:
            return "another was chosen"
        if sheet not in self.source.parts:
            return "it is hidden"
        if header := self.headers.get(sheet):
            lacking = ", ".join(self.finder.lacking(header))
            return f"it has no column for {lacking}" if lacking else "it has few of the columns"
        return ""


class _SheetWalk:
    """Goes down one sheet, and says of each row what it is."""

    def __init__(self, layout: FileLayout, part: str, account: Account, aligned: bool) -> None:
        self._layout, self._finder, self._account = layout, layout.finder, account
        self._part, self._aligned = part, aligned
        self._sheet = part if layout.source.sheets else ""
        self._lines = lines_of(layout.source, part, blank=aligned)
        self._ahead: deque[SheetRow] = deque()
        self._title = ""
        self._labelled: dict[str, str] = {}
        self._block = Block(self._sheet, layout.headers[part])
        self._wanted = True
        self._numbered = False
        """Whether the table's rows begin with a serial number or an id."""
        self._header_texts: set[str] = set()
        self._stands_out = lru_cache(4096)(self._could_be_label)

    def records(self) -> Iterator[Record]:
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
        for record in self._aligned_records() if self._aligned else self._true_records():
            if record.number - 1 in looks.struck_rows and not self._aligned:
                self._note("Left out, as struck through", record.number)
                continue
            if len(record.cells) > 1 and record.cells[1] in (UNCLEAR_LINE, UNCLEAR_TOTAL):
                self._check_mended(record)
            if record.number - 1 in looks.hidden_rows:
                self._note("Read, though hidden in the file", record.number)
            if record.block.header.ticks:
                yield from self._people(record)
            else:
                yield record

    def _check_mended(self, record: Record) -> None:
        """In a file of rejected rows, one that was in doubt stays so until it has been changed."""
        row, cause = SheetRow(record.number, record.cells), record.cells[1]
        fields = record.block.header.fields.items()
        filled = [at for at, n in fields if row.text(at) and not self._finder.columns[n].in_titles]
        if cause == UNCLEAR_LINE:
            record.fault = cause * (len(filled) < 2)
        elif _starts_with_words(SheetRow(0, record.cells[2:])):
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

    def _next(self) -> SheetRow | None:
        return self._ahead.popleft() if self._ahead else next(self._lines, None)

    def _true_records(self) -> Iterator[Record]:
        held: Record | None = None  # The next row may yet continue it.
        last, counted = 0, False
        while line := self._next():
            adjacent = held is not None and line.number == last + 1
            glance = line.cells[:_GLANCE]
            if not all(map(str.strip, glance)):
                glance = list(islice(filter(str.strip, line.cells), _GLANCE))
            last = line.number
            plain = (
                adjacent
                and self._wanted
                and (len(glance) == _GLANCE or len(glance) >= len(self._block.header.fields))
                and not (self._numbered and _starts_with_words(line))
                and not (line.from_above or line.from_left or any(map(self._stands_out, glance)))
            )
            if plain:
                fault: str | None = ""
            elif self._starts_table(line):
                fault, counted = None, False
            else:
                fault = self._classify(line, held if adjacent else None, counted)
                if fault is reasons.CONTINUATIONS:
                    continue
            if held:
                yield held
            held = None if fault is None else Record(self._block, line.number, line.cells, fault)
            if held and not counted:
                counted, self._numbered = True, self._starts_with_number(line)
        if held:
            yield held

    def _aligned_records(self) -> Iterator[Record]:
        blank: list[Record] = []
        while line := self._next():
            width = len(self._block.header.parts)
            if not any(map(str.strip, line.cells)):
                # A line without even separators is only spacing.
                if len(line.cells) > 1 or width == 1:
                    blank.append(Record(self._block, line.number, [""] * width))
            elif not (
                any(map(self._stands_out, line.cells[:_GLANCE])) and self._starts_table(line)
            ):
                yield from blank
                blank.clear()
                yield Record(self._block, line.number, line.cells)

    def _classify(self, line: SheetRow, above: Record | None, counted: bool) -> str | None:
        """A record's fault, which is usually empty; or None for a row that is no record."""
        own, header = line.own(), self._block.header
        matched = {at: text for at, text in own.items() if at in header.fields}
        if not self._wanted:
            self._note(reasons.OTHER_TABLE, line.number)
            return None
        if not own:  # All of it is merged with the row above.
            return reasons.CONTINUATIONS
        if counted and _is_total(own):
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
            self._block = self._block_under(header)
            return None
        only_figures = all(map(_FIGURE.fullmatch, list(own.values())[1:]))
        return UNCLEAR_TOTAL if only_figures and self._numbered and _starts_with_words(line) else ""

    def _is_note(self, line: SheetRow, own: dict[int, str]) -> bool:
        header = self._block.header
        if len(own) == 2 and self._labelled_in(line):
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
        if _SIGNATURE.match(text):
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

    def _could_be_label(self, cell: str) -> bool:
        """A quick test of one cell, which spares most rows the slow ones."""
        text = cell.strip()
        if text in self._header_texts:
            return True
        return (
            len(text) <= _LONGEST_LABEL
            and not text[-1:].isdigit()
            and bool(self._finder.matcher.knows(text) or _is_total_label(text))
        ) or text[:5].lower() == "total"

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
        self._ahead += islice(
            self._lines, max(0, MOST_HEADER_ROWS + SAMPLE_ROWS - len(self._ahead))
        )
        found = self._finder.around([line, *self._ahead], 0)
        header = replace(header, lines=found.lines) if found.parts == header.parts else found
        for _ in header.lines[1:]:
            self._ahead.popleft()
        self._start_table(header)
        return True

    def _start_table(self, header: Header) -> None:
        layout, self._numbered = self._layout, False
        self._wanted = header is layout.headers[self._part] or self._finder.alike(
            header, layout.best
        )
        for line in () if self._wanted else header.lines:
            self._note(reasons.OTHER_TABLE, line.number)
        self._block = self._block_under(header)
        texts = {
            text for line in header.lines for text in line.own().values() if not text.isdigit()
        }
        if not texts <= self._header_texts:
            self._header_texts |= texts
            self._stands_out.cache_clear()

    def _take_note(self, line: SheetRow) -> None:
        self._note(reasons.TITLES, line.number)
        self._title = " ".join(line.own().values())
        self._account.texts[" ".join(self._title.split())] = None
        self._labelled |= self._labelled_in(line)

    def _labelled_in(self, line: SheetRow) -> dict[str, str]:
        """What a title such as "Name of mine: North" says, by field."""
        pieces = [p for text in line.own().values() for p in re.split(r"\s*(?::-?|\s{3})\s*", text)]
        pieces = [piece for piece in pieces if fold(piece)]
        named = [self._finder.matcher.field_of(piece) for piece in pieces]
        return {
            name: value
            for name, value, is_label in zip(named, pieces[1:], named[1:], strict=False)
            if name and not is_label and self._finder.columns[name].in_titles
        }

    def _block_under(self, header: Header) -> Block:
        """A field without a column may stand in a title, or be the name of the sheet."""
        constants = {}
        said = self._layout.matching.corrections_for(self._layout.key)
        for column in self._finder.columns.values():
            if not column.in_titles or column.name in header.found:
                continue
            places = {TITLE_ABOVE: self._labelled.get(column.name, self._title)}
            places[SHEET_NAME] = self._sheet
            # If one sheet is named after a mine, all are.
            peers = {TITLE_ABOVE: [self._title], SHEET_NAME: self._layout.parts}
            chosen = [place for place in places if said.get(place) == column.name] or [
                place
                for place, text in places.items()
                if place not in said
                and (
                    text == self._labelled.get(column.name) or any(map(column.lists, peers[place]))
                )
            ]
            if chosen and places[chosen[0]]:
                constants[column.name] = chosen[0], places[chosen[0]]
        return Block(self._sheet, header, self._title, constants)

    def _note(self, reason: str, number: int) -> None:
        self._account.rows[reason, self._sheet].append(number)


def _starts_with_words(line: SheetRow) -> bool:
    text = line.cells[0].strip()
    if text[-1:].isdigit() or is_missing(text):
        return False
    return any(map(str.isalpha, text)) and (" " in text or not any(map(str.isdigit, text)))


def _is_total_label(text: str) -> bool:
    return bool(_STATISTIC.fullmatch(text) or _TOTAL.fullmatch(text))


def _is_total(own: dict[int, str]) -> bool:
    """Figures and a word such as Total, perhaps beside the name of what is totalled."""
    texts = list(own.values())
    words = [text for text in texts if not _FIGURE.fullmatch(text) and not text.startswith("=")]
    if not 0 < len(words) <= 2 or max(map(len, words)) > _LONGEST_LABEL:
        return False
    if len(words) == 2:
        return any(re.fullmatch(rf"(?i)({_TOTAL_WORD})\W*", word) for word in words) and not any(
            map(str.isdigit, words[0] + words[1])
        )
    return bool(_TOTAL.fullmatch(words[0]) or (_STATISTIC.fullmatch(texts[0])))
