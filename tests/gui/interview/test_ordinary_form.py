"""An ordinary form, asked and typed in."""

import re

import pypdf
import pytest
from PySide6.QtWidgets import QComboBox

from core.survey.entry.drafts import open_drafts
from core.survey.form.versions import start_round
from core.survey.records.interviews import read_revisions
from gui.kit.theme import Glyph
from tests.gui.keyboard import BACK, DOWN, ENTER, F3, FACTORS, LEAD_IN, WHOLE_FORM, type_keys
from tests.xlsforms import ORDINARY, adopt_edits

PAPER = f"135{ENTER}210{ENTER}44{FACTORS}"


@pytest.fixture
def ordinary(study, tmp_path):
    bengali = {"designation": {"label::Bengali": "আপনার পদ কী?"}}
    return adopt_edits(study, tmp_path, ORDINARY | bengali)


@pytest.fixture
def asking(ordinary, screen):
    screen.start()
    type_keys(screen, f"277{ENTER}")
    return screen


def added(study):
    answers = read_revisions(study)[0].interview.answers
    return {name: answers[name] for name in ORDINARY if name in answers}


def test_every_type_is_keyed_and_its_rules_are_kept(asking, study, texts):
    type_keys(asking, f"{WHOLE_FORM}2{ENTER}31-1-2020{ENTER}67{ENTER}")
    assert "None goes alone." in texts(asking)
    type_keys(asking, f"{BACK}{BACK}71{ENTER}a trolley{ENTER}")
    assert "Twice 35 is 70." in texts(asking)
    type_keys(asking, ENTER * 2)
    assert added(study) == {
        "children": 2,
        "youngest": "2020-01-31",
        "seen": "skip_ppe other",
        "seen_what": "a trolley",
    }


def test_a_changed_answer_drops_what_it_skips_and_asks_what_it_opens(asking, study):
    type_keys(asking, f"{WHOLE_FORM}2{ENTER}01012020{ENTER}{BACK}{BACK}0{ENTER}")
    assert asking.flow.page.item.name == "seen"
    asking.flow.page._options.tiles["2"].click()
    type_keys(asking, ENTER * 2)
    assert asking.flow.page.sheet.cells[43].value == "Skipped"
    asking.flow.page.chose.emit(42)
    type_keys(asking, f"0{ENTER}{ENTER}")
    assert added(study) == {"children": 0, "seen": "unsupported_area"}


def test_the_review_asks_a_question_that_a_change_has_opened(asking):
    type_keys(asking, f"{WHOLE_FORM}0{ENTER}1{ENTER}{ENTER}{DOWN * 43}{ENTER}1{ENTER}")
    assert asking.flow.page.item.name == "youngest"


def test_practice_is_not_stored_and_dont_know_is_not_declined(asking, study):
    type_keys(asking, f"135{ENTER}210{ENTER}{ENTER}11{LEAD_IN}90")
    assert list(open_drafts(study)[0].interview.answers.items())[6:] == [
        ("f01", "dont_know"),
        ("f02", "declined"),
    ]


def test_the_private_answer_has_pictures_and_covers_the_kind_of_risk(asking, study, texts):
    type_keys(asking, f"135{ENTER}210{ENTER}{ENTER}{F3}3{ENTER}")
    tiles = asking.flow.page._options.tiles.values()
    assert [len(tile.findChildren(Glyph)) for tile in tiles] == [1] * 5
    assert "Kind of risk: Private" in texts(asking)
    type_keys(asking, "55")
    assert "Take the laptop back" in texts(asking)
    assert open_drafts(study)[0].answer("risk_type") == "bypass_guard"


def test_any_language_of_the_form_is_asked_in_an_english_window(asking, click, texts):
    next(a for a in asking._ask_in.menu().actions() if a.text() in ("Bengali", "বাংলা")).trigger()
    assert {"আপনার পদ কী?", "Back (Backspace)"} <= set(texts(asking).splitlines())


def test_paper_entry_jumps_what_is_skipped(ordinary, screen, study, dialogs):
    dialogs.press("Start", lambda head: head.findChild(QComboBox).setCurrentIndex(0))
    screen.type_in()
    type_keys(screen, f"{PAPER}0{ENTER}1 7{ENTER}a trolleyy{BACK}{ENTER}{ENTER}")
    assert added(study) == {"children": 0, "seen": "skip_ppe other", "seen_what": "a trolley"}


def test_paper_entry_records_the_forms_interviewer_round_and_version(
    ordinary, screen, study, dialogs
):
    start_round(study, "2")

    def fill(head):
        head.findChild(QComboBox).setCurrentIndex(0)
        head.interviewer.setText("Binod")
        head.round.setCurrentText("1")
        head.version.setCurrentText("1")

    dialogs.press("Start", fill)
    screen.type_in()
    type_keys(screen, f"{PAPER}{ENTER}")
    done = read_revisions(study)[0].interview
    assert (done.interviewer, done.round, done.form != ordinary.id) == ("Binod", "1", True)


def test_the_slip_is_printed_with_the_code(screen, click, pick, tmp_path, opened_outside, texts):
    screen.start()
    type_keys(screen, f"277{ENTER}{WHOLE_FORM}{ENTER}")
    pick(tmp_path / "slip.pdf")
    click(screen, "Print the slip…")
    printed = "".join(pypdf.PdfReader(opened_outside[0]).pages[0].extract_text().split())
    assert re.search(r"\w{5}-\w{5}", texts(screen))[0] in printed
