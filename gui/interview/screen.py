"""The Interview screen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QHideEvent, QShortcut
from PySide6.QtWidgets import QStackedWidget

from core.progress import Progress
from core.study import Study, Topic
from core.survey import (
    Call,
    DamagedDraft,
    Draft,
    Outcome,
    Questionnaire,
    all_forms,
    all_rounds,
    current_form,
    current_round,
    discard_draft,
)
from gui.fieldwork.attempts import INTERVIEWING, Attempt
from gui.interview.consent import Opening
from gui.interview.flow import Flow
from gui.interview.identify import confirmed_number, is_same_worker
from gui.interview.keypad import PaperDetails
from gui.interview.lobby import Agenda, Lobby, read_agenda
from gui.interview.page import save_printable
from gui.kit.dialogs import ask_text, confirm, dismiss
from gui.kit.language import round_label, tr
from gui.kit.preferences import preference, set_preference
from gui.kit.screen import Screen
from gui.kit.tasks import wait_for
from gui.kit.widgets import Button, MenuButton, MenuEntry, fill_menu


class InterviewScreen(Screen):
    topics = frozenset({Topic.DRAFTS, Topic.INTERVIEWS, Topic.FIELDWORK, Topic.VISITS, Topic.FORM})

    def __init__(self, study: Study) -> None:
        super().__init__(study, tr("Interview"))
        self.flow: Flow | None = None
        self._last_paper: Opening | None = None
        self._languages: dict[str, str] = {}
        self._spoken = preference("spoken_language")
        """The form's language in which questions are asked, or empty for the window's."""
        self._focus_due = True
        self.lobby = Lobby(study)
        self.lobby.called.connect(self.start)
        self.lobby.refused.connect(lambda call: self._record_refusal(call.number))
        self.lobby.resumed.connect(self._resume)
        self.lobby.discarded.connect(self._discard)

        self._paper = MenuButton(tr("Paper"), [], icon="paper")
        self._new = Button(tr("New interview"), self.start, "primary", "plus", tip="Ctrl+N")
        practice = Button(tr("Practice"), lambda: self.start(practice=True))
        self._lobby_actions = [self._paper, practice, self._new]
        self._leave = Button("", self.close_flow)
        self._consent = Button(tr("Change consent (F4)"), self._reconsider)
        self._ask_in = MenuButton("", [], icon="language", tip="F6")
        self._ask_in.setProperty("opens", True)
        for button in (self._ask_in, *self._lobby_actions, self._consent, self._leave):
            self.add_action(button)
        self._consent.hide()
        self._leave.hide()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.lobby)
        self.body.addWidget(self._pages)
        QShortcut("F6", self).activated.connect(self._speak_next)
        QShortcut("F4", self).activated.connect(self._reconsider)
        QShortcut("Ctrl+N", self).activated.connect(lambda: None if self.entering else self.start())

    @property
    def entering(self) -> bool:
        return self.flow is not None and not self.flow.finished

    def load(self, progress: Progress) -> Agenda:
        return read_agenda(self.study)

    def present(self, agenda: Agenda) -> None:
        self.lobby.present(agenda)
        self._offer_printing(agenda.form)
        self._offer_languages(agenda.form)
        if self.flow is None:
            self.subtitle.setText(round_label(agenda.round))
            if self._focus_due and self.isVisible():
                self.take_focus()
                self._focus_due = False

    def refresh(self) -> None:
        if self.flow is None:  # Every answer changes the drafts, and the lobby is not in view.
            super().refresh()

    def take_focus(self) -> None:
        if self.flow:
            self.flow.page.take_focus()
        else:
            (self.lobby.first_stop() or self._new).setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # On another screen the draft may be withdrawn or restored.
            self.close_flow()

    def start(self, call: Call | None = None, practice: bool = False) -> None:
        """Read the consent notice to the worker of `call`, or to whoever has come."""
        if not self._note_details(needs_name=not practice):
            return
        interviewer, mine = self.lobby.interviewer.text(), self.lobby.mine.text()
        opening = Opening(interviewer, mine, call.number if call else "", practice)
        form = wait_for(lambda: current_form(self.study))
        flow = self._open_flow()
        if flow.offer_unfinished(opening.number):
            if flow.session is None:
                self.close_flow()
            return
        flow.ask_consent(form, opening)
        self.subtitle.setText(tr("Practice") if practice else "")
        if call:
            self.subtitle.setText(f"{call.number}  {call.name}")

    def type_in(self) -> None:
        if not self._note_details(needs_name=True):
            return
        study = self.study
        forms, rounds, now = wait_for(
            lambda: (all_forms(study), all_rounds(study), current_round(study))
        )
        usual = Opening(self.lobby.interviewer.text(), self.lobby.mine.text(), round=now)
        head = PaperDetails(self, self._last_paper or usual, list(forms.values()), rounds)
        number = None
        while number is None:
            if not head.exec():
                dismiss(head)
                return
            number = confirmed_number(self, self.study, head.number.text())
        dismiss(head)
        opening = self._last_paper = head.opening(number)
        consent, flow = head.consent, self._open_flow()
        try:
            flow.begin(opening, consent)
        finally:
            if flow.session is None:
                self.close_flow()

    def close_flow(self) -> None:
        """Back to the lobby. A draft stays on disk, and nothing of it stays on the screen."""
        if (flow := self.flow) is None:
            return
        self.flow = None
        self._pages.removeWidget(flow)
        flow.deleteLater()
        self._show_actions()
        self.subtitle.clear()
        self.lobby.clear_search()
        # Not on a list until it is up to date: Enter would call the same worker again.
        self._focus_due = True
        self.setFocus()
        self.refresh()

    def _open_flow(self) -> Flow:
        self.close_flow()
        flow = self.flow = Flow(self.study, self._spoken)
        flow.left.connect(self.close_flow)
        flow.refused.connect(self._refused)
        flow.stopped.connect(self._stopped)
        flow.began.connect(self.subtitle.setText)
        flow.currentChanged.connect(self._show_actions)
        self._pages.addWidget(flow)
        self._pages.setCurrentWidget(flow)
        return flow

    def _show_actions(self) -> None:
        for button in self._lobby_actions:
            button.setVisible(self.flow is None)
        started = self.flow is not None and self.flow.session is not None
        self._leave.setText(tr("Put aside (Esc)") if started else tr("Cancel (Esc)"))
        self._leave.setVisible(self.entering)
        self._consent.setVisible(started)
        name = self._languages.get(self._spoken)
        self._ask_in.setText(
            tr("Ask in {language}", language=name) if name else tr("Questions' language")
        )
        self._ask_in.setAccessibleName(self._ask_in.text())
        self._ask_in.setVisible(len(self._languages) > 1)

    def _reconsider(self) -> None:
        if self.flow:
            self.flow.reconsider()

    def _note_details(self, needs_name: bool) -> bool:
        """Keep the interviewer and the mine for next time. False if no name is given."""
        if needs_name and not self.lobby.interviewer.text().strip():
            name = ask_text(self, tr("Who is interviewing?"), tr("Your name"))
            if name is None:
                return False
            self.lobby.interviewer.setText(name)
        details = [self.lobby.interviewer.text(), self.lobby.mine.text()]
        if details != self.study.setting(INTERVIEWING):
            wait_for(lambda: self.study.set_setting(INTERVIEWING, details))
        return True

    def _resume(self, draft: Draft | DamagedDraft) -> None:
        if isinstance(draft, DamagedDraft):
            self._discard(draft)
            return
        interview, agenda = draft.interview, self.lobby.agenda
        call = agenda.begun.get(interview.id) if agenda else None
        named = call or interview.respondent_id or interview.practice
        if named or is_same_worker(self, self.study, draft):
            self._open_flow().resume(draft, call.number if call else "")

    def _discard(self, draft: Draft | DamagedDraft) -> bool:
        if isinstance(draft, DamagedDraft):
            draft_id, text = draft.id, tr("It is damaged, and cannot be continued.")
        else:
            draft_id, text = draft.interview.id, tr("Its answers will be erased.")
        if sure := confirm(self, tr("Discard this interview?"), text, tr("Discard"), danger=True):
            wait_for(lambda: discard_draft(self.study, draft_id))
        return sure

    def _stopped(self, draft: Draft, number: str) -> None:
        if self._discard(draft):
            self.close_flow()
            if not draft.interview.practice:
                self._record_refusal(number)

    def _refused(self, opening: Opening) -> None:
        if opening.practice or self._record_refusal(opening.number):
            self.close_flow()

    def _record_refusal(self, number: str) -> bool:
        text = tr("Employee {number} leaves your list, and a reserve is called.", number=number)
        if number and not confirm(self, tr("Record a refusal?"), text, tr("Record")):
            return False
        self._note_details(needs_name=False)
        self.notify(wait_for(lambda: Attempt(Outcome.REFUSED).record(self.study, number)))
        return True

    def _speak(self, code: str) -> None:
        self._spoken = code
        set_preference("spoken_language", code)
        if self.flow:
            self.flow.speak(code)
        self._show_actions()

    def _speak_next(self) -> None:
        codes = ["", *self._languages]
        self._speak(codes[(codes.index(self._spoken) + 1) % len(codes)])

    def _offer_printing(self, form: Questionnaire) -> None:
        def entries(what: str, label: Callable[[str], str]) -> list[MenuEntry]:
            save = partial(save_printable, self, self.study, form, what)
            return [
                None,
                *((label(name), partial(save, code)) for code, name in form.languages.items()),
            ]

        self._paper.menu().clear()
        fill_menu(
            self._paper.menu(),
            [
                (tr("Type in a filled form"), self.type_in),
                *entries("form", lambda name: tr("Blank form: {language}…", language=name)),
                *entries("show card", lambda name: tr("Show card: {language}…", language=name)),
                *entries("slips", lambda name: tr("Code slips: {language}…", language=name)),
            ],
        )

    def _offer_languages(self, form: Questionnaire) -> None:
        self._languages = form.languages
        self._spoken = self._spoken if self._spoken in form.languages else ""
        names = {"": tr("As the window"), **form.languages}
        self._ask_in.menu().clear()
        fill_menu(self._ask_in.menu(), [(n, partial(self._speak, c)) for c, n in names.items()])
        self._show_actions()
