"""What an import did, and the rows that it rejected."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from core.tables import Receipt
from gui.kit.dialogs import Dialog
from gui.kit.files import pick_save
from gui.kit.progress import run_modal
from gui.kit.table import FrameTable
from gui.kit.widgets import Banner, Button, Label


class ImportReceipt(Dialog):
    def __init__(self, parent: QWidget | None, receipt: Receipt, noun: str) -> None:
        super().__init__(
            parent, "Some rows need mending" if receipt.rejected else "Import finished"
        )
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._rejected = receipt.rejected
        self._outcome = Banner(receipt.summary(noun), "warning" if receipt.rejected else "good")
        self.body.addWidget(self._outcome)
        if receipt.notes:
            self.body.addWidget(Label("\n".join(receipt.notes), "muted", selectable=True))
        if receipt.rejected:
            self.table = FrameTable("Rejected rows", searchable=False, saveable=False)
            self.table.set_frame(receipt.rejected.frame(), stretch="Cause")
            self.body.addWidget(self.table, 1)
            self._advice = Label("Save the rejected rows, mend them, and import that file.")
            self.body.addWidget(self._advice)
            self.add_extra(Button("Save rejected rows…", self._save, icon="save"))
            self.resize(860, 520)
        if receipt.added or receipt.updated:
            self.body.addWidget(
                Label("The wrong file? Choose Study, then Undo an import.", "muted")
            )
        self.add_buttons("Close", cancel=False)

    def _save(self) -> None:
        formats = "Excel workbook (*.xlsx);;CSV (*.csv)"
        if path := pick_save(self, "Save rejected rows", "Rejected rows.xlsx", formats):
            rejected = self._rejected
            run_modal(
                self,
                "Saving the rejected rows",
                lambda progress: rejected.save(path, progress),
                lambda _: self._advice.setText(f"Saved as {path.name}. Mend it, then import it."),
            )
