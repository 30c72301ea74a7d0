"""Between interviews: who is next, and what is unfinished."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QLineEdit,
    QListWidget,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from core.fieldwork import BackCheck, OwnInterview, Thread, back_checks_due, own_interviews, threads
from core.study import Study
from core.survey import (
    STRATUM,
    Call,
    DamagedDraft,
    Draft,
    Questionnaire,
    all_calls,
    all_mines,
    calls_due,
    current_form,
    current_round,
    open_drafts,
    round_title,
    western_digits,
)
from gui.fieldwork.attempts import INTERVIEWING, ask_absence, list_filters
from gui.fieldwork.follow_up import ask_back_check, ask_note, ask_reply, open_own, query_title
from gui.interview.wording import draft_traits, respondent_text
from gui.kit.language import language, say, tr
from gui.kit.layout import STRETCH, column, page, row, scrolling
from gui.kit.screen import toast
from gui.kit.tasks import wait_for
from gui.kit.widgets import Button, Card, EmptyState, FilterBox, Label, is_enter, search_box
from gui.lists.mine_picker import MinePicker

T = TypeVar("T")

_LISTED_CALLS = 200
"""The search box reaches the rest."""


@dataclass(frozen=True)
class Agenda:
    form: Questionnaire
    round: str
    mines: list[str]
    drafts: list[Draft | DamagedDraft]
    calls: list[Call]
    begun: dict[str, Call]
    """The listed workers who have an unfinished interview, by its id."""
    finished: list[OwnInterview]
    requests: list[Thread | BackCheck]
    """What the office has asked of this computer."""


def read_agenda(study: Study) -> Agenda:
    drafts = open_drafts(study)
    listed = {call.worker.person: call for call in all_calls(study) if call.number}
    interviews = (draft.interview for draft in drafts if isinstance(draft, Draft))
    begun = {each.id: listed[each.person] for each in interviews if each.person in listed}
    queries = [each for each in threads(study, for_this_computer=True) if each.waiting]
    return Agenda(
        current_form(study),
        round_title(study, current_round(study)),
        all_mines(study),
        drafts,
        calls_due(study),
        begun,
        own_interviews(study)[:_LISTED_CALLS],
        [*queries, *back_checks_due(study)],
    )


class _RoomyRows(QStyledItemDelegate):
    """Qt drops a row's last line if an earlier one is taller, as one in Devanagari is."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Any) -> QSize:
        return super().sizeHint(option, index) + QSize(0, 4)


