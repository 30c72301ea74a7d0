"""Dialogs, which show all text as plain text, and the one presenter of errors."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QWidget

from core import crashlog
from core.errors import MineRiskError
from core.progress import Cancelled
from gui.kit.language import shown, tr
from gui.kit.layout import STRETCH, column, order_tab_stops, row
from gui.kit.widgets import Banner, Button, Label, labelled

_TITLE_BAR = QSize(0, 30)


class Dialog(QDialog):
    """A heading, a body, a place for a complaint, and a row of buttons."""

    def __init__(self, parent: QWidget | None, title: str, text: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(shown(title))
        self.setMinimumWidth(480)
        self.body = column(spacing=10)
        self._complaint = Banner(tone="danger")
        self._buttons = row(STRETCH)
        self._heading = Label(title, "heading")
        self._layout = layout = column(self._heading, self.body, self._complaint, self._buttons)
        layout.setStretch(1, 1)
        layout.setContentsMargins(22, 18, 22, 18)
        self.setLayout(layout)
        if text:
            self.body.addWidget(Label(text, selectable=True))
            self.setAccessibleDescription(text)

    def add_field(self, label: str, field: QWidget) -> None:
        self.body.addLayout(labelled(label, field))

    def add_buttons(
        self,
        action: str,
        on_accept: Callable[[], object] | None = None,
        cancel: bool = True,
        danger: bool = False,
    ) -> Button:
        """Enter presses the returned button, unless what it does is dangerous."""
        main = Button(action, on_accept or self.accept, "danger" if danger else "primary")
        self._buttons.addWidget(main)
        main.setDefault(not danger)
        if cancel:
            way_out = Button(tr("Cancel"), self.reject)
            self._buttons.addWidget(way_out)
            way_out.setDefault(danger)
        return main

    def add_extra(self, button: QWidget) -> None:
        self._buttons.insertWidget(0, button)

    def complain(self, text: str) -> None:
        self._complaint.say(text)
        self._fit_text()

    def fail(self, error: Exception) -> None:
        """Show `error` in the dialog, which stays open for another try."""
        self.complain(message_of(error))

    def ask(self) -> bool:
        """Show it and wait. It is deleted once control returns to the event loop."""
        accepted = self.exec() == QDialog.DialogCode.Accepted
        dismiss(self)
        return accepted

    def focusNextPrevChild(self, next: bool) -> bool:
        order_tab_stops(self)
        return super().focusNextPrevChild(next)

    def showEvent(self, event: QShowEvent) -> None:
        if not self.testAttribute(Qt.WidgetAttribute.WA_Resized) and self.hasHeightForWidth():
            self.resize(self.width(), self.heightForWidth(self.width()))
        room = self.screen().availableSize() - _TITLE_BAR
        if self.height() > room.height():  # Every line counts, and the title bar says the same.
            self._heading.hide()
            self._layout.setContentsMargins(14, 10, 14, 10)
            self._layout.setSpacing(8)
            self._layout.activate()
        self.resize(self.size().boundedTo(room))
        super().showEvent(event)
        if self.focusWidget() is None:
            self._focus_first_field_or_default()

    def _focus_first_field_or_default(self) -> None:
        """Qt would start on the first button, even a dangerous one, and Enter would press it."""
        self.focusNextChild()
        if isinstance(self.focusWidget(), Button):
            for button in self.findChildren(Button):
                if button.isDefault():
                    button.setFocus()

    def _fit_text(self) -> None:
        """Qt does not grow a window for text that wraps."""
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))


def dismiss(dialog: QDialog) -> None:
    """Delete a closed dialog, and hand the keyboard back to the window that it came from.

    When two dialogs close at once, a window manager may leave no window with the keyboard.
    """
    if parent := dialog.parentWidget():
        parent.activateWindow()
    dialog.deleteLater()


def inform(parent: QWidget, title: str, text: str) -> None:
    dialog = Dialog(parent, title, text)
    dialog.add_buttons(tr("OK"), cancel=False)
    dialog.ask()


def confirm(parent: QWidget, title: str, text: str, action: str, danger: bool = False) -> bool:
    dialog = Dialog(parent, title, text)
    dialog.add_buttons(action, danger=danger)
    return dialog.ask()


def ask_text(
    parent: QWidget, title: str, label: str, action: str = "", text: str = ""
) -> str | None:
    """A line that is not blank, or None if the user cancels."""
    dialog = Dialog(parent, title)
    line = QLineEdit(text)
    dialog.add_field(label, line)
    button = dialog.add_buttons(action or tr("OK"))
    button.setEnabled(bool(text.strip()))
    line.textChanged.connect(lambda typed: button.setEnabled(bool(typed.strip())))
    return line.text().strip() if dialog.ask() else None


def message_of(error: BaseException) -> str:
    """What to tell the user. An unexpected error is logged, and its own text is never shown."""
    if isinstance(error, MineRiskError):
        return shown(error.message)
    if isinstance(error, MemoryError):
        return tr("This computer ran out of memory. Close other programs and try again.")
    return tr(
        "Something went wrong that MineRisk did not expect. What you had saved is safe. "
        "If it happens again, send this file to whoever supports you. It holds no answers.\n\n"
        "{path}",
        path=crashlog.record(error),
    )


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
