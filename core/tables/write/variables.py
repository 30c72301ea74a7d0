"""What an exporter hands to the writer."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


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
