"""What commands that read a table share, and the commands for imports, mines and workers."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields, replace
from itertools import islice
from pathlib import Path
from typing import Any

import click

from core import injury, survey, tables
from core import study as studies
from core.cli.common import FILE, emit, note, opened, study_argument, table_text
from core.errors import MineRiskError

_MOST_LISTED = 50

form_version_option = click.option(
    "--form-version",
    type=int,
    metavar="N",
    help="The version of the questionnaire that was asked. Needed once a question is replaced.",
)
_READING_OPTIONS = (
    click.option(
        "--dates",
        type=click.Choice(["day-first", "month-first"]),
        help="How to read a column of dates such as 01/02/2024, if none of them settles it.",
    ),
    click.option("--sheet", metavar="NAME", help="Read only this sheet of a workbook."),
    click.option(
        "--without-sheet",
        "without_sheets",
        metavar="NAME",
        multiple=True,
        help="Leave out this sheet of a workbook.",
    ),
    click.option(
        "--matching",
        "matching_path",
        type=FILE,
        metavar="FILE",
        help="A JSON file that says which column holds which field, and what unknown values mean.",
    ),
)
_rejected_option = click.option(
    "--rejected",
    "rejected_path",
    type=FILE,
    metavar="OUT",
    help="Save the rejected rows, each with its cause, to this .csv or .xlsx file.",
)


@dataclass(frozen=True)
class ImportOptions:
    matching_path: Path | None
    sheet: str | None
    dates: str | None
    without_sheets: tuple[str, ...]
    rejected_path: Path | None = None

    def matching(self, study: studies.Study | None) -> tables.Matching:
        """What the options say, over what the study remembers."""
        if self.rejected_path:
            tables.check_suffix(self.rejected_path, tables.REJECTED_SUFFIXES)
        given = (
            tables.Matching.load(self.matching_path) if self.matching_path else tables.Matching()
        )
        return replace(
            survey.with_memory(study, [], given)[1],
            sheet=self.sheet or given.sheet,
            without_sheets=(*given.without_sheets, *self.without_sheets),
            day_first=tables.DATE_ORDERS[self.dates] if self.dates else given.day_first,
        )

    def finish(self, receipt: tables.Receipt, noun: str) -> None:
        """Print the outcome, and end with status 1 if any row was rejected."""
        for line in (*receipt.notes, *islice(receipt.rejected, _MOST_LISTED)):
            note(str(line))
        if (unlisted := len(receipt.rejected) - _MOST_LISTED) > 0:
            note(f"And {unlisted:,} more. --rejected saves them all to a file.")
        unknown = [
            v
            for v in receipt.account.unanswered
            if (v.field, v.suggestion) not in (("mine", v.text), ("consent", None))
        ]
        if unknown := unknown[:_MOST_LISTED]:
            values: dict[str, dict[str, str | None]] = {}
            for each in unknown:
                values.setdefault(each.field, {})[each.text] = each.suggestion
            suggested = json.dumps({"values": values}, ensure_ascii=False)
            note(f"Check these suggestions, and import again with --matching:\n{suggested}")
        if receipt.rejected and self.rejected_path:
            try:
                receipt.rejected.save(self.rejected_path)
                note(f"The rejected rows are in {self.rejected_path}.")
            except MineRiskError as error:
                # The good rows are stored by now, so the counts must still be told.
                note(f"The rejected rows were not saved. {error}")
        emit(
            receipt.counts() | receipt.account.summary(),
            receipt.summary(noun),
        )
        if receipt.rejected:
            raise SystemExit(1)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --matching, --sheet and --dates, which the command gets as `importing`."""

    @functools.wraps(command)
    def gathered(**given: Any) -> None:
        ours = {f.name: given.pop(f.name) for f in fields(ImportOptions) if f.name in given}
        command(importing=ImportOptions(**ours), **given)

    return functools.reduce(lambda wrapped, option: option(wrapped), _READING_OPTIONS, gathered)


def import_options(command: Callable[..., None]) -> Callable[..., None]:
    """`reading_options`, and --rejected."""
    return _rejected_option(reading_options(command))


@click.command("list")
@study_argument
def list_(study_path: Path) -> None:
    """List the imports that stand, newest first."""
    with opened(study_path) as study:
        entries = studies.past_imports(study)
    names = ("number", "at", "who", "kind", "file", "summary")
    rows = [{name: getattr(entry, name) for name in names} for entry in entries]
    text = "\n".join("  ".join(str(cell) for cell in row.values() if cell) for row in rows)
    emit({"imports": rows}, text or "There is no import to undo.")


