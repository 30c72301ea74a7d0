"""The three readings that come before any outcome: grave, high potential, and nobody hurt.

They come from a small network that a transformer taught (models/student.py). It ships with the
app and is never retrained, so the readings are the same in every study.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.resources import files
from itertools import chain, pairwise

import numpy as np

from core.errors import MineRiskError
from core.i18n import Message
from core.injury.text.evidence import DOUBT, MORE_DOUBT, doubt_that_unhurt
from core.injury.text.tokens import NEGATED, word_set

ALERT_FILE = "injury-alerts.npz"
GRAVE, HIGH_POTENTIAL = "grave", "high_potential"
HAZARDS = {
    "roof": Message("Roof or side"),
    "haulage": Message("Haulage"),
    "machinery": Message("Machinery"),
    "electricity": Message("Electricity"),
    "gas": Message("Gas or fire"),
    "height": Message("Height"),
    "explosives": Message("Explosives"),
    "water": Message("Water"),
}
FILLERS = word_set("a an the his her their s it of to and be been has had have left right")
"""Not read, so that "lost his left hand" holds the pair "lost hand". "Was" is: "he was killed"."""
PAIR_GAPS = (1, 2)
"""A pair is two neighbouring words, or two with one between them."""
LONG = 40
"""Beyond this many words, more of them make a narrative's sum no larger."""
VECTOR_STEPS = 64
"""To a unit. So coarse a grid predicts as well, in a fraction of the memory."""

_NEARLY_GRAVE = 5.5
_STRATA = word_set("coal rock rocks stone stones shale slate slab slabs boulder lump")
_SHORTEST_STEM, _LONGEST_STEM = 5, 20


@dataclass(frozen=True)
class Alert:
    """The readings of one narrative."""

    level: str = ""
    """GRAVE, HIGH_POTENTIAL or empty."""
    hazard: str = ""
    """A key of HAZARDS; empty without an alert, or where none of them fits."""
    nobody_hurt: bool = False

    @property
    def hazard_name(self) -> str:
        return HAZARDS.get(self.hazard, "")


@dataclass(frozen=True)
class AlertScores:
    """The readings of many narratives. Each of the first three holds where it is above zero."""

    grave: np.ndarray
    """(narratives,), in log odds."""
    high_potential: np.ndarray
    nobody_hurt: np.ndarray
    hazards: np.ndarray
    """(narratives,): a key of HAZARDS, or empty."""
    kinds: np.ndarray
    """(narratives,): if grave, a `death`, the `loss` of a limb or eye, or `life_in_danger`."""

    def __getitem__(self, rows: np.ndarray) -> AlertScores:
        return AlertScores(*(column[rows] for column in vars(self).values()))

    def given(self, hurt: np.ndarray, amputated: np.ndarray | bool = False) -> AlertScores:
        """Overruled where somebody may be hurt whatever the words say, or has lost a limb."""
        return replace(
            self,
            grave=np.where(amputated, np.inf, self.grave),
            nobody_hurt=np.where(hurt, -np.inf, self.nobody_hurt),
            kinds=np.where(amputated & (self.grave <= 0), "loss", self.kinds),
        )

    def alerts(self) -> list[Alert]:
        """Where a narrative reads both as grave and as nobody hurt, it is grave."""
        grave = self.grave > 0
        levels = np.select([grave, self.high_potential > 0], [GRAVE, HIGH_POTENTIAL], "")
        hazards = np.where(levels != "", self.hazards, "")
        # The nearer it comes to grave, the plainer it must be that nobody was hurt.
        unhurt = (self.nobody_hurt > np.maximum(self.grave + _NEARLY_GRAVE, 0)) & ~grave
        return list(map(Alert, levels.tolist(), hazards.tolist(), unhurt.tolist()))


class _WordRows(dict[str, int]):
    """An unknown word takes the row of the commonest word that shares most of its beginning."""

    def __init__(self, words: list[str]) -> None:
        super().__init__(dict.fromkeys(FILLERS, 0))
        self.update((word, row) for row, word in enumerate(words, 1))
        self._sorted = sorted(self)

    def __missing__(self, word: str) -> int:
        for length in range(min(len(word), _LONGEST_STEM), _SHORTEST_STEM - 1, -1):
            first = bisect_left(self._sorted, stem := word[:length])
            alike = self._sorted[first : bisect_left(self._sorted, f"{stem}~", first)]
            if alike and not word.startswith(NEGATED):
                return min(map(self.__getitem__, alike))
        return 0


