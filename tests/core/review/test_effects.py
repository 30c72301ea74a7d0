from datetime import date, timedelta
from functools import partial

import pytest

from benchmarks.claims import action_worked, fewer_injuries, rates
from core.injury.figures.hours import add_months, set_hours, this_month
from core.injury.register.entry import add_incident
from core.review import Action, evaluate_action, finish_action, save_action
from core.review.effects import ratio_of_rate_ratios
from core.survey.form.questionnaire import LABEL
from core.survey.form.versions import current_form, start_round
from core.survey.records.interviews import add_interviews
from tests.support import interview


def evaluated(study, days_ago=400, **group):
    day = date.today() - timedelta(days_ago)
    number = save_action(study, Action("Talks", "A", day, **group)).number
    return evaluate_action(study, finish_action(study, number, day=day))


def survey(study, days_ago, **high):
    """Of each mine's 80, so many are in the highest class. Three more work at Tiny."""
    key, day = current_form(study)[LABEL].key, str(date.today() - timedelta(days_ago))
    people = [(mine, n, 5 if n < count else 1) for mine, count in high.items() for n in range(80)]
    people += [("Tiny", n, 5) for n in range(3)]
    add_interviews(
        study, [interview(study, f"{m}{n}", {key: c}, mine=m, date=day) for m, n, c in people]
    )


def hurt(study, months_ago, **counts):
    day = f"{add_months(this_month(), -months_ago)}-10"
    with study.transaction():
        for mine, count in counts.items():
            for number in range(count):
                values = {"narrative": f"Case {number}", "date": day, "mine": mine, "alert": "none"}
                add_incident(study, values | {"outcome": "reportable", "days_lost": 4})


@pytest.mark.parametrize(("north", "others", "verdict"), [(8, 46, "better"), (8, 8, "unclear")])
def test_a_fall_counts_only_against_the_others(study, north, others, verdict):
    survey(study, 500, North=48, East=48, South=48)
    assert evaluated(study, mine="North").risk_taking.verdict == "too_early"
    start_round(study, "2")
    survey(study, 30, North=north, East=others, South=others)
    found = evaluated(study, mine="north")
    assert (found.verdict, "tends to improve anyway" in found.caution) == (verdict, True)
    assert found.risk_taking.low < (north - others) / 80 < found.risk_taking.high


def test_no_group_is_compared_that_the_results_would_not_show(study):
    survey(study, 500, North=48, East=48)
    start_round(study, "2")
    survey(study, 30, North=8, East=48)
    for group in ({"mine": "Tiny"}, {"trade": "Roof bolter"}, {}):
        found = evaluated(study, **group).risk_taking
        assert (found.verdict, found.estimate, "%" in found.text) == ("unmeasured", None, False)


def test_injuries_are_compared_by_hours_once_three_months_have_passed(study):
    hurt(study, 18, North=40, East=40)
    hurt(study, 6, North=8, East=40)
    assert evaluated(study, 70, mine="North").injuries.verdict == "too_early"
    assert evaluated(study, mine="North").injuries.verdict == "better"
    # North has shrunk to a fifth, so its rate is what it was.
    for months_ago, north in ((18, "5000"), (6, "1000")):
        for mine, hours in (("North", north), ("East", "5000")):
            set_hours(study, mine, add_months(this_month(), -months_ago), {"hours": hours})
    found = evaluated(study, mine="North").injuries
    assert (found.verdict, found.estimate) == ("unclear", 1.05)


def test_the_ratios_interval_is_woolfs():
    # The odds ratio 10.5 * 20.5 / (20.5 * 20.5), by exp(±1.96 * sqrt(3 / 20.5 + 1 / 10.5)).
    assert ratio_of_rate_ratios([20, 10, 20, 20], [1] * 4, 1) == ("unclear", 0.51, 0.2, 1.34)


@pytest.mark.parametrize(
    "trial", [partial(action_worked, mines=12), partial(fewer_injuries, mines=12, yearly=10)]
)
def test_picking_the_worst_mine_raises_under_five_false_alarms_in_a_hundred(trial):
    assert next(rates(trial, 400)) < 0.05
