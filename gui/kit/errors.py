"""The one presenter of errors, whichever thread they come from."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from core.progress import Cancelled
from gui.kit.dialogs import Dialog
from gui.kit.dialogs import message_of as message_of
from gui.kit.language import tr

Presenter = Callable[[QWidget | None, BaseException], None]

_on_show: set[str] = set()


def show_error(parent: QWidget | None, error: BaseException) -> None:
    if not isinstance(error, Cancelled):
        _present(parent, error)


def present_with(presenter: Presenter) -> None:
    """For a run that nobody watches, where a dialog would wait for ever."""
    global _present
    _present = presenter


def _open_dialog(parent: QWidget | None, error: BaseException) -> None:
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


_present: Presenter = _open_dialog
