import threading
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from core.study.backups import Backup, back_up, backups_of, spare_backups
from core.study.copies import open_file
from core.study.errors import DamagedStudy, StudyError
from core.study.lifecycle import open_study
from core.study.restore import recover, restore
from core.survey.cases import all_cases
from core.survey.interviews import add_interviews
from tests.support import KEY, PASSPHRASE, interview


def test_an_unchanged_study_is_not_backed_up_again(surveyed):
    assert back_up(surveyed) == back_up(surveyed)
    assert len(backups_of(surveyed)) == 1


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


def test_a_restore_can_itself_be_taken_back(surveyed):
    early = back_up(surveyed)
    add_interviews(surveyed, [interview(surveyed, "late")])
    restore(surveyed, early)
    assert len(all_cases(surveyed)) == 120
    restore(surveyed, backups_of(surveyed)[0])
    assert len(all_cases(surveyed)) == 121
    assert [entry[2] for entry in surveyed.log_entries()[:2]] == ["Restored a backup"] * 2


def test_a_damaged_backup_is_not_restored(surveyed):
    backup = back_up(surveyed)
    backup.path.write_bytes(backup.path.read_bytes()[:20000])
    with pytest.raises(DamagedStudy, match="mrbackup"):
        restore(surveyed, backup)
    assert len(all_cases(surveyed)) == 120


def test_a_damaged_study_comes_back_from_its_newest_sound_backup(surveyed):
    sound = back_up(surveyed)
    add_interviews(surveyed, [interview(surveyed, "late")])
    newest = back_up(surveyed)
    surveyed.close()
    with pytest.raises(StudyError, match="not damaged"):
        recover(surveyed.path, PASSPHRASE)
    for path in (surveyed.path, newest.path):
        path.write_bytes(path.read_bytes()[:30000])
    assert recover(surveyed.path, PASSPHRASE) == sound
    assert len(list(sound.path.parent.glob("*.damaged"))) == 1
    with open_study(surveyed.path, KEY) as recovered:
        assert len(all_cases(recovered)) == 120
