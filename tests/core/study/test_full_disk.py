import pytest

from core.fieldwork.withdrawal import withdraw
from core.study.backups import back_up, backups_of
from core.study.errors import StudyError
from core.study.lifecycle import open_study
from core.study.passphrase import change_passphrase
from core.study.restore import restore_backup
from core.study.study import open_file
from tests.disks import files_limited_to
from tests.fieldwork import enter, numbers
from tests.support import KEY

NEW = "the new passphrase"


@pytest.mark.parametrize("kilobytes", [4, 32, 128, 256])
def test_a_passphrase_that_cannot_be_changed_stays_as_it_was(surveyed, kilobytes):
    backup = back_up(surveyed)
    with files_limited_to(kilobytes * 1024), pytest.raises(StudyError, match="old one still holds"):
        change_passphrase(surveyed, NEW)
    enter(surveyed, "one more write")
    surveyed.close()
    for path, count in ((surveyed.path, 121), (backup.path, 120)):
        with open_file(path, KEY) as again:
            assert len(numbers(again)) == count


def test_backups_that_missed_the_new_passphrase_are_kept_cleaned_and_restorable(study):
    enter(study, "1", "2")
    study.set_setting("ballast", "x" * 500_000)
    large = back_up(study)
    study.set_setting("ballast", "")
    with files_limited_to(500_000), pytest.raises(StudyError, match="has its new passphrase"):
        change_passphrase(study, NEW)
    withdraw(study, "1")
    with open_file(large.path, KEY) as copy:
        assert numbers(copy) == ["2"]
    restore_backup(study, large)
    study.close()
    with open_study(study.path, NEW) as again:
        for backup in backups_of(again):
            with open_file(backup.path, again.key) as copy:
                assert numbers(copy) == ["2"]


def test_a_study_opens_on_a_full_disk_with_backups_still_to_clean(study):
    enter(study, "1", "2")
    backup = back_up(study)
    study.set_setting("rescrub", True)
    study.close()
    with files_limited_to(4096), open_study(study.path, KEY) as again:
        assert (numbers(again), backups_of(again)) == (["1", "2"], [backup])
