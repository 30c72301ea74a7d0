"""A file gives worker 1243 the number 1234, which is mended. Then the real 1234 arrives."""

import pytest

from core.fieldwork.withdrawal import withdraw
from core.survey.exchange.survey_import import import_survey
from core.survey.records.cases import all_cases
from core.survey.records.corrections import correct
from core.survey.records.interviews import Consent
from core.survey.records.quality import Decision, decide
from core.survey.records.responses import load_responses


@pytest.fixture
def load(study, tmp_path):
    def load(level):
        path = tmp_path / f"{level}.csv"
        path.write_text(f"respondent_id,f01,f02\n1234,{level},3\n")
        return import_survey(study, path, consent=Consent.INDIVIDUAL)

    load(1)
    correct(study, all_cases(study)[0], {"respondent_id": "1243"}, "Mistyped")
    return load


def held(study):
    return {c.interview.respondent_id: c.interview.answers["f01"] for c in all_cases(study)}


@pytest.mark.parametrize(("leaving", "left"), [("1234", {"1243": 1}), ("1243", {"1234": 5})])
def test_both_workers_are_imported_once_and_withdraw_alone(study, load, leaving, left):
    assert [load(level).added for level in (5, 5, 1)] == [1, 0, 0]
    assert withdraw(study, leaving).erased == 1
    assert [load(level).added for level in (5, 1)] == [0, 0]
    assert held(study) == left


def test_a_row_that_may_be_the_withdrawn_worker_s_is_named(study, load):
    withdraw(study, "1243")
    assert len(load(5).rejected) == 1
    assert held(study) == {}


def test_an_excluded_worker_s_new_interview_is_imported_and_counts(study, load):
    load(5)
    decide(study, [all_cases(study)[1].interview.id], Decision.EXCLUDED, "Made up")
    assert [load(level).added for level in (5, 4, 4, 5)] == [0, 1, 0, 0]
    assert load_responses(study).counted["f01"].tolist() == [1, 4]
