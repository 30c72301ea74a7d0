"""Putting widgets beside and below each other."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

STRETCH = None
"""Among the items of a row or column: the place for whatever room is left."""

Item = QWidget | QLayout | None
Box = TypeVar("Box", bound=QBoxLayout)

_GAP = 12


def row(*items: Item, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, spacing)


def column(*items: Item, spacing: int = _GAP) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing)


def page(*items: Item, spacing: int = _GAP) -> QWidget:
    widget = QWidget()
    widget.setLayout(column(*items, spacing=spacing))
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    area.setWidget(content)
    content.setAutoFillBackground(False)
    area.viewport().setAutoFillBackground(False)
    return area


def clear(layout: QLayout) -> None:
    """Delete all that `layout` holds."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)
            inner.deleteLater()


def order_tab_stops(widget: QWidget) -> None:
    """Let Tab follow the layout. Qt goes by when each part was made, which is seldom the same."""
    for earlier, later in pairwise(_tab_stops(widget.layout())):
        QWidget.setTabOrder(earlier, later)


def _parts(layout: QLayout) -> list[QWidget | QLayout]:
    """The widgets and layouts that it holds, in order.

    Not through `itemAt`: PySide keeps each item's wrapper after Qt has freed the item, takes a
    later object at that address for it, and so corrupts memory.
    """
    holder = layout.parentWidget()
    candidates = [*layout.children(), *(holder.children() if holder else ())]
    parts = [each for each in candidates if isinstance(each, QWidget | QLayout)]
    return sorted((each for each in parts if layout.indexOf(each) >= 0), key=layout.indexOf)


def _tab_stops(item: Item) -> Iterator[QWidget]:
    if isinstance(item, QLayout):
        for part in _parts(item):
            yield from _tab_stops(part)
    elif item is None or item.isHidden():
        return
    elif isinstance(item, QScrollArea):
        inside = list(_tab_stops(item.widget()))
        # With nothing in it to go to, only the area itself lets the arrow keys scroll it.
        is_stop = not inside and item.verticalScrollBar().maximum() > 0
        item.setFocusPolicy(Qt.FocusPolicy.StrongFocus if is_stop else Qt.FocusPolicy.ClickFocus)
        yield from [item] if is_stop else inside
    elif isinstance(item, QTabWidget):
        yield item.tabBar()
        yield from _tab_stops(item.currentWidget())
    elif item.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield item
    elif item.layout():
        yield from _tab_stops(item.layout())
    else:
        for child in item.children():
            if isinstance(child, QWidget) and not child.isWindow():
                yield from _tab_stops(child)


class Columns(QWidget):
    """Widgets in as many equal columns as fit, so that one layout serves every scaling."""

    def __init__(self, *widgets: QWidget, min_width: int = 380) -> None:
        super().__init__()
        self._widgets = list(widgets)
        self._min_width = min_width
        self._count = 0
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(_GAP)
        self._grid.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self._arrange()

    def add(self, widget: QWidget) -> None:
        self._widgets.append(widget)
        self._count = 0
        self._arrange()

    def minimumSizeHint(self) -> QSize:
        # The grid's own minimum would keep it from ever getting narrow enough to fold.
        return QSize(self._min_width, super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        total = max(1, len(self._widgets))
        fitting = max(1, (self.width() + _GAP) // (self._min_width + _GAP))
        rows = -(-total // fitting)
        count = -(-total // rows)  # Four tiles fold into two and two, not three and one.
        if count == self._count:
            return
        self._count = count
        for place, widget in enumerate(self._widgets):
            self._grid.removeWidget(widget)
            self._grid.addWidget(widget, *divmod(place, count))
        for place in range(self._grid.columnCount()):
            self._grid.setColumnStretch(place, int(place < count))


def _filled(layout: Box, items: tuple[Item, ...], spacing: int) -> Box:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
