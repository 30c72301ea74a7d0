"""What the model says of one narrative."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DaysAway:
    """If time is lost: the median, and the range that holds eight cases in ten."""

    median: int
    low: int
    high: int


@dataclass(frozen=True)
class Suggestion:
    code: str
    probability: float


@dataclass(frozen=True)
class Driver:
    """A word, and how much graver (above zero) or lighter the outlook is for its being there."""

    word: str
    weight: float


@dataclass(frozen=True)
class Prediction:
    outcome: str
    probabilities: dict[str, float]
    lost_time: float | None
    """None where a register's outcome names do not tell; so too for `severe`."""
    severe: float | None
    days: DaysAway | None
    """None where the narrative states something that no absence describes, such as a death."""
    suggestions: dict[str, list[Suggestion]]
    drivers: list[Driver]
    statement: str | None


@dataclass(frozen=True)
class Declined:
    reason: str
