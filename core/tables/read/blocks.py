"""A table's records, and what the titles above them say of all of them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from core.tables.parse.cells import fold
from core.tables.read.locating import (
    Header,
    SheetRow,
)
from core.tables.read.matching import SHEET_NAME, TITLE_ABOVE

if TYPE_CHECKING:
    from core.tables.read.layout import FileLayout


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

    def take(self, line: SheetRow) -> None:
        self._title = " ".join(line.own().values())
        self._labelled |= self.labelled_in(line)

    def labelled_in(self, line: SheetRow) -> dict[str, str]:
        """What a title such as "Name of mine: North" says, by field."""
        pieces = [p for text in line.own().values() for p in re.split(r"\s*(?::-?|\s{3})\s*", text)]
        pieces = [piece for piece in pieces if fold(piece)]
        named = [self._finder.matcher.field_of(piece) for piece in pieces]
        return {
            name: value
            for name, value, is_label in zip(named, pieces[1:], named[1:], strict=False)
            if name and not is_label and self._finder.columns[name].in_titles
        }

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
