import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from core.demo.injuries import simulate_incidents
from core.injury.register.entry import find_incident
from core.injury.register.frames import read_frame
from core.injury.register.incident_import import add_incidents
from core.injury.store.incident_rows import count_incidents
from core.injury.train import model_in_use
from core.study.study import Topic
from gui.injuries.screen import InjuriesScreen
from gui.kit.widgets import Button
from tests.incidents import ending, ending_of, log

KNEE = "He slipped on wet ground, fell and twisted his left knee."


@pytest.fixture
def catch_up(qtbot, settle):
    def catch_up(screen):
        qtbot.waitUntil(lambda: not screen.predicting.pending)
        settle()

    return catch_up


@pytest.fixture
def type_in(catch_up):
    def type_in(screen, text):
        QTest.keyClicks(screen.predicting.story.narrative, text)
        catch_up(screen)

    return type_in


@pytest.fixture
def filled(study):
    add_incidents(study, simulate_incidents(120))
    return study


def test_typing_predicts_without_a_study(show, type_in, texts):
    screen = show(InjuriesScreen(None))
    assert "How bad is it likely to be?" in texts(screen)
    type_in(screen, "He slip")
    assert "too short" in texts(screen)
    type_in(screen, KNEE.removeprefix("He slip"))
    shown, outlook = texts(screen), screen.predicting.outlook
    for words in ("chance of lost time", "plan cover for about", "US mine", "always guessing"):
        assert words in shown
    assert "register" not in shown
    assert not outlook.outcomes.image.isNull()
    assert not outlook.days.image.isNull()
    assert screen.predicting.story.narrative.extraSelections()


def test_the_keyboard_returns_to_the_narrative_and_never_lands_on_a_save_icon(
    filled, show, type_in, settle
):
    screen = show(InjuriesScreen(filled))
    type_in(screen, KNEE)
    bar = screen.tabs.tabBar()

    def choose(tab):
        middle = bar.tabRect(screen.tabs.indexOf(tab)).center()
        QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=middle)
        settle()
        return screen.focusWidget()

    choose(screen.patterns)
    choose(screen.predicting)
    screen.predicting.outlook.days.findChild(Button).setFocus()
    assert choose(screen.patterns) is screen.patterns
    assert choose(screen.predicting) is screen.predicting.story.narrative

    bar.setFocus()
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Left):
        QTest.keyClick(bar, key)
    assert screen.focusWidget() is bar


def test_a_suggestion_is_accepted_and_another_body_part_answers_what_if(
    show, type_in, catch_up, click, texts
):
    screen = show(InjuriesScreen(None))
    type_in(screen, KNEE)
    story, outlook = screen.predicting.story, screen.predicting.outlook
    assert story.fields.values() == {}
    click(screen, "Use “Knee”")
    catch_up(screen)
    assert story.fields.values() == {"body_part": "512"}
    with_knee = outlook.outcomes.image
    QTest.keyClicks(story.fields.inputs["body_part"], "Eye")
    catch_up(screen)
    assert "The details move" in texts(screen)
    assert outlook.outcomes.image != with_knee


def test_a_field_that_cannot_be_read_withdraws_the_prediction(show, type_in, catch_up, texts):
    screen = show(InjuriesScreen(None))
    type_in(screen, KNEE)
    screen.predicting.story.fields.inputs["accident_time"].setText("noonish")
    catch_up(screen)
    assert "is not a time of day" in texts(screen)
    assert "More details (1 set)" in texts(screen)
    assert "chance of lost time" not in texts(screen)


def test_a_death_gets_no_days_of_cover(show, type_in, texts):
    screen = show(InjuriesScreen(None))
    type_in(screen, "The roof collapsed on a miner and he died at the scene.")
    assert "This reads as a death" in texts(screen)
    assert "plan cover for about" not in texts(screen)


def test_every_tab_of_an_empty_study_says_what_to_do(study, show, settle, click, texts):
    screen = show(InjuriesScreen(study))
    advice = ["Import past", "No incidents yet", "Import incidents, or", "Teach it", "100 injuries"]
    for place, words in enumerate(advice):
        screen.tabs.setCurrentIndex(place)
        settle()
        assert words in texts(screen)
    screen.tabs.setCurrentWidget(screen.training)
    click(screen, "Retrain")
    assert "at least 30" in texts(screen)


def test_similar_incidents_show_their_real_outcomes_as_plain_text(study, show, type_in, texts):
    log(study, "<b>Slipped</b> on wet ground, twisted a knee.", None, {}, ending("03", 17))
    screen = show(InjuriesScreen(study))
    type_in(screen, KNEE)
    assert "Days away: 17 days lost" in texts(screen.predicting.similar)
    assert "<b>Slipped</b>" in texts(screen.predicting.similar)


