"""Statistical disclosure control: the rules for what may be shown of people's answers.

- Rows: `suppress_traits` blanks traits until five rows share the rest (k-anonymity).
- Groups: `pool_small_groups` hides those of under five, and any that subtraction would reveal.
- Figures: `Rounding` caps extreme shares and rounds at random, against differencing two releases.
"""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.i18n import Message
from core.stats import wilson_interval

SMALLEST_GROUP = 5
MOST_GROUPS = 24
"""In one table. More would not fit a page, so the smallest of them are pooled."""
FEWEST_FOR_A_CLAIM = 10
"""To say that fewer stand out is as good as saying what each of them answered."""
FEWEST_FOR_A_FIGURE = 30
"""For fewer, rounding that hides one person would mislead, so a share is given as a range."""
FEWEST_FOR_PARTS = 40
HIGHEST_SHARE = 0.9
POOLED = BLANK = -1
OR_LESS, OR_MORE = "or less", "or more"

NOTE = Message(
    "To protect respondents, groups of under five are counted in with others, shares are rounded "
    "up or down by a few points, extreme ones are capped, and a small group gets only a range."
)

_STEPS = (0.01, 0.02, 0.04, 0.05, 0.1, 0.2, 0.25)


class Share(NamedTuple):
    """A share as it may be published."""

    value: float
    bound: str = ""
    """`OR_LESS` or `OR_MORE` where the share was capped."""
    reach: float = 0
    """For a small group, how far the truth may lie from `value`, which is then not shown."""

    def interval(self, size: float, step: float) -> tuple[float, float]:
        """Wilson's for this effective size, widened by the variance of rounding to `step`."""
        if np.isnan(self.value):
            return np.nan, np.nan
        variance = max(self.value * (1 - self.value), step * (1 - step))
        low, high = wilson_interval(self.value, 1 / (1 / size + step**2 / 6 / variance))
        low, high = 0 if self.bound == OR_LESS else low, 1 if self.bound == OR_MORE else high
        return round(low, 2), min(round(high, 2), 0.99)

    @property
    def figure(self) -> float:
        """For a table: within five points of the truth unless capped, or else NaN."""
        return np.nan if self.reach else self.value

    @property
    def short(self) -> str:
        """For a chart or a narrow cell."""
        text = str(self).replace(f" {OR_MORE}", "+")
        return f"<{self.value:.0%}" if self.bound == OR_LESS else text

    def __str__(self) -> str:
        low, high = self.value - self.reach, self.value + self.reach
        if self.bound == OR_MORE:
            return Message("{share:.0%} or more", share=low)
        if self.bound:
            return Message("{share:.0%} or less", share=self.value)
        return f"{100 * low:.0f}–{high:.0%}" if self.reach else f"{self.value:.0%}"


@dataclass(frozen=True)
class Rounding:
    """Unbiased random rounding of the figures about one group.

    Ordinary rounding leaks: a figure that changes between two releases must hold the one person
    who left. Here any change of the data redraws every figure's rounding, so figures also change
    where nobody left. The same data always give the same figures, so asking again gains nothing.
    """

    key: str
    """A digest of all the answers, which no reader of the results can know."""

    def of(self, *names: object) -> "Rounding":
        """An independent rounding, for the group or figure with these names."""
        return Rounding(" ".join(map(str, (self.key, *names))))

    def count(self, people: int) -> int:
        """To one of the two nearest multiples of five."""
        return SMALLEST_GROUP * math.floor(people / SMALLEST_GROUP + self.of("count")._draw)

    def fraction(self, share: float, people: int, *, headline: bool = False) -> float:
        """To one of the two nearest multiples of `share_step`. `people` is as published."""
        step = share_step(people, headline=headline)
        return round(step * math.floor(share / step + self._draw), 2)

    def share(
        self, share: float, people: int, *, headline: bool = False, after: float = 0
    ) -> Share:
        """The `fraction` who gave some answer, capped so that it is never all or none of them.

        `after` is the share of the answers listed before it, so that together they add up.
        """
        start, end = (self.fraction(x, people, headline=headline) for x in (after, after + share))
        rounded = round(end - start, 2)
        step = share_step(people, headline=headline)
        reach = step * (people < FEWEST_FOR_A_FIGURE)
        if rounded >= _cap(people):
            return Share(_cap(people), OR_MORE, reach)
        return Share(rounded, "", reach) if rounded else Share(step, OR_LESS, reach)

    def parts(self, amounts: np.ndarray, people: int, headline_from: int = 0) -> np.ndarray:
        """Shares of ordered categories, adding up to 1; all NaN if they are few or alike.

        The last so many add up to their joint `fraction`, which is a headline's for those from
        the category `headline_from` on.
        """
        exact = np.cumsum(amounts[::-1])[::-1] / amounts.sum()
        tails = np.array([self.fraction(tail, people) for tail in exact])
        headline = exact[headline_from]
        tails[exact == headline] = self.fraction(headline, people, headline=True)
        tails[:headline_from] = np.maximum(tails[:headline_from], tails[headline_from])
        parts = np.round(-np.diff(np.minimum.accumulate(tails), append=0), 2) + 0
        telling = people < FEWEST_FOR_PARTS or parts.max() >= _cap(people)
        return np.full(len(parts), np.nan) if telling else parts

    @property
    def _draw(self) -> float:
        """Uniform, and never so near 0 or 1 that floating point could move a round figure."""
        return (int.from_bytes(hashlib.sha256(self.key.encode()).digest()[:2]) + 0.5) / 2**16


