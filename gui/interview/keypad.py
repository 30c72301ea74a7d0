"""Typing in a paper form, with the eyes on the paper."""

from PySide6.QtCore import QDate, Qt, Signal
from PySide6.QtWidgets import QApplication, QCheckBox, QDateEdit, QLineEdit, QWidget

from core.errors import MineRiskError
from core.survey import (
    DECLINE_KEY,
    DECLINED,
    Answer,
    Consent,
    Question,
    keyed_answer,
    keyed_choices,
    keys_of,
    takes_one_key,
    western_digits,
)
from gui.interview.consent import CONSENT_KEYS, consent_labels
from gui.interview.page import Page
from gui.interview.sheet import AnswerSheet, Cell
from gui.interview.sitting import Sitting
from gui.interview.wording import said
from gui.kit.dialogs import Dialog
from gui.kit.errors import message_of
from gui.kit.language import tr
from gui.kit.layout import column, row
from gui.kit.preferences import preference, set_preference
from gui.kit.widgets import Banner, Button, Label, choice

_BLANK_KEY = " "


def enters_twice() -> bool:
    return bool(preference("enter_twice"))


class PaperDetails(Dialog):
    """What stands at the head of a filled form."""

    def __init__(self, parent: QWidget, mine: str, date: QDate) -> None:
        super().__init__(parent, tr("Type in a filled form"))
        ticks = [(f"{key}  {label}", key) for key, label in consent_labels().items()]
        self._consent = choice(ticks, tr("Consent"))
        self._consent.setCurrentIndex(-1)
        self.number, self.mine = QLineEdit(maxLength=40), QLineEdit(mine, maxLength=80)
        self.date = QDateEdit(date)
        self.date.setCalendarPopup(True)
        self.date.setDisplayFormat("dd-MM-yyyy")
        self._twice = QCheckBox(tr("Enter each form twice, to catch slips"))
        self._twice.setChecked(enters_twice())
        self.add_field(tr("Consent"), self._consent)
        self.add_field(tr("Employee number"), self.number)
        self.add_field(tr("Mine"), self.mine)
        self.add_field(tr("Date"), self.date)
        self.body.addWidget(self._twice)
        self.body.setSpacing(5)
        self.add_buttons(tr("Start"), self._check)

    @property
    def consent(self) -> Consent:
        return CONSENT_KEYS[self._consent.currentData()]

    def _check(self) -> None:
        if self._consent.currentIndex() < 0:
            self.complain(tr("Choose the consent that is ticked. Without one, enter nothing."))
        elif self.consent is Consent.INDIVIDUAL and not self.number.text().strip():
            self.complain(tr("Individual advice needs the employee number."))
        else:
            set_preference("enter_twice", "yes" if self._twice.isChecked() else "")
            self.accept()


