"""Predicting for a whole file: one row out for each row in."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from core.injury.model.cases import FieldValues
from core.injury.model.predictor import BatchPrediction, InjuryModel
from core.injury.register.file_columns import SCORING_COLUMNS
from core.injury.register.frames import as_frame
from core.injury.register.incident_files import canonical_values
from core.injury.text.screening import batches
from core.injury.train import model_in_use
from core.progress import SILENT, Progress
from core.study.study import Study
from core.tables.read.matching import Matching
from core.tables.read.reader import read_table
from core.tables.read.receipt import check_apart
from core.tables.write.writer import check_suffix, write_frame
from core.text import counted


def predict_incidents(
    model: InjuryModel, incidents: pd.DataFrame, progress: Progress = SILENT
) -> pd.DataFrame:
    """One row for each incident, in order. A declined row has a `reason`, and at most an alert."""
    narratives = incidents["narrative"].astype("str").fillna("").to_numpy(object)
    fields = FieldValues.of(incidents, len(incidents))
    tables = [
        _table(model, model.predict_batch(narratives[rows], fields[rows]))
        for rows in batches(len(incidents), progress)
    ] or [_table(model, model.predict_batch([""], FieldValues.of({}, 1)))[:0]]
    return pd.concat(tables).set_axis(incidents.index)


def _table(model: InjuryModel, batch: BatchPrediction) -> pd.DataFrame:
    def texts(values: Iterable[str | None]) -> pd.Series:
        return pd.Series([value or None for value in values], dtype="str")

    outcomes, reasons = texts(batch.outcomes), texts(batch.reasons)
    hurt = np.array([not alert.nobody_hurt for alert in batch.alerts])
    probabilities = np.where((outcomes.notna() & hurt).to_numpy(), batch.probabilities.T, np.nan)
    low, median, high = batch.days.T
    results = pd.DataFrame(
        {
            "outcome_code": outcomes,
            **{f"p_{code}": p for code, p in zip(model.outcomes, probabilities, strict=True)},
            **dict(zip(("p_unfit", "p_lost_time", "p_severe"), batch.chances.T, strict=True)),
            "days_median": median,
            "days_low": low,
            "days_high": high,
            **{
                f"{each.field}_code": texts(
                    np.take(each.codes, chances.argmax(axis=1)).tolist()
                ).where(hurt)
                for each, chances in model.extractor.by_field(batch.suggestions)
            },
        }
    )
    read_as = texts(reading.marked for reading in batch.readings)
    alerts = pd.DataFrame(
        {
            "alert": texts(alert.level for alert in batch.alerts),
            "hazard": texts(alert.hazard for alert in batch.alerts),
        }
    )
    return alerts.join(results.where(reasons.isna(), axis=0)).assign(
        read_as=read_as, reason=reasons
    )


@dataclass(frozen=True)
class ScoredFile:
    results: pd.DataFrame
    """A row that cannot be read, or that the model declines, has a `reason`."""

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
) -> ScoredFile:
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
    return ScoredFile(scored)


def _tidy(results: pd.DataFrame) -> pd.DataFrame:
    """Whole days, and probabilities without the digits that mean nothing."""
    days = dict.fromkeys(results.filter(regex="^days_"), "Int64")
    chances = dict.fromkeys(results.filter(regex="^p_"), "float64")
    return results.astype(days | chances).round(6)
