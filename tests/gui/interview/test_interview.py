import os
import subprocess
import sys
import threading
import time

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

import resources
from core.demo.respondents import simulate_interviews
from core.fieldwork.withdrawal import withdraw
from core.risk.learning.settings import Settings
from core.risk.person import person_result
from core.risk.train import retrain
from core.study.lifecycle import open_study
from core.study.study import Topic
from core.survey.entry.drafts import open_drafts
from core.survey.form.answers import DECLINED
from core.survey.form.questionnaire import RISK_CLASSES
from core.survey.form.versions import current_form
from core.survey.new_study import create_study
from core.survey.records.identity import withdrawal_code
from core.survey.records.interviews import Consent, add_interviews, read_revisions
from core.survey.sampling.calls import calls_due, last_visits
from core.survey.sampling.draw import Design, draw_sample
from core.survey.sampling.roster import import_roster
from gui.interview.screen import InterviewScreen
from gui.kit.language import set_language
from tests.gui.keyboard import (
    BACK,
    DOWN,
    END,
    ENTER,
    ESC,
    F3,
    FACTORS,
    LEAD_IN,
    PERSON,
    WHOLE_FORM,
    type_keys,
)
from tests.support import KEY, interview


@pytest.fixture
def asking(screen):
    """At the first question, for employee 77."""
    screen.start()
    type_keys(screen, f"277{ENTER}")
    return screen


def stored(study):
    return [revision.interview for revision in read_revisions(study)]


def drafted(study):
    (draft,) = open_drafts(study)
    return draft.interview.answers


def chosen_tiles(screen):
    return [key for key, tile in screen.flow.page._options.tiles.items() if tile.isChecked()]


def test_a_whole_form_goes_in_without_the_mouse(screen, study, texts, settle):
    type_keys(screen, ENTER)
    assert "Taking part is your choice" in texts(screen)
    type_keys(screen, f"2E-77{ENTER}{WHOLE_FORM}{ENTER}")
    settle()

    (done,) = stored(study)
    assert done.answers == {
        "designation": "non_executive",
        "age": 35,
        "gender": "female",
        "experience": 10,
        "risk_type": "bypass_guard",
        "risk_frequency": 4,
    } | {f"f{n:02}": int(key) for n, key in enumerate(FACTORS, 1)}
    assert (done.respondent_id, done.consent, done.interviewer) == ("E-77", "individual", "Asha")
    assert withdrawal_code(study, done.id) in texts(screen)
    assert open_drafts(study) == []


def test_group_consent_keeps_and_shows_no_number(screen, study, texts):
    screen.start()
    type_keys(screen, f"17781{ENTER}1")
    assert "7781" not in texts(screen)
    (draft,) = open_drafts(study)
    assert (draft.interview.consent, draft.interview.respondent_id) == (Consent.GROUP, "")


def test_a_refusal_is_counted_and_stores_no_answers(screen, study):
    screen.start()
    type_keys(screen, "3")
    assert (screen.flow, open_drafts(study), stored(study)) == (None, [], [])
    assert len(last_visits(study, "1")) == 1


def test_nothing_is_preselected_and_enter_skips_nothing(asking, study):
    assert chosen_tiles(asking) == []
    type_keys(asking, ENTER)
    assert (asking.flow.page.item.name, drafted(study)) == ("designation", {})


def test_declined_differs_from_not_asked(asking, study):
    type_keys(asking, f"0-{END}")
    assert drafted(study) == {"designation": DECLINED, "age": DECLINED}
    assert [cell.value for cell in asking.flow.page.sheet.cells[1:3]] == ["Declined", "Not asked"]


def test_backspace_goes_back_through_numbers_without_changing_them(asking, study):
    type_keys(asking, f"135{ENTER}2{BACK}")
    assert chosen_tiles(asking) == ["2"]
    type_keys(asking, f"{BACK}{BACK}3{ENTER}{ENTER}")
    assert drafted(study) == {"designation": "executive", "age": 35, "gender": "female"}
    assert asking.flow.page.item.name == "experience"


def test_hindi_can_be_chosen_midway_and_its_digits_work(asking, study, texts):
    type_keys(asking, "२३")
    set_language("hi")
    assert {"आपकी उम्र कितने साल है?", "पीछे (Backspace)"} <= set(texts(asking).splitlines())
    type_keys(asking, f"५{ENTER}")
    assert drafted(study) == {"designation": "supervisor", "age": 35}


