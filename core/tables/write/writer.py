"""The one writer: CSV, xlsx, SPSS and Stata, chosen by the file's suffix."""

from __future__ import annotations

import csv
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.files import replacing
from core.progress import SILENT, Progress
from core.tables.errors import TableError
from core.tables.formats.delimited import guarded
from core.text import joined

if TYPE_CHECKING:
    import pandas as pd

SUFFIXES = {".xlsx": "Excel workbook", ".csv": "CSV", ".sav": "SPSS", ".dta": "Stata"}

SIMULATED = "simulated"

_REPORT_EVERY = 500


@dataclass(frozen=True)
class Variable:
    """A column to write, with the labels that a codebook, SPSS and Stata show for it."""

    name: str
    label: str = ""
    value_labels: Mapping[Any, str] = field(default_factory=dict)
    missing: Mapping[str, str] = field(default_factory=dict)
    """Words that stand for no value, such as "declined", and what each means."""


@dataclass(frozen=True)
class Sheet:
    """A named table."""

    name: str
    columns: Sequence[Variable | str]
    rows: Iterable[Sequence[Any]]

    @property
    def variables(self) -> list[Variable]:
        return [Variable(column) if isinstance(column, str) else column for column in self.columns]


def check_suffix(path: Path, suffixes: Iterable[str] = SUFFIXES) -> str:
    suffix = path.suffix.lower()
    if suffix not in suffixes:
        raise TableError(f"{path.name} must end in {joined(suffixes, 'or')}.")
    return suffix


def write_table(
    path: Path,
    columns: Sequence[Variable | str],
    rows: Iterable[Sequence[Any]],
    progress: Progress = SILENT,
    *,
    suffixes: Iterable[str] = SUFFIXES,
    simulated: bool = False,
) -> None:
    """Write one table. A workbook also gets a codebook, if any column has a label.

    `simulated` marks every row, so that no real study takes it in.
    """
    suffix = check_suffix(path, suffixes)
    if simulated:
        columns, rows = [*columns, Variable(SIMULATED)], ([*row, "yes"] for row in rows)
    sheet = Sheet("Data", columns, rows)
    if suffix == ".xlsx":
        write_workbook(path, [sheet, *_codebook(sheet.variables)], progress)
        return
    with replacing(path) as scratch:
        if suffix == ".csv":
            _write_csv(scratch, _tidied(sheet, progress))
        else:
            from core.tables.write.labelled import write_labelled

            write_labelled(scratch, _tidied(sheet, progress.part(0, 0.5)))


def write_frame(
    path: Path, frame: pd.DataFrame, progress: Progress = SILENT, *, simulated: bool = False
) -> None:
    """Write a frame's columns, without its index."""
    cells = frame.astype(object).where(frame.notna(), None)
    write_table(
        path,
        [str(name) for name in frame.columns],
        cells.to_numpy().tolist(),
        progress,
        simulated=simulated,
    )


def write_workbook(path: Path, sheets: Sequence[Sheet], progress: Progress = SILENT) -> None:
    """Write several tables as the sheets of one xlsx file."""
    from core.tables.write.xlsx import write_xlsx

    check_suffix(path, [".xlsx"])
    # The first sheet holds the bulk, and packing the file takes as long again as filling it.
    steps = [progress.part(0, 0.5), *[progress.part(0.5, 0.5)] * (len(sheets) - 1)]
    with replacing(path) as scratch:
        write_xlsx(scratch, [_tidied(*pair) for pair in zip(sheets, steps, strict=True)])
        progress.check()


def _codebook(variables: Sequence[Variable]) -> list[Sheet]:
    if not any(variable.label or variable.value_labels for variable in variables):
        return []
    rows = [
        (variable.name, variable.label, value, meaning)
        for variable in variables
        for value, meaning in {**variable.value_labels, **variable.missing}.items()
        or [(None, None)]
    ]
    return [Sheet("Codebook", ["variable", "description", "value", "meaning"], rows)]


def _tidied(sheet: Sheet, progress: Progress) -> Sheet:
    """The sheet with plain Python values, reporting progress as its rows are taken."""

    def rows() -> Iterator[list[Any]]:
        listed = list(sheet.rows)
        for done, row in enumerate(listed):
            if done % _REPORT_EVERY == 0:
                progress.report(done / len(listed), "Writing rows")
            yield [v if v is None or type(v) in (str, int) else _plain(v) for v in row]

    return Sheet(sheet.name, sheet.columns, rows())


def _plain(value: Any) -> Any:
    if hasattr(value, "item"):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, str) else value


def _write_csv(path: Path, sheet: Sheet) -> None:
    # Excel takes a CSV file for UTF-8 only if it starts with the byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(guarded(variable.name) for variable in sheet.variables)
        writer.writerows([guarded(v) if type(v) is str else v for v in row] for row in sheet.rows)
