"""`risk`: training, scoring, comparing, and going back to an earlier model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from core import reporting, risk, tables
from core import study as studies
from core.cli import risk_results
from core.cli.common import (
    FILE,
    emit,
    note,
    opened,
    progress_bar,
    seed_option,
    study_argument,
    table_text,
)
from core.cli.importing import ImportOptions, form_version_option, reading_options
from core.risk import DEFAULTS, ENSEMBLE, PAPER, RANGES, SETTING_NAMES


def swarm_options(command: Callable[..., None]) -> Callable[..., None]:
    """An option for each setting of the search. One that is not given arrives as None."""
    for name, (_, meaning) in reversed(SETTING_NAMES.items()):
        least, most = RANGES[name]
        kind: Any = click.IntRange if isinstance(least, int) else click.FloatRange
        defaults = f"Ensemble: {getattr(ENSEMBLE, name):g}; paper: {getattr(PAPER, name):g}."
        option = click.option(f"--{name}", type=kind(least, most), help=f"{meaning} {defaults}")
        command = option(command)
    return command


@click.command()
@study_argument
@click.option(
    "--method",
    type=click.Choice(list(DEFAULTS)),
    default=ENSEMBLE.method,
    show_default=True,
    help="Several short swarms blended with an ordinal model, or PSO-RF as the paper has it.",
)
@seed_option
@click.option(
    "--no-check",
    is_flag=True,
    help="Skip the check on unseen respondents. Such a model enters no field pack, and "
    "scores only people whom it did not learn from.",
)
@swarm_options
def train(study_path: Path, method: str, seed: int, no_check: bool, **swarm: Any) -> None:
    """Train a model on all rounds, check it and put it in use."""
    settings = replace(DEFAULTS[method], **_given(swarm))
    with (
        opened(study_path, meanwhile=lambda: risk.train_model) as study,
        progress_bar("Training") as progress,
    ):
        _describe(study, risk.retrain(study, settings, seed, not no_check, progress))


@click.command()
@study_argument
@click.argument("source", metavar="[FILE]", type=FILE, required=False)
@click.option("--out", type=FILE, metavar="OUT", required=True, help="A .csv, .xlsx, .sav or .dta.")
@click.option(
    "--force",
    is_flag=True,
    help="For researchers: use a model that failed its check, and let an unchecked one score "
    "people whom it learned from. It never overrides consent.",
)
@form_version_option
@reading_options
def score(
    study_path: Path,
    source: Path | None,
    out: Path,
    force: bool,
    form_version: int | None,
    importing: ImportOptions,
) -> None:
    """Score each row of FILE, or else everyone who agreed to individual advice."""
    with opened(study_path) as study, progress_bar("Scoring") as progress:
        matching = importing.matching(study)
        scoring = risk.write_scores(
            study,
            out,
            source,
            force=force,
            version=form_version,
            matching=matching,
            progress=progress,
        )
        for caution in filter(None, (scoring.caution, risk.risk_status(study).reason_to_retrain)):
            note(caution)
    if scoring.group_only and not scoring.scored + scoring.unscored:
        note(
            f"{out.name} has no rows, as nobody in the study agreed to individual advice, and an "
            "import assumes that they did not (see its --consent). `risk score STUDY FILE` "
            "scores other people, such as new recruits."
        )
    emit(asdict(scoring), scoring.summary(out))
    if source and scoring.unscored:
        raise SystemExit(1)


@click.command()
@study_argument
@click.option(
    "--splits",
    type=click.IntRange(1, 100),
    default=5,
    show_default=True,
    help="How many times to divide the people 75 to 25.",
)
@seed_option
@click.option("--out", type=FILE, metavar="OUT", help="Save the table to this .csv or .xlsx.")
@click.option("--figures", type=FILE, metavar="FOLDER", help="Save the paper's figures 7 to 9.")
@swarm_options
def compare(
    study_path: Path, splits: int, seed: int, out: Path | None, figures: Path | None, **swarm: Any
) -> None:
    """Compare six algorithms on unseen respondents, as the paper does.

    A setting of the search applies to both PSO-RF and the ensemble.
    """
    if out:
        tables.check_suffix(out)
    paper = replace(PAPER, **_given(swarm | {"swarms": None}))
    ensemble = replace(ENSEMBLE, **_given(swarm))
    with (
        opened(study_path, meanwhile=lambda: risk.compare_algorithms) as study,
        progress_bar("Comparing") as progress,
    ):
        result = risk.compare_methods(
            study, splits, seed, paper=paper, ensemble=ensemble, progress=progress
        )
    table, comparison = result.table, result.comparison
    if out:
        tables.write_frame(out, table)
    if figures:
        reporting.save_paper_figures(comparison, figures, study.simulated)
    notes = "\n".join(f"{each.name}: {each.note}" for each in comparison.algorithms)
    text = "\n\n".join([result.headline, table_text(table), result.basis, notes])
    emit({"table": risk_results.keyed(table), **asdict(comparison)}, text)


@click.command()
@study_argument
def models(study_path: Path) -> None:
    """List the study's risk models, newest first."""
    with opened(study_path) as study:
        records = risk.all_models(study)
        text = (
            table_text(risk.models_table(records)) if records else "No model has been trained yet."
        )
        emit({"models": [_facts(study, record) for record in records]}, text)


@click.command()
@study_argument
@click.argument("number", type=int)
def restore(study_path: Path, number: int) -> None:
    """Put the model with this NUMBER back in use."""
    with opened(study_path) as study:
        _describe(study, risk.restore_model(study, number))


@click.command()
@study_argument
@click.argument("number", type=int)
def delete(study_path: Path, number: int) -> None:
    """Delete a model that is not in use."""
    with opened(study_path) as study:
        risk.delete_model(study, number)
    emit({"deleted": number}, f"Model {number} is deleted.")


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _facts(study: studies.Study, record: risk.ModelRecord) -> dict[str, Any]:
    check = record.check
    return {
        "model": record.number,
        "in_use": record.in_use,
        "needs_retraining": record.lost_respondents,
        "trained_at": record.trained_at,
        "method": record.settings.method,
        "seed": record.seed,
        "interviews": record.interviews,
        "factors": [factor.name for factor in risk.kept_factors(study, record)],
        "accuracy": check.accuracy if check else None,
        "beats_guessing": check.beats_guessing if check else None,
        "check": asdict(check) if check else None,
        "settings": asdict(record.settings),
        "simulated": study.simulated,
    }


def _describe(study: studies.Study, record: risk.ModelRecord) -> None:
    facts = _facts(study, record)
    kept = ", ".join(facts["factors"]) or "none"
    parts = [
        f"Model {record.number}, trained on {record.interviews:,} interviews, is in use.",
        risk.verdict(record.check),
        table_text(risk.check_table(record.check)) if record.check else "",
        f"Factors that the search kept: {kept}.",
        risk.reason_to_retrain(study, record),
    ]
    emit(facts, "\n\n".join(filter(None, parts)))


COMMANDS: list[click.Command] = [
    train,
    score,
    compare,
    models,
    restore,
    delete,
    *risk_results.COMMANDS,
]
