"""The fields known about some incidents, as arrays."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from core.errors import MineRiskError
from core.injury.register.fields import FIELDS

CODED = tuple(name for name, field in FIELDS.items() if field.kind == "code")
MEASURED = tuple(name for name in FIELDS if name not in CODED)
_MINUTES_A_DAY = 1440
_MOST_YEARS = 70


@dataclass(frozen=True)
class Layout:
    """The fields that a model reads, in the order of its inputs. It is stored with the model."""

    coded: tuple[str, ...]
    times: tuple[str, ...]
    years: tuple[str, ...]

    @classmethod
    def current(cls) -> Layout:
        """Every field that this release records: for a new starter only."""
        kinds = ("code", "time", "years")
        return cls(*(tuple(n for n, f in FIELDS.items() if f.kind == kind) for kind in kinds))


@dataclass(frozen=True)
class Facts:
    codes: np.ndarray
    """(incidents, CODED) of str; empty where unknown."""
    numbers: np.ndarray
    """(incidents, MEASURED); NaN where unknown."""

    @classmethod
    def of(cls, columns: Mapping[str, Collection[Any]], rows: int) -> Facts:
        """From a frame or a dict of columns, which may hold any of the fields or none."""
        codes = np.full((rows, len(CODED)), "", dtype=object)
        numbers = np.full((rows, len(MEASURED)), np.nan, np.float32)
        for position, name in enumerate(CODED):
            if name in columns:
                codes[:, position] = _codes(name, _cells(columns[name]))
        for position, name in enumerate(MEASURED):
            if name in columns:
                numbers[:, position] = _numbers(name, _cells(columns[name]))
        return cls(codes, numbers)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray | slice) -> Facts:
        return Facts(self.codes[rows], self.numbers[rows])

    def column(self, name: str) -> np.ndarray:
        return self.codes[:, CODED.index(name)]

    def measured(self, names: tuple[str, ...]) -> np.ndarray:
        """(incidents, names)"""
        return self.numbers[:, [MEASURED.index(name) for name in names]]

    def hiding(self, *names: str) -> Facts:
        return self.keeping(np.array([name not in names for name in CODED + MEASURED]))

    def keeping(self, kept: np.ndarray) -> Facts:
        """Only the fields marked in `kept`: (CODED + MEASURED,), or one such row an incident."""
        return Facts(
            np.where(kept[..., : len(CODED)], self.codes, ""),
            np.where(kept[..., len(CODED) :], self.numbers, np.float32("nan")),
        )

    def common_codes(self, names: tuple[str, ...], least: int, most: int) -> list[str]:
        """`field=code` for the `most` commonest codes among those seen `least` times."""
        counts = Counter(
            {
                f"{name}={code}": count
                for name in names
                for code, count in Counter(self.column(name)).items()
                if code and count >= least
            }
        )
        return [code for code, _ in counts.most_common(most)]

    def measures(self, layout: Layout) -> np.ndarray:
        """Times as points on a clock and years on a log scale; zero where unknown."""
        columns = []
        for angle in self.measured(layout.times).T * (2 * np.pi / _MINUTES_A_DAY):
            columns += [np.sin(angle), np.cos(angle)]
        columns += list(np.log1p(self.measured(layout.years).T) - 1.5)
        return np.nan_to_num(np.column_stack(columns))


def _cells(column: Collection[Any]) -> list[Any]:
    """Several times as fast as iterating over a pandas column."""
    return list(np.asarray(column, object))


def _codes(name: str, values: list[Any]) -> list[str]:
    spelled = {value: FIELDS[name].code_for(str(value)) for value in set(values) if _given(value)}
    return [spelled.get(value) or "" for value in values]


def _numbers(name: str, values: list[Any]) -> np.ndarray:
    given = set(filter(_given, set(values)))
    try:
        numbers = np.array([value if value in given else np.nan for value in values], np.float64)
    except ValueError as error:
        raise MineRiskError(f"{FIELDS[name].label} must be a number.") from error
    limit = _MINUTES_A_DAY if FIELDS[name].kind == "time" else _MOST_YEARS
    return np.where((numbers >= 0) & (numbers <= limit), numbers, np.nan)


def _given(value: Any) -> bool:
    return bool(value) if isinstance(value, str) else isinstance(value, Real) and value == value
