"""Merging many laptops: `python -m benchmarks.merge [--laptops 50] [--interviews 200]`."""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from core.fieldwork.joining import join
from core.fieldwork.merging import merge, preview_merge
from core.fieldwork.packs import make_pack
from core.fieldwork.returns import read_returns
from core.fieldwork.sending import send
from core.fieldwork.undo import undo_merge
from core.study.study import Study
from core.survey.interviews import add_interviews
from core.survey.simulation import simulate_interviews
from core.survey.studies import create_study

T = TypeVar("T")


def make_returns(office: Study, folder: Path, laptops: int, each: int) -> list[Path]:
    interviews = simulate_interviews(office, laptops * each)
    returns = []
    for place in range(laptops):
        name = f"Laptop {place + 1}"
        pack = make_pack(office, folder / f"{name}.mrpack", name)
        with join(pack.path, pack.passphrase, folder / f"{name}.minerisk")[0] as laptop:
            add_interviews(laptop, [replace(i, station=name) for i in interviews[place::laptops]])
            returns.append(send(laptop, folder).path)
    return returns


def timed(step: str, work: Callable[[], T]) -> T:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    print(f"| {step} | {time.perf_counter() - wall:.2f} | {time.process_time() - cpu:.2f} |")
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--laptops", type=int, default=50)
    parser.add_argument("--interviews", type=int, default=200, help="on each laptop")
    parser.add_argument("--data", help="not used: the interviews are simulated")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        create_study(Path(folder, "Office.minerisk"), "a benchmark", simulated=True) as office,
    ):
        files = make_returns(office, Path(folder), options.laptops, options.interviews)
        title = f"{options.laptops} laptops with {options.interviews:,} interviews each"
        print(f"| {title} | Seconds | CPU seconds |\n|---|---:|---:|")
        timed("Read and preview", lambda: preview_merge(office, read_returns(office, files)))
        first = timed("Read, back up and merge", lambda: merge(office, read_returns(office, files)))
        again = timed("The same files again", lambda: merge(office, read_returns(office, files)))
        undone = timed("Undo", lambda: undo_merge(office))
    assert first.added == undone.removed == options.laptops * options.interviews
    assert not again.changes


if __name__ == "__main__":
    main()
