"""A record of unexpected errors that is safe to send to anyone.

An exception's message and a frame's variables may quote a respondent's answers, so only the type
of the error and the places in the code are kept.
"""

import platform
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path, PurePath

import platformdirs

from core import __version__

_KEPT_CHARACTERS = 200_000


def log_path() -> Path:
    return platformdirs.user_log_path("MineRisk", appauthor=False) / "errors.log"


def record(error: BaseException) -> Path:
    """Add `error` to the log and return the log's path. A full disk raises no second error."""
    path = log_path()
    heading = (
        f"{datetime.now():%Y-%m-%d %H:%M:%S}  MineRisk {__version__}, "
        f"Python {platform.python_version()}, {platform.system()} {platform.release()}"
    )
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        earlier = path.read_text("utf-8", "replace") if path.exists() else ""
        path.write_text(f"{earlier[-_KEPT_CHARACTERS:]}{heading}\n{describe(error)}\n\n", "utf-8")
    return path


def describe(error: BaseException) -> str:
    """Where `error` and each of its causes arose."""
    lines: list[str] = []
    seen: set[int] = set()
    link: BaseException | None = error
    while link is not None and id(link) not in seen:
        kind = f"{type(link).__module__}.{type(link).__qualname__}"
        lines.append(f"Caused by {kind}" if seen else kind)
        seen.add(id(link))
        for frame, line in traceback.walk_tb(link.__traceback__):
            # The start of a path names the user.
            file = "/".join(PurePath(frame.f_code.co_filename).parts[-2:])
            lines.append(f"  {file}:{line} in {frame.f_code.co_name}")
        link = link.__cause__ or link.__context__
    return "\n".join(lines)
