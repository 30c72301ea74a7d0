"""Where a study's backups lie. They are known by its salt, their first bytes, never by a name."""

import re
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from core.errors import MineRiskError
from core.files import STUDY_SUFFIX, write_error
from core.study.connection import Row, connect
from core.study.erasure import PERMANENT_TABLES
from core.study.errors import DamagedStudy, StudyError, WrongPassphrase, explained
from core.study.keys import Key, read_salt
from core.study.migrations import format_version
from core.study.study import Study

OPENINGS = "SELECT id, generation FROM openings"

_NAME = re.compile(r"(\d+) (\d{4}-\d\d-\d\d \d{6}) (.+)\.mr(?:backup|copy)")
_TIME = "%Y-%m-%d %H%M%S"
_FOLDER_ENDING = " backups"
AS_CLOSED = "as last closed"
"""The reason of the closing copy, which is no point to go back to: see `keep_closing_copy`."""


@dataclass(frozen=True, order=True)
class Backup:
    generation: int
    """The study's when it was copied. This, not the clock, says which backup is newer."""
    made: datetime
    reason: str
    path: Path


def backup_folder(study_path: Path) -> Path:
    return study_path.with_name(study_path.stem + _FOLDER_ENDING)


def study_beside(folder: Path) -> Path:
    """Where the study lies, or would lie, whose backups are in `folder`."""
    return folder.with_name(folder.name.removesuffix(_FOLDER_ENDING) + STUDY_SUFFIX)


def list_backups(study_path: Path) -> list[Backup]:
    """Those of a study that is not open, newest first.

    If it is lost, or its salt is, they are whichever lie in the folder of its name.
    """
    home, salt = [backup_folder(study_path)], salt_if_any(study_path)
    own = salt and (backups_in(home, salt) or backups_in(_nearby(study_path, salt), salt))
    return own or backups_in(home, None)


def backups_of(study: Study) -> list[Backup]:
    """Newest first, with those made under the study's former names and in its former folders."""
    return [each for each in own_copies(study) if each.reason != AS_CLOSED]


def own_copies(study: Study) -> list[Backup]:
    """Its backups and its closing copy, newest first."""
    return backups_in(own_folders(study), study.key.salt)


def every_backup(study: Study) -> list[Backup]:
    """All that are in reach, with those kept elsewhere and those of deleted copies of the study."""
    return backups_in(all_folders(study), study.key.salt)


def gather_backups(study: Study) -> None:
    """Move the backups of a renamed or moved study beside it, where a recovery looks for them."""
    home, own = backup_folder(study.path), own_copies(study)
    staying = {home, *map(Path, study.setting("elsewhere", []))}
    strays = [backup for backup in every_backup(study) if backup.path.parent not in staying]
    if strays and count_permanent(study):
        study.set_setting("rescrub", True)  # Release 1.0.0 did not follow a study's renaming.
    for backup in strays:
        # The others are those of a copy that went its own way and was deleted.
        with suppress(OSError, StudyError):  # One on another drive stays, and is still listed.
            if backup in own or holds_all_of(study, backup):
                home.mkdir(exist_ok=True)
                backup.path.rename(home / backup.path.name)
                backup.path.parent.rmdir()


def holds_all_of(study: Study, backup: Backup) -> bool:
    """Whether the study has been through the state that `backup` holds. Does not verify it."""
    with explained(backup.path), closing(connect(backup.path, key_of(backup, study))) as copy:
        theirs = copy.execute(OPENINGS).fetchall() if format_version(copy) > 1 else []
    return backup.generation <= study.generation and covers(study.rows(OPENINGS), theirs)


def covers(these: list[Row], those: list[Row]) -> bool:
    """Whether one file's `OPENINGS` show that it has seen every change that another's has."""
    reached = dict(these)
    return all(reached.get(opening, 0) >= generation for opening, generation in those)


def own_folders(study: Study) -> list[Path]:
    former = [backup_folder(path) for path in every_path(study)]
    folders = {*former, *(study.path.with_name(folder.name) for folder in former)}
    return _unclaimed(folders, study.path, study.key.salt)


def all_folders(study: Study) -> list[Path]:
    elsewhere = _unclaimed(map(Path, study.setting("elsewhere", [])), study.path, study.key.salt)
    return sorted({*own_folders(study), *_nearby(study.path, study.key.salt), *elsewhere})


def every_path(study: Study) -> set[Path]:
    return {study.path, *map(Path, study.column("SELECT path FROM openings"))}


def _nearby(path: Path, salt: bytes) -> list[Path]:
    return _unclaimed(path.parent.glob(f"*{_FOLDER_ENDING}"), path, salt)


def _unclaimed(folders: Iterable[Path], path: Path, salt: bytes) -> list[Path]:
    """The folders that exist, once each, but for those of another copy of the study at `path`."""
    found = {}
    for folder in sorted(folders, key=backup_folder(path).__eq__):
        with suppress(OSError):
            if folder.is_dir() and salt_if_any(study_beside(folder), untouchable=path) != salt:
                found[folder.resolve()] = folder
    return list(found.values())


def backups_in(folders: Iterable[Path], salt: bytes | None) -> list[Backup]:
    found = (
        Backup(int(name[1]), datetime.strptime(name[2], _TIME), name[3], path)
        for folder in folders
        for path in folder.glob("*.mr*")
        if (name := _NAME.fullmatch(path.name)) and salt in (None, salt_if_any(path))
    )
    return sorted(found, reverse=True)


def salt_if_any(path: Path, untouchable: Path | None = None) -> bytes | None:
    """None if there is none to read. Reading an open study would drop its lock on POSIX."""
    with suppress(MineRiskError, OSError):
        if not (untouchable and untouchable.exists() and path.samefile(untouchable)):
            return read_salt(path)
    return None


def key_of(backup: Backup, study: Study) -> Key:
    """The study's key, or its former one if a change of passphrase has yet to reach the backup."""
    if former := study.setting("former_key"):
        with suppress(WrongPassphrase, DamagedStudy):
            connect(backup.path, Key.from_hex(former)).close()
            return Key.from_hex(former)
    return study.key


def next_backup(study_path: Path, number: int, reason: str) -> Backup:
    """Its name and its folder."""
    made = datetime.now().replace(microsecond=0)
    suffix = ".mrcopy" if reason == AS_CLOSED else ".mrbackup"
    path = backup_folder(study_path) / f"{number:07d} {made:{_TIME}} {reason}{suffix}"
    try:
        path.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise write_error(error, path) from error
    return Backup(number, made, reason, path)


def count_permanent(study: Study) -> int:
    return sum(study.value(f"SELECT count(*) FROM {table}") for table in PERMANENT_TABLES)
