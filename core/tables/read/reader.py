"""The one reader, for surveys, rosters, incidents and files to score."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from core.progress import SILENT, Progress
from core.tables.errors import TableError
from core.tables.parse.cells import BadValue, Parser, fold, is_missing
from core.tables.parse.columns import Column
from core.tables.parse.dates import Dates
from core.tables.read import limits
from core.tables.read.delimited import DelimitedText, unguarded
from core.tables.read.locating import (
    Place,
    aligned_rows,
    check_place,
    filled_rows,
    locate,
    rival_sheets,
)
from core.tables.read.matching import Matching, distinct_headers
from core.tables.read.receipt import CAUSE_HEADER, ROW_HEADER
from core.tables.read.sources import Source, open_source
from core.tables.read.table import Table
from core.tables.write.writer import SIMULATED
from core.text import counted, listed

_MARK, _YES = -1, ("yes", "y", "true", "1")
_BATCH = 1_000
_LONGEST_QUOTE = 60
_MOST_FURTHER_FAULTS = 3
_TOTAL = re.compile(r"(?i)\s*((grand |sub-? ?)?totals?|sum|mean|count|कुल( योग)?|योग)[\s:]*")
_FIGURE = re.compile(r"[\d\s.,%-]+")

Faults = dict[int, list[tuple[str, str]]]
"""For each faulty row, by its index: the field (blank for the whole row) and the cause."""


def read_table(
    path: Path,
    columns: Sequence[Column],
    matching: Matching | None = None,
    progress: Progress = SILENT,
    *,
    aligned: bool = False,
) -> Table:
    """Read the wanted columns of a file. Bad rows are rejected; a bad file raises `TableError`.

    `aligned` keeps blank rows among the data, so that results pasted beside it line up.
    """
    matching = matching or Matching()
    progress.report(0, f"Opening {path.name}")
    source = open_source(path, progress)
    places = locate(path, source, columns, matching)
    place = places[0]
    check_place(place, columns)
    _check_corrections(place, matching)
    if rivals := rival_sheets(source, places):
        raise TableError(
            f"{path.name} has data on several sheets: {', '.join([place.part, *rivals])}. "
            "Import them one at a time, choosing the sheet (on the command line, --sheet)."
        )
    rows = (
        aligned_rows(source, place)
        if aligned
        else filled_rows(source, place.part, place.header_row)
    )
    totals: list[str] = []
    if not aligned:
        rows = _without_totals(rows, totals)
    table = parse_rows(source, place, rows, columns, matching.day_first, progress.part(0.1, 1))
    if not table:
        raise TableError(f"{path.name} has a header but no rows below it.")
    table.notes += _unused_columns(place)
    if totals:
        table.notes.append(f"Left out as totals: row {listed(totals)}.")
    return table


def _without_totals(
    rows: Iterable[tuple[int, list[str]]], left_out: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """Only the rows that end a table can be its totals, and they hold nothing but figures."""
    held = []
    for row in rows:
        filled = filter(str.strip, row[1])
        if _TOTAL.fullmatch(next(filled)) and all(map(_FIGURE.fullmatch, filled)):
            held.append(row)
        else:
            yield from held
            held.clear()
            yield row
    left_out += (str(number) for number, _ in held)


def parse_rows(
    source: Source,
    place: Place,
    rows: Iterable[tuple[int, list[str]]],
    columns: Sequence[Column],
    day_first: bool | None,
    progress: Progress = SILENT,
) -> Table:
    numbers, texts, faults = _gather(source, place, rows, progress.part(0, 0.75, "Reading rows"))
    table = Table(place, columns, numbers)
    # The mark is read whatever the matching says, so that it cannot be left out by mistake.
    marks = texts.pop(_MARK, ())
    table.simulated = [index for index, cell in enumerate(marks) if fold(cell) in _YES]
    by_name = {column.name: column for column in columns}
    from_text = isinstance(source, DelimitedText)
    filled: set[str] = set()
    for done, (position, name) in enumerate(place.fields.items()):
        progress.report(0.75 + 0.25 * done / len(place.fields), "Checking values")
        cells = texts.pop(position)
        cleaned = {
            cell: unguarded(cell.strip()) if from_text else _stripped(cell)
            for cell in dict.fromkeys(cells)
        }
        parse = by_name[name].parse
        if isinstance(parse, Dates):
            parse = parse.parser(cleaned.values(), place.headers[position], day_first)
        values = _parse_column(name, cells, cleaned, parse, faults)
        if name in filled:
            values = _combine(name, table.values[name], values, faults)
        table.values[name] = values
        filled.add(name)
    for index, found in faults.items():
        (name, cause), others = found[0], found[1:]
        if name:
            cause += "".join(
                f"; column “{table.header_of(other)}”: {why}"
                for other, why in others[:_MOST_FURTHER_FAULTS]
            )
        table.reject(table.row_at(index), cause, name)
    return table


def _stripped(cell: str) -> str:
    # str.strip would turn a DateCell into plain text.
    return cell.strip() if type(cell) is str else cell


def _gather(
    source: Source, place: Place, rows: Iterable[tuple[int, list[str]]], progress: Progress
) -> tuple[list[int], dict[int, list[str]], Faults]:
    """Row numbers, the text of each matched column, and the rows of the wrong length."""
    width = len(place.headers)
    named = max(at for at, header in enumerate(place.headers) if header or at in place.fields) + 1
    numbers: list[int] = []
    texts: dict[int, list[str]] = {position: [] for position in place.fields}
    # Equal cells share one string, so a column of codes costs a pointer a row.
    shared: dict[int, dict[str, str]] = {position: {} for position in place.fields}
    faults: Faults = defaultdict(list)
    short: dict[int, int] = {}
    writes_blank_ends = False
    first, first_header = next((at, header) for at, header in enumerate(place.headers) if header)
    mark = next((at for at, text in enumerate(place.headers) if fold(text) == SIMULATED), None)
    marks: list[str] = []
    rows = iter(rows)
    while batch := list(islice(rows, _BATCH)):
        progress.report(source.fraction_read())
        kept = []
        for number, cells in batch:
            length = len(cells)
            cells += [""] * (width - length)
            if cells[first].strip() == first_header and _repeats_header(cells, place):
                continue
            if length < named:
                short[len(numbers)] = length
            elif length > width and any(map(str.strip, cells[width:])):
                faults[len(numbers)].append(("", _wrong_length(length, width)))
            elif not cells[length - 1]:
                writes_blank_ends = True
            numbers.append(number)
            kept.append(cells)
        limits.check_shape(place.path.name, len(numbers), width)
        for position, column in texts.items():
            share = shared[position].setdefault
            column.extend([share(cells[position], cells[position]) for cells in kept])
        marks += [] if mark is None else [cells[mark] for cells in kept]
    texts[_MARK] = marks
    # Some programs leave out the blank cells that end a row. Otherwise a short row has lost a
    # cell somewhere, and what follows it stands under the wrong headers.
    if writes_blank_ends or len(short) == 1:
        for index, length in short.items():
            faults[index].append(("", _wrong_length(length, named)))
    return numbers, texts, faults


def _repeats_header(cells: Sequence[str], place: Place) -> bool:
    return all(cell.strip() == header for cell, header in zip(cells, place.headers, strict=False))


def _wrong_length(length: int, width: int) -> str:
    return (
        f"it has {counted(length, 'value')} where the header has {width}. "
        "Look for a stray or missing separator or quote"
    )


def _parse_column(
    name: str, cells: list[str], cleaned: dict[str, str], parse: Parser, faults: Faults
) -> list[Any]:
    """Parse each distinct cell once, and note the rows whose cell is bad."""
    parsed: dict[str, Any] = dict.fromkeys(cleaned)
    causes: dict[str, str] = {}
    for cell, text in cleaned.items():
        if is_missing(text):
            continue
        try:
            parsed[cell] = parse(text)
        except BadValue as error:
            quoted = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
            causes[cell] = f"“{quoted}” {error}"
    if causes:
        for index, cell in enumerate(cells):
            if cell in causes:
                faults[index].append((name, causes[cell]))
    return list(map(parsed.__getitem__, cells))


def _combine(name: str, earlier: list[Any], later: list[Any], faults: Faults) -> list[Any]:
    """One column from two that hold the same field. Where both are filled they must agree."""
    for index, (first, second) in enumerate(zip(earlier, later, strict=True)):
        if first is None:
            earlier[index] = second
        elif second is not None and second != first:
            faults[index].append((name, f"the two columns disagree: {first} and {second}"))
    return earlier


def _check_corrections(place: Place, matching: Matching) -> None:
    headers = set(map(fold, distinct_headers(place.headers)))
    for header, name in matching.columns.items():
        if name and fold(header) not in headers:
            raise TableError(
                f"The matching names a column “{header}”, but {place.path.name} has none."
            )


def _unused_columns(place: Place) -> list[str]:
    unused = [
        f"“{header[:_LONGEST_QUOTE]}”"
        for position, header in enumerate(place.headers)
        if position not in place.fields and header not in ("", ROW_HEADER, CAUSE_HEADER, SIMULATED)
    ]
    return [f"Columns not used: {listed(unused)}."] if unused else []
