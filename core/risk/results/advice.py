"""What to address first: for everyone once, then for a group only where it really differs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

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
from core.risk.results.kinds import KindsOfRisk
from core.risk.results.measures import Measure, all_measures
from core.risk.results.workforce import TOPICS, RoundResults, round_results
from core.study.study import Study, Topic
from core.survey.form.questionnaire import STRATUM
from core.survey.sampling.plan import designations

CAVEAT = (
    "These factors go together with risk taking in the answers. That does not prove that they "
    "cause it: talk them over with the crews before spending on them."
)
MOST_ADVICE = 3
KEEP_UP = Measure(
    "Protective",
    "Those who rate this highly take fewer risks. Ask them what helps, keep it going, and give "
    "the other crews the same.",
)

_TRAIN = "Make this the topic of the next safety talk, and show the safe way at the workplace."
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
    def keep_up(self) -> str:
        titles = "; ".join(self.protective["Factor"])
        return titles and f"Also protective, so worth keeping up: {titles}."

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
    """With a `mine`, the groups' advice is narrowed to that mine's."""
    key = round_results(study, round_name).round
    advice = study.cached_for(_load_advice, key, *TOPICS, Topic.RISK)
    if not mine:
        return advice
    factors, topics = (
        rows[(rows["By"] == EVERYONE) | ((rows["By"] == MINE) & (rows["Group"] == mine))]
        for rows in (advice.factors, advice.topics)
    )
    return replace(advice, factors=factors, topics=topics)


def _load_advice(study: Study, round_key: str) -> Advice:
    results, links = round_results(study, round_key), factor_links(study)
    kinds, measures, rows = KindsOfRisk(results), all_measures(study), []
    ranks: Counter[tuple[str, str]] = Counter()
    for group, place, direction, why in _findings(results, links) if results.groups else ():
        ranks[group.key] += 1
        factor = links.factors[place]
        share = strong_share(results, group.members, factor)
        measure = KEEP_UP if direction == LESS else measures[factor.name]
        strong = "" if np.isnan(share.value) else f"A strong influence for {share}"
        advice = [ranks[group.key], links.title(place), share.value, measure.kind, measure.text]
        rows.append([*group.key, *advice, direction, f"{strong}{why}".lstrip(", ")])
    factors, topics = pd.DataFrame(rows, columns=_COLUMNS), _topics(kinds)
    first = topics.drop_duplicates(["By", "Group"]).set_index(["By", "Group"])["Kind of risk"]
    factors["Train on"] = [first.get(tuple(row[:2]), "") for row in rows]
    trades = {name: key for key, name in designations(study).items()}
    leading = factors["Rank"] <= MOST_ADVICE
    protective = factors[~leading & (factors["Goes with"] == LESS)][:MOST_ADVICE]
    return Advice(factors[leading], protective, topics, links.headline, kinds.headline, trades)


def _findings(
    results: RoundResults, links: FactorLinks
) -> Iterator[tuple[WorkerGroup, int, str, str]]:
    """A group, a factor's place, its direction, and what sets the group apart."""
    for place in links.ranked:
        yield results.groups[0], place, links.direction(place), ""
    if not links.enough or not results.compared:
        return
    known = results.rows.index.isin(links.rows)
    rows, groups = results.rows[known], results.compared
    found = links.found._replace(residuals=links.found.residuals[links.rows.isin(rows.index)])
    answers = rows[[factor.name for factor in links.factors]].to_numpy(float)
    masks = np.array([group.members[known] for group in groups])
    steeper = steeper_in_groups(answers, found, masks, results.wave.people[known])
    for row, place in np.argwhere(steeper):
        yield groups[row], place, MORE, ", and more closely tied to risk taking than elsewhere"
    if raising := [place for place in links.ranked if links.direction(place) == MORE]:
        flags = np.column_stack([rated_strong(results, links.factors[each]) for each in raising])
        said = {(groups[row].key, place) for row, place in np.argwhere(steeper)}
        for group, column in results.above_the_rest(flags, GROUP_ADVICE_ALPHA):
            if (group.key, place := raising[column]) not in said:
                rest = strong_share(results, results.others(group), links.factors[place])
                yield group, place, MORE, f", against {rest} of the others"


def _topics(kinds: KindsOfRisk) -> pd.DataFrame:
    results, rows = kinds.results, []
    for group, kind in [*zip(results.groups[:1], kinds.topics, strict=False), *kinds.differences]:
        why = f"Named by {kinds.share(group.members, kind)}"
        if group.dimension != EVERYONE:
            why += f", against {kinds.share(results.others(group), kind)} of the others"
        rows.append([*group.key, kinds.labels[kind], why])
    return pd.DataFrame(rows, columns=["By", "Group", "Kind of risk", "Why"])
