"""Whatever happens to a study, nothing is lost and nobody who withdrew remains."""

import os
import shutil
import uuid
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from random import Random

import pytest

from core.errors import MineRiskError
from core.fieldwork.joining import join, update_from_pack
from core.fieldwork.merging import undo_merge
from core.fieldwork.packs import enrol, make_pack
from core.fieldwork.returns import send
from core.fieldwork.withdrawal import withdraw
from core.injury.register.entry import add_incident
from core.study import keys
from core.study.backups import back_up, backups_of
from core.study.connection import PAGE_BYTES, connect
from core.study.imports import past_imports, undo_import
from core.study.lifecycle import open_study
from core.study.passphrase import change_passphrase
from core.study.restore import recover_study, restore_backup
from core.study.study import Study
from core.survey.exchange.survey_import import import_survey
from core.survey.new_study import create_study
from core.survey.records.cases import all_cases
from core.survey.records.corrections import revise
from core.survey.records.identity import person_of, withdrawal_code
from core.survey.records.interviews import Consent, add_interviews, read_revisions
from tests.disks import files_limited_to
from tests.fieldwork import merge_files
from tests.support import PASSPHRASE, interview

HISTORIES = int(os.environ.get("HISTORIES", 5))
STEPS = 45

MAY_FAIL = {
    "enter": 8,
    "log_an_incident": 3,
    "mistype": 3,
    "mend": 5,
    "import_file": 2,
    "undo_an_import": 1,
    "withdraw": 4,
    "back_up": 3,
    "restore": 3,
    "merge": 4,
    "undo_a_merge": 1,
    "pack": 2,
    "rekey": 1,
}
"""How often each step is taken. One in five of these meets a full disk."""
MISHAPS = {"rename": 2, "kill": 1, "damage": 1, "copy": 2, "put_back_the_copy": 2}


@dataclass
class Computer:
    study: Study
    passphrase: str
    owed: set = field(default_factory=set)
    """The interviews that it must hold."""
    logged: set = field(default_factory=set)
    """The narratives of the incidents that were logged on it."""
    told: set = field(default_factory=set)
    """The workers of whose withdrawal it has been told."""
    older_copy: bytes = b""

    @property
    def held(self):
        return set(self.study.column("SELECT id FROM interviews"))


