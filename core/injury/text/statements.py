"""Finds a death, an amputation or a danger to life that a narrative states in plain words.

Such cases are too rare for their words to be learned, and the same words are everyday language
in a mine ("killed the engine", "dead man switch"), so each is read with its neighbours.
"""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache

import numpy as np

from core.injury.model.cases import FieldValues
from core.injury.text import phrases
from core.injury.text.phrases import AUXILIARIES, OTHER, PERSON
from core.injury.text.screening import MOST_CHARACTERS


class Statement(IntEnum):
    """Where a narrative makes several, the highest counts."""

    NONE = 0
    DIGIT_LOST = 1
    LIFE_AT_RISK = 2
    DISABLED = 3
    NATURAL_DEATH = 4
    DEATH = 5


_AMPUTATION = "100"
_SMALL_PARTS = ("", "121", "340", "540")
"""Not given, outer ear, finger and toe."""

_CONTEXT = 120
_PREPOSITION = r"(?:by|of|under|from|on|in|with|into|off|between|at|near|\w+ing)"
_OTHER_IS_SUBJECT = rf"\b{OTHER} (?:{AUXILIARIES} )*(?:found )?$"
# "The driver of the truck died": the truck comes last, and still is not the subject.
_OTHER_DESCRIBES_PERSON = (
    rf"\b{PERSON} (?:\w+ ){{0,3}}{_PREPOSITION} (?:\w+ ){{0,2}}{_OTHER_IS_SUBJECT}"
)
_ACHE = r"\b(?:pain|back|knee|tooth) (?:\w+ )?$"
_VICTIM = rf" (?:(?:the|an?|one|two|three|\d+) (?:\w+ )?)?{PERSON}\b"
_OTHER_IS_OBJECT = rf" (?!{_PREPOSITION} |when |while )(?:\w+ ){{0,3}}?{OTHER}\b"
_DIED_SOMEWHERE = (
    r" (?:instantly|(?:on|at|in|of|from|during|due to) (?:\w+ ){0,3}"
    r"(?:scene|spot|hospital|injuries|wounds|burns|treatment|arrival))\b"
)
_DESCRIBES_A_THING = r"\b(?:the|an?) $"
_ABOUT_A_THING = rf"(?:^|, |\band ) ?(?:(?!{_PREPOSITION} )\S+ ){{0,3}}{OTHER}\b"
# In India a loader is a person.
_LOADER_WAS = r"\bloaders? (?:was|were|got) $"
_VERMIN_WAS = rf"\b{phrases.VERMIN} (?:that|which) (?:\w+ ){{1,4}}was $"
_NEW_CLAUSE = r"[.;]|\b(?:when|while|because|after|but|as|until|that)\b"
_DIGIT = rf"\b(?:{phrases.DIGIT}|tip)\b"
_COVERING = r"(?:nail|bandage|dressing|plaster) o[nf] (?:\w+ ){1,3}"
_SKIN = rf"(?:(?:skin|nail|flesh|glove|ring(?! $)) (?:{AUXILIARIES} )*|{_COVERING})$"
_LODGED_IN = r"\b(?:in|from) (?:\w+ )?$"
_THING_WAS_CUT = (
    rf"\b(?:and|when|while) the (?:\w+ )?(?:{OTHER}|road|water|pipe) was (?:being )?cut"
)
_CONTROL = rf"\b(?:{OTHER}|brakes?|controls?|steering|remote|joystick) (?:\w+ )?$"
_LONGEST_PIECES = {
    stem: max(stem.split(), key=len)
    for stem in phrases.DEATH_STEMS | phrases.LOSS_STEMS | phrases.RISK_STEMS
}


def statements_of(narratives: Iterable[str]) -> np.ndarray:
    return np.array([find_statement(narrative)[0] for narrative in narratives], np.int64)


def with_entered(statements: np.ndarray, facts: FieldValues) -> np.ndarray:
    """An amputation entered as the nature of injury counts as if the narrative had stated it."""
    small = np.isin(facts.column("body_part"), _SMALL_PARTS)
    entered = np.where(small, Statement.DIGIT_LOST, Statement.DISABLED)
    return np.maximum(statements, entered * (facts.column("nature") == _AMPUTATION))


