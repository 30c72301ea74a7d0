"""The one presenter of errors, whichever thread they come from."""

import sys
import threading

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from core import crashlog
from core.errors import MineRiskError
from core.progress import Cancelled
from core.translation import translate_message
from gui.kit.dialogs import Dialog
from gui.kit.language import language, tr
from gui.kit.threads import on_ui_thread

_on_show: set[str] = set()


def message_of(error: BaseException) -> str:
    """What to tell the user. An unexpected error is logged, and its own text is never shown."""
    if isinstance(error, MineRiskError):
        return translate_message(str(error), language().code)
    if isinstance(error, MemoryError):
        return tr("This computer ran out of memory. Close other programs and try again.")
    return tr(
        "Something went wrong that MineRisk did not expect. What you had saved is safe. "
        "If it happens again, send this file to whoever supports you. It holds no answers.\n\n"
        "{path}",
        path=crashlog.record(error),
    )


def show_error(parent: QWidget | None, error: BaseException) -> None:
    if not isinstance(error, Cancelled):
        _present(parent, error)


def catch_uncaught_errors() -> None:
    """Route here whatever escapes from a slot or a thread."""

    def caught(error: BaseException | None) -> None:
        if error is not None:
            on_ui_thread(lambda: show_error(None, error))

    sys.excepthook = lambda _kind, error, _traceback: caught(error)
    threading.excepthook = lambda hook: caught(hook.exc_value)


def _present(parent: QWidget | None, error: BaseException) -> None:
    message = message_of(error)
    if message in _on_show:  # A fault in painting or in a timer would bury the window in these.
        return
    _on_show.add(message)
    parent = parent or QApplication.activeWindow()
    while parent and (outer := parent.parentWidget()):  # A dialog may close before it is read.
        parent = outer
    dialog = Dialog(parent, tr("That did not work"), message)
    dialog.add_buttons(tr("OK"), cancel=False)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.destroyed.connect(lambda: _on_show.discard(message))
    dialog.setModal(True)
    dialog.show()
