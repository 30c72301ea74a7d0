"""One question at a time, answered with one key where that can be."""

import time
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QProgressBar

from core.errors import MineRiskError
from core.survey import (
    DECLINE_KEY,
    DECLINED,
    LONGEST_TEXT,
    Answer,
    AnswerError,
    Draft,
    Item,
    MultipleChoice,
    PracticeItem,
    Question,
)
from gui.interview.options import Option, Options
from gui.interview.page import AnswerLine, InterviewPage, OpenInterview
from gui.interview.wording import answer_text, filled_in, problem_text
from gui.kit.dialogs import show_error
from gui.kit.language import say, tr
from gui.kit.layout import STRETCH, clear, column, page, row, scrolling
from gui.kit.theme import Glyph
from gui.kit.widgets import Banner, Button, ElidedLabel, Label, restyle

_LONG_WORDING = 110
"""Characters. More than this is set smaller, so that it needs no scrolling."""


class QuestionPage(InterviewPage):
    ended = Signal()
    """It is time for the review."""
    went_back = Signal()
    """From the first question, to the consent."""

    def __init__(self, session: OpenInterview) -> None:
        super().__init__()
        self._session = session
        self.item: Item = session.draft.form.questions[0]
        self._private = False
        self._handing_back = False
        """After a private answer, until Enter: the worker's further presses answer nothing."""
        self._only_this = False
        self._asked_at = time.monotonic()

        self._place = Label(role="eyebrow", wrap=False)
        self._previous = ElidedLabel(role="muted")
        self._previous.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._bar = QProgressBar(textVisible=False)
        say(self._bar.setAccessibleName, tr("Questions answered"))
        self._text, self._hint = Label(role="question"), Label(role="prompt")
        self.read_aloud = [self._text, self._hint]
        self._options = Options(self._choose)
        self._line, self._instruction = AnswerLine(), Label(role="muted")
        self._line.setMaxLength(LONGEST_TEXT)
        self._line.textEdited.connect(self._draw_options)
        self._typing = page(self._line, self._instruction, spacing=4)
        self._notice = Banner()
        self._without_value: dict[str, Button] = {}
        """The buttons for declining and for what is off the scale, by key."""
        self._without_value_row = row()
        self._next = Button(tr("Next (Enter)"), self.enter, "primary")
        self._hand_over = Button(tr("Answer in private (F3)"), self._toggle_private, icon="lock")
        self._hand_over.setCheckable(True)

        top = row(self._place, self._previous)
        top.setStretch(1, 1)
        # The wording has a slot of its own, so that the answers stay put from one to the next.
        wording = page(STRETCH, self._text, self._hint, STRETCH, spacing=4)
        self._others = page(row(self._without_value_row, STRETCH))
        self._answers = page(self._options, self._typing, self._others, STRETCH, spacing=8)
        self._tick = page(row(STRETCH, Glyph("check", 120, "good"), STRETCH), STRETCH)
        middle = column(wording, self._answers, self._tick, spacing=8)
        middle.setStretch(2, 3)
        middle.setStretch(0, 2)
        middle.setStretch(1, 3)
        keys = row(
            Button(tr("Back (Backspace)"), self.back, icon="back"),
            self._hand_over,
            STRETCH,
            self._next,
            Button(tr("Review (End)"), self.ended.emit, "quiet"),
        )
        self.setLayout(
            column(top, self._bar, scrolling(page(middle)), self._notice, keys, spacing=6)
        )

    @property
    def question(self) -> Question | None:
        """What the keys answer: for a practice item the first factor, and for a note nothing."""
        if isinstance(self.item, PracticeItem):
            return self._draft.form.factors[0]
        return self.item if isinstance(self.item, Question) else None

    def ask(self, item: Item | None, only_this: bool = False) -> None:
        """None leads to the review, and with `only_this`, so does answering."""
        if item is None:
            self.ended.emit()
        else:
            self._only_this = only_this
            self.display(item)
            self.take_focus()

    def display(self, item: Item) -> None:
        self.item, self._handing_back, self._asked_at = item, False, time.monotonic()
        question = self.question
        hidden = question is not None and self._draft.hides(question)
        # Someone who gave one answer in private gives the next that way too.
        self._private = hidden and self._answer is None
        typed = question and not hidden and self._answer != DECLINED
        self._line.setText(question.to_keys(self._answer) if question and typed else "")
        self._line.selectAll()
        self._line.declinable = bool(question and question.settled_by(DECLINE_KEY))
        self._line.setMaximumWidth(900 if question and question.may_be_blank else 260)
        self.redraw()

    def redraw(self) -> None:
        draft, item, question = self._draft, self.item, self.question
        self._draw_place()
        self._text.setText(filled_in(item.text, draft, self.spoken))
        restyle(self._text, long=len(self._text.text()) > _LONG_WORDING)
        prompt = self.said(draft.form.prompt) if question and question.is_factor else ""
        hint = filled_in(item.hint, draft, self.spoken)
        self._hint.setText("\n".join(filter(None, (prompt, hint))))
        self._hint.setVisible(bool(self._hint.text()))
        self._answers.setVisible(question is not None and not self._handing_back)
        self._tick.setVisible(self._handing_back)
        self._next.setVisible(self._handing_back or not (question and question.takes_one_key))
        self._hand_over.setVisible(bool(question and question.sensitive))
        self._hand_over.setChecked(self._private)
        self._notice.say(self._advice(), "info")
        for widget in (self, self._line):
            widget.setAccessibleName(self._text.text())
        if question:
            self._typing.setVisible(not question.takes_one_key)
            self._instruction.setText(tr(question.instruction))
            self._draw_options()

    def take_focus(self) -> None:
        question = self.question
        (self._line if question and not question.takes_one_key else self).setFocus()

    def press(self, key: str) -> None:
        question = self.question
        if (
            question
            and not question.takes_one_key
            and (self._line.isModified() or not question.settled_by(key))
        ):
            self._line.setFocus()  # A stray click has taken the keyboard from it.
            self._line.insert(key)
        elif question:
            self._submit(key)

    def enter(self) -> None:
        question, typed = self.question, self._line.text().strip()
        if self._handing_back or question is not self.item or question is None:
            self._move_on()
        elif not question.takes_one_key and (
            typed or self._answer is None or self._line.isModified()
        ):
            self._submit(typed)
        elif self._answer is not None:
            self._move_on()

    def back(self) -> None:
        if self._handing_back:
            self._handing_back = False
            self.redraw()
        elif before := self._draft.route.next_item(self._draft.form.items[::-1], self.item):
            self.ask(before)
        else:
            self.went_back.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_End:
            self.ended.emit()
        elif event.key() == Qt.Key.Key_F3:
            self._toggle_private()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._draw_options()

    @property
    def _draft(self) -> Draft:
        return self._session.draft

    @property
    def _answer(self) -> Answer | None:
        return self._draft.answer(self.item.name) if isinstance(self.item, Question) else None

    def _choose(self, key: str) -> None:
        if isinstance(question := self.question, MultipleChoice):
            chosen = set(question.chosen_keys(self._line.text())) ^ {key}
            self._line.setText(" ".join(each for each in question.keyed_choices if each in chosen))
            self._draw_options()
            self.take_focus()
        else:
            self._submit(key)

    def _submit(self, typed: str) -> None:
        question = self.question
        if self._handing_back or question is None:
            return
        seconds = time.monotonic() - self._asked_at
        try:
            answer = None if question.may_be_blank and not typed else question.from_keys(typed)
            if question is self.item:
                self._session.store(
                    self._draft.with_answer(question.name, answer, seconds, self._private)
                )
        except AnswerError as error:
            self.redraw()
            self._notice.say(problem_text(error, self.spoken), "warning")
            QApplication.beep()
        except MineRiskError as error:
            # A dialog, so that the keys meant for the next questions do not land on this one.
            self.redraw()
            show_error(self, error)
        else:
            self._handing_back = self._private
            if self._private:
                self.redraw()
            else:
                self._move_on()

    def _move_on(self) -> None:
        route = self._draft.route
        if not self._only_this:
            self.ask(route.next_item(self._draft.form.items, self.item))
            return
        # A changed answer may have opened questions that were skipped.
        opened = [question for question in route.unanswered if question.relevant]
        self.ask(next((q for q in opened if q is not self.item), None), only_this=True)

    def _toggle_private(self) -> None:
        if not self._handing_back:
            self._private = bool(self.question and self.question.sensitive) and not self._private
        self.redraw()

    def _advice(self) -> str:
        if self._handing_back:
            return tr("The answer is saved. Take the laptop back, and press Enter.")
        if self._private:
            return tr("Turn the laptop to the worker. The number they press will not be shown.")
        if self.question and self._draft.hides(self.question):
            return tr("This was answered in private. Enter keeps the answer; a number replaces it.")
        return ""

    def _draw_options(self) -> None:
        if (question := self.question) is None:
            return
        masked = self._private or self._draft.hides(question)
        chosen = [] if masked else [question.to_keys(self._answer)]
        if isinstance(question, MultipleChoice) and self._line.text():
            chosen = question.chosen_keys(self._line.text())
        options = {
            key: Option(self.said(choice.label), question.picture(choice))
            for key, choice in question.keyed_choices.items()
        }
        self._options.offer(options, chosen, self.roomy)
        self._options.setVisible(bool(options))
        self.setAccessibleDescription(", ".join(f"{k} {o.label}" for k, o in options.items()))

        texts = {k: f"{self.said(c.label)} ({k})" for k, c in question.keyed_off_scale.items()}
        texts[question.decline_key] = tr("Declined ({key})", key=question.decline_key)
        if texts.keys() != self._without_value.keys():
            clear(self._without_value_row)
            self._without_value = {key: Button("", partial(self._submit, key)) for key in texts}
            for button in self._without_value.values():
                button.setCheckable(True)
                self._without_value_row.addWidget(button)
        for key, button in self._without_value.items():
            button.setText(texts[key])
            button.setChecked(key in chosen)

    def _draw_place(self) -> None:
        draft, item = self._draft, self.item
        questions, route = draft.form.questions, draft.route
        if isinstance(item, Question):
            number = [question.name for question in questions].index(item.name) + 1
            place = tr("Question {number} of {count}", number=number, count=len(questions))
        else:
            place = tr("For practice: not stored") if self.question else tr("Read this aloud")
        group = self.said(draft.form.groups.get(item.group, {}))
        self._place.setText(f"{place}  –  {group}" if group else place)
        self._bar.setMaximum(len(route.questions))
        self._bar.setValue(len(route.answers))
        # A slip of the finger shows here, one Backspace away.
        before = route.next_item(draft.form.items[::-1], item)
        if isinstance(before, Question) and draft.answer(before.name) is not None:
            answer = answer_text(draft, before, self.spoken)
            self._previous.setText(f"{filled_in(before.title, draft, self.spoken)}: {answer}")
        else:
            self._previous.clear()
