import numpy as np
import pandas as pd
import pytest

from core.demo.workforce import simulate_fieldwork
from core.stats import wilson_interval
from core.survey.form.versions import start_round
from core.survey.records.quality import review_table
from core.survey.records.responses import load_responses
from core.survey.sampling.draw import Design, draw_sample
from core.survey.sampling.plan import Cell
from core.survey.sampling.tally import tally
from core.survey.sampling.weights import stratified, weigh
from tests.fieldwork import enter, hire, roster_rows

LARGE, SMALL = Cell("large"), Cell("small")


def weighting_of(study):
    return weigh(study, load_responses(study).counted)


def test_without_a_workforce_it_is_wilson_s_interval(study):
    enter(study, *map(str, range(10)))
    weighting = weighting_of(study)
    assert not weighting.weighted
    none = pd.Series(False, index=weighting.weights.index)
    assert wilson_interval(*weighting.estimate(none)) == pytest.approx((0, 0.2775), abs=1e-4)


def test_an_oversampled_stratum_is_weighted_down():
    weighting = stratified(pd.Series([LARGE] * 10 + [SMALL] * 10), {LARGE: 900, SMALL: 100})
    assert weighting.estimate(pd.Series([False] * 10 + [True] * 10))[0] == pytest.approx(0.1)


def test_a_census_leaves_no_doubt():
    weighting = stratified(pd.Series([LARGE] * 4), {LARGE: 4})
    assert wilson_interval(*weighting.estimate(pd.Series([True, False, False, False]))) == (
        0.25,
        0.25,
    )


def test_intervals_cover_the_truth_for_the_workforce_and_for_a_group():
    random = np.random.default_rng(0)
    risky = np.r_[random.random(900) < 0.4, random.random(100) < 0.1]
    young = random.random(1000) < 0.3
    weighting = stratified(pd.Series([LARGE] * 60 + [SMALL] * 60), {LARGE: 900, SMALL: 100})
    covered = []
    for _ in range(500):
        drawn = np.r_[random.permutation(900)[:60], 900 + random.permutation(100)[:60]]
        flags = pd.Series(risky[drawn])
        everyone, group = (
            wilson_interval(*weighting.estimate(each)) for each in (flags, flags[young[drawn]])
        )
        covered.append(
            (
                everyone[0] <= risky.mean() <= everyone[1],
                group[0] <= risky[young].mean() <= group[1],
            )
        )
    assert all(0.93 <= rate <= 0.99 for rate in np.mean(covered, axis=0))


def test_an_empty_mine_is_pooled_and_an_empty_designation_is_named(study):
    hire(study)
    draw_sample(study, Design(size=40, by=("mine",)))
    enter(study, "E0000", "E0001", "E0002", "E0120")
    weighting = weighting_of(study)
    assert list(weighting.weights) == [30, 60, 30, 60]
    assert weighting.population == 180 and "none were interviewed: Executive" in weighting.note
    enter(study, "no designation")
    assert weighting_of(study).weights.sum() == pytest.approx(180)


def test_the_simulated_sample_fits_its_interviews(surveyed):
    simulate_fieldwork(surveyed, 120)
    counts = tally(surveyed)
    assert counts.strata["responded"].sum() == 120 < counts.target and not counts.short
    assert weighting_of(surveyed).weights.sum() == pytest.approx(counts.strata["population"].sum())


def test_respondents_who_mostly_have_no_stratum_do_not_stand_for_the_workforce(study):
    hire(study)
    draw_sample(study, Design(size=40))
    enter(study, "E0000", "stranger", "visitor")
    weighting = weighting_of(study)
    assert not weighting.weighted and "none of the workforce's strata" in weighting.note


def test_a_later_roster_leaves_a_drawn_round_as_it_was(study):
    def round_1():
        responses = load_responses(study)
        flagged = review_table(study, responses)["roster"].sum()
        return weigh(study, responses.counted).weights.tolist(), flagged

    hire(study)
    draw_sample(study, Design(size=10))
    for number, _, post, _ in roster_rows()[::5]:
        enter(study, number, answers={"designation": post})
    before = round_1()
    start_round(study, "2")
    hire(study, [(number, name, "executive", mine) for number, name, _, mine in roster_rows()])
    assert round_1() == before and before[1] == 0
