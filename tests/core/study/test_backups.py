import shutil
import tempfile
import threading
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from core.fieldwork.withdrawal import withdraw
from core.study.backups import Backup, back_up, backups_of, spare_backups
from core.study.lifecycle import open_study
from core.study.restore import recover_study, restore_backup
from core.study.study import open_file
from core.survey.records.cases import all_cases
from core.survey.records.interviews import add_interviews
from tests.fieldwork import Field, enter, numbers
from tests.support import KEY, PASSPHRASE, interview


def test_an_unchanged_study_is_not_backed_up_again(surveyed):
    assert back_up(surveyed) == back_up(surveyed)
    assert len(backups_of(surveyed)) == 1


@pytest.mark.parametrize("kept_bytes", [None, -4096])
def test_the_closing_copy_becomes_the_next_backup_only_if_it_is_sound(study, kept_bytes):
    add_interviews(study, [interview(study, "1")])
    study.close()
    (copy,) = study.path.parent.glob("*/*.mrcopy")
    copy.write_bytes(copy.read_bytes()[:kept_bytes])
    with open_study(study.path, KEY) as reopened, open_file(back_up(reopened).path, KEY) as backup:
        assert (len(all_cases(backup)), copy.exists()) == (1, bool(kept_bytes))


def test_backups_are_consistent_while_entry_goes_on(study):
    def enter():
        for n in range(40):
            add_interviews(study, [interview(study, f"{n}a"), interview(study, f"{n}b")])

    typist = threading.Thread(target=enter)
    typist.start()
    for _ in range(5):
        with open_file(back_up(study).path, KEY) as copy:
            assert len(all_cases(copy)) % 2 == 0
    typist.join()
    assert len(all_cases(study)) == 80


def test_backups_thin_out_with_age():
    start = datetime(2025, 1, 1)
    kept = []
    for number in range(2000):
        kept.insert(0, Backup(number, start + timedelta(hours=8 * number), "automatic", Path()))
        kept = [backup for backup in kept if backup not in spare_backups(kept)]
    ages = [(kept[0].made - backup.made).days for backup in kept]
    assert [backup.generation for backup in kept[:6]] == list(range(1999, 1993, -1))
    assert len(kept) < 28
    assert max(ages) > 300


def test_a_clock_reset_does_not_cost_the_newest_backups():
    dated = [Backup(n, datetime(2027, 1, n + 1), "automatic", Path()) for n in range(20)]
    reset = [Backup(20 + n, datetime(2001, 1, 1, n), "automatic", Path()) for n in range(6)]
    assert not set(spare_backups(sorted(dated + reset, reverse=True))) & set(reset)


def test_a_backup_precedes_a_merge(study):
    with Field(study) as field:
        laptop = field.laptop("A")
        enter(laptop, "1")
        enter(study, "2")
        field.merge(laptop)
    newest = backups_of(study)[0]
    with open_file(newest.path, KEY) as copy:
        assert (newest.reason, numbers(copy)) == ("before a merge", ["2"])


@pytest.mark.parametrize("new_place", ["Renamed.minerisk", "elsewhere/Renamed.minerisk"])
def test_backups_follow_a_renamed_study_and_lose_the_withdrawn(study, tmp_path, new_place):
    enter(study, "1", "2")
    back_up(study)
    study.close()
    (tmp_path / "elsewhere").mkdir()
    with open_study(study.path.rename(tmp_path / new_place), KEY) as renamed:
        withdraw(renamed, "1")
        [backup] = backups_of(renamed)
    assert list(tmp_path.rglob("*.mrbackup")) == [backup.path]
    renamed.path.write_bytes(b"ruined")
    recover_study(renamed.path, PASSPHRASE)
    with open_study(renamed.path, KEY) as recovered:
        assert numbers(recovered) == ["2"]


def test_a_deleted_copy_neither_replaces_the_study_nor_keeps_the_withdrawn(study):
    enter(study, "1", "2")
    with Field(study) as field:
        sandbox = field.clone(study)
        enter(sandbox, "3")
        left = back_up(sandbox)
    sandbox.path.unlink()
    study.close()
    with open_study(study.path, KEY) as again:
        withdraw(again, "1")
        assert (numbers(again), again.notice, backups_of(again)) == (["2"], "", [])
    with open_file(left.path, KEY) as copy:
        assert numbers(copy) == ["2", "3"]


def test_a_copy_leaves_the_original_its_backups(study):
    enter(study, "1")
    backup = back_up(study)
    with Field(study) as field:
        assert backups_of(field.clone(study)) == []
    assert backups_of(study) == [backup]


def test_what_a_kill_left_behind_goes_with_a_withdrawal(study, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    enter(study, "1")
    backup = back_up(study).path
    (tmp_path / "minerisk-x").mkdir()
    with Field(study) as field:
        left = [
            shutil.copy(backup, tmp_path / ".0a1b2c3d.part.minerisk"),
            shutil.copy(backup, tmp_path / ".0a1b2c3d.part.minerisk-journal"),
            shutil.copy(backup, backup.with_name(".0a1b2c3d.part.mrbackup")),
            shutil.copy(backup, backup.with_name("Test.minerisk.damaged")),
            shutil.copy(field.send(field.laptop("A")), tmp_path / "minerisk-x" / "A.mrreturn"),
        ]
    stranger = tmp_path / ".ffffffff.part.minerisk"
    stranger.write_bytes(b"of another study, being written")
    withdraw(study, "1")
    assert [path for path in (*left, stranger) if path.exists()] == [stranger]


def test_a_backup_on_a_stick_stays_there_loses_the_withdrawn_and_replaces_a_lost_study(
    study, tmp_path, run
):
    enter(study, "1", "2", "3")
    study.close()
    (stick := tmp_path / "stick").mkdir()
    run("backup", "make", study.path, "--to", tmp_path, status=1)
    run("backup", "make", study.path, "--to", stick)
    run("survey", "withdraw", study.path, "1")
    away = stick.rename(tmp_path / "in a drawer")
    run("survey", "withdraw", study.path, "2")
    away.rename(stick)
    run("backup", "make", study.path, "--to", stick)
    found = list(stick.rglob("*.mrbackup"))
    assert len(found) == 2
    for path in found:
        with open_file(path, KEY) as copy:
            assert numbers(copy) == ["3"]
    run("backup", "recover", stick / study.path.name)
    assert run("status", stick / study.path.name, "--json").json["interviews"] == 1


def test_the_backup_before_a_restore_outlasts_an_afternoons_work(study):
    early = back_up(study)
    enter(study, "1")
    back_up(study)
    restore_backup(study, early)
    for number in "23456789":
        enter(study, number)
        back_up(study)
    assert [each.reason for each in backups_of(study)] == ["automatic"] * 6 + ["before a restore"]
