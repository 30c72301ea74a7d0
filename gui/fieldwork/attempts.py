"""Asking why a worker was not interviewed, and when to come back."""

from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from core.study import Study
from core.survey import ABSENCE_REASONS, MOST_ATTEMPTS, RETURN_TIMES, Call, Outcome, record_outcome
from gui.kit.dialogs import Dialog
from gui.kit.language import tr
from gui.kit.widgets import Banner

INTERVIEWING = "interviewing"
"""The study's setting for the interviewer and mine that were last used on this computer."""


class Attempt(NamedTuple):
    outcome: Outcome
    reason: str = ""
    come_back: str = ""

    def record(self, study: Study, number: str) -> str:
        """Store it, and say what came of it. This runs on a worker."""
        reserve = record_outcome(study, number, *self, study.setting(INTERVIEWING, [""])[0])
        if reserve:
            worker = f"{reserve.number} {reserve.name}".strip()
            return tr("Recorded. The reserve {worker} is called up.", worker=worker)
        if self.outcome is Outcome.LATER:
            return tr("Recorded. The worker stays on the list.")
        return tr("Recorded.")


class PhraseBox(QComboBox):
    """Offers stock phrases in the window's language, and gives them back in English to store."""

    def __init__(self, phrases: Iterable[str], editable: bool = True) -> None:
        super().__init__(editable=editable)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)  # Enter would add it with no data.
        for phrase in phrases:
            self.addItem(tr(phrase), str(phrase))
        if editable:  # Or "N" would become "Night shift".
            self.setCompleter(None)  # type: ignore[arg-type]

    def phrase(self) -> str:
        place = self.findText(self.currentText())
        return str(self.itemData(place)) if place >= 0 else self.currentText()


def list_filters() -> dict[str, str]:
    """What a list of workers can be narrowed by, each with the words for not narrowing it."""
    return {"shift": tr("All shifts"), "section": tr("All sections"), "trade": tr("All trades")}


def ask_absence(parent: QWidget, call: Call) -> Attempt | None:
    dialog = Dialog(parent, tr("{worker} is absent", worker=f"{call.number} {call.name}".strip()))
    reason, come_back = PhraseBox(ABSENCE_REASONS), PhraseBox(RETURN_TIMES)
    come_back.setCurrentIndex(-1)
    left, effect = QCheckBox(tr("No longer works here")), Banner()

    def outcome() -> Outcome:
        return Outcome.LEFT if left.isChecked() else call.after_absence

    def explain() -> None:
        stays = outcome() is Outcome.LATER
        come_back.setEnabled(stays)
        reason.setEnabled(not left.isChecked())
        if stays:
            words = tr(
                "Attempt {attempt} of {most}. The worker stays on the list.",
                attempt=call.attempts + 1,
                most=MOST_ATTEMPTS,
            )
            effect.say(words, "info")
        else:
            effect.say(tr("The worker leaves the list, and any reserve is called."), "warning")

    left.toggled.connect(explain)
    dialog.add_field(tr("Reason"), reason)
    dialog.add_field(tr("When to come back"), come_back)
    dialog.body.addWidget(left)
    dialog.body.addWidget(effect)
    dialog.add_buttons(tr("Record"))
    explain()
    if not dialog.ask():
        return None
    return Attempt(outcome(), "" if left.isChecked() else reason.phrase(), come_back.phrase())
