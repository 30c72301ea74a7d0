"""Rows from text whose cells are set apart by commas, semicolons, tabs or pipes."""

from __future__ import annotations

import csv
import io
import math
import re
from collections import deque
from collections.abc import Iterator
from functools import cache

from charset_normalizer import from_bytes

from core.tables.errors import TableError, TooLarge
from core.tables.read import limits

# Tab is first as it wins ties: in a file of one column, commas belong to the text.
SEPARATORS = "\t,;|"
# Latin-1 is for MSHA, whose narratives hold the few bytes that Windows-1252 lacks.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_FORMULA_START = re.compile(r"'*[=+\-@\t\r]")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


def guarded(text: str) -> str:
    """The text with an apostrophe before it, if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA_START.match(text) else text


def unguarded(cell: str) -> str:
    """Undo `guarded`, and the ="00123" with which other programs keep leading zeros."""
    if cell.startswith("'") and _FORMULA_START.match(cell):
        return cell[1:]
    if cell.startswith('="') and (quoted := _TEXT_FORMULA.fullmatch(cell)):
        return quoted[1]
    return cell


class DelimitedText:
    """The bytes of a text file, which can be read with any separator."""

    def __init__(self, name: str, data: bytes) -> None:
        limits.check_shape(name, max(data.count(b"\n"), data.count(b"\r")), 1)
        self._name, self._data, self._encoding = name, data, _encoding(name, data)
        self._bytes_read = 0

    def fraction_read(self) -> float:
        return self._bytes_read / max(len(self._data), 1)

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

    def _lines(self) -> Iterator[str]:
        raw = io.BytesIO(self._data)
        stream = io.TextIOWrapper(raw, self._encoding, newline="")
        while line := stream.readline(limits.MAX_LINE_CHARACTERS + 1):
            if len(line) > limits.MAX_LINE_CHARACTERS:
                raise TooLarge(
                    f"{self._name} has a line of more than {limits.MAX_LINE_CHARACTERS:,} "
                    "characters, which is the limit. It is probably not a table."
                )
            self._bytes_read = raw.tell()
            yield line


def _encoding(name: str, data: bytes) -> str:
    wide = b"\0" in data[:1_000]
    # ASCII lines tell nothing, and decoding MSHA's whole file at once would freeze the window.
    telling = data if wide else b"".join(line for line in io.BytesIO(data) if not line.isascii())
    fitting = from_bytes(
        telling, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # The first that fits, not the library's favourite: it finds short names in an unusual script
    # messy, and would rather read their UTF-8 as Windows-1252.
    encoding = min((match.encoding for match in fitting), key=_ENCODINGS.index, default=None)
    if encoding is None or wide != (encoding == "utf_16"):
        raise TableError(
            f"{name} is not a table that can be read. Save it as “CSV UTF-8” or as xlsx."
        )
    return "utf_8_sig" if encoding == "utf_8" else encoding


@cache
def _loose_cell(separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    return re.compile(rf'(?:^|{mark})(?: *"(.{{0,5000}}?)" *(?={mark}|$)|([^{mark}]*))')


def _split_loosely(line: str, separator: str) -> list[str]:
    """Split a line in which a quote ends a value only where a separator follows it."""
    # The space keeps a blank first cell from being an empty match.
    return [quoted or bare for quoted, bare in _loose_cell(separator).findall(f" {line}")]
