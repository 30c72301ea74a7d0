"""Deaths, amputations, near misses and text to decline, through the starter model."""

import tomllib
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.injury.model.predictor import Declined
from core.injury.predict_file import predict_incidents
from core.injury.text import screening

SENTENCES = tomllib.loads(Path(__file__).with_name("sentences.toml").read_text("utf-8"))
WORDINGS = tomllib.loads(Path(__file__).with_name("wordings.toml").read_text("utf-8"))
MILD_FIELDS = {"body_part": "340", "nature": "180", "subunit": "30"}


@pytest.mark.parametrize("narrative", SENTENCES["deaths"])
def test_a_death_is_a_death_whatever_the_fields_say(starter, narrative):
    for fields in ({}, MILD_FIELDS):
        prediction = starter.predict(narrative, fields)
        assert prediction.outcome == "01"
        assert prediction.severe > 0.8
        assert prediction.days is None
        assert "death" in prediction.statement
        assert prediction.drivers[0].word in narrative.lower()


@pytest.mark.parametrize("narrative", SENTENCES["permanent"])
def test_an_amputation_is_permanent(starter, narrative):
    prediction = starter.predict(narrative)
    assert prediction.outcome == "02"
    assert prediction.severe > 0.6


@pytest.mark.parametrize("narrative", SENTENCES["life_at_risk"])
def test_a_danger_to_life_is_grave(starter, narrative):
    prediction = starter.predict(narrative)
    assert prediction.severe > 0.4
    assert prediction.lost_time > 0.7


@pytest.mark.parametrize("narrative", SENTENCES["near_misses"] + SENTENCES["everyday"])
def test_near_misses_and_everyday_injuries_raise_no_alarm(starter, narrative):
    prediction = starter.predict(narrative)
    assert prediction.statement is None
    assert prediction.outcome not in ("01", "02")


@pytest.mark.parametrize("kind", WORDINGS)
def test_officers_wordings_are_answered_and_read_as_meant(starter, kind):
    narratives = WORDINGS[kind]
    codes = predict_incidents(starter, pd.DataFrame({"narrative": narratives}))["outcome_code"]
    assert codes.notna().all()
    read_as = codes.map({"01": "death", "02": "permanent"}).fillna("neither")
    assert [text for text, read in zip(narratives, read_as, strict=True) if read != kind] == []


def test_a_death_from_natural_causes_still_counts_as_a_death(starter):
    assert starter.predict("The guard had a heart attack at the gate and died.").severe > 0.9


def test_a_lost_finger_has_days_away_and_a_lost_leg_has_none(starter):
    assert starter.predict("The belt amputated the tip of his finger.").days.median > 1
    assert starter.predict("The belt amputated his leg.").days is None


def test_an_amputation_entered_as_a_field_counts(starter):
    narrative = "His finger was caught between the chain and the sprocket."
    assert starter.predict(narrative, {"nature": "Amputation"}).outcome == "02"


@pytest.mark.parametrize(
    ("narrative", "reason"),
    [
        ("", screening.EMPTY),
        (" \n", screening.EMPTY),
        ("fell", screening.TOO_SHORT),
        ("hurt hurt hurt hurt hurt", screening.TOO_SHORT),
        ("12 34 56 78 90", screening.TOO_SHORT),
        ("He fell and hurt his knee. " * 400, screening.TOO_LONG),
        ("শ্রমিক মই থেকে পড়ে গিয়ে পায়ে আঘাত পেয়েছেন", screening.NOT_ENGLISH),
        *((narrative, screening.HINDI) for narrative in SENTENCES["hindi"]),
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_declines_with_the_reason(starter, narrative, reason):
    assert starter.predict(narrative) == Declined(reason)


@pytest.mark.parametrize("narrative", SENTENCES["unrelated"])
def test_declines_unrelated_text(starter, narrative):
    assert starter.predict(narrative).reason in (screening.UNRELATED, screening.NOT_ENGLISH)


@given(st.text(max_size=60), st.sampled_from(["", "He fell and cut his knee. "]))
def test_any_text_gets_an_answer_or_a_reason(starter, text, opening):
    result = starter.predict(opening + text)
    if isinstance(result, Declined):
        assert result.reason
    else:
        assert sum(result.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("narrative", "nature"),
    [
        ("Worker slipped on wet floor and broke his ankle", "220"),
        ("He fell from the ladder and his left arm was broken", "220"),
        ("The bolt broke and he cut his hand", "180"),
        ("He was scalded by steam on the leg", "120"),
    ],
)
def test_plain_verbs_suggest_the_nature_of_injury(starter, narrative, nature):
    assert starter.predict(narrative).suggestions["nature"][0].code == nature
