"""Saying what the register's own names of outcomes mean."""

from PySide6.QtWidgets import QWidget

from core import injury
from core.study import Study
from core.text import counted
from gui.exchange.values_dialog import ValuesDialog
from gui.kit.dialogs import inform
from gui.kit.progress import run_modal
from gui.kit.screen import toast
from gui.kit.tasks import wait_for


def ask_outcome_meanings(parent: QWidget, study: Study) -> None:
    if not (names := wait_for(lambda: injury.outcome_names(study))):
        inform(parent, "Names of outcomes", "Every outcome in the register has a known name.")
        return
    dialog = ValuesDialog(parent, names, injury.INCIDENT_COLUMNS, "Save")
    if dialog.ask():
        meanings = dialog.answers()["outcome"]
        run_modal(
            parent,
            "Saving",
            lambda _: injury.set_outcome_meanings(study, meanings),
            lambda changed: toast(parent, f"Changed {counted(changed, 'incident')}."),
            cancellable=False,
        )
