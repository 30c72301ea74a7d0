import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit

from core.fieldwork.supervision.back_checks import back_check_results, order_back_checks
from core.fieldwork.supervision.queries import threads
from core.survey.records.cases import all_cases
from core.survey.sampling.assignment import assign
from core.survey.sampling.calls import calls_due, find_call
from core.survey.sampling.draw import Design, draw_sample
from core.survey.sampling.plan import load_plan
from gui.fieldwork.office import office_screen
from gui.interview.screen import InterviewScreen
from gui.kit.language import set_language
from gui.responses.screen import ResponsesScreen
from tests.fieldwork import Field, enter, hire, shift_rows


@pytest.fixture
def field(study):
    hire(study, shift_rows())
    draw_sample(study, Design(size=20))
    assign(study, [("A", ""), ("B", "")])
    with Field(study) as field:
        yield field


def type_phrase(text, place=0):
    def fill(dialog):
        box = dialog.findChildren(QComboBox)[place]
        box.clearEditText()
        QTest.keyClicks(box, text)
        box.lineEdit().returnPressed.emit()

    return fill


def test_the_list_filters_and_a_reserve_comes_after_the_third_absence(field, show, click, dialogs):
    laptop = field.laptop("A")
    screen = show(InterviewScreen(laptop))
    lobby = screen.lobby
    QTest.keyClicks(lobby.filters["shift"], "Night")
    worker, before = lobby.calls.thing, len(calls_due(laptop))
    assert lobby.calls.count() == sum(c.worker.shift == "Night" for c in calls_due(laptop)) < before
    for attempt in range(3):
        assert not any(call.reserve for call in calls_due(laptop))
        lobby.calls.setCurrentRow(lobby.calls.count() - 1 if attempt else 0)
        assert f"father: {worker.worker.father}" in lobby.calls.currentItem().text()
        assert ("Come back: Night shift" in lobby.calls.currentItem().text()) == (attempt > 0)
        dialogs.press("Record", type_phrase("Night shift", 1))
        click(screen, "Absent")
    assert "any reserve is called" in dialogs.seen[2]
    assert sum(call.reserve for call in calls_due(laptop)) == 1
    dialogs.press("Record", lambda dialog: dialog.findChild(QCheckBox).click())
    lobby.filters["shift"].setCurrentIndex(0)
    click(screen, "Absent")
    assert sum(call.reserve for call in calls_due(laptop)) == 2


def test_a_query_goes_out_and_a_correction_comes_back(field, show, click, dialogs, texts, settle):
    laptop = field.laptop("A")
    enter(
        laptop, calls_due(laptop)[0].number, answers={"age": 34, "risk_frequency": 5}, private=True
    )
    field.merge(laptop)
    responses = show(ResponsesScreen(field.office))
    responses.table.view.selectRow(0)
    dialogs.press("Query", lambda dialog: QTest.keyClicks(dialog.reason, "Is the age right?"))
    click(responses, "Query…")
    field.update(laptop)
    screen = show(InterviewScreen(laptop))

    def mend(dialog):
        private = dialog.findChild(QComboBox, "risk_frequency")
        assert (private.currentText(), private.isEnabled()) == ("", False)
        dialog.findChild(QLineEdit, "age").clear()
        QTest.keyClicks(dialog.findChild(QLineEdit, "age"), "43")
        QTest.keyClicks(dialog.reason, "Swapped")

    dialogs.press("Save correction", mend)
    click(screen, "View or correct")
    dialogs.press("Record", type_phrase("It was 43"))
    click(screen, "Answer")
    assert "Is the age right?" in dialogs.seen[-1]
    set_language("hi")
    settle()
    dialogs.press("दर्ज करें", lambda dialog: dialog.findChild(QComboBox).setCurrentIndex(1))
    click(screen, "टिप्पणी जोड़ें")
    set_language("en")
    field.merge(laptop)
    assert all_cases(field.office)[0].interview.answers["age"] == 43
    assert [(each.text, each.reply) for each in threads(field.office)] == [
        ("Is the age right?", "It was 43"),
        ("Others were listening", ""),
    ]
    assert len(show(office_screen(field.office)).page.queries.table.visible()) == 2


def test_a_back_check_is_ordered_and_made(field, show, click, dialogs):
    a, b = field.laptop("A"), field.laptop("B")
    enter(a, calls_due(a)[0].number, answers={"age": 34}, interviewer="Asha")
    field.merge(a)
    office = show(office_screen(field.office))
    office.page.tabs.setCurrentWidget(office.page.checks)
    dialogs.press("Order")
    dialogs.press("OK")
    click(office, "Order a back-check…")
    assert order_back_checks(field.office) == 0
    field.update(b)
    dialogs.press("Record", lambda d: QTest.keyClicks(d.findChild(QLineEdit, "age"), "35"))
    click(show(InterviewScreen(b)), "Answer")
    field.merge(b)
    assert [each.finding for each in back_check_results(field.office, "1")] == ["agrees"]


def test_a_worker_is_moved_and_a_panel_keeps_the_last_round_in_view(
    field, show, click, dialogs, texts
):
    screen = show(office_screen(field.office))
    page = screen.page
    page.tabs.setCurrentWidget(page.workers)
    page.workers.table.view.selectRow(0)
    number, laptop = page.workers.table.selected()[["number", "laptop"]].iloc[0]
    dialogs.press("Move")
    click(screen, "Move to another laptop…")
    assert {laptop, find_call(field.office, number).draw.laptop} == {"A", "B"}
    enter(field.office, number)

    def same_people(dialog):
        QTest.keyClicks(dialog.findChild(QLineEdit), "2")
        dialog.findChild(QCheckBox).click()

    page.tabs.setCurrentIndex(0)
    dialogs.press("Start round", same_people)
    click(screen, "Start a survey round…")
    assert load_plan(field.office).panel == "1" and "0 of 20 planned" in texts(screen)
    page.progress.round.setCurrentIndex(0)
    assert "1 of 20 planned" in texts(screen)


def test_a_sample_is_stratified_by_shift(field, show, click, dialogs):
    screen = show(office_screen(field.office))
    dialogs.press("Draw the sample", lambda dialog: dialog.by["shift"].click())
    click(screen, "Draw a sample…")
    assert len(load_plan(field.office).strata) == 6
