"""Incidents as a data frame with the columns of `STORED`, from a file or from the study."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from core.injury.register.fields import FIELDS
from core.injury.register.incident_files import read_incidents
from core.injury.register.incidents import STORED
from core.injury.store.incident_rows import pages
from core.progress import SILENT, Progress
from core.study.study import Study, Topic
from core.tables.read.matching import Matching

_NUMBERS = {"days_lost", "days_restricted"} | {
    field.name for field in FIELDS.values() if field.kind != "code"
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


def as_frame(data: Any, columns: Iterable[str]) -> pd.DataFrame:
    """Rows or columns of plain values as a frame with the dtypes that the models expect."""
    frame = pd.DataFrame(data, columns=list(columns), dtype=object)
    return frame.astype({name: _DTYPES.get(name, "int64") for name in frame.columns})


def _load_frame(study: Study) -> pd.DataFrame:
    # Page by page, because pandas holds up the window for as long as one call takes.
    columns = ("id", *STORED)
    parts = [as_frame(page, columns) for page in pages(study)] or [as_frame([], columns)]
    return pd.concat(parts).set_index("id")
