"""Risk classes across the workforce in one round, as they may be published."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.errors import MineRiskError
from core.i18n import Message, phrases
from core.privacy import (
    FEWEST_FOR_A_CLAIM,
    FEWEST_FOR_A_FIGURE,
    OR_MORE,
    SMALLEST_GROUP,
    Rounding,
    Share,
    share_step,
)
from core.risk.learning.settings import MIN_RESPONDENTS
from core.risk.results.claims import Wave, above_the_rest
from core.risk.results.groups import MINE, WorkerGroup, divide, row_keys
from core.risk.score_tables import predicted_classes
from core.stats import ALPHA
from core.study.study import Study, Topic
from core.survey.form.questionnaire import LABEL, RISK_CLASSES, Question, Questionnaire
from core.survey.form.versions import round_title
from core.survey.records.copies import independent_people
from core.survey.records.responses import Responses, load_responses
from core.survey.records.rounds import find_round, rounds_in_order
from core.survey.sampling.weights import Weighting, weigh
from core.text import joined

CLASS_NAMES = list(RISK_CLASSES.values())
HIGH = 4
"""From this class up, someone counts as highly risk-tolerant."""
HIGH_SHARE = "High or very high"
TOPICS = (Topic.INTERVIEWS, Topic.FORM, Topic.FIELDWORK)


class ClassFigures(NamedTuple):
    """A group's risk classes, as they may be published."""

    high: Share
    interval: tuple[float, float]
    parts: np.ndarray
    """Each class's share, or all NaN."""


