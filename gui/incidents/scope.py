"""Choosing a mine and a period."""

from contextlib import suppress
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from core import injury
from core.errors import MineRiskError
from gui.kit.dates import MonthBox
from gui.kit.language import tr
from gui.kit.layout import row
from gui.kit.widgets import choice

_REFERENCE = "\0reference"


class Chosen(NamedTuple):
    first: str | None
    last: str | None
    mine: str | None
    reference: bool


def _periods() -> dict[str, tuple[str, str | None, str | None]]:
    now = injury.this_month()
    before, year = injury.add_months(now, -1), int(now[:4])
    return {
        "all": (tr("All time"), None, None),
        "12 months": (tr("Last 12 months"), injury.add_months(now, -11), now),
        "this month": (tr("This month"), now, now),
        "last month": (tr("Last month"), before, before),
        "this year": (tr("This year"), f"{year}-01", now),
        "last year": (tr("Last year"), f"{year - 1}-01", f"{year - 1}-12"),
        "other": (tr("Other months"), None, None),
    }


class ScopePicker(QWidget):
    changed = Signal()

    def __init__(self, period: str) -> None:
        super().__init__()
        self.mine = choice([(tr("All mines"), None)], tr("Mine"), lambda _: self.changed.emit())
        self.mine.setMaximumWidth(200)
        self.period = choice([(p[0], key) for key, p in _periods().items()], tr("Period"))
        self._typed = [injury.add_months(injury.this_month(), n) for n in (-2, 0)]
        self.months = list(map(MonthBox, self._typed))
        for box, name in zip(self.months, (tr("From"), tr("To")), strict=True):
            box.setMaximumWidth(100)
            box.setAccessibleName(name)
            box.editingFinished.connect(self._months_typed)
            box.settled.connect(self._months_typed)
        self.setLayout(row(self.mine, self.period, *self.months))
        self.period.currentIndexChanged.connect(self._period_chosen)
        self.choose_period(period)
        self._period_chosen()

    def choose_period(self, key: str) -> None:
        self.period.setCurrentIndex(self.period.findData(key))

    def offer(self, contents: injury.RegisterContents) -> None:
        mines, own, reference = contents.mines, contents.own, contents.reference
        chosen = self.mine.currentData()
        self.mine.blockSignals(True)
        self.mine.clear()
        if own or not reference:
            self.mine.addItem(tr("All mines"), None)
        elif chosen is None:
            chosen = _REFERENCE
        for mine in mines:
            self.mine.addItem(mine, mine)
        if reference:
            self.mine.addItem(tr("MSHA reference rows"), _REFERENCE)
        became_own = own and chosen == _REFERENCE and not self.property("own")
        self.mine.setCurrentIndex(0 if became_own else max(0, self.mine.findData(chosen)))
        self.setProperty("own", own)
        self.mine.blockSignals(False)

    def chosen(self) -> Chosen:
        _, first, last = _periods()[self.period.currentData()]
        if self.period.currentData() == "other":
            first, last = sorted(self._typed)
        mine = self.mine.currentData()
        return Chosen(first, last, None if mine == _REFERENCE else mine, mine == _REFERENCE)

    def _months_typed(self) -> None:
        """What is no month goes back to the one in force, so the boxes never belie the figures."""
        before = list(self._typed)
        for place, box in enumerate(self.months):
            with suppress(MineRiskError):
                self._typed[place] = box.month()
            box.set_month(self._typed[place])
        if self._typed != before:
            self.changed.emit()

    def _period_chosen(self) -> None:
        for box in self.months:
            box.setVisible(self.period.currentData() == "other")
        self.changed.emit()
