import subprocess
import sys
from types import SimpleNamespace

import keyring
import pypdf
import pytest
from PySide6.QtCore import QPoint, QUrl
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QCheckBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QTextBrowser,
)

from core.fieldwork.packs import make_pack
from core.fieldwork.returns import send
from core.study.backups import back_up, list_backups
from core.study.lifecycle import default_folder, open_study
from core.survey.new_study import create_study
from core.survey.records.interviews import add_interviews, read_revisions
from gui.frame.help import show_guide
from gui.frame.screens import SCREENS
from gui.kit.language import set_language
from gui.kit.preferences import recent_studies
from gui.kit.table import FrameTable
from gui.window import MainWindow
from tests.gui.keyboard import ENTER, ESC, WHOLE_FORM, type_keys
from tests.support import KEY, PASSPHRASE, interview

SMALLEST = (910, 480)
"""1366 × 768 at 150%, less the task bar."""


@pytest.fixture
def window(show):
    window = show(MainWindow(), SMALLEST)
    yield window
    window.leave()


@pytest.fixture
def path(tmp_path):
    """A closed study with one interview and one backup."""
    with create_study(tmp_path / "Jharia.minerisk", KEY) as study:
        add_interviews(study, [interview(study, "1")])
        back_up(study)
    return study.path


@pytest.fixture
def opened(window, path, settle):
    window.enter(open_study(path, KEY), "interview")
    settle()
    return window


def typing(passphrase, remember=False):
    def fill(dialog):
        dialog.findChild(QLineEdit).setText(passphrase)
        dialog.findChildren(QCheckBox)[-1].setChecked(remember)

    return fill


def test_the_start_screen_needs_none_of_the_heavy_libraries():
    heavy = "{'numpy', 'pandas', 'matplotlib', 'keyring', 'fpdf'}"
    code = f"import sys, gui.app; sys.exit(' '.join({heavy} & set(sys.modules)) or 0)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stderr == b""


def test_a_new_study_needs_its_passphrase_kept(
    window, click, dialogs, pick, tmp_path, opened_outside
):
    proposed = []

    def name(dialog):
        dialog.name.setText("Pit 4/2027")
        proposed.append(dialog.passphrase.line.text())

    pick(tmp_path / "sheet.pdf")
    dialogs.press("Create", name)
    dialogs.press("Recovery sheet…")
    dialogs.press("Create", lambda dialog: dialog.passphrase.kept.setChecked(True))
    click(window, "New study")

    assert "Write the passphrase down first" in dialogs.seen[1]
    assert proposed[0] in pypdf.PdfReader(opened_outside[0]).pages[0].extract_text()
    assert recent_studies() == [default_folder() / "Pit 4 2027.minerisk"]
    window.leave()
    open_study(recent_studies()[0], proposed[0]).close()


def test_a_wrong_passphrase_can_be_tried_again_and_remembering_is_opt_in(
    window, path, dialogs, settle, click, monkeypatch
):
    ring = {}
    store = SimpleNamespace(
        set_password=lambda _, name, text: ring.update({name: text}),
        get_password=lambda _, name: ring.get(name),
    )
    monkeypatch.setattr(keyring, "get_keyring", lambda: store)
    dialogs.press("Open", typing("not this one"))
    dialogs.press("Open", typing(PASSPHRASE))
    window.open_file(path)
    settle()
    assert "does not open Jharia.minerisk" in dialogs.seen[1]
    assert (window.workspace.study.name, ring) == ("Jharia", {})

    window.leave()
    dialogs.press("Open", typing(PASSPHRASE, remember=True))
    settle()
    click(window, "Jharia")
    window.leave()
    settle()
    click(window, "Jharia")
    assert window.workspace is not None


def test_a_study_open_elsewhere_is_named_as_such(window, path, dialogs, settle):
    with open_study(path, KEY):
        dialogs.press("Open", typing(PASSPHRASE))
        dialogs.press("Cancel")
        window.open_file(path)
        settle()
    assert "already open" in dialogs.seen[1]


def test_a_damaged_study_comes_back_from_its_backup(window, path, dialogs, settle):
    path.write_bytes(path.read_bytes()[:-5000])
    dialogs.press("Open", typing(PASSPHRASE))
    focused, [backup] = [], list_backups(path)
    dialogs.press("Restore a backup…", lambda dialog: focused.append(dialog.focusWidget().text()))
    dialogs.press("Restore")
    window.open_file(path)
    settle()
    assert len(read_revisions(window.workspace.study)) == 1
    assert focused == ["Restore a backup…"]
    assert f"is from {backup.made:%Y-%m-%d %H:%M}." in dialogs.seen[-1]


def test_a_damaged_copy_says_that_it_has_no_backups(window, path, dialogs, settle):
    copy = path.with_stem("Copy")
    copy.write_bytes(path.read_bytes()[:-5000])
    dialogs.press("Open", typing(PASSPHRASE))
    dialogs.press("Cancel")
    window.open_file(copy)
    settle()
    assert "No backups lie beside" in dialogs.seen[-1]
    assert "Restore a backup…" not in dialogs.seen[-1]


