"""Automatic backups: making, finding and thinning them, and keeping them free of the withdrawn.

A study's copies are known by its salt, the first bytes of each, and never by a name.
"""

import re
import shutil
import tempfile
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from core.errors import MineRiskError
from core.files import STUDY_SUFFIX, move, remove, staging, write_error
from core.i18n import Message
from core.study.connection import Connection, Row, connect, verify_copy, write_copy
from core.study.erasure import PERMANENT_TABLES, erase_withdrawn, pass_on_withdrawals
from core.study.errors import DamagedStudy, StudyError, WrongPassphrase, explained
from core.study.keys import SALT_BYTES, Key, read_salt
from core.study.migrations import format_version
from core.study.study import Study, open_file

OPENINGS = "SELECT id, generation FROM openings"

_NAME = re.compile(r"(\d+) (\d{4}-\d\d-\d\d \d{6}) (.+)\.mr(?:backup|copy)")
_TIME = "%Y-%m-%d %H%M%S"
_FOLDER_ENDING = " backups"
_AS_CLOSED = "as last closed"
"""The reason of the closing copy, which is no point to go back to: see `keep_closing_copy`."""

_KEEP_LATEST = 6
_LANDMARKS = ("before an upgrade", "before a restore", "older copy", "on request", "by hand")
"""The reasons of backups that someone counts on. The last is release 1.0.0's."""
_KEEP_PER_LANDMARK = 3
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


# Finding them


def backup_folder(study_path: Path) -> Path:
    return study_path.with_name(study_path.stem + _FOLDER_ENDING)


def study_beside(folder: Path) -> Path:
    """Where the study lies, or would lie, whose backups are in `folder`."""
    return folder.with_name(folder.name.removesuffix(_FOLDER_ENDING) + STUDY_SUFFIX)


def list_backups(study_path: Path) -> list[Backup]:
    """Those of a study that is not open, newest first.

    If it is lost, or its salt is, they are whichever lie in the folder of its name.
    """
    home, salt = [backup_folder(study_path)], _salt(study_path)
    own = salt and (_listed(home, salt) or _listed(_nearby(study_path, salt), salt))
    return own or _listed(home, None)


def backups_of(study: Study) -> list[Backup]:
    """Newest first, with those made under the study's former names and in its former folders."""
    return [each for each in own_copies(study) if each.reason != _AS_CLOSED]


def own_copies(study: Study) -> list[Backup]:
    """Its backups and its closing copy, newest first."""
    return _listed(_own_folders(study), study.key.salt)


def every_backup(study: Study) -> list[Backup]:
    """All that are in reach, with those kept elsewhere and those of deleted copies of the study."""
    return _listed(_all_folders(study), study.key.salt)


def gather_backups(study: Study) -> None:
    """Move the backups of a renamed or moved study beside it, where a recovery looks for them."""
    home, own = backup_folder(study.path), own_copies(study)
    staying = {home, *map(Path, study.setting("elsewhere", []))}
    strays = [backup for backup in every_backup(study) if backup.path.parent not in staying]
    if strays and _permanent_rows(study):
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


def _own_folders(study: Study) -> list[Path]:
    former = [backup_folder(path) for path in _paths(study)]
    folders = {*former, *(study.path.with_name(folder.name) for folder in former)}
    return _unclaimed(folders, study.path, study.key.salt)


def _all_folders(study: Study) -> list[Path]:
    elsewhere = _unclaimed(map(Path, study.setting("elsewhere", [])), study.path, study.key.salt)
    return sorted({*_own_folders(study), *_nearby(study.path, study.key.salt), *elsewhere})


def _paths(study: Study) -> set[Path]:
    return {study.path, *map(Path, study.column("SELECT path FROM openings"))}


def _nearby(path: Path, salt: bytes) -> list[Path]:
    return _unclaimed(path.parent.glob(f"*{_FOLDER_ENDING}"), path, salt)


def _unclaimed(folders: Iterable[Path], path: Path, salt: bytes) -> list[Path]:
    """The folders that exist, once each, but for those of another copy of the study at `path`."""
    found = {}
    for folder in sorted(folders, key=backup_folder(path).__eq__):
        with suppress(OSError):
            if folder.is_dir() and _salt(study_beside(folder), untouchable=path) != salt:
                found[folder.resolve()] = folder
    return list(found.values())


def _listed(folders: Iterable[Path], salt: bytes | None) -> list[Backup]:
    found = (
        Backup(int(name[1]), datetime.strptime(name[2], _TIME), name[3], path)
        for folder in folders
        for path in folder.glob("*.mr*")
        if (name := _NAME.fullmatch(path.name)) and salt in (None, _salt(path))
    )
    return sorted(found, reverse=True)


