"""Interviews that a withdrawal has set aside, for the officer to say whose each is."""

from collections.abc import Callable

import pandas as pd
from PySide6.QtWidgets import QWidget

from core.errors import MineRiskError
from core.fieldwork import erase_set_aside, erased_by_keeping, keep_set_aside, list_set_aside
from core.study import Study
from gui.interview.identify import confirmed_number
from gui.kit.dialogs import Dialog, ask_text, confirm
from gui.kit.language import tr
from gui.kit.progress import run_modal
from gui.kit.table import FrameTable
from gui.kit.tasks import wait_for
from gui.kit.widgets import Button

_HEADERS = {
    "entered_as": tr("Entered as"),
    "round": tr("Round"),
    "date": tr("Date"),
    "interviewer": tr("Interviewer"),
    "mine": tr("Mine"),
    "designation": tr("Designation"),
    "age": tr("Age"),
    "experience": tr("Experience"),
}


class SetAsideDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study) -> None:
        super().__init__(
            parent,
            tr("Whose are these interviews?"),
            tr(
                "A worker has withdrawn, but a number may have been mistyped, so one of these may "
                "be somebody else's. Ask the interviewer. Once you keep the other worker's, the "
                "withdrawn worker's is erased. A withdrawal by the worker's code also erases "
                "theirs."
            ),
        )
        self._study = study
        self.table = FrameTable(tr("Set aside"), searchable=False, saveable=False)
        self.body.addWidget(self.table, 1)
        self._verdicts = [
            Button(tr("Keep under its right number…"), self._keep),
            Button(tr("Keep without a number…"), self._keep_unnamed),
            self.add_buttons(tr("Erase…"), self._erase, danger=True),
        ]
        for button in self._verdicts[:2]:
            self.add_extra(button)
        self.table.selection_changed.connect(self._selection_changed)
        self.resize(900, 440)
        self._list()

    def _list(self, _: object = None) -> None:
        if found := wait_for(lambda: list_set_aside(self._study)):
            self.table.set_frame(pd.DataFrame(found).set_index("label"), _HEADERS)
            self.table.view.clearSelection()
            self._selection_changed()
        else:
            self.accept()

    def _selection_changed(self) -> None:
        for button in self._verdicts:
            button.setEnabled(len(self.table.selected()) == 1)

    def _erase(self) -> None:
        text = tr("It is the withdrawn worker's. This cannot be undone.")
        if confirm(self, tr("Erase this interview?"), text, tr("Erase for good"), danger=True):
            self._decide(lambda label: erase_set_aside(self._study, label))

    def _keep(self) -> None:
        typed = ask_text(self, tr("Whose interview is it?"), tr("The right employee number"))
        if typed and (number := confirmed_number(self, self._study, typed)):
            self._keep_as(number)

    def _keep_unnamed(self) -> None:
        text = tr("It is not the withdrawn worker's, and counts again under no number.")
        if confirm(self, tr("Keep this interview?"), text, tr("Keep")):
            self._keep_as("")

    def _keep_as(self, number: str) -> None:
        label = self.table.selected().index[0]
        try:
            going = wait_for(lambda: erased_by_keeping(self._study, label, number))
        except MineRiskError as error:
            self.fail(error)
            return
        lines = [tr("It is the withdrawn worker's. This cannot be undone.")]
        for each in going:
            details = ", ".join(filter(None, (each.date, each.interviewer, each.designation)))
            lines.append(tr("{details}, age {age}", details=details, age=each.age or "?"))
        title, action = tr("The other interview is then erased"), tr("Erase for good")
        if not going or confirm(self, title, "\n".join(lines), action, danger=True):
            self._decide(lambda label: keep_set_aside(self._study, label, number))

    def _decide(self, decision: Callable[[str], None]) -> None:
        label = self.table.selected().index[0]
        run_modal(
            self,
            tr("Saving"),
            lambda _: decision(label),
            self._list,
            failed=self.fail,
            cancellable=False,
        )
