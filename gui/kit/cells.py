"""A data frame as a table shows it: the text of its cells, and its rows searched and sorted."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, time
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.progress import Progress
from gui.kit.language import shown, to_the_minute, tr

Format = str | Callable[[Any], str]

_SORTED_CHARACTERS = 32
_CHUNK = 20_000
"""Values a call to numpy: it keeps the GIL, and with it the window, for as long as it runs."""


class ViewColumn:
    """Searching and sorting work on the distinct values, of which most columns have few."""

    def __init__(self, values: pd.Series, header: str, format: Format | None) -> None:
        self.header = header
        self.values = values.array
        self.numeric = values.dtype.kind in "iuf" and not callable(format)
        self.format = format
        self._textual = values.dtype.kind in "OT" and values.dtype != "category"

    def text(self, position: int) -> str:
        return self.formatted(self.values[position])

    def formatted(self, value: Any) -> str:
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return ""
        if self.format is None:
            return _plainly(value)
        return self.format(value) if callable(self.format) else self.format.format(value)

    def holds(self, word: str) -> np.ndarray:
        """For each row, whether its cell has `word` in it."""
        found = np.array([word in text for text in self._folded] + [False])
        return found[self._distinct[0]]

    def sorted(self, rows: np.ndarray, descending: bool) -> np.ndarray:
        """`rows` in this column's order, with empty cells last either way."""
        codes = self._distinct[0][rows]
        ranks = np.append(-self._ranks if descending else self._ranks, len(self._ranks))
        return rows[np.argsort(ranks[codes], kind="stable")]

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, Any]:
        """Each row's place among the distinct values (-1 if it is empty), and those values."""
        values = pd.Series(self.values, copy=False)
        if not self._textual:
            return values.factorize(sort=True)
        # pandas would keep the GIL for as long as it takes to hash every narrative.
        places: dict[Any, int] = {}
        given = zip(np.asarray(values, dtype=object), values.isna().tolist(), strict=True)
        codes = [-1 if empty else places.setdefault(value, len(places)) for value, empty in given]
        return np.array(codes, dtype=int), list(places)

    @cached_property
    def _folded(self) -> list[str]:
        return [text.casefold() for text in self._texts()]

    def _texts(self) -> Iterator[str]:
        plain = self._textual and self.format is None
        return map(_plainly if plain else self.formatted, self._distinct[1])

    @cached_property
    def _ranks(self) -> np.ndarray:
        if not self._textual or not self._distinct[1]:
            return np.arange(len(self._distinct[1]))
        # Padding puts employee 9 before employee 10.
        keys = [
            text.zfill(16) if text.isdigit() else text[:_SORTED_CHARACTERS].casefold()
            for text in self._texts()
        ]
        chunks = [
            np.array(keys[start : start + _CHUNK], dtype=f"U{_SORTED_CHARACTERS}")
            for start in range(0, len(keys), _CHUNK)
        ]
        return np.argsort(np.argsort(np.concatenate(chunks), kind="stable"))


class Cells:
    def __init__(
        self,
        frame: pd.DataFrame,
        headers: Mapping[Any, str],
        formats: Mapping[Any, Format],
        names: Sequence[Any],
    ) -> None:
        self.frame = frame
        self.names = list(names)
        self.columns = [
            ViewColumn(frame[name], tr(headers.get(name, str(name))), formats.get(name))
            for name in names
        ]

    def arrange(
        self, search: str, sort_by: int, descending: bool, progress: Progress
    ) -> np.ndarray:
        """The positions of the rows that have every word of `search` in some cell, in order."""
        kept = np.ones(len(self.frame), bool)
        for word in search.casefold().split():
            found = np.zeros_like(kept)
            for column in self.columns:
                progress.check()
                found |= column.holds(word)
            kept &= found
        rows = np.flatnonzero(kept)
        if 0 <= sort_by < len(self.columns):
            return self.columns[sort_by].sorted(rows, descending)
        return rows

    def for_saving(self, rows: np.ndarray) -> pd.DataFrame:
        """What is in view, under its headers. Numbers stay numbers; codes become their words."""
        table = self.frame[self.names].iloc[rows].reset_index(drop=True)
        for name, column in zip(self.names, self.columns, strict=True):
            if callable(column.format):
                table[name] = [column.formatted(value) for value in table[name]]
        return table.set_axis([column.header for column in self.columns], axis="columns")


def _plainly(value: Any) -> str:
    if isinstance(value, str):
        return shown(value)
    if isinstance(value, bool | np.bool_):
        return tr("Yes") if value else tr("No")
    if isinstance(value, float | np.floating):
        return (
            f"{value:.0f}" if float(value).is_integer() else f"{value:.3f}".rstrip("0").rstrip(".")
        )
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d}" if value.time() == time() else to_the_minute(value)
    return str(value)
