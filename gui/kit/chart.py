"""A matplotlib chart, rendered on a worker and shown as a picture."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QPoint, QSize, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget
from shiboken6 import isValid

from core.reporting import Palette
from gui.kit import theme
from gui.kit.files import pick_save
from gui.kit.language import language, say, tr
from gui.kit.screen import is_simulated, toast
from gui.kit.tasks import run
from gui.kit.widgets import MenuButton

if TYPE_CHECKING:
    from pathlib import Path

    from core.reporting import Drawing, Size

_PIXELS_PER_INCH = 96
_LAYOUT_ROUNDS = 6
"""Qt lays out one level of nested widgets a turn, and a chart should not be drawn midway."""
_GUTTER = 26
"""Room at the right for the save button, so that it covers no part of the chart."""


class _Queue(QTimer):
    """Charts take turns, as matplotlib draws one at a time: those in sight first, from the top.

    A chart's size is read only when its turn comes, since a new page is laid out several times.
    """

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance(), singleShot=True)
        self._waiting: list[Chart] = []
        self._current: Chart | None = None
        self.timeout.connect(self._next)

    def add(self, chart: Chart) -> None:
        if chart not in self._waiting:
            self._waiting.append(chart)
        self.start()

    def _next(self) -> None:
        for _ in range(_LAYOUT_ROUNDS):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self._waiting = [chart for chart in self._waiting if isValid(chart) and chart.outdated]
        if self._waiting and self._current is None:
            chart = self._current = min(self._waiting, key=_place)
            self._on_destroyed = chart.destroyed.connect(self._ended)
            chart.take_turn(self._ended)

    def _ended(self) -> None:
        self._current = None
        QObject.disconnect(self._on_destroyed)
        self.start()


_queue = cache(_Queue)


def _place(chart: QWidget) -> tuple[bool, int, int]:
    corner = chart.mapToGlobal(QPoint())
    return chart.visibleRegion().isEmpty(), corner.y(), corner.x()


class Chart(QWidget):
    def __init__(self, name: str, height: int = 260) -> None:
        super().__init__()
        self.drawing: Drawing | None = None
        self.of_study = True
        """Whether it shows the study's data, and so is marked if that is simulated."""
        self.image = QImage()
        self._rendered: object = None
        say(self.setAccessibleName, name)
        self.setMinimumSize(200, height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        formats = [
            (tr("Save as PNG…"), lambda: self.save_as("png")),
            (tr("Save as SVG…"), lambda: self.save_as("svg")),
        ]
        self._save = MenuButton("", formats, "icon", icon="save", tip=tr("Save this chart"))
        say(self._save.setAccessibleDescription, name)
        self._save.setParent(self)
        self._save.setIconSize(QSize(16, 16))
        self._save.setFixedSize(_GUTTER, _GUTTER)
        self._save.hide()
        language().changed.connect(self._redraw)

    @property
    def outdated(self) -> bool:
        return self.drawing is not None and self.isVisible() and self._wanted() != self._rendered

    def take_turn(self, ended: Callable[[], object]) -> None:
        wanted = self._rendered = self._wanted()
        simulated = self.of_study and is_simulated(self)
        run(self, lambda _: _picture(*wanted, simulated), self._show, ended=ended)

    def plot(self, drawing: Drawing, description: str = "") -> None:
        """`description` says in a sentence what the chart shows, for screen readers."""
        self.drawing = drawing
        self.setAccessibleDescription(description)
        self._save.show()
        _queue().add(self)

    def clear(self) -> None:
        self.drawing, self._rendered, self.image = None, None, QImage()
        self._save.hide()
        self.update()

    def save_as(self, kind: str) -> None:
        name = f"{self.accessibleName()}.{kind}"
        path = pick_save(self, tr("Save this chart"), name, f"{kind.upper()} (*.{kind})")
        if path and (drawing := self.drawing):
            width, height = self._inches()
            simulated = self.of_study and is_simulated(self)
            run(
                self,
                lambda _: _save(drawing, path, (max(width, 6), max(height, 3)), simulated),
                lambda _: toast(self, tr("Saved {name}", name=path.name)),
            )

    def sizeHint(self) -> QSize:
        return QSize(360, self.minimumHeight())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.current().surface)
            painter.drawImage(0, 0, self.image)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._save.move(self.width() - _GUTTER, 0)
        _queue().add(self)

    def showEvent(self, event: QShowEvent) -> None:
        _queue().add(self)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.StyleChange, QEvent.Type.DevicePixelRatioChange):
            _queue().add(self)
        return super().event(event)

    def _redraw(self) -> None:
        _queue().add(self)

    def _inches(self) -> Size:
        return (self.width() - _GUTTER) / _PIXELS_PER_INCH, self.height() / _PIXELS_PER_INCH

    def _wanted(self) -> tuple[Any, Size, Palette, float, str]:
        scale = self.devicePixelRatioF()
        return self.drawing, self._inches(), theme.current(), scale, language().code

    def _show(self, image: QImage) -> None:
        if self.drawing is not None:
            self.image = image
            self.update()


def _picture(
    drawing: Drawing, size: Size, palette: Palette, scale: float, code: str, simulated: bool
) -> QImage:
    from core.reporting import figure_pixels

    pixels = figure_pixels(
        _dressed(drawing, code, simulated), size, palette, _PIXELS_PER_INCH * scale
    )
    height, width, _ = pixels.shape
    image = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888).copy()
    image.setDevicePixelRatio(scale)
    return image


def _save(drawing: Drawing, path: Path, size: Size, simulated: bool) -> None:
    from core.reporting import save_figure

    save_figure(_dressed(drawing, language().code, simulated), path, size)


def _dressed(drawing: Drawing, code: str, simulated: bool) -> Drawing:
    from core.reporting import marked, translated

    return translated(marked(drawing, simulated), code)
