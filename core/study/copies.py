"""Opening any file of the study format by its key, and writing verified copies of one."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from core.study.connection import PAGE_BYTES, Connection, connect, verify
from core.study.errors import DamagedStudy, StudyError, WrongPassphrase, explained
from core.study.keys import Key
from core.study.migrations import migrate, needs_migration
from core.study.study import Study


def open_file(
    path: Path, key: Key, before_migration: Callable[[Connection], object] = lambda _: None
) -> Study:
    """Open and verify a study, backup, pack or return, and bring it to the current format.

    This writes to the file, so open a scratch copy of one that belongs to somebody else.
    """
    if path.stat().st_size < PAGE_BYTES:
        raise DamagedStudy(path)
    connection = connect(path, key)
    try:
        outdated = needs_migration(connection, path)
        verify(connection, path)
        if outdated:
            before_migration(connection)
            migrate(connection, path)
        return Study(path, key, connection)
    except BaseException:
        connection.close()
        raise


def write_copy(connection: Connection, key: Key, scratch: Path, destination: Path) -> None:
    """Fill the empty file `scratch` with a consistent copy, and read it back to verify it.

    `destination` is the name that errors give. `VACUUM INTO` keeps the key and the salt, and
    leaves out the free pages.
    """
    with explained(destination):
        connection.execute("VACUUM INTO ?", (str(scratch),))
    with closing(connect(scratch, key)) as copy:
        verify(copy, destination)


def rekey(scratch: Path, former: Key, key: Key, destination: Path) -> None:
    """Re-encrypt a scratch copy, which a failure may ruin. `destination` is named in errors."""
    with explained(destination), closing(connect(scratch, former)) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        copy.execute(f"PRAGMA rekey = {key.literal}")
    try:  # `PRAGMA rekey` reports no failure.
        with closing(connect(scratch, key)) as copy:
            verify(copy, destination)
    except (WrongPassphrase, DamagedStudy):
        raise StudyError(f"{destination.name} could not be saved: the disk is full.") from None
