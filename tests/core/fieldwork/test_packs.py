from dataclasses import replace

import pytest

from core.demo.respondents import simulate_interviews
from core.errors import MineRiskError
from core.fieldwork.joining import join, update_from_pack
from core.fieldwork.packs import enrol, look_up_passphrase, make_pack, make_packs, outdated_packs
from core.fieldwork.returns import send, unsent
from core.fieldwork.sticks import visiting
from core.fieldwork.supervision.queries import own_interviews, send_queries
from core.fieldwork.withdrawal import withdraw
from core.risk.learning.settings import ENSEMBLE
from core.risk.store import model_in_use
from core.risk.train import retrain
from core.study.backups import back_up, backups_of
from core.study.lifecycle import open_study
from core.study.restore import restore_backup
from core.survey.entry.drafts import open_drafts, start_draft
from core.survey.form.versions import add_form, current_form, current_round, start_round
from core.survey.records.cases import all_cases
from core.survey.records.interviews import Consent, add_interviews
from core.survey.sampling.assignment import assign
from core.survey.sampling.calls import Outcome, all_calls, calls_due, record_outcome
from core.survey.sampling.draw import Design, draw_sample
from core.survey.sampling.tally import tally
from tests.fieldwork import enter, hire, merge_files


@pytest.fixture
def sampled(study):
    hire(study)
    draw_sample(study, Design(size=40))
    assign(study, [("A", ""), ("B", "")])
    return study


def numbers(laptop):
    return [call.number for call in calls_due(laptop)]


def test_a_pack_holds_its_own_list_and_nobody_s_answers(sampled, field):
    seen = next(call.number for call in all_calls(sampled) if call.draw.laptop == "A")
    enter(sampled, seen, "someone else")
    path, key = field.pack("A"), enrol(sampled, "A").key
    with visiting(path, key) as pack:
        tables = pack.column("SELECT name FROM sqlite_master WHERE type = 'table'")
        filled = {table for table in tables if pack.rows(f"SELECT * FROM {table}")}
        assert filled == {"settings", "forms", "rounds", "plans", "draws", "mines"}
        assert set(pack.column("SELECT laptop FROM draws")) == {"A"}
        assert seen not in pack.column("SELECT number FROM draws")
        assert len(calls_due(pack)) == 19
    assert b"Worker" not in path.read_bytes()


def test_laptops_never_share_a_worker_or_a_reserve(sampled, field):
    a, b = field.laptop("A"), field.laptop("B")
    for laptop in (a, b):
        assert record_outcome(laptop, numbers(laptop)[0], Outcome.REFUSED)
    assert len({*numbers(a), *numbers(b)}) == 40
    field.merge(a, b)
    due = {call.number for call in all_calls(sampled) if call.state == "due"}
    assert due == {*numbers(a), *numbers(b)}
    assert tally(sampled).refused == 2


def test_packs_made_one_by_one_never_hold_the_same_worker(study, field):
    hire(study)
    draw_sample(study, Design(size=40))
    a, b = field.laptop("A"), field.laptop("B")
    assert (len(numbers(a)), numbers(b), outdated_packs(study)) == (40, [], [])
    assign(study, [("A", ""), ("B", "")])
    assert outdated_packs(study) == ["A", "B"]
    field.update(a)
    field.update(b)
    assert (len(numbers(a)), len(numbers(b)), len({*numbers(a), *numbers(b)})) == (20, 20, 40)
    assert not numbers(field.laptop("C"))


def test_a_new_laptop_takes_its_share_while_no_pack_has_been_made(sampled, field):
    lists = [numbers(field.laptop(name)) for name in "CAB"]
    assert all(lists) and len({number for each in lists for number in each}) == sum(map(len, lists))


def test_a_pack_replaces_a_pack_but_no_study_under_its_name(sampled, field):
    laptop, path = field.laptop("A"), field.folder / "Test - A.mrpack"
    for study in (sampled, laptop):
        with study.released():
            path.write_bytes(before := study.path.read_bytes())
        with pytest.raises(MineRiskError, match="may be a study"):
            make_pack(sampled, path, "A")
        assert make_packs(sampled, field.folder, [("A", ""), ("B", "")])[0].path != path
        assert path.read_bytes() == before
    earlier = field.pack("A")
    make_pack(sampled, earlier, "A")
    earlier.write_bytes(earlier.read_bytes()[:-100])
    make_pack(sampled, earlier, "A")
    assert not update_from_pack(laptop, earlier).outdated


def test_new_packs_move_nobody_between_lists_unless_asked(sampled, field):
    a = field.laptop("A")
    enter(a, *numbers(a))
    field.merge(a)
    laptops = [("A", ""), ("B", "")]
    assert [pack.assigned for pack in make_packs(sampled, field.folder, laptops)] == [20, 20]
    evened = make_packs(sampled, field.folder, laptops, even_out=True)
    assert [pack.assigned for pack in evened] == [30, 10]


def test_a_model_travels_only_if_it_beat_guessing(study, field):
    add_interviews(study, simulate_interviews(study, 360))
    quick = replace(ENSEMBLE, swarms=1, particles=4, iterations=2, trees=20)
    assert retrain(study, quick).check.beats_guessing
    laptop = field.laptop("A")
    assert model_in_use(laptop) and not laptop.rows("SELECT * FROM risk_rows")
    retrain(study, quick, check=False)
    assert outdated_packs(study) == ["A"]
    field.update(laptop)
    assert model_in_use(laptop) is None


