"""Commands for field packs, returns and merging."""

from dataclasses import asdict
from pathlib import Path

import click

from core import fieldwork, survey
from core import study as studies
from core.cli.common import (
    FILE,
    emit,
    matching_files,
    note,
    opened,
    passphrase,
    progress_bar,
    study_argument,
    table_text,
)

out_argument = click.argument("out", type=FILE)
laptop_option = click.option("--laptop", required=True, metavar="NAME", help="The laptop's name.")


@click.command()
@study_argument
@out_argument
@laptop_option
def pack(study_path: Path, out: Path, laptop: str) -> None:
    """Write a laptop's first or next field pack (.mrpack), and print its passphrase.

    With several laptops, share the work among them first, with `field assign`. Otherwise the
    first pack takes it all, as a later one never takes workers from another laptop's pack.
    """
    with opened(study_path) as study:
        made = fieldwork.make_pack(study, out, laptop)
        plan, outdated = survey.load_plan(study), fieldwork.outdated_packs(study)
    if plan and not made.assigned:
        postings = ({made.laptop: ""} | plan.postings).items()
        names = " ".join(f'"{"@".join(filter(None, each))}"' for each in postings)
        note(
            f"{made.laptop} has none of the planned interviews, as they are on other lists. To "
            f'share them, run `field assign "{study_path}" {names}`, then make each pack again.'
        )
    if outdated:
        note(f"Make these laptops' packs again, as they are out of date: {', '.join(outdated)}.")
    emit(
        asdict(made) | {"outdated_packs": outdated},
        f"Wrote {out} for {made.laptop}, with {made.assigned:,} interviews to do.\n"
        f"Its passphrase, which must not travel with the stick: {made.passphrase}",
    )


@click.command("passphrase")
@study_argument
@laptop_option
def passphrase_(study_path: Path, laptop: str) -> None:
    """Look up a laptop's passphrase. The log notes that you did."""
    with opened(study_path) as study:
        found = fieldwork.look_up_passphrase(study, laptop)
    emit({"passphrase": found}, found)


@click.command()
@click.argument("pack_path", metavar="PACK", type=FILE)
@study_argument
def join(pack_path: Path, study_path: Path) -> None:
    """Create or update a laptop's study from a field pack. Both have the pack's passphrase."""
    studies.read_salt(pack_path)  # A missing file is named before the passphrase is asked for.
    study, joined = fieldwork.join(pack_path, passphrase("The pack's passphrase"), study_path)
    study.close()
    if joined.outdated:
        note("This laptop already has a later pack, so only withdrawals were taken from this one.")
    if joined.erased:
        note(f"Interviews erased, because their respondents have withdrawn: {joined.erased:,}.")
    emit(
        asdict(joined) | {"study": study_path},
        f"{study_path} is ready for {joined.laptop}. Workers on its list: {joined.due:,}.",
    )


@click.command()
@study_argument
@out_argument
def send(study_path: Path, out: Path) -> None:
    """Write a laptop's verified return, to a .mrreturn file or into a folder."""
    with opened(study_path) as study:
        sent = fieldwork.send(study, out)
    if sent.new.drafts:
        note(f"Unfinished, so not counted until finished and sent again: {sent.new.drafts:,}.")
    emit(
        {"path": sent.path, "interviews": sent.interviews, "new": sent.new.interviews},
        f"Wrote and verified {sent.path}. Interviews in it: {sent.interviews:,}, "
        f"of which not sent before: {sent.new.interviews:,}."
        + f" New or changed incidents: {sent.new.incidents:,}."
        * bool(sent.new.incidents),
    )


@click.command()
@study_argument
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE)
@click.option("--preview", is_flag=True, help="Show what would happen, and change nothing.")
def merge(study_path: Path, files: tuple[Path, ...], preview: bool) -> None:
    """Merge returns, laptops' working files, or folders of them, with the office's passphrase.

    A file that cannot be merged is named, the others are merged, and the status is 1.
    """
    with opened(study_path) as study, progress_bar("Merging") as progress:
        returns = fieldwork.read_returns(study, matching_files(files), progress.part(0, 0.5))
        unite = fieldwork.preview_merge if preview else fieldwork.merge
        receipt = unite(study, returns, progress.part(0.5, 1))
    for problem in receipt.problems:
        note(f"Not merged: {problem}")
    if preview:
        note("This is a preview. Nothing has been changed.")
    emit(asdict(receipt) | {"rejected": len(receipt.problems)}, receipt.text())
    if receipt.problems:
        raise SystemExit(1)


@click.command()
@study_argument
def merges(study_path: Path) -> None:
    """Print the receipts of the merges that stand, newest first."""
    with opened(study_path) as study:
        receipts = fieldwork.past_merges(study)
    text = "\n\n".join(f"{each.at}, {each.who}\n{each.text()}" for each in receipts)
    emit({"merges": [asdict(each) for each in receipts]}, text or "Nothing has been merged yet.")


@click.command()
@study_argument
def undo(study_path: Path) -> None:
    """Undo the latest merge. Withdrawals stay, as do interviews corrected or reviewed since."""
    with opened(study_path) as study:
        undone = fieldwork.undo_merge(study)
    emit({"removed": undone.removed, "kept": undone.kept}, undone.text())


@click.command()
@study_argument
@click.option("--round", "round_name", metavar="NAME", help="By default, the current one.")
def progress(study_path: Path, round_name: str | None) -> None:
    """Show progress by stratum and by laptop; on a laptop, also what has not been sent."""
    with opened(study_path) as study:
        counts, outdated = (
            survey.tally(study, round_name and survey.find_round(study, round_name)),
            fieldwork.outdated_packs(study),
        )
        waiting = fieldwork.unsent(study) if study.role is studies.Role.LAPTOP else None
    strata = counts.strata.drop(
        columns=[
            "designation",
            "mine",
            *counts.plan.by,
            "responded",
            "approached",
            "short",
            "undrawn",
        ]
    )
    lines = [
        fieldwork.headline(counts),
        counts.method,
        table_text(strata.astype({"population": object})),
    ]
    lines += [table_text(counts.laptops)] if len(counts.laptops) else []
    lines += [f"In need of a new pack: {', '.join(outdated)}."] if outdated else []
    lines += [f"Interviews not sent yet: {waiting.interviews:,}."] if waiting else []
    totals = (
        "target",
        "interviewed",
        "remaining",
        "refused",
        "absent",
        "withdrawn",
        "response_rate",
    )
    emit(
        {name: getattr(counts, name) for name in totals}
        | {"strata": counts.strata, "laptops": counts.laptops, "outdated_packs": outdated}
        | {"unsent": waiting and asdict(waiting)},
        "\n\n".join(lines),
    )


COMMANDS: list[click.Command] = [pack, passphrase_, join, send, merge, merges, undo, progress]
