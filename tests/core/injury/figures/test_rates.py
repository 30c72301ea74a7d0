from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.demo.injuries import simulate_incidents
from core.errors import MineRiskError
from core.injury.figures.counts import BREAKDOWNS, breakdown, open_cases
from core.injury.figures.hours import months_between, set_hours
from core.injury.figures.rates import against_last_year, incident_figures, known_mine
from core.injury.figures.stored_alerts import alerted_incidents
from core.injury.figures.summary import median_absence, summarise
from core.injury.register.browsing import RegisterFilter, list_incidents
from core.injury.register.entry import add_incident, delete_incident, revise_incident
from core.injury.register.incident_import import add_incidents
from core.stats import poisson_interval, rate_ratio_p_value
from core.survey.records.identity import person_of
from core.survey.sampling.roster import Worker, add_workers
from tests.incidents import ending, log

CUT = "He cut his thumb with a knife while stripping a cable."


def hurt(study, day, outcome, days=None, mine="North", **values):
    return log(study, CUT, day, {"mine": mine}, ending(outcome, days), values)


def worked(study, month, hours, mine="North", workers=""):
    set_hours(study, mine, month, {"hours": str(hours), "workers": str(workers)})


@pytest.fixture
def april(study):
    for outcome, days in [
        *[("fatal", None), ("01", None), ("serious", 30), ("minor", 2), (None, 6)],
        *[("minor", 0), ("first aid", None), ("near miss", None), ("00", None)],
        *[("dangerous occurrence", None), (None, None), ("09", 5)],
    ]:
        hurt(study, "2026-04-30", outcome, days)
    hurt(study, "2026-04-01", "reportable", 3, still_open=True)
    hurt(study, "2026-05-01", "fatal")
    hurt(study, "2026-04-09", "fatal", mine="East")
    delete_incident(study, hurt(study, "2026-04-09", "fatal"), "Entered twice")
    return study


def test_what_counts_as_what(april):
    worked(april, "2026-04", 200_000)
    assert incident_figures(april, "2026-04", "2026-04", "north").summary() == {
        "deaths": 2,
        "injuries": 8,
        "lost_time": 6,
        "near_misses": 2,
        "days_lost": 41,
        "dangerous_occurrences": 1,
        "high_potential": 4,
        "still_off": 1,
        "awaiting": 1,
        "hours": 200_000,
        "months_without_hours": [],
        "grave_without_outcome": 0,
        "without_meaning": 0,
        "lost_time_rate": 30,
        # R's poisson.test(6, 0.2)
        "rate_low": pytest.approx(11.00947),
        "rate_high": pytest.approx(65.29737),
    }
    assert open_cases(april) == ([13], [5, 11], [])


def test_a_rate_counts_only_the_mines_and_months_that_have_hours(april):
    assert incident_figures(april, "2026-04", "2026-05").rate() is None
    worked(april, "2026-04", 200_000, workers=1200)
    figures = incident_figures(april, "2026-04", "2026-05")
    assert (figures.lost_time, figures.missing_months) == (8, ["2026-04", "2026-05"])
    assert "(East 2026-04, 2026-05), and so count 6 of the 8" in figures.notes[0]
    bases = ("million_hours", "200000_hours", "1000_workers")
    assert [figures.rate(per=per).value for per in bases] == pytest.approx([30, 6, 60])
    worked(april, "2026-04", 350_000, mine="")
    assert incident_figures(april, "2026-04", "2026-04").rate().value == pytest.approx(20)


def test_a_death_is_shown_first_however_rare(study):
    for cause, count in {"Slip": 9, "Tools": 8, "Belt": 7}.items():
        for _ in range(count):
            hurt(study, "2026-04-02", "minor", cause_found=cause)
    hurt(study, "2026-04-03", "fatal", cause_found="Roof")
    bars = breakdown(study, "cause", most=3)
    assert [(b.label, b.figure()) for b in bars] == [
        ("Roof", "1 death"),
        ("Slip", "9"),
        ("All others", "15"),
    ]
    assert summarise(study).headline.startswith("1 death among 25 injuries")
    assert [bar.label for bar in summarise(study).bars["class"]] == ["Fatal", "Minor"]


