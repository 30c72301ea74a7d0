import threading

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QWidget

from core.errors import MineRiskError
from core.study.study import Topic
from gui.kit.progress import TaskBar, run_modal, time_left
from gui.kit.screen import Screen
from gui.kit.tasks import Latest, run, wait_for


@pytest.fixture
def owner(show):
    return show(QWidget())


@pytest.fixture
def gate():
    gate = threading.Event()
    yield gate
    gate.set()


def test_work_runs_off_the_ui_thread_and_lands_on_it(owner, settle):
    landed = []
    here = threading.current_thread
    run(owner, lambda _: here(), lambda worker: landed.extend([worker, here()]))
    settle()
    assert [thread is here() for thread in landed] == [False, True]


def test_a_stale_result_never_lands(owner, settle, gate):
    landed, latest = [], Latest(owner)
    latest.run(lambda _: gate.wait() and "old", landed.append)
    latest.run(lambda _: "new", landed.append)
    gate.set()
    settle()
    assert landed == ["new"]


def test_deleting_the_owner_cancels_its_work(owner, settle, gate):
    landed, child = [], QWidget(owner)
    task = run(child, lambda _: gate.wait(), landed.append)
    child.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gate.set()
    settle()
    assert (landed, task.progress.cancelled) == ([], True)


def test_a_failure_reaches_the_presenter_or_the_caller(owner, settle, errors):
    def refuse(_=None):
        raise MineRiskError("No.")

    run(owner, refuse)
    settle()
    assert errors.take() == ["No."]
    with pytest.raises(MineRiskError):
        wait_for(refuse)


def test_the_bar_shows_progress_and_its_cancel_stops_the_work(show, click, texts, qtbot, gate):
    def endless(progress):
        progress.report(0.1, partial="curve")
        while not gate.wait(0.002):
            progress.report(0.5, "Fold 2")

    bar, landed, partials = show(TaskBar()), [], []
    bar.run("Training", endless, landed.append, watch=lambda up: partials.append(up.partial))
    qtbot.waitUntil(lambda: "Fold 2" in texts(bar))
    click(bar, "Cancel")
    assert (bar.busy, bar.isVisible(), landed, partials[0]) == (False, False, [], "curve")


def test_a_write_that_was_past_stopping_is_still_reported(owner, settle, gate):
    landed = []
    task = run_modal(owner, "Merging", lambda _: gate.wait(), landed.append)
    QApplication.activeModalWidget().reject()
    gate.set()
    settle()
    assert (task.progress.cancelled, landed) == (True, [True])
    assert QApplication.activeModalWidget() is None


def test_time_left_is_rounded_as_a_person_would():
    said = [time_left(seconds) for seconds in (None, 0.2, 43, 200)]
    assert said == ["", "About 1 s left", "About 45 s left", "About 3 min left"]


def test_a_screen_reloads_for_its_topics_and_only_when_in_view(study, show, settle):
    class Watching(Screen):
        topics = frozenset({Topic.RISK})

        def load(self, progress):
            return study.setting("n")

        def present(self, data):
            shown.append(data)

    shown = []
    screen = show(Watching(study, "Watching"))
    for number, topic in ((1, Topic.RISK), (2, Topic.FORM)):
        study.set_setting("n", number, topic)
        settle()
    screen.hide()
    study.set_setting("n", 3, Topic.RISK)
    settle()
    assert shown == [None, 1]
    screen.show()
    settle()
    assert shown == [None, 1, 3]
