"""Every feature of the survey side, through the command line and the window, at three sizes."""

import argparse
import json
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.measuring import (
    PASSPHRASE,
    Table,
    Timing,
    cli,
    copy_of_empty,
    in_window,
    run,
    warm_up,
)
from core.demo.respondents import simulate_interviews
from core.demo.workforce import simulate_fieldwork
from core.fieldwork.joining import join
from core.fieldwork.packs import make_pack
from core.fieldwork.returns import send
from core.risk.train import retrain
from core.survey.exchange.survey_export import export_survey
from core.survey.form.versions import start_round
from core.survey.new_study import create_study
from core.survey.records.interviews import add_interviews

SIZES = (360, 3_600, 36_000)
_LAPTOPS = 10
_FLEET, _INTERVIEWS_EACH = 50, 200
_LAUNCHES = 5
_INTERVIEWS_A_DAY = 300

_START_SCREEN = """
import time
from gui.app import *
app = QApplication(["minerisk", "-platform", "offscreen"])
prepare_application()
window = MainWindow()
window.show_fitted()
window.grab()
print(time.time())
"""


def start_screen() -> Timing:
    launched = time.time()
    timing, painted = run(sys.executable, "-c", _START_SCREEN)
    return timing._replace(seconds=float(painted) - launched)


def prepare(folder: Path, count: int) -> None:
    """A full study, files of as many interviews, and an empty office with their returns."""
    with create_study(folder / "full.minerisk", PASSPHRASE) as study:
        add_interviews(study, simulate_interviews(study, count // 4, seed=count))
        start_round(study, "Second")
        add_interviews(study, simulate_interviews(study, count - count // 4, seed=count + 1))
        simulate_fieldwork(study, count - count // 4)
        export_survey(study, folder / "answers.csv", identities=True)
    _make_returns(folder, count, _LAPTOPS)


def _make_returns(folder: Path, count: int, laptops: int) -> None:
    with create_study(folder / "empty.minerisk", PASSPHRASE) as office:
        interviews = simulate_interviews(office, count, seed=count + 2)
        for place in range(laptops):
            name = f"Laptop {place + 1}"
            pack = make_pack(office, folder / f"{name}.mrpack", name)
            with join(pack.path, pack.passphrase, folder / f"{name}.minerisk")[0] as laptop:
                own = [replace(each, station=name) for each in interviews[place::laptops]]
                add_interviews(laptop, own)
                send(laptop, folder)


def fleet_merge() -> Timing:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _make_returns(folder, _FLEET * _INTERVIEWS_EACH, _FLEET)
        return cli("field", "merge", folder / "empty.minerisk", *folder.glob("*.mrreturn"))


def laptop_day() -> dict[str, Timing]:
    """With a list of workers, and a model that scores each of them."""
    with tempfile.TemporaryDirectory() as name:
        with create_study(Path(name, "office.minerisk"), PASSPHRASE) as office:
            add_interviews(office, simulate_interviews(office, 1_000))
            simulate_fieldwork(office, 1_000)
            retrain(office)
            pack = make_pack(office, Path(name, "Laptop.mrpack"), "Laptop")
        day = ("-m", "benchmarks.laptop", pack.path, pack.passphrase, _INTERVIEWS_A_DAY)
        whole, output = run(sys.executable, *day)
    timings = {job: Timing(*figures) for job, figures in json.loads(output)["timings"].items()}
    return timings | {"Peak memory": whole._replace(seconds=None)}


def demo() -> dict[str, Timing]:
    with tempfile.TemporaryDirectory() as name:
        return in_window("demo", Path(name))


def commands(folder: Path) -> dict[str, Timing]:
    study, answers, out = folder / "full.minerisk", folder / "answers.csv", folder / "out"
    imported, from_xlsx, merged = (
        copy_of_empty(folder, name) for name in ("imported", "from xlsx", "merged")
    )
    returns = sorted(folder.glob("*.mrreturn"))
    # With `--force` the job is the same whether or not the model happens to beat guessing.
    score = ("risk", "score", "--force", "--out", f"{out}.csv")
    timings = {
        "Status": cli("status", study),
        "Import CSV": cli("survey", "import", imported, answers),
        "Import it again": cli("survey", "import", imported, answers),
        f"Merge {_LAPTOPS} returns": cli("field", "merge", merged, *returns),
        "Merge them again": cli("field", "merge", merged, *returns),
        "Retrain, with the check": cli("risk", "train", study),
        "Score the study": cli(*score, study),
    }
    # The model has seen none of these people, so no stored score is reused.
    cli("survey", "export", merged, folder / "strangers.csv")
    refused_by_consent = (0, 1)
    timings["Score a file"] = cli(
        *score, study, folder / "strangers.csv", accepted=refused_by_consent
    )
    for kind, suffix in (("CSV", "csv"), ("SPSS", "sav"), ("xlsx", "xlsx")):
        timings[f"Export {kind}"] = cli("survey", "export", study, f"{out}.{suffix}")
    timings["Import xlsx"] = cli("survey", "import", from_xlsx, f"{out}.xlsx")
    timings["Report"] = cli("report", study, f"{out}.pdf")
    return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="not used: the interviews are simulated")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    sizes = parser.parse_args().sizes
    warm_up()
    print("| From launch | |\n|---|--:|")
    for job, launch in (("Start screen", start_screen), ("`--help`", lambda: cli("--help"))):
        print(f"| {job} | {sorted(launch() for _ in range(_LAUNCHES))[_LAUNCHES // 2]} |")
    print(f"| Merge {_FLEET} laptops with {_INTERVIEWS_EACH} interviews each | {fleet_merge()} |")
    for title, size, tour in (("Laptop", _INTERVIEWS_A_DAY, laptop_day), ("Demo", 360, demo)):
        table = Table(title)
        table.add(size, tour())
        print(f"\n{table}", end="")
    by_command, by_window = Table("Command line", growth=True), Table("Window")
    try:
        for size in sizes:
            with tempfile.TemporaryDirectory() as name:
                prepare(Path(name), size)
                by_command.add(size, commands(Path(name)))
                by_window.add(size, in_window("interviews", Path(name)))
    finally:
        print(f"\n{by_command}\n{by_window}", end="")


if __name__ == "__main__":
    main()
