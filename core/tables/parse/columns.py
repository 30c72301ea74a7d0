"""What an importer asks of a file."""

from __future__ import annotations

from dataclasses import dataclass

from core.tables.parse import cells
from core.tables.parse.dates import Dates


@dataclass(frozen=True)
class Column:
    """One field to read, the headers it may stand under, and how to read its cells."""

    name: str
    label: str = ""
    aliases: tuple[str, ...] = ()
    """Other headers for it. If a file has several, the earliest here is used."""
    parse: cells.Parser | Dates = cells.text
    required: bool = False
    """The file is refused without this column. Its cells may still be blank."""
    one_of: str = ""
    """Names a set of columns, such as "any factor", of which the file must have at least one."""
    names_row: bool = False
    """Its value is quoted in a rejection, so that the user can find the row."""
    grid_rows: tuple[str, ...] = ()
    """Short names that mean this column above all as a row of a grid, as in `stem [row]`."""

    @property
    def title(self) -> str:
        return self.label or self.name