@dataclass(frozen=True)
class AlertModel:
    """Pooled word embeddings and one hidden layer.

    Each word's vector is first corrected by the pairs that it stands in, so that "killed" counts
    for nothing in "killed the engine", and still counts where it comes again.
    """

    words: np.ndarray
    """In ASCII bytes, the commonest first."""
    word_vectors: np.ndarray
    """(1 + words, dimensions), as integers: like the next, in VECTOR_STEPS. Row 0 is zero."""
    pair_vectors: np.ndarray
    """(buckets, fewer dimensions), found by `pair_buckets`."""
    pair_weights: np.ndarray
    hidden_weights: np.ndarray
    hidden_bias: np.ndarray
    output_weights: np.ndarray
    output_bias: np.ndarray
    """The outputs are the three readings, then `hazards`, then `kinds`."""
    hazards: np.ndarray
    kinds: np.ndarray

    def scores(self, tokenised: Sequence[list[str]]) -> AlertScores:
        """For narratives as `words_of` gives them. One without a known word has no reading."""
        rows = [self.rows_of(words) for words in tokenised]
        # A few at a time, so that their vectors stay in the processor's cache.
        pooled = np.vstack([self._pooled(rows[at : at + 64]) for at in range(0, len(rows), 64)])
        hidden = np.maximum(pooled @ self.hidden_weights + self.hidden_bias, 0)
        outputs = hidden @ self.output_weights + self.output_bias
        readings, hazards, kinds = np.split(outputs, [3, 3 + len(self.hazards)], axis=1)
        readings[[not known for known in rows]] = -np.inf
        grave, high_potential, nobody_hurt = readings.T
        strange = [
            2 * len(known) < len(words) for known, words in zip(rows, tokenised, strict=True)
        ]
        high_potential[strange] -= DOUBT
        for row in np.flatnonzero(nobody_hurt > -MORE_DOUBT).tolist():
            nobody_hurt[row] -= doubt_that_unhurt(tokenised[row], high_potential[row] > 0)
        hazard, kind = self.hazards[hazards.argmax(axis=1)], self.kinds[kinds.argmax(axis=1)]
        # In OSHA's reports, what falls from a roof is a person.
        for row in np.flatnonzero(hazard == "height").tolist():
            words = tokenised[row]
            if "roof" in words and not _STRATA.isdisjoint(words[: words.index("roof")]):
                hazard[row] = "roof"
        return AlertScores(grave, high_potential, nobody_hurt, hazard, kind)

    def rows_of(self, words: list[str]) -> list[int]:
        """The rows of the words that are known, or that begin like a known one."""
        return list(filter(None, map(self._rows.__getitem__, words)))

    @cached_property
    def _rows(self) -> _WordRows:
        return _WordRows(self.words.astype(str).tolist())

    def _pooled(self, narratives: list[list[int]]) -> np.ndarray:
        """(narratives, 2 × dimensions): the maximum and the scaled sum of the words' vectors."""
        # Zeros after each narrative keep its pairs from reaching into the next.
        gap = [0] * max(PAIR_GAPS)
        rows = np.fromiter(chain(*(known + gap for known in narratives)), np.int64)
        buckets = pair_buckets(rows, len(self.pair_vectors))
        pairs = self.pair_vectors.take(buckets, axis=0).reshape(len(rows), -1)
        vectors = pairs.astype(np.float32) @ self.pair_weights
        vectors += self.word_vectors.take(rows, axis=0)
        lengths = np.array([len(known) for known in narratives])
        parts = [vectors[a:b] for a, b in pairwise([0, *np.cumsum(lengths + len(gap)).tolist()])]
        sums = np.array([part.sum(axis=0) for part in parts])
        scales = np.maximum(np.sqrt(lengths.clip(1)), lengths / LONG**0.5, dtype=np.float32)
        peaks = np.array([part.max(axis=0) for part in parts])
        return np.hstack([peaks, sums / scales[:, None]]) / VECTOR_STEPS


def pair_buckets(rows: np.ndarray, buckets: int) -> np.ndarray:
    """(..., words, 2 × PAIR_GAPS): the buckets of the pairs that start and end at each of `rows`.

    Row 0 is no word, and a pair that holds it gets bucket 0. `rows` must end in enough of them.
    """
    found = []
    for gap in PAIR_GAPS:
        second = np.roll(rows, -gap, axis=-1)
        hashed = (rows * 40_503 + second * 7_919) % (buckets - 1) + 1
        starting = hashed * ((rows > 0) & (second > 0))
        found += [starting, np.roll(starting, gap, axis=-1)]
    return np.stack(found, axis=-1)


@cache
def load_alert_model() -> AlertModel:
    try:
        with files("models").joinpath(ALERT_FILE).open("rb") as file, np.load(file) as stored:
            return AlertModel(**stored)
    except OSError as error:
        raise MineRiskError("The alert model is missing. Install MineRisk again.") from error
