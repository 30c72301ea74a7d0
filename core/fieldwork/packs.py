"""Field packs, which hold all that a laptop needs and nobody's answers, and the laptops' keys."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.errors import MineRiskError
from core.fieldwork import store
from core.fieldwork.sticks import file_stem, free_path, require_suffix, salt_of, visiting
from core.files import PACK_SUFFIX, replacing
from core.injury.register.incidents import CLASSES_SETTING, study_classes
from core.injury.study_glossary import own_terms, pass_on_terms
from core.progress import SILENT, Progress
from core.risk.store import pass_on_model, trusted_model
from core.study.backups import back_up
from core.study.errors import DamagedStudy, WrongPassphrase
from core.study.keys import Key, propose_passphrase
from core.study.lifecycle import building
from core.study.study import Role, Study
from core.survey.form.versions import ROUND_TITLES, current_form, current_round
from core.survey.mines import pass_on_mines
from core.survey.sampling.assignment import (
    Postings,
    assign,
    checked_postings,
    laptop_name,
    laptop_names,
)
from core.survey.sampling.calls import Call, State, all_calls
from core.survey.sampling.plan import (
    Draw,
    Plan,
    Seen,
    load_plan,
    store_plan,
)
from core.survey.store import revisions

ISSUE = "pack_issue"
"""The setting that says which of two packs is later: the office's generation, not a time."""
DECISIONS = "decisions"
"""The setting that says which of the laptop's interviews the officer has kept or excluded."""


@dataclass(frozen=True)
class Laptop:
    """Its packs, its working study, its backups and its returns all have this one key."""

    name: str
    passphrase: str = field(repr=False)
    key: Key


def all_laptops(study: Study) -> list[Laptop]:
    return [
        Laptop(r["name"], r["passphrase"], Key.from_hex(r["key"])) for r in store.laptops(study)
    ]


def enrol(study: Study, name: str) -> Laptop:
    """The laptop of this name, which is given a key if it has none."""
    if not (laptop := _find(study, name)):
        passphrase = propose_passphrase()
        laptop = Laptop(laptop_name(study, name), passphrase, Key.new(passphrase))
        with study.transaction():
            store.add_laptop(study, laptop.name, passphrase, laptop.key.hex())
            study.log("Added a laptop", laptop.name)
        # Were the study lost and recovered from a backup without this key, so were the returns.
        back_up(study, "after adding a laptop")
    return laptop


def look_up_passphrase(study: Study, name: str) -> str:
    if not (laptop := _find(study, name)):
        known = ", ".join(each.name for each in all_laptops(study)) or "none yet"
        raise MineRiskError(f"No pack has been made for {name}. The laptops are: {known}.")
    study.log("Looked up a laptop's passphrase", laptop.name)
    return laptop.passphrase


def _find(study: Study, name: str) -> Laptop | None:
    study.require_office()
    name = laptop_name(study, name)
    return next((laptop for laptop in all_laptops(study) if laptop.name == name), None)


@dataclass(frozen=True)
class Pack:
    path: Path
    laptop: str
    passphrase: str = field(repr=False)
    assigned: int
    """The interviews that its list or its quotas ask for."""
    has_model: bool


def make_pack(study: Study, path: Path, name: str) -> Pack:
    """Write a laptop's first or next pack. Work that is not shared yet is shared first."""
    study.require_office()
    require_suffix(path, PACK_SUFFIX)
    with replacing(path, inspected=_packed_for(study, path) is not None) as scratch:
        laptop = enrol(study, name)
        with study.transaction():
            plan = _plan_including(study, laptop.name)
            with building(scratch, laptop.key, _pack_settings(study, laptop.name)) as pack:
                for table, rows in _rows_for(study, laptop.name).items():
                    store.insert(pack, table, rows)
                store.insert(pack, "messages", store.open_messages(study, laptop.name))
                if plan:
                    _copy_work(study, pack, plan)
                pass_on_mines(study, pack)
                pass_on_terms(study, pack)
                has_model = pass_on_model(study, pack)
            store.note_pack(study, laptop.name, _contents(study, [laptop.name])[laptop.name])
            study.log("Made a field pack", laptop.name)
    assigned = plan.share_of(laptop.name) if plan else 0
    return Pack(path, laptop.name, laptop.passphrase, assigned, has_model)


