"""Entering or importing the hours worked, by mine and month."""

from functools import partial

import pandas as pd
from PySide6.QtCore import QDate
from PySide6.QtWidgets import QDateEdit, QLineEdit, QWidget

from core import injury
from core.errors import MineRiskError
from core.study import Study
from core.survey import all_mines
from gui.exchange.import_dialog import ImportDialog, choose_table
from gui.kit.dialogs import Dialog
from gui.kit.language import tr
from gui.kit.layout import column, row
from gui.kit.table import FrameTable
from gui.kit.tasks import wait_for
from gui.kit.widgets import Button, choice, labelled
from gui.lists.mine_picker import MinePicker

_HEADERS = {
    "mine": tr("Mine"),
    "month": tr("Month"),
    "hours": tr("Hours"),
    "workers": tr("Workers"),
}


class HoursDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study) -> None:
        text = tr(
            "Count everyone whose injuries you log, contractors too. A manshift is 8 hours. "
            "With no mine given, the hours are those of all mines together."
        )
        super().__init__(parent, tr("Hours worked"), text)
        self.resize(760, 560)
        self._study = study
        self.mine = MinePicker()
        self.month = QDateEdit(QDate.currentDate().addMonths(-1))
        self.month.setDisplayFormat("MMM yyyy")
        self.worked, self.workers = QLineEdit(), QLineEdit(placeholderText=tr("Optional"))
        self.unit = choice([(tr("Hours"), "hours"), (tr("Manshifts"), "manshifts")], tr("Unit"))
        self.table = FrameTable(tr("Hours worked"), searchable=False, saveable=False)
        self.table.selection_changed.connect(self._take_selected)
        names = (tr("Mine"), tr("Month"), tr("Worked"), tr("Unit"), tr("Workers"))
        inputs = (self.mine, self.month, self.worked, self.unit, self.workers)
        self.body.addLayout(row(*map(labelled, names, inputs)))
        self.body.addLayout(column(self.table), 1)
        self.add_buttons(tr("Save this month"), self._save, cancel=False)
        self._buttons.addWidget(Button(tr("Close"), self.accept))
        self.add_extra(Button(tr("Import a file…"), self._import))
        self._remove = Button(tr("Remove"), self._take_out, "danger")
        self.add_extra(self._remove)
        self._remove.setEnabled(False)
        self._reload()
        self.mine.setCurrentIndex(int(self.mine.count() > 2))
        self.worked.setFocus()

    def _reload(self) -> None:
        study = self._study
        rows, mines = wait_for(lambda: (injury.all_hours(study), all_mines(study)))
        self.mine.offer(mines)
        frame = pd.DataFrame(rows[::-1], columns=list(_HEADERS))
        formats = {"hours": "{:,.0f}", "workers": "{:,.0f}"}
        self.table.set_frame(frame.astype({"workers": float}), _HEADERS, formats, stretch="mine")

    def _take_out(self) -> None:
        for each in self.table.selected().itertuples():
            wait_for(partial(injury.set_hours, self._study, each.mine, each.month, {}))
        self._reload()

    def _take_selected(self) -> None:
        self._remove.setEnabled(not self.table.selected().empty)
        for each in self.table.selected().fillna(0).itertuples():
            self.mine.setText(each.mine)
            self.month.setDate(QDate.fromString(each.month, "yyyy-MM"))
            self.unit.setCurrentIndex(0)
            self.worked.setText(f"{each.hours:.10g}")
            self.workers.setText(f"{each.workers:.10g}" if each.workers else "")

    def _save(self) -> None:
        study, mine, month = self._study, self.mine.text(), self.month.date().toString("yyyy-MM")
        typed = {self.unit.currentData(): self.worked.text(), "workers": self.workers.text()}
        if not self.worked.text().strip():
            self.complain(tr("Type the hours or manshifts that were worked."))
            return
        try:
            wait_for(lambda: injury.set_hours(study, mine, month, typed))
        except MineRiskError as error:
            self.fail(error)
            return
        self.complain("")
        self.table.view.clearSelection()
        self._reload()
        if self.month.date().addMonths(1) <= QDate.currentDate():
            self.month.setDate(self.month.date().addMonths(1))
        self.worked.setFocus()
        self.worked.clear()

    def _import(self) -> None:
        study = self._study
        if path := choose_table(self, tr("Import hours")):
            dialog = ImportDialog(
                self,
                title=tr("Import hours"),
                noun="month",
                path=path,
                columns=injury.HOURS_COLUMNS,
                study=study,
                job=lambda matching, progress: injury.import_hours(study, path, matching, progress),
            )
            dialog.imported.connect(lambda _: self._reload())
            dialog.open()
