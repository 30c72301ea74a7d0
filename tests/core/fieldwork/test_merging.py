import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from core.errors import MineRiskError
from core.fieldwork.merging import merge, preview_merge, undo_merge
from core.fieldwork.packs import look_up_passphrase
from core.fieldwork.receipts import past_merges
from core.fieldwork.returns import read_returns
from core.fieldwork.withdrawal import withdraw
from core.progress import Cancelled, Progress
from core.study.backups import back_up, backups_of
from core.study.lifecycle import open_study
from core.study.restore import restore_backup
from core.survey.entry.drafts import finish_draft, open_drafts, save_draft, start_draft
from core.survey.exchange.survey_import import import_survey
from core.survey.form.versions import add_form, all_rounds, current_form, start_round
from core.survey.new_study import create_study
from core.survey.records import interviews
from core.survey.records.cases import all_cases, conflicts
from core.survey.records.corrections import correct, separate, settle
from core.survey.records.interviews import Consent
from core.survey.records.quality import Decision, decide
from core.survey.records.responses import load_responses
from core.survey.sampling.calls import Outcome, record_outcome
from core.survey.sampling.tally import tally
from tests.fieldwork import Field, enter, merge_files, numbers
from tests.support import KEY


def case(study, number):
    return next(each for each in all_cases(study) if each.interview.respondent_id == number)


def held(study):
    return sorted(each.interview.respondent_id for each in all_cases(study))


def test_the_preview_is_the_receipt_and_changes_nothing(study, field):
    laptop = field.laptop("A")
    enter(laptop, "1", "2")
    enter(laptop, "", practice=True)
    path = field.send(laptop)
    stick, generation = path.read_bytes(), study.generation
    returns = read_returns(study, [path])
    preview = preview_merge(study, returns)
    assert (held(study), study.generation) == ([], generation)
    receipt = merge(study, returns)
    assert replace(preview, at=receipt.at) == receipt == past_merges(study)[0]
    assert (receipt.added, receipt.practice) == (2, 1)
    assert not merge_files(study, path, path).changes
    assert len(past_merges(study)) == 1 and path.read_bytes() == stick


def test_one_worker_on_two_laptops_is_a_conflict_and_counts_once(study, field):
    a, b = field.laptop("A"), field.laptop("B")
    enter(a, "7", answers={"f01": 1})
    enter(b, "7", answers={"f01": 5})
    assert field.merge(a, b).new_conflicts == 1
    assert len(load_responses(study).counted) == tally(study).interviewed == 1
    settle(study, conflicts(study)[0], conflicts(study)[0].revisions[0], "Asked again")
    assert field.merge(b, a).conflicts == 0


def test_two_edits_of_one_interview_are_both_kept(study, field):
    laptop = field.laptop("A")
    enter(laptop, "7")
    field.merge(laptop)
    correct(study, case(study, "7"), {"f01": "1"}, "At the office")
    correct(laptop, case(laptop, "7"), {"f01": "5"}, "On the laptop")
    receipt = field.merge(laptop)
    assert (receipt.added, receipt.corrected, receipt.conflicts) == (0, 1, 1)
    assert {r.interview.answers["f01"] for r in case(study, "7").revisions} == {1, 5}


def test_a_clock_that_says_2001_a_clone_and_an_older_form(study, field, monkeypatch):
    laptop = field.laptop("A")
    enter(laptop, "1")
    field.merge(laptop)
    clone = field.clone(laptop)
    add_form(study, replace(current_form(study), prompt={"en": "Reworded"}))
    monkeypatch.setattr(interviews, "now", lambda: "2001-01-01 00:00:00")
    correct(laptop, case(laptop, "1"), {"f01": "5"}, "Later, whatever the clock says")
    enter(laptop, "2")
    enter(clone, "3")
    receipt = field.merge(laptop, clone)
    assert (receipt.added, receipt.conflicts, current_form(study).version) == (2, 0, 2)
    assert sorted(load_responses(study).counted["f01"]) == [3, 3, 5]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[: len(data) // 2 + 7], "damaged or cut short"),
        (lambda data: data[:-4096], "damaged or cut short"),
        (lambda data: data[:9000] + b"!!" + data[9002:], "damaged or cut short"),
        (lambda data: b"", "cut short"),
        (None, "another study"),
    ],
)
def test_one_bad_file_among_five_is_named_and_four_load(study, field, spoil, cause):
    laptop, paths = field.laptop("A"), []
    for number in "12345":
        clone = field.clone(laptop)
        enter(clone, number)
        paths.append(field.send(clone))
    if spoil:
        paths[2].write_bytes(spoil(paths[2].read_bytes()))
    else:
        with create_study(field.path(".minerisk"), KEY) as other, Field(other) as elsewhere:
            paths[2] = elsewhere.send(elsewhere.laptop("A"))
    [problem] = merge_files(study, *paths).problems
    assert paths[2].name in problem and cause in problem
    assert held(study) == ["1", "2", "4", "5"]


