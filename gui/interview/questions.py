"""One question at a time, answered with one key."""

import time

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QProgressBar, QSizePolicy

from core.errors import MineRiskError
from core.survey import DECLINED, LABEL, AnswerError, Question
from gui.interview.options import Options
from gui.interview.page import AnswerLine, InterviewPage, OpenInterview
from gui.interview.wording import answer_text, said
from gui.kit.dialogs import message_of, show_error
from gui.kit.language import say, tr
from gui.kit.layout import STRETCH, column, page, row, scrolling
from gui.kit.widgets import Banner, Button, Label


class QuestionPage(InterviewPage):
    ended = Signal()
    """It is time for the review."""
    went_back = Signal()
    """From the first question, to the consent."""

    def __init__(self, session: OpenInterview) -> None:
        super().__init__()
        self._session = session
        self.position = 0
        self._private = False
        self._handing_back = False
        """After a private answer, until Enter: the worker's further presses answer nothing."""
        self._only_this = False
        self._asked_at = time.monotonic()

        self._place = Label(role="eyebrow", wrap=False)
        self._previous = Label(role="muted", wrap=False)
        self._previous.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._previous.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._bar = QProgressBar(textVisible=False, maximum=len(session.draft.form.questions))
        say(self._bar.setAccessibleName, tr("Questions answered"))
        self._text, self._hint = Label(role="question"), Label(role="spoken")
        self.read_aloud = [self._text, self._hint]
        self._options = Options(self._submit)
        self._line = AnswerLine(declinable=True)
        self._line.setFixedWidth(160)
        self._typing = page(
            row(self._line, Button(tr("Next (Enter)"), self.enter, "primary"), STRETCH)
        )
        self._notice = Banner()
        self._go_on = Button(tr("Next (Enter)"), self.enter, "primary")
        self._decline = Button("", lambda: self._submit(self.question.decline_key))
        self._decline.setCheckable(True)
        self._hand_over = Button(tr("Answer in private (F3)"), self._toggle_private, icon="lock")
        self._hand_over.setCheckable(True)

        top = row(self._place, self._previous)
        top.setStretch(1, 1)
        # The wording has a slot of its own, so that the answers stay put from one to the next.
        wording = page(STRETCH, self._text, self._hint, spacing=4)
        answers = page(self._options, self._typing, self._notice, STRETCH, spacing=8)
        middle = column(wording, answers, spacing=14)
        middle.setStretch(0, 2)
        middle.setStretch(1, 4)
        keys = row(
            Button(tr("Back (Backspace)"), self.back, icon="back"),
            self._decline,
            self._hand_over,
            STRETCH,
            self._go_on,
            Button(tr("Review (End)"), self.ended.emit, "quiet"),
        )
        self.setLayout(column(top, self._bar, scrolling(page(middle)), keys, spacing=6))

    @property
    def question(self) -> Question:
        return self._session.draft.form.questions[self.position]

    def ask(self, position: int, only_this: bool = False) -> None:
        """With `only_this`, answering leads straight back to the review."""
        if position >= len(self._session.draft.form.questions):
            self.ended.emit()
            return
        self.position, self._only_this = position, only_this
        self._private = self._handing_back = False
        self._asked_at = time.monotonic()
        answer = self._session.draft.answer(self.question.name)
        shown = answer != DECLINED and not self._session.draft.hides(self.question)
        self._line.setText(self.question.to_keys(answer) if shown else "")
        self._line.selectAll()
        self.redraw()
        self.take_focus()

    def redraw(self) -> None:
        draft, question = self._session.draft, self.question
        masked = self._private or draft.hides(question)
        answer = None if masked else draft.answer(question.name)
        self._draw_place()
        self._text.setText(said(question.text))
        prompt = said(draft.form.prompt) if question.is_factor else ""
        self._hint.setText("\n".join(filter(None, (prompt, said(question.hint)))))
        self._hint.setVisible(bool(self._hint.text()))
        labels = {key: said(choice.label) for key, choice in question.keyed_choices.items()}
        self._options.offer(labels, question.to_keys(answer))
        self._options.setVisible(bool(labels) and not self._handing_back)
        self._go_on.setVisible(self._handing_back)
        self._typing.setVisible(not question.takes_one_key)
        self._decline.setText(tr("Declined ({key})", key=question.decline_key))
        self._decline.setChecked(answer == DECLINED)
        self._hand_over.setVisible(question.name == LABEL)
        self._hand_over.setChecked(self._private)
        self._notice.say(self._privacy_notice(), "info")
        for widget in (self, self._line):
            widget.setAccessibleName(self._text.text())
        self.setAccessibleDescription(", ".join(f"{k} {label}" for k, label in labels.items()))

    def take_focus(self) -> None:
        (self if self.question.takes_one_key else self._line).setFocus()

    def press(self, key: str) -> None:
        if self.question.takes_one_key or key == self.question.decline_key:
            self._submit(key)

    def enter(self) -> None:
        answered = self._session.draft.answer(self.question.name) is not None
        if self._handing_back:
            self._move_on()
        elif not self.question.takes_one_key and (self._line.text() or not answered):
            self._submit(self._line.text())
        elif answered:
            self._move_on()

    def back(self) -> None:
        if self._handing_back:
            self._handing_back = False
            self.redraw()
        elif self.position:
            self.ask(self.position - 1)
        else:
            self.went_back.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_End:
            self.ended.emit()
        elif event.key() == Qt.Key.Key_F3:
            self._toggle_private()
        else:
            super().keyPressEvent(event)

    def _submit(self, typed: str) -> None:
        if self._handing_back:
            self.redraw()
            return
        seconds = time.monotonic() - self._asked_at
        try:
            name, answer = self.question.name, self.question.from_keys(typed)
            self._session.store(
                self._session.draft.with_answer(name, answer, seconds, self._private)
            )
        except AnswerError as error:
            self.redraw()
            self._notice.say(message_of(error), "warning")
            QApplication.beep()
        except MineRiskError as error:
            # A dialog, so that the keys meant for the next questions do not land on this one.
            self.redraw()
            show_error(self, error)
        else:
            self._handing_back = self._private
            if self._private:
                self._line.clear()
                self.redraw()
            else:
                self._move_on()

    def _move_on(self) -> None:
        if self._only_this:
            self.ended.emit()
        else:
            self.ask(self._session.draft.next_position(self.position))

    def _toggle_private(self) -> None:
        if not self._handing_back:
            self._private = self.question.name == LABEL and not self._private
        self.redraw()

    def _privacy_notice(self) -> str:
        if self._handing_back:
            return tr("The answer is saved. Take the laptop back, and press Enter.")
        if self._private:
            return tr("Turn the laptop to the worker. The number they press will not be shown.")
        if self._session.draft.hides(self.question):
            return tr("This was answered in private. Enter keeps the answer; a number replaces it.")
        return ""

    def _draw_place(self) -> None:
        draft, questions = self._session.draft, self._session.draft.form.questions
        place = tr("Question {number} of {count}", number=self.position + 1, count=len(questions))
        group = said(draft.form.groups.get(self.question.group, {}))
        self._place.setText(f"{place}  –  {group}" if group else place)
        self._bar.setValue(len(draft.interview.answers))
        if self.position:  # A slip of the finger shows here, one Backspace away.
            before = questions[self.position - 1]
            self._previous.setText(f"{said(before.title)}: {answer_text(draft, before)}")
        else:
            self._previous.clear()
