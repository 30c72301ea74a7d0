"""A file's records, parsed."""

from __future__ import annotations

import hashlib
from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from core.tables.errors import TableError
from core.tables.read.account import Account
from core.tables.read.blocks import Block
from core.tables.read.layout import FileLayout
from core.tables.read.receipt import Rejected, Rejection


class Row(NamedTuple):
    position: int
    """Among all of the file's records, from 0."""
    number: int
    """As a spreadsheet shows it."""
    values: dict[str, Any]
    """Every wanted field. None where the cell is missing or bad, or the file lacks the column."""
    problem: str | None = None


class Table:
    """The wanted columns of every record, and which of the records are rejected or left out."""

    def __init__(
        self,
        layout: FileLayout,
        account: Account,
        numbers: list[int],
        blocks: list[tuple[int, Block]],
    ) -> None:
        """`blocks` has the position of each block's first record."""
        self.path, self.layout_key, self.matching = layout.path, layout.key, layout.matching
        self.part = layout.best_part
        """The main sheet, or the separator of a text file."""
        self.numbers, self.account = numbers, account
        self.present = {name for _, b in blocks for name in (*b.header.found, *b.constants)}
        self.values: dict[str, list[Any]] = {c.name: [None] * len(numbers) for c in layout.columns}
        self.texts: dict[str, list[str]] = {}
        """The cells as they were typed, for fields whose list of values keeps them."""
        self.rejected = Rejected(layout, account)
        self.left_out: set[int] = set()
        self.simulated: list[int] = []
        """The positions of the records that are marked as simulated."""
        self._blocks = blocks
        self._naming = next((column.name for column in layout.columns if column.names_row), None)
        self._titles = {column.name: column.title for column in layout.columns}

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def notes(self) -> list[str]:
        return self.account.notes()

    def all_rows(self) -> Iterator[Row]:
        """With the rejected ones, but not those that are left out."""
        names, rejected = list(self.values), self.rejected.by_position
        for at, (number, *values) in enumerate(
            zip(self.numbers, *self.values.values(), strict=True)
        ):
            if at not in self.left_out:
                problem = rejected[at].reason if at in rejected else None
                yield Row(at, number, dict(zip(names, values, strict=True)), problem)

    def rows(self) -> Iterator[Row]:
        """The rows to be stored."""
        return (row for row in self.all_rows() if row.problem is None)

    def is_good(self, position: int) -> bool:
        return position not in self.rejected.by_position and position not in self.left_out

    def good_positions(self) -> list[int]:
        others = self.left_out.union(self.rejected.by_position)
        return [position for position in range(len(self)) if position not in others]

    def origins(self) -> list[tuple[str, int]]:
        """The sheet and the row number of each good record."""
        if not self.account.several_sheets:
            return [("", self.numbers[position]) for position in self.good_positions()]
        return [(self.block_at(at).sheet, self.numbers[at]) for at in self.good_positions()]

    def row_at(self, position: int) -> Row:
        values = {name: cells[position] for name, cells in self.values.items()}
        return Row(position, self.numbers[position], values)

    def blocks(self) -> list[Block]:
        return [block for _, block in self._blocks]

    def block_at(self, position: int) -> Block:
        return self._blocks[bisect_right(self._blocks, position, key=lambda b: b[0]) - 1][1]

    def place_of(self, position: int) -> str:
        return self.account.place(self.block_at(position).sheet, [self.numbers[position]])

    def having(self, fields: set[str]) -> list[bool]:
        """For each record, whether its own table has a column or title for any of these fields."""
        ends = [start for start, _ in self._blocks[1:]] + [len(self)]
        runs = (
            [bool(fields & {*b.header.found, *b.constants})] * (end - at)
            for (at, b), end in zip(self._blocks, ends, strict=False)
        )
        return list(chain.from_iterable(runs))

    def header_of(self, name: str, position: int | None = None) -> str:
        """What the file calls a field, or else its title."""
        blocks = (b for _, b in self._blocks) if position is None else [self.block_at(position)]
        for block in blocks:
            if name in block.constants:
                return block.constants[name][0]
            if places := [at for at, field in block.header.fields.items() if field == name]:
                return " / ".join(map(block.header.names.__getitem__, places))
        return self._titles.get(name, name)

    def reject(self, row: Row, cause: str, column: str = "") -> None:
        """Leave a row for the user to mend. `column` is the name of the field at fault."""
        if self.is_good(row.position):
            self.rejected.by_position[row.position] = Rejection(
                row.number,
                self.header_of(column, row.position),
                cause.rstrip("."),
                str(row.values.get(self._naming or "") or ""),
                self.block_at(row.position).sheet if self.account.several_sheets else "",
            )

    def leave_out(self, position: int, reason: str) -> None:
        """Set aside a row that needs no mending, whatever is wrong with it."""
        self.rejected.by_position.pop(position, None)
        if position not in self.left_out:
            self.left_out.add(position)
            self.account.rows[reason, self.block_at(position).sheet].append(self.numbers[position])

    def leave_blank(self, position: int, name: str, cause: str) -> None:
        """Note a cell that is not stored, though its row is."""
        place = self.header_of(name, position), self.block_at(position).sheet
        self.account.cells[place][self.numbers[position]] = cause.rstrip(".")

    def refuse_simulated(self) -> None:
        """Keep simulated rows out of a real study, where they would lose their mark."""
        if len(self.simulated) == len(self):
            raise TableError(
                f"{self.path.name} holds simulated data, which a real study does not take."
            )
        for position in self.simulated:
            self.reject(self.row_at(position), "it is simulated, and this study is real")

    def checksum(self) -> str:
        """Of the file, by which it is known under any name."""
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
