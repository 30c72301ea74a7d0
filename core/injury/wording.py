"""Predictions and scores in words, for a reader who is not a statistician."""

from __future__ import annotations

from typing import TYPE_CHECKING

from core.injury.register.fields import FIELDS, Severity, outcome_name, severity
from core.stats import wilson_interval
from core.text import counted

if TYPE_CHECKING:
    from core.injury.model.predictor import DaysAway, InjuryModel, Prediction

_LIKELY, _UNLIKELY = 0.65, 0.35


def percent(chance: float) -> str:
    """Never 0% or 100%: the model is not that sure of anything."""
    if chance < 0.01:
        return "under 1%"
    return "over 99%" if chance > 0.99 else f"{chance:.0%}"


def headline(prediction: Prediction) -> str:
    if severity(prediction.outcome) == Severity.DEATH:
        return "This reads as a death"
    if (prediction.severe or 0) >= 0.5:
        return "This is probably a grave injury"
    if prediction.lost_time is None:
        return f"Most likely: {outcome_name(prediction.outcome).lower()}"
    if prediction.lost_time >= _LIKELY:
        return "Time off work is likely"
    if prediction.lost_time <= _UNLIKELY:
        return "Time off work is less likely than not"
    return "Time off work could go either way"


def likeliest(prediction: Prediction) -> str:
    chance = percent(prediction.probabilities[prediction.outcome])
    return f"The likeliest outcome is “{outcome_name(prediction.outcome)}” ({chance})."


def days_advice(days: DaysAway) -> str:
    return f"If time is lost, plan cover for about {counted(days.median, 'day')}"


def days_range(days: DaysAway) -> str:
    return f"Eight in ten such cases take {days.low:,} to {days.high:,} days."


def effect_of_details(alone: Prediction, detailed: Prediction) -> str:
    """What the fields changed, against the narrative alone."""
    changes = []
    if alone.lost_time is not None and detailed.lost_time is not None:
        before, after = percent(alone.lost_time), percent(detailed.lost_time)
        if before != after:
            changes.append(f"the chance of lost time from {before} to {after}")
    if alone.days and detailed.days and alone.days.median != detailed.days.median:
        changes.append(f"the typical days away from {alone.days.median} to {detailed.days.median}")
    if not changes:
        return "The details hardly change what the narrative says."
    return f"The details move {', and '.join(changes)}."


def origin(model: InjuryModel) -> str:
    card = model.card
    if card.origin == "starter":
        return (
            f"The starter model learned from {card.incidents:,} US mine injury reports, "
            "and your mine's may run differently."
        )
    return (
        f"This model learned from {counted(card.incidents, 'incident')} in this study, "
        "building on a starter that learned from US reports."
    )


def reliability(model: InjuryModel) -> str:
    """Quotes narratives that don't mention the aftermath, as that is what is typed on the day."""
    score = model.card.scores.on_the_day
    if score is None:
        return "There were too few incidents to check it on unseen ones, so treat it as untested."
    clear = wilson_interval(score.accuracy, score.rows)[0] > score.baseline_accuracy
    verdict = "" if clear else " That is not clearly better than guessing."
    return (
        f"On {score.rows:,} unseen narratives that tell only what is known on the day, its first "
        f"choice was right {score.accuracy:.0%} of the time, against "
        f"{score.baseline_accuracy:.0%} for always guessing the commonest outcome.{verdict}"
    )


def days_reliability(model: InjuryModel) -> str:
    score = model.card.scores.days
    if score is None:
        return "Too few cases lost time to check its days away."
    return (
        f"Its range of days held the real figure in {score.coverage:.0%} of {score.rows:,} unseen "
        f"cases. Its typical figure was off by {score.mae:.0f} days on average, against "
        f"{score.baseline_mae:.0f} for giving every case the same figure."
    )


def left_out(reasons: dict[str, int]) -> str:
    parts = [f"{count:,} with {reason}" for reason, count in reasons.items() if count]
    return f"Left out: {'; '.join(parts)}." if parts else ""


def in_full(model: InjuryModel, prediction: Prediction) -> str:
    """All that the window shows of a prediction, as lines of text."""
    chances = {outcome_name(code): chance for code, chance in prediction.probabilities.items()}
    apart = {"lost time": prediction.lost_time, model.severe_label: prediction.severe}
    lines = [
        prediction.statement,
        f"{headline(prediction)}. {likeliest(prediction)}",
        *(f"  {percent(chance):>8}  {name}" for name, chance in chances.items()),
        *(f"Chance of {name}: {percent(p)}." for name, p in apart.items() if p is not None),
        prediction.days and f"{days_advice(prediction.days)}. {days_range(prediction.days)}",
        *(
            f"{FIELDS[name].label}, as it reads: {FIELDS[name].describe(best[0].code)} "
            f"({percent(best[0].probability)})."
            for name, best in prediction.suggestions.items()
            if best
        ),
        origin(model),
        reliability(model),
    ]
    return "\n".join(line for line in lines if isinstance(line, str))


def driving_words(prediction: Prediction, graver: bool) -> str:
    words = [driver.word for driver in prediction.drivers if (driver.weight > 0) == graver]
    lead = "Words that make it look worse" if graver else "Words that make it look milder"
    return f"{lead}: {', '.join(words)}" if words else ""
