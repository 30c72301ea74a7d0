"""A bar chart that is a list, so that a click or Enter chooses a bar."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from core.injury import Bar
from core.reporting import SEGMENTS
from gui.kit import theme
from gui.kit.language import say, shown
from gui.kit.widgets import plain_tip

Index = QModelIndex | QPersistentModelIndex
_LABEL_SHARE = 0.46
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class BarList(QListWidget):
    chosen = Signal(object)
    """With the `Bar`."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.bars: Sequence[Bar] = []
        say(self.setAccessibleName, name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setStyleSheet("QListWidget { border: none; }")
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.setItemDelegate(_BarPainter(self))
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self.chosen.emit(self.bars[index.row()]))

    def present(self, bars: Sequence[Bar]) -> None:
        self.clear()
        self.bars, height = bars, self.fontMetrics().height() + 6
        for bar in bars:
            item = QListWidgetItem(f"{shown(bar.label)}: {shown(bar.in_words())}", self)
            item.setToolTip(plain_tip(item.text()))
            item.setSizeHint(QSize(0, height))
        self.setFixedHeight(height * len(bars) + 6)


class _BarPainter(QStyledItemDelegate):
    def __init__(self, view: BarList) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        palette, box, metrics = theme.current(), option.rect, option.fontMetrics
        bars = self._view.bars
        bar = bars[index.row()]
        if option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(box, QColor(palette.line))
        longest = max(metrics.horizontalAdvance(shown(each.label)) for each in bars)
        left = min(longest + 14, int(box.width() * _LABEL_SHARE))
        label = metrics.elidedText(shown(bar.label), Qt.TextElideMode.ElideRight, left - 10)
        painter.setPen(QColor(palette.text if bar.key else palette.muted))
        painter.drawText(QRect(box.x() + 2, box.y(), left, box.height()), _MIDDLE, label)
        figures = [shown(each.figure()) for each in bars]
        room = box.width() - left - max(map(metrics.horizontalAdvance, figures)) - 10
        scale, x = room / max(1, *(each.incidents for each in bars)), box.x() + left
        for count, colour in ((part(bar), ink(palette)) for _, part, ink in SEGMENTS):
            width = max(3, round(count * scale)) if count else 0
            painter.fillRect(x, box.y() + 4, width, box.height() - 8, QColor(colour))
            x += width
        painter.setPen(QColor(palette.danger if bar.deaths else palette.muted))
        painter.drawText(
            QRect(x + 4, box.y(), box.width(), box.height()), _MIDDLE, figures[index.row()]
        )