class _Picker(QListWidget, Generic[T]):
    """A list of things, one of which is always current."""

    picked = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._things: list[T] = []
        say(self.setAccessibleName, name)
        self.setWordWrap(True)
        self.setItemDelegate(_RoomyRows(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemDoubleClicked.connect(self.pick)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()  # Three lists share one side of a small screen.

    @property
    def thing(self) -> T | None:
        return self._things[self.currentRow()] if self._things else None

    def offer(self, things: list[T], lines: list[str]) -> None:
        current = self.thing
        self._things = things
        self.clear()
        self.addItems(lines)
        self.setCurrentRow(things.index(current) if current in things else 0)

    def pick(self) -> None:
        self.use(self.picked.emit)

    def use(self, action: Callable[[T], object]) -> None:
        if self.thing is not None:
            action(self.thing)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not is_enter(event):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.pick()


class Lobby(QWidget):
    called = Signal(object)
    refused = Signal(object)
    resumed = Signal(object)
    discarded = Signal(object)

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self.agenda: Agenda | None = None
        interviewer, mine = study.setting(INTERVIEWING, ["", ""])
        self.interviewer = QLineEdit(interviewer, maxLength=80)
        self.mine = MinePicker(mine)
        details = row(spacing=10)
        for name, line in ((tr("Interviewer"), self.interviewer), (tr("Mine"), self.mine)):
            say(line.setAccessibleName, name)
            line.setMaximumWidth(260)
            details.addWidget(Label(name, "muted", wrap=False))
            details.addWidget(line, 3)
        details.addStretch(1)

        self.calls = _Picker[Call](tr("Your list"))
        self.calls.picked.connect(self.called)
        self._search = search_box(tr("Name or number"), lambda _: self._list_calls())
        self._search.returnPressed.connect(self.calls.pick)
        self._calls_card = Card(tr("Your list"))
        self._calls_card.header.addWidget(self._search, 1)
        self.filters = {
            name: FilterBox(words, self._list_calls) for name, words in list_filters().items()
        }
        self._calls_card.body.addLayout(row(*self.filters.values(), STRETCH))
        self._calls_card.body.addWidget(self.calls)
        self._calls_card.body.addLayout(
            row(
                Button(tr("Start"), self.calls.pick),
                STRETCH,
                Button(tr("Refused"), lambda: self.calls.use(self.refused.emit)),
                Button(tr("Absent"), lambda: self.calls.use(self._absent)),
            )
        )

        self.drafts = _Picker[Draft | DamagedDraft](tr("Unfinished"))
        self.drafts.picked.connect(self.resumed)
        self._drafts_card = Card(tr("Unfinished"))
        self._drafts_card.body.addWidget(self.drafts)
        discard = Button(tr("Discard"), lambda: self.discarded.emit(self.drafts.thing), "danger")
        self._drafts_card.body.addLayout(
            row(Button(tr("Continue"), self.drafts.pick), STRETCH, discard)
        )

        self.requests = _Picker[Thread | BackCheck](tr("From the safety officer"))
        self.requests.picked.connect(self._answer)
        self._requests_card = Card(tr("From the safety officer"))
        self._requests_card.header.addWidget(Button(tr("Answer"), self.requests.pick))
        self._requests_card.body.addWidget(self.requests)

        self.finished = _Picker[OwnInterview](tr("Finished"))
        self.finished.picked.connect(lambda chosen: open_own(self, study, chosen.id))
        note = Button(tr("Add a note"), lambda: self.finished.use(partial(ask_note, self, study)))
        self._finished_card = Card(tr("Finished"))
        self._finished_card.body.addWidget(self.finished)
        self._finished_card.body.addLayout(
            row(Button(tr("View or correct"), self.finished.pick), note, STRETCH)
        )

        self._empty = EmptyState(
            tr("Ready for the next worker"),
            tr(
                "Choose New interview, read the notice aloud, and key each answer with its number. "
                "Every answer is saved as you go. To learn the keys, try Practice."
            ),
            icon="interview",
        )
        self._side = scrolling(page(self._drafts_card, self._requests_card, self._finished_card))
        cards = row(self._calls_card, self._empty, self._side, spacing=12)
        for place, share in enumerate((3, 3, 2)):
            cards.setStretch(place, share)
        self.setLayout(column(details, cards))
        self._calls_card.hide()
        self._side.hide()

    def present(self, agenda: Agenda) -> None:
        self.agenda = agenda
        self.mine.offer(agenda.mines)
        self.drafts.offer(
            agenda.drafts,
            [f"{n}. {_draft_line(d, agenda)}" for n, d in enumerate(agenda.drafts, 1)],
        )
        self.requests.offer(agenda.requests, list(map(_request_line, agenda.requests)))
        self.finished.offer(agenda.finished, list(map(_finished_line, agenda.finished)))
        for name, box in self.filters.items():
            box.offer(sorted({getattr(call.worker, name) for call in agenda.calls} - {""}))
        self._list_calls()
        self._calls_card.title.setText(tr("On your list: {count}", count=len(agenda.calls)))
        self._calls_card.setVisible(bool(agenda.calls))
        self._drafts_card.setVisible(bool(agenda.drafts))
        self._requests_card.setVisible(bool(agenda.requests))
        self._finished_card.setVisible(bool(agenda.finished))
        self._side.setVisible(bool(agenda.drafts or agenda.requests or agenda.finished))
        self._empty.setVisible(not agenda.calls)

    def first_stop(self) -> QWidget | None:
        """Where the keyboard should be: on whatever is most likely to be done next."""
        return next((each for each in (self.drafts, self.calls) if each.thing is not None), None)

    def clear_search(self) -> None:
        self._search.clear()

    def _absent(self, call: Call) -> None:
        if attempt := ask_absence(self, call):
            toast(self, wait_for(lambda: attempt.record(self._study, call.number)))

    def _answer(self, request: Thread | BackCheck) -> None:
        if isinstance(request, Thread):
            ask_reply(self, self._study, request)
        else:
            ask_back_check(self, self._study, request)

    def _list_calls(self) -> None:
        if self.agenda is None:
            return
        form, wanted = self.agenda.form, western_digits(self._search.text()).strip().casefold()
        posts = form[STRATUM].labels(language().code) if STRATUM in form else {}
        calls = [
            call
            for call in self.agenda.calls
            if wanted in f"{call.number} {call.name} {call.worker.father}".casefold()
        ]
        for name, box in self.filters.items():
            if chosen := box.currentData():
                calls = [call for call in calls if _fits(call, name, chosen)]
        calls.sort(key=lambda call: call.attempts)  # Those who were just missed come last.
        del calls[_LISTED_CALLS:]
        self.calls.offer(
            calls, [_call_line(call, posts.get(call.designation, "")) for call in calls]
        )


def _fits(call: Call, detail: str, value: str) -> bool:
    """Someone to come back for on the night shift is listed with that shift's workers."""
    come_back = call.visit.come_back.casefold().split() if call.visit else []
    return getattr(call.worker, detail) == value or (
        detail == "shift" and value.casefold() in come_back
    )


def _call_line(call: Call, designation: str) -> str:
    worker = call.worker
    father = worker.father and tr("father: {name}", name=worker.father)
    place = (
        designation,
        worker.trade,
        worker.mine,
        worker.section,
        worker.shift and tr("shift: {name}", name=worker.shift),
    )
    who = _line(worker.number, worker.name, father, tr("reserve") * call.reserve)
    lines = (who, ", ".join(filter(None, place)), "; ".join(map(tr, call.remarks())))
    return "\n".join(filter(None, lines))


def _request_line(request: Thread | BackCheck) -> str:
    if isinstance(request, Thread):
        return f"{query_title(request)}\n{request.text}"
    return f"{tr('Back-check')}\n{request.worker}"


def _finished_line(interview: OwnInterview) -> str:
    who = interview.respondent_id or tr("Group statistics only")
    marks = {
        tr("not sent"): interview.unsent,
        tr("does not count"): interview.excluded,
        tr("corrected"): interview.corrected,
        tr("with a note"): interview.noted,
    }
    state = ", ".join([interview.finished, *(mark for mark in marks if marks[mark])])
    return f"{_line(who, interview.name)}\n{state}"


def _draft_line(draft: Draft | DamagedDraft, agenda: Agenda) -> str:
    if isinstance(draft, DamagedDraft):
        return tr("An interview that cannot be read")
    answered = tr(
        "{answered} of {count} answered",
        answered=len(draft.interview.answers),
        count=len(draft.form.questions),
    )
    if call := agenda.begun.get(draft.interview.id):
        return f"{_line(call.number, call.name)}\n{_line(answered, draft.started)}"
    return f"{respondent_text(draft)}\n{answered}\n{draft_traits(draft)}"


def _line(*parts: str) -> str:
    return "   –   ".join(filter(None, parts))
