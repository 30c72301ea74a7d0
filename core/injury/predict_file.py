"""Predicting for a whole file: one row out for each row in."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from core.injury.model.batch import predict_incidents
from core.injury.register.file_columns import SCORING_COLUMNS
from core.injury.register.frames import as_frame
from core.injury.register.incident_files import canonical_values
from core.injury.train import model_in_use
from core.progress import SILENT, Progress
from core.study.study import Study
from core.tables.read.matching import Matching
from core.tables.read.reader import read_table
from core.tables.read.receipt import check_apart, counted
from core.tables.write.writer import check_suffix, write_frame


@dataclass(frozen=True)
class Scored:
    results: pd.DataFrame
    """A row that cannot be read, or that the model declines, has only a `reason`."""

    @property
    def reasons(self) -> list[tuple[int, str]]:
        """The number of each row without a prediction, and why."""
        return list(self.results[["row", "reason"]].dropna().itertuples(index=False, name=None))

    @property
    def answered(self) -> int:
        return int(self.results["reason"].isna().sum())

    @property
    def summary(self) -> str:
        rest = " The column “reason” explains the rest." * (self.answered < len(self.results))
        return f"Predicted {self.answered:,} of {counted(len(self.results), 'row')}.{rest}"


def score_file(
    study: Study | None,
    path: Path,
    out: Path | None = None,
    matching: Matching | None = None,
    progress: Progress = SILENT,
) -> Scored:
    """The results in the file's order, which are also written to `out` if that is given."""
    if out is not None:
        check_suffix(out)
        check_apart(path, out)
    table = read_table(path, SCORING_COLUMNS, matching, progress.part(0, 0.2), aligned=True)
    values = canonical_values(table)
    incidents = as_frame(values, values).set_axis(table.numbers)
    faults = pd.Series({fault.row: fault.reason for fault in table.rejected}, dtype="str")
    results = predict_incidents(
        model_in_use(study), incidents.drop(faults.index), progress.part(0.2, 0.85, "Predicting")
    ).reindex(incidents.index)
    results["reason"] = results["reason"].astype("str").fillna(faults)
    named = ["document_no"] * ("document_no" in table.present)
    scored = pd.concat([incidents[named], _tidy(results), incidents["narrative"]], axis="columns")
    scored = scored.rename_axis("row").reset_index()
    if out is not None:
        write_frame(out, scored, progress.part(0.85, 1))
    return Scored(scored)


def _tidy(results: pd.DataFrame) -> pd.DataFrame:
    """Whole days, and probabilities without the digits that mean nothing."""
    days = dict.fromkeys(results.filter(regex="^days_"), "Int64")
    chances = dict.fromkeys(results.filter(regex="^p_"), "float64")
    return results.astype(days | chances).round(6)
