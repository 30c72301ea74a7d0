"""Which column of a file holds which field."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.files import replacing
from core.tables.errors import TableError
from core.tables.parse.cells import fold
from core.tables.parse.columns import Column

Corrections = Mapping[str, str | None]
"""A header of the file, and the field it holds; None leaves that column out."""

DATE_ORDERS = {"day-first": True, "month-first": False}

_GRID_ROW = re.compile(r".*\[(.+)\]\s*", re.DOTALL)
_NUMBERING = re.compile(r"\s*(?:Q|प्रश्न)?\s*\d+\s*[.):\-–]?\s+(.+)", re.IGNORECASE | re.DOTALL)
_LEADING_NAME = re.compile(r"\s*([A-Za-z]+\d+)\s*[.):\-–\s]\s*\D.*", re.DOTALL)
# Only remarks that leave the meaning alone: "Experience (months)" is not our experience.
_REMARK = re.compile(
    r"(.+?)\s*[(\[]((in )?(years?|yrs?|days?)|\d ?(-|–|to) ?\d|optional|required|[dmy/.-]+"
    r"|साल( में)?|वर्ष( में)?)[)\]]\W*",
    re.IGNORECASE | re.DOTALL,
)
_LONGEST_HEADER = 1_000
_LAST = 1_000


@dataclass(frozen=True)
class Matching:
    """What the user has said about a file. Whatever is left open, the reader works out."""

    columns: Corrections = field(default_factory=dict)
    sheet: str | None = None
    header_row: int | None = None
    day_first: bool | None = None
    remembered: Mapping[str, Corrections] = field(default_factory=dict)
    """Corrections made to earlier files, by their `layout`."""

    @classmethod
    def load(cls, path: Path) -> Matching:
        try:
            saved = json.loads(path.read_bytes())
        except OSError as error:
            raise TableError(f"{path.name} could not be read: {error.strerror}.") from error
        except ValueError as error:
            raise TableError(f"{path.name} is not a matching file in JSON: {error}.") from error
        match saved:
            case {"columns": dict(columns), **rest} if (
                all(isinstance(name, str | None) for name in columns.values())
                and set(rest) <= {"sheet", "header_row", "dates"}
                and isinstance(rest.get("sheet"), str | None)
                and isinstance(rest.get("header_row"), int | None)
                and rest.get("dates") in (None, *DATE_ORDERS)
            ):
                day_first = DATE_ORDERS.get(saved.get("dates"))
                return cls(columns, saved.get("sheet"), saved.get("header_row"), day_first)
        raise TableError(
            f'{path.name} is not a matching file. It should read {{"columns": {{"Header in the '
            'file": "field"}}, and may also give "sheet", "header_row" and "dates".'
        )

    def save(self, path: Path) -> None:
        dates = next((name for name, order in DATE_ORDERS.items() if order == self.day_first), None)
        optional = {"sheet": self.sheet, "header_row": self.header_row, "dates": dates}
        saved = {"columns": dict(self.columns)} | {k: v for k, v in optional.items() if v}
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(saved, ensure_ascii=False, indent=2), encoding="utf-8")


def layout(headers: Sequence[str]) -> str:
    """A key that files with the same headers share, whatever their order and case."""
    folded = sorted(filter(None, map(fold, headers)))
    return hashlib.sha256("\n".join(folded).encode()).hexdigest()[:24]


def distinct_headers(headers: Sequence[str]) -> list[str]:
    """A name of its own for each column, though headers may be blank or repeated."""
    seen: Counter[str] = Counter()
    names = []
    for position, header in enumerate(headers, start=1):
        name = " ".join(header.split()) or f"(column {position})"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


class Matcher:
    """Finds the columns that an importer wants among a file's headers."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._names = {column.name for column in columns}
        self._examples = ", ".join(column.name for column in columns[:8])
        self._spellings: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._grid_rows: dict[str, str] = {}
        for column in columns:
            for rank, spelling in enumerate((column.name, *column.aliases, column.label)):
                self._spellings[fold(spelling)].append((rank, column.name))
            self._grid_rows |= dict.fromkeys(map(fold, column.grid_rows), column.name)
        for folded, name in self._grid_rows.items():
            self._spellings.setdefault(folded, [(_LAST, name)])
        self._spellings.pop("", None)

    def match(self, headers: Sequence[str], corrections: Corrections) -> dict[int, str]:
        """The field at each matched position.

        Headers that fit a field equally well all get it: forms with branches repeat a question,
        and each respondent fills one copy.
        """
        corrected = self._corrected(headers, corrections)
        fields = {position: name for position, name in corrected.items() if name}
        best: dict[str, tuple[int, int] | None] = dict.fromkeys(fields.values())
        offers = sorted(
            (rank, position, name)
            for position, header in enumerate(headers)
            if position not in corrected
            for rank, name in self._offers(header)
        )
        for rank, position, name in offers:
            if position not in fields and best.setdefault(name, rank) == rank:
                fields[position] = name
        return dict(sorted(fields.items()))

    def still_valid(self, remembered: Corrections) -> Corrections:
        """The corrections without those for fields that a later questionnaire dropped."""
        return {h: name for h, name in remembered.items() if name is None or name in self._names}

    def _corrected(self, headers: Sequence[str], corrections: Corrections) -> dict[int, str | None]:
        if not corrections:
            return {}
        for name in corrections.values():
            if name and name not in self._names:
                raise TableError(
                    f"The matching names a field “{name}”, but there is none. "
                    f"Fields have names such as {self._examples}."
                )
        folded = {fold(header): name for header, name in corrections.items()}
        return {
            position: corrections.get(header, folded[fold(header)])
            for position, header in enumerate(distinct_headers(headers))
            if fold(header) in folded
        }

    def _offers(self, header: str) -> Iterator[tuple[tuple[int, int], str]]:
        """Each field that the header may mean, with a rank: the less was cut away, the better."""
        if not header or len(header) > _LONGEST_HEADER:
            return
        row = _GRID_ROW.fullmatch(header)
        if row and (name := self._grid_rows.get(fold(row[1]))):
            yield (0, 0), name
        for cuts, core in _cores(header):
            for rank, name in self._spellings.get(fold(core), ()):
                yield (cuts, rank), name
        # ODK joins groups with hyphens, which also occur inside ordinary headers.
        if " " not in header and (name := re.split("[-:.]", header)[-1]) in self._names:
            yield (1, 0), name
        # "f01 Pressure" is f01, but "Q7 Shoe size" is another survey's seventh question.
        if (named := _LEADING_NAME.fullmatch(header)) and named[1].lower() in self._names:
            yield (4, 0), named[1].lower()


def _cores(header: str) -> Iterator[tuple[int, str]]:
    """The header, and what remains of it without the trimmings that survey tools add."""
    parts = [(0, header)]
    # Kobo writes group/question; Microsoft Forms writes stem.row.
    parts += [(1, header[mark.end() :]) for mark in re.finditer(r"/|[.?।](?=\s*\D{4})", header)][:8]
    if row := _GRID_ROW.fullmatch(header):
        parts.append((1, row[1]))
    for cuts, part in parts:
        yield cuts, part
        if numbered := _NUMBERING.fullmatch(part):
            yield cuts + 1, numbered[1]
        if remarked := _REMARK.fullmatch(numbered[1] if numbered else part):
            yield cuts + 2, remarked[1]
