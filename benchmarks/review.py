"""How soon Home and the review have their figures, on simulated registers of a mine's own."""

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

from core import injury, review
from core.demo.injuries import simulate_incidents
from core.injury.register.incident_import import add_incidents
from core.study import Study, open_study
from core.survey.new_study import create_study

SIZES = (5_000, 275_000)
_YEARS, _MINES, _TRADES = 10, 12, 20


def build(path: Path, size: int) -> Study:
    """A register whose narratives have been read for alerts, as the import's screen does once."""
    chance, stories = random.Random(0), simulate_incidents(2_000)[:1_900]
    rows = [
        chance.choice(stories)
        | {
            "document_no": f"R{number}",
            "date": str(date.today() - timedelta(chance.randrange(365 * _YEARS))),
            "mine": f"Mine {chance.randrange(_MINES)}",
            "occupation": f"Trade {chance.randrange(_TRADES)}",
        }
        for number in range(size)
    ]
    with create_study(path, "a benchmark's study") as study:
        add_incidents(study, rows)
        with study.transaction():
            for back in range(24):
                for mine in range(_MINES):
                    month = injury.add_months(injury.this_month(), -back)
                    injury.set_hours(study, f"Mine {mine}", month, {"hours": "100000"})
        injury.incident_figures(study, injury.add_months(injury.this_month(), -24), None)
    return open_study(path, study.key)


def steps(study: Study) -> dict[str, Callable[[], object]]:
    period = review.last_twelve_months()
    return {
        "Home: figures and reminders": lambda: review.weekly_reminders(
            study, injury.incident_figures(study, *period)
        ),
        "Home: the table by mine": lambda: review.side_by_side(study, "mine"),
        "Home: the table by trade": lambda: review.side_by_side(study, "trade"),
        "The review's figures for a year": lambda: review.review_of(study, *period).summary(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="not needed")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    print("| Incidents | Step | CPU time |\n|---:|---|---:|")
    for size in parser.parse_args().sizes:
        with (
            tempfile.TemporaryDirectory() as folder,
            build(Path(folder, "a.minerisk"), size) as study,
        ):
            for name, step in steps(study).items():
                started = time.process_time()
                step()
                print(f"| {size:,} | {name} | {1000 * (time.process_time() - started):.0f} ms |")


if __name__ == "__main__":
    main()
