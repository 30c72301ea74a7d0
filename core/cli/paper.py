"""`survey form`: the blank questionnaire, to print."""

from pathlib import Path

import click

from core import reporting, survey
from core.cli.common import FILE, emit, opened, study_argument


@click.command("form")
@study_argument
@click.argument("out", type=FILE)
@click.option(
    "--language",
    default="en",
    show_default=True,
    help="A language of the questionnaire, by its code.",
)
def form(study_path: Path, out: Path, language: str) -> None:
    """Write the blank paper form to OUT, an A4 PDF."""
    with opened(study_path) as study:
        reporting.write_paper_form(survey.current_form(study), out, language.lower(), study.name)
    emit({"file": out}, f"Wrote {out}.")


COMMANDS: list[click.Command] = [form]
