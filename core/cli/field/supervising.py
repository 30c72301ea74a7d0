"""Commands for supervising the field: queries, notes, back-checks and field checks."""

from pathlib import Path

import click

from core import fieldwork, survey
from core.cli.common import emit, opened, study_argument, table_text

_NEXT_PACKS = "Make the packs again to pass this on."


@click.command()
@study_argument
@click.argument("respondent_id")
@click.option("--laptop", required=True, metavar="NAME", help="The laptop that is to see them.")
def move(study_path: Path, respondent_id: str, laptop: str) -> None:
    """Move one worker to another laptop's list."""
    with opened(study_path) as study:
        name = survey.move_worker(study, respondent_id, laptop)
    emit({"laptop": name}, f"{respondent_id} is on the list of {name}. {_NEXT_PACKS}")


@click.command()
@study_argument
@click.argument("interview_ids", metavar="INTERVIEW...", nargs=-1, required=True)
@click.option("--text", required=True, help="What to ask the interviewer.")
@click.option("--send-back", is_flag=True, help="Exclude it too, which reopens its place.")
def query(study_path: Path, interview_ids: tuple[str, ...], text: str, send_back: bool) -> None:
    """Send the interviewer a query about an interview, or send it back."""
    with opened(study_path) as study:
        count = fieldwork.send_queries(study, interview_ids, text, send_back)
    emit({"queries": count}, f"Queries: {count:,}. {_NEXT_PACKS}")


@click.command()
@study_argument
def queries(study_path: Path) -> None:
    """List the queries with their replies, and the interviewers' notes."""
    with opened(study_path) as study:
        found = fieldwork.threads(study)
    lines = [
        f"{each.id}: {each.purpose} on {each.respondent_id or each.interview}\n  {each.text}"
        + ("\n  No reply yet" if each.waiting else each.reply and f"\n  Reply: {each.reply}")
        for each in found
    ]
    rows = [each._asdict() | {"waiting": each.waiting} for each in found]
    emit({"queries": rows}, "\n".join(lines) or "There are no queries or notes.")


@click.command()
@study_argument
@click.argument("query_id", metavar="QUERY")
@click.argument("text")
def reply(study_path: Path, query_id: str, text: str) -> None:
    """Answer a query, known by its id."""
    with opened(study_path) as study:
        fieldwork.reply_to(study, query_id, text)
    emit({"replied": query_id}, "Replied.")


@click.command("note")
@study_argument
@click.argument("interview_id", metavar="INTERVIEW")
@click.argument("text")
def note_(study_path: Path, interview_id: str, text: str) -> None:
    """Add a note for the officer to an interview."""
    with opened(study_path) as study:
        fieldwork.add_note(study, interview_id, text)
    emit({"noted": interview_id}, "Noted.")


@click.command()
@study_argument
def finished(study_path: Path) -> None:
    """List this round's interviews that were made on this computer."""
    with opened(study_path) as study:
        found = fieldwork.own_interviews(study)
    lines = [
        f"{each.id}  {each.finished}  {each.respondent_id or '(group only)'}"
        + "  not sent" * each.unsent
        for each in found
    ]
    emit({"interviews": [each._asdict() for each in found]}, "\n".join(lines) or "None yet.")


@click.command("back-checks")
@study_argument
@click.option(
    "--order",
    type=click.FloatRange(0, 100, min_open=True),
    metavar="PERCENT",
    help="Draw this share of each interviewer's interviews, such as 10.",
)
def back_checks(study_path: Path, order: float | None) -> None:
    """List the back-checks that this computer is to make, or order more at the office."""
    with opened(study_path) as study:
        if order:
            count = fieldwork.order_back_checks(study, order)
            emit({"ordered": count}, f"Back-checks ordered: {count:,}. {_NEXT_PACKS}")
            return
        due = fieldwork.back_checks_due(study)
        results = fieldwork.back_check_results(study, survey.current_round(study))
    results = results if study.at_office else []
    lines = [f"{each.id}  {each.worker}" for each in due]
    lines += [f"Interview {each.interview}: {each.finding}" for each in results]
    findings = [{"interview": each.interview, "finding": each.finding} for each in results]
    emit(
        {"due": [each._asdict() for each in due], "results": findings},
        "\n".join(lines) or "There are no back-checks.",
    )


@click.command("back-check")
@study_argument
@click.argument("check_id", metavar="CHECK")
@click.argument("answers", metavar="denied|not_found|FIELD=VALUE...", nargs=-1, required=True)
def back_check(study_path: Path, check_id: str, answers: tuple[str, ...]) -> None:
    """Record a back-check: the designation, age and experience that the worker gives now."""
    with opened(study_path) as study:
        if answers in (("denied",), ("not_found",)):
            fieldwork.record_back_check(study, check_id, fieldwork.CheckFinding(answers[0]))
        else:
            typed = dict(answer.partition("=")[::2] for answer in answers)
            fieldwork.record_back_check(study, check_id, typed)
    emit({"recorded": check_id}, "Recorded.")


@click.command()
@study_argument
@click.option("--by-day", is_flag=True, help="A row for each interviewer's day.")
@click.option("--round", "round_name", metavar="NAME", help="By default, the current one.")
def checks(study_path: Path, by_day: bool, round_name: str | None) -> None:
    """Compare interviewers: completes, refusals, minutes, declined answers and flags."""
    with opened(study_path) as study:
        table = fieldwork.field_checks(
            study, round_name and survey.find_round(study, round_name), by_day
        )
    emit({"checks": table}, table_text(table) if len(table) else "There are no interviews yet.")


COMMANDS: list[click.Command] = [
    *(move, query, queries, reply, note_, finished),
    *(back_checks, back_check, checks),
]
