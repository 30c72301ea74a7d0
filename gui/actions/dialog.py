"""Making an action, changing it, and recording what became of it."""

from dataclasses import replace
from datetime import date, timedelta
from typing import cast

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from core.errors import MineRiskError
from core.review import MOST_ATTENDED, Action, ActionState, action_choices, save_action
from core.study import Study
from gui.kit.dates import DayBox
from gui.kit.dialogs import Dialog
from gui.kit.language import shown, tr
from gui.kit.layout import row
from gui.kit.progress import run_for
from gui.kit.screen import toast
from gui.kit.tasks import wait_for
from gui.kit.widgets import labelled
from gui.lists.mine_picker import MinePicker

_USUAL_NOTICE = timedelta(days=30)


def make_action(
    parent: QWidget, study: Study, text: str = "", mine: str = "", trade: str = "", source: str = ""
) -> None:
    """Offer a new action with these details filled in, and save it."""
    due = date.today() + _USUAL_NOTICE
    ActionDialog(parent, study, Action(str(text), "", due, mine or "", trade or "", source)).ask()


class _Saving(Dialog):
    def __init__(self, parent: QWidget, study: Study, title: str, text: str = "") -> None:
        super().__init__(parent, title, text)
        self._parent, self._study = parent, study
        self.setMinimumWidth(560)

    def entered(self) -> Action:
        raise NotImplementedError

    def save(self) -> None:
        try:
            action = self.entered()
        except MineRiskError as error:
            self.fail(error)
            return

        def saved(stored: Action) -> None:
            toast(self._parent, tr("Saved action {number}.", number=stored.number))
            self.accept()

        run_for(self, tr("Saving"), lambda _: save_action(self._study, action), saved)


class ActionDialog(_Saving):
    def __init__(self, parent: QWidget, study: Study, action: Action) -> None:
        super().__init__(
            parent,
            study,
            tr("Action {number}", number=action.number) if action.id else tr("New action"),
        )
        self._action = action
        choices = wait_for(lambda: action_choices(study, action))
        self.text = _paragraph(shown(action.wording))
        self.owner = _suggesting(choices.owners, action.owner or next(iter(choices.owners), ""))
        self.due = DayBox(action.due)
        self.mine = MinePicker(action.mine, choices.mines, blank=tr("Every mine"))
        self.trade = _suggesting(choices.trades, choices.trade, tr("Every trade"))
        self.add_field(tr("What is to be done"), self.text)
        for pair in (
            (labelled(tr("Owner"), self.owner), labelled(tr("Due"), self.due)),
            (labelled(tr("For the mine"), self.mine), labelled(tr("For the trade"), self.trade)),
        ):
            halves = row(*pair)
            halves.setStretch(0, 1)
            halves.setStretch(1, 1)
            self.body.addLayout(halves)
        self.add_buttons(tr("Save"), self.save)
        self.text.moveCursor(QTextCursor.MoveOperation.End)
        self.text.setFocus()

    def entered(self) -> Action:
        action = replace(
            self._action,
            owner=self.owner.currentText(),
            due=self.due.day(),
            mine=self.mine.text(),
            trade=self.trade.currentText(),
        )
        if self.text.toPlainText() != shown(action.wording):
            action = replace(action, text=self.text.toPlainText(), kind="")
        return action


class DoneDialog(_Saving):
    def __init__(self, parent: QWidget, study: Study, action: Action) -> None:
        super().__init__(
            parent, study, tr("Action {number} is done", number=action.number), action.wording
        )
        self._action = action
        self.result_text = _paragraph(action.result)
        self.day = DayBox(action.closed or date.today())
        self.attended = QSpinBox(minimum=-1, maximum=MOST_ATTENDED)
        self.attended.setSpecialValueText(tr("Not counted"))
        self.attended.setValue(-1 if action.attended is None else action.attended)
        self.add_field(tr("What was done"), self.result_text)
        self.body.addLayout(
            row(labelled(tr("Done on"), self.day), labelled(tr("How many attended"), self.attended))
        )
        self.add_buttons(tr("Save"), self.save)

    def entered(self) -> Action:
        return replace(
            self._action,
            state=ActionState.DONE,
            closed=self.day.day(),
            result=self.result_text.toPlainText().strip(),
            attended=self.attended.value() if self.attended.value() >= 0 else None,
        )


def _paragraph(text: str) -> QPlainTextEdit:
    box = QPlainTextEdit(tabChangesFocus=True)
    box.setPlainText(text)
    box.setFixedHeight(96)
    return box


def _suggesting(names: list[str], chosen: str, blank: str = "") -> QComboBox:
    """A line to type in, with the names already in use to pick from."""
    box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
    box.addItems([""] * bool(blank) + names)
    box.setEditText(chosen)
    cast(QLineEdit, box.lineEdit()).setPlaceholderText(blank)
    return box
