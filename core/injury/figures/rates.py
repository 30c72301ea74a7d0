"""A mine and period's figures: its counts, its rates, and how they compare with a year before."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from core.errors import MineRiskError
from core.i18n import Message, phrases
from core.injury.figures.counts import Counts, count_groups
from core.injury.figures.hours import Hours, add_months, all_hours, months_between
from core.injury.register.fields import FIELDS
from core.injury.register.file_columns import field_parser
from core.injury.register.incident_import import awaiting_meaning
from core.injury.store import count_rows
from core.injury.store.count_rows import SEPARATOR, Scope
from core.stats import ALPHA, poisson_interval, rate_ratio_p_value
from core.study.study import Study, Topic
from core.survey.mines import MineNames, all_mines
from core.survey.sampling.plan import head_counts
from core.text import listed

RATE_BASES = {
    "million_hours": Message("per million hours"),
    "200000_hours": Message("per 200,000 hours"),
    "1000_workers": Message("per 1,000 workers a year"),
}
COUNTED = {
    "deaths": Message("Deaths"),
    "injuries": Message("Injuries"),
    "lost_time": Message("Lost-time injuries"),
    "near_misses": Message("Near misses"),
    "dangerous_occurrences": Message("Dangerous occurrences"),
    "high_potential": Message("High-potential events"),
    "days_lost": Message("Days lost"),
}
_MOST_HOURS_A_HEAD = 320
"""In a month."""


class Rate(NamedTuple):
    """With its exact Poisson 95% interval. Days lost have none: they come in lumps."""

    value: float
    low: float | None
    high: float | None

    @property
    def figure(self) -> str:
        return _rounded(self.value)

    def __str__(self) -> str:
        if self.low is None or self.high is None:
            return self.figure
        return f"{self.figure} ({_rounded(self.low)}–{_rounded(self.high)})"


def _rounded(rate: float) -> str:
    return f"{rate:,.{2 if 0 < rate < 1 else 1 if 0 < rate < 100 else 0}f}"


@dataclass
class Figures(Counts):
    hours: float | None = None
    worker_years: float | None = None
    with_hours: Counts = field(default_factory=Counts, repr=False)
    """Of the mines and months that have hours. Counting others would inflate the rates."""
    worked: list[Hours] = field(default_factory=list, repr=False)
    missing_months: list[str] = field(default_factory=list)
    """Those for which a mine has no hours."""
    gaps: list[str] = field(default_factory=list)
    """The same, each with its mine unless no mine has hours."""
    named_twice: list[str] = field(default_factory=list)
    without_meaning: int = 0
    """Rows whose outcome is a name that is `awaiting_meaning`."""
    undated: int = 0
    without_mine: int = 0
    reference_rows: int = 0

    def rate(self, count: str = "lost_time", per: str = "million_hours") -> Rate | None:
        """The rate of one of `COUNTED` on one of `RATE_BASES`, or None without that base."""
        amount, unit = {
            "million_hours": (self.hours, 1e6),
            "200000_hours": (self.hours, 2e5),
            "1000_workers": (self.worker_years, 1e3),
        }[per]
        if not amount:
            return None
        events, scale = getattr(self.with_hours, count), unit / amount
        if count == "days_lost":
            return Rate(events * scale, None, None)
        low, high = poisson_interval(events)
        return Rate(events * scale, low * scale, high * scale)

    def shown_rate(self, count: str = "lost_time", per: str = "million_hours") -> Rate | None:
        """None too where a rate of nought would stand beside cases in months without hours."""
        rate = self.rate(count, per)
        return rate if rate and (rate.value or not getattr(self, count)) else None

    @property
    def warning(self) -> str:
        """What must be said before any count of deaths; empty if nothing."""
        grave = Message(
            "{count} grave incident has no outcome yet, and may be a death.",
            "{count} grave incidents have no outcome yet, and may be deaths.",
            count=len(self.grave_unclassed),
        )
        unknown = Message(
            "{count} incident has an outcome of unknown meaning, and may be a death: "
            "see Study, Names of outcomes.",
            "{count} incidents have outcomes of unknown meaning, and may be deaths: "
            "see Study, Names of outcomes.",
            count=self.without_meaning,
        )
        if self.grave_unclassed and self.without_meaning:
            return Message("{warning} {counts}", warning=grave, counts=unknown)
        return grave if self.grave_unclassed else unknown if self.without_meaning else ""

    @property
    def awaiting_note(self) -> Message:
        return Message(
            "{count} more incident does not say yet whether anyone was hurt.",
            "{count} more incidents do not say yet whether anyone was hurt.",
            count=self.awaiting,
        )

    @property
    def notes(self) -> list[Message]:
        """What the figures leave out."""
        months = listed(self.gaps, 3)
        notes = []
        if not self.hours:
            notes.append(Message("No hours are entered for this period, so there are no rates."))
        elif self.gaps:
            notes.append(
                Message(
                    "Rates leave out what lacks hours ({months}), and so count {counted} of the "
                    "{lost} lost-time injuries.",
                    months=months,
                    counted=self.with_hours.lost_time,
                    lost=self.lost_time,
                )
                if self.with_hours.lost_time < self.lost_time
                else Message("Rates leave out what lacks hours ({months}).", months=months)
            )
        notes += [
            Message("Incidents {numbers} name one person on one day: check them.", numbers=numbers)
            for numbers in self.named_twice[:3]
        ]
        counted = (
            Message(
                "{count} of the injuries has no known class yet, and may be grave.",
                "{count} of the injuries have no known class yet, and may be grave.",
                count=self.unexplained,
            ),
            Message(
                "{count} person is still off work, so the days lost will rise.",
                "{count} people are still off work, so the days lost will rise.",
                count=self.still_off,
            ),
            Message(
                "Up to today they have been away {count} more day than is recorded.",
                "Up to today they have been away {count} more days than are recorded.",
                count=round(self.days_running),
            ),
            self.awaiting_note,
            Message(
                "{count} incident has no date, and is in no period.",
                "{count} incidents have no date, and are in no period.",
                count=self.undated,
            ),
            Message(
                "{count} incident names no mine, and is not counted here.",
                "{count} incidents name no mine, and are not counted here.",
                count=self.without_mine,
            ),
            Message(
                "{count} row of MSHA's is left out. Enter a mine's hours to count it as yours.",
                "{count} rows of MSHA's are left out. Enter a mine's hours to count it as yours.",
                count=self.reference_rows,
            ),
        )
        return [*notes, *(note for note in counted if note.values["count"])]

    def summary(self) -> dict[str, Any]:
        """The figures under the names that the command line gives them."""
        rate = self.rate() or (None, None, None)
        return {
            **{name: getattr(self, name) for name in (*COUNTED, "still_off", "awaiting", "hours")},
            **dict(zip(("lost_time_rate", "rate_low", "rate_high"), rate, strict=True)),
            "grave_without_outcome": len(self.grave_unclassed),
            "without_meaning": self.without_meaning,
            "months_without_hours": self.missing_months,
        }


class YearOnYear(NamedTuple):
    now: Figures
    before: Figures
    verdict: str
    p_value: float | None = None
    """Of the exact test that lost-time accidents come at one rate in both periods."""

    @property
    def beyond_chance(self) -> bool:
        return self.p_value is not None and self.p_value < ALPHA


def incident_figures(
    study: Study,
    first: str | None = None,
    last: str | None = None,
    mine: str | None = None,
    trade: str | None = None,
    *,
    reference: bool = False,
) -> Figures:
    """For the months `first` to `last`, written 2026-04. A trade has no hours, and so no rates."""
    if first and last and first > last:
        raise MineRiskError(f"The period ends in {last}, before it begins in {first}.")
    scope = Scope(first, last, mine, trade, reference)
    worked = [] if trade or reference else _hours_in(study, scope)
    months, has_hours = {each.month for each in worked}, _covering(worked)
    figures, lacking = Figures(worked=worked), set()
    for group in count_groups(study, "mine_month", scope):
        place, month = group["key"].split(SEPARATOR)
        figures.add([group])
        if has_hours(place, month):
            figures.with_hours.add([group])
        elif month:
            lacking.add((month, place if month in months else ""))
    if worked:
        figures.hours = sum(each.hours for each in worked)
        figures.worker_years = _worker_years(study, worked)
        span = months_between(first or min(months), last or max(months))
        lacking |= {(month, "") for month in span if month not in months}
        figures.missing_months = sorted({month for month, _ in lacking})
        # A mine without an incident is left out too. One known by MSHA's number only teaches.
        mines = [] if mine else [name for name in all_mines(study) if not name.isdigit()]
        lacking |= {(when, name) for when in months for name in mines if not has_hours(name, when)}
        figures.gaps = [f"{place} {month}".strip() for month, place in sorted(lacking)]
    names = awaiting_meaning(study, {group["outcome"] for group in figures.groups})
    figures.without_meaning = sum(g["rows"] for g in figures.groups if g["outcome"] in names)
    figures.named_twice = count_rows.named_twice(study, scope)
    if first or last:
        figures.undated = count_rows.count(study, Scope(mine=mine, trade=trade), blank="date")
    if mine:
        figures.without_mine = count_rows.count(study, scope._replace(mine=None), blank="mine")
    elif not reference:
        figures.reference_rows = count_rows.count(study, scope._replace(reference=True))
    return figures


def against_last_year(study: Study, first: str, last: str, mine: str | None = None) -> YearOnYear:
    """Compare lost-time accidents with the same months a year earlier, at a false-alarm rate of 5%.

    People hurt in one accident count once, as they are not independent. Only the mines and months
    that have hours in both years count, or a safer mine could pass for a safer year.
    """
    earlier = add_months(first, -12), add_months(last, -12)
    now, before = (
        incident_figures(study, first, last, mine),
        incident_figures(study, *earlier, mine),
    )
    began = count_rows.first_date(study, Scope(mine=mine))
    if not began or began[:7] > earlier[1]:
        return YearOnYear(now, before, Message("The register has nothing from a year earlier."))
    if earlier[1] >= first:
        return YearOnYear(now, before, Message("Choose a year or less to compare with last year."))
    (events, worked), (former, worked_before) = (
        _shared_with(now, before, -12),
        _shared_with(before, now, 12),
    )
    hours, hours_before = (sum(each.hours for each in side) for side in (worked, worked_before))
    if not (hours and hours_before):
        unknown = Message("Without hours for both years, we can't tell whether the rate changed.")
        return YearOnYear(now, before, unknown)
    higher = events / hours > former / hours_before
    p_value = rate_ratio_p_value(events, hours, former, hours_before)
    if higher and began[:7] > earlier[0]:
        # Months before the register's first entry may be unrecorded rather than safe.
        recorded = sum(each.hours for each in worked_before if each.month >= began[:7])
        rose = recorded and events / hours > former / recorded
        p_value = rate_ratio_p_value(events, hours, former, recorded) if rose else 1
    verdict: str
    if p_value >= ALPHA:
        verdict = Message("The lost-time rate is within chance of last year's.")
    elif higher:
        verdict = Message("The lost-time rate is higher than last year's, beyond chance.")
    else:
        verdict = Message("The lost-time rate is lower than last year's, beyond chance.")
    if left_out := now.lost_time_events - events:
        rest = Message(
            "That leaves out {count} accident, for lack of hours in this year or the last.",
            "That leaves out {count} accidents, for lack of hours in this year or the last.",
            count=left_out,
        )
        verdict = phrases(verdict, rest)
    return YearOnYear(now, before, verdict, p_value)


def known_mine(study: Study, typed: str) -> str:
    """The mine as the register names it. A slip of the keyboard must not read as a clean record."""
    names = MineNames(study)
    mine = names(field_parser(FIELDS["mine"])(typed))
    if mine in names.listed or count_rows.has_any(study, Scope(mine=mine)):
        return mine
    raise MineRiskError(f"There is no mine “{typed}”, only {listed(names.listed) or 'none'}.")


def _covering(worked: list[Hours]) -> Callable[[str, str], bool]:
    """Whether these hours hold a mine's month. An empty mine, on either side, stands for any."""
    entered = {(each.mine.casefold(), each.month) for each in worked}
    months = {each.month for each in worked}
    return lambda mine, month: (
        not entered.isdisjoint([(mine.casefold(), month), ("", month)]) if mine else month in months
    )


