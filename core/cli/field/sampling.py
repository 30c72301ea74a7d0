"""Commands for planning a round and keeping its lists."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Any

import click

from core import fieldwork, survey
from core import study as studies
from core.cli.common import (
    FILE,
    emit,
    opened,
    progress_bar,
    seed_option,
    study_argument,
    table_text,
)
from core.cli.importing import ImportOptions, import_options
from core.errors import MineRiskError

_STRATIFIERS = ("mine", "shift", "section", "trade")

margin_option = click.option(
    "--margin",
    type=click.FloatRange(0.1, 50),
    default=5,
    show_default=True,
    metavar="PERCENT",
    help="The margin of error, at 95% confidence, that the suggested size meets.",
)


@click.command()
@study_argument
@click.argument("roster_path", metavar="ROSTER", type=FILE)
@click.option("--replace", is_flag=True, help="Take workers whom the file lacks off the roster.")
@import_options
def roster(study_path: Path, roster_path: Path, replace: bool, importing: ImportOptions) -> None:
    """Add to the staff roster, or update it, without drawing a sample."""
    with opened(study_path) as study, progress_bar("Reading the roster") as progress:
        matching = importing.matching(study)
        receipt = survey.import_roster(
            study, roster_path, replace=replace, matching=matching, progress=progress
        )
    importing.finish(receipt, "worker")


@click.command()
@study_argument
@margin_option
def suggest(study_path: Path, margin: float) -> None:
    """Suggest a sample size, for the roster if there is one."""
    with opened(study_path) as study:
        workers = sum(survey.head_counts(study).values()) or None
    size = survey.suggest_size(margin / 100, workers)
    among = f"{workers:,} workers" if workers else "a large workforce"
    emit({"size": size, "workers": workers}, f"{size:,} interviews give ±{margin:g}% for {among}.")


@click.command()
@study_argument
@click.argument("roster_path", metavar="[ROSTER]", type=FILE, required=False)
@click.option("--size", type=click.IntRange(1), help="By default, the size that --margin needs.")
@margin_option
@seed_option
@click.option("--by-mine", is_flag=True, help="Stratify by mine as well as by designation.")
@click.option(
    "--by",
    multiple=True,
    type=click.Choice(_STRATIFIERS),
    help="Stratify by this too. Give it once for each.",
)
@click.option("--panel", metavar="ROUND", help="Draw that round's respondents, in its design.")
@click.option("--equal", is_flag=True, help="As many from each stratum, not in proportion.")
@click.option(
    "--take",
    multiple=True,
    metavar="DESIGNATION[@MINE]=N",
    help="Set a stratum's size by hand. Give it once for each stratum, with an @ for each --by.",
)
@click.option(
    "--reserves",
    type=click.IntRange(0, 1000),
    default=100,
    show_default=True,
    metavar="PERCENT",
    help="How many reserves to draw, as a share of the sample.",
)
@import_options
def sample(
    study_path: Path,
    roster_path: Path | None,
    margin: float,
    by_mine: bool,
    by: tuple[str, ...],
    panel: str | None,
    equal: bool,
    take: tuple[str, ...],
    importing: ImportOptions,
    **chosen: Any,
) -> None:
    """Draw this round's stratified random sample. ROSTER, if given, becomes the study's roster."""
    if take and (equal or chosen["size"]):
        raise click.UsageError("--take sets the sizes, so leave out --size and --equal.")
    allocation = survey.Allocation.EQUAL if equal else survey.Allocation.PROPORTIONAL
    with opened(study_path) as study, progress_bar("Drawing the sample") as progress:
        wanted = {*by, "mine"} if by_mine or (not by and "@" in "".join(take)) else by
        by = tuple(name for name in _STRATIFIERS if name in wanted)
        design = survey.Design(
            margin=margin / 100,
            allocation=survey.Allocation.MANUAL if take else allocation,
            by=by,
            sizes=_by_stratum(study, take, by),
            **chosen,
        )
        if panel:
            if take or by or equal or roster_path or chosen["size"]:
                raise click.UsageError(
                    "--panel keeps that round's design. Only --reserves may differ."
                )
            design = survey.panel_design(study, survey.find_round(study, panel))
            design = dataclasses.replace(design, reserves=chosen["reserves"])
        if not roster_path:
            emit(*survey.describe(study, survey.draw_sample(study, design)))
            return
        matching = importing.matching(study)
        receipt = survey.sample_roster(study, roster_path, design, matching, progress)
    importing.finish(receipt, "worker")


@click.command()
@study_argument
@click.argument("wanted", metavar="DESIGNATION[@MINE]=N...", nargs=-1, required=True)
@click.option(
    "--workers",
    multiple=True,
    metavar="DESIGNATION[@MINE]=N",
    help="A stratum's head count. With one for each, workforce totals are weighted.",
)
def quotas(study_path: Path, wanted: tuple[str, ...], workers: tuple[str, ...]) -> None:
    """Set this round's quotas, where there is no roster to draw from."""
    with opened(study_path) as study:
        plan = survey.set_quotas(study, _by_stratum(study, wanted), _by_stratum(study, workers))
        emit(*survey.describe(study, plan))


