"""One respondent's way through the pages, from the consent notice to the withdrawal code."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from core.errors import MineRiskError
from core.study import Study
from core.survey import (
    AnswerError,
    Consent,
    Draft,
    Item,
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
from gui.interview.consent import ConsentPage, NumberPage, Opening
from gui.interview.ending import EndingPage
from gui.interview.identify import ask_either, confirmed_number
from gui.interview.keypad import KeypadPage
from gui.interview.page import InterviewPage, OpenInterview
from gui.interview.questions import QuestionPage
from gui.interview.review import ReviewPage
from gui.interview.wording import problem_text, respondent_text
from gui.kit.dialogs import confirm, message_of
from gui.kit.language import tr
from gui.kit.tasks import wait_for


class Flow(QStackedWidget):
    left = Signal()
    refused = Signal(object)
    """The `Opening` of someone who did not agree."""
    stopped = Signal(object, str)
    """The `Draft` of someone who no longer agrees, and their number where it is known."""
    began = Signal(object)
    """Who is being interviewed, as far as that may be shown."""

    def __init__(self, study: Study, spoken: str) -> None:
        super().__init__()
        self._study, self._spoken = study, spoken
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

    def speak(self, code: str) -> None:
        """Ask in this language of the form or, given none, in the window's."""
        self._spoken = code
        for page in self.findChildren(InterviewPage):
            page.speak(code)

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
        call = wait_for(lambda: find_call(self._study, number))
        worker = f"{number} ({call.name})" if call and call.name else number
        text = tr("Employee {number} has an unfinished interview.", number=worker)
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
        if wait_for(lambda: already_interviewed(study, number, opening.round)) and not confirm(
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
                form=opening.form,
                round_name=opening.round,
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

        def ask(item: Item | None, only_this: bool = False) -> None:
            self._turn_to(questions)
            questions.ask(item, only_this)

        def ask_again(position: int) -> None:
            if (question := draft.form.questions[position]).name not in session.draft.route.skipped:
                ask(question, only_this=True)

        def back() -> None:
            route = session.draft.route
            ask(route.resumption() or route.next_item(draft.form.items[::-1], None))

        questions.ended.connect(lambda: self._turn_to(review))
        questions.went_back.connect(self.reconsider)
        review.chose.connect(ask_again)
        review.went_back.connect(back)
        review.confirmed.connect(lambda: self._finish(session, review))
        self._add(review)
        ask(draft.route.resumption())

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
        missing = len(session.draft.route.unanswered)
        text = tr(
            "{count} question has no answer.", "{count} questions have no answer.", count=missing
        )
        if missing and not confirm(self, tr("Finish anyway?"), text, tr("Finish"), danger=True):
            return
        try:
            code = wait_for(lambda: finish_draft(self._study, session.draft))
        except AnswerError as error:
            page.point_at(session.draft.form.questions.index(error.question))
            page.problem.say(problem_text(error, page.spoken))
            return
        self.session, self.finished = None, True
        self._turn_to(EndingPage(self._study, session.draft, code))

    def _add(self, page: InterviewPage) -> None:
        if self.indexOf(page) < 0:
            page.left.connect(self.left)
            page.speak(self._spoken)
            self.addWidget(page)

    def _turn_to(self, page: InterviewPage) -> None:
        self._add(page)
        self.setCurrentWidget(page)
        page.take_focus()
