"""All of a study's injuries in a few sentences and breakdowns, for the report."""

from typing import NamedTuple

from core.i18n import Message, phrases
from core.injury.figures.counts import Bar, Counts, breakdown, kind_in
from core.injury.figures.rates import incident_figures
from core.injury.register.incidents import Kind, Stage
from core.injury.store import count_rows
from core.injury.store.count_rows import Scope
from core.study.study import Study

_MOST_BARS = 8


class InjurySummary(NamedTuple):
    injuries: int
    headline: str
    bars: dict[str, list[Bar]]
    """By `class`, `body_part`, `accident_type` and `year`. Each holds every injury."""


def summarise(study: Study) -> InjurySummary:
    """Of the study's own incidents or, if it has none, of MSHA's reference rows, and saying so."""
    reference = not count_rows.has_any(study, Scope())
    by_days = count_rows.count_by(study, "days_lost", Scope(reference=reference))
    counts = Counts()
    counts.add(by_days)
    warning = "" if reference else incident_figures(study).warning
    if not counts.injuries:
        return InjurySummary(0, phrases(warning, Message("No injury is on record.")), {})
    deaths = Message("{count:,} death", "{count:,} deaths", count=counts.deaths)
    toll = Message(
        "{deaths} among {injuries} on record; {lost:,} ({share:.0%}) cost {cost}.",
        deaths=deaths if counts.deaths else Message("No deaths"),
        injuries=Message("{count:,} injury", "{count:,} injuries", count=counts.injuries),
        lost=counts.lost_time,
        share=counts.lost_time / counts.injuries,
        cost=Message("a life or time off work") if counts.deaths else Message("time off work"),
    )
    headline = phrases(warning, toll)
    absences = [
        (group["key"], group["stage"] == Stage.OPEN, group["rows"])
        for group in by_days
        if group["key"] and kind_in(group) == Kind.LOST_TIME
    ]
    if absences:
        days, reached = median_absence(absences)
        length = Message("{count:,} day", "{count:,} days", count=round(days))
        length = length if reached else Message("at least {length}", length=length)
        headline = phrases(headline, Message("The typical absence was {length}.", length=length))
    if reference:
        headline = Message(
            "In MSHA's reference rows, which are not this mine's own: {text}", text=headline
        )
    bars = {}
    for by in ("class", "body_part", "accident_type", "year"):
        most = None if by == "class" else _MOST_BARS
        found = breakdown(study, by, most=most, reference=reference)
        bars[by] = [bar for bar in found if bar.injuries or (by == "year" and bar.key)]
    return InjurySummary(counts.injuries, headline, bars)


def median_absence(absences: list[tuple[float, bool, int]]) -> tuple[float, bool]:
    """The Kaplan-Meier median of (days, whether still counting, cases).

    If half are not yet known to be back, it is the longest absence so far, with False.
    """
    away, share = sum(cases for _, _, cases in absences), 1.0
    for days, still_counting, cases in sorted(absences):
        share *= 1 if still_counting else 1 - cases / away
        away -= cases
        if share <= 0.5 + 1e-9:
            return days, True
    return max(absences)[0], False
