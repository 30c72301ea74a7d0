"""The glossary: which entry a word or a run of words is, in any inflection and either script."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import resources
from core.injury.text.hindi.spelling import devanagari_keys, latin_keys, normalised, romanised

FOLDER = resources.FOLDER / "glossary"
NOUNS = ("person", "limb", "body", "harm", "vehicle", "thing")
NOMINALS = (*NOUNS, "portion", "modifier")
AUXILIARIES = ("auxiliary", "continuous", "copula")
VERBS = (*AUXILIARIES, "verb")

_LATIN = "a-zA-ZÀ-ÖØ-öø-ɏ"
_MARKS = "\u0900-\u0963\u0970-\u0dff\u200c\u200d"  # India's vowel signs are not \w.
WORD = re.compile(
    rf"\b[a-zA-Z]/[a-zA-Z]\b|\d+(?:[.,:/]\d+)*[a-zA-Z]*|[{_LATIN}]+(?:'[a-z]+)?"
    rf"|[^\W\d_{_LATIN}](?:[^\W\d_{_LATIN}]|[{_MARKS}])*|#"
)
"""Shorthand such as "m/c", a number, a word in Latin letters, one in another script, or "#"."""

_ENDINGS = ("ता", "ती", "ते", "तीं", "ना", "नी", "ने", "कर", "के")
_AFTER_CONSONANT = ("ा", "ी", "े", "ीं", "ें", "ो", "ेगा", "ेगी", "ेंगे")
_AFTER_VOWEL = ("या", "ई", "ए", "ईं", "एं", "ओ", "एगा", "एगी", "एंगे", "गा", "गी")
_SHORTEST_ROUGH_KEY = 4


@dataclass(eq=False)
class Gloss:
    """One line of the glossary."""

    kind: str
    """Its table. A word that is known only inside longer terms is of the kind "part"."""
    english: str = ""
    progressive: str = ""
    """A verb's "-ing" form."""
    by_subject: dict[str, str] = field(default_factory=dict)
    """A verb's other meanings, by the kind of its subject."""


class Sense(NamedTuple):
    """An entry that a word may be a form of."""

    entry: Gloss
    is_stem: bool


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads((FOLDER / "hindi.toml").read_text("utf-8"))


@cache
def english_words() -> frozenset[str]:
    return frozenset((FOLDER / "english.txt").read_text("utf-8").split())


@cache
def shorthand() -> dict[str, str]:
    return {
        term: english for key, english in _tables()["shorthand"].items() for term in _split(key)
    }


def term_words(term: str) -> list[str]:
    return WORD.findall(normalised(term))


def _split(key: str) -> list[str]:
    return [normalised(term.strip()) for term in key.split(",")]


def _nasal_or_not(word: str) -> list[str]:
    """A last "n" may be a letter ("gardan"), or only make its vowel nasal ("aankhon")."""
    return [word, word[:-1]] if re.search("..[aeiou]n$", word) else [word]


def _inflected(word: str, kind: str) -> list[str]:
    """The regular forms of a Devanagari word, other than itself."""
    ends_in_vowel = word[-1] in "आईएओािीुूेैोौं"
    if word.isascii() or kind not in (*VERBS, *NOMINALS):
        return []
    if kind in VERBS:
        endings = _ENDINGS + (_AFTER_VOWEL if ends_in_vowel else _AFTER_CONSONANT)
        return [word + ending for ending in endings]
    if word[-1] == "ा":
        return [word[:-1] + ending for ending in ("े", "ी" if kind == "modifier" else "ों")]
    if kind == "modifier":
        return []
    if word[-1] in "ीि":
        return [word[:-1] + "ियां", word[:-1] + "ियों"]
    return [word + ending for ending in (("ओं", "एं") if ends_in_vowel else ("ों", "ें", "्स"))]


