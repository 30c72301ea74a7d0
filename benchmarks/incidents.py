"""Every feature of the injury side, on MSHA's real rows and on as many as its whole file has."""

import argparse
import csv
import random
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measuring import PASSPHRASE, Table, Timing, cli, in_window, run, seconds, warm_up
from core.injury.model.storage import load_starter
from core.injury.predict_file import predict_incidents
from core.injury.register.frames import load_frame
from core.injury.register.incident_import import import_incidents
from core.survey.new_study import create_study

SIZES = (4_400, 275_000)
_SOME_ROWS_REFUSED = (0, 1)

# pandas copes with the unescaped quotes only by leaving every quote in the values.
_PANDAS = """
import sys, pandas
pandas.read_csv(sys.argv[1], sep="|", encoding="latin-1", quoting=3, dtype=str)
"""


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
            if place >= len(rows):
                words = row[narrative].split()
                one, other = rng.randrange(len(words)), rng.randrange(len(words))
                words[one], words[other] = words[other], words[one]
                row[document], row[narrative] = f"3{place:010d}1", " ".join(words)
            print("|".join(f'"{cell}"' if cell else "" for cell in row), file=file)


def commands(folder: Path) -> dict[str, Timing]:
    file, out = folder / "incidents.txt", folder / "out.csv"
    study = shutil.copy(folder / "empty.minerisk", folder / "full.minerisk")
    return {
        "pandas only reading the file": run(sys.executable, "-c", _PANDAS, file)[0],
        "Import": cli("injury", "import", study, file, accepted=_SOME_ROWS_REFUSED),
        "Export CSV": cli("injury", "list", study, "--out", out),
        "Predict one": cli("injury", "predict", "--text", "He fell from a ladder onto his knee."),
        "Score the file": cli("injury", "predict", file, "--out", out, accepted=_SOME_ROWS_REFUSED),
        "Retrain, with the check": cli("injury", "train", study),
    }


def loaded_model(source: Path) -> str:
    """How fast the starter model answers once it is in memory, as a table."""
    with (
        tempfile.TemporaryDirectory() as name,
        create_study(Path(name, "real.minerisk"), PASSPHRASE) as study,
    ):
        import_incidents(study, source)
        incidents = load_frame(study)
    model = load_starter()
    batch = seconds(partial(predict_incidents, model, incidents), 5)
    each = sorted(seconds(partial(model.predict, text), 1) for text in incidents["narrative"][:500])
    return (
        "| With the model loaded | |\n|---|--:|\n"
        f"| One prediction, median of {len(each)} | {Timing(each[len(each) // 2])} |\n"
        f"| One prediction, slowest | {Timing(each[-1])} |\n"
        f"| A batch of {len(incidents):,} | {len(incidents) / batch:,.0f} narratives a second |\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds msha/accidents.csv")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    options = parser.parse_args()
    source = options.data / "msha" / "accidents.csv"
    warm_up()
    print(loaded_model(source))
    by_command, by_window = Table("Command line", growth=True), Table("Window")
    try:
        for size in options.sizes:
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                tile(source, folder / "incidents.txt", size)
                create_study(folder / "empty.minerisk", PASSPHRASE).close()
                by_command.add(size, commands(folder))
                by_window.add(size, in_window("incidents", folder))
    finally:
        print(f"{by_command}\n{by_window}", end="")


if __name__ == "__main__":
    main()