def test_a_copy_of_the_office_and_a_laptop_s_backup_merge_too(study, field):
    copy, laptop = field.clone(study), field.laptop("A")
    enter(copy, "1")
    copy.close()
    enter(laptop, "2")
    assert merge_files(study, copy.path, back_up(laptop).path).added == 2


def test_files_that_are_not_returns(study, field):
    (empty := field.folder / "stick").mkdir()
    receipt = merge_files(study, field.pack("A"), study.path, empty, field.path(".mrreturn"))
    causes = ["is a field pack", "this study itself", "holds no returns", "no file at"]
    assert all(cause in problem for cause, problem in zip(causes, receipt.problems, strict=True))


def test_a_dead_laptop_s_working_file_merges_with_its_journal(study, field):
    laptop = field.laptop("A")
    enter(laptop, "1")
    start_draft(laptop, Consent.GROUP, "2")
    (rescued := field.folder / "rescued").mkdir()
    with laptop.transaction() as connection:
        connection.execute("PRAGMA cache_size = 1")  # So that half of the write reaches the file.
        enter(laptop, *map(str, range(100, 900)))
        for file in field.folder.glob(f"{laptop.path.name}*"):
            shutil.copy(file, rescued)
    receipt = merge_files(study, rescued)
    assert held(study) == ["1"] and "not merged: 1 on A" in receipt.text()


def test_withdrawals_travel_both_ways_and_outlive_undo_restore_and_old_sticks(study, field):
    a, b = field.laptop("A"), field.laptop("B")
    enter(a, "1", "2", "3")
    old = field.send(a)
    merge_files(study, old)
    withdraw(b, "1")
    assert field.merge(b).erased == 1
    withdraw(study, "2")
    undo_merge(study)
    restore_backup(study, backups_of(study)[1])
    assert merge_files(study, old).left_out == 2
    assert field.update(a).erased == 2
    assert held(study) == held(a) == ["3"]


def test_undo_goes_back_one_merge_at_a_time(study, field):
    laptop = field.laptop("A")
    enter(laptop, "1")
    field.merge(laptop)
    correct(laptop, case(laptop, "1"), {"f01": "5"}, "A slip")
    record_outcome(laptop, "", Outcome.REFUSED)
    start_round(laptop, "Pilot")
    enter(laptop, "2")
    field.merge(laptop)
    assert undo_merge(study).removed == 1
    assert case(study, "1").interview.answers == {"f01": 3}
    assert (all_rounds(study), tally(study).refused) == (["1"], 0)
    undo_merge(study)
    assert held(study) == []
    with pytest.raises(MineRiskError, match="no merge"):
        undo_merge(study)
    assert field.merge(laptop).added == 2


def test_undo_keeps_what_the_office_has_worked_on_since(study, field):
    laptop = field.laptop("A")
    enter(laptop, "1", "2", "3")
    field.merge(laptop)
    correct(study, case(study, "1"), {"f01": "5"}, "A slip")
    decide(study, [case(study, "2").interview.id], Decision.EXCLUDED, "Copied")
    enter(study, "4")
    undone = undo_merge(study)
    assert (undone.removed, undone.kept, held(study)) == (1, 2, ["1", "2", "4"])
    assert (field.merge(laptop).conflicts, len(load_responses(study).counted)) == (0, 3)


def test_a_cancel_at_the_last_moment_leaves_nothing(study, field):
    laptop = field.laptop("A")
    enter(laptop, "1")
    progress = Progress(lambda update: update.fraction > 0.6 and progress.cancel())
    with pytest.raises(Cancelled):
        merge(study, read_returns(study, [field.send(laptop)]), progress)
    assert held(study) == past_merges(study) == []


