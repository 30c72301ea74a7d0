"""Changing or deleting an incident, reading its history, and settling its conflict."""

from collections.abc import Callable

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QRadioButton, QWidget

from core import injury
from core.errors import MineRiskError
from core.i18n import phrases
from core.study import Study
from gui.incidents.entry.incident_form import IncidentForm
from gui.kit.dialogs import Dialog, ask_text
from gui.kit.language import tr
from gui.kit.layout import STRETCH, page, scrolling
from gui.kit.screen import toast
from gui.kit.tasks import wait_for
from gui.kit.widgets import Label, Tabs, no_mnemonic


def open_incident(parent: QWidget, study: Study, number: int) -> None:
    in_conflict = wait_for(lambda: injury.find_incident(study, number))["conflict"]
    if (VersionsDialog if in_conflict else IncidentDialog)(parent, study, number).ask():
        toast(parent, tr("Saved incident {number}.", number=number))


def delete_or_bring_back(parent: QWidget, study: Study, number: int) -> None:
    undo = bool(wait_for(lambda: injury.find_incident(study, number))["deleted"])
    title = tr("Delete incident {number}?", number=number)
    if undo:
        title = tr("Bring back incident {number}?", number=number)
    action = tr("Bring back") if undo else tr("Delete")
    if reason := ask_text(parent, title, tr("Why? It stays in the history."), action):
        wait_for(lambda: injury.delete_incident(study, number, reason, undo=undo))
        toast(parent, tr("It is back.") if undo else tr("It is now listed under Deleted."))


class _ReasonedDialog(Dialog):
    def ask_reason(self, action: str, save: Callable[[], Callable[[str], object]]) -> None:
        """`save` reads the widgets, and returns the write to make with the reason."""
        self.reason = QLineEdit()
        self.add_field(tr("Why"), self.reason)

        def attempt() -> None:
            try:
                write, reason = save(), self.reason.text()
                wait_for(lambda: write(reason))
            except MineRiskError as error:
                self.fail(error)
            else:
                self.accept()

        self.add_buttons(action, attempt)
        QShortcut(QKeySequence.StandardKey.Save, self, attempt)


class IncidentDialog(_ReasonedDialog):
    def __init__(self, parent: QWidget, study: Study, number: int) -> None:
        super().__init__(parent, tr("Incident {number}", number=number))
        self.resize(820, 680)
        incident = wait_for(lambda: injury.find_incident(study, number))
        history, choices, workers = wait_for(
            lambda: (
                injury.incident_history(study, incident),
                injury.entry_choices(study),
                injury.roster_choices(study),
            )
        )
        self.form = IncidentForm()
        self.form.offer(choices)
        self.form.offer_workers(workers)
        self.form.fill(incident, new=False)
        lines = [version.text() for version in reversed(history)] or [
            tr("It is as it was imported.")
        ]
        tabs = Tabs()
        tabs.addTab(scrolling(self.form), tr("Details"))
        tabs.addTab(
            scrolling(page(*(Label(t, selectable=True) for t in lines), STRETCH)), tr("History")
        )
        self.body.addWidget(tabs, 1)

        def save() -> Callable[[str], None]:
            values = self.form.values()
            return lambda reason: injury.revise_incident(study, number, values, reason)

        self.ask_reason(tr("Save"), save)
        self.reason.setPlaceholderText(tr("Needed only if you replace something"))
        self.form.inputs["returned" if incident["outcome"] else "outcome"].setFocus()


class VersionsDialog(_ReasonedDialog):
    def __init__(self, parent: QWidget, study: Study, number: int) -> None:
        text = tr(
            "Two computers recorded it differently. Until you choose, the first version counts."
        )
        super().__init__(parent, tr("Incident {number}", number=number), text)
        self.setMinimumWidth(620)
        versions = wait_for(
            lambda: injury.versions_in_conflict(study, injury.find_incident(study, number))
        )
        self.choices = QButtonGroup(self)
        for place, version in enumerate([*versions, None]):
            title = (
                f"{version.station}, {version.at}" if version else tr("Each is its own incident")
            )
            option = QRadioButton(no_mnemonic(title))
            option.setChecked(place == 0)
            self.choices.addButton(option, place)
            self.body.addWidget(option)
            if version:
                self.body.addWidget(
                    Label(phrases(*version.changes, separator="\n"), "muted", selectable=True)
                )

        def save() -> Callable[[str], None]:
            keep = self.choices.checkedId() if self.choices.checkedId() < len(versions) else None
            return lambda reason: injury.settle_incident(study, number, keep, reason)

        self.ask_reason(tr("Keep this"), save)
