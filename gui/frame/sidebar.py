"""The rail at the left, which shrinks to its icons in a narrow window, and its language switch."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtWidgets import QFrame, QLabel, QMenu

from core.i18n import Message, languages
from gui.kit.language import language, say, set_language, tr
from gui.kit.layout import STRETCH, column, row
from gui.kit.preferences import set_preference
from gui.kit.theme import app_icon, themed_icon
from gui.kit.widgets import Button, Label, set_tip

_WIDE, _NARROW = 200, 60


def logo(size: int) -> QLabel:
    label = QLabel()
    label.setPixmap(app_icon().pixmap(size))
    label.setFixedSize(size, size)
    return label


class RailButton(Button):
    def __init__(
        self, title: Message, icon: str, action: Callable[[], object] | QMenu, keys: str = ""
    ) -> None:
        super().__init__(
            "", partial(self._pop_up, action) if isinstance(action, QMenu) else action, "rail"
        )
        self._title, self._icon, self._keys = title, icon, keys
        self._compact = False
        self.setIconSize(QSize(20, 20))
        self.toggled.connect(self._dress)
        language().changed.connect(self._dress)
        self._dress()

    def set_compact(self, compact: bool) -> None:
        self._compact = compact
        self._dress()

    def _pop_up(self, menu: QMenu) -> None:
        menu.popup(self.mapToGlobal(QPoint(self.width(), self.height() - menu.sizeHint().height())))

    def _dress(self) -> None:
        title = tr(self._title)
        self.setIcon(themed_icon(self._icon, "lamp" if self.isChecked() else "rail_text"))
        self.setText("" if self._compact else f"  {title}")
        self.setAccessibleName(title)
        set_tip(self, f"{title}  {self._keys}".strip())


class Sidebar(QFrame):
    def __init__(
        self, name: str, station: str, screens: list[RailButton], others: list[RailButton]
    ) -> None:
        super().__init__()
        self.setProperty("role", "rail")
        self._buttons = screens + others
        self._words = [Label("MineRisk", "heading"), Label(name, "strong"), Label(station, "small")]
        for label in self._words[1:]:
            label.setContentsMargins(10, 0, 0, 0)
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
            label.setMaximumHeight(58)
        brand = row(logo(30), self._words[0], spacing=10)
        brand.setContentsMargins(7, 4, 0, 10)
        layout = column(brand, *self._words[1:], *screens, STRETCH, *others, spacing=2)
        layout.insertSpacing(3, 10)
        layout.setContentsMargins(8, 10, 8, 8)
        self.setLayout(layout)
        self.setFixedWidth(_WIDE)
        say(self.setAccessibleName, name)

    def set_compact(self, compact: bool) -> None:
        if compact == (self.width() == _NARROW):
            return
        self.setFixedWidth(_NARROW if compact else _WIDE)
        for label in self._words:
            label.setVisible(not compact)
        for button in self._buttons:
            button.set_compact(compact)


def _following(code: str) -> str:
    codes = list(languages())
    return codes[(codes.index(code) + 1) % len(codes) if code in codes else 0]


def switch_language() -> None:
    """Go to the next of the app's languages."""
    set_language(_following(language().code))
    set_preference("language", language().code)


class _NextLanguage(Message):
    def in_language(self, code: str) -> Message:
        return _NextLanguage(languages()[_following(code)])


def other_language() -> Message:
    """The name of the language that switching leads to, as its readers write it."""
    return tr(_NextLanguage(""))
