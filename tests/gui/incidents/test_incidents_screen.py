import csv
from datetime import date, timedelta

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QMenu

from core.demo.injuries import simulate_incidents
from core.injury import all_hours, set_hours
from core.injury.register.entry import find_incident
from core.injury.register.frames import read_frame
from core.injury.register.incident_import import add_incidents
from core.injury.store.incident_rows import count_incidents
from core.injury.train import model_in_use
from core.study.study import Topic
from gui.incidents.hours_dialog import HoursDialog
from gui.incidents.laptop import LaptopIncidentsScreen
from gui.incidents.screen import IncidentsScreen
from gui.kit.language import set_language, tr
from gui.kit.table import FrameTable
from tests.fieldwork import Field, hire
from tests.incidents import ending, ending_of, log

KNEE = "He slipped on wet ground, fell and twisted his left knee."


@pytest.fixture
def type_in(qtbot, settle):
    def type_in(screen, text, field=None):
        form = screen.log.form
        box = form.inputs[field] if field else form.narrative
        box.setFocus()
        QTest.keyClicks(box, text)
        qtbot.waitUntil(lambda: not screen.log.panel.pending)
        settle()

    return type_in


@pytest.fixture
def filled(study):
    add_incidents(study, simulate_incidents(120))
    return study


def go(screen, tab, settle):
    screen.tabs.setCurrentWidget(tab)
    settle()
    return tab


def test_typing_predicts_without_a_study(show, type_in, texts):
    screen = show(IncidentsScreen(None))
    type_in(screen, KNEE)
    assert "US mine" in texts(screen)
    assert "Save" not in texts(screen).splitlines()
    assert screen.log.form.narrative.extraSelections()


def test_it_opens_on_logging_and_every_empty_tab_says_what_to_do(study, show, settle, texts):
    screen = show(IncidentsScreen(study))
    advice = ["What happened", "No incidents yet", "enter the hours", "Teach it", "100 injuries"]
    for place, words in enumerate(advice):
        assert words in texts(go(screen, screen.tabs.widget(place), settle))


def test_two_people_are_logged_from_the_roster_and_one_returns(
    study, show, type_in, click, dialogs, settle
):
    hire(study)
    screen = show(IncidentsScreen(study))
    form = screen.log.form
    form.inputs["date"].clear()
    typed = {None: KNEE, "date": "3/4/2024", "outcome": "Rep", "injured_name": "Worker 7 · E0007"}
    for field, text in typed.items():
        type_in(screen, text, field)
    click(screen, "Save, and add a person")
    type_in(screen, "Hari", "injured_name")
    type_in(screen, "Apex", "contractor")
    click(screen, "Save")
    first, second = find_incident(study, 1), find_incident(study, 2)
    assert (first["injured_number"], first["mine"], first["date"]) == (
        "E0007",
        "East",
        "2024-04-03",
    )
    assert (second["event"], second["contractor"]) == (first["event"], "Apex")
    assert form.narrative.toPlainText() == ""

    def back(dialog):
        QTest.keyClicks(dialog.form.inputs["returned"], "15/4/2024\t")
        assert dialog.form.inputs["days_lost"].text() == "11"

    register = go(screen, screen.register, settle)
    register.table.view.selectRow(1)
    dialogs.press("Save", back)
    QTest.keyClick(register.table.view, Qt.Key.Key_Return)
    settle()
    assert ending_of(find_incident(study, 1)) == ending("reportable", 11)


def test_suggestions_are_marked_give_way_and_claim_no_indian_class(study, show, type_in, texts):
    screen = show(IncidentsScreen(study))
    type_in(screen, KNEE)
    assert "Shaded: suggested. Check them." in texts(screen)
    assert screen.log.form.inputs["body_part"].property("suggested")
    assert "does not say whether an injury is serious" in texts(screen)
    assert "body_part" not in screen.log.form.known_on_the_day()
    screen.log.form.inputs["body_part"].setText("520")
    type_in(screen, " It swelled.")
    assert screen.log.form.values()["body_part"] == "520"
    assert not screen.log.form.inputs["body_part"].property("suggested")


def test_an_incident_saved_without_an_outcome_asks_for_one(study, show, type_in, click, dialogs):
    screen = show(IncidentsScreen(study))
    type_in(screen, KNEE)
    click(screen, "Save")
    dialogs.press("Save", lambda dialog: dialog.form.inputs["outcome"].setText("minor"))
    click(screen, "Choose its outcome…")
    saved = find_incident(study, 1)
    assert (saved["outcome"], saved["suggested"].split()[0]) == ("minor", "body_part")


