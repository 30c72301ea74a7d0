"""Reads a narrative in Hindi, in either script, or with shorthand, as English for the model."""

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from core.injury.text.hindi.clauses import UNKNOWN, Token, Word, glossed, in_english_order
from core.injury.text.hindi.glossary import (
    AUXILIARIES,
    NOMINALS,
    WORD,
    Gloss,
    Glossary,
    english_words,
    shorthand,
    term_words,
)
from core.injury.text.hindi.spelling import normalised
from core.text import listed

MOST_UNKNOWN = 0.4
"""The share of a narrative's words, other than those of grammar, that may be unknown."""

_SENTENCE_END = re.compile(r"((?:[।॥;!?\n]|(?<!\b[A-Za-z])(?:(?<!\d)\.|\.(?!\d)))+\s*)")
_STOP_IN_SENTENCE = re.compile(r"\b([A-Za-z]+)\.(?= +[a-z#\u0900-\u097f])")
_WORD_OR_COMMA = re.compile(f"{WORD.pattern}|,")
_ENGLISH_GRAMMAR = frozenset(
    re.findall(
        r"\w+",
        """a an and as at by for from had has her him his in into it of on onto she that the was
        were when which while with""",
    )
)
_GRAMMAR = ("negation", "link", "conjunction", "while", "postposition", *AUXILIARIES)
_SHORTEST_LONE_WORD = 5
_ORDINAL = ("st", "nd", "rd", "th")


class Reading(NamedTuple):
    """A narrative as the model reads it."""

    english: str
    """Without the unknown words. For plain English it is the narrative itself."""
    marked: str = ""
    """The English for the user, with each unknown word as "[word?]". Empty for plain English."""
    unknown: tuple[str, ...] = ()
    readable: bool = True
    """False if so much is unknown that nothing but a grave alert can be trusted."""

    @property
    def refusal(self) -> str:
        """What to tell the user if it is not readable."""
        return (
            f"Too many of these words are unknown: {listed(self.unknown)}. "
            "Put it in other words, in English or Hindi, or add them to the glossary."
        )


