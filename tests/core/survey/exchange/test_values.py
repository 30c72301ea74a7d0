"""Values that are asked about once, consent that must not be missed, and our own files."""

import json

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font

from core.errors import MineRiskError
from core.study.imports import undo_import
from core.survey.exchange.intake import remember_matching
from core.survey.exchange.survey_export import export_survey
from core.survey.exchange.survey_import import import_survey
from core.survey.mines import all_mines
from core.survey.new_study import create_study
from core.survey.records.cases import all_cases
from core.survey.records.interviews import Consent
from core.survey.sampling.draw import Design, draw_sample, sample_roster
from core.survey.sampling.roster import (
    correct_worker,
    import_roster,
    load_roster,
    remove_workers,
    roster_table,
)
from core.tables.read.matching import Matching, layout_key
from tests.support import KEY

TITLES = "emp no,designation\n1,Roof Bolter\n2,roof  bolter\n3,Mining Engineer\n4,Cook\n5,Fitter\n"


@pytest.fixture
def load(study, tmp_path):
    def load(text, importer=import_survey, **matching):
        (tmp_path / "in.csv").write_text(text, encoding="utf-8")
        return importer(study, tmp_path / "in.csv", matching=Matching(**matching))

    return load


def answers(study):
    return [case.interview.answers for case in all_cases(study)]


def test_unknown_titles_are_listed_answered_and_remembered(study, load):
    unknown = load(TITLES, import_roster).account.unanswered
    assert [(each.text, each.count, each.suggestion) for each in unknown] == [
        ("Roof Bolter", 2, "non_executive"),
        ("Mining Engineer", 1, "executive"),
        ("Cook", 1, "non_executive"),
    ]
    said = {"ROOF BOLTER": "non_executive", "Mining Engineer": "Executive", "Cook": "out of scope"}
    receipt = load(TITLES, import_roster, values={"designation": said})
    assert (receipt.added, len(receipt.rejected)) == (3, 0)
    assert "Left out as out of scope: row 5." in receipt.notes
    assert {(w.designation, w.trade) for w in load_roster(study) if w.number == "1"} == {
        ("non_executive", "Roof Bolter")
    }
    assert not load("post,f01\nRoof Bolter,1\n").rejected
    assert answers(study) == [{"designation": "non_executive", "f01": 1}]


def test_the_command_suggests_a_matching_and_takes_it(run, tmp_path):
    path, roster = tmp_path / "A.minerisk", tmp_path / "r.csv"
    roster.write_text(TITLES)
    run("new", path)
    first = run("field", "roster", path, roster, "--json", status=1)
    assert first.json["unknown"][0]["value"] == "Roof Bolter"
    suggested = next(line for line in first.stderr.splitlines() if line.startswith("{"))
    (tmp_path / "m.json").write_text(suggested)
    assert (
        run("field", "roster", path, roster, "--matching", tmp_path / "m.json", "--json").json[
            "added"
        ]
        == 4
    )
    (tmp_path / "m.json").write_text(json.dumps({"values": {"designation": {"Cook": "chef"}}}))
    refused = run("field", "roster", path, roster, "--matching", tmp_path / "m.json", status=1)
    assert "one of non_executive, supervisor, executive" in refused.stderr


def test_spellings_of_a_mine_become_one_when_the_user_agrees(study, load):
    text = "emp no,post,mine\n1,fitter,North UG\n2,fitter,North U/G\n3,fitter,north ug\n"
    [asked] = load(text, import_roster).account.unanswered
    assert (asked.text, asked.suggestion) == ("North U/G", "North UG")
    load(text, import_roster, values={"mine": {"North U/G": "North UG"}})
    assert not load("mine,f01\nNORTH U/G,1\n").account.unanswered
    assert all_mines(study) == ["North UG"]


def test_one_answer_serves_all_the_factors(study, load):
    load("f01,f02\nAgree,Agree\n", values={"factors": {"Agree": "4"}})
    assert answers(study) == [{"f01": 4, "f02": 4}]


