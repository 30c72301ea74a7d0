"""Reading and naming the files that travel on USB sticks."""

import itertools
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from core.errors import MineRiskError
from core.files import file_name, write_error
from core.i18n import Message
from core.study.errors import explained
from core.study.keys import Key, read_salt
from core.study.study import Study, open_file


@contextmanager
def visiting(path: Path, key: Key) -> Iterator[Study]:
    """Open a copy of somebody else's file, still encrypted, so that theirs is never written to."""
    with tempfile.TemporaryDirectory(prefix="minerisk-") as folder:
        copy = Path(folder) / path.name
        # A laptop that died in mid-write left a journal, without which its file is unsound.
        journal = path.with_name(f"{path.name}-journal")
        try:
            shutil.copyfile(path, copy)
            if journal.exists():
                shutil.copyfile(journal, copy.with_name(journal.name))
        except OSError as error:
            raise MineRiskError(
                Message("{name} could not be read: {cause}.", name=path.name, cause=error.strerror)
            ) from error
        with explained(path), open_file(copy, key) as visitor:
            yield visitor


def salt_of(path: Path, open_study: Study) -> bytes:
    """`read_salt`, which must not touch the study that is open: on POSIX that drops its lock."""
    return open_study.key.salt if is_same(path, open_study) else read_salt(path)


def is_same(path: Path, study: Study) -> bool:
    return path.exists() and path.samefile(study.path)


def require_suffix(path: Path, suffix: str) -> None:
    if path.suffix.lower() != suffix:
        raise MineRiskError(f"That file's name must end in {suffix}: try {path.stem}{suffix}.")


def file_stem(*parts: str) -> str:
    """Users' names for things, without what Windows or a stick's file system forbids."""
    return " - ".join(file_name(part)[:40] for part in parts)


def free_path(folder: Path, stem: str, suffix: str) -> Path:
    names = itertools.chain([stem], (f"{stem} ({number})" for number in itertools.count(2)))
    try:
        return next(path for name in names if not (path := folder / f"{name}{suffix}").exists())
    except OSError as error:
        raise write_error(error, folder / f"{stem}{suffix}") from error
