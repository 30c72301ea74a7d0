"""Signs that an interview's answers may not be a respondent's own. Arrays in, masks out."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.survey.records.copies import copied_pairs, level_counts

Mask = NDArray[np.bool_]

FEWEST_FACTORS = 8
"""With fewer answered, no pattern is surprising."""
SECONDS_PER_QUESTION = 3
"""Reading the shortest question aloud and hearing the answer takes longer than this."""
FEWEST_BY_INTERVIEWER = 10


def one_answer(levels: NDArray[np.uint8]) -> Mask:
    """Rows of `levels` (interviews by factors, 0 for none) with one answer to every factor."""
    counts = level_counts(levels)
    answered = counts.sum(axis=1)
    return np.asarray((answered >= FEWEST_FACTORS) & (counts.max(axis=1) == answered))


def too_fast(seconds: NDArray[np.float64], answered: NDArray[np.int64]) -> Mask:
    return seconds < SECONDS_PER_QUESTION * answered


def near_copies(levels: NDArray[np.uint8], people: NDArray[np.int64]) -> Mask:
    """Rows that are too like another person's to be their own."""
    pairs, copied = copied_pairs(levels), np.zeros(len(levels), dtype=bool)
    copied[pairs[:, people[pairs[0]] != people[pairs[1]]]] = True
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
