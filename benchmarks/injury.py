"""Speed and peak memory of the injury features, on MSHA's real rows and on many copies of them.

    python -m benchmarks.injury --data DIR [--size 275000] [--steps predict score window retrain]

Tiled rows serve for timing only. Each step runs in a process of its own, so that its peak memory
is its own; times leave out starting Python and opening the study.
"""

import argparse
import csv
import multiprocessing
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from core.study.lifecycle import open_study
from core.study.study import Study
from core.survey.studies import create_study

PASSPHRASE = "a benchmark's passphrase"
OFFICIAL_SIZE = 275_000
_SINGLE_PREDICTIONS = 300
_MOST_IN_A_BATCH = 50_000


class Timing(NamedTuple):
    step: str
    seconds: float
    cpu_seconds: float
    remark: str = ""


@contextmanager
def timed(
    timings: list[Timing], step: str, remark: Callable[[float], str] = lambda _: ""
) -> Iterator[None]:
    start, cpu = time.perf_counter(), time.process_time()
    yield
    seconds = time.perf_counter() - start
    timings.append(Timing(step, seconds, time.process_time() - cpu, remark(seconds)))


def tile(source: Path, out: Path, size: int) -> None:
    """Write `size` rows in the official layout.

    Each copy gets its own document number and two of its words swapped, as equal narratives would
    let the reader and the model skip work that the official file demands.
    """
    with source.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    document, narrative = header.index("DOCUMENT_NO"), header.index("NARRATIVE")
    rng = random.Random(0)
    with out.open("w", encoding="latin-1", errors="replace", newline="\r\n") as file:
        print("|".join(header), file=file)
        for place in range(size):
            row = list(rows[place % len(rows)])
            words = row[narrative].split()
            one, other = rng.randrange(len(words)), rng.randrange(len(words))
            words[one], words[other] = words[other], words[one]
            row[document], row[narrative] = f"3{place:010d}1", " ".join(words)
            print("|".join(f'"{cell}"' if cell else "" for cell in row), file=file)


def importing(study: Study, file: Path) -> list[Timing]:
    from core.injury.importing import import_incidents

    timings: list[Timing] = []
    with timed(timings, "Import", lambda _: first.summary("incident")):
        first = import_incidents(study, file)
    with timed(timings, "Import the same file again", lambda _: second.summary("incident")):
        second = import_incidents(study, file)
    return timings


def predicting(study: Study, file: Path) -> list[Timing]:
    from core.injury.frames import load_frame
    from core.injury.model.batch import predict_incidents
    from core.injury.precedents import Precedents
    from core.injury.study_model import model_in_use

    timings: list[Timing] = []
    with timed(timings, "Load the model"):
        model = model_in_use(study)
    with timed(timings, "Read the register"):
        frame = load_frame(study)
    with timed(timings, "Index it for similar incidents"):
        precedents = Precedents(study)
    texts = frame["narrative"].sample(_SINGLE_PREDICTIONS, replace=True, random_state=0)
    for step, ask in (("One prediction", model.predict), ("Similar incidents", precedents.like)):
        each: list[Timing] = []
        for text in texts:
            with timed(each, step):
                ask(text)
        slowest = statistics.quantiles([one.seconds for one in each], n=100)[-1]
        middle = sorted(each, key=lambda one: one.seconds)[len(each) // 2]
        timings.append(middle._replace(remark=f"median; 99% within {slowest * 1000:.0f} ms"))
    batch = frame.head(_MOST_IN_A_BATCH)
    with timed(timings, f"Predict {len(batch):,}", lambda s: f"{len(batch) / s:,.0f} a second"):
        predict_incidents(model, batch)
    return timings


def scoring(study: Study, file: Path) -> list[Timing]:
    from core.injury.scoring import score_file

    timings: list[Timing] = []
    with timed(
        timings, "Score the file to CSV", lambda s: f"{len(scored.results) / s:,.0f} a second"
    ):
        scored = score_file(study, file, study.path.with_name("scored.csv"))
    return timings


def retraining(study: Study, file: Path) -> list[Timing]:
    from core.injury.study_model import retrain_model

    timings: list[Timing] = []
    with timed(timings, "Retrain, with its check"):
        retrain_model(study)
    return timings


def browsing(study: Study, file: Path) -> list[Timing]:
    """The real screen, with the longest time for which it could not have taken a key."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication

    from gui.injuries.screen import InjuriesScreen
    from gui.kit import tasks
    from gui.kit.setup import prepare_application

    application = QApplication([])
    prepare_application()
    timings: list[Timing] = []

    def step(
        name: str, act: Callable[[], object], until: Callable[[], object] = tasks.idle
    ) -> None:
        turns = [time.perf_counter()]
        with timed(timings, name, lambda _: f"longest stall {_longest_gap(turns) * 1000:.0f} ms"):
            act()
            while True:
                application.processEvents()
                turns.append(time.perf_counter())
                if until():
                    break
                time.sleep(0.002)

    screen = InjuriesScreen(study)
    screen.resize(1160, 700)
    table = screen.register.table
    sort = table.view.horizontalHeader().setSortIndicator
    step("Screen: ready to predict", screen.show, screen.subtitle.text)
    step("Screen: register and index loaded", lambda: None)
    step("Screen: show the register", lambda: screen.tabs.setCurrentWidget(screen.register))
    step("Screen: sort by outcome", lambda: sort(3, Qt.SortOrder.DescendingOrder))
    step("Screen: filter to lost time", lambda: screen.register.showing.setCurrentIndex(2))
    step("Screen: first search", lambda: table.search.setText("ladder"))
    step("Screen: next search", lambda: table.search.setText("knee"))
    step("Screen: sort by narrative", lambda: sort(2, Qt.SortOrder.AscendingOrder))
    return timings


Step = Callable[[Study, Path], list[Timing]]


def _longest_gap(moments: list[float]) -> float:
    return max(later - earlier for earlier, later in pairwise(moments))


def _run(step: Step, study_path: Path, file: Path) -> tuple[list[Timing], float]:
    with open_study(study_path, PASSPHRASE) as study:
        return step(study, file), _peak_megabytes()


def _peak_megabytes() -> float:
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def measure(label: str, file: Path, steps: list[Step], folder: Path) -> None:
    study_path = folder / f"{file.stem}.minerisk"
    create_study(study_path, PASSPHRASE).close()
    for step in steps:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            timings, peak = pool.submit(_run, step, study_path, file).result()
        for timing in timings:
            times = " | ".join(map(_duration, (timing.seconds, timing.cpu_seconds)))
            print(
                f"| {label} | {timing.step} | {times} | {peak:,.0f} MB | {timing.remark} |",
                flush=True,
            )


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds msha/accidents.csv")
    parser.add_argument("--size", type=int, default=OFFICIAL_SIZE, help="tiled rows; 0 for none")
    parser.add_argument("--steps", nargs="+", choices=list(STEPS), default=list(STEPS))
    options = parser.parse_args()
    steps = [importing, *(STEPS[name] for name in options.steps)]
    source = options.data / "msha" / "accidents.csv"
    print("| Incidents | Step | Time | CPU | Peak memory | |\n|---|---|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure(source.name, source, steps, folder)
        if options.size:
            tile(source, folder / "tiled.txt", options.size)
            measure(f"{options.size:,} tiled", folder / "tiled.txt", steps, folder)


STEPS = {"predict": predicting, "score": scoring, "window": browsing, "retrain": retraining}

if __name__ == "__main__":
    main()
