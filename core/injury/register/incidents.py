"""An incident as the study stores it, and the status of its case."""

from datetime import date
from enum import IntEnum
from typing import Any

from core.i18n import Message
from core.injury.register.fields import COLUMNS, DETAILS, Severity, is_injury, is_severe, severity
from core.injury.register.wordings import meaning_of
from core.study.study import Study

Incident = dict[str, Any]
"""A value, or None, for each name in `STORED`. There is one for each person hurt."""

STORED = ("stage", *COLUMNS, *DETAILS, "event")
CLASSES_SETTING = "injury_classes"
REVISED = (*STORED, "deleted")
ENDING = ("stage", "outcome", "days_lost", "days_restricted")
"""How the case ended, as against what was known on the day."""


class Stage(IntEnum):
    """How far a case has come. An import only ever moves it forward."""

    AWAITING = 0
    OPEN = 1
    """The outcome is known, but the days are still being counted."""
    CLOSED = 2
    CLOSED_BY_HAND = 3
    """The officer's own word, which no file overrules."""

    @property
    def label(self) -> str:
        if self >= Stage.CLOSED:
            return Message("Closed")
        return Message("Days not final") if self == Stage.OPEN else Message("Awaiting outcome")


class Kind(IntEnum):
    """What an incident counts as. From `INJURY` on, each is also all of those before it."""

    AWAITING = 0
    NOT_EMPLOYED = 1
    NEAR_MISS = 2
    DANGEROUS_OCCURRENCE = 3
    INJURY = 4
    LOST_TIME = 5
    DEATH = 6


def study_classes(study: Study | None) -> str:
    """The key in `CLASSES` of the classes that the study logs in."""
    return str(study.setting(CLASSES_SETTING, "india")) if study else "msha"


def kind_of(outcome: str | None, stage: int, days_lost: float | None, hurt: bool) -> Kind:
    """`hurt` is whether the row names an injured person, a body part or an injury."""
    if outcome and not is_injury(outcome):
        others = {"09": Kind.NOT_EMPLOYED, "dangerous occurrence": Kind.DANGEROUS_OCCURRENCE}
        return others.get(meaning_of(outcome) or "", Kind.NEAR_MISS)
    level = severity(outcome or "")
    if level == Severity.DEATH:
        return Kind.DEATH
    no_day_away = days_lost == 0 and stage >= Stage.CLOSED
    by_class = level == Severity.TIME_LOST or (level == Severity.PERMANENT and not no_day_away)
    # Only an officer opens a case that has no class, or a slight one: the worker is away.
    away = stage == Stage.OPEN and (not outcome or level == Severity.NO_TIME_LOST)
    if days_lost or by_class or away:
        return Kind.LOST_TIME
    return Kind.INJURY if outcome or hurt else Kind.AWAITING


def hurts_nobody(outcome: str | None) -> bool:
    return kind_of(outcome, 0, 0, False) in (Kind.NEAR_MISS, Kind.DANGEROUS_OCCURRENCE)


def is_off_work(stage: int, outcome: str | None, returned: object) -> bool:
    restricted = severity(outcome or "") == Severity.RESTRICTED
    return stage == Stage.OPEN and not returned and not restricted and is_injury(outcome or "")


def alert_level(outcome: str | None, chosen: str | None, read: str | None) -> str:
    """`grave`, `high_potential` or empty, from the outcome, the officer's word and the model's."""
    if outcome and is_severe(outcome):
        return "grave"
    if chosen:
        return "" if chosen == "none" else chosen
    if read and hurts_nobody(outcome):
        return "high_potential"
    dangerous = meaning_of(outcome or "") == "dangerous occurrence"
    return read or ("high_potential" if dangerous else "")


def days_between(day: str, returned: str) -> float:
    """Days away as Form J counts them: neither the day of the accident nor that of the return."""
    return float(max(0, (date.fromisoformat(returned) - date.fromisoformat(day)).days - 1))


def stage_of(incident: Incident, closed: bool | None = None) -> Stage:
    """`closed` is what the source says of the case, if it says anything."""
    outcome = incident["outcome"]
    if outcome is None:
        return Stage.AWAITING
    ended = hurts_nobody(outcome) or severity(outcome) in (Severity.NO_TIME_LOST, Severity.DEATH)
    if closed is False and incident["days_lost"] and severity(outcome) != Severity.DEATH:
        return Stage.OPEN
    if closed is None:
        closed = bool(incident["days_lost"] or incident["days_restricted"])
    return Stage.CLOSED if closed or ended else Stage.OPEN
