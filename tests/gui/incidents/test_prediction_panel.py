import pytest

from core.injury.model.storage import load_starter
from gui.incidents.entry.prediction_panel import PredictionPanel
from gui.kit.language import set_language

GRAVE = "The 100 tonne dumper ran over the helper's chest"
KNEE = "He slipped on wet ground, fell and twisted his left knee."


@pytest.fixture
def ask(show, qtbot, texts):
    panel = show(PredictionPanel())
    panel.use(load_starter())

    def ask(narrative, **fields):
        with qtbot.waitSignal(panel.answered):
            panel.ask(narrative, fields)
        return texts(panel)

    return ask


def test_a_grave_case_says_to_get_help_and_shows_no_figure(ask):
    assert "%" in ask(KNEE)
    shown = ask(GRAVE)
    assert shown.startswith("Grave")
    assert "Get medical help" in shown
    assert "authority" in shown
    assert [word for word in ("%", "days", "likeliest") if word in shown] == []
    assert "Grave" not in ask("")


def test_high_potential_stands_above_the_outcome_with_its_hazard(ask):
    shown = ask("A portion of the roof fell in the gallery and he got a bruise on the shoulder.")
    assert shown.startswith("High potential: Roof or side")
    assert "unfit for the usual job" in shown
    assert "chance of death" not in shown


def test_nobody_hurt_gets_no_outcome_and_no_days(ask):
    shown = ask("A spanner fell off the table. No one was hurt.")
    assert "nobody was hurt" in shown
    assert "%" not in shown


def test_an_injury_leads_with_being_unfit_and_gives_the_range_before_the_median(ask):
    shown = ask(KNEE, nature="220")
    order = ["Likely to be unfit", "chance of being unfit", "chance of lost time", "expect", "Half"]
    assert sorted(order, key=shown.index) == order
    assert "The details move" in shown


def test_the_alert_is_in_the_windows_language(ask):
    set_language("hi")
    try:
        assert ask(GRAVE).startswith("अति गंभीर")
    finally:
        set_language("en")
