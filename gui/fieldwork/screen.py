"""The Fieldwork screen, which is the officer's or the interviewer's by the study's role."""

from pathlib import Path

from PySide6.QtCore import Signal

from core.fieldwork import LaptopView, OfficeView
from core.progress import Progress
from core.study import Study, Topic
from gui.fieldwork.laptop import LaptopPage
from gui.fieldwork.office import OfficePage
from gui.kit.files import accept_drops
from gui.kit.language import tr
from gui.kit.screen import Screen


class FieldworkScreen(Screen):
    topics = frozenset(
        {Topic.FIELDWORK, Topic.VISITS, Topic.INTERVIEWS, Topic.FORM, Topic.DRAFTS, Topic.RISK}
    )

    interview_requested = Signal(object)
    """The `Call` of the listed worker whom the user wants to interview now."""

    def __init__(self, study: Study) -> None:
        super().__init__(study, tr("Fieldwork"))
        self.page = OfficePage(study) if study.at_office else LaptopPage(study)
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

    def load(self, progress: Progress) -> OfficeView | LaptopView:
        return self.page.load()

    def present(self, view: OfficeView | LaptopView, /) -> None:
        self.subtitle.setText(tr("Round {name}", name=view.round))
        self.page.present(view)  # type: ignore[arg-type]  # Each page gets what it loaded.

    def receive(self, paths: list[Path]) -> None:
        """Take dropped or double-clicked files: returns at the office, a pack on a laptop."""
        self.page.receive(paths)