_MERGE_UNTIL_KILLED = """
import sys
from pathlib import Path
from core.fieldwork.merging import merge
from core.fieldwork.returns import read_returns
from core.progress import Progress
from core.study.keys import Key
from core.study.lifecycle import open_study

def pause(update):
    if update.message == "Saving":
        print("about to commit", flush=True)
        sys.stdin.read()

study = open_study(Path(sys.argv[1]), Key.from_hex(sys.argv[2]))
sys.modules["core.study.study"].WRITING_CACHE = 1  # So that pages reach the file early.
merge(study, read_returns(study, [Path(sys.argv[3])]), Progress(pause))
"""


def test_a_kill_in_mid_merge_leaves_the_study_as_it_was(study, field):
    laptop = field.laptop("A")
    enter(laptop, *map(str, range(100, 600)))
    withdraw(laptop, "here")
    enter(study, "here")
    path = field.send(laptop)
    study.close()
    before = study.path.read_bytes()
    command = [sys.executable, "-c", _MERGE_UNTIL_KILLED, study.path, KEY.hex(), path]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[3], **pipes) as process:
        assert b"about to commit" in process.stdout.readline()
        process.kill()
    assert study.path.read_bytes() != before, "The kill must find the file half written"
    with open_study(study.path, KEY) as reopened:
        assert held(reopened) == ["here"] and past_merges(reopened) == []
        assert merge_files(reopened, path).added == 500


def test_a_lost_laptop_s_drafts_are_finished_from_its_return_as_the_receipt_says(study, field):
    laptop = field.laptop("A")
    save_draft(laptop, start_draft(laptop, Consent.INDIVIDUAL, "1").with_answer("f01", 4))
    start_draft(laptop, Consent.GROUP, "withdraws")
    stick = field.send(laptop)
    withdraw(study, "withdraws")
    text = merge_files(study, stick).text()
    assert f"1 on A (in {stick.name})" in text and "name end in .minerisk" in text

    copy = shutil.copy(stick, field.path(".minerisk"))
    with open_study(copy, look_up_passphrase(study, "A")) as rescued:
        finish_draft(rescued, open_drafts(rescued)[0])
    assert "Unfinished" not in merge_files(study, stick, copy).text()
    assert [case.interview.answers for case in all_cases(study)] == [{"f01": 4}]


def test_a_laptop_refuses_exclusions_and_those_that_it_holds_are_merged(field):
    laptop = field.laptop("A")
    enter(laptop, "1", "2")
    first = all_cases(laptop)[0].interview.id
    with pytest.raises(MineRiskError, match="in the office's study"):
        decide(laptop, [first], Decision.EXCLUDED, "Made up")
    with laptop.transaction() as connection:  # As release 1.0.0 let it.
        connection.execute(
            "INSERT INTO reviews VALUES (?, 'excluded', 'Made up', '', '')", (first,)
        )
    assert field.merge(laptop).reviews == 1
    assert load_responses(field.office).counted["respondent_id"].tolist() == ["2"]
    assert undo_merge(field.office).removed == 2


def import_row(study, path, row):
    path.write_text(f"respondent_id,f01,f02\n{row}\n")
    return import_survey(study, path, consent=Consent.INDIVIDUAL).added


def test_two_workers_imported_under_one_number_on_two_laptops_stay_two(field, tmp_path):
    a, b = field.laptop("A"), field.laptop("B")
    rows = (a, "1234,1,1"), (b, "1234,5,5"), (a, "1234,1,1")
    assert [import_row(each, tmp_path / "in.csv", row) for each, row in rows] == [1, 1, 0]
    assert field.merge(a, b).conflicts == 1
    assert withdraw(field.clone(field.office), "1234") == (0, 2)
    separate(field.office, conflicts(field.office)[0].revisions[0], "1243", "Mistyped")
    assert numbers(field.office) == ["1234", "1243"]


def test_a_file_imported_at_the_office_and_on_a_laptop_counts_once(field, tmp_path):
    laptop = field.laptop("A")
    for study in (field.office, laptop):
        import_row(study, tmp_path / "in.csv", "1234,1,1")
    receipt = field.merge(laptop)
    assert (receipt.added, receipt.conflicts, withdraw(field.office, "1234")) == (0, 0, (1, 0))
