"""Automatic backups: making, listing and thinning them, and keeping them free of the withdrawn."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from core.files import staging, write_error
from core.study.connection import Connection
from core.study.copies import open_file, write_copy
from core.study.erasure import PERMANENT_TABLES, erase_withdrawn, pass_on_withdrawals
from core.study.errors import DamagedStudy, WrongPassphrase
from core.study.keys import Key, read_salt
from core.study.study import Study

_NAME = re.compile(r"(\d+) (\d{4}-\d\d-\d\d \d{6}) (.+)\.mrbackup")
_TIME = "%Y-%m-%d %H%M%S"

_KEEP_LATEST = 6
_KEEP_ONE_PER: list[tuple[Callable[[datetime], Hashable], int]] = [
    (lambda made: made.date(), 7),
    (lambda made: made.isocalendar()[:2], 4),
    (lambda made: (made.year, made.month), 12),
]


@dataclass(frozen=True, order=True)
class Backup:
    generation: int
    """The study's when it was copied. This, not the clock, says which backup is newer."""
    made: datetime
    reason: str
    path: Path


def backup_folder(study_path: Path) -> Path:
    return study_path.with_name(f"{study_path.stem} backups")


def list_backups(study_path: Path, salt: bytes | None = None) -> list[Backup]:
    """Newest first. Give the study's `salt` to leave out those of another study of its name."""
    found = (
        Backup(int(name[1]), datetime.strptime(name[2], _TIME), name[3], path)
        for path in backup_folder(study_path).glob("*.mrbackup")
        if (name := _NAME.fullmatch(path.name)) and (salt is None or read_salt(path) == salt)
    )
    return sorted(found, reverse=True)


def backups_of(study: Study) -> list[Backup]:
    return list_backups(study.path, study.key.salt)


def back_up(study: Study, reason: str = "automatic") -> Backup:
    """Make a verified backup, unless the newest already holds the study as it stands."""
    with study.reading() as connection:
        backups = backups_of(study)
        if backups and backups[0].generation == study.generation:
            return backups[0]
        backup = write_backup(connection, study.path, study.key, reason)
        for spare in spare_backups([backup, *backups]):
            spare.path.unlink(missing_ok=True)
    return backup


def write_backup(connection: Connection, study_path: Path, key: Key, reason: str) -> Backup:
    """`back_up` for a file that cannot be opened as a `Study` yet, because its format is older."""
    generation = connection.execute("SELECT value FROM settings WHERE name = 'generation'")
    number, made = int(generation.fetchone()[0]), datetime.now().replace(microsecond=0)
    path = backup_folder(study_path) / f"{number:07d} {made:{_TIME}} {reason}.mrbackup"
    try:
        path.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise write_error(error, path) from error
    with staging(path) as scratch:
        write_copy(connection, key, scratch, path)
    return Backup(number, made, reason, path)


def spare_backups(newest_first: list[Backup]) -> list[Backup]:
    """Those beyond the latest few and the last of each recent day, week and month."""
    kept = set(newest_first[:_KEEP_LATEST])
    for period_of, count in _KEEP_ONE_PER:
        last_of_period: dict[Hashable, Backup] = {}
        for backup in newest_first:
            last_of_period.setdefault(period_of(backup.made), backup)
        kept.update(list(last_of_period.values())[:count])
    return [backup for backup in newest_first if backup not in kept]


def enforce_withdrawals(study: Study) -> int:
    """Erase the withdrawn from the study and, once that commits, from its backups.

    Call it in every transaction that adds withdrawals or revisions. Returns how many interviews
    it erased.
    """
    with study.transaction():
        study.after_commit(scrub_backups)
        return erase_withdrawn(study)


def scrub_backups(study: Study) -> None:
    """Carry new withdrawals into the backups. Opening a study resumes this after a crash."""
    with study.reading():
        known = sum(study.value(f"SELECT count(*) FROM {table}") for table in PERMANENT_TABLES)
        if known == study.setting("scrubbed", 0):
            return
        for backup in backups_of(study):
            try:
                with open_file(backup.path, study.key) as copy:
                    pass_on_withdrawals(study, copy)
            except (DamagedStudy, WrongPassphrase):
                backup.path.unlink()  # It cannot be cleaned, nor restored from.
        for pattern in ("*.damaged", ".*.part.mrbackup"):
            for remnant in backup_folder(study.path).glob(pattern):
                remnant.unlink()
        study.set_setting("scrubbed", known)
