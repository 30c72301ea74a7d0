"""A table's records, and what the titles above them say of all of them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from core.tables.read.locating import (
    Header,
    SheetRow,
)
from core.tables.read.matching import SHEET_NAME, TITLE_ABOVE

if TYPE_CHECKING:
    from core.tables.read.layout import FileLayout

_MONTH = (
    r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
)
PERIOD = re.compile(rf"(?i)^sheet ?\d+$|\b(19|20)\d\d\b|^{_MONTH}")
"""A title or a sheet's name that tells of a time, or of nothing."""
_A_MINE = re.compile(r"(?i)(\S+ ){1,3}(colliery|project|mine|ocp|ug)([ -]+(\d+|[ivx]+))?")
_UNNAMED = re.compile(r"(?i)sheet ?\d+")
_ONLY_PERIOD = re.compile(rf"(?i)(month( of)?\W*)?({_MONTH})?[\W\d]*")


@dataclass(frozen=True, eq=False)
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


class Titles:
    """The titles met so far on the way down one sheet."""

    def __init__(self, layout: FileLayout, sheet: str) -> None:
        self._layout, self._finder, self._sheet = layout, layout.finder, sheet
        self._title = ""
        self._labelled: dict[str, str] = {}
        self._seen: set[str] = set()

    def take(self, line: SheetRow, header: Header) -> bool:
        """Returns whether it gives the rows below a value. A month does not end a mine's title."""
        has_rows = line.number > header.lines[0].number
        title, labelled = " ".join(line.own().values()), self._finder.labelled_in(line)
        if not (_ONLY_PERIOD.fullmatch(title) and self.block_under(header).constants):
            self._title = title
        if (
            has_rows
            and self._labelled.get("mine")
            and title not in self._seen
            and _A_MINE.fullmatch(title)
        ):
            labelled = {"mine": title} | labelled  # Or its rows would go to the mine before it.
        self._seen.add(title)
        self._labelled |= labelled
        said = {title, *labelled.values()}
        return any(text in said for _, text in self.block_under(header).constants.values())

    def block_under(self, header: Header) -> Block:
        """A field without a column may stand in a title, or be the name of the sheet."""
        constants = {}
        said = self._layout.matching.corrections_for(self._layout.key)
        for column in self._finder.columns.values():
            if not column.in_titles or column.name in header.found:
                continue
            places = {TITLE_ABOVE: self._labelled.get(column.name, self._title)}
            places[SHEET_NAME] = self._sheet
            # If one sheet is named after a mine, all are.
            sheets = [self._sheet] if column.titled else self._layout.parts
            peers = {TITLE_ABOVE: [self._title], SHEET_NAME: sheets}
            if SHEET_NAME not in self._layout.matching.columns and _UNNAMED.fullmatch(self._sheet):
                places[SHEET_NAME] = ""  # "Sheet1" is no mine, though earlier sheets were.
            chosen = [place for place in places if said.get(place) == column.name] or [
                place
                for place, text in places.items()
                if place not in said
                and (
                    text == self._labelled.get(column.name)
                    or any(map(column.is_title, peers[place]))
                )
            ]
            if chosen and places[chosen[0]]:
                constants[column.name] = chosen[0], places[chosen[0]]
        return Block(self._sheet, header, self._title, constants)
