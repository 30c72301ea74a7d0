from dataclasses import replace

import openpyxl
import pytest
from pyxform.xls2xform import convert

from core.errors import MineRiskError
from core.survey.exchange.survey_export import export_survey
from core.survey.exchange.survey_import import import_survey
from core.survey.form.definitions import standard_questionnaire
from core.survey.form.revising import Meaning, adopt_version, propose_version
from core.survey.form.versions import current_form
from core.survey.form.xlsform import language_named
from core.survey.form.xlsform_reader import read_xlsform
from core.survey.form.xlsform_writer import export_xlsform
from core.survey.new_study import create_study
from core.survey.records.interviews import add_interviews
from core.survey.records.responses import load_responses
from core.tables.write.writer import Sheet, write_workbook
from tests.support import KEY, interview
from tests.xlsforms import ENGLISH, HINDI, edited_form

STANDARD = standard_questionnaire()
RAIN = {ENGLISH: "Rain.", HINDI: "बारिश।"}


@pytest.fixture
def propose(study, tmp_path):
    add_interviews(study, [interview(study, "1", {"f01": 1, "f02": 2, "gender": "other"})])
    return lambda *edits: propose_version(study, edited_form(study, tmp_path / "f.xlsx", *edits))


def answers(study):
    """The first interview's answers, under the names that the study now shows."""
    responses = load_responses(study)
    return responses.frame.filter(regex=r"^(f\d|rain)").iloc[0].dropna().to_dict()


def test_pyxform_converts_the_form_with_both_languages_and_its_constraints(study, tmp_path):
    export_xlsform(study, tmp_path / "form.xlsx")
    result = convert(tmp_path / "form.xlsx")
    assert not result.warnings
    assert STANDARD["f36"].text["hi"] in result.xform
    assert STANDARD["f36"].text["en"] in result.xform
    assert ". &gt;= 18 and . &lt;= 75" in result.xform
    assert "/data/took_part/age  - 14" in result.xform


def test_the_form_reads_back_as_it_was(study, tmp_path):
    export_xlsform(study, tmp_path / "form.xlsx")
    assert read_xlsform(tmp_path / "form.xlsx") == STANDARD
    with pytest.raises(MineRiskError, match="same as version 1"):
        propose_version(study, tmp_path / "form.xlsx")


def test_a_form_written_from_scratch_with_its_own_factors(tmp_path):
    survey = [
        ["start", "start", None],
        ["select_one post", "designation", "Post?"],
        ["select one five", "risk_frequency", "How often?"],
        *(["select_one five", name, name.title()] for name in ("rain", "dust", "noise")),
    ]
    choices = [["post", "a", "A"], ["post", "b", "B"], *(["five", n, f"L{n}"] for n in range(1, 6))]
    sheets = [
        Sheet("Survey", ["Type", "Name", "Label"], survey),
        Sheet("choices", ["list name", "name", "label"], choices),
    ]
    write_workbook(tmp_path / "own.xlsx", sheets)
    form = read_xlsform(tmp_path / "own.xlsx")
    assert [factor.name for factor in form.factors] == ["rain", "dust", "noise"]
    (tmp_path / "in.csv").write_text("Post?,Rain,Q5\nA,L2,4\n")
    with create_study(tmp_path / "Own.minerisk", KEY, form) as study:
        assert import_survey(study, tmp_path / "in.csv").added == 1
        assert export_survey(study, tmp_path / "out.csv").interviews == 1
        export_xlsform(study, tmp_path / "again.xlsx")
    assert ",,2,,4," in (tmp_path / "out.csv").read_text("utf-8")
    assert convert(tmp_path / "again.xlsx").xform


@pytest.mark.parametrize(
    ("edits", "named"),
    [
        ({"f01": {"type": "select_multiple scale"}}, r"row \d+ \(f01\).*choices named 1 to 5"),
        ({"f01": {"type": "select_one lost"}}, "list “lost”"),
        ({"f01": {"relevant": "${height} > 30"}}, r"refers to \${height}"),
        ({"f01": {"relevant": "pulldata('a', 'b', 'c', 1)"}}, r"pulldata\(\) is not supported"),
        ({"f01": {"name": "F02"}}, "same name"),
        ({"f01": {"name": "excluded"}}, "keeps that name"),
        ({"visits": {"type": "begin_repeat"}}, "begin_repeat"),
        ({"risk_frequency": None}, "needs a select_one question named risk_frequency"),
    ],
)
def test_what_is_broken_is_refused_by_name(propose, edits, named):
    with pytest.raises(MineRiskError, match=named):
        propose(edits)


def test_a_changed_question_needs_a_decision(study, propose):
    proposal = propose({"f01": RAIN})
    with pytest.raises(MineRiskError, match=r"f01\n  was: Pressure.*\n  now: Rain"):
        adopt_version(study, proposal, {})
    assert current_form(study).version == 1


