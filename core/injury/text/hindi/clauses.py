"""Hindi grammar: which sense each word of a sentence has, and their order in English.

Hindi ends a clause with its verb, and puts postpositions and "not" after what they govern.
The model reads pairs of words and what follows a negation, so the order matters to it too.
"""

from dataclasses import dataclass
from typing import NamedTuple

from core.injury.text.hindi.glossary import AUXILIARIES, NOUNS, VERBS, Gloss, Glossary, Sense

UNKNOWN = "unknown"

_AFTER_STEM = frozenset(["कर", "करके", "kar", "kr", "karke"])
_AFTER_STEM_OR_NOUN = frozenset(["के", "ke"])
_GIVES_WAY_TO = {"verb": ("जा", "आ", "ja", "jaa", "aa"), "copula": ("हुए", "हुये", "hue", "huye")}
_AFTER_INFINITIVE = frozenset(["लगा", "लगी", "लगे", "लगीं", "laga", "lagi", "lage"])


@dataclass
class Word:
    """A word or term of the narrative, with the entry chosen for it."""

    entry: Gloss
    english: str
    is_borrowed: bool = False
    """Typed in English. Such words that stand together make one noun phrase."""
    has_object: bool = False
    """A verb term that starts with a postposition, such as "के नीचे आ" (caught under)."""

    @property
    def kind(self) -> str:
        return self.entry.kind


class Token(NamedTuple):
    """A word as typed, and what it may be."""

    typed: str
    senses: tuple[Sense, ...]
    word: Word | None = None
    """Its reading, where that needs no glossary: a number, or an English word."""

    @property
    def kind(self) -> str:
        return self.senses[0].entry.kind if self.senses else UNKNOWN

    @property
    def entries(self) -> set[Gloss]:
        return {sense.entry for sense in self.senses}


def glossed(tokens: list[Token], glossary: Glossary) -> list[Word]:
    """Choose an entry for each word of a sentence, or for each term of several words."""
    tokens = _without_particles(tokens, glossary)
    entries = [token.entries for token in tokens]
    words, place = [], 0
    while place < len(tokens):
        token = tokens[place]
        entry, length = glossary.phrase(entries[place : place + glossary.LONGEST_TERM])
        place += length
        if entry:
            governs = entry.kind == "verb" and token.kind in ("link", "postposition")
            words.append(Word(entry, entry.english, has_object=governs))
        else:
            following = tokens[place].kind if place < len(tokens) else "conjunction"
            words.append(token.word or _chosen(token, following))
    return words


def _without_particles(tokens: list[Token], glossary: Glossary) -> list[Token]:
    """Drop fillers, and the helping word of "गिर कर", "दुखने लगा", "जा गिरा" and "फंसे हुए हैं"."""
    kept = [Token("", ())]
    for place, token in enumerate(tokens):
        before, typed = kept[-1], token.typed.lower()
        stems = tuple(sense for sense in before.senses if sense.is_stem)
        after_verb = before.kind in VERBS
        if stems and (typed in _AFTER_STEM or (after_verb and typed in _AFTER_STEM_OR_NOUN)):
            kept[-1] = Token(before.typed, stems)
        elif after_verb and before.typed.endswith(("ने", "ne")) and typed in _AFTER_INFINITIVE:
            continue
        elif before.typed in _GIVES_WAY_TO.get(token.kind, ()):
            kept[-1] = token
        elif token.kind != "filler" or _begins_term(token, tokens[place + 1 :], glossary):
            kept.append(token)
    return kept[1:]


def _begins_term(filler: Token, rest: list[Token], glossary: Glossary) -> bool:
    """As in "कोई नहीं दबा", nobody was buried, where "ब्रेक नहीं दबा" is a brake that failed."""
    words = [filler, *(token for token in rest[: glossary.LONGEST_TERM] if token.kind != "filler")]
    return glossary.phrase([word.entries for word in words])[0] is not None


