"""Rows from text whose cells are set apart by commas, semicolons, tabs or pipes."""

from __future__ import annotations

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from functools import cache
from typing import cast

from core.tables.errors import TableError, TooLarge
from core.tables.formats import limits
from core.tables.formats.formatting import Formatting

# Tab is first as it wins ties: in a file of one column, commas belong to the text.
SEPARATORS = "\t,;|"
# Tried in this order, unless there is a byte order mark.
# Latin-1 is for MSHA, whose narratives hold the few bytes that Windows-1252 lacks.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
_PIECE = 16_384
"""Bytes to a call. One call on the whole of a large file would keep the GIL, and the window."""
_MARKUP = re.compile(
    r"(?i)\s*(<(\?xml|!doctype|html|table|meta|style|head|body|div)\b|MIME-Version:)"
)
_FORMULA_START = re.compile(r"'*[=+\-@\t\r]")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


def guarded(text: str) -> str:
    """The text with an apostrophe before it, if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA_START.match(text) else text


def unguarded(cell: str) -> str:
    """Undo `guarded`, and the ="00123" with which other programs keep leading zeros."""
    if cell[:1] not in "'=":
        return cell
    if cell.startswith("'") and _FORMULA_START.match(cell):
        return cell[1:]
    if cell.startswith('="') and (quoted := _TEXT_FORMULA.fullmatch(cell)):
        return quoted[1]
    return cell


def all_unguarded(cells: list[str]) -> list[str]:
    is_plain = {cell[:1] for cell in cells}.isdisjoint("'=")
    return cells if is_plain else list(map(unguarded, cells))


def _pieces(data: bytes) -> Iterator[bytes]:
    return (data[start : start + _PIECE] for start in range(0, len(data), _PIECE))


def _encoding(data: bytes) -> str:
    # ASCII is the same in every encoding, and a file of nothing else is spared an import of 40 ms.
    if not (telling := b"".join(piece for piece in _pieces(data) if not piece.isascii())):
        return "ascii"
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(telling, user_encodings=_ENCODINGS).original_encoding or "latin-1"


class DelimitedText:
    """A text file, which can be read with any separator."""

    sheets: list[str] = []  # noqa: RUF012
    parts = tuple(SEPARATORS)

    def __init__(self, name: str, data: bytes) -> None:
        line_ends = (sum(piece.count(end) for piece in _pieces(data)) for end in b"\n\r")
        limits.check_shape(name, max(line_ends), 1)
        self._name, self._data, self._encoding, self._read = name, data, _encoding(data), 0
        start = self._opened().read(_PIECE)
        if _MARKUP.match(start):
            raise TableError(
                f"{name} is a web page or XML that only looks like a workbook. "
                "Open it in Excel and save it as xlsx."
            )
        if "\0" in start[:1_000]:
            raise TableError(
                f"{name} is not a table that can be read. Save it as “CSV UTF-8” or as xlsx."
            )

    def formatting(self, _separator: str) -> Formatting:
        return Formatting()

    def fraction_read(self) -> float:
        return self._read / max(len(self._data), 1)

    def rows(self, separator: str) -> Iterator[list[str]]:
        """Every row, blank ones included.

        MSHA quotes its values without escaping the quotes inside, and people leave quotes open.
        A row that breaks the rules is read from its own line alone, so it cannot swallow the next.
        """
        lines = self._lines()
        taken: list[str] = []
        put_back: deque[str] = deque()

        def feed() -> Iterator[str]:
            while line := put_back.popleft() if put_back else next(lines, ""):
                taken.append(line)
                yield line

        while True:
            try:
                for cells in csv.reader(
                    feed(), delimiter=separator, strict=True, skipinitialspace=True
                ):
                    taken.clear()
                    yield cells
                return
            except csv.Error:
                put_back.extendleft(reversed(taken[1:]))
                yield _split_loosely(taken[0].rstrip("\r\n"), separator)
                taken.clear()

    def _opened(self) -> io.TextIOWrapper:
        """Past the byte order mark, if there is one."""
        text = io.TextIOWrapper(io.BytesIO(self._data), self._encoding, "replace", newline="")
        if text.read(1) != "\N{BYTE ORDER MARK}":
            text.seek(0)
        return text

    def _lines(self) -> Iterator[str]:
        text = self._opened()
        while lines := text.readlines(_PIECE):
            self._read = cast(io.BytesIO, text.buffer).tell()
            if max(map(len, lines)) > limits.MAX_LINE_CHARACTERS:
                raise TooLarge(
                    f"{self._name} has a line of more than {limits.MAX_LINE_CHARACTERS:,} "
                    "characters, which is the limit. It is probably not a table."
                )
            yield from lines


@cache
def _loose_cell(separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    return re.compile(rf'(?:^|{mark})(?: *"(.{{0,5000}}?)" *(?={mark}|$)|([^{mark}]*))')


def _split_loosely(line: str, separator: str) -> list[str]:
    """Split a line in which a quote ends a value only where a separator follows it."""
    # The space keeps a blank first cell from being an empty match.
    return [quoted or bare for quoted, bare in _loose_cell(separator).findall(f" {line}")]
