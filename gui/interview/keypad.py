"""Typing in a paper form, with the eyes on the paper."""

from datetime import date

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QWidget

from core.errors import MineRiskError
from core.survey import (
    BLANK_KEY,
    DECLINED,
    Answer,
    Consent,
    EntriesDiffer,
    PaperEntry,
    Question,
    Questionnaire,
    Source,
    check_consent,
)
from gui.interview.consent import CONSENT_KEYS, Opening, consent_labels
from gui.interview.page import InterviewPage, OpenInterview
from gui.interview.review import AnswerCell, AnswerSheet
from gui.interview.wording import problem_text
from gui.kit.dates import DayBox
from gui.kit.dialogs import Dialog
from gui.kit.language import tr
from gui.kit.layout import column, row
from gui.kit.preferences import preference, set_preference
from gui.kit.widgets import Banner, Button, Label, choice, labelled


def _enters_twice() -> bool:
    return bool(preference("enter_twice"))


class PaperDetails(Dialog):
    """What stands at the head of a filled form."""

    def __init__(
        self, parent: QWidget, last: Opening, forms: list[Questionnaire], rounds: list[str]
    ) -> None:
        """All but the consent and the number start as in `last`, since forms come in batches."""
        super().__init__(parent, tr("Type in a filled form"))
        ticks = [(f"{key}  {label}", key) for key, label in consent_labels().items()]
        self._consent = choice(ticks, tr("Consent"))
        self._consent.setCurrentIndex(-1)
        self.number, self.mine = QLineEdit(maxLength=40), QLineEdit(last.mine, maxLength=80)
        self.interviewer = QLineEdit(last.interviewer, maxLength=80)
        self.date = DayBox(date.fromisoformat(last.date) if last.date else date.today())
        self._forms = {str(form.version): form for form in forms}
        self.version = choice([(number, number) for number in self._forms], tr("Form version"))
        self.version.setCurrentText(str((last.form or forms[-1]).version))
        self.round = choice([(name, name) for name in rounds], tr("Round"))
        self.round.setCurrentText(last.round or "")
        self._twice = QCheckBox(tr("Enter each form twice, to catch slips"))
        self._twice.setChecked(_enters_twice())
        self.add_field(tr("Consent"), self._consent)
        self.add_field(tr("Employee number"), self.number)
        self.body.addLayout(
            row(labelled(tr("Mine"), self.mine), labelled(tr("Interviewer"), self.interviewer))
        )
        dated = labelled(tr("Date"), self.date), labelled(tr("Round"), self.round)
        self.body.addLayout(row(*dated, labelled(tr("Form version"), self.version)))
        self.body.addWidget(self._twice)
        self.body.setSpacing(5)
        self.add_buttons(tr("Start"), self._check)

    @property
    def consent(self) -> Consent:
        return CONSENT_KEYS[self._consent.currentData()]

    def opening(self, number: str) -> Opening:
        return Opening(
            self.interviewer.text(),
            self.mine.text(),
            number,
            source=Source.PAPER,
            date=self.date.day().isoformat(),
            form=self._forms[self.version.currentText()],
            round=self.round.currentText(),
        )

    def _check(self) -> None:
        if self._consent.currentIndex() < 0:
            self.complain(tr("Choose the consent that is ticked. Without one, enter nothing."))
            return
        try:
            check_consent(self.consent, self.number.text())
            self.date.day()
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
        self.sheet.fill([AnswerCell(self.said(q.title), self._value(n, q)) for n, q in numbered])
        self.sheet.setCurrentRow(entry.position if question else -1)
        self._finish.setEnabled(question is None)
        self._keys.setVisible(not self.problem.text())
        title = tr("Second entry: key the form again") if entry.verifying else tr("Paper form")
        self._heading.setText(f"{title}  –  {self.said(question.text)}" if question else title)
        self.setAccessibleName(self._heading.text())
        if question is None:
            self._keys.setText(tr("That is the whole form. Backspace goes back."))
        elif question.takes_one_key:
            first, *_, last = sorted(question.keyed_choices)
            keys = tr("Key {first} to {last}. Space: left blank.", first=first, last=last)
            self._keys.setText(keys)
        else:
            self._keys.setText(tr("{how} Space: left blank.", how=tr(question.instruction)))

    def point_at(self, position: int) -> None:
        self._entry.verifying = False
        self._entry.go(self._session.draft.form.questions[position])
        self._moved()

    def press(self, key: str) -> None:
        question = self._entry.question
        if self._halted or question is None:
            QApplication.beep()
        elif self._typed or not (key == BLANK_KEY or question.settled_by(key)):
            self._typed = self._typed + key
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
        if (
            self._typed
            and not self._halted
            and self._entry.question
            and self._entry.question.may_be_blank
        ):
            self._typed = self._typed[:-1]
            self.redraw()
        elif self._halted or self._typed:
            self._typed, self._halted = "", False
            if not self._entry.differed:
                self.problem.say("")
            self.redraw()
        else:
            self._entry.back(self._session.draft)
            self._moved()

    def _submit(self, question: Question, typed: str) -> None:
        try:
            self._session.store(self._entry.keyed(self._session.draft, question, typed))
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
            problem = problem_text(error, self.spoken)
            self._halt(tr("{problem} Press Backspace to go on.", problem=problem))
        else:
            self._move_on()

    def _move_on(self) -> None:
        before = self._entry.position
        self._entry.forward(self._session.draft)
        self._moved()
        if self._entry.position > before + 1:  # The typist's eyes are on the paper.
            self.problem.say(
                tr(
                    "Skipped by the form's rules, up to question {number}.",
                    number=self._entry.position,
                )
            )
            self.redraw()
            QApplication.beep()

    def _moved(self) -> None:
        self._typed, self._halted = "", False
        self.problem.say("")
        self.redraw()

    def _clicked(self) -> None:
        draft, chosen = self._session.draft, self.sheet.currentRow()
        question = draft.form.questions[chosen]
        if not (self._entry.hides(chosen) or question.name in draft.route.skipped):
            self._entry.go(question)
        self._moved()

    def _halt(self, message: str) -> None:
        self._halted = True
        self.problem.say(message)
        self.redraw()
        QApplication.beep()

    def _value(self, place: int, question: Question) -> str:
        if place == self._entry.position and self._typed:
            return f"{self._typed[-12:]}_"
        if question.name in self._session.draft.route.skipped and place < self._entry.position:
            return tr("Skipped")
        answer = self._session.draft.answer(question.name)
        unseen = self._entry.hides(place) or (answer is None and place >= self._entry.position)
        return "" if unseen else _keyed(question, answer)


def _keyed(question: Question, answer: Answer | None) -> str:
    if answer is None:
        return tr("Blank")
    return tr("Declined") if answer == DECLINED else question.to_keys(answer)
