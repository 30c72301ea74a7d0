"""The three readings that come before any outcome: grave, high potential, and nobody hurt.

They come from a small network that a transformer taught (models/student.py). It ships with the
app and is never retrained, so the readings are the same in every study.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.resources import files
from itertools import chain

import numpy as np

from core.errors import MineRiskError
from core.i18n import Message
from core.injury.text.tokens import NEGATED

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
FILLERS = frozenset(
    re.findall(
        r"\w+",
        "a an the his her their s it of to and be been has had have left right",
    )
)
"""Not read, so that "lost his left hand" holds the pair "lost hand". "Was" is: "he was killed"."""
PAIR_GAPS = (1, 2)
"""A pair is two neighbouring words, or two with one between them."""
LONG = 40
"""Beyond this many words, more of them make a narrative's sum no larger."""

_NEARLY_GRAVE = 5.5
_INJURIES = frozenset(
    re.findall(
        r"\w+",
        """abrasion abrasions bleeding blister blisters bruise bruised bruises burns fracture
        fractured laceration pain sprain sprained stitches swelling swollen unconscious wound""",
    )
)
_INJURY_LOG_ODDS = 5
"""Against "nobody hurt", where an injury is named: a short clause is outweighed by the event."""
_SHORTEST_STEM = 5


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

    def given(self, hurt: np.ndarray, amputated: np.ndarray) -> AlertScores:
        """Overruled where the officer has entered an injury, or an amputation."""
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


@dataclass(frozen=True)
class AlertModel:
    """Pooled word embeddings and one hidden layer.

    Each word's vector is first corrected by the pairs that it stands in, so that "killed" counts
    for nothing in "killed the engine", and still counts where it comes again.
    """

    words: np.ndarray
    """The commonest first."""
    word_vectors: np.ndarray
    """(1 + words, dimensions). Row 0 is zero."""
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
        readings[[not _INJURIES.isdisjoint(words) for words in tokenised], 2] -= _INJURY_LOG_ODDS
        grave, high_potential, nobody_hurt = readings.T
        hazard, kind = self.hazards[hazards.argmax(axis=1)], self.kinds[kinds.argmax(axis=1)]
        return AlertScores(grave, high_potential, nobody_hurt, hazard, kind)

    def rows_of(self, words: list[str]) -> list[int]:
        """The rows of the words that are known, or that begin like a known one."""
        rows = self._rows
        return list(filter(None, (rows[w] if w in rows else self._row_of_stem(w) for w in words)))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict.fromkeys(FILLERS, 0) | {w: row for row, w in enumerate(self.words.tolist(), 1)}

    @cached_property
    def _stems(self) -> dict[str, int]:
        """Each beginning of a word, and the commonest word that begins so."""
        return {
            word[:length]: row
            for word, row in reversed(self._rows.items())
            for length in range(_SHORTEST_STEM, len(word) + 1)
        }

    def _row_of_stem(self, word: str) -> int:
        if word.startswith(NEGATED):
            return 0
        stems = (word[:length] for length in range(min(len(word), 20), _SHORTEST_STEM - 1, -1))
        return next(filter(None, map(self._stems.get, stems)), 0)

    def _pooled(self, narratives: list[list[int]]) -> np.ndarray:
        """(narratives, 2 × dimensions): the maximum and the scaled sum of the words' vectors."""
        # Zeros after each narrative keep its pairs from reaching into the next.
        gap = [0] * max(PAIR_GAPS)
        rows = np.fromiter(chain(*(known + gap for known in narratives)), np.int64)
        buckets = pair_buckets(rows, len(self.pair_vectors))
        pairs = self.pair_vectors.take(buckets, axis=0).reshape(len(rows), -1)
        vectors = self.word_vectors.take(rows, axis=0) + pairs @ self.pair_weights
        lengths = np.array([len(known) for known in narratives])
        parts = np.split(vectors, np.cumsum(lengths + len(gap))[:-1])
        sums = np.array([part.sum(axis=0) for part in parts])
        scales = np.maximum(np.sqrt(lengths.clip(1)), lengths / LONG**0.5, dtype=np.float32)
        return np.hstack([[part.max(axis=0) for part in parts], sums / scales[:, None]])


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
            arrays = dict(stored)
    except OSError as error:
        raise MineRiskError("The alert model is missing. Install MineRisk again.") from error
    return AlertModel(**{k: a.astype("f") if a.dtype.kind == "f" else a for k, a in arrays.items()})