def test_a_near_miss_has_no_injured_person(study, show, type_in, click):
    screen = show(IncidentsScreen(study))
    for field, text in {None: KNEE, "injured_name": "Hari", "outcome": "Near"}.items():
        type_in(screen, text, field)
    assert not screen.log.form.inputs["injured_name"].isVisible()
    click(screen, "Save")
    saved = find_incident(study, 1)
    assert (saved["outcome"], saved["injured_name"], saved["body_part"]) == (
        "near miss",
        None,
        None,
    )


@pytest.mark.parametrize(
    ("field", "text", "cause"),
    [("accident_time", "noonish", "not a time"), ("returned", "1/1/2099", "still to come")],
)
def test_a_slip_is_named_and_nothing_typed_is_lost(
    study, show, type_in, click, texts, field, text, cause
):
    screen = show(IncidentsScreen(study))
    type_in(screen, KNEE)
    type_in(screen, text, field)
    click(screen, "Save")
    assert cause in texts(screen)
    assert (count_incidents(study), screen.log.form.narrative.toPlainText()) == (0, KNEE)


def test_similar_incidents_show_their_real_outcomes_as_plain_text(study, show, type_in, texts):
    log(study, "<b>Slipped</b> on wet ground, twisted a knee.", None, ending("03", 17))
    screen = show(IncidentsScreen(study))
    type_in(screen, KNEE)
    assert "Days away: 17 days lost" in texts(screen.log.similar)
    assert "<b>Slipped</b>" in texts(screen.log.similar)


def test_opening_and_saving_an_incident_changes_nothing(filled, show, click, dialogs, settle):
    screen = show(IncidentsScreen(filled))
    table = go(screen, screen.register, settle).table
    table.view.selectRow(50)
    before = find_incident(filled, number := int(table.selected().index[0]))
    dialogs.press("Save")
    click(screen, "Open…")
    assert find_incident(filled, number) == before


def test_the_register_filters_deletes_and_brings_back(filled, show, settle, click, dialogs):
    screen = show(IncidentsScreen(filled))
    register = go(screen, screen.register, settle)
    for showing, action, rows in [("awaiting", "Delete", 3), ("deleted", "Bring back", 1)]:
        register.showing.setCurrentIndex(register.showing.findData(showing))
        settle()
        assert len(register.table.visible()) == rows
        register.table.view.selectRow(0)
        dialogs.press(action, lambda d: d.findChild(QLineEdit).setText("Entered twice"))
        click(screen, f"{action}…")
        assert len(register.table.visible()) == rows - 1
    assert count_incidents(filled) == 120


