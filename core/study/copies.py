"""Opening any file of the study format by its key, and writing verified copies of one."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from core.study.connection import PAGE_BYTES, Connection, connect, verify
from core.study.errors import DamagedStudy, explained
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
        verify(connection, path)
        if needs_migration(connection, path):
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