@pytest.mark.parametrize(
    "text",
    [
        "Willing to take part?,f01\nYes,1\nNo,2\n",
        "Status,f01\nDone,1\nRefused,2\n",
        "Form,f01\nSigned,1\nNot signed,2\n",
        "C,f01\nOK,1\nNo,2\n",
        "Ready,f01\nNo,1\n",
        "Agree,f01\n1,1\n0,2\n",
        "Remarks,f01\n,1\nDid not want to take part,2\n",
        "सहमति दी?,f01\nनहीं,1\n",
    ],
)
def test_a_column_that_might_hold_consent_stops_the_import(study, load, text):
    header = text.partition(",")[0]
    with pytest.raises(MineRiskError, match="may hold consent"):
        load(text)
    assert load(text, columns={header: None}).added


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Q1,Q7,Q8\n2,5,0\n", {"designation": "supervisor", "f01": 5, "f02": "declined"}),
        ("Production pressure / उत्पादन का दबाव\nHigh / ज़्यादा\n", {"f01": 4}),
        ("Q7,Q8\nLack of training,Production pressure\n1,5\n", {"f04": 1, "f01": 5}),
        (
            "What is your post?,How much?,\nResponse,Production pressure,f02\nOverman,2,3\n",
            {"designation": "supervisor", "f01": 2, "f02": 3},
        ),
    ],
    ids=["paper codes", "bilingual", "qualtrics", "surveymonkey"],
)
def test_what_forms_and_survey_tools_write(study, load, text, expected):
    load(text)
    assert answers(study) == [expected]


@pytest.mark.parametrize("text", ["Q7,Q8\n0,5\n", "Q1,Q7,Q8\n1,0,4\n", "f01\nHigh / कम\n"])
def test_a_scale_from_zero_or_two_languages_that_disagree_are_not_guessed_at(load, text):
    assert len(load(text).rejected) == 1


@pytest.mark.parametrize("suffix", [".sav", ".dta"])
def test_our_spss_and_stata_files_come_back(study, load, tmp_path, suffix):
    rows = "007,individual,North,2026-03-14,Overman,41,5,declined\n"
    rows += "008,individual,North,,Manager,,1,2\n"
    load(f"emp no,consent,mine,date,post,age,f01,f02\n{rows}")
    export_survey(study, tmp_path / f"out{suffix}", identities=True)
    with create_study(tmp_path / "Other.minerisk", KEY) as other:
        assert not import_survey(other, tmp_path / f"out{suffix}").rejected
        ours, theirs = (
            [
                (i.respondent_id, i.consent, i.mine, i.date, i.answers)
                for i in (c.interview for c in all_cases(s))
            ]
            for s in (study, other)
        )
    assert theirs == ours


def test_the_roster_keeps_its_details_and_can_be_corrected(study, load):
    header = "Token no,Name of the Workman,Father's Name,Trade,Relay,Section,Contractor"
    load(
        f"{header}\n1,Ram,Shyam,Fitter,B,Seam 3,ABC\n2,Sita,,Overman,,,\n3,Anil,,Driver,,,\n",
        import_roster,
    )
    assert list(roster_table(study).loc["1"]) == [
        "1",
        "Ram",
        "Shyam",
        "Non-executive",
        "Fitter",
        "",
        "Seam 3",
        "B",
        "ABC",
    ]
    correct_worker(study, "1", {"mine": "North"})
    correct_worker(study, "2", {"number": "20", "designation": "Executive"})
    with pytest.raises(MineRiskError, match="already has the number"):
        correct_worker(study, "1", {"number": "20"})
    undo_import(study)
    assert list(roster_table(study)["designation"]) == ["Executive", "Non-executive"]
    remove_workers(study, ["20"])
    assert list(roster_table(study)["mine"]) == ["North"]


