"""Commands on interviews that the study already holds."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path

import click

from core import fieldwork, survey
from core import study as studies
from core.cli.common import emit, note, opened, study_argument, table_text
from core.errors import MineRiskError

reason_option = click.option("--reason", required=True, help="Why; it stays with the interview.")


@click.command()
@study_argument
@click.argument("respondent_id")
@click.option("--preview", is_flag=True, help="Show what would go, and whose; change nothing.")
def withdraw(study_path: Path, respondent_id: str, preview: bool) -> None:
    """Erase a respondent for good, by employee number, withdrawal code or export's pseudonym."""
    with opened(study_path) as study:
        if preview:
            found = fieldwork.preview_withdrawal(study, respondent_id)
            note("This is a preview. Nothing has been changed.")
            rows = [each._asdict() for each in found.interviews]
            emit(
                asdict(found) | {"erased": len(rows), "interviews": rows},
                "\n".join([found.question, *found.lines()]),
            )
        else:
            done = fieldwork.withdraw(study, respondent_id)
            emit(done._asdict(), "\n".join(done.lines()))
            if done.set_aside and study.at_office:
                note("`survey set-aside` lists them, and takes your word on each.")


@click.command("set-aside")
@study_argument
@click.option("--erase", metavar="LABEL", help="This one is the withdrawn worker's.")
@click.option(
    "--keep",
    nargs=2,
    metavar="LABEL NUMBER",
    help='This one is with the worker who has NUMBER, which is "" if nobody knows.',
)
def set_aside(study_path: Path, erase: str | None, keep: tuple[str, str] | None) -> None:
    """List the interviews that a withdrawal has set aside, or say whose one is."""
    import pandas as pd

    with opened(study_path) as study:
        study.require_office()
        if erase:
            fieldwork.erase_set_aside(study, erase)
        if keep:
            fieldwork.keep_set_aside(study, *keep)
            note(f"Kept.{_whose(study, keep[1])}")
        table = pd.DataFrame(fieldwork.list_set_aside(study))
    emit({"set_aside": table}, table_text(table) if len(table) else "Nothing is set aside.")


@click.command("round")
@study_argument
@click.argument("name")
@click.option(
    "--same-people", is_flag=True, help="Draw this round's respondents again, and top them up."
)
def round_(study_path: Path, name: str, same_people: bool) -> None:
    """Start a survey round, or go back to one: new interviews belong to it."""
    with opened(study_path) as study:
        method = f" {survey.start_panel_round(study, name).method}" if same_people else ""
        name = survey.round_title(study, survey.start_round(study, name))
    emit({"round": name}, f"New interviews belong to round {name}.{method}")


@click.command()
@study_argument
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--rename", nargs=2, metavar="OLD NEW", help="Give a round another name.")
@click.option("--by-date", is_flag=True, help="Order them by their fieldwork's dates again.")
def rounds(
    study_path: Path, names: tuple[str, ...], rename: tuple[str, str] | None, by_date: bool
) -> None:
    """List the rounds, earliest first. With NAMEs, put those in that order."""
    if len(names) == 1 or (names and by_date):
        raise click.UsageError("Name two or more rounds, earliest first, or give --by-date.")
    with opened(study_path) as study:
        if rename:
            survey.rename_round(study, *rename)
        if names or by_date:
            survey.reorder_rounds(study, names)
        titles = list(survey.round_titles(study).values())
    emit({"rounds": titles}, "\n".join(titles))


@click.command()
@study_argument
@click.argument("interview_id", metavar="INTERVIEW")
@click.argument("changes", metavar="FIELD=VALUE...", nargs=-1, required=True)
@reason_option
@click.option("--code", default="", help="The worker's withdrawal code, needed to widen consent.")
def correct(
    study_path: Path, interview_id: str, changes: tuple[str, ...], reason: str, code: str
) -> None:
    """Correct an interview, known by its UUID. The earlier revision is kept."""
    if not all("=" in change for change in changes):
        raise click.UsageError("Write each change as FIELD=VALUE, such as age=41.")
    with opened(study_path) as study:
        typed = dict(change.split("=", 1) for change in changes)
        survey.correct(study, survey.case_of(study, interview_id), typed, reason, code)
        whose = _whose(study, typed.get("respondent_id"))
    emit({"corrected": interview_id}, f"Corrected.{whose}")


