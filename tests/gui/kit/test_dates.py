from datetime import date

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from core.errors import MineRiskError
from gui.kit.dates import DayBox, MonthBox


def retype(box, text):
    box.selectAll()
    QTest.keyClicks(box, f"{text}\r")


@pytest.mark.parametrize("typed", ["5 Jun 2026", "05/06/2026", "5.6.26", "2026-06-05"])
def test_a_day_is_typed_whole_and_shown_as_it_was_understood(show, typed):
    retype(box := show(DayBox(date(2027, 1, 2))), typed)
    assert (box.day(), box.text()) == (date(2026, 6, 5), "5 Jun 2026")


def test_a_month_steps_across_the_year(show):
    retype(box := show(MonthBox("2020-03")), "1/2027")
    QTest.keyClick(box, Qt.Key.Key_Down)
    assert (box.month(), box.text()) == ("2026-12", "Dec 2026")


@pytest.mark.parametrize("typed", ["31/02/2026", "soon", " "])
def test_what_is_no_date_is_refused_and_not_replaced_by_the_old_one(show, typed):
    retype(box := show(DayBox(date(2027, 1, 2))), typed)
    with pytest.raises(MineRiskError, match="is not a date"):
        box.day()