class Glossary:
    """The app's glossary, behind a study's own `terms` (a term and its English for each)."""

    LONGEST_TERM = 8
    """In words."""

    def __init__(self, terms: Mapping[str, str]) -> None:
        self._spelt: dict[str, tuple[Sense, ...]] = {}
        self._phrases: dict[Gloss, list[tuple[list[set[Gloss]], Gloss]]] = defaultdict(list)
        self._meaning: dict[str, tuple[Sense, ...]] = {}
        standard = list(self._standard_entries())
        entries = [(term_words(term), self._noun(terms[term])) for term in terms] + standard
        self._add_words(entries)
        for term, entry in entries:
            if len(term) > 1:
                self._add_phrase(term, entry)
        self._add_meanings_by_subject(entries)
        self._order = {entry: place for place, entry in enumerate(self._phrases)}
        self.senses = lru_cache(maxsize=50_000)(self._senses)

    def is_listed(self, word: str) -> bool:
        """Whether the glossary has this very spelling, as a word by itself."""
        return any(sense.entry.kind != "part" for sense in self._spelt.get(word, ()))

    def meaning(self, english: str) -> tuple[Sense, ...]:
        """The noun or modifier that a lower-case English word translates, and terms with it."""
        found = self._meaning.get(english) or self._meaning.get(english.removesuffix("s"), ())
        return (*found, *self._spelt.get(english, ()))

    def _noun(self, english: str) -> Gloss:
        """An entry of its English's kind, so that a word for "finger" is a limb."""
        senses = self.meaning(english.lower().split()[-1])
        return Gloss(
            next((s.entry.kind for s in senses if s.entry.kind in NOUNS), "thing"), english
        )

    def is_hindi(self, word: str) -> bool:
        """Whether a word in Latin letters is closely spelt like one of the glossary."""
        keys = (latin_keys(spelling)[1] for spelling in _nasal_or_not(word))
        return word in self._spelt or any(key in self._by_latin[1] for key in keys)

    def _senses(self, word: str) -> tuple[Sense, ...]:
        """What a normalised word may be, the closest spelling first."""
        found = self._spelt.get(word, ())
        if word.isascii():
            spellings, indexes = list(map(latin_keys, _nasal_or_not(word))), self._by_latin
            for same, similar, _ in spellings:
                if "aa" in word:  # A single "a" is typed for the long vowel too: it tells nothing.
                    found += indexes[0].get(same, ())
                found += indexes[1].get(similar, ())
            for *_, rough in spellings:
                if not found and len(rough) >= _SHORTEST_ROUGH_KEY:
                    found = indexes[2].get(rough, ())
        else:
            for key, index in zip(devanagari_keys(word), self._by_devanagari, strict=True):
                found = found or index.get(key, ())
        return tuple(dict.fromkeys(found))

    def phrase(self, words: Sequence[set[Gloss]]) -> tuple[Gloss | None, int]:
        """The longest term of several words that `words` begin with, and its length; or None, 1."""
        matches = [
            (entry, len(term))
            for first in sorted(words[0] & self._phrases.keys(), key=self._order.__getitem__)
            for term, entry in self._phrases[first]
            if len(term) <= len(words) and all(map(set.intersection, term, words))
        ]
        return max(matches, key=lambda match: match[1], default=(None, 1))

    def _standard_entries(self) -> Iterator[tuple[list[str], Gloss]]:
        for kind, table in _tables().items():
            if kind in ("irregular", "verb_of", "shorthand"):
                continue
            for key, english in table.items():
                past, _, progressive = english.partition(", ")
                entry = Gloss(kind, past, progressive or past)
                if kind in NOMINALS:
                    for word in past.lower().split("/"):
                        self._meaning.setdefault(word, (Sense(entry, False),))
                for term in _split(key):
                    yield term.split(), entry

    def _add_words(self, entries: list[tuple[list[str], Gloss]]) -> None:
        """Listed spellings come before inflected ones, and verbs' forms before nouns' forms."""
        words = [(term[0], entry) for term, entry in entries if len(term) == 1]
        stems = [(word, entry) for word, entry in words if entry.kind in VERBS]
        others = [(word, entry) for word, entry in words if entry.kind not in VERBS]
        first_verb = dict(reversed(stems))
        for word, entry in others:
            self._spell([word], Sense(entry, False))
        for stem, forms in _tables()["irregular"].items():
            self._spell(_split(forms), Sense(first_verb[stem], False))
        for word, entry in stems + others:
            self._spell(_inflected(word, entry.kind), Sense(entry, False))
        for word, entry in stems:
            self._spell([word], Sense(entry, True))

    def _spell(self, forms: Iterable[str], sense: Sense) -> None:
        senses = (sense,)  # Most forms have no other sense, and so share this tuple.
        for form in forms:
            self._spelt[form] = self._spelt.get(form, ()) + senses

    def _add_phrase(self, term: list[str], entry: Gloss) -> None:
        for word in term:
            if word not in self._spelt:
                self._spell([word], Sense(Gloss("part"), False))
        words = [{sense.entry for sense in self._spelt[word]} for word in term]
        for first in words[0]:
            self._phrases[first].append((words, entry))

    def _add_meanings_by_subject(self, entries: list[tuple[list[str], Gloss]]) -> None:
        verbs = {" ".join(term): entry for term, entry in entries if entry.kind == "verb"}
        for subject, table in _tables()["verb_of"].items():
            for key, english in table.items():
                for term in _split(key):
                    verbs[term].by_subject[subject] = english

    @cached_property
    def _by_devanagari(self) -> list[dict[str, tuple[Sense, ...]]]:
        return list(map(self._index, devanagari_keys("\n".join(self._spelt))))

    @cached_property
    def _by_latin(self) -> list[dict[str, tuple[Sense, ...]]]:
        return list(map(self._index, latin_keys(romanised("\n".join(self._spelt)))))

    def _index(self, keys: str) -> dict[str, tuple[Sense, ...]]:
        """The senses by a key of their spelling. `keys` has a line for each of `_spelt`."""
        index: dict[str, tuple[Sense, ...]] = {}
        for key, senses in zip(keys.split("\n"), self._spelt.values(), strict=True):
            index[key] = index.get(key, ()) + senses
        return index
