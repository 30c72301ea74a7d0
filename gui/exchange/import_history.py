"""What an import did, and the list of imports, any of which can be undone."""

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from core.study import Study, UndoneImport, past_imports, undo_import
from core.tables import Receipt
from gui.kit.dialogs import Dialog, confirm
from gui.kit.files import pick_save
from gui.kit.language import tr
from gui.kit.layout import STRETCH, page, scrolling
from gui.kit.progress import run_modal
from gui.kit.table import FrameTable
from gui.kit.tasks import wait_for
from gui.kit.widgets import Banner, Button, Label

_LONGEST_NOTES = 600


class ImportReceipt(Dialog):
    def __init__(self, parent: QWidget | None, receipt: Receipt, noun: str) -> None:
        super().__init__(
            parent, tr("Some rows need mending") if receipt.rejected else tr("Import finished")
        )
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._rejected = receipt.rejected
        self._outcome = Banner(receipt.summary(noun), "warning" if receipt.rejected else "good")
        self.body.addWidget(self._outcome)
        if receipt.notes:
            notes = Label("\n".join(receipt.notes), "muted", selectable=True)
            if len(notes.text()) > _LONGEST_NOTES:
                self.body.addWidget(scrolling(page(notes, STRETCH)), 1)
                self.resize(760, 420)
            else:
                self.body.addWidget(notes)
        if receipt.rejected:
            self.table = FrameTable(tr("Rejected rows"), searchable=False, saveable=False)
            self.table.set_frame(receipt.rejected.frame(), stretch="Cause")
            self.body.addWidget(self.table, 1)
            self._advice = Label(tr("Save the rejected rows, mend them, and import that file."))
            self.body.addWidget(self._advice)
            self.add_extra(Button(tr("Save rejected rows…"), self._save, icon="save"))
            self.resize(1000, 620)
        if receipt.added or receipt.updated:
            self.body.addWidget(
                Label(tr("The wrong file? Choose Study, then Undo an import."), "muted")
            )
        self.add_buttons(tr("Close"), cancel=False)

    def _save(self) -> None:
        formats = "Excel workbook (*.xlsx);;CSV (*.csv)"
        if path := pick_save(self, tr("Save rejected rows"), "Rejected rows.xlsx", formats):
            rejected = self._rejected
            run_modal(
                self,
                tr("Saving the rejected rows"),
                lambda progress: rejected.save(path, progress),
                lambda _: self._advice.setText(
                    tr("Saved as {name}. Mend it, then import it.", name=path.name)
                ),
            )


_HEADERS = {
    "at": tr("When"),
    "who": tr("Who"),
    "kind": tr("What"),
    "file": tr("File"),
    "summary": tr("Result"),
}
_PROMISE = tr(
    "What it added is taken out, and what it changed is put back. Whatever has been "
    "corrected or reviewed since stays, and so do withdrawals."
)


class _Row(NamedTuple):
    number: int
    at: str
    who: str
    kind: str
    file: str
    summary: str


class ImportHistory(Dialog):
    def __init__(self, parent: QWidget, study: Study) -> None:
        super().__init__(parent, tr("Past imports"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(900, 460)
        self._study = study
        self.news = Banner()
        self.table = FrameTable(tr("Past imports"), searchable=False, saveable=False)
        self.undo = Button(tr("Undo this import…"), self._undo)
        self.table.selection_changed.connect(self._selection_changed)
        self.body.addWidget(self.news)
        self.body.addWidget(self.table, 1)
        self.add_buttons(tr("Close"), cancel=False)
        self.add_extra(self.undo)
        if not self._reload():
            self.news.say(tr("There is no import to undo."))

    def _reload(self) -> int:
        entries = wait_for(lambda: past_imports(self._study))
        rows = [_Row(*(getattr(entry, name) for name in _Row._fields)) for entry in entries]
        self.table.set_rows(rows, _HEADERS, {"kind": tr}, stretch="summary")
        self.table.view.selectRow(0)
        self._selection_changed()
        return len(entries)

    def _selection_changed(self) -> None:
        self.undo.setEnabled(bool(self.table.selected_rows()))

    def _undo(self) -> None:
        study, chosen = self._study, self.table.selected_rows()[0]
        title = tr("Undo the import of {kind} of {at}?", kind=tr(chosen.kind), at=chosen.at)
        if confirm(self, title, _PROMISE, tr("Undo import"), danger=True):
            run_modal(
                self,
                tr("Undoing the import"),
                lambda _: undo_import(study, chosen.number),
                self._undone,
                cancellable=False,
            )

    def _undone(self, undone: UndoneImport) -> None:
        self._reload()
        self.news.say(undone.text(), "good")