@pytest.mark.parametrize("second", ["Banksman,North UG", "Fitter,North U/G"])
def test_no_sample_is_drawn_while_its_strata_are_in_doubt(study, tmp_path, second):
    (tmp_path / "r.csv").write_text(f"emp no,post,mine\n1,Fitter,North UG\n2,{second}\n")
    receipt = sample_roster(study, tmp_path / "r.csv", Design(size=2, by=("mine",)))
    assert "No sample" in receipt.summary("worker") and not load_roster(study)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("emp no,f01,\n1,1,Y\n2,2,N\n", "(column 3)"),
        ("f01,Thumb impression?\n1,✓\n2,✗\n", "Thumb impression?"),
        ("emp no,f01\n1,1\n2,2\n* 2 did not give consent,\n", "(notes)"),
    ],
)
def test_consent_in_a_column_of_yes_and_no_or_in_a_note_stops_the_import(load, text, place):
    with pytest.raises(MineRiskError, match="consent"):
        load(text)
    assert load(text, columns={place: None}).added == 2


@pytest.mark.parametrize(
    ("sheet", "rows"),
    [("Refused", [["emp no", "f01"], [2, 2]]), ("More", [["emp no", "Consent"], [1, "No"]])],
)
def test_so_does_consent_on_another_sheet_or_in_a_comment(study, tmp_path, sheet, rows):
    book = openpyxl.Workbook()
    for name, lines in (("Sheet", [["emp no", "f01"], [1, 1], [3, 3]]), (sheet, rows)):
        for line in lines:
            (book[name] if name in book else book.create_sheet(name)).append(line)
    book["Sheet"]["A3"].comment = Comment("Refused consent", "")
    for cell in book["Sheet"][3]:
        cell.font = Font(strike=True)
    book.save(path := tmp_path / "in.xlsx")
    with pytest.raises(MineRiskError, match="note “Refused consent”"):
        import_survey(study, path)
    with pytest.raises(MineRiskError, match=f"sheet “{sheet}”"):
        import_survey(study, path, matching=Matching({"(notes)": None}))
    receipt = import_survey(study, path, matching=Matching({"(notes)": None}, sheet="Sheet"))
    assert receipt.added == 1 and "Left out, as struck through: row 3." in receipt.notes


def test_consent_as_the_paper_form_numbers_it_is_never_widened(study, tmp_path):
    (tmp_path / "in.csv").write_text("emp no,Consent,f01\n7,1,3\n8,2,4\n")
    receipt = import_survey(study, tmp_path / "in.csv", consent=Consent.INDIVIDUAL)
    assert [case.interview.consent for case in all_cases(study)] == ["group"]
    assert [(each.text, each.suggestion) for each in receipt.account.unanswered] == [("2", None)]


def test_consent_ticked_under_given_or_refused(study, tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["emp no", "f01", "Consent"],
        [None, None, "Given", "Refused"],
        [1, 1, "✓"],
        [2, 2, None, "✓"],
    ):
        book.active.append(row)
    book.active.merge_cells("C1:D1")
    book.save(tmp_path / "in.xlsx")
    import_survey(study, tmp_path / "in.xlsx")
    assert answers(study) == [{"f01": 1}]


def test_if_one_sheet_is_named_after_a_listed_mine_all_are_mines(study, load, tmp_path):
    load("mine,f01\nJhanjra,1\n")
    book = openpyxl.Workbook()
    for number, name in enumerate(["Jhanjra", "Bansra"]):
        sheet = book.create_sheet(name)
        sheet.append(["emp no", "post"])
        sheet.append([number + 1, "Fitter"])
    book.save(tmp_path / "in.xlsx")
    import_roster(study, tmp_path / "in.xlsx")
    assert sorted(worker.mine for worker in load_roster(study)) == ["Bansra", "Jhanjra"]


def test_a_blank_consent_below_a_refusal_is_not_taken_for_agreement(study, load):
    text = "consent,f01\nrefused,1\n,2\nindividual,3\n"
    assert [each.row for each in load(text).rejected] == [3]
    assert not load(text, blanks_repeat=True).rejected
    assert answers(study) == [{"f01": 3}]
    assert load("consent,f01\n,4\nrefused,1\n,5\n").added == 2


