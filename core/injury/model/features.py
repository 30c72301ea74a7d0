"""Turns narratives and known fields into the features of the outcome and days models."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.injury.model.cases import Cases, FieldValues, InputLayout
from core.injury.model.field_classifier import (
    SUGGESTED_FIELDS,
    FieldClassifier,
    code_positions,
    cross_fit,
)
from core.injury.model.matrix import FeatureMatrix
from core.injury.register.fields import FIELDS
from core.injury.text.sparse import SparseRows
from core.injury.text.tokens import words_of
from core.injury.text.vocabulary import Vocabulary, unit_rows
from core.progress import Progress

# The linear models penalise every weight alike, so a column's scale sets how freely it is used.
_INTERCEPT_SCALE = 3.0
_VECTOR_SCALE = 1.3
_CUE_SCALE = 0.7
_SUGGESTION_SCALE = 0.6
_LENGTH_SCALE = 0.2
_MEASURE_SCALE = 0.1
_KNOWN_SCALE = 0.2
_CODE_SCALE = 0.35
_MINE_SCALE = 0.8

_LEAST_CASES_FOR_CODE = 3
_MOST_NEW_CODES = 20_000
_MANY_CASES = 20_000


@dataclass(frozen=True)
class FeatureExtractor:
    vocabulary: Vocabulary
    classifiers: tuple[FieldClassifier, ...]
    codes: tuple[str, ...]
    """`field=code` for each code that has a weight of its own."""
    layout: InputLayout

    def suggest(self, bag: SparseRows) -> np.ndarray:
        """(narratives, codes of all classifiers): their probabilities, side by side."""
        return np.hstack([c.probabilities(bag, self.vocabulary) for c in self.classifiers])

    def by_field(self, suggestions: np.ndarray) -> list[tuple[FieldClassifier, np.ndarray]]:
        """Each classifier with a view of its own columns."""
        ends = np.cumsum([len(classifier.codes) for classifier in self.classifiers])
        return list(zip(self.classifiers, np.split(suggestions, ends[:-1], axis=1), strict=True))

    def inputs(
        self, bag: SparseRows, suggestions: np.ndarray, fields: FieldValues
    ) -> FeatureMatrix:
        """The word vector comes first among the dense columns, the terms among the sparse ones."""
        tf_idf = self.vocabulary.tf_idf(bag)
        columns = self._code_columns(fields)
        layout = self.layout
        known = np.hstack([columns >= 0, ~np.isnan(fields.measured(layout.times + layout.years))])
        dense = [
            unit_rows(tf_idf @ self.vocabulary.vectors) * _VECTOR_SCALE,
            (bag @ self.vocabulary.cues > 0) * np.float32(_CUE_SCALE),
            self._field_probabilities(suggestions, fields) * _SUGGESTION_SCALE,
            (np.log1p(bag.lengths)[:, None] - 4) * _LENGTH_SCALE,
            fields.measures(layout) * _MEASURE_SCALE,
            known * np.float32(_KNOWN_SCALE),
            np.full((len(fields), 1), _INTERCEPT_SCALE),
        ]
        rows, known_fields = np.nonzero(columns >= 0)
        scales = np.array([_MINE_SCALE if n == "mine" else _CODE_SCALE for n in layout.coded], "f")
        codes = SparseRows.of(
            scales[known_fields],
            columns[rows, known_fields],
            (columns >= 0).sum(axis=1),
            len(self.codes),
        )
        return FeatureMatrix(np.hstack(dense, dtype=np.float32), tf_idf.beside(codes))

    def carry_over(self, weights: np.ndarray, earlier: FeatureExtractor) -> np.ndarray:
        """Weights on the inputs of an extractor that this one extends, laid out for this one."""
        text, codes = np.split(weights, [len(weights) - len(earlier.codes)])
        new_terms = len(self.vocabulary.terms) - len(earlier.vocabulary.terms)
        new_codes = len(self.codes) - len(earlier.codes)
        return np.vstack(
            [np.pad(text, ((0, new_terms), (0, 0))), np.pad(codes, ((0, new_codes), (0, 0)))],
            dtype=np.float32,
        )

    @cached_property
    def columns_by_field(self) -> dict[str, dict[str, int]]:
        columns: dict[str, dict[str, int]] = {name: {} for name in self.layout.coded}
        for column, entry in enumerate(self.codes):
            name, code = entry.split("=", 1)
            columns[name][code] = column
        return columns

    def _code_columns(self, fields: FieldValues) -> np.ndarray:
        lookups = self.columns_by_field
        found = [[lookups[name].get(code, -1) for code in fields.column(name)] for name in lookups]
        return np.array(found, np.int32).T

    def _field_probabilities(self, suggestions: np.ndarray, fields: FieldValues) -> np.ndarray:
        """What the narrative suggests for each field, overruled by what the officer has entered."""
        probabilities = suggestions.copy()
        for classifier, chances in self.by_field(probabilities):
            positions = classifier.positions(fields.column(classifier.field))
            entered = np.flatnonzero(positions >= 0)
            chances[entered] = 0
            chances[entered, positions[entered]] = 1
        return probabilities


@dataclass(frozen=True)
class EncodedCases:
    extractor: FeatureExtractor
    bag: SparseRows
    suggestions: np.ndarray

    def inputs(self, rows: np.ndarray, fields: FieldValues, progress: Progress) -> FeatureMatrix:
        """The inputs of these cases, each given the fields in its row of `fields`."""
        parts = (
            self.extractor.inputs(self.bag[rows[part]], self.suggestions[rows[part]], fields[part])
            for part in progress.chunks(len(rows))
        )
        return FeatureMatrix.stack(parts, len(rows))


def encode_cases(
    cases: Cases, base: FeatureExtractor, seed: int, progress: Progress
) -> EncodedCases:
    """Add the cases' codes to `base`, and retrain each classifier that they can improve."""
    vocabulary = base.vocabulary
    bag = vocabulary.bag(map(words_of, progress.part(0, 0.2).track(cases.narratives)))
    inherited = {classifier.field: classifier for classifier in base.classifiers}
    classifiers, suggestions = [], []
    steps = progress.part(0.2, 1).parts(len(SUGGESTED_FIELDS))
    for field, step in zip(SUGGESTED_FIELDS, steps, strict=True):
        # The starter's weights, which training starts from, have a row for each of its codes.
        codes = inherited[field].codes if field in inherited else tuple(FIELDS[field].labels)
        positions = code_positions(codes, cases.fields.column(field))
        if field in inherited and (positions >= 0).sum() < inherited[field].rows:
            classifier = inherited[field].widened(len(vocabulary.terms))
            chances = classifier.probabilities(bag, vocabulary)
        else:
            folds = cases.folds(2 if len(cases) > _MANY_CASES else 4, seed)
            classifier, chances = cross_fit(
                field, codes, bag, positions, folds, vocabulary, seed, step
            )
        classifiers.append(classifier)
        suggestions.append(chances)
    found = cases.fields.common_codes(base.layout.coded, _LEAST_CASES_FOR_CODE, _MOST_NEW_CODES)
    codes = tuple(dict.fromkeys([*base.codes, *found]))
    extractor = FeatureExtractor(vocabulary, tuple(classifiers), codes, base.layout)
    return EncodedCases(extractor, bag, np.hstack(suggestions))
