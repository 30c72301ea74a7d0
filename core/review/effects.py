"""Did it work? A finished action's group against everyone else, before it and after.

Both measures are differences in differences. A group is often picked for being the worst, and then
improves by regression to the mean alone. So each interval is widened (Bonferroni) for the number
of groups that could have been picked, which holds the false alarms however the pick was made.
"""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import date
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from core.i18n import Message, phrases
from core.injury.figures.counts import breakdown
from core.injury.figures.hours import add_months, months_between, this_month
from core.injury.figures.rates import incident_figures
from core.privacy import (
    FEWEST_FOR_A_CLAIM,
    FEWEST_FOR_A_FIGURE,
    SMALLEST_GROUP,
    Rounding,
    share_step,
)
from core.review.actions import Action, ActionState
from core.review.groups import roster_trades
from core.risk.results.claims import Contrast
from core.risk.results.groups import DIMENSIONS, MINE
from core.risk.results.movement import Movement, movement_between
from core.risk.results.workforce import surveyed_rounds
from core.stats import ALPHA
from core.study.study import Study
from core.survey.form.questionnaire import STRATUM
from core.survey.records.rounds import fieldwork_periods
from core.survey.sampling.plan import designations
from core.tables.parse.cells import fold

FEWEST_MONTHS, MOST_MONTHS = 3, 12
_COVERED = 0.8
"""The share of accidents that must lie in months with hours, for the hours to be used."""

BETTER, WORSE, UNCLEAR, EARLY, UNMEASURED = "better", "worse", "unclear", "too_early", "unmeasured"
VERDICTS = {
    BETTER: Message("This group improved more than the others, beyond chance."),
    WORSE: Message("This group fared worse than the others, beyond chance."),
    UNCLEAR: Message("We can't tell: the difference from the others is within chance."),
    EARLY: Message("It is too early to tell."),
    UNMEASURED: Message("We can't tell: there is nothing to compare."),
}
CAUTION = Message(
    "A group that was picked for being the worst tends to improve anyway. The intervals allow for "
    "that, but other changes at the same time could still be the cause."
)


class Effect(NamedTuple):
    """One measure's verdict. The estimate is a share for risk taking, a ratio for injuries."""

    verdict: str
    text: str
    estimate: float | None = None
    low: float | None = None
    high: float | None = None


class Evaluation(NamedTuple):
    risk_taking: Effect
    injuries: Effect

    @property
    def verdict(self) -> str:
        found = {effect.verdict for effect in self}
        if {BETTER, WORSE} <= found:
            return UNCLEAR
        return next(verdict for verdict in VERDICTS if verdict in found)

    @property
    def headline(self) -> str:
        found = [effect.verdict for effect in self]
        if {BETTER, WORSE} <= set(found):
            return Message("We can't tell: risk taking and injuries point opposite ways.")
        if self.verdict not in (BETTER, WORSE) or found[0] == found[1]:
            return VERDICTS[self.verdict]
        if found[0] == self.verdict:
            return Message("{verdict} That is in risk taking only.", verdict=VERDICTS[self.verdict])
        return Message("{verdict} That is in injuries only.", verdict=VERDICTS[self.verdict])

    @property
    def caution(self) -> str:
        return CAUTION if any(effect.verdict in (BETTER, WORSE, UNCLEAR) for effect in self) else ""


def evaluate_action(study: Study, action: Action) -> Evaluation:
    if action.state is not ActionState.DONE or not action.closed:
        return Evaluation(Effect(EARLY, Message("The action is not done yet.")), Effect(EARLY, ""))
    if not (action.mine or action.trade):
        text = Message(
            "It was for everyone. Only an action for one mine or trade leaves others to compare."
        )
        return Evaluation(Effect(UNMEASURED, text), Effect(UNMEASURED, ""))
    return Evaluation(
        _risk_taking(study, action, action.closed), _injuries(study, action, action.closed)
    )


def critical_value(candidates: int) -> float:
    """Standard errors for a 95% interval that holds for all `candidates` groups at once."""
    return NormalDist().inv_cdf(1 - ALPHA / 2 / max(1, candidates))


