"""Boxes in which a day or a month is typed whole, in any spelling that an import reads.

Qt's QDateEdit takes keys section by section, and keeps its old value when they do not fit.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta

from PySide6.QtCore import QDate, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCalendarWidget, QLineEdit

from core import injury, tables
from core.errors import MineRiskError
from core.i18n import Message
from gui.kit.language import say, tr
from gui.kit.theme import themed_icon

_STEPS = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}


class DayBox(QLineEdit):
    """On leaving, it shows how the text was understood. Up and Down step by one."""

    settled = Signal()
    """It holds a date again, after typing or a step."""

    def __init__(self, day: date) -> None:
        super().__init__()
        self.set(day)
        self.editingFinished.connect(lambda: self._step(0) if self.isModified() else None)
        self._decorate()

    def day(self) -> date:
        """Raises `MineRiskError` for text that is no date."""
        problem = Message("“{text}” is not a date. Write it as 30/6/2026.", text=self.text())
        return self._read(tables.DATE, problem)

    def set(self, day: date) -> None:
        self.setText(written(day))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if steps := _STEPS.get(Qt.Key(event.key())):
            self._step(steps)
        else:
            super().keyPressEvent(event)

    def _read(self, parse: Callable[[str], date], problem: Message) -> date:
        try:
            return parse(self.text().strip())
        except ValueError:
            raise MineRiskError(problem) from None

    def _moved(self, steps: int) -> date:
        return self.day() + timedelta(steps)

    def _step(self, steps: int) -> None:
        with suppress(MineRiskError):
            self.set(self._moved(steps))
            self.settled.emit()

    def _decorate(self) -> None:
        say(self.setPlaceholderText, tr("day/month/year"))
        action = self.addAction(themed_icon("down"), QLineEdit.ActionPosition.TrailingPosition)
        action.triggered.connect(self._pick)

    def _pick(self) -> None:
        calendar = QCalendarWidget(self)
        calendar.setWindowFlags(Qt.WindowType.Popup)
        calendar.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
        with suppress(MineRiskError):
            calendar.setSelectedDate(QDate(*self.day().timetuple()[:3]))
        for chosen in (calendar.clicked, calendar.activated):
            chosen.connect(lambda day: self.set(day.toPython()))
            chosen.connect(calendar.close)
        calendar.move(self.mapToGlobal(self.rect().bottomLeft()))
        calendar.show()


class MonthBox(DayBox):
    """Its months are written 2026-04."""

    def __init__(self, month: str) -> None:
        super().__init__(_first_day(month))

    def month(self) -> str:
        return f"{self.day():%Y-%m}"

    def set_month(self, month: str) -> None:
        self.set(_first_day(month))

    def day(self) -> date:
        problem = Message("“{text}” is not a month. Write it as 6/2026.", text=self.text())
        return self._read(lambda text: _first_day(injury.parse_month(text)), problem)

    def set(self, day: date) -> None:
        self.setText(f"{day:%b %Y}")

    def _moved(self, steps: int) -> date:
        return _first_day(injury.add_months(self.month(), steps))

    def _decorate(self) -> None:
        say(self.setPlaceholderText, tr("month/year"))


def written(day: date) -> str:
    """With the month's name, so that nobody takes it for the day."""
    return f"{day.day} {day:%b %Y}"


def _first_day(month: str) -> date:
    return date.fromisoformat(f"{month}-01")
