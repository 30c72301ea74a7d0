"""Commands on the study file as a whole, and on its backups."""

from pathlib import Path

import click

from core import fieldwork, survey
from core import study as studies
from core.cli.common import FILE, emit, note, opened, passphrase, progress_bar, study_argument
from core.errors import MineRiskError
from core.i18n import Message


@click.command()
@study_argument
@click.option(
    "--questionnaire", metavar="XLSFORM", type=FILE, help="Use this in place of the 42 questions."
)
def new(study_path: Path, questionnaire: Path | None) -> None:
    """Create an empty study."""
    form = None
    if questionnaire:
        form = survey.read_xlsform(questionnaire)
    survey.create_study(study_path, passphrase(confirm=True), form).close()
    for remark in survey.remarks(form) if form else ():
        note(remark)
    emit({"study": study_path}, f"Created {study_path}.")


@click.command()
@study_argument
def demo(study_path: Path) -> None:
    """Create a study of 360 simulated respondents in two rounds, with incidents and actions."""
    from core.demo import RESPONDENTS, create_demo

    create_demo(study_path, passphrase(confirm=True)).close()
    emit(
        {
            "study": study_path,
            "interviews": 2 * RESPONDENTS,
            "respondents": RESPONDENTS,
            "simulated": True,
        },
        f"Created {study_path}, with {RESPONDENTS} simulated respondents.",
    )


@click.command()
@study_argument
def status(study_path: Path) -> None:
    """Count what the study holds."""
    with opened(study_path) as study:
        figures = fieldwork.study_status(study)
    emit(figures, "\n".join(f"{name:<11} {value}" for name, value in figures.items()))


@click.command("passphrase")
@study_argument
def change(study_path: Path) -> None:
    """Change the passphrase of the study and its backups.

    The new one comes from MINERISK_NEW_PASSPHRASE, else a prompt.
    """
    with opened(study_path) as study:
        new_one = passphrase("New passphrase", confirm=True, variable="MINERISK_NEW_PASSPHRASE")
        with progress_bar("Re-encrypting") as progress:
            studies.change_passphrase(study, new_one, progress)
        studies.forget(study.key.salt)
    emit({"changed": True}, "The passphrase is changed. Earlier recovery sheets no longer work.")


@click.command()
@study_argument
def log(study_path: Path) -> None:
    """Show who did what, newest first."""
    with opened(study_path) as study:
        entries = study.log_entries()
    emit(
        {"log": [dict(zip(("at", "who", "action", "detail"), e, strict=True)) for e in entries]},
        "\n".join("  ".join(entry).rstrip() for entry in entries),
    )


COMMANDS: list[click.Command] = [new, demo, status, change, log]


@click.command()
@study_argument
@click.option("--to", type=FILE, metavar="FOLDER", help="On a stick or another disk.")
def make(study_path: Path, to: Path | None) -> None:
    """Back the study up now. Imports, merges and the window do so by themselves."""
    with opened(study_path) as study:
        if to:
            backup = studies.back_up_elsewhere(study, to)
        else:
            backup = studies.back_up(study, Message("on request"))
    emit({"backup": backup.generation, "path": backup.path}, f"Backed up to {backup.path}.")


@click.command("list")
@study_argument
def list_(study_path: Path) -> None:
    """List the backups, newest first. A number counts the changes made by then."""
    with opened(study_path) as study:
        backups = studies.backups_of(study)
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
    with opened(study_path) as study:
        backups = {backup.generation: backup for backup in studies.backups_of(study)}
        if number not in backups:
            raise MineRiskError(f"There is no backup {number}. See `backup list`.")
        changes = studies.preview_restore(study, backups[number])
        kept = studies.restore_backup(study, backups[number])
    for change in changes:
        note(change)
    emit(
        {"restored": number, "kept": kept},
        f"Restored the backup of {backups[number].made}, without the imports and edits made here "
        f"since. Later interviews kept: {kept:,}. "
        "To go back, restore the newest backup.",
    )


@click.command()
@study_argument
def recover(study_path: Path) -> None:
    """Replace a study that no longer opens with its newest sound backup."""
    recovery = studies.recover_study(study_path, passphrase())
    emit(
        {"restored": recovery.backup.generation, "kept": recovery.salvaged},
        f"Restored the backup of {recovery.backup.made}. "
        f"Later interviews saved from the damaged file: {recovery.salvaged:,}.",
    )


BACKUP_COMMANDS: list[click.Command] = [make, list_, restore, recover]
