"""The Risk screen's two kinds of table."""

from functools import partial

from core.risk import save_identified
from core.study import Study
from gui.kit.files import pick_save
from gui.kit.progress import run_modal
from gui.kit.screen import toast
from gui.kit.table import FrameTable
from gui.kit.widgets import Card


class TableCard(Card):
    """A small table of group results, with its buttons beside the title."""

    def __init__(self, study: Study, title: str, note: str = "") -> None:
        super().__init__(title, note)
        self.table = FrameTable(_named(study, title), searchable=False, fit_rows=True)
        self.table.toolbar.setParent(None)
        self.header.addLayout(self.table.toolbar)
        self.body.addWidget(self.table)
        self.body.addStretch()


class PeopleTable(FrameTable):
    """Saving it takes employee numbers out of the study, which goes into the log."""

    def __init__(self, study: Study, name: str) -> None:
        super().__init__(_named(study, name))
        self._study = study

    def save_as(self) -> None:
        name = f"{self.view.accessibleName()}.xlsx"
        if path := pick_save(self, "Save with employee numbers", name, "Excel (*.xlsx)"):
            write = partial(save_identified, self._study, self.visible(), path)
            run_modal(self, "Saving", write, lambda _: toast(self, f"Saved {path.name}"))


def _named(study: Study, name: str) -> str:
    """A saved table is named after this, and so carries the mark of simulated data."""
    return name + " (simulated)" * study.simulated