@click.command()
@study_argument
@click.argument("number", type=click.IntRange(1), required=False)
def undo(study_path: Path, number: int | None) -> None:
    """Undo an import, by default the latest. Withdrawals stay, as does all work done since."""
    with opened(study_path) as study:
        undone = studies.undo_import(study, number)
    counts = {name: getattr(undone, name) for name in ("removed", "restored", "kept", "shared")}
    emit({"number": undone.undone.number, "kind": undone.undone.kind} | counts, undone.text())


COMMANDS: list[click.Command] = [list_, undo]


@click.command()
@study_argument
@click.argument("given", metavar="[NAME=MEANING]...", nargs=-1)
def meanings(study_path: Path, given: tuple[str, ...]) -> None:
    """List the register's own names of outcomes, or say what they mean, as in IV=fatal."""
    if not all("=" in pair for pair in given):
        raise click.UsageError("Write each as NAME=MEANING, such as IV=fatal.")
    with opened(study_path) as study:
        said = dict(pair.rsplit("=", 1) for pair in given)
        changed = injury.set_outcome_meanings(study, said) if said else 0
        names = injury.outcome_names(study)
    rows = [
        {
            "name": each.text,
            "count": each.count,
            "meaning": each.suggestion if each.answered else None,
        }
        for each in names
    ]
    lines = (
        f"{row['name']} ({row['count']:,}): {row['meaning'] or 'no meaning yet'}" for row in rows
    )
    emit({"names": rows, "changed": changed}, "\n".join(lines) or "Every name is a known one.")


@click.command("list")
@study_argument
def list_mines(study_path: Path) -> None:
    """List the mines, each with its number of workers, interviews and incidents."""
    with opened(study_path) as study:
        mines = survey.describe_mines(study)
    lines = (
        f"{m.name}: workers {m.workers:,}, interviews {m.interviews:,}, incidents {m.incidents:,}"
        for m in mines
    )
    emit({"mines": list(map(asdict, mines))}, "\n".join(lines) or "There are none.")


@click.command("add")
@study_argument
@click.argument("name")
def add_mine(study_path: Path, name: str) -> None:
    """Put a mine on the list, so that laptops can pick it."""
    with opened(study_path) as study:
        name = survey.add_mine(study, name)
    emit({"mine": name}, f"{name} is on the list.")


@click.command()
@study_argument
@click.argument("old")
@click.argument("new")
def rename(study_path: Path, old: str, new: str) -> None:
    """Rename a mine in every record. Files with the old name still reach it."""
    with opened(study_path) as study:
        survey.rename_mine(study, old, new)
    emit({"mine": new}, f"{old} is now {new}.")


@click.command()
@study_argument
@click.argument("name")
@click.argument("into")
def merge(study_path: Path, name: str, into: str) -> None:
    """Make two mines one, which keeps the second name."""
    with opened(study_path) as study:
        survey.merge_mines(study, name, into)
    emit({"mine": into}, f"{name} is now part of {into}.")


MINE_COMMANDS: list[click.Command] = [list_mines, add_mine, rename, merge]


@click.command("list")
@study_argument
@click.option("--out", type=FILE, help="Write it to this .xlsx, .csv, .sav or .dta file.")
def list_workers(study_path: Path, out: Path | None) -> None:
    """List the roster."""
    with opened(study_path) as study:
        roster = survey.roster_table(study)
    if out:
        tables.write_frame(
            out, roster.rename(columns=survey.ROSTER_LABELS), simulated=study.simulated
        )
        emit({"workers": len(roster), "out": out}, f"Wrote {out}.")
    else:
        emit({"workers": roster}, table_text(roster) if len(roster) else "There is no roster.")


@click.command("set")
@study_argument
@click.argument("number")
@click.argument("details", metavar="NAME=VALUE...", nargs=-1, required=True)
def set_worker(study_path: Path, number: str, details: tuple[str, ...]) -> None:
    """Correct or add a worker: number, name, father, designation, trade, mine, section, shift,
    contractor."""
    if not all("=" in detail for detail in details):
        raise click.UsageError("Write each detail as NAME=VALUE, such as shift=B.")
    with opened(study_path) as study:
        survey.correct_worker(study, number, dict(detail.split("=", 1) for detail in details))
    emit({"number": number}, f"Saved worker {number}.")


@click.command("remove")
@study_argument
@click.argument("numbers", metavar="NUMBER...", nargs=-1, required=True)
def remove_workers(study_path: Path, numbers: tuple[str, ...]) -> None:
    """Take workers off the roster. Their interviews stay."""
    with opened(study_path) as study:
        survey.remove_workers(study, numbers)
    emit({"removed": len(numbers)}, f"Workers taken off the roster: {len(numbers):,}.")


ROSTER_COMMANDS: list[click.Command] = [list_workers, set_worker, remove_workers]
