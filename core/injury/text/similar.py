"""Finds the past narratives most like a new one."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from core.injury.text.screening import MOST_CHARACTERS
from core.injury.text.sparse import SparseRows
from core.injury.text.tokens import SMALL_WORDS, words_of

_LEAST_SIMILARITY = 0.12


@dataclass(frozen=True)
class Match:
    position: int
    similarity: float
    """The cosine of the two narratives' TF-IDF vectors: 1 for the same words."""


class NarrativeIndex:
    """An inverted index, so that a search reads only the narratives that share a word with it."""

    def __init__(self, narratives: Iterable[str | None]) -> None:
        numbering: defaultdict[str, int] = defaultdict(lambda: len(numbering))
        columns, starts = array("i"), array("i", [0])
        for narrative in narratives:
            if isinstance(narrative, str):
                columns.extend([numbering[stem] for stem in _stems(narrative)])
            starts.append(len(columns))
        self._columns = dict(numbering)
        indices, rows = np.array(columns), len(starts) - 1
        uses = np.bincount(indices, minlength=len(numbering))
        self._idf = (1 + np.log((1 + rows) / (1 + uses))).astype(np.float32)
        self._unseen_idf = 1 + np.log(1 + rows)
        weights = SparseRows(self._idf[indices], indices, np.array(starts), len(uses)).normalised()
        order = np.argsort(indices, kind="stable")
        self._by_word = SparseRows.of(weights.data[order], weights.entry_rows[order], uses, rows)

    def find(self, narrative: str, count: int = 5) -> list[Match]:
        """The closest narratives, best first; fewer if the rest have too little in common."""
        stems = _stems(narrative)
        columns = [self._columns[stem] for stem in stems if stem in self._columns]
        if not columns:
            return []
        weights = self._idf[columns]
        length = np.sqrt(weights @ weights + (len(stems) - len(columns)) * self._unseen_idf**2)
        shared = self._by_word[np.array(columns)]
        products = shared.data * np.repeat(weights / length, shared.lengths)
        similarities = np.bincount(shared.indices, products)
        close = np.flatnonzero(similarities >= _LEAST_SIMILARITY)
        best = close[np.argsort(-similarities[close], kind="stable")[:count]]
        return [Match(int(position), min(float(similarities[position]), 1)) for position in best]


def _stems(narrative: str) -> list[str]:
    """Each telling word once, cut short so that "fractured" finds "fracture"."""
    words = words_of(narrative[:MOST_CHARACTERS])
    telling = (word for word in words if word not in SMALL_WORDS and word[0] != "#")
    return list(dict.fromkeys(word[:6].removesuffix("s") for word in telling))
