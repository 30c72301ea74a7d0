"""Sending a laptop's work to the office, and knowing what has not been sent yet."""

import datetime
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.errors import MineRiskError
from core.fieldwork import store
from core.fieldwork.sticks import file_stem, free_path, require_suffix, salt_of, visiting
from core.files import RETURN_SUFFIX, replacing
from core.study.copies import write_copy
from core.study.erasure import erased_interviews
from core.study.errors import DamagedStudy, WrongPassphrase
from core.study.study import Role, Study, Topic, now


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
            store.count_interviews(study, unsent=True),
            store.count_unsent(study, "visits"),
            bool(store.count_unsent(study, "withdrawals")),
            store.count(study, "drafts"),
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
        sent = Sent(path, store.count_interviews(study), unsent(study))
        with replacing(path, inspected=True) as scratch:
            write_copy(connection, study.key, scratch, path)
        with study.transaction(Topic.FIELDWORK):
            store.mark_sent(study, store.sendable_ids(study))
            study.set_setting("last_sent", now())
            study.log("Sent to the officer", f"Interviews: {sent.interviews}")
    return sent


def _holds_other_work(path: Path, study: Study) -> bool:
    """Whether it is another laptop's return, or that of a clone, which has the same key."""
    if not path.stat().st_size:
        return False
    if salt_of(path, study) != study.key.salt:
        return True
    with suppress(DamagedStudy, WrongPassphrase), visiting(path, study.key) as earlier:
        erased = erased_interviews(study)
        gone = {row["id"] for row in store.lineage(earlier) if row["interview"] in erased}
        return not store.sendable_ids(earlier) - gone <= store.sendable_ids(study)
    return False
