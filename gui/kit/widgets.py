"""The small parts of screens. `theme.qss` gives their look.

None of them reads text as markup, and each shows a `Message` in whatever is the window's language.
"""

import html
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QPointF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QSizePolicy,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from core.i18n import Message
from gui.kit.language import follow, language, say, shown
from gui.kit.layout import STRETCH, column, row
from gui.kit.theme import Glyph, themed_icon

MenuEntry = tuple[str, Callable[[], object]] | None

_WORDING = Qt.ItemDataRole.UserRole + 1


class Label(QLabel):
    """Roles: body, muted, small, strong, heading, title, display."""

    def __init__(
        self, text: str = "", role: str = "body", wrap: bool = True, selectable: bool = False
    ) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
        self.setProperty("role", role)
        if selectable:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(shown(text))
        follow(self, "setText", text)

    def clear(self) -> None:
        self.setText("")


class ElidedLabel(Label):
    """One line that takes whatever room is left, and ends in "…" if that is too little."""

    def __init__(self, text: str = "", role: str = "body") -> None:
        super().__init__(text, role, wrap=False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, box.width())
        if text == self.text() or len(text) > 6:  # Fewer letters would only puzzle.
            with QPainter(self) as painter:
                painter.drawText(box, self.alignment(), text)


class Button(QPushButton):
    """Kinds: normal, primary, danger, quiet.

    The second click of a double-click does nothing, on whichever button lies under it by then.
    """

    _last_click = (0.0, QPointF())

    def __init__(
        self,
        text: str,
        on_click: Callable[[], object] | None = None,
        kind: str = "normal",
        icon: str = "",
        tip: str = "",
    ) -> None:
        super().__init__(autoDefault=False)
        self.setProperty("kind", kind)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setText(text)
        if icon:
            ink = {"primary": "on_accent", "quiet": "accent"}.get(kind, "text")
            self.setIcon(themed_icon(icon, ink))
            self.setIconSize(QSize(20, 16))
        if tip:
            set_tip(self, tip)
            if not text:
                say(self.setAccessibleName, tip)
        if on_click:
            self.clicked.connect(lambda: on_click())

    def setText(self, text: str) -> None:
        super().setText(no_mnemonic(shown(text)))
        follow(self, "setText", text)

    def set_tip(self, text: str) -> None:
        self.setToolTip(plain_tip(text))

    def forget_mouse(self) -> None:
        """While a menu or dialog has the mouse, Qt never tells a button that it has left."""
        self.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        when, where = Button._last_click
        soon = time.monotonic() - when < QApplication.doubleClickInterval() / 1000
        near = (event.globalPosition() - where).manhattanLength() < QApplication.startDragDistance()
        if not (soon and near):
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.isDown():
            Button._last_click = (time.monotonic(), event.globalPosition())
            self.forget_mouse()
        super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not is_enter(event):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.click()  # Qt takes only the space bar outside dialogs.


class MenuButton(Button):
    def __init__(
        self,
        text: str,
        entries: Iterable[MenuEntry],
        kind: str = "normal",
        icon: str = "",
        tip: str = "",
    ) -> None:
        super().__init__(text, kind=kind, icon=icon, tip=tip)
        self.setProperty("opens", bool(text))
        self.setMenu(fill_menu(QMenu(self), entries))
        self.menu().aboutToHide.connect(self.forget_mouse)


class Card(QFrame):
    def __init__(self, title: str = "", note: str = "") -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title, self.note = _Optional(title, "heading"), _Optional(note, "muted")
        self.header = row(self.title)
        self.header.setStretch(0, 1)
        self.header.addStretch(0)  # An empty row has no width, and the note would wrap to that.
        self.body = column(spacing=8)
        layout = column(column(self.header, self.note, spacing=2), self.body, spacing=8)
        layout.setStretch(1, 1)
        layout.setContentsMargins(16, 12, 16, 14)
        self.setLayout(layout)
        say(self.setAccessibleName, title)


class StatTile(QFrame):
    """One figure, with what it counts."""

    def __init__(self, caption: str, value: str = "–", note: str = "") -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.caption = Label(caption, "muted")
        self.value, self.note = Label(value, "title"), _Optional(note, "small")
        layout = column(self.caption, self.value, self.note, spacing=0)
        layout.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout.setContentsMargins(16, 10, 16, 10)
        self.setLayout(layout)

    def set(self, value: object, note: str = "") -> None:
        self.value.setText(value if isinstance(value, str) else str(value))
        self.note.setText(note)