@pytest.mark.parametrize(
    "text",
    [
        "Emp no,f01,f02\nAverage,4,3\n101,3,4\n",
        "Emp no,mine,f01,f02\n101,,3,4\nAverage,South,1,1\n",
        "mine,f01,f02\n,3,4\nNorth average,4,3\n",
        "f01,f02,\n3,4,\n4,3,Mean\n",
        "Emp no,f01,f02\n101,3,4\nRam Lal,High,1\n",
        "consent,f01,f02\nYes / हाँ,3,4\nNo / नहीं,1,1\n",
    ],
)
def test_only_a_respondent_who_agreed_becomes_an_interview(study, load, text):
    load(text)
    assert answers(study) == [{"f01": 3, "f02": 4}]


@pytest.mark.parametrize(
    ("header", "agrees", "refuses"),
    [("Refused", "No", "Yes"), ("Consent withdrawn", "", "✓"), ("Consent 1=Yes 2=No", "1", "2")],
)
def test_a_consent_cell_is_read_by_what_its_header_asks(study, load, header, agrees, refuses):
    load(f"{header},f01\n{agrees},1\n{refuses},2\n", columns={header: "consent"})
    assert answers(study) == [{"f01": 1}]


def test_an_unclear_consent_is_asked_about_for_each_file(load):
    text, columns = "Agreed or refused,f01\nYes,1\nNA,2\n", {"Agreed or refused": "consent"}
    assert load(text, columns=columns, values={"consent": {"Yes": "group"}}).added == 1
    assert len(load(text, columns=columns).rejected) == 2


def test_a_remembered_dismissal_does_not_cover_a_refusal_in_a_later_file(study, load):
    remember_matching(study, layout_key(["f01", "Remarks"]), {"Remarks": None})
    assert load("f01,Remarks\n1,Yes\n2,No\n").added == 2
    for text in ("f01,Remarks\n3,Refused\n", "consent,f01,Remarks\nYes,3,Withdrew next day\n"):
        with pytest.raises(MineRiskError, match="may hold consent"):
            load(text)


def test_no_sample_is_drawn_while_many_workers_wait_for_their_title(study, load):
    rows = (f"{n},{'Cook' if n < 3 else 'Fitter'}\n" for n in range(9))
    load(text := "Emp no,Designation\n" + "".join(rows), import_roster)
    with pytest.raises(MineRiskError, match="lacks 3 workers"):
        draw_sample(study, Design(size=2))
    load(text, import_roster, values={"designation": {"Cook": None}})
    assert draw_sample(study, Design(size=2))


def test_another_mine_s_token_number_replaces_no_worker(study, load):
    header = "Token no,Name,Designation,Mine\n"
    load(f"{header}1,Ram Lal,Fitter,North\n", import_roster)
    assert load(f"{header}1,Gopal,Fitter,South\n", import_roster).rejected
    assert load(f"{header}1,Ram Lall,Fitter,South\n", import_roster).updated == 1


def test_the_paper_form_s_numbers_for_questions_and_consent_are_read(study, load):
    header = ",".join(['"Do you agree to take part, and in which way?"', *map(str, range(1, 43))])
    load(f"{header}\n2,,,,,,,4{',' * 35}\n3,,,,,,,1{',' * 35}\n")
    assert answers(study) == [{"f01": 4}]
    assert all_cases(study)[0].interview.consent == "individual"


def test_a_numbering_of_the_file_s_own_is_refused(load):
    with pytest.raises(MineRiskError, match="numbers its questions otherwise"):
        load("Designation,Q1,Q7\nFitter,3,4\n")


def test_a_refusal_written_across_a_row_is_no_interview(study, load):
    load("Emp no,designation,f01,f02,f03\n1,Fitter,Refused,Refused,Refused\n")
    assert not answers(study)