def _salt(path: Path, untouchable: Path | None = None) -> bytes | None:
    """None if there is none to read. Reading an open study would drop its lock on POSIX."""
    with suppress(MineRiskError, OSError):
        if not (untouchable and untouchable.exists() and path.samefile(untouchable)):
            return read_salt(path)
    return None


# Making them


def back_up(study: Study, reason: str = Message("automatic")) -> Backup:
    """Make a verified backup, unless the newest already holds the study as it stands."""
    with suppress(StudyError):  # If the disk is still full, the backup will say so.
        scrub_backups(study)
    return back_up_as_it_is(study, reason)


def back_up_as_it_is(study: Study, reason: str) -> Backup:
    """Without resuming a scrub, which would take a restore's scratch copy for a remnant."""
    with study.reading() as connection:
        backups = backups_of(study)
        beside_it = backups and backups[0].path.parent == backup_folder(study.path)
        if beside_it and backups[0].generation == study.generation:
            return _as_landmark(backups[0], reason)
        backup = _from_closing_copy(study, reason) or write_backup(
            connection, study.path, study.key, reason
        )
        for spare in spare_backups([backup, *backups]):
            with suppress(OSError):
                remove(spare.path)
    return backup


def _from_closing_copy(study: Study, reason: str) -> Backup | None:
    """A closing copy that still holds the study as it stands needs only verifying and renaming."""
    backup = _next_backup(study.path, study.generation, reason)
    for each in own_copies(study):
        if (each.reason, each.generation) == (_AS_CLOSED, study.generation):
            with suppress(StudyError, OSError):
                verify_copy(each.path, study.key, each.path)
                if holds_all_of(study, each):
                    each.path.rename(backup.path)
                    return backup
    return None


def _as_landmark(backup: Backup, reason: str) -> Backup:
    """A routine backup that serves for a landmark takes its reason, and so is kept as long."""
    if reason not in _LANDMARKS or backup.reason in _LANDMARKS:
        return backup
    path = backup.path.with_name(backup.path.name.replace(backup.reason, reason))
    move(backup.path, path)
    return replace(backup, reason=reason, path=path)


def back_up_elsewhere(study: Study, folder: Path) -> Backup:
    """Back up to a stick or another disk, which withdrawals then reach whenever it is there."""
    place = folder.resolve() / study.path.name
    if place == study.path:
        raise StudyError(Message("That is the study's own folder. Choose a stick or another disk."))
    with study.reading() as connection:
        backup = write_backup(connection, place, study.key, Message("on request"))
        there = _listed([backup.path.parent], study.key.salt)
        with study.transaction():
            folders = {*study.setting("elsewhere", []), str(backup.path.parent)}
            study.set_setting("elsewhere", sorted(folders))
            study.set_setting("copied_elsewhere", str(backup.made.date()))
            study.log("Backed up elsewhere")
        for earlier in set(there) - {backup}:
            if earlier in spare_backups(there):
                remove(earlier.path)
            else:
                _scrub(earlier, study)
    return backup


def write_backup(connection: Connection, study_path: Path, key: Key, reason: str) -> Backup:
    """`back_up` for a file that cannot be opened as a `Study` yet, because its format is older."""
    generation = connection.execute("SELECT value FROM settings WHERE name = 'generation'")
    backup = _next_backup(study_path, int(generation.fetchone()[0]), reason)
    with staging(backup.path) as scratch:
        write_copy(connection, key, scratch, backup.path)
    return backup


def keep_closing_copy(study: Study) -> None:
    """Copy the file of a study that is closing, so that an older copy in its place loses nothing.

    Only the bytes are copied, at a small part of a backup's cost. They are verified if ever needed.
    """
    copies = own_copies(study)
    if not any(each.generation >= study.generation for each in copies):
        new = _next_backup(study.path, study.generation, _AS_CLOSED)
        with staging(new.path) as scratch:
            shutil.copyfile(study.path, scratch)
            with explained(new.path), closing(connect(scratch, study.key)) as copy:
                if not covers(copy.execute(OPENINGS).fetchall(), study.rows(OPENINGS)):
                    raise DamagedStudy(study.path)  # It was replaced while it was open.
    for each in copies:
        if each.reason == _AS_CLOSED and each.generation < study.generation:
            remove(each.path)