def difference_in_differences(
    exact: Contrast, rounding: Rounding, fewest: int, candidates: int
) -> tuple[str, float, float, float]:
    """The verdict, and the group's change less the others' with its interval, fit to publish.

    `fewest` is the smallest number of respondents on either side in either round.
    """
    estimate = rounding.fraction(exact.estimate, fewest)
    variance = exact.error**2 + share_step(fewest) ** 2 / 6
    margin = math.ceil(50 * critical_value(candidates) * variance**0.5) / 50
    low, high = round(estimate - margin, 2), round(estimate + margin, 2)
    clear = exact.p_value < ALPHA / max(1, candidates)
    return _verdict(low, high, 0) if clear else UNCLEAR, estimate, low, high


def ratio_of_rate_ratios(
    events: Sequence[int], hours: Sequence[float], candidates: int
) -> tuple[str, float, float, float]:
    """The same for rates, as a ratio, with Woolf's interval and Haldane's 0.5 added to counts.

    Each sequence has the group before, the group after, the others before and the others after.
    """
    rates = [(count + 0.5) / worked for count, worked in zip(events, hours, strict=True)]
    ratio = rates[1] / rates[0] / (rates[3] / rates[2])
    spread = math.exp(critical_value(candidates) * sum(1 / (n + 0.5) for n in events) ** 0.5)
    low, high = round(ratio / spread, 2), round(ratio * spread, 2)
    return _verdict(low, high, 1), round(ratio, 2), low, high


def _verdict(low: float, high: float, neutral: float) -> str:
    return BETTER if high < neutral else WORSE if low > neutral else UNCLEAR


def _risk_taking(study: Study, action: Action, done: date) -> Effect:
    rounds, periods = surveyed_rounds(study), fieldwork_periods(study)
    dated = [key for key in rounds if key in periods and rounds[key] >= 2 * SMALLEST_GROUP]
    before = [key for key in dated if periods[key][1] <= str(done)]
    after = [key for key in dated if periods[key][0] > str(done)]
    if not before:
        return Effect(
            UNMEASURED, Message("Risk taking: no survey round is dated before the action.")
        )
    if not after:
        return Effect(EARLY, Message("Risk taking: it takes a survey round after the action."))
    movement = movement_between(study, before[-1], after[0])
    candidates = sum(g.dimension in (MINE, DIMENSIONS[STRATUM]) for g in movement.before.compared)
    if action.mine and action.trade:  # The trade is then compared with the rest of its mine.
        candidates *= len(movement.before.mines) or 1
        mine = next((m for m in movement.before.mines if fold(m) == fold(action.mine)), None)
        movement = movement_between(study, before[-1], after[0], mine or action.mine)
    return _between_rounds(movement, action, candidates)


def _between_rounds(movement: Movement, action: Action, candidates: int) -> Effect:
    wanted = (
        (DIMENSIONS[STRATUM], fold(action.trade)) if action.trade else (MINE, fold(action.mine))
    )
    sides = movement.before, movement.after
    groups = [g for side in sides for g in side.compared if (g.dimension, fold(g.name)) == wanted]
    hidden = Message(
        "Risk taking: the survey cannot show this group apart from others in both rounds."
    )
    if len(groups) < 2:
        return Effect(UNMEASURED, hidden)
    cells = [(side, group.members) for side, group in zip(sides, groups, strict=True)]
    cells += [(side, side.others(group)) for side, group in zip(sides, groups, strict=True)]
    if (fewest := min(side.people(members) for side, members in cells)) < FEWEST_FOR_A_CLAIM:
        return Effect(UNMEASURED, hidden)
    shares = [side.figures(members).high for side, members in cells]
    high = [np.where(side.groups[0].members, side.high, np.nan) for side in sides]
    contrast = movement.panel.change_against_rest(
        high[0], high[1], (groups[0].members, groups[1].members)
    )
    rounding = sides[1].rounding(groups[1].members).of("effect", sides[0].rounding().key)
    verdict, *figures = difference_in_differences(contrast, rounding, fewest, candidates)
    text = Message(
        "Risk taking: from round {before} to {after}, the two highest classes went from "
        "{shares[0]} to {shares[1]} of the group, and from {shares[2]} to {shares[3]} of the "
        "others.",
        before=sides[0].title,
        after=sides[1].title,
        shares=shares,
    )
    if fewest < FEWEST_FOR_A_FIGURE:
        too_few = Message("They are too few to give the difference in points.")
        return Effect(verdict, phrases(text, too_few))
    difference = Message(
        "Set against the others, the group moved by about {points[0]} points, likely {points[1]} "
        "to {points[2]}.",
        points=[f"{100 * each:+.0f}" for each in figures],
    )
    return Effect(verdict, phrases(text, difference), *figures)


