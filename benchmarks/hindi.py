"""How well Hindi is read: `python -m benchmarks.hindi [--body-parts FILE]`.

Each case is one narrative in the columns english, devanagari and latin. The alerts' cases are
model-written and model-translated, and are beside this file. FILE has translations of MSHA
narratives that the starter has not seen, each with its body_part_code.
"""

import argparse
from pathlib import Path

import pandas as pd

from core.injury import as_row, assess, load_starter, translator_of

SCRIPTS = ["english", "devanagari", "latin"]


def answers(cases: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each script, what `injury predict` would write for the cases."""
    model = load_starter()
    return {
        script: pd.DataFrame([as_row(model, assess(model, text, {})) for text in cases[script]])
        for script in SCRIPTS
    }


def alerts(cases: pd.DataFrame) -> pd.DataFrame:
    counts = {("cases", ""): cases.groupby("kind").size()}
    for script, rows in answers(cases).items():
        readings = {
            "some alert": rows["alert"].notna(),
            "grave": rows["alert"] == "grave",
            "nobody hurt": rows["outcome_code"] == "00",
            "declined": rows["reason"].notna(),
        }
        for name, found in readings.items():
            counts[script, name] = found.groupby(cases["kind"]).sum()
    return pd.DataFrame(counts).T


def body_parts(cases: pd.DataFrame) -> pd.DataFrame:
    """Shares of the cases, in percent. A declined narrative counts as wrong."""
    truth = cases["body_part_code"]
    shares = {
        script: {
            "body part right": (rows["body_part_code"] == truth).mean(),
            "commonest part": truth.value_counts(normalize=True).max(),
            "declined": rows["reason"].notna().mean(),
            "with an unknown word": cases[script]
            .map(lambda text: bool(translator_of(None).read(text).unknown))
            .mean(),
        }
        for script, rows in answers(cases).items()
    }
    return (100 * pd.DataFrame(shares)).round(1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--body-parts", type=Path, metavar="FILE")
    file = parser.parse_args().body_parts
    print(alerts(pd.read_csv(Path(__file__).with_name("hindi_alerts.csv"))).to_string())
    if file:
        print(body_parts(pd.read_csv(file, dtype=str)))