def test_backups_wait_for_the_interview_to_end_and_follow_closing(opened, path, settle):
    screen, backups = opened.screen_named("interview"), opened.workspace.backups
    screen.start(practice=True)
    type_keys(screen, "11")
    backups.due = 0
    backups.back_up_if_due()
    settle()
    assert len(list_backups(path)) == 1

    type_keys(screen, ESC)
    settle()
    backups.back_up_if_due()
    settle()
    assert len(list_backups(path)) == 2
    type_keys(screen, f"{ENTER}35{ENTER}")
    assert opened.close()
    assert len(list_backups(path)) == 3


def test_a_backup_is_restored_from_the_menu(opened, click, dialogs):
    study = opened.workspace.study
    add_interviews(study, [interview(study, "2")])
    study.set_setting("name", "A slip")
    dialogs.press("Restore…", lambda dialog: dialog.list.setCurrentRow(0))
    dialogs.press("Restore")
    click(opened, "Backups…")
    assert (study.name, len(read_revisions(study))) == ("Jharia", 2)


def test_changing_the_passphrase_takes_the_present_one(opened, path, click, dialogs):
    def fill(present):
        def fill(dialog):
            dialog.present.setText(present)
            dialog.new.line.setText("a new passphrase")
            dialog.new.kept.setChecked(True)

        return fill

    dialogs.press("Change", fill("a guess"))
    dialogs.press("Change", fill(PASSPHRASE))
    click(opened, "Change the passphrase…")
    assert "not the present passphrase" in dialogs.seen[1]
    opened.leave()
    open_study(path, "a new passphrase").close()


def test_the_log_is_shown(opened, click, dialogs):
    actions = []
    dialogs.press("Close", lambda log: actions.extend(log.findChild(FrameTable).visible()["what"]))
    click(opened, "The study's log…")
    assert "Created the study" in actions


def test_a_laptop_shows_only_what_an_interviewer_needs(window, path, settle):
    study = open_study(path, KEY)
    study.set_setting("role", "laptop")
    window.enter(study)
    window.go("risk")
    settle()
    names = {button.accessibleName() for button in window.findChildren(QAbstractButton)}
    shown = names & {entry.title for entry in SCREENS.values()}
    assert shown == {"Fieldwork", "Interview", "Incidents"}
    assert window.workspace.current == "interview"


def test_a_double_clicked_pack_and_return_lead_to_joining_and_merging(
    window, path, tmp_path, dialogs, settle, texts
):
    with open_study(path, KEY) as office:
        pack = make_pack(office, tmp_path / "A.mrpack", "Laptop A")
    dialogs.press("Join", typing(pack.passphrase))
    window.open_file(tmp_path / "A.mrpack")
    settle()
    screen = window.screen_named("interview")
    screen.lobby.interviewer.setText("Asha")
    type_keys(screen, f"{ENTER}277{ENTER}{WHOLE_FORM}{ENTER}")
    send(screen.study, tmp_path / "A.mrreturn")
    window.leave()

    window.open_file(tmp_path / "A.mrreturn")
    assert "Open the office's study to merge A.mrreturn" in texts(window)
    dialogs.press("Open", typing(PASSPHRASE))
    dialogs.press("Merge")
    dialogs.press("Close")
    window.open_file(path)
    settle()
    assert len(read_revisions(window.workspace.study)) == 2


def test_the_demo_is_marked_lands_on_risk_and_leaves_nothing(window, texts, qtbot):
    window.open_demo()
    qtbot.waitUntil(lambda: window.workspace is not None, timeout=60_000)
    file = window.workspace.study.path
    assert window.workspace.current == "home"
    assert "Simulated data" in texts(window)
    assert "simulated" in window.windowTitle()
    window.leave()
    assert (file.parent.exists(), recent_studies()) == (False, [])


@pytest.mark.parametrize("name", SCREENS)
def test_each_screen_fits_a_small_laptop_and_names_its_controls(opened, settle, name):
    opened.go(name)
    settle()
    needed = opened.centralWidget().minimumSizeHint()
    assert needed.width() <= SMALLEST[0]
    assert needed.height() <= SMALLEST[1]
    kinds = QAbstractButton, QLineEdit, QComboBox, QAbstractItemView, QPlainTextEdit
    nameless = [
        widget
        for widget in QApplication.allWidgets()
        if isinstance(widget, (*kinds, QAbstractSpinBox))
        and widget.isVisible()
        and widget.focusPolicy() & widget.focusPolicy().TabFocus
        and not isinstance(widget.parent(), QAbstractSpinBox | QComboBox)
        and not (widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()))
    ]
    assert nameless == []


@pytest.mark.parametrize(("code", "words"), [("en", "withdrawal code"), ("hi", "काम जमा करना")])
def test_the_interviewers_guide_opens_in_their_language(window, code, words):
    set_language(code)
    guide = show_guide(window, "interviewers")
    assert words in guide.findChild(QTextBrowser).toPlainText()
    guide.close()


def test_a_guide_shows_its_pictures_and_follows_a_link_to_a_heading(window):
    guide = show_guide(window, "officers")
    reader = guide.findChild(QTextBrowser)
    picture = reader.document().find("\ufffc").block()
    assert reader.document().documentLayout().blockBoundingRect(picture).height() > 300
    assert reader.horizontalScrollBar().maximum() == 0
    reader.setSource(QUrl("#read-the-results"))
    reader.setSource(QUrl("no-such-page.md"))
    assert reader.cursorForPosition(QPoint(30, 10)).block().text() == "Read the results"
    guide.close()
