"""The incidents that a model learns from, and their known fields, as arrays."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from core.errors import MineRiskError
from core.injury.register.fields import FIELDS, OUTCOMES, is_injury, loses_time, severity
from core.injury.register.incidents import Stage
from core.injury.text.hindi.translator import STANDARD, Translator
from core.injury.text.screening import MOST_CHARACTERS
from core.injury.text.tokens import fingerprints, letters_of
from core.progress import SILENT, Progress

CODED = tuple(name for name, field in FIELDS.items() if field.kind == "code")
MEASURED = tuple(name for name in FIELDS if name not in CODED)
_MINUTES_A_DAY = 1440
_MOST_YEARS = 70


@dataclass(frozen=True)
class InputLayout:
    """The fields that a model reads, in the order of its inputs. It is stored with the model."""

    coded: tuple[str, ...]
    times: tuple[str, ...]
    years: tuple[str, ...]

    @classmethod
    def current(cls) -> InputLayout:
        """Every field that this release records: for a new starter only."""
        kinds = ("code", "time", "years")
        return cls(*(tuple(n for n, f in FIELDS.items() if f.kind == kind) for kind in kinds))


@dataclass(frozen=True)
class FieldValues:
    codes: np.ndarray
    """(incidents, CODED) of str; empty where unknown."""
    numbers: np.ndarray
    """(incidents, MEASURED); NaN where unknown."""

    @classmethod
    def of(cls, columns: Mapping[str, Collection[Any]], rows: int) -> FieldValues:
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

    @classmethod
    def of_one(cls, fields: Mapping[str, Any]) -> FieldValues:
        if strangers := fields.keys() - FIELDS.keys():
            raise MineRiskError(f"No such field: {', '.join(sorted(strangers))}.")
        return cls.of({name: [value] for name, value in fields.items()}, 1)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray | slice) -> FieldValues:
        return FieldValues(self.codes[rows], self.numbers[rows])

    def column(self, name: str) -> np.ndarray:
        return self.codes[:, CODED.index(name)]

    def measured(self, names: tuple[str, ...]) -> np.ndarray:
        """(incidents, names)"""
        return self.numbers[:, [MEASURED.index(name) for name in names]]

    def hiding(self, *names: str) -> FieldValues:
        return self.keeping(np.array([name not in names for name in CODED + MEASURED]))

    def keeping(self, kept: np.ndarray) -> FieldValues:
        """Only the fields marked in `kept`: (CODED + MEASURED,), or one such row an incident."""
        return FieldValues(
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

    def measures(self, layout: InputLayout) -> np.ndarray:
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


if TYPE_CHECKING:
    import pandas as pd

LEAST_CASES = 30
MOST_OUTCOMES = 12
MSHA_OUTCOMES = tuple(filter(is_injury, OUTCOMES))


@dataclass(frozen=True)
class Cases:
    outcomes: tuple[str, ...]
    """Gravest first."""
    classes: np.ndarray
    """Each case's place in `outcomes`."""
    narratives: np.ndarray
    """In English."""
    fingerprints: np.ndarray
    fields: FieldValues
    days: np.ndarray
    """NaN unless time was lost and its length is on record."""
    is_open: np.ndarray
    """Whether the days are still being counted, and so only a lower bound."""

    def __len__(self) -> int:
        return len(self.classes)

    def __getitem__(self, rows: np.ndarray) -> Cases:
        return Cases(
            self.outcomes,
            self.classes[rows],
            self.narratives[rows],
            self.fingerprints[rows],
            self.fields[rows],
            self.days[rows],
            self.is_open[rows],
        )

    @property
    def final_days(self) -> np.ndarray:
        """`days`, with NaN for the open cases too."""
        return np.where(self.is_open, np.nan, self.days)

    def folds(self, count: int, seed: int) -> np.ndarray:
        """Each case's fold, with outcomes spread evenly and equal narratives kept together."""
        _, first, group = np.unique(self.fingerprints, return_index=True, return_inverse=True)
        shuffled = np.random.default_rng(seed).permutation(len(first))
        dealt = shuffled[np.argsort(self.classes[first][shuffled], kind="stable")]
        return (np.argsort(dealt) % count)[group]


