import csv

import pytest

from core.demo.injuries import simulate_incidents
from core.errors import MineRiskError
from core.injury.model.storage import load_starter
from core.injury.register.incident_import import add_incidents
from core.injury.train import STARTER, list_models, model_in_use, retrain_model, use_model
from core.study.study import Topic

KNEE = "He slipped on the wet stairs, fell and twisted his left knee."
THUMB = "While cutting a belt the knife slipped and he cut his thumb."
OWN_NAMES = {"02": "Serious", "03": "Reportable", "04": "Reportable", "05": "Minor", "06": "Minor"}


@pytest.fixture
def path(study):
    study.close()
    return study.path


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def test_import_counts_and_fails_on_a_rejected_row(run, path, tmp_path):
    rows = [["Narrative", "Outcome", "Days lost"], [KNEE, "Days away", 9], [THUMB, "77", 1]]
    file = write(tmp_path / "register.csv", rows)
    first = run("injury", "import", path, file, "--json", status=1)
    assert (first.json["added"], first.json["rejected"]) == (1, 1)
    assert "Row 3, column “Outcome”" in first.stderr
    assert run("injury", "import", path, file, "--json", status=1).json["skipped"] == 1
    assert run("status", path, "--json").json["incidents"] == 1


def test_an_incident_is_entered_and_its_outcome_follows(run, path):
    added = run("injury", "add", path, "--text", KNEE, "--field", "body_part=knee", "--json")
    assert "Awaiting outcome" in run("injury", "list", path, "--open").stdout
    run("injury", "outcome", path, added.json["number"], "days away", "--days-lost", 8)
    assert run("injury", "list", path, "--open", "--json").json == {"incidents": []}
    (row,) = run("injury", "list", path, "--json").json["incidents"]
    assert (row["outcome"], row["days_lost"], row["status"]) == ("Days away", 8, "Closed")
    assert "no incident number 7" in run("injury", "outcome", path, 7, "03", status=1).stderr


def test_one_narrative_gives_the_documented_keys_and_says_where_the_model_is_from(run):
    result = run("injury", "predict", "--text", KNEE, "--json").json
    assert result["body_part_code"] == "512"
    assert result["days_low"] <= result["days_median"] <= result["days_high"]
    chances = {code: result[f"p_{code}"] for code in load_starter().outcomes}
    assert sum(chances.values()) == pytest.approx(1)
    assert result["outcome_code"] == max(chances, key=chances.get)
    words = run("injury", "predict", "--text", KNEE).stdout
    assert "US mine injury reports" in words
    assert "always guessing" in words


def test_a_declined_narrative_gives_its_reason(run):
    result = run("injury", "predict", "--text", "ouch", "--json", status=1).json
    assert result["outcome_code"] is None
    assert "too short" in result["reason"]


@pytest.mark.parametrize(
    "arguments", [(), ("a.csv", "--text", KNEE), ("--text", KNEE, "--field", "knee")]
)
def test_wrong_usage(run, arguments):
    assert "Usage" in run("injury", "predict", *arguments, status=2).stderr


def test_a_file_gets_one_row_for_each_row_in_order(run, tmp_path):
    rows = [
        ["Date", "Description", "Time"],
        ["01/02/2024", KNEE, "0930"],
        ["", "", ""],
        ["", "मज़दूर सीढ़ी से गिर गया और घुटने में चोट लगी", ""],
        ["", KNEE, "teatime"],
        ["", "=" + THUMB, ""],
    ]
    out = tmp_path / "scored.csv"
    run("injury", "predict", write(tmp_path / "in.csv", rows), "--out", out, status=1)
    with out.open(encoding="utf-8-sig", newline="") as file:
        scored = list(csv.DictReader(file))
    assert [row["row"] for row in scored] == ["2", "3", "4", "5", "6"]
    assert [row["body_part_code"] for row in scored] == ["512", "", "512", "512", "340"]
    assert [bool(row["reason"]) for row in scored] == [False, True, False, False, False]
    assert "knee" in scored[2]["read_as"]
    assert not scored[4]["narrative"].startswith("=")


