"""Conflicting versions of an interview, side by side, for the officer to choose between."""

from functools import partial

from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from core.study import Study
from core.survey import Case, case_of, conflicts, separate, settle, side_by_side
from gui.interview.identify import confirmed_number
from gui.kit.dialogs import ask_text
from gui.kit.language import tr
from gui.kit.layout import STRETCH, row
from gui.kit.table import FrameTable
from gui.kit.tasks import wait_for
from gui.kit.widgets import Button, Label
from gui.responses.case_dialog import CaseDialog
from gui.responses.decisions import ReasonedDialog


def open_interview(parent: QWidget, study: Study, interview_id: str) -> None:
    """To correct it; or, if it has conflicting versions, for the officer to choose one."""
    case = wait_for(lambda: case_of(study, interview_id))
    (ConflictDialog if case.conflict and study.at_office else CaseDialog)(parent, study, case).ask()


def settle_conflicts(parent: QWidget, study: Study) -> None:
    """Go through the conflicts one by one, until none is left or the officer stops."""
    skipped: set[str] = set()
    while waiting := [
        case for case in wait_for(lambda: conflicts(study)) if case.interview.id not in skipped
    ]:
        dialog = ConflictDialog(parent, study, waiting[0], len(waiting) - 1)
        if not dialog.ask():
            return
        if dialog.skipped:
            skipped.add(waiting[0].interview.id)


class ConflictDialog(ReasonedDialog):
    def __init__(self, parent: QWidget, study: Study, case: Case, more: int = 0) -> None:
        twice = len({revision.interview.id for revision in case.revisions}) > 1
        number = case.interview.respondent_id
        who = tr("Employee {number}", number=number) if number else tr("One worker")
        super().__init__(
            parent,
            study,
            tr("{who} was interviewed more than once", who=who)
            if twice
            else tr("{who}’s interview has two edits", who=who),
            tr(
                "Choose the version that should count. The other stays in the history. Until you "
                "choose, only version 1 counts."
            ),
        )
        self.skipped = False
        self._case = case
        versions = [
            tr("Version {number}", number=place) for place, _ in enumerate(case.revisions, 1)
        ]
        if differences := wait_for(lambda: side_by_side(study, case)):
            import pandas as pd  # A laptop, which has no room for it, settles no conflict.

            table = FrameTable(tr("Differences"), searchable=False, saveable=False)
            table.set_frame(pd.DataFrame(differences, columns=[tr("What differs"), *versions]))
            self.body.addWidget(table, 1)
        else:
            self.body.addWidget(
                Label(tr("They differ only in details that are kept out of sight.")), 1
            )

        self.versions = QButtonGroup(self)
        for place, name in enumerate(versions):
            self.versions.addButton(QRadioButton(name), place)
        self.body.addLayout(
            row(
                Label(tr("Which should count?"), "strong", False),
                *self.versions.buttons(),
                STRETCH,
                spacing=24,
            )
        )
        self.add_reason(tr("Such as: the second interview was complete"))

        needing_a_choice = [self.add_buttons(tr("Keep this version"), self._keep)]
        if twice:
            needing_a_choice.append(Button(tr("Wrong employee number…"), self._renumber))
            self.add_extra(needing_a_choice[-1])
        if more:
            self.add_extra(Button(tr("Skip ({count} more)", count=more), self._skip))
        for button in needing_a_choice:
            button.setEnabled(False)
            self.versions.idToggled.connect(lambda *_, button=button: button.setEnabled(True))
        self.resize(760, 600)

    def _keep(self) -> None:
        chosen = self._case.revisions[self.versions.checkedId()]
        self.carry_out(partial(settle, self.study, self._case, chosen))

    def _renumber(self) -> None:
        chosen = self._case.revisions[self.versions.checkedId()]
        typed = ask_text(self, tr("Whose interview is it?"), tr("The right employee number"))
        if typed and (number := confirmed_number(self, self.study, typed)):
            self.reason.setText(self.reason.text() or tr("The employee number was mistyped"))
            self.carry_out(partial(separate, self.study, chosen, number))

    def _skip(self) -> None:
        self.skipped = True
        self.accept()