def select_cases(
    incidents: pd.DataFrame,
    least: int = LEAST_CASES,
    progress: Progress = SILENT,
    translator: Translator = STANDARD,
) -> tuple[Cases, dict[str, int]]:
    """The usable incidents, and how many were left out for each reason."""
    frame = incidents.reindex(columns=["narrative", "outcome", "days_lost", "stage"])
    outcome = frame["outcome"].astype("str").fillna("")
    typed = frame["narrative"].astype("str").fillna("").str[:MOST_CHARACTERS].to_numpy(object)
    readings = map(translator.read, progress.part(0, 0.5).track(typed))
    narratives = np.array([read.english if read.readable else "" for read in readings], object)
    kept = np.ones(len(frame), bool)
    left_out: dict[str, int] = {}

    def leave_out(reason: str, rows: np.ndarray) -> None:
        if count := int((kept & rows).sum()):
            left_out[reason] = count
        kept[rows] = False

    leave_out("no outcome yet", (outcome == "").to_numpy())
    leave_out("no employee injured", ~outcome.map(is_injury).to_numpy(bool))
    leave_out(
        "no narrative that can be read", np.array([not letters_of(n) for n in narratives], bool)
    )
    outcome = outcome.replace(_names_taken_for_codes(outcome[kept]))
    own = ~outcome.isin(list(OUTCOMES)).to_numpy()
    enough_own = (kept & own).sum() >= LEAST_CASES and outcome[kept & own].nunique() > 1
    if enough_own or not (kept & ~own).any():
        leave_out("an MSHA outcome code, where the study has its own names", ~own)
        outcomes = tuple(sorted(set(outcome[kept]), key=_gravest_first))
    else:
        leave_out("an outcome name that too few incidents use", own)
        outcomes = MSHA_OUTCOMES

    outcome, narratives = outcome[kept], narratives[kept]
    # Latin letters count as typed, so that a change to the glossary makes no case seem new.
    known_by = [t if t.isascii() else n for t, n in zip(typed[kept], narratives, strict=True)]
    days = frame["days_lost"].to_numpy(np.float64, na_value=np.nan)[kept]
    # An own name that we cannot place may well mean lost time; its days then tell.
    absent = outcome.map({code: loses_time(code) or severity(code) is None for code in outcomes})
    cases = Cases(
        outcomes,
        outcome.map({code: place for place, code in enumerate(outcomes)}).to_numpy(np.int64),
        narratives,
        fingerprints(progress.part(0.5, 1).track(known_by)),
        FieldValues.of(incidents[kept], len(narratives)),
        np.where(absent.to_numpy(bool) & (days > 0) & np.isfinite(days), days, np.nan),
        (frame["stage"] == Stage.OPEN).to_numpy()[kept],
    )
    _require_enough(cases, least, left_out)
    return cases, left_out


def _names_taken_for_codes(outcomes: pd.Series) -> dict[str, str]:
    """Turn a code back into a name where a register happens to share it with MSHA.

    "Permanent disability" among "minor" and "fatal" is one of the register's own outcomes.
    """
    coded = outcomes[outcomes.isin(list(OUTCOMES))]
    if len(coded) > len(outcomes) / 2 or coded.nunique() > 2:
        return {}
    return {code: OUTCOMES[code].lower() for code in coded.unique()}


def _gravest_first(code: str) -> tuple[int, str]:
    level = severity(code)
    return (1 if level is None else -level), code


def _require_enough(cases: Cases, least: int, left_out: dict[str, int]) -> None:
    distinct = len(np.unique(cases.fingerprints))
    reasons = "; ".join(f"{count:,} with {reason}" for reason, count in left_out.items())
    reasons = reasons and f" Left out: {reasons}."
    if distinct < least:
        raise MineRiskError(
            f"This needs at least {least} injuries with different narratives and a known outcome,"
            f" and there are {distinct}.{reasons}"
        )
    if len(np.unique(cases.classes)) < 2:
        raise MineRiskError(
            f"Every injury has the same outcome, so there is nothing to learn.{reasons}"
        )
    if len(cases.outcomes) > MOST_OUTCOMES:
        raise MineRiskError(
            f"The injuries have {len(cases.outcomes)} different outcomes, and at most"
            f" {MOST_OUTCOMES} can be learned. Check which column was imported as the outcome."
        )
