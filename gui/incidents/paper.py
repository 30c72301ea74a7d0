"""The tab in which the injury paper's experiments run on the study's incidents."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd
from PySide6.QtWidgets import QWidget

from core.injury import basis, compare_methods, confusion_table, figure_formats, save_comparison
from core.reporting import CHARTS, Drawing, draw_outcome_confusion
from core.study import Study
from gui.kit.chart import Chart
from gui.kit.files import pick_save
from gui.kit.layout import STRETCH, column, page, row, scrolling
from gui.kit.progress import TaskBar, run_modal
from gui.kit.screen import toast
from gui.kit.table import FrameTable
from gui.kit.widgets import Button, Card, EmptyState, Label, choice

if TYPE_CHECKING:
    from core.injury import PaperResults

_ROW_PIXELS = 36
_CONFUSION_NOTE = "Each row is a real outcome, and shows what the method took those injuries for."


class PaperTab(QWidget):
    def __init__(self, study: Study, tasks: TaskBar) -> None:
        super().__init__()
        self._study, self._tasks = study, tasks
        self._results: PaperResults | None = None
        start = Button("Run the comparison", self.compare, "primary", "play")
        self._empty = EmptyState(
            "Repeat the research paper on your incidents",
            "This trains each of the paper's methods on the register and sets its scores beside "
            "the published ones. It is for researchers, needs 100 injuries or more, and does not "
            "change the model in use.",
            start,
            icon="paper",
        )
        self.part = choice([], "Result to show", lambda _: self._show_part())
        again = Button("Run again", self.compare)
        save = Button("Save all for Excel", self._save, "quiet", "save")
        self._basis = Label(role="small")
        self._note, card = Label(), Card()
        self.chart = Chart("The paper's comparison")
        self.table = FrameTable("The paper's comparison", False, False, fit_rows=True)
        for widget in (self._note, self.chart, self.table):
            card.body.addWidget(widget)
        self._full = page(
            row(self.part, STRETCH, save, again),
            scrolling(page(card, self._basis, STRETCH, spacing=6)),
            spacing=8,
        )
        self.setLayout(column(self._empty, self._full))
        self._full.hide()
        for button in (start, again):
            tasks.busy_changed.connect(button.setDisabled)

    def compare(self) -> None:
        study = self._study
        self._tasks.run(
            "Running the paper's experiments",
            lambda progress: compare_methods(study, progress=progress),
            self.present,
        )

    def present(self, results: PaperResults) -> None:
        self._results = results
        self._basis.setText(basis(results))
        self.part.clear()
        for name, table in results.tables.items():
            self.part.addItem(table.title, name)
        for name in results.confusions:
            self.part.addItem(f"Confusion matrix: {name}", name)
        self._empty.hide()
        self._full.show()
        if self.isVisible():
            self.part.setFocus()

    def _show_part(self) -> None:
        results, name = self._results, self.part.currentData()
        if results is None or name is None:
            return
        if name in results.tables:
            table = results.tables[name]
            self._show(table.note, partial(CHARTS[name], table.frame), table.frame)
        else:
            counts = results.confusions[name]
            self._show(
                _CONFUSION_NOTE, partial(draw_outcome_confusion, counts), confusion_table(counts)
            )

    def _show(self, note: str, drawing: Drawing, frame: pd.DataFrame) -> None:
        self._note.setText(note)
        self.chart.setFixedHeight(90 + _ROW_PIXELS * len(frame))
        self.chart.plot(drawing, self.part.currentText())
        self.table.set_frame(frame, formats=figure_formats(frame))

    def _save(self) -> None:
        name = "Injury paper comparison.xlsx"
        results = self._results
        if results and (path := pick_save(self, "Save all for Excel", name, "Excel (*.xlsx)")):
            run_modal(
                self,
                "Saving",
                lambda _: save_comparison(results, path),
                lambda _: toast(self, f"Saved {path.name}"),
            )
