"""The transfer set: the texts that the teacher labels for the alert model to learn from."""

import random
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from core.injury.text.hindi.translator import STANDARD
from models.corpus import GRAVE_KINDS, sentences_of, written_lines

_SENTENCES = 60_000
_CALM = {"grave": 0, "nobody_hurt": 0}
_NO_ALERT = _CALM | {"high_potential": 0, "died": 0}
_DEADLY = {"high_potential": 1, "died": 1}
_GRAVE = _DEADLY | _CALM | {"grave": 1}
# For each list of patterns, how many narratives are made of it, and their labels.
_FILLED: dict[str, tuple[int, Mapping[str, Any]]] = {
    "loss": (14_000, _CALM | {"grave": 1, "kind": "loss"}),
    "death": (7_000, _CALM | {"grave": 1, "kind": "death"}),
    "life_in_danger": (7_000, _CALM | {"grave": 1, "kind": "life_in_danger"}),
    "harmless": (22_000, _CALM),
    "nobody_hurt": (5_000, _CALM | {"nobody_hurt": 1}),
    "trifle": (2_000, _NO_ALERT | {"nobody_hurt": 1}),
    "figurative": (1_500, _NO_ALERT | {"nobody_hurt": None}),
    "unrelated": (1_500, _NO_ALERT),
    "at_risk": (6_000, _GRAVE | {"kind": "life_in_danger"}),
    "contact": (5_000, _CALM | _DEADLY),
    "caught": (3_000, _CALM),
    "all_clear": (2_500, _CALM | _DEADLY | {"nobody_hurt": 1}),
    "onlooker": (2_000, _CALM | {"nobody_hurt": 1}),
}
# What follows a terse event, and the labels of the two together.
_TERSE_ENDINGS: list[tuple[str, Mapping[str, Any]]] = [
    ("<hurt>", _DEADLY | _CALM),
    ("<hurt>", _DEADLY | _CALM),
    ("", _DEADLY | {"grave": 0}),
    ("<none>", _DEADLY | _CALM | {"nobody_hurt": 1}),
    ("{<who>|} {brought dead|died|expired} <when>", _GRAVE | {"kind": "death"}),
    ("{<still>|# spine and pelvis, referred to ICU}", _GRAVE | {"kind": "life_in_danger"}),
]
_TERSE = 1_100
_RECOMBINED = 2_500
_OFF = r"sever(?:ed|ing)|(?:cut|cutting|took|taking|pinch\w+|t[eo]a?r\w*|shear\w+|slic\w+) off"
_DIGIT = r"(?:(?!\w*nail|tendon|nerve|skin|glove)[\w']+ ){0,6}(?:\w*finger|thumb|toe)(?:tip)?s?\b"
_DIGIT_LOST = (
    rf"(?i)(?:{_OFF}) {_DIGIT}(?! ?nail)|(?:remov(?:ed|ing)|los[it]\w*) the (?:tip|end) of {_DIGIT}"
    rf"|(?:tip|end) of {_DIGIT} (?:was |being )?(?:{_OFF}|off\b|removed|missing)"
    rf"|(?:finger|thumb).{{0,60}}(?:{_OFF}) (?:it|the (?:tip|end))\b"
    rf"|(?:finger|thumb|toe) (?:was|were) (?:\w+ly )?(?:{_OFF})"
)
_DEATH = r"(?i)\b(?:died|killed|fatal|death|dead)"
_STALL = r"(?i)\b(?:engine|truck|motor|machine|loader|battery|light|dozer|unit|it) (?:\w+ )?died"
_GIBBERISH = 3_000
_CONTACT = (
    "hit|knocked|foot|leg|hand|arm|pair|haath|shock|current|fell (?:from|in)|se gir|bit|saanp"
    "|stroke|attack|fell on|trapped"
)
_HURT = r"(?i)(?:employee|miner|he|ee) was (?:\w+ly )?(?:injured|struck|pinned|crushed|hit)"


