"""Starting a laptop's working study from a field pack, and updating it from later ones."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from core.errors import MineRiskError
from core.fieldwork import store
from core.fieldwork.packs import DECISIONS, ISSUE
from core.fieldwork.sticks import file_stem, free_path, is_same, salt_of, visiting
from core.files import STUDY_SUFFIX
from core.i18n import Message
from core.injury.register.incidents import CLASSES_SETTING, study_classes
from core.injury.study_glossary import pass_on_terms
from core.risk.store import pass_on_model
from core.study.backups import back_up, enforce_withdrawals
from core.study.erasure import PERMANENT_TABLES, copy_rows
from core.study.errors import DamagedStudy, WrongPassphrase
from core.study.keys import Key, as_proposed, read_salt
from core.study.lifecycle import creating, default_folder, open_study
from core.study.study import Role, Study, Topic, now
from core.survey.form.versions import ROUND_TITLES, current_round
from core.survey.mines import pass_on_mines
from core.survey.sampling.calls import calls_due
from core.survey.store import revisions

_CARRIED_OVER = ("id", "secret", "name", "simulated", "station")


@dataclass(frozen=True)
class Joined:
    laptop: str
    due: int
    """The workers now on the laptop's list."""
    erased: int = 0
    """The laptop's interviews that the pack's withdrawals erased."""
    outdated: bool = False
    """The laptop already had a later pack, so only withdrawals were taken from this one."""
    queries: int = 0
    """The office's queries and back-checks that await this laptop."""


def join(pack_path: Path, passphrase: str, path: Path | None = None) -> tuple[Study, Joined]:
    """Create or update the working study at `path`, and return it open.

    Without a path it is found, or else made, in the default folder.
    """
    key = Key.derive(as_proposed(passphrase), read_salt(pack_path))
    with _opened_pack(pack_path, key) as pack, ExitStack() as on_failure:
        path = path or _working_path(pack)
        if not path.exists():
            settings = {name: pack.setting(name) for name in _CARRIED_OVER}
            with creating(path, key, settings | {"role": Role.LAPTOP}) as new:
                joined = _take_in(pack, new)
            study = on_failure.enter_context(open_study(path, key))
            if study.notice:  # The laptop's file was lost, and its backups have brought it back.
                joined = _take_in(pack, study)
            on_failure.pop_all()
            return study, joined
        if read_salt(path) != key.salt:
            raise MineRiskError(
                f"{pack_path.name} is for the laptop {pack.station}, and {path.name} is another "
                "laptop's or another study. It has not been changed."
            )
        study = on_failure.enter_context(open_study(path, key))
        joined = _update(pack, study)
        on_failure.pop_all()
        return study, joined


def update_from_pack(study: Study, pack_path: Path) -> Joined:
    """Take a later pack into the open working study, whose key opens it."""
    if study.role is not Role.LAPTOP or salt_of(pack_path, study) != study.key.salt:
        raise MineRiskError(
            Message(
                "{name} is not for this laptop. Ask the safety officer for the pack of {laptop}.",
                name=pack_path.name,
                laptop=study.station,
            )
        )
    if is_same(pack_path, study):
        raise _not_a_pack(pack_path)
    with _opened_pack(pack_path, study.key) as pack:
        return _update(pack, study)


@contextmanager
def _opened_pack(path: Path, key: Key) -> Iterator[Study]:
    with ExitStack() as stack:
        try:
            pack = stack.enter_context(visiting(path, key))
        except WrongPassphrase:
            raise MineRiskError(
                Message(
                    "That passphrase does not open {name}. The safety officer can look it up.",
                    name=path.name,
                )
            ) from None
        except DamagedStudy:
            raise MineRiskError(
                Message(
                    "{name} is damaged or cut short. Ask the safety officer for it again.",
                    name=path.name,
                )
            ) from None
        if pack.role is not Role.PACK:
            raise _not_a_pack(path)
        yield pack


def _not_a_pack(path: Path) -> MineRiskError:
    return MineRiskError(
        Message("{name} is not a field pack. Ask the safety officer for one.", name=path.name)
    )


def _working_path(pack: Study) -> Path:
    for path in sorted(default_folder().glob(f"[!.]*{STUDY_SUFFIX}")):
        if read_salt(path) == pack.key.salt:
            return path
    return free_path(default_folder(), file_stem(pack.name, pack.station), STUDY_SUFFIX)


def _update(pack: Study, study: Study) -> Joined:
    back_up(study, Message("before a field pack"))
    return _take_in(pack, study)


def _take_in(pack: Study, study: Study) -> Joined:
    """Nothing here touches the laptop's interviews or drafts, but for withdrawals."""
    outdated = pack.setting(ISSUE) < study.setting(ISSUE, 0)
    with study.transaction(Topic.FORM, Topic.FIELDWORK, Topic.INTERVIEWS):
        copy_rows(pack, study, *PERMANENT_TABLES, "visits", "messages")
        store.mark_sent(study, store.sendable_ids(pack))
        erased = enforce_withdrawals(study)
        if not outdated:
            store.drop_plans(study)
            copy_rows(pack, study, "forms", "rounds", "plans", "draws")
            pass_on_mines(pack, study)
            pass_on_model(pack, study)
            pass_on_terms(pack, study)
            held = revisions.interview_ids(study)
            for interview, decision in pack.setting(DECISIONS, {}).items():
                revisions.review(study, {interview} & held, decision, "By the officer", now())
            study.set_setting(CLASSES_SETTING, study_classes(pack), Topic.INCIDENTS)
            study.set_setting("round", current_round(pack))
            study.set_setting(ROUND_TITLES, pack.setting(ROUND_TITLES, {}))
            study.set_setting(ISSUE, pack.setting(ISSUE))
        study.log("Joined from a field pack", "An older one" if outdated else "")
        queries = len(store.open_messages(study, study.station))
        return Joined(study.station, len(calls_due(study)), erased, outdated, queries)
