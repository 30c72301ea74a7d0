"""The interviewer's view: what has not been sent, how far they are, and their list."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from core.fieldwork import LaptopView, Sent, Unsent, laptop_view, send
from core.study import Study
from gui.fieldwork.joining import take_later_pack
from gui.fieldwork.screen import FieldworkScreen
from gui.fieldwork.shared import ProgressBars
from gui.fieldwork.workers import WorkerList
from gui.kit.dialogs import inform
from gui.kit.files import pick_folder
from gui.kit.language import language, tr
from gui.kit.layout import column, page, scrolling
from gui.kit.progress import run_modal
from gui.kit.widgets import Banner, Button, Card, EmptyState, Label, MenuButton
from gui.responses.decisions import ask_withdrawal


def laptop_screen(study: Study) -> FieldworkScreen:
    return FieldworkScreen(study, LaptopPage(study))


class LaptopPage(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        more = [
            (tr("Update from a new field pack…"), lambda: take_later_pack(self, study)),
            (tr("Withdraw a respondent"), lambda: ask_withdrawal(self, study)),
        ]
        self.actions_on_top = [
            MenuButton(tr("More"), more),
            Button(tr("Send to officer"), self._send, "primary", icon="send"),
        ]
        self.unsent, self.reserves = Banner(), Banner(tone="warning")
        self.headline = Label(role="heading")
        self.progress = ProgressBars(tr("By group"), "stratum")
        self.workers = WorkerList(study)
        self.workers.setMinimumHeight(250)
        self._list = Card(tr("Your list"))
        self._list.body.addWidget(self.workers)
        self._no_list = EmptyState(
            tr("Nobody is on your list"),
            tr(
                "Go to Interview and talk to the workers whom the safety officer names. "
                "When the officer gives you a new field pack, drop it here."
            ),
            icon="fieldwork",
        )
        content = page(self.headline, self.reserves, self.progress, self._list, self._no_list)
        content.layout().setStretchFactor(self._list, 1)  # type: ignore[union-attr]
        self.setLayout(column(self.unsent, scrolling(content), spacing=10))
        for part in (self.progress, self._list, self._no_list):
            part.hide()

    def load(self) -> LaptopView:
        return laptop_view(self._study, language().code)

    def present(self, view: LaptopView) -> None:
        counts = view.tally
        self.unsent.say(*_about_sending(view.unsent))
        if counts.target:
            words = tr(
                "{done} of {target} interviews done, {left} to go.",
                done=counts.interviewed,
                target=counts.target,
                left=counts.remaining,
            )
        else:
            words = tr("Interviews in this round: {count}.", count=counts.interviewed)
        surplus = tr("Outside the plan: {count}.", count=counts.surplus)
        self.headline.setText(f"{words} {surplus}" if counts.target and counts.surplus else words)
        out_of_reserves = tr("Your reserves have run out. Ask the safety officer for a new pack.")
        self.reserves.say(out_of_reserves if counts.short else "")
        self.progress.setVisible(bool(counts.target or counts.interviewed))
        self.progress.show_rows(counts.stratum_rows)
        self.workers.show_rows(view.workers)
        self._list.setVisible(len(view.workers) > 0)
        self._no_list.setVisible(not len(view.workers))

    def receive(self, paths: list[Path]) -> None:
        take_later_pack(self, self._study, paths[0])

    def _send(self) -> None:
        if folder := pick_folder(self, tr("Choose the USB stick")):
            sending = partial(send, self._study, folder)
            run_modal(self, tr("Sending"), lambda _: sending(), self._sent, cancellable=False)

    def _sent(self, sent: Sent) -> None:
        text = tr(
            "{name} is written and checked. Interviews in it: {count}, of which new: {new}. "
            "Eject the stick and give it to the safety officer. This laptop keeps its own copy.",
            name=sent.path.name,
            count=sent.interviews,
            new=sent.new.interviews,
        )
        inform(self, tr("Ready to hand in"), text)


def _about_sending(unsent: Unsent) -> tuple[str, str]:
    """A banner's words and tone."""
    counts = (
        (unsent.interviews, tr("Interviews not sent yet: {count}.", count=unsent.interviews)),
        (
            unsent.visits,
            tr("Attempts without an interview, not sent yet: {count}.", count=unsent.visits),
        ),
        (unsent.incidents, tr("Incidents not sent yet: {count}.", count=unsent.incidents)),
        (unsent.messages, tr("Notes and replies not sent yet: {count}.", count=unsent.messages)),
        (unsent.withdrawals, tr("A withdrawal has not been sent yet.")),
        (not unsent.anything and unsent.last_sent, tr("Everything is sent.")),
        (not unsent.anything and not unsent.last_sent, tr("There is nothing to send yet.")),
        (unsent.last_sent, tr("Last sent: {time}.", time=(unsent.last_sent or "")[:16])),
        (
            unsent.drafts,
            tr("Unfinished, and not sent until finished: {count}.", count=unsent.drafts),
        ),
    )
    tone = "warning" if unsent.anything else "good" if unsent.last_sent else "info"
    return " ".join(words for applies, words in counts if applies), tone
