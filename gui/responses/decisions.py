"""The short dialogs: excluding or keeping interviews, a withdrawal, a new round."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from core.errors import MineRiskError
from core.fieldwork import WithdrawalPreview, preview_withdrawal, receipt, withdraw
from core.study import Study
from core.survey import Decision, current_round, decide, start_round
from gui.kit.dialogs import Dialog, confirm, inform
from gui.kit.language import tr
from gui.kit.progress import run_modal
from gui.kit.tasks import wait_for
from gui.responses.reasoned import ReasonedDialog

_WORDING = {
    Decision.KEPT: ("Keep", "They count in training and results, and leave the review list."),
    Decision.EXCLUDED: (
        "Exclude",
        "They stay in the study, but leave training and results. You can keep them again later.",
    ),
}


def ask_decision(parent: QWidget, study: Study, interviews: list[str], decision: Decision) -> None:
    verb, effect = _WORDING[decision]
    which = "this interview" if len(interviews) == 1 else f"{len(interviews):,} interviews"
    dialog = ReasonedDialog(parent, study, f"{verb} {which}", effect)
    dialog.add_reason("Such as: asked the interviewer")
    dialog.add_buttons(verb, lambda: dialog.carry_out(partial(decide, study, interviews, decision)))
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
            if confirm(dialog, _whose(found), _what_goes(found), tr("Erase for good"), danger=True):
                dialog.accept()

    def done(erased: int) -> None:
        outcome = tr(receipt(erased))
        inform(parent, tr("The withdrawal is recorded"), outcome)

    dialog.add_buttons(tr("Show what will go"), look_up)
    if dialog.ask():
        typed = number.text()
        run_modal(parent, tr("Erasing"), lambda _: withdraw(study, typed), done, cancellable=False)


def _whose(found: WithdrawalPreview) -> str:
    who = " ".join(filter(None, (found.number, found.name)))
    return tr("Withdraw {worker}?", worker=who) if who else tr("Withdraw this respondent?")


def _what_goes(found: WithdrawalPreview) -> str:
    lines: list[str] = [
        tr(
            "Interviews to erase: {count}. Unfinished: {drafts}.",
            count=len(found.interviews),
            drafts=found.drafts,
        )
    ]
    for each in found.interviews:
        parts = (tr("Round {name}", name=each.round), each.mine, each.date)
        lines.append(", ".join(filter(None, parts)))
    if found.doubtful:
        lines.append(
            tr(
                "One round has more than one interview under this number. If one is another "
                "worker's, mend its number first."
            )
        )
    return "\n".join(lines)


def ask_round(parent: QWidget, study: Study) -> None:
    dialog = Dialog(
        parent,
        "Start a survey round",
        f"The present round is {current_round(study)}. In a new round each worker "
        "can be interviewed again, and the Risk screen shows how people have moved. Give the "
        "laptops new field packs afterwards.",
    )
    name = QLineEdit(placeholderText="Such as 2, or Monsoon 2027")
    dialog.add_field("Name of the round", name)
    start = dialog.add_buttons("Start round")
    start.setEnabled(False)
    name.textChanged.connect(lambda typed: start.setEnabled(bool(typed.strip())))
    if dialog.ask():
        typed = name.text()
        wait_for(lambda: start_round(study, typed))
