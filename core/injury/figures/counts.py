"""Counts of a mine's incidents, whole and by group.

Incidents are the mine's official record, so no count is hidden or pooled for being small.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from core.i18n import Message, phrases
from core.injury.figures.hours import month_name, months_between
from core.injury.figures.stored_alerts import store_alerts
from core.injury.register.fields import ALL_FIELDS, outcome_name, severity
from core.injury.register.incidents import Kind, Stage, alert_level, is_off_work, kind_of
from core.injury.store import count_rows, revision_rows
from core.injury.store.count_rows import SEPARATOR, Scope
from core.study.connection import Row
from core.study.study import Study

BREAKDOWNS = {
    "month": Message("Month"),
    "cause": Message("Cause"),
    "place": Message("Place"),
    "trade": Message("Trade"),
    "shift": Message("Shift"),
    "class": Message("Class"),
    "body_part": Message("Body part"),
    "accident_type": Message("Accident type"),
    "mine": Message("Mine"),
    "year": Message("Year"),
}
NOT_RECORDED = Message("Not recorded")

_FIELD_OF = {"place": "subunit", "trade": "occupation"}


@dataclass
class Counts:
    """Injuries count people; near misses, occurrences and high potential count events."""

    incidents: int = 0
    """Every row of the register, whatever it is."""
    deaths: int = 0
    injuries: int = 0
    """Deaths included."""
    lost_time: int = 0
    """Deaths, and every injury with a day away."""
    near_misses: int = 0
    dangerous_occurrences: int = 0
    days_lost: float = 0
    """As recorded. While anyone is `still_off`, the true figure is higher."""
    still_off: int = 0
    days_running: float = 0
    """Up to today, of logged cases that are still off, beyond those recorded."""
    grave_unclassed: list[int] = field(default_factory=list)
    """Rows with no outcome whose narrative or officer says grave. Any of them may be a death."""
    awaiting: int = 0
    """Rows that do not say yet whether anyone was hurt."""
    unexplained: int = 0
    """Injuries with no class, or with an own one that has no meaning yet. One could be a death."""
    groups: list[Row] = field(default_factory=list, repr=False, compare=False)

    def add(self, groups: Iterable[Row]) -> None:
        """Count in these rows of `count_rows.count_by`."""
        for group in groups:
            rows, kind = group["rows"], kind_in(group)
            self.groups.append(group)
            self.incidents += rows
            self.deaths += rows * (kind == Kind.DEATH)
            self.lost_time += rows * (kind >= Kind.LOST_TIME)
            self.near_misses += rows * (kind == Kind.NEAR_MISS)
            self.dangerous_occurrences += rows * (kind == Kind.DANGEROUS_OCCURRENCE)
            self.awaiting += rows * (kind == Kind.AWAITING)
            if not group["outcome"] and (group["alert"] or group["level"]) == "grave":
                self.grave_unclassed += map(int, group["numbers"].split(","))
            if kind >= Kind.INJURY:
                self.injuries += rows
                if severity(group["outcome"] or "") is None:
                    self.unexplained += rows
                self.days_lost += group["days"]
                off = is_off_work(group["stage"], group["outcome"], not group["not_back"])
                self.still_off += rows * off
                self.days_running += group["running"] * off

    def in_words(self) -> str:
        """Such as "1 death, 4 other injuries, 2 near misses"."""
        hurt = self.injuries - self.deaths
        rest = self.incidents - self.injuries - self.near_misses - self.dangerous_occurrences
        parts = [
            _deaths(self.deaths),
            Message("{count:,} other injury", "{count:,} other injuries", count=hurt)
            if self.deaths
            else Message("{count:,} injury", "{count:,} injuries", count=hurt),
            Message(
                "{count:,} dangerous occurrence",
                "{count:,} dangerous occurrences",
                count=self.dangerous_occurrences,
            ),
            Message("{count:,} near miss", "{count:,} near misses", count=self.near_misses),
            Message("{count:,} not classed", count=rest),
        ]
        given = (part for part in parts if part.values["count"])
        return phrases(*given, separator=", ") or Message("none")

    @property
    def numbers(self) -> list[int]:
        """The incidents that were counted."""
        return [int(number) for group in self.groups for number in group["numbers"].split(",")]

    @property
    def high_potential(self) -> int:
        """Events with an alert: those that were grave, and those that could have been."""
        return _events(g for g in self.groups if alert_level(g["outcome"], g["alert"], g["level"]))

    @property
    def lost_time_events(self) -> int:
        return _events(group for group in self.groups if kind_in(group) >= Kind.LOST_TIME)


@dataclass
class Bar(Counts):
    label: str = ""
    key: str | None = None
    """The stored value; None for those not recorded, and for the rest."""

    def figure(self, total: str = "incidents") -> str:
        """What stands at the bar's end. A death is named, however thin its part of the bar."""
        count, deaths = getattr(self, total), _deaths(self.deaths)
        if not self.deaths:
            return f"{count:,}"
        return (
            deaths if count == self.deaths else phrases(f"{count:,} (", deaths, ")", separator="")
        )


