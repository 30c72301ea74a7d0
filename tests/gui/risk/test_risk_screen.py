import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QPushButton

from core.fieldwork.withdrawal import withdraw
from core.review.actions import all_actions
from core.risk.compare import compare_methods
from core.risk.learning.settings import PAPER
from core.risk.results.measures import all_measures
from core.risk.store import all_models, model_in_use
from core.risk.train import retrain
from core.survey.form.versions import start_round
from gui.risk.round_order import RoundsDialog
from gui.risk.screen import RiskScreen
from tests.risk_support import (
    QUICK,
    add_crew,
    consenting,
    factors_of,
    populate,
    trained,
    write_rows,
)


@pytest.fixture
def visit(settle, texts):
    def visit(screen, title):
        screen.go(title)
        settle()
        return texts(screen.pages[title])

    return visit


def test_an_empty_study_says_what_to_do(study, show, texts):
    screen = show(RiskScreen(study))
    assert "No interviews yet" in texts(screen)
    assert not screen.retrain_button.isEnabled()


def test_every_tab_explains_itself_with_too_few_interviews(study, show, visit, settle, errors):
    add_crew(study, 3)
    screen = show(RiskScreen(study))
    assert all(visit(screen, screen.tabs.tabText(tab)) for tab in range(screen.tabs.count()))
    screen.activateWindow()
    settle()
    QTest.keyClick(screen, Qt.Key.Key_R, Qt.KeyboardModifier.ControlModifier)
    settle()
    assert "Interview 27 more" in errors.take()[0]


def test_withheld_shares_of_factors_are_not_drawn_as_zero(study, show, visit):
    add_crew(study, 20)
    screen = show(RiskScreen(study))
    assert "once more people have rated" in visit(screen, "Factors")
    assert not screen.pages["Factors"].card.isVisible()


def test_reported_classes_show_before_any_model(surveyed, show, texts):
    screen = show(RiskScreen(surveyed))
    assert "of respondents say that they take risks" in texts(screen)
    assert not screen.pages["Overview"].totals.chart.image.isNull()
    assert model_in_use(surveyed) is None


def test_the_demo_trains_by_itself_with_live_curves_and_a_cancel_is_respected(
    study, qtbot, settle, show
):
    study.set_setting("simulated", True)
    populate(study)
    screen = RiskScreen(study)
    screen.go("For researchers")
    screen.show()
    qtbot.waitUntil(screen.live.isVisible, timeout=60_000)
    assert screen.live.chart.drawing
    screen.tasks.cancel_button.click()
    show(screen).refresh()
    settle()
    assert model_in_use(study) is None
    assert not screen.live.isVisible()
    assert screen.retrain_button.isEnabled()


def test_training_with_other_settings_and_going_back(study, show, click, dialogs, visit, settle):
    trained(study)
    screen = show(RiskScreen(study))

    def fill(dialog):
        dialog.method.setCurrentIndex(1)
        assert dialog.settings() == PAPER
        for name in ("particles", "iterations", "trees"):
            dialog.fields[name].setValue(3)
        dialog.check.setChecked(False)

    visit(screen, "For researchers")
    dialogs.press("Retrain", fill=fill)
    click(screen, "Retrain with other settings…")
    assert model_in_use(study).settings.particles == 3
    assert "not checked" in visit(screen, "People")

    visit(screen, "Model")
    screen.pages["Model"].models.view.selectRow(1)
    click(screen, "Use this model")
    assert [model.in_use for model in all_models(study)] == [False, True]
    assert "Production pressure" in visit(screen, "Advice")


def test_every_tab_of_a_full_study(study, show, visit, settle, texts):
    populate(study, 60, seed=1)
    start_round(study, "2")
    trained(study)
    compare_methods(study, 1, paper=QUICK, ensemble=QUICK)
    screen = show(RiskScreen(study))
    expected = {
        "Workforce": "By mine",
        "Factors": "Production pressure",
        "Rounds": "From round 1 to round 2",
        "Model": "For people it had never seen",
        "For researchers": "J48",
        "Overview": "From 150 interviews",
    }
    for title, words in expected.items():
        assert words in visit(screen, title)
    QTest.keyClick(screen.round, Qt.Key.Key_Up)
    QTest.keyClick(screen.basis, Qt.Key.Key_Down)
    settle()
    assert "From 60 interviews" in texts(screen)
    assert "Risk classes, as predicted" in texts(screen)


