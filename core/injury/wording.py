"""Predictions and scores in words, for a reader who is not a statistician."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from core.i18n import Message, phrases
from core.injury.register.fields import FIELDS, is_severe, outcome_name
from core.injury.text.alerts import GRAVE, Alert
from core.stats import wilson_interval

if TYPE_CHECKING:
    from core.injury.model.predictor import DaysAway, InjuryModel, Prediction

_LIKELY, _UNLIKELY = 0.65, 0.35
_PLAINER = {"04": "03", "10": "06"}


def percent(chance: float) -> str:
    """Never 0% or 100%: the model is not that sure of anything."""
    if chance < 0.01:
        return Message("under 1%")
    return Message("over 99%") if chance > 0.99 else f"{chance:.0%}"


def alert_title(alert: Alert) -> str:
    if alert.level == GRAVE:
        return Message("Grave: this reads as a death, a lost limb or eye, or a life in danger")
    if alert.level and alert.hazard:
        return Message("High potential: {hazard}", hazard=alert.hazard_name)
    return Message("High potential") if alert.level else ""


def alert_advice(alert: Alert) -> str:
    if alert.level == GRAVE:
        return Message(
            "Get medical help now. Make the place safe, tell the manager, and check whether the "
            "mining authority must be told at once."
        )
    if not alert.level:
        return ""
    return Message(
        "This is the kind of event that kills, however it ended this time. Investigate it, and "
        "get help first if anyone may be badly hurt."
    )


def alert_headline(alert: Alert) -> str:
    """What follows the alert, where no outcome does."""
    if alert.nobody_hurt:
        return Message("It reads as if nobody was hurt. If anyone was, or is missing, say so.")
    return "" if alert.level else Message("If anyone may be badly hurt, get help first.")


def headline(prediction: Prediction) -> str:
    """What follows the alert. A grave case has nothing, since any figure would reassure."""
    if not prediction.has_outlook:
        return alert_headline(prediction.alert)
    if prediction.unfit is None:
        return likeliest(prediction)
    if prediction.unfit >= _LIKELY:
        return Message("Likely to be unfit for the usual job")
    if prediction.unfit <= _UNLIKELY:
        return Message("More likely than not to stay in the usual job")
    return Message("May or may not be fit for the usual job")


def likeliest(prediction: Prediction) -> str:
    outcome = prediction.outcome or ""
    return Message(
        "The likeliest outcome is “{outcome}” ({chance}).",
        outcome=outcome_name(outcome),
        chance=percent(prediction.probabilities[outcome]),
    )


def in_classes(prediction: Prediction, classes: str) -> Prediction:
    """For a study in India's classes, without the distinctions that only MSHA's forms draw."""
    if classes == "msha" or not prediction.has_outlook or "06" not in prediction.probabilities:
        return prediction
    joined: dict[str, float] = {}
    for code, chance in prediction.probabilities.items():
        plainer = _PLAINER.get(code, code)
        joined[plainer] = joined.get(plainer, 0) + chance
    return replace(prediction, probabilities=joined, outcome=max(joined, key=joined.__getitem__))


def class_caveat(model: InjuryModel, classes: str) -> str:
    """India's classes rest on the kind of injury and hours of absence, which MSHA's do not give."""
    if classes == "msha" or not model.has_msha_outcomes:
        return ""
    return Message(
        "This model has not learned India's classes. It does not say whether an injury is "
        "serious, reportable or minor."
    )


def chances(model: InjuryModel, prediction: Prediction) -> list[tuple[str, str]]:
    """Each summed chance that the outcomes' names allow, and what it is the chance of."""
    severe = Message("chance of a fatal or serious outcome")
    if model.has_msha_outcomes:
        severe = Message("chance of death or permanent disability")
    named = [
        (prediction.unfit, Message("chance of being unfit for the usual job")),
        (prediction.lost_time, Message("chance of lost time")),
    ]
    # The outcome model has seen few deaths, and its small figure would argue with the alert.
    if not prediction.alert.level or (prediction.severe or 0) >= _UNLIKELY:
        named.append((prediction.severe, severe))
    return [(percent(chance), name) for chance, name in named if chance is not None]


def days_range(days: DaysAway) -> str:
    return Message("If time is lost, expect {low} to {high} days", low=days.low, high=days.high)


