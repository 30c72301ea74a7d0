"""A file's rows, parsed."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from core.tables.errors import TableError
from core.tables.parse.columns import Column
from core.tables.read.locating import Place
from core.tables.read.receipt import Rejected, Rejection


class Row(NamedTuple):
    number: int
    """As a spreadsheet shows it."""
    values: dict[str, Any]
    """Every wanted field. None where the cell is missing or bad, or the file lacks the column."""
    problem: str | None = None


class Table:
    """The wanted columns of every row, and which of the rows are rejected."""

    def __init__(self, place: Place, columns: Sequence[Column], numbers: list[int]) -> None:
        self.place = place
        self.numbers = numbers
        self.present = set(place.fields.values())
        self.values: dict[str, list[Any]] = {c.name: [None] * len(numbers) for c in columns}
        self.rejected = Rejected(place)
        self.notes: list[str] = []
        self.simulated: list[int] = []
        """The indices of the rows that are marked as simulated."""
        self._naming = next((column.name for column in columns if column.names_row), None)
        self._headers = {c.name: c.title for c in columns}
        self._headers |= {name: place.headers_of(name) for name in self.present}

    def __len__(self) -> int:
        return len(self.numbers)

    def all_rows(self) -> Iterator[Row]:
        names, rejected = list(self.values), self.rejected.by_row
        for number, *values in zip(self.numbers, *self.values.values(), strict=True):
            problem = rejected[number].reason if number in rejected else None
            yield Row(number, dict(zip(names, values, strict=True)), problem)

    def rows(self) -> Iterator[Row]:
        """The rows that have not been rejected."""
        return (row for row in self.all_rows() if row.problem is None)

    def header_of(self, name: str) -> str:
        """What the file calls a field, or else its title."""
        return self._headers.get(name, name)

    def reject(self, row: Row, cause: str, column: str = "") -> None:
        """Leave a row out. `column` is the name of the field at fault, if one is."""
        name = row.values.get(self._naming) if self._naming else None
        self.rejected.by_row.setdefault(
            row.number,
            Rejection(row.number, self.header_of(column), cause.rstrip("."), str(name or "")),
        )

    def refuse_simulated(self, study_is_simulated: bool) -> None:
        """Keep simulated rows out of a real study, where they would lose their mark."""
        if study_is_simulated:
            return
        if len(self.simulated) == len(self):
            raise TableError(
                f"{self.place.path.name} holds simulated data, which a real study does not take."
            )
        for index in self.simulated:
            self.reject(self.row_at(index), "it is simulated, and this study is real")

    def checksum(self) -> str:
        """Of the file, by which it is known under any name."""
        with self.place.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def row_at(self, index: int) -> Row:
        return Row(self.numbers[index], {name: cells[index] for name, cells in self.values.items()})
