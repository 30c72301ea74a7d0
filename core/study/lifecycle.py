"""Creating a study and opening it."""

import secrets
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import platformdirs

from core.errors import MineRiskError
from core.files import PACK_SUFFIX, RETURN_SUFFIX, STUDY_SUFFIX, remove, staging
from core.i18n import Message
from core.study.backups import (
    Backup,
    gather_backups,
    keep_closing_copy,
    scrub_backups,
    unfinished_copies,
    write_backup,
)
from core.study.connection import Connection, connect
from core.study.errors import StudyError, WrongPassphrase
from core.study.keys import Key, as_proposed, read_salt
from core.study.migrations import migrate
from core.study.passphrase import rekey_backups
from core.study.restore import catch_up
from core.study.study import Role, Study, open_file

_NOT_STUDIES = {
    PACK_SUFFIX: Message(
        "{name} is a field pack. Join from it to start or update this laptop's study."
    ),
    RETURN_SUFFIX: Message(
        "{name} is a laptop's return. Open the office's study and merge it there."
    ),
    **dict.fromkeys(
        (".mrbackup", ".mrcopy"),
        Message("{name} is a backup. Open its study and restore it from there."),
    ),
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
        raise StudyError(
            Message("{name} already exists. Open it, or choose another name.", name=path.name)
        )
    if path.parent == default_folder():
        path.parent.mkdir(parents=True, exist_ok=True)
    with staging(path) as scratch, building(scratch, key, settings) as study:
        yield study


def open_study(path: Path, secret: str | Key) -> Study:
    """Open a working study by its passphrase or its key."""
    try:
        return _open_study(path, secret)
    except WrongPassphrase:
        if isinstance(secret, Key) or as_proposed(secret) == secret:
            raise
    return _open_study(path, as_proposed(secret))


def _open_study(path: Path, secret: str | Key) -> Study:
    if refusal := _NOT_STUDIES.get(path.suffix.lower()):
        raise StudyError(Message(refusal.template, name=path.name))
    path = path.resolve()
    salt = read_salt(path)
    key = secret if isinstance(secret, Key) else Key.derive(secret, salt)
    saved: list[Backup] = []

    def back_up_first(old: Connection) -> None:
        saved.append(write_backup(old, path, key, Message("before an upgrade")))

    with ExitStack() as on_failure:
        study = on_failure.enter_context(open_file(path, key, back_up_first))
        if saved:
            study.upgraded = Message(
                "The study was backed up and converted. Earlier releases can no longer open it."
            )
        if study.role is Role.PACK:
            raise StudyError(Message(_NOT_STUDIES[PACK_SUFFIX].template, name=path.name))
        study.opening, generation = secrets.token_hex(8), study.generation
        catch_up(study)
        # A full disk must not keep anyone from their study, and each chore waits for its turn.
        for chore in (gather_backups, _remove_unfinished_copies, scrub_backups, rekey_backups):
            with suppress(MineRiskError, OSError):
                chore(study)
        if saved:
            with suppress(MineRiskError):
                study.log("Converted the study to a new format", "It was backed up first")
        study.before_closing = partial(_copy_if_changed, generation)
        on_failure.pop_all()
    return study


def _copy_if_changed(generation: int, study: Study) -> None:
    if study.generation > generation:
        with suppress(MineRiskError, OSError):  # The work itself is saved.
            keep_closing_copy(study)


def _remove_unfinished_copies(study: Study) -> None:
    for path in list(unfinished_copies(study)):
        remove(path)
