"""Which kinds of risk people take most: the topics to train on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.i18n import Message
from core.privacy import Share
from core.risk.results.choices import ChoiceShares
from core.risk.results.claims import leads
from core.risk.results.groups import WorkerGroup, group_labels
from core.risk.results.workforce import TOPICS, round_results
from core.stats import ALPHA
from core.study.study import Study
from core.survey.form.questionnaire import RISK_TYPE
from core.text import joined

KINDS_NOTE = Message(
    "The share of each group who name it as the risk they take most. A star marks a group that "
    "names it more often than the others, beyond chance. Small groups are left out."
)
_NO_TOPIC = ("none", "other")


@dataclass(frozen=True)
class KindsOfRisk(ChoiceShares):
    name: str = RISK_TYPE

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each group and kind: the share of those who answered who name it."""
        differing = {(group.key, kind) for group, kind in self.differences}
        rows = [
            [*group.key, label, share.figure, share.bound, (group.key, kind) in differing]
            for group in self.results.groups
            for kind, label in self.labels.items()
            for share in [self.share(group.members, kind)]
        ]
        columns = ["By", "Group", "Kind of risk", "Share", "Capped", "Stands out"]
        return pd.DataFrame(rows, columns=columns).dropna(subset="Share")

    @cached_property
    def by_group(self) -> pd.DataFrame:
        """`table` with a row for each group, and a column of text for each topic."""
        table = self.table[self.table["Kind of risk"].isin([self.labels[k] for k in self.topics])]
        if table.empty:
            return table
        rows = table[["Share", "Capped", "Stands out"]].itertuples(index=False)
        texts = [Share(share, bound).short + " *" * starred for share, bound, starred in rows]
        cells = table.assign(Group=group_labels(table), cell=texts)
        wide = cells.pivot_table("cell", "Group", "Kind of risk", "first", sort=False)
        return wide.rename_axis(columns=None).reset_index()

    @cached_property
    def topics(self) -> list[int | str]:
        """The kinds that can be trained on and that someone names, commonest first."""
        kinds = [kind for kind in self.labels if kind not in _NO_TOPIC]
        shares = {kind: self.results.wave.mean(self.flags[kind], self.answered) for kind in kinds}
        return sorted(filter(shares.__getitem__, kinds), key=lambda kind: -shares[kind])

    @cached_property
    def differences(self) -> list[tuple[WorkerGroup, int | str]]:
        """Each group that names a kind more often than the others do, beyond chance."""
        if not self.topics:
            return []
        flags = np.column_stack([self.flags[kind] for kind in self.topics])
        found = self.results.above_the_rest(flags, ALPHA)
        return [(group, self.topics[column]) for group, column in found]

    @cached_property
    def leading(self) -> list[int | str]:
        """The topic that is clearly named most, or else the two that are shown highest."""
        flags = [self.flags[kind] for kind in self.topics[:2]]
        if len(flags) < 2 or leads(flags[0], flags[1], self.answered, self.results.wave):
            return self.topics[:1]
        everyone = self.results.groups[0].members
        return sorted(self.topics, key=lambda kind: -self.share(everyone, kind).value)[:2]

    @property
    def headline(self) -> str:
        if not self.leading:
            return ""
        everyone = self.results.groups[0].members
        named = [
            Message(
                "“{name}” ({note})", name=self.labels[kind], note=str(self.share(everyone, kind))
            )
            for kind in self.leading
        ]
        if len(named) > 1:
            return Message(
                "No kind of risk clearly leads. Train on those named most: {kinds}.",
                kinds=joined(named),
            )
        return Message("Train first on the kind of risk that is named most: {kind}.", kind=named[0])


def kinds_of_risk(study: Study, round_key: str, mine: str = "") -> KindsOfRisk:
    """As reported, and kept with all that has been worked out from it."""
    return study.cached_for(_load_kinds, (round_key, mine), *TOPICS)


def _load_kinds(study: Study, asked: tuple[str, str]) -> KindsOfRisk:
    return KindsOfRisk(round_results(study, asked[0], mine=asked[1]))