def _next_backup(study_path: Path, number: int, reason: str) -> Backup:
    """Its name and its folder."""
    made = datetime.now().replace(microsecond=0)
    suffix = ".mrcopy" if reason == _AS_CLOSED else ".mrbackup"
    path = backup_folder(study_path) / f"{number:07d} {made:{_TIME}} {reason}{suffix}"
    try:
        path.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise write_error(error, path) from error
    return Backup(number, made, reason, path)


def spare_backups(newest_first: list[Backup]) -> list[Backup]:
    """Those beyond the latest few, the landmarks, and the last of each day, week and month."""
    kept = set(newest_first[:_KEEP_LATEST])
    for reason in _LANDMARKS:
        kept.update([each for each in newest_first if each.reason == reason][:_KEEP_PER_LANDMARK])
    for period_of, count in _KEEP_ONE_PER:
        last_of_period: dict[Hashable, Backup] = {}
        for backup in newest_first:
            last_of_period.setdefault(period_of(backup.made), backup)
        kept.update(list(last_of_period.values())[:count])
    return [backup for backup in newest_first if backup not in kept]


def key_of(backup: Backup, study: Study) -> Key:
    """The study's key, or its former one if a change of passphrase has yet to reach the backup."""
    if former := study.setting("former_key"):
        with suppress(WrongPassphrase, DamagedStudy):
            connect(backup.path, Key.from_hex(former)).close()
            return Key.from_hex(former)
    return study.key


# Keeping the withdrawn out of them


def enforce_withdrawals(study: Study) -> int:
    """Erase the withdrawn from the study and, once that commits, from its backups.

    Call it in every transaction that adds withdrawals or revisions. Returns how many interviews
    it erased.
    """
    with study.transaction():
        study.after_commit(scrub_backups)
        return erase_withdrawn(study)


def scrub_backups(study: Study) -> None:
    """Carry new withdrawals into the backups, and delete the copies that cannot be cleaned.

    What a crash or a full disk interrupts, the next opening or backup resumes.
    """
    with study.reading():
        new = _permanent_rows(study) != study.setting("scrubbed", 0)
        if not (study.opening and (new or study.setting("rescrub"))):
            return
        try:
            for remnant in [*unfinished_copies(study), *(damaged_copies(study) if new else ())]:
                remove(remnant)
            for backup in every_backup(study):
                if backup.reason == _AS_CLOSED:
                    remove(backup.path)  # Making the next is quicker than cleaning this one.
                else:
                    _scrub(backup, study)
            mark_scrubbed(study)
        except (StudyError, OSError) as error:
            raise StudyError(
                "This is carried out in the study, but not yet in all of its backups: the disk is "
                "full, or they are read-only or in use. Mend that, and MineRisk finishes when it "
                "next opens the study."
            ) from error


def mark_scrubbed(study: Study, *, doubtful: bool = False) -> None:
    """Note which withdrawals the backups know. If `doubtful`, they are checked again."""
    with study.transaction():
        study.set_setting("scrubbed", _permanent_rows(study))
        study.set_setting("rescrub", doubtful and bool(_permanent_rows(study)))


def _scrub(backup: Backup, study: Study) -> None:
    try:
        with open_file(backup.path, key_of(backup, study)) as copy:
            pass_on_withdrawals(study, copy)
    except (DamagedStudy, WrongPassphrase):
        remove(backup.path)  # It cannot be cleaned, nor restored from.


def _permanent_rows(study: Study) -> int:
    return sum(study.value(f"SELECT count(*) FROM {table}") for table in PERMANENT_TABLES)


def unfinished_copies(study: Study) -> Iterator[Path]:
    """What a kill left of a backup, a restore, a change of passphrase or a look into a return."""
    ours = {study.key.salt, bytes(SALT_BYTES)}  # A copy's first page may be written last.
    for folder in {*(path.parent for path in _paths(study)), *_all_folders(study)}:
        for path in folder.glob(".*.part*"):
            if _salt(path) in ours:
                yield from (path, journal_of(path))
    laptops = {Key.from_hex(key).salt for key in study.column("SELECT key FROM laptops")}
    visited = laptops if study.at_office else {study.key.salt}
    for path in Path(tempfile.gettempdir()).glob("minerisk-*/*") if visited else ():
        if _salt(path, study.path) in visited:
            yield from (path, journal_of(path))


def damaged_copies(study: Study) -> Iterator[Path]:
    """What a recovery set aside, which may have lost its salt."""
    own = _own_folders(study)
    for folder in _all_folders(study):
        aside = list(folder.glob("*.damaged"))
        if folder in own or any(_salt(path) == study.key.salt for path in aside):
            yield from aside


def journal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")