class History:
    """An office and a laptop, beside what is true of each interview."""

    def __init__(self, folder, random, stack):
        self.folder, self.random, self.stack = folder, random, stack
        for name in ("office", "laptop"):
            (folder / name).mkdir()
        study = stack.enter_context(create_study(folder / "office/A.minerisk", PASSPHRASE))
        pack, passphrase = (
            make_pack(study, self.stick(".mrpack"), "A"),
            enrol(study, "A").passphrase,
        )
        laptop, _ = join(pack.path, passphrase, folder / "laptop/A.minerisk")
        self.office = Computer(study, PASSPHRASE)
        self.laptop = Computer(stack.enter_context(laptop), passphrase)
        self.worker, self.typos, self.mended = {}, {}, {}
        self.withdrawn, self.imports, self.merges = set(), {}, {}

    def stick(self, suffix):
        return self.folder / f"{uuid.uuid4().hex}{suffix}"

    def newcomer(self):
        return f"W{len(self.worker)}"

    def reopen(self, computer, path=None):
        computer.study.close()
        opened = open_study(path or computer.study.path, computer.passphrase)
        computer.study = self.stack.enter_context(opened)

    def step(self):
        weights = MAY_FAIL | MISHAPS
        [name] = self.random.choices(list(weights), list(weights.values()))
        computer = self.random.choice([self.office, self.laptop])
        failing = name in MAY_FAIL and self.random.random() < 0.2
        with ExitStack() as trouble:
            if failing:
                trouble.enter_context(suppress(MineRiskError))
                trouble.enter_context(files_limited_to(self.random.randrange(1, 70) * PAGE_BYTES))
            getattr(self, name)(computer)
        if failing and self.random.random() < 0.5:
            self.reopen(computer)
        elif name == "withdraw" and not failing:
            self.check_nobody_exposed(computer, self.unclear(computer))
        self.check_nothing_lost()

    # What people do

    def enter(self, computer, typed=None):
        number = self.newcomer()
        new = interview(computer.study, typed or number)
        self.worker[new.id] = number
        add_interviews(computer.study, [new])
        computer.owed.add(new.id)
        if typed:
            self.typos[new.id] = typed

    def log_an_incident(self, computer):
        narrative = f"Incident {uuid.uuid4().hex}"
        add_incident(computer.study, {"narrative": narrative, "alert": "none"})
        computer.logged.add(narrative)

    def mistype(self, computer):
        if others := sorted(set(self.worker.values()) - self.withdrawn):
            self.enter(computer, self.random.choice(others))

    def mend(self, computer):
        study = computer.study
        for revision in read_revisions(study):
            if (id_ := revision.interview.id) in self.typos:
                number = self.worker[id_]
                right = {"respondent_id": number, "person": person_of(study, number)}
                try:
                    revise(study, [revision], replace(revision.interview, **right), "Mistyped")
                finally:
                    if len([r for r in read_revisions(study) if r.interview.id == id_]) > 1:
                        self.mended[id_] = (self.typos.pop(id_), computer)
                return

    def unclear(self, computer):
        """The number typed on each mistyped interview whose mending this computer may not know."""
        elsewhere = {i: typed for i, (typed, where) in self.mended.items() if where is not computer}
        return self.typos | elsewhere

    def withdraw(self, computer):
        # A mistyped number shows only to a computer that has both of the interviews under it.
        unclear, held = self.unclear(computer), computer.held
        blocked = {self.worker[id_] for id_ in unclear}
        for id_, typed in unclear.items():
            if not {id_, *(i for i in self.worker if self.worker[i] == typed)} <= held:
                blocked.add(typed)
        clear = [id_ for id_ in self.worker if self.worker[id_] not in blocked]
        typed = {*self.typos.values(), *(number for number, _ in self.mended.values())}
        mistaken = [i for i in clear if self.worker[i] in typed]
        if not clear:
            return
        id_ = self.random.choice(clear + 3 * mistaken + 3 * [i for i in clear if i in self.mended])
        number, study = self.worker[id_], computer.study
        by_code = id_ in computer.held and self.random.random() < 0.3
        before = study.value("SELECT count(*) FROM withdrawals")
        try:
            withdraw(study, withdrawal_code(study, id_) if by_code else number)
        finally:
            if study.value("SELECT count(*) FROM withdrawals") > before:
                self.withdrawn.add(number)
                computer.told.add(number)

    def import_file(self, _):
        office, number, path = self.office, self.newcomer(), self.stick(".csv")
        path.write_text(f"respondent_id,f01,f02\n{number},3,2\n")
        before = office.held
        import_survey(office.study, path, consent=Consent.INDIVIDUAL)
        [id_] = office.held - before
        self.worker[id_], self.imports[past_imports(office.study)[0].number] = number, id_
        office.owed.add(id_)

    def undo_an_import(self, _):
        if standing := past_imports(self.office.study):
            number = self.random.choice(standing).number
            undo_import(self.office.study, number)
            self.office.owed.discard(self.imports[number])

    def merge(self, _):
        office, laptop = self.office, self.laptop
        stick, before = send(laptop.study, self.stick(".mrreturn")).path, office.held
        latest = self.latest_merge()
        try:
            merge_files(office.study, stick)
        finally:
            if self.latest_merge() != latest:
                self.merges[self.latest_merge()] = office.held - before
        office.owed |= laptop.owed
        office.told |= laptop.told

    def latest_merge(self):
        return self.office.study.value("SELECT max(number) FROM merges")

    def undo_a_merge(self, _):
        if number := self.latest_merge():
            try:
                undo_merge(self.office.study)
            finally:
                if self.latest_merge() != number:
                    self.office.owed -= self.merges[number]

    def pack(self, _):
        pack = make_pack(self.office.study, self.stick(".mrpack"), "A")
        update_from_pack(self.laptop.study, pack.path)
        self.laptop.told |= self.office.told

    def back_up(self, computer):
        back_up(computer.study)

    def restore(self, computer):
        if backups := backups_of(computer.study):
            restore_backup(computer.study, self.random.choice(backups))
            standing = {each.number for each in past_imports(computer.study)}
            computer.owed -= {id_ for n, id_ in self.imports.items() if n not in standing}

    def rekey(self, _):
        office, passphrase = self.office, uuid.uuid4().hex
        former = office.study.key
        try:
            change_passphrase(office.study, passphrase)
        finally:
            if office.study.key != former:
                office.passphrase, office.older_copy = passphrase, b""

    # What befalls the files

    def rename(self, computer):
        study = computer.study
        study.close()
        self.reopen(computer, study.path.rename(study.path.with_stem(uuid.uuid4().hex[:6])))

    def kill(self, computer):
        computer.study.close()
        shutil.copy(computer.study.path, computer.study.path.with_name(".0a1b2c3d.part.minerisk"))
        self.reopen(computer)

    def damage(self, computer):
        study = computer.study
        if backups_of(study) and not study.setting("former_key"):
            page = study.value("SELECT rootpage FROM sqlite_schema WHERE type = 'index'")
            study.close()
            with study.path.open("r+b") as file:
                file.seek((page - 1) * PAGE_BYTES)
                file.write(bytes(range(256)))
            recover_study(study.path, computer.passphrase)
            self.reopen(computer)

    def copy(self, computer):
        with computer.study.released():
            computer.older_copy = computer.study.path.read_bytes()

    def put_back_the_copy(self, computer):
        if computer.older_copy:
            computer.study.close()
            computer.study.path.write_bytes(computer.older_copy)
            self.reopen(computer)

    # The two invariants

    def check_nothing_lost(self):
        for computer in (self.office, self.laptop):
            lost = {self.worker[id_] for id_ in computer.owed - computer.held}
            assert lost <= self.withdrawn
            narratives = computer.study.column("SELECT narrative FROM incidents WHERE NOT deleted")
            assert computer.logged <= set(narratives) and len(narratives) == len(set(narratives))

    def check_nobody_exposed(self, computer, waiting):
        """Those in `waiting` share their number with a mistyped interview, and are set aside."""
        study, gone = computer.study, computer.told - set(waiting.values())
        counted = {r.interview.id for case in all_cases(study) for r in case.revisions}
        assert not {self.worker[id_] for id_ in counted & self.worker.keys()} & computer.told
        theirs = {id_ for id_, number in self.worker.items() if number in gone}
        former = study.setting("former_key")
        with study.released():
            files = [path for path in study.path.parent.rglob("*") if path.is_file()]
            found = {path: contents(path, study.key, former) for path in files}
        for path, (text, interviews) in found.items():
            assert not theirs & interviews, path.name
            assert not [number for number in gone if f"'{number}'" in text], path.name


def contents(path, key, former):
    """Every cell of every table, and the interviews that have answers."""
    try:
        connection = connect(path, key)
    except MineRiskError:
        connection = connect(path, keys.Key.from_hex(former))
    with closing(connection):
        tables = connection.execute(
            "SELECT name FROM sqlite_schema WHERE type = 'table'"
        ).fetchall()
        rows = [tuple(row) for (t,) in tables for row in connection.execute(f"SELECT * FROM {t}")]
        return str(rows), {id_ for (id_,) in connection.execute("SELECT interview FROM revisions")}


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_nothing_is_lost_and_nobody_is_exposed(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(keys, "_ROUNDS", 1)
    with ExitStack() as stack:
        history = History(tmp_path, Random(seed), stack)
        for _ in range(STEPS):
            history.step()
        history.merge(None)
        history.pack(None)
        history.check_nothing_lost()
        for computer in (history.office, history.laptop):
            history.reopen(computer)
            assert computer.told == history.withdrawn
            history.check_nobody_exposed(computer, history.typos)
