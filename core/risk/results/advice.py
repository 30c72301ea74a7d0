"""What to address first: for everyone once, then for a group only where it really differs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.i18n import Message, phrases
from core.risk.results.claims import GROUP_ADVICE_ALPHA, steeper_in_groups
from core.risk.results.factors import (
    LESS,
    MORE,
    FactorLinks,
    factor_links,
    rated_strong,
    strong_share,
)
from core.risk.results.groups import DIMENSIONS, EVERYONE, MINE, WorkerGroup, group_labels
from core.risk.results.kinds import KindsOfRisk, kinds_of_risk
from core.risk.results.measures import Measure, measure_for
from core.risk.results.workforce import TOPICS, RoundResults, round_results
from core.study.study import Study, Topic
from core.survey.form.questionnaire import STRATUM
from core.survey.sampling.plan import designations

CAVEAT = Message(
    "These factors go together with risk taking in the answers. That does not prove that they "
    "cause it: talk them over with the crews before spending on them."
)
MOST_ADVICE = 3
KEEP_UP = Measure(
    "Protective",
    Message(
        "Those who say that this sways them take fewer risks. Ask them why, and use what you "
        "learn in training."
    ),
)

_TRAIN = Message(
    "Make this the topic of the next safety talk, and show the safe way at the workplace."
)
_COLUMNS = ["By", "Group", "Rank", "Factor", "Rated strong", "Kind", "Measure", "Goes with", "Why"]


@dataclass(frozen=True)
class Advice:
    factors: pd.DataFrame
    """Up to three rows for everyone, and for each group that differs."""
    protective: pd.DataFrame
    """Like `factors`: the protective ones that are not among everyone's three."""
    topics: pd.DataFrame
    """The kind of risk to train on: for everyone, and for each group that differs."""
    headline: str
    """Every clear factor, in the order of the advice, or why there is none."""
    training: str
    trades: dict[str, str]
    """The designations' keys, by name."""

    @property
    def for_everyone(self) -> pd.DataFrame:
        return self.factors[self.factors["By"] == EVERYONE]

    @property
    def elsewhere(self) -> str:
        """The first of the groups' own advice, a line each."""
        own = self.steps[self.steps["By"] != EVERYONE]
        names = own["Group"].where(own["By"] == MINE, own["Label"])
        lines = [
            Message("{group}: “{what}”. {why}.", group=name, what=what, why=why)
            for name, what, why in zip(names[:2], own["Address"], own["Why"], strict=False)
        ]
        if len(own) > 2:
            lines.append(Message("Advice for groups has {count} more.", count=len(own) - 2))
        return phrases(*lines, separator="\n")

    @property
    def keep_up(self) -> str:
        titles = phrases(*self.protective["Factor"], separator="; ")
        return titles and Message("Also tied to less risk taking: {factors}.", factors=titles)

    @property
    def steps(self) -> pd.DataFrame:
        """Kinds of risk and factors alike, as what to `Address`, with the group's `Label`.

        `Trade` is the key of the designation that a step is for, if it is for one.
        """
        topics = self.topics.assign(Address=self.topics["Kind of risk"], Measure=_TRAIN)
        factors = pd.concat([self.factors, self.protective])
        rows = pd.concat([topics, factors.assign(Address=factors["Factor"])], ignore_index=True)
        trades = rows["Group"].map(self.trades).where(rows["By"] == DIMENSIONS[STRATUM])
        return rows.assign(Label=group_labels(rows), Trade=trades.astype(object).fillna(""))


def advice_for(study: Study, round_name: str | None = None, mine: str = "") -> Advice:
    """With a `mine`, everyone is its workers, and of the groups' advice only its own is kept."""
    key = round_results(study, round_name).round
    return study.cached_for(_load_advice, (key, mine), *TOPICS, Topic.RISK)


