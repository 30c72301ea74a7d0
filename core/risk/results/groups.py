"""The groups of workers that results may be shown for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.privacy import POOLED, SMALLEST_GROUP, Rounding, pool_small_groups
from core.survey.form.questionnaire import STRATUM, Questionnaire

EVERYONE = "Everyone"
NOT_GIVEN = "Not given"
OTHERS = "Other groups"
DIMENSIONS = {
    STRATUM: "Designation",
    "mine": "Mine",
    "age_band": "Age",
    "experience_band": "Years of experience",
}
"""By column of the responses. Where two would reveal someone together, the later gives way."""


@dataclass(frozen=True)
class WorkerGroup:
    dimension: str
    """One of the titles in `DIMENSIONS`, or `EVERYONE`."""
    name: str
    members: np.ndarray
    """A mask over the rows that were divided."""
    pooled: bool = False

    @property
    def key(self) -> tuple[str, str]:
        return self.dimension, self.name

    @property
    def seed(self) -> tuple[str, ...]:
        """For its rounding: a group that holds everyone must get everyone's figures."""
        return () if self.whole else self.key

    @property
    def whole(self) -> bool:
        return bool(self.members.all())


def rounding_for(rows: pd.DataFrame, form: Questionnaire) -> Rounding:
    """Keyed by what the rows say, in any order: the same answers give the same figures anywhere."""
    content = rows.select_dtypes("number").drop(columns="seconds", errors="ignore")
    for column in DIMENSIONS.keys() & set(rows):
        content[column] = _group_names(rows, column, form).codes
    hashes = pd.util.hash_pandas_object(content.sort_index(axis="columns"), index=False)
    return Rounding(str(hashes.to_numpy().sum()))


def divide(rows: pd.DataFrame, form: Questionnaire) -> list[WorkerGroup]:
    """Everyone, then each dimension's groups, such that together they give nobody away."""
    if len(rows) < SMALLEST_GROUP:
        return []
    named = {column: _group_names(rows, column, form) for column in DIMENSIONS if column in rows}
    named = {column: names for column, names in named.items() if (names != NOT_GIVEN).any()}
    pooled = pool_small_groups([names.codes.astype(int) for names in named.values()])
    groups = [WorkerGroup(EVERYONE, EVERYONE, np.ones(len(rows), bool))]
    for (column, names), numbers in zip(named.items(), pooled, strict=True):
        if (numbers != POOLED).any():
            groups += _groups(DIMENSIONS[column], names, numbers)
    return groups


def group_labels(table: pd.DataFrame) -> list[str]:
    """Names for the rows of a table by group, fit to stand in one list: "Under 5" of what?"""
    prefixes = dict(zip(DIMENSIONS.values(), ("", "Mine: ", "Age: ", "Experience: "), strict=True))
    pairs = zip(table["By"], table["Group"], strict=True)
    return [prefixes.get(dimension, "") + name for dimension, name in pairs]


def _group_names(rows: pd.DataFrame, column: str, form: Questionnaire) -> pd.Categorical:
    values = rows[column]
    if column == STRATUM:
        names = form[STRATUM].labels()
    elif column == "mine":
        commonest_last = values[values != ""].value_counts(ascending=True).index
        spelling = {_folded(name): name for name in commonest_last}
        names = {name: spelling[_folded(name)] for name in sorted(commonest_last, key=_folded)}
    else:
        names = {band: band for band in values.cat.categories}
    order = list(dict.fromkeys([*names.values(), NOT_GIVEN]))
    return pd.Categorical(values.map(names).astype(object).fillna(NOT_GIVEN), order)


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())


def _groups(title: str, names: pd.Categorical, numbers: np.ndarray) -> list[WorkerGroup]:
    hidden = numbers == POOLED
    by_place = {
        place: WorkerGroup(title, names.categories[place], numbers == place)
        for place in np.unique(numbers[~hidden])
    }
    known = names.codes[hidden & (names != NOT_GIVEN)]
    if len(set(known)) == 1 and SMALLEST_GROUP <= len(known) < hidden.sum():
        # The usual case: a few declined the question, and one whole group shelters them.
        name = f"{names.categories[known[0]]}, or not given"
        by_place[known[0]] = WorkerGroup(title, name, hidden, pooled=True)
    elif hidden.any():
        by_place[len(names.categories)] = WorkerGroup(title, OTHERS, hidden, pooled=True)
    return [by_place[place] for place in sorted(by_place)]