def _injuries(study: Study, action: Action, done: date) -> Effect:
    """Lost-time accidents in the whole months on either side. Slighter ones depend on reporting."""
    month = f"{done:%Y-%m}"
    before = add_months(month, -MOST_MONTHS), add_months(month, -1)
    after = add_months(month, 1), min(add_months(month, MOST_MONTHS), add_months(this_month(), -1))
    if after[1] < add_months(month, FEWEST_MONTHS):
        wait = Message(
            "Injuries: it takes {count} whole months after the action.", count=FEWEST_MONTHS
        )
        return Effect(EARLY, wait)
    (then, all_then, candidates), (now, all_now, _) = (
        _exposure(study, action, *period) for period in (before, after)
    )
    cells = [then, now, all_then - then, all_now - now]
    by_hours = all(cell.hours > 0 and cell.with_hours >= _COVERED * cell.events for cell in cells)
    events = [cell.with_hours if by_hours else cell.events for cell in cells]
    if not (events[0] + events[1] and events[2] + events[3] and events[0] + events[2]):
        return Effect(
            UNMEASURED, Message("Injuries: too few lost-time accidents are on record to compare.")
        )
    hours = [cell.hours if by_hours else 1 for cell in cells]
    verdict, ratio, low, high = ratio_of_rate_ratios(events, hours, candidates)
    text = Message(
        "The group had {events[0]:,} lost-time accidents in the 12 months before, and "
        "{events[1]:,} in the {count} months after. The others had {events[2]:,} and "
        "{events[3]:,}. So the group had {ratio:.2f} times as many as if it had changed like them, "
        "likely {low:.2f} to {high:.2f}{proviso}.",
        count=len(months_between(*after)),
        events=events,
        ratio=ratio,
        low=low,
        high=high,
        proviso="" if by_hours else Message(", if their hours changed alike"),
    )
    return Effect(verdict, text, ratio, low, high)


class _Exposure(NamedTuple):
    events: int
    with_hours: int = 0
    """Those in months that have hours."""
    hours: float = 0

    def __sub__(self, other: "_Exposure") -> "_Exposure":
        return _Exposure(*(ours - theirs for ours, theirs in zip(self, other, strict=True)))  # type: ignore[arg-type]


def _exposure(
    study: Study, action: Action, first: str, last: str
) -> tuple[_Exposure, _Exposure, int]:
    """The group's, that of all whom it is part of, and how many such groups there are."""
    mines = len(breakdown(study, "mine", first, last)) if action.mine else 1
    if action.trade:
        bars = [
            bar for bar in breakdown(study, "trade", first, last, action.mine or None) if bar.key
        ]
        names = [fold(bar.label) for bar in bars]
        if fold(action.trade) in (posts := set(map(fold, designations(study).values()))):
            # A trade counts under its designation, and is left out where that is not known.
            known = {key: fold(trade.designation) for key, trade in roster_trades(study).items()}
            names = [name if name in posts else known.get(name, "") for name in names]
        events: Counter[str] = Counter()
        for name, bar in zip(names, bars, strict=True):
            events[name] += bar.lost_time_events
        del events[""]
        return _Exposure(events[fold(action.trade)]), _Exposure(events.total()), mines * len(events)
    group, whole = (
        _Exposure(each.lost_time_events, each.with_hours.lost_time_events, each.hours or 0)
        for each in (incident_figures(study, first, last, mine) for mine in (action.mine, None))
    )
    return group, whole, mines
