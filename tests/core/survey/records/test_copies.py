import numpy as np
import pytest

from core.survey.records.copies import independent_people


def people_among(answers):
    return independent_people(np.arange(len(answers)), answers.astype(float))


def altered(answers, count, random):
    chosen = random.random(answers.shape).argsort(axis=1) < count
    return np.where(chosen, answers % 5 + 1, answers)


@pytest.mark.parametrize("changed", [0, 1, 5, 8])
def test_copies_with_a_few_answers_changed_are_one_person(changed):
    random = np.random.default_rng(changed)
    answers = random.integers(1, 6, (150, 36))
    people = people_among(np.vstack([answers, altered(answers, changed, random)]))
    assert len(set(people)) == 150
    assert (people[:150] == people[150:]).all()


def test_a_row_pasted_many_times_is_one_person():
    answers = np.random.default_rng(0).integers(1, 6, (40, 36))
    assert len(set(people_among(np.repeat(answers, 30, axis=0)))) == 40


def test_people_who_answer_much_alike_are_not_copies():
    random = np.random.default_rng(0)
    usual = np.tile(random.integers(1, 6, 36), (300, 1))
    answers = np.vstack([altered(usual, 12, random), np.full((30, 36), 3)])
    assert len(set(people_among(answers))) >= 325