@settings(max_examples=8)
@given(st.integers(0, 60), st.integers(0, 1000))
def test_every_breakdown_holds_every_incident_once(study, count, seed):
    rows = simulate_incidents(count, seed)
    for place, row in enumerate(rows):
        row["date"] = f"{1999 + place % 25}-02-01" if place % 7 else None
    add_incidents(study, rows)
    for by in BREAKDOWNS:
        numbers = [number for bar in breakdown(study, by, most=4) for number in bar.numbers]
        assert sorted(numbers) == sorted(list_incidents(study).index)
    lost = list_incidents(study, RegisterFilter(showing="lost_time"))
    assert len(lost) == incident_figures(study).lost_time


def test_mshas_rows_stay_out_unless_that_mine_has_hours(study):
    rows = simulate_incidents(40)[:3]
    msha = {"date": "2026-04-02", "outcome": "01"}
    mines = [{"mine": "0100003"}, {"mine": "4601234"}, {"mine": None, "document_no": "2" * 12}]
    add_incidents(study, [row | msha | mine for row, mine in zip(rows, mines, strict=True)])
    assert summarise(study).headline.startswith("In MSHA's reference rows")
    hurt(study, "2026-04-02", "minor")
    assert (incident_figures(study).injuries, summarise(study).injuries) == (1, 1)
    assert incident_figures(study).notes[-1].startswith("3 rows of MSHA's are left out")
    assert list(list_incidents(study, RegisterFilter(reference=False)).index) == [4]
    worked(study, "2026-04", 1000, mine="4601234")
    assert incident_figures(study).deaths == 1


@pytest.mark.parametrize(
    ("before", "now", "together", "words"),
    [
        (2, 6, False, "within chance"),
        (2, 10, False, "higher"),
        (2, 10, True, "within chance"),
        (10, 2, False, "lower"),
        (0, 9, False, "nothing from a year earlier"),
    ],
)
def test_only_a_change_beyond_chance_is_called_one(study, before, now, together, words):
    for year, count in ((2025, before), (2026, now)):
        worked(study, f"{year}-04", 100_000)
        for day in range(1, count + 1):
            if together and day > 1 and year == 2026:
                add_incident(study, ending("reportable", 4), same_as=before + 1)
            else:
                hurt(study, f"{year}-04-{day:02d}", "reportable", 4)
    assert words in against_last_year(study, "2026-04", "2026-04").verdict


def test_a_mine_without_this_years_hours_cannot_make_the_year_look_safer(study):
    for month, mine in (("2025-04", "North"), ("2025-04", "South"), ("2026-04", "South")):
        worked(study, month, 100_000, mine)
    for day in range(1, 21):
        for year in (2025, 2026):
            hurt(study, f"{year}-04-{day:02d}", "reportable", 4)
    found = against_last_year(study, "2026-04", "2026-04")
    assert "within chance of last year's. That leaves out 20 accidents" in found.verdict
    assert found.now.shown_rate() is None


def test_a_mine_without_hours_is_named_though_it_had_no_incident(study):
    hurt(study, "2025-01-01", "minor", mine="South")
    worked(study, "2026-04", 100_000)
    assert incident_figures(study, "2026-04", "2026-04").gaps == ["South 2026-04"]


def test_the_report_does_not_deny_a_death_that_may_be_one(study):
    hurt(study, "2026-04-01", "minor")
    log(study, "The dumper ran over the helper's chest.", "2026-04-02")
    assert summarise(study).headline.startswith("1 grave incident has no outcome yet")


def test_a_serious_injury_without_days_or_a_return_is_still_off_work(study):
    number = add_incident(study, {"narrative": CUT, "outcome": "serious", "still_open": False})
    assert open_cases(study).still_off == [number]


def test_a_near_miss_is_not_grave_however_it_reads(study):
    add_incident(study, {"narrative": "The dumper ran over his chest.", "outcome": "near miss"})
    assert [each.alert for each in alerted_incidents(study)] == ["high_potential"]


