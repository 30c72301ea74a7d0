"""A large button with widgets inside it, so that its text can wrap and vary in size."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QLayout, QSizePolicy

from gui.kit.language import say
from gui.kit.widgets import Button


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
