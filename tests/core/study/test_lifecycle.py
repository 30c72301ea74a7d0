import subprocess
import sys

import pytest
from sqlcipher3 import dbapi2 as sqlcipher

from core.demo.respondents import simulate_interviews
from core.errors import MineRiskError
from core.progress import Progress
from core.study import migrations, remembered
from core.study.backups import back_up, backups_of, list_backups
from core.study.errors import DamagedStudy, NewerFormat, StudyError, StudyInUse, WrongPassphrase
from core.study.keys import Key, propose_passphrase
from core.study.lifecycle import open_study
from core.study.passphrase import change_passphrase
from core.study.study import Topic, open_file
from core.survey.new_study import create_study
from core.survey.records.cases import all_cases
from core.survey.records.interviews import add_interviews
from tests.support import KEY, PASSPHRASE, interview


def closed(study):
    study.close()
    return study.path


def test_a_study_reopens_with_its_passphrase(surveyed):
    with open_study(closed(surveyed), PASSPHRASE) as again:
        assert (again.name, len(all_cases(again))) == ("Test", 120)


def test_sqlcipher_itself_opens_a_study_with_the_passphrase(study):
    connection = sqlcipher.connect(closed(study))
    connection.execute(f"PRAGMA key = '{PASSPHRASE}'")
    assert connection.execute("SELECT count(*) FROM forms").fetchone() == (1,)
    connection.close()


def test_nothing_readable_lies_in_or_beside_the_study(study, tmp_path):
    add_interviews(study, [interview(study, "EMP-778899", mine="Jharia")])
    back_up(study)
    with study.transaction() as connection:
        connection.execute("UPDATE revisions SET mine = 'Jharia'")
        contents = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert len(contents) == 3  # The study, its journal and its backup.
    for word in (b"EMP-778899", b"Jharia", b"SQLite format", b"revisions"):
        assert not any(word in content for content in contents)


def test_a_wrong_passphrase_changes_nothing(study):
    before = closed(study).read_bytes()
    with pytest.raises(WrongPassphrase, match="does not open Test"):
        open_study(study.path, "not the right one")
    assert study.path.read_bytes() == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:5000],
        lambda data: data[: 4096 * 10],
        lambda data: data[:-3000] + bytes(10) + data[-2990:],
        lambda data: b"respondent_id,age\n" * 500,
    ],
)
def test_a_damaged_file_is_named_and_left_alone(surveyed, damage):
    damaged = damage(closed(surveyed).read_bytes())
    surveyed.path.write_bytes(damaged)
    with pytest.raises(DamagedStudy, match=r"Test\.minerisk is damaged"):
        open_study(surveyed.path, KEY)
    assert surveyed.path.read_bytes() == damaged


def test_a_second_copy_of_the_app_is_turned_away(study):
    code = "import sys, pathlib; from core.study.lifecycle import open_study; "
    code += "open_study(pathlib.Path(sys.argv[1]), sys.argv[2])"
    other = subprocess.run(
        [sys.executable, "-c", code, study.path, PASSPHRASE], capture_output=True, text=True
    )
    assert "already open in another copy" in other.stderr
    with pytest.raises(StudyInUse):
        open_study(study.path, KEY)


def test_a_full_disk_loses_nothing_that_was_saved(surveyed):
    surveyed.rows(f"PRAGMA max_page_count = {surveyed.value('PRAGMA page_count')}")
    with pytest.raises(StudyError, match="the disk is full"):
        add_interviews(surveyed, [interview(surveyed, str(n)) for n in range(300)])
    assert len(all_cases(surveyed)) == 120
    surveyed.rows("PRAGMA max_page_count = 100000")
    assert add_interviews(surveyed, [interview(surveyed, "1")]) == 1


def test_a_read_only_study_says_so(study):
    study.rows("PRAGMA query_only = ON")  # Unlike permissions, this also binds the superuser.
    with pytest.raises(StudyError, match="read-only"):
        study.set_setting("name", "Other")
    assert study.name == "Test"


def test_creating_refuses_what_would_lose_or_expose_data(study, tmp_path):
    for path, passphrase, message in [
        (study.path, KEY, "already exists"),
        (tmp_path / "a.csv", KEY, r"ends in \.minerisk"),
        (tmp_path / "a.minerisk", "short", "at least 8"),
        (tmp_path / "absent" / "a.minerisk", KEY, "does not exist"),
    ]:
        with pytest.raises(MineRiskError, match=message):
            create_study(path, passphrase)
    assert not list(tmp_path.glob("*a.*"))


def test_changing_the_passphrase_rekeys_the_backups(surveyed):
    backup = back_up(surveyed)
    change_passphrase(surveyed, "नया पासफ़्रेज़ 2027")
    for path in (closed(surveyed), backup.path):
        with pytest.raises(WrongPassphrase):
            open_file(path, KEY)
        with open_file(path, Key.derive("नया पासफ़्रेज़ 2027", KEY.salt)) as opened:
            assert len(all_cases(opened)) == 120


def test_a_passphrase_change_cut_short_ends_at_the_next_opening(surveyed):
    class PowerCut(BaseException):
        pass

    def cut(_):
        raise PowerCut

    backup = back_up(surveyed)
    with pytest.raises(PowerCut):
        change_passphrase(surveyed, "the new passphrase", Progress(cut))
    with open_study(closed(surveyed), "the new passphrase") as again:
        assert again.setting("former_key") is None
        with open_file(backup.path, again.key) as opened:
            assert len(all_cases(opened)) == 120


def test_a_file_from_a_newer_release_is_refused_untouched(study):
    study.rows("PRAGMA user_version = 99")
    before = closed(study).read_bytes()
    with pytest.raises(NewerFormat):
        open_study(study.path, KEY)
    assert study.path.read_bytes() == before


def test_a_migration_follows_a_backup(surveyed, monkeypatch):
    steps = [*migrations.MIGRATIONS, lambda connection: connection.execute("CREATE TABLE t (a)")]
    monkeypatch.setattr(migrations, "MIGRATIONS", steps)
    with open_study(closed(surveyed), KEY) as upgraded:
        assert upgraded.value("PRAGMA user_version") == len(steps)
        assert upgraded.rows("SELECT * FROM t") == []
        assert [backup.reason for backup in backups_of(upgraded)] == ["before an upgrade"]


def test_a_failed_migration_leaves_the_file_as_it_was(surveyed, monkeypatch):
    def fail(connection):
        connection.execute("DELETE FROM interviews")
        raise RuntimeError

    before = closed(surveyed).read_bytes()
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, fail])
    with pytest.raises(RuntimeError):
        open_study(surveyed.path, KEY)
    assert surveyed.path.read_bytes() == before
    assert list_backups(surveyed.path)[0].reason == "before an upgrade"


def test_only_a_commit_is_announced_or_cached(study):
    heard = []
    study.subscribe(heard.append)
    with pytest.raises(ZeroDivisionError), study.transaction():
        add_interviews(study, simulate_interviews(study, 3))
        assert len(all_cases(study)) == 3
        raise ZeroDivisionError
    assert (heard, all_cases(study)) == ([], [])
    add_interviews(study, simulate_interviews(study, 2))
    assert (heard, len(all_cases(study))) == ([{Topic.INTERVIEWS}], 2)


def test_proposed_passphrases_differ():
    assert len({propose_passphrase() for _ in range(50)}) == 50


def test_without_a_keyring_nothing_is_remembered():
    with pytest.raises(MineRiskError, match="no safe place"):
        remembered.remember(KEY.salt, PASSPHRASE)
    assert remembered.recall(KEY.salt) is None
