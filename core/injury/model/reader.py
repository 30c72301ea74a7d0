"""Turns narratives and known fields into the inputs of the outcome and days models."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from core.injury.model.coder import Coder
from core.injury.model.facts import Facts, Layout
from core.injury.model.inputs import Inputs
from core.injury.text.vocabulary import Vocabulary, unit_rows

# The linear models penalise every weight alike, so a column's scale sets how freely it is used.
_INTERCEPT_SCALE = 3.0
_VECTOR_SCALE = 1.3
_CUE_SCALE = 0.7
_BELIEF_SCALE = 0.6
_LENGTH_SCALE = 0.2
_MEASURE_SCALE = 0.1
_KNOWN_SCALE = 0.2
_CODE_SCALE = 0.35
_MINE_SCALE = 0.8


@dataclass(frozen=True)
class Reader:
    vocabulary: Vocabulary
    coders: tuple[Coder, ...]
    codes: tuple[str, ...]
    """`field=code` for each code that has a weight of its own."""
    layout: Layout

    def suggest(self, bag: sparse.csr_array, worded: list[list[str]]) -> np.ndarray:
        """Every coder's probabilities, side by side."""
        return np.hstack([c.probabilities(bag, worded, self.vocabulary) for c in self.coders])

    def by_coder(self, suggestions: np.ndarray) -> list[tuple[Coder, np.ndarray]]:
        """Each coder with a view of its own columns."""
        ends = np.cumsum([len(coder.codes) for coder in self.coders])
        return list(zip(self.coders, np.split(suggestions, ends[:-1], axis=1), strict=True))

    def inputs(self, bag: sparse.csr_array, suggestions: np.ndarray, facts: Facts) -> Inputs:
        """The word vector comes first among the dense columns, the terms among the rare ones."""
        tf_idf = self.vocabulary.tf_idf(bag)
        columns = self._code_columns(facts)
        layout = self.layout
        known = np.hstack([columns >= 0, ~np.isnan(facts.measured(layout.times + layout.years))])
        dense = [
            unit_rows(tf_idf @ self.vocabulary.vectors) * _VECTOR_SCALE,
            (bag @ self.vocabulary.cues > 0) * np.float32(_CUE_SCALE),
            self._beliefs(suggestions, facts) * _BELIEF_SCALE,
            (np.log1p(np.diff(bag.indptr))[:, None] - 4) * _LENGTH_SCALE,
            facts.measures(layout) * _MEASURE_SCALE,
            known * np.float32(_KNOWN_SCALE),
            np.full((len(facts), 1), _INTERCEPT_SCALE),
        ]
        rows, fields = np.nonzero(columns >= 0)
        places = (rows.astype(np.int32), columns[rows, fields])
        scales = np.array([_MINE_SCALE if n == "mine" else _CODE_SCALE for n in layout.coded], "f")
        codes = sparse.csr_array((scales[fields], places), (len(facts), len(self.codes)))
        rare = sparse.hstack([tf_idf, codes], format="csr")
        return Inputs(np.hstack(dense, dtype=np.float32), rare)

    def carry_over(self, weights: np.ndarray, earlier: Reader) -> np.ndarray:
        """Weights on the inputs of a reader that this one extends, laid out for this one."""
        text, codes = np.split(weights, [len(weights) - len(earlier.codes)])
        new_terms = len(self.vocabulary.terms) - len(earlier.vocabulary.terms)
        new_codes = len(self.codes) - len(earlier.codes)
        return np.vstack(
            [np.pad(text, ((0, new_terms), (0, 0))), np.pad(codes, ((0, new_codes), (0, 0)))]
        )

    @cached_property
    def columns_by_field(self) -> dict[str, dict[str, int]]:
        columns: dict[str, dict[str, int]] = {name: {} for name in self.layout.coded}
        for column, entry in enumerate(self.codes):
            name, code = entry.split("=", 1)
            columns[name][code] = column
        return columns

    def _code_columns(self, facts: Facts) -> np.ndarray:
        lookups = self.columns_by_field
        found = [[lookups[name].get(code, -1) for code in facts.column(name)] for name in lookups]
        return np.array(found, np.int32).T

    def _beliefs(self, suggestions: np.ndarray, facts: Facts) -> np.ndarray:
        """What the narrative suggests for each field, overruled by what the officer has entered."""
        beliefs = suggestions.copy()
        for coder, belief in self.by_coder(beliefs):
            positions = coder.positions(facts.column(coder.field))
            entered = np.flatnonzero(positions >= 0)
            belief[entered] = 0
            belief[entered, positions[entered]] = 1
        return beliefs
