"""Changing a study's passphrase, so that each file always opens with the old one or the new."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from core.errors import MineRiskError
from core.files import remove, staging
from core.progress import SILENT, Cancelled, Progress
from core.study.backups import damaged_copies, every_backup, key_of
from core.study.connection import rekey, write_copy
from core.study.errors import DamagedStudy, StudyError
from core.study.keys import Key
from core.study.study import Study, open_file


def change_passphrase(study: Study, passphrase: str, progress: Progress = SILENT) -> None:
    """Re-encrypt the study, then its backups. The next opening ends what is cut short.

    No file is re-encrypted in place: a verified copy under the new key replaces it.
    """
    study.require_office("A laptop's passphrase is set by the office, which needs it to merge.")
    key = Key.new(passphrase, study.key.salt)
    with study.reading() as connection:
        try:
            rekey_backups(study)
            with staging(study.path, _switching(study, key)) as scratch:
                write_copy(connection, study.key, scratch, study.path)
                with open_file(scratch, study.key) as copy, copy.transaction():
                    copy.path, copy.opening = study.path, study.opening
                    copy.set_setting("former_key", study.key.hex())
                    copy.set_setting("copied_elsewhere", None)  # That copy has the old passphrase.
                    copy.log("Changed the passphrase")
                rekey(scratch, study.key, key, study.path)
        except MineRiskError as error:
            raise StudyError(
                f"The passphrase is not changed, and the old one still holds. {error}"
            ) from error
        try:
            with suppress(Cancelled):  # Too late to stop: the study has its new key.
                rekey_backups(study, progress)
            rekey_backups(study)
        except (MineRiskError, OSError) as error:
            raise StudyError(
                "The study has its new passphrase. Some backups keep the old one until the study "
                f"is next opened with room on the disk. {error}"
            ) from error


def rekey_backups(study: Study, progress: Progress = SILENT) -> None:
    """Bring the study's key to the backups that still have its former one, the newest first."""
    if not study.setting("former_key"):
        return
    backups = every_backup(study)
    for done, backup in enumerate(backups):
        progress.report(done / len(backups), "Re-encrypting the backups")
        if (key := key_of(backup, study)) != study.key:
            try:
                with staging(backup.path) as scratch:
                    shutil.copyfile(backup.path, scratch)
                    open_file(scratch, key).close()
                    rekey(scratch, key, study.key, backup.path)
            except DamagedStudy:
                remove(backup.path)  # It is of no use, and the old passphrase would open it.
    for path in list(damaged_copies(study)):
        remove(path)
    study.set_setting("former_key", None)


@contextmanager
def _switching(study: Study, key: Key) -> Iterator[None]:
    with study.released():
        yield
        study.key = key
