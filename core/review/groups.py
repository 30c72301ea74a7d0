"""The mines and trades that an action can be for, under one name each."""

from core.study.study import Study
from core.survey.sampling.plan import designations
from core.tables.parse.cells import fold


def trade_named(study: Study, typed: str) -> str:
    """A designation's label, from its value or any spelling; else the text itself, tidied."""
    for value, label in designations(study).items():
        if fold(typed) in (fold(value), fold(label)):
            return label
    return " ".join(typed.split())


def all_trades(study: Study) -> list[str]:
    return list(designations(study).values())
