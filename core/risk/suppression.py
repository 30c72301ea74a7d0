"""Hiding groups of under five people, and those that subtraction would reveal.

Whoever reads several tables about the same people can add and subtract their rows. What they can
work out is the span of the rows' membership vectors. It gives a few people away if it holds a
vector that is zero for everyone else.
"""

from collections.abc import Sequence

import numpy as np

SMALLEST_GROUP = 5
MOST_GROUPS = 24
"""In one table. More would not fit a page, so the smallest of them are pooled."""

POOLED = -1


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

    Such a vector is left unchanged by the projection H onto the span. So, by Gershgorin's
    theorem, some row of H has four entries whose sizes add up to 1 or more. Looking for that row
    is quick, and errs only towards hiding.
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
