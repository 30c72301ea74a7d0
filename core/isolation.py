"""Running a function in a short-lived child process, which takes its libraries with it.

Python never unloads a library, and numba, scikit-learn and fpdf would each stay in the window for
the rest of the day. Arguments, reports and the result travel through the child's pipes, never by
disk or command line. A child is given plain data and opens no study.
"""

import gc
import inspect
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import IO, Any

from core import crashlog
from core.errors import MineRiskError
from core.i18n import Message
from core.progress import Progress, Update

CHILD_OPTION = "--as-child"
"""Makes the frozen command line `serve`, as there is no Python beside it to do so."""

_SERVE = "import sys; sys.path[:] = sys.argv[1:]; from core.isolation import serve; serve()"
_POLL_SECONDS = 0.05
_PAGE_ROWS = 20_000


class ChildFailed(Exception):
    """An unexpected error in the child, which has logged where it arose."""


def isolated(name: str, progress: Progress) -> Callable[..., Any]:
    """The function of this "module:name", to run in a child if `progress.isolating`.

    It is given a `progress` if it takes one. What it returns must be of classes whose modules
    import no heavy library, or this process loads that library after all.
    """

    def call(*arguments: Any, **options: Any) -> Any:
        if progress.isolating:
            return _in_child((name, arguments, options), progress)
        return _call(name, arguments, options, progress)

    return call


def _call(name: str, arguments: tuple[Any, ...], options: dict[str, Any], step: Progress) -> Any:
    function = resolve_name(name)
    if "progress" in inspect.signature(function).parameters:
        options["progress"] = step
    return function(*arguments, **options)


def _command() -> list[Any]:
    if hasattr(sys, "frozen"):
        return [Path(sys.executable).with_stem("minerisk-cli"), CHILD_OPTION]
    return [sys.executable, "-c", _SERVE, *sys.path]


def _in_child(request: object, progress: Progress) -> Any:
    child = subprocess.Popen(
        _command(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # A library's warning might quote an answer.
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    with child, ThreadPoolExecutor(1) as listener:
        outcome = listener.submit(_converse, request, child.stdin, child.stdout, progress)  # type: ignore[arg-type]
        try:
            while not wait([outcome], _POLL_SECONDS).done:
                progress.check()
        finally:
            child.kill()
        return outcome.result()


class _PagingPickler(pickle.Pickler):
    """Pickles a long data frame a page at a time: growing one memo for it would hold the GIL."""

    def reducer_override(self, value: Any) -> Any:
        if not hasattr(type(value), "iloc") or len(value) <= _PAGE_ROWS:
            return NotImplemented
        starts = range(0, len(value), _PAGE_ROWS)
        return _joined, ([pickle.dumps(value.iloc[at : at + _PAGE_ROWS]) for at in starts],)


def _joined(pages: list[bytes]) -> Any:
    import pandas as pd

    return pd.concat(map(pickle.loads, pages))


def _converse(request: object, requests: IO[bytes], replies: IO[bytes], progress: Progress) -> Any:
    try:
        with requests:
            _PagingPickler(requests, pickle.HIGHEST_PROTOCOL).dump(request)
        while isinstance(reply := pickle.load(replies), Update):
            progress.report(reply.fraction, reply.message, reply.partial)
    except (OSError, EOFError, pickle.UnpicklingError):
        raise MineRiskError(
            Message(
                "The work was stopped from outside, perhaps for lack of memory. Nothing was "
                "changed. Close other programs and try again."
            )
        ) from None
    if isinstance(reply, Exception):
        raise reply
    return reply


def serve() -> None:
    """Be the child: answer the one request on standard input, and exit."""
    gc.set_threshold(1_000_000, 20)
    replies, turn = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)  # So that nothing that a library prints is taken for a reply.

    def send(reply: object) -> None:
        content = pickle.dumps(reply, pickle.HIGHEST_PROTOCOL)
        with turn, suppress(OSError):
            replies.write(content)
            return replies.flush()
        os._exit(1)  # The parent is gone.

    try:
        name, arguments, options = pickle.load(sys.stdin.buffer)
        send(_call(name, arguments, options, Progress(send)))
    except MineRiskError as error:
        send(error)
    except MemoryError:
        send(MemoryError())
    except Exception as error:
        crashlog.record(error)
        send(ChildFailed(type(error).__name__))
