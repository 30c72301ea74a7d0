"""Risk taking beside injuries and actions, by mine and by trade. They meet only in groups."""

from collections import defaultdict
from typing import Any

import pandas as pd

from core.i18n import Message, phrases
from core.injury.figures.counts import Bar, breakdown
from core.injury.figures.hours import add_months, all_hours, this_month
from core.injury.figures.rates import Rate, incident_figures
from core.review.actions import ActionState, all_actions
from core.review.groups import roster_trades
from core.risk.results.groups import DIMENSIONS, MINE, NOT_GIVEN
from core.risk.results.kinds import KindsOfRisk
from core.risk.results.workforce import round_results
from core.stats import poisson_interval
from core.study.study import Study
from core.survey.form.questionnaire import STRATUM
from core.survey.sampling.plan import designations
from core.tables.parse.cells import fold

MOST_ROWS = 30
_SHARE, _KIND = Message("Take risks often"), Message("Commonest risk")
_COUNTS = Message("Deaths"), Message("Lost time")
_CAUSE, _OPEN = Message("Top cause"), Message("Open actions")
_RATES = {"mine": Message("Per million hours"), "trade": Message("Per 1,000 workers")}
_EVERY = {"mine": Message("Every mine"), "trade": Message("Every trade")}

Table = defaultdict[str, dict[str, Any]]
"""Rows by their group's folded name."""


def last_twelve_months() -> tuple[str, str]:
    """Up to this one."""
    return add_months(this_month(), -11), this_month()


def side_by_side(study: Study, by: str, language: str = "en") -> pd.DataFrame:
    """A row for each `mine` or `trade`, over the last twelve months and the leading round.

    Groups with a death come first. Without a survey, its two columns are left out.
    """
    rows: Table = defaultdict(dict)
    _add_survey(study, by, rows, language)
    for action in all_actions(study):
        if action.state is ActionState.OPEN:
            row = _row(rows, getattr(action, by) or _EVERY[by])
            row[_OPEN] = row.get(_OPEN, 0) + 1
    _add_injuries(study, by, rows)
    blank = dict.fromkeys([*_COUNTS, _OPEN], 0)
    columns = ["Group", _SHARE, _KIND, *_COUNTS, "Rate", _CAUSE, _OPEN]
    table = pd.DataFrame([blank | row for row in rows.values()], columns=columns)
    table = table.astype(dict.fromkeys(blank, float))
    if table[_SHARE].isna().all():
        table = table.drop(columns=[_SHARE, _KIND])
    # The actions for everyone have a row of their own, of which no injuries can be told.
    table.loc[table["Group"] == _EVERY[by], list(_COUNTS)] = None
    table = table.sort_values(list(_COUNTS), ascending=False, kind="stable")
    return table.rename(columns={"Group": by.title(), "Rate": _RATES[by]}).reset_index(drop=True)


def _row(rows: Table, name: str) -> dict[str, Any]:
    row = rows[fold(name)]
    row.setdefault("Group", name)
    return row


def _add_survey(study: Study, by: str, rows: Table, language: str) -> None:
    results = round_results(study)
    kinds = KindsOfRisk(results)
    labels = results.form[kinds.name].labels(language) if kinds.topics else {}
    for group in results.groups:
        wanted = group.dimension == (MINE if by == "mine" else DIMENSIONS[STRATUM])
        if wanted and not group.pooled and group.name != NOT_GIVEN:
            row = _row(rows, group.name)
            row[_SHARE] = str(results.figures(group.members).high)
            shares = {labels[k]: kinds.share(group.members, k) for k in kinds.topics}
            if known := {label: s for label, s in shares.items() if not pd.isna(s.value)}:
                row[_KIND] = _leaders({label: s.value for label, s in known.items()})


def _add_injuries(study: Study, by: str, rows: Table) -> None:
    first, last = last_twelve_months()
    if by == "mine":  # A mine that worked without an injury has a rate too.
        for name in {each.mine for each in all_hours(study) if each.mine and each.month >= first}:
            _row(rows, name)
    bars = [b for b in breakdown(study, by, first, last, most=MOST_ROWS) if b.key or b.injuries]
    for bar in bars:
        _row(rows, bar.label).update(zip(_COUNTS, (bar.deaths, bar.lost_time), strict=True))
    for bar in bars:
        if bar.key and bar.injuries:
            causes = breakdown(study, "cause", first, last, **{by: bar.key})  # type: ignore[arg-type]
            _row(rows, bar.label)[_CAUSE] = _top_cause(causes)
    if by == "mine":
        for key in rows.keys() & {fold(each.mine) for each in all_hours(study) if each.mine}:
            figures = incident_figures(study, first, last, rows[key]["Group"])
            if rate := figures.shown_rate():
                counted, lost = figures.with_hours.lost_time, figures.lost_time
                part = Message(
                    "{rate} on {counted} of {lost}", rate=rate, counted=counted, lost=lost
                )
                rows[key]["Rate"] = part if counted < lost else str(rate)
    else:
        _add_roster(study, rows, bars)


def _add_roster(study: Study, rows: Table, bars: list[Bar]) -> None:
    """Give each trade a rate by its head count, and the risk taking of its designation."""
    trades, posts = roster_trades(study), set(map(fold, designations(study).values()))
    for key, row in rows.items():
        # A register that names trades says nothing of a designation, not that nobody was hurt.
        if key in posts and not all(fold(bar.label) in posts for bar in bars):
            row |= {name: row.get(name) for name in _COUNTS}
        if not (trade := trades.get(key)):
            continue
        if bars and (count := row.get(_COUNTS[1], 0)) is not None:
            rates = (count, *poisson_interval(count))
            row["Rate"] = str(Rate(*(1000 * each / trade.workers for each in rates)))
        if key not in posts and _SHARE in (post := rows.get(fold(trade.designation), {})):
            row[_SHARE], row[_KIND] = f"{post[_SHARE]} ({trade.designation})", post.get(_KIND)


def _top_cause(causes: list[Bar]) -> str:
    return _leaders({bar.label: bar.injuries for bar in causes if bar.key and bar.injuries})


def _leaders(amounts: dict[str, float]) -> str:
    """The largest, or the two that tie."""
    top = [name for name, amount in amounts.items() if amount == max(amounts.values())]
    return phrases(*top, separator="; ") if len(top) <= 2 else Message("No clear leader")
