"""Writing a file so that a failure leaves the earlier one whole."""

import errno
import os
import re
import secrets
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TypeVar

from core.errors import MineRiskError
from core.i18n import Message

T = TypeVar("T")

STUDY_SUFFIX = ".minerisk"
PACK_SUFFIX = ".mrpack"
RETURN_SUFFIX = ".mrreturn"

_PACKED_OUTPUTS = (b"PK\x03\x04", b"%PDF", b"\x89PNG")
_TELLING_BYTES = 4096
_RETRY_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5)
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]+')
_DEVICE = re.compile(r"(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[0-9¹²³])(?= *(\.|$))", re.I)
"""What Windows takes for a device, whatever suffix follows."""


class FileError(MineRiskError):
    """The system refused to read or write a file."""


@contextmanager
def replacing(path: Path, *, inspected: bool = False) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has written it.

    Every output goes through here, so none can replace a study, whatever it has been renamed to.
    `inspected` is for a caller that has opened the file at `path` and found it to be no loss.
    """
    if path.suffix.lower() == STUDY_SUFFIX or path.resolve().suffix.lower() == STUDY_SUFFIX:
        raise FileError(
            Message(
                "{name} is the name of a study. Choose another name for the output.", name=path.name
            )
        )
    if not inspected and _is_encrypted(path):
        raise FileError(
            Message(
                "{name} is encrypted, and may be a study under another name. It has not been "
                "changed. Choose another name for the output.",
                name=path.name,
            )
        )
    with staging(path) as scratch:
        yield scratch


def _is_encrypted(path: Path) -> bool:
    """A study has no signature: it is noise from its first byte, and noise does not compress."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(_TELLING_BYTES)
    except OSError as error:
        raise write_error(error, path) from error
    noise = len(zlib.compress(start)) > len(start) == _TELLING_BYTES
    return noise and not start.startswith(_PACKED_OUTPUTS)


@contextmanager
def staging(path: Path, swap: AbstractContextManager[None] | None = None) -> Iterator[Path]:
    """`replacing` without its guard, for the code that creates and restores studies.

    `swap` is held around the moment at which the files change places.
    """
    if _DEVICE.match(path.name):
        raise FileError(
            Message(
                "Windows keeps the name {name} for a device. Choose another name.", name=path.name
            )
        )
    scratch = path.with_name(f".{secrets.token_hex(4)}.part{path.suffix}")
    try:
        scratch.touch(exist_ok=False)
        yield scratch
        with _patiently(lambda: scratch.open("r+b")) as written:
            os.fsync(written.fileno())
        with swap or nullcontext():
            move(scratch, path)
    except OSError as error:
        raise write_error(error, path) from error
    finally:
        with suppress(OSError):
            remove(scratch)


def move(source: Path, target: Path) -> None:
    """Rename `source` over `target`, waiting out a virus scanner's hold on either."""
    try:
        _patiently(lambda: source.replace(target))
    except PermissionError as error:
        if target.exists():
            raise write_error(error, target) from error
        cause = Message("another program, such as a virus scanner, is holding it. Try again")
        raise FileError(
            Message("{name} could not be written: {cause}.", name=target.name, cause=cause)
        ) from error


def remove(path: Path) -> None:
    """Delete the file if it is there, waiting out a virus scanner's hold on it."""
    _patiently(lambda: path.unlink(missing_ok=True))


def _patiently(step: Callable[[], T]) -> T:
    """On Windows, scanners and indexers open a new file for a moment, and lock others out."""
    for pause in _RETRY_SECONDS:
        with suppress(PermissionError):
            return step()
        time.sleep(pause)
    return step()


def file_name(text: str) -> str:
    """`text` as a name that Windows and a USB stick accept."""
    name = _FORBIDDEN.sub(" ", text).strip(" .")
    return _DEVICE.sub(r"\1_", name, count=1) if _DEVICE.match(name) else name


def write_error(error: OSError, path: Path) -> FileError:
    """Say in plain words why `path` could not be written."""
    cause: str
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        cause = Message("the disk is full. Free some space and try again")
    elif isinstance(error, FileNotFoundError | NotADirectoryError):
        cause = Message("the folder {folder} does not exist", folder=path.parent)
    elif path.is_dir():
        cause = Message("it is a folder. Give the name of a file")
    elif isinstance(error, PermissionError) and path.exists():
        cause = Message(
            "it is open in another program, such as Excel, or read-only. Close it and try again"
        )
    elif isinstance(error, PermissionError) or error.errno == errno.EROFS:
        cause = Message("the folder is read-only. Choose another folder")
    else:
        cause = error.strerror or str(error)
    return FileError(Message("{name} could not be written: {cause}.", name=path.name, cause=cause))
