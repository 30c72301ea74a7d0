import openpyxl
import pandas as pd
import pytest

from core.risk.predict import CHANCES
from tests.risk_support import QUICK_OPTIONS, consenting, factors_of, populate, write_rows


@pytest.fixture
def people(study):
    people = populate(study)
    study.close()
    return people


def test_train_score_and_go_back(run, study, people, tmp_path):
    path, out = study.path, tmp_path / "out.csv"
    assert "no risk model" in run("risk", "score", path, "--out", out, status=1).stderr
    first = run("risk", "train", path, *QUICK_OPTIONS, "--json").json
    assert "f01" in first["factors"]
    assert first["beats_guessing"] is True
    assert first["accuracy"] > first["check"]["baseline_accuracy"]

    run("risk", "score", path, "--out", out)
    scores = pd.read_csv(out)
    assert set(scores["respondent_id"]) == {person.respondent_id for person in consenting(people)}
    assert scores[CHANCES].sum(axis=1).to_numpy() == pytest.approx(1)
    assert scores["predicted_class"].between(scores["low_class"], scores["high_class"]).all()

    source = write_rows(tmp_path / "in.csv", [{"f01": 2}, factors_of(people[0])])
    run("risk", "score", path, source, "--out", out, status=1)
    assert pd.read_csv(out)["reason"].notna().tolist() == [True, False]

    paper = ("--method", "paper", "--no-check", "--inertia", 0.7, *QUICK_OPTIONS[2:])
    second = run("risk", "train", path, *paper, "--json").json
    assert (second["accuracy"], second["beats_guessing"]) == (None, None)
    assert (second["settings"]["method"], second["settings"]["inertia"]) == ("paper", 0.7)
    assert run("risk", "restore", path, 1, "--json").json == first
    assert "Not checked" in run("risk", "models", path).stdout
    run("risk", "delete", path, 2)
    assert run("risk", "models", path, "--json").json == {"models": [first]}


def test_a_setting_out_of_range_is_wrong_usage(run, study):
    assert "--particles" in run("risk", "train", study.path, "--particles", 0, status=2).stderr


def test_compare_gives_the_paper_s_table_and_figures(run, study, people, tmp_path):
    options = ("--splits", 1, "--figures", tmp_path / "figures", *QUICK_OPTIONS)
    table = run("risk", "compare", study.path, *options, "--json").json["table"]
    assert len(table) == 7
    assert {"precision", "recall", "f1", "accuracy", "learning_area", "median_auc"} < set(table[0])
    assert table[1]["accuracy"] > table[-1]["accuracy"]
    assert len(list((tmp_path / "figures").iterdir())) == 8


def test_results_and_measures(run, study, people, tmp_path):
    run("risk", "train", study.path, *QUICK_OPTIONS)
    run("risk", "measures", study.path, "f01", "=Lower the target", "--kind", "training")
    out = tmp_path / "tables.xlsx"
    result = run("risk", "results", study.path, "--out", out, "--json").json
    assert result["groups"][0]["people"] == 150
    assert (result["change"], result["advice"][0]["group"]) == (None, "Everyone")
    assert isinstance(result["stands_out"], list)
    assert {"group", "kind_of_risk", "share"} <= set(result["kinds_of_risk"][0])
    assert [result["factors"][0][key] for key in ("factor", "goes_with")] == [
        "Production pressure",
        "More risk taking",
    ]
    assert (result["advice"][0]["kind"], result["advice"][0]["measure"]) == (
        "Training",
        "=Lower the target",
    )
    cell = openpyxl.load_workbook(out)["Advice"]["G2"]
    assert (cell.value, cell.data_type) == ("=Lower the target", "s")


def test_rounds_are_renamed_and_reordered(run, study):
    study.close()
    run("survey", "round", study.path, "2")
    run("survey", "rounds", study.path, "--rename", "1", "Pilot")
    listed = run("survey", "rounds", study.path, "2", "pilot", "--json").json
    assert listed["rounds"] == ["2", "Pilot"]
    assert run("survey", "round", study.path, "1", "--json").json["round"] == "Pilot"


def test_report(run, study, tmp_path):
    study.close()
    run("report", study.path, tmp_path / "report.pdf")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_after_a_default_import_only_the_file_can_be_scored(run, study, tmp_path):
    study.close()
    rows = [{"risk_frequency": n % 5 + 1, "f01": n % 5 + 1, "f02": n % 4 + 1} for n in range(60)]
    source, out = write_rows(tmp_path / "in.csv", rows), tmp_path / "out.csv"
    run("survey", "import", study.path, source)
    run("risk", "train", study.path, "--no-check", *QUICK_OPTIONS)
    assert (
        "risk score STUDY FILE" in run("risk", "score", study.path, "--out", out, "--json").stderr
    )
    assert run("risk", "score", study.path, source, "--out", out, "--json").json["scored"] == 60
