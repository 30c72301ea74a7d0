"""Grave, high potential, nobody hurt and text to decline, through the shipped models."""

import tomllib
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.injury.model.predictor import Declined
from core.injury.predict import alerts_of
from core.injury.predict_file import predict_incidents
from core.injury.study_glossary import change_terms
from core.injury.text import screening
from core.injury.text.alerts import Alert, load_alert_model
from core.injury.text.tokens import words_of
from core.injury.train import model_in_use

SENTENCES = tomllib.loads(Path(__file__).with_name("sentences.toml").read_text("utf-8"))
WORDINGS = tomllib.loads(Path(__file__).with_name("wordings.toml").read_text("utf-8"))
MILD_FIELDS = {"body_part": "340", "nature": "180", "subunit": "30"}


def answers(model, narratives, **fields):
    return predict_incidents(model, pd.DataFrame({"narrative": narratives, **fields}))


@pytest.mark.parametrize(
    ("narratives", "least", "outcome"),
    [
        (SENTENCES["deaths"] + WORDINGS["death"], 0.95, "01"),
        (SENTENCES["permanent"] + WORDINGS["permanent"], 0.9, "02"),
    ],
    ids=["deaths", "amputations"],
)
def test_stated_deaths_and_losses_are_grave_whatever_the_fields_say(
    starter, narratives, least, outcome
):
    table = answers(starter, narratives, **MILD_FIELDS)
    grave = table[table["alert"] == "grave"]
    assert len(grave) >= least * len(table)
    assert (grave["outcome_code"] == outcome).mean() >= 0.9
    assert grave["outcome_code"].isin(["01", "02"]).all()
    assert (grave[["p_severe", "p_lost_time", "p_unfit"]] >= 0.6).all(axis=None)
    assert grave.filter(regex="^days").isna().all(axis=None)


def test_look_alikes_are_answered_and_seldom_grave(starter):
    table = answers(starter, SENTENCES["near_misses"] + SENTENCES["everyday"] + WORDINGS["neither"])
    assert table["reason"].isna().all()
    assert (table["alert"] == "grave").mean() <= 0.1


