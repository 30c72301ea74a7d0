"""Risk classes across the workforce in one round."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.errors import MineRiskError
from core.privacy import (
    OR_MORE,
    POOLED,
    SMALLEST_GROUP,
    Rounding,
    Share,
    pool_small_groups,
    share_step,
)
from core.risk.results.groups import WorkerGroup, divide, rounding_for
from core.risk.results.rounds import leading_round, surveyed_rounds
from core.risk.score_tables import predicted_classes
from core.study.study import Study, Topic
from core.survey.form.questionnaire import LABEL, RISK_CLASSES, Questionnaire
from core.survey.records.responses import load_responses
from core.survey.sampling.weights import Weighting, weigh

CLASS_NAMES = list(RISK_CLASSES.values())
HIGH = 4
"""From this class up, someone counts as highly risk-tolerant."""
HIGH_SHARE = "High or very high"


class ClassFigures(NamedTuple):
    """A group's risk classes, as they may be published."""

    high: Share
    interval: tuple[float, float]
    parts: np.ndarray
    sizes: np.ndarray
    """The effective sample size behind each class's part."""


@dataclass(frozen=True)
class RoundResults:
    """The respondents of one round who have a class, and the groups that may be shown."""

    form: Questionnaire
    round: str
    predicted: bool
    """Whether the classes are the model's, not those that people reported."""
    rows: pd.DataFrame
    classes: np.ndarray
    groups: list[WorkerGroup]
    """Empty with under five respondents."""
    weighting: Weighting

    @cached_property
    def rounding(self) -> Rounding:
        return rounding_for(self.rows.assign(shown=self.classes), self.form)

    def people(self, group: WorkerGroup) -> int:
        """The group's size as it may be published."""
        size = int(group.members.sum())
        return size if group.whole else self.rounding.of(*group.key).count(size)

    def share(self, group: WorkerGroup, flags: np.ndarray, name: str) -> Share:
        """The publishable share of a group for whom `flags`, called `name`, holds."""
        rounding = self.rounding.of(*group.seed, name)
        return rounding.share(flags[group.members].mean(), self.people(group))

    def figures(self, group: WorkerGroup, weighting: Weighting | None = None) -> ClassFigures:
        def estimate(flags: np.ndarray) -> tuple[float, float]:
            inside = pd.Series(flags, self.rows.index)[group.members]
            return weighting.estimate(inside) if weighting else (inside.mean(), len(inside))

        people, rounding = self.people(group), self.rounding.of(*group.seed, "class")
        exact, size = estimate(self.classes >= HIGH)
        high = rounding.share(exact, people, headline=group.whole)
        shares, sizes = np.transpose([estimate(self.classes == each) for each in RISK_CLASSES])
        parts = rounding.parts(shares, people, (HIGH - 1) * group.whole)
        interval = high.interval(size, share_step(people, headline=group.whole))
        return ClassFigures(high, interval, np.where(high.bound == OR_MORE, np.nan, parts), sizes)

    @cached_property
    def overall(self) -> ClassFigures:
        return self.figures(self.groups[0], self.weighting)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each group, everyone first, with about how many people are in each class."""
        rows = []
        for group in self.groups:
            people, (high, interval, parts, _) = self.people(group), self.figures(group)
            rows.append([*group.key, people, *(people * parts).round(2), *high, *interval])
        columns = ["By", "Group", "People", *CLASS_NAMES, HIGH_SHARE, "Capped", "From", "To"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def dimensions(self) -> list[str]:
        return list(dict.fromkeys(group.dimension for group in self.groups[1:]))

    def by(self, dimension: str) -> pd.DataFrame:
        return self.table[self.table["By"] == dimension]

    @property
    def headline(self) -> str:
        if not self.groups:
            return "Results appear once five people have said how often they take risks."
        share = self.overall.high
        weighted = self.weighting.weighted
        who = f"About {share} of workers" if weighted else f"{share} of respondents"
        if self.predicted:
            return f"{who} are in the two highest risk classes, by the model's estimate."
        labels = self.form[LABEL].labels()
        often = " or ".join(labels[number].lower() for number in RISK_CLASSES if number >= HIGH)
        return f"{who} say that they take risks {often}."

    @property
    def margin(self) -> str:
        """What the headline rests on, and how sure it is."""
        low, high = self.overall.interval
        basis = f"From {len(self.classes):,} interviews"
        if self.weighting.weighted:
            basis += f", weighted to {self.weighting.population:,} workers"
        if self.predicted:
            return f"{basis}. Predictions crowd towards the middle classes."
        return f"{basis}; likely between {low:.0%} and {high:.0%}."

    @property
    def standing_out(self) -> str:
        """The group most clearly above the rest, unless chance could easily explain it."""
        high = self.classes >= HIGH
        candidates: list[tuple[float, int, WorkerGroup]] = []
        for group in self.groups[1:]:
            if group.pooled or group.whole or not 0 < high.mean() < 1:
                continue
            inside, outside = high[group.members], high[~group.members]
            error = high.std() * np.sqrt(1 / len(inside) + 1 / len(outside))
            gap = (inside.mean() - outside.mean()) / error
            candidates.append((gap, len(candidates), group))
        # Stricter than the usual 2, because this is the highest of a dozen groups.
        if not candidates or max(candidates)[0] < 2.6:
            return "No group stands clearly above the rest." if candidates else ""
        group = max(candidates)[2]
        others = replace(group, name=f"not {group.name}", members=~group.members)
        share, rest = (self.share(each, high, "class") for each in (group, others))
        return (
            f"By {group.dimension.lower()}, “{group.name}” stands out: {share}, "
            f"against {rest} of the others."
        )

    @property
    def totals(self) -> pd.DataFrame:
        """Each class's share of the workforce, with its 95% interval."""
        labels, step = self.form[LABEL].labels(), share_step(len(self.classes))
        rows = [
            (RISK_CLASSES[number], labels[number], part, *Share(part).interval(size, step))
            for number, part, size in zip(RISK_CLASSES, *self.overall[2:], strict=True)
        ]
        return pd.DataFrame(rows, columns=["Class", "Takes risks", "Share", "From", "To"])


def round_results(
    study: Study, round_name: str | None = None, *, predicted: bool = False
) -> RoundResults:
    """One round at a time, so that nobody counts twice. By default, the leading round."""
    # Totals taken before and after an interview would unmask a privately keyed answer.
    study.require_office("Results are in the safety officer's study, not on a laptop.")
    topics = (Topic.INTERVIEWS, Topic.FORM, Topic.FIELDWORK, Topic.RISK)
    return study.cached_for(_round_results, (_round_named(study, round_name), predicted), *topics)


def _round_results(study: Study, asked: tuple[str, bool]) -> RoundResults:
    name, predicted = asked
    responses = load_responses(study)
    everyone = responses.counted[responses.counted["round"] == name]
    classes = predicted_classes(study).reindex(everyone.index) if predicted else everyone[LABEL]
    rows = everyone[classes.notna()]
    groups = divide(rows, responses.form)
    weighting = _blurred(weigh(study, everyone), rows)
    return RoundResults(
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
