"""Starting a study: a name, a folder and a passphrase."""

from PySide6.QtWidgets import QLineEdit, QWidget

from core.errors import MineRiskError
from core.files import STUDY_SUFFIX, file_name
from core.progress import Progress
from core.study import Study, default_folder
from gui.frame.passphrase import NewPassphrase, store_passphrase
from gui.kit.dialogs import Dialog
from gui.kit.files import pick_folder
from gui.kit.language import tr
from gui.kit.layout import row
from gui.kit.progress import run_for
from gui.kit.widgets import Button, ElidedLabel, set_tip


class NewStudyDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, tr("New study"))
        self.study: Study | None = None
        self._parent, self._folder = parent, default_folder()
        self.name = QLineEdit(maxLength=80, placeholderText=tr("Such as the mine and the year"))
        self._where = ElidedLabel(role="small")
        self.passphrase = NewPassphrase(tr("Passphrase"), self.name.text)
        self.add_field(tr("Name"), self.name)
        place = row(self._where, Button(tr("Another folder…"), self._choose_folder, "quiet"))
        place.setStretch(0, 1)
        self.body.addLayout(place)
        self.body.addWidget(self.passphrase)
        self.body.setSpacing(2)
        self.add_buttons(tr("Create"), self._create)
        self.setMinimumWidth(540)
        self._show_folder()

    def _choose_folder(self) -> None:
        title = tr("Choose a folder on this computer's own disk")
        self._folder = pick_folder(self, title) or self._folder
        self._show_folder()

    def _show_folder(self) -> None:
        self._where.setText(tr("Kept in {folder}", folder=self._folder))
        set_tip(self._where, str(self._folder))

    def _create(self) -> None:
        try:
            if not (name := file_name(self.name.text())):
                raise MineRiskError(tr("Give the study a name."))
            passphrase = self.passphrase.chosen()
        except MineRiskError as error:
            self.fail(error)
            return

        def create(_: Progress) -> Study:
            from core.survey import create_study

            return create_study(self._folder / f"{name}{STUDY_SUFFIX}", passphrase)

        def created(study: Study) -> None:
            self.study = study
            if self.passphrase.remember.isChecked():
                store_passphrase(self._parent, study, passphrase)
            self.accept()

        run_for(self, tr("Creating the study"), create, created)
