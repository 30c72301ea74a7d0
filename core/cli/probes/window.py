"""The probe of the window, which runs apart because the core imports no Qt."""

import os
import subprocess
import sys
from pathlib import Path

_PATIENCE_SECONDS = 300


def every_screen(_folder: Path) -> str:

    if hasattr(sys, "frozen"):
        program = [str(Path(sys.executable).with_stem("MineRisk"))]
    else:
        program = [sys.executable, "-m", "gui.app"]
    headless = sys.platform == "linux" and not (
        os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    )
    ended = subprocess.run(
        [*program, "--self-test"],
        env={**os.environ, "QT_QPA_PLATFORM": "offscreen"} if headless else None,
        input="",
        capture_output=True,
        text=True,
        errors="replace",
        timeout=_PATIENCE_SECONDS,
    )
    last_words = " ".join(ended.stderr.split("\n")[-4:]).strip()
    assert ended.returncode == 0, f"the window ended with status {ended.returncode}. {last_words}"
    return f"Opened every screen and guide{', without a display' if headless else ''}."