def test_people_are_browsed_by_key_and_vanish_on_withdrawal(
    study, show, visit, settle, texts, click, pick, tmp_path
):
    first, second, *others = consenting(trained(study))
    screen = show(RiskScreen(study))
    assert f"{first.respondent_id}: likely" in visit(screen, "People")
    QTest.keyClick(screen.pages["People"].people.view, Qt.Key.Key_Down)
    settle()
    assert f"{second.respondent_id}: likely" in texts(screen)

    withdraw(study, second.respondent_id)
    settle()
    assert second.respondent_id not in texts(screen)
    assert "has since withdrawn" in screen.notice.text()
    pick(tmp_path / "people.xlsx")
    click(screen, "Save for Excel")
    saved = pd.read_excel(tmp_path / "people.xlsx", engine="openpyxl")
    assert list(saved["Employee number"]) == [p.respondent_id for p in (first, *others)]
    assert "identities" in study.log_entries()[0][2]


def test_a_failed_model_shows_no_people(study, show, visit):
    populate(study, shuffled=True)
    retrain(study, QUICK)
    screen = show(RiskScreen(study))
    assert not screen.basis.isVisible()
    for title in ("Overview", "People", "Model"):
        assert "no better than guessing" in visit(screen, title)


def test_an_edited_measure_shows_in_the_advice(study, show, visit, click, dialogs, texts):
    trained(study)
    before = all_measures(study)
    screen = show(RiskScreen(study))
    visit(screen, "Advice")

    def fill(dialog):
        dialog.text.setPlainText("<b>Lower</b> the target")
        dialog.factor.setCurrentRow(3)

    dialogs.press("Save", fill=fill)
    click(screen, "Edit the measures…")
    assert "<b>Lower</b> the target" in texts(screen)
    assert [name for name, now in all_measures(study).items() if now != before[name]] == ["f01"]


def test_a_piece_of_advice_becomes_an_action(study, show, visit, dialogs, settle, texts):
    populate(study)
    screen = show(RiskScreen(study))
    visit(screen, "Advice")
    dialogs.press("Save", fill=lambda dialog: dialog.owner.setCurrentText("Asha"))
    buttons = screen.pages["Advice"].findChildren(QPushButton)
    next(b for b in buttons if b.accessibleDescription() == "Production pressure").click()
    settle()
    [action] = all_actions(study)
    assert action.text.startswith("Production pressure: Build the time")
    assert texts(screen.pages["Advice"]).count("Action 1 is open.") == 1


def test_the_report_and_the_tables_are_saved_from_the_screen(
    study, show, click, pick, opened_outside, tmp_path
):
    add_crew(study, 8)
    screen = show(RiskScreen(study))
    for action, name in (("Save report…", "report.pdf"), ("Save all tables…", "tables.xlsx")):
        pick(tmp_path / name)
        click(screen, action)
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    assert opened_outside == [tmp_path / "report.pdf"]
    groups = pd.read_excel(tmp_path / "tables.xlsx", "Groups", engine="openpyxl")
    assert groups["People"].tolist() == [8]


def test_a_file_is_scored_from_the_screen(study, show, click, pick, dialogs, tmp_path):
    source = write_rows(tmp_path / "in.csv", [factors_of(trained(study)[0])])
    screen = show(RiskScreen(study))
    pick(source)
    pick(tmp_path / "scores.xlsx")
    click(screen, "Score a file…")
    dialogs.press("OK")
    click(screen, "Score")
    assert (
        pd.read_excel(tmp_path / "scores.xlsx", engine="openpyxl")["predicted_class"].count() == 1
    )


def test_one_mine_s_results_and_a_list_of_its_people_to_talk_to(
    study, show, visit, settle, texts, click, pick, tmp_path
):
    people = consenting(trained(study))
    screen = show(RiskScreen(study))
    QTest.keyClick(screen.mine, Qt.Key.Key_Down)
    settle()
    assert "of respondents at Simulated East say" in texts(screen)
    visit(screen, "People")
    QTest.keyClick(screen.pages["People"].shown, Qt.Key.Key_Down)
    pick(tmp_path / "talk.xlsx")
    click(screen, "Save a list to talk to…")
    saved = pd.read_excel(tmp_path / "talk.xlsx", engine="openpyxl")
    assert set(saved["Employee number"]) == {
        person.respondent_id
        for person in people
        if person.mine == "Simulated East" and person.answers["risk_frequency"] >= 4
    }
    assert "Reported" not in saved


def test_rounds_are_reordered_and_renamed(study, show, click, dialogs, visit):
    add_crew(study, 30)
    start_round(study, "2")
    add_crew(study, 30)
    screen = show(RiskScreen(study))
    dialog = show(RoundsDialog(screen, study))
    click(dialog, "Move down")
    dialogs.press("Rename", fill=lambda asked: asked.findChild(QLineEdit).setText("Monsoon"))
    click(dialog, "Rename…")
    click(dialog, "Close")
    assert "From round 2 to Monsoon" in visit(screen, "Rounds")
