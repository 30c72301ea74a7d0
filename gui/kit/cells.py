"""Data as a table shows it: the text of its cells, and its rows searched and sorted.

The data is a frame or, on a laptop, which has no room for pandas, a list of named tuples.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, time
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from core.progress import Progress
from gui.kit.language import shown, to_the_minute, tr

if TYPE_CHECKING:
    import pandas as pd

Format = str | Callable[[Any], str]

_SORTED_CHARACTERS = 32
_CHUNK = 20_000
"""Values a call to numpy: it keeps the GIL, and with it the window, for as long as it runs."""


class ViewColumn:
    """Searching and sorting work on the distinct values, of which most columns have few."""

    def __init__(self, values: Any, kind: str, header: str, format: Format | None) -> None:
        """`values` is a list or a pandas array, and `kind` numpy's letter for their type, or C."""
        self.header = header
        self.values = values
        self.numeric = kind in "iuf" and not callable(format)
        self.format = format
        self._textual = kind in "OT"

    def text(self, position: int) -> str:
        return self.formatted(self.values[position])

    def formatted(self, value: Any) -> str:
        if _is_empty(value):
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
        given: Iterable[tuple[Any, bool]]
        if isinstance(self.values, list):
            given = ((value, _is_empty(value)) for value in self.values)
        elif self._textual:  # pandas would keep the GIL while it hashes every narrative.
            given = zip(np.asarray(self.values, object), self.values.isna().tolist(), strict=True)
        else:
            import pandas as pd

            return pd.Series(self.values, copy=False).factorize(sort=True)
        places: dict[Any, int] = {}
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
        distinct = self._distinct[1]
        if not isinstance(distinct, list) or not distinct:
            return np.arange(len(distinct))
        if not self._textual:
            return np.argsort(np.argsort(distinct))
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
    """Of a frame. Rows are given by position."""

    def __init__(
        self,
        data: Any,
        headers: Mapping[Any, str],
        formats: Mapping[Any, Format],
        names: Sequence[Any],
    ) -> None:
        self._data = data
        self.count = len(data)
        self.names = list(names)
        self.columns = [
            ViewColumn(*self._values(name), tr(headers.get(name, _named(name))), formats.get(name))
            for name in names
        ]

    @property
    def frame(self) -> pd.DataFrame:
        return self._data

    def row(self, position: int) -> Any:
        return self.frame.iloc[position]

    def keys(self, positions: np.ndarray) -> list[Any]:
        """What tells these rows in later data. A mere row number may by then be another's."""
        numbered = type(self.frame.index).__name__ == "RangeIndex"
        return [] if numbered else list(self.frame.index[positions])

    def find(self, keys: list[Any]) -> np.ndarray:
        """The positions of the rows with these keys."""
        return np.flatnonzero(self.frame.index.isin(keys))

    def _values(self, name: Any) -> tuple[Any, str]:
        values = self.frame[name]
        return values.array, "C" if values.dtype == "category" else values.dtype.kind

    def arrange(
        self, search: str, sort_by: int, descending: bool, progress: Progress
    ) -> np.ndarray:
        """The positions of the rows that have every word of `search` in some cell, in order."""
        kept = np.ones(self.count, bool)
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


class RowCells(Cells):
    """Of a list of named tuples, whose first field is their key."""

    @cached_property
    def frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self._data, columns=None if self._data else self.names)

    def row(self, position: int) -> Any:
        return self._data[position]

    def keys(self, positions: np.ndarray) -> list[Any]:
        return [self._data[position][0] for position in positions]

    def find(self, keys: list[Any]) -> np.ndarray:
        wanted = set(keys)
        return np.flatnonzero([row[0] in wanted for row in self._data])

    def _values(self, name: Any) -> tuple[Any, str]:
        values = list(map(attrgetter(name), self._data))
        first = next((value for value in values if value is not None), "")
        return values, {int: "i", float: "f", bool: "b"}.get(type(first), "O")


def _is_empty(value: Any) -> bool:
    """None, or what does not equal itself: NaN, NaT and pandas' NA."""
    same = value == value
    return value is None or not (isinstance(same, bool | np.bool_) and same)


def _named(column: Any) -> str:
    return column if isinstance(column, str) else str(column)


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
