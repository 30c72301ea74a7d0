import csv

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from core.demo.workforce import simulate_fieldwork
from core.fieldwork.withdrawal import withdraw
from core.risk.results.workforce import round_results
from core.survey.exchange.survey_export import export_survey
from core.survey.exchange.survey_import import import_survey
from core.survey.new_study import create_study
from core.survey.records.cases import all_cases
from core.survey.records.interviews import Consent, add_interviews
from tests.support import KEY, interview

ANSWERS = {"designation": "executive", "age": 43, "experience": 7.5, "f01": 5, "f02": "declined"}
DETAILS = {"interviewer": "=आशा", "mine": "-North", "date": "2026-03-04"}


@pytest.fixture
def three(study):
    add_interviews(
        study,
        [
            interview(study, "00123", ANSWERS, **DETAILS),
            interview(study, "00456", ANSWERS, **DETAILS, consent=Consent.GROUP, source="import"),
            interview(study, "00789", ANSWERS, practice=True),
        ],
    )
    return study


def exported_rows(study, path, **options):
    export_survey(study, path, **options)
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_an_export_is_pseudonymous_unless_asked(three, tmp_path):
    entries = len(three.log_entries())
    named, _ = exported_rows(three, tmp_path / "out.csv")
    assert named["respondent_id"].startswith("anon-")
    assert named["interviewer"] == ""
    assert len(three.log_entries()) == entries


def test_identities_are_logged_and_never_those_of_group_only(three, tmp_path):
    named, group_only = exported_rows(three, tmp_path / "out.csv", identities=True)
    assert (named["respondent_id"], named["age"], named["f02"]) == ("00123", "43", "declined")
    hidden = ("respondent_id", "interviewer", "date", "age", "experience")
    assert [group_only[name] for name in hidden] == [""] * 5
    assert not any(group_only[name] for name in ("age_band", "mine", "designation"))
    assert three.log_entries()[0][2] == "Exported interviews with identities"


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("identities", [False, True])
def test_an_export_imported_again_adds_nothing_even_after_a_withdrawal(
    three, tmp_path, suffix, identities
):
    path = tmp_path / f"out{suffix}"
    assert export_survey(three, path, identities=identities).left_out == 1
    withdraw(three, "00123")
    receipt = import_survey(three, path)
    assert (receipt.added, receipt.skipped, len(receipt.rejected)) == (0, 2, 0)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_an_export_with_identities_carries_the_answers_to_another_study(
    surveyed, three, tmp_path, suffix
):
    def individual(study):
        return [
            (i.id, i.respondent_id, i.round, i.mine, i.interviewer, i.date, i.answers)
            for case in all_cases(study)
            if (i := case.interview).consent is Consent.INDIVIDUAL and not i.practice
        ]

    export_survey(surveyed, tmp_path / f"out{suffix}", identities=True)
    with create_study(tmp_path / "Other.minerisk", KEY) as other:
        assert import_survey(other, tmp_path / f"out{suffix}").added == 122
        assert individual(other) == individual(surveyed) != []


@pytest.mark.parametrize(
    ("suffix", "read"), [(".sav", pyreadstat.read_sav), (".dta", pyreadstat.read_dta)]
)
def test_spss_and_stata(three, tmp_path, suffix, read):
    export_survey(three, tmp_path / f"out{suffix}")
    frame, about = read(tmp_path / f"out{suffix}", apply_value_formats=True)
    assert frame.loc[0, ["designation", "f01", "experience"]].tolist() == [
        "Executive",
        "Very much",
        7.5,
    ]
    assert frame["f02"].isna().all()
    assert about.column_names_to_labels["f01"] == "Production pressure"


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".sav", ".dta"])
def test_an_empty_study_exports(study, tmp_path, suffix):
    assert export_survey(study, tmp_path / f"out{suffix}").interviews == 0
    assert (tmp_path / f"out{suffix}").stat().st_size


def test_another_study_keeps_the_bands_of_group_only_rows(three, tmp_path):
    add_interviews(
        three,
        [interview(three, "", ANSWERS, consent=Consent.GROUP, source="import") for _ in "abcd"],
    )
    rows = exported_rows(three, tmp_path / "out.csv")
    with create_study(tmp_path / "Other.minerisk", KEY) as other:
        import_survey(other, tmp_path / "out.csv")
        assert import_survey(other, tmp_path / "out.csv").skipped == 6
        again = exported_rows(other, tmp_path / "again.csv")
    assert again[1] == rows[1]
    assert (again[1]["age"], again[1]["age_band"]) == ("", "40–49")


def test_an_analyst_gets_the_headline_from_the_weights(surveyed, tmp_path):
    simulate_fieldwork(surveyed, 120)
    export_survey(surveyed, tmp_path / "out.csv")
    rows = pd.read_csv(tmp_path / "out.csv", na_values=["declined"])
    results, said = round_results(surveyed), rows.dropna(subset="risk_frequency")
    share = np.average(said["risk_frequency"] >= 4, weights=said["weight"])
    assert share == pytest.approx(np.average(results.high, weights=results.wave.weights), abs=0.005)
    assert share == pytest.approx(results.overall.high.value, abs=0.02)
    assert rows["weight"].sum() == pytest.approx(results.weighting.population)
    named, unnamed = (rows[rows["consent"] == each] for each in ("individual", "group"))
    assert set(named["sample_status"]) == {"sampled", "reserve"}
    assert named["duration_seconds"].between(480, 1200).all()
    assert unnamed[["sample_status", "mode", "duration_seconds", "flags"]].isna().all(axis=None)
    alike = ["designation", "mine", "gender", "age_band", "experience_band", "stratum", "weight"]
    assert unnamed.value_counts(alike, dropna=False).min() >= 5
