"""Signs that an interview's answers may not be a respondent's own. Arrays in, masks out."""

import itertools

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Mask = NDArray[np.bool_]

FEWEST_FACTORS = 8
"""With fewer answered, no pattern is surprising."""
SECONDS_PER_QUESTION = 3
"""Reading the shortest question aloud and hearing the answer takes longer than this."""
FEWEST_BY_INTERVIEWER = 10


def one_answer(levels: NDArray[np.uint8]) -> Mask:
    """Rows of `levels` (interviews by factors, 0 for none) with one answer to every factor."""
    counts = _level_counts(levels)
    answered = counts.sum(axis=1)
    return np.asarray((answered >= FEWEST_FACTORS) & (counts.max(axis=1) == answered))


def too_fast(seconds: NDArray[np.float64], answered: NDArray[np.int64]) -> Mask:
    return seconds < SECONDS_PER_QUESTION * answered


def unusual_answers(levels: NDArray[np.uint8]) -> NDArray[np.int64]:
    """How many of each row's answers are not its commonest one."""
    counts = _level_counts(levels)
    return np.asarray(counts.sum(axis=1) - counts.max(axis=1))


def near_copies(levels: NDArray[np.uint8], people: NDArray[np.int64]) -> Mask:
    """Rows that differ from another person's in at most one factor of twelve.

    Only varied rows count: those who mostly give one answer resemble each other by chance.
    """
    levels = levels[:, levels.any(axis=0)]
    varied = np.flatnonzero(unusual_answers(levels) >= max(FEWEST_FACTORS, 0.45 * levels.shape[1]))
    allowed = levels.shape[1] // 12
    copied = np.zeros(len(levels), dtype=bool)
    if not len(varied):
        return copied
    # Two rows with at most `allowed` differences agree wholly on one of `allowed + 1` blocks,
    # so only rows that share a block are compared.
    for block in range(allowed + 1):
        part = np.ascontiguousarray(levels[varied, block :: allowed + 1])
        buckets = np.unique(part.view(f"V{part.shape[1]}").ravel(), return_inverse=True)[1]
        order = np.argsort(buckets)
        rows, buckets = varied[order], np.append(buckets[order], -1)
        places = np.arange(len(rows))
        for gap in itertools.count(1):
            places = places[buckets[places] == buckets[places + gap]]
            first, second = rows[places], rows[places + gap]
            if copied[first].all() and copied[second].all():
                break
            close = (levels[first] != levels[second]).sum(axis=1) <= allowed
            twins = close & (people[first] != people[second])
            copied[first[twins]] = copied[second[twins]] = True
    return copied


def stands_apart(traits: pd.DataFrame, interviewers: pd.Series, strata: pd.Series) -> Mask:
    """Rows of an interviewer whose interviews differ from the typical interviewer's in a trait.

    The gap must be both large (0.8 of the spread between one interviewer's respondents) and
    beyond chance (four standard errors), after allowing for the strata that each one met.
    It takes three interviewers to say which is the odd one.
    """
    sizes = interviewers[interviewers != ""].value_counts()
    compared = interviewers.isin(sizes.index[sizes >= FEWEST_BY_INTERVIEWER])
    if interviewers[compared].nunique() < 3:
        return np.zeros(len(traits), dtype=bool)
    residuals = traits - traits.groupby(strata, dropna=False).transform("mean")
    each = residuals[compared].groupby(interviewers[compared])
    gap = (each.mean() - each.mean().median()).abs() / each.std().median()
    error = np.sqrt(1 / each.count() + 1 / each.count().median())
    odd = ((gap > 0.8) & (gap > 4 * error)).any(axis=1)
    return np.asarray(interviewers.isin(odd.index[odd]))


def _level_counts(levels: NDArray[np.uint8]) -> NDArray[np.int64]:
    highest = int(levels.max(initial=1))
    return np.stack([(levels == level).sum(axis=1) for level in range(1, highest + 1)], axis=1)
