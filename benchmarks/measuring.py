"""What the timing benchmarks share: running a process, and a table with a column for each size."""

import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.timing import PASSPHRASE, Timing
from core.cli.common import PASSPHRASE_VARIABLE

_SAMPLING_SECONDS = 0.005
_TURNS_FOR_CHILDREN = 20
"""Finding a process's children is slow enough to disturb it."""
_LONGEST_SECONDS = 900
"""A window that shows an error would otherwise wait for ever for its click."""

_IMPORT_EVERYTHING = """
import importlib, pkgutil, core, gui
for package in (core, gui):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
"""


class Table:
    """With `growth`, a last column divides the time at the last size by that at the one before."""

    def __init__(self, title: str, growth: bool = False) -> None:
        self._title, self._growth = title, growth
        self._sizes: dict[int, None] = {}
        self._rows: defaultdict[str, dict[int, Timing]] = defaultdict(dict)

    def add(self, size: int, timings: dict[str, Timing]) -> None:
        self._sizes[size] = None
        for job, timing in timings.items():
            self._rows[job][size] = timing

    def __str__(self) -> str:
        sizes = list(self._sizes)
        header = [self._title, *(f"{size:,}" for size in sizes), *["Growth"] * self._growth]
        lines = [header, ["---", *["--:"] * (len(header) - 1)]]
        for job, timings in self._rows.items():
            row = [timings.get(size, Timing()) for size in sizes]
            lines.append([job, *map(str, row), *[_growth(row)] * self._growth])
        return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The median time that the work takes."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def run(*command: object, accepted: Sequence[int] = (0,)) -> tuple[Timing, bytes]:
    """Time a process from launch to exit, and return what it printed too."""
    arguments = list(map(str, command))
    environment = os.environ | {PASSPHRASE_VARIABLE: PASSPHRASE}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed MineRisk has its bytecode.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as messages:
        start, peak, together, turns = time.perf_counter(), 0, 0, itertools.count(1)
        with psutil.Popen(arguments, env=environment, stdout=output, stderr=messages) as process:
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, own := process.memory_info().rss)
                    if next(turns) % _TURNS_FOR_CHILDREN == 0 and (young := process.children()):
                        together = max(together, own + sum(c.memory_info().rss for c in young))
                if time.perf_counter() - start > _LONGEST_SECONDS:
                    process.kill()
                time.sleep(_SAMPLING_SECONDS)
        timing = Timing(
            time.perf_counter() - start, peak / 1e6, with_children=together / 1e6 or None
        )
        output.seek(0)
        messages.seek(0)
        if process.returncode not in accepted:
            sys.stderr.buffer.write(messages.read())
            raise subprocess.CalledProcessError(process.returncode, arguments)
        return timing, output.read()


def cli(*arguments: object, accepted: Sequence[int] = (0,)) -> Timing:
    return run(Path(sys.executable).with_name("minerisk-cli"), *arguments, accepted=accepted)[0]


def warm_up() -> None:
    """Leave the bytecode and the compiled kernel on disk, as the installer does."""
    run(sys.executable, "-c", _IMPORT_EVERYTHING)
    cli("check", "--only", "kernel", "--only", "formats", "--only", "pdf")


def copy_of_empty(folder: Path, name: str) -> Path:
    """In a folder of its own, or it would be brought up to date from another copy's backups."""
    (folder / name).mkdir()
    return Path(shutil.copy(folder / "empty.minerisk", folder / name))


def in_window(subject: str, folder: Path) -> dict[str, Timing]:
    """Take `benchmarks.window` through the studies in `folder`. A failure costs only its column."""
    try:
        whole, output = run(sys.executable, "-m", "benchmarks.window", subject, folder)
    except subprocess.CalledProcessError as error:
        print(error, file=sys.stderr)
        return {}
    timings = {job: Timing(*figures) for job, figures in json.loads(output).items()}
    return timings | {"Peak memory": whole._replace(seconds=None)}


def _growth(row: list[Timing]) -> str:
    times = [timing.seconds for timing in row[-2:] if timing.seconds]
    return f"{times[1] / times[0]:.1f}×" if len(times) == 2 else ""
