from datetime import date, timedelta

import pytest

from core.injury.register.entry import add_incident
from core.injury.register.incident_import import import_incidents, set_outcome_meanings
from core.review import Action, all_actions, review_of, save_action
from gui.actions.screen import ActionsScreen
from gui.home import review
from gui.home.screen import HomeScreen
from gui.kit.widgets import EmptyState, Tile
from gui.window import MainWindow


def reminders(screen):
    return {tile.accessibleName(): tile for tile in screen.findChildren(Tile) if tile.isVisible()}


@pytest.mark.parametrize("screen", [HomeScreen, ActionsScreen])
def test_an_empty_study_says_what_to_do_next(study, show, screen):
    assert show(screen(study)).findChild(EmptyState).isVisible()


def test_each_reminder_leads_to_where_it_is_dealt_with(study, show, settle, pick, tmp_path):
    hurt = {"narrative": "He twisted his ankle.", "date": str(date.today()), "alert": "none"}
    add_incident(study, hurt | {"outcome": "reportable", "still_open": True})
    save_action(study, Action("Fit a guard", "Fitter", date.today() - timedelta(1)))
    window = show(MainWindow())
    window.enter(study)
    settle()
    home = window.screen_named("home")
    assert [*reminders(home)] == [
        "1 overdue action",
        "1 person still off work",
        "No backup elsewhere",
    ]
    assert home.tiles["Lost-time injuries"].value.text() == "1"
    (tmp_path / "stick").mkdir()
    pick(tmp_path / "stick")
    reminders(home)["No backup elsewhere"].click()
    settle()
    assert len(reminders(home)) == 2
    reminders(home)["1 person still off work"].click()
    settle()
    assert window.screen_named("incidents").register.isVisible()
    window.leave()


def test_an_action_is_made_and_finished_in_the_window(study, show, click, dialogs):
    def describe(dialog):
        dialog.text.setPlainText("<b>Talks</b>")
        dialog.mine.setText("North")
        dialog.owner.setEditText("")

    save_action(study, Action("Earlier", "Fitter", date.today()))
    screen = show(ActionsScreen(study))
    dialogs.press("Save", describe)
    dialogs.press("Save", lambda dialog: dialog.owner.setEditText("Manager"))
    click(screen, "New action…")
    assert "Name the action's owner" in dialogs.seen[-1]
    dialogs.press("Save", lambda dialog: dialog.attended.setValue(40))
    click(screen, "Mark as done…")
    _, action = all_actions(study)
    assert (action.text, action.status, action.attended) == ("<b>Talks</b>", "done", 40)
    assert screen.verdict.text() == "Did it work? It is too early to tell."


def test_one_button_writes_the_review(study, show, click, dialogs, pick, tmp_path, monkeypatch):
    monkeypatch.setattr(review, "open_outside", (opened := []).append)
    pick(tmp_path / "review")
    dialogs.press("Save…", lambda dialog: dialog.language.setCurrentIndex(1))
    click(show(HomeScreen(study)), "Review for the committee…")
    assert b"NotoSansDevanagari" in opened[0].read_bytes()


def test_a_grave_incident_without_an_outcome_comes_first(study, show):
    add_incident(study, {"narrative": "Brought dead.", "date": str(date.today()), "alert": "grave"})
    home = show(HomeScreen(study))
    assert next(iter(reminders(home))) == "1 grave incident without an outcome"
    assert "may be a death" in home.tiles["Deaths"].note.text()


def test_an_outcome_of_unknown_meaning_comes_first_until_it_is_explained(
    study, show, dialogs, settle, tmp_path
):
    names = ["Fatal accident", "Died in hospital", "Type B"]
    rows = [f"{date.today()},Fell from bench {n},{name}" for n, name in enumerate(names)]
    (tmp_path / "in.csv").write_text("\n".join(["Date,Description,Severity", *rows]))
    import_incidents(study, tmp_path / "in.csv")
    set_outcome_meanings(study, {"Type B": "Type B"})
    month, title = f"{date.today():%Y-%m}", "1 outcome of unknown meaning"
    headline = review_of(study, month, month).headline
    assert headline.startswith("1 incident has an outcome of unknown meaning, and may be a death")
    home = show(HomeScreen(study))
    assert next(iter(reminders(home))) == title
    dialogs.press("Save")
    reminders(home)[title].click()
    settle()
    assert title not in reminders(home)
    assert review_of(study, month, month).headline.startswith("2 people died.")


def test_the_keyboard_stays_on_a_reminder_when_home_reloads(study, show, settle):
    save_action(study, Action("Fit a guard", "Fitter", date.today() - timedelta(1)))
    home = show(HomeScreen(study))
    reminders(home)["1 overdue action"].setFocus()
    home.refresh()
    settle()
    assert reminders(home)["1 overdue action"].hasFocus()
