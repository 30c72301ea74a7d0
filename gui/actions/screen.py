"""The Actions screen: what is to be done, what was, and whether it worked."""

from dataclasses import replace

import pandas as pd
from PySide6.QtWidgets import QStackedWidget, QWidget

from core.i18n import phrases
from core.progress import Progress
from core.review import (
    Action,
    ActionState,
    Evaluation,
    all_actions,
    drop_action,
    evaluate_action,
    save_action,
)
from core.study import Study, Topic
from gui.actions.dialog import ActionDialog, DoneDialog, make_action
from gui.kit.dialogs import ask_text
from gui.kit.language import shown, tr
from gui.kit.layout import column, scrolling
from gui.kit.progress import run_modal
from gui.kit.screen import Screen
from gui.kit.table import FrameTable
from gui.kit.tasks import Latest
from gui.kit.widgets import Banner, Button, Card, EmptyState, Label, choice

_HEADERS = {
    "number": tr("No."),
    "status": tr("Status"),
    "due": tr("Due"),
    "wording": tr("Action"),
    "owner": tr("Owner"),
    "group": tr("For"),
    "closed": tr("Done on"),
    "attended": tr("Attended"),
}
_STATUSES = {
    "overdue": tr("Overdue"),
    "open": tr("To do"),
    "done": tr("Done"),
    "dropped": tr("Dropped"),
}
_TONES = {"better": "good", "worse": "danger"}
_ORDER = tuple(_STATUSES)


