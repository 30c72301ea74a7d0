"""How soon a mine's figures, its breakdowns and a search appear, on simulated incidents.

All are the mine's own, within four years, which is the worst case: reference rows are not counted.
Each figure is timed on a newly opened study, so that nothing is cached.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from core import injury
from core.demo.injuries import simulate_incidents
from core.injury.store.incident_rows import write_incidents
from core.progress import SILENT
from core.study import Key, Study, open_study
from core.survey import create_study
from gui.kit.cells import Cells

YEAR = "2025-01", "2025-12"
_SEARCHED = ["number", "date", "mine", "narrative", "outcome", "days_lost", "status"]
_FILLER = " The supervisor was told, and the place was inspected before work went on. Report {}."
JOBS: dict[str, Callable[[Study], object]] = {
    "A year's figures": lambda study: injury.incident_figures(study, *YEAR).summary(),
    "All years' figures": lambda study: injury.incident_figures(study).summary(),
    "A year against the last": lambda study: injury.against_last_year(study, *YEAR),
    "The same, with six breakdowns": lambda study: [
        injury.against_last_year(study, *YEAR),
        *(injury.breakdown(study, by, *YEAR) for by in list(injury.BREAKDOWNS)[:6]),
    ],
    "Open cases": injury.open_cases,
    "Reading the whole register": injury.list_incidents,
}


def milliseconds(job: Callable[..., object], *arguments: object) -> str:
    start = time.process_time()
    job(*arguments)
    return f"{1000 * (time.process_time() - start):,.0f}"


def measure(path: Path, size: int) -> dict[str, str]:
    key = Key.new("a benchmark")
    with create_study(path, key, simulated=True) as study:
        rows = list(enumerate(simulate_incidents(size), 1))
        for number, row in rows:
            row["narrative"] += _FILLER.format(number)
        write_incidents(study, rows)
        del rows
        injury.set_hours(study, "", YEAR[0], {"hours": "100000"})
        times = {"Reading every narrative's alert": milliseconds(injury.read_alerts, study)}
        JOBS["A year's figures"](study)  # Imports the libraries.
    for name, job in JOBS.items():
        with open_study(path, key) as study:
            times[name] = milliseconds(job, study)
            if job is injury.list_incidents:
                wanted = injury.RegisterFilter(*YEAR, reference=False, showing="lost_time")
                times["Filtering it"] = milliseconds(job, study, wanted)
                cells = Cells(injury.list_incidents(study), {}, {}, _SEARCHED)
    for name, words in (("Indexing it, in the background", "?"), ("Searching it", "left knee")):
        times[name] = milliseconds(cells.arrange, words, -1, False, SILENT)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="not used: the incidents are simulated")
    parser.add_argument("--sizes", type=int, nargs="+", default=(5_000, 275_000))
    sizes = parser.parse_args().sizes
    with tempfile.TemporaryDirectory() as folder:
        columns = [measure(Path(folder, f"{size}.minerisk"), size) for size in sizes]
    print("| CPU milliseconds |", *(f"{size:,} |" for size in sizes))
    print("|---|" + "--:|" * len(sizes))
    for name in columns[0]:
        print(f"| {name} |", *(f"{column[name]} |" for column in columns))


if __name__ == "__main__":
    main()
