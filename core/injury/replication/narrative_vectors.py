"""Narratives as vectors (sections 2.7 and 2.8), and synthetic ones for rare outcomes (2.9)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import compress
from typing import Any

import numpy as np
from gensim.parsing.porter import PorterStemmer
from gensim.parsing.preprocessing import STOPWORDS
from sklearn.feature_extraction.text import CountVectorizer

from core.errors import MineRiskError
from core.injury.text.tokens import letters_of
from core.injury.text.word_vectors import train_word2vec
from core.progress import SILENT, Progress

DIMENSIONS = 300
# Lists of stop words hold these, which in a mine are an injury's place or cause.
_STOP_WORDS = STOPWORDS - {"back", "fire", "mill", "side", "top", "bottom"}
# The paper gives no number of passes. Five, gensim's default, leave a small corpus unlearned.
_WORDS_TO_READ = 2_000_000
_LEAST_EPOCHS, _MOST_EPOCHS = 5, 40


def stems_of(narrative: str) -> list[str]:
    """The narrative's words, without stop words and cut to their stems."""
    return [_stem(word) for word in letters_of(narrative) if word not in _STOP_WORDS]


def word2vec(narratives: Sequence[list[str]], seed: int, progress: Progress = SILENT) -> Any:
    words = max(sum(map(len, narratives)), 1)
    epochs = int(np.clip(_WORDS_TO_READ // words, _LEAST_EPOCHS, _MOST_EPOCHS))
    return train_word2vec(
        narratives, seed, progress, vector_size=DIMENSIONS, min_count=2, epochs=epochs
    )


class NarrativeVectors:
    """Learns word vectors and inverse document frequencies from the training narratives."""

    def __init__(
        self, narratives: Sequence[list[str]], seed: int, progress: Progress = SILENT
    ) -> None:
        self.words = word2vec(narratives, seed, progress)
        if not len(self.words):
            raise MineRiskError("No word occurs twice in the narratives, so none can be learned.")
        self._counter = CountVectorizer(analyzer=list, vocabulary=self.words.key_to_index)
        holding = np.bincount(self._counter.transform(narratives).indices)
        self._idf = np.log(len(narratives) / holding)

    def transform(self, narratives: Sequence[list[str]]) -> np.ndarray:
        """(narratives, 300): the mean of each narrative's word vectors, weighted by TF-IDF."""
        tf_idf = self._counter.transform(narratives).multiply(self._idf).tocsr()
        # The term frequency's divisor, the narrative's length, cancels in a weighted mean.
        totals = np.maximum(np.asarray(tf_idf.sum(axis=1)), 1e-12)
        return (tf_idf @ self.words.vectors / totals).astype(np.float32)


_stem = lru_cache(maxsize=50_000)(PorterStemmer().stem)


WORDS_REPLACED = 6
NEIGHBOURS = 3
RARE_SHARE = 0.05
"""The paper augmented its five outcomes under 2% of the rows, and not its four above 10%."""


def augment(
    narratives: Sequence[list[str]], classes: np.ndarray, seed: int, progress: Progress = SILENT
) -> tuple[list[list[str]], np.ndarray]:
    """New narratives for each rare outcome, and their classes. Give it training rows only."""
    counts = np.bincount(classes)
    rare = np.flatnonzero((counts > 0) & (counts < RARE_SHARE * len(classes))).tolist()
    rng = np.random.default_rng(seed)
    made: list[list[str]] = []
    made_classes: list[int] = []
    for outcome, step in zip(rare, progress.parts(len(rare)), strict=True):
        own = list(compress(narratives, classes == outcome))
        variants = _variants(own, word2vec(own, seed, step), rng)
        made += variants
        made_classes += [outcome] * len(variants)
    return made, np.array(made_classes, np.int64)


def _variants(narratives: list[list[str]], words: Any, rng: np.random.Generator) -> list[list[str]]:
    """Up to 18 for each narrative: each of six words in turn, swapped for three neighbours."""

    @cache
    def neighbours(word: str) -> list[str]:
        return [other for other, _ in words.most_similar(word, topn=NEIGHBOURS)]

    variants = []
    for narrative in narratives:
        if len(narrative) >= WORDS_REPLACED:
            known = [place for place, word in enumerate(narrative) if word in words]
            for place in rng.permutation(np.array(known, int))[:WORDS_REPLACED]:
                before, after = narrative[:place], narrative[place + 1 :]
                variants += [[*before, other, *after] for other in neighbours(narrative[place])]
    return variants