@pytest.mark.parametrize(
    ("text", "alert", "outcome", "first_line"),
    [
        ("The 100 tonne dumper ran over the helper's chest", "grave", "01", "Grave"),
        (
            "The roof fell in the main dip; no one was hurt.",
            "high_potential",
            "00",
            "High potential",
        ),
        ("A spanner fell off the table. Nobody was injured.", None, "00", "It reads as if nobody"),
    ],
)
def test_the_readings_lead_and_give_no_days(run, tmp_path, text, alert, outcome, first_line):
    alone = run("injury", "predict", "--text", text, "--json").json
    assert (alone["alert"], alone["outcome_code"], alone["days_median"]) == (alert, outcome, None)
    file = write(tmp_path / "in.csv", [["Narrative"], [text]])
    (row,) = run("injury", "predict", file, "--json").json["predictions"]
    assert {name: row[name] for name in alone} == pytest.approx(alone, abs=1e-4)
    words = run("injury", "predict", "--text", text).stdout
    assert words.startswith(first_line)
    assert "chance" not in words
    assert "days" not in words


def test_a_file_and_a_text_get_the_same_answer(run, tmp_path):
    file = write(tmp_path / "in.csv", [["Narrative", "Nature of injury"], [KNEE, "Fracture"]])
    (row,) = run("injury", "predict", file, "--json").json["predictions"]
    alone = run("injury", "predict", "--text", KNEE, "--field", "nature=fracture", "--json").json
    assert {name: row[name] for name in alone} == pytest.approx(alone, abs=1e-4)


def test_the_file_being_scored_is_never_overwritten(run, tmp_path):
    file = write(tmp_path / "in.csv", [["Narrative"], [KNEE]])
    assert "being read" in run("injury", "predict", file, "--out", file, status=1).stderr


def test_a_register_retrains_into_its_own_outcomes_and_the_starter_can_return(run, path, tmp_path):
    rows = [
        [row["date"], row["narrative"], OWN_NAMES.get(row["outcome"]), row["days_lost"]]
        for row in simulate_incidents(120)
    ]
    header = ["Date", "What happened", "Severity", "Days lost"]
    run("injury", "import", path, write(tmp_path / "register.csv", [header, *rows]))
    trained = run("injury", "train", path, "--force", "--json").json
    assert trained["outcomes"] == ["serious", "reportable", "minor"]
    predict = ("injury", "predict", "--text", THUMB, "--study", path, "--json")
    assert run(*predict).json["outcome_code"] == "minor"
    listed = run("injury", "models", path, "--use", 0, "--json").json["models"]
    assert [(model["number"], model["in_use"]) for model in listed] == [(1, False), (0, True)]
    assert "p_06" in run(*predict).json


def test_too_few_incidents_are_refused_with_the_reason(run, path):
    assert "at least 30" in run("injury", "train", path, status=1).stderr
    assert "at least 100" in run("injury", "compare", path, status=1).stderr


def test_a_model_that_has_not_proved_itself_is_kept_but_not_used(study):
    add_incidents(study, simulate_incidents(160))
    first = retrain_model(study, force=True)
    with study.transaction(Topic.INCIDENTS) as connection:
        connection.execute("DELETE FROM incidents WHERE id > 45")
    second = retrain_model(study)
    assert not second.adopted
    assert model_in_use(study).card == first.model.card
    use_model(study, second.number)
    assert model_in_use(study).card == second.model.card
    with pytest.raises(MineRiskError, match="no injury model 9"):
        use_model(study, 9)
    assert [entry.number for entry in list_models(study)] == [2, 1, STARTER]


def test_compare_gives_the_papers_tables(run, study, tmp_path):
    add_incidents(study, simulate_incidents(150))
    study.close()
    out = tmp_path / "paper.xlsx"
    result = run("injury", "compare", study.path, "--json", "--out", out).json
    assert {"outcome", "days", "augmentation", "importance", "confusions"} <= set(result)
    assert all(0 <= row["Accuracy"] <= 1 for row in result["outcome"])
    assert out.stat().st_size > 0
