"""Ordinary slips at the lamp room: a doubled press, the wrong man, a change of mind."""

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton

from core.survey.entry.drafts import open_drafts
from core.survey.records.identity import person_of
from core.survey.records.interviews import Consent, add_interviews, read_revisions
from core.survey.sampling.calls import calls_due, last_visits
from core.survey.sampling.draw import Design, draw_sample
from core.survey.sampling.roster import import_roster
from tests.gui.keyboard import BACK, DOWN, ENTER, ESC, F3, LEAD_IN, PERSON, WHOLE_FORM, type_keys
from tests.support import interview


@pytest.fixture
def listed(study, tmp_path):
    workers = "".join(f"{n:08},Worker {n},miner,Pit A\n" for n in range(2830, 2836))
    (roster := tmp_path / "roster.csv").write_text(
        f"respondent_id,name,designation,mine\n{workers}"
    )
    import_roster(study, roster)
    draw_sample(study, Design(size=6))
    return calls_due(study)


def drafted(study):
    (draft,) = open_drafts(study)
    return draft.interview


def double_click(widget):
    window = widget.window()
    place = widget.mapTo(window, widget.rect().center())
    QTest.mouseDClick(window.windowHandle(), Qt.MouseButton.LeftButton, pos=place)


def typing(text):
    return lambda dialog: dialog.findChild(QLineEdit).setText(text)


def test_a_double_click_answers_one_question(screen, study, settle):
    screen.start()
    type_keys(screen, f"277{ENTER}{PERSON}4{LEAD_IN}")
    settle()
    double_click(screen.flow.page._options.tiles["2"])
    assert list(drafted(study).answers.items())[6:] == [("f01", 2)]


def test_a_double_click_on_finish_leaves_the_code_in_view(screen, texts, settle):
    screen.start()
    type_keys(screen, f"277{ENTER}{WHOLE_FORM}")
    settle()
    buttons = screen.flow.page.findChildren(QPushButton)
    double_click(next(button for button in buttons if button.text() == "Finish (Enter)"))
    type_keys(screen, ENTER)
    assert "Withdrawal code" in texts(screen)


def test_presses_after_a_private_answer_wait_for_the_interviewer(screen, study):
    screen.start()
    type_keys(screen, f"277{ENTER}{PERSON}{F3}553{ENTER}{LEAD_IN}2")
    assert list(drafted(study).answers.items())[5:] == [("risk_frequency", 5), ("f01", 2)]


def test_choosing_a_worker_continues_their_own_interview(listed, screen, study, dialogs, settle):
    for call, post in zip(listed, "12", strict=False):
        screen.start(call)
        type_keys(screen, f"1{post}{ESC}")
    settle()
    assert listed[1].name in screen.lobby.drafts.item(1).text()
    dialogs.press("Continue")
    screen.start(listed[1])
    type_keys(screen, f"40{ENTER}")
    assert [draft.answer("age") for draft in open_drafts(study)] == [None, 40]


def test_an_unnamed_interview_goes_on_only_with_its_number(screen, dialogs, settle):
    for number in ("051", "52"):
        screen.start()
        type_keys(screen, f"1{number}{ENTER}1{ESC}")
    settle()
    dialogs.press("Continue", typing("51"))
    dialogs.press("OK")
    type_keys(screen, f"{DOWN}{ENTER}")
    assert screen.flow is None
    dialogs.press("Continue", typing("052"))
    screen.lobby.drafts.pick()
    assert screen.flow.page.item.name == "age"


def test_a_typed_number_is_confirmed_by_name(listed, screen, study, dialogs):
    screen.start()
    dialogs.press("Yes")
    type_keys(screen, f"22833{ENTER}")
    assert "Is this Worker 2833?" in dialogs.seen[0]
    assert drafted(study).respondent_id == "00002833"


def test_a_number_without_its_zeros_is_not_a_second_worker(screen, study, dialogs):
    add_interviews(study, [interview(study, "00002833", consent=Consent.GROUP)])
    screen.start()
    dialogs.press("Yes")
    dialogs.press("Cancel")
    type_keys(screen, f"12833{ENTER}")
    assert "00002833 already has an interview" in dialogs.seen[1]
    assert open_drafts(study) == []


def test_consent_can_be_narrowed_and_widened_midway(screen, study, click):
    screen.start()
    type_keys(screen, f"27781{ENTER}1")
    click(screen, "Change consent (F4)")
    type_keys(screen, "1")
    assert '"7781"' not in study.value("SELECT state FROM drafts")
    assert (drafted(study).consent, screen.flow.page.item.name) == (Consent.GROUP, "age")
    type_keys(screen, f"{BACK}{BACK}2")
    assert (drafted(study).consent, drafted(study).respondent_id) == (Consent.INDIVIDUAL, "7781")


def test_consent_taken_back_midway_erases_the_answers(screen, study, click, dialogs):
    screen.start()
    type_keys(screen, f"177{ENTER}{PERSON}")
    click(screen, "Change consent (F4)")
    dialogs.press("Discard")
    dialogs.press("Record")
    type_keys(screen, "3")
    assert (open_drafts(study), read_revisions(study)) == ([], [])
    assert [visit.person for visit in last_visits(study, "1")] == [person_of(study, "77")]


def test_a_doubled_enter_does_not_confirm_a_name_unread(listed, screen, study):
    def enter_then_cancel():
        dialog = QApplication.activeModalWidget()
        type_keys(dialog, ENTER)
        dialog.reject()

    screen.start()
    type_keys(screen, "22833")
    watch = QTimer(interval=1)
    watch.timeout.connect(lambda: QApplication.activeModalWidget() and enter_then_cancel())
    watch.start()
    type_keys(screen, ENTER)
    watch.stop()
    assert open_drafts(study) == []


def test_digits_reach_the_box_after_a_stray_click(screen, study):
    screen.start()
    type_keys(screen, f"277{ENTER}1")
    screen.flow.page.setFocus()
    type_keys(screen, f"44{ENTER}")
    assert drafted(study).answers["age"] == 44
