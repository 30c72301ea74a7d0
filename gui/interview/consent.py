"""Before any question: the notice, the respondent's choice, and their employee number."""

from dataclasses import dataclass

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent

from core.survey import Consent, Questionnaire, Source
from gui.interview.options import Option, Options
from gui.interview.page import AnswerLine, InterviewPage
from gui.kit.language import say, tr
from gui.kit.layout import STRETCH, column, page, row, scrolling
from gui.kit.widgets import Banner, Button, Card, Label

CONSENT_KEYS = {"1": Consent.GROUP, "2": Consent.INDIVIDUAL}
_REFUSAL_KEY = "3"
_SCROLLING_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


@dataclass(frozen=True)
class Opening:
    """What is known before the respondent has agreed."""

    interviewer: str
    mine: str
    number: str = ""
    practice: bool = False
    source: Source = Source.SPOKEN
    date: str | None = None
    form: Questionnaire | None = None
    round: str | None = None
    """These three come from the head of a paper form, and are otherwise the current ones."""


def consent_labels() -> dict[str, str]:
    return {"1": tr("Group statistics only"), "2": tr("Also individual advice")}


class ConsentPage(InterviewPage):
    agreed = Signal(object)
    refused = Signal()

    def __init__(self, form: Questionnaire, given: Consent | None = None) -> None:
        super().__init__()
        self._form, self._given = form, given
        self._notice = Label(role="notice")
        self.read_aloud = [self._notice]
        self._options = Options(self.press)
        card = Card()
        self._area = scrolling(page(self._notice, STRETCH))
        card.body.addWidget(self._area)
        self.setLayout(column(Label(tr("Read this aloud"), "eyebrow"), card, self._options))
        self.redraw()

    def redraw(self) -> None:
        self._notice.setText(self.said(self._form.consent))
        self.setAccessibleName(self._notice.text())
        chosen = next((key for key, each in CONSENT_KEYS.items() if each is self._given), "")
        labels = consent_labels() | {_REFUSAL_KEY: tr("Does not agree")}
        self._options.offer({key: Option(label) for key, label in labels.items()}, [chosen])

    def enter(self) -> None:
        if self._given:
            self.agreed.emit(self._given)

    def press(self, key: str) -> None:
        if key == _REFUSAL_KEY:
            self.refused.emit()
        elif key in CONSENT_KEYS:
            self.agreed.emit(CONSENT_KEYS[key])

    def back(self) -> None:
        self.left.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _SCROLLING_KEYS:
            self._area.keyPressEvent(event)
        else:
            super().keyPressEvent(event)


class NumberPage(InterviewPage):
    given = Signal(str)
    went_back = Signal()

    def __init__(self, consent: Consent) -> None:
        super().__init__()
        self.problem = Banner(tone="warning")
        self.line = AnswerLine()
        self.line.setFixedWidth(300)
        say(self.line.setAccessibleName, tr("Employee number"))
        purpose = (
            tr("It is kept with the answers, so that the officer can give advice.")
            if consent is Consent.INDIVIDUAL
            else tr(
                "It is not kept with the answers. It only catches a second interview, and lets "
                "the worker withdraw. It may be left empty."
            )
        )
        self.setLayout(
            column(
                STRETCH,
                Label(tr("What is your employee number?"), "question"),
                Label(purpose, "muted"),
                row(self.line, Button(tr("Next (Enter)"), self.enter, "primary"), STRETCH),
                self.problem,
                STRETCH,
                row(Button(tr("Back (Backspace)"), self.back, icon="back"), STRETCH),
            )
        )

    def take_focus(self) -> None:
        self.line.setFocus()

    def enter(self) -> None:
        self.given.emit(self.line.text())

    def back(self) -> None:
        self.went_back.emit()
