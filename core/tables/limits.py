"""How large a table may be. MSHA's whole accident file is 229 MB, 275,000 rows and 57 columns."""

from core.tables.errors import TooLarge

MEGABYTE = 1_000_000

MAX_BYTES = 1_000 * MEGABYTE
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 60_000_000
MAX_LINE_CHARACTERS = 1_000_000

# Real tables shrink 5 to 30 times; only filler shrinks hundreds of times.
MAX_SHRINKAGE = 200
ALWAYS_UNPACKED = 50 * MEGABYTE


def unpacked_limit(packed_size: int) -> int:
    """The most that an archive or workbook of this size may unpack to."""
    return min(MAX_BYTES, max(ALWAYS_UNPACKED, packed_size * MAX_SHRINKAGE))


def check_bytes(name: str, size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise TooLarge(
            f"{name} holds more than {limit // MEGABYTE:,} MB of data, which is the limit for "
            "such a file. Split it, or save only the columns that you need as CSV."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    _check_span(name, rows, MAX_ROWS, "rows")
    _check_span(name, columns, MAX_COLUMNS, "columns")
    check_cells(name, rows * columns)


def check_cells(name: str, cells: int) -> None:
    _check_span(name, cells, MAX_CELLS, "cells")


def _check_span(name: str, count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise TooLarge(
            f"{name} spans more than {limit:,} {unit}, which is the limit. "
            "Split it, or delete the rows and columns that you do not need."
        )
