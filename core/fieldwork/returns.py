"""Reading what the laptops hand back. A file that cannot be merged is named and set aside."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from core.errors import MineRiskError
from core.fieldwork import store
from core.fieldwork.laptops import all_laptops
from core.fieldwork.packs import ISSUE
from core.fieldwork.sticks import is_same, visiting
from core.files import RETURN_SUFFIX, STUDY_SUFFIX
from core.progress import SILENT, Progress
from core.study.connection import PAGE_BYTES
from core.study.errors import DamagedStudy, WrongPassphrase
from core.study.keys import Key, read_salt
from core.study.study import Role, Study
from core.survey.records.interviews import Revision, read_revisions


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


def read_returns(study: Study, paths: Iterable[Path], progress: Progress = SILENT) -> list[Return]:
    """Read returns, laptops' working files, or folders of them. None of them is changed."""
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
        )
