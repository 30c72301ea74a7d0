"""The short dialogs: excluding or keeping interviews, a withdrawal, a new round."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from core import survey
from core.errors import MineRiskError
from core.fieldwork import Withdrawal, preview_withdrawal, send_queries, withdraw
from core.study import Study
from core.survey import current_round, round_title, start_panel_round, start_round
from gui.fieldwork.attempts import INTERVIEWING
from gui.kit.dialogs import Dialog, confirm, inform
from gui.kit.language import tr
from gui.kit.layout import row
from gui.kit.progress import run_modal, submit
from gui.kit.tasks import T, wait_for
from gui.kit.widgets import labelled

_WORDING = {
    "kept": (
        tr("Keep"),
        tr("It counts in the results, and is no longer flagged."),
    ),
    "excluded": (
        tr("Exclude"),
        tr("It stays in the study, but counts in no result. You can keep it again later."),
    ),
}
_QUERIED = tr("The interviewer gets it with the next field pack, and can correct it and reply.")
_SENT_BACK = tr(
    "It is excluded, and its place goes back on the list with the next field pack: for "
    "the same worker, or for a reserve if the respondent must stay unnamed."
)


class ReasonedDialog(Dialog):
    """A change that is recorded with who made it and why."""

    def __init__(self, parent: QWidget, study: Study, title: str, text: str = "") -> None:
        super().__init__(parent, title, text)
        self.study = study
        interviewer = "" if study.at_office else study.setting(INTERVIEWING, [""])[0]
        self.reason, self.author = QLineEdit(), QLineEdit(interviewer or study.operator)

    def add_reason(self, example: str, label: str = "") -> None:
        self.reason.setPlaceholderText(example)
        fields = row(
            labelled(label or tr("Reason"), self.reason), labelled(tr("Your name"), self.author)
        )
        fields.setStretch(0, 3)
        fields.setStretch(1, 1)
        self.body.addLayout(fields)

    def carry_out(
        self, change: Callable[[str], T], done: Callable[[T], object] | None = None
    ) -> None:
        """Make `change(reason)` in the name that was typed."""
        self.study.operator = self.author.text().strip() or self.study.operator
        reason = self.reason.text()
        self.reason.setFocus()  # If this is refused, it is most likely for want of a reason.
        submit(self, tr("Saving"), lambda _: change(reason), done)


def _title(verb: str, count: int) -> str:
    return tr("{verb} {count:,} interview", "{verb} {count:,} interviews", verb=verb, count=count)


def ask_decision(
    parent: QWidget, study: Study, interviews: list[str], decision: survey.Decision
) -> None:
    verb, effect = _WORDING[decision]
    dialog = ReasonedDialog(parent, study, _title(verb, len(interviews)), effect)
    dialog.add_reason(tr("Such as: asked the interviewer"))
    dialog.add_buttons(
        verb, lambda: dialog.carry_out(partial(survey.decide, study, interviews, decision))
    )
    dialog.ask()


def ask_query(parent: QWidget, study: Study, interviews: list[str], send_back: bool) -> None:
    verb, effect = (tr("Send back"), _SENT_BACK) if send_back else (tr("Query"), _QUERIED)
    dialog = ReasonedDialog(parent, study, _title(verb, len(interviews)), effect)
    dialog.add_reason(tr("Such as: is the age right?"), tr("To the interviewer"))
    sending = partial(send_queries, study, interviews, send_back=send_back)
    dialog.add_buttons(verb, lambda: dialog.carry_out(sending))
    dialog.ask()


def ask_withdrawal(parent: QWidget, study: Study) -> None:
    dialog = Dialog(
        parent,
        tr("Withdraw a respondent"),
        tr(
            "Their answers and scores in every round are erased, from the backups too. "
            "This cannot be undone, and they cannot be interviewed again in this study."
        ),
    )
    number = QLineEdit()
    dialog.add_field(tr("Employee number or withdrawal code"), number)

    def look_up() -> None:
        typed = number.text()
        try:
            found = wait_for(lambda: preview_withdrawal(study, typed))
        except MineRiskError as error:
            dialog.fail(error)
        else:
            text = "\n".join(map(tr, found.lines()))
            only_aside = found.set_aside and not found.interviews
            action = tr("Withdraw") if only_aside else tr("Erase for good")
            if confirm(dialog, tr(found.question), text, action, danger=True):
                dialog.accept()

    def done(withdrawal: Withdrawal) -> None:
        inform(parent, tr("The withdrawal is recorded"), "\n\n".join(map(tr, withdrawal.lines())))

    dialog.add_buttons(tr("Show what will go"), look_up)
    if dialog.ask():
        typed = number.text()
        run_modal(parent, tr("Erasing"), lambda _: withdraw(study, typed), done, cancellable=False)


def ask_round(parent: QWidget, study: Study) -> None:
    dialog = Dialog(
        parent,
        tr("Start a survey round"),
        tr(
            "The present round is {name}. In a new round each worker can be interviewed "
            "again, and the Risk screen shows how people have moved. Merge the laptops' "
            "returns first, and give them new field packs afterwards.",
            name=round_title(study, current_round(study)),
        ),
    )
    name = QLineEdit(placeholderText=tr("Such as 2, or Monsoon 2027"))
    dialog.add_field(tr("Name of the round"), name)
    same = QCheckBox(tr("The same people again, topped up for leavers, on the same laptops"))
    dialog.body.addWidget(same)

    def begin() -> None:
        starting = partial(
            start_panel_round if same.isChecked() else start_round, study, name.text()
        )
        submit(dialog, tr("Starting the round"), lambda _: starting())

    start = dialog.add_buttons(tr("Start round"), begin)
    start.setEnabled(False)
    name.textChanged.connect(lambda typed: start.setEnabled(bool(typed.strip())))
    dialog.ask()
