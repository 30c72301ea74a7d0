"""Between interviews: who is next, and what is unfinished."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from core.study import Study
from core.survey import (
    STRATUM,
    Call,
    DamagedDraft,
    Draft,
    Outcome,
    Questionnaire,
    all_calls,
    calls_due,
    current_form,
    current_round,
    open_drafts,
    western_digits,
)
from gui.interview.wording import draft_traits, respondent_text
from gui.kit.language import language, say, tr
from gui.kit.layout import STRETCH, column, row
from gui.kit.widgets import Button, Card, EmptyState, Label, is_enter, search_box

T = TypeVar("T")

_LISTED_CALLS = 200
"""The search box reaches the rest."""


@dataclass(frozen=True)
class Agenda:
    form: Questionnaire
    round: str
    drafts: list[Draft | DamagedDraft]
    calls: list[Call]
    begun: dict[str, Call]
    """The listed workers who have an unfinished interview, by its id."""


def read_agenda(study: Study) -> Agenda:
    drafts = open_drafts(study)
    listed = {call.draw.person: call for call in all_calls(study) if call.number}
    interviews = (draft.interview for draft in drafts if isinstance(draft, Draft))
    begun = {each.id: listed[each.person] for each in interviews if each.person in listed}
    return Agenda(current_form(study), current_round(study), drafts, calls_due(study), begun)


class _Picker(QListWidget, Generic[T]):
    """A list of things, one of which is always current."""

    picked = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._things: list[T] = []
        say(self.setAccessibleName, name)
        self.itemDoubleClicked.connect(self.pick)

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
        if self.thing is not None:
            self.picked.emit(self.thing)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not is_enter(event):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.pick()


class Lobby(QWidget):
    called = Signal(object)
    missed = Signal(object, object)
    """A `Call`, and the `Outcome` that it had instead of an interview."""
    resumed = Signal(object)
    discarded = Signal(object)

    def __init__(self, interviewer: str, mine: str) -> None:
        super().__init__()
        self.agenda: Agenda | None = None
        self.interviewer = QLineEdit(interviewer, maxLength=80)
        self.mine = QLineEdit(mine, maxLength=80)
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
        self._calls_card.body.addWidget(self.calls)
        self._calls_card.body.addLayout(
            row(
                Button(tr("Start"), self.calls.pick),
                STRETCH,
                Button(tr("Refused"), lambda: self._miss(Outcome.REFUSED)),
                Button(tr("Absent"), lambda: self._miss(Outcome.ABSENT)),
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

        self._empty = EmptyState(
            tr("Ready for the next worker"),
            tr(
                "Choose New interview, read the notice aloud, and key each answer with its number. "
                "Every answer is saved as you go. To learn the keys, try Practice."
            ),
            icon="interview",
        )
        cards = row(self._calls_card, self._drafts_card, self._empty, spacing=12)
        for place, share in enumerate((3, 2, 3)):
            cards.setStretch(place, share)
        self.setLayout(column(details, cards))
        self._calls_card.hide()
        self._drafts_card.hide()

    def present(self, agenda: Agenda) -> None:
        self.agenda = agenda
        self.drafts.offer(
            agenda.drafts,
            [f"{n}. {_draft_line(d, agenda)}" for n, d in enumerate(agenda.drafts, 1)],
        )
        self._list_calls()
        self._calls_card.title.setText(tr("Your list: {count} to go", count=len(agenda.calls)))
        self._calls_card.setVisible(bool(agenda.calls))
        self._drafts_card.setVisible(bool(agenda.drafts))
        self._empty.setVisible(not agenda.calls)

    def first_stop(self) -> QWidget | None:
        """Where the keyboard should be: on whatever is most likely to be done next."""
        return next((each for each in (self.drafts, self.calls) if each.thing is not None), None)

    def clear_search(self) -> None:
        self._search.clear()

    def _miss(self, outcome: Outcome) -> None:
        if self.calls.thing:
            self.missed.emit(self.calls.thing, outcome)

    def _list_calls(self) -> None:
        if self.agenda is None:
            return
        form, wanted = self.agenda.form, western_digits(self._search.text()).strip().casefold()
        posts = form[STRATUM].labels(language().code) if STRATUM in form else {}
        calls = [c for c in self.agenda.calls if wanted in f"{c.number} {c.name}".casefold()]
        del calls[_LISTED_CALLS:]
        lines = [
            _line(c.number, c.name, posts.get(c.designation, ""), c.mine, tr("reserve") * c.reserve)
            for c in calls
        ]
        self.calls.offer(calls, lines)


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
