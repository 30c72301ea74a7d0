"""Results for groups of workers: `risk results`, `risk measures` and `report`."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from core import reporting, risk
from core.cli.common import FILE, emit, opened, progress_bar, study_argument, table_text
from core.i18n import SOURCE_LANGUAGE, languages

if TYPE_CHECKING:
    import pandas as pd

round_option = click.option(
    "--round", "round_name", metavar="NAME", help="By default, the latest under way."
)


def keyed(table: pd.DataFrame) -> pd.DataFrame:
    """`table` with headers fit to be JSON keys."""
    return table.rename(columns=lambda title: re.sub(r"\W+", "_", title.lower().replace("'s", "")))


@click.command()
@study_argument
@round_option
@click.option("--mine", default="", metavar="NAME", help="Only this mine.")
@click.option("--out", type=FILE, metavar="OUT.xlsx", help="Save the tables as one workbook.")
def results(study_path: Path, round_name: str | None, mine: str, out: Path | None) -> None:
    """Show classes and kinds of risk by group, the factors, advice, and the change since before.

    Figures are rounded, and groups of under five are hidden.
    """
    with opened(study_path) as study:
        found = risk.findings(study, round_name, mine)
        tables = risk.result_tables(study, round_name, mine)
        if out:
            risk.save_tables(study, tables, out)
    texts = [f"{title}\n{table_text(table)}" for title, table in tables.items()]
    listed = {title.lower().replace(" ", "_"): keyed(table) for title, table in tables.items()}
    emit(
        found | {key: [] for key in ("factors", "advice", "kinds_of_risk")} | listed,
        "\n\n".join(
            ["\n".join(found["summary"]), *([f"The tables are in {out}."] if out else texts)]
        ),
    )


@click.command()
@study_argument
@click.argument("factor", required=False)
@click.argument("text", required=False)
@click.option(
    "--kind",
    type=click.Choice(["training", "management"], case_sensitive=False),
    help="What kind of measure TEXT is. By default it stays as it was.",
)
def measures(study_path: Path, factor: str | None, text: str | None, kind: str | None) -> None:
    """List the measures that advice draws on, or set FACTOR's (such as f07) to TEXT.

    An empty TEXT brings back the standard measure.
    """
    if factor and text is None:
        raise click.UsageError(f"Give the new TEXT for {factor}.")
    with opened(study_path) as study:
        if factor and text is not None:
            old = risk.all_measures(study).get(factor, risk.UNWRITTEN)
            risk.set_measures(
                study, {factor: replace(old, kind=(kind or old.kind).title(), text=text)}
            )
        listed = {name: m for name, m in risk.all_measures(study).items() if factor in (None, name)}
    emit(
        {"measures": {name: vars(measure) for name, measure in listed.items()}},
        "\n".join(f"{name} ({m.kind.lower()}): {m.text}" for name, m in listed.items()),
    )


@click.command()
@study_argument
@click.argument("out", metavar="OUT.pdf", type=FILE)
@round_option
@click.option(
    "--language", type=click.Choice(list(languages())), default=SOURCE_LANGUAGE, help="Of the PDF."
)
def report(study_path: Path, out: Path, round_name: str | None, language: str) -> None:
    """Write the A4 report. It names nobody and hides groups of under five."""
    with (
        opened(study_path, meanwhile=lambda: reporting.report_pdf) as study,
        progress_bar("Writing the report") as progress,
    ):
        reporting.write_report(study, out, round_name, progress, language)
    emit({"report": out}, f"The report is in {out}.")


COMMANDS: list[click.Command] = [results, measures]
