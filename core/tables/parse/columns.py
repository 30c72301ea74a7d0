"""What an importer asks of a file."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from core.tables.parse import cells

OUT_OF_SCOPE = "out_of_scope"
"""In a matching, the same as null: the value means nothing, or its rows are not wanted."""


def value_key(text: str) -> str:
    """What spellings of one value share. Punctuation counts: Pit 1/2 is not Pit 12."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


@dataclass(frozen=True)
class ValueList:
    """The values that a field can take. The user is asked, once, about any other text."""

    options: Mapping[str, str]
    """The label of each answer. An answer is a text that the column's parser reads."""
    suggest: Callable[[str], str | None] = lambda _: None
    """The likeliest answer for a text that cannot be read."""
    doubts: Callable[[Counter[str]], Mapping[str, str | None]] = lambda _: {}
    """Of a file's readable texts, those to ask about all the same, each with a suggestion."""
    nothing: str = "Leave blank"
    """The label of the answer null, or empty if the field needs a value."""
    scopes_rows: bool = False
    """The answer null leaves the whole row out."""
    allows: Callable[[str], bool] = lambda _: True
    """Whether an answer is a known value, where the parser would take any text."""
    open: bool = False
    """A text may also stand for itself, as a new value."""
    name: str = ""
    """Columns whose lists have one name, as the factors do, are asked about together."""
    label: str = ""


@dataclass(frozen=True)
class Column:
    """One field to read, the headers it may stand under, and how to read its cells."""

    name: str
    label: str = ""
    aliases: tuple[str, ...] = ()
    """Other headers for it. If a file has several, the earliest here is used."""
    parse: cells.Parser = cells.text
    """`Dates` and a `ByColumn` look at the whole column first."""
    required: bool = False
    """The file is refused without this column. Its cells may still be blank."""
    one_of: str = ""
    """Names a set of columns, such as "any factor", of which the file must have at least one."""
    optional: bool = False
    """A cell that cannot be read is left blank with a note, and does not reject its row."""
    is_id: bool = False
    """It holds numbers or codes, so a row with words there may be a summary."""
    names_row: bool = False
    """Its value is quoted in a rejection, so that the user can find the row."""
    grid_rows: tuple[str, ...] = ()
    """Short names that mean this column above all as a row of a grid, as in `stem [row]`."""
    stand_in: str = ""
    """The field whose column is read as this one, if the file has none of its own."""
    values: ValueList | None = None
    wraps: bool = False
    """Running text, which people continue in the row below."""
    in_titles: bool = False
    """Its value may stand once for many rows: in a title, or as the name of the sheet."""
    titled: Callable[[str], bool] | None = None
    """Whether such a title is one of its values. By default, if its `values` list it."""
    repeats: bool = False
    """People may write it only where it changes, and leave the cells below blank."""
    shared: bool = False
    """It is the same for all the people of one event, so only the first row may have it."""
    fits: Callable[[str, list[str]], float] | None = None
    """For a file in which no header names it: how well a header and the cells below fit, to 1."""
    keeps_texts: bool = False
    """The importer also wants the cells as they were typed."""
    ticked: Callable[[str], bool] | None = None
    """Whether a header is one of its values, for files that have a column of ticks for each."""
    counts_people: bool = False
    """Such a column may count people instead, each of whom then gets a record."""
    summed: bool = False
    """A total for all the people of its row, so only one of their records has it."""
    then: Callable[[Any], None] | None = None
    """Given the parsed `Table`, to reject or leave out rows in the preview as in the import."""
    guard: Callable[[str, set[str], bool], bool] | None = None
    """Whether something unstored might hold this field, which refuses the file until the user
    has said. It is given a header and the texts below it, and whether every row has the field."""

    @property
    def title(self) -> str:
        return self.label or self.name

    def reads(self, text: str) -> bool:
        try:
            self.parse(text)
        except ValueError:
            return False
        return True

    @cached_property
    def reads_any_text(self) -> bool:
        return self.reads("Some words")

    def is_title(self, text: str) -> bool:
        if self.titled:
            return self.titled(text)
        return value_key(text) in map(value_key, self.values.options if self.values else ())
