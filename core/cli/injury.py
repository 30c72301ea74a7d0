"""Commands for the register of incidents, the hours worked and the rates."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from core import injury
from core.cli.common import (
    FILE,
    emit,
    note,
    opened,
    progress_bar,
    study_argument,
    wants_json,
)
from core.cli.importing import ImportOptions, import_options
from core.cli.injury_prediction import as_pairs, field_option

Command = Callable[..., None]

_READ_FOR_A_LIST = 20_000
"""The latest narratives that are read for alerts at once. Others are when a period needs them."""

number_argument = click.argument("number", type=click.IntRange(1, 2**63 - 1))
reason_option = click.option("--reason", default="", help="Why; it stays in the history.")


def _month(_: click.Context, __: click.Parameter, given: str | None) -> str | None:
    try:
        return given and injury.parse_month(given)
    except ValueError as error:
        raise click.BadParameter(f"“{given}” {error}.") from None


def _scope_options(command: Command) -> Command:
    first = click.option("--from", "first", metavar="MONTH", callback=_month, help="As 2026-04.")
    last = click.option("--to", "last", metavar="MONTH", callback=_month, help="The last month.")
    return first(last(click.option("--mine", help="Only this mine.")(command)))


def _day_options(command: Command) -> Command:
    lost = click.option("--days-lost", type=int, help="Days away from work.")
    restricted = click.option("--days-restricted", type=int, help="Days of restricted duty.")
    back = click.option("--returned", metavar="DATE", help="Back at work; the days are counted.")
    unfinal = click.option("--open", "still_open", is_flag=True, help="The days are not final yet.")
    return lost(restricted(back(unfinal(command))))


@click.command("import")
@study_argument
@click.argument("file", type=FILE)
@import_options
def import_(study_path: Path, file: Path, importing: ImportOptions) -> None:
    """Import MSHA's accident file, an extract of it, or a mine's own register."""
    with opened(study_path) as study, progress_bar("Importing incidents") as progress:
        receipt = injury.import_incidents(study, file, importing.matching(study), progress)
    importing.finish(receipt, "incident")


@click.command()
@study_argument
@click.option("--text", "narrative", help="What happened. Needed unless --with is given.")
@click.option("--date", "day", type=click.DateTime(["%Y-%m-%d"]), help="When, as 2024-12-31.")
@field_option
@click.option("--outcome", help="Its class, such as minor or near miss, or MSHA's two-digit code.")
@_day_options
@click.option("--with", "same_as", type=int, metavar="NUMBER", help="Hurt in that accident too.")
def add(
    study_path: Path,
    day: datetime | None,
    fields: dict[str, str],
    returned: str | None,
    same_as: int | None,
    **values: Any,
) -> None:
    """Log one incident, or one more person hurt in it."""
    if values["narrative"] is None and same_as is None:
        raise click.UsageError("Missing option '--text'.")
    values["date"] = day and day.date().isoformat()
    values |= injury.parse_values({"returned": returned or ""} | fields)
    with opened(study_path) as study:
        number = injury.add_incident(study, values, same_as)
        alert = injury.with_alert(study, number)["alert"]
    if alert:
        note(f"{injury.ALERTS[alert]}: investigate, and check whether the authority must be told.")
    emit({"number": number, "alert": alert}, f"Added incident {number}.")


@click.command("outcome")
@study_argument
@number_argument
@click.argument("outcome")
@_day_options
@reason_option
def record(study_path: Path, number: int, returned: str | None, reason: str, **values: Any) -> None:
    """Record the real OUTCOME, a class or MSHA's two-digit code, of incident NUMBER."""
    if returned:
        values |= injury.parse_values({"returned": returned})
    with opened(study_path) as study:
        injury.revise_incident(study, number, values, reason or "Recorded the outcome")
    emit({"number": number}, f"Recorded the outcome of incident {number}.")


@click.command()
@study_argument
@number_argument
@click.argument("changes", metavar="FIELD=VALUE...", nargs=-1, required=True, callback=as_pairs)
@reason_option
def change(study_path: Path, number: int, changes: dict[str, str], reason: str) -> None:
    """Change an incident. Replacing a value, as against filling a blank, needs a reason."""
    with opened(study_path) as study:
        injury.revise_incident(study, number, injury.parse_values(changes), reason)
    emit({"number": number}, f"Changed incident {number}.")


@click.command()
@study_argument
@number_argument
@reason_option
@click.option("--undo", is_flag=True, help="Bring a deleted incident back.")
def delete(study_path: Path, number: int, reason: str, undo: bool) -> None:
    """Take an incident out of every list and count. It needs a reason, and keeps its history."""
    with opened(study_path) as study:
        injury.delete_incident(study, number, reason, undo=undo)
    emit({"number": number}, f"{'Brought back' if undo else 'Deleted'} incident {number}.")


@click.command()
@study_argument
@number_argument
def history(study_path: Path, number: int) -> None:
    """Show who changed an incident and why, and any versions in conflict."""
    with opened(study_path) as study:
        incident = injury.find_incident(study, number)
        past = injury.incident_history(study, incident)
        versions = injury.versions_in_conflict(study, incident)
    lines = [version.text() for version in past] or ["It is as it was imported."]
    lines += [f"In conflict, version {n}: {v.text()}" for n, v in enumerate(versions, 1)]
    emit(
        {
            name: [{k: v for k, v in each._asdict().items() if k != "incident"} for each in listed]
            for name, listed in (("history", past), ("versions", versions))
        },
        "\n".join(lines),
    )


