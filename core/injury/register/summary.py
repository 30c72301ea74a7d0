"""The study's injuries in figures that may be shared: no names, narratives or small groups."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from core.injury.register.fields import FIELDS, is_injury, loses_time, outcome_name, severity
from core.injury.register.frames import load_frame
from core.privacy import SMALLEST_GROUP
from core.study.study import Study, Topic

_MOST_GROUPS = 7
_MOST_YEARS = 12


class Count(NamedTuple):
    label: str
    injuries: int
    code: str | None = None
    """Of a group of outcomes: the gravest in it."""
    is_rest: bool = False


@dataclass(frozen=True)
class InjurySummary:
    """Counts only injuries whose outcome is known."""

    injuries: int
    lost_time: int | None = None
    """None if it, or the rest, would be a small group."""
    median_days: float | None = None
    outcomes: list[Count] = field(default_factory=list)
    body_parts: list[Count] = field(default_factory=list)
    accident_types: list[Count] = field(default_factory=list)
    years: list[Count] = field(default_factory=list)

    @property
    def headline(self) -> str:
        if not self.injuries:
            return "No injury with a known outcome is on record."
        if self.injuries < SMALLEST_GROUP:
            return "Fewer than five injuries are on record, which is too few to show."
        text = f"{self.injuries:,} injuries are on record"
        if self.lost_time:
            text += f", and {self.lost_time:,} ({self.lost_time / self.injuries:.0%}) cost time"
            text += " off work"
        if self.median_days is not None:
            unit = "day" if round(self.median_days) == 1 else "days"
            return f"{text}. The typical absence was {self.median_days:.0f} {unit}."
        return f"{text}."


def summarise(study: Study) -> InjurySummary:
    return study.cached(_summarise, Topic.INCIDENTS)


def _summarise(study: Study) -> InjurySummary:
    frame = load_frame(study)[["outcome", "days_lost", "body_part", "accident_type", "date"]]
    codes = [code for code in frame["outcome"].dropna().unique() if is_injury(code)]
    injuries = frame[frame["outcome"].isin(codes)]
    if len(injuries) < SMALLEST_GROUP:
        return InjurySummary(len(injuries))
    counts = injuries["outcome"].value_counts()
    codes.sort(key=lambda code: (-(severity(code) or 0), code))
    outcomes = [Count(outcome_name(code), int(counts[code]), code) for code in codes]
    away = [code for code in codes if loses_time(code)]
    lost = int(counts[away].sum())
    # The groups break where lost time ends, or subtracting the two would reveal a small one.
    telling = not any(0 < side < SMALLEST_GROUP for side in (lost, len(injuries) - lost))
    sides = [outcomes[: len(away)], outcomes[len(away) :]] if telling else [outcomes]
    days = injuries.loc[injuries["outcome"].isin(away) & (injuries["days_lost"] > 0), "days_lost"]
    return InjurySummary(
        len(injuries),
        lost if telling else None,
        float(days.median()) if len(days) >= SMALLEST_GROUP else None,
        [group for side in sides for group in _pool_neighbours(side, _either)],
        _commonest(injuries["body_part"], FIELDS["body_part"].describe),
        _commonest(injuries["accident_type"], FIELDS["accident_type"].describe),
        _by_year(injuries["date"]),
    )


def _pool_neighbours(groups: list[Count], name: Callable[[list[str]], str]) -> list[Count]:
    """Join each small group to those after it, and a small last one to those before."""
    pools: list[list[Count]] = []
    for group in groups:
        if not pools or _size(pools[-1]) >= SMALLEST_GROUP:
            pools.append([])
        pools[-1].append(group)
    if len(pools) > 1 and _size(pools[-1]) < SMALLEST_GROUP:
        pools[-2:] = [pools[-2] + pools[-1]]
    return [Count(name([g.label for g in pool]), _size(pool), pool[0].code) for pool in pools]


def _size(groups: list[Count]) -> int:
    return sum(group.injuries for group in groups)


def _either(labels: list[str]) -> str:
    return " or ".join([labels[0], *map(str.lower, labels[1:])])


def _commonest(codes: pd.Series, describe: Callable[[str], str]) -> list[Count]:
    counts = codes.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    large = counts[counts >= SMALLEST_GROUP].head(_MOST_GROUPS)
    groups = [Count(describe(code), int(count)) for code, count in large.items()]
    if groups and 0 < len(codes) - _size(groups) < SMALLEST_GROUP:
        groups.pop()
    rest = len(codes) - _size(groups)
    if groups and rest:
        groups.append(Count("Other or not recorded", rest, is_rest=True))
    return groups


def _by_year(dates: pd.Series) -> list[Count]:
    by_day = dates.value_counts()
    counts = by_day.groupby(by_day.index.str[:4]).sum()
    years = [Count(year, int(count)) for year, count in counts.items()]
    if 0 < dates.isna().sum() < SMALLEST_GROUP or _size(years) < SMALLEST_GROUP:
        return []
    pooled = _pool_neighbours(years, lambda run: "–".join(dict.fromkeys([run[0], run[-1]])))
    return pooled[-_MOST_YEARS:]
