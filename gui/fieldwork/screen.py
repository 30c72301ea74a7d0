"""What the officer's Fieldwork screen and the interviewer's have in common."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal

from core.progress import Progress
from core.study import Study, Topic
from gui.kit.files import accept_drops
from gui.kit.language import round_label, tr
from gui.kit.screen import Screen


class FieldworkScreen(Screen):
    topics = frozenset(
        {Topic.FIELDWORK, Topic.VISITS, Topic.INTERVIEWS, Topic.FORM, Topic.DRAFTS, Topic.RISK}
    )

    interview_requested = Signal(object)
    """The `Call` of the listed worker whom the user wants to interview now."""

    def __init__(self, study: Study, page: Any) -> None:
        """`page` is an `OfficePage` or a `LaptopPage`."""
        super().__init__(study, tr("Fieldwork"))
        self.page = page
        self.page.workers.interview_requested.connect(self.interview_requested)
        self.page.workers.recorded.connect(self.catch_up)
        for action in self.page.actions_on_top:
            self.add_action(action)
        self.body.addWidget(self.page)
        accept_drops(self, self.receive)

    def catch_up(self) -> None:
        # Recording works the queues out afresh, and loading beside it would do so a second time.
        if not self.page.workers.recording:
            super().catch_up()

    def load(self, progress: Progress) -> Any:
        return self.page.load()

    def present(self, view: Any, /) -> None:
        self.subtitle.setText(round_label(view.round))
        self.page.present(view)

    def receive(self, paths: list[Path]) -> None:
        """Take dropped or double-clicked files: returns at the office, a pack on a laptop."""
        self.page.receive(paths)
