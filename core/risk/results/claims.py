"""The statistical tests behind every claim about a workforce. Arrays in, verdicts out.

Each function holds its rate of false alarms over all the groups or factors that it looks at.
`benchmarks/claims.py` measures those rates.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.stats import ALPHA, Z_95, stratum_variances, t_tail

FACTOR_ALPHA = 0.02
GROUP_ADVICE_ALPHA = 0.005
"""For each of the two ways in which a group may differ. With `FACTOR_ALPHA`, under 5% in all."""
GROUP_CHANGE_ALPHA = 0.01
"""For groups' changes while everyone's is within chance; once it is not, they get `ALPHA`."""
FEWEST_FOR_A_SLOPE = 20
LARGE_SAMPLE = 100


def holm(p_values: Sequence[float] | np.ndarray, alpha: float = ALPHA) -> np.ndarray:
    """Which hypotheses Holm's procedure rejects, with a chance of `alpha` of any false one."""
    p = np.asarray(p_values, float)
    order, rejected = np.argsort(p), np.zeros(p.size, bool)
    rejected[order] = np.logical_and.accumulate(p[order] * np.arange(p.size, 0, -1) < alpha)
    return rejected


class Wave(NamedTuple):
    """How one round's respondents were sampled. Each field has shape (respondents,)."""

    weights: np.ndarray
    strata: np.ndarray
    """Numbered from 0."""
    people: np.ndarray
    """Equal for one person's rounds, and for rows too alike to be independent."""

    def of(self, members: np.ndarray) -> "Wave":
        return Wave(*(field[members] for field in self))

    def effective_size(self, members: np.ndarray) -> float:
        """Kish's: how many independent, equally weighted respondents `members` are worth."""
        rows = np.flatnonzero(members)
        person = np.unique(self.people[rows], return_inverse=True)[1]
        weights = np.bincount(person, self.weights[rows])
        return float(weights.sum() ** 2 / (weights @ weights)) if weights.size else 0.0

    def mean(self, values: np.ndarray, members: np.ndarray) -> np.ndarray:
        """The weighted mean of `values` (respondents, ...) over `members`."""
        rows = np.flatnonzero(members)  # Taking by position is several times as quick as by mask.
        return np.asarray(self.weights[rows] @ values.take(rows, axis=0) / self.weights[rows].sum())


def above_the_rest(
    flags: np.ndarray, groups: np.ndarray, wave: Wave, alpha: float = ALPHA
) -> np.ndarray:
    """Which of `groups` (groups, respondents) have more of which `flags` (respondents, flags).

    Fisher's exact test of each group against everyone else, one-sided, on effective counts.
    Returns shape (groups, flags).
    """
    p_values = np.ones((len(groups), flags.shape[1]))
    for row, members in zip(p_values, groups, strict=True):
        if members.any() and not members.all():
            inside, outside = (round(wave.effective_size(side)) for side in (members, ~members))
            hits = np.rint(inside * wave.mean(flags, members)).astype(int)
            others = np.rint(outside * wave.mean(flags, ~members)).astype(int)
            row[:] = [_fisher(*each, inside, outside) for each in zip(hits, others, strict=True)]
    return holm(p_values.ravel(), alpha).reshape(p_values.shape)


def _fisher(hits: int, others: int, inside: int, outside: int) -> float:
    """The hypergeometric chance that so many of all the hits, or more, fall inside."""
    total = hits + others
    counts = np.arange(max(0, total - outside), min(inside, total) + 1)
    below = counts[:-1]
    ratios = (inside - below) * (total - below) / ((below + 1) * (outside - total + below + 1))
    logs = np.append(0, np.log(ratios).cumsum())
    chances = np.exp(logs - logs.max())
    return float(chances[counts >= hits].sum() / chances.sum())


def leads(first: np.ndarray, second: np.ndarray, members: np.ndarray, wave: Wave) -> bool:
    """Whether the commonest answer is ahead of the runner-up beyond chance, given their flags.

    A two-sided sign test of those two is enough, however many other answers there are.
    """
    gaps = first - second
    lead, spread = wave.mean(gaps, members), wave.mean(gaps**2, members)
    return bool(lead > Z_95 * np.sqrt(spread / wave.effective_size(members)))


