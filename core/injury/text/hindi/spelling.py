"""Keys that the many spellings of one Hindi word share, in Devanagari and in Latin letters.

Each function takes one word, or many with a line for each: a whole glossary is keyed in one call.
"""

import re
import unicodedata

Rules = list[tuple[re.Pattern[str], str]]


def _rules(*pairs: tuple[str, str]) -> Rules:
    return [(re.compile(pattern, re.MULTILINE), replacement) for pattern, replacement in pairs]


def _rewritten(words: str, rules: Rules) -> str:
    for pattern, replacement in rules:
        words = pattern.sub(replacement, words)
    return words


_UNTYPED = dict.fromkeys(map(ord, "\N{DEVANAGARI SIGN NUKTA}\u200c\u200d"), "")
_TYPED = _UNTYPED | {ord("ँ"): "ं"} | {ord("०") + digit: str(digit) for digit in range(10)}


def normalised(words: str) -> str:
    """In lower case, without the marks that typists leave out, and with the digits 0 to 9."""
    if words.isascii():
        return words.lower()
    return unicodedata.normalize("NFD", words).translate(_TYPED).lower()


_DEVANAGARI = _rules(
    ("[नणमङञ]्(?=[क-भशषसह])", "ं"),  # A half nasal: खम्भा, खंभा
    ("्", ""),
    ("य[ेी]|यि", "ए"),  # गये, गए
    ("[इई]", "ए"),
    ("ी", "ि"),
    ("ू", "ु"),
    ("ऊ", "उ"),
    ("ॉ", "ा"),
    ("ऑ", "आ"),
    ("[शष]", "स"),
)
_LOOSE_DEVANAGARI = _rules(("ं", ""), ("ै", "े"), ("ौ", "ो"), ("ण", "न"))


def devanagari_keys(words: str) -> list[str]:
    """Two keys. The first ignores vowel length and half letters, the second also nasals."""
    close = _rewritten(words, _DEVANAGARI)
    return [close, _rewritten(close, _LOOSE_DEVANAGARI)]


def _letters(devanagari: str, latin: str, after: str = "", before: str = "") -> dict[int, str]:
    pairs = zip(devanagari, latin.split(), strict=True)
    return {ord(letter): before + sound + after for letter, sound in pairs}


# "@" is a consonant's inherent vowel, and "<" takes it away again.
_SOUNDS = (
    _letters("कखगघङचछजझञटठडढण", "k kh g gh n ch chh j jh n t th d dh n", after="@")
    | _letters("तथदधनपफबभमयरलवशषसह", "t th d dh n p f b bh m y r l v sh sh s h", after="@")
    | _letters("ािीुूृेैोौॉ", "aa i i u u ri e ai o au o", before="<")
    | _letters("अआइईउऊऋएऐओऔऑंः", "a aa i i u u ri e ai o au o N h")
    | {ord("्"): "<"}
)
_CONSONANT = "(?:h{0,2}[^aeiou@N\n])"
_SCHWA_DELETION = _rules(
    ("@?<", ""),
    ("N$", ""),
    ("(?<=[aeiou@N])([^aeiou@N\n]+)@$", r"\1"),
)
# Between a vowel and consonant on each side it is silent too. That goes from right to left.
_MEDIAL_SCHWA_REVERSED = re.compile(f"([aeiou@]{_CONSONANT})@(?={_CONSONANT}N?[aeiou@])")


def romanised(words: str) -> str:
    """Devanagari in Latin letters as people type it: फिसलने is "fisalne", and गईं is "gai"."""
    sounds = _rewritten(words.translate(_SOUNDS), _SCHWA_DELETION)
    sounds = _MEDIAL_SCHWA_REVERSED.sub(r"\1", sounds[::-1])[::-1]
    return sounds.replace("@", "a").replace("N", "n")


_SAME_SOUND = _rules(
    ("ph", "f"),
    ("w", "v"),
    ("z", "j"),
    ("q|ck|c(?!h|ch)", "k"),
    ("ee", "i"),
    ("oo", "u"),
    ("c?chh|cch", "C"),
    ("ch", "c"),
    ("m(?=[bp])", "n"),
    (r"([^a\n])\1+", r"\1"),
    ("(?<=[aeiou])y(?=[ei])", ""),
    ("aa(?=n?$)", "a"),
)
_SIMILAR_SOUND = _rules(
    ("a+", "a"),
    ("C", "c"),
    ("sh", "s"),
    ("[ao]u", "o"),
    ("ei", "e"),
    ("ehe?(?=[^aeiou\n])", "ah"),
)
_ROUGH_SOUND = _rules(
    ("(?<=[^aeiou\n])h", ""),
    ("ai(?=.)", "e"),
    ("(?<=[aeiou])n(?=[^aeiouy\n])", ""),
    ("(?<=.[^aeiou\n])a(?=[^aeiou\n])", ""),
    (r"(.)\1+", r"\1"),
)


def latin_keys(words: str) -> list[str]:
    """Three ever looser keys. The second ignores vowel length, the third aspiration and nasals."""
    same = _rewritten(words, _SAME_SOUND)
    similar = _rewritten(same, _SIMILAR_SOUND)
    return [same, similar, _rewritten(similar, _ROUGH_SOUND)]
