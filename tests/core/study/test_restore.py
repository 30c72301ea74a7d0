import shutil

import pytest

from core.demo.respondents import simulate_interviews
from core.fieldwork.joining import join
from core.fieldwork.merging import undo_merge
from core.fieldwork.packs import enrol
from core.fieldwork.returns import unsent
from core.fieldwork.withdrawal import withdraw
from core.injury.register.entry import add_incident
from core.study.backups import back_up, backups_of
from core.study.connection import PAGE_BYTES
from core.study.errors import DamagedStudy, StudyError
from core.study.lifecycle import open_study
from core.study.passphrase import change_passphrase
from core.study.restore import preview_restore, recover_study, restore_backup
from core.study.study import open_file
from core.survey.entry.drafts import open_drafts, start_draft
from core.survey.exchange.survey_import import import_survey
from core.survey.form.versions import start_round
from core.survey.records.cases import all_cases
from core.survey.records.corrections import correct
from core.survey.records.interviews import Consent, add_interviews
from core.survey.records.quality import Decision, decide
from tests.fieldwork import Field, enter, hire, numbers
from tests.support import KEY, PASSPHRASE


@pytest.fixture
def field(study):
    with Field(study) as field:
        yield field


def snapshot(study):
    with study.released():
        return study.path.read_bytes()


def pages(content):
    return [content[at : at + PAGE_BYTES] for at in range(0, len(content), PAGE_BYTES)]


def test_a_restore_keeps_a_laptops_unsent_work(field):
    laptop = field.laptop("A")
    early = back_up(laptop)
    enter(laptop, "1")
    field.send(laptop)
    start_round(laptop, "Pilot")
    enter(laptop, "2")
    start_draft(laptop, Consent.GROUP, "3")
    assert restore_backup(laptop, early) == 2
    assert (unsent(laptop).interviews, len(open_drafts(laptop))) == (1, 1)
    assert field.merge(laptop).added == 2


def test_a_restore_takes_out_imports_and_can_be_taken_back(study, field, tmp_path):
    laptop = field.laptop("A")
    early = back_up(study)
    (tmp_path / "in.csv").write_text("respondent_id,f01,f02\n7,3,2\n")
    import_survey(study, tmp_path / "in.csv", consent=Consent.INDIVIDUAL)
    enter(study, "1")
    enter(laptop, "2")
    field.merge(laptop)
    add_incident(study, {"narrative": "A rock fell on his hand."})
    assert preview_restore(study, early) == ["Interviews: now 3, afterwards 2."]
    restore_backup(study, early)
    assert (numbers(study), study.value("SELECT count(*) FROM incidents")) == (["1", "2"], 1)
    restore_backup(study, backups_of(study)[0])
    assert [entry[2] for entry in study.log_entries()[:2]] == ["Restored a backup"] * 2
    assert undo_merge(study).removed == 1
    assert numbers(study) == ["1", "7"]


def test_a_restore_takes_back_the_offices_edits_but_not_a_mended_number(study):
    enter(study, "1234", "2")
    early = back_up(study)
    correct(study, all_cases(study)[0], {"f01": "5", "respondent_id": "1243"}, "Slips")
    decide(study, [all_cases(study)[1].interview.id], Decision.EXCLUDED, "In haste")
    restore_backup(study, early)
    assert [case.interview.answers for case in all_cases(study)] == [{"f01": 3}] * 2
    assert (numbers(study), study.rows("SELECT * FROM reviews")) == (["1243", "2"], [])


def test_a_damaged_backup_is_not_restored(surveyed):
    backup = back_up(surveyed)
    backup.path.write_bytes(backup.path.read_bytes()[:20000])
    with pytest.raises(DamagedStudy, match="mrbackup"):
        restore_backup(surveyed, backup)
    assert len(all_cases(surveyed)) == 120


def test_a_ruined_study_comes_back_from_its_newest_sound_backup(surveyed):
    sound = back_up(surveyed)
    enter(surveyed, "late")
    newest = back_up(surveyed)
    surveyed.close()
    with pytest.raises(StudyError, match="not damaged"):
        recover_study(surveyed.path, PASSPHRASE)
    for path in (surveyed.path, newest.path):
        path.write_bytes(path.read_bytes()[:3000])
    assert recover_study(surveyed.path, PASSPHRASE).backup == sound
    with open_study(surveyed.path, KEY) as recovered:
        assert len(all_cases(recovered)) == 120
    assert len(list(sound.path.parent.glob("*.damaged"))) == 1


@pytest.mark.parametrize("damage", ["a page of answers", "the end"])
def test_a_recovery_saves_what_can_be_read_of_the_damaged_file(study, damage):
    back_up(study)
    add_interviews(study, simulate_interviews(study, 40))
    study.before_closing = None  # As in a power cut.
    study.close()
    content = pages(study.path.read_bytes())
    if damage == "the end":
        content.pop()
    else:
        content[-5] = bytes(reversed(content[-5]))
    study.path.write_bytes(b"".join(content))
    salvaged = recover_study(study.path, PASSPHRASE).salvaged
    with open_study(study.path, KEY) as recovered:
        assert 33 <= len(all_cases(recovered)) == salvaged <= 40


