"""The list of drawn workers, and recording what came of an attempt to find one."""

from collections.abc import Sequence
from functools import partial
from operator import attrgetter

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from core.fieldwork import ListedWorker
from core.study import Study
from core.survey import Call, Outcome, State, find_call, move_worker
from gui.fieldwork.attempts import Attempt, ask_absence, list_filters
from gui.kit.dialogs import Dialog
from gui.kit.language import tr
from gui.kit.layout import STRETCH, column, row
from gui.kit.progress import submit
from gui.kit.screen import toast
from gui.kit.table import FrameTable
from gui.kit.tasks import run, wait_for
from gui.kit.widgets import Button, FilterBox, choice

_PLACES = ("mine", "section")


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
        self._refused = Button(tr("Refused"), lambda: self._record(Attempt(Outcome.REFUSED)))
        self._absent = Button(tr("Absent"), self._ask_absence)
        self._again = Button(
            tr("Put back on the list"), lambda: self._record(Attempt(Outcome.AGAIN))
        )
        self._move = Button(tr("Move to another laptop…"), self._ask_laptop)
        buttons = row(self._start, self._refused, self._absent, self._again, STRETCH, self._move)
        self.filters = {
            name: FilterBox(words, self._filter) for name, words in list_filters().items()
        }
        for box in self.filters.values():
            self.table.add_filter(box)
        self.setLayout(column(self.table, buttons, spacing=8))
        self._workers: list[ListedWorker] = []
        self._laptops: list[str] = []
        self._enable()

    def show_rows(self, workers: list[ListedWorker], laptops: Sequence[str] = ()) -> None:
        """`laptops` are those that a worker can be moved to."""
        self._workers, self._laptops = workers, list(laptops)
        for name, box in self.filters.items():
            box.offer(sorted(self._values(name) - {""}))
        self._filter()

    def _filter(self) -> None:
        headers = {
            "number": tr("Employee number"),
            "name": tr("Name"),
            "father": tr("Father's name"),
            "status": tr("Status"),
            "designation": tr("Designation"),
            "trade": tr("Trade"),
            "mine": tr("Mine"),
            "section": tr("Section"),
            "shift": tr("Shift"),
            **({"laptop": tr("Laptop")} if self._study.at_office else {}),
            "remarks": tr("Attempts"),
        }
        workers = self._workers
        shown = {name: header for name, header in headers.items() if self._tells_apart(name)}
        for name, box in self.filters.items():
            if wanted := box.currentData():
                workers = [worker for worker in workers if getattr(worker, name) == wanted]
        self.table.set_rows(workers, shown)
        self._enable()

    def _values(self, name: str) -> set[str]:
        return set(map(attrgetter(name), self._workers))

    def _tells_apart(self, name: str) -> bool:
        """Room is short, and a place that everyone on the list shares finds nobody."""
        if name in _PLACES:
            return len(self._values(name)) > 1
        return any(map(attrgetter(name), self._workers))

    def _chosen(self, field: str) -> str:
        chosen = self.table.selected_rows()
        return str(getattr(chosen[0], field)) if chosen else ""

    def _enable(self) -> None:
        state = "" if self.recording else self._chosen("state")
        self._start.setEnabled(state in (State.DUE, State.ABSENT))
        self._refused.setEnabled(state in (State.DUE, State.ABSENT))
        self._absent.setEnabled(state == State.DUE)
        self._again.setEnabled(state in (State.ABSENT, State.REFUSED, State.LEFT))
        self._move.setEnabled(state == State.DUE)
        self._move.setVisible(bool(self._laptops))

    def _call(self) -> Call | None:
        return wait_for(partial(find_call, self._study, self._chosen("number")))

    def _interview(self) -> None:
        if self._start.isEnabled() and (call := self._call()):
            self.interview_requested.emit(call)

    def _ask_absence(self) -> None:
        if (call := self._call()) and (attempt := ask_absence(self, call)):
            self._record(attempt)

    def _ask_laptop(self) -> None:
        number, holder = self._chosen("number"), self._chosen("laptop")
        text = tr("Both laptops learn of it in their next field packs.")
        dialog = Dialog(
            self, tr("Move {worker}", worker=f"{number} {self._chosen('name')}".strip()), text
        )
        box = choice([(each, each) for each in self._laptops if each != holder], tr("Laptop"))
        dialog.add_field(tr("To the list of"), box)

        def move() -> None:
            moving = partial(move_worker, self._study, number, box.currentText())
            submit(dialog, tr("Moving"), lambda _: moving())

        dialog.add_buttons(tr("Move"), move).setEnabled(box.count() > 0)
        dialog.ask()

    def _record(self, attempt: Attempt) -> None:
        number = self._chosen("number")
        self.table.view.setFocus()
        self.recording = True
        self._enable()
        run(
            self,
            lambda _: attempt.record(self._study, number),
            partial(toast, self),
            ended=self._recording_ended,
        )

    def _recording_ended(self) -> None:
        self.recording = False
        self._enable()
        self.recorded.emit()
