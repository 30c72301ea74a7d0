"""What can go wrong with a study file, in the user's words."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlcipher3 import dbapi2 as sqlcipher

from core.errors import MineRiskError
from core.i18n import Message


class StudyError(MineRiskError):
    """A study file could not be opened, read or written."""


class WrongPassphrase(StudyError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            Message(
                "That passphrase does not open {name}. Check it against the recovery sheet. If "
                "it is right, the file is damaged or is not a MineRisk study.",
                name=path.name,
            )
        )


class DamagedStudy(StudyError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            Message(
                "{name} is damaged or cut short, or is not a MineRisk file. It has not been "
                "changed. Copy it again, or restore a backup.",
                name=path.name,
            )
        )


class StudyInUse(StudyError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            Message(
                "{name} is already open in another copy of MineRisk. Close it there first.",
                name=path.name,
            )
        )


class NewerFormat(StudyError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            Message(
                "{name} was written by a newer MineRisk. It has not been changed. Install the "
                "newer version to open it.",
                name=path.name,
            )
        )


# SQLite's primary result codes: https://www.sqlite.org/rescode.html
_PERM, _BUSY, _READONLY, _IOERR, _CORRUPT, _FULL, _CANTOPEN, _NOTADB = 3, 5, 8, 10, 11, 13, 14, 26


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's faults of storage into `StudyError`; mistakes in our SQL pass through."""
    try:
        yield
    except sqlcipher.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == _BUSY:
            raise StudyInUse(path) from error
        if code in (_CORRUPT, _NOTADB):
            raise DamagedStudy(path) from error
        if code in (_FULL, _IOERR):
            cause = (
                Message("the disk is full")
                if code == _FULL
                else Message("the disk is full or was removed")
            )
            raise StudyError(
                Message(
                    "{name} could not be saved: {cause}. Everything saved before is safe. "
                    "Free some space and try again.",
                    name=path.name,
                    cause=cause,
                )
            ) from error
        if code in (_PERM, _READONLY, _CANTOPEN):
            raise StudyError(
                Message(
                    "{name} cannot be changed, because it or its folder is read-only. Copy it to a "
                    "folder of your own and open it there.",
                    name=path.name,
                )
            ) from error
        raise
