"""Incidents on an interviewer's laptop: log one, see any danger in it, and correct it.

Outcomes, charts and exports are the office's, so their libraries stay out of a small memory.
"""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from core import injury
from core.injury import ListedIncident
from core.progress import Progress
from core.study import Study, Topic
from gui.incidents.entry.alert_panel import AlertPanel
from gui.incidents.entry.incident_dialog import delete_or_bring_back, open_incident
from gui.incidents.entry.log_tab import LogTab
from gui.kit.language import tr
from gui.kit.layout import STRETCH, page, row
from gui.kit.screen import Screen
from gui.kit.table import FrameTable
from gui.kit.tasks import wait_for
from gui.kit.widgets import Button, EmptyState, Tabs

_COLUMNS = ("date", "narrative", "outcome", "alert", "injured_name")


class _Loaded(NamedTuple):
    choices: dict[str, list[str]]
    workers: Mapping[str, Mapping[str, str]]
    incidents: list[ListedIncident]


class LaptopIncidentsScreen(Screen):
    topics = frozenset({Topic.INCIDENTS, Topic.INJURY_MODEL, Topic.FIELDWORK})

    def __init__(self, study: Study) -> None:
        super().__init__(study, tr("Incidents"))
        self.log = LogTab(study, AlertPanel())
        self.table = FrameTable(tr("Incidents"), saveable=False)
        self._delete = Button(tr("Delete…"), self._delete_or_bring_back, "danger")
        self._on_selection = [
            Button(tr("Open…"), self._open, "primary"),
            Button(tr("Add a person"), self._add_person),
            self._delete,
        ]
        self._full = page(self.table, row(*self._on_selection, STRETCH), spacing=8)
        advice = tr("Log injuries and near misses as they happen, and they are listed here.")
        start = Button(tr("Log one"), self._show_log, "primary")
        self._empty = EmptyState(tr("No incidents yet"), advice, start, icon="incidents")
        self.tabs, self.register = Tabs(), page(self._full, self._empty)
        self.tabs.addTab(self.log, tr("Log"))
        self.tabs.addTab(self.register, tr("Register"))
        self.body.addWidget(self.tabs)
        self.table.selection_changed.connect(self._selection_changed)
        self.table.activated.connect(lambda _: self._open())

    def load(self, progress: Progress) -> _Loaded:
        study = self.study
        return _Loaded(
            injury.entry_choices(study), injury.roster_choices(study), injury.own_incidents(study)
        )

    def present(self, data: _Loaded) -> None:
        self.log.form.offer(data.choices)
        self.log.form.offer_workers(data.workers)
        self.log.panel.assess_with(partial(injury.assess_danger, self.study))
        headers = {"number": tr("No.")} | {name: injury.LABELS[name] for name in _COLUMNS}
        wordings = dict.fromkeys(("outcome", "alert"), tr)
        self.table.set_rows(data.incidents, headers, wordings, "narrative")
        self._full.setVisible(bool(data.incidents))
        self._empty.setVisible(not data.incidents)
        self._selection_changed()

    def take_focus(self) -> None:
        (self.log.form.narrative if self.log.isVisible() else self).setFocus()

    def _show_log(self) -> None:
        self.tabs.setCurrentWidget(self.log)
        self.take_focus()

    def _selected(self) -> int:
        return int(self.table.selected_rows()[0].number)

    def _selection_changed(self) -> None:
        chosen = self.table.selected_rows()
        self._delete.setText(tr("Bring back…") if chosen and chosen[0].deleted else tr("Delete…"))
        for button in self._on_selection:
            button.setEnabled(bool(chosen))

    def _open(self) -> None:
        open_incident(self, self.study, self._selected())

    def _delete_or_bring_back(self) -> None:
        delete_or_bring_back(self, self.study, self._selected())

    def _add_person(self) -> None:
        number = self._selected()
        self._show_log()
        self.log.add_person(number, wait_for(lambda: injury.find_incident(self.study, number)))
