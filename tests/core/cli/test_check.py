import os
import sys
import tempfile

import pytest

import resources
from core.cli.probes import PROBES
from core.crashlog import log_path


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Stands in for the system's folder of temporary files."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def test_every_part_works_with_no_display_and_leaves_nothing(run, scratch, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    result = run("check", "--json", passphrase="").json
    assert result["ok"]
    assert {part["part"]: part["ok"] for part in result["parts"]} == dict.fromkeys(PROBES, True)
    assert not list(scratch.iterdir())


def test_a_missing_library_is_named_and_the_rest_is_still_tried(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    lines = run("check", "--only", "formats", "--only", "keyring", status=1).stdout.splitlines()
    assert lines[1].startswith("FAILED formats") and "pyreadstat" in lines[1]
    assert lines[2].startswith("ok     keyring")
    assert lines[3] == "Not working: formats."
    assert "ModuleNotFoundError" in log_path().read_text("utf-8")


def test_a_missing_font_fails_the_pdf(run, tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "FONTS", tmp_path)
    (part,) = run("check", "--only", "pdf", "--json", status=1).json["parts"]
    assert not part["ok"] and "NotoSans" in part["detail"]


def test_a_window_that_cannot_start_is_reported_in_its_own_words(run, tmp_path, monkeypatch):
    (tmp_path / "PySide6.py").write_text("raise ImportError('a Qt library is missing')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert "a Qt library is missing" in run("check", "--only", "window", status=1).stdout
