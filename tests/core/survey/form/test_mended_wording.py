import re

import pytest

from core.errors import MineRiskError
from core.risk.results.measures import all_measures
from core.study.imports import undo_import
from core.survey.exchange.answer_files import needs_version, read_answers
from core.survey.exchange.survey_export import export_survey
from core.survey.exchange.survey_import import import_survey
from core.survey.form.definitions import FIRST_EDITION_ID, first_edition, standard_questionnaire
from core.survey.form.revising import adopt_version, outdated_questions, propose_mended_wording
from core.survey.form.versions import all_forms, current_form
from core.survey.new_study import create_study
from core.survey.records.interviews import add_interviews
from core.survey.records.responses import load_responses
from tests.support import KEY, interview
from tests.xlsforms import ENGLISH, adopt_edits

STANDARD = standard_questionnaire()


@pytest.fixture
def old(tmp_path):
    with create_study(tmp_path / "Old.minerisk", KEY, first_edition()) as study:
        add_interviews(study, [interview(study, "1", {"f01": 1, "f04": 4, "risk_frequency": 2})])
        yield study


def test_no_factor_holds_a_question_or_two_sides():
    two_sided = re.compile(r"(?i)\b(how|whether|and)\b|, or\b")
    assert [f.name for f in STANDARD.factors if two_sided.search(f.text["en"])] == []
    assert STANDARD["risk_type"].choices[0].value == "none"


def test_an_old_study_takes_the_new_wording_with_changed_meanings_apart(old):
    measures = all_measures(old)
    form = adopt_version(old, propose_mended_wording(old), {})
    assert [(i.name, i.text) for i in form.items] == [(i.name, i.text) for i in STANDARD.items]
    assert [each.title for each in form.factors] == [each.title for each in STANDARD.factors]
    assert form.consent == STANDARD.consent
    row = load_responses(old).frame.iloc[0].dropna()
    assert (row["f01"], row["risk_frequency"], row["f04_v1"], "f04" in row) == (1, 2, 4, False)
    assert (outdated_questions(form), all_measures(old)) == ([], measures)


def test_a_studys_own_changes_stay(old, tmp_path):
    edits = {
        "f36": None,
        "rain": {"type": "select_one scale", ENGLISH: "Rain.", "risk_factor": "yes"},
    }
    adopt_edits(old, tmp_path, edits | {"f01": {"label::বাংলা (bn)": "চাপ"}})
    form = adopt_version(old, propose_mended_wording(old), {})
    assert ("f36" in form, form["rain"].key, form["f01"].text["bn"]) == (False, "rain", "চাপ")
    assert form["rain"].labels() == STANDARD["f01"].labels()


def test_the_command_takes_it_once(old, run):
    old.close()
    assert "f04" in run("survey", "mend-form", old.path, "--same", "f02").stderr
    assert "no question in the earlier" in run("survey", "mend-form", old.path, status=1).stderr


OLD_FILES = [
    f'"{first_edition()["f04"].text["en"]}",f01\nVery high,2\n',
    f'"{first_edition()["f04"].title["en"]}",f01\n5,2\n',
    f"f04,f01,questionnaire_id\n5,2,{FIRST_EDITION_ID}\n",
]


@pytest.mark.parametrize("text", OLD_FILES)
def test_a_new_study_takes_the_wording_of_an_old_file_until_that_is_undone(study, tmp_path, text):
    (tmp_path / "in.csv").write_text(text)
    assert "now asks that wording" in import_survey(study, tmp_path / "in.csv").notes[0]
    assert load_responses(study).frame["f04"].tolist() == [5]
    assert current_form(study)["f04"].text == first_edition()["f04"].text
    assert import_survey(study, tmp_path / "in.csv").skipped == 1
    export_survey(study, tmp_path / "out.csv")
    with create_study(tmp_path / "Other.minerisk", KEY) as other:
        import_survey(other, tmp_path / "out.csv")
        assert current_form(other) == current_form(study)
    adopt_version(study, propose_mended_wording(study), {})
    assert load_responses(study).frame["f04_v0"].tolist() == [5]
    undo_import(study)
    assert undo_import(study).removed == 1
    assert [form.items for form in all_forms(study).values()] == [STANDARD.items]


@pytest.mark.parametrize("text", OLD_FILES)
def test_a_study_in_use_keeps_an_old_files_changed_factors_apart(study, tmp_path, text):
    add_interviews(study, [interview(study, "1", {"f01": 1, "f04": 4})])
    (path := tmp_path / "in.csv").write_text(text)
    with pytest.raises(MineRiskError, match=r"wording of MineRisk 1\.0\.0"):
        read_answers(study, path)
    assert "kept apart" in import_survey(study, path).notes[0]
    frame = load_responses(study).frame[["f01", "f04", "f04_v0"]].fillna(0)
    assert sorted(frame.to_numpy().tolist()) == [[1, 4, 0], [2, 0, 5]]
    assert not needs_version(study, path)
    path.write_text("f04\n3\n")
    assert needs_version(study, path)


def test_both_editions_print_the_same_numbers():
    for old in first_edition().questions:
        keys = [{k: c.value for k, c in q.keyed_choices.items()} for q in (old, STANDARD[old.name])]
        assert keys[0] == keys[1]


def test_paper_numbers_that_a_version_moved_need_their_version(study, tmp_path):
    adopt_edits(study, tmp_path, {"none": {"key": None}}, "choices")
    (path := tmp_path / "paper.csv").write_text("risk_type,f01\n6,2\n")
    with pytest.raises(MineRiskError, match="Say which"):
        import_survey(study, path)
    import_survey(study, path, version=1)
    assert load_responses(study).frame["risk_type"].tolist() == ["none"]
