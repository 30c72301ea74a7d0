"""Rows from SPSS and Stata files, with each coded value as its label."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any

from core.tables.errors import TableError
from core.tables.formats import limits
from core.tables.formats.formatting import Formatting
from core.tables.parse.cells import Shown, as_text

SPSS = (b"$FL2", b"$FL3")
STATA = (
    b"<stata_dta>",
    *(bytes([release, order, 1, 0]) for release in (113, 114, 115) for order in (1, 2)),
)


class StatisticalFile:
    """The first row holds the variables' names."""

    sheets: list[str] = []  # noqa: RUF012
    parts = ("",)

    def __init__(self, name: str, data: bytes) -> None:
        import pyreadstat

        read = pyreadstat.read_sav if data.startswith(SPSS) else pyreadstat.read_dta
        try:
            _, about = read(io.BytesIO(data), metadataonly=True)
            limits.check_shape(name, about.number_rows or 0, about.number_columns)
            self._columns, about = read(io.BytesIO(data), user_missing=True, output_format="dict")
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            raise TableError(f"{name} is damaged ({error}). Save it again.") from error
        self._labels = about.variable_value_labels

    def fraction_read(self) -> float:
        return 0.5

    def formatting(self, _part: str) -> Formatting:
        return Formatting()

    def rows(self, _part: str) -> Iterator[list[str]]:
        yield list(self._columns)
        labels = [self._labels.get(name, {}) for name in self._columns]
        for values in zip(*self._columns.values(), strict=True):
            yield list(map(_cell, values, labels))


def _cell(value: Any, labels: dict[Any, str]) -> str:
    if value is None or value != value:
        return ""
    if value in labels:
        return Shown(labels[value], f"{as_text(value)} - {labels[value]}")
    return as_text(value)
