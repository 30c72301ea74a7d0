"""Entering or importing the hours worked, by mine and month."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from core import injury
from core.errors import MineRiskError
from core.study import Study
from core.survey import all_mines
from gui.exchange.import_dialog import ImportDialog, choose_table
from gui.kit.dates import MonthBox
from gui.kit.dialogs import Dialog, confirm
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
        self.month = MonthBox(injury.add_months(injury.this_month(), -1))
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
        if self.mine.text() and (lacking := self._lacking(self.month.month())):
            self.mine.setText(lacking[0])
        self.worked.setFocus()

    def _reload(self) -> None:
        study = self._study
        self._hours, self._mines = wait_for(lambda: (injury.all_hours(study), all_mines(study)))
        self.mine.offer(self._mines)
        formats = {"hours": "{:,.0f}", "workers": "{:,.0f}"}
        self.table.set_rows(self._hours[::-1], _HEADERS, formats, stretch="mine")

    def _take_out(self) -> None:
        for each in self.table.selected_rows():
            wait_for(partial(injury.set_hours, self._study, each.mine, each.month, {}))
        self.table.view.clearSelection()
        self._reload()

    def _take_selected(self) -> None:
        self._remove.setEnabled(bool(self.table.selected_rows()))
        for each in self.table.selected_rows():
            self.mine.setText(each.mine)
            self.month.set_month(each.month)
            self.unit.setCurrentIndex(0)
            self.worked.setText(f"{each.hours:.10g}")
            self.workers.setText(f"{each.workers:.10g}" if each.workers else "")

    def _save(self) -> None:
        study, mine = self._study, self.mine.text()
        typed = {self.unit.currentData(): self.worked.text(), "workers": self.workers.text()}
        if not self.worked.text().strip():
            self.complain(tr("Type the hours or manshifts that were worked."))
            return
        try:
            month = self.month.month()
            doubt = wait_for(lambda: injury.doubt_about_hours(study, mine, month, typed))
            if doubt and not confirm(self, tr("Save these hours?"), doubt, tr("Save")):
                return
            wait_for(lambda: injury.set_hours(study, mine, month, typed))
        except MineRiskError as error:
            self.fail(error)
            return
        self.complain("")
        self.table.view.clearSelection()
        self._reload()
        self._go_on(mine, month)

    def _lacking(self, month: str) -> list[str]:
        entered = {each.mine for each in self._hours if each.month == month}
        return [name for name in self._mines if name not in entered]

    def _go_on(self, mine: str, month: str) -> None:
        """To a mine that lacks this month, or else to the next month that has ended."""
        following = injury.add_months(month, 1)
        if not (mine and self._lacking(month)) and following < injury.this_month():
            self.month.set_month(month := following)
        if mine and (lacking := self._lacking(month)):
            self.mine.setText(lacking[0])
        if self.mine.text() != mine:
            self.workers.clear()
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
