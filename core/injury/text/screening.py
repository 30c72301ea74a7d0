"""Before any outcome: reading narratives for danger, and declining text that cannot be judged."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from core.i18n import Message
from core.injury.text.alerts import GRAVE, Alert, AlertScores, load_alert_model
from core.injury.text.hindi.translator import Reading, Translator
from core.injury.text.tokens import NEGATED, words_of
from core.progress import Progress

MOST_CHARACTERS = 10_000
LEAST_WORDS = 4

EMPTY = Message("There is no narrative. Describe what happened.")
TOO_SHORT = Message("The narrative is too short. Say what happened, and what was hurt and how.")
TOO_LONG = Message("The narrative is too long. Shorten it to the event.")
UNKNOWN = Message("Too few of these words are known. Describe it in plain English or Hindi.")
UNRELATED = Message("This does not read like an incident. Say what happened, and what was hurt.")


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile("|".join(words.split()))


# Words that seldom occur outside the story of an injury or a mine accident.
_HARM = _any_of(
    r"""injur\w* hurt\w* wound\w* pain(s|ful)? sore\w* ach(e|es|ing) discomfort swell\w* swollen
    s[tp]rain\w* fractur\w* lacerat\w* contus\w* bruis\w* abrasi\w* punctur\w* bleed\w* blister\w*
    sutur\w* stit?ch\w* amputat\w* dislocat\w* herni\w* concuss\w* scald\w* irritat\w* infect\w*
    numb numbness dizz\w* faint\w* nause\w* unconscious\w* unresponsive seizure rash allergic stung
    bitten pinch\w* smash\w* mash\w* crushed crushing pinn\w+ slipp\w+ tripp\w+ twist\w*
    stabbed (en)?trapp\w+ entrapment inhal\w+ dehydrat\w* exhaustion accidents? ambulance surgery
    trauma \w*exert\w* pneumoconios[ie]s silicosis cwp audio(gram|metric) carpal tend[io]n\w*
    ignition inundat\w* crosscut xcut anchorage inby outby escapeway ee msha inopera\w+ mantrip cpr
    sts \w*fingers? thumbs? wrists? elbows? forearms? shoulders? knees? ankles? shins? groin
    thighs? knuckles? \w*nails? graz\w+ scrap(ed|es?) scratch\w* prick\w* pierc\w+ splinters?
    giddy dispensary gassed misfire\w* flyrock rockfall"""
)
# Words that such a story shares with everyday English.
_MISHAP = _any_of(
    r"""f[ae]ll(s|en|ing)? slips? trips? slid str[iu]c?k(e|ing)? hit(s|ting)? cut(s|ting)? caught
    burn\w* broke\w* pulled pop\w* jam\w* bump\w* jarr\w+ dropp\w+ rolled stepp\w+ lift\w* felt
    pressed splash\w* spray\w* shock\w* flash\w* arc fire flames? smok\w+ smolder\w* explo[ds]\w*
    ignit\w+ collaps\w+ colli[ds]\w+ overturn\w* flood\w* stuck fail\w* malfunction\w* fault\w*
    outage blew flew flying torn? tore chipped bees? sting bit bite poison\w* fumes heat dust
    debris foreign impact\w* bounc\w+ dislodg\w+ ill illness sick disease attack stroke loss
    expos\w+ \w*heated blind\w* wreck\w* crash\w* shot ran decibels?
    occupational threshold hospital\w* doctor dr medical diagnos\w+ employee miner cramp\w*
    busted cracked repetitive tipped turned caustic damage\w* hoist elevator stranded
    banged snapped burst thrown knocked flipped"""
)
_BODY = _any_of(
    r"""face eyes? ears? nose lips? mouth tooth teeth chin jaw cheek forehead neck chest
    ribs? arms? hands? palm hips? legs? calf foot feet heel toes? skin muscles? lungs? heart hearing
    stomach abdomen"""
)
_BODY_IF_SOMEONES = ("back", "head")
_WHOSE = frozenset(["his", "her", "their", "my", "s", "left", "right", "lower", "in", "on"])
_WORKPLACE = _any_of(
    r"""trucks? loader dozer scoop excavator conveyor belt crusher kiln hopper chute
    shaft roof rocks? drill\w* grind\w* weld\w* bolt\w* wrench hammer shovel\w* pry\w* ladder stairs
    catwalk cable pipe\w* hose pump motor machine equipment batter(y|ies) metal steel cement tubs?
    climb\w* tighten\w* operat(or|ing) pulling walking haulage props? cab gas"""
)


class Screened(NamedTuple):
    readings: list[Reading]
    tokenised: list[list[str]]
    """The words of each reading in English."""
    scores: AlertScores


def screen(translator: Translator, narratives: Iterable[str | None]) -> Screened:
    """Where much is unknown, a danger still counts, but "nobody hurt" does not."""
    readings = [translator.read((text or "")[:MOST_CHARACTERS]) for text in narratives]
    tokenised = [words_of(reading.english) for reading in readings]
    unread = np.array([not reading.readable for reading in readings])
    return Screened(readings, tokenised, load_alert_model().scores(tokenised).given(hurt=unread))


def batches(narratives: int, progress: Progress) -> Iterator[slice]:
    """Slices to work through on one BLAS thread: the products are too small to gain from more."""
    with threadpool_limits(1, "blas"):
        yield from progress.chunks(narratives)


def reason_to_decline(
    narrative: str, reading: Reading, words: list[str], vocabulary: Container[str], alert: Alert
) -> str | None:
    """Why the narrative gets no prediction. `words` are those of its reading in English.

    A grave one is answered however it is worded. Another reading stands in for signs of harm.
    """
    words = [word.removeprefix(NEGATED) for word in words if word[0] != "#"]
    if not narrative.strip():
        return EMPTY
    if len(narrative) > MOST_CHARACTERS:
        return TOO_LONG
    if alert.level == GRAVE:
        return None
    if not reading.readable:
        return reading.refusal
    has_reading = bool(alert.level or alert.nobody_hurt)
    evidence = _signs_of_harm(words)
    # A register's entries are terse: "ankle sprain".
    if len(set(words)) < (2 if has_reading or evidence >= 2 else LEAST_WORDS):
        return TOO_SHORT
    if alert.level:
        return None
    # Short words are familiar in any text, and in many languages.
    telling = [word for word in words if len(word) > 3] or words
    familiar = sum(word in vocabulary or _points(word) > 1 for word in telling) / len(telling)
    if evidence + has_reading >= _evidence_needed(familiar) or (has_reading and familiar >= 0.6):
        return None
    # One sign will do in a text that is worded just like a mine's report.
    if evidence and familiar >= 0.85 and _familiar_pairs(words, vocabulary) >= 0.4:
        return None
    return UNKNOWN if familiar < 0.3 else UNRELATED


def _familiar_pairs(words: list[str], vocabulary: Container[str]) -> float:
    return sum(" ".join(pair) in vocabulary for pair in pairwise(words)) / len(words)


def _evidence_needed(familiar: float) -> int:
    """The stranger the words are to a mine, the more signs of harm it takes."""
    return 2 if familiar >= 0.6 else 3 if familiar >= 0.3 else 6


def _signs_of_harm(words: list[str]) -> int:
    """Equipment alone tells of no incident, so all of it together counts once."""
    points = dict(zip(words, map(_points, words), strict=True))
    for before, word in pairwise(words):
        if before in _WHOSE and (word in _BODY_IF_SOMEONES or _BODY.fullmatch(word)):
            points[word] = 2
    return sum(points.values()) + any(map(_is_of_the_workplace, points))


@lru_cache(maxsize=50_000)
def _points(word: str) -> int:
    if _HARM.fullmatch(word):
        return 2
    return int(bool(_MISHAP.fullmatch(word) or _BODY.fullmatch(word)))


@lru_cache(maxsize=50_000)
def _is_of_the_workplace(word: str) -> bool:
    return _WORKPLACE.fullmatch(word) is not None
