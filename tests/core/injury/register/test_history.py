"""An incident's history, and incidents that travel from laptops."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.demo.injuries import simulate_incidents
from core.fieldwork.merging import undo_merge
from core.fieldwork.returns import unsent
from core.injury.figures.counts import open_cases
from core.injury.register.browsing import RegisterFilter, list_incidents
from core.injury.register.entry import (
    IncidentError,
    choose_classes,
    delete_incident,
    find_incident,
    revise_incident,
    settle_incident,
)
from core.injury.register.frames import load_frame
from core.injury.register.history import incident_history
from core.injury.register.incident_import import add_incidents
from core.injury.register.incidents import study_classes
from core.injury.study_glossary import change_terms, own_terms
from core.study.backups import back_up
from core.study.restore import restore_backup
from core.survey.mines import rename_mine
from tests.fieldwork import Field, merge_files
from tests.incidents import ending, log

DAY = "2026-03-02"


@pytest.fixture
def field(study):
    with Field(study) as field:
        yield field


def history(study, number):
    return [(v.reason, v.changes) for v in incident_history(study, find_incident(study, number))]


def narratives(study):
    return sorted(load_frame(study)["narrative"])


def test_replacing_a_value_needs_a_reason_and_keeps_the_old_one(study):
    log(study, "He fell.", DAY, ending("minor", 1))
    revise_incident(study, 1, {"shift": "Night"})
    with pytest.raises(IncidentError, match="Say why"):
        revise_incident(study, 1, {"days_lost": 4})
    revise_incident(study, 1, {"days_lost": 4}, "Doctor's note")
    assert history(study, 1)[1:] == [
        ("", ["Shift: – → Night"]),
        ("Doctor's note", ["Days lost: 1 → 4"]),
    ]


def test_a_deleted_incident_stays_out_of_a_later_import_and_can_come_back(study):
    add_incidents(study, simulate_incidents(3))
    delete_incident(study, 2, "Another mine's")
    assert add_incidents(study, simulate_incidents(3)).added == 0
    assert list(load_frame(study).index) == [1, 3]
    assert list(list_incidents(study, RegisterFilter(showing="deleted")).index) == [2]
    delete_incident(study, 2, "Ours after all", undo=True)
    assert [why for why, _ in history(study, 2)[1:]] == ["Another mine's", "Ours after all"]
    assert len(load_frame(study)) == 3


def test_a_laptops_incidents_merge_once_follow_its_edits_and_can_be_undone(study, field):
    laptop = field.laptop("A")
    log(study, "At the office.", DAY)
    log(laptop, "At the pit.", DAY, ending("reportable", still_open=True))
    assert (unsent(laptop).incidents, unsent(laptop).anything) == (1, True)
    first = field.send(laptop)
    assert (merge_files(study, first).incidents, unsent(laptop).anything) == (1, False)
    revise_incident(laptop, 1, {"returned": "2026-03-08"})
    field.merge(laptop)
    assert not merge_files(study, first).changes
    assert find_incident(study, 2)["days_lost"] == 5
    undo_merge(study)
    assert find_incident(study, 2)["days_lost"] is None
    undo_merge(study)
    assert narratives(study) == ["At the office."]


def test_an_undo_keeps_what_the_office_has_changed_since(study, field):
    log(laptop := field.laptop("A"), "At the pit.", DAY)
    field.merge(laptop)
    revise_incident(study, 1, ending("minor", 2))
    assert undo_merge(study).incidents_kept == 1
    assert find_incident(study, 1)["days_lost"] == 2


def test_edits_on_both_sides_conflict_and_the_graver_counts_meanwhile(study, field):
    log(laptop := field.laptop("A"), "At the pit.", DAY)
    field.merge(laptop)
    revise_incident(study, 1, ending("minor", 1))
    revise_incident(laptop, 1, ending("fatal"))
    assert field.merge(laptop).incident_conflicts == 1
    assert (find_incident(study, 1)["outcome"], open_cases(study).conflicts) == ("fatal", [1])
    with pytest.raises(IncidentError, match="Settle"):
        revise_incident(study, 1, {"shift": "Night"})
    settle_incident(study, 1, 1, "He is at work")
    assert not field.merge(laptop).changes
    assert (find_incident(study, 1)["outcome"], open_cases(study).conflicts) == ("minor", [])


def test_one_injury_logged_on_two_computers_counts_once_unless_they_are_two(study, field):
    log(laptop := field.laptop("A"), "Cut his hand.", DAY, {"injured_number": "0042"})
    log(study, "Twisted his foot.", DAY, {"injured_number": "0042"})
    field.merge(laptop)
    assert len(narratives(study)) == 1
    settle_incident(study, 1, None, "An unlucky day")
    assert narratives(study) == ["Cut his hand.", "Twisted his foot."]


def test_a_laptop_cannot_overwrite_what_an_import_added(study, field):
    log(laptop := field.laptop("A"), "At the pit.", DAY)
    field.merge(laptop)
    add_incidents(study, [find_incident(study, 1) | {"outcome": "fatal", "stage": 2}])
    assert history(study, 1)[-1][1][0] == "Outcome: – → Fatal"
    revise_incident(laptop, 1, {"shift": "Night"})
    assert field.merge(laptop).incident_conflicts == 1
    assert find_incident(study, 1)["outcome"] == "fatal"


def test_a_mines_new_name_is_no_conflict(study, field):
    log(laptop := field.laptop("A"), "At the pit.", DAY, {"mine": "North"})
    field.merge(laptop)
    rename_mine(study, "North", "Pit 4")
    revise_incident(laptop, 1, {"shift": "Night"})
    assert field.merge(laptop).incident_conflicts == 0
    assert find_incident(study, 1)["mine"] == "Pit 4"


def test_a_pack_has_the_classes_but_no_incident(study, field):
    log(study, "Hurt.", DAY, {"injured_name": "Asha"})
    choose_classes(study, "msha")
    laptop = field.laptop("A")
    assert (study_classes(laptop), narratives(laptop)) == ("msha", [])
    assert not laptop.rows("SELECT * FROM incident_revisions")


def test_a_restore_takes_back_the_offices_edits_and_keeps_what_was_logged(study, field):
    laptop = field.laptop("A")
    add_incidents(study, simulate_incidents(1))
    for each in (study, laptop):
        log(each, "Before.", DAY)
    backups = back_up(study), back_up(laptop)
    for number in (1, 2):
        delete_incident(study, number, "A slip")
    revise_incident(laptop, 1, ending("minor", 1))
    for each, backup in zip((study, laptop), backups, strict=True):
        log(each, "After.", DAY)
        restore_backup(each, backup)
    assert len(narratives(study)) == 3
    assert (narratives(laptop), find_incident(laptop, 1)["days_lost"]) == (["After.", "Before."], 1)


@settings(max_examples=5)
@given(st.permutations(range(4)))
def test_returns_give_one_register_in_any_order(study, field, order):
    if not hasattr(field, "returns"):
        one, other = field.laptop("A"), field.laptop("B")
        field.returns = []
        for laptop, outcome in [(one, "minor"), (other, "serious")]:
            log(laptop, "One man.", DAY, {"injured_number": "7"}, ending(outcome))
            field.returns.append(field.send(laptop))
            log(laptop, f"Only on {laptop.station}.", DAY)
            revise_incident(laptop, 1, {"shift": laptop.station})
            field.returns.append(field.send(laptop))
    office = field.clone(study)
    for place in order:
        merge_files(office, field.returns[place])
    rows = load_frame(office).sort_values("narrative")[["narrative", "outcome", "shift"]].fillna("")
    assert rows.to_numpy().tolist() == [
        ["One man.", "serious", "B"],
        ["Only on A.", "", ""],
        ["Only on B.", "", ""],
    ]


def test_a_merge_leads_with_a_death_and_a_pack_carries_the_glossary(study, field):
    change_terms(study, {"chimti": "finger"})
    log(laptop := field.laptop("A"), "He was buried by a roof fall.", DAY, ending("fatal"))
    assert own_terms(laptop) == {"chimti": "finger"}
    assert field.merge(laptop).headline == "1 incident (1 grave or high-potential) from 1 laptop"


@pytest.mark.parametrize("imported", [False, True])
def test_a_death_counts_once_however_the_office_came_by_the_name(study, field, imported):
    if imported:
        add_incidents(
            study, [simulate_incidents(40)[0] | {"date": DAY, "injured_name": "B. Manjhi"}]
        )
    else:
        log(study, "The roof fell.", "2026-03-01", ending("fatal"))
        revise_incident(study, 1, {"injured_name": "B. Manjhi", "date": DAY}, "Identified")
    before, backup = narratives(study), back_up(study)
    log(laptop := field.laptop("A"), "Killed.", DAY, {"injured_name": "b manjhi"}, ending("fatal"))
    log(laptop, "Bruised.", DAY, {"injured_name": "Hari"})
    field.merge(laptop)
    revise_incident(laptop, 1, {"shift": "Night"})
    field.merge(laptop)
    restore_backup(study, backup)
    assert (len(narratives(study)), open_cases(study).conflicts) == (2, [1])
    undo_merge(study)
    undo_merge(study)
    assert (narratives(study), open_cases(study).conflicts) == (before, [])