def days_median(days: DaysAway) -> str:
    return Message(
        "That holds eight cases in ten. Half take {count} day or less.",
        "That holds eight cases in ten. Half take {count} days or less.",
        count=days.median,
    )


def effect_of_details(alone: Prediction, detailed: Prediction) -> str:
    """What the fields changed, against the narrative alone."""
    if alone.unfit is None or detailed.unfit is None:
        return ""
    before, after = percent(alone.unfit), percent(detailed.unfit)
    if before == after:
        return ""
    return Message(
        "The details move the chance of being unfit from {before} to {after}.",
        before=before,
        after=after,
    )


def origin(model: InjuryModel) -> str:
    if model.card.origin == "starter":
        return Message(
            "The starter model learned from {count:,} US mine injury reports, and your mine's may "
            "run differently.",
            count=model.card.incidents,
        )
    return Message(
        "This model learned from {count:,} incidents in this study, building on a starter that "
        "learned from US reports.",
        count=model.card.incidents,
    )


def reliability(model: InjuryModel) -> str:
    """Quotes narratives that don't mention the aftermath, as that is what is typed on the day."""
    score = model.card.scores.on_the_day
    if score is None:
        return Message(
            "There were too few incidents to check it on unseen ones, so treat it as untested."
        )
    record = Message(
        "On {score.rows:,} unseen narratives that tell only what is known on the day, its first "
        "choice was right {score.accuracy:.0%} of the time, against {score.baseline_accuracy:.0%} "
        "for always guessing the commonest outcome.",
        score=score,
    )
    clear = wilson_interval(score.accuracy, score.rows)[0] > score.baseline_accuracy
    return phrases(record, "" if clear else Message("That is not clearly better than guessing."))


def days_reliability(model: InjuryModel) -> str:
    score = model.card.scores.days
    if score is None:
        return Message("Too few cases lost time to check its days away.")
    return Message(
        "Its range of days held the real figure in {score.coverage:.0%} of {score.rows:,} unseen "
        "closed cases. Its typical figure was off by {score.mae:.0f} days on average, against "
        "{score.baseline_mae:.0f} for giving every case the same figure.",
        score=score,
    )


def left_out(reasons: dict[str, int]) -> str:
    parts = [
        Message("{count:,} with {what}", count=n, what=Message(r)) for r, n in reasons.items() if n
    ]
    return Message("Left out: {parts}.", parts=phrases(*parts, separator="; ")) if parts else ""


def in_full(model: InjuryModel, prediction: Prediction, classes: str = "msha") -> str:
    """All that the window shows of a prediction, as lines of text."""
    prediction = in_classes(prediction, classes)
    alert, days = prediction.alert, prediction.days
    lines = [alert_title(alert), alert_advice(alert), headline(prediction)]
    if prediction.has_outlook:
        lines += [f"{chance} {name}." for chance, name in chances(model, prediction)]
        lines += [likeliest(prediction)] * (prediction.unfit is not None)
        for code, chance in shown_outcomes(prediction).items():
            lines.append(f"  {percent(chance):>8}  {outcome_name(code)}")
        lines.append(class_caveat(model, classes))
        lines += [f"{days_range(days)}. {days_median(days)}"] if days else []
    for name, (best, *_) in prediction.suggestions.items():
        label, chance_given = FIELDS[name].describe(best.code), percent(best.probability)
        lines.append(f"{FIELDS[name].label}, as it reads: {label} ({chance_given}).")
    if marked := prediction.reading.marked:
        lines.append(f"Read as: {marked}")
    lines += [origin(model), reliability(model)] if prediction.has_outlook else [fallibility()]
    return "\n".join(filter(None, lines))


def shown_outcomes(prediction: Prediction) -> dict[str, float]:
    """Under an alert, without the small chances of a severe outcome, as in `chances`."""
    hidden = prediction.alert.level and (prediction.severe or 0) < _UNLIKELY
    return {c: p for c, p in prediction.probabilities.items() if not (hidden and is_severe(c))}


def fallibility() -> str:
    return Message("A program read this, and it can be wrong. What you know comes first.")


def driving_words(prediction: Prediction, graver: bool) -> str:
    words = ", ".join(d.word for d in prediction.drivers if (d.weight > 0) == graver)
    if not words:
        return ""
    if graver:
        return Message("Words that make it look worse: {words}", words=words)
    return Message("Words that make it look milder: {words}", words=words)
