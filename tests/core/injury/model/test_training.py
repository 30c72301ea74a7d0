from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.errors import MineRiskError
from core.injury.model import fitting
from core.injury.model.cases import MSHA_OUTCOMES, select_cases
from core.injury.model.retraining import retrain
from core.injury.model.storage import from_bytes, to_bytes
from core.injury.register.fields import outcome_code
from core.injury.text.tokens import fingerprints
from core.progress import Cancelled, Progress
from models.starter import BODY_PARTS, learn_language, train_starter

CUT = "A fitter was stripping a cable when the knife slipped and cut his thumb."
DEATH = "The roof fell on a driller and he died on the spot."
NEAR_MISS = "A loaded dumper rolled back down the ramp into the berm. No one was hurt."
OWN_NAMES = {"02": "serious", "03": "reportable", "04": "reportable", "05": "minor", "06": "minor"}


@pytest.fixture(scope="module")
def retrained(incidents, starter):
    return retrain(incidents, starter)


@pytest.fixture(scope="module")
def register(incidents):
    """A mine's own: few rows, no fields, no days, its own names and a word of its own."""
    rows = incidents[:70]
    narratives = rows["narrative"].str.replace("pump", "khadaan")
    return pd.DataFrame({"narrative": narratives, "outcome": rows["outcome"].map(OWN_NAMES)})


def test_a_model_that_fits_the_study_better_is_adopted(retrained, incidents):
    comparison = retrained.comparison
    assert retrained.left_out == {"no outcome yet": incidents["outcome"].isna().sum()}
    assert comparison.rows == retrained.model.card.incidents
    assert comparison.new.log_loss < comparison.old.log_loss
    assert comparison.adopt
    assert retrained.model.card.scores.days.rows > 40


def test_a_study_without_deaths_still_recognises_one(retrained):
    assert retrained.model.outcomes == MSHA_OUTCOMES
    assert retrained.model.predict(DEATH).outcome == "01"


def test_a_stored_model_answers_exactly_as_before(retrained):
    stored = from_bytes(to_bytes(retrained.model))
    assert stored.predict(CUT, {"nature": "180"}) == retrained.model.predict(CUT, {"nature": "180"})
    assert stored.card == retrained.model.card


def test_a_worse_model_is_not_adopted(retrained, incidents, starter):
    # The same patterns, in narratives that the model in use has not seen.
    few = incidents[:45].assign(narrative="Later that day: " + incidents["narrative"][:45])
    comparison = retrain(few, starter, current=retrained.model).comparison
    assert comparison.rows == 45
    assert not comparison.adopt
    assert "old model's probabilities were closer" in comparison.summary


def test_without_new_incidents_a_model_that_knows_less_is_not_adopted(
    retrained, incidents, starter
):
    comparison = retrain(incidents[:45], starter, current=retrained.model).comparison
    assert (comparison.rows, comparison.old, comparison.adopt) == (0, None, False)


def test_random_outcomes_score_no_better_than_guessing(incidents, starter):
    """Any leak into the held-out scores would show here: every narrative occurs twice."""
    rng = np.random.default_rng(0)
    noise = incidents[:120].assign(outcome=rng.choice(["03", "05", "06"], 120))
    scores = retrain(pd.concat([noise, noise]), starter).model.card.scores
    for score in (scores.narrative, scores.with_fields):
        assert score.log_loss > score.baseline_log_loss - 0.02


def test_a_register_gives_its_own_outcomes(register, starter):
    result = retrain(register, starter)
    model = result.model
    assert model.outcomes == ("serious", "reportable", "minor")
    assert result.comparison.adopt
    assert model.predict(CUT).outcome == "minor"
    assert model.predict("The belt amputated his hand.").outcome == "serious"
    assert model.predict(DEATH).outcome == "serious"
    assert model.predict(DEATH).severe > 0.9
    for narrative in (DEATH, CUT, NEAR_MISS):
        assert model.predict(narrative).alert == starter.predict(narrative).alert
    assert model.predict(NEAR_MISS).outcome == "00"
    assert model.predict(CUT).days == starter.predict(CUT).days

    old, new = starter.extractor.vocabulary, model.extractor.vocabulary
    assert np.array_equal(new.vectors[: len(old.terms)], old.vectors)
    assert new.vectors[new.columns["khadaan"]].any()
    again = retrain(register, starter).model
    assert np.array_equal(again.outcome_model.weights, model.outcome_model.weights)
    assert again.predict(CUT) == model.predict(CUT)


def test_names_that_tell_nothing_give_no_chances_and_never_a_mild_death(register, starter):
    letters = register["outcome"].map({"serious": "a", "reportable": "b", "minor": "c"})
    model = retrain(register.assign(outcome=letters), starter).model
    prediction = model.predict(CUT)
    assert (prediction.outcome, prediction.lost_time, prediction.severe) == ("c", None, None)
    death = model.predict(DEATH)
    assert (death.alert.level, death.outcome, death.probabilities) == ("grave", None, {})
    assert death.severe > 0.9


