"""The columns of a file beside the fields that they are read as."""

from collections.abc import Sequence

from PySide6.QtCore import (
    QAbstractItemModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from core.tables import Column, FileColumn
from gui.kit import theme
from gui.kit.theme import themed_icon
from gui.kit.widgets import choice, is_enter, plain_tip

Index = QModelIndex | QPersistentModelIndex

NOT_USED = "Not used"
_HEADER, _FIELD, _EXAMPLES = range(3)
_ROW_HEIGHT = 30


class MatchingTable(QTableWidget):
    """A click, Enter or the space bar opens the list of fields for a column."""

    corrected = Signal(str, object)
    """A header, and the name of its field or None."""

    def __init__(self, columns: Sequence[Column]) -> None:
        super().__init__(0, 3)
        self._titles = {None: NOT_USED} | {column.name: _title(column) for column in columns}
        self._shown: Sequence[FileColumn] = ()
        self.setAccessibleName("Columns of the file")
        self.setHorizontalHeaderLabels(["Column in the file", "Read as", "First values"])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setItemDelegateForColumn(_FIELD, _FieldPicker(self))
        self.cellClicked.connect(lambda row, _: self._pick(row))

    def present(self, columns: Sequence[FileColumn]) -> None:
        self._shown = columns
        self.setRowCount(len(columns))
        muted, arrow = QColor(theme.current().muted), themed_icon("down", "muted")
        for row, column in enumerate(columns):
            texts = column.header, self._titles[column.field], "  ·  ".join(column.examples)
            for place, text in enumerate(texts):
                item = QTableWidgetItem(text[:300])
                item.setToolTip(plain_tip(text[:300]))
                if column.field is None or place == _EXAMPLES:
                    item.setForeground(muted)
                if place == _FIELD:
                    item.setIcon(arrow)
                self.setItem(row, place, item)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (is_enter(event) or event.key() == Qt.Key.Key_Space) and self.currentRow() >= 0:
            self._pick(self.currentRow())
        else:
            super().keyPressEvent(event)

    def field_box(self, row: int) -> QComboBox:
        column = self._shown[row]
        box = choice([(title, name) for name, title in self._titles.items()], column.header)
        box.setMaxVisibleItems(14)
        box.setCurrentIndex(list(self._titles).index(column.field))
        return box

    def correct(self, row: int, field: str | None) -> None:
        if field != self._shown[row].field:
            self.corrected.emit(self._shown[row].header, field)

    def _pick(self, row: int) -> None:
        self.setCurrentCell(row, _FIELD)
        self.edit(self.currentIndex())


class _FieldPicker(QStyledItemDelegate):
    def __init__(self, table: MatchingTable) -> None:
        super().__init__(table)
        self._table = table

    def createEditor(self, parent: QWidget, _option: QStyleOptionViewItem, index: Index) -> QWidget:
        box = self._table.field_box(index.row())
        box.setParent(parent)
        box.activated.connect(self._finish)
        QTimer.singleShot(0, box, box.showPopup)
        return box

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, _: Index) -> None:
        editor.setFixedWidth(option.rect.width())
        editor.setGeometry(option.rect)

    def setEditorData(self, _editor: QWidget, _index: Index) -> None:
        """The box comes with its field chosen."""

    def setModelData(self, editor: QWidget, _model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QComboBox)
        self._table.correct(index.row(), editor.currentData())

    def _finish(self) -> None:
        box = self.sender()
        self.commitData.emit(box)
        self.closeEditor.emit(box)


def _title(column: Column) -> str:
    """Factors are known by their number as much as by their name."""
    numbered = column.label and column.name[-1].isdigit()
    return f"{column.label} ({column.name})" if numbered else column.title
