"""What a narrative must say before it is read as "nobody hurt".

The alert network pools its words, so a long event can outweigh the short clause about a person.
"""

import math
import re

from core.injury.text.tokens import word_set

DOUBT, MORE_DOUBT = 3, 5
"""In log odds."""

_HARMS = word_set(
    """abrasion abrasions bleeding blister blisters bruise bruised bruises burns contusion fracture
    fractured laceration pain sprain sprained stitches swelling swollen unconscious wound
    trapped missing buried entombed"""
)
# "Struck" stands for those who share a name with a machine, such as a loader.
_PEOPLE = word_set(
    """he she him his her ee employee employees man men woman person persons people workers miners
    crew operator driver helper mechanic electrician welder driller bolter foreman supervisor
    contractor laborer miner guard attendant victim blaster struck"""
)
# "No" alone is not enough: "No. 3 entry", "no witnesses".
_ALL_CLEAR = word_set(
    """nobody none no_one nil unhurt uninjured unharmed safe safely escaped withdrawn no_anyone
    no_injury no_injuries no_injured no_injuring no_hurt no_hurting no_harm no_casualty
    no_casualties no_person no_persons no_personnel no_men no_employees no_miners no_workers"""
)
# Words beside which a person may be unhurt without its being said.
_ONLOOKING = word_set(
    """noticed observed discovered found saw reported notified called extinguish extinguished
    elevator hoist miss missed narrow narrowly fine ok"""
)
_NOT_HURT = re.compile(r"\bnot (?:\w+ )?(?:hurt|injur|harm|touch|hit)")
# "Nobody was killed" and "nobody could reach him" tell of no harm, but are no all-clear either.
_PART_DENIAL = re.compile(
    r"\b(?:nobody|none|no_one)(?: (?:no_)?(?:was|is|were|got))? (?:no_)?"
    r"(?:trapped|missing|buried|died|killed|else|could|can|kn[oe]w)\w*"
)


def doubt_that_unhurt(words: list[str], dangerous: bool) -> float:
    """Log odds against "nobody hurt". `dangerous` is whether the event is high potential.

    There are none if the words say that all is well, or tell of a danger with nobody in it. Anyone
    who is in it must be said to be safe, or be a mere onlooker.
    """
    rest = _PART_DENIAL.sub("", " ".join(words))
    said = set(rest.split())
    if said & _HARMS:
        return MORE_DOUBT if said & _ONLOOKING else math.inf
    if said & _ALL_CLEAR or _NOT_HURT.search(rest):
        return 0
    if said & _PEOPLE:
        return DOUBT if said & _ONLOOKING else math.inf
    return 0 if dangerous else DOUBT
