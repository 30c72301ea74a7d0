"""The Register tab: every incident, to filter, search, complete, correct and export."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

import pandas as pd
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from core import injury
from core.progress import Progress
from core.study import Study
from gui.actions.dialog import make_action
from gui.incidents.entry.incident_dialog import delete_or_bring_back, open_incident
from gui.incidents.scope import ScopePicker
from gui.kit.files import pick_save
from gui.kit.language import tr
from gui.kit.layout import STRETCH, column, page, row
from gui.kit.progress import run_modal
from gui.kit.screen import toast
from gui.kit.table import FrameTable
from gui.kit.tasks import Latest, wait_for
from gui.kit.widgets import Banner, Button, EmptyState, Label, MenuButton, choice

_LONGEST_STORY = 600
_COLUMNS = (
    *("number", "accident", "date", "narrative", "outcome", "days_lost", "alert", "status"),
    *("mine", "injured_name", "document_no"),
)
_ONLY_IF_USED = ("accident", "mine", "injured_name", "alert", "document_no")

Export = Callable[[Study, pd.DataFrame, Path, Progress], int]
_export_labelled = partial(injury.export_register, labelled=True)


class RegisterTab(QWidget):
    add_person = Signal(int, object)
    """Asks to log another person hurt in this incident, given as its number and its row."""

    def __init__(self, study: Study, *when_empty: QWidget) -> None:
        super().__init__()
        self._study = study
        self._listing = Latest(self)
        self._numbers: Collection[int] | None = None
        self.table = FrameTable(tr("Incidents"), saveable=False)
        self.scope = ScopePicker("all")
        self.showing = choice([], tr("Show"))
        self.showing.setMaximumWidth(190)
        self.alert = choice(_alerts(), tr("Alert"))
        boxes = (self.showing, self.alert)
        for changed in (self.scope.changed, *(box.currentIndexChanged for box in boxes)):
            changed.connect(lambda *_: self.list_cases("", None))
        self.cases = Banner()
        self.cases.add_action(Button(tr("Show all"), lambda: self.list_cases("", None), "quiet"))
        self._filters = page(row(self.table.search, self.scope, self.showing, self.alert, STRETCH))
        exports = [
            (tr("Every field…"), lambda: self._export(_export_labelled, "Register")),
            (tr("In the columns of Form J…"), lambda: self._export(injury.export_form_j, "Form J")),
        ]
        self.table.toolbar.addWidget(MenuButton(tr("Export"), exports, "quiet", "save"))
        self._delete = Button(tr("Delete…"), self._delete_or_bring_back, "danger")
        self._on_selection = [
            Button(tr("Open…"), self._open, "primary"),
            Button(tr("Add a person"), self._add_person),
            Button(tr("Make an action…"), self._make_action),
            self._delete,
        ]
        self._story = Label(role="muted", selectable=True)
        self._story.setFixedHeight(2 * self._story.fontMetrics().lineSpacing() + 2)
        self._story.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._story.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.table.toolbar.setParent(None)  # A small screen has no line to spare for it.
        buttons = row(*self._on_selection, self.table.toolbar)
        buttons.setStretchFactor(self.table.toolbar, 1)
        self._full = page(self._filters, self.cases, self.table, self._story, buttons, spacing=8)
        advice = tr("Log injuries and near misses as they happen, and they are listed here.")
        self._empty = EmptyState(tr("No incidents yet"), advice, *when_empty, icon="incidents")
        self.setLayout(column(self._full, self._empty))
        self._full.hide()
        self._empty.hide()
        self.table.selection_changed.connect(self._selection_changed)
        self.table.activated.connect(lambda _: self._open())
        self._selection_changed()

    def present(self, contents: injury.RegisterContents) -> None:
        has_rows, classes = contents.own or contents.reference, contents.classes
        self.scope.offer(contents)
        self._full.setVisible(has_rows)
        self._empty.setVisible(not has_rows)
        chosen = self.showing.currentData()
        self.showing.blockSignals(True)
        self.showing.clear()
        self.showing.addItem(tr("All incidents"), None)
        for key, label in (injury.SHOWING | {c: injury.outcome_name(c) for c in classes}).items():
            self.showing.addItem(label, key)
        self.showing.insertSeparator(1 + len(injury.SHOWING))
        self.showing.setCurrentIndex(max(0, self.showing.findData(chosen)) if chosen else 0)
        self.showing.blockSignals(False)
        self.reload()

    def list_cases(self, title: str, numbers: Collection[int] | None) -> None:
        """List these incidents under this title in place of the filters, or with None go back."""
        self._numbers = numbers
        self.cases.say(title)
        self._filters.setVisible(numbers is None)
        if numbers is not None:
            self.table.search.clear()
        self.reload()

    def reload(self) -> None:
        study, filters = self._study, (self.showing.currentData(), self.alert.currentData())
        wanted = injury.RegisterFilter(*self.scope.chosen(), *filters)
        if self._numbers is not None:
            wanted = injury.RegisterFilter(numbers=self._numbers)

        def work(_: Progress) -> tuple[pd.DataFrame, list[str]]:
            rows = injury.list_incidents(study, wanted)
            return rows, [n for n in _COLUMNS if n not in _ONLY_IF_USED or rows[n].count()]

        self._listing.run(work, lambda listed: self._show(*listed))

    def _show(self, register: pd.DataFrame, columns: list[str]) -> None:
        wordings = dict.fromkeys(("outcome", "alert", "status"), tr)
        self.table.set_frame(register, injury.HEADERS, wordings, columns, "narrative")
        self.table.prepare_search()
        deleted = self._numbers is None and self.showing.currentData() == "deleted"
        self._delete.setText(tr("Bring back…") if deleted else tr("Delete…"))
        self._selection_changed()

    def _selected(self) -> tuple[int, injury.Incident]:
        number = int(self.table.selected().index[0])
        return number, wait_for(lambda: injury.find_incident(self._study, number))

    def _selection_changed(self) -> None:
        chosen = self.table.selected()
        hint = tr("Choose an incident to read it here. Press Enter to record how it ended.")
        self._story.setText(hint if chosen.empty else chosen["narrative"].iloc[0][:_LONGEST_STORY])
        for button in self._on_selection:
            button.setEnabled(not chosen.empty)

    def _open(self) -> None:
        open_incident(self, self._study, int(self.table.selected().index[0]))

    def _add_person(self) -> None:
        self.add_person.emit(*self._selected())

    def _make_action(self) -> None:
        number, incident = self._selected()
        text = tr(
            "After incident {number}: {cause}", number=number, cause=incident["cause_found"] or ""
        )
        mine, trade = (incident[name] or "" for name in ("mine", "occupation"))
        make_action(self, self._study, text, mine, trade, f"incident {incident['event'] or number}")

    def _delete_or_bring_back(self) -> None:
        delete_or_bring_back(self, self._study, int(self.table.selected().index[0]))

    def _export(self, write: Export, name: str) -> None:
        study, rows = self._study, self.table.visible()
        title = tr("Save the incidents in view, with the names of the injured")
        if path := pick_save(self, title, f"{name}.xlsx", "Excel (*.xlsx);;CSV (*.csv)"):
            saved = tr("Saved {name}", name=path.name)
            run_modal(
                self,
                tr("Saving"),
                lambda p: write(study, rows, path, p),
                lambda _: toast(self, saved),
            )


def _alerts() -> list[tuple[str, str | None]]:
    levels = [(injury.ALERTS[key], key) for key in ("grave", "high_potential")]
    return [(tr("Alert or not"), None), (tr("Any alert"), "any"), *levels]
