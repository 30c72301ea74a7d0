"""Commands for incidents and the injury model."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import click

from core import injury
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
from core.cli.importing import ImportOptions, import_options
from core.cli.injury_prediction import field_option, predict


def _day_options(command: Callable[..., None]) -> Callable[..., None]:
    lost = click.option("--days-lost", type=int, help="Days away from work.")
    restricted = click.option("--days-restricted", type=int, help="Days of restricted duty.")
    unfinal = click.option("--open", "still_open", is_flag=True, help="The days are not final yet.")
    return lost(restricted(unfinal(command)))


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
@click.option("--text", "narrative", required=True, help="What happened.")
@click.option("--date", "day", type=click.DateTime(["%Y-%m-%d"]), help="When, as 2024-12-31.")
@field_option
@click.option("--outcome", help="Its name or MSHA's two-digit code, if it is known yet.")
@_day_options
def add(study_path: Path, day: datetime | None, fields: dict[str, str], **values: object) -> None:
    """Enter one incident in the register."""
    values |= injury.parse_fields(fields) | {"date": day and day.date().isoformat()}
    with opened(study_path) as study:
        number = injury.add_incident(study, values)
    emit({"number": number}, f"Added incident {number}.")


@click.command("outcome")
@study_argument
@click.argument("number", type=click.IntRange(1, 2**63 - 1))
@click.argument("outcome")
@_day_options
def record(study_path: Path, number: int, **values: object) -> None:
    """Record the real OUTCOME, a name or MSHA's two-digit code, of incident NUMBER."""
    with opened(study_path) as study:
        injury.revise_incident(study, number, values)
    emit({"number": number}, f"Recorded the outcome of incident {number}.")


@click.command("list")
@study_argument
@click.option("--open", "only_open", is_flag=True, help="Only those that have not closed.")
@click.option("--out", type=FILE, help="Write them to this .xlsx, .csv, .sav or .dta file.")
def list_(study_path: Path, only_open: bool, out: Path | None) -> None:
    """List the register, newest first."""
    from core.tables import write_frame

    with opened(study_path) as study:
        register = injury.list_incidents(
            study, injury.Showing.UNFINISHED if only_open else injury.Showing.ALL
        )
    if out:
        write_frame(out, register, simulated=study.simulated)
        emit({"incidents": len(register), "out": out}, f"Wrote {out}.")
    elif wants_json() or register.empty:
        emit({"incidents": register}, "There are none.")
    else:
        brief = register[["number", "date", "outcome", "days_lost", "status"]].astype(object)
        lines = brief.assign(narrative=register["narrative"].str[:60]).fillna("")
        click.echo(lines.to_string(index=False))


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


COMMANDS: list[click.Command] = [
    import_,
    add,
    record,
    list_,
    train,
    models,
    predict,
    compare,
    glossary,
]
