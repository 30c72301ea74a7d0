"""One respondent's way through the pages, from the consent notice to the withdrawal code."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from core.errors import MineRiskError
from core.study import Study
from core.survey import (
    AnswerError,
    Consent,
    Draft,
    Questionnaire,
    Source,
    already_interviewed,
    change_consent,
    discard_draft,
    draft_of,
    find_call,
    finish_draft,
    start_draft,
)
from gui.interview.consent import ConsentPage, NumberPage
from gui.interview.ending import EndingPage
from gui.interview.identify import ask_either, confirmed_number
from gui.interview.keypad import KeypadPage
from gui.interview.page import InterviewPage, OpenInterview
from gui.interview.questions import QuestionPage
from gui.interview.review import ReviewPage
from gui.interview.wording import respondent_text
from gui.kit.dialogs import confirm, message_of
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
    stopped = Signal(object, str)
    """The `Draft` of someone who no longer agrees, and their number where it is known."""
    began = Signal(object)
    """Who is being interviewed, as far as that may be shown."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self.session: OpenInterview | None = None
        """From consent until the interview is finished."""
        self.finished = False
        self._number = ""
        """The worker's, where it was given here: a group-only draft does not keep it."""

    @property
    def page(self) -> InterviewPage:
        page = self.currentWidget()
        assert isinstance(page, InterviewPage)
        return page

    def ask_consent(self, form: Questionnaire, opening: Opening) -> None:
        notice = ConsentPage(form)

        def agreed(consent: Consent) -> None:
            if opening.number or opening.practice:
                self.begin(opening, consent)
            else:
                self._ask_number(
                    consent, notice, lambda n: self.begin(replace(opening, number=n), consent)
                )

        notice.agreed.connect(agreed)
        notice.refused.connect(lambda: self.refused.emit(opening))
        self._turn_to(notice)

    def reconsider(self) -> None:
        """Read the notice again to a worker who changes their mind during the interview."""
        session, before = self.session, self.page
        if session is None or isinstance(before, ConsentPage | NumberPage):
            return
        given = session.draft.interview
        known = given.respondent_id or self._number
        notice = ConsentPage(session.draft.form, given.consent)

        def change(consent: Consent, number: str) -> None:
            self._change_consent(session, consent, number)
            self._turn_to(before)

        def agreed(consent: Consent) -> None:
            if consent is Consent.GROUP or known or given.practice:
                change(consent, known)
            else:
                self._ask_number(consent, notice, lambda number: change(consent, number))

        notice.agreed.connect(agreed)
        notice.refused.connect(lambda: self.stopped.emit(session.draft, known))
        self._turn_to(notice)

    def offer_unfinished(self, number: str) -> bool:
        """Offer to continue this worker's interview. False if a new one is to be begun."""
        if not (draft := wait_for(lambda: draft_of(self._study, number))):
            return False
        text = tr("Employee {number} has an unfinished interview.", number=number)
        carry_on = ask_either(self, tr("Unfinished"), text, tr("Continue"), tr("Discard"))
        if carry_on:
            self.resume(draft, number)
        elif carry_on is False:
            wait_for(lambda: discard_draft(self._study, draft.interview.id))
        return carry_on is not False

    def begin(self, opening: Opening, consent: Consent) -> None:
        """Start the draft, unless the worker was interviewed before and the user stops here."""
        study, number = self._study, opening.number
        if self.offer_unfinished(number):
            if self.session:
                self._change_consent(self.session, consent, number)
            return
        if wait_for(lambda: already_interviewed(study, number)) and not confirm(
            self,
            tr("Already interviewed"),
            tr(
                "Employee {number} already has an interview in this round. "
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

        self.resume(wait_for(start), number)

    def resume(self, draft: Draft, number: str = "") -> None:
        self._number = number
        session = self.session = OpenInterview(self._study, draft)
        self.began.emit(respondent_text(draft))
        if draft.interview.source is Source.PAPER:
            keypad = KeypadPage(session)
            keypad.confirmed.connect(lambda: self._finish(session, keypad))
            self._turn_to(keypad)
            return
        questions, review = QuestionPage(session), ReviewPage(session)

        def ask(position: int, only_this: bool = False) -> None:
            self._turn_to(questions)
            questions.ask(position, only_this)

        last = len(session.draft.form.questions) - 1
        questions.ended.connect(lambda: self._turn_to(review))
        questions.went_back.connect(self.reconsider)
        review.chose.connect(lambda position: ask(position, only_this=True))
        review.went_back.connect(lambda: ask(min(session.draft.next_position(), last)))
        review.confirmed.connect(lambda: self._finish(session, review))
        self._add(review)
        ask(draft.next_position())

    def _change_consent(self, session: OpenInterview, consent: Consent, number: str) -> None:
        session.draft = wait_for(
            lambda: change_consent(self._study, session.draft, consent, number)
        )
        self._number = number
        self.began.emit(respondent_text(session.draft))

    def _ask_number(
        self, consent: Consent, notice: ConsentPage, use: Callable[[str], None]
    ) -> None:
        page = NumberPage(consent)

        def given(number: str) -> None:
            try:
                if (known := confirmed_number(self, self._study, number)) is not None:
                    use(known)
            except MineRiskError as error:
                page.problem.say(message_of(error))

        page.given.connect(given)
        page.went_back.connect(lambda: self._turn_to(notice))
        self._turn_to(page)

    def _finish(self, session: OpenInterview, page: ReviewPage | KeypadPage) -> None:
        interview = session.draft.interview
        missing = len(session.draft.form.questions) - len(interview.answers)
        text = tr("Questions with no answer: {count}. They cannot be added later.", count=missing)
        if missing and not confirm(self, tr("Finish anyway?"), text, tr("Finish"), danger=True):
            return
        try:
            code = wait_for(lambda: finish_draft(self._study, session.draft))
        except AnswerError as error:
            page.point_at(session.draft.form.questions.index(error.question))
            page.problem.say(message_of(error))
            return
        self.session, self.finished = None, True
        self._turn_to(EndingPage(self._study, interview, code))

    def _add(self, page: InterviewPage) -> None:
        if self.indexOf(page) < 0:
            page.left.connect(self.left)
            self.addWidget(page)

    def _turn_to(self, page: InterviewPage) -> None:
        self._add(page)
        self.setCurrentWidget(page)
        page.take_focus()
