"""The texts that the teacher and the alert model learn from, their labels, and the splits.

Every split is a hash of the text or of the event, so it is the same in every build.
"""

import random
import re
import tomllib
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

HAZARDS = (
    *("roof", "haulage", "machinery", "electricity", "gas", "height", "explosives", "water"),
    "other",
)
ORDINARY_OUTCOMES = ("03", "04", "05", "06")
GRAVE_KINDS = ("death", "loss", "life_in_danger")
READINGS = ("grave", "high_potential", "nobody_hurt", "died")
"""`died` is whether the event proved fatal, learned from texts that do not say so."""

# Among operators' reports a death is rare, and among OSHA's it is every other case. Without this
# offset to the log odds, a report's style would stand for death.
OPERATOR_OFFSET = -2.5

_HAZARD_OF_CLASSIFICATION = {
    "roof": "fall of roof|fall of face",
    "haulage": "powered haulage|hoisting",
    "machinery": "machinery|exploding vessels",
    "electricity": "electrical",
    "gas": "ignition|fire",
    "explosives": "explosives",
    "water": "inundation|impoundment",
    "other": "handling|handtools|stepping|striking|disorders",
}
_HAZARD_OF_TITLE = {
    "electricity": r"electr[io]c(?!ian)|power ?line|arc flash|energized|lightning",
    "explosives": r"dynamite|explosives|fireworks|blasting cap|detonat",
    "water": r"drown",
    "roof": r"cave-?in|(trench|excavation)( wall)? (collaps|cave)|rock ?(fall|slide)|landslide",
    "gas": r"explosion|carbon monoxide|sulfide|oxygen.defici|methane|fumes|vapors|\bfire\b",
    "haulage": r"run over|(by|between) .*(truck|vehicle|train|rail ?car)|collision|conveyor",
    "height": r"\b(falls?|fell) (from|through|off|down)|in .*\bfall\b",
    "machinery": r"caught in|machine|crane|auger|rotating|\bpress\b|\bsaw\b|excavator|backhoe",
    "other": r"heart attack|heat (str|exh)|\bshot\b|stung|\bbee\b|natural cause",
}
_DEATH = (
    r"\b(?:fatal\w*|died|dies|death|(?:was|were|and) killed|killing (?:him|her|them|\w+ employees?)"
    r"|killed (?:by|in|when|while|after)|pronounced|deceased|succumbed|passed away|coroner\w*"
    r"|autopsy|electrocut\w+|drown(?:ed|s)|(?:found|declared) dead)\b"
)
_STATED = rf"{_DEATH}|amputat|\bcpr\b"
_PERHAPS_GRAVE = (
    r"sever(?:ed|ing)|(?:cut|tor[en]|pinch|took|tak|rip|shear)\w* (?:\w+ ){0,4}off\b|unresponsive"
    r"|unconscious|tip of|end of (?:\w+ ){1,3}(?:finger|thumb)|heart attack|victim|buried|skull"
    r"|ru?a?n over|breathing|life ?flight|air ?lift|paraly|expired|loss of|engulf"
    r"|covered (?:up|him)"
)
_AFTERMATH = r"hospital|emergency|medical|paramedic|resuscitat|\bcpr\b|\bbody\b|\bdead\b|\bkill"
TELLS_THE_END = re.compile(f"{_DEATH}|{_AFTERMATH}", re.IGNORECASE)
_PREAMBLE = re.compile(
    r"^.{0,30}FATALITY\W+|^(?:At|On) .{0,70}?\b(?:19|20)\d\d\b,? "
    r"(?:at (?:approximately |about )?[\d:]+ ?[ap]\.?m\.?,? )?"
)
_MOST_WORDS = 70


def split_of(key: str, test: int, tune: int) -> str:
    """`test`, `tune` or `train`, with the first two taking these percentages of all keys."""
    draw = zlib.crc32(key.encode()) % 100
    return "test" if draw < test else "tune" if draw < test + tune else "train"