class Translator:
    """Reads narratives with the app's glossary and a study's own `terms`, which come first."""

    def __init__(self, terms: Mapping[str, str] | None = None) -> None:
        self._terms = dict(terms or {})
        own = {" ".join(term_words(t)): e for t, e in self._terms.items()}
        self._shorthand = shorthand() | {t: e for t, e in own.items() if t.isascii()}
        self._signals = {"#", *(term.split()[0] for term in self._shorthand)}
        self._is_hindi_word = lru_cache(maxsize=50_000)(self._sounds_hindi)

    def __reduce__(self) -> tuple[type, tuple[dict[str, str]]]:
        return Translator, (self._terms,)

    @cached_property
    def _glossary(self) -> Glossary:
        return Glossary(self._terms)

    @cached_property
    def _plain_words(self) -> frozenset[str]:
        return english_words() - self._signals - {"me"}

    def read(self, narrative: str) -> Reading:
        # Splitting is far quicker than matching, and leaves few words to match.
        words = set(WORD.findall(" ".join(set(narrative.lower().split()) - self._plain_words)))
        has_hindi = "me" in words or any(map(self._is_hindi_word, words - english_words()))
        if not has_hindi and self._signals.isdisjoint(words):
            return Reading(narrative)
        pieces = _SENTENCE_END.split(_STOP_IN_SENTENCE.sub(self._without_stop, narrative))
        sentences = [_WORD_OR_COMMA.findall(piece) for piece in pieces[::2]]
        has_hindi = has_hindi and any(map(self._is_hindi, sentences))
        english = marked = ""
        unknown, known = [], 0
        for text, typed, end in zip(pieces[::2], sentences, [*pieces[1::2], ""], strict=True):
            if has_hindi and self._is_hindi(typed, among_hindi=True):
                read = in_english_order(glossed(self._tokens(typed), self._glossary))
                unknown += [word.english for word in read if word.kind == UNKNOWN]
                known += sum(word.kind not in (UNKNOWN, *_GRAMMAR) for word in read)
                english += _joined(read, unknown="") + (end and ". ")
                marked += _joined(read, unknown="[{}?]") + (end and ". ")
            else:
                known += sum(word.lower() not in _ENGLISH_GRAMMAR for word in typed)
                expanded = self._expanded(text) + end
                english, marked = english + expanded, marked + expanded
        if marked == narrative:
            return Reading(narrative)
        readable = len(unknown) <= MOST_UNKNOWN * (known + len(unknown))
        return Reading(english.strip(), marked.strip(), tuple(dict.fromkeys(unknown)), readable)

    def _without_stop(self, match: re.Match[str]) -> str:
        """The stop of "rt. leg" ends no sentence."""
        return match[1] if match[1].lower() in self._shorthand else match[0]

    def _sounds_hindi(self, typed: str) -> bool:
        """Whether a word can only be Hindi, or another language that is not in Latin letters."""
        word = normalised(typed)
        if not word.isascii():
            return word[0] >= "\u0400" and word[0].isalpha()
        if len(word) < 2 or not english_words().isdisjoint([word, word.removesuffix("s")]):
            return False
        return word not in self._shorthand and word.isalpha() and self._glossary.is_hindi(word)

    def _is_hindi(self, typed: list[str], among_hindi: bool = False) -> bool:
        """Whether a sentence has Hindi in it, and not just a slip that looks like Hindi."""
        hindi = set(filter(self._is_hindi_word, typed))
        english = _english_grammar_in(typed)
        if not english and any(self._is_body(a) for a, b in pairwise(typed) if b.lower() == "me"):
            return True  # "pair me fracture" has no word that English lacks.
        enough = len(hindi) >= max(english, 0 if among_hindi else 2)
        return enough or any(map(self._stands_alone, hindi))

    def _is_body(self, word: str) -> bool:
        return len(word) > 2 and self._token(word).kind in ("limb", "body")

    def _stands_alone(self, word: str) -> bool:
        """Whether one Hindi word is read even in an English sentence: "hand burnt, behosh"."""
        if not word.isascii():
            return True
        kind = self._glossary.senses(word.lower())[0].entry.kind
        if self._glossary.is_listed(word.lower()) and kind in _GRAMMAR:
            return len(word) > 3
        return len(word) >= _SHORTEST_LONE_WORD and kind in ("limb", "body", "harm")

    def _expanded(self, text: str) -> str:
        """English with its shorthand written out."""
        matches = list(WORD.finditer(text))
        words = [match[0].lower() for match in matches]
        pieces, done, place = [], 0, 0
        while place < len(words):
            meaning, length = self._shorthand_at(words, place)
            if meaning:
                pieces += [text[done : matches[place].start()], meaning]
                done = matches[place + length - 1].end()
            place += length
        return "".join(pieces) + text[done:]

    def _shorthand_at(self, words: list[str], place: int) -> tuple[str | None, int]:
        """The meaning of any shorthand that starts here, and how many words it has."""
        if words[place] == "#":
            return "fracture" if self._is_fracture(words, place) else None, 1
        if words[place] in self._signals:
            for length in range(min(len(words) - place, Glossary.LONGEST_TERM), 0, -1):
                if meaning := self._shorthand.get(" ".join(words[place : place + length])):
                    return meaning, length
        return None, 1

    def _is_fracture(self, words: list[str], place: int) -> bool:
        """A "#" is a number sign beside a number, and a fracture last or near a body part."""
        beside, near = words[max(place - 1, 0) : place + 2], words[max(place - 3, 0) : place + 4]
        if any(word[0].isdigit() and not word.endswith(_ORDINAL) for word in beside):
            return False
        return 0 < place == len(words) - 1 or any(map(self._is_body, near))

    def _tokens(self, typed: list[str]) -> list[Token]:
        words = list(map(normalised, typed))
        mostly_english = _english_grammar_in(words) > sum(map(self._is_hindi_word, words))
        tokens, place = [], 0
        while place < len(words):
            meaning, length = self._shorthand_at(words, place)
            if meaning:
                tokens.append(self._borrowed(meaning))
            elif words[place] != "#":
                tokens.append(self._token(typed[place], mostly_english))
            place += length
        return tokens

    def _token(self, typed: str, mostly_english: bool = False) -> Token:
        """A word that is spelt like an English one is Hindi only if the glossary lists it so."""
        word = normalised(typed)
        if word == "," or word[:1].isdigit():
            return Token(typed, (), Word(Gloss("conjunction" if word == "," else "modifier"), word))
        if word in english_words() and (mostly_english or not self._glossary.is_listed(word)):
            return self._borrowed(typed)
        if mostly_english and word.isascii() and not self._glossary.is_hindi(word):
            return self._borrowed(typed)
        return Token(typed, self._glossary.senses(word))

    def _borrowed(self, english: str) -> Token:
        """An English word in a Hindi sentence, which can be part of a term: "balance bigda"."""
        senses = self._glossary.meaning(english.lower())
        entry = next((s.entry for s in senses if s.entry.kind in NOMINALS), Gloss("thing"))
        return Token(english, senses, Word(entry, english, is_borrowed=True))


STANDARD = Translator()
"""With the app's glossary alone."""


def _english_grammar_in(words: list[str]) -> int:
    return sum(word.lower() in _ENGLISH_GRAMMAR for word in words)


def _joined(words: list[Word], unknown: str) -> str:
    texts = (unknown.format(w.english) if w.kind == UNKNOWN else w.english for w in words)
    return " ".join(filter(None, texts)).replace(" ,", ",")
