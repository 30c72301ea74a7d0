"""The claims, from stored interviews to `risk results`."""

from dataclasses import replace

import numpy as np
import pytest

from core.errors import MineRiskError
from core.risk.results.advice import advice_for
from core.risk.results.kinds import KindsOfRisk
from core.risk.results.measures import Measure, set_measures
from core.risk.results.tables import findings, result_tables
from core.risk.results.workforce import round_results
from core.risk.store import model_in_use
from core.risk.train import retrain
from core.survey.form.question_types import SingleChoice
from core.survey.form.questionnaire import LABEL, Choice
from core.survey.form.versions import add_form, current_form, start_round
from core.survey.records.interviews import Consent, add_interviews
from core.survey.sampling.plan import Cell, Plan, Stratum, store_plan
from tests.risk_support import FACTORS, QUICK, add_crew
from tests.support import interview


def survey(study, tolerance, count=300):
    """Half of them at each of two mines. `tolerance` takes the ratings, less 3, and the mine."""
    random = np.random.default_rng(1)
    ratings, north = random.integers(1, 6, (count, 36)), np.arange(count) % 2 == 0
    scores = tolerance(ratings - 3, north) + random.normal(size=count)
    classes = 1 + np.digitize(scores, np.quantile(scores, [0.2, 0.5, 0.75, 0.9]))
    kinds = np.where(north & (random.random(count) < 0.4), "bypass_guard", "skip_ppe")
    people = [
        interview(
            study,
            answers=dict(zip(FACTORS, row.tolist(), strict=True))
            | {LABEL: int(risk), "risk_type": str(kind)},
            mine="North" if at_north else "South",
        )
        for row, risk, kind, at_north in zip(ratings, classes, kinds, north, strict=True)
    ]
    add_interviews(study, people)
    return people


def test_advice_names_the_real_factors_once_and_a_group_only_where_it_differs(study):
    survey(
        study,
        lambda x, north: (
            0.6 * x[:, 0] - 0.4 * x[:, 3] + north * (0.7 * x[:, 16]) - ~north * 0.7 * x[:, 16]
        ),
    )
    set_measures(study, {"f01": Measure("Training", " लक्ष्य  घटाएँ ")})
    advice = advice_for(study)
    assert advice.factors[["Group", "Factor", "Kind"]].to_numpy().tolist() == [
        ["Everyone", "Production pressure", "Training"],
        ["Everyone", "Lack of training", "Protective"],
        ["North", "Fatigue", "Management"],
    ]
    assert advice.factors["Measure"].iloc[0] == "लक्ष्य घटाएँ"
    assert advice.headline == (
        "Tied to more risk taking: Production pressure. Protective: Lack of training."
    )
    assert set(advice_for(study, mine="South").factors["Group"]) == {"Everyone"}


def test_no_seed_has_a_say_in_the_advice_or_the_factors_directions(study):
    survey(study, lambda x, _: 0.5 * x[:, 0] + 0.4 * x[:, 1], 150)
    before = result_tables(study)
    retrain(study, QUICK, seed=7, check=False)
    after = result_tables(study)
    assert after["Advice"].equals(before["Advice"])
    assert (
        after["Factors"]["Goes with"].tolist()
        == ["More risk taking"] * 2 + ["No clear direction"] * 34
    )


def test_kinds_of_risk_are_shown_overall_and_by_group(study):
    survey(study, lambda x, _: 0)
    kinds = KindsOfRisk(round_results(study))
    assert "named most: “Working without protective gear”" in kinds.headline
    shares = kinds.table.set_index(["Group", "Kind of risk"])["Share"]
    assert shares["North", "Bypassing a guard or lock-out"] == pytest.approx(0.4, abs=0.12)
    assert shares["Everyone"][shares["Everyone"] > 0.05].sum() == pytest.approx(1)
    assert "Named by 90% or more" in advice_for(study, mine="South").topics["Why"].tolist()
    advice = advice_for(study)
    assert advice.elsewhere.startswith("North: “Bypassing a guard")
    assert advice.factors.empty
    assert ["North", "Bypassing a guard or lock-out"] in advice.steps[
        ["Group", "Address"]
    ].to_numpy().tolist()


def test_a_mine_has_the_same_figure_alone_as_beside_the_others(study):
    survey(study, lambda _, north: 1.5 * north)
    assert findings(study)["stands_out"] == ["North"]
    beside = round_results(study).table.set_index("Group").loc["North"]
    assert round_results(study, mine="North").table.iloc[0, 2:].equals(beside.iloc[1:].rename(0))
    with pytest.raises(MineRiskError, match="There are for: North, South"):
        findings(study, mine="West")