def read_msha(data: Path) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Accidents, narratives and deaths, each with `text` and `split`. No report is in two."""
    accidents, narratives, deaths = (
        pd.read_csv(data / "msha" / name, dtype=str)
        .rename(columns={"NARRATIVE": "text"})
        .dropna(subset="text")
        for name in ("accidents.csv", "narratives.csv.gz", "deaths.csv")
    )
    deaths["split"] = [split_of(event, 30, 15) for event in deaths["event"]]
    accidents = accidents[~accidents["text"].map(opening).isin(deaths["text"].map(opening))].copy()
    accidents["split"] = [split_of(opening(text), 30, 20) for text in accidents["text"]]
    # Reports without injury are few, and no threshold is set on them.
    accidents.loc[accidents.eval("DEGREE_INJURY_CD == '00' and split == 'tune'"), "split"] = "train"
    elsewhere = pd.concat([accidents["text"], deaths["text"]]).map(opening)
    narratives = narratives[~narratives["text"].map(opening).isin(elsewhere)]
    narratives = narratives.drop_duplicates("text").copy()
    narratives["split"] = [split_of(text, 8, 4) for text in narratives["text"]]
    return accidents, narratives, deaths


def opening(text: str) -> str:
    """The first twelve words, by which one report is known in two files."""
    return " ".join(re.findall("[a-z]+", text.lower())[:12])


def sentences_of(text: str) -> list[str]:
    return re.split(r"(?<=[a-z)]{2}[.!?])\s+(?=[A-Z])", text)


def without_outcome(text: str) -> str:
    """A report of a death as it might have been typed before the end was known."""
    text = re.sub(r"\b(?:was|were) (?:killed|fatally injured) when\b|\bdied when\b", "", text)
    text = re.sub(r"\bfatal(?:ly)? |,? (?:and )?(?:killing \w+|(?:was )?killed|died)\.", ".", text)
    kept = [part for part in sentences_of(text) if not TELLS_THE_END.search(part)]
    return " ".join(" ".join(kept).replace(" .", " ").split())


def plain(text: str) -> str:
    """Without the marks of who wrote it: the opening date, and "victim" or "Employee #1"."""
    text = _PREAMBLE.sub("", " ".join(text.split()))
    text = re.sub(r"(?i)\b(victim|decedent)\b", "employee", text)
    return re.sub(r" ?#\d\b|\b\d\d[- ]year[- ]old |,? with [\w ,½]{3,30} experience,?", "", text)


def training_texts(data: Path, seed: int) -> pd.DataFrame:
    """`text`, `source`, `offset`, READINGS, `hazard`, `kind`, `body_part`; NaN if unknown."""
    rng = random.Random(seed)
    accidents, narratives, deaths = (part[part["split"] == "train"] for part in read_msha(data))
    reports = _operators_reports(narratives).assign(body_part=narratives["INJ_BODY_PART_CD"])
    ordinary = reports.loc[reports["grave"] == 0, "text"].tolist()
    unhurt = accidents.loc[accidents["DEGREE_INJURY_CD"] == "00", "text"].tolist()
    parts = {
        "narratives": reports,
        **_accidents(accidents),
        "deaths": _deaths(deaths),
        "osha": _osha(data, rng),
        "written": pd.DataFrame(_written(rng, ordinary, unhurt)),
    }
    texts = pd.concat([part.assign(source=name) for name, part in parts.items()])
    texts = texts[texts["text"].str.len() > 5].reset_index(drop=True)
    stated = texts["text"][(texts["grave"] == 1) & (texts["source"] != "written")]
    kinds = _first_match(stated, {"death": _DEATH, "loss": "amputat", "life_in_danger": "cpr"})
    return texts.assign(offset=texts["offset"].fillna(0), kind=texts["kind"].fillna(kinds))


def _operators_reports(reports: pd.DataFrame) -> pd.DataFrame:
    """Labelled by their wording alone, so that no outcome code reaches the alert model."""
    stated = reports["text"].str.contains(_STATED, case=False)
    doubtful = reports["text"].str.contains(_PERHAPS_GRAVE, case=False)
    denied = reports["text"].str.contains(r"(?:no|not|non)\W(?:\w+ )?(?:amput|fatal)", case=False)
    ordinary = np.where(stated, np.nan, 0)
    return pd.DataFrame(
        {
            "text": reports["text"].map(plain),
            "offset": OPERATOR_OFFSET,
            "grave": np.select([stated & ~denied, doubtful], [1, np.nan], 0),
            "high_potential": ordinary,
            "died": ordinary,
            "nobody_hurt": 0.0,
        }
    )


def _accidents(accidents: pd.DataFrame) -> dict[str, pd.DataFrame]:
    hazard = _first_match(accidents["CLASSIFICATION"], _HAZARD_OF_CLASSIFICATION)
    rows = _operators_reports(accidents).assign(hazard=hazard)
    unhurt = accidents["DEGREE_INJURY_CD"] == "00"
    deadly = np.where(hazard.isin(["roof", "gas", "explosives", "water"]), 1, np.nan)
    without = rows.assign(nobody_hurt=1.0, grave=0.0, died=np.nan, high_potential=deadly, offset=0)
    return {"accidents": rows[~unhurt], "no injury": without[unhurt]}


def _deaths(deaths: pd.DataFrame) -> pd.DataFrame:
    hazards = _HAZARD_OF_CLASSIFICATION | {"height": "fall of person"}
    rows = pd.DataFrame(
        {
            "text": deaths["text"].map(plain),
            "hazard": _first_match(deaths["CLASSIFICATION"], hazards),
            "offset": OPERATOR_OFFSET,
            "high_potential": 1.0,
        }
    )
    stated = rows[rows["text"].str.contains(_DEATH, case=False)].assign(grave=1.0, nobody_hurt=0.0)
    cut = rows.assign(text=rows["text"].map(without_outcome), died=1.0, nobody_hurt=0.0)
    rows = pd.concat([stated, cut[cut["text"].str.len() > 60]])
    return rows.assign(text=rows["text"].map(_shortened))


def _osha(data: Path, rng: random.Random) -> pd.DataFrame:
    """Of each investigation: its title, its abstract, or most often that without the outcome."""
    older, newer = (
        pd.read_csv(data / "osha" / name, dtype=str)
        for name in ("investigations.csv.gz", "abstracts_2015_2017.csv.gz")
    )
    cases = pd.concat(
        [
            newer.assign(fatal=newer["degree"] == "Fatal"),
            older.assign(fatal=older["fatal_by_title"] == "True"),
        ],
        ignore_index=True,
    )
    cases = cases.dropna(subset=["title", "abstract"]).drop_duplicates("abstract")
    cases["hazard"] = _first_match(cases["title"], _HAZARD_OF_TITLE)
    rows = []
    for case in cases.itertuples():
        row: dict[str, Any] = {"hazard": case.hazard, "nobody_hurt": 0.0}
        if case.fatal and case.hazard in HAZARDS[:-1]:
            row["high_potential"] = 1.0
        draw, abstract = rng.random(), plain(case.abstract)
        if draw < 0.6:
            text = _shortened(without_outcome(abstract))
            row["died"] = float(case.fatal)
            if len(text) < 60:
                continue
        else:
            text = case.title.capitalize() if draw < 0.8 else _shortened(abstract)
            if re.search("(?i)amputat", text) or (case.fatal and re.search(f"(?i){_DEATH}", text)):
                row["grave"] = 1.0
        rows.append(row | {"text": text})
    return pd.DataFrame(rows)


def _written(
    rng: random.Random, ordinary: list[str], unhurt: list[str]
) -> Iterable[dict[str, Any]]:
    """The model-written narratives, and their events and endings joined in many ways."""
    grave, events, endings, harmless = map(
        written_lines, ("grave", "high_potential", "endings", "harmless")
    )
    grave_endings = [(kind, ending) for kind in GRAVE_KINDS for ending in endings[kind]]
    deadly = [(hazard, event) for hazard, lines in events.items() for event in lines]

    def row(*parts: str, **labels: Any) -> dict[str, Any]:
        told = list(parts)
        if rng.random() < 0.25:
            told.insert(rng.choice([0, len(told)]), rng.choice(endings["aside"]))
        known = {"grave": 0.0, "nobody_hurt": 0.0} | labels
        return {"text": _reworded(told, rng), **known}

    for _ in range(12):
        for name, lines in grave.items():
            known: dict[str, Any] = {"kind": name if name in GRAVE_KINDS else "life_in_danger"}
            if name in HAZARDS[:-1]:
                known |= {"hazard": name, "high_potential": 1}
            yield from (row(text, grave=1, **known) for text in lines)
        for text in harmless["injuries"]:
            yield row(text, hazard="other", high_potential=0)
        for text in harmless["unrelated"]:
            yield row(text, high_potential=0)
    for _ in range(6):
        for hazard, event in deadly:
            known = {"hazard": hazard, "high_potential": 1}
            yield row(
                event,
                nobody_hurt=np.nan,
                grave=np.nan if " he " in f" {event.lower()}" else 0,
                **known,
            )
            kind, ending = rng.choice(grave_endings)
            yield row(event, ending, grave=1, kind=kind, **known)
            for _ in range(2):
                yield row(event, rng.choice(endings["injury"]), **known)
                yield row(event, rng.choice(endings["nobody_hurt"]), nobody_hurt=1, **known)
        for kind, ending in grave_endings:
            yield row(sentences_of(rng.choice(ordinary))[0], ending, grave=1, kind=kind)
            before = rng.choice([[], [rng.choice(harmless["events"])], [rng.choice(ordinary)]])
            yield row(*before, ending, grave=1, kind=kind)
        for event in harmless["events"] * 3:
            known = {"hazard": "other", "high_potential": 0}
            yield row(event, rng.choice(endings["injury"]), **known)
            ending = rng.choice([e for e in endings["nobody_hurt"] if not _is_about_danger(e)])
            yield row(event, ending, nobody_hurt=1, **known)
        for ending in endings["injury"] * 3:
            yield row(sentences_of(rng.choice(ordinary))[0], ending)
        for ending in endings["nobody_hurt"] * 2:
            yield row(*rng.choice([[], *[[rng.choice(unhurt)]] * 5]), ending, nobody_hurt=1)


def _is_about_danger(ending: str) -> bool:
    return bool(re.search("killed|fatal|danger|withdrawn|life|got out", ending))


_PEOPLE = (
    *("the worker", "the employee", "the helper", "the operator", "the mazdoor", "the fitter"),
    *(
        "the miner",
        "the driver",
        "the contract labourer",
        "the injured",
        "EE",
        "Ramesh",
        "Sri Mahto",
    ),
)
_ALIKE = (
    ("dumper", "tipper", "truck", "haul truck", "lorry", "hyva", "trailer"),
    ("excavator", "shovel", "poclain", "JCB", "backhoe"),
    ("fitter", "mechanic", "welder", "helper", "mazdoor", "workman", "labourer", "khalasi"),
    ("stone", "rock", "boulder"),
    ("metres", "meters", "m", "mtr"),
    ("gallery", "entry", "roadway", "heading"),
    ("conveyor", "belt", "belt conveyor"),
    ("unconscious", "senseless", "unresponsive"),
    ("left", "right"),
    ("finger", "thumb", "index finger", "toe"),
    ("arm", "leg", "forearm"),
    ("hand", "foot"),
    ("chest", "abdomen", "torso", "body"),
    ("hurt", "injured"),
)
_ALTERNATIVES = {word: group for group in _ALIKE for word in group if word not in ("left", "body")}


def _reworded(parts: list[str], rng: random.Random) -> str:
    """Joined as people type: other names for people and things, run on, or without articles."""
    text = " ".join(parts)
    if rng.random() < 0.5:
        text = re.sub(r"\b[Hh]e\b", rng.choice(_PEOPLE), text, count=1)
    swaps: dict[str, str] = {}
    if rng.random() < 0.6:
        swaps = {w: rng.choice(_ALTERNATIVES[w]) for w in text.split() if w in _ALTERNATIVES}
    text = " ".join(swaps.get(word, word) for word in text.split())
    if rng.random() < 0.35:
        text = text.replace(". ", rng.choice([", ", " and ", "; "]))
    if rng.random() < 0.25:
        text = re.sub(r"(?i)\b(?:the|an?|was|were|his) ", "", text)
    return text


def written_lines(name: str) -> dict[str, list[str]]:
    path = Path(__file__).with_name("narratives") / f"{name}.toml"
    return {key: text.splitlines() for key, text in tomllib.loads(path.read_text("utf-8")).items()}


def _shortened(text: str) -> str:
    """Whole sentences, about as many as an officer writes: the first, and those at the end."""
    first, *rest = sentences_of(text)
    while len(rest) > 1 and len(" ".join([first, *rest]).split()) > _MOST_WORDS:
        rest.pop(0)
    return " ".join([first, *rest])


def _first_match(texts: pd.Series, patterns: dict[str, str]) -> pd.Series:
    def name_of(text: str) -> str | None:
        return next((n for n, p in patterns.items() if re.search(p, text, re.IGNORECASE)), None)

    return texts.fillna("").map(name_of)
