"""Predictions for a whole table of incidents."""

import numpy as np
import pandas as pd

from core.injury.model.chunks import chunks
from core.injury.model.facts import Facts
from core.injury.model.predictor import Forecast, InjuryModel
from core.progress import SILENT, Progress


def predict_incidents(
    model: InjuryModel, incidents: pd.DataFrame, progress: Progress = SILENT
) -> pd.DataFrame:
    """One row for each incident, in order. A declined row has no results, and a `reason`."""
    narratives = incidents["narrative"].astype("str").fillna("").to_numpy(object)
    facts = Facts.of(incidents, len(incidents))
    tables = [
        _table(model, model.forecast(narratives[rows], facts[rows]))
        for rows in chunks(len(incidents), progress)
    ] or [_table(model, model.forecast([""], Facts.of({}, 1)))[:0]]
    return pd.concat(tables).set_axis(incidents.index)


def _table(model: InjuryModel, forecast: Forecast) -> pd.DataFrame:
    low, median, high = forecast.days.T
    results = pd.DataFrame(
        {
            "outcome_code": _likeliest(model.outcomes, forecast.probabilities),
            **{
                f"p_{code}": p
                for code, p in zip(model.outcomes, forecast.probabilities.T, strict=True)
            },
            "p_lost_time": forecast.lost_time,
            "p_severe": forecast.severe,
            "days_median": median,
            "days_low": low,
            "days_high": high,
            **{
                f"{coder.field}_code": _likeliest(coder.codes, chances)
                for coder, chances in model.reader.by_coder(forecast.suggestions)
            },
        }
    )
    reasons = pd.Series(forecast.reasons, dtype="str")
    return results.where(reasons.isna(), axis=0).assign(reason=reasons)


def _likeliest(codes: tuple[str, ...], probabilities: np.ndarray) -> pd.Series:
    return pd.Series(np.array(codes)[probabilities.argmax(axis=1)], dtype="str")
