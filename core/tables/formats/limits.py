"""How large a table may be. MSHA's whole accident file is 229 MB, 275,000 rows and 57 columns."""

from core.tables.errors import TooLarge

MEGABYTE = 1_000_000
CHUNK = 4 * MEGABYTE
"""How much is unpacked between one look at the limits, or at a cancel, and the next."""

MAX_BYTES = 1_000 * MEGABYTE
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 60_000_000
MAX_LINE_CHARACTERS = 1_000_000

# Real tables shrink 5 to 30 times; only filler shrinks hundreds of times.
MAX_SHRINKAGE = 200
ALWAYS_UNPACKED = 50 * MEGABYTE

# A sheet is held as a full grid, so one stray cell far from the data costs gigabytes.
MAX_SPAN_PER_FILLED_CELL = 100
ALWAYS_SPANNED = 10_000_000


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
    _check_span(name, rows * columns, MAX_CELLS, "cells")


def check_sheet(name: str, rows: int, columns: int, filled: int) -> None:
    if rows * columns > max(ALWAYS_SPANNED, filled * MAX_SPAN_PER_FILLED_CELL):
        raise TooLarge(
            f"{name} has stray cells far from its data, as far as row {rows:,} and column "
            f"{columns:,}. Delete the rows and columns beyond the data, and save it again."
        )
    check_shape(name, rows, columns)


def _check_span(name: str, count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise TooLarge(
            f"{name} spans more than {limit:,} {unit}, which is the limit. "
            "Split it, or delete the rows and columns that you do not need."
        )
