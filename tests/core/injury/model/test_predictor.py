import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import MineRiskError
from core.injury.predict_file import predict_incidents
from core.injury.register.fields import FIELDS
from core.injury.text.similar import NarrativeIndex
from core.progress import Cancelled, Progress

FALL = "The fitter fell from a ladder and fractured his left wrist."
DUST = "Wind blew dust into his right eye while he was greasing a pump."


def test_a_fracture_is_graver_and_longer_than_dust_in_the_eye(starter):
    fall, dust = starter.predict(FALL), starter.predict(DUST)
    assert fall.lost_time > dust.lost_time
    assert fall.days.median > dust.days.median
    assert dust.outcome == "06"


def test_suggests_the_fields(starter):
    best = {field: ranked[0].code for field, ranked in starter.predict(FALL).suggestions.items()}
    assert (best["body_part"], best["nature"]) == ("320", "220")
    assert FIELDS["accident_type"].describe(best["accident_type"]).startswith("Fall")


def test_another_body_part_changes_the_outlook_and_not_the_suggestions(starter):
    narrative = "He was struck by a falling rock and was injured."
    finger, back = (starter.predict(narrative, {"body_part": code}) for code in ("340", "420"))
    assert back.lost_time > finger.lost_time
    assert back.suggestions == finger.suggestions


def test_drivers_point_the_way_that_words_move_the_outlook(starter):
    narrative = "His knee was hit by a pipe, and he was taken to hospital for surgery."
    weights = {driver.word: driver.weight for driver in starter.predict(narrative).drivers}
    assert weights["surgery"] > 0
    assert starter.predict(DUST).drivers[0].weight < 0


def test_single_letters_are_no_reasons(starter):
    drivers = starter.predict("EE hit his l knee on an I beam; x ray showed a fracture.").drivers
    assert drivers
    assert min(len(driver.word) for driver in drivers) > 1


def test_a_denied_fracture_is_not_a_fracture(starter):
    found, denied = (
        starter.predict(f"A rock hit his foot. The x-ray showed {finding} fracture.")
        for finding in ("a", "no")
    )
    assert denied.days.median < found.days.median
    assert denied.suggestions["nature"][0].code != "220"


def test_case_spacing_and_the_spelling_of_codes_do_not_matter(starter):
    clean = starter.predict(FALL, {"subunit": "01", "nature": "220"})
    assert starter.predict(f"  {FALL.upper()}\n", {"subunit": 1.0, "nature": "fracture"}) == clean


def test_blank_and_unknown_values_count_as_not_known(starter):
    fields = {"occupation": "astronaut", "nature": None, "job_experience": float("nan"), "mine": ""}
    assert starter.predict(FALL, fields) == starter.predict(FALL)


@pytest.mark.parametrize("fields", [{"colour": "red"}, {"job_experience": "many"}])
def test_a_wrong_field_is_named(starter, fields):
    with pytest.raises(MineRiskError, match=r"colour|Years in this job"):
        starter.predict(FALL, fields)


ANY_FIELDS = st.fixed_dictionaries(
    {},
    optional={
        name: st.sampled_from([*field.labels, "other"]) if field.kind == "code" else st.floats()
        for name, field in FIELDS.items()
    },
)


@given(ANY_FIELDS)
def test_any_subset_of_fields_gives_a_coherent_answer(starter, fields):
    prediction = starter.predict(FALL, fields)
    assert sum(prediction.probabilities.values()) == pytest.approx(1)
    assert 0 < prediction.severe <= prediction.lost_time <= prediction.unfit < 1
    if days := prediction.days:
        assert 1 <= days.low <= days.median <= days.high


def test_a_table_gets_the_answers_of_single_predictions_in_its_own_order(starter):
    frame = pd.DataFrame(
        {
            "narrative": [FALL, None, DUST],
            "subunit": ["01", "01", None],
            "days_lost": [900, 1, 900],
        },
        index=[7, 7, 2],
    )
    table = predict_incidents(starter, frame)
    single = starter.predict(FALL, {"subunit": "01"})
    assert list(table.index) == [7, 7, 2]
    assert table.iloc[0]["p_03"] == pytest.approx(single.probabilities["03"], abs=1e-4)
    assert table.iloc[0]["days_median"] == single.days.median
    assert table.iloc[1].drop("reason").isna().all()
    assert table["reason"].notna().tolist() == [False, True, False]
    assert table.iloc[2]["body_part_code"] == "130"
    assert list(predict_incidents(starter, frame[:0]).columns) == list(table.columns)


def test_scoring_a_table_can_be_cancelled(starter, incidents):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        predict_incidents(starter, incidents, progress)


def test_predicting_imports_no_training_library():
    script = (
        "import sys; from core.injury.model.storage import load_starter;"
        f"load_starter().predict({FALL!r});"
        "print(sorted({'gensim', 'sklearn', 'pandas', 'scipy', 'numba'} & set(sys.modules)))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert result.stdout.strip() == b"[]"


def test_finds_the_most_similar_narratives():
    index = NarrativeIndex([DUST, np.nan, "Ladder slipped; wrist fracture.", "", FALL])
    matches = index.find(FALL)
    assert [match.position for match in matches] == [4, 2]
    assert matches[0].similarity == pytest.approx(1)
    assert len(index.find(FALL, count=1)) == 1
    assert index.find("the and of") == NarrativeIndex([]).find(FALL) == []
