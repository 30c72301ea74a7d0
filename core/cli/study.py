"""Commands on the study file as a whole."""

from pathlib import Path

import click

from core.cli.common import FILE, emit, opened, passphrase, study_argument


@click.command()
@study_argument
def new(study_path: Path) -> None:
    """Create an empty study."""
    from core.survey.studies import create_study

    create_study(study_path, passphrase(confirm=True)).close()
    emit({"study": study_path}, f"Created {study_path}.")


COMMANDS: list[click.Command] = [new]
