"""One step of an interview: it takes the keyboard, and redraws when the language changes."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from core.isolation import isolated
from core.progress import Progress
from core.study import Study
from core.survey import (
    DECLINE_KEY,
    Draft,
    Questionnaire,
    Text,
    in_language,
    save_draft,
    western_digits,
)
from gui.kit.files import open_outside, pick_save
from gui.kit.language import language, tr
from gui.kit.progress import run_modal
from gui.kit.tasks import wait_for
from gui.kit.widgets import Label, is_enter, restyle

_ROOMY_HEIGHT = 500


class OpenInterview:
    """The draft that the pages fill in, always as it stands on disk."""

    def __init__(self, study: Study | None, draft: Draft) -> None:
        """Without a study, as in a preview, nothing is stored."""
        self._study, self.draft = study, draft

    def store(self, draft: Draft) -> None:
        """Return once it is on disk. Keys typed meanwhile wait their turn."""
        if study := self._study:
            wait_for(lambda: save_draft(study, draft))
        self.draft = draft


class InterviewPage(QWidget):
    """A page is made for one respondent and deleted with them, so the next sees nothing of it."""

    left = Signal()
    """Esc was pressed."""

    def __init__(self) -> None:
        super().__init__()
        self.read_aloud: list[Label] = []
        """These are set larger where the screen has room."""
        self._spoken = ""
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        language().changed.connect(self.redraw)

    @property
    def roomy(self) -> bool:
        return self.height() > _ROOMY_HEIGHT

    @property
    def spoken(self) -> str:
        """The code of the language in which the questions are asked."""
        return self._spoken or language().code

    def speak(self, code: str) -> None:
        """Ask in this language of the form or, given none, in the window's."""
        self._spoken = code
        self.redraw()

    def said(self, text: Text) -> str:
        return in_language(text, self.spoken)

    def redraw(self) -> None:
        """Show the wording that comes from the questionnaire."""

    def take_focus(self) -> None:
        self.setFocus()

    def press(self, key: str) -> None:
        """A digit from 0 to 9 in whichever script it was typed, or another sign."""

    def enter(self) -> None:
        """Enter was pressed."""

    def back(self) -> None:
        """Backspace was pressed."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        for label in self.read_aloud:
            restyle(label, roomy=self.roomy)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.isAutoRepeat():  # A finger that rests on a key must not fill in the form.
            return
        if is_enter(event):
            self.enter()
        elif event.key() == Qt.Key.Key_Backspace:
            self.back()
        elif event.key() == Qt.Key.Key_Escape:
            self.left.emit()
        elif event.text() and event.text().isprintable():
            self.press(western_digits(event.text()))
        else:
            super().keyPressEvent(event)


class AnswerLine(QLineEdit):
    """A line that passes a key on to its page whenever the key is not for editing."""

    def __init__(self) -> None:
        super().__init__(maxLength=40)
        self.declinable = False
        """Whether a minus sign, typed first, declines the question."""
        self.setProperty("role", "large")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        untouched = not (self.text() and self.isModified())
        goes_back = event.key() == Qt.Key.Key_Backspace
        declines = self.declinable and event.text() == DECLINE_KEY
        if untouched and (goes_back or declines or event.key() == Qt.Key.Key_End):
            event.ignore()
        else:
            super().keyPressEvent(event)


_PRINTERS = {"form": "write_paper_form", "show card": "write_show_card", "slips": "write_slips"}


def save_printable(
    parent: QWidget, study: Study, form: Questionnaire, what: str, language: str, code: str = ""
) -> None:
    """Save the "form", the "show card" or the "slips" as a PDF, and open it for printing."""
    name = f"{study.name} {what} {language}.pdf"
    if path := pick_save(parent, tr("Save for printing"), name, "PDF (*.pdf)"):

        def write(progress: Progress) -> Path:
            printer = isolated(f"core.reporting:{_PRINTERS[what]}", progress)
            printer(form, path, language, study.name, **({"code": code} if code else {}))
            return path

        run_modal(parent, tr("Saving"), write, open_outside, cancellable=False)
