"""The study's incidents as the officer browses them."""

from collections.abc import Callable
from enum import StrEnum
from functools import partial

import numpy as np
import pandas as pd

from core.injury.register.entry import format_field
from core.injury.register.fields import (
    FIELDS,
    is_severe,
    loses_time,
    outcome_code,
    outcome_name,
    severity,
)
from core.injury.register.frames import load_frame
from core.injury.register.incidents import Stage
from core.study.study import Study, Topic

HEADERS = {
    "number": "No.",
    "date": "Date",
    "narrative": "What happened",
    "outcome": "Outcome",
    "days_lost": "Days lost",
    "status": "Status",
    "mine": "Mine",
    "document_no": "Document",
    "days_restricted": "Days of restricted duty",
    **{name: field.label for name, field in FIELDS.items()},
}


class Showing(StrEnum):
    ALL = "All incidents"
    UNFINISHED = "Still open"
    LOST_TIME = "Lost time"
    SEVERE = "Grave outcomes"


def list_incidents(study: Study, showing: Showing = Showing.ALL) -> pd.DataFrame:
    """The columns of `HEADERS` in words, newest first, indexed by the incident's number."""
    register = study.cached(_register, Topic.INCIDENTS)
    if showing == Showing.ALL:
        return register
    return register[_wanted(register, showing)]


def _register(study: Study) -> pd.DataFrame:
    frame = load_frame(study)
    register = frame.assign(
        **{
            name: _in_words(frame[name], partial(format_field, name))
            for name, field in FIELDS.items()
            if field.kind != "years"
        }
    ).assign(
        number=frame.index,
        date=_in_words(frame["date"], str),
        outcome=_in_words(frame["outcome"], outcome_name, lambda code: severity(code) or 0),
        status=_in_words(frame["stage"], lambda stage: Stage(stage).label, int),
        mine=_in_words(frame["mine"], str.title),
    )[list(HEADERS)]
    return register.iloc[np.argsort(register["date"].cat.codes.to_numpy(), kind="stable")[::-1]]


def _wanted(register: pd.DataFrame, showing: Showing) -> pd.Series:
    if showing == Showing.UNFINISHED:
        return register["status"] != Stage.CLOSED.label
    test = loses_time if showing == Showing.LOST_TIME else is_severe
    names = register["outcome"].cat.categories
    return register["outcome"].isin([name for name in names if test(outcome_code(name) or "")])


def _in_words(
    codes: pd.Series, describe: Callable[..., str], rank: Callable[..., int] = lambda _: 0
) -> pd.Categorical:
    """Categories, which sort by `rank` and cost little to search however many rows there are."""
    positions, distinct = codes.factorize()
    labels = [describe(code) for code in distinct]
    ranked = sorted(zip(map(rank, distinct), labels, strict=True))
    place = {label: at for at, label in enumerate(dict.fromkeys(label for _, label in ranked))}
    places = np.array([*map(place.__getitem__, labels), -1])
    return pd.Categorical.from_codes(places[positions], list(place), ordered=True)
