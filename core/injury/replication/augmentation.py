"""Synthetic narratives for the rare outcomes (section 2.9)."""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from core.injury.model.chunks import equal_parts
from core.injury.replication.narratives import word2vec
from core.progress import SILENT, Progress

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
    for outcome, step in zip(rare, equal_parts(progress, len(rare)), strict=True):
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