def test_a_prediction_is_kept_and_its_outcome_added_later(
    study, show, type_in, click, dialogs, settle
):
    screen = show(InjuriesScreen(study))
    type_in(screen, KNEE)
    click(screen, "Use “Knee”")
    dialogs.press("Save")
    click(screen, "Add to the register…")
    assert screen.predicting.story.narrative.toPlainText() == ""
    assert (find_incident(study, 1)["body_part"], find_incident(study, 1)["outcome"]) == (
        "512",
        None,
    )

    def close_it(dialog):
        QTest.keyClicks(dialog.outcome, "reportable")
        dialog.days["days_lost"].setValue(11)

    screen.tabs.setCurrentWidget(screen.register)
    view = screen.register.table.view
    view.selectRow(0)
    dialogs.press("Save", close_it)
    QTest.keyClick(view, Qt.Key.Key_Return)
    settle()
    assert ending_of(find_incident(study, 1)) == ending("reportable", 11)
    assert list(screen.register.table.visible()["status"]) == ["Closed"]


def test_opening_and_saving_an_incident_changes_nothing(filled, show, click, dialogs):
    screen = show(InjuriesScreen(filled))
    screen.tabs.setCurrentWidget(screen.register)
    screen.register.table.view.selectRow(50)
    number = int(screen.register.table.selected().index[0])
    before = find_incident(filled, number)
    dialogs.press("Save")
    click(screen, "Record outcome or correct…")
    assert find_incident(filled, number) == before


def test_the_register_filters_and_deletes(filled, show, settle, click, dialogs):
    screen = show(InjuriesScreen(filled))
    screen.tabs.setCurrentWidget(screen.register)
    QTest.keyClicks(screen.register.showing, "Still")
    settle()
    assert len(screen.register.table.visible()) == 3
    screen.register.table.view.selectRow(0)
    dialogs.press("Delete")
    click(screen, "Delete…")
    assert (count_incidents(filled), len(screen.register.table.visible())) == (119, 2)


def test_a_file_is_imported_and_scored(study, show, click, pick, dialogs, qtbot, tmp_path):
    file, out = tmp_path / "register.csv", tmp_path / "scored.csv"
    file.write_text(f'Description,Severity\n"{KNEE}",minor\n')
    screen = show(InjuriesScreen(study))
    pick(file)
    dialogs.press("Import")
    dialogs.press("Close")
    click(screen, "Import incidents…")
    qtbot.waitUntil(lambda: len(dialogs.seen) == 2 and len(screen.register.table.visible()) == 1)

    pick(file)
    pick(out)
    dialogs.press("Score")
    dialogs.press("OK")
    click(screen, "Score a file…")
    qtbot.waitUntil(lambda: len(dialogs.seen) == 4, timeout=20_000)
    assert "Predicted 1 of 1 row" in dialogs.seen[-1]
    (row,) = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert row["body_part_code"] == "512"


def test_retraining_compares_and_the_starter_can_return(filled, show, click, texts):
    screen = show(InjuriesScreen(filled))
    screen.tabs.setCurrentWidget(screen.training)
    click(screen, "Retrain")
    assert "neither had seen" in screen.training.verdict.text()
    if model_in_use(filled).card.origin == "starter":
        click(screen, "Use model 1")
    assert "This study's own model" in texts(screen)
    click(screen, "Use starter model")
    assert "Starter model, from US reports" in texts(screen)


def test_a_damaged_model_is_named_and_the_starter_can_take_over(study, show, click, texts):
    with study.transaction(Topic.INJURY_MODEL) as connection:
        connection.execute("INSERT INTO injury_models VALUES (1, 1, '', 40, '')")
        connection.execute("INSERT INTO injury_model_files VALUES (1, x'00')")
    screen = show(InjuriesScreen(study))
    assert "damaged" in texts(screen)
    screen.tabs.setCurrentWidget(screen.training)
    click(screen, "Use starter model")
    assert "always guessing" in texts(screen)


def test_each_result_of_the_paper_has_a_chart_and_a_table(filled, show, click, settle):
    screen = show(InjuriesScreen(filled))
    paper = screen.paper
    screen.tabs.setCurrentWidget(paper)
    click(screen, "Run the comparison")
    pictures = []
    for place in range(6):
        paper.part.setCurrentIndex(place)
        settle()
        assert not paper.table.visible().empty
        pictures.append(paper.chart.image)
    assert paper.part.currentText().startswith("Confusion matrix")
    assert pictures[-1] != pictures[-2] != pictures[0]


def test_the_register_is_saved_with_the_fields_that_the_screen_omits(
    filled, show, settle, pick, tmp_path
):
    screen = show(InjuriesScreen(filled))
    screen.tabs.setCurrentWidget(screen.register)
    settle()
    pick(out := tmp_path / "register.xlsx")
    screen.register.table.save_as()
    settle()
    assert read_frame(out)[["body_part", "accident_time"]].count().tolist() == [120, 120]