@dataclass(frozen=True)
class RoundResults:
    """The respondents of one round who have a class, and the groups that may be shown."""

    form: Questionnaire
    factors: list[Question]
    """Those that this round asked, though a later version of the form may have replaced them."""
    round: str
    """Its key."""
    title: str
    predicted: bool
    """Whether the classes are the model's, not those that people reported."""
    rows: pd.DataFrame
    classes: np.ndarray
    weighting: Weighting
    wave: Wave
    groups: list[WorkerGroup]
    """Everyone first; empty with under five respondents. Their masks are over `rows`."""
    mine: str = ""
    """If given, `groups` hold only this mine's respondents."""

    def at(self, mine: str) -> "RoundResults":
        """The same results for one mine, if it is large enough to show."""
        inside = next((g.members for g in self.groups if g.key == (MINE, mine)), None)
        groups = [] if inside is None else divide(self.rows, self.form, inside)
        return replace(self, groups=[g for g in groups if g.dimension != MINE], mine=mine)

    @property
    def mines(self) -> list[str]:
        return [group.name for group in self.compared if group.dimension == MINE]

    @property
    def compared(self) -> list[WorkerGroup]:
        """The groups that a claim may be about: not a pool, a handful or everyone."""
        sizes = range(FEWEST_FOR_A_CLAIM, self.groups[0].size if self.groups else 0)
        return [group for group in self.groups[1:] if not group.pooled and group.size in sizes]

    def rounding(self, members: np.ndarray | slice = slice(None)) -> Rounding:
        """The same people get the same figures, whatever their group is called."""
        return Rounding(f"{self._keys.sum()} {self._keys[members].sum()}")

    def people(self, members: np.ndarray) -> int:
        """How many they are, as it may be published."""
        return len(members) if members.all() else self.rounding(members).count(members.sum())

    def share(self, members: np.ndarray, flags: np.ndarray, name: str, after: float = 0) -> Share:
        """The weighted share for whom `flags`, called `name`, holds. A flag is NaN if unknown."""
        members = members & ~np.isnan(flags)
        if members.sum() < SMALLEST_GROUP:
            return Share(np.nan)
        exact = float(self.wave.mean(flags, members))
        return self.rounding(members).of(name).share(exact, self.people(members), after=after)

    def figures(self, members: np.ndarray) -> ClassFigures:
        people, headline = self.people(members), bool(members.all())
        rounding = self.rounding(members).of("class")
        exact, size = self.weighting.estimate(pd.Series(self.high, self.rows.index)[members])
        high = rounding.share(exact, people, headline=headline)
        shares = self.wave.mean(self.classes[:, None] == list(RISK_CLASSES), members)
        parts = rounding.parts(shares, people, (HIGH - 1) * headline)
        interval = high.interval(size, share_step(people, headline=headline))
        telling = high.bound == OR_MORE or self._few_hold_the_top
        return ClassFigures(high, interval, np.where(telling, np.nan, parts))

    def above_the_rest(self, flags: np.ndarray, alpha: float) -> list[tuple[WorkerGroup, int]]:
        """Each group that has more of a column of `flags` (rows, columns) than the others."""
        groups = self.compared
        if not groups:
            return []
        scope = self.groups[0].members & ~np.isnan(flags).all(axis=1)
        masks = np.array([group.members[scope] for group in groups])
        found = above_the_rest(np.nan_to_num(flags[scope]), masks, self.wave.of(scope), alpha)
        return [(groups[group], column) for group, column in np.argwhere(found)]

    def others(self, group: WorkerGroup) -> np.ndarray:
        return np.asarray(self.groups[0].members & ~group.members)

    @cached_property
    def high(self) -> np.ndarray:
        return (self.classes >= HIGH).astype(float)

    @cached_property
    def overall(self) -> ClassFigures:
        return self.figures(self.groups[0].members)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each group, everyone first, with about how many people are in each class."""
        rows = []
        for group in self.groups:
            people, figures = self.people(group.members), self.figures(group.members)
            counts = (people * figures.parts).round(2)
            rows.append(
                [
                    *group.key,
                    people,
                    *counts,
                    figures.high.figure,
                    figures.high.bound,
                    *figures.interval,
                ]
            )
        columns = ["By", "Group", "People", *CLASS_NAMES, HIGH_SHARE, "Capped", "From", "To"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def totals(self) -> pd.DataFrame:
        """Each class's share of the workforce, with its 95% interval."""
        members, rows = self.groups[0].members, []
        labels = {each.value: Message.worded(each.label) for each in self.form[LABEL].choices}
        for (number, name), part in zip(RISK_CLASSES.items(), self.overall.parts, strict=True):
            flags = pd.Series(self.classes == number, self.rows.index)[members]
            size, step = self.weighting.estimate(flags)[1], share_step(self.people(members))
            rows.append((name, labels[number], part, *Share(part).interval(size, step)))
        return pd.DataFrame(rows, columns=["Class", "Takes risks", "Share", "From", "To"])

    @property
    def dimensions(self) -> list[str]:
        return list(dict.fromkeys(group.dimension for group in self.groups[1:]))

    @property
    def first_dimension(self) -> str:
        """The one to lead with: the mines side by side, if there are several."""
        return MINE if self.mines else next(iter(self.dimensions), "")

    def by(self, dimension: str) -> pd.DataFrame:
        return self.table[self.table["By"] == dimension]

    @property
    def name(self) -> str:
        """For the middle of a sentence: "round 2", but "Baseline"."""
        return Message("round {name}", name=self.title) if self.title[:1].isdigit() else self.title

    @property
    def who(self) -> str:
        who = Message("workers") if self.weighting.weighted else Message("respondents")
        return Message("{who} at {mine}", who=who, mine=self.mine) if self.mine else who

    @property
    def headline(self) -> str:
        if not self.groups:
            return Message("Results appear once five people have said how often they take risks.")
        share, (low, high) = str(self.overall.high), self.overall.interval
        if self.overall.high.reach:
            share = f"{100 * low:.0f}–{high:.0%}"
        elif self.weighting.weighted:
            share = Message("About {share}", share=share)
        if self.predicted:
            return Message(
                "{share} of {who} are in the two highest risk classes, by the model's estimate.",
                share=share,
                who=self.who,
            )
        labels = {each.value: each.label for each in self.form[LABEL].choices}
        often, oftener = (
            Message.worded({code: text.lower() for code, text in labels[number].items()})
            for number in (HIGH, HIGH + 1)
        )
        return Message(
            "{share} of {who} say that they take risks {often} or {oftener}.",
            share=share,
            who=self.who,
            often=often,
            oftener=oftener,
        )

    @property
    def margin(self) -> str:
        """What the headline rests on, and how sure it is."""
        low, high = self.overall.interval
        people, workers = self.people(self.groups[0].members), self.weighting.population or 0
        basis = Message("From {count:,} interviews", count=people)
        if self.mine:
            basis = Message("From about {count:,} interviews", count=people)
        elif self.weighting.weighted:
            basis = Message("{basis}, weighted to {count:,} workers", basis=basis, count=workers)
            if len(self.classes) > workers:
                basis = Message(
                    "{basis} (fewer than were interviewed, so check the roster)", basis=basis
                )
        if self.predicted:
            return Message("{basis}. Predictions crowd towards the middle classes.", basis=basis)
        if self.overall.high.reach:
            return Message("{basis}: too few for one figure.", basis=basis)
        return Message(
            "{basis}; likely between {low:.0%} and {high:.0%}.", basis=basis, low=low, high=high
        )

    @cached_property
    def stands_out(self) -> list[WorkerGroup]:
        """The groups with more in the two highest classes than chance explains, highest first."""
        groups = [group for group, _ in self.above_the_rest(self.high[:, None], ALPHA)]
        return sorted(groups, key=lambda group: -self.figures(group.members).high.value)

    @property
    def standing_out(self) -> str:
        if not self.stands_out:
            return Message("No group stands clearly above the rest.") if self.compared else ""
        first, *others = self.stands_out
        share, rest = (self.figures(each).high for each in (first.members, self.others(first)))
        leader = Message(
            "By {dimension}, “{name}” stands out: {share}, against {rest} of the others.",
            dimension=Message(first.dimension.lower()),
            name=first.name,
            share=str(share),
            rest=str(rest),
        )
        names = joined([Message("“{name}”", name=group.label) for group in others])
        also = Message("So does {names}.", "So do {names}.", names=names, count=len(others))
        return phrases(leader, also if others else "")

    @cached_property
    def _few_hold_the_top(self) -> bool:
        """Whether a small group, nearly all high, is most of those who are. The others' classes,
        taken from everyone's, would then give theirs."""
        return any(
            self.high[group.members].sum() > max(0.75 * group.size, 0.5 * self.high.sum())
            for group in self.groups[1:]
            if group.size < FEWEST_FOR_A_FIGURE
        )

    @cached_property
    def _keys(self) -> np.ndarray:
        return row_keys(self.rows.assign(shown=self.classes), self.form)


