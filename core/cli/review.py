"""Commands for actions and the periodic review."""

from datetime import datetime
from pathlib import Path
from typing import Any

import click

from core import reporting
from core import review as reviewing
from core.cli.common import FILE, emit, note, opened, study_argument
from core.i18n import SOURCE_LANGUAGE, languages

_DAY = click.DateTime(["%Y-%m-%d"])
_number_argument = click.argument("number", type=int)


@click.command()
@study_argument
@click.option("--text", required=True, help="What is to be done.")
@click.option("--owner", required=True, metavar="NAME", help="Who answers for it.")
@click.option("--due", required=True, type=_DAY, metavar="YYYY-MM-DD", help="The last day for it.")
@click.option("--mine", default="", help="By default, every mine.")
@click.option("--trade", default="", help="A designation or occupation. By default, all.")
def add(study_path: Path, text: str, owner: str, due: datetime, mine: str, trade: str) -> None:
    """Add an action."""
    with opened(study_path) as study:
        action = reviewing.save_action(
            study, reviewing.Action(text, owner, due.date(), mine, trade)
        )
    emit(_fields(action), f"Added action {action.number}, due {action.due}.")


@click.command("list")
@study_argument
@click.option("--mine", help="Only this mine's, and those for every mine.")
def list_(study_path: Path, mine: str | None) -> None:
    """List the actions, with those that grave incidents have opened."""
    with opened(study_path) as study:
        actions = [each for each in reviewing.all_actions(study) if each.applies_to(mine)]
    lines = (f"{a.number:4}  {a.status:8} {a.due}  {a.owner}: {a.wording}" for a in actions)
    emit({"actions": [_fields(each) for each in actions]}, "\n".join(lines) or "None yet.")


@click.command()
@study_argument
@_number_argument
@click.option("--what", default="", metavar="TEXT", help="What was done.")
@click.option("--attended", type=int, metavar="N", help="How many workers attended.")
@click.option("--on", "day", type=_DAY, metavar="YYYY-MM-DD", help="By default, today.")
def done(
    study_path: Path, number: int, what: str, attended: int | None, day: datetime | None
) -> None:
    """Record that an action was done."""
    with opened(study_path) as study:
        action = reviewing.finish_action(study, number, what, attended, day.date() if day else None)
    emit(_fields(action), f"Action {number} was done on {action.closed}.")


@click.command()
@study_argument
@_number_argument
@click.option("--reason", required=True, help="Why it will not be done.")
def drop(study_path: Path, number: int, reason: str) -> None:
    """Close an action that will not be done. It stays on record."""
    with opened(study_path) as study:
        action = reviewing.drop_action(study, number, reason)
    emit(_fields(action), f"Action {number} is dropped.")


@click.command()
@study_argument
@_number_argument
def effect(study_path: Path, number: int) -> None:
    """Did it work? Compare a finished action's group with everyone else."""
    with opened(study_path) as study:
        found = reviewing.evaluate_action(study, reviewing.action_numbered(study, number))
    emit(
        {"risk_taking": found.risk_taking._asdict(), "injuries": found.injuries._asdict()},
        "\n".join([found.headline, found.risk_taking.text, found.injuries.text, found.caution]),
    )


def _fields(action: "reviewing.Action") -> dict[str, Any]:
    return {
        "id": action.number,
        "text": action.wording,
        "owner": action.owner,
        "due": str(action.due),
        "mine": action.mine,
        "trade": action.trade,
        "status": action.status,
        "overdue": action.overdue,
        "closed": str(action.closed) if action.closed else None,
        "result": action.result,
        "attended": action.attended,
    }


@click.command()
@study_argument
@click.option("--from", "first", required=True, metavar="MONTH", help="Such as 2026-01.")
@click.option("--to", "last", required=True, metavar="MONTH", help="The last month included.")
@click.option("--mine", help="By default, every mine.")
@click.option("--out", type=FILE, metavar="OUT.pdf", help="Also write the two-page review.")
@click.option(
    "--language", type=click.Choice(list(languages())), default=SOURCE_LANGUAGE, help="Of the PDF."
)
def review(
    study_path: Path, first: str, last: str, mine: str | None, out: Path | None, language: str
) -> None:
    """Count injuries, rates and overdue actions for the safety committee. It needs no survey."""
    with opened(study_path) as study:
        found = reviewing.review_of(study, first, last, mine)
        if out:
            reporting.write_review(study, found, out, language)
    if found.figures.now.without_meaning:
        note("A death may be uncounted. `injury meanings` lists the outcomes to explain.")
    emit(found.summary() | ({"review": out} if out else {}), "\n".join(found.sentences))


ACTION_COMMANDS: list[click.Command] = [add, list_, done, drop, effect]
