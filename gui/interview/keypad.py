"""Typing in a paper form, with the eyes on the paper."""

from PySide6.QtCore import QDate, Qt, Signal
from PySide6.QtWidgets import QApplication, QCheckBox, QDateEdit, QLineEdit, QWidget

from core.errors import MineRiskError
from core.survey import (
    BLANK_KEY,
    DECLINE_KEY,
    DECLINED,
    Answer,
    Consent,
    EntriesDiffer,
    PaperEntry,
    Question,
    check_consent,
)
from gui.interview.consent import CONSENT_KEYS, consent_labels
from gui.interview.page import InterviewPage, OpenInterview
from gui.interview.review import AnswerCell, AnswerSheet
from gui.interview.wording import said
from gui.kit.dialogs import Dialog, message_of
from gui.kit.language import tr
from gui.kit.layout import column, row
from gui.kit.preferences import preference, set_preference
from gui.kit.widgets import Banner, Button, Label, choice


def _enters_twice() -> bool:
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
        self._twice.setChecked(_enters_twice())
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
            return
        try:
            check_consent(self.consent, self.number.text())
        except MineRiskError as error:
            self.fail(error)
        else:
            set_preference("enter_twice", "yes" if self._twice.isChecked() else "")
            self.accept()


class KeypadPage(InterviewPage):
    confirmed = Signal()

    def __init__(self, session: OpenInterview) -> None:
        super().__init__()
        self._session, self._entry = session, PaperEntry(session.draft, _enters_twice())
        self._typed = ""
        self._halted = False
        """After a key that does not fit. Going on would put each later answer one place out."""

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
        self.redraw()

    def redraw(self) -> None:
        entry, question = self._entry, self._entry.question
        numbered = enumerate(self._session.draft.form.questions)
        self.sheet.fill([AnswerCell(said(q.title), self._value(n, q)) for n, q in numbered])
        self.sheet.setCurrentRow(entry.position if question else -1)
        self._finish.setEnabled(question is None)
        self._keys.setVisible(not self.problem.text())
        title = tr("Second entry: key the form again") if entry.verifying else tr("Paper form")
        self._heading.setText(f"{title}  –  {said(question.text)}" if question else title)
        self.setAccessibleName(self._heading.text())
        if question is None:
            self._keys.setText(tr("That is the whole form. Backspace goes back."))
        elif question.takes_one_key:
            first, *_, last = question.keyed_choices
            keys = tr("Key {first} to {last}. Space: left blank.", first=first, last=last)
            self._keys.setText(keys)
        else:
            self._keys.setText(tr("Type the number, then Enter. Space: left blank."))

    def point_at(self, position: int) -> None:
        self._entry.verifying = False
        self._go(position)

    def press(self, key: str) -> None:
        question = self._entry.question
        if self._halted or question is None:
            QApplication.beep()
        elif self._typed or not (question.takes_one_key or key in (BLANK_KEY, DECLINE_KEY)):
            self._typed = (self._typed + key)[:12]
            self.redraw()
        else:
            self._submit(question, key)

    def enter(self) -> None:
        question = self._entry.question
        if self._halted:
            QApplication.beep()
        elif question is None:
            self.confirmed.emit()
        elif self._typed:
            self._submit(question, self._typed)
        elif self._session.draft.answer(question.name) is not None and not self._entry.verifying:
            self._move_on()

    def back(self) -> None:
        if self._halted or self._typed:
            self._typed, self._halted = "", False
            if not self._entry.differed:
                self.problem.say("")
            self.redraw()
        else:
            self._go(max(0, self._entry.position - 1))

    def _submit(self, question: Question, typed: str) -> None:
        try:
            self._session.store(self._entry.keyed(self._session.draft, typed))
        except EntriesDiffer as entries:
            first, second = (_keyed(question, answer) for answer in entries.args)
            self._halt(
                tr(
                    "Question {number} was {first} the first time and {second} now. Look at the "
                    "paper, press Backspace, and key the right one.",
                    number=self._entry.position + 1,
                    first=first,
                    second=second,
                )
            )
        except MineRiskError as error:
            self._halt(tr("{problem} Press Backspace to go on.", problem=message_of(error)))
        else:
            self._move_on()

    def _move_on(self) -> None:
        self._go(self._session.draft.next_position(self._entry.position))

    def _go(self, position: int) -> None:
        self._entry.go(position)
        self._typed, self._halted = "", False
        self.problem.say("")
        self.redraw()

    def _clicked(self) -> None:
        chosen = self.sheet.currentRow()
        self._go(self._entry.position if self._entry.hides(chosen) else chosen)

    def _halt(self, message: str) -> None:
        self._halted = True
        self.problem.say(message)
        self.redraw()
        QApplication.beep()

    def _value(self, place: int, question: Question) -> str:
        if place == self._entry.position and self._typed:
            return f"{self._typed}_"
        answer = self._session.draft.answer(question.name)
        unseen = self._entry.hides(place) or (answer is None and place >= self._entry.position)
        return "" if unseen else _keyed(question, answer)


def _keyed(question: Question, answer: Answer | None) -> str:
    if answer is None:
        return tr("Blank")
    return tr("Declined") if answer == DECLINED else question.to_keys(answer)