class OpenCases(NamedTuple):
    """The numbers of the incidents that need the officer, oldest first."""

    still_off: list[int]
    awaiting: list[int]
    conflicts: list[int]


def count_groups(study: Study, by: str, scope: Scope) -> list[Row]:
    """`count_rows.count_by`, once the narratives in it have been read for alerts."""
    groups = count_rows.count_by(study, by, scope)
    if not scope.reference and any(group["level"] is None for group in groups):
        store_alerts(study, count_rows.unread(study, scope))
        return count_rows.count_by(study, by, scope)
    return groups


def breakdown(
    study: Study,
    by: str,
    first: str | None = None,
    last: str | None = None,
    mine: str | None = None,
    trade: str | None = None,
    *,
    most: int | None = None,
    reference: bool = False,
) -> list[Bar]:
    """A bar for each value of one of `BREAKDOWNS`. Together they hold every incident in scope.

    Months and years are in order, with none skipped. Other groups have deaths first; past `most`
    bars, those without a death are joined.
    """
    groups = defaultdict(list)
    for group in count_rows.count_by(study, by, Scope(first, last, mine, trade, reference)):
        groups[group["key"] and group["key"].casefold()].append(group)
    unrecorded = _bar(NOT_RECORDED, None, groups.pop(None, []))
    if by in ("month", "year"):
        bars = [_bar(_label(by, key), key, groups[key]) for key in _span(by, first, last, groups)]
    else:
        bars = [_bar(_label(by, g[0]["key"]), g[0]["key"], g) for g in groups.values()]
        bars.sort(key=lambda bar: _rank(by, bar))
        kept = max(sum(bar.deaths > 0 for bar in bars), (most or len(bars) + 1) - 1)
        if len(bars) > kept + 1:
            rest = [group for bar in bars[kept:] for group in bar.groups]
            bars[kept:] = [_bar(Message("All others"), None, rest)]
    if unrecorded.incidents:
        first_place = unrecorded.deaths and by not in ("month", "year")
        bars.insert(sum(b.deaths > 0 for b in bars) if first_place else len(bars), unrecorded)
    return bars


def open_cases(study: Study) -> OpenCases:
    rows = count_rows.unfinished(study)
    return OpenCases(
        [row["id"] for row in rows if is_off_work(row["stage"], row["outcome"], row["returned"])],
        [row["id"] for row in rows if row["stage"] == Stage.AWAITING and not row["returned"]],
        revision_rows.conflicted(study),
    )


def kind_in(group: Row) -> Kind:
    return kind_of(group["outcome"], group["stage"], group["days_lost"], bool(group["hurt"]))


def _events(groups: Iterable[Row]) -> int:
    return len(set().union(*(group["events"].split(SEPARATOR) for group in groups)))


def _deaths(count: int) -> Message:
    return Message("{count:,} death", "{count:,} deaths", count=count)


def _bar(label: str, key: str | None, groups: list[Row]) -> Bar:
    bar = Bar(label=label, key=key)
    bar.add(groups)
    return bar


def _rank(by: str, bar: Bar) -> tuple[object, ...]:
    if by == "class":
        return -bar.deaths, not bar.injuries, -(severity(bar.key or "") or 0), bar.label
    return -bar.deaths, -bar.incidents, bar.label


def _span(by: str, first: str | None, last: str | None, keys: Iterable[str]) -> list[str]:
    ends = [end for end in (first, last, *keys) if end]
    if not ends or by == "month":
        return months_between(min(ends), max(ends)) if ends else []
    return [str(year) for year in range(int(min(ends)[:4]), int(max(ends)[:4]) + 1)]


def _label(by: str, key: str) -> str:
    if by == "cause":
        by, key = key.split(" ", 1)
    if field := ALL_FIELDS.get(_FIELD_OF.get(by, by)):
        return field.describe(key)
    return month_name(key) if by == "month" else outcome_name(key) if by == "class" else key
