"""Opening, verifying and copying one encrypted file."""

import copyreg
from collections.abc import Sequence
from contextlib import closing
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from sqlcipher3 import dbapi2 as sqlcipher

from core.study.errors import DamagedStudy, DiskFull, WrongPassphrase, explained
from core.study.keys import Key

Connection: TypeAlias = Any
"""A `sqlcipher3` connection, which has the interface of `sqlite3`'s but no type stubs."""

Row: TypeAlias = Any
"""A `sqlcipher3.Row`: read by column name or position, and unpacked. `dict(row)` names all."""

PAGE_BYTES = 4096
READING_CACHE, WRITING_CACHE = -16_000, -64_000
"""Negative, for kibibytes. What is read is kept by `Study.cached`, and seldom read again."""
_ROWS_AT_ONCE = 200

# Without an adapter, binding one of these first fails two searches, at several times the cost.
# Each adapter gives back its value, without the cost of a call into Python.
sqlcipher.register_adapter(type(None), {}.get)
sqlcipher.register_adapter(bytes, bytes)

# A row reaches a child process as a dictionary, which is read by column name too.
copyreg.pickle(sqlcipher.Row, lambda row: (dict, (dict(row),)))

_PRAGMAS = (
    # A rollback journal, because a WAL-mode file copied alone loses committed answers.
    "journal_mode = DELETE",
    # In exclusive mode the journal outlives its transaction; this empties it of old pages.
    "journal_size_limit = 0",
    "synchronous = FULL",
    "secure_delete = ON",
    "temp_store = MEMORY",  # Temporary files would not be encrypted.
    "foreign_keys = ON",
    f"cache_size = {READING_CACHE}",
)

_CHECKS = (
    "PRAGMA cipher_integrity_check",
    "SELECT 1 FROM pragma_integrity_check WHERE integrity_check <> 'ok'",
    "PRAGMA foreign_key_check",
    "SELECT 1 FROM interviews WHERE id NOT IN (SELECT interview FROM revisions)",
)
"""Each gives no row for a sound file."""


def connect(path: Path, key: Key, *, lax: bool = False) -> Connection:
    """Open `path`, or start it if it is empty, and keep every other process out until closed.

    With `lax`, a file that is cut short opens too.
    """
    with explained(path):
        connection = sqlcipher.connect(
            path, timeout=0.2, isolation_level=None, check_same_thread=False
        )
        try:
            connection.row_factory = sqlcipher.Row
            # Rows that repeat a mine, a date or a trade then share one string.
            connection.text_factory = lru_cache(maxsize=1024)(bytes.decode)
            connection.execute("PRAGMA cipher_log_level = NONE")
            connection.execute(f"PRAGMA key = {key.literal}")
            connection.execute(f"PRAGMA writable_schema = {lax}")
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            _take_lock(connection, path)
            for pragma in _PRAGMAS:
                connection.execute(f"PRAGMA {pragma}")
        except BaseException:
            connection.close()
            raise
    return connection


def insert_rows(connection: Connection, sql: str, rows: Sequence[Sequence[object]]) -> None:
    """Run an INSERT that has `VALUES {}`, for many rows at once: each statement has a cost."""
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        batch = rows[start : start + _ROWS_AT_ONCE]
        marks = ", ".join([f"({', '.join('?' * len(batch[0]))})"] * len(batch))
        connection.execute(sql.format(marks), list(chain.from_iterable(batch)))


def verify(connection: Connection, path: Path, checks: Sequence[str] = _CHECKS) -> None:
    """Check each page against its signature, and the pages against each other.

    A copy taken in mid-write has sound pages from two different moments.
    """
    with explained(path):
        if any(connection.execute(check).fetchone() for check in checks):
            raise DamagedStudy(path)


def _take_lock(connection: Connection, path: Path) -> None:
    """The first read also rolls back a transaction that a crash left, and tries the key."""
    try:
        connection.execute("BEGIN EXCLUSIVE")
        connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
        connection.execute("COMMIT")
    except sqlcipher.DatabaseError as error:
        if "not a database" not in str(error):
            raise
        whole_pages = path.stat().st_size % PAGE_BYTES == 0
        raise (WrongPassphrase(path) if whole_pages else DamagedStudy(path)) from None


def write_copy(connection: Connection, key: Key, scratch: Path, destination: Path) -> None:
    """Fill the empty file `scratch` with a consistent copy, and read it back to verify it.

    `destination` is the name that errors give. `VACUUM INTO` keeps the key and the salt, and
    leaves out the free pages.
    """
    with explained(destination):
        connection.execute("VACUUM INTO ?", (str(scratch),))
    verify_copy(scratch, key, destination)


def verify_copy(path: Path, key: Key, destination: Path) -> None:
    """For a whole copy of a verified study, which only the disk can have spoilt."""
    with closing(connect(path, key)) as copy:
        verify(copy, destination, _CHECKS[:1])


def rekey(scratch: Path, former: Key, key: Key, destination: Path) -> None:
    """Re-encrypt a scratch copy, which a failure may ruin. `destination` is named in errors."""
    with explained(destination), closing(connect(scratch, former)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        copy.execute(f"PRAGMA rekey = {key.literal}")
    try:  # `PRAGMA rekey` reports no failure.
        with closing(connect(scratch, key)) as copy:
            verify(copy, destination)
    except (WrongPassphrase, DamagedStudy):
        raise DiskFull(destination) from None
