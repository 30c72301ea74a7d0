"""Risk classes across the workforce in one round."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.errors import MineRiskError
from core.risk.groups import EVERYONE, Group, divide, leading_round, surveyed_rounds
from core.risk.learning.check import wilson_interval
from core.risk.scores import predicted_classes
from core.study.study import Study
from core.survey.questionnaire import LABEL, RISK_CLASSES, Questionnaire
from core.survey.responses import load_responses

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
        share = self.table[HIGH_SHARE].iloc[0]
        if self.predicted:
            return f"The model puts {share:.0%} of respondents in the two highest risk classes."
        labels = self.form[LABEL].labels()
        often = " or ".join(labels[number].lower() for number in RISK_CLASSES if number >= HIGH)
        return f"{share:.0%} of respondents say that they take risks {often}."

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
    def overall(self) -> list[int]:
        return list(self.by(EVERYONE)[CLASS_NAMES].iloc[0])


def workforce_of(
    study: Study, round_name: str | None = None, *, predicted: bool = False
) -> Workforce:
    """One round at a time, so that nobody counts twice. By default, the leading round."""
    responses, rounds = load_responses(study), surveyed_rounds(study)
    spelling = {name.casefold(): name for name in rounds}
    if round_name and round_name.casefold() not in spelling:
        held = ", ".join(rounds) or "none yet"
        raise MineRiskError(f"No interview is in round {round_name}. The rounds are: {held}.")
    name = spelling[round_name.casefold()] if round_name else leading_round(rounds)
    rows = responses.counted
    classes = predicted_classes(study).reindex(rows.index) if predicted else rows[LABEL]
    kept = (rows["round"] == name) & classes.notna()
    rows = rows[kept]
    groups = divide(rows, responses.form)
    return Workforce(responses.form, name, predicted, rows, classes[kept].to_numpy(int), groups)
