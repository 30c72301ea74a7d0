"""Strata by shift, attempts, reopened places, moves and panels, at the office and on laptops."""

from collections import Counter

import pytest

from core.errors import MineRiskError
from core.fieldwork.lists import worker_list
from core.fieldwork.overview import headline, office_view
from core.fieldwork.withdrawal import withdraw
from core.survey.form.versions import current_round
from core.survey.records.cases import all_cases
from core.survey.records.interviews import Consent
from core.survey.records.listing import load_listing
from core.survey.records.quality import Decision, decide
from core.survey.records.responses import load_responses
from core.survey.sampling.assignment import assign, move_worker
from core.survey.sampling.calls import (
    Outcome,
    State,
    all_calls,
    calls_due,
    find_call,
    record_outcome,
)
from core.survey.sampling.draw import Design, draw_sample, set_quotas
from core.survey.sampling.panel import start_panel_round
from core.survey.sampling.plan import Cell, load_plan
from core.survey.sampling.tally import tally
from core.survey.sampling.weights import weigh
from core.survey.store import roster
from tests.fieldwork import enter, hire, shift_rows


@pytest.fixture
def drawn(study):
    hire(study, shift_rows())
    draw_sample(study, Design(size=20))
    return study


def numbers(study):
    return [call.number for call in calls_due(study)]


def holders(study):
    return {call.number: call.draw.laptop for call in all_calls(study) if call.state is State.DUE}


def test_a_night_worker_s_reserve_is_a_night_worker_and_weights_follow(study):
    hire(study, shift_rows())
    draw_sample(study, Design(size=40, by=("shift",)))
    night = next(call for call in calls_due(study) if call.worker.shift == "Night")
    assert record_outcome(study, night.number, Outcome.REFUSED).worker.shift == "Night"
    enter(study, *numbers(study))
    assert tally(study).remaining == 0
    rows = load_responses(study).counted
    at_night = rows["respondent_id"].isin([row[0] for row in shift_rows() if "Night" in row])
    assert weigh(study, rows).weights[at_night].sum() == pytest.approx(50)


def test_the_commands_stratify_list_and_call_back(study, run):
    hire(study, shift_rows())
    study.close()
    strata = run("--json", "field", "sample", study.path, "--size", 24, "--by", "shift").json
    assert Counter(each["shift"] for each in strata["strata"]) == {"Day": 3, "Night": 3}
    first = run("--json", "field", "list", study.path, "--shift", "night").json["workers"][0]
    assert (first["shift"], first["father"][:6]) == ("Night", "Father")
    for _ in range(4):
        later = ("later", first["number"], "--come-back", "Night shift")
        assert run("--json", "field", "record", study.path, *later).json["reserve"] is None
    assert "Come back: Night shift; Tried 4 times" in run("field", "list", study.path).stdout
    assert run("--json", "field", "record", study.path, "absent", first["number"]).json["reserve"]
    taken = run(
        "--json", "field", "sample", study.path, "--by", "shift", "--take", "executive@night=3"
    )
    assert taken.json["size"] == 3


def test_the_third_absence_is_the_last_and_attempts_travel(drawn, field):
    laptop = field.laptop("A")
    number, outcomes = numbers(laptop)[0], []
    for _ in range(3):
        outcomes.append(find_call(laptop, number).after_absence)
        record_outcome(laptop, number, outcomes[-1], "On leave or sick")
    assert outcomes == ["later", "later", "absent"]
    field.merge(laptop)
    assert (find_call(drawn, number).attempts, tally(drawn).absent) == (3, 1)
    record_outcome(drawn, number, Outcome.AGAIN)
    assert find_call(drawn, number).attempts == 0
    withdraw(drawn, number)
    assert set(drawn.column("SELECT reason FROM visits")) == {""}


def test_a_leaver_calls_a_reserve_and_is_in_no_response_rate(drawn):
    first, second, third, *_ = numbers(drawn)
    enter(drawn, first)
    assert record_outcome(drawn, second, Outcome.LEFT)
    record_outcome(drawn, third, Outcome.LATER)
    assert tally(drawn).response_rate == 1


@pytest.mark.parametrize("consent", Consent)
def test_an_excluded_interview_reopens_its_place_on_the_laptop_too(drawn, field, consent):
    laptop = field.laptop("A")
    number = numbers(laptop)[0]
    enter(laptop, number, consent=consent)
    field.merge(laptop)
    decide(drawn, [all_cases(drawn)[0].interview.id], Decision.EXCLUDED, "Made up")
    field.update(laptop)
    for study in (drawn, laptop):
        assert (len(holders(study)), tally(study).interviewed, tally(study).remaining) == (
            20,
            0,
            20,
        )
        named = number in {each.number for each in worker_list(study, all_calls(study))}
        assert named == (consent == Consent.INDIVIDUAL)
    decide(drawn, [all_cases(drawn)[0].interview.id], Decision.KEPT, "It was real")
    field.update(laptop)
    assert len(numbers(laptop)) == tally(laptop).remaining == 19


