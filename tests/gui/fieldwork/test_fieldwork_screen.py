import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from core.fieldwork.packs import all_laptops, make_pack
from core.survey.records.cases import all_cases
from core.survey.sampling.assignment import assign
from core.survey.sampling.calls import calls_due
from core.survey.sampling.draw import Design, draw_sample
from core.survey.sampling.plan import Cell, load_plan
from gui.fieldwork.joining import join_from_pack
from gui.fieldwork.laptop import laptop_screen
from gui.fieldwork.office import office_screen
from gui.kit.language import set_language
from gui.kit.widgets import Button
from tests.fieldwork import Field, enter, hire, write_roster


@pytest.fixture
def field(study):
    hire(study)
    draw_sample(study, Design(size=20))
    with Field(study) as field:
        yield field


def drop(widget, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    rest = (
        Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    QApplication.sendEvent(widget, QDragEnterEvent(QPointF(9, 9), *rest))
    QApplication.sendEvent(widget, QDropEvent(QPointF(9, 9), *rest))


def test_from_an_empty_study_to_packs(study, show, click, texts, dialogs, pick, settle, tmp_path):
    screen = show(office_screen(study))
    assert "Plan whom to interview" in texts(screen)
    pick(write_roster(tmp_path / "roster.csv"))
    dialogs.press("Import")
    dialogs.press("Close")
    click(screen, "Import a roster…")
    while dialogs.waiting or QApplication.activeModalWidget():
        settle()
    settle()
    assert "The roster lists 200 workers" in texts(screen)

    def by_hand(dialog):
        assert dialog.size_box.value() == 132
        dialog.margin.setValue(10)
        dialog.sizes[Cell("executive")].setValue(20)

    dialogs.press("Draw the sample", by_hand)
    click(screen, "Draw a sample…")
    assert [stratum.target for stratum in load_plan(study).strata] == [39, 20, 20]
    assert "0 of 79 planned interviews" in texts(screen)

    pick(tmp_path)
    dialogs.press("Add a laptop")
    dialogs.press("Save the packs…")
    dialogs.press("Close")
    click(screen, "Make field packs…")
    assert len(list(tmp_path.glob("*.mrpack"))) == 2
    assert all(laptop.passphrase in dialogs.seen[-1] for laptop in all_laptops(study))
    assert sorted(screen.page.laptops.table.visible()["target"]) == [39, 40]


def test_quotas_without_a_roster(study, show, click, texts, dialogs):
    def fill(dialog):
        dialog.mines.setText("North, East")
        QApplication.processEvents()
        dialog.mines.setFocus()
        for _ in range(3):
            QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Tab)
        QTest.keyClicks(dialog.focusWidget(), "12")

    screen = show(office_screen(study))
    dialogs.press("Set the quotas", fill)
    click(screen, "Set quotas…")
    assert "0 of 12 planned" in texts(screen)
    assert [stratum.cell for stratum in load_plan(study).strata] == [Cell("non_executive", "East")]


def test_dropped_files_are_previewed_merged_and_undone(field, show, settle, click, texts, dialogs):
    laptop = field.laptop("A")
    enter(laptop, *(call.number for call in calls_due(laptop)[:3]))
    sent, pack = field.send(laptop), field.pack("A")
    screen = show(office_screen(field.office))
    dialogs.press("Merge", lambda _: seen_before.extend(all_cases(field.office)))
    dialogs.press("Close")
    seen_before = []
    drop(screen, sent, pack)
    settle()
    assert (
        not seen_before and "3 new interviews" in dialogs.seen[0] and pack.name in dialogs.seen[0]
    )
    assert "3 of 20 planned" in texts(screen)

    screen.page.tabs.setCurrentWidget(screen.page.merges)
    assert screen.page.merges.table.selected()[["laptops", "added"]].values.tolist() == [["A", 3]]
    dialogs.press("Undo")
    dialogs.press("OK")
    click(screen, "Undo the latest merge…")
    assert not all_cases(field.office) and "Nothing has been merged" in texts(screen)


def test_an_interviewer_works_from_the_list_and_sends(
    field, show, settle, click, texts, dialogs, pick
):
    laptop = field.laptop("A")
    first, second, *_ = calls_due(laptop)
    screen, asked = show(laptop_screen(laptop)), []
    screen.interview_requested.connect(asked.append)
    view = screen.page.workers.table.view
    view.selectRow(0)
    click(screen, "Refused")
    assert first not in calls_due(laptop) and sum(call.reserve for call in calls_due(laptop)) == 1
    view.selectRow(0)
    QTest.keyClick(view, Qt.Key.Key_Return)
    assert asked == [second]

    enter(laptop, second.number)
    settle()
    assert second.name not in set(screen.page.workers.table.visible()["name"])
    assert "Interviews not sent yet: 1." in texts(screen)
    pick(field.folder)
    dialogs.press("OK")
    click(screen, "Send to officer")
    assert "Everything is sent." in texts(screen) and list(field.folder.glob("*.mrreturn"))
    set_language("hi")
    settle()
    assert "20 में से 1" in texts(screen) and "सेफ़्टी ऑफ़िसर को भेजें" in texts(screen)


def test_a_second_click_while_an_outcome_is_recorded_does_nothing(field, show, settle):
    laptop = field.laptop("A")
    workers = show(laptop_screen(laptop)).page.workers
    workers.table.view.selectRow(0)
    buttons = {button.text(): button for button in workers.findChildren(Button)}
    buttons["Refused"].click()
    buttons["Absent"].click()
    settle()
    assert laptop.column("SELECT outcome FROM visits") == ["refused"]
    assert workers.table.selected()["status"].tolist() == ["Refused"]
    assert buttons["Put back on the list"].isEnabled()


def test_joining_asks_again_after_a_wrong_passphrase(field, show, settle, dialogs):
    pack, opened = make_pack(field.office, field.path(".mrpack"), "A"), []
    dialogs.press("Join", lambda dialog: dialog.findChild(QLineEdit).setText("a guess"))
    dialogs.press("Join", lambda dialog: dialog.findChild(QLineEdit).setText(pack.passphrase))
    join_from_pack(show(QWidget()), opened.append, pack.path)
    settle()
    with opened[0] as laptop:
        assert "does not open" in dialogs.seen[1] and len(calls_due(laptop)) == 20


def test_a_laptop_without_a_list_says_what_to_do_and_takes_a_dropped_pack(
    field, show, settle, texts
):
    field.pack("A")
    enter(field.office, "not on any list", station="A")
    screen = show(laptop_screen(field.laptop("B")))
    assert "Nobody is on your list" in texts(screen)
    assign(field.office, [("A", ""), ("B", "")])
    drop(screen, field.pack("B"))
    settle()
    assert "0 of 10 interviews done" in texts(screen)