def _chosen(token: Token, following: str) -> Word:
    """The first sense; but a verb's stem before an auxiliary, and a verb at a clause's end."""
    senses = [sense for sense in token.senses if sense.entry.kind != "part"]
    if not senses:
        return Word(Gloss(UNKNOWN), token.typed)
    if following in ("auxiliary", "continuous"):
        senses.sort(key=lambda sense: not sense.is_stem)
    elif following == "conjunction":
        senses.sort(key=lambda sense: sense.is_stem or sense.entry.kind != "verb")
    return Word(senses[0].entry, senses[0].entry.english)


def in_english_order(words: list[Word]) -> list[Word]:
    """The words of one sentence: subject, verb, then the prepositional phrases, in each clause."""
    return _Sentence(words).ordered()


class _Sentence:
    def __init__(self, words: list[Word]) -> None:
        self._rest = words[::-1]
        self._done: list[Word] = []
        self._bare: list[Word] = []
        """The clause's words that no postposition governs: its subject and object."""
        self._phrases: list[Word] = []
        self._negation: list[Word] = []
        self._subject = "person"
        """The kind of the last subject. Hindi leaves one out that it has named, or that is he."""

    def ordered(self) -> list[Word]:
        while self._rest:
            word = self._rest.pop()
            if word.kind in VERBS:
                self._verb(word)
            elif word.kind == "negation":
                self._negate(word)
            elif word.kind in ("postposition", "while"):
                if phrase := self._noun_phrase():
                    self._phrases += [word, *phrase]
                while self._next_is("postposition"):  # "के नीचे से" is one: from under.
                    self._rest.pop()
            elif word.kind == "conjunction":
                self._close()
                self._done.append(word)
            elif word.kind == "link" and not self._bare:
                (self._phrases or self._done).append(word)
            else:
                self._bare.append(word)
        self._close()
        return [word for word in self._done if word.english]

    def _next_is(self, *kinds: str) -> bool:
        return bool(self._rest) and self._rest[-1].kind in kinds

    def _noun_phrase(self) -> list[Word]:
        """Take the last noun from the bare words, with its modifiers and what is linked to it."""
        phrase: list[Word] = []
        while self._bare:
            last = self._bare[-1]
            if not (
                not phrase
                or last.kind in ("modifier", "link")
                or phrase[0].kind == "link"
                or (last.is_borrowed and phrase[0].is_borrowed and last.kind == "thing")
            ):
                break
            phrase.insert(0, self._bare.pop())
        return phrase

    def _negate(self, word: Word) -> None:
        """A negation goes to the verb that follows, or else to the word before it."""
        before = self._bare[-1].kind if self._bare else None
        if before is None or (before != "harm" and self._next_is("verb")):
            self._negation.append(word)
        else:
            word.english = "no" if before in NOUNS else "not"
            self._bare.insert(-1, word)

    def _verb(self, verb: Word) -> None:
        """End the clause with `verb` and the auxiliaries after it."""
        objects = self._noun_phrase() if verb.has_object else []
        progressive = False
        while self._next_is(*AUXILIARIES, "negation"):
            if [word.kind for word in self._rest[-2:]] == ["verb", "negation"]:
                break
            word = self._rest.pop()
            progressive |= word.kind == "continuous"
            if word.kind == "negation":
                self._negation.append(word)
        opening = []
        while self._next_is("while"):
            opening = [self._rest.pop()]
        if opening:
            verb.english = verb.entry.progressive
            self._done += [*opening, *self._negation, verb, *objects]
            self._negation = []
            self._close(sets_subject=False)
            return
        self._note_subject()
        if progressive and self._subject not in ("limb", "body"):
            verb.english = verb.entry.progressive
        else:
            verb.english = verb.entry.by_subject.get(self._subject, verb.english)
        self._close(verb, *objects)
        if verb.english and self._next_is("verb"):
            self._done.append(Word(Gloss("link"), "and"))

    def _note_subject(self) -> None:
        if nouns := [word.kind for word in self._bare if word.kind in NOUNS]:
            self._subject = nouns[-1]

    def _close(self, *predicate: Word, sets_subject: bool = True) -> None:
        if sets_subject:
            self._note_subject()
        self._done += [*self._bare, *self._negation, *predicate, *self._phrases]
        self._bare, self._negation, self._phrases = [], [], []
