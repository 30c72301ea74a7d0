"""Rebuilds the starter injury model: `python -m models.build DATA`."""

import argparse
from pathlib import Path

from core.files import replacing
from core.injury.model.cases import select_cases
from core.injury.model.storage import STARTER_FILE, to_bytes
from core.injury.register.frames import read_frame
from models.starter import learn_language, train_starter


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the starter injury model.")
    parser.add_argument(
        "data", type=Path, help="holds msha/accidents.csv and msha/narratives.csv.gz"
    )
    folder = parser.parse_args().data / "msha"
    incidents = read_frame(folder / "accidents.csv")
    language = learn_language(read_frame(folder / "narratives.csv.gz"), incidents)
    model = train_starter(select_cases(incidents)[0], language)
    target = Path(__file__).with_name(STARTER_FILE)
    with replacing(target) as scratch:
        scratch.write_bytes(to_bytes(model))
    print(f"{target.name}: {target.stat().st_size / 1e6:.1f} MB\n{model.card}")


if __name__ == "__main__":
    main()
