"""The words and word pairs that a model knows, with their weights and word vectors."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.injury.text.cues import CUES
from core.injury.text.sparse import SparseRows
from core.injury.text.tokens import terms_of, words_of

MOST_NEW_TERMS = 8_000
LEAST_NARRATIVES_FOR_NEW_TERM = 3
_RECENCY = 0.9


@dataclass(frozen=True)
class Vocabulary:
    terms: tuple[str, ...]
    idf: np.ndarray
    """(terms,)"""
    vectors: np.ndarray
    """(terms, dimensions), of unit length; zero for a pair."""
    cues: np.ndarray
    """(terms, cues): 1 where the term belongs to the cue's family."""

    @classmethod
    def of(cls, counts: dict[str, int], narratives: int, vectors: np.ndarray) -> Vocabulary:
        """From the number of narratives that hold each term."""
        cues = [[cue.fullmatch(term) is not None for cue in CUES.values()] for term in counts]
        return cls(
            terms=tuple(counts),
            idf=1 + np.log(narratives / np.array(list(counts.values()), np.float32)),
            vectors=unit_rows(vectors).astype(np.float16),
            cues=np.array(cues, np.float16).reshape(len(counts), len(CUES)),
        )

    @cached_property
    def columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    def bag(self, narratives: Iterable[list[str]]) -> SparseRows:
        """Which terms each narrative holds, weighted from 1 at its start to 2 at its end.

        A report tells the task first and the injury last.
        """
        column_of = self.columns.get
        columns, from_end, starts = array("i"), array("i"), array("i", [0])
        for words in narratives:
            distances = [*range(len(words) - 1, -1, -1), *range(len(words) - 2, -1, -1)]
            found = dict(zip(map(column_of, terms_of(words)), distances, strict=True))
            found.pop(None, None)
            columns.extend(found)  # type: ignore[arg-type]
            from_end.extend(found.values())
            starts.append(len(columns))
        weights = 1 + np.float32(_RECENCY) ** np.array(from_end, np.float32)
        return SparseRows(weights, np.array(columns), np.array(starts), len(self.terms))

    def tf_idf(self, bag: SparseRows) -> SparseRows:
        return bag.with_data(self.idf[bag.indices].astype(np.float32)).normalised()

    def extended(self, narratives: Iterable[str]) -> Vocabulary:
        """With a mine's own words added; each takes the mean vector of the reports that use it."""
        worded = [words_of(narrative) for narrative in narratives]
        counts = count_terms(worded)
        new = [
            (term, count)
            for term, count in counts.most_common()
            if count >= LEAST_NARRATIVES_FOR_NEW_TERM and term not in self.columns
        ]
        new_counts = dict(new[:MOST_NEW_TERMS])
        blank = np.zeros((len(new_counts), self.vectors.shape[1]), np.float32)
        uses = Vocabulary.of(new_counts, len(worded), blank).bag(worded)
        contexts = unit_rows(self.tf_idf(self.bag(worded)) @ self.vectors)
        vectors = uses.to_scipy().T @ (contexts - contexts.mean(axis=0))
        vectors[[" " in term for term in new_counts]] = 0
        added = Vocabulary.of(new_counts, len(worded), vectors)
        return Vocabulary(
            self.terms + added.terms,
            np.concatenate([self.idf, added.idf]),
            np.vstack([self.vectors, added.vectors]),
            np.vstack([self.cues, added.cues]),
        )


def count_terms(narratives: Iterable[list[str]]) -> Counter[str]:
    """How many narratives hold each term, in an order that is the same in every run."""
    counts: Counter[str] = Counter()
    for words in narratives:
        counts.update(dict.fromkeys(terms_of(words)).keys())
    return counts


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
