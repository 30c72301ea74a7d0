"""Merging returns: the preview, the receipt, past merges and undo."""

from pathlib import Path

import pandas as pd
from PySide6.QtWidgets import QWidget

from core.fieldwork import MergeReceipt, Return, merge, preview_merge, read_returns, undo_merge
from core.files import RETURN_SUFFIX, STUDY_SUFFIX
from core.progress import Progress
from core.study import Study
from gui.kit.dialogs import Dialog, confirm, inform
from gui.kit.files import pick_files
from gui.kit.language import tr
from gui.kit.layout import STRETCH, column, page, row, scrolling
from gui.kit.progress import run_modal
from gui.kit.table import FrameTable
from gui.kit.widgets import Banner, Button, EmptyState, Label
from gui.responses.conflicts import settle_conflicts

_FILTER = f"Returns and laptops' studies (*{RETURN_SUFFIX} *{STUDY_SUFFIX});;All files (*)"
_HISTORY_HEADERS = {
    "at": tr("When"),
    "who": tr("Who"),
    "laptops": tr("Laptops"),
    "added": tr("New interviews"),
    "corrected": tr("Corrections"),
    "conflicts": tr("New conflicts"),
}
_FRAME_PIXELS = 135
"""The height of a dialog's heading, buttons and margins."""


def merge_returns(parent: QWidget, study: Study, paths: list[Path] | None = None) -> None:
    """Preview, merge if the officer agrees, and show the receipt."""
    if not (files := paths or pick_files(parent, tr("Choose the returns to merge"), _FILTER)):
        return

    def rehearse(progress: Progress) -> tuple[list[Return], MergeReceipt]:
        returns = read_returns(study, files, progress.part(0, 0.6))
        return returns, preview_merge(study, returns, progress.part(0.6, 1))

    def offer(rehearsed: tuple[list[Return], MergeReceipt]) -> None:
        returns, preview = rehearsed
        dialog = MergeDialog(parent, tr("Before merging"), preview)
        dialog.add_buttons(tr("Merge") if preview.changes else tr("Close"), cancel=preview.changes)
        if dialog.ask() and preview.changes:
            run_modal(
                parent, tr("Merging"), lambda progress: merge(study, returns, progress), report
            )

    def report(receipt: MergeReceipt) -> None:
        dialog = MergeDialog(parent, tr("Merged"), receipt)
        dialog.add_buttons(
            tr("Settle the conflicts") if receipt.conflicts else tr("Close"), cancel=False
        )
        if receipt.conflicts:
            dialog.add_extra(Button(tr("Later"), dialog.reject))
        if dialog.ask() and receipt.conflicts:
            settle_conflicts(parent, study)

    run_modal(parent, tr("Reading the returns"), rehearse, offer)


class MergeDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, receipt: MergeReceipt) -> None:
        super().__init__(parent, title)
        files = pd.DataFrame([file for file in receipt.files if not file.problem])
        content = column(Label(receipt.headline, "title"), spacing=8)
        if receipt.problems:
            content.addWidget(Banner("\n".join([tr("Not merged:"), *receipt.problems]), "danger"))
        for line in receipt.details():
            content.addWidget(Label(line, selectable=True))
        if len(files):
            table = FrameTable(tr("Files"), searchable=False, saveable=False, fit_rows=True)
            headers = {
                "file": tr("File"),
                "laptop": tr("Laptop"),
                "interviews": tr("Interviews"),
                "added": tr("New"),
            }
            table.set_frame(files, headers, columns=list(headers), stretch="file")
            content.addWidget(table)
        whole = page(content, STRETCH)
        self.body.addWidget(scrolling(whole))
        self.resize(720, min(640, _FRAME_PIXELS + whole.heightForWidth(660)))


class MergeHistory(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._receipts: list[MergeReceipt] = []
        self.table = FrameTable(tr("Merges"), searchable=False, saveable=False)
        self.table.activated.connect(self._show_receipt)
        buttons = row(
            Button(tr("Show the receipt"), self._show_receipt),
            Button(tr("Undo the latest merge…"), self._undo),
            STRETCH,
        )
        self._full = page(self.table, buttons, spacing=8)
        self._empty = EmptyState(
            tr("Nothing has been merged yet"),
            tr(
                "When interviewers hand in their sticks, drop the files anywhere on this screen. "
                "You see what they hold before anything changes."
            ),
            Button(tr("Choose files…"), lambda: merge_returns(self, study)),
            icon="stick",
        )
        self.setLayout(column(self._full, self._empty))

    def show_rows(self, receipts: list[MergeReceipt]) -> None:
        self._receipts = receipts
        rows = [
            (r.at[:16], r.who, _laptops(r), r.added, r.corrected, r.new_conflicts) for r in receipts
        ]
        frame = pd.DataFrame(rows, columns=list(_HISTORY_HEADERS))
        self.table.set_frame(frame, _HISTORY_HEADERS, stretch="laptops")
        self.table.view.selectRow(0)
        self._full.setVisible(bool(receipts))
        self._empty.setVisible(not receipts)

    def _show_receipt(self) -> None:
        receipt = self._receipts[next(iter(self.table.selected().index), 0)]
        dialog = MergeDialog(self, tr("Merged on {at}", at=receipt.at[:16]), receipt)
        dialog.add_buttons(tr("Close"), cancel=False)
        dialog.ask()

    def _undo(self) -> None:
        latest = self._receipts[0]
        text = tr(
            "On {at} it brought {headline}. What it brought is taken out again, but for "
            "withdrawals and for interviews that you have corrected or reviewed since. Merging "
            "the same files again brings it all back.",
            at=latest.at[:16],
            headline=latest.headline,
        )
        if confirm(self, tr("Undo the latest merge?"), text, tr("Undo"), danger=True):
            run_modal(
                self,
                tr("Undoing the merge"),
                lambda _: undo_merge(self._study),
                lambda undone: inform(self, tr("The merge is undone"), undone.text()),
                cancellable=False,
            )


def _laptops(receipt: MergeReceipt) -> str:
    return ", ".join(dict.fromkeys(file.laptop for file in receipt.files if not file.problem))
