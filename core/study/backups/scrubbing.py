"""Keeping the withdrawn out of a study's backups, and out of what a crash left behind."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from core.files import remove
from core.study.backups.finding import (
    AS_CLOSED,
    Backup,
    all_folders,
    count_permanent,
    every_backup,
    every_path,
    key_of,
    own_folders,
    salt_if_any,
)
from core.study.erasure import erase_withdrawn, pass_on_withdrawals
from core.study.errors import DamagedStudy, StudyError, WrongPassphrase
from core.study.keys import SALT_BYTES, Key
from core.study.study import Study, open_file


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
        new = count_permanent(study) != study.setting("scrubbed", 0)
        if not (study.opening and (new or study.setting("rescrub"))):
            return
        try:
            for remnant in [*unfinished_copies(study), *(damaged_copies(study) if new else ())]:
                remove(remnant)
            for backup in every_backup(study):
                if backup.reason == AS_CLOSED:
                    remove(backup.path)  # Making the next is quicker than cleaning this one.
                else:
                    scrub_backup(backup, study)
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
        study.set_setting("scrubbed", count_permanent(study))
        study.set_setting("rescrub", doubtful and bool(count_permanent(study)))


def scrub_backup(backup: Backup, study: Study) -> None:
    try:
        with open_file(backup.path, key_of(backup, study)) as copy:
            pass_on_withdrawals(study, copy)
    except (DamagedStudy, WrongPassphrase):
        remove(backup.path)  # It cannot be cleaned, nor restored from.


def unfinished_copies(study: Study) -> Iterator[Path]:
    """What a kill left of a backup, a restore, a change of passphrase or a look into a return."""
    ours = {study.key.salt, bytes(SALT_BYTES)}  # A copy's first page may be written last.
    for folder in {*(path.parent for path in every_path(study)), *all_folders(study)}:
        for path in folder.glob(".*.part*"):
            if salt_if_any(path) in ours:
                yield from (path, journal_of(path))
    laptops = {Key.from_hex(key).salt for key in study.column("SELECT key FROM laptops")}
    visited = laptops if study.at_office else {study.key.salt}
    for folder in Path(tempfile.gettempdir()).glob("minerisk-*") if visited else ():
        with suppress(OSError):  # It may be another process's, and go at any moment.
            for path in list(folder.iterdir()):
                if salt_if_any(path, study.path) in visited:
                    yield from (path, journal_of(path))


def damaged_copies(study: Study) -> Iterator[Path]:
    """What a recovery set aside, which may have lost its salt."""
    own = own_folders(study)
    for folder in all_folders(study):
        aside = list(folder.glob("*.damaged"))
        if folder in own or any(salt_if_any(path) == study.key.salt for path in aside):
            yield from aside


def journal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")
