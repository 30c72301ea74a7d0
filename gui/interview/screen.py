"""The Interview screen."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QDate, Qt
from PySide6.QtGui import QHideEvent, QShortcut
from PySide6.QtWidgets import QStackedWidget

from core.progress import Progress
from core.study import Study, Topic
from core.survey import (
    Call,
    DamagedDraft,
    Draft,
    Outcome,
    Source,
    current_form,
    discard_draft,
)
from gui.fieldwork.attempts import INTERVIEWING, Attempt
from gui.interview.flow import Flow, Opening
from gui.interview.identify import confirmed_number, is_same_worker
from gui.interview.keypad import PaperDetails
from gui.interview.lobby import Agenda, Lobby, read_agenda
from gui.kit.dialogs import ask_text, confirm, dismiss
from gui.kit.files import open_outside, pick_save
from gui.kit.language import tr
from gui.kit.progress import run_modal
from gui.kit.screen import Screen
from gui.kit.tasks import wait_for
from gui.kit.widgets import Button, MenuButton, fill_menu


class InterviewScreen(Screen):
    topics = frozenset({Topic.DRAFTS, Topic.INTERVIEWS, Topic.FIELDWORK, Topic.VISITS, Topic.FORM})

    def __init__(self, study: Study) -> None:
        super().__init__(study, tr("Interview"))
        self.flow: Flow | None = None
        self._paper_date = QDate.currentDate()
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
        for button in (*self._lobby_actions, self._consent, self._leave):
            self.add_action(button)
        self._consent.hide()
        self._leave.hide()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.lobby)
        self.body.addWidget(self._pages)
        QShortcut("F4", self).activated.connect(self._reconsider)
        QShortcut("Ctrl+N", self).activated.connect(lambda: None if self.entering else self.start())

    @property
    def entering(self) -> bool:
        return self.flow is not None and not self.flow.finished

    def load(self, progress: Progress) -> Agenda:
        return read_agenda(self.study)

    def present(self, agenda: Agenda) -> None:
        self.lobby.present(agenda)
        self._paper.menu().clear()
        blanks = [
            (tr("Blank form: {language}…", language=name), partial(self._print_form, code))
            for code, name in agenda.form.languages.items()
        ]
        fill_menu(self._paper.menu(), [(tr("Type in a filled form"), self.type_in), None, *blanks])
        if self.flow is None:
            self.subtitle.setText(tr("Round {name}", name=agenda.round))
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
        head = PaperDetails(self, self.lobby.mine.text(), self._paper_date)
        number = None
        while number is None:
            if not head.exec():
                dismiss(head)
                return
            number = confirmed_number(self, self.study, head.number.text())
        dismiss(head)
        self._paper_date = head.date.date()
        opening = Opening(
            self.lobby.interviewer.text(),
            head.mine.text(),
            number,
            source=Source.PAPER,
            date=self._paper_date.toString(Qt.DateFormat.ISODate),
        )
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
        flow = self.flow = Flow(self.study)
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

    def _print_form(self, language: str) -> None:
        name = f"{self.study.name} form {language}.pdf"
        if path := pick_save(self, tr("Save the blank form"), name, "PDF (*.pdf)"):

            def write(_: Progress) -> Path:
                from core.reporting import write_paper_form

                write_paper_form(current_form(self.study), path, language, self.study.name)
                return path

            run_modal(self, tr("Saving"), write, open_outside, cancellable=False)
