"""Choosing, changing and remembering a passphrase."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from core.errors import MineRiskError
from core.i18n import Message
from core.isolation import isolated
from core.progress import Progress
from core.study import Key, Study, change_passphrase, propose_passphrase
from gui.kit.dialogs import Dialog, inform, message_of
from gui.kit.files import open_outside, pick_save
from gui.kit.language import tr
from gui.kit.layout import column, row
from gui.kit.progress import run_for, run_modal
from gui.kit.screen import toast
from gui.kit.tasks import run
from gui.kit.widgets import Button, Label


class NewPassphrase(QWidget):
    """A proposed passphrase, in plain sight, and the user's word that it is kept somewhere."""

    def __init__(self, label: str, study_name: Callable[[], str]) -> None:
        super().__init__()
        self._study_name = study_name
        self.line = QLineEdit(propose_passphrase())
        self.line.setAccessibleName(label)
        self.kept = QCheckBox(tr("I have written it down or printed the sheet"))
        self.remember = remember_box()
        sheet = Button(tr("Recovery sheet…"), self._save_sheet, icon="paper")
        advice = tr("Keep this one or type your own. Without it, nobody can open the study.")
        self.setLayout(
            column(
                Label(label, "muted"),
                row(self.line, sheet),
                Label(advice, "small"),
                self.kept,
                self.remember,
                spacing=3,
            )
        )
        self.line.textChanged.connect(lambda: self.kept.setChecked(False))

    def chosen(self) -> str:
        if not self.kept.isChecked():
            raise MineRiskError(tr("Write the passphrase down first, and tick the box to say so."))
        return self.line.text()

    def _save_sheet(self) -> None:
        name, passphrase = self._study_name(), self.line.text()
        title = tr("Save the sheet, print it, then delete the file")
        if path := pick_save(self, title, f"{name} recovery sheet.pdf", "PDF (*.pdf)"):

            def write(progress: Progress) -> Path:
                isolated("core.reporting:write_recovery_sheet", progress)(path, name, passphrase)
                return path

            run_modal(self, tr("Saving"), write, open_outside, cancellable=False)


class ChangePassphraseDialog(Dialog):
    def __init__(self, parent: QWidget, study: Study) -> None:
        text = tr("The backups change with the study. Laptops keep their own passphrases.")
        super().__init__(parent, tr("Change the passphrase"), text)
        self._study, self._parent = study, parent
        self.present = secret_line()
        self.add_field(tr("Present passphrase"), self.present)
        self.new = NewPassphrase(tr("New passphrase"), lambda: study.name)
        self.body.addWidget(self.new)
        self.add_buttons(tr("Change"), self._change)

    def _change(self) -> None:
        try:
            present, passphrase = self.present.text(), self.new.chosen()
        except MineRiskError as error:
            self.fail(error)
            return

        def change(progress: Progress) -> None:
            # Or whoever finds the window open could lock its owner out.
            if Key.derive(present, self._study.key.salt) != self._study.key:
                raise MineRiskError(Message("That is not the present passphrase."))
            change_passphrase(self._study, passphrase, progress)

        def changed(_: None) -> None:
            keep = passphrase if self.new.remember.isChecked() else None
            store_passphrase(self._parent, self._study, keep)
            toast(self._parent, tr("The passphrase is changed. Destroy the old recovery sheet."))
            self.accept()

        run_for(self, tr("Changing the passphrase"), change, changed)


def secret_line() -> QLineEdit:
    return QLineEdit(echoMode=QLineEdit.EchoMode.Password)


def remember_box() -> QCheckBox:
    return QCheckBox(tr("Remember it on this computer (only if nobody else uses it)"))


def store_passphrase(owner: QWidget, study: Study, passphrase: str | None) -> None:
    """Put it in the system's keyring, or with None take it out."""

    def store(_: Progress) -> None:
        from core.study import forget, remember

        if passphrase is None:
            forget(study.key.salt)
        else:
            remember(study.key.salt, passphrase)

    def failed(error: Exception) -> None:
        inform(owner, tr("The passphrase is not remembered"), message_of(error))

    run(owner, store, failed=failed)


def forget_passphrase(owner: QWidget, study: Study) -> None:
    store_passphrase(owner, study, None)
    toast(owner, tr("MineRisk will ask for the passphrase next time."))
