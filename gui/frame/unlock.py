"""Opening a study by its passphrase, and bringing a damaged one back from a backup."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from core.progress import Progress
from core.study import (
    DamagedStudy,
    Study,
    WrongPassphrase,
    list_backups,
    open_study,
    read_salt,
    recover_study,
)
from gui.frame.passphrase import remember_box, secret_line, store_passphrase
from gui.kit.dialogs import Dialog, confirm, message_of
from gui.kit.language import to_the_minute, tr
from gui.kit.progress import run_modal
from gui.kit.screen import toast
from gui.kit.widgets import Button, restyle


def unlock(parent: QWidget, path: Path, done: Callable[[Study], object]) -> None:
    """Open `path` with the remembered passphrase, or else ask for it."""

    def try_remembered(_: Progress) -> Study | None:
        from core.study import recall

        if not path.exists() and list_backups(path):
            return None
        if passphrase := recall(read_salt(path)):
            with suppress(WrongPassphrase, DamagedStudy):
                return open_study(path, passphrase)
        return None

    def go_on(study: Study | None) -> None:
        if study is None:
            dialog = UnlockDialog(parent, path)
            dialog.ask()
            study = dialog.study
        if study:
            done(study)

    run_modal(parent, tr("Opening"), try_remembered, go_on, cancellable=False)


class UnlockDialog(Dialog):
    def __init__(self, parent: QWidget, path: Path) -> None:
        super().__init__(parent, tr("Open {name}", name=path.stem))
        self.study: Study | None = None
        self._parent, self._path = parent, path
        self._restored: datetime | None = None
        self.line = secret_line()
        self.add_field(tr("Passphrase"), self.line)
        reveal = QCheckBox(tr("Show what I type"))
        modes = QLineEdit.EchoMode
        reveal.toggled.connect(
            lambda shown: self.line.setEchoMode(modes.Normal if shown else modes.Password)
        )
        self.remember = remember_box()
        self.body.addWidget(reveal)
        self.body.addWidget(self.remember)
        self.body.setSpacing(4)
        self._restore = Button(tr("Restore a backup…"), self._recover)
        self.add_extra(self._restore)
        self._restore.setVisible(not path.exists())
        self._main = self.add_buttons(tr("Open"), self._open)
        if not path.exists():
            self.complain(tr("The study's file is gone, but its backups are there."))

    def _open(self) -> None:
        passphrase = self.line.text()
        self._run(lambda _: open_study(self._path, passphrase))

    def _recover(self) -> None:
        text = tr(
            "MineRisk will go back to the newest sound backup that this passphrase opens. "
            "What was entered after that backup is kept if it can still be read."
        )
        if backups := list_backups(self._path):
            made = to_the_minute(backups[0].made)
            text = tr("{text} The newest backup is from {time}.", text=text, time=made)
        if not confirm(self, tr("Restore a backup?"), text, tr("Restore"), danger=True):
            return
        passphrase = self.line.text()

        def recover_and_open(_: Progress) -> Study:
            # The passphrase may only have been mistyped before, and the study be sound.
            if self._path.exists():
                with suppress(WrongPassphrase, DamagedStudy):
                    return open_study(self._path, passphrase)
            self._restored = recover_study(self._path, passphrase).backup.made
            return open_study(self._path, passphrase)

        self._run(recover_and_open)

    def _run(self, work: Callable[[Progress], Study]) -> None:
        self._restored = None
        run_modal(self, tr("Opening"), work, self._opened, failed=self._refused, cancellable=False)

    def _opened(self, study: Study) -> None:
        self.study = study
        if self.remember.isChecked():
            store_passphrase(self._parent, study, self.line.text())
        if self._restored:
            toast(
                self._parent,
                tr("Restored the backup of {time}.", time=to_the_minute(self._restored)),
            )
        self.accept()

    def _refused(self, error: Exception) -> None:
        # Damage to the first page looks just like a wrong passphrase.
        restorable = bool(list_backups(self._path))
        if isinstance(error, DamagedStudy | WrongPassphrase) and restorable:
            self._restore.show()
        self.fail(error)
        if not isinstance(error, DamagedStudy):
            self.line.selectAll()
        elif restorable:  # Typing the passphrase again would not help.
            restyle(self._restore, kind="primary")
            restyle(self._main, kind="normal")
            self._restore.setFocus()
            return
        else:
            alone = tr("{text} No backups lie beside this file.", text=message_of(error))
            self.complain(alone)
        self.line.setFocus()