def test_hours_give_rates_and_a_bar_lists_its_cases(study, show, settle, click, dialogs, texts):
    day = date.today().replace(day=1) - timedelta(1)
    for cause, outcome in [("Haulage", "minor"), ("Haulage", "near miss"), ("Roof", "fatal")]:
        values = {"cause_found": cause, "mine": "North"}
        log(study, f"{cause} {outcome}", day, values, ending(outcome))
    screen = show(IncidentsScreen(study))
    rates = go(screen, screen.rates, settle)
    assert rates.verdict.text().startswith("1 death, 1 other injury, 1 near miss.")

    def enter(dialog):
        dialog.unit.setCurrentIndex(1)
        QTest.keyClicks(dialog.worked, "25,000\r")

    dialogs.press("Close", enter)
    click(screen, "Hours worked…")
    assert "Rate 5.0 (0.13–27.9)" in texts(rates.tiles["lost_time"])
    bars = rates.lists["cause"]
    assert [bar.label for bar in bars.bars] == ["Roof", "Haulage"]
    middle = bars.visualItemRect(bars.item(1)).center()
    QTest.mouseClick(bars.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    settle()
    assert screen.register.isVisible()
    assert sorted(screen.register.table.visible().index) == [1, 2]
    click(screen, "Show all")
    assert len(screen.register.table.visible()) == 3


def test_hours_go_mine_by_mine_and_a_month_is_not_replaced_unasked(study, show, dialogs):
    for mine in ("North", "South"):
        set_hours(study, mine, "2025-01", {"hours": "72000"})
    dialog = show(HoursDialog(None, study))
    dialog.month.setText("Feb 2025")
    for hours in ("70000", "71000"):
        QTest.keyClicks(dialog.worked, f"{hours}\r")
    assert dialog.month.month() == "2025-03"
    dialog.month.setText("1/2025")
    dialogs.press("Cancel")
    QTest.keyClicks(dialog.worked, "9000\r")
    assert "72,000" in dialogs.seen[-1]
    assert [each.hours for each in all_hours(study)] == [72000, 72000, 70000, 71000]


def test_a_laptop_logs_in_hindi_and_the_office_settles_a_conflict(
    study, show, type_in, click, dialogs, settle, texts
):
    with Field(study) as field:
        set_language("hi")
        screen = show(LaptopIncidentsScreen(laptop := field.laptop("A")))
        assert screen.tabs.count() == 2
        type_in(screen, KNEE)
        type_in(screen, "77", "injured_number")
        click(screen, tr("Save"))
        assert "क्या हुआ" in texts(screen)
        screen.hide()
        log(study, "He fell.", date.today(), {"injured_number": "77"}, ending("minor", 1))
        field.merge(laptop)
    set_language("en")
    screen = show(IncidentsScreen(study))
    table = go(screen, screen.register, settle).table
    assert list(table.visible()["status"]) == ["In conflict"]
    table.view.selectRow(0)

    def choose(dialog):
        dialog.choices.button(1).click()
        dialog.reason.setText("The laptop was there")

    dialogs.press("Keep this", choose)
    click(screen, "Open…")
    assert list(table.visible()["narrative"]) == [KNEE]


def test_a_laptop_shows_danger_but_no_outcome_and_corrects_its_own_incidents(
    study, show, type_in, click, dialogs, settle, texts
):
    with Field(study) as field:
        screen = show(LaptopIncidentsScreen(field.laptop("A")))
        type_in(screen, "Roof fall at face, 2 persons trapped")
        assert "Get medical help" in texts(screen)
        click(screen, "Save")
        type_in(screen, KNEE)
        assert [word for word in ("Grave", "%") if word in texts(screen.log.panel)] == []
        table = go(screen, screen.register, settle).findChild(FrameTable)
        table.view.selectRow(0)
        assert table.selected_rows()[0].alert == "Grave"
        dialogs.press("Delete", lambda dialog: dialog.findChild(QLineEdit).setText("A drill"))
        click(screen, "Delete…")
        assert table.selected_rows()[0].outcome == "Deleted"
        screen.hide()


def test_a_file_is_imported_and_scored(study, show, click, pick, dialogs, qtbot, tmp_path):
    file, out = tmp_path / "register.csv", tmp_path / "scored.csv"
    file.write_text(f'Description,Severity\n"{KNEE}",minor\n')
    screen = show(IncidentsScreen(study))
    pick(file)
    dialogs.press("Import")
    dialogs.press("Close")
    click(screen, "Import incidents…")
    qtbot.waitUntil(lambda: len(dialogs.seen) == 2 and len(screen.register.table.visible()) == 1)

    pick(file)
    pick(out)
    dialogs.press("Score")
    dialogs.press("OK")
    screen.score()
    qtbot.waitUntil(lambda: len(dialogs.seen) == 4, timeout=20_000)
    assert "Predicted 1 of 1 row" in dialogs.seen[-1]
    (row,) = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert row["body_part_code"] == "512"


def test_retraining_compares_and_the_starter_can_return(filled, show, click, texts):
    screen = show(IncidentsScreen(filled))
    screen.tabs.setCurrentWidget(screen.training)
    click(screen, "Retrain")
    assert "neither had seen" in screen.training.verdict.text()
    if model_in_use(filled).card.origin == "starter":
        click(screen, "Use model 1")
    assert model_in_use(filled).card.origin != "starter"
    click(screen, "Use starter model")
    assert model_in_use(filled).card.origin == "starter"


def test_a_damaged_model_is_named_and_the_starter_can_take_over(study, show, click, texts):
    with study.transaction(Topic.INJURY_MODEL) as connection:
        connection.execute("INSERT INTO injury_models VALUES (1, 1, '', 40, '')")
        connection.execute("INSERT INTO injury_model_files VALUES (1, x'00')")
    screen = show(IncidentsScreen(study))
    assert "damaged" in texts(screen)
    screen.tabs.setCurrentWidget(screen.training)
    click(screen, "Use starter model")
    assert "always guessing" in texts(screen)


def test_each_result_of_the_paper_has_a_chart_and_a_table(filled, show, click, settle):
    screen = show(IncidentsScreen(filled))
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
    screen = show(IncidentsScreen(filled))
    screen.tabs.setCurrentWidget(screen.register)
    settle()
    pick(out := tmp_path / "register.xlsx")
    screen.register.findChild(QMenu).actions()[0].trigger()
    settle()
    assert read_frame(out)[["body_part", "accident_time"]].count().tolist() == [120, 120]
