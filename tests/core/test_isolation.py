import os
import sys
import threading
import time

import pandas as pd
import psutil
import pytest

from core import crashlog
from core.errors import MineRiskError
from core.i18n import Message
from core.isolation import ChildFailed, isolated
from core.progress import Cancelled, Progress

JOBS = """
import os, time
from pathlib import Path
from core.study.errors import DiskFull

def add(first, second, progress):
    print("A library's chatter")
    progress.report(0.5, "Adding", partial=[first])
    return first + second, os.getpid()

def refuse():
    raise DiskFull(Path("{odd}.pdf"))

def stumble():
    raise KeyError("a respondent's answer")

def hang(progress):
    progress.report(0, partial=os.getpid())
    time.sleep(60)

def die():
    os._exit(9)
"""


@pytest.fixture(autouse=True)
def jobs(tmp_path, monkeypatch):
    (tmp_path / "jobs.py").write_text(JOBS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    yield
    sys.modules.pop("jobs", None)


def in_child(name, listener=None):
    return isolated(f"jobs:{name}", Progress(listener, isolating=True))


def test_the_child_loads_the_module_and_its_reports_fit_the_step():
    updates = []
    step = Progress(updates.append, isolating=True).part(0.5, 1)
    total, process = isolated("jobs:add", step)(2, second=3)
    assert total == 5 and process != os.getpid() and not psutil.pid_exists(process)
    assert [(u.fraction, u.message, u.partial) for u in updates] == [(0.75, "Adding", [2])]
    assert "jobs" not in sys.modules
    assert isolated("jobs:add", Progress())(2, 3) == (5, os.getpid())


def test_a_refusal_keeps_its_class_and_can_still_be_translated():
    with pytest.raises(MineRiskError) as here:
        isolated("jobs:refuse", Progress())()
    with pytest.raises(type(here.value)) as there:
        in_child("refuse")()
    assert str(there.value) == str(here.value) and isinstance(there.value.message, Message)
    assert there.value.message.in_language("hi") == here.value.message.in_language("hi")


def test_an_unexpected_error_is_logged_without_its_message():
    with pytest.raises(ChildFailed):
        in_child("stumble")()
    logged = crashlog.log_path().read_text()
    assert "in stumble" in logged and "respondent" not in logged


def test_a_child_that_dies_is_explained():
    with pytest.raises(MineRiskError, match="lack of memory"):
        in_child("die")()


def test_a_cancel_ends_a_child_that_no_longer_reports():
    children, started = [], time.monotonic()

    def cancel_soon(update):
        children.append(update.partial)
        threading.Timer(0.05, progress.cancel).start()

    progress = Progress(cancel_soon, isolating=True)
    with pytest.raises(Cancelled):
        isolated("jobs:hang", progress)()
    assert not psutil.pid_exists(children[0]) and time.monotonic() - started < 30


def test_a_long_table_reaches_the_child_whole():
    table = pd.DataFrame({"text": map(str, range(45_000)), "days": 1.5}).iloc[::-1]
    copied = isolated("copy:copy", Progress(isolating=True))(table)
    pd.testing.assert_frame_equal(copied, table)
