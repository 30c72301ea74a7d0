"""The transfer set: the texts that the teacher labels for the alert model to learn from."""

import random
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from models.corpus import GRAVE_KINDS, sentences_of, written_lines

_SENTENCES = 60_000
_CALM = {"grave": 0, "nobody_hurt": 0}
_NO_ALERT = _CALM | {"high_potential": 0, "died": 0}
# For each list of patterns, how many narratives are made of it, and their labels.
_FILLED: dict[str, tuple[int, Mapping[str, Any]]] = {
    "loss": (12_000, _CALM | {"grave": 1, "kind": "loss"}),
    "death": (7_000, _CALM | {"grave": 1, "kind": "death"}),
    "life_in_danger": (7_000, _CALM | {"grave": 1, "kind": "life_in_danger"}),
    "harmless": (22_000, _CALM),
    "nobody_hurt": (5_000, _CALM | {"nobody_hurt": 1}),
    "trifle": (2_000, _NO_ALERT | {"nobody_hurt": 1}),
    "unrelated": (1_500, _NO_ALERT),
}
_RECOMBINED = 2_500
_GIBBERISH = 3_000
_HURT = r"(?i)(?:employee|miner|he|ee) was (?:\w+ly )?(?:injured|struck|pinned|crushed|hit)"


def real_sentences(texts: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A sample of the sentences of the real reports among `corpus.training_texts`."""
    real = texts.loc[texts["source"] != "written", "text"]
    sentences = real.map(sentences_of).loc[lambda parts: parts.str.len() > 1].explode()
    sentences = sentences[sentences.str.len() > 20].drop_duplicates()
    return sentences.sample(_SENTENCES, random_state=seed).to_frame().assign(source="sentences")


def made_up(texts: pd.DataFrame, english: Sequence[str], seed: int) -> pd.DataFrame:
    """Labelled narratives made from patterns.toml, from pieces of `texts`, and of random words."""
    rng = random.Random(seed)
    gibberish = (" ".join(rng.sample(english, rng.randint(1, 14))) for _ in range(_GIBBERISH))
    rows = [
        *_filled(texts, rng),
        *_recombined(texts, rng),
        *({"text": text, **_NO_ALERT} for text in gibberish),
    ]
    return pd.DataFrame(rows).assign(source="patterns")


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
                text = f"{sentences_of(rng.choice(openings[: 2 + labels['grave']]))[0]} {text}"
            yield {"text": " ".join(f"{text}.".split()), **labels}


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