class KeypadPage(Page):
    confirmed = Signal()

    def __init__(self, sitting: Sitting, twice: bool) -> None:
        super().__init__()
        self._sitting = sitting
        self._second_to_come, self._checking = twice, False
        answered = [n for n, q in enumerate(sitting.questions, 1) if self._stored(q) is not None]
        self.position = max(answered, default=0)
        self._typed = ""
        self._halted = False
        """After a key that does not fit. Going on would put each later answer one place out."""
        self._differed = False

        self._heading, self._keys = Label(role="eyebrow"), Label(role="muted")
        self.problem = Banner(tone="warning")
        self.sheet = AnswerSheet()
        self.sheet.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.sheet.itemClicked.connect(self._clicked)
        self._finish = Button(tr("Finish (Enter)"), self.confirmed.emit, "primary")
        # In the place of the advice, so that the cells do not move when something is wrong.
        foot = row(column(self._keys, self.problem), self._finish, spacing=14)
        foot.setStretch(0, 1)
        self.setLayout(column(self._heading, self.sheet, foot, spacing=6))
        self._go(self.position)

    @property
    def _question(self) -> Question | None:
        questions = self._sitting.questions
        return questions[self.position] if self.position < len(questions) else None

    def redraw(self) -> None:
        questions, question = self._sitting.questions, self._question
        self.sheet.fill([Cell(said(q.title), self._value(n, q)) for n, q in enumerate(questions)])
        self.sheet.setCurrentRow(self.position if question else -1)
        self._finish.setEnabled(question is None)
        self._keys.setVisible(not self.problem.text())
        title = tr("Second entry: key the form again") if self._checking else tr("Paper form")
        self._heading.setText(f"{title}  –  {said(question.text)}" if question else title)
        self.setAccessibleName(self._heading.text())
        if question is None:
            self._keys.setText(tr("That is the whole form. Backspace goes back."))
        elif takes_one_key(question):
            first, *_, last = [*keyed_choices(question)] * 2
            keys = tr("Key {first} to {last}. Space: left blank.", first=first, last=last)
            self._keys.setText(keys)
        else:
            self._keys.setText(tr("Type the number, then Enter. Space: left blank."))

    def point_at(self, position: int) -> None:
        self._checking = False
        self._go(position)

    def press(self, key: str) -> None:
        question = self._question
        if self._halted or question is None:
            QApplication.beep()
        elif self._typed or not (takes_one_key(question) or key in (_BLANK_KEY, DECLINE_KEY)):
            self._typed = western_digits(self._typed + key)[:12]
            self.redraw()
        else:
            self._submit(question, key)

    def enter(self) -> None:
        if self._halted:
            QApplication.beep()
        elif self._question is None:
            self.confirmed.emit()
        elif self._typed:
            self._submit(self._question, self._typed)
        elif self._stored(self._question) is not None and not self._checking:
            self._go(self.position + 1)

    def back(self) -> None:
        if self._halted or self._typed:
            self._typed, self._halted = "", False
            if not self._differed:
                self.problem.say("")
            self.redraw()
        else:
            self._go(max(0, self.position - 1))

    def _submit(self, question: Question, typed: str) -> None:
        try:
            answer = None if typed == _BLANK_KEY else keyed_answer(question, typed)
            first = self._stored(question)
            if self._checking and answer != first and not self._differed:
                self._differed = True
                self._halt(self._difference(question, first, answer))
                return
            if answer != first:
                self._sitting.record(question, answer)
        except MineRiskError as error:
            self._halt(tr("{problem} Press Backspace to go on.", problem=message_of(error)))
        else:
            self._go(self.position + 1)

    def _go(self, position: int) -> None:
        if position == len(self._sitting.questions) and self._second_to_come:
            position, self._second_to_come, self._checking = 0, False, True
        self.position = position
        self._typed, self._halted, self._differed = "", False, False
        self.problem.say("")
        self.redraw()

    def _clicked(self) -> None:
        chosen = self.sheet.currentRow()
        self._go(min(chosen, self.position) if self._checking else chosen)

    def _halt(self, message: str) -> None:
        self._halted = True
        self.problem.say(message)
        self.redraw()
        QApplication.beep()

    def _stored(self, question: Question) -> Answer | None:
        return self._sitting.draft.answer(question.name)

    def _value(self, place: int, question: Question) -> str:
        if place == self.position and self._typed:
            return f"{self._typed}_"
        if self._checking and place >= self.position:
            return ""
        answer = self._stored(question)
        return "" if answer is None and place >= self.position else _keyed(question, answer)

    def _difference(self, question: Question, first: Answer | None, second: Answer | None) -> str:
        return tr(
            "Question {number} was {first} the first time and {second} now. Look at the paper, "
            "press Backspace, and key the right one.",
            number=self.position + 1,
            first=_keyed(question, first),
            second=_keyed(question, second),
        )


def _keyed(question: Question, answer: Answer | None) -> str:
    if answer is None:
        return tr("Blank")
    return tr("Declined") if answer == DECLINED else keys_of(question, answer)
