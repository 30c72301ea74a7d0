"""Commands on the study file as a whole."""

from pathlib import Path

import click

from core.cli.common import FILE, emit, opened, passphrase, progress_bar, study_argument


@click.command()
@study_argument
@click.option(
    "--questionnaire", metavar="XLSFORM", type=FILE, help="Use this in place of the 42 questions."
)
def new(study_path: Path, questionnaire: Path | None) -> None:
    """Create an empty study."""
    from core.survey import create_study

    form = None
    if questionnaire:
        from core.survey import read_xlsform

        form = read_xlsform(questionnaire)
    create_study(study_path, passphrase(confirm=True), form).close()
    emit({"study": study_path}, f"Created {study_path}.")


@click.command()
@study_argument
def demo(study_path: Path) -> None:
    """Create a study of 360 simulated respondents."""
    from core.demo import RESPONDENTS, create_demo

    create_demo(study_path, passphrase(confirm=True)).close()
    emit(
        {"study": study_path, "interviews": RESPONDENTS, "simulated": True},
        f"Created {study_path}, with {RESPONDENTS} simulated respondents.",
    )


@click.command()
@study_argument
def status(study_path: Path) -> None:
    """Count what the study holds."""
    from core.fieldwork import study_status

    with opened(study_path) as study:
        figures = study_status(study)
    emit(figures, "\n".join(f"{name:<11} {value}" for name, value in figures.items()))


@click.command("passphrase")
@study_argument
def change(study_path: Path) -> None:
    """Change the passphrase of the study and its backups.

    The new one comes from MINERISK_NEW_PASSPHRASE, else a prompt.
    """
    from core.study import change_passphrase, forget

    with opened(study_path) as study:
        new_one = passphrase("New passphrase", confirm=True, variable="MINERISK_NEW_PASSPHRASE")
        with progress_bar("Re-encrypting") as progress:
            change_passphrase(study, new_one, progress)
        forget(study.key.salt)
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