def test_a_roster_too_small_for_the_hours_is_no_base_for_a_rate(study):
    names = [(f"W{n}", "Name", "non_executive", "North") for n in range(10)]
    add_workers(study, [Worker(person_of(study, each[0]), *each) for each in names])
    for hours, years in ((2_000, 10 / 12), (200_000, None)):
        worked(study, "2026-04", hours)
        assert incident_figures(study).worker_years == years


def test_an_amputation_that_is_entered_later_makes_an_incident_grave(study):
    number = hurt(study, "2026-04-01", "minor")
    assert alerted_incidents(study) == []
    revise_incident(study, number, {"nature": "100"})
    assert [each.alert for each in alerted_incidents(study)] == ["grave"]


@pytest.mark.parametrize("mean", [0.5, 3, 40])
def test_intervals_cover_and_the_test_holds_its_level(mean):
    counts, others = np.random.default_rng(0).poisson([mean, 2 * mean], (2000, 2)).T
    assert np.mean([low <= mean <= high for low, high in map(poisson_interval, counts)]) >= 0.945
    p_values = [rate_ratio_p_value(a, 1, b, 2) for a, b in zip(counts, others, strict=True)]
    assert np.mean(np.array(p_values) < 0.05) <= 0.05


def test_open_cases_count_as_at_least_their_days():
    assert median_absence([(2, True, 5), (30, False, 2), (9, False, 1)]) == (30, True)
    assert median_absence([(2, False, 1), (3, True, 4)]) == (3, False)


def test_a_mistyped_mine_is_not_a_clean_record(april):
    assert known_mine(april, " NORTH") == "North"
    with pytest.raises(MineRiskError, match="only East, North"):
        known_mine(april, "Nroth")


def test_each_logged_accident_with_an_alert_is_listed_once(study):
    add_incidents(study, [simulate_incidents(1)[0] | {"outcome": "01"}])
    first = hurt(study, "2026-04-02", "minor", alert="high_potential")
    add_incident(study, ending("fatal"), same_as=first)
    hurt(study, "2026-04-03", "minor")
    occurrence = hurt(study, "2026-04-04", "dangerous occurrence")
    assert [(i.number, i.alert) for i in alerted_incidents(study)] == [
        (3, "grave"),
        (5, "high_potential"),
    ]
    revise_incident(study, occurrence, {"alert": "none"})
    assert len(alerted_incidents(study)) == 1


def test_months_before_the_register_began_are_not_taken_for_safe_ones(study):
    for month in months_between("2025-01", "2026-12"):
        worked(study, month, 100_000)
        for day in ("03", "17") if month >= "2025-11" else ():
            hurt(study, f"{month}-{day}", "reportable", 4)
    assert not against_last_year(study, "2026-01", "2026-12").beyond_chance


def test_a_mines_figures_say_what_could_not_be_placed(study):
    hurt(study, None, "fatal")
    hurt(study, "2026-04-02", "fatal", mine=None)
    hurt(study, "2026-04-02", "level iv")
    notes = " ".join(incident_figures(study, "2026-04", "2026-04", "North").notes)
    assert "1 of the injuries has no known class" in notes
    assert "1 incident has no date" in notes
    assert "1 incident names no mine" in notes


def test_an_alert_follows_the_narrative_as_it_is_corrected(study):
    hurt(study, "2026-04-02", None)
    assert incident_figures(study).high_potential == 0
    revise_incident(study, 1, {"narrative": "The roof fell and he was killed."}, "Wrong report")
    assert incident_figures(study).high_potential == 1


def test_a_grave_incident_without_an_outcome_is_never_a_plain_zero(study):
    log(study, "The roof fell on him and he was killed.", "2026-04-02")
    figures = incident_figures(study)
    assert (figures.deaths, figures.grave_unclassed) == (0, [1])
    assert "may be a death" in figures.warning


def test_the_days_of_someone_still_off_are_given_up_to_today(study):
    hurt(study, date.today() - timedelta(13), "serious", 2, still_open=True)
    assert "away 10 more days" in incident_figures(study).notes[-1]


def test_one_person_logged_twice_on_a_day_is_pointed_out(study):
    for name in ("Asha", "Hari", "ASHA"):
        hurt(study, "2026-04-02", "minor", injured_name=name)
    assert len(incident_figures(study).named_twice) == 1
    assert "one person on one day" in incident_figures(study).notes[1]