def test_a_reworded_question_keeps_its_answers(study, propose):
    adopt_version(study, propose({"f01": {ENGLISH: "Pressure."}}), {"f01": Meaning.SAME})
    assert answers(study) == {"f01": 1, "f02": 2}


def test_a_new_question_under_an_old_name_is_never_pooled(study, propose):
    form = adopt_version(study, propose({"f01": RAIN}), {"f01": Meaning.NEW})
    assert answers(study) == {"f01_v1": 1, "f02": 2}
    assert form["f01"].title == {"en": "Rain.", "hi": "बारिश।"}


def test_a_new_question_cannot_keep_the_old_ones_hindi(study, propose):
    with pytest.raises(MineRiskError, match="still has the old wording"):
        adopt_version(study, propose({"f01": {ENGLISH: "Rain."}}), {"f01": Meaning.NEW})


def test_a_question_that_lost_a_choice_cannot_be_the_same(study, propose):
    proposal = propose({"skip_ppe": None}, "choices")
    with pytest.raises(MineRiskError, match="do not fit"):
        adopt_version(study, proposal, {"risk_type": Meaning.SAME})


def test_answers_follow_their_question_when_factors_are_renumbered(study, propose):
    rain = {"type": "select_one scale", "risk_factor": "yes", **RAIN}
    proposal = propose({"f01": None, "f02": {"name": "f01"}, "f02 ": rain | {"name": "f02"}})
    assert not proposal.changes
    assert "Renamed: f02 to f01." in proposal.summary()
    adopt_version(study, proposal, {})
    assert answers(study) == {"f01": 2, "f01_v1": 1}


def test_adding_a_language_changes_no_meaning(study, propose):
    proposal = propose({"f01": {"label::বাংলা (bn)": "চাপ"}})
    form = adopt_version(study, proposal, {})
    assert (form.languages["bn"], form["f01"].text["bn"]) == ("বাংলা", "চাপ")
    assert answers(study) == {"f01": 1, "f02": 2}


def test_a_file_must_say_which_version_it_answers_once_that_matters(study, propose, tmp_path):
    export_survey(study, tmp_path / "before.csv")
    adopt_version(study, propose({"f01": RAIN}), {"f01": Meaning.NEW})
    export_survey(study, tmp_path / "after.csv")
    for own_export in ("before.csv", "after.csv"):
        assert import_survey(study, tmp_path / own_export).skipped == 1

    (tmp_path / "paper.csv").write_text("f01\n5\n")
    with pytest.raises(MineRiskError, match="which version"):
        import_survey(study, tmp_path / "paper.csv")
    import_survey(study, tmp_path / "paper.csv", version=1)
    frame = load_responses(study).frame
    assert frame["f01_v1"].tolist() == [1, 5]
    assert frame["f01"].isna().all()


def test_numbered_headers_need_the_version_once_questions_have_moved(study, propose, tmp_path):
    adopt_version(study, propose({"f02": None}), {})
    (path := tmp_path / "paper.csv").write_text("Q7,Q9\n4,5\n")
    with pytest.raises(MineRiskError, match="What “Q9” asks depends"):
        import_survey(study, path)
    import_survey(study, path, version=1)
    assert load_responses(study).frame.loc[1, ["f01", "f03"]].tolist() == [4, 5]
    path.write_text("Q7,f03\n1,2\n")
    assert import_survey(study, path).added == 1


def test_a_form_may_name_its_questions_by_numbers_that_are_not_their_places(tmp_path):
    renamed = [replace(q, name=f"Q{n}", key=f"Q{n}") for n, q in enumerate(STANDARD.factors, 1)]
    others = [q for q in STANDARD.questions if q not in STANDARD.factors]
    form = replace(STANDARD, items=(*others, *renamed))
    (path := tmp_path / "kobo.csv").write_text("Q1,Q7\n4,5\n")
    with create_study(tmp_path / "own.minerisk", KEY, form) as study:
        import_survey(study, path)
        assert load_responses(study).frame.loc[0, ["Q1", "Q7"]].tolist() == [4, 5]


def test_a_title_above_the_header_changes_nothing(study, tmp_path):
    export_xlsform(study, path := tmp_path / "form.xlsx")
    book = openpyxl.load_workbook(path)
    for sheet in book:
        sheet.insert_rows(1)
        sheet["A1"] = "Risk survey, draft 3"
    book.save(path)
    assert read_xlsform(path) == STANDARD


def test_a_language_may_have_its_code_in_full_width_brackets():
    assert language_named("Hindi （hi）") == language_named("Hindi (hi)") == ("hi", "हिन्दी")
