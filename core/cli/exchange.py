"""Commands that bring interviews and questionnaires in from files, and write or print them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from core import reporting, survey
from core import study as studies
from core.cli.common import FILE, emit, note, opened, progress_bar, study_argument, wants_json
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
    if exported.waiting and wants_json():
        note(exported.summary())
    emit(result | {"waiting": exported.waiting}, exported.summary())


def decision_options(command: Callable[..., None]) -> Callable[..., None]:
    same = "This changed question is the same one reworded: its answers are pooled. Repeatable."
    new = "This changed question is a new one: earlier answers stay apart. Repeatable."
    others = "The decision for every changed question that is not named."
    for option in (
        click.option("--others", type=click.Choice(["same", "new"]), help=others),
        click.option("--new", multiple=True, metavar="NAME", help=new),
        click.option("--same", multiple=True, metavar="NAME", help=same),
    ):
        command = option(command)
    return command


@click.command("export-form")
@study_argument
@click.argument("out", type=FILE)
def export_form(study_path: Path, out: Path) -> None:
    """Write the questionnaire as an XLSForm (.xlsx), for Kobo or ODK or to edit."""
    with opened(study_path) as study:
        form = survey.export_xlsform(study, out)
        if survey.outdated_questions(form):
            note(
                "The standard wording has been mended since. `survey mend-form` takes the new one."
            )
    emit({"version": form.version, "out": out}, f"Wrote version {form.version} to {out.name}.")


@click.command("import-form")
@study_argument
@click.argument("file", metavar="XLSFORM", type=FILE)
@click.option("--add", is_flag=True, help="Only add its new questions to the current ones.")
@decision_options
def import_form(study_path: Path, file: Path, add: bool, **decisions: Any) -> None:
    """Make an edited XLSForm the next version of the questionnaire."""
    with opened(study_path) as study:
        _adopt(study, survey.propose_version(study, file, adding=add), **decisions)


@click.command("mend-form")
@study_argument
@decision_options
def mend_form(study_path: Path, **decisions: Any) -> None:
    """Take the mended standard wording as the next version, in a study begun with 1.0.0.

    By default, the answers to a question whose meaning changed stay apart.
    """
    with opened(study_path) as study:
        _adopt(study, survey.propose_mended_wording(study), **decisions)


def _adopt(
    study: "studies.Study",
    proposal: "survey.Proposal",
    same: tuple[str, ...],
    new: tuple[str, ...],
    others: str | None,
) -> None:
    if both := set(same) & set(new):
        raise click.UsageError(f"{', '.join(sorted(both))} cannot be both --same and --new.")
    decisions = {change.name: survey.Meaning(others) for change in proposal.changes if others}
    decisions |= dict.fromkeys(same, survey.Meaning.SAME) | dict.fromkeys(new, survey.Meaning.NEW)
    form = survey.adopt_version(study, proposal, decisions)
    for line in proposal.summary():
        note(line)
    apart = [
        name for name, d in (proposal.suggested | decisions).items() if d is survey.Meaning.NEW
    ]
    if apart:
        note(f"Earlier answers stay apart: {', '.join(apart)}.")
    counts = {"questions": len(form.questions), "factors": len(form.factors)}
    emit(
        {"version": form.version, **counts},
        f"New interviews now use version {form.version}, with {len(form.factors)} factors.",
    )


def _printing(name: str, writer: str, help_text: str) -> click.Command:
    @click.command(name, help=help_text)
    @study_argument
    @click.argument("out", type=FILE)
    @click.option(
        "--language",
        default="en",
        show_default=True,
        help="A language of the questionnaire, by its code or name.",
    )
    def command(study_path: Path, out: Path, language: str) -> None:
        with opened(study_path) as study:
            getattr(reporting, writer)(survey.current_form(study), out, language, study.name)
        emit({"file": out}, f"Wrote {out}.")

    return command


COMMANDS: list[click.Command] = [
    import_command,
    export_command,
    export_form,
    import_form,
    mend_form,
    _printing("form", "write_paper_form", "Write the blank paper form to OUT, an A4 PDF."),
    _printing("show-card", "write_show_card", "Write the answers in pictures to OUT, an A4 PDF."),
    _printing("slips", "write_slips", "Write blank slips for withdrawal codes to OUT, an A4 PDF."),
]
