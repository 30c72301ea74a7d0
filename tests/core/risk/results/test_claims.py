import numpy as np
import pytest
from scipy import stats

from benchmarks.claims import FALSE_ALARMS, POWER, rates
from core.risk.results.claims import Panel, Wave, above_the_rest, associations, holm


def two_rounds(seen_twice):
    """A proportional sample of 300, then an equal one, from strata of 1,400, 400 and 200."""
    waves, values = [], []
    for number, sizes in enumerate(([210, 60, 30], [100, 100, 100])):
        strata = np.repeat([0, 1, 2], sizes)
        place = np.concatenate([np.arange(size) for size in sizes])
        people = 1000 * strata + place + 500 * number * (place >= seen_twice)
        leaning = (37 * people + 11 * number * (place % 3 == 0)) % 100
        values.append(1.0 * (leaning < np.array([40, 20, 8])[strata] - 5 * number))
        waves.append(Wave(np.divide([1400, 400, 200], sizes)[strata], strata, people))
    return waves, values


# From R's survey 4.1.1, with a person's strata in the two rounds as `stratum`:
#   design <- svydesign(~person, strata = ~stratum, weights = ~weight, data = rounds)
#   svyttest(high ~ round, design); svyttest(high ~ round, subset(design, person %% 2 == 0))
#   summary(svyglm(high ~ round * (person %% 2 == 0), design))
@pytest.mark.parametrize(
    ("seen_twice", "everyone", "group", "against_rest"),
    [
        (0, (-0.06533, 0.13092), (-0.05867, 0.3416), (0.01333, 0.87994)),
        (25, (-0.06533, 0.10351), (-0.05867, 0.29956), (0.01333, 0.87047)),
        (500, (-0.06533, 0.03733), (-0.05867, 0.17436), (0.01333, 0.834)),
    ],
)
def test_changes_agree_with_r_s_survey_package(seen_twice, everyone, group, against_rest):
    waves, values = two_rounds(seen_twice)
    panel, even = Panel(*waves), [wave.people % 2 == 0 for wave in waves]
    found = panel.change(*values)
    assert (found.estimate, found.p_value) == pytest.approx(everyone, abs=1e-5)
    # With under 100 effective respondents, the test is a little more careful than R's.
    found = panel.change(*map(np.where, even, values, [np.nan] * 2))
    assert found.estimate == pytest.approx(group[0], abs=1e-5)
    assert group[1] - 1e-5 <= found.p_value < group[1] + 0.05
    found = panel.change_against_rest(*values, even)
    assert found.estimate == pytest.approx(against_rest[0], abs=1e-5)
    assert against_rest[1] - 1e-4 <= found.p_value < against_rest[1] + 0.05


def simple(count, first=0):
    return Wave(np.ones(count), np.zeros(count, int), first + np.arange(count))


def test_47_who_improved_against_22_who_worsened_is_found_only_by_pairing():
    before = np.repeat([1.0, 0, 1, 0], [47, 22, 90, 201])
    after = np.repeat([0.0, 1, 1, 0], [47, 22, 90, 201])
    assert Panel(simple(360), simple(360)).change(before, after).p_value < 0.005
    assert Panel(simple(360), simple(360, 360)).change(before, after).p_value > 0.05


def test_five_people_who_all_change_are_not_certainty():
    assert Panel(simple(5), simple(5)).change(np.ones(5), np.zeros(5)).p_value > 0.05


@pytest.mark.parametrize(("hits", "others"), [(9, 30), (4, 2), (20, 100), (1, 40)])
def test_with_equal_weights_standing_out_is_fisher_s_exact_test(hits, others):
    flags = np.repeat([1.0, 0, 1, 0], [hits, 20 - hits, others, 200 - others])[:, None]
    p = stats.fisher_exact([[hits, 20 - hits], [others, 200 - others]], "greater").pvalue
    group = (np.arange(220) < 20)[None]
    assert above_the_rest(flags, group, simple(220), p * 1.001).all()
    assert not above_the_rest(flags, group, simple(220), p * 0.999).any()


def test_holm_steps_down_and_stops():
    assert holm([0.04, 0.01, 0.03, 0.016]).tolist() == [False, True, False, True]


def test_copies_do_not_make_noise_into_advice():
    random = np.random.default_rng(0)
    answers = np.tile(random.integers(1, 6, (100, 36)), (6, 1)).astype(float)
    classes, blocks = np.tile(random.integers(1, 6, 100), 6), np.zeros(600, int)
    assert associations(answers, classes, np.arange(600), blocks).clear.any()
    assert not associations(answers, classes, np.arange(600) % 100, blocks).clear.any()


@pytest.mark.parametrize("claim", FALSE_ALARMS)
def test_a_false_claim_is_made_in_about_one_study_of_twenty_at_most(claim):
    assert next(rates(FALSE_ALARMS[claim], 60)) <= 0.1


@pytest.mark.parametrize("claim", POWER)
def test_a_true_claim_is_mostly_made(claim):
    least = 0.95 if claim.startswith(("Both real", "30% fell")) else 0.5
    assert next(rates(POWER[claim], 20)) >= least
