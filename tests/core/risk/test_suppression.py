from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from core.risk.suppression import POOLED, pool_small_groups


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
