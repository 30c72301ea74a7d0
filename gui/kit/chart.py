"""A matplotlib chart, rendered on a worker and shown as a picture."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.reporting.palette import Palette
from gui.kit import theme
from gui.kit.files import pick_save
from gui.kit.language import say, tr
from gui.kit.screen import Screen, toast
from gui.kit.tasks import run
from gui.kit.widgets import MenuButton

if TYPE_CHECKING:
    from pathlib import Path

    from core.reporting.style import Drawing, Size

_PIXELS_PER_INCH = 96
_GUTTER = 26
"""Room at the right for the save button, so that it covers no part of the chart."""


class Chart(QWidget):
    """One rendering runs at a time, and the next takes whatever is newest by then."""

    def __init__(self, name: str, height: int = 260) -> None:
        super().__init__()
        self.drawing: Drawing | None = None
        self.image = QImage()
        self._rendered: object = None
        self._rendering = False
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

    def plot(self, drawing: Drawing, description: str = "") -> None:
        """`description` says in a sentence what the chart shows, for screen readers."""
        self.drawing = drawing
        self.setAccessibleDescription(description)
        self._save.show()
        self._render()

    def clear(self) -> None:
        self.drawing, self._rendered, self.image = None, None, QImage()
        self._save.hide()
        self.update()

    def save_as(self, kind: str) -> None:
        name = f"{self.accessibleName()}.{kind}"
        path = pick_save(self, tr("Save this chart"), name, f"{kind.upper()} (*.{kind})")
        if path and (drawing := self.drawing):
            width, height = self._inches()
            simulated = self._is_simulated()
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
        self._render()

    def showEvent(self, event: QShowEvent) -> None:
        self._render()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.StyleChange, QEvent.Type.DevicePixelRatioChange):
            self._render()
        return super().event(event)

    def _is_simulated(self) -> bool:
        holder = self.parentWidget()
        while holder is not None and not isinstance(holder, Screen):
            holder = holder.parentWidget()
        return bool(holder and holder.study and holder.study.simulated)

    def _inches(self) -> Size:
        return (self.width() - _GUTTER) / _PIXELS_PER_INCH, self.height() / _PIXELS_PER_INCH

    def _render(self) -> None:
        if self.drawing is None or self._rendering or not self.isVisible():
            return
        wanted = (self.drawing, self._inches(), theme.current(), self.devicePixelRatioF())
        if wanted != self._rendered:
            self._rendered, self._rendering = wanted, True
            run(self, lambda _: _picture(*wanted), self._show, ended=self._render_ended)

    def _render_ended(self) -> None:
        self._rendering = False
        self._render()

    def _show(self, image: QImage) -> None:
        if self.drawing is not None:
            self.image = image
            self.update()


def _picture(drawing: Drawing, size: Size, palette: Palette, scale: float) -> QImage:
    from core.reporting.style import figure_pixels

    pixels = figure_pixels(drawing, size, palette, _PIXELS_PER_INCH * scale)
    height, width, _ = pixels.shape
    image = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888).copy()
    image.setDevicePixelRatio(scale)
    return image


def _save(drawing: Drawing, path: Path, size: Size, simulated: bool) -> None:
    from core.reporting.parts import marked
    from core.reporting.style import save_figure

    save_figure(marked(drawing, simulated), path, size)
