"""Importing any table: a preview whose matching of columns the user can correct."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QSpinBox, QWidget

from core.i18n import Message, phrases
from core.progress import Progress
from core.study import Study
from core.survey import remember_matching, with_memory
from core.tables import (
    MAX_ROWS,
    READABLE_SUFFIXES,
    SHEET_NAME,
    TITLE_ABOVE,
    AmbiguousDates,
    Column,
    Matching,
    Preview,
    Previewer,
    Receipt,
    UnknownValue,
    UnknownValues,
)
from gui.exchange.import_history import ImportReceipt
from gui.exchange.matching_table import MatchingTable, Pairing
from gui.exchange.values_dialog import ValuesDialog
from gui.kit.dialogs import Dialog, message_of
from gui.kit.files import pick_file, pick_save
from gui.kit.language import tr
from gui.kit.layout import STRETCH, row
from gui.kit.progress import run_modal
from gui.kit.tasks import Latest, wait_for
from gui.kit.widgets import Banner, Button, choice, labelled

Job = Callable[[Matching, Progress], Any]

_HEADERS = [tr("Column in the file"), tr("Read as"), tr("First values")]
_DATE_ORDERS = [
    (tr("Decide from the file"), None),
    (tr("Day first: 31/12/2024"), True),
    (tr("Month first: 12/31/2024"), False),
]


def choose_table(parent: QWidget, title: str) -> Path | None:
    patterns = " ".join(f"*{suffix}" for suffix in READABLE_SUFFIXES)
    return pick_file(parent, title, f"Tables ({patterns});;All files (*)")


class ImportDialog(Dialog):
    """Runs `job(matching, progress)` once the user agrees, and shows any `Receipt` from it."""

    imported = Signal(object)
    """What the job returned."""

    def __init__(
        self,
        parent: QWidget | None,
        *,
        title: str,
        noun: str,
        path: Path,
        columns: Sequence[Column],
        study: Study | None,
        job: Job,
        options: QWidget | None = None,
        action: str = Message("Import"),
    ) -> None:
        super().__init__(parent, f"{title}: {path.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(900, 640)
        self._noun, self._study, self._job = noun, study, job
        self._action = action
        self._columns, self._matching = wait_for(
            lambda: with_memory(study, columns, None, stores=action == "Import")
        )
        self._previewer = Previewer(path, self._columns)
        self._previewing = Latest(self)
        self._preview: Preview | None = None
        self._sheet_choices: list[tuple[str | None, tuple[str, ...]]] = []

        self.verdict = Banner(tr("Reading the file…"))
        self.table = MatchingTable(tr("Columns of the file"), list(map(tr, _HEADERS)))
        self._fields: dict[str | None, str] = {None: tr("Not used")}
        for column in sorted(columns, key=lambda each: (not each.is_id, each.name[-1].isdigit())):
            self._fields[column.name] = _title(column)
        self.table.picked.connect(self._correct)
        self.unused = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.unused.setAccessibleName(tr("What is not stored"))
        self.unused.hide()
        self.sheet = choice([], tr("Sheet"))
        self.sheet.activated.connect(self._choose_sheets)
        self.header_row = QSpinBox(minimum=1, maximum=MAX_ROWS)
        self.header_row.setKeyboardTracking(False)
        self.header_row.valueChanged.connect(lambda n: self._move(self._matching.sheet, n))
        self.dates = choice(_DATE_ORDERS, tr("Dates"), lambda order: self._change(day_first=order))
        self.blanks = QCheckBox(tr("Blanks repeat the cell above"))
        self.blanks.hide()
        self.blanks.toggled.connect(lambda checked: self._change(blanks_repeat=checked))
        self._sheet_field = _field(tr("Sheet"), self.sheet)
        self._dates_field = _field(tr("Dates"), self.dates)
        self._sheet_field.hide()
        self._dates_field.hide()
        settings = [self._sheet_field, _field(tr("Header row"), self.header_row), self._dates_field]
        self.body.addWidget(self.verdict)
        self.body.addWidget(self.blanks)
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self.unused)
        self.body.addLayout(row(*filter(None, [options]), STRETCH, *settings, spacing=12))
        self.button = self.add_buttons(action, self._start)
        tip = tr("Save this matching for the command line's --matching.")
        self._save = Button(tr("Save matching…"), self._save_matching, "quiet", tip=tip)
        self._review = Button(tr("Values…"), self._review_values, "quiet")
        self.add_extra(self._review)
        self.add_extra(self._save)
        self._change()

    def done(self, result: int) -> None:
        self._previewing.cancel()
        super().done(result)

    def _correct(self, row: int, field: str | None) -> None:
        self._change(columns={**self._matching.columns, self._headers[row]: field})

    def _choose_sheets(self, index: int) -> None:
        sheet, without = self._sheet_choices[index]
        self._matching = replace(self._matching, without_sheets=without)
        if sheet == self._matching.sheet:
            self._change()
        else:
            self._move(sheet, None)

    def _offer_sheets(self, preview: Preview) -> None:
        """All of them, any one, or those that are read now but for one more."""
        without = self._matching.without_sheets
        fewer = [(*without, name) for name in preview.sheets_read if len(preview.sheets_read) > 1]
        self._sheet_choices = [(name, ()) for name in (None, *preview.sheets)]
        choices = self._sheet_choices
        choices += [(None, names) for names in (without, *fewer) if names]
        self.sheet.clear()
        for name, names in choices:
            label = tr("All but {sheets}", sheets=", ".join(names)) if names else name
            self.sheet.addItem(label or tr("All that match"), name)
        self.sheet.setCurrentIndex(choices.index((self._matching.sheet, without)))

    def _move(self, sheet: str | None, header_row: int | None) -> None:
        """Corrections name headers, so they do not carry over to another sheet or row."""
        self._change(sheet=sheet, header_row=header_row, columns={})

    def _change(self, **changes: Any) -> None:
        matching = self._matching = replace(self._matching, **changes)
        previewer = self._previewer
        self._preview = None
        self.button.setEnabled(False)
        self._save.setEnabled(False)
        self._review.hide()
        self.complain("")
        self._previewing.run(
            lambda progress: previewer.preview(matching, progress),
            self._present,
            failed=self._unreadable,
        )

    def _present(self, preview: Preview) -> None:
        self._preview = preview
        self._headers = [column.header for column in preview.columns]
        self.table.present(
            [
                Pairing(c.header, c.field, self._fields, "  ·  ".join(c.examples))
                for c in preview.columns
            ]
        )
        self._offer_sheets(preview)
        account = preview.account  # Its warnings are in the verdict.
        self.unused.setPlainText("\n".join(n for n in account.notes() if n not in account.warnings))
        height = min(self.unused.blockCount() + 1, 4) * self.fontMetrics().lineSpacing()
        self.unused.setFixedHeight(height + 20)
        self.unused.setVisible(bool(self.unused.toPlainText()))
        self._review.setVisible(bool(preview.account.values))
        self._sheet_field.setVisible(len(preview.sheets) > 1)
        self.header_row.blockSignals(True)
        self.header_row.setValue(preview.header_row)
        self.header_row.blockSignals(False)
        if preview.account.blanks_unclear:
            self.blanks.show()
        if preview.dates_unclear:
            self._dates_field.show()
        tone = "danger" if preview.refusal else "warning" if preview.warnings() else "good"
        lines = [preview.refusal] if preview.refusal else [preview.summary(), *preview.warnings()]
        self.verdict.say(phrases(*lines, separator="\n"), tone)
        self.button.setEnabled(preview.refusal is None)
        self._save.setEnabled(True)

    def _unreadable(self, error: Exception) -> None:
        self.table.present([])
        self.verdict.say(message_of(error), "danger")

    def _review_values(self) -> None:
        assert self._preview
        if self._ask_about(self._preview.account.values, tr("OK")):
            self._change()

    def _ask_about(self, values: Sequence[UnknownValue], action: str) -> bool:
        dialog = ValuesDialog(self, values, self._columns, action)
        if agreed := dialog.ask():
            self._matching = replace(self._matching, values=dialog.answers())
        return agreed

    def _start(self, ask: bool = True) -> None:
        assert self._preview
        study, job, layout = self._study, self._job, self._preview.layout_key
        matching = replace(self._matching, ask=ask)

        def work(progress: Progress) -> Any:
            result = job(matching, progress)
            if study:
                remember_matching(study, layout, matching.columns)
            return result

        run_modal(self, tr("Reading the file"), work, self._finish, failed=self._refused)

    def _refused(self, error: Exception) -> None:
        if isinstance(error, UnknownValues):
            if self._ask_about(error.values, self._action):
                self._start(ask=False)
            return
        if isinstance(error, AmbiguousDates):
            self._dates_field.show()
            self.dates.setFocus()
        self.fail(error)

    def _finish(self, result: Any) -> None:
        self.accept()
        if isinstance(result, Receipt):
            ImportReceipt(self.parentWidget(), result, self._noun).open()
        self.imported.emit(result)

    def _save_matching(self) -> None:
        preview = self._preview
        if preview and (
            path := pick_save(self, tr("Save matching"), "matching.json", "JSON (*.json)")
        ):
            unused = [(SHEET_NAME, None), (TITLE_ABOVE, None)]
            columns = {
                c.header: c.field for c in preview.columns if (c.header, c.field) not in unused
            }
            replace(self._matching, columns=columns).save(path)


def _title(column: Column) -> str:
    """Factors are known by their number as much as by their name."""
    numbered = column.label and column.name[-1].isdigit()
    return f"{column.label} ({column.name})" if numbered else tr(column.title)


def _field(label: str, control: QWidget) -> QWidget:
    field = QWidget()
    field.setLayout(labelled(label, control))
    return field
