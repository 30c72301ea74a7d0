"""The file's format version, and the steps that bring an older file up to it."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from sqlcipher3 import dbapi2 as sqlcipher

from core.study.connection import Connection
from core.study.errors import DamagedStudy, NewerFormat, explained

_SCHEMA = Path(__file__).parent / "schema"


def _run_scripts(version: int, connection: Connection) -> None:
    for script in sorted((_SCHEMA / str(version)).glob("*.sql")):
        for statement in _statements(script.read_text(encoding="utf-8")):
            connection.execute(statement)


MIGRATIONS: list[Callable[[Connection], None]] = [
    partial(_run_scripts, 1),
    partial(_run_scripts, 2),
]
"""Step n takes a file from format n to n + 1. A released step, and its SQL, never changes."""


def format_version(connection: Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def needs_migration(connection: Connection, path: Path) -> bool:
    """Whether the file is of an older format. Refuses one that this release cannot read."""
    version = format_version(connection)
    if version == 0:
        raise DamagedStudy(path)
    if version > len(MIGRATIONS):
        raise NewerFormat(path)
    return version < len(MIGRATIONS)


def migrate(connection: Connection, path: Path) -> None:
    """Run the missing steps and raise the version, all in one transaction."""
    with explained(path), connection:
        connection.create_function("title_case", 1, str.title)
        connection.execute("BEGIN")
        for step in MIGRATIONS[format_version(connection) :]:
            step(connection)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _statements(script: str) -> Iterator[str]:
    """Split a script, because `executescript` would commit the migration's transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlcipher.complete_statement(statement):
            yield statement
            statement = ""
