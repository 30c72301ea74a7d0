"""Risk classes across the workforce in one round."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from core.errors import MineRiskError
from core.risk.groups import Group, divide
from core.risk.learning.check import wilson_interval
from core.risk.rounds import leading_round, surveyed_rounds
from core.risk.scores import predicted_classes
from core.risk.suppression import POOLED, SMALLEST_GROUP, pool_small_groups
from core.study.study import Role, Study, Topic
from core.survey.questionnaire import LABEL, RISK_CLASSES, Questionnaire
from core.survey.responses import load_responses
from core.survey.sampling.weights import Weighting, weigh

CLASS_NAMES = list(RISK_CLASSES.values())
HIGH = 4
"""From this class up, someone counts as highly risk-tolerant."""
HIGH_SHARE = "High or very high"


@dataclass(frozen=True)
class Workforce:
    """The respondents of one round who have a class, and the groups that may be shown."""

    form: Questionnaire
    round: str
    predicted: bool
    """Whether the classes are the model's, not those that people reported."""
    rows: pd.DataFrame
    classes: np.ndarray
    groups: list[Group]
    """Empty with under five respondents."""
    weighting: Weighting

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each group, everyone first, with the number of people in each class."""
        rows = []
        for group in self.groups:
            counts = np.bincount(self.classes[group.members], minlength=len(CLASS_NAMES) + 1)[1:]
            people = int(counts.sum())
            share = counts[HIGH - 1 :].sum() / people
            interval = wilson_interval(share, people)
            rows.append([group.dimension, group.name, people, *counts, share, *interval])
        return pd.DataFrame(
            rows, columns=["By", "Group", "People", *CLASS_NAMES, HIGH_SHARE, "From", "To"]
        )

    @property
    def dimensions(self) -> list[str]:
        return list(dict.fromkeys(group.dimension for group in self.groups[1:]))

    def by(self, dimension: str) -> pd.DataFrame:
        return self.table[self.table["By"] == dimension]

    @property
    def headline(self) -> str:
        if not self.groups:
            return "Results appear once five people have said how often they take risks."
        share = self._high_share[0]
        weighted = self.weighting.weighted
        who = f"About {share:.0%} of workers" if weighted else f"{share:.0%} of respondents"
        if self.predicted:
            return f"{who} are in the two highest risk classes, by the model's estimate."
        labels = self.form[LABEL].labels()
        often = " or ".join(labels[number].lower() for number in RISK_CLASSES if number >= HIGH)
        return f"{who} say that they take risks {often}."

    @property
    def margin(self) -> str:
        """What the headline rests on, and how sure it is."""
        _, low, high = self._high_share
        basis = f"From {len(self.classes):,} interviews"
        if self.weighting.weighted:
            basis += f", weighted to {self.weighting.population:,} workers"
        if self.predicted:
            return f"{basis}. Predictions crowd towards the middle classes."
        return f"{basis}; likely between {low:.0%} and {high:.0%}."

    @property
    def standing_out(self) -> str:
        """The group most clearly above the rest, unless chance could easily explain it."""
        high, candidates = self.classes >= HIGH, []
        for group in self.groups[1:]:
            if group.pooled or group.members.all() or not 0 < high.mean() < 1:
                continue
            inside, outside = high[group.members], high[~group.members]
            error = high.std() * np.sqrt(1 / len(inside) + 1 / len(outside))
            gap = (inside.mean() - outside.mean()) / error
            candidates.append((gap, group.dimension, group.name, inside.mean(), outside.mean()))
        # Stricter than the usual 2, because this is the highest of a dozen groups.
        if not candidates or max(candidates)[0] < 2.6:
            return "No group stands clearly above the rest." if candidates else ""
        _, dimension, name, share, rest = max(candidates)
        return (
            f"By {dimension.lower()}, “{name}” stands out: {share:.0%}, "
            f"against {rest:.0%} of the others."
        )

    @property
    def totals(self) -> pd.DataFrame:
        """Each class's share of the workforce, with its 95% interval."""
        labels = self.form[LABEL].labels()
        rows = [
            (name, labels[number], *self._estimate(self.classes == number))
            for number, name in RISK_CLASSES.items()
        ]
        return pd.DataFrame(rows, columns=["Class", "Takes risks", "Share", "From", "To"])

    @cached_property
    def _high_share(self) -> tuple[float, float, float]:
        return self._estimate(self.classes >= HIGH)

    def _estimate(self, flags: np.ndarray) -> tuple[float, float, float]:
        estimate = self.weighting.share(pd.Series(flags, self.rows.index))
        return estimate.share, estimate.low, estimate.high


def class_names(classes: pd.Series) -> pd.Series:
    """Names that sort in the classes' order."""
    return classes.map(RISK_CLASSES).astype(pd.CategoricalDtype(CLASS_NAMES, ordered=True))


def workforce_of(
    study: Study, round_name: str | None = None, *, predicted: bool = False
) -> Workforce:
    """One round at a time, so that nobody counts twice. By default, the leading round."""
    if study.role is not Role.OFFICE:
        # Totals taken before and after an interview would unmask a privately keyed answer.
        raise MineRiskError("Results are in the safety officer's study, not on a laptop.")
    topics = (Topic.INTERVIEWS, Topic.FORM, Topic.FIELDWORK, Topic.RISK)
    return study.cached_for(_workforce, (_round_named(study, round_name), predicted), *topics)


def _workforce(study: Study, asked: tuple[str, bool]) -> Workforce:
    name, predicted = asked
    responses = load_responses(study)
    everyone = responses.counted[responses.counted["round"] == name]
    classes = predicted_classes(study).reindex(everyone.index) if predicted else everyone[LABEL]
    rows = everyone[classes.notna()]
    groups = divide(rows, responses.form)
    weighting = _blurred(weigh(study, everyone), rows)
    return Workforce(
        responses.form, name, predicted, rows, classes.dropna().to_numpy(int), groups, weighting
    )


def _round_named(study: Study, name: str | None) -> str:
    rounds = surveyed_rounds(study)
    if not name:
        return leading_round(rounds)
    for held in rounds:
        if name.casefold() in (held.casefold(), f"round {held.casefold()}"):
            return held
    listed = ", ".join(rounds) or "none yet"
    raise MineRiskError(f"No interview is in round {name}. The rounds are: {listed}.")


def _blurred(weighting: Weighting, rows: pd.DataFrame) -> Weighting:
    """Small strata share one weight, or a weighted total beside a plain one would reveal them."""
    if len(rows) < SMALLEST_GROUP:
        return weighting
    [strata] = pool_small_groups([weighting.strata[rows.index].to_numpy()], most=None)
    weights, pooled = weighting.weights.copy(), rows.index[strata == POOLED]
    weights[pooled] = weights[pooled].mean()
    return replace(weighting, weights=weights)
