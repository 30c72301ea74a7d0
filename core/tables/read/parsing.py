"""From columns of text to values, and to the questions about those that are not known."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from itertools import starmap
from operator import eq
from typing import Any

from core.tables.formats.delimited import DelimitedText, all_unguarded
from core.tables.parse.cells import (
    BadValue,
    ByColumn,
    Parser,
    Shown,
    Uncalculated,
    dittos_among,
    is_missing,
)
from core.tables.parse.columns import OUT_OF_SCOPE, Column, value_key
from core.tables.parse.dates import Dates, date_order
from core.tables.read.account import UnknownValue
from core.tables.read.gathering import Faults, Slot
from core.tables.read.layout import FileLayout
from core.tables.read.table import Table

_LONGEST_QUOTE = 60
_MOST_FURTHER_FAULTS = 3
_IF_BLANKS_REPEAT = (
    "If a blank means the same as above, import the file with “Blanks repeat the cell above” "
    'instead (in a matching file, "blanks": "as-above").'
)
_NUMBER = re.compile(r"[-\d.,]+")


class TableParser:
    """Turns each column's cells into values. Each distinct cell is parsed once."""

    def __init__(self, layout: FileLayout, table: Table, faults: Faults) -> None:
        self._table, self._faults, self._matching = table, faults, layout.matching
        self._columns = layout.finder.columns
        self._from_text = isinstance(layout.source, DelimitedText)
        self._unknown: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._asking: dict[str, Column] = {}
        self._seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._listed: list[tuple[Column, list[str], dict[str, str], dict[str, str]]] = []
        self._with_blanks: list[tuple[Column, list[str]]] = []
        self._filled: set[str] = set()
        self._matching.check_values(layout.columns)

    def parse(self, slot: Slot, cells: list[str]) -> None:
        table, column = self._table, self._columns[slot[0]]
        cleaned = self._cleaned(cells)
        marks = dittos_among(cleaned.values())
        if column.values and not column.values.open:  # "Same" may be one of a question's choices.
            marks = {mark for mark in marks if not column.reads(mark)}
        dittos = {cell for cell, text in cleaned.items() if text in marks} if marks else set()
        blanks = {cell for cell, text in cleaned.items() if not text} if column.repeats else set()
        if blanks and not self._matching.blanks_repeat:
            self._with_blanks.append((column, cells))
            blanks = set()
        if dittos or blanks:
            self._repeat(slot, cells, dittos | blanks)
            cleaned = self._cleaned(cells)
        if column.keeps_texts:
            texts = table.texts.get(column.name, [""] * len(cells))
            table.texts[column.name] = [cleaned[c] or t for c, t in zip(cells, texts, strict=True)]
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
            self._listed.append((column, cells, cleaned, causes))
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
        for column in self._columns.values():
            if column.then:
                column.then(table)
        for each in self._listed:  # By now, rows that tell of nothing are left out.
            self._count_values(*each)
        if unclear := "; ".join(filter(None, starmap(self._unclear_blanks, self._with_blanks))):
            table.account.blanks_unclear = True
            table.account.warnings[f"Blank: {unclear}. {_IF_BLANKS_REPEAT}"] = None
        if repeated := Counter(table.header_of(name) for _, name in table.rejected.dittos):
            counts = ", ".join(f"“{header}” ({count:,})" for header, count in repeated.items())
            table.account.remarks[f"Cells read as the one above: {counts}."] = None
        self._ask()

    def _ask(self) -> None:
        table = self._table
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
            return dict(zip(distinct, all_unguarded(list(map(str.strip, distinct))), strict=True))
        # Stripping a typed cell would lose what kind it is.
        return {cell: cell.strip() if type(cell) is str else cell for cell in distinct}

    def _repeat(self, slot: Slot, cells: list[str], dittos: set[str]) -> None:
        """A ditto mark stands for the cell above it."""
        table = self._table
        for position in [at for at, cell in enumerate(cells) if cell in dittos]:
            same_sheet = (
                position and table.block_at(position).sheet == table.block_at(position - 1).sheet
            )
            if cells[position].strip() == "DO" and self._columns[slot[0]].is_title("DO"):
                cause = "“DO” may be a class or a ditto mark. Write it in full"
                self._fault(position, self._columns[slot[0]], cause)
                cells[position] = ""
            elif same_sheet and cells[position - 1].strip():
                cells[position] = table.rejected.dittos[position, slot[0]] = cells[position - 1]
            elif cells[position].strip():
                cause = f"“{cells[position].strip()}” repeats the cell above, which is empty"
                self._fault(position, self._columns[slot[0]], cause)
                cells[position] = ""

    def _unclear_blanks(self, column: Column, cells: list[str]) -> str:
        """Where a column is blank, if it looks as if it were written only where it changes."""
        table, written = self._table, [cell for cell in cells if cell.strip()]
        if not cells[0].strip() or any(map(eq, written, written[1:])):
            return ""
        has_column = table.having({column.name})
        blanks = [at for at, cell in enumerate(cells) if has_column[at] and not cell.strip()]
        blanks = [at for at in blanks if at not in table.left_out and at not in self._faults]
        if not blanks:
            return ""
        others = f" and {len(blanks) - 1:,} more" * (len(blanks) > 1)
        return f"“{table.header_of(column.name)}” in {table.place_of(blanks[0])}{others}"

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
        unwanted = () if column.values.scopes_rows else self._table.left_out
        counts = Counter(cells) - Counter(cells[position] for position in unwanted)
        spelled = {value_key(text): text for text in self._seen[name]}
        for cell, count in counts.items():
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
                self._fault(position, column, cause)
                earlier[position] = None if column.optional else first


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