def real_sentences(texts: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A sample of the sentences of the real reports among `corpus.training_texts`."""
    real = texts.loc[texts["source"] != "written", "text"]
    sentences = real.map(sentences_of).loc[lambda parts: parts.str.len() > 1].explode()
    sentences = sentences[sentences.str.len() > 20].drop_duplicates()
    return sentences.sample(_SENTENCES, random_state=seed).to_frame().assign(source="sentences")


def corrected(texts: pd.DataFrame) -> pd.DataFrame:
    """With the column `sure`: whether a text's labels overrule the teacher.

    The teacher has two blind spots in real reports, left by labels that went by single words: a
    fingertip that is cut off without the word "amputated", and an engine that dies.
    """
    sure = texts["source"].isin(["written", "patterns", "no injury"])
    lost = ~sure & texts["text"].str.contains(_DIGIT_LOST) & ~texts["text"].str.contains(_DEATH)
    stalled = texts["source"].isin(["narratives", "accidents"]) & texts["text"].str.contains(_STALL)
    texts = texts.assign(sure=sure | lost | stalled)
    texts.loc[lost | stalled, ["high_potential", "died"]] = None
    texts.loc[lost, ["grave", "kind"]] = 1.0, "loss"
    texts.loc[stalled, "grave"] = 0.0
    return texts


def made_up(texts: pd.DataFrame, english: Sequence[str], seed: int) -> pd.DataFrame:
    """Labelled narratives made from patterns.toml, from pieces of `texts`, and of random words."""
    rng = random.Random(seed)
    gibberish = (" ".join(rng.sample(english, rng.randint(1, 14))) for _ in range(_GIBBERISH))
    rows = [
        *_filled(texts, rng),
        *_recombined(texts, rng),
        *({"text": text, **_NO_ALERT} for text in gibberish),
    ]
    made = pd.DataFrame(rows).assign(source="patterns")
    # The teacher knows neither Hindi nor shorthand.
    return made.assign(text=[STANDARD.read(text).english for text in made["text"]])


def _filled(texts: pd.DataFrame, rng: random.Random) -> Iterator[dict[str, Any]]:
    """Where somebody is hurt, half of the narratives follow the opening of another one."""
    book = tomllib.loads((Path(__file__).parent / "narratives/patterns.toml").read_text("utf-8"))
    deadly = list(chain(*written_lines("high_potential").values()))
    everyday = written_lines("harmless")["events"]
    ordinary = texts.loc[(texts["source"] == "narratives") & (texts["grave"] == 0), "text"].tolist()
    slots = book["slots"] | {
        name: "|".join(line.removesuffix(".") for line in lines)
        for name, lines in (("event", deadly), ("everyday", everyday))
    }
    for name, (count, labels) in _FILLED.items():
        patterns = book["patterns"][name].splitlines()
        for _ in range(count):
            text = _fill(rng.choice(patterns), slots, rng)
            if name in (*GRAVE_KINDS, "harmless") and rng.random() < 0.5:
                openings = [rng.choice(ordinary), rng.choice(everyday), rng.choice(deadly)]
                opening = sentences_of(rng.choice(openings[: 2 + labels["grave"]]))
                text = " ".join([*opening[: rng.choice([1, 3])], text])
            yield {"text": " ".join(f"{text}.".split()), **labels}
    for hazard, events in book["terse"].items():
        for ending, labels in rng.choices(_TERSE_ENDINGS, k=_TERSE):
            event = _fill(f"{{{events}}}", slots, rng)
            # Only an event that names no person or part of one can have hurt nobody.
            if re.search(_CONTACT, event) and labels.get("nobody_hurt") != 0:
                ending, labels = "", _DEADLY | _CALM
            elif labels.get("nobody_hurt"):
                ending = "{<none>|<withdrawn>}"
            text = _fill(f"{event} <at>{{.|,}} {ending}", slots, rng)
            yield {"text": " ".join(text.split()), "hazard": hazard, **labels}


def _recombined(texts: pd.DataFrame, rng: random.Random) -> Iterator[dict[str, Any]]:
    """Reports without injury are few, so they are crossed with each other, and given injuries.

    The second keeps a roof fall or a fire from meaning, by itself, that nobody was hurt.
    """
    unhurt = texts.loc[texts["source"] == "no injury", "text"].map(sentences_of).tolist()
    hurt = texts.loc[texts["source"].isin(["narratives", "deaths"]), "text"]
    injuries = [
        *written_lines("endings")["injury"] * 20,
        *(part for text in hurt for part in sentences_of(text) if re.search(_HURT, part)),
    ]
    for _ in range(_RECOMBINED):
        first, second = rng.sample(unhurt, 2)
        opening = first[: rng.randint(1, len(first))]
        crossed = opening + second[rng.randint(1, len(second)) :]
        yield {"text": " ".join(crossed), "grave": 0, "nobody_hurt": 1}
        event = [part for part in opening if "injur" not in part.lower()]
        yield {
            "text": " ".join(rng.sample([*event, rng.choice(injuries)], len(event) + 1)),
            "nobody_hurt": 0,
        }


def _fill(pattern: str, slots: dict[str, str], rng: random.Random) -> str:
    """Make the choices, innermost first, then put in the slots, until none is left."""
    while "{" in pattern or "<" in pattern:
        while "{" in pattern:
            pattern = re.sub(r"{([^{}]*)}", lambda found: rng.choice(found[1].split("|")), pattern)
        pattern = re.sub(r"<(\w+)>", lambda found: f"{{{slots[found[1]]}}}", pattern)
    return pattern
