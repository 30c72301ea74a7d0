"""The trades that an action can be for, and the designations that they fall under."""

from collections import Counter, defaultdict
from typing import NamedTuple

from core.study.study import Study, Topic
from core.survey.sampling.plan import designations
from core.survey.sampling.roster import load_roster
from core.tables.parse.cells import fold


def trade_named(study: Study, typed: str) -> str:
    """A designation's label, from its value or any spelling; else the text itself, tidied."""
    for value, label in designations(study).items():
        if fold(typed) in (fold(value), fold(label)):
            return label
    return " ".join(typed.split())


def all_trades(study: Study) -> list[str]:
    """The designations, then the roster's own trades."""
    trades = sorted((trade.name for trade in roster_trades(study).values()), key=str.casefold)
    return list(dict.fromkeys([*designations(study).values(), *trades]))


class Trade(NamedTuple):
    name: str
    workers: int
    designation: str
    """That of most of them. The survey knows designations, and the register knows trades."""


def roster_trades(study: Study) -> dict[str, Trade]:
    """Each trade and each designation that the roster has, by its folded name."""
    return study.cached(_roster_trades, Topic.FIELDWORK, Topic.FORM)


def _roster_trades(study: Study) -> dict[str, Trade]:
    labels, names = designations(study), {}
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (trade, value), count in Counter(
        (w.trade, w.designation) for w in load_roster(study)
    ).items():
        label = labels.get(value, value)
        for key, name in {fold(trade): trade, fold(label): label}.items():
            names[key] = name
            counts[key][label] += count
    return {
        key: Trade(names[key], each.total(), each.most_common(1)[0][0])
        for key, each in counts.items()
        if key
    }
