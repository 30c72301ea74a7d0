"""Time MineRisk, and print the results as Markdown tables."""

import argparse
import os
import platform
import subprocess
import sys
from pathlib import Path

import psutil

NAMES = ("interviews", "incidents", "register", "review", "search")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--data", required=True, type=Path, help="holds msha/ and surveys/")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"there is no benchmark called {min(unknown)}")
    print(
        f"{os.cpu_count()} {platform.machine()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB of memory, "
        f"{platform.system()}, Python {platform.python_version()}."
    )
    failed = []
    for name in options.names or NAMES:
        print(f"\n### {name.capitalize()}\n", flush=True)
        # Each has its own process, so that none inherits the memory or the failure of another.
        if subprocess.call([sys.executable, "-m", f"benchmarks.{name}", "--data", options.data]):
            failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
