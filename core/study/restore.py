"""Going back to a backup."""

import shutil
from contextlib import suppress
from pathlib import Path

from core.files import staging
from core.study.backups import Backup, back_up, backup_folder, list_backups
from core.study.copies import open_file
from core.study.erasure import copy_rows, pass_on_withdrawals
from core.study.errors import DamagedStudy, StudyError, WrongPassphrase
from core.study.keys import Key, read_salt
from core.study.lifecycle import open_study
from core.study.study import Study, now

KEPT_TABLES: tuple[str, ...] = ("laptops",)
"""Beside the withdrawals, what a restore never drops."""


def restore(study: Study, backup: Backup) -> None:
    """Put the study back as `backup` has it. Its present state is backed up first."""
    with study.reading(), staging(study.path, study.released()) as scratch:
        shutil.copyfile(backup.path, scratch)
        try:
            earlier = open_file(scratch, study.key)
        except (DamagedStudy, WrongPassphrase):
            raise DamagedStudy(backup.path) from None
        with earlier, earlier.transaction() as connection:
            back_up(study, "before a restore")
            pass_on_withdrawals(study, earlier)
            copy_rows(study, earlier, *KEPT_TABLES)
            connection.execute("DELETE FROM log")
            copy_rows(study, earlier, "log")
            _note_restore(earlier, backup, study.generation)


def recover(path: Path, passphrase: str) -> Backup:
    """Replace a damaged or lost study with its newest sound backup, and return that backup.

    The damaged file moves to the backup folder, where it stays until the next withdrawal.
    """
    if path.exists():
        with suppress(DamagedStudy, WrongPassphrase), open_study(path, passphrase):
            raise StudyError(f"{path.name} is not damaged. Open it to restore one of its backups.")
    backups = list_backups(path)
    # A sound study with another passphrase must not give way to a backup of its predecessor.
    if path.exists() and any(read_salt(b.path) == read_salt(path) for b in backups):
        backups = list_backups(path, read_salt(path))
    keys = {salt: Key.derive(passphrase, salt) for salt in {read_salt(b.path) for b in backups}}
    for backup in backups:
        key = keys[read_salt(backup.path)]
        try:
            open_file(backup.path, key).close()
        except (DamagedStudy, WrongPassphrase):
            continue
        with staging(path) as scratch:
            shutil.copyfile(backup.path, scratch)
            with open_file(scratch, key) as earlier:
                _note_restore(earlier, backup, backups[0].generation)
            _set_aside(path)
        return backup
    raise StudyError(f"No backup of {path.name} opens with that passphrase.")


def _note_restore(study: Study, backup: Backup, generation: int) -> None:
    study.set_setting("generation", generation)
    study.log("Restored a backup", f"Made {backup.made}, {backup.reason}")


def _set_aside(path: Path) -> None:
    """Move its journal too, or SQLite would play it into the file that takes the study's place."""
    for file in (path, path.with_name(f"{path.name}-journal")):
        if file.exists():
            file.replace(backup_folder(path) / f"{now().replace(':', '')} {file.name}.damaged")
