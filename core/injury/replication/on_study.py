"""The injury paper's experiments, run on the study's own incidents."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from core.injury.register.frames import training_frame
from core.injury.study_glossary import translator_of
from core.isolation import isolated
from core.progress import SILENT, Progress
from core.study.study import Study
from core.tables.write.writer import Sheet, write_workbook


@dataclass(frozen=True)
class ResultTable:
    title: str
    note: str
    frame: pd.DataFrame


@dataclass(frozen=True)
class PaperResults:
    tables: dict[str, ResultTable]
    confusions: dict[str, pd.DataFrame]
    """Counts of test cases: a row for each real outcome, a column for each predicted one."""
    rows: int
    sampled_from: int


def compare_methods(study: Study, seed: int = 0, progress: Progress = SILENT) -> PaperResults:
    run = isolated("core.injury.replication.experiments:run_paper", progress)
    return run(training_frame(study), seed, translator_of(study))


def basis(results: PaperResults) -> str:
    """What the figures rest on."""
    sampled = results.sampled_from > results.rows
    source = f"a sample of {results.rows:,} of this study's {results.sampled_from:,}"
    return (
        f"From {source if sampled else f'{results.rows:,}'} injuries. Each method learned from "
        "70% of them and was scored on the other 30%."
    )


def confusion_table(counts: pd.DataFrame) -> pd.DataFrame:
    """A confusion matrix with its real outcomes as the first column."""
    return counts.rename_axis(index="Real outcome", columns=None).reset_index()


def figure_formats(table: pd.DataFrame) -> dict[str, str]:
    """The same number of decimals down each column, and no more than mean something."""
    formats = {}
    for name in table.select_dtypes("float"):
        is_days = name.endswith(("MSE", "MAE"))
        formats[name] = "{:,.2f}" if is_days else "{:.0f}" if name.endswith("rank") else "{:.3f}"
    return formats


def save_comparison(results: PaperResults, path: Path) -> None:
    """Every table and confusion matrix as a sheet of one workbook."""
    frames = {name: table.frame for name, table in results.tables.items()}
    matrices = [
        confusion_table(counts).assign(Model=name) for name, counts in results.confusions.items()
    ]
    frames["confusions"] = pd.concat(matrices).set_index("Model").reset_index()
    sheets = [Sheet(name, list(frame), frame.to_numpy().tolist()) for name, frame in frames.items()]
    write_workbook(path, sheets)
