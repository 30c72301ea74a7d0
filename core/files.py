"""Writing a file so that a failure leaves the earlier one whole."""

import errno
import os
import secrets
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from core.errors import MineRiskError

STUDY_SUFFIX = ".minerisk"
PACK_SUFFIX = ".mrpack"
RETURN_SUFFIX = ".mrreturn"

_PACKED_OUTPUTS = (b"PK\x03\x04", b"%PDF", b"\x89PNG")
_TELLING_BYTES = 4096


class FileError(MineRiskError):
    """The system refused to read or write a file."""


@contextmanager
def replacing(path: Path, *, inspected: bool = False) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has written it.

    Every output goes through here, so none can replace a study, whatever it has been renamed to.
    `inspected` is for a caller that has opened the file at `path` and found it to be no loss.
    """
    if path.suffix.lower() == STUDY_SUFFIX or path.resolve().suffix.lower() == STUDY_SUFFIX:
        raise FileError(f"{path.name} is the name of a study. Choose another name for the output.")
    if not inspected and _is_encrypted(path):
        raise FileError(
            f"{path.name} is encrypted, and may be a study under another name. It has not been "
            "changed. Choose another name for the output."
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
    scratch = path.with_name(f".{secrets.token_hex(4)}.part{path.suffix}")
    try:
        scratch.touch(exist_ok=False)
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        with swap or nullcontext():
            scratch.replace(path)
    except OSError as error:
        raise write_error(error, path) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_error(error: OSError, path: Path) -> FileError:
    """Say in plain words why `path` could not be written."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        cause = "the disk is full. Free some space and try again"
    elif isinstance(error, FileNotFoundError | NotADirectoryError):
        cause = f"the folder {path.parent} does not exist"
    elif path.is_dir():
        cause = "it is a folder. Give the name of a file"
    elif isinstance(error, PermissionError) and path.exists():
        cause = "it is open in another program, such as Excel, or read-only. Close it and try again"
    elif isinstance(error, PermissionError) or error.errno == errno.EROFS:
        cause = "the folder is read-only. Choose another folder"
    else:
        cause = error.strerror or str(error)
    return FileError(f"{path.name} could not be written: {cause}.")
