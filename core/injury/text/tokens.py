"""A narrative as words. Letter case and punctuation never change a prediction's words.

Stored models know these words as they are made here, so `words_of` may never change its results.
"""

import hashlib
import re
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

NEGATED = "no_"
"""Marks a word that follows "no" or "without": "no fracture" must not count as a fracture."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


SMALL_WORDS = word_set(
    """a an the and or but of to in on at by for from with into onto as it its he she his her him
    they their them was were is are be been being had has have did do that this which who when
    while then there s ee employee"""
)
"""Words that say nothing of one incident rather than another."""

_TOKEN = re.compile(r"[a-z]+|\d+[/-]\d+[/-]\d+|\d+/\d\d|\d+|[.,;]")
# Bolts break far more often than bones, so the verb alone teaches a model little.
_BONE = (
    r"(?:(?:his|her|their|my|ee's|a|one|two|three|both|left|right|little|big|index|middle|ring) )*"
    r"(?:ankle|wrist|leg|arm|foot|hand|finger|thumb|toe|hip|nose|jaw|neck|collar ?bone|bone|ribs)s?"
)
_BREAKS_A_BONE = re.compile(rf"\b(?:broke|broken|breaking)(?= {_BONE}\b)")
_BONE_WAS_BROKEN = re.compile(rf"\b({_BONE} (?:was|were|is|got)) broken\b")
_NEGATIONS = frozenset(["no", "without", "negative"])
_ENDS_NEGATION = frozenset([".", ",", ";", "and", "but", "when", "until", "he", "she", "was"])
_NEGATION_REACH = 3

# What MSHA's reporters would have written, for the words of British and Indian mines.
_US_WORDING = {
    "worker": "employee",
    "workman": "employee",
    "mazdoor": "employee",
    "labourer": "laborer",
    "dumper": "truck",
    "tipper": "truck",
    "lorry": "truck",
    "spanner": "wrench",
    "tyre": "tire",
    "tyres": "tires",
    "metre": "meter",
    "metres": "meters",
    "gallery": "entry",
    "colliery": "mine",
    "dispensary": "clinic",
    "whilst": "while",
    "burnt": "burned",
    "scalded": "burned",
    "hospitalised": "hospitalized",
    "fitter": "mechanic",
    "mistry": "mechanic",
    "khalasi": "helper",
    "trammer": "miner",
    "shotfirer": "blaster",
    "sirdar": "foreman",
    "overman": "foreman",
}


def words_of(narrative: str) -> list[str]:
    """The narrative's words in order; a number becomes its rough size, and a date `#date`."""
    words = []
    negated = 0
    for token in _TOKEN.findall(_with_fractures(narrative.lower())):
        if token in _ENDS_NEGATION:
            negated = 0
        if token < "a":
            if token not in _ENDS_NEGATION:
                words.append(_number(token))
        elif negated:
            words.append(NEGATED + token)
            negated -= 1
        else:
            words.append(_US_WORDING.get(token, token))
            negated = _NEGATION_REACH if token in _NEGATIONS else 0
    return words


def as_typed(narrative: str) -> dict[str, str]:
    """For each word of `words_of` but the numbers, how the narrative spells it, in lower case."""
    words = (word for word in words_of(narrative) if not word.startswith("#"))
    return dict(zip(words, letters_of(narrative), strict=True))


def terms_of(words: list[str]) -> list[str]:
    """The words, then each pair of neighbours."""
    return [*words, *map(" ".join, pairwise(words))]


def letters_of(narrative: str) -> list[str]:
    """The runs of letters as typed, in lower case."""
    return re.findall("[a-z]+", narrative.lower())


def fingerprints(narratives: Iterable[str]) -> np.ndarray:
    """A 64-bit hash of each narrative that survives retyping its case, spacing or punctuation."""
    digests = (
        hashlib.blake2b(" ".join(letters_of(narrative)).encode(), digest_size=8).digest()
        for narrative in narratives
    )
    return np.frombuffer(b"".join(digests), dtype="<u8")


def _with_fractures(text: str) -> str:
    if "brok" not in text and "breaking" not in text:
        return text
    return _BONE_WAS_BROKEN.sub(r"\1 fractured", _BREAKS_A_BONE.sub("fractured", text))


def _number(token: str) -> str:
    if not token.isdigit():
        return "#date"
    return ("#one", "#tens", "#hundreds")[min(len(token), 3) - 1]
