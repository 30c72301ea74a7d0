"""Answers as the arrays that a model takes. Columns go by a question's key, never its name."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from core.study.study import Study
from core.survey.form.answers import Answers
from core.survey.form.questionnaire import Question
from core.survey.form.versions import all_forms

if TYPE_CHECKING:
    import pandas as pd

    from core.survey.records.responses import Responses


def factor_questions(study: Study, keys: Sequence[str]) -> list[Question]:
    """The question behind each key, in its latest wording."""
    by_key = {q.key: q for form in all_forms(study).values() for q in form.questions}
    return [by_key[key] for key in keys]


def from_answers(answers: Sequence[Answers], keys: Sequence[str]) -> np.ndarray:
    """Shape (respondents, keys), with NaN where declined, off the scale or not asked."""
    given = [
        [None if isinstance(a := each.get(key), str) else a for key in keys] for each in answers
    ]
    return np.array(given, dtype=float).reshape(len(answers), len(keys))


def from_responses(responses: Responses, rows: pd.DataFrame, keys: Sequence[str]) -> np.ndarray:
    """The same for some of the rows of a study's responses."""
    names = {q.key: q.name for q in (*responses.form.questions, *responses.retired)}
    return np.asarray(rows[[names[key] for key in keys]], float)


def answered(answers: np.ndarray) -> np.ndarray:
    """How many factors each respondent answered."""
    return np.count_nonzero(~np.isnan(answers), axis=1)


def fingerprints(answers: np.ndarray) -> np.ndarray:
    """A number for each row, which two rows share only if their answers are the same."""
    multipliers = np.frombuffer(hashlib.shake_128(b"answers").digest(8 * answers.shape[1]), "<i8")
    return np.nan_to_num(answers).astype(np.int64) @ multipliers
