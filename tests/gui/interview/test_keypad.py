import pytest
from PySide6.QtWidgets import QCheckBox, QComboBox

from core.survey.entry.drafts import open_drafts
from core.survey.form.answers import DECLINED
from core.survey.records.interviews import read_revisions
from tests.gui.keyboard import BACK, ENTER, FACTORS, type_keys

PERSON = f"135{ENTER}210{ENTER}3"
"""On paper the notes take no key."""
WHOLE_FORM = f"{PERSON}4{FACTORS}"


@pytest.fixture
def type_in(screen, dialogs):
    def type_in(twice=False):
        def fill(head):
            head.findChild(QComboBox).setCurrentIndex(1)
            head.findChild(QCheckBox).setChecked(twice)
            head.number.setText("41")
            head.date.setText("4/3/2026")

        dialogs.press("Start", fill)
        screen.type_in()

    return type_in


def test_a_paper_form_keeps_its_date_blanks_and_declines(screen, study, type_in, dialogs):
    type_in()
    dialogs.press("Finish")
    type_keys(screen, f"1-2 30{FACTORS}{ENTER}")
    done = read_revisions(study)[0].interview
    assert (done.source, done.date, done.seconds) == ("paper", "2026-03-04", None)
    assert (done.answers["age"], done.answers["risk_frequency"]) == (DECLINED, DECLINED)
    assert "experience" not in done.answers
    assert done.answers["f05"] == 5


def test_a_wrong_key_stops_the_entry_so_that_nothing_lands_one_place_out(screen, study, type_in):
    type_in()
    type_keys(screen, f"{PERSON}41723")
    assert len(open_drafts(study)[0].interview.answers) == 7
    type_keys(screen, f"{BACK}5")
    assert open_drafts(study)[0].answer("f02") == 5


def test_second_entry_is_blind_and_catches_a_slip(screen, study, type_in, texts):
    type_in(twice=True)
    type_keys(screen, f"{PERSON}2{FACTORS}{ENTER}")
    assert read_revisions(study) == []
    assert {cell.value for cell in screen.flow.page.sheet.cells} == {""}

    type_keys(screen, WHOLE_FORM)
    assert "Question 6 was 2 the first time and 4 now" in texts(screen)
    type_keys(screen, f"{BACK}4{FACTORS}{ENTER}")
    assert read_revisions(study)[0].interview.answers["risk_frequency"] == 4


def test_a_form_without_consent_is_not_entered(screen, study, dialogs):
    dialogs.press("Start")
    dialogs.press("Cancel")
    screen.type_in()
    assert "Choose the consent" in dialogs.seen[1]
    assert (screen.flow, open_drafts(study)) == (None, [])


def test_the_blank_form_is_saved_from_the_menu(screen, click, pick, tmp_path, opened_outside):
    pick(tmp_path / "form")
    click(screen, "Blank form: हिन्दी…")
    assert (tmp_path / "form.pdf").read_bytes().startswith(b"%PDF")
    assert opened_outside == [tmp_path / "form.pdf"]
