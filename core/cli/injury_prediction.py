"""Commands for the injury model: predicting, retraining and comparing."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path

import click

from core import injury, tables
from core import study as studies
from core.cli.common import (
    FILE,
    emit,
    note,
    opened,
    progress_bar,
    seed_option,
    study_argument,
    table_text,
    wants_json,
)
from core.cli.glossary import glossary
from core.cli.importing import ImportOptions, reading_options

_MOST_LISTED = 20


def as_pairs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if any("=" not in pair for pair in given):
        raise click.BadParameter("write it as NAME=VALUE, such as body_part=knee.")
    return dict(pair.split("=", 1) for pair in given)


field_option = click.option(
    "--field",
    "fields",
    multiple=True,
    metavar="NAME=VALUE",
    callback=as_pairs,
    help="Something else that is known, such as body_part=knee. May be repeated.",
)


@click.command()
@click.argument("file", type=FILE, required=False)
@click.option("--text", help="One narrative, in place of a FILE.")
@field_option
@click.option("--study", "study_path", type=FILE, help="Use this study's model, not the starter.")
@click.option("--out", type=FILE, help="Write the results to a .csv, .xlsx, .sav or .dta file.")
@reading_options
def predict(
    file: Path | None,
    text: str | None,
    fields: dict[str, str],
    study_path: Path | None,
    out: Path | None,
    importing: ImportOptions,
) -> None:
    """Predict the outcome and days away, for a narrative or for each row of a FILE."""
    if (file is None) == (text is None):
        raise click.UsageError("Give either a FILE or --text.")
    if file and fields:
        raise click.UsageError("--field goes with --text. A FILE brings its own columns.")
    with opened(study_path) if study_path else nullcontext() as study:
        if file:
            _predict_file(study, file, out, importing)
        else:
            _predict_text(study, text or "", fields, out)


def _predict_text(
    study: studies.Study | None, text: str, typed: dict[str, str], out: Path | None
) -> None:
    model, fields = injury.model_in_use(study), injury.parse_fields(typed)
    assessment = injury.assess(model, text, fields)
    row = injury.as_row(model, assessment)
    if out:
        tables.write_table(out, list(row), [list(row.values())])
    if assessment.prediction is None:
        note(assessment.reason)
        alert = assessment.alert
        emit(row, f"{injury.alert_title(alert)}\n{injury.alert_advice(alert)}".strip())
        raise SystemExit(1)
    for label in injury.unlearned(model, fields):
        note(f"{label}: the model has learned nothing about that value, so it plays no part.")
    emit(row, injury.in_full(model, assessment.prediction, injury.study_classes(study)))


def _predict_file(
    study: studies.Study | None, file: Path, out: Path | None, importing: ImportOptions
) -> None:
    with progress_bar("Predicting") as progress:
        scored = injury.score_file(study, file, out, importing.matching(study), progress)
    for row, reason in scored.reasons[:_MOST_LISTED]:
        note(f"Row {row}: {reason}")
    counts = {
        "rows": len(scored.results),
        "scored": scored.answered,
        "unscored": len(scored.reasons),
    }
    if out:
        emit({**counts, "out": out}, f"{scored.summary} The results are in {out}.")
    elif wants_json():
        results = scored.results.astype(object)
        emit({**counts, "predictions": results.where(results.notna(), None)})
    else:
        safe = scored.results.astype(object).map(
            lambda v: tables.guarded(v) if type(v) is str else v
        )
        click.echo(safe.to_csv(index=False, lineterminator="\n"), nl=False)
        note(scored.summary)
    if scored.reasons:
        raise SystemExit(1)


@click.command()
@study_argument
@seed_option
@click.option("--force", is_flag=True, help="Use the new model even if it has not proved better.")
def train(study_path: Path, seed: int, force: bool) -> None:
    """Retrain on the study's incidents, and compare with the model in use."""
    with opened(study_path) as study, progress_bar("Retraining") as progress:
        result = injury.retrain_model(study, seed, force, progress)
    comparison = result.comparison
    lines = [
        injury.origin(result.model),
        injury.left_out(result.left_out),
        injury.reliability(result.model),
        comparison.summary,
        f"Model {result.number} is now in use."
        if result.adopted
        else f"Model {result.number} is kept but not in use; `injury models --use` can choose it.",
    ]
    emit(
        {
            "model": result.number,
            "adopted": result.adopted,
            "incidents": result.model.card.incidents,
            "outcomes": result.model.outcomes,
            "left_out": result.left_out,
            "scores": asdict(result.model.card.scores),
            "comparison": asdict(comparison),
        },
        "\n".join(filter(None, lines)),
    )


@click.command()
@study_argument
@click.option("--use", type=int, metavar="NUMBER", help="Predict with this one; 0 is the starter.")
def models(study_path: Path, use: int | None) -> None:
    """List the study's injury models, or go back to one of them."""
    with opened(study_path) as study:
        if use is not None:
            injury.use_model(study, use)
        entries = injury.list_models(study)
    lines = [
        f"{entry.number}{' (in use)' * entry.in_use}: {entry.trained_at or 'the starter'}, "
        f"{entry.incidents:,} incidents. {entry.verdict}"
        for entry in entries
    ]
    emit({"models": list(map(asdict, entries))}, "\n".join(lines))


@click.command()
@study_argument
@seed_option
@click.option("--out", type=FILE, help="Also save every table to this .xlsx file.")
def compare(study_path: Path, seed: int, out: Path | None) -> None:
    """Run the injury paper's experiments on the study's incidents."""
    from core.tables import check_suffix

    if out:
        check_suffix(out, [".xlsx"])
    with opened(study_path) as study, progress_bar("Comparing") as progress:
        results = injury.compare_methods(study, seed, progress)
    if out:
        injury.save_comparison(results, out)
        note(f"The tables are in {out}.")
    confusions = {
        name: injury.confusion_table(counts) for name, counts in results.confusions.items()
    }
    parts = [f"{t.title}\n{t.note}\n{table_text(t.frame)}" for t in results.tables.values()]
    parts += [f"Confusion matrix: {name}\n{table_text(t)}" for name, t in confusions.items()]
    tables = {name: table.frame for name, table in results.tables.items()}
    emit(
        {"rows": results.rows, **tables, "confusions": confusions},
        "\n\n".join([injury.basis(results), *parts]),
    )


COMMANDS: list[click.Command] = [train, models, predict, glossary, compare]
