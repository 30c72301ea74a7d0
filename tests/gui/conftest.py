"""Real widgets without a display. A test fails if it leaks one or leaves an error unseen."""

import gc
import os
import time
from collections import deque
from pathlib import Path

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PySide6.QtCore import QEvent, QSettings, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLabel, QMenu

from core.errors import MineRiskError
from gui.app import prepare_application
from gui.kit import dialogs as presenter
from gui.kit import tasks
from gui.kit.language import set_language

PATIENCE_SECONDS = 120


@pytest.fixture(scope="session")
def application(qapp, tmp_path_factory):
    _keep_preferences_in(tmp_path_factory.mktemp("preferences"))
    prepare_application()
    gc.enable()
    return qapp


@pytest.fixture(autouse=True)
def clean_window_system(application, qtbot, errors, tmp_path_factory):
    _keep_preferences_in(tmp_path_factory.mktemp("preferences"))
    gc.disable()  # As in the app, where only the UI thread collects.
    shown = []
    yield shown
    tasks.stop_all()
    for widget in shown:
        widget.hide()
        widget.deleteLater()
    shown.clear()
    _flush()
    tasks.stop_all()
    set_language("en")
    leaked = [w for w in QApplication.topLevelWidgets() if w.isVisible()]
    names = [type(widget).__name__ for widget in leaked]
    for widget in leaked:
        widget.hide()
        widget.deleteLater()
    _flush()
    gc.collect(1)
    gc.enable()
    assert not names, "Windows were left open"
    assert not errors.take(), "An error was presented that the test did not take"


@pytest.fixture
def errors(monkeypatch):
    """The messages that reached the presenter. An unexpected error fails the test as itself."""

    class Presented(list):
        def take(self):
            taken, self[:] = self[:], []
            for error in taken:
                if not isinstance(error, MineRiskError):
                    raise error
            return [presenter.message_of(error) for error in taken]

    presented = Presented()
    monkeypatch.setattr(presenter, "_present", lambda _parent, error: presented.append(error))
    return presented


@pytest.fixture
def settle():
    """Wait until every task, and all that it starts, has ended."""
    return _settle


@pytest.fixture
def show(clean_window_system):
    def show(widget, size=(1160, 700)):
        clean_window_system.append(widget)
        widget.resize(*size)
        widget.show()
        widget.activateWindow()
        _settle()
        return widget

    return show


@pytest.fixture
def click():
    def click(widget, text):
        _button(widget, text).click()
        _settle()

    return click


@pytest.fixture
def texts():
    """All that can be read in a widget's labels and buttons."""
    return _texts


@pytest.fixture
def dialogs(application):
    """`dialogs.press(text, fill)` deals with the next dialog that has such a button."""

    class Dialogs:
        def __init__(self):
            self.waiting = deque()
            self.seen = []
            self.failure = None
            self.stuck_since = None

        def press(self, text, fill=None):
            self.waiting.append((text, fill))

        def look(self):
            dialog = QApplication.activeModalWidget()
            if not isinstance(dialog, QDialog) or not tasks.idle():
                self.stuck_since = None
                return
            self.stuck_since = self.stuck_since or time.monotonic()
            if self.waiting and _buttons(dialog, self.waiting[0][0]):
                self.stuck_since = None
                step = self.waiting.popleft()
                # From a timer of its own, as pressing may open another dialog and wait for it.
                QTimer.singleShot(0, dialog, lambda: self.act(dialog, *step))
            elif time.monotonic() - self.stuck_since > 10:
                self.failure = AssertionError(f"Nobody answered: {_texts(dialog)}")
                dialog.reject()

        def act(self, dialog, text, fill):
            try:
                if fill:
                    fill(dialog)
                self.seen.append(_texts(dialog))
                _button(dialog, text).click()
            except Exception as failure:
                self.failure = failure
                dialog.reject()

    dialogs = Dialogs()
    timer = QTimer(interval=5)
    timer.timeout.connect(dialogs.look)
    timer.start()
    yield dialogs
    timer.stop()
    if dialogs.failure:
        raise dialogs.failure
    assert not dialogs.waiting, "An expected dialog never opened"


@pytest.fixture
def pick(monkeypatch):
    """`pick(*paths)` is what the user chooses in the system's next file dialog."""
    chosen = deque()
    for name, answer in {
        "getOpenFileName": lambda *_: (chosen.popleft()[0], ""),
        "getSaveFileName": lambda *_: (chosen.popleft()[0], ""),
        "getOpenFileNames": lambda *_: (chosen.popleft(), ""),
        "getExistingDirectory": lambda *_: chosen.popleft()[0],
    }.items():
        monkeypatch.setattr(QFileDialog, name, answer)
    return lambda *paths: chosen.append([str(path) for path in paths])


@pytest.fixture
def opened_outside(monkeypatch):
    """The files that the system was asked to show."""
    paths = []
    monkeypatch.setattr(
        QDesktopServices, "openUrl", lambda url: paths.append(Path(url.toLocalFile()))
    )
    return paths


def _settle():
    deadline = time.monotonic() + PATIENCE_SECONDS
    quiet_turns = 0
    while quiet_turns < 3:
        QApplication.processEvents()
        quiet_turns = quiet_turns + 1 if tasks.idle() else 0
        if not quiet_turns:
            assert time.monotonic() < deadline, "A task never ended"
            time.sleep(0.002)


def _flush():
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _buttons(widget, text):
    return [
        button
        for button in widget.findChildren(QAbstractButton)
        if button.isVisible() and text in (button.text(), button.accessibleName())
    ]


def _button(widget, text):
    """The enabled button, or else the menu entry, that says `text`."""
    for button in _buttons(widget, text):
        if button.isEnabled():
            return button
    for menu in widget.findChildren(QMenu):
        for action in menu.actions():
            if action.text() == text and action.isEnabled() and action.isVisible():
                action.click = action.trigger
                return action
    raise AssertionError(f"No button says {text!r} in:\n{_texts(widget)}")


def _texts(widget):
    parts = [*widget.findChildren(QLabel), *widget.findChildren(QAbstractButton)]
    return "\n".join(part.text() for part in parts if part.isVisible() and part.text())


def _keep_preferences_in(folder):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