def test_a_later_pack_updates_all_but_the_interviews(sampled, field):
    laptop = field.laptop("A")
    gone, *others = numbers(laptop)[:3]
    enter(laptop, gone, *others)
    start_draft(laptop, Consent.GROUP, "unfinished")
    assert outdated_packs(sampled) == []
    withdraw(sampled, gone)
    add_form(sampled, replace(current_form(sampled), prompt={"en": "Reworded"}))
    start_round(sampled, "2")
    draw_sample(sampled, Design(size=12, seed=1))
    assert outdated_packs(sampled) == ["A"]
    joined = field.update(laptop)
    assert (joined.erased, joined.due, outdated_packs(sampled)) == (1, 12, [])
    assert (current_form(laptop).version, current_round(laptop)) == (2, "2")
    assert [case.interview.respondent_id for case in all_cases(laptop)] == others
    assert len(open_drafts(laptop)) == 1 and not unsent(laptop).withdrawals


def test_an_older_pack_does_not_undo_a_newer_one(sampled, field):
    old, laptop = field.pack("A"), field.laptop("A")
    assign(sampled, [("A", "")])
    field.update(laptop)
    assert update_from_pack(laptop, old).outdated
    assert len(numbers(laptop)) == 40


def test_wrong_files_and_passphrases_are_named_and_change_nothing(sampled, field):
    laptop, other = field.laptop("A"), field.pack("B")
    passphrase = look_up_passphrase(sampled, "b")
    with pytest.raises(MineRiskError, match="not for this laptop"):
        update_from_pack(laptop, other)
    with pytest.raises(MineRiskError, match="not a field pack"):
        update_from_pack(laptop, field.send(laptop))
    with pytest.raises(MineRiskError, match="does not open"):
        join(other, "a wrong guess", field.path(".minerisk"))
    laptop.close()
    before = laptop.path.read_bytes()
    with pytest.raises(MineRiskError, match="is for the laptop B"):
        join(other, passphrase, laptop.path)
    other.write_bytes(other.read_bytes()[:-4096])
    with pytest.raises(MineRiskError, match="cut short"):
        join(other, passphrase, field.path(".minerisk"))
    assert laptop.path.read_bytes() == before


def test_joining_again_finds_the_same_working_study(study, field):
    pack = make_pack(study, field.path(".mrpack"), "पूर्व/1")
    with join(pack.path, pack.passphrase)[0] as first:
        enter(first, "1")
    with join(field.pack("पूर्व/1"), pack.passphrase)[0] as second:
        assert (second.path, len(all_cases(second))) == (first.path, 1)


def test_laptops_whose_names_make_one_file_name_each_get_a_pack(study, field):
    packs = make_packs(study, field.folder, [("A/1", ""), ("A:1", "")])
    assert len({pack.path for pack in packs}) == 2


def test_keys_are_backed_up_at_once_and_outlive_a_restore(study, field):
    early = back_up(study)
    laptop = field.laptop("A")
    with visiting(backups_of(study)[0].path, study.key) as backup:
        assert backup.column("SELECT name FROM laptops") == ["A"]
    restore_backup(study, early)
    enter(laptop, "1")
    assert field.merge(laptop).added == 1
    assert not field.update(laptop).outdated


def test_what_has_not_been_sent(study, field):
    laptop = field.laptop("A")
    assert not unsent(laptop).anything
    enter(laptop, "1", "2")
    enter(laptop, "", practice=True)
    record_outcome(laptop, "", Outcome.REFUSED)
    for destination in ("no stick/A.mrreturn", "no stick"):
        with pytest.raises(MineRiskError, match="no stick does not exist"):
            send(laptop, field.folder / destination)
    assert (unsent(laptop).interviews, unsent(laptop).visits) == (2, 1)
    first = send(laptop, field.folder)
    assert not unsent(laptop).anything
    enter(laptop, "3")
    second = send(laptop, field.folder)
    assert (second.interviews, second.new.interviews) == (3, 1) and second.path != first.path
    assert merge_files(study, second.path).added == 3


def test_sending_never_overwrites_the_work_of_another_laptop_or_a_clone(field):
    laptop = field.laptop("A")
    others = field.clone(laptop), field.laptop("B")
    enter(laptop, "1")
    path = field.send(laptop)
    for other in others:
        with pytest.raises(MineRiskError, match="holds work"):
            send(other, path)
    assert send(laptop, path).interviews == 1


def test_sending_never_overwrites_a_clone_s_refusal_or_withdrawal(field):
    laptop = field.laptop("A")
    enter(laptop, "1", "2")
    own = field.send(laptop)
    refused, withdrew = field.clone(laptop), field.clone(laptop)
    record_outcome(refused, "3", Outcome.REFUSED)
    withdraw(withdrew, "1")
    for clone in (refused, withdrew):
        with pytest.raises(MineRiskError, match="holds work"):
            send(laptop, field.send(clone))
    assert send(withdrew, own).interviews == 1


def test_a_laptop_keeps_the_name_of_one_whom_a_query_is_about(sampled, field):
    laptop = field.laptop("A")
    first, second, *_ = calls_due(laptop)
    enter(laptop, first.number)
    enter(laptop, second.number, consent="group")
    field.merge(laptop)
    send_queries(sampled, [own_interviews(laptop)[1].id], "Is the age right?", send_back=False)
    assert field.update(laptop).queries == 1
    assert [each.name for each in own_interviews(laptop)] == ["", first.name]
    assert second.name not in laptop.column("SELECT name FROM draws")


def test_a_laptops_passphrase_may_be_typed_as_it_was_heard(field):
    pack, path = field.pack("A"), field.path(".minerisk")
    heard = enrol(field.office, "A").passphrase.upper().replace("-", " ")
    join(pack, heard, path)[0].close()
    open_study(path, heard).close()