def test_a_copy_taken_in_mid_write_is_whole_or_refused(surveyed, tmp_path):
    before = pages(snapshot(surveyed))
    enter(surveyed, "late")
    after = pages(snapshot(surveyed))
    torn, refused = tmp_path / "Torn.minerisk", 0
    for cut in (at for at, page in enumerate(before) if page != after[at]):
        torn.write_bytes(b"".join(after[:cut] + before[cut:]))
        try:
            with open_file(torn, KEY) as copy:
                assert len(all_cases(copy)) == copy.value("SELECT count(*) FROM interviews")
        except DamagedStudy:
            refused += 1
    assert refused >= 4


@pytest.mark.parametrize("worked_on_elsewhere", [False, True])
def test_an_older_copy_in_the_studys_place_is_brought_forward(study, field, worked_on_elsewhere):
    enter(study, "1", "2")
    older = field.clone(study)
    enter(study, "3")
    withdraw(study, "1")
    back_up(study)
    study.close()
    later = [str(number) for number in range(10, 10 + 9 * worked_on_elsewhere)]
    for number in later:  # Enough changes to pass the backup's count of them.
        enter(older, number)
    older.close()
    shutil.move(older.path, study.path)
    with open_study(study.path, KEY) as again:
        assert "older copy had taken the place of Test.minerisk" in again.notice
        assert numbers(again) == sorted(["2", "3", *later])
        newest, kept, *_ = backups_of(again)
        assert (kept.reason, newest.generation) == ("older copy", kept.generation + 1)
        for backup in backups_of(again):
            with open_file(backup.path, KEY) as copy:
                assert "1" not in numbers(copy)
    with open_study(study.path, KEY) as again:
        assert again.notice == ""


def test_an_older_copy_loses_nothing_that_a_command_did(study, run, tmp_path):
    enter(study, "1")
    older = snapshot(study)
    study.close()
    for number in "23":
        (tmp_path / "in.csv").write_text(f"respondent_id,f01,f02\n{number},3,2\n")
        run("survey", "import", study.path, tmp_path / "in.csv")
    listed = run("--json", "backup", "list", study.path).json["backups"]
    assert [each["reason"] for each in listed] == ["before an import"] * 2
    assert len(list(tmp_path.rglob("*.mrcopy"))) == 1
    study.path.write_bytes(older)
    status = run("--json", "status", study.path)
    assert status.json["interviews"] == 3
    assert "brought back the study" in status.stderr


def test_an_older_copy_is_noticed_once_though_no_backup_is_newer(study):
    older = snapshot(study)
    enter(study, "1")
    study.close()
    shutil.rmtree(study.path.with_name("Test backups"))
    study.path.write_bytes(older)
    notices = []
    for _ in range(2):
        with open_study(study.path, KEY) as again:
            notices.append(again.notice)
    assert "No backup has that change" in notices[0] and not notices[1]


def test_an_older_copy_with_a_former_passphrase_does_not_open(study):
    older = snapshot(study)
    enter(study, "1")
    change_passphrase(study, "the new passphrase")
    back_up(study)
    study.close()
    study.path.write_bytes(older)
    with pytest.raises(StudyError, match="older copy"):
        open_study(study.path, KEY)
    recover_study(study.path, "the new passphrase")
    with open_study(study.path, study.key) as again:
        assert numbers(again) == ["1"]


def test_a_laptop_that_lost_its_file_and_joins_again_has_its_interviews(study, field):
    laptop = field.laptop("A")
    enter(laptop, "1", "2")
    back_up(laptop)
    laptop.close()
    laptop.path.unlink()
    withdraw(study, "1")
    again, _ = join(field.pack("A"), enrol(study, "A").passphrase, laptop.path)
    with again:
        assert (numbers(again), unsent(again).interviews) == (["2"], 1)


def test_two_copies_that_gave_one_number_to_different_incidents_keep_both(study, field):
    older = field.clone(study)
    add_incident(study, {"narrative": "Logged on the original."})
    back_up(study)
    add_incident(older, {"narrative": "Logged on the copy."})
    for each in (study, older):
        each.close()
    shutil.move(older.path, study.path)
    with open_study(study.path, KEY) as again:
        narratives = again.column("SELECT narrative FROM incidents ORDER BY id")
    assert narratives == ["Logged on the original.", "Logged on the copy."]


def test_a_restore_works_while_backups_are_still_to_be_cleaned(study):
    early = back_up(study)
    enter(study, "1")
    study.set_setting("rescrub", True)
    assert restore_backup(study, early) == 1


def test_a_copy_that_went_its_own_way_keeps_its_settings_and_roster(study, field):
    other = field.clone(study)
    study.set_setting("words", {"hi": {"a": 1, "b": 1}})
    other.set_setting("words", {"hi": {"b": 2, "c": 2}})
    hire(other)
    for each in (study, other):
        each.close()
    shutil.copy(other.path, study.path)
    with open_study(study.path, KEY) as again:
        assert again.setting("words") == {"hi": {"a": 1, "b": 1, "c": 2}}
        assert again.value("SELECT count(*) FROM roster") == 200
        assert "had been changed too" in again.notice


def test_a_restore_names_the_incidents_whose_outcome_it_takes_back(study, run):
    add_incident(study, {"narrative": "A rock fell on his hand.", "alert": "none"})
    early = back_up(study)
    study.close()
    run("injury", "outcome", study.path, 1, "01")
    assert "even a death: 1." in run("backup", "restore", study.path, early.generation).stderr
    assert "even a death: 1." in run("log", study.path).stdout
