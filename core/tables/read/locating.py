"""Finding the table in a file: its sheet or separator, its header row and its columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from core.tables.errors import TableError
from core.tables.parse.cells import fold
from core.tables.parse.columns import Column
from core.tables.read import limits
from core.tables.read.delimited import SEPARATORS
from core.tables.read.matching import Matcher, Matching, distinct_headers, layout
from core.tables.read.sources import Source
from core.tables.read.workbooks import Workbook

HEADER_WITHIN = 50
"""The header is looked for among this many rows that are not blank."""


@dataclass(frozen=True)
class Place:
    """Where the table lies in its file."""

    path: Path
    part: str
    """The sheet of a workbook, or the separator of a text file."""
    header_row: int
    headers: list[str]
    fields: dict[int, str]
    """The field at each matched position."""

    def headers_of(self, name: str) -> str:
        names = distinct_headers(self.headers)
        return " / ".join(names[at] for at, field in self.fields.items() if field == name)


def filled_rows(source: Source, part: str, after: int = 0) -> Iterator[tuple[int, list[str]]]:
    """The rows below row `after` that hold anything, numbered as a spreadsheet shows them."""
    for number, cells in enumerate(source.rows(part), start=1):
        if number > after and any(map(str.strip, cells)):
            yield number, cells


def aligned_rows(source: Source, place: Place) -> Iterator[tuple[int, list[str]]]:
    """The rows below the header, with the blank ones that lie among them."""
    width = len(place.headers)
    blank: list[int] = []
    for number, cells in islice(enumerate(source.rows(place.part), 1), place.header_row, None):
        if any(map(str.strip, cells)):
            yield from ((earlier, [""] * width) for earlier in blank)
            blank.clear()
            yield number, cells
        elif len(cells) > 1 or width == 1:  # A line without even separators is only spacing.
            blank.append(number)


def locate(
    path: Path, source: Source, columns: Sequence[Column], matching: Matching
) -> list[Place]:
    """The best header row of each sheet or separator, the best of them first."""
    matcher = Matcher(columns)
    places = [
        place
        for part in _parts(path, source, matching.sheet)
        if (place := _best_header(path, source, part, matcher, matching))
    ]
    if not places:
        below = f" in row {matching.header_row}" if matching.header_row else ""
        raise TableError(f"{path.name} is empty{below}.")
    return sorted(places, key=_merit, reverse=True)


def check_place(best: Place, columns: Sequence[Column]) -> None:
    """Refuse a file that lacks the columns to import from."""
    name, found = best.path.name, set(best.fields.values())
    if not found:
        headers = ", ".join(f"“{header[:40]}”" for header in best.headers[:4] if header)
        wanted = ", ".join(f"“{column.title}”" for column in columns[:6])
        raise TableError(
            f"No column of {name} was recognised. Its headers begin {headers}; expected are "
            f"headers such as {wanted}. Rename the columns, or match them by hand."
        )
    lacking = [c.title for c in columns if c.required and c.name not in found]
    lacking += {c.one_of for c in columns} - {"", *(c.one_of for c in columns if c.name in found)}
    if lacking:
        raise TableError(
            f"{name} has no column for: {', '.join(lacking)}. "
            "Add or rename the column, or match it by hand."
        )


def rival_sheets(source: Source, places: Sequence[Place]) -> list[str]:
    """Other sheets that fit as well as the best, such as one sheet for each mine."""
    if not isinstance(source, Workbook):
        return []
    found = set(places[0].fields.values())
    return [
        place.part
        for place in places[1:]
        if set(place.fields.values()) >= found
        # One matching word, as in a codebook, does not make a sheet of data.
        and (len(found) > 1 or layout(place.headers) == layout(places[0].headers))
    ]


def _parts(path: Path, source: Source, sheet: str | None) -> Sequence[str]:
    if not isinstance(source, Workbook):
        return SEPARATORS
    if sheet is None:
        return [name for name in source.sheets if name not in source.hidden]
    if sheet not in source.sheets:
        raise TableError(f"{path.name} has no sheet “{sheet}”, only {', '.join(source.sheets)}.")
    return [sheet]


def _best_header(
    path: Path, source: Source, part: str, matcher: Matcher, matching: Matching
) -> Place | None:
    rows = filled_rows(source, part, after=(matching.header_row or 1) - 1)
    candidates = []
    for number, cells in islice(rows, 1 if matching.header_row else HEADER_WITHIN):
        limits.check_shape(path.name, 1, len(cells))
        headers = [cell.strip() for cell in cells]
        remembered = matching.remembered.get(layout(headers), {}) if matching.remembered else {}
        corrections = {**matcher.still_valid(remembered), **matching.columns}
        candidates.append(Place(path, part, number, headers, matcher.match(headers, corrections)))
        if 2 * len(candidates[-1].fields) > max(len(headers), 8):
            break
    return max(candidates, key=_merit, default=None)


def _merit(place: Place) -> tuple[int, int]:
    """Most fields matched, then most columns. With no match, the row most like a header."""
    if place.fields:
        return len(set(place.fields.values())), len(place.headers)
    return 0, sum(1 for header in place.headers if header and not fold(header[:20]).isdigit())
