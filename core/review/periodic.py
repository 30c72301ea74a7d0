"""A period's review for the safety committee: injuries, rates and actions. It needs no survey."""

from dataclasses import dataclass
from typing import Any

from core.errors import MineRiskError
from core.i18n import Message, phrases
from core.injury.figures.hours import month_name, parse_month
from core.injury.figures.rates import YearOnYear, against_last_year, known_mine
from core.review.actions import Action, ActionState, all_actions
from core.study.study import Study
from core.tables.parse.cells import BadValue


@dataclass(frozen=True)
class PeriodReview:
    first: str
    """A month, written 2026-04."""
    last: str
    mine: str | None
    figures: YearOnYear
    taken: list[Action]
    """Done in the period, the latest first."""
    overdue: list[Action]
    """As of today, the longest first."""
    still_open: int

    @property
    def scope(self) -> Message:
        period = month_name(self.first)
        if self.first != self.last:
            period = Message("{first} to {last}", first=period, last=month_name(self.last))
        return Message("{mine}, {period}", mine=self.mine or Message("All mines"), period=period)

    @property
    def headline(self) -> str:
        """Deaths come first, and before them what may be one."""
        now = self.figures.now
        pending = now.awaiting_note if now.awaiting and not now.warning else ""
        return phrases(now.warning, self._counts, pending)

    @property
    def _counts(self) -> Message:
        now = self.figures.now
        injuries = Message(
            "{count:,} person was hurt", "{count:,} people were hurt", count=now.injuries
        )
        if now.deaths:
            return Message(
                "{count} person died. In all, {injuries}; lost-time injuries: {lost:,}.",
                "{count} people died. In all, {injuries}; lost-time injuries: {lost:,}.",
                count=now.deaths,
                injuries=injuries,
                lost=now.lost_time,
            )
        if now.injuries:
            return Message(
                "No death is on record. {injuries}; lost-time injuries: {lost:,}.",
                injuries=injuries,
                lost=now.lost_time,
            )
        return Message("No injury is on record for this period.")

    @property
    def sentences(self) -> list[str]:
        now, rate = self.figures.now, self.figures.now.shown_rate()
        lines = [f"{self.scope}.", self.headline]
        days = f"{now.days_lost:,.0f}{' so far' * bool(now.still_off)}"
        lines.append(f"Near misses: {now.near_misses:,}. Days lost: {days}.")
        if rate:
            lines.append(
                f"Lost-time rate: {rate.value:.2f} per million hours, "
                f"likely {rate.low:.2f} to {rate.high:.2f}."
            )
        lines += [self.figures.verdict, *now.notes]
        return [*lines, f"Actions taken: {len(self.taken):,}. Overdue: {len(self.overdue):,}."]

    def summary(self) -> dict[str, Any]:
        """The figures under the names that the command line gives them."""
        return {
            "from": self.first,
            "to": self.last,
            "mine": self.mine,
            **self.figures.now.summary(),
            "actions_taken": len(self.taken),
            "actions_open": self.still_open,
            "actions_overdue": len(self.overdue),
            "last_year": self.figures.before.summary(),
            "verdict": self.figures.verdict,
            "notes": self.figures.now.notes,
        }


def review_of(study: Study, first: str, last: str, mine: str | None = None) -> PeriodReview:
    """Both months are included. A mine's actions include those for every mine."""
    study.require_office()
    first, last, mine = _month(first), _month(last), known_mine(study, mine) if mine else None
    figures = against_last_year(study, first, last, mine)
    actions = [action for action in all_actions(study) if action.applies_to(mine)]
    done = [each for each in actions if each.state is ActionState.DONE]
    taken = [each for each in done if first <= str(each.closed)[:7] <= last]
    return PeriodReview(
        first,
        last,
        mine,
        figures,
        sorted(taken, key=lambda action: str(action.closed), reverse=True),
        sorted((each for each in actions if each.overdue), key=lambda action: action.due),
        sum(each.state is ActionState.OPEN for each in actions),
    )


def _month(typed: str) -> str:
    try:
        return parse_month(typed)
    except BadValue as error:
        raise MineRiskError(f"“{typed}” {error}.") from None
