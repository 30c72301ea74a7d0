"""Commands on a study's backups."""

from pathlib import Path

import click

from core.cli.common import emit, opened, passphrase, study_argument
from core.errors import MineRiskError
from core.i18n import Message


@click.command()
@study_argument
def make(study_path: Path) -> None:
    """Back the study up now. Imports, merges and the window do so by themselves."""
    from core.study import back_up

    with opened(study_path) as study:
        backup = back_up(study, Message("on request"))
    emit({"backup": backup.generation, "path": backup.path}, f"Backed up to {backup.path}.")


@click.command("list")
@study_argument
def list_(study_path: Path) -> None:
    """List the backups, newest first."""
    from core.study import backups_of

    with opened(study_path) as study:
        backups = backups_of(study)
    emit(
        {
            "backups": [
                {"backup": b.generation, "made": str(b.made), "reason": b.reason} for b in backups
            ]
        },
        "\n".join(f"{b.generation:7}  {b.made}  {b.reason}" for b in backups) or "None yet.",
    )


@click.command()
@study_argument
@click.argument("number", type=int)
def restore(study_path: Path, number: int) -> None:
    """Go back to the backup with this number.

    Withdrawals stay, and so does whatever was entered or merged since.
    """
    from core.study import backups_of, restore_backup

    with opened(study_path) as study:
        backups = {backup.generation: backup for backup in backups_of(study)}
        if number not in backups:
            raise MineRiskError(f"There is no backup {number}. See `backup list`.")
        kept = restore_backup(study, backups[number])
    emit(
        {"restored": number, "kept": kept},
        f"Restored the backup of {backups[number].made}. Later interviews kept: {kept:,}.",
    )


@click.command()
@study_argument
def recover(study_path: Path) -> None:
    """Replace a study that no longer opens with its newest sound backup."""
    from core.study import recover_study

    recovery = recover_study(study_path, passphrase())
    emit(
        {"restored": recovery.backup.generation, "kept": recovery.salvaged},
        f"Restored the backup of {recovery.backup.made}. "
        f"Later interviews saved from the damaged file: {recovery.salvaged:,}.",
    )


COMMANDS: list[click.Command] = [make, list_, restore, recover]