@pytest.mark.parametrize(
    ("keys", "message", "answers"),
    [
        ("9", "one of 1, 2, 3", 0),
        (f"112{ENTER}", "from 18 to 75", 1),
        (f"1nan{ENTER}", "from 18 to 75", 1),
        (f"120{ENTER}115{ENTER}", "does not fit an age of 20", 3),
    ],
)
def test_an_impossible_answer_is_refused_at_entry(asking, study, texts, keys, message, answers):
    type_keys(asking, keys)
    assert message in texts(asking)
    assert len(drafted(study)) == answers
    assert asking.flow.page.item == current_form(study).questions[answers]


def test_a_held_key_answers_once(asking, study):
    type_keys(asking, f"{PERSON}4{LEAD_IN}")
    type_keys(asking, "4444", held=True)
    assert len(drafted(study)) == 6


def test_the_review_changes_one_answer_and_catches_an_age_changed_later(asking, study, texts):
    type_keys(asking, f"{WHOLE_FORM}5{DOWN}{DOWN}{ENTER}20{ENTER}{ENTER}")
    assert "does not fit an age of 20" in texts(asking)
    type_keys(asking, f"{ENTER}2{ENTER}{ENTER}")
    (done,) = stored(study)
    assert (done.answers["age"], done.answers["experience"], done.answers["f36"]) == (20, 2, 1)


def test_stopping_early_asks_first(asking, study, dialogs):
    dialogs.press("Finish")
    type_keys(asking, f"1{END}{ENTER}")
    assert "41 questions have no answer" in dialogs.seen[0]
    assert stored(study)[0].answers == {"designation": "non_executive"}


def test_a_second_interview_of_one_worker_is_warned_of(screen, study, dialogs):
    add_interviews(study, [interview(study, "77")])
    screen.start()
    dialogs.press("Cancel")
    type_keys(screen, f"1७७{ENTER}")
    assert "already has an interview" in dialogs.seen[0]
    assert open_drafts(study) == []


def test_someone_who_withdrew_is_not_interviewed(screen, study, texts):
    add_interviews(study, [interview(study, "77")])
    withdraw(study, "77")
    screen.start()
    type_keys(screen, f"177{ENTER}")
    assert "has withdrawn" in texts(screen)
    assert open_drafts(study) == []


def test_a_private_answer_is_never_shown(asking, study, texts, settle):
    type_keys(asking, f"{PERSON}{F3}5")
    assert "Daily" not in texts(asking)
    type_keys(asking, ESC)
    settle()
    type_keys(asking, f"{ENTER}{BACK}")
    assert (asking.flow.page.item.name, chosen_tiles(asking)) == ("risk_frequency", [])
    assert all(line.text() == "" for line in asking.flow.findChildren(QLineEdit))
    type_keys(asking, f"{ENTER}{LEAD_IN}{FACTORS}")
    assert asking.flow.page.sheet.cells[5].value == "Private"
    type_keys(asking, ENTER)
    assert (stored(study)[0].answers["risk_frequency"], stored(study)[0].private) == (5, True)


def test_the_next_respondent_starts_clean_and_drafts_stay_apart(asking, study, texts, settle):
    type_keys(asking, f"{PERSON}{ESC}")
    asking.start()
    type_keys(asking, f"288{ENTER}")
    assert chosen_tiles(asking) == []
    type_keys(asking, "3")
    assert asking.flow.page.findChild(QLineEdit).text() == ""
    type_keys(asking, ESC)
    settle()
    type_keys(asking, ENTER)
    assert "Employee 77" in texts(asking)
    assert "Question 6 of 42" in texts(asking)


def test_a_damaged_draft_blocks_nothing(asking, study, dialogs, settle):
    type_keys(asking, f"1{ESC}")
    with study.transaction(Topic.DRAFTS) as connection:
        connection.execute("INSERT INTO drafts VALUES ('bad', '', '{')")
    settle()
    dialogs.press("Discard")
    type_keys(asking, f"{DOWN}{ENTER}")
    assert drafted(study) == {"designation": "non_executive"}


def test_practice_needs_no_name_or_number_and_is_marked(study, show, click):
    screen = show(InterviewScreen(study))
    click(screen, "Practice")
    type_keys(screen, f"1{WHOLE_FORM}{ENTER}")
    assert [done.practice for done in stored(study)] == [True]


