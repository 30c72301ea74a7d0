"""Deciding, for each changed question, whether it is the same one reworded or a new one."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QRadioButton, QWidget

from core.errors import MineRiskError
from core.study import Study
from core.survey import (
    Meaning,
    Proposal,
    QuestionChange,
    Questionnaire,
    adopt_version,
    in_language,
)
from gui.kit.dialogs import Dialog, show_error
from gui.kit.layout import STRETCH, Columns, page, row, scrolling
from gui.kit.progress import run_modal
from gui.kit.widgets import Button, Card, Label, set_tip


class VersionDialog(Dialog):
    adopted = Signal(object)

    def __init__(self, parent: QWidget, study: Study, proposal: Proposal) -> None:
        super().__init__(parent, f"Version {proposal.current.version + 1} of the questionnaire")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._study, self._proposal = study, proposal
        self.cards = {
            change.name: _ChangeCard(
                change, in_language(proposal.form[change.name].title) or change.name
            )
            for change in proposal.changes
        }
        others = "\n".join(proposal.summary())
        if self.cards:
            self.body.addWidget(
                Label(
                    "Answers to a reworded question are counted together with the earlier ones. "
                    "Answers to a new question never are."
                )
            )
            notes = [Label(others, "muted")] if others else []
            cards = [*self.cards.values(), *_consent_card(proposal)]
            self.body.addWidget(scrolling(page(*notes, *cards, STRETCH)), 1)
            self.resize(860, 620)
        else:
            self.body.addWidget(Label(others or "No question changes its meaning."))
        self.button = self.add_buttons("Use this version", self._adopt)
        if len(self.cards.keys() - proposal.suggested.keys()) > 1:
            self.add_extra(Button("The rest are reworded", self._rest_same, "quiet"))
        for name, meaning in proposal.suggested.items():
            card = self.cards[name]
            (card.same if meaning is Meaning.SAME else card.new).setChecked(True)
        for card in self.cards.values():
            card.decided.connect(self._check_complete)
        self._check_complete()

    def _rest_same(self) -> None:
        for card in self.cards.values():
            if card.decision is None:
                card.same.setChecked(True)

    def _check_complete(self) -> None:
        self.button.setEnabled(all(card.decision for card in self.cards.values()))

    def _adopt(self) -> None:
        study, proposal = self._study, self._proposal
        decisions = {name: card.decision for name, card in self.cards.items() if card.decision}
        run_modal(
            self,
            "Storing the questionnaire",
            lambda _: adopt_version(study, proposal, decisions),
            self._finish,
            failed=self._refused,
            cancellable=False,
        )

    def _refused(self, error: Exception) -> None:
        if isinstance(error, MineRiskError):
            self.complain(str(error))
        else:
            show_error(self, error)

    def _finish(self, form: Questionnaire) -> None:
        self.accept()
        self.adopted.emit(form)


def _side_by_side(before: list[str], after: list[str]) -> QWidget:
    sides = (
        page(Label(title, "eyebrow"), Label("\n".join(lines), role), STRETCH, spacing=0)
        for title, lines, role in (("Was", before, "muted"), ("Now", after, "body"))
    )
    return Columns(*sides, min_width=300)


def _consent_card(proposal: Proposal) -> list[Card]:
    before, after = (list(form.consent.values()) for form in (proposal.current, proposal.form))
    if before == after:
        return []
    card = Card("The consent notice")
    card.body.addWidget(_side_by_side(before, after))
    return [card]


class _ChangeCard(Card):
    decided = Signal()

    def __init__(self, change: QuestionChange, title: str) -> None:
        super().__init__(title)
        self.same, self.new = QRadioButton("Same question, reworded"), QRadioButton("New question")
        self.body.addWidget(_side_by_side(change.before, change.after))
        self.body.addLayout(row(self.same, self.new, STRETCH, spacing=20))
        for button in (self.same, self.new):
            button.setAccessibleDescription(change.name)
            button.toggled.connect(self.decided)
        if not change.can_be_same:
            self.same.setEnabled(False)
            set_tip(self.same, "Earlier answers do not fit its new choices.")
            self.new.setChecked(True)

    @property
    def decision(self) -> Meaning | None:
        if self.same.isChecked():
            return Meaning.SAME
        return Meaning.NEW if self.new.isChecked() else None