@click.command()
@study_argument
@number_argument
@click.option("--keep", type=click.IntRange(1), help="The version's number, from `injury history`.")
@click.option("--both", is_flag=True, help="Instead, keep each as an incident of its own.")
@reason_option
def settle(study_path: Path, number: int, keep: int | None, both: bool, reason: str) -> None:
    """Settle an incident that two computers logged or changed differently."""
    if both == bool(keep):
        raise click.UsageError("Give either --keep or --both.")
    with opened(study_path) as study:
        injury.settle_incident(study, number, keep and keep - 1, reason)
    emit({"number": number}, f"Settled incident {number}.")


@click.command("list")
@study_argument
@_scope_options
@click.option("--open", "only_open", is_flag=True, help="Only those that have not closed.")
@click.option(
    "--class",
    "showing",
    metavar="CLASS",
    help="An outcome, or injuries, lost_time, off_work, awaiting, conflicts or deleted.",
)
@click.option("--alert", type=click.Choice(["grave", "high_potential", "any"]), help="Only these.")
@click.option("--out", type=FILE, help="Write every field to this .xlsx, .csv, .sav or .dta file.")
@click.option("--form-j", is_flag=True, help="Write --out in the columns of India's Form J.")
def list_(study_path: Path, only_open: bool, out: Path | None, form_j: bool, **wanted: Any) -> None:
    """List the register, newest first."""
    if form_j and not out:
        raise click.UsageError("--form-j needs --out.")
    with opened(study_path) as study:
        injury.read_alerts(study, None if wanted["alert"] else _READ_FOR_A_LIST)
        wanted["mine"] = wanted["mine"] and injury.known_mine(study, wanted["mine"])
        wanted["showing"] = wanted["showing"] and injury.known_class(study, wanted["showing"])
        register = injury.list_incidents(
            study, injury.RegisterFilter(**wanted, reference=False if form_j else None)
        )
        if only_open:
            register = register[register["status"] != injury.Stage.CLOSED.label]
        if out:
            export = injury.export_form_j if form_j else injury.export_register
            count = export(study, register, out)
            emit({"incidents": count, "out": out}, f"Wrote {out}.")
            return
    if wants_json() or register.empty:
        emit({"incidents": register}, "There are none.")
    else:
        shown = ["number", "date", "mine", "injured_name", "outcome", "status", "alert"]
        brief = register[shown].assign(
            days_lost=register["days_lost"].map("{:g}".format, "ignore"),
            narrative=register["narrative"].str[:50],
        )
        lines = brief.dropna(axis="columns", how="all").astype(object).fillna("")
        click.echo(lines.to_string(index=False))


@click.command()
@study_argument
@click.argument("system", type=click.Choice(["india", "msha"]), required=False)
def classes(study_path: Path, system: str | None) -> None:
    """Show the classes that the study logs injuries in, or choose India's or MSHA's."""
    with opened(study_path) as study:
        if system:
            injury.choose_classes(study, system)
        system = injury.study_classes(study)
    names = [injury.outcome_name(code) for code in injury.CLASSES[system]]
    emit({"system": system, "classes": names}, f"{system}: {', '.join(names)}")


@click.command()
@study_argument
@click.argument("file", type=FILE, required=False)
@import_options
def hours(study_path: Path, file: Path | None, importing: ImportOptions) -> None:
    """Import FILE's mine, month, and hours or manshifts (of 8 hours); without FILE, list them."""
    with opened(study_path) as study:
        if file:
            importing.finish(injury.import_hours(study, file, importing.matching(study)), "month")
            return
        rows = injury.all_hours(study)
    lines = [f"{each.month}  {each.hours:>12,.0f}  {each.mine}" for each in rows]
    emit({"hours": [each._asdict() for each in rows]}, "\n".join(lines) or "There are none.")


@click.command()
@study_argument
@_scope_options
@click.option(
    "--per",
    type=click.Choice(["million_hours", "200000_hours", "1000_workers"]),
    default="million_hours",
    help="The base of the rates.",
)
@click.option(
    "--by",
    type=click.Choice(["month", "year", "cause", "place", "trade", "shift", "class", "mine"]),
    help="Also break the counts down.",
)
def rates(study_path: Path, per: str, by: str | None, **scope: Any) -> None:
    """Show counts and rates beside those of a year earlier. By default, for the last 12 months."""
    last = scope["last"] or injury.this_month()
    first = scope["first"] or injury.add_months(last, -11)
    with opened(study_path) as study:
        mine = scope["mine"] and injury.known_mine(study, scope["mine"])
        now, before, verdict, p_value = injury.against_last_year(study, first, last, mine)
        bars = injury.breakdown(study, by, first, last, mine) if by else []
    lines = [f"{first} to {last}, {mine or 'all mines'}. Rates are {injury.RATE_BASES[per]}."]
    lines += [now.warning] if now.warning else []
    for name, label in injury.COUNTED.items():
        both = [
            f"{getattr(each, name):,.0f}"
            + (f", rate {r}" if (r := each.shown_rate(name, per)) else "")
            for each in (now, before)
        ]
        lines.append(f"{label:<22} {both[0]:<36} a year earlier {both[1]}")
    lines += [verdict, *now.notes, *(f"{bar.label}: {bar.in_words()}" for bar in bars)]
    counts = ("deaths", "injuries", "lost_time", "near_misses", "days_lost", "numbers")
    emit(
        {
            **now.summary(),
            "rates": {n: (r := now.rate(n, per)) and r._asdict() for n in injury.COUNTED},
            "last_year": before.summary(),
            "verdict": verdict,
            "p_value": p_value,
            "bars": [{n: getattr(bar, n) for n in ("label", *counts)} for bar in bars],
        },
        "\n".join(lines),
    )


COMMANDS: list[click.Command] = [
    import_,
    add,
    record,
    change,
    delete,
    history,
    settle,
    list_,
    classes,
    hours,
    rates,
]
