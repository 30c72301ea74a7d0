"""Builds dist/MineRisk and, on Windows, the setup file beside it.

    py -3.13 installer\\build.py

It needs only Python and NSIS, and installs the rest into an environment of its own, so that no
development package can find its way into the app.
"""

import os
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "dist"
WINDOWS = sys.platform == "win32"


def main() -> None:
    makensis = find_makensis() if WINDOWS else None
    run(pinned_python(), "-m", "PyInstaller", "--noconfirm", "build.spec")
    if makensis:
        script = ROOT / "installer" / "minerisk.nsi"
        run(makensis, "-V2", f"-DAPP={DIST / 'MineRisk'}", f"-DOUT={DIST}", script)
    print(f"The result is in {DIST}.")


def find_makensis() -> str:
    usual_place = Path(os.environ["PROGRAMFILES(X86)"], "NSIS")
    if found := shutil.which("makensis") or shutil.which("makensis", path=usual_place):
        return found
    sys.exit("NSIS was not found. Install it with: winget install NSIS.NSIS")


def pinned_python() -> Path:
    """An interpreter with the app's dependencies and PyInstaller, at their pinned versions."""
    folder = ROOT / "build" / "environment"
    venv.create(folder, clear=True, with_pip=True)
    python = folder / ("Scripts/python.exe" if WINDOWS else "bin/python")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pins = ("--constraint", "requirements.txt", "--requirement", "installer/requirements.txt")
    run(python, "-m", "pip", "install", "--quiet", "--no-compile", *pins, *project["dependencies"])
    return python


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(status)


if __name__ == "__main__":
    main()
