from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.privacy import POOLED, Rounding, pool_small_groups, suppress_traits


def table(*sizes):
    return np.repeat(np.arange(len(sizes)), sizes)


def shown(groups):
    return sorted(set(groups.tolist()) - {POOLED})


def can_work_out_a_few(tables):
    """By brute force: does leaving out some four people lose a sum or difference of groups?"""
    membership = np.hstack([t[:, None] == np.unique(t) for t in tables]).astype(float)
    people = range(len(membership))
    rests = [np.delete(membership, few, axis=0) for few in combinations(people, 4)]
    return bool((np.linalg.matrix_rank(np.array(rests)) < np.linalg.matrix_rank(membership)).any())


def test_groups_of_five_are_shown():
    assert shown(*pool_small_groups([table(5, 40, 5)])) == [0, 1, 2]


def test_a_group_of_four_is_not():
    assert shown(*pool_small_groups([table(40, 4, 4)])) == [0]


def test_a_small_group_takes_the_next_smallest_with_it():
    assert shown(*pool_small_groups([table(40, 12, 3)])) == [0]


def test_small_groups_that_together_make_five_cost_nothing_else():
    assert shown(*pool_small_groups([table(40, 12, 3, 2)])) == [0, 1]


def test_two_tables_that_differ_by_one_person_are_not_both_shown():
    by_designation, by_mine = pool_small_groups([table(20, 30), table(21, 29)])
    assert (shown(by_designation), shown(by_mine)) == ([0, 1], [])


def test_an_ordinary_survey_loses_nothing():
    random = np.random.default_rng(0)
    tables = [random.integers(count, size=120) for count in (3, 3, 4, 4)]
    assert all(map(np.array_equal, tables, pool_small_groups(tables)))


@given(st.integers(0, 10_000), st.integers(5, 16))
def test_no_arithmetic_on_the_published_groups_is_about_fewer_than_five(seed, people):
    random = np.random.default_rng(seed)
    first = random.integers(3, size=people)
    # Tables that nearly agree are the dangerous ones.
    others = [
        np.where(random.random(people) < 0.3, random.integers(3, size=people), first) for _ in "ab"
    ]
    assert not can_work_out_a_few(pool_small_groups([first, *others]))


def test_the_brute_force_search_does_find_a_leak():
    assert can_work_out_a_few([table(6, 7), table(7, 6)])


@given(st.integers(0, 10_000), st.integers(5, 120))
def test_five_rows_share_whatever_traits_are_left(seed, people):
    traits = np.random.default_rng(seed).integers(-1, (3, 6, 4, 2), (people, 4))
    left = np.where(suppress_traits(traits), -1, traits)
    assert min(Counter(map(tuple, left)).values()) >= 5


def test_one_rare_row_costs_only_four_others_that_trait():
    traits = np.column_stack([table(30, 30), table(59, 1)])
    assert suppress_traits(traits).sum(axis=0).tolist() == [0, 5]


def test_four_rows_keep_no_trait():
    assert suppress_traits(np.zeros((4, 2), int)).all()


def test_rounding_is_unbiased_and_moves_a_count_by_under_five():
    roundings = [Rounding(str(key)) for key in range(2000)]
    counts = [rounding.count(18) for rounding in roundings]
    assert set(counts) == {15, 20}
    assert np.mean(counts) == pytest.approx(18, abs=0.2)
    shares = [rounding.share(0.33, 30).value for rounding in roundings]
    assert set(shares) == {0.3, 0.35}
    assert np.mean(shares) == pytest.approx(0.33, abs=0.005)


@pytest.mark.parametrize(
    ("share", "people", "text"),
    [
        (1, 5, "50% or more"),
        (0.4, 15, "20–60%"),
        (0, 5, "25% or less"),
        (1, 500, "90% or more"),
        (0.24, 500, "24%"),
    ],
)
def test_no_share_is_all_or_none(share, people, text):
    assert str(Rounding("key").share(share, people)) == text


@given(st.integers(5, 2000), st.floats(0.05, 0.85), st.text())
def test_a_figure_is_within_five_points_or_else_a_range_holds_the_truth(people, exact, key):
    share = Rounding(key).share(exact, people)
    assert np.isnan(share.figure) == (people < 30)
    assert abs(share.value - exact) <= (share.reach or 0.05) + 1e-9
