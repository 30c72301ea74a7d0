"""A table of a data frame or of named tuples, to search, sort and save, at any size."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QTableView, QWidget

from core.progress import Progress
from gui.kit.cells import Cells, Format, RowCells
from gui.kit.files import pick_save
from gui.kit.language import say, tr
from gui.kit.layout import STRETCH, column, row
from gui.kit.progress import run_modal
from gui.kit.screen import is_simulated, toast
from gui.kit.tasks import Latest
from gui.kit.widgets import Button, Card, Label, fill_menu, is_enter, plain_tip, search_box

if TYPE_CHECKING:
    import pandas as pd

Index = QModelIndex | QPersistentModelIndex

_ROW_HEIGHT = 30
_WIDEST_COLUMN = 340
_SQUEEZED_COLUMN = 170
_PADDING = 22
_SORT_ARROW = 16
_MEASURED_ROWS = 30
_RESELECTED_ROWS = 500
_ROOT = QModelIndex()
_DISPLAY = Qt.ItemDataRole.DisplayRole.value
_ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole.value
_TIP = Qt.ItemDataRole.ToolTipRole.value
_LEFT = (Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter).value
_RIGHT = (Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter).value


def _on_two_lines(header: str) -> str:
    breaks = [found.end() for found in re.finditer("[ -](?=.)", header)]
    middle = min(breaks, key=lambda place: abs(2 * place - len(header)), default=0)
    return f"{header[:middle].rstrip()}\n{header[middle:]}".lstrip()


class _Model(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.cells: Cells = RowCells([], {}, {}, [])
        self.rows = np.arange(0)
        self.folded: set[int] = set()
        """The columns whose headers stand on two lines."""

    def replace(self, cells: Cells, rows: np.ndarray) -> None:
        self.beginResetModel()
        self.cells, self.rows = cells, rows
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.cells.columns)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _ALIGNMENT:
            return _RIGHT if self.cells.columns[index.column()].numeric else _LEFT
        if role == _DISPLAY:
            return self.cells.columns[index.column()].text(self.rows[index.row()])
        if role == _TIP and len(text := self.data(index)) > 20:
            return plain_tip(text)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self.cells.columns):
            shown = self.cells.columns[section]
            if role == _DISPLAY:
                return _on_two_lines(shown.header) if section in self.folded else str(shown.header)
            if role == _ALIGNMENT:
                return _RIGHT if shown.numeric else _LEFT
        return None


class _View(QTableView):
    entered_row = Signal(int)
    resized = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # With no row chosen, Enter goes on to a dialog's main button.
        if is_enter(event) and self.selectionModel().hasSelection():
            self.entered_row.emit(self.currentIndex().row())
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        # Entering from Python takes the GIL once, not anew for every question about every cell.
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resized.emit()


class FrameTable(QWidget):
    selection_changed = Signal()
    activated = Signal(object)
    """The row, as a Series or a tuple, that was double-clicked or entered."""

    def __init__(
        self,
        name: str,
        searchable: bool = True,
        saveable: bool = True,
        multiple: bool = False,
        fit_rows: bool = False,
    ) -> None:
        super().__init__()
        self._fit_rows = fit_rows
        self._model = _Model(self)
        self._cells = self._model.cells
        self._stretch: Any = None
        self._roomy = self._tight = np.zeros(0)
        self._arranging, self._preparing = Latest(self), Latest(self)

        self.search = search_box(tr("Search"), lambda _: self._arrange())
        self.search.setMaximumWidth(260)
        self._count = Label(role="muted", wrap=False)
        save = Button(tr("Save for Excel"), self.save_as, "quiet", icon="save")
        self.view = self._make_view(multiple)
        say(self.view.setAccessibleName, name)
        self.toolbar = row(self.search, STRETCH, self._count, save)
        self.setLayout(column(self.toolbar, self.view, spacing=6))
        self.search.setVisible(searchable)
        self._count.setVisible(searchable)
        save.setVisible(saveable)

    def set_frame(
        self,
        frame: pd.DataFrame,
        headers: Mapping[Any, str] | None = None,
        formats: Mapping[Any, Format] | None = None,
        columns: Sequence[Any] | None = None,
        stretch: Any = None,
    ) -> None:
        """Show `columns` of `frame`. Spare width goes to `stretch`, or a tuple of them."""
        shown = list(frame.columns if columns is None else columns)
        self._set_cells(Cells(frame, headers or {}, formats or {}, shown), stretch)

    def set_rows(
        self,
        rows: Sequence[Any],
        headers: Mapping[str, str],
        formats: Mapping[str, Format] | None = None,
        stretch: Any = None,
    ) -> None:
        """Show the fields of named tuples that `headers` lists. This needs no pandas."""
        self._set_cells(RowCells(rows, headers, formats or {}, list(headers)), stretch)

    def _set_cells(self, cells: Cells, stretch: Any) -> None:
        if cells.names != self._cells.names:
            self.view.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._cells, self._stretch = cells, stretch
        self._arrange()

    def wrap_text(self) -> None:
        """Give each row two lines, for a short table with long cells."""
        self.view.setWordWrap(True)
        self.view.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT * 3 // 2)

    def add_filter(self, control: QWidget) -> None:
        self.toolbar.insertWidget(self.toolbar.count() - 3, control)

    def visible(self) -> pd.DataFrame:
        return self._model.cells.frame.iloc[self._model.rows]

    def selected(self) -> pd.DataFrame:
        return self._model.cells.frame.iloc[self._selected_positions()]

    def selected_rows(self) -> list[Any]:
        return list(map(self._model.cells.row, self._selected_positions()))

    def save_as(self) -> None:
        name = self.view.accessibleName()
        if not (path := pick_save(self, tr("Save for Excel"), f"{name}.xlsx", "Excel (*.xlsx)")):
            return
        cells, rows, simulated = self._model.cells, self._model.rows, is_simulated(self)

        def write(progress: Progress) -> None:
            from core.tables import write_frame

            write_frame(path, cells.for_saving(rows), progress, simulated=simulated)

        saved = tr("Saved {name}", name=path.name)
        run_modal(self, tr("Saving"), write, lambda _: toast(self, saved))

    def prepare_search(self) -> None:
        """Index the cells now, on a worker, so that the first search of a long table is quick."""
        cells = self._cells
        self._preparing.run(lambda progress: cells.arrange("?", -1, False, progress))

    def _make_view(self, multiple: bool) -> _View:
        view = _View(showGrid=False, wordWrap=False)
        view.setTabKeyNavigation(False)
        view.setModel(self._model)
        header = view.horizontalHeader()
        # To see whether its column is selected, a header would ask about every selected row.
        header.setSelectionModel(QItemSelectionModel(self._model, header))
        modes = QTableView.SelectionMode
        view.setSelectionMode(modes.ExtendedSelection if multiple else modes.SingleSelection)
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._arrange)
        view.selectionModel().selectionChanged.connect(self.selection_changed)
        view.doubleClicked.connect(lambda index: self._activate(index.row()))
        view.entered_row.connect(self._activate)
        view.resized.connect(self._share_width)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(self._offer_sorting)
        return view

    def _offer_sorting(self, where: QPoint) -> None:
        """For the menu key, since only a mouse reaches the headers."""
        entries = [
            (tr("Sort by {column}", column=shown.header), partial(self._sort_by, place))
            for place, shown in enumerate(self._model.cells.columns)
        ]
        menu = fill_menu(QMenu(self), entries)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(self.view.viewport().mapToGlobal(where))

    def _sort_by(self, place: int) -> None:
        header, order = self.view.horizontalHeader(), Qt.SortOrder.AscendingOrder
        if (header.sortIndicatorSection(), header.sortIndicatorOrder()) == (place, order):
            order = Qt.SortOrder.DescendingOrder
        header.setSortIndicator(place, order)

    def _activate(self, place: int) -> None:
        self.activated.emit(self._model.cells.row(self._model.rows[place]))

    def _selected_positions(self) -> np.ndarray:
        chosen = np.zeros(len(self._model.rows), bool)
        selection = self.view.selectionModel().selection()
        for span in map(selection.at, range(selection.count())):
            chosen[span.top() : span.bottom() + 1] = True
        return self._model.rows[chosen]

    def _arrange(self) -> None:
        header, cells, search = self.view.horizontalHeader(), self._cells, self.search.text()
        sort_by = header.sortIndicatorSection()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        if search.strip() or sort_by >= 0:
            self._arranging.run(
                lambda progress: cells.arrange(search, sort_by, descending, progress),
                lambda rows: self._show(cells, rows),
            )
        else:
            self._arranging.cancel()
            self._show(cells, np.arange(cells.count))

    def _show(self, cells: Cells, rows: np.ndarray) -> None:
        before = self._model.cells
        chosen = self._selected_positions()
        scrolled = self.view.verticalScrollBar().value()
        self._measure(cells, rows)  # First: replacing the rows can resize the view.
        self._model.replace(cells, rows)
        if cells is not before:
            self.view.verticalScrollBar().setValue(scrolled)
        if len(chosen):
            if len(chosen) <= _RESELECTED_ROWS:
                now = chosen if cells is before else cells.find(before.keys(chosen))
                self._reselect(np.flatnonzero(np.isin(rows, now)).tolist())
            self.selection_changed.emit()
        total = cells.count
        count = f"{total:,}" if len(rows) == total else f"{len(rows):,} / {total:,}"
        self._count.setText(tr("Rows: {count}", count=count))
        self._share_width()

    def _reselect(self, places: list[int]) -> None:
        model, selection = self._model, QItemSelection()
        for place in places:
            selection.select(model.index(place, 0), model.index(place, model.columnCount() - 1))
        if places:
            chooser, flag = self.view.selectionModel(), QItemSelectionModel.SelectionFlag
            chooser.select(selection, flag.Select)
            chooser.setCurrentIndex(model.index(places[0], 0), flag.NoUpdate)

    def _measure(self, cells: Cells, rows: np.ndarray) -> None:
        """The columns' widths, from a sample of rows: Qt's own measuring asks about a thousand."""
        measure, count = self.view.fontMetrics().horizontalAdvance, cells.count
        step = max(1, count // _MEASURED_ROWS)
        sample = {*rows[:_MEASURED_ROWS].tolist(), *range(0, count, step)}
        roomy, tight = [], []
        for shown in cells.columns:
            texts = {shown.text(position)[:80] for position in sample}
            widest = max(map(measure, texts), default=0) + _PADDING
            folded = max(map(measure, _on_two_lines(shown.header).split("\n"))) + _PADDING
            whole = measure(shown.header) + _PADDING + _SORT_ARROW
            tight.append(max(min(widest, _SQUEEZED_COLUMN), folded))
            roomy.append(max(min(widest + 4, _WIDEST_COLUMN), whole))
        if cells is self._model.cells:  # Searching or sorting may widen a column, but no more.
            self._roomy, self._tight = np.maximum([self._roomy, self._tight], [roomy, tight])
        else:
            self._roomy, self._tight = np.array([roomy, tight])

    def _widths(self, room: int) -> np.ndarray:
        """Before the table has to scroll sideways, long cells are cut and headers folded."""
        stretch = self._stretch if isinstance(self._stretch, tuple) else (self._stretch,)
        grows = np.array([name in stretch for name in self._model.cells.names])
        roomy, tight = self._roomy.copy(), self._tight.copy()
        if grows.any():
            roomy[grows] = np.minimum(roomy[grows], 280 // grows.sum() + 60)
            tight[grows] = np.minimum(tight[grows], _SQUEEZED_COLUMN // grows.sum())
        narrow = roomy.sum() > room
        widths = tight if narrow else roomy
        shares = self._roomy * grows if grows.any() else roomy - tight if narrow else ~grows
        return widths + max(0, room - widths.sum()) * shares // max(1, shares.sum())

    def _share_width(self) -> None:
        model = self._model
        if len(model.cells.names) != len(self._roomy) or not model.cells.names:
            return
        widths, folded = self._widths(self.view.viewport().width()).tolist(), set()
        for place, (width, shown) in enumerate(zip(widths, model.cells.columns, strict=True)):
            self.view.setColumnWidth(place, width)
            if self.view.fontMetrics().horizontalAdvance(shown.header) + _PADDING > width:
                folded.add(place)
        if folded != model.folded:
            model.folded = folded
            model.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(widths) - 1)
            self.view.horizontalHeader().geometriesChanged.emit()
        if self._fit_rows:
            bar = self.view.horizontalScrollBar().sizeHint().height()
            height = self.view.horizontalHeader().sizeHint().height() + 4
            height += bar if sum(widths) > self.view.viewport().width() else 0
            each = self.view.verticalHeader().defaultSectionSize()
            self.view.setFixedHeight(height + each * max(1, len(self._model.rows)))


class TableCard(Card):
    """A small table, with its buttons beside the title."""

    def __init__(self, title: str, note: str = "") -> None:
        super().__init__(title, note)
        self.table = FrameTable(title, searchable=False, fit_rows=True)
        self.table.toolbar.setParent(None)
        self.header.addLayout(self.table.toolbar)
        self.body.addWidget(self.table)
        self.body.addStretch()
