from datetime import date, timedelta

import pytest

from core.errors import MineRiskError
from core.injury.register.entry import add_incident, delete_incident, revise_incident
from core.review import Action, all_actions, finish_action, save_action
from core.study.backups import back_up
from core.study.restore import restore_backup
from core.survey.mines import all_mines, rename_mine
from tests.fieldwork import Field

TODAY = date.today()
DEATH = {"narrative": "He was buried by a fall of roof.", "outcome": "fatal", "mine": "North"}


def add(run, path, due, *more, status=0):
    line = "action", "add", path, "--text", "Fit a guard", "--owner", "Fitter", "--due", due
    return run(*line, *more, "--json", status=status).json


def test_an_action_is_added_listed_done_and_dropped(study, run):
    study.close()
    assert add(run, study.path, TODAY - timedelta(1))["overdue"]
    assert not add(run, study.path, TODAY, "--mine", "North", "--trade", "non_executive")["overdue"]
    run("action", "done", study.path, 1, "--what", "Fitted", "--attended", 12, "--on", "2020-03-01")
    run("action", "done", study.path, 1, "--attended", 13)
    run("action", "drop", study.path, 2, "--reason", "The belt is gone")
    first, second = run("action", "list", study.path, "--json").json["actions"]
    done = {"status": "done", "result": "Fitted", "attended": 13, "closed": "2020-03-01"}
    assert done.items() <= first.items()
    assert (second["status"], second["trade"]) == ("dropped", "Non-executive")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("done 9", "no action 9"),
        ("done 0", "no action 0"),
        ("done 1 --attended -4", "from 0"),
        ("done 1 --on 2999-01-01", "2999-01-01"),
        ("drop 1 --reason=", "Say why"),
        ("add --text= --owner A --due 2026-01-01", "what is to be done"),
    ],
)
def test_a_slip_is_refused_by_its_cause(study, run, line, cause):
    save_action(study, Action("Fit a guard", "Fitter", TODAY))
    study.close()
    command, *rest = line.split()
    assert cause in run("action", command, study.path, *rest, status=1).stderr


def test_a_grave_accident_opens_two_actions_once_however_many_were_hurt(study):
    day = TODAY - timedelta(2)
    add_incident(study, {"narrative": "He cut his finger.", "outcome": "minor", "alert": "none"})
    number = add_incident(study, DEATH | {"date": str(day), "injured_name": "Ramu"})
    add_incident(study, {"outcome": "serious"}, same_as=number)
    authority, investigation = all_actions(study)
    assert "whether the authority must be told" in authority.wording and authority.overdue
    assert (investigation.due, investigation.mine) == (day + timedelta(7), "North")
    finish_action(study, 1)
    assert [each.status for each in all_actions(study)] == ["done", "open"]
    assert "Ramu" not in str(all_actions(study))


def test_an_accident_logged_on_a_laptop_opens_its_actions_at_the_office(study):
    with Field(study) as field:
        laptop = field.laptop("A")
        add_incident(laptop, DEATH | {"date": str(TODAY)})
        field.merge(laptop)
    assert len(all_actions(study)) == 2


def test_actions_outlive_a_restore_and_follow_a_renamed_mine(study):
    add_incident(study, {"narrative": "He slipped.", "mine": "North", "alert": "none"})
    save_action(study, Action("First", "A", TODAY, " north"))
    early = back_up(study)
    finish_action(study, 1, "Done")
    save_action(study, Action("Second", "A", TODAY))
    restore_backup(study, early)
    rename_mine(study, "North", "Pit 4")
    found = [(each.text, each.status, each.mine) for each in all_actions(study)]
    assert found == [("First", "done", "Pit 4"), ("Second", "open", "")]


def test_an_incidents_actions_follow_its_corrections_and_its_deletion(study):
    number = add_incident(study, DEATH | {"date": str(TODAY)})
    finish_action(study, 1)
    earlier = TODAY - timedelta(20)
    revise_incident(study, number, {"date": str(earlier)}, "A slip")
    assert [(str(earlier) in a.wording, a.status) for a in all_actions(study)] == [
        (True, "done"),
        (True, "overdue"),
    ]
    delete_incident(study, number, "Entered by mistake")
    assert [each.status for each in all_actions(study)] == ["done", "dropped"]


def test_a_slip_in_a_mines_name_is_refused_and_a_new_mine_is_listed(study):
    save_action(study, Action("Talks", "A", TODAY, "Kusunda"))
    with pytest.raises(MineRiskError, match="Is it Kusunda"):
        save_action(study, Action("Talks", "A", TODAY, "Kusundaa"))
    assert all_mines(study) == ["Kusunda"]