class Contrast(NamedTuple):
    estimate: float
    error: float
    """The standard error."""
    p_value: float
    """Two-sided."""


class Panel:
    """Two rounds, in which some, all or none of the people are the same.

    Tests are design-based, as R's `svyttest`: weighted means, Taylor's linearization, and a
    person as the sampling unit, which pairs those who were seen twice.
    """

    def __init__(self, before: Wave, after: Wave) -> None:
        self._waves = before, after
        people, units = np.unique(np.append(before.people, after.people), return_inverse=True)
        self._units = np.split(units, [len(before.people)])
        # Those seen in one round only are strata of their own: each round's size is fixed.
        strata = np.zeros((2, len(people)), int)
        for row, wave, unit in zip(strata, self._waves, self._units, strict=True):
            row[unit] = wave.strata + 1
        pairs = strata[0] * (strata[1].max(initial=0) + 1) + strata[1]
        self._strata = np.unique(pairs, return_inverse=True)[1]

    def change(self, before: np.ndarray, after: np.ndarray) -> Contrast:
        """The change in a mean. A value is NaN for anyone who is not to count."""
        return self._contrast([(-1, 0, before), (1, 1, after)])

    def change_against_rest(
        self, before: np.ndarray, after: np.ndarray, inside: tuple[np.ndarray, np.ndarray]
    ) -> Contrast:
        """A group's change less everyone else's. `inside` is its mask in each round."""
        return self._contrast(
            [
                (sign * side, wave, np.where(members, values, np.nan))
                for sign, wave, values in ((-1, 0, before), (1, 1, after))
                for side, members in ((1, inside[wave]), (-1, ~inside[wave]))
            ]
        )

    def changes(
        self, before: np.ndarray, after: np.ndarray, groups: Sequence[tuple[np.ndarray, np.ndarray]]
    ) -> tuple[list[Contrast], np.ndarray]:
        """Each group's change, and whether it is beyond chance. The first group is everyone."""
        found = [
            self.change(np.where(then, before, np.nan), np.where(now, after, np.nan))
            for then, now in groups
        ]
        overall, *others = (each.p_value for each in found)
        alpha = ALPHA if overall < ALPHA else GROUP_CHANGE_ALPHA
        return found, np.append(overall < ALPHA, holm(others, alpha))

    def _contrast(self, terms: Sequence[tuple[int, int, np.ndarray]]) -> Contrast:
        """The sum of some signed means, each given as its sign, its wave and its values."""
        estimate, count = 0.0, len(self._strata)
        influence, loads = np.zeros(count), []
        for sign, wave, values in terms:
            known = ~np.isnan(values)
            if not known.any():
                return Contrast(np.nan, np.nan, 1.0)
            units, weights = self._units[wave][known], self._waves[wave].weights[known]
            weights = weights / weights.sum()
            mean = weights @ values[known]
            estimate += sign * mean
            influence += sign * np.bincount(units, weights * (values[known] - mean), count)
            loads.append(np.bincount(units, weights, count))
        variance = stratum_variances(influence, self._strata).sum()
        spreads, counted = np.square(loads).sum(axis=1), np.any(loads, axis=0)
        if spreads.max() > 1 / LARGE_SAMPLE or variance < 1e-12:
            # A few people may all agree by luck, which Wald's variance takes for certainty.
            # The score test's, with the means moved to where nothing changed, does not.
            under_null = influence + estimate * (spreads / spreads.sum()) @ np.array(loads)
            variance = max(variance, under_null @ under_null)
        degrees = max(1, counted.sum() - len(np.unique(self._strata[counted])) - 1)
        error = float(np.sqrt(variance))
        p_value = 2 * t_tail(abs(estimate) / (error + 1e-12), degrees)
        return Contrast(float(estimate), error, float(p_value))