def surveyed_rounds(study: Study) -> dict[str, int]:
    """How many reported a class in each round that has interviews, by its key, earliest first."""
    sizes = load_responses(study).counted.groupby("round")[LABEL].count()
    return {key: int(sizes[key]) for key in rounds_in_order(study) if key in sizes}


def leading_round(rounds: dict[str, int]) -> str:
    """The latest round that is well under way, so that its first interviews displace nothing."""
    enough = min(MIN_RESPONDENTS, max(rounds.values(), default=0))
    return next((key for key in reversed(rounds) if rounds[key] >= enough), "")


def round_results(
    study: Study, round_name: str | None = None, *, predicted: bool = False, mine: str = ""
) -> RoundResults:
    """One round at a time, so that nobody counts twice. By default, the leading round."""
    # Totals taken before and after an interview would unmask a privately keyed answer.
    study.require_office("Results are in the safety officer's study, not on a laptop.")
    rounds = surveyed_rounds(study)
    key = find_round(study, round_name) if round_name else leading_round(rounds)
    if round_name and key not in rounds:
        raise MineRiskError(f"No interview is in round {round_title(study, key)} yet.")
    topics = (*TOPICS, Topic.RISK) if predicted else TOPICS
    return study.cached_for(_round_results, (key, predicted, mine), *topics)


def people_of(study: Study) -> pd.Series:
    """For each counted row, a number that one person's rounds, and copies of a row, share."""
    return study.cached(_load_people, Topic.INTERVIEWS, Topic.FORM)


def _all_factors(responses: Responses) -> list[Question]:
    """In the form's order, with a replaced one, such as `f07_v1`, after its successor."""
    places = {factor.name: place for place, factor in enumerate(responses.form.factors)}
    factors = [*responses.form.factors, *(each for each in responses.retired if each.is_factor)]
    return sorted(factors, key=lambda each: places.get(each.name.rsplit("_v", 1)[0], len(places)))


def _load_people(study: Study) -> pd.Series:
    responses = load_responses(study)
    rows = responses.counted
    names = rows["person"].where(rows["person"] != "", rows["interview"]).to_numpy(object)
    answers = rows[[factor.name for factor in _all_factors(responses)]].to_numpy(float)
    return pd.Series(independent_people(names, answers), rows.index)


def _round_results(study: Study, asked: tuple[str, bool, str]) -> RoundResults:
    key, predicted, mine = asked
    if mine:
        return round_results(study, key, predicted=predicted).at(mine)
    responses = load_responses(study)
    everyone = responses.counted[responses.counted["round"] == key]
    classes = predicted_classes(study).reindex(everyone.index) if predicted else everyone[LABEL]
    rows, weighting = everyone[classes.notna()], weigh(study, everyone)
    design = weighting.weights, weighting.strata, people_of(study)
    return RoundResults(
        form=responses.form,
        factors=[each for each in _all_factors(responses) if everyone[each.name].notna().any()],
        round=key,
        title=round_title(study, key),
        predicted=predicted,
        rows=rows,
        classes=classes.dropna().to_numpy(int),
        weighting=weighting,
        wave=Wave(*(each.reindex(rows.index).to_numpy() for each in design)),
        groups=divide(rows, responses.form, np.ones(len(rows), bool)),
    )