def _whose(study: studies.Study, number: str | None) -> str:
    """So that a second slip in a mended number shows at once."""
    if not (workers := survey.find_workers(study, number or "")):
        return ""
    if survey.person_of(study, workers[0].number) in studies.withdrawn_people(study):
        return " That worker has withdrawn, so it is set aside. Confirm with `survey set-aside`."
    unlisted = "(no roster or list names this number)"
    return f" The interview is now that of {workers[0].number} {workers[0].name or unlisted}."


@click.command()
@study_argument
def conflicts(study_path: Path) -> None:
    """Show each conflict's versions side by side."""
    import pandas as pd

    found, texts = [], []
    with opened(study_path) as study:
        for case in survey.conflicts(study):
            versions = [f"version {place}" for place, _ in enumerate(case.revisions, 1)]
            table = pd.DataFrame(survey.side_by_side(study, case), columns=["field", *versions])
            number = case.interview.respondent_id
            found.append(
                {"interview": case.interview.id, "respondent_id": number, "differences": table}
            )
            shown = table_text(table) if len(table) else "They differ only in hidden details."
            texts.append(
                f"Interview {case.interview.id}, of {number or 'a group-only respondent'}\n{shown}"
            )
    emit({"conflicts": found}, "\n\n".join(texts) or "There are no conflicts.")


@click.command()
@study_argument
@click.argument("interview_id", metavar="INTERVIEW")
@click.option("--keep", type=click.IntRange(1), required=True, help="The version's number.")
@click.option("--number", help="Instead, give that version this, its right, employee number.")
@reason_option
def settle(study_path: Path, interview_id: str, keep: int, number: str | None, reason: str) -> None:
    """Settle a conflict in favour of one version. The others stay in its history."""
    with opened(study_path) as study:
        case = survey.case_of(study, interview_id)
        if not case.conflict or keep > len(case.revisions):
            raise MineRiskError(f"That interview has no conflicting version {keep}.")
        if number:
            survey.separate(study, case.revisions[keep - 1], number, reason)
        else:
            survey.settle(study, case, case.revisions[keep - 1], reason)
        whose = _whose(study, number)
    emit({"settled": interview_id}, f"Settled.{whose}")


@click.command()
@study_argument
def flags(study_path: Path) -> None:
    """List the interviews that the quality checks flag."""
    with opened(study_path) as study:
        table = survey.load_listing(study).table
    flagged = table.loc[table["flags"] != "", ["interview", "flags", "status", "reason"]]
    summary = f"{len(flagged):,} of {len(table):,} interviews are flagged."
    emit(
        {"interviews": len(table), "flagged": len(flagged), "rows": flagged},
        f"{table_text(flagged)}\n{summary}" if len(flagged) else summary,
    )


@click.command()
@study_argument
@click.argument("decision", type=click.Choice(["keep", "exclude"]))
@click.argument("interview_ids", metavar="[INTERVIEW]...", nargs=-1)
@click.option("--flagged", is_flag=True, help="Every flagged interview that awaits a decision.")
@reason_option
def review(
    study_path: Path, decision: str, interview_ids: tuple[str, ...], flagged: bool, reason: str
) -> None:
    """Keep interviews in training and results, or exclude them."""
    if not (interview_ids or flagged):
        raise click.UsageError("Name the interviews, or give --flagged.")
    verdict = survey.Decision.KEPT if decision == "keep" else survey.Decision.EXCLUDED
    with opened(study_path) as study:
        waiting = (
            survey.load_listing(study).where(status=survey.FLAGGED)["interview"] if flagged else ()
        )
        count = survey.decide(study, [*interview_ids, *waiting], verdict, reason)
    emit({str(verdict): count}, f"Interviews {verdict}: {count:,}.")


COMMANDS: list[click.Command] = [
    withdraw,
    set_aside,
    round_,
    rounds,
    correct,
    conflicts,
    settle,
    flags,
    review,
]
