"""The groups of workers that results may be shown for."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.i18n import Message, phrases
from core.privacy import POOLED, SMALLEST_GROUP, pool_small_groups
from core.survey.form.questionnaire import STRATUM, Questionnaire

EVERYONE = Message("Everyone")
NOT_GIVEN = Message("Not given")
OTHERS = Message("Other groups")
MINE = "Mine"
DIMENSIONS = {
    STRATUM: "Designation",
    "mine": MINE,
    "age_band": "Age",
    "experience_band": "Years of experience",
}
"""By column of the responses. Where two would reveal someone together, the later gives way."""
_PREFIXES = {
    MINE: Message("Mine"),
    DIMENSIONS["age_band"]: Message("Age"),
    DIMENSIONS["experience_band"]: Message("Experience"),
}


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
    def label(self) -> str:
        return _label(*self.key)

    @property
    def size(self) -> int:
        return int(self.members.sum())


def row_keys(rows: pd.DataFrame, form: Questionnaire) -> np.ndarray:
    """A hash of what each row says. Their sum keys a rounding, whatever the rows' order."""
    content = rows.select_dtypes("number").drop(columns="seconds", errors="ignore")
    content = content.dropna(axis="columns", how="all")  # Questions that a later form added.
    for column in DIMENSIONS.keys() & set(rows):
        content[column] = _group_names(rows, column, form).codes
    return pd.util.hash_pandas_object(content.sort_index(axis="columns"), index=False).to_numpy()


def divide(rows: pd.DataFrame, form: Questionnaire, scope: np.ndarray) -> list[WorkerGroup]:
    """Everyone in `scope`, then each dimension's groups, such that they give nobody away."""
    if scope.sum() < SMALLEST_GROUP:
        return []
    named = {c: _group_names(rows, c, form)[scope] for c in DIMENSIONS if c in rows}
    named = {column: names for column, names in named.items() if (names != NOT_GIVEN).any()}
    pooled = pool_small_groups([names.codes.astype(int) for names in named.values()])
    groups = [WorkerGroup(EVERYONE, EVERYONE, scope)]
    for (column, names), numbers in zip(named.items(), pooled, strict=True):
        for group in _groups(DIMENSIONS[column], names, numbers) if numbers.max() > POOLED else ():
            members = scope.copy()
            members[scope] = group.members
            groups.append(replace(group, members=members))
    return groups


def group_labels(table: pd.DataFrame) -> list[str]:
    """Names for the rows of a table by group, fit to stand in one list: "Under 5" of what?"""
    return list(map(_label, table["By"], table["Group"]))


def _label(dimension: str, name: str) -> str:
    return phrases(_PREFIXES.get(dimension, ""), name, separator=": ")


def _group_names(rows: pd.DataFrame, column: str, form: Questionnaire) -> pd.Categorical:
    values = rows[column]
    if column == STRATUM:
        names = {each.value: Message.worded(each.label) for each in form[STRATUM].choices}
    elif column == "mine":
        commonest_last = values[values != ""].value_counts(ascending=True).index
        spelling = {_folded(name): name for name in commonest_last}
        names = {name: spelling[_folded(name)] for name in sorted(commonest_last, key=_folded)}
    else:
        names = {band: Message(band) for band in values.cat.categories}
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
        name = Message("{name}, or not given", name=names.categories[known[0]])
        by_place[known[0]] = WorkerGroup(title, name, hidden, pooled=True)
    elif hidden.any():
        by_place[len(names.categories)] = WorkerGroup(title, OTHERS, hidden, pooled=True)
    return [by_place[place] for place in sorted(by_place)]
