"""Sending a laptop's work to the office, and knowing what has not been sent yet."""

import datetime
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.errors import MineRiskError
from core.fieldwork.sticks import file_stem, free_path, require_suffix, salt_of, visiting
from core.files import RETURN_SUFFIX, replacing
from core.study.copies import write_copy
from core.study.erasure import erased_interviews
from core.study.errors import DamagedStudy, WrongPassphrase
from core.study.study import Role, Study, Topic, now

_REAL_INTERVIEWS = "SELECT count(DISTINCT interview) FROM revisions WHERE NOT practice"


@dataclass(frozen=True)
class Unsent:
    interviews: int
    """New or corrected, and not for practice."""
    visits: int
    """Refusals and absences."""
    withdrawals: bool
    drafts: int
    """Unfinished interviews, which the office never takes."""
    last_sent: str | None

    @property
    def anything(self) -> bool:
        return bool(self.interviews or self.visits or self.withdrawals)


@dataclass(frozen=True)
class Sent:
    path: Path
    interviews: int
    """All that the return holds: each one is whole, so a lost stick loses nothing."""
    new: Unsent


def unsent(study: Study) -> Unsent:
    with study.reading():
        return Unsent(
            study.value(f"{_REAL_INTERVIEWS} AND id NOT IN sent"),
            study.value("SELECT count(*) FROM visits WHERE id NOT IN sent"),
            bool(study.value("SELECT 1 FROM withdrawals WHERE token NOT IN sent LIMIT 1")),
            study.value("SELECT count(*) FROM drafts"),
            study.setting("last_sent"),
        )


def send(study: Study, destination: Path) -> Sent:
    """Write a return and read it back. Given a folder, it gets a name that no file there has."""
    if study.role is not Role.LAPTOP:
        raise MineRiskError("This is the office's study. Only a laptop's study is sent.")
    path = destination
    if destination.is_dir() or not destination.suffix:
        stem = file_stem(study.name, study.station, datetime.date.today().isoformat())
        path = free_path(destination, stem, RETURN_SUFFIX)
    require_suffix(path, RETURN_SUFFIX)
    with study.reading() as connection:
        if path.exists() and _holds_other_work(path, study):
            raise MineRiskError(
                f"{path.name} holds work that this laptop does not have. Choose another name."
            )
        sent = Sent(path, study.value(_REAL_INTERVIEWS), unsent(study))
        with replacing(path, inspected=True) as scratch:
            write_copy(connection, study.key, scratch, path)
        with study.transaction(Topic.FIELDWORK):
            mark_sent(study, sendable_ids(study))
            study.set_setting("last_sent", now())
            study.log("Sent to the officer", f"Interviews: {sent.interviews}")
    return sent


def sendable_ids(study: Study) -> list[str]:
    return study.column(
        "SELECT id FROM revisions UNION ALL SELECT id FROM visits "
        "UNION ALL SELECT token FROM withdrawals"
    )


def mark_sent(study: Study, ids: Iterable[str]) -> None:
    with study.transaction(Topic.FIELDWORK) as connection:
        connection.executemany("INSERT OR IGNORE INTO sent VALUES (?)", ((each,) for each in ids))


def _holds_other_work(path: Path, study: Study) -> bool:
    """Whether it is another laptop's return, or that of a clone, which has the same key."""
    if not path.stat().st_size:
        return False
    if salt_of(path, study) != study.key.salt:
        return True
    with suppress(DamagedStudy, WrongPassphrase), visiting(path, study.key) as earlier:
        erased = erased_interviews(study)
        revisions = earlier.rows("SELECT id, interview FROM revisions")
        gone = {revision for revision, interview in revisions if interview in erased}
        return not set(sendable_ids(earlier)) - gone <= set(sendable_ids(study))
    return False
