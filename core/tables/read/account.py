"""The account of a file: every sheet, column, row and cell that is not stored, with the reason."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from core.text import listed

TITLES = "Left out as titles or notes"
TOTALS = "Left out as totals"
CONTINUATIONS = "Joined to the row above"
OTHER_TABLE = "Left out, as another kind of table"

_MOST_RANGES = 40
_MOST_EXAMPLES = 3
_MOST_ASKED = 100


@dataclass(frozen=True)
class UnknownValue:
    """A text that a column's list of values lacks."""

    field: str
    label: str
    text: str
    count: int
    suggestion: str | None
    """The user's own answer, if `answered`. None means no value, or out of scope."""
    answered: bool = False


@dataclass
class Account:
    several_sheets: bool = False
    sheets: dict[str, str] = field(default_factory=dict)
    """The reason for each filled sheet that is not read."""
    doubtful_sheets: list[str] = field(default_factory=list)
    """Those of them that have some of the wanted columns."""
    columns: dict[str, None] = field(default_factory=dict)
    """The headers that match no field."""
    rows: defaultdict[tuple[str, str], list[int]] = field(default_factory=lambda: defaultdict(list))
    """Row numbers, by the reason and the sheet."""
    cells: defaultdict[tuple[str, str], dict[int, str]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    """Why a cell was left blank: by its header and sheet, then by its row."""
    texts: dict[str, None] = field(default_factory=dict)
    """What the titles, notes and comments say."""
    warnings: dict[str, None] = field(default_factory=dict)
    remarks: dict[str, None] = field(default_factory=dict)
    blanks_unclear: bool = False
    """Some blank cells may mean the same as the cell above."""
    values: list[UnknownValue] = field(default_factory=list)

    @property
    def unanswered(self) -> list[UnknownValue]:
        return [value for value in self.values if not value.answered]

    def notes(self) -> list[str]:
        """All of it in sentences, the losses first."""
        notes = list(self.warnings)
        for (header, sheet), causes in self.cells.items():
            examples = "; ".join(list(dict.fromkeys(causes.values()))[:_MOST_EXAMPLES])
            notes.append(f"Left blank in “{header}”, {self.place(sheet, causes)}: {examples}.")
        for label, group in groupby(self.unanswered, lambda value: value.label):
            texts = (f"“{value.text[:60]}” ({value.count:,})" for value in group)
            notes.append(f"{label}, not known yet: {listed(texts, _MOST_ASKED)}.")
        notes += [f"Sheet “{name}” was not read: {why}." for name, why in self.sheets.items()]
        if self.columns:
            notes.append(f"Columns not used: {', '.join(f'“{n[:60]}”' for n in self.columns)}.")
        places = defaultdict(list)
        for (why, sheet), rows in self.rows.items():
            places[why].append(self.place(sheet, rows))
        notes += [f"{why}: {'; '.join(where)}." for why, where in places.items()]
        if self.texts:
            notes.append(f"Notes in the file: {listed((f'“{t[:80]}”' for t in self.texts), 8)}.")
        return [*notes, *self.remarks]

    def summary(self) -> dict[str, list[dict[str, Any]]]:
        """All of it for scripts."""
        unused: list[dict[str, Any]] = [{"sheet": n, "reason": r} for n, r in self.sheets.items()]
        unused += [{"column": name, "reason": "It matches no field"} for name in self.columns]
        unused += [{"sheet": s, "rows": rows, "reason": r} for (r, s), rows in self.rows.items()]
        unused += [
            {"sheet": sheet, "column": header, "rows": [row], "reason": cause}
            for (header, sheet), causes in self.cells.items()
            for row, cause in causes.items()
        ]
        unknown = [
            {"field": v.field, "value": v.text, "count": v.count, "suggestion": v.suggestion}
            for v in self.unanswered
        ]
        return {key: found for key, found in (("unused", unused), ("unknown", unknown)) if found}

    def place(self, sheet: str, rows: Iterable[int]) -> str:
        """Such as "row 2, 5–9 of sheet “March”"."""
        runs = groupby(enumerate(sorted(rows)), lambda pair: pair[1] - pair[0])
        spans = [[row for _, row in run] for _, run in runs]
        texts = [f"{s[0]}–{s[-1]}" if len(s) > 1 else str(s[0]) for s in spans[:_MOST_RANGES]]
        more = sum(map(len, spans[_MOST_RANGES:]))
        where = f" of sheet “{sheet}”" if self.several_sheets else ""
        return f"row {', '.join(texts)}{f' and {more:,} more' if more else ''}{where}"
