"""Creating a study, opening it, and changing its passphrase."""

import secrets
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

from core.files import PACK_SUFFIX, RETURN_SUFFIX, STUDY_SUFFIX, staging
from core.progress import SILENT, Cancelled, Progress
from core.study.backups import backups_of, scrub_backups, write_backup
from core.study.connection import connect
from core.study.copies import open_file
from core.study.errors import DamagedStudy, StudyError, WrongPassphrase
from core.study.keys import Key, read_salt
from core.study.migrations import migrate
from core.study.study import Role, Study

_NOT_STUDIES = {
    PACK_SUFFIX: "a field pack. Join from it to start or update this laptop's study",
    RETURN_SUFFIX: "a laptop's return. Open the office's study and merge it there",
    ".mrbackup": "a backup. Open its study and restore it from there",
}


def default_folder() -> Path:
    """Where new studies go: on the local disk, out of reach of folder syncing."""
    return platformdirs.user_data_path("MineRisk", appauthor=False) / "Studies"


def office_settings(name: str, simulated: bool = False) -> dict[str, Any]:
    """The settings that a new study starts from. Its packs and laptops share `id` and `secret`."""
    return {
        "id": str(uuid.uuid4()),
        "secret": secrets.token_hex(32),
        "name": name,
        "role": Role.OFFICE,
        "station": "Office",
        "simulated": simulated,
    }


@contextmanager
def building(scratch: Path, key: Key, settings: dict[str, Any]) -> Iterator[Study]:
    """Make the empty file `scratch` a study, which the block fills in one transaction."""
    connection = connect(scratch, key)
    try:
        migrate(connection, scratch)
        study = Study(scratch, key, connection)
        with study.transaction():
            for name, value in settings.items():
                study.set_setting(name, value)
            yield study
    finally:
        connection.close()


@contextmanager
def creating(path: Path, key: Key, settings: dict[str, Any]) -> Iterator[Study]:
    """Fill a new study, which appears at `path` only once it is whole."""
    if path.suffix.lower() != STUDY_SUFFIX:
        raise StudyError(f"A study's name ends in {STUDY_SUFFIX}: try {path.stem}{STUDY_SUFFIX}.")
    if path.exists():
        raise StudyError(f"{path.name} already exists. Open it, or choose another name.")
    if path.parent == default_folder():
        path.parent.mkdir(parents=True, exist_ok=True)
    with staging(path) as scratch, building(scratch, key, settings) as study:
        yield study


def open_study(path: Path, secret: str | Key) -> Study:
    """Open a working study by its passphrase or its key."""
    if kind := _NOT_STUDIES.get(path.suffix.lower()):
        raise StudyError(f"{path.name} is {kind}.")
    path = path.resolve()
    salt = read_salt(path)
    key = secret if isinstance(secret, Key) else Key.derive(secret, salt)
    with ExitStack() as on_failure:
        study = on_failure.enter_context(
            open_file(path, key, lambda old: write_backup(old, path, key, "before an upgrade"))
        )
        if study.role is Role.PACK:
            raise StudyError(f"{path.name} is {_NOT_STUDIES[PACK_SUFFIX]}.")
        _rekey_backups(study, SILENT)
        scrub_backups(study)
        # An older copy put in the study's place must still make backups that count as newest.
        if (latest := max((b.generation for b in backups_of(study)), default=0)) > study.generation:
            study.set_setting("generation", latest)
        on_failure.pop_all()
    return study


def change_passphrase(study: Study, passphrase: str, progress: Progress = SILENT) -> None:
    """Re-encrypt the study and its backups. If this is cut short, the next opening ends it."""
    if study.role is not Role.OFFICE:
        raise StudyError("A laptop's passphrase is set by the office, which needs it to merge.")
    key = Key.new(passphrase, study.key.salt)
    with study.reading():
        study.set_setting("former_key", study.key.hex())
        _rekey(study, key)
        study.log("Changed the passphrase")
        with suppress(Cancelled):  # Too late to stop: the study has its new key.
            _rekey_backups(study, progress)
        _rekey_backups(study, SILENT)


def _rekey_backups(study: Study, progress: Progress) -> None:
    if not (former := study.setting("former_key")):
        return
    backups = backups_of(study)
    for done, backup in enumerate(backups):
        progress.report(done / len(backups), "Re-encrypting the backups")
        # One that the former key does not open has been done already, or is of no use.
        with (
            suppress(WrongPassphrase, DamagedStudy),
            open_file(backup.path, Key.from_hex(former)) as copy,
        ):
            _rekey(copy, study.key)
    study.set_setting("former_key", None)


def _rekey(study: Study, key: Key) -> None:
    with study.reading() as connection:
        connection.execute(f"PRAGMA rekey = {key.literal}")
    # `PRAGMA rekey` reports no failure, so see for ourselves which key the file now has.
    former, study.key = study.key, key
    try:
        with study.released():
            pass
    except WrongPassphrase:
        study.key = former
        with study.released():
            pass
        raise StudyError(
            f"The passphrase of {study.path.name} could not be changed, and the old one still "
            "holds. The disk may be full."
        ) from None