def test_every_count_agrees(drawn):
    enter(drawn, *numbers(drawn)[:9], answers={"designation": "executive"})
    enter(drawn, "walk-in 1", "walk-in 2")
    counts = tally(drawn)
    assert headline(counts).startswith(
        "11 of 20 planned interviews are in. With 2 outside the plan, 11 are still to do."
    )
    by_stratum = load_listing(drawn).counts_by_stratum()
    assert list(by_stratum.values()) == list(counts.strata["interviewed"]) == [9, 0, 0, 2]
    assert counts.laptops["interviewed"].sum() == 11


def test_moving_one_worker_moves_nobody_else_and_their_attempts_go_along(drawn, field):
    assign(drawn, [("A", ""), ("B", "")])
    a, b = field.laptop("A"), field.laptop("B")
    number, before = numbers(a)[3], holders(drawn)
    record_outcome(a, number, Outcome.LATER, come_back="Night shift")
    field.merge(a)
    move_worker(drawn, number, "b")
    assert holders(drawn) == before | {number: "B"}
    field.update(a), field.update(b)
    assert (len(numbers(a)), len(numbers(b)), find_call(b, number).attempts) == (9, 11, 1)
    with pytest.raises(MineRiskError, match="No laptop is named C"):
        move_worker(drawn, number, "C")


def test_a_panel_meets_the_same_people_on_the_same_laptops(study):
    hire(study, shift_rows())
    draw_sample(study, Design(size=30, by=("shift",), seed=7))
    assign(study, [("A", ""), ("B", "")])
    refuser, leaver = list(holders(study))[:2]
    record_outcome(study, refuser, Outcome.REFUSED)
    record_outcome(study, leaver, Outcome.LEFT)
    met = holders(study)
    enter(study, *met)
    retired, withdrawn = list(met)[:2]
    roster.remove(study, [find_call(study, retired).worker.person])
    withdraw(study, withdrawn)
    hire(study, [(f"N{n}", "New", "non_executive", "North", "", "", "Day") for n in range(200)])
    plan = start_panel_round(study, "2")
    again = holders(study)
    del met[retired], met[withdrawn]
    assert met.items() <= again.items() and len(again) == plan.target == 30
    assert again.keys().isdisjoint({refuser, leaver, retired, withdrawn})
    assert (plan.by, plan.seed, list(plan.postings)) == (("shift",), 7, ["A", "B"])
    assert (tally(study).interviewed, tally(study, "1").interviewed) == (0, 29)


def test_a_panel_repeats_quotas_and_with_nothing_to_repeat_changes_nothing(study):
    with pytest.raises(MineRiskError, match="roster"):
        start_panel_round(study, "2")
    assert current_round(study) == "1"
    plan = set_quotas(study, {Cell("supervisor"): 5})
    assert start_panel_round(study, "2") == plan == load_plan(study, "2")
    with pytest.raises(MineRiskError, match="has begun already"):
        start_panel_round(study, "1")


def test_the_commands_move_a_worker_and_start_a_panel(drawn, run):
    assign(drawn, [("A", ""), ("B", "")])
    met, moved = list(holders(drawn))[:2]
    enter(drawn, met)
    drawn.close()
    run("field", "move", drawn.path, moved, "--laptop", "B")
    assert (
        "same people as in round 1"
        in run("survey", "round", drawn.path, "2", "--same-people").stdout
    )
    run("field", "sample", drawn.path, "--panel", "1", "--reserves", 200)
    listed = run("--json", "field", "list", drawn.path).json["workers"]
    due = {each["number"]: each["laptop"] for each in listed if each["state"] == "due"}
    assert len(due) == 20 and met in due and due[moved] == "B"
    assert run("--json", "field", "progress", drawn.path, "--round", "1").json["interviewed"] == 1


@pytest.mark.parametrize(("size", "advised"), [(20, True), (200, False)])
def test_more_reserves_are_advised_only_where_the_roster_has_more(study, size, advised):
    hire(study)
    draw_sample(study, Design(size=size, reserves=0))
    first, second, *_ = numbers(study)
    record_outcome(study, first, Outcome.REFUSED)
    enter(study, second)
    view = office_view(study)
    assert ("run out in Non-executive" in view.advice) == advised
    assert ("Nobody is left to draw in Non-executive" in headline(view.tally)) != advised


def test_a_form_keyed_at_the_office_counts_for_its_worker_s_laptop(drawn, field):
    laptop = field.laptop("A")
    enter(drawn, numbers(laptop)[0])
    field.update(laptop)
    assert tally(drawn).laptops[["laptop", "interviewed"]].values.tolist() == [["A", 1]]
    assert tally(laptop).interviewed == 1