@click.command()
@study_argument
@click.argument("laptops", metavar="LAPTOP[@MINE]...", nargs=-1, required=True)
def assign(study_path: Path, laptops: tuple[str, ...]) -> None:
    """Share the workers not yet seen among these laptops. Then make each one's pack."""
    with opened(study_path) as study:
        plan = survey.assign(study, [each.partition("@")[::2] for each in laptops])
    shares = {laptop: plan.share_of(laptop) for laptop in plan.postings}
    lines = [f"{laptop}: {share:,}" for laptop, share in shares.items()]
    if left := plan.target - sum(shares.values()):
        lines.append(f"With none of these laptops: {left:,}")
    emit({"laptops": shares, "others": left}, "\n".join(lines))


@click.command("list")
@study_argument
@click.option("--shift", help="Only those on this shift.")
@click.option("--section", help="Only those in this section.")
@click.option("--trade", help="Only those of this trade.")
def list_(study_path: Path, **wanted: str | None) -> None:
    """List the drawn workers who have not been interviewed, and the reserves in their order."""
    import pandas as pd

    with opened(study_path) as study:
        listed = fieldwork.worker_list(study, survey.all_calls(study))
    workers = pd.DataFrame(listed, columns=fieldwork.ListedWorker._fields)
    workers = workers.drop(columns=["person", "status"])
    for name, value in wanted.items():
        if value:
            workers = workers[workers[name].str.casefold() == value.casefold()]
    shown = workers.loc[:, (workers != "").any()]
    emit({"workers": workers}, table_text(shown) if len(workers) else "The list is empty.")


@click.command()
@study_argument
@click.argument("outcome", type=click.Choice(["refused", "absent", "left", "later", "again"]))
@click.argument("respondent_id")
@click.option("--reason", default="", help="Why there was no interview.")
@click.option("--come-back", default="", metavar="WHEN", help='Such as "Night shift".')
@click.option("--interviewer", default="", metavar="NAME", help="Who tried.")
def record(study_path: Path, outcome: str, respondent_id: str, **details: str) -> None:
    """Record a refusal, an absence or a leaver, which calls up a reserve.

    `later` is a call-back, which calls up none. `again` takes back what was recorded.
    """
    with opened(study_path) as study:
        if survey.all_calls(study) and not survey.find_call(study, respondent_id):
            raise MineRiskError(f"{respondent_id} is not on the list. Check the number.")
        reserve = survey.record_outcome(study, respondent_id, survey.Outcome(outcome), **details)
    called = f" Next reserve: {reserve.number} {reserve.name}" if reserve else ""
    emit({"reserve": reserve and reserve.number}, f"Recorded.{called}")


def _by_stratum(
    study: studies.Study, settings: tuple[str, ...], by: tuple[str, ...] = ()
) -> dict[survey.Cell, int]:
    counts = {}
    for setting in settings:
        stratum, _, count = setting.rpartition("=")
        if not (stratum and count.strip().isdecimal()):
            raise click.UsageError(f"Write {setting} as DESIGNATION=N, such as supervisor=40.")
        counts[survey.cell_named(study, stratum, by)] = int(count)
    return counts


COMMANDS: list[click.Command] = [roster, suggest, sample, quotas, assign, list_, record]
