"""The roster, to search and correct."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from core.study import Study
from core.survey import (
    ROSTER_LABELS,
    STRATUM,
    all_mines,
    correct_worker,
    designations,
    remove_workers,
    roster_table,
)
from gui.fieldwork.planning import ask_roster
from gui.kit.dialogs import Dialog, confirm
from gui.kit.language import tr
from gui.kit.layout import STRETCH, row
from gui.kit.progress import run_modal
from gui.kit.table import FrameTable
from gui.kit.tasks import wait_for
from gui.kit.widgets import Banner, Button, choice, labelled
from gui.lists.mine_picker import MinePicker

_NO_ROSTER = tr("There is no roster yet. Import one, or add workers one by one.")
_HEADERS = ROSTER_LABELS | {"number": tr("Number"), "father": tr("Father or husband")}


class RosterDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study) -> None:
        super().__init__(parent, tr("Roster"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1100, 620)
        self._study = study
        self.table = FrameTable(tr("Roster"), multiple=True)
        self.table.selection_changed.connect(self._selection_changed)
        self.table.activated.connect(lambda worker: self._edit(worker.to_dict()))
        self._correcting = Button(
            tr("Correct…"), lambda: self._edit(self.table.selected().iloc[0].to_dict())
        )
        self._removing = Button(tr("Take off the roster…"), self._remove)
        adding = Button(tr("Add a worker…"), lambda: self._edit({}), icon="plus")
        importing = Button(tr("Import a roster…"), self._import)
        self._empty = Banner()
        self.body.addWidget(self._empty)
        self.body.addWidget(self.table, 1)
        self.body.addLayout(row(importing, adding, self._correcting, self._removing, STRETCH))
        self.add_buttons(tr("Close"), cancel=False)
        self._reload()

    def _reload(self, _: object = None) -> None:
        roster = wait_for(lambda: roster_table(self._study))
        used = [
            name for name in roster if name in ("number", STRATUM) or (roster[name] != "").any()
        ]
        self._has_workers = not roster.empty
        self._empty.say(_NO_ROSTER if roster.empty else "")
        self.table.set_frame(roster, _HEADERS, columns=used)
        self._selection_changed()

    def _import(self) -> None:
        if dialog := ask_roster(self, self._study, has_roster=self._has_workers):
            dialog.imported.connect(self._reload)

    def _selection_changed(self) -> None:
        self._correcting.setEnabled(len(self.table.selected()) == 1)
        self._removing.setEnabled(not self.table.selected().empty)

    def _edit(self, worker: dict[str, str]) -> None:
        if WorkerDialog(self, self._study, worker).ask():
            self._reload()

    def _remove(self) -> None:
        study, numbers = self._study, list(self.table.selected()["number"])
        title = tr(
            "Take {count:,} worker off the roster?",
            "Take {count:,} workers off the roster?",
            count=len(numbers),
        )
        text = tr("Their interviews stay, and so do samples that were already drawn.")
        if confirm(self, title, text, tr("Take off"), danger=True):
            _save(self, lambda: remove_workers(study, numbers), self._reload)


class WorkerDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study, worker: dict[str, str]) -> None:
        super().__init__(parent, tr("Correct a worker") if worker else tr("Add a worker"))
        self.setMinimumWidth(620)
        self._study, self._number = study, worker.get("number", "")
        strata, mines = wait_for(lambda: (designations(study), all_mines(study)))
        self.designation = choice(
            [(label, value) for value, label in strata.items()], tr("Designation")
        )
        self.designation.setCurrentIndex(self.designation.findText(worker.get(STRATUM, "")))
        self.fields: dict[str, QLineEdit | MinePicker] = {}
        grid = QGridLayout()
        grid.setSpacing(10)
        for place, (name, label) in enumerate(ROSTER_LABELS.items()):
            text = worker.get(name, "")
            if name != STRATUM:
                self.fields[name] = MinePicker(text, mines) if name == "mine" else QLineEdit(text)
            grid.addLayout(
                labelled(tr(label), self.fields.get(name, self.designation)), *divmod(place, 2)
            )
        self.body.addLayout(grid)
        self.add_buttons(tr("Save"), self._store)

    def _store(self) -> None:
        study, details = self._study, {name: field.text() for name, field in self.fields.items()}
        details |= {STRATUM: value} if (value := self.designation.currentData()) else {}
        _save(self, lambda: correct_worker(study, self._number, details), lambda _: self.accept())


def _save(dialog: Dialog, write: Callable[[], None], done: Callable[[None], object]) -> None:
    run_modal(dialog, tr("Saving"), lambda _: write(), done, failed=dialog.fail, cancellable=False)