def test_an_answer_that_cannot_be_saved_does_not_move_on(asking, study, errors):
    with study.reading() as connection:
        connection.execute("PRAGMA query_only = ON")
    type_keys(asking, "1")
    assert "read-only" in errors.take()[0]
    assert (asking.flow.page.item.name, chosen_tiles(asking)) == ("designation", [])


def test_the_window_stays_alive_while_an_answer_waits_for_the_study(asking, study):
    holding, release = threading.Event(), threading.Event()

    def long_write():
        with study.transaction():
            holding.set()
            release.wait(30)

    threading.Thread(target=long_write).start()
    holding.wait()
    QTimer.singleShot(0, release.set)  # Only a running event loop lets the writer go.
    started = time.monotonic()
    type_keys(asking, f"135{ENTER}")
    assert time.monotonic() - started < 29
    assert drafted(study) == {"designation": "non_executive", "age": 35}


def test_the_list_leads_to_an_interview_and_a_refusal_calls_a_reserve(
    study, show, click, dialogs, texts, settle, tmp_path
):
    workers = "".join(f"{n},Worker {n},miner,Pit A\n" for n in range(100, 130))
    (roster := tmp_path / "roster.csv").write_text(
        f"respondent_id,name,designation,mine\n{workers}"
    )
    import_roster(study, roster)
    draw_sample(study, Design(size=5))
    first, second, *_ = due = calls_due(study)
    screen = show(InterviewScreen(study))
    screen.lobby.interviewer.setText("Asha")
    type_keys(screen, f"{ENTER}2")
    assert first.name not in texts(screen)
    type_keys(screen, f"{WHOLE_FORM}{ENTER}{ESC}")
    settle()
    assert (stored(study)[0].respondent_id, stored(study)[0].mine) == (first.number, first.mine)

    dialogs.press("Record")
    click(screen, "Refused")
    now = calls_due(study)
    assert (len(now), sum(call.reserve for call in now)) == (len(due) - 1, 1)
    assert second.number not in [call.number for call in now]


def test_a_recruits_result_is_offered_as_the_interview_ends(screen, study, click, texts, settle):
    add_interviews(study, simulate_interviews(study, 360))
    retrain(study, Settings(particles=2, iterations=1, trees=40, folds=2))
    screen.start()
    type_keys(screen, f"2N1{ENTER}122{ENTER}10{ENTER}{ENTER}10{LEAD_IN}{'5' * 36}{ENTER}")
    settle()
    assert "Most likely" not in texts(screen)
    click(screen, "Show the result")
    result = person_result(study, stored(study)[-1].id)
    assert f"Most likely: {RISK_CLASSES[result.predicted]}." in texts(screen)
    assert ("Likely range" in texts(screen)) == (result.low != result.high)
    assert "Withdrawal code" in texts(screen)


INTERVIEWER = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from core.study.keys import Key
from core.study.lifecycle import open_study
from gui.interview.screen import InterviewScreen
from gui.app import prepare_application
from tests.gui.keyboard import *

app = QApplication([])
prepare_application()
screen = InterviewScreen(open_study(Path(sys.argv[1]), Key.from_hex(sys.argv[2])))
screen.show()
screen.lobby.interviewer.setText("Asha")
screen.start()
type_keys(screen, f"277{ENTER}{PERSON}4{LEAD_IN}{FACTORS[:17]}")
print(screen.flow.page.item.name, flush=True)
app.exec()
"""


def test_a_kill_after_answer_23_loses_none(tmp_path, show, texts):
    path = tmp_path / "Killed.minerisk"
    create_study(path, KEY).close()
    with subprocess.Popen(
        [sys.executable, "-c", INTERVIEWER, str(path), KEY.hex()],
        stdout=subprocess.PIPE,
        cwd=resources.FOLDER.parent,
        env=os.environ,
    ) as app:
        try:
            assert app.stdout.readline().strip() == b"f18"
        finally:
            app.kill()

    with open_study(path, KEY) as study:
        assert len(drafted(study)) == 23
        screen = show(InterviewScreen(study))
        type_keys(screen, ENTER)
        assert "Question 24 of 42" in texts(screen)
        type_keys(screen, f"{FACTORS[17:]}{ENTER}")
        assert [stored(study)[0].answers[f"f{n:02}"] for n in range(1, 37)] == [*map(int, FACTORS)]
