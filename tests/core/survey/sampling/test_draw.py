from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import MineRiskError
from core.fieldwork.withdrawal import withdraw
from core.survey.new_study import create_study
from core.survey.sampling.allocation import Allocation, allocate, margin_of_error, suggest_size
from core.survey.sampling.assignment import assign
from core.survey.sampling.calls import Outcome, State, all_calls, calls_due, record_outcome
from core.survey.sampling.draw import Design, draw_sample, lot, set_quotas
from core.survey.sampling.plan import Cell, Worker
from core.survey.sampling.tally import tally
from tests.fieldwork import enter, hire, roster_rows
from tests.support import KEY


@pytest.fixture
def staffed(study):
    hire(study)
    return study


def due(study):
    return {call.number: call.draw.laptop for call in all_calls(study) if call.state is State.DUE}


def test_suggested_sizes_are_the_textbook_ones():
    assert [suggest_size(0.05, workers) for workers in (None, 100, 1000)] == [385, 80, 278]
    assert margin_of_error([1000], [278]) == pytest.approx(0.05, abs=1e-4)


@given(st.lists(st.integers(1, 300), min_size=1, max_size=8), st.data())
def test_an_allocation_adds_up_and_fits_every_stratum(populations, data):
    size = data.draw(st.integers(len(populations), sum(populations)))
    for allocation in (Allocation.PROPORTIONAL, Allocation.EQUAL):
        sizes = allocate(size, populations, allocation)
        assert sum(sizes) == size
        assert all(1 <= n <= workers for n, workers in zip(sizes, populations, strict=True))


@pytest.mark.parametrize(
    ("design", "sizes"),
    [
        (Design(size=50), [30, 15, 5]),
        (Design(size=90, allocation=Allocation.EQUAL), [35, 35, 20]),
        (Design(size=40, by=("mine",)), [12, 12, 6, 6, 2, 2]),
        (Design(allocation=Allocation.MANUAL, sizes={Cell("executive"): 7}), [0, 0, 7]),
    ],
)
def test_allocations(staffed, design, sizes):
    plan = draw_sample(staffed, design)
    drawn = Counter(plan.cell(call.worker) for call in calls_due(staffed))
    assert [drawn[stratum.cell] for stratum in plan.strata] == sizes


def test_the_seed_alone_decides_who_is_drawn(staffed, tmp_path):
    draw_sample(staffed, Design(size=30, seed=4))
    first = set(due(staffed))
    with create_study(tmp_path / "Other.minerisk", KEY) as other:
        hire(other, roster_rows()[::-1])
        draw_sample(other, Design(size=30, seed=4))
        assert set(due(other)) == first
    draw_sample(staffed, Design(size=60, seed=4))
    assert first < set(due(staffed))
    draw_sample(staffed, Design(size=30, seed=5))
    assert set(due(staffed)) != first


def test_everyone_has_the_same_chance():
    workers = [Worker("", str(number), "", "", "") for number in range(10)]
    firsts = Counter(min(workers, key=lambda each: lot(each, seed)) for seed in range(3000))
    assert all(240 < firsts[worker] < 360 for worker in workers)


def test_a_refusal_or_absence_calls_up_the_next_reserve_of_the_stratum(staffed):
    draw_sample(staffed, Design(size=20))
    worker, before = calls_due(staffed)[0], due(staffed)
    first, second, *_ = (
        call.number
        for call in all_calls(staffed)
        if call.state is State.WAITING and call.designation == worker.designation
    )
    assert record_outcome(staffed, worker.number, Outcome.ABSENT).number == first
    assert record_outcome(staffed, first, Outcome.REFUSED).number == second
    assert len(due(staffed)) == 20
    assert record_outcome(staffed, worker.number, Outcome.AGAIN) is None
    assert due(staffed) == before


def test_the_withdrawn_are_neither_called_nor_drawn_again(staffed):
    draw_sample(staffed, Design(size=20))
    number = calls_due(staffed)[0].number
    withdraw(staffed, number)
    assert number not in due(staffed) and len(due(staffed)) == 20
    with pytest.raises(MineRiskError, match="withdrawn"):
        record_outcome(staffed, number, Outcome.AGAIN)
    draw_sample(staffed, Design(size=199))
    assert number not in {call.number for call in all_calls(staffed)}


def test_sharing_again_changes_nobody_s_turn_and_moves_few(staffed):
    draw_sample(staffed, Design(size=60))
    assign(staffed, [("A", ""), ("B", "")])
    for number in [number for number, laptop in due(staffed).items() if laptop == "A"][:9]:
        record_outcome(staffed, number, Outcome.REFUSED)
    enter(staffed, *list(due(staffed))[::10])
    before = due(staffed)
    plan = assign(staffed, [("a", ""), ("B", ""), ("C", "")])
    after = due(staffed)
    assert after.keys() == before.keys() and plan.target == 60
    assert all(17 <= count <= 19 for count in Counter(after.values()).values())
    assert {after[number] for number in after if after[number] != before[number]} == {"C"}


def test_a_laptop_at_a_mine_gets_that_mine_s_workers_and_reserves(staffed):
    draw_sample(staffed, Design(size=40))
    assign(staffed, [("A", "north"), ("B", "")])
    assert {(c.draw.laptop, c.mine) for c in all_calls(staffed)} == {("A", "North"), ("B", "East")}
    with pytest.raises(MineRiskError, match="named South"):
        assign(staffed, [("A", "South")])
    with pytest.raises(MineRiskError, match="Two laptops"):
        assign(staffed, [("New", ""), ("NEW", "")])


def test_more_reserves_mend_a_list_that_has_run_out(staffed):
    draw_sample(staffed, Design(size=20, reserves=0))
    assign(staffed, [("A", ""), ("B", "")])
    assert record_outcome(staffed, next(iter(due(staffed))), Outcome.REFUSED) is None
    before = due(staffed)
    assert tally(staffed).short == 1
    draw_sample(staffed, Design(size=20))
    assert tally(staffed).short == 0 and before.items() < due(staffed).items()


def test_progress_and_response_rates(staffed):
    draw_sample(staffed, Design(size=20))
    numbers = [call.number for call in calls_due(staffed)]
    enter(staffed, *numbers[:3])
    enter(staffed, "", practice=True)
    enter(staffed, "walk-in", answers={"designation": "executive"})
    record_outcome(staffed, numbers[3], Outcome.REFUSED)
    record_outcome(staffed, "", Outcome.REFUSED)
    counts = tally(staffed)
    assert (counts.interviewed, counts.refused, counts.remaining) == (4, 2, 16)
    assert counts.response_rate == counts.strata["response_rate"][0] == 3 / 4
    assert list(counts.strata["interviewed"]) == [3, 0, 1, 0]


def test_quotas_are_counted_by_the_answers_and_shared(study):
    set_quotas(study, {Cell("supervisor", "North"): 5, Cell("executive", "North"): 3})
    enter(study, "1", "2", answers={"designation": "supervisor"}, mine="NORTH")
    assert list(tally(study).strata["remaining"]) == [3, 3]
    plan = assign(study, [("A", ""), ("B", "")])
    assert [plan.share_of(laptop) for laptop in "AB"] == [4, 4]
    with pytest.raises(MineRiskError, match="above its workforce"):
        set_quotas(study, {Cell("executive"): 9}, {Cell("executive"): 8})
