import pytest

from core.study.lifecycle import open_study
from tests.support import KEY
from tests.xlsforms import ENGLISH, edited_form


@pytest.fixture
def path(study):
    study.close()
    return study.path


def test_import_lists_and_saves_bad_rows_and_ends_with_status_1(run, path, tmp_path):
    (tmp_path / "in.csv").write_text("f01,f02\n1,2\n6,2\n")
    arguments = ("survey", "import", path, tmp_path / "in.csv", "--json")
    outcome = run(*arguments, "--rejected", tmp_path / "mend.csv", status=1)
    assert outcome.json == {"added": 1, "updated": 0, "skipped": 0, "rejected": 1}
    assert "Row 3, column “f01”: “6” is not one of 1, 2, 3, 4, 5." in outcome.stderr
    assert (tmp_path / "mend.csv").read_text("utf-8").endswith(",6,2\n")


def test_a_matching_file_and_a_date_order_reach_the_export(run, path, tmp_path):
    (tmp_path / "in.csv").write_text("Token,Day,Dabav\n007,01/02/2026,4\n")
    (tmp_path / "m.json").write_text(
        '{"columns": {"Token": "respondent_id", "Day": "date", "Dabav": "f01"}}'
    )
    arguments = ("survey", "import", path, tmp_path / "in.csv", "--matching", tmp_path / "m.json")
    assert "--dates" in run(*arguments, status=1).stderr
    run(*arguments, "--dates", "day-first", "--consent", "individual", "--round", "2")
    assert (
        run("survey", "export", path, tmp_path / "o.csv", "--identities", "--json").json["exported"]
        == 1
    )
    assert "\n007,2,individual,,,2026-02-01," in (tmp_path / "o.csv").read_text("utf-8")


def test_the_form_goes_out_and_comes_back_as_a_new_version(run, path, tmp_path):
    form = tmp_path / "form.xlsx"
    run("survey", "export-form", path, form)
    assert "same as version 1" in run("survey", "import-form", path, form, status=1).stderr
    with open_study(path, KEY) as study:
        edited_form(study, form, {"f01": {ENGLISH: "Pressure."}, "f36": None})
    assert "--same NAME" in run("survey", "import-form", path, form, status=1).stderr
    outcome = run("survey", "import-form", path, form, "--same", "f01", "--json")
    assert outcome.json == {"version": 2, "questions": 41, "factors": 35}
