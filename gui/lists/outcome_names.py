"""Saying what the register's own names of outcomes mean."""

from PySide6.QtWidgets import QWidget

from core import injury
from core.study import Study
from gui.exchange.values_dialog import ValuesDialog
from gui.kit.dialogs import inform
from gui.kit.language import tr
from gui.kit.progress import run_modal
from gui.kit.screen import toast
from gui.kit.tasks import wait_for


def ask_outcome_meanings(parent: QWidget, study: Study) -> None:
    if not (names := wait_for(lambda: injury.outcome_names(study))):
        inform(
            parent, tr("Names of outcomes"), tr("Every outcome in the register has a known name.")
        )
        return
    dialog = ValuesDialog(parent, names, injury.INCIDENT_COLUMNS, tr("Save"))
    if dialog.ask():
        meanings = dialog.answers()["outcome"]
        run_modal(
            parent,
            tr("Saving"),
            lambda _: injury.set_outcome_meanings(study, meanings),
            lambda changed: toast(
                parent,
                tr("Changed {count:,} incident.", "Changed {count:,} incidents.", count=changed),
            ),
            cancellable=False,
        )