def test_a_new_allocation_is_no_change(study):
    workers = {"non_executive": 1400, "supervisor": 400, "executive": 200}
    for name, sizes in (("1", (210, 60, 30)), ("2", (100, 100, 100))):
        start_round(study, name)
        store_plan(study, Plan([Stratum(Cell(key), count, {}) for key, count in workers.items()]))
        for key, size, tenths in zip(workers, sizes, (5, 2, 1), strict=True):
            add_crew(study, size * tenths // 10, 5, designation=key)
            add_crew(study, size - size * tenths // 10, 2, designation=key)
        assert (findings(study)["change"] is None) == (name == "1")
    change = findings(study)["change"]
    assert change == {"before": 0.4, "after": 0.4, "p_value": 1, "beyond_chance": False}


def test_group_only_respondents_are_paired_for_the_groups_figures_alone(study):
    for name, classes, rating in (("1", (5, 2, 5, 2), 5), ("2", (2, 5, 5, 2), 1)):
        start_round(study, name)
        risks = np.repeat(classes, [47, 22, 90, 201]).tolist()
        answers = [
            {LABEL: risk, "f01": rating if n % 3 else 3, "f02": 4} for n, risk in enumerate(risks)
        ]
        add_interviews(
            study,
            [interview(study, f"E{n}", a, consent=Consent.GROUP) for n, a in enumerate(answers)],
        )
    found, tables = findings(study), result_tables(study)
    assert found["change"]["p_value"] < 0.005
    assert "would hardly explain that fall" in " ".join(found["summary"])
    assert tables["Factor changes"]["Beyond chance"].tolist() == [True, False]
    assert "E1" not in str(tables)


def test_altered_copies_of_noise_do_not_beat_guessing(study):
    random = np.random.default_rng(0)
    copies = [
        person.answers | {name: int(random.integers(1, 6)) for name in random.choice(FACTORS, 5)}
        for person in survey(study, lambda x, _: 0, 150)
    ]
    add_interviews(study, [interview(study, answers=answers) for answers in copies])
    check = retrain(study, QUICK).check
    assert not check.beats_guessing
    assert check.accuracy < 0.4
    reported = np.sum(model_in_use(study).check.confusion, axis=1)
    assert check.baseline_within_one == max(np.convolve(reported, [1, 1, 1])) / 300


def test_a_small_group_gets_no_breakdown_and_no_change_in_points(study):
    for name in "12":
        start_round(study, name)
        for mine, size in (("North", 100), ("South", 30), ("West", 15)):
            for risk in range(1, 6):
                add_crew(study, size // 5, risk, mine)
    tables = result_tables(study)
    assert tables["Groups"].set_index("Group")["Low"].isna().to_dict() == {
        "Everyone": False,
        "North": False,
        "South": True,
        "West": True,
    }
    assert tables["Groups"]["High or very high"].isna().tolist() == [False, False, False, True]
    points = tables["Rounds"].set_index("Group")["Change (points)"]
    assert points.fillna(-1).to_dict() == {"Everyone": 0, "North": -1, "South": -1}


def test_a_round_keeps_a_factor_that_a_later_form_replaces(study):
    survey(study, lambda x, _: x[:, 0], 100)
    before, form = result_tables(study), current_form(study)
    other = {"key": "f01-2", "title": {"en": "Weather"}, "text": {"en": "The weather."}}
    items = [replace(each, **other) if each.name == "f01" else each for each in form.items]
    add_form(study, replace(form, items=items))
    after = result_tables(study)
    for title, columns in (("Factors", ["Factor", "Goes with"]), ("Advice", ["Factor", "Measure"])):
        assert after[title][columns].equals(before[title][columns])
    assert after["Advice"]["Factor"].iloc[0] == "Production pressure"


def test_a_change_between_rounds_says_when_the_question_was_reworded(study):
    survey(study, lambda x, _: x[:, 0], 60)
    start_round(study, "2")
    survey(study, lambda x, _: x[:, 0], 60)
    assert "reworded" not in " ".join(findings(study)["summary"])

    form = current_form(study)
    asked = replace(form[LABEL], text={"en": "How often do you cut corners?"})
    add_form(study, replace(form, items=[asked if q.name == LABEL else q for q in form.items]))
    before = result_tables(study, "1")["Groups"]
    start_round(study, "3")
    survey(study, lambda x, _: x[:, 0], 60)
    assert "The question was reworded in between" in " ".join(findings(study)["summary"])
    assert result_tables(study, "1")["Groups"].equals(before)


def test_a_question_that_the_study_added_gets_rounded_and_capped_shares(study):
    form, answers = current_form(study), [Choice(v, {"en": v.title()}) for v in ("yes", "no")]
    added = [
        SingleChoice(name=name, key=name, text={"en": name}, choices=answers)
        for name in ("trained", "helmet", "rare")
    ]
    add_form(study, replace(form, items=[*form.items, *added]))
    rows = [
        {LABEL: 1 + n % 5, "trained": "no" if n % 4 else "yes", "helmet": "yes"}
        | ({"rare": "yes"} if n < 4 else {})
        for n in range(40)
    ]
    add_interviews(study, [interview(study, answers=row) for row in rows])
    assert result_tables(study)["Own questions"].to_numpy().tolist() == [
        ["trained", "Yes", "25%"],
        ["trained", "No", "75%"],
        ["helmet", "Yes", "90% or more"],
        ["helmet", "No", "5% or less"],
    ]