def find_statement(narrative: str) -> tuple[Statement, str]:
    """The gravest statement that the narrative makes, and the words that make it."""
    words = narrative[:MOST_CHARACTERS].lower().replace("’", "'").split()
    text = " ".join(words)
    present = [stem for stem in set().union(*map(_stems_hinted_by, words)) if stem in text]
    for stems, find in (
        (phrases.DEATH_STEMS, _death),
        (phrases.LOSS_STEMS, _loss),
        (phrases.RISK_STEMS, _life_at_risk),
    ):
        if not stems.isdisjoint(present) and (found := find(text)):
            return found
    return Statement.NONE, ""


@lru_cache(maxsize=50_000)
def _stems_hinted_by(word: str) -> tuple[str, ...]:
    """The stems whose longest piece is in this word: only they are worth a search of the text."""
    return tuple(stem for stem, piece in _LONGEST_PIECES.items() if piece in word)


def _death(text: str) -> tuple[Statement, str] | None:
    deaths = _affirmed(phrases.SURE_DEATH, text) or [
        match for match in _affirmed(phrases.MAYBE_DEATH, text) if _someone_died(match)
    ]
    if not deaths:
        return None
    natural = phrases.NATURAL_CAUSE.search(text) and not phrases.VIOLENCE.search(text)
    return Statement.NATURAL_DEATH if natural else Statement.DEATH, deaths[0][0]


def _loss(text: str) -> tuple[Statement, str] | None:
    if disabled := list(filter(_part_itself_went, _affirmed(phrases.DISABLED, text))):
        return Statement.DISABLED, disabled[0][0]
    if not any(map(text.__contains__, phrases.PART_STEMS)):
        return None
    lost = list(filter(_part_itself_went, _affirmed(phrases.PART_LOST, text)))
    if not lost:
        return None
    digit = re.search(_DIGIT, text) and not phrases.AT_A_JOINT.search(text)
    return Statement.DIGIT_LOST if digit else Statement.DISABLED, lost[0][0]


def _life_at_risk(text: str) -> tuple[Statement, str] | None:
    for match in _affirmed(phrases.LIFE_AT_RISK, text):
        if not ("responsive" in match[0] and re.search(_CONTROL, _around(match)[0])):
            return Statement.LIFE_AT_RISK, match[0]
    return None


def _around(match: re.Match[str]) -> tuple[str, str]:
    start, end = match.span()
    return match.string[max(start - _CONTEXT, 0) : start], match.string[end : end + _CONTEXT]


def _affirmed(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    return [match for match in pattern.finditer(text) if not _is_denied(match)]


def _is_denied(match: re.Match[str]) -> bool:
    """Whether it is said not to have happened, or only to have been feared or escaped."""
    before, after = _around(match)
    return bool(phrases.DENIED_BEFORE.search(before) or phrases.DENIED_AFTER.match(after))


def _part_itself_went(match: re.Match[str]) -> bool:
    """Not the skin torn off a finger, the splinter removed from it, or the power cut off."""
    before, words = _around(match)[0], match[0]
    return not (
        re.search(_SKIN, before)
        or (words.endswith("removed") and re.search(_LODGED_IN, before))
        or re.search(_THING_WAS_CUT, words)
    )


def _someone_died(match: re.Match[str]) -> bool:
    """In doubt, yes: a false alarm is plain to the officer, and a missed death is not."""
    before, after = _around(match)
    other_is_subject = re.search(_OTHER_IS_SUBJECT, before) and not re.search(
        _OTHER_DESCRIBES_PERSON, before
    )
    if match[0].startswith("kil"):
        if re.match(_VICTIM, after):
            vermin = after.startswith(" them") and re.search(rf"\b{phrases.VERMIN}\b", before)
            return not vermin and not re.search(_ACHE, before)
        if re.search(_LOADER_WAS, before):
            return True
        if re.search(_VERMIN_WAS, before):
            return False
        return not other_is_subject and not re.match(_OTHER_IS_OBJECT, after)
    if match[0].endswith("saved"):
        return not other_is_subject and not phrases.PART_NOT_SAVED.search(before)
    if re.match(_DIED_SOMEWHERE, after):
        return True
    if other_is_subject or re.search(_DESCRIBES_A_THING, before):
        return False
    clause = re.split(_NEW_CLAUSE, before)[-1]
    return bool(re.search(rf"\b{PERSON}\b", clause) or not re.search(_ABOUT_A_THING, clause))
