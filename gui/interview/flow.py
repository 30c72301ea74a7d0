"""One respondent's way through the pages, from the consent notice to the withdrawal code."""

from dataclasses import dataclass, replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from core.errors import MineRiskError
from core.study.study import Study
from core.survey.answers import AnswerError
from core.survey.drafts import Draft, already_interviewed, start_draft
from core.survey.interviews import Consent, Source
from core.survey.questionnaire import Questionnaire
from core.survey.sampling.calls import find_call
from gui.interview.consent import ConsentPage, NumberPage
from gui.interview.ending import EndingPage
from gui.interview.keypad import KeypadPage, enters_twice
from gui.interview.page import Page
from gui.interview.questions import QuestionPage
from gui.interview.review import ReviewPage
from gui.interview.sitting import Sitting
from gui.interview.wording import respondent_text
from gui.kit.dialogs import confirm
from gui.kit.errors import message_of
from gui.kit.language import tr
from gui.kit.tasks import wait_for


@dataclass(frozen=True)
class Opening:
    """What is known before the respondent has agreed."""

    interviewer: str
    mine: str
    number: str = ""
    practice: bool = False
    source: Source = Source.SPOKEN
    date: str | None = None


class Flow(QStackedWidget):
    left = Signal()
    refused = Signal(object)
    """The `Opening` of someone who did not agree."""
    began = Signal(object)
    """Who is being interviewed, as far as that may be shown."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self.sitting: Sitting | None = None
        """From consent until the interview is finished."""
        self.finished = False

    @property
    def page(self) -> Page:
        page = self.currentWidget()
        assert isinstance(page, Page)
        return page

    def ask_consent(self, form: Questionnaire, opening: Opening) -> None:
        notice = ConsentPage(form)

        def agreed(consent: Consent) -> None:
            if opening.number or opening.practice:
                self.begin(opening, consent)
            else:
                self._ask_number(opening, consent, notice)

        notice.agreed.connect(agreed)
        notice.refused.connect(lambda: self.refused.emit(opening))
        self._turn_to(notice)

    def begin(self, opening: Opening, consent: Consent) -> None:
        """Start the draft, unless the worker was interviewed before and the user stops here."""
        study, number = self._study, opening.number
        if wait_for(lambda: already_interviewed(study, number)) and not confirm(
            self,
            tr("Already interviewed"),
            tr(
                "Employee {number} already has an interview in this round, finished or not. "
                "If you go on, the officer will have to choose between the two.",
                number=number,
            ),
            tr("Interview again"),
            danger=True,
        ):
            return

        def start() -> Draft:
            call = find_call(study, number) if number else None
            return start_draft(
                study,
                consent,
                number,
                interviewer=opening.interviewer,
                mine=(call and call.mine) or opening.mine,
                date=opening.date,
                source=opening.source,
                practice=opening.practice,
            )

        self.resume(wait_for(start))

    def resume(self, draft: Draft) -> None:
        sitting = self.sitting = Sitting(self._study, draft)
        self.began.emit(respondent_text(draft))
        if draft.interview.source is Source.PAPER:
            keypad = KeypadPage(sitting, enters_twice())
            keypad.confirmed.connect(lambda: self._finish(sitting, keypad))
            self._turn_to(keypad)
            return
        questions, review = QuestionPage(sitting), ReviewPage(sitting)

        def ask(position: int, only_this: bool = False) -> None:
            self._turn_to(questions)
            questions.ask(position, only_this)

        last = len(sitting.questions) - 1
        questions.ended.connect(lambda: self._turn_to(review))
        review.chose.connect(lambda position: ask(position, only_this=True))
        review.went_back.connect(lambda: ask(min(sitting.draft.position, last)))
        review.confirmed.connect(lambda: self._finish(sitting, review))
        self._add(review)
        ask(draft.position)

    def _ask_number(self, opening: Opening, consent: Consent, notice: ConsentPage) -> None:
        page = NumberPage(consent)

        def given(number: str) -> None:
            if consent is Consent.INDIVIDUAL and not number.strip():
                page.problem.say(tr("Individual advice needs the employee number."))
                return
            try:
                self.begin(replace(opening, number=number.strip()), consent)
            except MineRiskError as error:
                page.problem.say(message_of(error))

        page.given.connect(given)
        page.went_back.connect(lambda: self._turn_to(notice))
        self._turn_to(page)

    def _finish(self, sitting: Sitting, page: ReviewPage | KeypadPage) -> None:
        interview = sitting.draft.interview
        missing = len(sitting.questions) - len(interview.answers)
        text = tr("Questions with no answer: {count}. They cannot be added later.", count=missing)
        if missing and not confirm(self, tr("Finish anyway?"), text, tr("Finish"), danger=True):
            return
        try:
            code = sitting.finish()
        except AnswerError as error:
            page.point_at(sitting.questions.index(error.question))
            page.problem.say(tr(error.template, **error.values))
            return
        self.sitting, self.finished = None, True
        self._turn_to(EndingPage(self._study, interview, code))

    def _add(self, page: Page) -> None:
        if self.indexOf(page) < 0:
            page.left.connect(self.left)
            self.addWidget(page)

    def _turn_to(self, page: Page) -> None:
        self._add(page)
        self.setCurrentWidget(page)
        page.take_focus()
