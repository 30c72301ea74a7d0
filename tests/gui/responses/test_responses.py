import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLineEdit

from core.fieldwork.withdrawal import withdraw
from core.survey.form.versions import current_round
from core.survey.records.cases import all_cases, conflicts
from core.survey.records.identity import withdrawal_code
from core.survey.records.interviews import Consent, add_interviews
from core.survey.records.responses import load_responses
from core.survey.records.transcript import changes
from gui.responses.screen import ResponsesScreen
from tests.fieldwork import hire
from tests.support import interview


@pytest.fixture
def search(settle):
    def search(screen, text):
        screen.table.search.clear()
        QTest.keyClicks(screen.table.search, text)
        settle()
        return screen.table.visible()

    return search


def give_reason(dialog):
    QTest.keyClicks(dialog.reason, "Checked")


def test_an_empty_study_says_what_to_do_and_fills_by_itself(study, show, texts, settle):
    screen = show(ResponsesScreen(study))
    assert "No interviews yet" in texts(screen)
    add_interviews(study, [interview(study, "1", {"designation": "supervisor"})])
    settle()
    assert "Supervisor\n1" in texts(screen)


def test_filters_narrow_the_table(surveyed, show, settle):
    screen = show(ResponsesScreen(surveyed))
    QTest.keyClicks(screen.filters["designation"], "Exec")
    settle()
    executives = (load_responses(surveyed).frame["designation"] == "executive").sum()
    assert 0 < len(screen.table.visible()) == executives


def test_only_those_who_agreed_can_be_found_by_number(study, show, search):
    add_interviews(study, [interview(study, "X71"), interview(study, "X72", consent=Consent.GROUP)])
    screen = show(ResponsesScreen(study))
    assert (len(search(screen, "x71")), len(search(screen, "x72"))) == (1, 0)


def test_a_correction_by_keyboard_needs_a_reason(study, show, dialogs, settle):
    add_interviews(study, [interview(study, "1", {"f01": 3, "age": 40}, consent=Consent.GROUP)])
    screen = show(ResponsesScreen(study))

    def edit(dialog):
        age = dialog.findChild(QLineEdit, "age")
        assert (age.text(), age.placeholderText()) == ("", "Hidden")
        QTest.keyClicks(dialog.findChild(QComboBox, "f01"), "5")

    dialogs.press("Save correction", edit)
    dialogs.press("Save correction", give_reason)
    screen.table.view.selectRow(0)
    QTest.keyClick(screen.table.view, Qt.Key.Key_Return)
    settle()
    (case,) = all_cases(study)
    assert "Say why" in dialogs.seen[1]
    assert case.interview.answers == {"f01": 5, "age": 40}
    assert changes(study, case)[-1].why == "Checked"


def test_conflicts_are_settled_one_after_another(study, show, dialogs, click, texts):
    add_interviews(study, [interview(study, n, {"f01": level}) for n in "12" for level in (1, 2)])
    wanted = [case.revisions[1].interview for case in conflicts(study)]
    screen = show(ResponsesScreen(study))

    def choose_second(dialog):
        dialog.versions.button(1).click()
        give_reason(dialog)

    dialogs.press("Keep this version", choose_second)
    dialogs.press("Keep this version", choose_second)
    click(screen, "Settle conflicts…")
    assert [case.interview for case in all_cases(study)] == wanted
    assert "Settle conflicts" not in texts(screen)


def test_flagged_interviews_are_excluded_in_bulk(surveyed, show, dialogs, click):
    same = {f"f{n:02d}": 4 for n in range(1, 37)}
    add_interviews(surveyed, [interview(surveyed, str(n), same) for n in range(3)])
    screen = show(ResponsesScreen(surveyed))
    click(screen, "Review flagged")
    QTest.keyClick(screen.table.view, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    dialogs.press("Exclude", give_reason)
    click(screen, "Exclude…")
    assert len(load_responses(surveyed).counted) == 120
    assert len(screen.table.visible()) == 123


def test_a_withdrawal_leaves_the_table(surveyed, show, dialogs, click):
    screen = show(ResponsesScreen(surveyed))
    add_interviews(surveyed, [interview(surveyed, "E0003", mine="North")])
    hire(surveyed)
    dialogs.press("Show what will go", lambda d: QTest.keyClicks(d.findChild(QLineEdit), "e0003"))
    dialogs.press("Erase for good")
    dialogs.press("OK")
    click(screen, "Withdraw a respondent…")
    assert "Withdraw E0003 Worker 3?" in dialogs.seen[1]
    assert "Round 1, North" in dialogs.seen[1]
    assert "Interviews erased: 1" in dialogs.seen[2]
    assert len(screen.table.visible()) == 120


def test_the_officer_says_whose_an_interview_that_was_set_aside_is(
    study, show, dialogs, click, texts
):
    hire(study)
    add_interviews(study, [interview(study, "E0012", date=f"2027-01-0{day}") for day in (1, 2)])
    withdraw(study, "E0012")
    screen = show(ResponsesScreen(study))
    assert "2 interviews set aside" in texts(screen)
    dialogs.press("Keep without a number…", lambda dialog: dialog.table.view.selectRow(1))
    dialogs.press("Keep")
    dialogs.press("Erase for good")
    click(screen, "Say whose…")
    assert any("then erased" in seen and "2027-01-01, age" in seen for seen in dialogs.seen)
    assert study.column("SELECT date FROM revisions") == ["2027-01-02"]
    assert len(screen.table.visible()) == 1


def test_widening_consent_asks_for_the_code(study, show, dialogs, click):
    add_interviews(study, [hidden := interview(study, "7", consent=Consent.GROUP)])
    screen = show(ResponsesScreen(study))

    def widen(dialog):
        QTest.keyClicks(dialog.findChild(QLineEdit, "respondent_id"), "7")
        QTest.keyClicks(dialog.findChild(QComboBox, "consent"), "Also")
        give_reason(dialog)

    code = withdrawal_code(study, hidden.id)
    dialogs.press("Save correction", widen)
    dialogs.press("Save correction", lambda dialog: QTest.keyClicks(dialog.code, code))
    screen.table.view.selectRow(0)
    click(screen, "Open…")
    assert "Only the worker can widen" in dialogs.seen[1]
    assert all_cases(study)[0].interview.respondent_id == "7"


def test_a_new_round_is_started(study, show, dialogs, click, texts):
    screen = show(ResponsesScreen(study))
    dialogs.press("Start round", lambda d: QTest.keyClicks(d.findChild(QLineEdit), "Round 2"))
    click(screen, "Start a survey round…")
    assert current_round(study) == "2"
    assert "Now in round 2" in texts(screen)
