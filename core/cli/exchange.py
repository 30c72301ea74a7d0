"""Commands that bring interviews and questionnaires in from files, and write them out."""

from pathlib import Path

import click

from core import survey
from core.cli.common import FILE, emit, note, opened, progress_bar, study_argument
from core.cli.importing import ImportOptions, form_version_option, import_options


@click.command("import")
@study_argument
@click.argument("file", type=FILE)
@click.option(
    "--consent",
    type=click.Choice(["group", "individual"]),
    help="What the respondents agreed to. If the file says too, the narrower counts; "
    "if neither says, group statistics only.",
)
@click.option(
    "--round",
    "round_name",
    metavar="NAME",
    help="The round of rows that name none. By default, the current round.",
)
@form_version_option
@import_options
def import_command(
    study_path: Path,
    file: Path,
    consent: str | None,
    round_name: str | None,
    form_version: int | None,
    importing: ImportOptions,
) -> None:
    """Add the interviews in a CSV file or workbook."""
    with opened(study_path) as study, progress_bar("Importing") as progress:
        receipt = survey.import_survey(
            study,
            file,
            consent=survey.Consent(consent) if consent else None,
            round_name=round_name,
            version=form_version,
            matching=importing.matching(study),
            progress=progress,
        )
    importing.finish(receipt, "interview")


@click.command("export")
@study_argument
@click.argument("out", type=FILE)
@click.option(
    "--identities",
    is_flag=True,
    help="Show the employee numbers of those who agreed to individual advice. This is logged.",
)
def export_command(study_path: Path, out: Path, identities: bool) -> None:
    """Write the interviews to a .csv, .xlsx, .sav or .dta file."""
    with opened(study_path) as study, progress_bar("Exporting") as progress:
        exported = survey.export_survey(study, out, identities=identities, progress=progress)
    result = {"exported": exported.interviews, "left_out": exported.left_out, "out": out}
    emit(result, exported.summary())


@click.command("export-form")
@study_argument
@click.argument("out", type=FILE)
def export_form(study_path: Path, out: Path) -> None:
    """Write the questionnaire as an XLSForm (.xlsx), for Kobo or ODK or to edit."""
    with opened(study_path) as study:
        form = survey.export_xlsform(study, out)
    emit({"version": form.version, "out": out}, f"Wrote version {form.version} to {out.name}.")


@click.command("import-form")
@study_argument
@click.argument("file", metavar="XLSFORM", type=FILE)
@click.option(
    "--same",
    multiple=True,
    metavar="NAME",
    help="This changed question is the same one reworded: its answers are pooled. Repeatable.",
)
@click.option(
    "--new",
    multiple=True,
    metavar="NAME",
    help="This changed question is a new one: earlier answers stay apart. Repeatable.",
)
@click.option(
    "--others",
    type=click.Choice(["same", "new"]),
    help="The decision for every changed question that is not named.",
)
def import_form(
    study_path: Path, file: Path, same: tuple[str, ...], new: tuple[str, ...], others: str | None
) -> None:
    """Make an edited XLSForm the next version of the questionnaire."""
    if both := set(same) & set(new):
        raise click.UsageError(f"{', '.join(sorted(both))} cannot be both --same and --new.")
    with opened(study_path) as study:
        proposal = survey.propose_version(study, file)
        decisions = {change.name: survey.Meaning(others) for change in proposal.changes if others}
        decisions |= dict.fromkeys(same, survey.Meaning.SAME) | dict.fromkeys(
            new, survey.Meaning.NEW
        )
        form = survey.adopt_version(study, proposal, decisions)
    for line in proposal.summary():
        note(line)
    emit(
        {"version": form.version, "questions": len(form.questions), "factors": len(form.factors)},
        f"New interviews now use version {form.version}, with {len(form.factors)} factors.",
    )


COMMANDS: list[click.Command] = [import_command, export_command, export_form, import_form]