def test_a_large_study_is_scored_on_a_tenth_that_the_starter_has_not_seen(
    incidents, starter, monkeypatch
):
    monkeypatch.setattr(fitting, "MANY_CASES", 100)
    cases, _ = select_cases(incidents)
    seen = fingerprints(cases.narratives[cases.folds(10, 0) == 0][:5])
    scores = retrain(incidents, replace(starter, seen=seen)).model.card.scores
    fresh = (cases.folds(10, 0) == 0) & ~np.isin(cases.fingerprints, seen)
    assert scores.narrative.rows == fresh.sum()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda frame: frame[:10], "at least 30 injuries"),
        (lambda frame: frame[:0], "there are 0"),
        (lambda frame: frame.assign(outcome="00"), "300 with no employee injured"),
        (lambda frame: frame.assign(narrative="শ্রমিক আঘাত"), "no narrative that can be read"),
        (lambda frame: frame.assign(narrative=None), "no narrative that can be read"),
        (lambda frame: frame.assign(outcome="03"), "same outcome"),
        (lambda frame: frame.assign(outcome=frame["date"]), "different outcomes"),
    ],
)
def test_too_little_to_learn_from_is_explained(incidents, starter, change, cause):
    with pytest.raises(MineRiskError, match=cause):
        retrain(change(incidents), starter)


def test_own_names_win_over_msha_codes_once_there_are_enough(incidents, register):
    cases, left_out = select_cases(pd.concat([incidents[:100], register[:5]]))
    assert (cases.outcomes, sum(left_out.values())) == (MSHA_OUTCOMES, 5)
    cases, left_out = select_cases(pd.concat([incidents[:100], register]))
    assert (len(cases), sum(left_out.values())) == (70, 100)
    cases, _ = select_cases(pd.concat([incidents[:100], register.assign(outcome="serious")]))
    assert cases.outcomes == MSHA_OUTCOMES


@pytest.mark.parametrize("shuffled", [False, True])
def test_names_that_mean_nothing_to_the_old_model_must_beat_guessing(register, starter, shuffled):
    grades = register["outcome"].map({"serious": "a", "reportable": "b", "minor": "c"})
    if shuffled:
        grades = grades.sample(frac=1, random_state=0).to_numpy()
    comparison = retrain(register.assign(outcome=grades), starter).comparison
    assert comparison.adopt is not shuffled
    assert ("worse than guessing" in comparison.summary) is shuffled


def test_a_register_keeps_a_name_that_it_shares_with_msha(register):
    shared = register["outcome"].replace({"serious": outcome_code("Permanent disability")})
    cases, left_out = select_cases(register.assign(outcome=shared))
    assert (cases.outcomes, left_out) == (("permanent disability", "reportable", "minor"), {})


def test_days_count_only_where_the_outcome_lost_time(incidents):
    cases, _ = select_cases(incidents.assign(days_lost=5.0))
    absent = {cases.outcomes[place] for place in cases.classes[np.isfinite(cases.days)]}
    assert absent == {"02", "03", "04"}


def test_progress_only_rises_and_a_cancel_stops_the_work(register, starter):
    fractions = []

    def listen(update):
        fractions.append(update.fraction)
        if update.fraction > 0.6:
            progress.cancel()

    progress = Progress(listen)
    with pytest.raises(Cancelled):
        retrain(register, starter, progress=progress)
    assert np.diff(fractions).min() > -1e-9
    assert fractions[-1] < 0.7


def test_a_starter_is_built_without_the_names_in_its_narratives(incidents):
    named = incidents.assign(narrative="Foreman Ramesh Gupta says: " + incidents["narrative"])
    narratives, parts = named["narrative"].tolist(), named["body_part"].to_numpy(object)
    coded = (parts[:, None] == np.array(BODY_PARTS, object)).astype("f")
    language = learn_language(narratives, narratives, coded)
    model = train_starter(select_cases(named[:150])[0], language)
    assert not [term for term in model.extractor.vocabulary.terms if "gupta" in term]
    suggestions = model.predict(CUT).suggestions
    assert (suggestions["body_part"][0].code, suggestions["nature"][0].code) == ("340", "180")


def test_a_model_worse_than_guessing_is_not_adopted_even_if_it_beats_the_old_one(
    incidents, starter
):
    noise = incidents[:60].assign(outcome=np.random.default_rng(0).choice(["05", "06"], 60))
    comparison = retrain(noise, starter).comparison
    assert comparison.new.baseline_log_loss < comparison.new.log_loss < comparison.old.log_loss
    assert not comparison.adopt
    assert "worse than guessing" in comparison.summary


def test_days_still_being_counted_lengthen_the_range(retrained, incidents, starter):
    long = incidents["days_lost"] > incidents["days_lost"][incidents["days_lost"] > 0].quantile(0.6)
    model = retrain(incidents.assign(stage=np.where(long, 1, 2)), starter).model
    fall = "He fell from a ladder and fractured his leg."
    assert model.predict(fall).days.median > 1.2 * retrained.model.predict(fall).days.median


def test_hindi_incidents_are_learned_from_and_told_apart(incidents):
    parts = ["पैर", "हाथ", "सिर", "घुटने", "कंधे", "पीठ"]
    things = ["पत्थर", "पाइप", "हथौड़ा", "कोयला", "लोहा"]
    narratives = [f"मज़दूर के {part} पर {thing} गिरा" for part in parts for thing in things]
    cases, left_out = select_cases(
        pd.DataFrame({"narrative": narratives, "outcome": ["03", "06"] * 15})
    )
    assert (len(set(cases.fingerprints)), left_out) == (30, {})
    assert "knee" in cases.narratives[15]
