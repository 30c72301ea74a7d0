"""The laptops: making their field packs, and looking up their passphrases."""

from collections.abc import Callable
from functools import partial

import pandas as pd
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from core.fieldwork import OfficeView, Pack, look_up_passphrase, make_packs
from core.i18n import phrases
from core.study import Study
from core.survey import LONGEST_NAME
from gui.fieldwork.shared import Grid
from gui.kit.cells import Format
from gui.kit.dialogs import Dialog
from gui.kit.files import pick_folder
from gui.kit.language import tr
from gui.kit.layout import STRETCH, column, page, row
from gui.kit.progress import submit
from gui.kit.table import FrameTable
from gui.kit.tasks import wait_for
from gui.kit.widgets import Button, EmptyState, Label, choice

_HEADERS = {
    "laptop": tr("Laptop"),
    "mine": tr("Stays at"),
    "target": tr("Target"),
    "interviewed": tr("Interviewed"),
    "refused": tr("Refused"),
    "absent": tr("Absent"),
    "pack": tr("Field pack"),
    "last_merged": tr("Last merged"),
}
_KEEP_APART = tr("Tell it to the interviewer. It must never travel with the stick or the laptop.")


class PacksDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study, view: OfficeView) -> None:
        text: str = tr(
            "Each laptop gets the questionnaire and its own share of the work, and no answers."
        )
        if view.tally.plan.postings:
            text = phrases(
                text,
                tr(
                    "Changing the laptops, or evening out, moves workers between lists: merge the "
                    "laptops' returns first."
                ),
            )
        super().__init__(parent, tr("Make field packs"), text)
        self._parent, self._study, self._mines = parent, study, view.mines
        self.rows: list[tuple[QLineEdit, QComboBox, QCheckBox]] = []
        self._packs: list[Pack] = []
        self._grid = Grid(tr("Laptop"), tr("Stays at"), "")
        self.body.addWidget(self._grid.area, 1)
        self.even_out = QCheckBox(tr("Even out the workers not yet seen among the laptops"))
        self.body.addWidget(self.even_out)
        self.even_out.setVisible(bool(view.tally.plan.postings) and view.tally.plan.drawn)
        for name in view.laptops["laptop"]:
            self._add(name, view.postings.get(name)).setReadOnly(True)
        if not self.rows:
            self._add_new()
        self.add_buttons(tr("Save the packs…"), self._save)
        self.add_extra(Button(tr("Add a laptop"), self._add_new, icon="plus"))
        self.resize(620, 420)

    def run(self) -> None:
        if self.ask():
            _show_passphrases(self._parent, self._packs)

    def _add_new(self) -> None:
        line = self._add(f"Laptop {len(self.rows) + 1}", "")
        line.selectAll()
        line.setFocus()

    def _add(self, name: str, mine: str | None) -> QLineEdit:
        line = QLineEdit(name, maxLength=LONGEST_NAME)
        line.setAccessibleName(tr("Laptop"))
        mines = choice(
            [(tr("Any mine"), ""), *((each, each) for each in self._mines)], tr("Stays at")
        )
        mines.setCurrentIndex(max(0, mines.findData(mine)))
        in_use = QCheckBox(tr("In use"))
        in_use.setChecked(mine is not None)
        self.rows.append((line, mines, in_use))
        self._grid.add_row(self.rows[-1])
        return line

    def _save(self) -> None:
        chosen = [
            (name.text(), mine.currentData()) for name, mine, use in self.rows if use.isChecked()
        ]
        even_out = self.even_out.isChecked()
        if not chosen:
            self.complain(tr("Tick at least one laptop."))
        elif folder := pick_folder(self, tr("Choose the USB stick, or a folder, for the packs")):
            work = partial(make_packs, self._study, folder, chosen, even_out)
            submit(self, tr("Making field packs"), work, self._packs.extend)


def _show_passphrases(parent: QWidget, packs: list[Pack]) -> None:
    text = tr(
        "They are in {folder}. Each laptop has its own passphrase, which you can look up "
        "again under Laptops. {keep_apart}",
        folder=packs[0].path.parent,
        keep_apart=_KEEP_APART,
    )
    dialog = Dialog(parent, tr("The field packs are ready"), text)
    grid = Grid(tr("Laptop"), tr("Target"), tr("Passphrase"))
    for pack in packs:
        secret = Label(pack.passphrase, "strong", wrap=False, selectable=True)
        grid.add_row([Label(pack.laptop), Label(f"{pack.assigned:,}"), secret])
    dialog.body.addWidget(grid.area, 1)
    dialog.add_buttons(tr("Close"), cancel=False)
    dialog.resize(600, min(600, 250 + 26 * len(packs)))
    dialog.ask()


class LaptopTable(QWidget):
    def __init__(self, study: Study, make: Callable[[], object]) -> None:
        super().__init__()
        self._study = study
        self.table = FrameTable(tr("Laptops"), searchable=False, saveable=False)
        self._look_up = Button(tr("Look up its passphrase"), self._show_passphrase, icon="lock")
        self.table.selection_changed.connect(self._enable)
        self.table.activated.connect(self._show_passphrase)
        self._full = page(self.table, row(self._look_up, STRETCH), spacing=8)
        self._empty = EmptyState(
            tr("No laptops yet"),
            tr("Make a field pack for each interviewer's laptop. They join from it, and start."),
            Button(tr("Make field packs…"), make),
            icon="stick",
        )
        self.setLayout(column(self._full, self._empty))

    def show_rows(self, laptops: pd.DataFrame) -> None:
        formats: dict[str, Format] = {"mine": lambda mine: mine or tr("Any mine"), "pack": tr}
        self.table.set_frame(laptops, _HEADERS, formats, list(_HEADERS))
        self._full.setVisible(len(laptops) > 0)
        self._empty.setVisible(not len(laptops))
        self._enable()

    def _enable(self) -> None:
        self._look_up.setEnabled(len(self.table.selected()) > 0)

    def _show_passphrase(self) -> None:
        name = self.table.selected()["laptop"].iloc[0]
        passphrase = wait_for(lambda: look_up_passphrase(self._study, name))
        dialog = Dialog(self, tr("The passphrase of {name}", name=name), _KEEP_APART)
        dialog.body.addWidget(Label(passphrase, "title", selectable=True))
        dialog.add_buttons(tr("Close"), cancel=False)
        dialog.ask()
