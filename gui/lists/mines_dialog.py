"""The list of mines: adding, renaming and merging."""

from collections.abc import Callable
from dataclasses import astuple

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from core.i18n import Message
from core.study import Study
from core.survey import (
    add_mine,
    describe_mines,
    merge_mines,
    remove_mine,
    rename_mine,
    similar_mine,
)
from gui.kit.dialogs import Dialog, ask_text
from gui.kit.language import tr
from gui.kit.layout import STRETCH, row
from gui.kit.progress import run_modal
from gui.kit.table import FrameTable
from gui.kit.tasks import wait_for
from gui.kit.widgets import Button, choice

_COLUMNS = [Message("Mine"), Message("Workers"), Message("Interviews"), Message("Incidents")]


class MinesDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study) -> None:
        super().__init__(
            parent,
            tr("Mines"),
            tr("The roster, the interviews and the incidents share this one list."),
        )
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(640, 460)
        self._study = study
        self.table = FrameTable(tr("Mines"), searchable=False, saveable=False)
        self.table.selection_changed.connect(self._selection_changed)
        self._renaming = Button(tr("Rename…"), self._rename)
        self._merging = Button(tr("Merge into another…"), self._merge)
        self._removing = Button(tr("Remove"), self._remove)
        self.body.addWidget(self.table, 1)
        adding = Button(tr("Add…"), self._add, icon="plus")
        self.body.addLayout(row(adding, self._renaming, self._merging, self._removing, STRETCH))
        self.add_buttons(tr("Close"), cancel=False)
        self._reload()

    def _reload(self, _: object = None) -> None:
        mines = wait_for(lambda: describe_mines(self._study))
        self._names = [mine.name for mine in mines]
        self.table.set_frame(
            pd.DataFrame(map(astuple, mines), self._names, _COLUMNS), stretch="Mine"
        )
        self.complain("")
        self._selection_changed()

    def _selection_changed(self) -> None:
        chosen = self.table.selected()
        self._chosen = next(iter(chosen.index), "")
        self._renaming.setEnabled(bool(self._chosen))
        self._merging.setEnabled(bool(self._chosen) and len(self._names) > 1)
        self._removing.setEnabled(bool(self._chosen) and not chosen[_COLUMNS[1:]].any(axis=None))

    def _change(self, change: Callable[..., object], *names: str) -> None:
        study = self._study
        run_modal(
            self,
            tr("Saving"),
            lambda _: change(study, *names),
            self._reload,
            failed=self.fail,
            cancellable=False,
        )

    def _add(self) -> None:
        if name := ask_text(self, tr("Add a mine"), tr("Its name"), tr("Add")):
            self._change(add_mine, name)

    def _rename(self) -> None:
        old = self._chosen
        if name := ask_text(self, tr("Rename {old}", old=old), tr("New name"), tr("Rename"), old):
            self._change(rename_mine, old, name)

    def _remove(self) -> None:
        self._change(remove_mine, self._chosen)

    def _merge(self) -> None:
        name = self._chosen
        others = [other for other in self._names if other != name]
        dialog = Dialog(
            self,
            tr("Merge {name}", name=name),
            tr(
                "Its workers, interviews, incidents and hours move to the other mine, and files "
                "that use this name will reach that one. Only restoring a backup parts them again."
            ),
        )
        into = choice([(other, other) for other in others], tr("Into"))
        into.setCurrentIndex(into.findData(similar_mine(name, others)))
        dialog.add_field(tr("Into"), into)
        button = dialog.add_buttons(tr("Merge"), danger=True)
        button.setEnabled(into.currentIndex() >= 0)
        into.currentIndexChanged.connect(lambda: button.setEnabled(True))
        if dialog.ask():
            self._change(merge_mines, name, into.currentData())
