"""Showing how far a task has come: in a bar on the screen, or in a dialog."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QFrame, QProgressBar, QWidget

from core.progress import Update
from gui.kit.dialogs import Dialog, dismiss
from gui.kit.language import tr
from gui.kit.layout import column, row
from gui.kit.tasks import T, Task, Work, run
from gui.kit.widgets import Button, ElidedLabel, Label

_STEPS = 1000
_DIALOG_DELAY_MS = 300


def time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 90:
        rounded = max(1, round(seconds)) if seconds < 15 else 5 * round(seconds / 5)
        return tr("About {seconds} s left", seconds=rounded)
    return tr("About {minutes} min left", minutes=round(seconds / 60))


class _Gauge(QFrame):
    """What is being done, how far it is, and the way to stop it."""

    def __init__(self, on_cancel: Callable[[], object]) -> None:
        super().__init__()
        self._title = Label(role="strong", wrap=False)
        self._step = ElidedLabel(role="muted")
        self._left = Label(role="muted", wrap=False)
        self._bar = QProgressBar(textVisible=False)
        self.cancel_button = Button(tr("Cancel"), on_cancel)
        words = row(self._title, self._step, self._left)
        words.setStretch(1, 1)
        layout = row(column(words, self._bar, spacing=6), self.cancel_button, spacing=16)
        layout.setContentsMargins(14, 8, 14, 10)
        self.setLayout(layout)

    def begin(self, title: str) -> None:
        self._title.setText(title)
        self._step.clear()
        self._left.clear()
        self._bar.setRange(0, 0)
        self._bar.setAccessibleName(title)
        self.cancel_button.setEnabled(True)

    def advance(self, update: Update) -> None:
        self._bar.setRange(0, _STEPS)
        self._bar.setValue(round(update.fraction * _STEPS))
        step = tr(update.message)
        self._step.setText("" if step == self._title.text() else step)
        self._left.setText(time_left(update.seconds_left))

    def stopping(self) -> None:
        self._left.setText(tr("Stopping…"))
        self.cancel_button.setEnabled(False)


class TaskBar(_Gauge):
    """Runs one task at a time while the rest of the window stays usable. Hidden when idle."""

    busy_changed = Signal(bool)

    def __init__(self) -> None:
        super().__init__(self.cancel)
        self.setProperty("role", "card")
        self._task: Task | None = None
        self.hide()

    @property
    def busy(self) -> bool:
        return self._task is not None

    def run(
        self,
        title: str,
        work: Work[T],
        done: Callable[[T], object] | None = None,
        *,
        failed: Callable[[Exception], object] | None = None,
        watch: Callable[[Update], object] | None = None,
        ended: Callable[[], object] | None = None,
    ) -> Task:
        def advance(update: Update) -> None:
            self.advance(update)
            if watch:
                watch(update)

        def end() -> None:
            if self._task is task:
                self._task = None
                self.hide()
                self.busy_changed.emit(False)
            if ended:
                ended()

        self.cancel()
        self.begin(title)
        self.show()
        task = self._task = run(self, work, done, failed=failed, watch=advance, ended=end)
        self.busy_changed.emit(True)
        return task

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()
            self.stopping()


class _ProgressDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, cancellable: bool) -> None:
        super().__init__(parent, Qt.WindowType.Dialog | Qt.WindowType.FramelessWindowHint)
        self.task: Task | None = None
        self.gauge = _Gauge(self.reject)
        self.gauge.setProperty("role", "sheet")
        self.gauge.begin(title)
        self._cancellable = cancellable
        self.setLayout(column(self.gauge))
        self.gauge.cancel_button.setVisible(cancellable)
        self.setWindowTitle(title)
        self.setModal(True)
        self.setMinimumSize(520, 84)
        # It blocks input from the start, so that nothing is begun twice, but quick work should
        # not make it flash.
        self.setWindowOpacity(0)
        QTimer.singleShot(_DIALOG_DELAY_MS, self, lambda: self.setWindowOpacity(1))

    def reject(self) -> None:
        # Stay connected: a write that is past stopping has happened, and the user must hear so.
        if self._cancellable and self.task:
            self.task.progress.cancel()
            self.gauge.stopping()

    def end(self) -> None:
        self.accept()
        dismiss(self)


def run_modal(
    parent: QWidget,
    title: str,
    work: Work[T],
    done: Callable[[T], object] | None = None,
    *,
    cancellable: bool = True,
    **callbacks: Any,
) -> Task:
    """Run a write during which the user should do nothing else."""
    dialog = _ProgressDialog(parent, title, cancellable)
    dialog.show()
    dialog.task = run(parent, work, done, watch=dialog.gauge.advance, ended=dialog.end, **callbacks)
    return dialog.task


def run_for(dialog: Dialog, title: str, work: Work[T], done: Callable[[T], object]) -> Task:
    """Run a dialog's write to its end. A failure shows in the dialog, for another try."""
    return run_modal(dialog, title, work, done, failed=dialog.fail, cancellable=False)


def submit(
    dialog: Dialog, title: str, work: Work[T], done: Callable[[T], object] | None = None
) -> None:
    """Do what a dialog asks and close it; or keep it open, with what was typed, and say why not."""

    def succeeded(result: T) -> None:
        if done:
            done(result)
        dialog.accept()

    run_modal(dialog, title, work, succeeded, failed=dialog.fail, cancellable=False)