class Banner(QFrame):
    """A message in the page, hidden while it has none. Tones: info, good, warning, danger."""

    def __init__(self, text: str = "", tone: str = "info") -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.label = Label(selectable=True)
        self._glyph = Glyph("info", 18)
        self._row = row(self._glyph, self.label, spacing=10)
        self._row.setStretch(1, 1)
        self._row.setContentsMargins(12, 8, 12, 8)
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.say(text, tone)

    def say(self, text: str, tone: str | None = None) -> None:
        if tone:
            restyle(self, tone=tone)
            # The shape carries the tone too, for those who cannot tell the colours apart.
            shape = {"info": "info", "good": "check"}.get(tone, "alert")
            self._glyph.change(shape, "accent" if tone == "info" else tone)
        self.label.setText(text)
        _show_if(self, bool(text))

    def text(self) -> str:
        return self.label.text()

    def add_action(self, button: QWidget) -> None:
        self._row.addWidget(button)

    def sizeHint(self) -> QSize:
        # This is also its greatest height, so it must be that of the text at the present width.
        return QSize(super().sizeHint().width(), self.heightForWidth(self.width()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.updateGeometry()


class EmptyState(QWidget):
    """Stands where there is nothing to show yet, and says what to do next."""

    def __init__(self, title: str, text: str, *buttons: QWidget, icon: str = "") -> None:
        super().__init__()
        self.title, self.text = Label(title, "heading"), Label(text, "muted")
        middle = column(STRETCH, spacing=8)
        if icon:
            middle.addWidget(Glyph(icon, 44, "neutral"), alignment=Qt.AlignmentFlag.AlignHCenter)
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            middle.addWidget(label)
        middle.addSpacing(6)
        middle.addLayout(row(STRETCH, *buttons, STRETCH))
        middle.addStretch(1)
        layout = row(STRETCH, middle, STRETCH)
        layout.setStretch(1, 3)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)


class Tabs(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self._titles: list[str] = []
        self.currentChanged.connect(self._pass_over_icons)
        language().changed.connect(self._translate)

    def addTab(self, content: QWidget, title: str, /) -> int:  # type: ignore[override]
        self._titles.append(title)
        return super().addTab(content, shown(title))

    def _translate(self) -> None:
        for place, title in enumerate(self._titles):
            self.setTabText(place, shown(title))

    def _pass_over_icons(self) -> None:
        """Qt hands the keyboard to a page's first button, even if that only saves a chart."""
        focused = self.window().focusWidget()
        if focused and focused.property("kind") == "icon" and self.isAncestorOf(focused):
            self.currentWidget().setFocus()


class ChoiceBox(QComboBox):
    def __init__(self, name: str) -> None:
        super().__init__()
        say(self.setAccessibleName, name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        language().changed.connect(self._translate)

    def addItem(self, label: str, value: Any = None, /) -> None:  # type: ignore[override]
        super().addItem(shown(label), value)
        if isinstance(label, Message):  # Qt would store the message itself as a plain string.
            self.setItemData(self.count() - 1, partial(shown, label), _WORDING)

    def _translate(self) -> None:
        for place in range(self.count()):
            if wording := self.itemData(place, _WORDING):
                self.setItemText(place, wording())


class FilterBox(ChoiceBox):
    """Chooses one of the values in a column, or any. It hides while there is nothing to choose."""

    def __init__(self, any_value: str, on_change: Callable[[], object], fewest: int = 2) -> None:
        super().__init__(any_value)
        self.setMaximumWidth(170)
        self._any, self._fewest = any_value, fewest
        self.offer([])
        self.currentIndexChanged.connect(lambda: on_change())

    def offer(self, values: Sequence[str]) -> None:
        """The chosen value stays chosen if it is still among them."""
        chosen = self.currentData()
        with QSignalBlocker(self):
            self.clear()
            self.addItem(self._any, None)
            for value in values:
                self.addItem(value, value)
            self.setCurrentIndex(max(0, self.findData(chosen)))
        _show_if(self, len(values) >= self._fewest or self.currentIndex() > 0)


class _Optional(Label):
    """A label that takes no room while it is empty."""

    def setText(self, text: str) -> None:
        super().setText(text)
        _show_if(self, bool(text))


def choice(
    options: Iterable[tuple[str, Any]], name: str, on_change: Callable[[Any], object] | None = None
) -> ChoiceBox:
    box = ChoiceBox(name)
    for label, value in options:
        box.addItem(label, value)
    if on_change:
        box.currentIndexChanged.connect(lambda: on_change(box.currentData()))
    return box


def search_box(placeholder: str, on_change: Callable[[str], object]) -> QLineEdit:
    box = QLineEdit(clearButtonEnabled=True)
    box.addAction(themed_icon("search", "muted"), QLineEdit.ActionPosition.LeadingPosition)
    say(box.setPlaceholderText, placeholder)
    say(box.setAccessibleName, placeholder)
    box.textChanged.connect(on_change)
    return box


def labelled(label: str, field: QWidget) -> QVBoxLayout:
    say(field.setAccessibleName, label)
    return column(Label(label, "muted"), field, spacing=3)


def fill_menu(menu: QMenu, entries: Iterable[MenuEntry]) -> QMenu:
    """None among the entries is a separator."""
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        else:
            action = menu.addAction(no_mnemonic(shown(entry[0])))
            follow(action, "setText", entry[0])
            action.triggered.connect(lambda _checked=False, call=entry[1]: call())
    return menu


def set_tip(widget: QWidget, text: str) -> None:
    if isinstance(widget, Button):
        say(widget.set_tip, text)
    else:
        widget.setToolTip(plain_tip(shown(text)))


def plain_tip(text: str) -> str:
    """A tooltip cannot be told to be plain, so this is markup that shows `text` as it is."""
    wrapping = "pre-wrap" if len(text) > 60 else "pre"
    return f"<p style='white-space:{wrapping}'>{html.escape(text)}</p>" if text else ""


def no_mnemonic(text: str) -> str:
    return text.replace("&", "&&")


def is_enter(event: QKeyEvent) -> bool:
    return event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def restyle(widget: QWidget, **properties: object) -> None:
    """Change properties that the style sheet selects by."""
    if any(widget.property(name) != value for name, value in properties.items()):
        for name, value in properties.items():
            widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


def _show_if(widget: QWidget, wanted: bool) -> None:
    if wanted and widget.parentWidget() is None:
        # Showing it now would open it as a window. Leave that to the layout that it joins.
        widget.setAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide, False)
    else:
        widget.setVisible(wanted)


class Tile(Button):
    def __init__(
        self,
        name: str,
        content: QLayout,
        on_click: Callable[[], object],
        margins: tuple[int, int] = (12, 8),
    ) -> None:
        super().__init__("", on_click, "tile")
        self._content = content
        content.setContentsMargins(*margins, *margins)
        self.setLayout(content)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        say(self.setAccessibleName, name)

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._content.minimumSize()