def share_step(people: int, *, headline: bool = False) -> float:
    """The unit in which shares of so many people are rounded: at most 5% for a figure.

    It is about two people's worth. Except for the headline it is also most of a standard error,
    which hides one person far better and adds little to the error of sampling.
    """
    least = max(2, 0 if headline else 0.35 * people**0.5) / people
    least = min(least, 0.05 if people >= FEWEST_FOR_A_FIGURE else _STEPS[-1])
    return next(step for step in _STEPS if step >= least)


def _cap(people: int) -> float:
    return round(min(HIGHEST_SHARE, 1 - share_step(people)), 2)


def suppress_traits(traits: np.ndarray) -> np.ndarray:
    """Which cells to blank so that five rows at least share each combination of what is left.

    `traits` has shape (rows, traits) and holds codes from 0, or `BLANK` where unknown. Earlier
    columns are kept in preference to later ones. Under five rows in all are blanked entirely.
    """
    blank = np.zeros(traits.shape, bool)
    classes = [np.arange(len(traits))] if len(traits) else []
    for column, codes in enumerate(traits.T):
        split = []
        for rows in classes:
            kept = _common_values(codes[rows])
            blank[rows, column] = kept == BLANK
            split += [rows[kept == value] for value in np.unique(kept)]
        classes = split
    return blank


def _common_values(codes: np.ndarray) -> np.ndarray:
    """`codes` with rare values blanked, and enough others to hide those among."""
    sizes = np.bincount(codes - BLANK)[codes - BLANK]
    kept = np.where(sizes >= SMALLEST_GROUP, codes, BLANK)
    lacking = SMALLEST_GROUP - np.count_nonzero(kept == BLANK)
    if 0 < lacking < SMALLEST_GROUP and (kept != BLANK).any():
        smallest = np.flatnonzero(kept == kept[np.where(kept == BLANK, np.inf, sizes).argmin()])
        kept[smallest[:lacking] if len(smallest) - lacking >= SMALLEST_GROUP else smallest] = BLANK
    return kept


def pool_small_groups(
    tables: Sequence[np.ndarray], most: int | None = MOST_GROUPS
) -> list[np.ndarray]:
    """Each table's group number for each person, with `POOLED` for those of a hidden group.

    Every table covers the same people, five at least. Earlier tables keep more of their groups.
    """
    published: list[np.ndarray] = []
    for groups in tables:
        sizes = np.bincount(groups)
        largest_first = np.argsort(-sizes, kind="stable")[:most]
        shown = largest_first[sizes[largest_first] >= SMALLEST_GROUP]
        for count in range(len(shown), -1, -1):
            pooled = np.where(np.isin(groups, shown[:count]), groups, POOLED)
            if not count or not may_reveal([*published, pooled]):
                break
        published.append(pooled)
    return published


def may_reveal(tables: Sequence[np.ndarray]) -> bool:
    """False only if no sum or difference of the groups is about fewer than five people.

    A reader can work out the span of the groups' membership vectors. A vector in it that is zero
    for all but a few people is left unchanged by the projection H onto the span. So, by
    Gershgorin's theorem, some row of H has four entries whose sizes add up to 1 or more. Looking
    for that row is quick, and errs only towards hiding.
    """
    combined = np.ravel_multi_index([t - POOLED for t in tables], [t.max() + 2 for t in tables])
    _, first, sizes = np.unique(combined, return_index=True, return_counts=True)
    # People who are together in every table form one cell, which no subtraction can part.
    membership = np.hstack([t[first, None] == np.unique(t[first]) for t in tables]).astype(float)
    inverse = np.linalg.pinv(membership.T * sizes @ membership, rtol=1e-10, hermitian=True)
    few = SMALLEST_GROUP - 1
    people = np.repeat(membership[sizes <= few], sizes[sizes <= few], axis=0)
    projected = people @ inverse
    leverage = (projected * people).sum(axis=1)
    # No entry of H exceeds the geometric mean of its two leverages, which clears most rows.
    suspects = projected[few * np.sqrt(leverage * leverage.max(initial=0)) > 1 - 1e-6]
    return any(np.sort(np.abs(people @ row))[-few:].sum() > 1 - 1e-6 for row in suspects)
