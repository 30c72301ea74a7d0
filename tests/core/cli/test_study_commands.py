import subprocess
import sys

import click
import pytest

from core.cli.main import cli
from core.survey.records.interviews import add_interviews
from tests.support import interview


@pytest.fixture
def troubled(study):
    """A closed study with one conflict and one flagged interview."""
    varied = {f"f{n}": 1 + n % 2 for n in range(10, 30)}
    twice = [interview(study, "7", varied | {"f01": level}) for level in (1, 2)]
    add_interviews(study, [*twice, interview(study, "8", {f"f{n}": 3 for n in range(10, 30)})])
    study.close()
    return study.path


def commands(command=cli):
    yield command
    for subcommand in getattr(command, "commands", {}).values():
        yield from commands(subcommand)


def test_every_command_and_option_has_help():
    for command in commands():
        assert command.help, command.name
        assert all(p.help for p in command.params if isinstance(p, click.Option)), command.name


def test_help_needs_nothing_heavy():
    code = "import sys, core.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "core.cli.risk" in loaded
    assert not {"numpy", "pandas", "rich", "PySide6", "sqlcipher3"} & set(loaded.split())


def test_a_new_study_is_empty_and_never_replaced(run, tmp_path):
    path = tmp_path / "खदान 1.minerisk"
    run("new", path)
    assert "already exists" in run("demo", path, status=1).stderr
    figures = run("--json", "status", path).json
    assert [figures[key] for key in ("interviews", "conflicts", "incidents")] == [0, 0, 0]


def test_the_demo_says_that_it_is_simulated(run, tmp_path):
    run("demo", path := tmp_path / "Demo.minerisk")
    outcome = run("status", path, "--json")
    assert (outcome.json["interviews"], outcome.json["simulated"]) == (720, True)
    assert "simulated" in outcome.stderr


def test_refused_input_is_1_and_wrong_usage_is_2(run, troubled, tmp_path):
    assert "no file at" in run("status", tmp_path / "absent.minerisk", status=1).stderr
    refused = run("status", troubled, "--json", passphrase="something else", status=1)
    assert "does not open" in refused.json["error"]
    assert "No passphrase" in run("status", troubled, passphrase="", status=1).stderr
    run("status", status=2)


def test_the_passphrase_changes(run, troubled):
    run("passphrase", troubled, env={"MINERISK_NEW_PASSPHRASE": "a second one"})
    run("status", troubled, status=1)
    assert "Changed the passphrase" in run("log", troubled, passphrase="a second one").stdout


def test_a_conflict_is_shown_settled_and_corrected(run, troubled):
    (conflict,) = run("survey", "conflicts", troubled, "--json").json["conflicts"]
    assert [row["field"] for row in conflict["differences"]] == ["Production pressure"]
    settle = ("survey", "settle", troubled, conflict["interview"], "--keep", 1, "--reason", "Whole")
    run(*settle)
    run(*settle, status=1)
    run("survey", "correct", troubled, conflict["interview"], "age=41", "--reason", "Asked")
    figures = run("status", troubled, "--json").json
    assert (figures["interviews"], figures["conflicts"]) == (2, 0)


def test_flagged_interviews_are_listed_and_excluded(run, troubled):
    assert run("survey", "flags", troubled, "--json").json["flagged"] == 1
    run("survey", "review", troubled, "exclude", "--flagged", "--reason", "Not attending")
    assert run("status", troubled, "--json").json["excluded"] == 1


def test_a_restore_brings_back_all_but_the_withdrawn(run, troubled):
    number = run("backup", "make", troubled, "--json").json["backup"]
    run("survey", "round", troubled, "2")
    assert run("survey", "withdraw", troubled, "8", "--json").json["erased"] == 1
    assert str(number) in run("backup", "list", troubled).stdout
    run("backup", "restore", troubled, number)
    figures = run("status", troubled, "--json").json
    assert (figures["round"], figures["interviews"]) == ("1", 1)
    troubled.write_bytes(b"ruined")
    run("backup", "recover", troubled)
    assert run("status", troubled, "--json").json["interviews"] == 1
