"""Field packs: all that a laptop needs from the office, and nobody's answers."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.fieldwork.laptops import all_laptops, enrol
from core.fieldwork.sticks import file_stem, free_path, require_suffix, salt_of, visiting
from core.files import PACK_SUFFIX, replacing
from core.progress import SILENT, Progress
from core.risk.store import pass_on_model, trusted_model
from core.study.connection import Row
from core.study.erasure import copy_rows, pass_on_withdrawals
from core.study.errors import DamagedStudy, WrongPassphrase
from core.study.lifecycle import building
from core.study.study import Role, Study, Topic, now
from core.survey.form.versions import current_form, current_round
from core.survey.sampling.assignment import Postings, assign, checked_postings, laptop_names
from core.survey.sampling.calls import State, all_calls
from core.survey.sampling.plan import (
    Plan,
    load_plan,
    require_office,
    store_plan,
)

ISSUE = "pack_issue"
"""The setting that says which of two packs is later: the office's generation, not a time."""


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
    require_office(study)
    require_suffix(path, PACK_SUFFIX)
    with replacing(path, inspected=_packed_for(study, path) is not None) as scratch:
        laptop = enrol(study, name)
        with study.transaction(Topic.FIELDWORK) as connection:
            plan = _plan_including(study, laptop.name)
            with building(scratch, laptop.key, _pack_settings(study, laptop.name)) as pack:
                _copy_form(study, pack)
                if plan:
                    _copy_work(study, pack, plan)
                pass_on_withdrawals(study, pack)
                _drop_others_amendments(study, pack)
                has_model = pass_on_model(study, pack)
            connection.execute(
                "INSERT OR REPLACE INTO packs VALUES (?, ?, ?)",
                (laptop.name, now(), _contents(study, [laptop.name])[laptop.name]),
            )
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
    issued = dict(study.rows("SELECT laptop, contents FROM packs"))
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
    return shared | own | {"round": current_round(study)}


def _copy_form(study: Study, pack: Study) -> None:
    copy_rows(study, pack, "forms", "rounds")
    with pack.transaction() as connection:
        connection.execute("DELETE FROM forms WHERE id <> ?", (current_form(study).id,))


def _copy_work(study: Study, pack: Study, plan: Plan) -> None:
    """The laptop's own queues. Those who are done with keep their place, but not their name."""
    laptop = pack.station
    draws = [
        call.draw._replace(number="", name="", seen=call.state is State.INTERVIEWED)
        if call.state in (State.INTERVIEWED, State.WITHDRAWN)
        else call.draw
        for call in all_calls(study)
        if call.draw.laptop == laptop
    ]
    strata = [
        replace(s, shares={laptop: s.shares[laptop]}) for s in plan.strata if s.shares.get(laptop)
    ]
    store_plan(pack, replace(plan, strata=strata, postings={}), draws)
    visits = study.rows(
        "SELECT * FROM visits WHERE round = ?1 "
        "AND person IN (SELECT person FROM draws WHERE round = ?1 AND laptop = ?2)",
        (current_round(study), laptop),
    )
    with pack.transaction() as connection:
        connection.executemany("INSERT INTO visits VALUES (?, ?, ?, ?, ?, ?)", visits)


def _drop_others_amendments(study: Study, pack: Study) -> None:
    """Those of erased interviews stay, since they say whom a withdrawal code stands for."""
    own = json.dumps([interview for interview, *_ in _amendments(study, pack.station)])
    with pack.transaction() as connection:
        connection.execute(
            "DELETE FROM amendments WHERE interview NOT IN "
            "(SELECT value FROM json_each(?) UNION SELECT interview FROM erased)",
            (own,),
        )


def _amendments(study: Study, laptop: str) -> list[Row]:
    return study.rows(
        "SELECT interview, field, turn FROM amendments WHERE EXISTS (SELECT 1 FROM revisions "
        "WHERE interview = amendments.interview AND station = ?) ORDER BY 1, 2, 3",
        (laptop,),
    )


def _contents(study: Study, laptops: list[str]) -> dict[str, str]:
    """For each laptop, a hash of those parts of its pack whose change calls for a new one."""
    if not laptops:
        return {}
    plan, model = load_plan(study), trusted_model(study)
    common = [
        current_form(study).id,
        current_round(study),
        model.number if model else None,
        study.value("SELECT count(*) FROM withdrawals"),
    ]
    people: dict[str, list[str]] = {}
    for call in all_calls(study):
        people.setdefault(call.draw.laptop, []).append(call.draw.person)
    hashes = {}
    for laptop in laptops:
        shares = [stratum.shares.get(laptop, 0) for stratum in plan.strata] if plan else []
        parts = json.dumps(
            [common, shares, sorted(people.get(laptop, ())), *map(list, _amendments(study, laptop))]
        )
        hashes[laptop] = hashlib.sha256(parts.encode()).hexdigest()
    return hashes