def make_packs(
    study: Study,
    folder: Path,
    postings: Postings,
    even_out: bool = False,
    progress: Progress = SILENT,
) -> list[Pack]:
    """Write a pack for each laptop. The work is shared anew if they changed, or on `even_out`."""
    names = checked_postings(study, postings)
    if (plan := load_plan(study)) and (even_out or names != plan.postings):
        assign(study, names.items())
    packs = []
    for done, name in enumerate(names):
        progress.report(done / len(names), name)
        stem = file_stem(study.name, name)
        path = folder / f"{stem}{PACK_SUFFIX}"
        if path.exists() and _packed_for(study, path) != name:
            path = free_path(folder, stem, PACK_SUFFIX)
        packs.append(make_pack(study, path, name))
    return packs


def outdated_packs(study: Study) -> list[str]:
    """The laptops whose form, round, list, model, consents or withdrawals have changed."""
    issued = store.packs(study)
    current = _contents(study, list(issued))
    return [laptop for laptop in issued if issued[laptop] != current[laptop]]


def _packed_for(study: Study, path: Path) -> str | None:
    """The laptop whose pack the file is. Its working study has the same key, so look inside."""
    salt = salt_of(path, study) if path.is_file() else b""
    if not (laptop := next((each for each in all_laptops(study) if each.key.salt == salt), None)):
        return None
    # A copy that was cut short is what the next pack is there to replace.
    with suppress(DamagedStudy, WrongPassphrase), visiting(path, laptop.key) as earlier:
        if earlier.role is not Role.PACK:
            return None
    return laptop.name


def _plan_including(study: Study, laptop: str) -> Plan | None:
    """Give the laptop its share, but none from a list that may have left the office in a pack."""
    plan = load_plan(study)
    if not plan or laptop in plan.postings:
        return plan
    under_way = not plan.postings.keys().isdisjoint(each.name for each in all_laptops(study))
    if under_way and "" in plan.postings.values():
        return plan
    postings = plan.postings or dict.fromkeys(laptop_names(study), "")
    return assign(study, (postings | {laptop: ""}).items(), even_out=not under_way)


def _pack_settings(study: Study, laptop: str) -> dict[str, object]:
    shared = {name: study.setting(name) for name in ("id", "secret", "name", "simulated")}
    own = {"role": Role.PACK, "station": laptop, ISSUE: study.generation}
    own[CLASSES_SETTING] = study_classes(study)
    return (
        shared
        | own
        | {
            "round": current_round(study),
            ROUND_TITLES: study.setting(ROUND_TITLES, {}),
            DECISIONS: store.decisions_on(study, laptop),
        }
    )


def _rows_for(study: Study, laptop: str) -> store.Rows:
    return store.rows_for_pack(study, laptop, current_form(study).id, current_round(study))


def _copy_work(study: Study, pack: Study, plan: Plan) -> None:
    """The laptop's own queues. Those who are done with keep their place, but not their name.

    Its own respondents who may be named keep that too, as a query may send it back to them.
    """
    laptop = pack.station
    named = store.named_by(study, laptop)
    draws = [_as_packed(call, named) for call in all_calls(study) if call.draw.laptop == laptop]
    strata = [
        replace(s, shares={laptop: s.shares[laptop]}) for s in plan.strata if s.shares.get(laptop)
    ]
    store_plan(pack, replace(plan, strata=strata, postings={}), draws)


def _as_packed(call: Call, named: set[str]) -> Draw:
    if call.state not in (State.INTERVIEWED, State.EXCLUDED, State.WITHDRAWN):
        return call.draw
    seen = Seen.__members__.get(call.state.name, Seen.NOTHING)
    if call.worker.person in named:
        return call.draw._replace(seen=seen)
    return Draw(call.worker._replace(number="", name="", father=""), call.draw.laptop, seen)


def _contents(study: Study, laptops: list[str]) -> dict[str, str]:
    """For each laptop, a hash of those parts of its pack whose change calls for a new one."""
    if not laptops:
        return {}
    plan, model = load_plan(study), trusted_model(study)
    common: list[object] = [
        current_form(study).id,
        current_round(study),
        model.number if model else None,
        store.count(study, "withdrawals"),
    ]
    # These outdate every pack, or they would show which laptop a group-only interview is from.
    common += filter(None, (store.count_office_messages(study), sorted(revisions.excluded(study))))
    common += own_terms(study).items()
    people: dict[str, list[str]] = {}
    for call in all_calls(study):
        people.setdefault(call.draw.laptop, []).append(call.worker.person)
    hashes = {}
    for laptop in laptops:
        shares = [stratum.shares.get(laptop, 0) for stratum in plan.strata] if plan else []
        amended = [list(row) for row in _rows_for(study, laptop)["amendments"]]
        parts = json.dumps([common, shares, sorted(people.get(laptop, ())), *amended])
        hashes[laptop] = hashlib.sha256(parts.encode()).hexdigest()
    return hashes
