"""Files that release 1.0.0 wrote must open, and work must go on in them. Never remake them.

All of `formats/1.0.0` is simulated, and `scores.csv` is what 1.0.0 scored for the office's study.
The office has 130 interviews of its own and 3 merged from the laptop, one of them in conflict.
SIM00009 withdrew after the backup was copied away. The injury model was retrained from a small
starter built of simulated narratives. The return adds 2 interviews and a refusal; after sending it,
the laptop finished one more interview and began another.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from core.demo.respondents import simulate_answers
from core.study.lifecycle import open_study
from core.survey.entry.drafts import finish_draft, open_drafts
from core.survey.store import revisions

LAPTOP = "x79q-ehyn-nb2a-wtje"
"""The passphrase of the pack, the laptop and its return."""


@pytest.fixture(autouse=True)
def samples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "formats" / "1.0.0", tmp_path / "1"))


@pytest.fixture
def office(run):
    return lambda *command: run(*_on("Office.minerisk", command)).json


@pytest.fixture
def laptop(run):
    return lambda *command: run(*_on("Laptop.minerisk", command), passphrase=LAPTOP).json


def _on(study, command):
    return [*command[0].split(), study, *command[1:], "--json"]


def numbers(office):
    office("survey export", "out.csv", "--identities")
    return set(pd.read_csv("out.csv")["respondent_id"].dropna())


def test_the_office_is_whole(office):
    assert {"interviews": 131, "conflicts": 1, "incidents": 61}.items() <= office("status").items()
    assert office("field passphrase", "--laptop", "Laptop A")["passphrase"] == LAPTOP
    assert office("field merges")["merges"][0]["added"] == 3
    (unfinished,) = [i for i in office("injury list", "--open")["incidents"] if i["number"] == 61]
    assert (unfinished["date"], unfinished["days_lost"]) == ("2026-11-03", 4)
    assert office("injury add", "--text", "A simulated prop fell.")["number"] == 62


def test_the_risk_model_gives_the_same_scores(office):
    office("risk score", "--out", "now.csv")
    then, now = (pd.read_csv(f, index_col="respondent_id") for f in ("scores.csv", "now.csv"))
    pd.testing.assert_frame_equal(now[then.columns].sort_index(), then.sort_index(), atol=1e-7)


def test_the_injury_model_predicts_as_it_did(run):
    text = "A fitter slipped on wet ground, fell and twisted his left ankle."
    result = run("injury", "predict", "--text", text, "--study", "Office.minerisk", "--json").json
    assert (result["outcome_code"], result["days_median"]) == ("03", 26)
    # Without the convolutional network, which had a say in the body part.
    assert [result["p_03"], result["p_06"]] == pytest.approx([0.63935, 0.13017], abs=5e-3)
    text = "The 100 tonne dumper ran over the helper's chest"
    result = run("injury", "predict", "--text", text, "--study", "Office.minerisk", "--json").json
    assert (result["alert"], result["outcome_code"], result["days_median"]) == ("grave", "01", None)


def test_the_old_return_merges_once_and_can_be_undone(office):
    assert office("field merge", "Laptop.mrreturn")["added"] == 2
    assert office("field merge", "Laptop.mrreturn")["added"] == 0
    assert {"interviews": 133, "conflicts": 1}.items() <= office("status").items()
    office("field undo")
    assert office("status")["interviews"] == 131


def test_the_laptop_finishes_its_draft_and_sends_its_work(office, laptop):
    assert {"interviews": 6, "drafts": 1}.items() <= laptop("status").items()
    with open_study(Path("Laptop.minerisk"), LAPTOP) as study:
        (draft,) = open_drafts(study)
        assert len(draft.interview.answers) == 10
        rest = simulate_answers(draft.form, 12, seed=5)[6]
        for question in draft.form.questions[10:]:
            draft = draft.with_answer(question.name, rest[question.key])
        finish_draft(study, draft)
    assert laptop("field send", "new.mrreturn")["new"] == 2
    assert office("field merge", "new.mrreturn")["added"] == 4
    assert {"SIM00207", "SIM00223"} <= numbers(office)


def test_a_laptop_joins_from_the_old_pack(run):
    joined = run("field", "join", "Laptop.mrpack", "New.minerisk", "--json", passphrase=LAPTOP).json
    assert (joined["laptop"], joined["due"]) == ("Laptop A", 10)


def test_a_new_pack_updates_the_old_laptop(office, laptop, run):
    assert office("field pack", "new.mrpack", "--laptop", "Laptop A")["has_model"]
    run("field", "join", "new.mrpack", "Laptop.minerisk", passphrase=LAPTOP)
    assert {"interviews": 6, "drafts": 1}.items() <= laptop("status").items()


def test_the_old_backup_restores_without_the_withdrawn(office):
    (old,) = [b for b in office("backup list")["backups"] if b["reason"] == "by hand"]
    office("backup restore", old["backup"])
    assert [model["number"] for model in office("injury models")["models"]] == [0]
    assert office("status")["interviews"] == 131
    assert "SIM00009" not in numbers(office)


def test_a_merge_says_which_laptop_is_still_to_be_upgraded(run, laptop):
    assert "Install this" in run("field", "merge", "Office.minerisk", "Laptop.mrreturn").stdout
    laptop("field send", "New.mrreturn")
    assert "Install this" not in run("field", "merge", "Office.minerisk", "New.mrreturn").stdout


def test_what_the_study_held_at_the_upgrade_is_exported_whole():
    with open_study(Path("Laptop.minerisk"), LAPTOP) as study:
        (released,) = revisions.export_batches(study)
        assert set(released) == revisions.interview_ids(study) != set()
