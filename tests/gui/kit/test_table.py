from typing import NamedTuple

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.progress import SILENT
from gui.kit.cells import Cells
from gui.kit.dialogs import Dialog
from gui.kit.table import FrameTable

UP, DOWN = Qt.SortOrder.AscendingOrder, Qt.SortOrder.DescendingOrder


@pytest.fixture
def table(show):
    table = FrameTable("Workers", multiple=True)
    frame = pd.DataFrame(
        {
            "number": ["10", "9", None, "=1+1"],
            "age": pd.array([40, None, 25, 31], "Int64"),
            "class": pd.Categorical(["Low", "High", "Low", "High"], ["Low", "High"], ordered=True),
            "secret": ["x", "y", "z", "needle"],
        },
        index=list("abcd"),
    )
    table.set_frame(frame, {"age": "Age"}, columns=["number", "age", "class"])
    return show(table)


@pytest.mark.parametrize(
    ("column", "order", "rows"),
    [(0, UP, "badc"), (1, UP, "cdab"), (1, DOWN, "adcb"), (2, DOWN, "bdac")],
)
def test_sorting_is_natural_with_blanks_last(table, settle, column, order, rows):
    table.view.sortByColumn(column, order)
    settle()
    assert "".join(table.visible().index) == rows


@pytest.mark.parametrize(("typed", "rows"), [("HIGH", "bd"), ("low 25", "c"), ("needle", "")])
def test_search_needs_every_word_and_sees_only_shown_columns(table, settle, typed, rows):
    table.search.setText(typed)
    settle()
    assert "".join(table.visible().index) == rows


def test_the_selection_follows_its_row(table, settle):
    table.view.selectRow(2)
    table.view.sortByColumn(1, UP)
    settle()
    assert table.selected()["secret"].tolist() == ["z"]


def test_saving_writes_what_is_in_view_and_no_formula(table, click, pick, settle, tmp_path):
    table.search.setText("high")
    settle()
    pick(tmp_path / "out")
    click(table, "Save for Excel")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert list(sheet.values) == [
        ("number", "Age", "class"),
        ("9", None, "High"),
        ("=1+1", 31, "High"),
    ]
    assert sheet["A3"].data_type == "s"


@given(st.lists(st.none() | st.text("abAB. ", max_size=4)), st.text("abB.", min_size=1, max_size=2))
def test_searching_and_sorting_agree_with_plain_python(values, word):
    cells = Cells(pd.DataFrame({"text": pd.Series(values, dtype=object)}), {}, {}, ["text"])
    found = [values[row].lower() for row in cells.arrange(word, 0, False, SILENT)]
    assert found == sorted(v.lower() for v in values if v and word.lower() in v.lower())


def test_enter_reaches_a_dialogs_main_button_until_a_row_is_chosen(show, qtbot):
    dialog, table, pressed = Dialog(None, "Before merging"), FrameTable("Files", False, False), []
    table.set_frame(pd.DataFrame({"file": ["a", "b"]}))
    table.activated.connect(lambda row: pressed.append(row["file"]))
    dialog.body.addWidget(table)
    dialog.add_buttons("Merge", lambda: pressed.append("Merge"))
    show(dialog)
    qtbot.keyClick(table.view, Qt.Key.Key_Return)
    table.view.selectRow(1)
    qtbot.keyClick(table.view, Qt.Key.Key_Return)
    assert pressed == ["Merge", "b"]


def test_a_narrow_table_folds_its_headers_rather_than_scroll_sideways(show, settle):
    table = FrameTable("Checks")
    table.set_frame(pd.DataFrame({f"Answers declined {n}": [n] for n in range(8)}))
    header = show(table, (1400, 300)).view.horizontalHeader()
    one_line = header.height()
    table.resize(800, 300)
    settle()
    assert table.view.horizontalScrollBar().maximum() == 0
    assert header.height() > one_line + 10


class Person(NamedTuple):
    key: str
    name: str | None
    age: int | None


def test_tuples_are_sorted_and_searched_and_keep_their_selection_in_new_data(show, settle):
    table = show(FrameTable("People"))
    people = [Person("a", "Ravi", 100), Person("b", None, 9), Person("c", "asha", None)]
    headers = {"name": "Name", "age": "Age"}
    table.set_rows(people, headers)
    for column, order in ((0, "cab"), (1, "bac")):
        table.view.sortByColumn(column, Qt.SortOrder.AscendingOrder)
        settle()
        assert "".join(table.visible()["key"]) == order
    table.view.selectRow(1)
    table.set_rows([Person("d", "Ravindra", 1), *people], headers)
    settle()
    assert table.selected_rows() == [people[0]]
    table.search.setText("ravi")
    settle()
    assert "".join(table.visible()["key"]) == "da"


def test_the_menu_key_sorts_up_and_then_down(show, settle):
    table = show(FrameTable("Ages"))
    table.set_frame(pd.DataFrame({"Name": ["A", "B", "C"], "Age": [30, 20, 40]}))
    for wanted in ([20, 30, 40], [40, 30, 20]):
        event = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, QPoint(5, 5), QPoint(5, 5))
        QApplication.sendEvent(table.view, event)
        menu = QApplication.activePopupWidget()
        for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Return):
            QTest.keyClick(menu, key)
        settle()
        assert table.visible()["Age"].tolist() == wanted
