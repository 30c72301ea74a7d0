"""The imports that stand, any of which can be undone."""

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from core.study import Study, UndoneImport, past_imports, undo_import
from gui.kit.dialogs import Dialog, confirm
from gui.kit.progress import run_modal
from gui.kit.table import FrameTable
from gui.kit.tasks import wait_for
from gui.kit.widgets import Banner, Button

_HEADERS = {"at": "When", "who": "Who", "kind": "What", "file": "File", "summary": "Result"}
_PROMISE = (
    "What it added is taken out, and what it changed is put back. Whatever has been corrected or "
    "reviewed since stays, and so do withdrawals."
)


class ImportHistory(Dialog):
    def __init__(self, parent: QWidget, study: Study) -> None:
        super().__init__(parent, "Past imports")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(900, 460)
        self._study = study
        self.news = Banner()
        self.table = FrameTable("Past imports", searchable=False, saveable=False)
        self.undo = Button("Undo this import…", self._undo)
        self.table.selection_changed.connect(self._selection_changed)
        self.body.addWidget(self.news)
        self.body.addWidget(self.table, 1)
        self.add_buttons("Close", cancel=False)
        self.add_extra(self.undo)
        if not self._reload():
            self.news.say("There is no import to undo.")

    def _reload(self) -> int:
        entries = wait_for(lambda: past_imports(self._study))
        rows = [[getattr(entry, name) for name in _HEADERS] for entry in entries]
        frame = pd.DataFrame(rows, [entry.number for entry in entries], list(_HEADERS))
        self.table.set_frame(frame, _HEADERS, stretch="summary")
        self.table.view.selectRow(0)
        self._selection_changed()
        return len(entries)

    def _selection_changed(self) -> None:
        self.undo.setEnabled(not self.table.selected().empty)

    def _undo(self) -> None:
        study, chosen = self._study, self.table.selected().iloc[0]
        title = f"Undo the import of {chosen['kind']} of {chosen['at']}?"
        if confirm(self, title, _PROMISE, "Undo import", danger=True):
            run_modal(
                self,
                "Undoing the import",
                lambda _: undo_import(study, int(chosen.name)),
                self._undone,
                cancellable=False,
            )

    def _undone(self, undone: UndoneImport) -> None:
        self._reload()
        self.news.say(undone.text(), "good")
