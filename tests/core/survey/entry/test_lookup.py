import pytest

from core.survey.entry.lookup import find_workers, known_number
from core.survey.records.interviews import Consent, add_interviews
from tests.support import interview


@pytest.mark.parametrize(
    ("stored", "typed"),
    [("00002833", "2833"), ("2833", "002833"), ("E-0077", "E-77"), ("00", "0"), ("0123", "१२३")],
)
def test_a_number_is_found_by_its_hash_whatever_its_zeros(study, stored, typed):
    add_interviews(study, [interview(study, stored, consent=Consent.GROUP)])
    assert known_number(study, typed) == stored


def test_two_workers_who_differ_in_zeros_stay_two(study):
    add_interviews(study, [interview(study, number) for number in ("0012", "12", "120")])
    assert [worker.number for worker in find_workers(study, "12")] == ["12", "0012"]
    assert (known_number(study, "012"), find_workers(study, "")) == ("012", [])