class ActionsScreen(Screen):
    topics = frozenset({Topic.ACTIONS, Topic.INCIDENTS, Topic.INTERVIEWS})

    def __init__(self, study: Study) -> None:
        super().__init__(study, tr("Actions"))
        self._actions: list[Action] = []
        self._evaluating = Latest(self)
        self.add_action(Button(tr("New action…"), self._new, "primary", "plus"))
        self.table = FrameTable(tr("Actions"))
        self.shown = choice(
            [
                (tr("All"), _ORDER),
                (tr("To do"), _ORDER[:2]),
                (tr("Overdue"), _ORDER[:1]),
                (tr("Done"), ("done",)),
            ],
            tr("Show"),
            lambda _: self._list(),
        )
        self.table.add_filter(self.shown)
        self.table.selection_changed.connect(self._describe)
        self.table.activated.connect(lambda _: self._edit())

        self.detail = Card(tr("Choose an action"))
        self._finish_button = Button(tr("Mark as done…"), self._finish, icon="check")
        self._drop_button = Button(tr("Drop…"), self._drop, "quiet")
        self._reopen_button = Button(tr("Reopen"), self._reopen, "quiet")
        self._edit_button = Button(tr("Change…"), self._edit, "quiet")
        self._incident_button = Button(tr("Show the incident"), self._show_incident, "quiet")
        self.detail.header.addWidget(self._incident_button)
        for button in (
            self._finish_button,
            self._edit_button,
            self._drop_button,
            self._reopen_button,
        ):
            self.detail.header.addWidget(button)
        self.verdict, self.evidence, self._caution = (
            Banner(),
            Label(selectable=True),
            Label(role="small"),
        )
        for part in (self.verdict, self.evidence, self._caution):
            self.detail.body.addWidget(part)

        self._empty = EmptyState(
            tr("No actions yet"),
            tr(
                "Make one from a piece of advice in Risk, from an incident, or here. A grave or "
                "high-potential incident opens its own."
            ),
            Button(tr("New action…"), self._new),
            icon="actions",
        )
        self.table.setMinimumHeight(220)
        content = QWidget()
        content.setLayout(parts := column(self.table, self.detail))
        parts.setStretch(0, 1)
        self._listing = scrolling(content)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._empty)
        self._pages.addWidget(self._listing)
        self.body.addWidget(self._pages)

    def load(self, progress: Progress) -> list[Action]:
        return all_actions(self.study)

    def present(self, actions: list[Action], /) -> None:
        added = [
            each.id for each in actions[len(self._actions) :] if self._actions and not each.kind
        ]
        self._actions = actions
        to_do = sum(each.state is ActionState.OPEN for each in actions)
        overdue = sum(each.overdue for each in actions)
        self.subtitle.setText(
            tr("{to_do:,} to do, {overdue:,} overdue", to_do=to_do, overdue=overdue)
            if actions
            else ""
        )
        self._pages.setCurrentWidget(self._listing if actions else self._empty)
        self._list()
        if added:  # Or the next click would finish whichever was chosen before.
            self.table.view.clearSelection()
            for place in (self.table.visible().index == added[-1]).nonzero()[0]:
                self.table.view.selectRow(int(place))

    def take_focus(self) -> None:
        (self.table.view if self._actions else self).setFocus()

    def _list(self) -> None:
        """What is most pressing first, then what was closed last."""
        listed = sorted(
            (each for each in self._actions if each.status in self.shown.currentData()),
            key=lambda a: (_ORDER.index(a.status), -a.closed.toordinal() if a.closed else 0, a.due),
        )
        rows = [[getattr(each, name) for name in _HEADERS] for each in listed]
        frame = pd.DataFrame(rows, pd.Index([each.id for each in listed]), list(_HEADERS), object)
        frame = frame.astype({"number": int, "attended": float})
        formats = {"status": lambda status: shown(_STATUSES[status])}
        self.table.set_frame(frame, _HEADERS, formats, stretch="wording")
        if listed and self.table.selected().empty:
            self.table.view.selectRow(0)
        self._describe()

    @property
    def _chosen(self) -> Action | None:
        ids = self.table.selected().index
        return next((each for each in self._actions if each.id in ids), None)

    def _describe(self) -> None:
        action = self._chosen
        self._evaluating.cancel()
        self.detail.setVisible(action is not None)
        if action is None:
            return
        is_open = action.state is ActionState.OPEN
        self.detail.title.setText(tr("Action {number}", number=action.number))
        self.detail.note.setText(
            "\n".join(filter(None, [shown(action.wording), action.result]))[:500]
        )
        self._finish_button.setText(tr("Mark as done…") if is_open else tr("What was done…"))
        self._finish_button.setVisible(action.state is not ActionState.DROPPED)
        self._incident_button.setVisible(action.incident is not None)
        self._drop_button.setVisible(is_open)
        self._reopen_button.setVisible(not is_open)
        self.verdict.say("")
        self.evidence.hide()
        self._caution.hide()
        if action.state is ActionState.DONE and not action.kind:
            self._evaluating.run(lambda _: evaluate_action(self.study, action), self._show_effect)

    def _show_effect(self, found: Evaluation) -> None:
        self.verdict.say(
            tr("Did it work? {headline}", headline=found.headline),
            _TONES.get(found.verdict, "info"),
        )
        texts = phrases(found.risk_taking.text, found.injuries.text, separator="\n"), found.caution
        for label, text in zip((self.evidence, self._caution), texts, strict=True):
            label.setText(text)
            label.setVisible(bool(text.strip()))

    def _show_incident(self) -> None:
        if action := self._chosen:
            cases = tr("Incident {number}", number=action.incident), [action.incident]
            self.hand_over.emit("incidents", lambda screen: screen.list_cases(*cases))

    def _new(self) -> None:
        make_action(self, self.study)

    def _edit(self) -> None:
        if action := self._chosen:
            ActionDialog(self, self.study, action).ask()

    def _finish(self) -> None:
        if action := self._chosen:
            DoneDialog(self, self.study, action).ask()

    def _drop(self) -> None:
        action = self._chosen
        if action and (reason := ask_text(self, tr("Drop this action?"), tr("Why"), tr("Drop"))):
            run_modal(self, tr("Saving"), lambda _: drop_action(self.study, action.number, reason))

    def _reopen(self) -> None:
        if action := self._chosen:
            reopened = replace(action, state=ActionState.OPEN, closed=None)
            run_modal(self, tr("Saving"), lambda _: save_action(self.study, reopened))
