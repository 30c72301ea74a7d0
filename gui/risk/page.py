"""What the Risk screen's tabs share: loading once in view, and cards for charts and tables."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import pandas as pd
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from core.errors import MineRiskError
from core.i18n import Message
from core.reporting import Drawing
from core.risk import RiskStatus, RoundResults, round_results, save_identified
from core.study import Study
from gui.kit.chart import Chart
from gui.kit.dialogs import show_error
from gui.kit.files import pick_save
from gui.kit.language import tr
from gui.kit.layout import STRETCH, Item, page, scrolling
from gui.kit.progress import run_modal
from gui.kit.screen import toast
from gui.kit.table import FrameTable
from gui.kit.tasks import Latest
from gui.kit.widgets import Card, EmptyState

PERCENT = "{:.0%}"
TOO_FEW = tr("Too few interviews to show")
WORDS = dict.fromkeys(
    ("By", "Goes with", "Direction", "Capped", "Predicted", "Reported", "Designation"), tr
)
"""Formats for the columns of results that hold the app's own words."""


def by_title(dimension: str) -> str:
    """Such as "By age"."""
    return tr("By {dimension}", dimension=Message(dimension.lower()))


class _TooFew(MineRiskError):
    pass


@dataclass(frozen=True)
class View:
    """What the user is looking at."""

    status: RiskStatus
    round: str
    mine: str
    """Empty for all."""
    predicted: bool
    """Whether the charts of classes show the model's, not the reported ones."""


class RiskPage(QWidget):
    """Subclasses call `fill` once, and implement `load` (on a worker) and `present`."""

    view: View
    """Set by `look_at`, before anything is loaded."""
    by_round: ClassVar[bool] = True
    """Whether the choices of round and mine apply."""
    by_basis: ClassVar[bool] = False
    """Whether the choice between reported and predicted classes applies."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study
        self._stale = False
        self._loading = Latest(self)
        self._empty = EmptyState("", "", icon="risk")
        self._content = QWidget()
        self._stack = QStackedLayout(self)
        self._stack.addWidget(QWidget())  # Until the first results are in.
        self._stack.addWidget(self._empty)

    def load(self, view: View) -> Any:
        raise NotImplementedError

    def present(self, data: Any, /) -> None:
        raise NotImplementedError

    def results(self, view: View, *, reported: bool = False) -> RoundResults:
        """For `load`: what is in view. With too few to show, the page says so in its place."""
        predicted = view.predicted and not reported
        results = round_results(self.study, view.round, predicted=predicted, mine=view.mine)
        if not results.groups:
            raise _TooFew(results.headline)
        return results

    def fill(self, *items: Item, scrolls: bool = True) -> None:
        self._content = scrolling(page(*items, STRETCH)) if scrolls else page(*items)
        self._stack.addWidget(self._content)

    def look_at(self, view: View) -> None:
        self.view, self._stale = view, True
        if self.isVisible():
            self.reload()
        else:
            # What it shows may be about someone who has just withdrawn.
            self._loading.cancel()
            self._stack.setCurrentIndex(0)

    def reload(self) -> None:
        view, self._stale = self.view, False
        self._loading.run(lambda _: self.load(view), self._loaded, failed=self._failed)

    def say_empty(self, title: str, text: str) -> None:
        """Show this in place of the page's content."""
        self._empty.title.setText(title)
        self._empty.text.setText(text)
        self._stack.setCurrentWidget(self._empty)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.reload()

    def _loaded(self, data: Any) -> None:
        self._stack.setCurrentWidget(self._content)
        self.present(data)

    def _failed(self, error: Exception) -> None:
        if isinstance(error, MineRiskError):
            self.say_empty(
                TOO_FEW if isinstance(error, _TooFew) else tr("This cannot be shown"), error.message
            )
        else:
            show_error(self, error)


class ChartCard(Card):
    def __init__(self, title: str, note: str = "", height: int = 220) -> None:
        super().__init__(title, note)
        self.chart = Chart(title, height)
        self.body.addWidget(self.chart)

    def plot(self, drawing: Drawing, description: str, height: int = 0) -> None:
        if height:
            self.chart.setMinimumHeight(height)
        self.chart.plot(drawing, description)


class PeopleTable(FrameTable):
    """Saving it takes employee numbers out of the study, which goes into the log."""

    def __init__(self, study: Study, name: str, multiple: bool = False) -> None:
        super().__init__(name, multiple=multiple)
        self._study = study

    def save_as(self) -> None:
        self.save_rows(self.view.accessibleName(), self.visible())

    def save_rows(self, name: str, rows: pd.DataFrame) -> None:
        if path := pick_save(
            self, tr("Save with employee numbers"), f"{name}.xlsx", "Excel (*.xlsx)"
        ):
            write = partial(save_identified, self._study, rows, path)
            run_modal(
                self, tr("Saving"), write, lambda _: toast(self, tr("Saved {name}", name=path.name))
            )
