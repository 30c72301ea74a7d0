"""Reading MSHA's layout beside pandas, and importing and exporting interviews at two sizes."""

import argparse
import csv
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from core.study.keys import Key
from core.survey.exchange.exporting import export_survey
from core.survey.exchange.importing import import_survey
from core.survey.interviews import add_interviews
from core.survey.responses import load_responses
from core.survey.simulation import simulate_interviews
from core.survey.studies import create_study
from core.tables.columns import Column
from core.tables.reader import read_table
from core.tables.writer import SUFFIXES

INTERVIEWS = (3_600, 36_000)
OFFICIAL_ROWS = 275_000


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_exchange(folder: Path, count: int) -> dict[str, float]:
    key, times = Key.new("for the benchmark"), {}
    with create_study(folder / f"from {count}.minerisk", key) as study:
        add_interviews(study, simulate_interviews(study, count))
        times["Load the interviews"] = seconds(partial(load_responses, study))
        for suffix in SUFFIXES:
            export = partial(export_survey, study, folder / f"out{suffix}", identities=True)
            times[f"Export {suffix}"] = seconds(export)
    for suffix in (".csv", ".xlsx"):
        with create_study(folder / f"to {count}{suffix}.minerisk", key) as study:
            load = partial(import_survey, study, folder / f"out{suffix}")
            times[f"Import {suffix}"] = seconds(load)
            times[f"Import {suffix} again"] = seconds(load)
    return times


def time_official_layout(folder: Path, data: Path) -> dict[str, float]:
    """The sample's rows repeated to the official size, keeping the columns of codes and text."""
    header, *rows = (data / "msha/as_saved/official_layout.txt").read_bytes().splitlines(True)
    path = folder / "Accidents.txt"
    path.write_bytes(header + b"".join(rows) * (OFFICIAL_ROWS // len(rows)))
    wanted = ["NARRATIVE", *(name for name in header.decode().split("|") if name.endswith("_CD"))]
    # pandas copes with the unescaped quotes only by leaving every quote in the values.
    told = {"sep": "|", "encoding": "latin-1", "quoting": csv.QUOTE_NONE, "dtype": str}
    return {
        "MineRisk": seconds(partial(read_table, path, list(map(Column, wanted)))),
        "pandas, told the layout": seconds(partial(pd.read_csv, path, usecols=wanted, **told)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="The folder that holds msha/as_saved.")
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        small, large = (time_exchange(Path(folder), count) for count in INTERVIEWS)
        print("| Simulated interviews | {:,} | {:,} | Growth |".format(*INTERVIEWS))
        print("|---|---|---|---|")
        for job, first in small.items():
            print(f"| {job} | {first:.2f} s | {large[job]:.2f} s | {large[job] / first:.0f}× |")
        if data:
            print(f"\n| Reading {OFFICIAL_ROWS:,} rows in MSHA's layout | Time |\n|---|---|")
            for reader, taken in time_official_layout(Path(folder), data).items():
                print(f"| {reader} | {taken:.1f} s |")


if __name__ == "__main__":
    main()
