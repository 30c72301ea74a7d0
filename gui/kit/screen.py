"""The base of every screen: a title, actions, and a body that keeps up with the study."""

from typing import Any, ClassVar

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from core.progress import Progress
from core.study import Study, Topic
from gui.kit.language import language, say
from gui.kit.layout import column, order_tab_stops, row
from gui.kit.progress import TaskBar
from gui.kit.tasks import on_ui_thread, run
from gui.kit.widgets import ElidedLabel, Label

_TOAST_MS = 5000
SCREEN_AREA = "screens"
"""The object name of the widget that the screens are shown in."""


class Screen(QWidget):
    """Subclasses fill `body`, read the study in `load` and show the result in `present`."""

    topics: ClassVar[frozenset[Topic]] = frozenset()
    """The changes to the study that call for a new `load`."""

    navigate = Signal(str)
    """Asks the window for another screen, by its name."""
    hand_over = Signal(str, object)
    """The same, with a function that is called with that screen once it is there."""

    def __init__(self, study: Study | None, title: str) -> None:
        super().__init__()
        self.study: Study = study  # type: ignore[assignment]  # Only Injuries can do without.
        self.title = Label(title, "title", wrap=False)
        self.subtitle = ElidedLabel(role="muted")
        self.subtitle.setContentsMargins(6, 6, 0, 0)
        self.tasks = TaskBar()
        self.body = column()
        self._header = row(self.title, self.subtitle)
        self._header.setStretch(1, 1)
        layout = column(self._header, self.tasks, self.body, spacing=10)
        layout.setStretch(2, 1)
        layout.setContentsMargins(20, 12, 20, 14)
        self.setLayout(layout)
        say(self.setAccessibleName, title)

        self._stale = True
        self._loading = False
        language().changed.connect(self.refresh)
        if study is not None:
            unsubscribe = study.subscribe(self._study_changed)
            self.destroyed.connect(lambda: unsubscribe())

    def load(self, progress: Progress) -> Any:
        """Read what the screen shows. This runs on a worker, and must touch no widget."""

    def present(self, data: Any, /) -> None:
        """Show what `load` returned."""

    def add_action(self, action: QWidget) -> None:
        self._header.addWidget(action)

    @property
    def entering(self) -> bool:
        """Whether someone is keying in answers, which a backup must not hold up."""
        return False

    def take_focus(self) -> None:
        """The screen has been chosen. Override this to put the keyboard where work starts."""
        self.setFocus()

    def refresh(self) -> None:
        """Load again: now if the screen is in view, else when it next is."""
        self._stale = True
        if self.isVisible():
            self.catch_up()

    def catch_up(self) -> None:
        """Load if that is due, in view or not."""
        if self._stale and not self._loading:
            self._stale, self._loading = False, True
            run(self, self.load, self._loaded, ended=self._load_ended)

    def notify(self, text: str) -> None:
        toast(self, text)

    def focusNextPrevChild(self, next: bool) -> bool:
        order_tab_stops(self)
        return super().focusNextPrevChild(next)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.catch_up()

    def _study_changed(self, changed: frozenset[Topic]) -> None:
        if changed & self.topics:
            on_ui_thread(lambda: self.refresh() if isValid(self) else None)

    def _load_ended(self) -> None:
        self._loading = False
        if self._stale:
            self.refresh()

    def _loaded(self, data: Any) -> None:
        if not self._loading:  # Else the study has changed meanwhile, and newer data is coming.
            self.present(data)


def is_simulated(widget: QWidget) -> bool:
    """Whether the widget is on a screen of a simulated study."""
    holder = widget.parentWidget()
    while holder is not None and not isinstance(holder, Screen):
        holder = holder.parentWidget()
    return bool(holder and holder.study and holder.study.simulated)


def toast(near: QWidget, text: str) -> None:
    """Say that something is done, over the screen's title, where it hides no control."""
    window = near.window()
    for earlier in window.findChildren(Label, "toast"):
        earlier.hide()
    note = Label(text, "toast")
    note.setObjectName("toast")
    note.setParent(window)
    note.setAlignment(Qt.AlignmentFlag.AlignCenter)
    note.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    note.ensurePolished()
    width = min(
        note.fontMetrics().horizontalAdvance(note.text()) + 48, max(420, window.width() * 2 // 5)
    )
    note.resize(width, note.heightForWidth(width))
    areas = [area for area in window.findChildren(QWidget, SCREEN_AREA) if area.isVisible()]
    centred = QPoint((window.width() - width) // 2, 6)
    note.move(areas[0].mapTo(window, QPoint(12, 8)) if areas else centred)
    note.show()
    QTimer.singleShot(_TOAST_MS, note, note.deleteLater)
