"""Incidents as a data frame with the columns of `STORED`, from a file or from the study."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from core.injury.register.fields import COLUMNS, FIELDS
from core.injury.register.incident_files import read_incidents
from core.injury.register.incidents import STORED
from core.injury.store.incident_rows import pages
from core.progress import SILENT, Progress
from core.study.study import Study, Topic
from core.tables.read.matching import Matching

_WORD = re.compile(r"[\w\u0900-\u0d7f]{3,}")
_NUMBERS = {"days_lost", "days_restricted"} | {
    field.name for field in FIELDS.values() if field.kind in ("time", "years")
}
_DTYPES = {name: "float64" if name in _NUMBERS else "str" for name in STORED} | {"stage": "int8"}


def read_frame(
    path: Path, matching: Matching | None = None, progress: Progress = SILENT
) -> pd.DataFrame:
    """The good rows of a file, in its order, without a study."""
    incidents, _ = read_incidents(path, matching, progress)
    return as_frame(incidents, STORED)


def load_frame(study: Study) -> pd.DataFrame:
    """The study's incidents, indexed by id. It is shared: do not alter it."""
    return study.cached(_load_frame, Topic.INCIDENTS)


def training_frame(study: Study) -> pd.DataFrame:
    """What a model may learn from: no `DETAILS`, no name, and none of its own suggestions."""
    frame = load_frame(study)
    narratives, named = frame["narrative"], frame["injured_name"].dropna()
    if names := set().union(*map(_name_words, named.unique())):
        # Somebody else's name may be an ordinary word too, as Ram is, so it needs its capital.
        anyone = {form for name in names for form in (name.title(), name.upper())}
        narratives = narratives.map(partial(_without, anyone))
        own = zip(map(_name_words, named), narratives[named.index], strict=True)
        narratives[named.index] = [_without(words, narrative) for words, narrative in own]
    guesses = frame["suggested"].dropna().str.split().explode()
    given = {
        name: frame[name].mask(frame.index.isin(guesses.index[guesses == name]))
        for name in FIELDS.keys() & set(guesses)
    }
    return frame[["stage", *COLUMNS]].assign(narrative=narratives, **given)


def as_frame(data: Any, columns: Iterable[str]) -> pd.DataFrame:
    """Rows or columns of plain values as a frame with the dtypes that the models expect."""
    frame = pd.DataFrame(data, columns=list(columns), dtype=object)
    return frame.astype({name: _DTYPES.get(name, "int64") for name in frame.columns})


def _load_frame(study: Study) -> pd.DataFrame:
    # Page by page, because pandas holds up the window for as long as one call takes.
    columns = ("id", *STORED)
    parts = [as_frame(page, columns) for page in pages(study, with_deleted=False)] or [
        as_frame([], columns)
    ]
    return pd.concat(parts).set_index("id")


def _name_words(name: str) -> set[str]:
    return {form for w in _WORD.findall(name) for form in (w, w.lower(), w.title(), w.upper())}


def _without(words: set[str], narrative: str) -> str:
    return _WORD.sub(lambda word: "" if word[0] in words else word[0], narrative)
