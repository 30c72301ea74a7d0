"""Backups while the window is open, and going back to one."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QListWidget, QWidget

from core.i18n import Message
from core.study import (
    Backup,
    Study,
    back_up,
    back_up_elsewhere,
    backups_of,
    preview_restore,
    restore_backup,
)
from gui.kit import tasks
from gui.kit.dialogs import Dialog, confirm, show_error
from gui.kit.files import pick_folder
from gui.kit.language import to_the_minute, tr
from gui.kit.progress import run_for, run_modal
from gui.kit.screen import toast
from gui.kit.widgets import Banner, Button

EVERY_SECONDS = 600
_LOOK_MS = 2000


class AutomaticBackups(QTimer):
    """A backup holds the study while it copies, so it waits for a moment between interviews."""

    def __init__(self, owner: QWidget, study: Study, quiet: Callable[[], bool]) -> None:
        super().__init__(owner, interval=_LOOK_MS)
        self._owner, self._study, self._quiet = owner, study, quiet
        self.due = time.monotonic() + EVERY_SECONDS
        self._failing = False
        self.timeout.connect(self.back_up_if_due)
        self.start()

    def back_up_if_due(self) -> None:
        if time.monotonic() >= self.due and self._quiet():
            self.due = time.monotonic() + EVERY_SECONDS
            tasks.run(self, lambda _: back_up(self._study), self._made, failed=self._failed)

    def _made(self, _: Backup) -> None:
        self._failing = False

    def _failed(self, error: Exception) -> None:
        if not self._failing:  # Once is enough for a disk that stays full.
            show_error(self._owner, error)
        self._failing = True


def back_up_to_stick(parent: QWidget, study: Study) -> None:
    if folder := pick_folder(parent, tr("Choose a stick or another disk")):
        run_modal(
            parent,
            tr("Backing up"),
            lambda _: back_up_elsewhere(study, folder),
            lambda backup: toast(parent, tr("Saved {name}", name=backup.path.parent)),
            cancellable=False,
        )


class BackupsDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study) -> None:
        text = tr(
            "MineRisk backs the study up every ten minutes, between interviews, and when you "
            "close it. Backups are encrypted and lie in a folder beside the study."
        )
        super().__init__(parent, tr("Backups"), text)
        self._parent, self._study = parent, study
        self._backups: list[Backup] = []
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Backups"))
        self._none_yet = Banner()
        self.body.addWidget(self._none_yet)
        self.body.addWidget(self.list, 1)
        self.add_extra(Button(tr("Back up to a stick…"), lambda: back_up_to_stick(self, study)))
        self.add_extra(Button(tr("Back up now"), self._back_up))
        self._restore = self.add_buttons(tr("Restore…"), self._confirm_restore, danger=True)
        self._restore.setEnabled(False)
        self.list.itemSelectionChanged.connect(
            lambda: self._restore.setEnabled(bool(self.list.selectedItems()))
        )
        self.resize(620, 420)
        self._list()

    def _list(self, _: object = None) -> None:
        tasks.run(self, lambda _: backups_of(self._study), self._listed)

    def _listed(self, backups: list[Backup]) -> None:
        self._backups = backups
        self._none_yet.say("" if backups else tr("There is no backup yet."))
        self.list.clear()
        for backup in backups:
            reason = tr(backup.reason)
            self.list.addItem(f"{backup.made:%Y-%m-%d  %H:%M}   –   {reason}")

    def _back_up(self) -> None:
        run_for(
            self,
            tr("Backing up"),
            lambda _: back_up(self._study, Message("on request")),
            self._list,
        )

    def _confirm_restore(self) -> None:
        backup = self._backups[self.list.currentRow()]
        run_for(
            self,
            tr("Opening"),
            lambda _: preview_restore(self._study, backup),
            partial(self._restore_if_confirmed, backup),
        )

    def _restore_if_confirmed(self, backup: Backup, changes: list[Message]) -> None:
        text = tr(
            "The study goes back to how it was at {time}, without the imports and edits made here "
            "since. Interviews and incidents that were entered or merged since are kept, and "
            "people who have withdrawn stay withdrawn. The present state is backed up first, so "
            "you can return to it.",
            time=to_the_minute(backup.made),
        )
        said = "\n".join([text, "", *map(tr, changes)]).strip()
        if not confirm(self, tr("Restore a backup?"), said, tr("Restore"), danger=True):
            return

        def restored(_: int) -> None:
            toast(self._parent, tr("Restored the backup of {time}.", time=backup.made))
            self.accept()

        run_for(self, tr("Restoring"), lambda _: restore_backup(self._study, backup), restored)
