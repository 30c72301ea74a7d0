"""Making backups and the closing copy, and thinning them out."""

import shutil
from collections.abc import Callable, Hashable
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from core.files import move, remove, staging
from core.i18n import Message
from core.study.backups.finding import (
    AS_CLOSED,
    OPENINGS,
    Backup,
    backup_folder,
    backups_in,
    backups_of,
    covers,
    holds_all_of,
    next_backup,
    own_copies,
)
from core.study.backups.scrubbing import scrub_backup, scrub_backups
from core.study.connection import Connection, connect, verify_copy, write_copy
from core.study.errors import DamagedStudy, StudyError, explained
from core.study.keys import Key
from core.study.study import Study

_KEEP_LATEST = 6
_LANDMARKS = ("before an upgrade", "before a restore", "older copy", "on request", "by hand")
"""The reasons of backups that someone counts on. The last is release 1.0.0's."""
_KEEP_PER_LANDMARK = 3
_KEEP_ONE_PER: list[tuple[Callable[[datetime], Hashable], int]] = [
    (lambda made: made.date(), 7),
    (lambda made: made.isocalendar()[:2], 4),
    (lambda made: (made.year, made.month), 12),
]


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
    backup = next_backup(study.path, study.generation, reason)
    for each in own_copies(study):
        if (each.reason, each.generation) == (AS_CLOSED, study.generation):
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
        there = backups_in([backup.path.parent], study.key.salt)
        with study.transaction():
            folders = {*study.setting("elsewhere", []), str(backup.path.parent)}
            study.set_setting("elsewhere", sorted(folders))
            study.set_setting("copied_elsewhere", str(backup.made.date()))
            study.log("Backed up elsewhere")
        for earlier in set(there) - {backup}:
            if earlier in spare_backups(there):
                remove(earlier.path)
            else:
                scrub_backup(earlier, study)
    return backup


def write_backup(connection: Connection, study_path: Path, key: Key, reason: str) -> Backup:
    """`back_up` for a file that cannot be opened as a `Study` yet, because its format is older."""
    generation = connection.execute("SELECT value FROM settings WHERE name = 'generation'")
    backup = next_backup(study_path, int(generation.fetchone()[0]), reason)
    with staging(backup.path) as scratch:
        write_copy(connection, key, scratch, backup.path)
    return backup


def keep_closing_copy(study: Study) -> None:
    """Copy the file of a study that is closing, so that an older copy in its place loses nothing.

    Only the bytes are copied, at a small part of a backup's cost. They are verified if ever needed.
    """
    copies = own_copies(study)
    if not any(each.generation >= study.generation for each in copies):
        new = next_backup(study.path, study.generation, AS_CLOSED)
        with staging(new.path) as scratch:
            shutil.copyfile(study.path, scratch)
            with explained(new.path), closing(connect(scratch, study.key)) as copy:
                if not covers(copy.execute(OPENINGS).fetchall(), study.rows(OPENINGS)):
                    raise DamagedStudy(study.path)  # It was replaced while it was open.
    for each in copies:
        if each.reason == AS_CLOSED and each.generation < study.generation:
            remove(each.path)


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
