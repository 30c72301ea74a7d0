"""Families of words that mean one thing for the outcome, pooled so that rare ones count too."""

import re

# What only becomes known after the day: treatment, test results and time off.
_AFTERMATH = {
    "time off": (
        r"(lost|loss|lose|losing) (time|work\w*|days?)|(off|out of|of|from|miss\w*) work"
        r"|days? (off|away|lost)|(taken|been|placed|took him) off$|not return\w*|lta|lti"
    ),
    "no time off": (
        r"no_(lost|loss|time|restrict\w*|days)|(full|regular|normal) dut\w*"
        r"|(returned|released) to|back to$|rtw"
    ),
    "restricted duty": r"restrict\w*|light duty|modified|accommodat\w*",
    "stitches": r"sutur\w*|stit?ch\w*|staple[sd]?|glued?|dermabond",
    "surgery": r"surger\w*|surgical\w*|surgeon",
    "medicine": r"p(re|er)scri\w*|antibiotic\w*|medication\w*|injections?|rx|therapy",
    "tests": r"mri|x ?rays?|xrayed|rayed|diagnos\w*|ct|revealed",
    "doctor": r"doctors?|dr|physicians?|clinic|urgent|medical|orthop\w*|chiroprac\w*|treat\w*",
    "paperwork": r"reportable|recordable|became",
}

_ON_THE_DAY = {
    "hospital": r"hospital\w*|er|emergency room",
    "emergency": r"ambulance|admitted|flown|ems|airlift\w*|helicopter|stretcher|unconscious\w*",
    "first aid": r"first aid|ice pack|iced|bandage\w*|band aid|flushed|rinsed",
    "fracture": r"fractur\w*|fx|broke (his|her|their)|broken (bones?|leg|arm|wrist|ankle|ribs?)",
    "no fracture": r"no_(fractur\w*|broken|breaks?)",
    "amputation": r"amputat\w*|sever(ed|ing)",
    "tear": r"torn|tear|herni\w*|ruptur\w*|dislocat\w*",
    "strain": r"s[tp]rain\w*",
    "cut": r"lacerat\w*|cut|punctur\w*|gash",
    "bruise": r"contusion\w*|bruis\w*",
    "burn": r"burn(s|ed|ing)?|scald\w*",
    "heart": r"heart|cardiac|stroke|seizure|cpr|unresponsive",
    "illness": r"hearing|sts|audiogram|cwp|pneumoconiosis|silicosis|lung|carpal|dehydrat\w*",
    "date": r"#date",
}

CUES = {name: re.compile(pattern) for name, pattern in (_AFTERMATH | _ON_THE_DAY).items()}
"""Each pattern is matched against a whole word or pair of words."""

_MENTIONS_AFTERMATH = re.compile(
    r"sutur|stit?ch|staple[sd]|surg(er|ic|eon)|restrict|(light|modified|full|regular) dut"
    r"|los[st][ -](of )?(time|work|days?)|(off|from|miss\w*|out of|off of) work|days? (off|away)"
    r"|(return\w*|released|back) to (work|duty)|p(re|er)scri|antibiotic|therapy|\bmri\b|x[ -]?ray"
    r"|diagnos|re(port|cord)able|doctor|\bdr\b|physician|medical (treat|attention)",
    re.IGNORECASE,
)


def mentions_aftermath(narrative: str) -> bool:
    """Whether it tells of a doctor, treatment, tests or time off, unknown on the day."""
    return _MENTIONS_AFTERMATH.search(narrative) is not None
