"""Made-up incidents for the demo and the tests. They say nothing about real injuries."""

import random
from datetime import date, timedelta
from typing import NamedTuple

from core.demo.respondents import MINES
from core.injury.register.fields import COLUMNS
from core.injury.register.incidents import Incident, stage_of

_FIRST_DAY = date(2022, 1, 1)
_DAYS = 4 * 365
_AWAITING = 0.03


class Pattern(NamedTuple):
    weight: int
    event: str
    parts: dict[str, str]
    nature: str
    accident_type: str
    outcomes: dict[str, int]
    typical_days: int


_PATTERNS = (
    Pattern(
        20,
        "was {task} when the knife slipped and cut his {side} {part}",
        {"340": "thumb", "330": "hand", "313": "forearm"},
        "180",
        "08",
        {"06": 16, "05": 3, "03": 1},
        3,
    ),
    Pattern(
        20,
        "was lifting a heavy {load} {place} and strained his {part}",
        {"420": "lower back", "450": "shoulder"},
        "330",
        "27",
        {"03": 8, "04": 4, "05": 7, "06": 1},
        14,
    ),
    Pattern(
        18,
        "slipped on wet ground {place}, fell and twisted his {side} {part}",
        {"520": "ankle", "512": "knee"},
        "330",
        "17",
        {"03": 9, "04": 3, "05": 6, "06": 2},
        18,
    ),
    Pattern(
        12,
        "was {task} when a piece of rock fell from the roof and fractured his {side} {part}",
        {"530": "foot", "513": "shin", "320": "wrist"},
        "220",
        "04",
        {"03": 12, "04": 5, "05": 3},
        50,
    ),
    Pattern(
        10,
        "was {task} when the wind blew dust into his {side} {part}",
        {"130": "eye"},
        "320",
        "05",
        {"06": 18, "03": 2},
        2,
    ),
    Pattern(
        14,
        "was moving a {load} {place} when it shifted and pinched his {side} {part}",
        {"340": "index finger", "330": "hand"},
        "160",
        "21",
        {"06": 8, "05": 8, "03": 4},
        9,
    ),
    Pattern(
        3,
        "was clearing spillage from a running belt, which caught and amputated his {side} {part}",
        {"340": "ring finger"},
        "100",
        "21",
        {"02": 1},
        60,
    ),
)
_WORDS = {
    "task": ("splicing a belt", "stripping a cable", "setting a prop", "changing a hose"),
    "load": ("pump", "roller", "drill steel", "bag of cement", "gearbox", "length of pipe"),
    "place": ("at the face", "in the workshop", "near the crusher", "on the haul road"),
    "side": ("left", "right"),
}
_WORKERS = ("A fitter", "A loader operator", "An electrician", "A driller", "A general labourer")


def simulate_incidents(count: int, seed: int = 0) -> list[Incident]:
    """In order of date. The latest few still await their outcome."""
    rng = random.Random(seed)
    days = sorted(rng.randrange(_DAYS) for _ in range(count))
    settled = count * (1 - _AWAITING)
    return [_incident(rng, day, place < settled) for place, day in enumerate(days)]


def _incident(rng: random.Random, day: int, settled: bool) -> Incident:
    (pattern,) = rng.choices(_PATTERNS, [pattern.weight for pattern in _PATTERNS])
    body_part = rng.choice(list(pattern.parts))
    words = {slot: rng.choice(options) for slot, options in _WORDS.items()}
    event = pattern.event.format(part=pattern.parts[body_part], **words)
    incident: Incident = dict.fromkeys(COLUMNS) | {
        "date": (_FIRST_DAY + timedelta(day)).isoformat(),
        "narrative": f"{rng.choice(_WORKERS)} {event}.",
        "body_part": body_part,
        "nature": pattern.nature,
        "accident_type": pattern.accident_type,
        "mine": rng.choice(list(MINES)).lower(),
        "accident_time": rng.randrange(0, 24 * 60, 5),
        "total_experience": rng.randint(1, 30),
    }
    if settled:
        (outcome,) = rng.choices(list(pattern.outcomes), list(pattern.outcomes.values()))
        duration = max(1, round(pattern.typical_days * rng.lognormvariate(0, 0.7)))
        incident["outcome"] = outcome
        incident["days_lost"] = duration if outcome in ("02", "03", "04") else 0
        incident["days_restricted"] = rng.randint(2, 25) if outcome in ("04", "05") else 0
    return incident | {"stage": stage_of(incident)}
