"""The questionnaire in use, and the ways to its next version: the editor and XLSForm."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from core.study import Study
from core.survey import (
    IncompleteForm,
    Meaning,
    Proposal,
    Questionnaire,
    XLSFormError,
    adopt_version,
    current_form,
    export_xlsform,
    outdated_questions,
    propose_mended_wording,
    propose_version,
)
from core.text import counted, joined
from gui.exchange.version_dialog import VersionDialog
from gui.kit.dialogs import Dialog, confirm, show_error
from gui.kit.files import pick_file, pick_save
from gui.kit.layout import STRETCH, row
from gui.kit.progress import run_modal, submit
from gui.kit.tasks import wait_for
from gui.kit.widgets import Banner, Button, Card, Label
from gui.questionnaire.editor import FormEditor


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
        self._outdated = Banner(
            "The standard wording has been mended: each factor now names one thing, on the side "
            "that pushes towards risk. Answers to questions whose meaning changed stay apart, so "
            "take it between rounds.",
            "warning",
        )
        self._outdated.add_action(Button("Review it…", self._mend))
        self.body.addWidget(self._outdated)
        if study.at_office:
            self._offer(
                "Edit it here",
                "Reword, translate, add, remove and reorder questions. The result becomes the next "
                "version, and earlier interviews keep their meaning.",
                Button("View and edit…", self._edit),
            )
        self._offer(
            "Run it on phones, or edit it in Excel",
            "KoboToolbox and ODK take an XLSForm as it is, and their exports can be imported here.",
            Button("Save as XLSForm…", self._save, icon="save"),
            *([Button("Import XLSForm…", self._import)] if study.at_office else []),
        )
        self.body.addWidget(self._news)
        self.add_buttons("Close", cancel=False)
        self._describe(wait_for(lambda: current_form(study)))

    def _offer(self, title: str, text: str, *buttons: Button) -> None:
        card = Card(title, text)
        card.body.addLayout(row(*buttons, STRETCH))
        self.body.addWidget(card)

    def _describe(self, form: Questionnaire) -> None:
        self._form = form
        self._outdated.setVisible(self._study.at_office and bool(outdated_questions(form)))
        self._about.setText(
            f"Version {form.version} is in use: {len(form.questions)} questions, "
            f"{len(form.factors)} of them factors, in {joined(form.languages.values())}."
        )

    def _tell(self, news: str) -> None:
        self._news.say(news)
        self.complain("")

    def _edit(self) -> None:
        editor = FormEditor(self, self._study, self._form)
        editor.adopted.connect(self._adopted)
        editor.open()

    def _mend(self) -> None:
        study = self._study
        proposal = wait_for(lambda: propose_mended_wording(study))
        meanings = list(proposal.suggested.values())
        same, new = (counted(meanings.count(m), "question") for m in (Meaning.SAME, Meaning.NEW))
        dialog = Dialog(
            self,
            "Take the new wording?",
            f"Reworded, and counted with the earlier answers: {same}.\n"
            f"Changed in meaning, and starting afresh: {new}.\n\n"
            "No answer is lost. Those that start afresh cannot be compared with earlier rounds, "
            "and the risk model must be retrained once the next round is in. So take it between "
            "rounds, and then make new field packs and paper forms.",
        )

        def compare() -> None:
            dialog.reject()
            self._review(proposal)

        def take() -> None:
            submit(dialog, "Storing", lambda _: adopt_version(study, proposal, {}), self._adopted)

        dialog.add_buttons("Take the new wording", take)
        dialog.add_extra(Button("Compare each question…", compare, "quiet"))
        dialog.ask()

    def _save(self) -> None:
        study = self._study
        name = f"{study.name} questionnaire.xlsx"
        if path := pick_save(self, "Save as XLSForm", name, "XLSForm (*.xlsx)"):
            wait_for(lambda: export_xlsform(study, path))
            self._tell(f"Saved as {path.name}.")

    def _import(self) -> None:
        if path := pick_file(self, "Import XLSForm", "XLSForm (*.xlsx *.xls *.ods)"):
            self._read(path, adding=False)

    def _read(self, path: Path, adding: bool) -> None:
        study = self._study
        run_modal(
            self,
            "Reading the form",
            lambda _: propose_version(study, path, adding=adding),
            self._review,
            failed=partial(self._refused, path),
            cancellable=False,
        )

    def _refused(self, path: Path, error: Exception) -> None:
        if isinstance(error, IncompleteForm):
            needs = "\n".join(str(error).splitlines()[1:-1])
            text = f"{needs}\n\nIts questions can be asked after this study's own instead."
            if confirm(self, f"{path.name} cannot stand alone", text, "Add its questions"):
                self._read(path, adding=True)
            return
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
