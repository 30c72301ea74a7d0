"""The Register tab: every incident of the study, to search, complete and correct."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.injury import (
    HEADERS,
    Showing,
    delete_incident,
    find_incident,
    list_incidents,
)
from core.study import Study
from gui.injuries.incident_dialog import IncidentDialog
from gui.kit.cells import Cells
from gui.kit.dialogs import confirm
from gui.kit.layout import STRETCH, column, page, row
from gui.kit.screen import toast
from gui.kit.table import FrameTable
from gui.kit.tasks import Latest, wait_for
from gui.kit.widgets import Button, EmptyState, Label, choice

_HINT = "Choose an incident to read it here. Press Enter to record how it ended."
_LONGEST_STORY = 600
_SHOWN = ("number", "date", "narrative", "outcome", "days_lost", "status")
_SHOWN_IF_USED = ("mine", "document_no")


class _RegisterTable(FrameTable):
    def for_saving(self, cells: Cells, rows: np.ndarray) -> pd.DataFrame:
        """Every field, where the screen has room for a few."""
        return cells.frame.iloc[rows].rename(columns=HEADERS)


class RegisterTab(QWidget):
    predict = Signal(object)
    """Asks for a prediction for this incident."""

    def __init__(self, study: Study, import_file: Callable[[], object]) -> None:
        super().__init__()
        self._study = study
        self._listing = Latest(self)
        self.table = _RegisterTable("Incidents")
        options = [(showing.value, showing.value) for showing in Showing]
        self.showing = choice(options, "Show", lambda _: self.reload())
        self.table.add_filter(self.showing)
        self._on_selection = [
            Button("Record outcome or correct…", self._edit),
            Button("Predict for it", self._predict),
            Button("Delete…", self._delete, "danger"),
        ]
        self._story = Label(role="muted", selectable=True)
        self._story.setFixedHeight(2 * self._story.fontMetrics().lineSpacing() + 2)
        self._story.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._story.setAlignment(Qt.AlignmentFlag.AlignTop)
        add = Button("New incident…", self.enter, "primary", "plus")
        self._full = page(
            self.table, self._story, row(add, STRETCH, *self._on_selection), spacing=8
        )
        self._empty = EmptyState(
            "No incidents yet",
            "Import your mine's register or MSHA's accident file, or enter incidents as they "
            "happen. They become the similar cases beside a prediction, and teach the model.",
            Button("Import a file…", import_file, "primary"),
            Button("Enter one by hand…", self.enter),
            icon="injuries",
        )
        self.setLayout(column(self._full, self._empty))
        self._full.hide()
        self._empty.hide()
        self.table.selection_changed.connect(self._selection_changed)
        self.table.activated.connect(lambda _: self._edit())
        self._selection_changed()

    def present(self, incidents: int) -> None:
        self._full.setVisible(incidents > 0)
        self._empty.setVisible(incidents == 0)

    def enter(self, incident: dict[str, object] | None = None) -> bool:
        dialog = IncidentDialog(self, self._study, incident or {})
        if saved := dialog.ask():
            toast(self, f"Added incident {dialog.number}.")
        return saved

    def reload(self) -> None:
        study, showing = self._study, Showing(self.showing.currentData())
        self._listing.run(lambda _: list_incidents(study, showing), self._show)

    def _show(self, register: pd.DataFrame) -> None:
        shown = [*_SHOWN, *(name for name in _SHOWN_IF_USED if register[name].count())]
        self.table.set_frame(register, HEADERS, columns=shown, stretch="narrative")
        self._selection_changed()

    def _selected(self) -> int | None:
        return next(map(int, self.table.selected().index), None)

    def _selection_changed(self) -> None:
        chosen = self.table.selected()
        self._story.setText(next(iter(chosen.get("narrative", ())), _HINT)[:_LONGEST_STORY])
        for button in self._on_selection:
            button.setEnabled(not chosen.empty)

    def _edit(self) -> None:
        if (number := self._selected()) is not None:
            incident = wait_for(lambda: find_incident(self._study, number))
            if IncidentDialog(self, self._study, incident, number).ask():
                toast(self, f"Saved incident {number}.")

    def _predict(self) -> None:
        if (number := self._selected()) is not None:
            self.predict.emit(wait_for(lambda: find_incident(self._study, number)))

    def _delete(self) -> None:
        number = self._selected()
        text = "It leaves the register. A file that holds it would bring it back if imported again."
        if number is not None and confirm(self, f"Delete incident {number}?", text, "Delete", True):
            wait_for(lambda: delete_incident(self._study, number))
