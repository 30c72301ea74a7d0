"""Returns: a laptop sends its work in one, and the office reads it."""

import datetime
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from core.errors import MineRiskError
from core.fieldwork import store
from core.fieldwork.packs import ISSUE, all_laptops
from core.fieldwork.sticks import file_stem, free_path, is_same, require_suffix, salt_of, visiting
from core.files import RETURN_SUFFIX, STUDY_SUFFIX, replacing
from core.progress import SILENT, Progress
from core.study.connection import PAGE_BYTES, write_copy
from core.study.erasure import reach_of
from core.study.errors import DamagedStudy, WrongPassphrase
from core.study.keys import Key, read_salt
from core.study.study import Role, Study, Topic, now
from core.survey.records.interviews import Revision, read_revisions
from core.survey.store import revisions as stored


@dataclass(frozen=True)
class Unsent:
    interviews: int
    """New or corrected, and not for practice."""
    visits: int
    """Attempts without an interview."""
    messages: int
    """Notes, replies and back-checks."""
    withdrawals: bool
    drafts: int
    """Unfinished interviews, which the office never takes."""
    last_sent: str | None
    incidents: int = 0

    @property
    def anything(self) -> bool:
        return bool(
            self.interviews or self.visits or self.messages or self.withdrawals or self.incidents
        )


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
            store.count_unsent(study, "messages"),
            bool(store.count_unsent(study, "withdrawals")),
            store.count(study, "drafts"),
            study.setting("last_sent"),
            store.count_unsent_incidents(study),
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
        stored.mark_as_copied(study)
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
        withdrawn, erased, _ = reach_of(study)
        gone = {row["id"] for row in store.lineage(earlier) if row["interview"] in erased}
        gone |= {
            row["id"]
            for row in store.messages(earlier)
            if row["interview"] in erased or row["person"] in withdrawn
        }
        return not store.sendable_ids(earlier) - gone <= store.sendable_ids(study)
    return False


@dataclass(frozen=True)
class Return:
    path: Path
    problem: str = ""
    """Why it cannot be merged, in a sentence that names it."""
    laptop: str = ""
    revisions: list[Revision] = field(default_factory=list)
    rows: store.Rows = field(default_factory=dict)
    drafts: dict[str, str] = field(default_factory=dict)
    pack_issue: int = 0
    outdated: bool = False
    """The laptop has release 1.0.0, which cannot read today's packs."""


def read_returns(study: Study, paths: Iterable[Path], progress: Progress = SILENT) -> list[Return]:
    """Read returns, laptops' working files, or folders of them. None of them is changed.

    A file that cannot be merged comes back with its `problem`.
    """
    study.require_office()
    keys = {key.salt: key for key in (study.key, *(each.key for each in all_laptops(study)))}
    files = list(dict.fromkeys(file for path in paths for file in _files_in(path)))
    returns = []
    for done, path in enumerate(files):
        progress.report(done / len(files), f"Reading {path.name}")
        try:
            returns.append(_read(study, path, keys))
        except (DamagedStudy, WrongPassphrase):
            problem = f"{path.name} is damaged or cut short. Ask for it to be sent again."
            returns.append(Return(path, problem))
        except MineRiskError as error:
            returns.append(Return(path, str(error)))
    return returns


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = [f for f in path.glob("[!.]*") if f.suffix.lower() in (RETURN_SUFFIX, STUDY_SUFFIX)]
    return sorted(found) or [path]


def _read(study: Study, path: Path, keys: Mapping[bytes, Key]) -> Return:
    if path.is_dir():
        raise MineRiskError(f"The folder {path.name or path} holds no returns.")
    if is_same(path, study):
        raise MineRiskError(f"{path.name} is this study itself.")
    if not (key := keys.get(read_salt(path))):
        if path.stat().st_size % PAGE_BYTES or not path.stat().st_size:
            raise MineRiskError(f"{path.name} is cut short, or is not a MineRisk file.")
        raise MineRiskError(f"{path.name} is from another study: none of these laptops made it.")
    with visiting(path, key) as laptop:
        if laptop.role is Role.PACK:
            raise MineRiskError(
                f"{path.name} is a field pack, and holds no interviews. "
                f"Ask {laptop.station} for its return."
            )
        return Return(
            path,
            laptop=laptop.station,
            revisions=read_revisions(laptop),
            rows=store.rows_for_office(laptop),
            drafts=store.drafts(laptop),
            pack_issue=laptop.setting(ISSUE, 0),
            outdated=not store.count(laptop, "openings"),
        )
