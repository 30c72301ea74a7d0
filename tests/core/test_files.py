"""Writing files, with Windows' habits played by mocks."""

import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import click.core
import pytest

from core import files
from core.cli.common import FILE, matching_files
from core.cli.main import main
from core.files import FileError, file_name, replacing
from core.injury.register.entry import find_incident
from core.study.backups import back_up
from core.study.lifecycle import open_study
from tests.support import KEY, PASSPHRASE


@pytest.fixture
def scanner(monkeypatch):
    """`scanner(seconds)` holds the next file to be renamed for that long, on a fake clock."""

    def hold(seconds):
        clock, rename = SimpleNamespace(now=0.0), Path.replace

        def held(source, target):
            if clock.now < seconds:
                raise PermissionError(13, "The file is being used by another process")
            return rename(source, target)

        def sleep(pause):
            clock.now += pause

        monkeypatch.setattr(Path, "replace", held)
        monkeypatch.setattr(files, "time", SimpleNamespace(sleep=sleep))

    return hold


def test_a_scanners_brief_hold_does_not_fail_a_backup(study, scanner):
    scanner(2.5)
    assert back_up(study).path.exists()


def test_a_lasting_hold_is_named_and_leaves_nothing_behind(tmp_path, scanner):
    scanner(60)
    with pytest.raises(FileError, match="virus scanner"), replacing(tmp_path / "a.csv") as scratch:
        scratch.write_text("a")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["CON", "Aux", "nul.csv", "com1 .tar.gz", "LPT²"])
def test_device_names_are_refused_or_mended(name, tmp_path):
    with pytest.raises(FileError, match="device"), replacing(tmp_path / name):
        pass
    with replacing(tmp_path / file_name(name)):
        pass
    assert [path.name.replace("_", "") for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", ["Conveyor 2.csv", "Aux pit", "COM10", "खदान"])
def test_other_names_stay(name):
    assert file_name(name) == name


@pytest.mark.parametrize("text", ["~/5 kg of rock fell", "[T]est.minerisk"])
def test_text_is_not_expanded_as_a_path_on_windows(text, study, monkeypatch, capsys):
    study.close()
    monkeypatch.chdir(study.path.parent)
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setenv("MINERISK_PASSPHRASE", PASSPHRASE)
    line = ["minerisk-cli", "injury", "add", study.path.name, "--text", text, "--json"]
    monkeypatch.setattr(sys, "argv", line)
    with pytest.raises(SystemExit):
        main()
    with open_study(study.path, KEY) as again:
        number = json.loads(capsys.readouterr().out)["number"]
        assert find_incident(again, number)["narrative"] == text


def test_paths_still_take_a_home_folder_and_wildcards(tmp_path):
    assert FILE.convert("~/a.csv", None, None) == Path("~/a.csv").expanduser()
    returns = [tmp_path / f"Pit [4] {laptop}.mrreturn" for laptop in "AB"]
    for path in returns:
        path.touch()
    missing = tmp_path / "*.minerisk"
    assert matching_files([tmp_path / "Pit [4] *.mrreturn", missing]) == [*returns, missing]
