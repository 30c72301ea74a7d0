import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from core import injury
from core.survey import add_mine, all_mines, correct_worker, roster_table
from gui.exchange.import_dialog import ImportDialog
from gui.exchange.import_history import ImportReceipt
from gui.lists.mine_picker import MinePicker
from gui.lists.mines_dialog import MinesDialog
from gui.lists.outcome_names import ask_outcome_meanings
from gui.lists.roster_dialog import RosterDialog


def typing(text):
    return lambda dialog: dialog.findChild(QLineEdit).setText(text)


@pytest.mark.parametrize(("typed", "chosen"), [("north ug", "North UG"), ("Pit  7", "Pit 7")])
def test_a_mine_is_picked_by_keys_or_added(show, qtbot, dialogs, typed, chosen):
    picker = show(MinePicker("", ["North UG", "South"]))
    qtbot.keyClicks(picker, "s")
    assert picker.text() == "South"
    dialogs.press("OK", typing(typed))
    qtbot.keyClick(picker, Qt.Key.Key_End)
    assert picker.text() == picker.currentText() == chosen


def test_mines_are_renamed_and_merged(show, study, click, dialogs, settle):
    for name in ("North U/G", "North UG", "South"):
        add_mine(study, name)
    dialog = MinesDialog(show(QWidget()), study)
    dialog.open()
    settle()
    dialog.table.view.selectRow(0)
    dialogs.press("Merge")
    click(dialog, "Merge into another…")
    dialog.table.view.selectRow(1)
    dialogs.press("Rename", typing("Dakshin"))
    click(dialog, "Rename…")
    assert all_mines(study) == ["Dakshin", "North UG"] == list(dialog.table.visible()["Mine"])
    click(dialog, "Close")


def test_a_worker_is_corrected_in_the_roster(show, study, click, dialogs, settle, qtbot):
    correct_worker(study, "7", {"name": "Ram", "designation": "overman"})
    dialog = RosterDialog(show(QWidget()), study)
    dialog.open()
    settle()
    dialog.table.view.selectRow(0)
    dialogs.press("Save", lambda worker: qtbot.keyClicks(worker.fields["shift"], "B"))
    click(dialog, "Correct…")
    assert list(roster_table(study).loc["7", ["name", "designation", "shift"]]) == [
        "Ram",
        "Supervisor",
        "B",
    ]
    assert list(dialog.table.visible()["shift"]) == ["B"]
    click(dialog, "Close")


def test_a_stored_name_of_an_outcome_takes_its_suggested_meaning(
    show, study, dialogs, settle, tmp_path
):
    (tmp_path / "in.csv").write_text("Description,Severity\nFell,Fatal (2 persons)\n")
    injury.import_incidents(study, tmp_path / "in.csv")
    dialogs.press("Save")
    ask_outcome_meanings(show(QWidget()), study)
    settle()
    assert study.column("SELECT outcome FROM incidents") == ["fatal"]


def test_an_empty_roster_is_imported_with_blanks_that_repeat(
    show, study, click, pick, settle, tmp_path
):
    (tmp_path / "in.csv").write_text("Mine,Emp no,Designation\nNorth,1,Fitter\n,2,Overman\n")
    dialog = RosterDialog(show(QWidget()), study)
    dialog.open()
    pick(tmp_path / "in.csv")
    click(dialog, "Import a roster…")
    preview = dialog.findChild(ImportDialog)
    assert "If a blank means the same" in preview.verdict.text()
    click(preview, "Blanks repeat the cell above")
    click(preview, "Import")
    assert list(dialog.table.visible()["mine"]) == ["North", "North"]
    click(dialog.findChild(ImportReceipt), "Close")
    click(dialog, "Close")
