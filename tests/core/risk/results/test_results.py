from dataclasses import replace

import numpy as np
import pytest

from core.demo.workforce import simulate_fieldwork
from core.errors import MineRiskError
from core.risk.compare import compare_methods
from core.risk.results.factors import cronbach_alpha, factor_table, reliability_table
from core.risk.results.measures import UNWRITTEN, Measure, all_measures, set_measures
from core.risk.results.movement import movement_since
from core.risk.results.tables import response_table
from core.risk.results.workforce import CLASS_NAMES, HIGH_SHARE, round_results
from core.survey.form.questionnaire import LABEL
from core.survey.form.versions import add_form, current_form, start_round
from core.survey.records.interviews import Consent, add_interviews
from core.survey.sampling.tally import tally
from tests.risk_support import QUICK, add_crew
from tests.support import interview


def sizes(workforce, dimension):
    table = workforce.by(dimension)
    return dict(zip(table["Group"], table["People"], strict=True))


def test_classes_are_counted_by_group(study):
    add_crew(study, 30, risk=5, designation="non_executive")
    add_crew(study, 10, risk=1, designation="executive")
    workforce = round_results(study)
    assert workforce.table[CLASS_NAMES].iloc[0].tolist() == [10, 0, 0, 0, 30]
    assert workforce.table[HIGH_SHARE].fillna(-1).tolist() == [0.75, 0.9, -1]
    assert workforce.table["Capped"].tolist() == ["", "or more", "or less"]
    assert workforce.headline.startswith("75% of respondents")
    assert "“Non-executive” stands out" in workforce.standing_out


def test_a_small_stratum_cannot_be_read_or_worked_out(study):
    add_crew(study, 30, designation="non_executive")
    add_crew(study, 7, designation="supervisor")
    add_crew(study, 3, designation="executive")
    workforce = round_results(study)
    assert sizes(workforce, "Designation") == {"Non-executive": 30, "Other groups": 10}
    rates = response_table(tally(study), workforce)
    assert rates.to_numpy().tolist() == [
        ["Non-executive", 30],
        ["Other groups", 10],
        ["Everyone", 40],
    ]


def test_a_few_who_declined_are_sheltered_by_a_whole_band(study):
    add_crew(study, 8, age=25)
    add_crew(study, 20, age=45)
    add_crew(study, 2, age="declined")
    assert sizes(round_results(study), "Age") == {"Under 30, or not given": 10, "40–49": 20}


def test_a_mine_is_one_group_however_it_was_typed(study):
    add_crew(study, 6, mine="North Pit")
    add_crew(study, 2, mine="north  pit")
    assert sizes(round_results(study), "Mine") == {"North Pit": 8}


def test_under_five_respondents_show_nothing(study):
    add_crew(study, 4)
    workforce = round_results(study)
    assert workforce.table.empty
    assert factor_table(study, workforce).empty
    assert reliability_table(workforce).empty


def test_the_first_interviews_of_a_round_do_not_displace_the_last_round(study):
    add_crew(study, 40)
    start_round(study, "2")
    add_crew(study, 6)
    assert round_results(study).round == "1"
    assert len(round_results(study, "Round 2").classes) == 6
    with pytest.raises(MineRiskError, match="The rounds are: 1, 2"):
        round_results(study, "3")


def test_totals_are_weighted_and_rates_agree_with_the_fieldwork(surveyed):
    simulate_fieldwork(surveyed, 120)
    workforce, fieldwork = round_results(surveyed), tally(surveyed)
    totals = workforce.totals
    assert "weighted to" in workforce.margin
    assert totals["Share"].sum() == pytest.approx(1)
    assert ((totals["From"] < totals["Share"]) & (totals["Share"] < totals["To"])).all()
    rates = response_table(fieldwork, workforce)["Response rate"]
    assert rates.iloc[:-1].min() <= rates.iloc[-1] == fieldwork.response_rate <= rates.max()


def test_movement_follows_people_and_names_only_those_who_agreed_both_times(study):
    add_interviews(study, [interview(study, f"E{n}", {LABEL: 3}) for n in range(8)])
    assert movement_since(study, "1") is None
    start_round(study, "2")
    later = [interview(study, f"E{n}", {LABEL: risk}) for n, risk in enumerate([1, 2, 3, 5, 5, 4])]
    later[0] = replace(later[0], consent=Consent.GROUP)
    add_interviews(study, [*later, interview(study, "new", {LABEL: 5})])
    movement = movement_since(study, "2")
    changes = movement.people.set_index("Employee number")["Change"].to_dict()
    assert changes == {"E1": -1, "E2": 0, "E3": 2, "E4": 2, "E5": 1}


def test_alpha_agrees_with_its_definition_by_covariances():
    random = np.random.default_rng(0)
    answers = random.normal(size=(200, 1)) + random.normal(size=(200, 6))
    covariances = np.cov(answers.T)
    between = covariances[~np.eye(6, dtype=bool)].mean()
    assert cronbach_alpha(answers) == pytest.approx(
        6 * between / (covariances.diagonal().mean() + 5 * between)
    )
    assert np.isnan(cronbach_alpha(answers[:, :1]))
    assert np.isnan(cronbach_alpha(np.ones((9, 3))))


def test_a_measure_belongs_to_its_question_not_to_its_name(study):
    standard = all_measures(study)
    assert len({measure.text for measure in standard.values()} - {UNWRITTEN.text}) == 36
    set_measures(study, {"f01": Measure("Training", "Ours"), "f02": Measure("Training", "Ours")})
    set_measures(study, {"f02": Measure("Training", "")})
    form = current_form(study)
    other = {"key": "f01-2", "title": {"en": "Weather"}, "text": {"en": "The weather."}}
    questions = [replace(q, **other) if q.name == "f01" else q for q in form.questions]
    add_form(study, replace(form, items=questions))
    assert all_measures(study) == standard | {"f01": UNWRITTEN}
    with pytest.raises(MineRiskError, match="no factor named f99"):
        set_measures(study, {"f99": UNWRITTEN})


def test_the_comparison_names_no_winner_if_none_beats_guessing(study):
    add_crew(study, 40, risk=1, f02=1)
    add_crew(study, 8, risk=2, f02=4)
    add_crew(study, 40, risk=1, f02=4)
    comparison = compare_methods(study, 1, paper=QUICK, ensemble=QUICK)
    assert comparison.headline.startswith("No algorithm")
    worse_guess = replace(
        comparison, comparison=replace(comparison.comparison, baseline_accuracy=0.5)
    )
    assert "named the right class most often" in worse_guess.headline


def test_a_handful_of_respondents_get_one_range_which_is_the_likely_one(study):
    add_interviews(study, [interview(study, answers={LABEL: 1 + n % 2 * 4}) for n in range(8)])
    results = round_results(study)
    assert results.headline.startswith("18–82% of respondents")  # Wilson's, with the rounding
    assert results.margin == "From 8 interviews: too few for one figure."