def _shared_with(figures: Figures, other: Figures, months_on: int) -> tuple[int, list[Hours]]:
    """The lost-time accidents and the hours that have their like in `other`, `months_on` later."""
    in_other = _covering(other.worked)
    worked = [h for h in figures.worked if in_other(h.mine, add_months(h.month, months_on))]
    has_hours, counts = _covering(worked), Counts()
    counts.add(group for group in figures.groups if has_hours(*group["key"].split(SEPARATOR)))
    return counts.lost_time_events, worked


def _hours_in(study: Study, scope: Scope) -> list[Hours]:
    """A month that has hours for the mines together counts those alone."""
    rows = [
        each
        for each in all_hours(study)
        if (scope.first or "") <= each.month <= (scope.last or "9999") and each.hours
    ]
    if scope.mine:
        return [each for each in rows if each.mine.casefold() == scope.mine.casefold()]
    together = {each.month for each in rows if not each.mine}
    return [each for each in rows if not each.mine or each.month not in together]


def _worker_years(study: Study, worked: list[Hours]) -> float | None:
    """From each month's workers, or else the roster's, unless they are too few for the hours."""
    heads: Counter[str] = Counter()
    if not all(each.workers for each in worked):
        for cell, count in study.cached_for(head_counts, ("mine",), Topic.FIELDWORK).items():
            heads[cell.mine.casefold()] += count
        heads[""] = heads.total()

    def on_roster(each: Hours) -> int:
        count = heads[each.mine.casefold()]
        return count if each.hours <= count * _MOST_HOURS_A_HEAD else 0

    counts = [each.workers or on_roster(each) for each in worked]
    return sum(counts) / 12 if all(counts) else None
