"""All of a study's injuries in a few sentences and breakdowns, for the report."""

from typing import NamedTuple

from core.injury.figures.counts import Bar, Counts, breakdown, kind_in
from core.injury.figures.rates import incident_figures
from core.injury.register.incidents import Kind, Stage
from core.injury.store import count_rows
from core.injury.store.count_rows import Scope
from core.study.study import Study
from core.text import counted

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
        return InjurySummary(0, f"{warning} No injury is on record.".strip(), {})
    deaths = counted(counts.deaths, "death") if counts.deaths else "No deaths"
    injuries = counted(counts.injuries, "injury", "injuries")
    lost = f"{counts.lost_time:,} ({counts.lost_time / counts.injuries:.0%})"
    cost = "a life or time off work" if counts.deaths else "time off work"
    headline = f"{warning} {deaths} among {injuries} on record; {lost} cost {cost}.".strip()
    absences = [
        (group["key"], group["stage"] == Stage.OPEN, group["rows"])
        for group in by_days
        if group["key"] and kind_in(group) == Kind.LOST_TIME
    ]
    if absences:
        days, reached = median_absence(absences)
        at_least = "" if reached else "at least "
        headline += f" The typical absence was {at_least}{counted(round(days), 'day')}."
    if reference:
        headline = f"In MSHA's reference rows, which are not this mine's own: {headline}"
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
