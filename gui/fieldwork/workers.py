"""The list of drawn workers, and recording who refused or was absent."""

import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from core.study import Study
from core.survey import Call, Outcome, State, find_call, record_outcome
from gui.kit.language import tr
from gui.kit.layout import STRETCH, column, row
from gui.kit.screen import toast
from gui.kit.table import FrameTable
from gui.kit.tasks import run, wait_for
from gui.kit.widgets import Button


class WorkerList(QWidget):
    interview_requested = Signal(object)
    recorded = Signal()

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self.recording = False
        self.table = FrameTable(tr("Workers"), saveable=study.at_office)
        self.table.selection_changed.connect(self._enable)
        self.table.activated.connect(self._interview)
        self._start = Button(tr("Interview now"), self._interview)
        self._refused = Button(tr("Refused"), lambda: self._record(Outcome.REFUSED))
        self._absent = Button(tr("Absent"), lambda: self._record(Outcome.ABSENT))
        self._again = Button(tr("Put back on the list"), lambda: self._record(Outcome.AGAIN))
        buttons = row(self._start, self._refused, self._absent, self._again, STRETCH)
        self.setLayout(column(self.table, buttons, spacing=8))
        self._enable()

    def show_rows(self, workers: pd.DataFrame) -> None:
        states = {
            State.DUE: tr("To interview"),
            State.WAITING: tr("Reserve"),
            State.ABSENT: tr("Absent"),
            State.REFUSED: tr("Refused"),
        }
        status = workers["state"].map({str(state): str(words) for state, words in states.items()})
        called_up = workers["reserve"].astype(bool) & (workers["state"] == State.DUE)
        headers = {
            "number": tr("Employee number"),
            "name": tr("Name"),
            "designation": tr("Designation"),
            "mine": tr("Mine"),
            "laptop": "Laptop",
            "status": tr("Status"),
        }
        workers = workers.assign(status=status.mask(called_up, str(tr("To interview (reserve)"))))
        shown = [name for name in headers if (workers[name] != "").any()]
        if not self._study.at_office and "laptop" in shown:
            shown.remove("laptop")
        self.table.set_frame(workers, headers, columns=shown)
        self._enable()

    def _chosen(self, column_name: str) -> str:
        chosen = self.table.selected()
        return str(chosen[column_name].iloc[0]) if len(chosen) else ""

    def _enable(self) -> None:
        state = "" if self.recording else self._chosen("state")
        self._start.setEnabled(state in (State.DUE, State.ABSENT))
        self._refused.setEnabled(state in (State.DUE, State.ABSENT))
        self._absent.setEnabled(state == State.DUE)
        self._again.setEnabled(state in (State.ABSENT, State.REFUSED))

    def _interview(self) -> None:
        number = self._chosen("number")
        if self._start.isEnabled() and (call := wait_for(lambda: find_call(self._study, number))):
            self.interview_requested.emit(call)

    def _record(self, outcome: Outcome) -> None:
        number = self._chosen("number")
        self.table.view.setFocus()
        self.recording = True
        self._enable()
        run(
            self,
            lambda _: record_outcome(self._study, number, outcome),
            self._tell,
            ended=self._recording_ended,
        )

    def _recording_ended(self) -> None:
        self.recording = False
        self._enable()
        self.recorded.emit()

    def _tell(self, reserve: Call | None) -> None:
        if reserve:
            worker = f"{reserve.name} {reserve.number}".strip()
            toast(self, tr("Recorded. The reserve {worker} is called up.", worker=worker))
        else:
            toast(self, tr("Recorded."))
