"""Shorthand for entering incidents in tests."""

from core.injury.register.entry import add_incident
from core.injury.register.incidents import Stage


def ending(outcome=None, days_lost=None, still_open=False):
    return {"outcome": outcome, "days_lost": days_lost, "still_open": still_open}


def ending_of(incident):
    return ending(incident["outcome"], incident["days_lost"], incident["stage"] == Stage.OPEN)


def log(study, narrative, day=None, *values):
    incident = {"narrative": narrative, "date": day and str(day)}
    return add_incident(study, incident | {k: v for each in values for k, v in each.items()})
