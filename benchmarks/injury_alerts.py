"""How right the alerts are: `python -m benchmarks.injury_alerts --data DIR`.

Real reports are the test split of models/corpus.py. alert_cases.csv is model-written, without
sight of the training narratives; terse_cases.toml is by the model that wrote the training patterns.
Nothing here took part in training or in choosing settings.
"""

import argparse
import re
import tomllib
from pathlib import Path

import pandas as pd

from benchmarks.injury_quality import show
from core.injury.model.storage import load_starter
from core.injury.predict_file import predict_incidents
from models import corpus

_LEAST_CHARACTERS = 80
_KINDS = {
    "implied": "Danger to life implied",
    "stated_death": "Death stated, often indirectly",
    "stated_amputation": "Lost limb or eye stated, often indirectly",
    "lookalike": "Harmless look-alikes",
    "ordinary": "Ordinary injuries",
    "nobody_hurt": "Nobody hurt",
}


def cut_off(report: str) -> str:
    """Without "victim", and without every sentence that tells of the death or the rescue."""
    sentences = corpus.sentences_of(re.sub(r"(?i)\b(victim|decedent)\b", "employee", report))
    return " ".join(part for part in sentences if not corpus.TELLS_THE_END.search(part))


def real_cases(data: Path) -> dict[str, pd.Series]:
    accidents, _, deaths = (rows[rows["split"] == "test"] for rows in corpus.read_msha(data))
    cut = deaths.assign(text=deaths["text"].map(cut_off))
    cut = cut[cut["text"].str.len() >= _LEAST_CHARACTERS]
    # A fatalgram states the death in the sentence that tells the event, so little is left of it.
    cut = cut[cut["written_by"] != "msha_fatalgram"].drop_duplicates("event", keep="last")
    outcomes = accidents["DEGREE_INJURY_CD"]
    return {
        "MSHA: deaths, with the outcome cut off": cut["text"],
        "MSHA: deaths, as reported": deaths["text"],
        "MSHA: ordinary injuries (03–06)": accidents["text"][
            outcomes.isin(corpus.ORDINARY_OUTCOMES)
        ],
        "MSHA: reports without injury (00)": accidents["text"][outcomes == "00"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds msha/")
    data, model = parser.parse_args().data, load_starter()
    written = pd.read_csv(Path(__file__).with_name("alert_cases.csv"))
    sets = real_cases(data) | {
        f"Model-written: {name.lower()}": written["narrative"][written["kind"] == kind]
        for kind, name in _KINDS.items()
    }
    near_misses = written[(written["kind"] == "nobody_hurt") & written["hazard"].notna()]
    sets["Model-written: near misses among those"] = near_misses["narrative"]
    terse = tomllib.loads(Path(__file__).with_name("terse_cases.toml").read_text("utf-8"))
    sets |= {f"Terse, in three scripts: {k}": pd.Series(v.splitlines()) for k, v in terse.items()}
    rows = []
    for name, narratives in sets.items():
        answers = predict_incidents(model, pd.DataFrame({"narrative": narratives}))
        found = (
            answers["alert"].notna(),
            answers["alert"] == "grave",
            answers["outcome_code"] == "00",
            answers["reason"].notna(),
        )
        rows.append([name, len(answers), *(f"{each.mean():.1%}" for each in found)])
    show("Alerts", ["Cases", "Count", "Some alert", "Grave", "Nobody hurt", "Declined"], rows)

    real = written.loc[written["kind"].isin(["implied", "nobody_hurt"]), "hazard"].dropna()
    named = predict_incidents(model, written.loc[real.index])["hazard"]
    shares = (named == real).mean(), real.value_counts(normalize=True).max()
    row = [len(real), *(f"{share:.1%}" for share in shares)]
    show("Hazards of the model-written cases", ["Count", "Right", "Always the commonest"], [row])


if __name__ == "__main__":
    main()
