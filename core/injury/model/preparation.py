"""Prepares the reader for training, and the cases as the models will see them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from core.injury.model.cases import Cases
from core.injury.model.chunks import chunks, equal_parts, tracked
from core.injury.model.coder import SUGGESTED_FIELDS, Coder, code_positions, train_coder
from core.injury.model.facts import Facts
from core.injury.model.inputs import Inputs
from core.injury.model.reader import Reader
from core.injury.register.fields import FIELDS
from core.injury.text.tokens import words_of
from core.injury.text.vocabulary import Vocabulary
from core.progress import Progress

_LEAST_CASES_FOR_CODE = 3
_MOST_NEW_CODES = 20_000
_MANY_CASES = 20_000


@dataclass(frozen=True)
class ReadCases:
    reader: Reader
    bag: sparse.csr_array
    suggestions: np.ndarray

    def inputs(self, rows: np.ndarray, facts: Facts, progress: Progress) -> Inputs:
        """The inputs of these cases, each given the fields in its row of `facts`."""
        return Inputs.stack(
            [
                self.reader.inputs(self.bag[rows[part]], self.suggestions[rows[part]], facts[part])
                for part in chunks(len(rows), progress)
            ]
        )


def read_cases(cases: Cases, base: Reader, seed: int, progress: Progress) -> ReadCases:
    """Complete `base` for these cases: add their codes, and train the coders they can improve."""
    vocabulary = base.vocabulary
    bag = vocabulary.bag(map(words_of, tracked(cases.narratives, progress.part(0, 0.2))))
    inherited = {coder.field: coder for coder in base.coders}
    coders, suggestions = [], []
    steps = equal_parts(progress.part(0.2, 1), len(SUGGESTED_FIELDS))
    for field, step in zip(SUGGESTED_FIELDS, steps, strict=True):
        positions = code_positions(FIELDS[field].labels, cases.facts.column(field))
        if field in inherited and (positions >= 0).sum() < inherited[field].rows:
            coder = inherited[field].widened(len(vocabulary.terms))
            chances = _suggest(coder, bag, cases.narratives, vocabulary, step)
        else:
            folds = cases.folds(2 if len(cases) > _MANY_CASES else 4, seed)
            coder, chances = _cross_fit(
                field, bag, cases.narratives, positions, folds, vocabulary, seed, step
            )
        coders.append(coder)
        suggestions.append(chances)
    found = cases.facts.common_codes(base.layout.coded, _LEAST_CASES_FOR_CODE, _MOST_NEW_CODES)
    codes = tuple(dict.fromkeys([*base.codes, *found]))
    return ReadCases(
        Reader(vocabulary, tuple(coders), codes, base.layout), bag, np.hstack(suggestions)
    )


def _cross_fit(
    field: str,
    bag: sparse.csr_array,
    narratives: np.ndarray,
    positions: np.ndarray,
    folds: np.ndarray,
    vocabulary: Vocabulary,
    seed: int,
    progress: Progress,
) -> tuple[Coder, np.ndarray]:
    """A coder, and each case's suggestions from a coder that has not seen that case.

    On its own training rows a coder is nearly always right, and the outcome model would learn to
    trust it more than it deserves.
    """
    count = int(folds.max()) + 1
    steps = equal_parts(progress, count + 1)

    def train(rows: np.ndarray, step: Progress) -> Coder:
        coded = np.flatnonzero(rows & (positions >= 0))
        return train_coder(field, bag[coded], positions[coded], vocabulary, seed, step)

    chances = np.empty((len(folds), len(FIELDS[field].labels)), np.float32)
    for fold in range(count):
        coder, held = train(folds != fold, steps[fold].part(0, 0.9)), np.flatnonzero(folds == fold)
        step = steps[fold].part(0.9, 1)
        chances[held] = _suggest(coder, bag[held], narratives[held], vocabulary, step)
    return train(folds >= 0, steps[-1]), chances


def _suggest(
    coder: Coder,
    bag: sparse.csr_array,
    narratives: np.ndarray,
    vocabulary: Vocabulary,
    progress: Progress,
) -> np.ndarray:
    return np.vstack(
        [
            coder.probabilities(bag[rows], map(words_of, narratives[rows]), vocabulary)
            for rows in chunks(len(narratives), progress)
        ]
    )