def _load_advice(study: Study, asked: tuple[str, str]) -> Advice:
    (key, mine), links, rows = asked, factor_links(study, asked[0]), []
    whole, results = round_results(study, key), round_results(study, key, mine=mine)
    kinds, everywhere = kinds_of_risk(study, key, mine), kinds_of_risk(study, key)
    findings = [(g, p, links.direction(p), "") for g in results.groups[:1] for p in links.ranked]
    findings += [each for each in _differences(whole, links) if _concerns(each[0], mine)]
    differing = [each for each in everywhere.differences if _concerns(each[0], mine)]
    ranks: Counter[tuple[str, str]] = Counter()
    for group, place, direction, why in findings:
        ranks[group.key] += 1
        factor = links.factors[place]
        share = strong_share(results, group.members, factor)
        measure = KEEP_UP if direction == LESS else measure_for(study, factor)
        strong = Message("{share} say that it sways them strongly", share=str(share))
        why = phrases("" if np.isnan(share.value) else strong, why, separator=", ")
        advice = [ranks[group.key], links.title(place), share.figure, measure.kind, measure.text]
        rows.append([*group.key, *advice, direction, why])
    factors, topics = (
        pd.DataFrame(rows, columns=_COLUMNS),
        _topics(kinds, everywhere, differing),
    )
    first = topics.drop_duplicates(["By", "Group"]).set_index(["By", "Group"])["Kind of risk"]
    factors["Train on"] = [first.get(tuple(row[:2]), "") for row in rows]
    trades = {name: key for key, name in designations(study).items()}
    leading = factors["Rank"] <= MOST_ADVICE
    protective = factors[~leading & (factors["Goes with"] == LESS)][:MOST_ADVICE]
    return Advice(factors[leading], protective, topics, links.headline, kinds.headline, trades)


def _concerns(group: WorkerGroup, mine: str) -> bool:
    return not mine or group.key == (MINE, mine)


def _differences(
    results: RoundResults, links: FactorLinks
) -> Iterator[tuple[WorkerGroup, int, str, str]]:
    """A group, a factor's place, its direction, and what sets the group apart."""
    if not links.enough or not results.compared:
        return
    known = results.rows.index.isin(links.rows)
    rows, groups = results.rows[known], results.compared
    found = links.found._replace(residuals=links.found.residuals[links.rows.isin(rows.index)])
    answers = rows[[factor.name for factor in links.factors]].to_numpy(float)
    masks = np.array([group.members[known] for group in groups])
    steeper = steeper_in_groups(answers, found, masks, results.wave.people[known])
    for row, place in np.argwhere(steeper):
        yield groups[row], place, MORE, Message("and it goes with risk taking more than elsewhere")
    if raising := [place for place in links.ranked if links.direction(place) == MORE]:
        flags = np.column_stack([rated_strong(results, links.factors[each]) for each in raising])
        said = {(groups[row].key, place) for row, place in np.argwhere(steeper)}
        for group, column in results.above_the_rest(flags, GROUP_ADVICE_ALPHA):
            if (group.key, place := raising[column]) not in said:
                rest = strong_share(results, results.others(group), links.factors[place])
                yield group, place, MORE, Message("against {rest} of the others", rest=str(rest))


def _topics(
    kinds: KindsOfRisk, whole: KindsOfRisk, differing: list[tuple[WorkerGroup, int | str]]
) -> pd.DataFrame:
    rows = []
    for kind in kinds.leading:
        share = kinds.share(kinds.results.groups[0].members, kind)
        why = Message("Named by {share}", share=str(share))
        rows.append([EVERYONE, EVERYONE, kinds.labels[kind], why])
    for group, kind in differing:
        share, rest = (whole.share(m, kind) for m in (group.members, whole.results.others(group)))
        why = Message(
            "Named by {share}, against {rest} of the others", share=str(share), rest=str(rest)
        )
        rows.append([*group.key, whole.labels[kind], why])
    return pd.DataFrame(rows, columns=["By", "Group", "Kind of risk", "Why"])
