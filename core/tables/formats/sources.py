"""Opening a file: what it is goes by its first bytes, as people rename files freely."""

from __future__ import annotations

import gzip
import io
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from core.progress import SILENT, Progress
from core.tables.errors import TableError
from core.tables.formats import limits
from core.tables.formats.delimited import DelimitedText
from core.tables.formats.formatting import ODS_CONTENT
from core.tables.formats.statistical import SPSS, STATA, StatisticalFile
from core.tables.formats.workbooks import Workbook

Source = DelimitedText | Workbook | StatisticalFile
"""Its `parts` are the ways to read it: a workbook's sheets, or the separators of a text."""

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".sav", ".dta")
READABLE_SUFFIXES = (*TABLE_SUFFIXES, ".zip", ".gz")

_ZIP, _GZIP, _XLS = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
# zipfile raises ValueError for a damaged offset or name in its directory.
_DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, NotImplementedError, ValueError)
# An xlsx with a password is this stream inside the old container, which calamine calls damaged.
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_WORKBOOK_PARTS = {"[Content_Types].xml", ODS_CONTENT}


def open_source(path: Path, progress: Progress = SILENT) -> Source:
    try:
        limits.check_bytes(path.name, path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise TableError(
            f"{path.name or path} could not be read: {_cause(error, path)}."
        ) from error
    if not data:
        raise TableError(f"{path.name} is empty.")
    try:
        return _source(path.name, data, progress, may_unpack=True)
    except _DAMAGE as error:
        raise TableError(
            f"{path.name} is damaged or incomplete ({error}). Copy or download it again."
        ) from error


def _cause(error: OSError, path: Path) -> str:
    if path.is_dir():
        return "it is a folder"
    if isinstance(error, FileNotFoundError):
        return "there is no such file"
    if isinstance(error, PermissionError):
        return "it is open in another program, such as Excel, or you may not read it"
    return error.strerror or str(error)


def _source(name: str, data: bytes, progress: Progress, *, may_unpack: bool) -> Source:
    progress.check()
    limit = limits.unpacked_limit(len(data))
    if data.startswith((*SPSS, *STATA)):
        return StatisticalFile(name, data)
    if data.startswith(_XLS):
        if _ENCRYPTED in data:
            raise TableError(f"{name} is protected by a password. Save a copy without one.")
        return Workbook(name, data, None, progress)
    if data.startswith(_GZIP) and may_unpack:
        return _unpacked(name, gzip.GzipFile(fileobj=io.BytesIO(data)), limit, progress)
    if not data.startswith(_ZIP):
        return DelimitedText(name, data)
    archive = zipfile.ZipFile(io.BytesIO(data))
    # zipfile stops at the size that a member declares, so a false size gains nothing.
    limits.check_bytes(name, sum(member.file_size for member in archive.infolist()), limit)
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise TableError(f"{name} is protected by a password. Unpack it first.")
    if _WORKBOOK_PARTS & set(archive.namelist()) or not may_unpack:
        return Workbook(name, data, archive, progress)
    return _unpacked(name, archive.open(_only_table(name, archive)), limit, progress)


def _unpacked(
    name: str, packed: IO[bytes] | gzip.GzipFile, limit: int, progress: Progress
) -> Source:
    data = io.BytesIO()
    with packed:
        while data.write(packed.read(limits.CHUNK)):
            progress.check()
            limits.check_bytes(name, data.tell(), limit)
    return _source(name, data.getvalue(), progress, may_unpack=False)


def _only_table(name: str, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    tables = [
        member
        for member in archive.infolist()
        if (inside := PurePosixPath(member.filename.lower())).suffix in TABLE_SUFFIXES
        and not inside.name.startswith((".", "readme"))
        and "definition" not in inside.name
    ]
    if len(tables) != 1:
        found = ", ".join(member.filename for member in tables[:5]) or "none"
        raise TableError(
            f"{name} should hold one table, but holds {found}. Unpack it and choose the file."
        )
    return tables[0]
