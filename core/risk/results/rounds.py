"""The survey rounds that results are given for, and which came first."""

from collections.abc import Mapping

from core.risk.learning.settings import MIN_RESPONDENTS
from core.study.study import Study, Topic
from core.survey.form.questionnaire import LABEL
from core.survey.form.versions import all_rounds
from core.survey.records.interviews import Source
from core.survey.records.responses import load_responses

_YEAR_DIGITS = 4


def rounds_in_order(study: Study) -> list[str]:
    """Oldest first. A file may list the newest round first, or an old file be imported last.

    Only imported dates count, as a laptop's clock may be wrong by years.
    """
    return study.cached(_order_rounds, Topic.INTERVIEWS)


def _order_rounds(study: Study) -> list[str]:
    rows = load_responses(study).frame[["round", "source", "date"]]
    dated = rows[(rows["source"] == Source.IMPORT) & (rows["date"] != "")]
    middles = {name: sorted(days)[len(days) // 2] for name, days in dated.groupby("round")["date"]}
    names = _reordered(all_rounds(study), middles)
    numbers = {name: name.zfill(_YEAR_DIGITS) for name in names if name.isdecimal()}
    names = _reordered(names, {n: key for n, key in numbers.items() if len(n) < _YEAR_DIGITS})
    return _reordered(names, {n: key for n, key in numbers.items() if len(n) == _YEAR_DIGITS})


def surveyed_rounds(study: Study) -> dict[str, int]:
    """How many reported a class in each round that has interviews, oldest first."""
    sizes = load_responses(study).counted.groupby("round")[LABEL].count()
    return {name: int(sizes[name]) for name in rounds_in_order(study) if name in sizes}


def leading_round(rounds: dict[str, int]) -> str:
    """The latest round that is well under way, so that its first interviews displace nothing."""
    enough = min(MIN_RESPONDENTS, max(rounds.values(), default=0))
    return next((name for name in reversed(rounds) if rounds[name] >= enough), "")


def _reordered(names: list[str], keys: Mapping[str, str]) -> list[str]:
    """Those that have a key change places among themselves, and the others stay."""
    keyed = iter(sorted(filter(keys.__contains__, names), key=keys.__getitem__))
    return [next(keyed) if name in keys else name for name in names]
