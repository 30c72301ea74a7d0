"""The survey rounds in their one order, and the names that people see.

A round is stored under the name it was given first, its key, because laptops' returns and imported
interviews' ids refer to that. Renaming gives it a title.
"""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from core.errors import MineRiskError
from core.study.study import Study, Topic
from core.survey.form.versions import ROUND_TITLES, all_rounds, round_name, round_title
from core.survey.records.responses import load_responses
from core.text import listed

_ORDER = "round_order"


def rounds_in_order(study: Study) -> list[str]:
    """The keys, by when the fieldwork was done, unless the officer has set another order."""
    return study.cached(_order_rounds, Topic.INTERVIEWS)


def round_titles(study: Study) -> dict[str, str]:
    """Each round's title by its key, earliest first."""
    return {key: round_title(study, key) for key in rounds_in_order(study)}


def find_round(study: Study, name: str) -> str:
    """The key of the round that has, or had, this name."""
    titles, wanted = round_titles(study), round_name(name).casefold()
    for key, title in titles.items():
        if wanted in (key.casefold(), title.casefold(), f"round {title.casefold()}"):
            return key
    raise MineRiskError(f"There is no round {name}. The rounds are: {listed(titles.values(), 20)}.")


def rename_round(study: Study, name: str, title: str) -> None:
    with study.transaction(Topic.INTERVIEWS, Topic.FIELDWORK):
        key, title = find_round(study, name), round_name(title)
        for other, shown in round_titles(study).items():
            if other != key and title.casefold() in (other.casefold(), shown.casefold()):
                earlier = "" if title.casefold() == shown.casefold() else " in earlier files"
                raise MineRiskError(f"{title} means round {shown}{earlier}. Choose another name.")
        study.log("Renamed a round", f"{round_title(study, key)} to {title}")
        study.set_setting(ROUND_TITLES, {**study.setting(ROUND_TITLES, {}), key: title})


def reorder_rounds(study: Study, names: Sequence[str]) -> None:
    """Put these rounds in this order among themselves. With no names, go by the dates again."""
    keys = list(dict.fromkeys(find_round(study, name) for name in names))
    order = _reordered(rounds_in_order(study), {key: n for n, key in enumerate(keys)})
    with study.transaction(Topic.INTERVIEWS):
        study.set_setting(_ORDER, order if keys else [])
        study.log("Changed the order of rounds")


def fieldwork_periods(study: Study) -> dict[str, tuple[str, str]]:
    """By key, the dates between which the middle half of a round's interviews were held.

    So one laptop's wrong clock moves nothing. A year in the round's title stands in for dates that
    are missing or far from it, as those of old paper forms that were keyed today.
    """
    rows = load_responses(study).counted
    dated = rows[rows["date"] != ""].groupby("round")["date"]
    periods = {str(key): _middle_half(days) for key, days in dated}
    for key in all_rounds(study):
        year = re.search(r"\b(19|20)\d\d\b", round_title(study, key))
        if year and (key not in periods or abs(int(periods[key][0][:4]) - int(year[0])) > 1):
            periods[key] = f"{year[0]}-01-01", f"{year[0]}-12-31"
    return periods


def _middle_half(days: pd.Series) -> tuple[str, str]:
    ordered = sorted(days)
    return ordered[len(days) // 4], ordered[-1 - len(days) // 4]


def _order_rounds(study: Study) -> list[str]:
    """As started, or by number; then a round goes before any whose fieldwork came wholly after."""
    keys, periods = all_rounds(study), fieldwork_periods(study)
    titles = {key: round_title(study, key) for key in keys}
    keys = _reordered(keys, {k: int(t) for k, t in titles.items() if re.fullmatch(r"\d{1,3}", t)})
    dated: list[str] = []
    for key in filter(periods.__contains__, keys):
        later = (n for n, other in enumerate(dated) if periods[other][0] > periods[key][1])
        dated.insert(next(later, len(dated)), key)
    for order in (dated, study.setting(_ORDER, [])):
        keys = _reordered(keys, {key: place for place, key in enumerate(order)})
    return keys


def _reordered(keys: list[str], ranks: Mapping[str, int]) -> list[str]:
    """Those that have a rank change places among themselves, and the others stay."""
    ranked = iter(sorted(filter(ranks.__contains__, keys), key=ranks.__getitem__))
    return [next(ranked) if key in ranks else key for key in keys]
