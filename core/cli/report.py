"""`report`: the A4 report."""

from pathlib import Path

import click

from core.cli.common import FILE, emit, opened, progress_bar, study_argument


@click.command()
@study_argument
@click.argument("out", metavar="OUT.pdf", type=FILE)
@click.option("--round", "round_name", metavar="NAME", help="By default, the latest under way.")
def report(study_path: Path, out: Path, round_name: str | None) -> None:
    """Write the A4 report. It names nobody and hides groups of under five."""
    from core.reporting import write_report

    with opened(study_path) as study, progress_bar("Writing the report") as progress:
        write_report(study, out, round_name, progress)
    emit({"report": out}, f"The report is in {out}.")


COMMANDS: list[click.Command] = [report]