class Associations(NamedTuple):
    """How the factors go with the class."""

    slopes: np.ndarray
    """(factors,): classes for each point of a rating, with the clear factors held fixed."""
    weights: np.ndarray
    """(factors,): how far a rating moves a person's expected class, on average."""
    clear: np.ndarray
    """(factors,): whether the slope is beyond chance."""
    residuals: np.ndarray
    """(respondents,): the part of each class that the clear factors do not explain."""


def associations(
    answers: np.ndarray, classes: np.ndarray, people: np.ndarray, blocks: np.ndarray
) -> Associations:
    """Stepwise regression of the class on `answers` (respondents, factors), with NaN for none.

    A factor enters and stays only if it passes Bonferroni's bound given the others that did, so
    one that merely resembles a real factor is left out. Respondents are compared within their
    `blocks`, numbered from 0, and each person counts once.
    """
    rows = _centred(np.column_stack([answers, classes]), blocks)
    means = _person_means(rows, people)
    products, degrees = means.T @ means, len(means) - len(np.unique(blocks))
    bound = FACTOR_ALPHA / max(1, int(np.sum(products.diagonal()[:-1] > 1e-9)))
    clear = np.zeros(answers.shape[1], bool)
    for _ in range(2 * len(clear) + 1):
        slopes, p_values = _partial_tests(products, clear, degrees)
        if (p_values[clear] >= bound).any():
            clear[np.where(clear, p_values, 0).argmax()] = False
        elif (p_values[~clear] < bound).any():
            clear[np.where(clear, 1, p_values).argmin()] = True
        else:
            break
    weights = np.abs(slopes) * np.abs(rows[:, :-1]).mean(axis=0)
    return Associations(slopes, weights, clear, rows[:, -1] - rows[:, :-1] @ (slopes * clear))


def _partial_tests(
    products: np.ndarray, held: np.ndarray, degrees: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each factor's slope and two-sided p-value, given the other `held` factors.

    `products` are the cross-products of the centred factors, with the class last.
    """
    chosen = np.flatnonzero(held)
    inverse = np.linalg.inv(products[np.ix_(chosen, chosen)])
    left = products - products[:, chosen] @ inverse @ products[chosen]
    spreads = np.where(left.diagonal()[:-1] > 1e-6, left.diagonal()[:-1], np.inf)
    slopes = left[:-1, -1] / spreads
    slopes[chosen], spreads[chosen] = inverse @ products[chosen, -1], 1 / inverse.diagonal()
    explained = slopes**2 * np.nan_to_num(spreads, posinf=0)
    unexplained = np.maximum(left[-1, -1] - explained * ~held, 1e-9)
    free = np.maximum(degrees - len(chosen) - ~held, 1)
    return slopes, 2 * t_tail(np.sqrt(explained / unexplained * free), free)


def steeper_in_groups(
    answers: np.ndarray, found: Associations, groups: np.ndarray, people: np.ndarray
) -> np.ndarray:
    """Which factors go with more risk taking in a group than they do overall: (groups, factors)."""
    p_values = np.ones((len(groups), answers.shape[1]))
    for row, members in zip(p_values, groups, strict=True):
        if members.all() or len(np.unique(people[members])) < FEWEST_FOR_A_SLOPE:
            continue
        rows = np.column_stack([answers[members], found.residuals[members]])
        means = _person_means(_centred(rows, np.zeros(len(rows), int)), people[members])
        slopes, both_ways = _partial_tests(means.T @ means, found.clear & False, len(means) - 1)
        rising = (slopes > 0) & (slopes + found.slopes * found.clear > 0)
        row[rising] = both_ways[rising] / 2
    return holm(p_values.ravel(), GROUP_ADVICE_ALPHA).reshape(p_values.shape)


def _centred(rows: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """Each value less its block's mean; a missing one counts as that mean."""
    known = ~np.isnan(rows)
    means = _sums(np.nan_to_num(rows), blocks) / np.maximum(_sums(known, blocks), 1)
    return np.where(known, rows - means[blocks], 0)


def _person_means(rows: np.ndarray, people: np.ndarray) -> np.ndarray:
    _, person, sizes = np.unique(people, return_inverse=True, return_counts=True)
    return np.asarray(_sums(rows, person) / sizes[:, None])


def _sums(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(labels, column) for column in rows.T])
