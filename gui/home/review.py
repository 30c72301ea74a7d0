"""Choosing a period and a language, and saving the review."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from core import reporting
from core.errors import MineRiskError
from core.i18n import languages
from core.injury import add_months, this_month
from core.progress import Progress
from core.review import review_of
from core.study import Study
from core.survey import all_mines
from gui.kit.dates import MonthBox
from gui.kit.dialogs import Dialog
from gui.kit.files import open_outside, pick_save
from gui.kit.language import language, tr
from gui.kit.layout import row
from gui.kit.progress import run_for
from gui.kit.screen import toast
from gui.kit.tasks import wait_for
from gui.kit.widgets import Button, choice, labelled


def save_review(
    parent: QWidget, study: Study, first: str = "", last: str = "", mine: str | None = None
) -> None:
    """Offer the months `first` to `last`; by default the twelve that end with last month."""
    ReviewDialog(parent, study, first, last, mine).ask()


class ReviewDialog(Dialog):
    def __init__(
        self, parent: QWidget, study: Study, first: str, last: str, mine: str | None
    ) -> None:
        text = tr(
            "Two pages: injuries and rates against a year earlier, their causes, and the actions."
        )
        super().__init__(parent, tr("Review for the safety committee"), text)
        self._parent, self._study = parent, study
        self.first = MonthBox(first or add_months(this_month(), -12))
        self.last = MonthBox(last or add_months(this_month(), -1))
        mines = wait_for(lambda: all_mines(study))
        self.mine = choice([(tr("All mines"), None), *((name, name) for name in mines)], tr("Mine"))
        self.mine.setCurrentIndex(max(0, self.mine.findData(mine)))
        self.language = choice([(name, code) for code, name in languages().items()], tr("Language"))
        self.language.setCurrentIndex(self.language.findData(language().code))
        self.body.addLayout(row(labelled(tr("From"), self.first), labelled(tr("To"), self.last)))
        self.body.addLayout(
            row(labelled(tr("Mine"), self.mine), labelled(tr("Language"), self.language))
        )
        self.add_extra(Button(tr("Last month only"), self._last_month, "quiet"))
        self.add_buttons(tr("Save…"), self._save)

    def _last_month(self) -> None:
        for box in (self.first, self.last):
            box.set_month(add_months(this_month(), -1))

    def _save(self) -> None:
        try:
            first, last = self.first.month(), self.last.month()
        except MineRiskError as error:
            self.fail(error)
            return
        mine, code = self.mine.currentData(), self.language.currentData()
        if first > last:
            self.complain(tr("The period ends before it begins."))
            return
        name = f"Safety review {mine or self._study.name} {first} to {last}.pdf"
        if not (path := pick_save(self, tr("Save the review"), name, "PDF (*.pdf)")):
            return

        def write(progress: Progress) -> Path:
            found = review_of(self._study, first, last, mine)
            reporting.write_review(self._study, found, path, code, progress)
            return path

        run_for(self, tr("Writing the review"), write, self._saved)

    def _saved(self, path: Path) -> None:
        toast(self._parent, tr("Saved {name}", name=path.name))
        open_outside(path)
        self.accept()
