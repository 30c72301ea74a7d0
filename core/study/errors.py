"""What can go wrong with a study file, in the user's words."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlcipher3 import dbapi2 as sqlcipher

from core.errors import MineRiskError
from core.i18n import Message


class StudyError(MineRiskError):
    """A study file could not be opened, read or written."""


class UnusableFile(StudyError):
    """Each subclass is one reason why."""

    wording: Message

    def __init__(self, path: Path) -> None:
        super().__init__(Message(self.wording.template, name=path.name))


class WrongPassphrase(UnusableFile):
    wording = Message(
        "That passphrase does not open {name}. Check it against the recovery sheet. If it is "
        "right, the file is damaged or is not a MineRisk study."
    )


class DamagedStudy(UnusableFile):
    wording = Message(
        "{name} is damaged or cut short, or is not a MineRisk file. It has not been changed. "
        "Copy it again, or restore a backup."
    )


class StudyInUse(UnusableFile):
    wording = Message("{name} is already open in another copy of MineRisk. Close it there first.")


class NewerFormat(UnusableFile):
    wording = Message(
        "{name} was written by a newer MineRisk. It has not been changed. Install the newer "
        "version to open it."
    )


class DiskFull(UnusableFile):
    wording = Message(
        "{name} could not be saved: the disk is full or was removed. Everything saved before is "
        "safe. Free some space and try again."
    )


class ReadOnlyStudy(UnusableFile):
    wording = Message(
        "{name} cannot be changed, because it or its folder is read-only. Copy it to a folder of "
        "your own and open it there."
    )


_RESULT_CODES = {
    StudyInUse: (sqlcipher.SQLITE_BUSY,),
    DamagedStudy: (sqlcipher.SQLITE_CORRUPT, sqlcipher.SQLITE_NOTADB),
    DiskFull: (sqlcipher.SQLITE_FULL, sqlcipher.SQLITE_IOERR),
    ReadOnlyStudy: (sqlcipher.SQLITE_PERM, sqlcipher.SQLITE_READONLY, sqlcipher.SQLITE_CANTOPEN),
}


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's faults of storage into `StudyError`; mistakes in our SQL pass through."""
    try:
        yield
    except sqlcipher.Error as error:
        for reason, codes in _RESULT_CODES.items():
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in codes:
                raise reason(path) from error
        raise
