"""Made-up incidents for the demo and the tests. They say nothing about real injuries."""

import random
import tomllib
from datetime import date, timedelta

import resources
from core.demo.respondents import MINES
from core.injury.register.fields import COLUMNS
from core.injury.register.incidents import Incident, stage_of

_FIRST_DAY = date(2022, 1, 1)
_DAYS = 4 * 365
_AWAITING = 0.03
_SCRIPT = tomllib.loads((resources.FOLDER / "demo_incidents.toml").read_text("utf-8"))
_PATTERNS = _SCRIPT["patterns"]


def simulate_incidents(count: int, seed: int = 0) -> list[Incident]:
    """In order of date. The latest few still await their outcome."""
    rng = random.Random(seed)
    days = sorted(rng.randrange(_DAYS) for _ in range(count))
    settled = count * (1 - _AWAITING)
    return [_incident(rng, day, place < settled) for place, day in enumerate(days)]


def _incident(rng: random.Random, day: int, settled: bool) -> Incident:
    (pattern,) = rng.choices(_PATTERNS, [pattern["weight"] for pattern in _PATTERNS])
    body_part = rng.choice(list(pattern["parts"]))
    words = {slot: rng.choice(options) for slot, options in _SCRIPT["words"].items()}
    event = pattern["event"].format(part=pattern["parts"][body_part], **words)
    incident: Incident = dict.fromkeys(COLUMNS) | {
        "date": (_FIRST_DAY + timedelta(day)).isoformat(),
        "narrative": f"{rng.choice(_SCRIPT['workers'])} {event}.",
        "body_part": body_part,
        "nature": pattern["nature"],
        "accident_type": pattern["accident_type"],
        "mine": rng.choice(list(MINES)),
        "accident_time": rng.randrange(0, 24 * 60, 5),
        "total_experience": rng.randint(1, 30),
    }
    if settled:
        (outcome,) = rng.choices(list(pattern["outcomes"]), list(pattern["outcomes"].values()))
        duration = max(1, round(pattern["typical_days"] * rng.lognormvariate(0, 0.7)))
        incident["outcome"] = outcome
        incident["days_lost"] = duration if outcome in ("02", "03", "04") else 0
        incident["days_restricted"] = rng.randint(2, 25) if outcome in ("04", "05") else 0
    return incident | {"stage": stage_of(incident)}