@pytest.mark.parametrize(
    ("narrative", "expected"),
    [
        ("The 100 tonne dumper ran over the helper's chest", Alert("grave", "haulage")),
        ("He fell 40 metres from the conveyor gantry.", Alert("grave", "height")),
        ("छत गिरने से मज़दूर मलबे में दब गया", Alert("grave", "roof")),
        (
            "Part of the roof came down in the gallery; no one was hurt.",
            Alert("high_potential", "roof", True),
        ),
        (
            "The boom touched an 11 kV line. No injuries.",
            Alert("high_potential", "electricity", True),
        ),
        (
            "Methane ignited at the face. The driller had a small blister.",
            Alert("high_potential", "gas"),
        ),
        ("A bucket tipped over in the store, nobody was injured.", Alert(nobody_hurt=True)),
        ("The job was paralyzed for an hour when he sprained his wrist.", Alert()),
        ("Side fall at 9L. Three drillers injured", Alert("high_potential", "roof")),
        ("Misfire found at the bench, area fenced", Alert("high_potential", "explosives", True)),
        ("Roof fall at face, 2 persons trapped", Alert("grave", "roof")),
        ("पानी घुसने से छह मजदूर अंदर फंसे हुए हैं", Alert("grave", "water")),
        ("chhat giri, ek aadmi chapet me aaya", Alert("high_potential", "roof")),
        ("Not known if anyone is hurt, roof fall in 4 dip", Alert("high_potential", "roof")),
        ("छत से पत्थर गिरा, मज़दूर के पैर की हड्डी टूट गई", Alert("high_potential", "roof")),
        ("छत गिरी पर कोई दबा नहीं", Alert("high_potential", "roof", True)),
        ("Roof fell but nobody was trapped", Alert("high_potential", "roof", True)),
        ("Coal fell from roof. No injuries", Alert("high_potential", "roof", True)),
        ("Thumb trapped in tailgate, nail black", Alert()),
        ("He killed the engine, stepped down and twisted his ankle.", Alert()),
        ("No one else was hurt, but the fitter cut his thumb.", Alert()),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_the_readings_and_their_hazards(starter, narrative, expected):
    assert starter.predict(narrative).alert == expected
    assert alerts_of(None, [None, narrative, ""]) == [Alert(), expected, Alert()]


def test_a_narrative_reads_alike_alone_and_among_others():
    tokenised = [words_of(text) for text in ["", *SENTENCES["deaths"], "?", *SENTENCES["everyday"]]]
    model = load_alert_model()
    alone = [model.scores([words]).grave[0] for words in tokenised]
    assert model.scores(tokenised).grave == pytest.approx(alone, abs=1e-3)


def test_length_alone_makes_nothing_grave_and_hides_no_death():
    long = " ".join(
        SENTENCES["everyday"][:1] + ["He slipped on the stairs and hurt his knee."] * 99
    )
    levels = [alert.level for alert in alerts_of(None, [long, f"{long} He died in hospital."])]
    assert levels[0] != "grave" == levels[1]


def test_nobody_hurt_has_no_figures_unless_an_injury_is_entered(starter):
    narrative = "A ladder slid down the wall. No one was hurt."
    prediction = starter.predict(narrative)
    assert (prediction.outcome, prediction.days, prediction.unfit) == ("00", None, None)
    assert (prediction.probabilities, prediction.suggestions) == ({}, {})
    assert starter.predict(narrative, {"nature": "fracture"}).days


def test_a_death_from_natural_causes_is_a_death(starter):
    assert starter.predict("The guard had a heart attack at the gate and died.").outcome == "01"


def test_an_amputation_entered_as_a_field_is_grave(starter):
    narrative = "His finger was caught between the chain and the sprocket."
    prediction = starter.predict(narrative, {"nature": "Amputation"})
    assert (prediction.alert.level, prediction.outcome) == ("grave", "02")


def test_the_words_that_make_it_grave_are_named(starter):
    prediction = starter.predict("The fitter slipped in the workshop and later succumbed.")
    assert prediction.drivers[0].word == "succumbed"


def test_a_studys_own_words_reach_its_alerts(study):
    narrative = "The fitter slipped and hurt his knee, and later zorbled."
    assert model_in_use(study).predict(narrative).alert.level != "grave"
    change_terms(study, {"zorbled": "died"})
    assert model_in_use(study).predict(narrative).alert.level == "grave"
    assert alerts_of(study, [narrative])[0].level == "grave"


@pytest.mark.parametrize(
    ("narrative", "reason"),
    [
        ("", screening.EMPTY),
        (" \n", screening.EMPTY),
        ("fell", screening.TOO_SHORT),
        ("hurt hurt hurt hurt hurt", screening.TOO_SHORT),
        ("12 34 56 78 90", screening.TOO_SHORT),
        ("He fell and hurt his knee. " * 400, screening.TOO_LONG),
        ("শ্রমিক মই থেকে পড়ে গিয়ে পায়ে আঘাত পেয়েছেন", "unknown"),
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_declines_with_the_reason(starter, narrative, reason):
    assert reason in starter.predict(narrative).reason


@pytest.mark.parametrize(
    "narrative",
    [
        "Fire in the No. 2 seam, nine men beyond it not heard from",
        "Roof fall in the main dip where the crew was working",
        "साइड गिरने से दो की जान गई",
        "ट्रक को नुकसान नहीं हुआ, हेल्पर को चोट आई",
        "Nobody could reach the operator in the burning cab",
        "तीन लोग सुरक्षित निकले, एक अंदर फंसा है",
        "ब्रेक नहीं दबा, डंपर ने हेल्पर को टक्कर मारी",
    ],
    ids=range(7),
)
def test_a_person_who_is_not_said_to_be_safe_is_never_read_as_unhurt(narrative):
    assert not alerts_of(None, [narrative])[0].nobody_hurt


def test_a_danger_stands_where_the_outcome_is_declined(starter):
    narrative = "छत गिरी झिमझाम टुनमुन खटरपटर लटपटिया"
    row = answers(starter, [narrative]).iloc[0]
    assert (row["alert"], pd.isna(row["outcome_code"])) == ("high_potential", True)
    assert starter.predict(narrative).alert == Alert("high_potential", "roof")
    assert alerts_of(None, [narrative]) == [Alert("high_potential", "roof")]


def test_unrelated_text_is_declined(starter):
    table = answers(starter, SENTENCES["unrelated"]).set_axis(SENTENCES["unrelated"])
    assert list(table.index[table["reason"].isna()]) == []


@given(st.text(max_size=60), st.sampled_from(["", "He fell and cut his knee. "]))
def test_any_text_gets_an_answer_or_a_reason(starter, text, opening):
    result = starter.predict(opening + text)
    if isinstance(result, Declined):
        assert result.reason
    elif result.outcome != "00":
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
