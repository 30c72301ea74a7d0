"""The questionnaire: saving it as an XLSForm, and taking an edited one as the next version."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from core.study import Role, Study
from core.survey import (
    Proposal,
    Questionnaire,
    XLSFormError,
    current_form,
    export_xlsform,
    propose_version,
)
from gui.exchange.version_dialog import VersionDialog
from gui.kit.dialogs import Dialog, show_error
from gui.kit.files import pick_file, pick_save
from gui.kit.layout import STRETCH, row
from gui.kit.progress import run_modal
from gui.kit.tasks import wait_for
from gui.kit.widgets import Banner, Button, Card, Label


class QuestionnaireDialog(Dialog):
    changed = Signal()

    def __init__(self, parent: QWidget, study: Study) -> None:
        super().__init__(parent, "Questionnaire")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(600)
        self._study = study
        self._about = Label()
        self._news = Banner(tone="good")
        self.body.addWidget(self._about)
        self._offer(
            "Run it on phones, or edit it",
            "KoboToolbox and ODK take an XLSForm as it is, and their exports can be imported here. "
            "In Excel you can change its wording, add a language or put in your own factors.",
            Button("Save as XLSForm…", self._save, icon="save"),
        )
        if study.role is Role.OFFICE:
            self._offer(
                "Use an edited form",
                "It becomes the next version. Earlier interviews keep their meaning.",
                Button("Import XLSForm…", self._import),
            )
        self.body.addWidget(self._news)
        self.add_buttons("Close", cancel=False)
        self._describe(wait_for(lambda: current_form(study)))

    def _offer(self, title: str, text: str, button: Button) -> None:
        card = Card(title, text)
        card.body.addLayout(row(button, STRETCH))
        self.body.addWidget(card)

    def _describe(self, form: Questionnaire) -> None:
        self._about.setText(
            f"Version {form.version} is in use: {len(form.questions)} questions, "
            f"{len(form.factors)} of them factors, in {' and '.join(form.languages.values())}."
        )

    def _tell(self, news: str) -> None:
        self._news.say(news)
        self.complain("")

    def _save(self) -> None:
        study = self._study
        name = f"{study.name} questionnaire.xlsx"
        if path := pick_save(self, "Save as XLSForm", name, "XLSForm (*.xlsx)"):
            wait_for(lambda: export_xlsform(study, path))
            self._tell(f"Saved as {path.name}.")

    def _import(self) -> None:
        study = self._study
        if path := pick_file(self, "Import XLSForm", "XLSForm (*.xlsx *.xls *.ods)"):
            run_modal(
                self,
                "Reading the form",
                lambda _: propose_version(study, path),
                self._review,
                failed=self._refused,
                cancellable=False,
            )

    def _refused(self, error: Exception) -> None:
        heading, _, problems = str(error).partition("\n")
        if not isinstance(error, XLSFormError) or not problems:
            show_error(self, error)
            return
        dialog = Dialog(self, "The form needs mending", heading)
        listing = QPlainTextEdit(problems, readOnly=True, tabChangesFocus=True)
        listing.setAccessibleName("What to mend")
        dialog.body.addWidget(listing, 1)
        dialog.add_buttons("Close", cancel=False)
        dialog.resize(760, 420)
        dialog.ask()

    def _review(self, proposal: Proposal) -> None:
        dialog = VersionDialog(self, self._study, proposal)
        dialog.adopted.connect(self._adopted)
        dialog.open()

    def _adopted(self, form: Questionnaire) -> None:
        self._describe(form)
        self._tell("New interviews use this version. Laptops get it with their next field pack.")
        self.changed.emit()
