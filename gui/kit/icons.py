"""Line icons that take their colour from the theme each time they are painted."""

from functools import cache

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPaintEvent, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from gui.kit.theme import ICONS, colours


def app_icon() -> QIcon:
    return QIcon(str(ICONS / "minerisk.svg"))


@cache
def themed_icon(name: str, ink: str = "text") -> QIcon:
    """`name` is a file in resources/icons; `ink` is one of the theme's colours."""
    return QIcon(_Engine(name, ink))


def paint_icon(painter: QPainter, name: str, ink: str, box: QRect) -> None:
    side = min(box.width(), box.height())
    square = QRectF(box.left(), box.top() + (box.height() - side) / 2, side, side)
    _renderer(name, colours()[ink]).render(painter, square)


class Glyph(QWidget):
    """An icon that stands by itself."""

    def __init__(self, name: str, size: int, ink: str = "text") -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self.change(name, ink)

    def change(self, name: str, ink: str) -> None:
        self._name, self._ink = name, ink
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_icon(painter, self._name, self._ink, self.rect())


class _Engine(QIconEngine):
    def __init__(self, name: str, ink: str) -> None:
        super().__init__()
        self._name, self._ink = name, ink

    def clone(self) -> QIconEngine:
        return _Engine(self._name, self._ink)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        ink = "neutral" if mode == QIcon.Mode.Disabled else self._ink
        paint_icon(painter, self._name, ink, rect)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap


@cache
def _renderer(name: str, colour: str) -> QSvgRenderer:
    source = (ICONS / f"{name}.svg").read_bytes()
    return QSvgRenderer(source.replace(b"currentColor", colour.encode()))
