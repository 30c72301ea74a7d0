"""Making sure who is in front of the interviewer."""

import time

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from core.study import Study
from core.survey import Draft, all_calls, find_workers, person_of, tidy_number
from gui.interview.wording import draft_traits
from gui.kit.dialogs import Dialog, ask_text, confirm, inform
from gui.kit.language import tr
from gui.kit.tasks import wait_for
from gui.kit.widgets import Button, is_enter

_OTHER = 2
_SHORTEST_LOOK_SECONDS = 0.5


class _Check(Dialog):
    """A question that a doubled Enter cannot answer unread."""

    def __init__(self, parent: QWidget, title: str, text: str, usual: str) -> None:
        super().__init__(parent, title, text)
        self._listens_from = time.monotonic() + _SHORTEST_LOOK_SECONDS
        self.add_buttons(usual).installEventFilter(self)
        self.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        early = time.monotonic() < self._listens_from
        return early and isinstance(event, QKeyEvent) and is_enter(event)


def ask_either(parent: QWidget, title: str, text: str, usual: str, other: str) -> bool | None:
    """True for the usual choice, which Enter makes, False for the other, and None if cancelled."""
    dialog = _Check(parent, title, text, usual)
    dialog.add_extra(Button(other, lambda: dialog.done(_OTHER)))
    return dialog.ask() or (False if dialog.result() == _OTHER else None)


def confirmed_number(parent: QWidget, study: Study, typed: str) -> str | None:
    """The study's spelling of a typed number, once the user has seen whose it is. None: retype."""
    typed = tidy_number(typed)
    if not typed:
        return ""
    workers, has_list = wait_for(lambda: (find_workers(study, typed), bool(all_calls(study))))
    for worker in workers:
        if worker.name:
            title = tr("Is this {name}?", name=worker.name)
            text = tr("The list has this name for employee {number}.", number=worker.number)
        elif worker.number == typed:
            return typed
        else:
            title = tr("Is this employee {number}?", number=worker.number)
            text = tr("The study knows this number, which differs only in its zeros.")
        if (same := ask_either(parent, title, text, tr("Yes"), tr("Someone else"))) is not False:
            return worker.number if same else None
    if any(worker.number == typed for worker in workers):
        return None
    text = tr("Employee {number} is not on the list. Check the number.", number=typed)
    if (
        has_list
        and not _Check(parent, tr("Not on the list"), text, tr("The number is right")).ask()
    ):
        return None
    return typed


def is_same_worker(parent: QWidget, study: Study, draft: Draft) -> bool:
    """Check an unfinished interview that shows no name before it goes on."""
    title = tr("Is this the same worker?")
    if not draft.interview.person:
        return confirm(parent, title, draft_traits(draft), tr("Continue"))
    typed = ask_text(parent, title, tr("Employee number"), tr("Continue"))
    if typed is None:
        return False
    workers = wait_for(lambda: find_workers(study, typed))
    if any(person_of(study, worker.number) == draft.interview.person for worker in workers):
        return True
    inform(parent, title, tr("This interview was begun with another employee number."))
    return False
